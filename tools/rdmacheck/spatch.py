# SPDX-License-Identifier: GPL-2.0
"""Running spatch. It gets tidy copies under plain names, since it passes names to a shell."""
from __future__ import annotations

import os
import re
import subprocess
import tempfile

_HERE = os.path.dirname(os.path.abspath(__file__))
_RULES = os.path.normpath(f"{_HERE}/../../scripts/coccinelle")


class Failed(Exception):
    pass


def _run(texts: list[str], options: list[str], seconds: float) -> str:
    """The texts are files in the current folder, named by their numbers."""
    with tempfile.TemporaryDirectory() as folder:
        for number, text in enumerate(texts):
            with open(f"{folder}/{number}.c", "w", encoding="latin-1") as copy:
                copy.write(text + "\n")
        try:
            done = subprocess.run(["spatch", "--macro-file", f"{_HERE}/spatch-macros.h", *options], cwd=folder,
                                  stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                                  timeout=seconds, check=False)
        except subprocess.TimeoutExpired:
            raise Failed(f"spatch took more than {seconds:g} s; raise --timeout") from None
    output = done.stdout.decode("utf-8", "replace")
    if "Py.find_library" in output:
        raise Failed("spatch cannot load Python; install the package libpython3-dev")
    if done.returncode or re.search(r"^(Traceback|EXN:)", output, re.M):
        raise Failed("spatch failed: " + (output.strip().splitlines() or [f"status {done.returncode}"])[-1])
    return output


def parse_errors(texts: list[str], seconds: float) -> list[list[int]]:
    """For each text, the lines at which spatch gave up on a piece of it."""
    output = _run(texts, ["--no-includes", "--parse-c", *(f"{number}.c" for number in range(len(texts)))], seconds)
    if len(set(re.findall(r"^PARSING: (\S+)$", output, re.M))) != len(texts):
        raise Failed("spatch passed over it")
    lines: list[list[int]] = [[] for _ in texts]
    for number, line in re.findall(r'(?:parse|lexical) error[^\n]*\n *= *File "(?:\./)?(\d+)\.c", line (\d+)', output):
        lines[int(number)].append(int(line))
    return lines


def findings(texts: list[str], rule: str, seconds: float) -> list[list[tuple[int, str]]]:
    """For each text, the line and message of each report of a SmPL rule, run as coccicheck runs it."""
    path = f"{_RULES}/{rule}.cocci"
    with open(path, encoding="utf-8") as file:
        options = [word for line in file if line.startswith("// Options:") for word in line.split()[2:]]
    output = _run(texts, [*options, "--very-quiet", "--no-show-diff", "-D", "report", "--sp-file", path, "--dir", "."], seconds)
    found: list[list[tuple[int, str]]] = [[] for _ in texts]
    for number, line, message in re.findall(r"^(?:\./)?(\d+)\.c:(\d+):\S+ WARNING:? (.*)$", output, re.M):
        found[int(number)].append((int(line), message))
    return found
