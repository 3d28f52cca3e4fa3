# SPDX-License-Identifier: GPL-2.0
"""Running spatch. It gets tidy copies under plain names, since it passes names to a shell."""
from __future__ import annotations

import os
import re
import subprocess
import tempfile

from .bridge import ORIGINAL_VARIABLE
from .source import read_text

_RULES = os.path.dirname(os.path.abspath(__file__)) + "/../../scripts/coccinelle"
_COMMON = ["spatch", "--no-includes", "--macro-file", f"{_RULES}/macros.h"]


class Failed(Exception):
    pass


def _run(texts: list[str], options: list[str], seconds: float, **variables: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        names = [f"{number}.c" for number in range(len(texts))]
        for name, text in zip(names, texts):
            with open(f"{folder}/{name}", "w", encoding="latin-1") as copy:
                copy.write(text + "\n")
        try:
            done = subprocess.run([*_COMMON, *options, *names], cwd=folder, env={**os.environ, **variables},
                                  stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                                  timeout=seconds, check=False)
        except subprocess.TimeoutExpired:
            raise Failed(f"spatch took more than {seconds:g} s") from None
    output = done.stdout.decode("utf-8", "replace")
    if "Py.find_library" in output:
        raise Failed("spatch cannot load Python; install the package libpython3-dev")
    if done.returncode or "Traceback" in output:
        raise Failed("spatch failed: " + (output.strip().splitlines() or [f"status {done.returncode}"])[-1])
    return output


def parse_errors(texts: list[str], seconds: float) -> list[list[int]]:
    """For each text, the lines at which spatch gave up on a piece of it."""
    output = _run(texts, ["--parse-c"], seconds)
    if len(set(re.findall(r"^PARSING: (\S+)$", output, re.M))) != len(texts):
        raise Failed("spatch passed over it")
    lines: list[list[int]] = [[] for _ in texts]
    for number, line in re.findall(r'(?:parse|lexical) error[^\n]*\n *= *File "(?:\./)?(\d+)\.c", line (\d+)', output):
        lines[int(number)].append(int(line))
    return lines


def findings(path: str, rule: str, seconds: float) -> list[tuple[int, str]]:
    options = ["--very-quiet", "--no-show-diff", "--disable-worth-trying-opt", "-D", "report",
               "--sp-file", f"{_RULES}/{rule}.cocci"]
    output = _run([read_text(path)], options, seconds, **{ORIGINAL_VARIABLE: os.path.abspath(path)})
    return [(int(line), text) for line, text in re.findall(rf"^\S+:(\d+):\S+ WARNING: {rule}: (.*)$", output, re.M)]
