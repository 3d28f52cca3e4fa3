# SPDX-License-Identifier: GPL-2.0
"""The rules by name, and the waivers that apply to all of them."""
from __future__ import annotations

import re
from typing import Callable, Iterator, NamedTuple

from . import enums, requests, spans
from .unit import Finding, Unit

# Real code nests further than Python expects.
RECURSION_LIMIT = 5000


class Rule(NamedTuple):
    check: Callable[[Unit], Iterator[Finding]]
    summary: str


RULES = {
    "wr-container": Rule(requests.check, "A send work request is not in the container that it needs"),
    "enum-bit-test": Rule(enums.check, "'&' is used on an enum that is not a set of flags"),
    "field-span": Rule(spans.check, "A copy can run past the field that it names"),
}


class Report(NamedTuple):
    line: int
    rule: str
    message: str
    waiver: str  # the reason given, if it is waived


def _waiver(unit: Unit, line: int, rule: str) -> str | None:
    """The reason in a comment on the finding's statement, or just above it."""
    source = unit.source
    end = source.offset(line + 1) if source.offset(line + 1) > source.offset(line) else len(source.raw)
    statement = max(source.code.rfind(mark, 0, source.offset(line)) for mark in ";{}")
    start = min(source.offset(line), source.raw.find("\n", statement) + 1 if statement >= 0 else 0)
    end = max(end, source.raw.find("\n", source.code.find(";", source.offset(line), end + 400)))
    for comment in re.finditer(r"/\*(.*?)\*/|//([^\n]*)", source.raw[start:end], re.S):
        text = re.sub(r"\s*\n\s*\*?\s*", " ", comment[1] or comment[2] or "")
        found = re.search(rf"mlx5-backport:\s*allow\s+{rule}\b[\s:,-]*(.*)", text)
        if found:
            return found[1].strip().encode("latin-1").decode("utf-8", "replace")
    return None


def reports(unit: Unit, rule: str) -> list[Report]:
    found = set()
    for finding in RULES[rule].check(unit):
        line = unit.source.line(finding.at)
        waiver = _waiver(unit, line, rule)
        note = " (the waiver here needs a reason)" if waiver == "" else ""
        found.add(Report(line, rule, finding.message + note, waiver or ""))
    return sorted(found)
