# SPDX-License-Identifier: GPL-2.0
"""usage: properties.py FOLDER

Seeded property tests of the rules' parser, on the samples. FOLDER is for scratch.
"""
import random
import re
import shutil
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1] / "tools"))
sys.dont_write_bytecode = True

from rdmacheck import rules  # noqa: E402
from rdmacheck.unit import Unit  # noqa: E402

scratch = Path(sys.argv[1])
shutil.copy(HERE / "samples/sample.h", scratch)
chance = random.Random(1)


def findings(text):
    (scratch / "case.c").write_text(text)
    unit = Unit(str(scratch / "case.c"))
    return [(report.line, report.rule) for rule in rules.RULES for report in rules.reports(unit, rule)]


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
