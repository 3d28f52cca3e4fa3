# SPDX-License-Identifier: GPL-2.0
"""enum-bit-test: "&" on an enum whose values are not flags."""
from __future__ import annotations

import re
from functools import cached_property, lru_cache
from typing import Iterator

from .meaning import Types
from .syntax import Enumerator, Node, Type
from .unit import Finding, Unit

AND = re.compile(r"[\w)\]][\s\\]*&(?!&)")
_BIT_OPERATORS = frozenset(("<<", "|", "pre ~", "&"))


def _is_bit(value: int) -> bool:
    return value > 0 and not value & (value - 1)


def _built_of_bits(item: Enumerator, types: Types, copies: tuple[Enumerator, ...] = ()) -> bool:
    """Did its author write it as a bit or a mask, here or in the enumerator that it copies?"""
    if not item.written or item in copies:
        return False
    origin = types.enumerator(item.written.bare())
    if origin:
        return _built_of_bits(origin[1], types, (*copies, item))
    return any(node.op in _BIT_OPERATORS for node in item.written.walk())


class _Enum:
    def __init__(self, enum: Type, types: Types) -> None:
        items = enum.values or []
        self.name = f"enum {enum.name}" if enum.name else "its enum"
        self.values = {item.name: value for item, value in zip(items, types.enum_values(enum)) if value is not None}
        self.numbers = dict.fromkeys(item for item in items if item.name in self.values and not _built_of_bits(item, types))
        self.counted = {item.name for run in self._runs() if self._counts(run) for item in run}

    def _runs(self) -> Iterator[list[Enumerator]]:
        run: list[Enumerator] = []
        for item in self.numbers:
            if run and self.values[item.name] != self.values[run[-1].name] + 1:
                yield run
                run = []
            run.append(item)
        yield run

    def _counts(self, run: list[Enumerator]) -> bool:
        """Do these neighbours count up, in a way that flags and their sums would not?"""
        values = [self.values[item.name] for item in run]
        if len(run) < 2 or all(not value or _is_bit(value) for value in values):
            return False
        # 1, 2 and 3, written out, may be two flags and both together.
        return any(not item.written for item in run[1:]) or (len(run) > 2 and values[-1] not in (3, 4)) or \
            (len(run) > 2 and values[-1] == 4 and max(self.values.values()) == 4)

    @cached_property
    def is_plain(self) -> bool:
        """Is some value neither a bit nor made of the enum's bits?"""
        bits = sum({value for value in self.values.values() if _is_bit(value)})
        return bool(self.counted) or any(self.values[item.name] & ~bits for item in self.numbers)

    def also_matching(self, name: str) -> str:
        value = self.values[name]
        return next((other for other, bits in self.values.items() if bits != value and bits & value), "")


@lru_cache(maxsize=64)
def _enum(enum: Type, unit: Unit) -> _Enum:
    return _Enum(enum, Types(unit))


def _constants(node: Node) -> Iterator[Node]:
    node = node.bare()
    if node.op in ("|", "pre ~"):
        for kid in node.kids:
            yield from _constants(kid)
    else:
        yield node


def _judge_constant(constant: Node, other: Node, tested: bool, types: Types) -> str | None:
    found = types.enumerator(constant)
    if not found:
        return None
    enum, name = _enum(found[0], types.unit), constant.text
    if found[1] not in enum.numbers:
        return None
    value, overlaps = enum.values[name], enum.also_matching(name)
    same_type = types.of(other.bare()) is found[0] or \
        bool(found[0].name and types.of(other.bare()).name == found[0].name)
    # An all-ones value that is written out is the enum's mask, unless it is used as a test.
    if found[1].written and value > 1 and _is_bit(value + 1) and not tested:
        return None
    if name in enum.counted or (same_type and enum.is_plain and (overlaps or not value)):
        if not value:
            return f"{name} is 0, so '&' with it is never true; compare with '=='"
        also = f", and '&' also matches {overlaps}" if overlaps else ""
        return f"{name} is the value {value} of {enum.name}, not a flag{also}; " \
               f"compare with '==', or use BIT({name}) if it is a bit number"
    return None


def _judge(node: Node, tested: bool, types: Types) -> str | None:
    left, right = node.kids
    for mask, other in ((right, left), (left, right)):
        if types.constant(other) is None:
            for constant in _constants(mask):
                message = _judge_constant(constant, other, tested, types)
                if message:
                    return message

    one, two = types.of(left), types.of(right)
    if one.kind == "enum" and one.values and one is two and _enum(one, types.unit).counted:
        return f"'{left}' and '{right}' are values of {_enum(one, types.unit).name}, not flags; compare with '=='"
    return None


def _unknown(node: Node, types: Types) -> str:
    """What is unknown that could make it a fault. Nothing could if either side is a plain number or a flag."""
    for mask, other in (node.kids, node.kids[::-1]):
        for constant in _constants(mask):
            unknown = types.unknown_name(constant) if constant.op in ("name", "call") and not types.local(constant) else ""
            found = types.enumerator(constant)
            if unknown and types.constant(other) is None:
                return unknown
            if found and found[1] in (enum := _enum(found[0], types.unit)).numbers and enum.is_plain and \
                    (enum.also_matching(constant.text) or not enum.values[constant.text]):
                return types.unknown_in(other.bare())
    unknown, other_unknown = (types.unknown_in(kid) for kid in node.kids)
    kinds = [types.of(kid).kind for kid in node.kids]
    return unknown or other_unknown if (unknown or kinds[0] == "enum") and (other_unknown or kinds[1] == "enum") else ""


def _tests(body: Node) -> set[Node]:
    """The expressions that are used only for their truth."""
    found = set()
    for node in body.walk():
        if node.op in ("if", "loop", "?:", "pre !"):
            found.add(node.kids[0])
        elif node.op in ("&&", "||"):
            found.update(node.kids)
        elif node.op in ("==", "!=") and node.kids[1].text == "0":
            found.add(node.kids[0])
    return found


def check(unit: Unit) -> Iterator[Finding]:
    for function in unit.functions(AND):
        types, tests = Types(unit, function), _tests(function.body)
        for node in function.body.walk():
            if node.op in ("&", "&="):
                tested = node in tests or function.returns.name in ("bool", "_Bool")
                message = _judge(node, tested, types)
                if message:
                    yield Finding(node.at, message)
                elif unknown := _unknown(node, types):
                    unit.doubt_unknown(node.at, unknown)
