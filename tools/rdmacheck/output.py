# SPDX-License-Identifier: GPL-2.0
"""The results of a scan, as text, JSON or SARIF."""
from __future__ import annotations

import json
import os
import urllib.parse
from dataclasses import dataclass, field

from .rules import RULES, Report


@dataclass
class Result:
    path: str
    reports: list[Report] = field(default_factory=list)
    not_checked: str = ""  # why, if any of the file was not
    line: int = 1  # where that trouble is


def as_text(results: list[Result]) -> str:
    lines = []
    for result in results:
        lines += [f"{result.path}:{report.line}: {report.rule}: {report.message}\n"
                  for report in result.reports if not report.waiver]
        if result.not_checked:
            lines.append(f"{result.path}:{result.line}: not checked: {result.not_checked}\n")
    return "".join(lines)


def _name(path: str) -> str:
    return os.fsencode(path).decode("utf-8", "replace")


def as_json(results: list[Result], version: str) -> str:
    def rows(waived: bool) -> list[dict[str, object]]:
        return [{"file": _name(result.path), "line": report.line, "rule": report.rule, "message": report.message,
                 **({"reason": report.waiver} if waived else {})}
                for result in results for report in result.reports if bool(report.waiver) == waived]

    return json.dumps({
        "version": version,
        "checked": sum(not result.not_checked for result in results),
        "findings": rows(False),
        "waived": rows(True),
        "not_checked": [{"file": _name(result.path), "line": result.line, "reason": result.not_checked}
                        for result in results if result.not_checked],
    }, indent=2) + "\n"


def _locations(path: str, line: int) -> list[object]:
    uri = ("file://" if os.path.isabs(path) else "") + urllib.parse.quote(os.fsencode(path))
    return [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line}}}]


def as_sarif(results: list[Result], version: str) -> str:
    rules = [{"id": name, "shortDescription": {"text": rule.summary}} for name, rule in RULES.items()]
    troubles = [{"level": "error", "message": {"text": f"not checked: {result.not_checked}"},
                 "locations": _locations(result.path, result.line)} for result in results if result.not_checked]
    findings = [{"ruleId": report.rule, "level": "warning", "message": {"text": report.message},
                 "locations": _locations(result.path, report.line),
                 "suppressions": [{"kind": "inSource", "justification": report.waiver}] if report.waiver else []}
                for result in results for report in result.reports]
    return json.dumps({
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "mlx5-backport", "version": version, "rules": rules}},
            "invocations": [{"executionSuccessful": not troubles, "toolExecutionNotifications": troubles}],
            "results": findings,
        }],
    }, indent=2) + "\n"
