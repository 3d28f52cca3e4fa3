# SPDX-License-Identifier: GPL-2.0
"""A file's #if and #define directives. No configuration is chosen: a branch is dropped only by what a reading assumes."""
from __future__ import annotations

import bisect
import re
from dataclasses import dataclass, field
from typing import NamedTuple

_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w*)((?:\\\n|[^\n])*)", re.M)
DEFINE = re.compile(r"\s*(\w+)(?:\(([^)]*)\))?")

Assumption = tuple[str, bool]  # a condition, and whether it holds
Assumptions = frozenset[Assumption]
_ALWAYS = frozenset([("0", False), ("1", True), ("defined(__cplusplus)", False)])


class Choice(NamedTuple):
    """A branch of an #if, and the offsets of its directive, of the next branch's and of the #endif."""

    taken_if: Assumption
    start: int
    middle: int
    end: int


@dataclass
class _Open:
    """An #if whose #endif has not come yet."""

    outer: tuple[Assumption, ...]  # what leads to the #if
    way: tuple[Assumption, ...]  # and to its next branch
    outer_dropped: bool
    first_part: int
    kept: list[tuple[Assumption | None, int]] = field(default_factory=list)  # each branch's test, and where it starts


def opposite(assumption: Assumption) -> Assumption:
    return assumption[0], not assumption[1]


def _test(word: str, rest: str) -> Assumption:
    """The usual ways to write one condition come out the same."""
    text = re.sub(r"[\s\\]", "", re.sub(r"\bdefined\s+(\w+)", r"defined(\1)", rest))
    if word.endswith("def"):
        return f"defined({text})", not word.endswith("ndef")
    negated = re.fullmatch(r"!(\w+(?:\(\w+\))?)", text)
    return (negated[1], False) if negated else (text, True)


def blank(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n"))


class Directives:
    def __init__(self, text: str, assumed: Assumptions) -> None:
        self.defines: dict[str, list[tuple[int, str]]] = {}  # each definition's offset and text
        self.choices: list[Choice] = []  # an inner one before the one round it
        self.conditions: set[str] = set()
        self.clashes: list[tuple[int, Assumption]] = []  # the branches that unbalance the braces, so that the next was dropped
        self._assumed = assumed | _ALWAYS
        self._starts = [0]
        self._ways: list[tuple[Assumption, ...]] = [()]  # what leads to the text from each of those offsets on
        self._parts: list[str] = []
        self._open: list[_Open] = []
        self._dropped = False
        done = 0
        for match in _DIRECTIVE.finditer(text):
            before = text[done:match.start()]
            self._parts += [blank(before) if self._dropped else before, blank(match[0])]
            done = match.end()
            self._obey(match[1], match[2], done)
        self.code = "".join(self._parts) + text[done:]  # without the directives and the dropped branches

    def _obey(self, word: str, rest: str, at: int) -> None:
        if word == "define" and not self._dropped and (name := DEFINE.match(rest)):
            self.defines.setdefault(name[1], []).append((at, rest))
        elif word.startswith("if"):
            self._open.append(_Open(self._ways[-1], self._ways[-1], self._dropped, len(self._parts)))
            self._enter(_test(word, rest), at)
        elif word.startswith("el") and self._open:
            self._enter(None if word == "else" else _test(word, rest), at)
        elif word == "endif" and self._open:
            self._close(at)

    def _enter(self, test: Assumption | None, at: int) -> None:
        current = self._open[-1]
        way = (*current.way, *filter(None, [test]))
        self._dropped = current.outer_dropped or any(opposite(each) in self._assumed for each in way)
        if not self._dropped and current.kept and (first := current.kept[0][0]):
            before = "".join(self._parts[current.first_part:])
            self._dropped = before.count("{") != before.count("}") or before.count("(") != before.count(")")
            self.clashes += [(at, first)] * self._dropped
        if not self._dropped:
            current.kept.append((test, at))
        if test:
            self.conditions.add(test[0])
            current.way += (opposite(test),)
        self._starts.append(at)
        self._ways.append(way)

    def _close(self, at: int) -> None:
        current = self._open.pop()
        middles = [*(start for _, start in current.kept[1:]), at]
        self.choices += [Choice(test, start, middle, at) for (test, start), middle in zip(current.kept, middles)
                         if test and test not in self._assumed][::-1]
        self._dropped = current.outer_dropped
        self._starts.append(at)
        self._ways.append(current.outer)

    def way_to(self, at: int) -> tuple[Assumption, ...]:
        """What must hold for the text there to be compiled."""
        return self._ways[bisect.bisect(self._starts, at) - 1]

    def parting(self, one: int, other: int) -> Assumption | None:
        """What leads to the one place and rules out the other."""
        return next((each for each in self.way_to(one) if opposite(each) in self.way_to(other)), None)

    def branches(self) -> list[Assumptions]:
        """What leads to each branch that some configuration compiles."""
        ways = (frozenset(way) for way in dict.fromkeys(self._ways))
        return [way for way in ways if not any(opposite(each) in way | _ALWAYS for each in way)]

    def is_open(self, at: int, within: int) -> bool:
        """Does the text there depend on a condition that is not assumed, and that the other place does not depend on?"""
        return not set(self.way_to(at)) <= {*self.way_to(within), *self._assumed}
