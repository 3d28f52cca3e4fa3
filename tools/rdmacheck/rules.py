# SPDX-License-Identifier: GPL-2.0
"""The rules by name, and the waivers that apply to all of them."""
from __future__ import annotations

import re
from typing import Callable, Iterable, Iterator, NamedTuple

from . import containers, enums, readings, spans
from .includes import includer_of
from .source import Source
from .unit import Finding, Unit

# Real code nests further than Python expects.
RECURSION_LIMIT = 5000
SMPL, ANALYSER = "coccinelle", "rdmacheck"


class Rule(NamedTuple):
    check: Callable[[Unit], Iterator[Finding]]
    summary: str
    help: str


RULES = {
    "wr-container": Rule(
        containers.check, "A send work request is not in the container that it needs",
        "The driver casts a struct ib_send_wr to the struct ib_rdma_wr, ib_reg_wr, ib_atomic_wr or ib_ud_wr that its opcode or "
        "QP type implies, and so reads past a request that is not in one. Make the request the .wr of that container, and "
        "fill in its other members. An opcode that is never set is IB_WR_RDMA_WRITE."),
    "enum-bit-test": Rule(
        enums.check, "'&' is used on an enum that is not a set of flags",
        "The values of a counting enum share bits, so '&' with one is also true for others. Compare with '==', or use BIT() "
        "if the value is a bit number."),
    "field-span": Rule(
        spans.check, "A copy can run past the field that it names",
        "The length is, or can be, more than the struct member holds, which overwrites or leaks its neighbours and makes "
        "FORTIFY_SOURCE warn. Limit the length, name the whole with struct_group() or a flexible array, or use "
        "unsafe_memcpy() with a reason."),
}


class Report(NamedTuple):
    line: int
    rule: str
    message: str
    waiver: str  # the reason given, if it is waived
    found_by: tuple[str, ...]


def _waiver(source: Source, line: int, rule: str) -> str | None:
    """The reason in a comment on the finding's statement, or just above it."""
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


def report(source: Source, line: int, rule: str, message: str, found_by: str) -> Report:
    waiver = _waiver(source, line, rule)
    return Report(line, rule, message + " (the waiver here needs a reason)" * (waiver == ""), waiver or "", (found_by,))


def analyse(source: Source, rules: list[str], unparsed: Iterable[int] = ()) -> tuple[list[Report], list[tuple[int, str]]]:
    """The analyser's reports, and each line that it could not judge with the reason. "unparsed" has the lines that spatch gave up at."""
    def judge(unit: Unit) -> list[tuple[str, Finding]]:
        for line in unparsed:
            unit.parse_line(line)
        return [(rule, finding) for rule in rules for finding in RULES[rule].check(unit)]

    done = readings.read(source, None, judge)
    if not source.path.endswith(".c") and any(unit.unknowns for unit, _ in done) and (includer := includer_of(source.path)):
        done = readings.read(source, includer, judge)
    reports: set[Report] = set()
    doubts: set[Finding] = set()
    for unit, findings in done:
        earlier = {each[:2] for each in reports}
        reports |= {report(source, source.line(at), rule, message, ANALYSER)
                    for rule, (at, message) in findings if (source.line(at), rule) not in earlier}
        # What one reading lacks a definition for, another may have judged.
        doubts |= unit.doubts | {unknown for unknown in unit.unknowns if all(
            other.source.code[unknown.at].isspace() or any(at == unknown.at for at, _ in other.unknowns) for other, _ in done)}
    return sorted(reports), [(source.line(at), reason) for at, reason in sorted(doubts)]
