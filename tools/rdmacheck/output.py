# SPDX-License-Identifier: GPL-2.0
"""The results of a scan, as text, JSON or SARIF."""
from __future__ import annotations

import json
import os
import urllib.parse
from dataclasses import dataclass, field

from .rules import RULES, SMPL, Report


@dataclass
class Result:
    path: str
    reports: list[Report] = field(default_factory=list)
    not_checked: str = ""  # why, if any of the file was not
    line: int = 1  # where that trouble is
    for_smpl: list[str] = field(default_factory=list)  # the SmPL rules that could report on it

    def add(self, smpl: Result) -> None:
        """Where both report a line, the analyser's message is kept, since it has the names and sizes from the headers."""
        places, known = ({report[:2] for report in result.reports} for result in (smpl, self))
        self.reports = sorted({*(report._replace(found_by=(SMPL, *report.found_by)) if report[:2] in places else report
                                 for report in self.reports),
                               *(report for report in smpl.reports if report[:2] not in known)})
        self.not_checked = self.not_checked or smpl.not_checked


def as_text(results: list[Result]) -> str:
    lines = []
    for result in results:
        lines += [f"{result.path}:{report.line}: {report.rule}: {report.message} [{', '.join(report.found_by)}]\n"
                  for report in result.reports if not report.waiver]
        if result.not_checked:
            lines.append(f"{result.path}:{result.line}: not checked: {result.not_checked}\n")
    return "".join(lines)


def _name(text: str) -> str:
    """A file's name need not be UTF-8, but JSON must."""
    return os.fsencode(text).decode("utf-8", "replace")


def as_json(results: list[Result], version: str) -> str:
    def rows(waived: bool) -> list[dict[str, object]]:
        return [{"file": _name(result.path), "line": report.line, "rule": report.rule, "message": report.message,
                 "found_by": report.found_by, **({"reason": report.waiver} if waived else {})}
                for result in results for report in result.reports if bool(report.waiver) == waived]

    return json.dumps({
        "version": version,
        "checked": sum(not result.not_checked for result in results),
        "findings": rows(False),
        "waived": rows(True),
        "not_checked": [{"file": _name(result.path), "line": result.line, "reason": _name(result.not_checked)}
                        for result in results if result.not_checked],
    }, indent=2) + "\n"


def _root(results: list[Result]) -> str:
    """The current folder if all the files are in it, and else the lowest that they are all in."""
    common = os.path.commonpath([os.path.dirname(os.path.abspath(result.path)) for result in results])
    return os.getcwd() if os.path.commonpath([common, os.getcwd()]) == os.getcwd() else common


def as_sarif(results: list[Result], version: str) -> str:
    root = _root(results)

    def locations(path: str, line: int) -> list[object]:
        uri = urllib.parse.quote(os.fsencode(os.path.relpath(path, root)))
        return [{"physicalLocation": {"artifactLocation": {"uri": uri, "uriBaseId": "SRCROOT"}, "region": {"startLine": line}}}]

    rules = [{"id": name, "shortDescription": {"text": rule.summary}, "fullDescription": {"text": rule.help},
              "help": {"text": rule.help}} for name, rule in RULES.items()]
    troubles = [{"level": "error", "message": {"text": _name(f"not checked: {result.not_checked}")},
                 "locations": locations(result.path, result.line)} for result in results if result.not_checked]
    findings = [{"ruleId": report.rule, "ruleIndex": list(RULES).index(report.rule), "level": "warning",
                 "message": {"text": report.message}, "locations": locations(result.path, report.line),
                 "suppressions": [{"kind": "inSource", "justification": report.waiver}] if report.waiver else [],
                 "properties": {"foundBy": report.found_by}}
                for result in results for report in result.reports]
    return json.dumps({
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "mlx5-backport", "version": version, "rules": rules}},
            "originalUriBaseIds": {"SRCROOT": {"uri": f"file://{urllib.parse.quote(os.fsencode(root.rstrip('/')))}/"}},
            "invocations": [{"executionSuccessful": not troubles, "toolExecutionNotifications": troubles}],
            "results": findings,
        }],
    }, indent=2) + "\n"
