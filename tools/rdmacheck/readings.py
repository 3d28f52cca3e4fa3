# SPDX-License-Identifier: GPL-2.0
"""Reading a file again where the branches of an #if cannot be read together.

A reading assumes some conditions, in the file and in its headers alike. If the rules then use
something that other branches define differently, it gives way to two that assume more.
"""
from __future__ import annotations

from typing import Callable, TypeVar

from .directives import Assumptions, opposite
from .source import Source
from .unit import Unit

MAX_READINGS = 64
_Found = TypeVar("_Found")


def _unread(source: Source, units: list[Unit]) -> list[Assumptions]:
    """The way to the first branch that none of the readings has had."""
    for way in source.directives.branches():
        if all(any(opposite(each) in unit.assumed for each in way) for unit in units):
            return [way]
    return []


def read(source: Source, includer: Source | None, judge: Callable[[Unit], _Found]) -> list[tuple[Unit, _Found]]:
    done: list[tuple[Unit, _Found]] = []
    pending: list[Assumptions] = [frozenset()]
    for _ in range(MAX_READINGS):
        unit = Unit(source, includer, pending.pop())
        found = judge(unit)
        first = frozenset(dict(reversed(unit.undecided)).items())
        if first:
            pending += [unit.assumed | frozenset(map(opposite, first)), unit.assumed | first]
        else:
            done.append((unit, found))
        pending = pending or _unread(source, [unit for unit, _ in done])
        if not pending:
            return done
    unit.doubt(0, f"its #if directives need more than {MAX_READINGS} readings, which is the limit")
    return done + [(unit, found)] * bool(first)
