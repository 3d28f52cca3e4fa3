# SPDX-License-Identifier: GPL-2.0
"""The scan command.

spatch parses every file. Starting a rule on each would take too long, so the rule's
own judgement first picks the files that it has something to say about.
"""
from __future__ import annotations

import argparse
import contextlib
import gc
import glob
import os
import re
import signal
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from multiprocessing import active_children, get_context
from typing import NoReturn

from . import includes, output, rules, spatch
from .macros import TooLarge
from .output import Result
from .source import MAX_BYTES, read_text
from .unit import Unit

BATCH = 24


def _say(text: str) -> None:
    print(f"mlx5-backport: {text}", file=sys.stderr, flush=True)


def _unreadable(text: str) -> NoReturn:
    _say(text)
    sys.exit(2)


class _Arguments(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        _unreadable(f"scan: {message}. See 'mlx5-backport --help'.")


def _arguments(words: list[str]) -> argparse.Namespace:
    parser = _Arguments(add_help=False, allow_abbrev=False)
    parser.add_argument("paths", nargs="+", metavar="PATH")
    parser.add_argument("--kernel-source")
    parser.add_argument("--rule", action="append", choices=list(rules.RULES))
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--timeout", type=float, default=60)
    layouts = parser.add_mutually_exclusive_group()
    layouts.add_argument("--json", action="store_true")
    layouts.add_argument("--sarif", action="store_true")
    arguments = parser.parse_intermixed_args(words)
    if not 1 <= arguments.jobs <= 999 or not 0 < arguments.timeout <= 86400:
        parser.error("--jobs takes 1 to 999, and --timeout up to 86400 seconds")
    return arguments


def _files(paths: list[str]) -> tuple[list[str], list[Result]]:
    """The C files, each once, and the folders that could not be read."""
    found: dict[str, str] = {}
    closed: list[Result] = []
    for path in paths:
        if not os.path.exists(path):
            _unreadable(f"{path} does not exist. Give scan C files, or folders that hold some.")
        names = [] if os.path.isdir(path) else [path]
        for folder, inner, files in os.walk(path, onerror=lambda error: closed.append(
                Result(str(error.filename), not_checked=str(error.strerror)))) if not names else []:
            inner[:] = sorted(name for name in inner if not name.startswith("."))
            names += [os.path.join(folder, name) for name in sorted(files)
                      if name.endswith((".c", ".h")) and not name.endswith(".mod.c")]
        if not names and not closed:
            _unreadable(f"{path} holds no C file. Check the path.")
        for name in names:
            found.setdefault(os.path.realpath(name), name)
    return list(found.values()), closed


def _with_headers(folder: str) -> str | None:
    """A split build keeps its headers in a second folder, which its Makefile names."""
    candidates = [folder, f"{folder}/source"]
    if os.path.isfile(f"{folder}/Makefile"):
        with open(f"{folder}/Makefile", encoding="latin-1") as makefile:
            candidates += re.findall(r"^include (/.*)/Makefile$", makefile.read(4096), re.M)
    return next((path for path in candidates if includes.is_kernel(path)), None)


def _choose_headers(given: str | None, files: list[str]) -> None:
    if given is not None:
        found = _with_headers(given)
        if not found:
            _unreadable(f"{given} has no include/linux. Give --kernel-source a kernel tree or its headers.")
    else:
        installed = sorted(glob.glob("/lib/modules/*/build") + glob.glob("/usr/src/linux-headers-*"),
                           key=lambda path: [int(part) for part in re.findall(r"\d+", path)], reverse=True)
        found = next(filter(None, map(_with_headers, [f"/lib/modules/{os.uname().release}/build", *installed])), None)
    if not found and not all(map(includes.own_kernel, files)):
        _say("no kernel headers are installed, so only the verbs' own types and this code's are known. "
             "Install them, or give --kernel-source.")
    os.environ[includes.KERNEL_VARIABLE] = os.path.abspath(found) if found else "/nonexistent"


def _obstacle(path: str) -> str:
    try:
        if not os.path.isfile(path):
            return "it is not a regular file"
        if os.path.getsize(path) > MAX_BYTES:
            return f"it is over {MAX_BYTES >> 20} MiB, the limit for one file"
        with open(path, "rb") as file:
            start = file.read(4096)
    except OSError as error:
        return str(error.strerror)
    return "it is not text" if b"\0" in start and start[:2] not in (b"\xff\xfe", b"\xfe\xff") else ""


def _time_out(*_: object) -> NoReturn:
    raise TimeoutError


def _examine(result: Result, bad_lines: list[int], names: list[str], seconds: float) -> None:
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        unit = Unit(result.path)
        suspects = {name: rules.reports(unit, name) for name in names}
        doubtful = {unit.code_round(line): line for line in reversed(bad_lines)}
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)

    # spatch guesses at macros. What it could not parse gets a second chance without them.
    doubtful.pop("", None)
    again = spatch.parse_errors(list(doubtful), seconds) if doubtful else []
    troubles = sorted((line, "spatch cannot parse this") for line, errors in zip(doubtful.values(), again) if errors)
    troubles += [(unit.source.line(error.at), f"cannot follow this: {error}") for error in unit.errors]
    if troubles:
        result.line, result.not_checked = troubles[0]

    for name, reports in suspects.items():
        result.reports += [report for report in reports if report.waiver]
        if not all(report.waiver for report in reports):
            found = spatch.findings(result.path, name, seconds)
            if not found:
                raise spatch.Failed(f"spatch did not run {name}; it needs its Python support")
            result.reports += [rules.Report(line, name, message, "") for line, message in found]
    result.reports.sort()


def _scan_batch(paths: list[str], names: list[str], seconds: float) -> list[Result]:
    results = [Result(path, not_checked=_obstacle(path)) for path in paths]
    readable = [result for result in results if not result.not_checked]
    try:
        errors = spatch.parse_errors([read_text(result.path) for result in readable], seconds) if readable else []
    except (spatch.Failed, OSError) as failure:
        if len(paths) == 1:
            return [Result(paths[0], not_checked=str(failure))]
        return [result for path in paths for result in _scan_batch([path], names, seconds)]

    for result, bad_lines in zip(readable, errors):
        try:
            _examine(result, bad_lines, names, seconds)
        except TimeoutError:
            result.not_checked = f"it took more than {seconds:g} s; raise --timeout"
        except (spatch.Failed, TooLarge, OSError) as failure:
            result.not_checked = str(failure)
        except Exception as error:  # One odd file must not cost the results of the others.
            result.not_checked = f"the rules failed on it ({type(error).__name__}: {error}); please report this"
    return results


def _start_worker() -> None:
    # Its own group, so that its spatch ends with it.
    os.setpgid(0, 0)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.signal(signal.SIGALRM, _time_out)
    sys.setrecursionlimit(rules.RECURSION_LIMIT)
    gc.set_threshold(50_000, 20, 100)


def _scan(files: list[str], names: list[str], jobs: int, seconds: float) -> list[Result]:
    size = max(1, min(BATCH, len(files) // (2 * jobs)))
    results: list[Result] = []
    said = time.monotonic()
    pool = ProcessPoolExecutor(min(jobs, len(files)) or 1, get_context("fork"), _start_worker)
    try:
        batches = [pool.submit(_scan_batch, files[at:at + size], names, seconds) for at in range(0, len(files), size)]
        for batch in as_completed(batches):
            results += batch.result()
            if len(files) > BATCH and (time.monotonic() - said > 2 or len(results) == len(files)):
                said = time.monotonic()
                _say(f"scanned {len(results)} of {len(files)} files")
    except BaseException:
        for worker in active_children():
            with contextlib.suppress(ProcessLookupError):
                if worker.pid:
                    os.killpg(worker.pid, signal.SIGKILL)
            worker.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
    return results


def main(version: str, words: list[str]) -> int:
    arguments = _arguments(words)
    files, results = _files(arguments.paths)
    _choose_headers(arguments.kernel_source, files)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda caught, _: sys.exit(128 + caught))
    names = list(dict.fromkeys(arguments.rule or rules.RULES))
    try:
        # The workers' files go under one folder, which is removed however they end.
        with tempfile.TemporaryDirectory(prefix="mlx5-backport.") as tempfile.tempdir:
            results += _scan(files, names, arguments.jobs, arguments.timeout)
    except OSError as error:
        _unreadable(f"cannot write temporary files: {error.strerror}. Set TMPDIR to a folder with free space.")
    except BrokenProcessPool:
        _unreadable("a worker was killed, perhaps for lack of memory. Try again with fewer --jobs.")
    results.sort(key=lambda result: result.path)

    text = output.as_json(results, version) if arguments.json else \
        output.as_sarif(results, version) if arguments.sarif else output.as_text(results)
    sys.stdout.buffer.write(text.encode("utf-8", "surrogateescape"))
    waived = [bool(report.waiver) for result in results for report in result.reports]
    unchecked = sum(bool(result.not_checked) for result in results)
    _say(f"{len(results) - unchecked} files checked, {unchecked} not; "
         f"{waived.count(False)} findings, {waived.count(True)} waived")
    return 1 if False in waived else 2 if unchecked else 0
