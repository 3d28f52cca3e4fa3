# SPDX-License-Identifier: GPL-2.0
"""Checking some files with the SmPL rules and with the analyser, and merging what the two find.

spatch is slow to start, so it gets all the files at once.
"""
from __future__ import annotations

import signal
from typing import NoReturn

from . import commands, rules, spatch
from .files import obstacle
from .macros import TooLarge
from .output import Result
from .source import read_text


def _time_out(*_: object) -> NoReturn:
    raise TimeoutError


def _analyse(result: Result, names: list[str], unparsed: list[int], seconds: float) -> None:
    signal.signal(signal.SIGALRM, _time_out)
    try:
        signal.setitimer(signal.ITIMER_REAL, seconds)
        try:
            result.reports, doubts = rules.analyse(result.path, names, unparsed)
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
        if doubts:
            result.line, result.not_checked = doubts[0]
    except TimeoutError:
        result.not_checked = f"it took more than {seconds:g} s; raise --timeout"
    except RecursionError:
        result.not_checked = f"it nests deeper than the analyser's limit of {rules.RECURSION_LIMIT:,} calls"
    except (commands.Unreadable, TooLarge, OSError) as failure:
        result.not_checked = str(failure)
    except Exception as error:  # One odd file must not cost the results of the others.
        result.not_checked = f"the analyser failed on it ({type(error).__name__}: {error}); please report this"


def _merge(result: Result, found: list[rules.Report]) -> None:
    """Where both report a line, the analyser's message is kept, since it knows the names and sizes from the headers."""
    places = {report[:2] for report in found}
    known = {report[:2] for report in result.reports}
    result.reports = sorted({*(report._replace(found_by=(rules.SMPL, *report.found_by)) if report[:2] in places else report
                               for report in result.reports),
                             *(report for report in found if report[:2] not in known)})


class _Spatch:
    """What spatch says of each text. If it fails on several together, each is tried alone."""

    def __init__(self, texts: dict[int, str], names: list[str], seconds: float) -> None:
        self.seconds = seconds
        self.failures: dict[int, str] = {}
        self.lines: dict[int, list[tuple[str, int, str]]] = {number: [] for number in texts}
        self._run(texts, "")
        for name in names:
            self._run({number: text for number, text in texts.items()
                       if number not in self.failures and rules.RULES[name].smpl_may_match(text)}, name)

    def _run(self, texts: dict[int, str], rule: str) -> None:
        """Without a rule, the lines are those that it cannot parse."""
        try:
            found = [] if not texts else spatch.findings(texts, rule, self.seconds) if rule else \
                [(*place, "") for place in spatch.parse_errors(texts, self.seconds)]
        except (spatch.Failed, OSError) as failure:
            for number in texts:
                if len(texts) == 1:
                    self.failures[number] = str(failure)
                else:
                    self._run({number: texts[number]}, rule)
            return
        for number, line, message in found:
            self.lines[number].append((rule, line, message))


def check(paths: list[str], names: list[str], seconds: float) -> list[Result]:
    results = [Result(path, not_checked=obstacle(path)) for path in paths]
    texts = {number: read_text(result.path) for number, result in enumerate(results) if not result.not_checked}
    said = _Spatch(texts, names, seconds)
    for number, text in texts.items():
        result, lines = results[number], said.lines[number]
        _analyse(result, names, [line for rule, line, _ in lines if not rule], seconds)
        _merge(result, rules.smpl_reports(text, [entry for entry in lines if entry[0]]))
        if number in said.failures:
            result.line, result.not_checked = 1, said.failures[number]
    return results
