# SPDX-License-Identifier: GPL-2.0
"""The types, sizes and constant values of expressions in one function."""
from __future__ import annotations

import operator
import re
from typing import Callable

from .syntax import INT, UNKNOWN, Declarator, Enumerator, Function, Node, Type
from .unit import Layout, Unit

OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.floordiv, "%": operator.mod,
    "<<": operator.lshift, ">>": operator.rshift, "&": operator.and_, "|": operator.or_, "^": operator.xor,
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, ">": operator.gt, "<=": operator.le,
    ">=": operator.ge,
}
_UNARY: dict[str, Callable[[int], int]] = {
    "pre -": operator.neg, "pre +": operator.pos, "pre ~": operator.invert, "pre !": operator.not_,
}
_NUMBER = re.compile(r"(0[xX][0-9a-fA-F]+|0[bB][01]+|0[0-7]*|[1-9]\d*)[uUlL]*$")


def _number(text: str) -> int | None:
    number = _NUMBER.match(text)
    if number:
        return int(re.sub(r"^0(?=\d)", "0o", number[1]), 0)
    return ord(text[1]) if len(text) == 3 and text[0] == "'" else None


def calculate(op: str, left: int | None, right: int | None) -> int | None:
    if left is None or right is None or (op in "/%" and not right) or (op in ("<<", ">>") and not 0 <= right < 128):
        return None
    return int(OPERATORS[op](left, right))


class Types:
    def __init__(self, unit: Unit, function: Function | None = None) -> None:
        self.unit = unit
        self._uses: dict[Node, Declarator] = {}
        self._values = unit.enumerator_values
        if function:
            self._bind(function.body, {item.name: item for item in function.parameters})

    def _bind(self, node: Node, scope: dict[str, Declarator]) -> None:
        if node.op == "name" and node.text in scope:
            self._uses[node] = scope[node.text]
        for item in node.declares:
            scope[item.name] = item
            for part in (item.initial, item.type.length):
                if part:
                    self._bind(part, scope)
        inner = dict(scope) if node.op == "block" and node.kids else scope
        for kid in node.kids:
            self._bind(kid, inner)

    def local(self, node: Node) -> Declarator | None:
        """The parameter or local variable that a name stands for."""
        return self._uses.get(node)

    def resolve(self, type_: Type | None) -> Type:
        if type_ and type_.kind == "typeof" and type_.length:
            return self.of(type_.length)
        return self.unit.complete(type_) if type_ else UNKNOWN

    def target(self, type_: Type) -> Type:
        return self.resolve(type_.to) if type_.kind in ("pointer", "array") else UNKNOWN

    def member(self, owner: Type, name: str) -> list[tuple[Type, Declarator]]:
        """The way to a member through unnamed structs and unions, as pairs of holder and member."""
        owner = self.resolve(owner)
        for item in owner.members or []:
            way = [] if item.name else self.member(item.type, name)
            if item.name == name or way:
                return [(owner, item), *way]
        return []

    def holder(self, node: Node) -> Type:
        """The struct on the left of "." or "->"."""
        return self.of(node.kids[0]) if node.op == "." else self.target(self.of(node.kids[0]))

    def of(self, node: Node) -> Type:
        op, kids = node.op, node.kids
        if op == "name":
            item = self.local(node) or (None if self.unit.enum_of(node.text) else self.unit.declaration(node.text))
            return self.resolve(item.type) if item else UNKNOWN
        if op in (".", "->"):
            way = self.member(self.holder(node), node.text)
            return self.resolve(way[-1][1].type) if way else UNKNOWN
        if op in ("[]", "pre *"):
            return self.target(self.of(kids[0]))
        if op == "pre &":
            return Type("pointer", to=self.of(kids[0]))
        if op in ("cast", "type"):
            return self.resolve(node.type)
        if op == "call":
            return self._returned(node)
        if op in ("?:", ",", "block") and kids:
            found = self.of(kids[-1])
            return found if found.kind not in ("unknown", "int") or op != "?:" else self.of(kids[1])
        if op in ("=", "+", "-", "pre ++", "pre --", "post ++", "post --"):
            found = self.of(kids[0])
            found = Type("pointer", to=found.to) if found.kind == "array" else found
            return found if found.kind == "pointer" or op not in "+-" else UNKNOWN
        return INT if op == "number" else UNKNOWN

    def _returned(self, node: Node) -> Type:
        if node.callee() in ("container_of", "list_entry", "list_first_entry") and len(node.kids) > 2:
            return Type("pointer", to=self.of(node.kids[2]))
        called = self.of(node.kids[0])
        called = self.target(called) if called.kind == "pointer" else called
        return self.resolve(called.to) if called.kind == "function" else UNKNOWN

    def enumerator(self, node: Node) -> tuple[Type, Enumerator] | None:
        enum = self.unit.enum_of(node.text) if node.op == "name" and not self.local(node) else None
        item = next((item for item in enum.values or [] if item.name == node.text), None) if enum else None
        return (enum, item) if enum and item else None

    def enum_values(self, enum: Type) -> list[int | None]:
        value: int | None = -1
        for item in enum.values or []:
            if item.name not in self._values:
                self._values[item.name] = None
                self._values[item.name] = self.constant(item.written) if item.written else calculate("+", value, 1)
            value = self._values[item.name]
        return [self._values[item.name] for item in enum.values or []]

    def constant(self, node: Node) -> int | None:
        op, kids = node.op, node.kids
        if op == "number":
            return _number(node.text)
        if op == "name":
            found = self.enumerator(node)
            if found and node.text not in self._values:
                self.enum_values(found[0])
            return self._values.get(node.text) if found else None
        if op in OPERATORS:
            left = self.constant(kids[0])
            return None if left is None else calculate(op, left, self.constant(kids[1]))
        if op in _UNARY:
            value = self.constant(kids[0])
            return None if value is None else int(_UNARY[op](value))
        if op == "?:":
            test = self.constant(kids[0])
            return None if test is None else self.constant(kids[1 if test else 2])
        if op == "sizeof":
            return self.size(self.of(kids[0]))
        if node.callee() in ("offsetof", "offsetofend") and len(kids) == 3:
            return self._offset(self.of(kids[1]), kids[2], node.callee() == "offsetofend")
        return self.constant(kids[0]) if op == "cast" else None

    def _offset(self, owner: Type, name: Node, to_end: bool) -> int | None:
        way = self.member(owner, name.text) if name.op == "name" else []
        total = self.size(way[-1][1].type) if way and to_end else 0 if way else None
        for holder, item in way:
            layout = self._layout(holder)
            total = calculate("+", total, layout[2][item] if layout else None)
        return total

    def size(self, type_: Type) -> int | None:
        """In bytes on a 64-bit kernel, or None if that cannot be told for certain."""
        layout = self._layout(type_)
        return layout[0] if layout else None

    def _layout(self, type_: Type) -> Layout | None:
        type_ = self.resolve(type_)
        if type_ not in self.unit.layouts:
            self.unit.layouts[type_] = None  # in case it holds itself
            self.unit.layouts[type_] = self._lay_out(type_)
        return self.unit.layouts[type_]

    def _lay_out(self, type_: Type) -> Layout | None:
        size = {"int": type_.size, "pointer": 8, "enum": 0 if type_.packed else 4}.get(type_.kind)
        if size:
            return size, size, {}
        if type_.kind == "array" and type_.to:
            element = self._layout(type_.to)
            count = self.constant(type_.length) if type_.length else 0
            return (element[0] * count, element[1], {}) if element and count is not None else None
        if type_.members is None or type_.kind == "function" or type_.uncertain:
            return None

        end, alignment, offsets = 0, 1, {}
        for item in type_.members:
            layout = None if item.bits else self._layout(item.type)
            if not layout:
                return None
            step = 1 if type_.packed else layout[1]
            offsets[item] = 0 if type_.kind == "union" else -(-end // step) * step
            end, alignment = max(end, offsets[item] + layout[0]), max(alignment, step)
        return -(-end // alignment) * alignment, alignment, offsets
