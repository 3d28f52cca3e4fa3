# SPDX-License-Identifier: GPL-2.0
"""The scan command: its arguments, its workers and its exit status."""
from __future__ import annotations

import argparse
import contextlib
import gc
import os
import signal
import sys
import tempfile
import time
from concurrent.futures import Future, ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from multiprocessing import active_children, get_context
from typing import NoReturn

from . import batch, commands, files, includes, output, project, rules
from .output import Result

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
    parser.add_argument("paths", nargs="*", metavar="PATH")
    parser.add_argument("--kernel-source")
    parser.add_argument("--rule", action="append", choices=list(rules.RULES))
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--timeout", type=float, default=60)
    layouts = parser.add_mutually_exclusive_group()
    layouts.add_argument("--json", action="store_true")
    layouts.add_argument("--sarif", action="store_true")
    # parse_intermixed_args() would take what follows "--" for options.
    end = words.index("--") if "--" in words else len(words)
    arguments = parser.parse_intermixed_args(words[:end])
    arguments.paths += words[end + 1:]
    if not arguments.paths:
        parser.error("it needs a PATH")
    if not 1 <= arguments.jobs <= 999 or not 0 < arguments.timeout <= 86400:
        parser.error("--jobs takes 1 to 999, and --timeout up to 86400 seconds")
    return arguments


def _files(paths: list[str]) -> tuple[list[str], list[Result]]:
    """The C files, each once, and the folders that could not be read."""
    found: dict[str, str] = {}
    closed: list[OSError] = []
    for path in paths:
        if not os.path.exists(path):
            _unreadable(f"{path} does not exist. Give scan C files, or folders that hold some.")
        names = list(files.under(path, closed)) if os.path.isdir(path) else [path]
        if not names and not closed:
            _unreadable(f"{path} holds no C file. Check the path.")
        for name in sorted(names, key=os.path.islink):
            found.setdefault(os.path.realpath(name), name)
    return list(found.values()), [Result(str(error.filename), not_checked=str(error.strerror)) for error in closed]


def _choose_headers(given: str | None, paths: list[str]) -> None:
    found = files.installed_headers() if given is None else files.with_headers(given)
    if given is not None and not found:
        _unreadable(f"{given} has no include/linux. Give --kernel-source a kernel tree or its headers.")
    if not found and not all(map(project.own_kernel, paths)):
        _say("no kernel headers are installed, so only the verbs' own types and this code's are known. "
             "Install them, or give --kernel-source.")
    os.environ[includes.KERNEL_VARIABLE] = os.path.abspath(found) if found else ""


def _read_databases(paths: list[str]) -> None:
    """Once, for all the workers."""
    try:
        for folder in {os.path.dirname(os.path.abspath(path)) for path in paths}:
            commands.database_for(folder)
    except commands.Unreadable as error:
        _unreadable(str(error))


def _start_worker() -> None:
    # Its own group, so that its spatch ends with it.
    os.setpgid(0, 0)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    sys.setrecursionlimit(rules.RECURSION_LIMIT)
    gc.set_threshold(400_000, 5, 20)


def _batches(paths: list[str], jobs: int) -> list[list[str]]:
    size = max(1, min(BATCH, len(paths) // jobs))
    return [paths[at:at + size] for at in range(0, len(paths), size)]


def _gather(futures: list[Future[list[Result]]], total: int, doing: str) -> list[Result]:
    results: list[Result] = []
    said = time.monotonic()
    for done in as_completed(futures):
        results += done.result()
        if total > BATCH and (time.monotonic() - said > 2 or len(results) == total):
            said = time.monotonic()
            _say(f"{doing} {len(results)} of {total} files")
    return results


def _scan(paths: list[str], names: list[str], jobs: int, seconds: float) -> list[Result]:
    pool = ProcessPoolExecutor(min(jobs, len(paths) * len(names)) or 1, get_context("fork"), _start_worker)
    try:
        futures = [pool.submit(batch.analyse, some, names, seconds) for some in _batches(paths, 2 * jobs)]
        results = {result.path: result for result in _gather(futures, len(paths), "scanned")}
        chosen = {name: [path for path in paths if name in results[path].for_smpl] for name in names}
        futures = [pool.submit(batch.match, some, name, seconds) for name in names for some in _batches(chosen[name], jobs)]
        for result in _gather(futures, sum(map(len, chosen.values())), "ran a Coccinelle rule on"):
            results[result.path].add(result)
    except BaseException:
        for worker in active_children():
            with contextlib.suppress(ProcessLookupError):
                if worker.pid:
                    os.killpg(worker.pid, signal.SIGKILL)
            worker.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
    return list(results.values())


def main(version: str, words: list[str]) -> int:
    arguments = _arguments(words)
    paths, results = _files(arguments.paths)
    _choose_headers(arguments.kernel_source, paths)
    _read_databases(paths)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda caught, _: sys.exit(128 + caught))
    names = list(dict.fromkeys(arguments.rule or rules.RULES))
    try:
        # The workers' files go under one folder, which is removed however they end.
        with tempfile.TemporaryDirectory(prefix="mlx5-backport.") as tempfile.tempdir:
            results += _scan(paths, names, arguments.jobs, arguments.timeout)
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
