# SPDX-License-Identifier: GPL-2.0
"""usage: mutate.py [--smpl] TREE

Make each real container site under TREE a bare request, one at a time, and print
whether scan catches it, or with --smpl the Coccinelle rule alone. TREE is edited
in place, and put back after each.
"""
import re
import subprocess
import sys
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(TOP / "tools"))
sys.dont_write_bytecode = True

from rdmacheck import includes  # noqa: E402
from rdmacheck.meaning import Types  # noqa: E402
from rdmacheck.source import load  # noqa: E402
from rdmacheck.unit import Unit  # noqa: E402

NEEDS = {"RDMA_": "ib_rdma_wr", "REG_MR": "ib_reg_wr", "ATOMIC_": "ib_atomic_wr", "MASKED_": "ib_atomic_wr",
         "LSO": "ib_ud_wr"}
STORE = re.compile(r"(?:\.|->)opcode\s*=[^=;,]*?\bIB_WR_(\w+)[^;,]*")


def members_named_wr(unit, container):
    for function in unit.functions(re.compile(r"\bwr\b")):
        types = Types(unit, function)
        yield from (node for node in function.body.walk()
                    if node.op in (".", "->") and node.text == "wr" and types.holder(node).name == container)


def sites(path, unit):
    """Each store of an opcode that needs a container, and each send in an ib_ud_wr."""
    datagram_lines = {unit.source.line(node.at) for node in members_named_wr(unit, "ib_ud_wr")}
    for store in STORE.finditer(unit.source.code):
        container = next((kind for prefix, kind in NEEDS.items() if store[1].startswith(prefix)), None)
        if container or unit.source.line(store.start()) in datagram_lines:
            yield store, container or "ib_ud_wr"


def closing_brace(text, at):
    depth = 0
    for at in range(at, len(text)):
        depth += (text[at] == "{") - (text[at] == "}")
        if not depth:
            return at


def without_container(unit, container, keep):
    """The file with that container gone. Its other opcodes become unknown, so only one site can tell."""
    code, edits = unit.source.code, []
    for node in members_named_wr(unit, container):
        if code.startswith("wr", node.at):
            edits.append((code.rfind(node.op, 0, node.at), node.at + 2, "" if node.op == "." else "[0]"))
    for start in re.finditer(rf"struct {container}\b[^;{{(]*\{{", code):
        for inner in re.finditer(r"(?<![\w)\]])\.wr\b(\s*=\s*\{)?", code[:closing_brace(code, start.end() - 1)]):
            if inner.start() >= start.end():
                edits.append((inner.start(), inner.end(), "\n" * inner[0].count("\n")))
                if inner[1]:
                    end = closing_brace(code, inner.end() - 1)
                    edits.append((end, end + 1 + (code[end + 1] == ","), ""))
    for store in STORE.finditer(code):
        if not keep or store.start() != keep.start():
            edits.append((code.index("=", store.start()) + 1, store.end(), " elsewhere()" + "\n" * store[0].count("\n")))

    text = unit.source.raw
    for start, end, new in sorted(set(edits), reverse=True):
        text = text[:start] + new + text[end:]
    return text


def scan_finds(path, line, container):
    scan = subprocess.run([TOP / "scripts/mlx5-backport", "scan", "--rule", "wr-container", path],
                          capture_output=True, text=True)
    return f"needs a struct {container}" in scan.stdout


def smpl_finds(path, line, container):
    rule = TOP / "scripts/coccinelle/wr-container.cocci"
    options = re.search(r"^// Options:(.*)", rule.read_text(), re.M)[1].split()
    spatch = subprocess.run(["spatch", "--very-quiet", "-D", "report", "--sp-file", rule, *options, path],
                            capture_output=True, text=True, check=True)
    return f"{path}:{line}:" in spatch.stdout


def caught(path, unit, store, container, finds):
    files = {Path(source.path): source.raw for source in includes.closure(unit.source).sources
             if f"struct {container}" in source.code and not source.path.endswith("/ib_verbs.h")}
    # Only the post shows that a QP is for datagrams, and another file may have that. It is not scanned.
    others = [Unit(load(str(file))) for file in path.parent.glob("*.c")
              if container == "ib_ud_wr" and file != path and "post_send" in file.read_text("latin-1")]
    edited = {Path(each.source.path): without_container(each, container, store if each is unit else None) for each in (*others, unit)}
    files.update((Path(each.source.path), each.source.raw) for each in (*others, unit))
    try:
        for file, text in {**files, **edited}.items():
            file.write_text(text.replace(f"struct {container}", "struct ib_send_wr"), "latin-1")
        return finds(path, unit.source.line(store.start()), container)
    finally:
        for file, text in files.items():
            file.write_text(text, "latin-1")


def main(tree, finds):
    for path in sorted(tree.glob("[dfn]*/**/*.c")):
        if not STORE.search(path.read_text("latin-1")):
            continue
        unit = Unit(load(str(path)))
        for store, container in list(sites(path, unit)):
            outcome = "caught" if caught(path, unit, store, container, finds) else "missed"
            print(f"{outcome} {path.relative_to(tree)}:{unit.source.line(store.start())} {container}", flush=True)


main(Path(sys.argv[-1]).resolve(), smpl_finds if sys.argv[1] == "--smpl" else scan_finds)
