# SPDX-License-Identifier: GPL-2.0
"""A worker's jobs: the analyser on some files, or one SmPL rule on them. spatch is slow to start, so it gets them all at once."""
from __future__ import annotations

import signal
from typing import Callable, NoReturn, TypeVar

from . import commands, rules, spatch
from .candidates import MAY_MATCH
from .files import obstacle
from .macros import TooLarge
from .output import Result
from .source import load, read_text

_Said = TypeVar("_Said")


def _time_out(*_: object) -> NoReturn:
    raise TimeoutError


def _analyse(result: Result, names: list[str], unparsed: list[int], seconds: float) -> None:
    signal.signal(signal.SIGALRM, _time_out)
    try:
        signal.setitimer(signal.ITIMER_REAL, seconds)
        try:
            source = load(result.path)
            result.for_smpl = [name for name in names if MAY_MATCH[name](source)]
            result.reports, doubts = rules.analyse(source, names, unparsed)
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


def _ask_spatch(results: list[Result], run: Callable[[list[str]], list[list[_Said]]]) -> list[list[_Said]]:
    """What it says of each file. If it fails on several together, each half is tried alone."""
    try:
        return run([read_text(result.path) for result in results]) if results else []
    except (spatch.Failed, OSError) as failure:
        if len(results) == 1:
            results[0].not_checked = str(failure)
            return [[]]
    half = len(results) // 2
    return _ask_spatch(results[:half], run) + _ask_spatch(results[half:], run)


def analyse(paths: list[str], names: list[str], seconds: float) -> list[Result]:
    results = [Result(path, not_checked=obstacle(path)) for path in paths]
    readable = [result for result in results if not result.not_checked]
    for result, unparsed in zip(readable, _ask_spatch(readable, lambda texts: spatch.parse_errors(texts, seconds))):
        _analyse(result, names, unparsed, seconds)
    return results


def match(paths: list[str], rule: str, seconds: float) -> list[Result]:
    results = [Result(path) for path in paths]
    for result, found in zip(results, _ask_spatch(results, lambda texts: spatch.findings(texts, rule, seconds))):
        if found:
            source = load(result.path)
            result.reports = [rules.report(source, line, rule, message, rules.SMPL) for line, message in found]
    return results
