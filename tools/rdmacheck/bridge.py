# SPDX-License-Identifier: GPL-2.0
"""What the .cocci files call. It answers for one file at a time."""
from __future__ import annotations

import os
import sys
from functools import cached_property, lru_cache
from typing import Iterable, Protocol, Sequence

from . import rules
from .mend import Mend, mends, words
from .unit import Unit

# Set by scan, which gives spatch a copy under a harmless name.
ORIGINAL_VARIABLE = "MLX5_BACKPORT_ORIGINAL"


class Position(Protocol):
    file: str
    line: str
    column: str
    column_end: str
    current_element: str


class _File:
    def __init__(self, path: str, rule: str) -> None:
        self.unit, self.rule = Unit(os.environ.get(ORIGINAL_VARIABLE) or path), rule

    @cached_property
    def unreported(self) -> list[rules.Report]:
        return [report for report in rules.reports(self.unit, self.rule) if not report.waiver]


@lru_cache(maxsize=8)
def _file(path: str, rule: str) -> _File:
    return _File(path, rule)


class Rule:
    def __init__(self, name: str) -> None:
        self.name = name
        self.mends: dict[str, list[Mend]] = {}
        sys.setrecursionlimit(rules.RECURSION_LIMIT)

    def is_fault(self, position: Sequence[Position]) -> bool:
        return any(report.line == int(position[0].line) for report in _file(position[0].file, self.name).unreported)

    def _print(self, layout: str, path: str, place: Position | None) -> None:
        unreported = _file(path, self.name).unreported
        for report in [report for report in unreported if not place or report.line == int(place.line)]:
            unreported.remove(report)
            start, end = (place.column, place.column_end) if place else ("0", "1")
            print(layout.format(path=path, line=report.line, start=start, end=end,
                                message=f"{self.name}: {report.message}"), flush=True)

    # The layouts of the kernel's own rules.
    _REPORT = "{path}:{line}:{start}-{end}: WARNING: {message}"
    _ORG = "* TODO [[view:{path}::face=ovl-face1::linb={line}::colb={start}::cole={end}][{message}]]"

    def report(self, position: Sequence[Position]) -> None:
        self._print(self._REPORT, position[0].file, position[0])

    def org(self, position: Sequence[Position]) -> None:
        self._print(self._ORG, position[0].file, position[0])

    def report_unmatched(self, paths: Iterable[str]) -> None:
        for path in paths:
            self._print(self._REPORT, path, None)

    def org_unmatched(self, paths: Iterable[str]) -> None:
        for path in paths:
            self._print(self._ORG, path, None)

    def plan_mends(self, paths: Iterable[str]) -> None:
        self.mends = {path: mends(_file(path, self.name).unit) for path in paths}

    def is_mended_use(self, position: Sequence[Position]) -> bool:
        place = position[0]
        at = _file(place.file, self.name).unit.source.offset(int(place.line), int(place.column))
        return any(at in mend.uses for mend in self.mends.get(place.file, ()))

    def mended_declaration(self, position: Sequence[Position], old: str) -> str:
        """By now the uses have moved the text about, so it is known by its words."""
        wanted = (position[0].current_element, words(old))
        return next((mend.new for found in self.mends.values() for mend in found
                     if (mend.function, mend.old) == wanted), "")
