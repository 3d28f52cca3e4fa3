# SPDX-License-Identifier: GPL-2.0
"""A worker's jobs: the analyser on some files, or one SmPL rule on them. spatch is slow to start, so it gets them all at once."""
from __future__ import annotations

import signal
from contextlib import contextmanager
from typing import Callable, Iterator, NoReturn, TypeVar

from . import commands, rules, spatch
from .candidates import MAY_MATCH, text_for_rule, text_to_parse
from .files import obstacle
from .macros import TooLarge
from .output import Result
from .source import Source, load

_Said = TypeVar("_Said")


def _time_out(*_: object) -> NoReturn:
    raise TimeoutError


@contextmanager
def _guarded(result: Result, seconds: float) -> Iterator[None]:
    """Whatever stops the work on a file becomes the reason why it is not checked."""
    signal.signal(signal.SIGALRM, _time_out)
    try:
        signal.setitimer(signal.ITIMER_REAL, seconds)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
    except TimeoutError:
        result.not_checked = result.not_checked or f"it took more than {seconds:g} s; raise --timeout"
    except RecursionError:
        result.not_checked = f"it nests deeper than the analyser's limit of {rules.RECURSION_LIMIT:,} calls"
    except (commands.Unreadable, TooLarge, OSError) as failure:
        result.not_checked = str(failure)
    except Exception as error:  # One odd file must not cost the results of the others.
        result.not_checked = f"the analyser failed on it ({type(error).__name__}: {error}); please report this"


def _ask_spatch(results: list[Result], texts: list[str], run: Callable[[list[str]], list[list[_Said]]]) -> list[list[_Said]]:
    """What it says of each file. If it fails on several together, each half is tried alone."""
    try:
        return run(texts) if results else []
    except (spatch.Failed, OSError) as failure:
        if len(results) == 1:
            results[0].not_checked = str(failure)
            return [[]]
    half = len(results) // 2
    return _ask_spatch(results[:half], texts[:half], run) + _ask_spatch(results[half:], texts[half:], run)


def analyse(paths: list[str], names: list[str], seconds: float) -> list[Result]:
    results = [Result(path, not_checked=obstacle(path)) for path in paths]
    readable: list[tuple[Result, Source, str]] = []
    for result in results:
        if not result.not_checked:
            with _guarded(result, seconds):
                source = load(result.path)
                result.for_smpl = [name for name in names if MAY_MATCH[name](source)]
                readable.append((result, source, text_to_parse(source, names)))
    errors = _ask_spatch([each[0] for each in readable], [each[2] for each in readable], lambda some: spatch.parse_errors(some, seconds))
    for (result, source, _), unparsed in zip(readable, errors):
        with _guarded(result, seconds):
            result.reports, doubts = rules.analyse(source, names, unparsed)
            if doubts and not result.not_checked:
                result.line, result.not_checked = doubts[0]
    return results


def match(paths: list[str], rule: str, seconds: float) -> list[Result]:
    results, sources = [Result(path) for path in paths], [load(path) for path in paths]
    texts = [text_for_rule(source, rule) for source in sources]
    for result, source, found in zip(results, sources, _ask_spatch(results, texts, lambda some: spatch.findings(some, rule, seconds))):
        result.reports = [rules.report(source, line, rule, message, rules.SMPL) for line, message in found]
    return results
