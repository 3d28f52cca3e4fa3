# SPDX-License-Identifier: GPL-2.0
"""usage: examples.py script|compare PAGE [TAG]...

The examples of a page are its "console" blocks, in which a command starts with "$ ".
Words after "console" are tags: a block counts only if all of its tags are given.
The tag "exit=N" says that the block's commands exit so.

"script" prints one shell script of all the commands. "compare" reads what that printed, and
fails unless each command had its status and printed the page's lines, in their order.
There "..." stands for any text, and numbers and versions may differ.
"""
import re
import sys
from pathlib import Path

MARK = "### the example exited with"


def examples(page, tags):
    for words, block in re.findall(r"^```console(.*)\n((?:.*\n)*?)```$", page, re.M):
        status = re.search(r"exit=(\d+)", words)
        if set(re.sub(r"exit=\d+", "", words).split()) <= tags:
            for example in re.split(r"^\$ ", block, flags=re.M)[1:]:
                command, *lines = example.splitlines()
                yield command, int(status[1]) if status else 0, [line for line in lines if line.strip(". ")]


def pattern(line):
    pieces = re.split(r"(\.\.\.|\b\d[\w.+~-]*(?<!\.)|\s+)", line.strip())
    return "".join(".*" if piece == "..." else r"\s+" if piece.isspace() else r"\d[\w.+~-]*" if index % 2 else re.escape(piece)
                   for index, piece in enumerate(pieces))


def compare(wanted, output):
    parts = re.split(rf"^{MARK} (\d+)\n", output, flags=re.M)
    if len(parts) != 2 * len(wanted) + 1:
        yield f"{len(parts) // 2} of the {len(wanted)} commands ran"
    for (command, status, lines), said, exited in zip(wanted, parts[::2], parts[1::2]):
        rest = iter(said.splitlines())
        missing = next((line for line in lines if not any(re.fullmatch(pattern(line), each.strip()) for each in rest)), None)
        if int(exited) != status or missing:
            yield f"'{command}' " + (f"did not print '{missing}'" if missing else f"exited with {exited}") + f":\n{said[-3000:]}"


def main(action, page, *tags):
    wanted = list(examples(Path(page).read_text(), set(tags)))
    assert wanted, f"{page} has no example"
    if action == "script":
        print("\n".join(f"{{ {command}\n}} </dev/null 2>&1; printf '\\n{MARK} %s\\n' $?" for command, _, _ in wanted))
    else:
        sys.exit("\n".join(compare(wanted, sys.stdin.read())) or None)


main(*sys.argv[1:])
