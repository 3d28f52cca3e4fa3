# SPDX-License-Identifier: GPL-2.0
"""field-span: a copy that can run past the field that it names."""
from __future__ import annotations

import math
import re
from typing import Iterator

from .layout import Sizes
from .meaning import Types
from .syntax import UNKNOWN, Function, Node, Type
from .unit import EVENT_NAME, Finding, Unit

# Each function's arguments: what it writes, what it reads as much of, and the length.
COPIES = {
    **dict.fromkeys(("memcpy", "memmove", "__builtin_memcpy", "__builtin_memmove", "copy_to_user"), "wrn"),
    **dict.fromkeys(("memset", "__builtin_memset", "strncpy", "strscpy", "strlcpy", "memcpy_fromio",
                     "copy_from_user", "ib_copy_from_udata"), "w-n"),
    "memcpy_toio": "-rn", "ib_copy_to_udata": "-rn", "skb_copy_from_linear_data": "-wn",
    "skb_copy_from_linear_data_offset": "--wn", "skb_copy_bits": "--wn",
}
CALL = re.compile(r"\b(%s)\s*\(" % "|".join(COPIES))
_LEAVES = frozenset(("return", "goto", "break", "continue"))
_FLIPPED = {"<": ">", ">": "<", "<=": ">=", ">=": "<=", "==": "==", "!=": "!="}
_NEGATED = {"<": ">=", ">": "<=", "<=": ">", ">=": "<", "==": "!=", "!=": "=="}
# An array or integer this small that is copied to with a variable length stands for what follows it.
STUB_BYTES = 4
# Callers further up are not read, so their lengths count as unlimited: that can add a finding, and never lose one.
MAX_CALLERS = 3

# The most that an expression can be: a number, or one of these, in rising order of doubt.
CHECKED, UNTOLD, UNCHECKED = 1e30, 2e30, math.inf
Bounds = dict[str, float]


def _leaves(node: Node) -> bool:
    return _leaves(node.kids[-1]) if node.op == "block" and node.kids else \
        node.op in _LEAVES or node.callee() in ("BUG", "panic")


class _Walk:
    """Follows one function in order, keeping an upper bound for each length.

    CHECKED is a length that has been compared with something whose value we do not know.
    UNTOLD comes from memory or a call. UNCHECKED is a parameter that nothing has limited.
    """

    def __init__(self, unit: Unit, function: Function) -> None:
        self.function, self.types = function, Types(unit, function)
        self.copies: dict[Node, float] = {}
        self.calls: list[tuple[str, list[float]]] = []

    def bound(self, node: Node, bounds: Bounds) -> float:
        exact = self.types.constant(node)
        if exact is not None:
            return exact
        found = bounds.get(str(node))
        if found is None:
            found = self._derive(node, bounds)
        kind = self.types.of(node)
        if kind.kind == "int" and kind.size == 1 and found > 255:
            return max(found, CHECKED) if found != UNCHECKED else 255
        return found

    def _derive(self, node: Node, bounds: Bounds) -> float:
        op, name = node.op, node.callee()
        if op == "sizeof" or name.startswith(("offsetof", "struct_size", "flex_array_size")):
            return CHECKED
        if op == "call" and not re.match(r"(u?min|max|clamp|strnlen|(__)?[bl]e\d+_to_cpu|ntoh)", name):
            return UNTOLD
        kids = [self.bound(kid, bounds) for kid in node.kids[op == "call":] if kid.op != "type"]
        if op == "?:":
            return max(self.bound(node.kids[1], self.assume(node.kids[0], True, bounds)),
                       self.bound(node.kids[2], self.assume(node.kids[0], False, bounds)))
        if name.startswith(("min", "umin")) or op == "&":
            return min(kids, default=UNTOLD)
        if op in ("cast", "=", ",") or name.startswith(("clamp", "strnlen")) or op == "call" and len(kids) == 1:
            return kids[-1]
        if op == "%":
            return min(kids[1] - 1 if kids[1] < CHECKED else CHECKED, kids[0])
        if op in ("+", "*", "<<") and max(kids) < CHECKED:
            return kids[0] + kids[1] if op == "+" else kids[0] * (kids[1] if op == "*" else 2 ** min(kids[1], 64))
        if op in ("-", "/", ">>"):
            return self._reduced(node, kids[0])
        return max(kids, default=UNTOLD) if op in ("+", "*", "<<", "call") else UNTOLD

    def _reduced(self, node: Node, most: float) -> float:
        by = self.types.constant(node.kids[1])
        if most >= CHECKED:
            return min(most, UNTOLD) if by is None else most
        if not by:
            return CHECKED if by is None else most
        return most - by if node.op == "-" else most // (by if node.op == "/" else 1 << min(abs(by), 64))

    def assume(self, test: Node, truth: bool, bounds: Bounds) -> Bounds:
        op = test.op
        if op == "pre !":
            return self.assume(test.kids[0], not truth, bounds)
        if op in ("&&", "||"):
            first = self.assume(test.kids[0], truth, bounds)
            if truth == (op == "&&"):
                return self.assume(test.kids[1], truth, first)
            return self.join([first, self.assume(test.kids[1], truth, bounds)])
        result = dict(bounds)
        if op == "call":
            # A helper that is given the length may be its check.
            for argument in test.kids[1:] if test.callee() not in COPIES else []:
                result[str(argument)] = min(self.bound(argument, bounds), UNTOLD)
        elif op in _NEGATED:
            op = op if truth else _NEGATED[op]
            left, right = test.kids
            for small, large, how in ((left, right, op), (right, left, _FLIPPED[op])):
                if how in ("<", "<=", "==") and self.types.constant(small) is None:
                    self._limit(small, min(self.bound(large, bounds) - (how == "<"), CHECKED), result)
        return result

    def _limit(self, node: Node, most: float, bounds: Bounds) -> None:
        bounds[str(node)] = min(self.bound(node, bounds), most)
        for part in node.kids if node.op in ("+", "*", "<<", "-", "cast", "=", "/") else []:
            if self.types.constant(part) is None:
                self._limit(part, most if node.op in ("cast", "=") else CHECKED, bounds)

    @staticmethod
    def join(ways: list[Bounds]) -> Bounds:
        return {key: max(way[key] for way in ways) for key in ways[0] if all(key in way for way in ways)}

    def walk(self, node: Node, bounds: Bounds) -> Bounds:
        op, kids = node.op, node.kids
        if op in ("if", "?:"):
            bounds = self.walk(kids[0], bounds)
            ways = [(kid, self.walk(kid, self.assume(kids[0], truth, bounds)))
                    for kid, truth in ((kids[1], True), (kids[2], False))]
            return self.join([way for kid, way in ways if not _leaves(kid)] or [bounds])
        if op in ("&&", "||", "loop"):
            bounds = self.walk(kids[0], bounds)
            inner = self.assume(kids[0], op != "||", bounds)
            for kid in kids[1:]:
                inner = self.walk(kid, inner)
            return self.join([bounds, inner])
        if op == "switch":
            return self._walk_switch(node, bounds)

        for item in node.declares:
            bounds = self.walk(item.initial, bounds) if item.initial else bounds
            bounds = {**bounds, item.name: self.bound(item.initial, bounds) if item.initial else 0}
        for kid in kids:
            bounds = self.walk(kid, bounds)
        return self._effect(node, bounds)

    def _walk_switch(self, node: Node, bounds: Bounds) -> Bounds:
        subject, ways, inner = node.kids[0], [bounds], bounds
        for kid in node.kids[1].kids:
            if kid.op == "case":
                inner = self.assume(Node("==", 0, [subject, *kid.kids]), True, bounds) if kid.kids else bounds
            inner = self.walk(kid, inner)
            ways += [inner] if kid.op == "break" else []
        return self.join([*ways, inner])

    def _effect(self, node: Node, bounds: Bounds) -> Bounds:
        op, kids = node.op, node.kids
        if op == "=":
            return {**bounds, str(kids[0]): self.bound(kids[1], bounds)}
        if op in ("+=", "*=", "<<=", "post ++", "pre ++"):
            return {**bounds, str(kids[0]): max(self.bound(kids[0], bounds), CHECKED)}
        if op in ("&=", "%=", "-=", "/=", ">>="):
            return {**bounds, str(kids[0]): self._derive(Node(op[:-1], 0, kids), bounds)}
        if op == "pre &":
            return {**bounds, str(kids[0]): UNTOLD} if str(kids[0]) in bounds else bounds
        if node.callee() in ("BUG_ON", "BUILD_BUG_ON") and len(kids) == 2:
            return self.assume(kids[1], False, bounds)
        if node.callee() in COPIES and len(kids) == 1 + len(COPIES[node.callee()]):
            self.copies[node] = self.bound(kids[-1], bounds)
        elif op == "call":
            self.calls.append((node.callee(), [self.bound(kid, bounds) for kid in kids[1:]]))
        return bounds

    def run(self, arguments: list[float]) -> _Walk:
        names = [item.name for item in self.function.parameters]
        self.walk(self.function.body, {**dict.fromkeys(names, UNCHECKED), **dict(zip(names, arguments))})
        return self


def _field(node: Node, types: Types) -> tuple[Node, int] | None:
    """The member that an argument names, and the bytes of it that the argument skips."""
    node, skipped = node.bare(), 0
    addressed = node.op == "pre &"
    node = node.kids[0] if addressed else node
    if (node.op == "[]" and addressed) or (node.op == "+" and not addressed):
        array = types.of(node.kids[0].bare())
        step = types.size(types.target(types.of(node.kids[0])))
        if array.kind == "array" and step:
            skipped, node = max(0, types.constant(node.kids[1]) or 0) * step, node.kids[0].bare()
            addressed = True
    member = node
    while member.op == "[]" and types.of(member.kids[0]).kind == "array":
        member = member.kids[0]
    return (node, skipped) if member.op in (".", "->") and (addressed or types.of(node).kind in ("array", "unknown")) else None


def _room(argument: Node, types: Types) -> tuple[Node, int] | None:
    """That member, and the bytes from there to its end."""
    found = _field(argument, types)
    if not found:
        return None
    node, skipped = found
    kind = types.of(node)
    size = None if _is_flexible(kind, types) else types.size(kind)
    return (node, size - skipped) if size else None


def _is_flexible(kind: Type, types: Types) -> bool:
    """A flexible array, or a struct that ends in one, has no fixed size."""
    last = kind.members[-1].type if kind.members else kind
    return last.kind == "array" and (not last.length or types.constant(last.length) == 0)


def _judge(call: Node, most: float, types: Types) -> str | None:
    name, exact = call.callee(), types.constant(call.kids[-1]) is not None
    roles = dict(zip(COPIES[name], call.kids[1:]))
    target = _room(roles["w"], types) if "w" in roles else None
    source = _room(roles["r"], types) if "r" in roles and exact else None
    for room, verb in ((target, "write"), (source, "read")):
        if not room or most <= room[1]:
            continue
        field, size = room
        if most < CHECKED:
            amount = f"{verb}s {most:.0f} bytes" if exact else f"can {verb} {most:.0f} bytes"
        elif most == UNCHECKED or (size <= STUB_BYTES and most == UNTOLD and types.of(field).kind in ("array", "int")):
            amount = f"{verb}s '{call.kids[-1]}' bytes, which nothing here limits"
        else:
            continue
        return f"{name}() {amount}, but '{field}' has room for {size}; limit the length, name the whole " \
               "with struct_group() or a flexible array, or use unsafe_memcpy() with a reason"
    return None


def _is_size_of(length: Node, field: Node, types: Types) -> bool:
    if length.op != "sizeof":
        return False
    one, two = types.of(length.kids[0]), types.of(field)
    return str(length.kids[0]) == str(field) or (one is two is not UNKNOWN) or bool(one.name and (one.kind, one.name) == (two.kind, two.name))


def _doubt(unit: Unit, call: Node, most: float, types: Types) -> None:
    """Say so if a size that the verdict rests on is not known, unless the copy fits whatever that size is."""
    length = call.kids[-1].bare()
    longest = types.assuming(Sizes.MOST).constant(length)
    fixed = longest is not None or length.op == "sizeof"
    for role, argument in zip(COPIES[call.callee()], call.kids[1:]):
        found = _field(argument, types) if role in "wr" else None
        if not found or _is_size_of(length, found[0], types):
            continue
        field, kind = found[0], types.of(found[0])
        unknown = types.unknown_name(length)
        if not unknown and not fixed and (role == "r" or most == CHECKED):
            continue
        least = _room(argument, types.assuming(Sizes.LEAST))
        if least and (most if longest is None else longest) <= least[1]:
            continue
        unknown = unknown or types.unknown_in(field) or (types.unknown_name(kind.length) if kind.length else "") or \
            (types.unknown_in(length.kids[0]) if length.op == "sizeof" else "")
        if unknown:
            unit.doubt_unknown(call.at, unknown)
        elif (fixed or most != UNTOLD) and kind is not UNKNOWN and not _is_flexible(kind, types) and \
                (types.size(kind) is None or (fixed and types.constant(length) is None)):
            unit.doubt(call.at, f"cannot tell whether '{length}' bytes fit '{field}', since a size depends on an #if or on a type that is unknown")


def _arguments(unit: Unit, function: Function, callees: tuple[Function, ...] = ()) -> list[float]:
    """The most that this file passes for each parameter.

    Where a header shows that there are callers in other files, they get the benefit of the doubt.
    """
    if function.name == EVENT_NAME or unit.has_prototype(function):
        return [UNTOLD] * len(function.parameters)
    callers = [caller for caller in unit.users_of({function.name})
               if caller not in (function, *callees)] if function.name and len(callees) < MAX_CALLERS else []
    calls = [bounds for caller in callers
             for name, bounds in _Walk(unit, caller).run(_arguments(unit, caller, (*callees, function))).calls
             if name == function.name]
    return [max(bounds) for bounds in zip(*calls)]


def check(unit: Unit) -> Iterator[Finding]:
    for function in unit.functions(CALL):
        walk = _Walk(unit, function).run([])
        if any(_judge(call, most, walk.types) for call, most in walk.copies.items()):
            walk = _Walk(unit, function).run(_arguments(unit, function))
        for call, most in walk.copies.items():
            message = _judge(call, most, walk.types)
            # A name that is unknown may be a constant that fits.
            if message and (most < CHECKED or not walk.types.unknown_name(call.kids[-1])):
                yield Finding(call.at, message)
            else:
                _doubt(unit, call, most, walk.types)
