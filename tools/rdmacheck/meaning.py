# SPDX-License-Identifier: GPL-2.0
"""The types, sizes and constant values of expressions in one function."""
from __future__ import annotations

import copy
import operator
import re
from typing import Callable

from .layout import Layout, Sizes, lay_out
from .syntax import INT, UNKNOWN, Declarator, Enumerator, Function, Node, Type
from .unit import Unit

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


def undefined(type_: Type) -> str:
    if type_.kind in ("struct", "union", "enum") and type_.members is None and type_.values is None:
        return f"{type_.kind} {type_.name}"
    return f"the type '{type_.name}'" if type_.kind == "unknown" and type_.name else ""


class Types:
    def __init__(self, unit: Unit, function: Function | None = None) -> None:
        self.unit = unit
        self._uses: dict[Node, Declarator] = {}
        self._values = unit.enumerator_values
        self.sizes = Sizes.EXACT
        self._related: dict[Declarator, list[Node]] = {}  # what each local is set to or compared with
        if function:
            self._bind(function.body, {item.name: item for item in function.parameters})

    def assuming(self, sizes: Sizes) -> Types:
        other = copy.copy(self)
        other.sizes = sizes
        return other

    def _bind(self, node: Node, scope: dict[str, Declarator]) -> None:
        if node.op == "name" and node.text in scope:
            self._uses[node] = scope[node.text]
        for item in node.declares:
            scope[item.name] = item
            self._related[item] = [item.initial] if item.initial else []
            for part in (item.initial, item.type.length):
                if part:
                    self._bind(part, scope)
        inner = dict(scope) if node.op == "block" and node.kids else scope
        for kid in node.kids:
            self._bind(kid, inner)
        if node.op in ("=", "<", "<=", ">", ">=") and node.kids[0] in self._uses:
            self._related.setdefault(self._uses[node.kids[0]], []).append(node.kids[1])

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

    def unknown_in(self, node: Node) -> str:
        """The name or type that would have to be known to tell the type of an expression, if any."""
        op, kids = node.op, node.kids
        if op == "name" and not self.local(node) and not self.unit.is_known(node.text):
            return f"'{node.text}'"
        found = self.of(node)
        if found is not UNKNOWN:
            return undefined(found)
        if op in (".", "->"):
            holder = self.holder(node)
            return f"the member '{node.text}'" if holder.damaged else undefined(holder) or self.unknown_in(kids[0])
        return self.unknown_in(kids[0]) if op in ("[]", "pre *", "+", "-", "call") else ""

    def origins(self, node: Node) -> list[Node]:
        """The expression, and for a local variable what it is set to."""
        local = self.local(node)
        return [node, *(self._related.get(local, []) if local else [])]

    def unknown_name(self, node: Node, seen: set[Declarator] | None = None) -> str:
        """A name that nothing declares, and that may be a constant which this value is made from or compared with."""
        seen, local = seen or set(), self.local(node)
        if node.op == "name" and not local:
            return "" if self.unit.is_known(node.text) else f"'{node.text}'"
        if local:
            operands = [] if local in seen else self._related.get(local, [])
            seen.add(local)
        else:
            operands = node.kids if node.op in (*OPERATORS, *_UNARY, "cast") else node.kids[1:] if node.op == "?:" else \
                node.kids[:1] if node.callee().isupper() else []
        return next(filter(None, (self.unknown_name(operand, seen) for operand in operands)), "")

    def _returned(self, node: Node) -> Type:
        if node.callee() in ("container_of", "list_entry", "list_first_entry") and len(node.kids) > 2:
            return Type("pointer", to=self.of(node.kids[2]))
        called = self.of(node.kids[0])
        called = self.target(called) if called.kind == "pointer" else called
        return self.resolve(called.to) if called.kind == "function" else UNKNOWN

    def enumerator(self, node: Node) -> tuple[Type, Enumerator] | None:
        enum = self.unit.enum_of(node.text) if node.op == "name" and not self.local(node) else None
        item = enum.by_name.get(node.text) if enum else None
        return (enum, item) if enum and item else None

    def enum_values(self, enum: Type) -> list[int | None]:
        values: list[int | None] = [-1]
        for item in enum.values or []:
            if (key := (item.name, self.sizes)) not in self._values:
                self._values[key] = None
                self._values[key] = self.constant(item.written) if item.written else calculate("+", values[-1], 1)
            values.append(self._values[key])
        return values[1:]

    def constant(self, node: Node) -> int | None:
        op, kids = node.op, node.kids
        if op == "number":
            return _number(node.text)
        if op == "name":
            found = self.enumerator(node)
            if found and (node.text, self.sizes) not in self._values:
                self.enum_values(found[0])
            return self._values.get((node.text, self.sizes)) if found else None
        if op in OPERATORS:
            left = self.constant(kids[0])
            return None if left is None else calculate(op, left, self.constant(kids[1]))
        if op in _UNARY:
            value = self.constant(kids[0])
            return None if value is None else int(_UNARY[op](value))
        if op == "?:":
            test = self.constant(kids[0])
            return None if test is None else self.constant(kids[1 if test else 2])
        if op == "sizeof" and kids[0].op == "string":
            return kids[0].text.count("_") + 1 if re.fullmatch('"[_.]*"', kids[0].text) else None
        if op == "sizeof":
            return self.size(self.of(kids[0]))
        if node.callee() in ("offsetof", "offsetofend") and len(kids) == 3:
            return self._offset(self.of(kids[1]), kids[2], node.callee() == "offsetofend")
        return self.constant(kids[0]) if op == "cast" else None

    def _offset(self, owner: Type, name: Node, to_end: bool) -> int | None:
        way = self.member(owner, name.text) if name.op == "name" else []
        total = self.size(way[-1][1].type) if way and to_end else 0 if way else None
        for holder, item in way:
            layout = self.layout(holder)
            total = calculate("+", total, layout.offsets.get(item) if layout else None)
        return total

    def size(self, type_: Type) -> int | None:
        """In bytes on a 64-bit kernel, or None if that cannot be told for certain."""
        layout = self.layout(type_)
        if not layout and self.sizes is Sizes.EXACT:
            least, most = (self.assuming(sizes).size(type_) for sizes in (Sizes.LEAST, Sizes.MOST))
            return least if least == most else None
        return layout.size if layout else None

    def layout(self, type_: Type) -> Layout | None:
        key = (self.resolve(type_), self.sizes)
        if key not in self.unit.layouts:
            self.unit.layouts[key] = None  # in case it holds itself
            self.unit.layouts[key] = lay_out(key[0], self.sizes, self.layout, self.constant)
        return self.unit.layouts[key]
