# SPDX-License-Identifier: GPL-2.0
"""usage: properties.py FOLDER

Seeded property tests of the analyser's parsers: C, on the samples, and compile_commands.json. FOLDER is for scratch.
"""
import json
import random
import re
import shlex
import shutil
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1] / "tools"))
sys.dont_write_bytecode = True

from rdmacheck import commands, rules, source  # noqa: E402

scratch = Path(sys.argv[1])
shutil.copy(HERE / "samples/sample.h", scratch)
chance = random.Random(1)


def findings(text):
    (scratch / "case.c").write_text(text)
    return [report[:2] for report in rules.analyse(source.load(str(scratch / "case.c")), list(rules.RULES))[0]]


def respaced(line):
    gaps = (" ", "  ", "\t", " /* { ; & */ ")
    return line if line.startswith("#") or "/*" in line else re.sub(" ", lambda _: chance.choice(gaps), line)


for sample in sorted((HERE / "samples").glob("[efw]*.c")):
    text = sample.read_text()
    wanted = findings(text)
    assert wanted or "near" in sample.name, sample

    # Spacing, comments and names change nothing.
    changed = "\n".join(map(respaced, text.split("\n")))
    changed = re.sub(r"\b(thing|frame|alias|second)\b", r"x_\1", changed)
    assert findings(changed) == wanted, sample

    # Damage may change the findings, but never makes the rules raise or hang.
    words = re.findall(r"\w+|\s+|.", text)
    for _ in range(25):
        damaged = list(words)
        for _ in range(chance.randint(1, 4)):
            damaged[chance.randrange(len(damaged))] = chance.choice(["", *words])
        findings("".join(damaged[:chance.choice([None, chance.randrange(len(damaged))])]))


def flags(number, text):
    folder = scratch / f"project{number}"
    folder.mkdir()
    (folder / commands.NAME).write_text(text)
    return commands.flags(str(folder / "a.c"))


for number in range(0, 300, 3):
    folders = [f"/{chance.choice(['in', 'a b', 'é', chr(39), '$x'])}{n}" for n in range(chance.randrange(4))]
    macros = [(f"M{n}", chance.choice(["const", '"a b"', "", "(x = 1)"])) for n in range(chance.randrange(4))]
    options = [("-I", folder) for folder in folders] + [("-D", f"{name}={body}") for name, body in macros]
    words = ["gcc", *(word for option in options for word in chance.choice([option, ["".join(option)]])), "-c", "a.c"]
    wanted = commands.Flags(tuple(folders), "".join(f"#define {name} {body}\n" for name, body in macros))

    # Both forms of a command give its options, and damage gives them or a refusal.
    assert flags(number, json.dumps([{"directory": ".", "file": "a.c", "arguments": words}])) == wanted, words
    text = json.dumps([{"directory": ".", "file": "a.c", "command": shlex.join(words)}])
    assert flags(number + 1, text) == wanted, text
    at = chance.randrange(len(text))
    try:
        flags(number + 2, text[:at] + chance.choice(["", "'", '"', "[", "1", "\\u0000"]) + text[at + chance.randrange(9):])
    except commands.Unreadable:
        pass
