# SPDX-License-Identifier: GPL-2.0
"""The mechanical mend for wr-container: a local request becomes a zeroed ib_rdma_wr.

Other containers hold what only the author knows, such as a memory region or an
address handle. Zeroing those would silence the rule and keep the fault.
"""
from __future__ import annotations

import re
from typing import Iterator, NamedTuple

from .meaning import Types
from .requests import MENTIONED, examine
from .syntax import Declarator, Function, Node
from .unit import Unit


class Mend(NamedTuple):
    function: str
    old: tuple[str, ...]  # the words of the declaration
    new: str
    uses: list[int]  # the names elsewhere that get ".wr"


def words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", text))


def _declaration(unit: Unit, node: Node, wrapped: list[Declarator], uses: list[Node]) -> str:
    raw = unit.source.raw

    def text(start: int, end: int) -> str:
        pieces = raw[start:end]
        for use in sorted((use for use in uses if start <= use.at < end), key=lambda use: -use.at):
            cut = use.at - start + len(use.text)
            pieces = f"{pieces[:cut]}.wr{pieces[cut:]}"
        return pieces.strip()

    indent = raw[raw.rfind("\n", 0, node.at) + 1:node.at]
    base = raw[node.at:node.declares[0].span[0]].strip()
    lines = []
    for item in node.declares:
        if item not in wrapped:
            lines.append(f"{base} {text(*item.span)}")
            continue
        initial = text(*item.span).partition("=")[2].strip()
        value = "{}" if initial.replace(" ", "") in ("", "{}", "{0}") else f"{{ .wr = {initial} }}"
        lines.append(f"{base.replace('ib_send_wr', 'ib_rdma_wr')} {item.name} = {value}")
    return f";\n{indent}".join(lines)


def _in_function(unit: Unit, function: Function, wanted: set[Declarator]) -> Iterator[Mend]:
    types = Types(unit, function)
    names = [node for node in function.body.walk() if node.op == "name" and types.local(node) in wanted]
    # A name that a macro supplies cannot be edited.
    wanted = wanted - {types.local(node) for node in names if node.expanded}
    declarations = {node: words(unit.source.code[node.at:node.declares[-1].span[1]])
                    for node in function.body.walk() if node.declares}
    for node, old in declarations.items():
        wrapped = [item for item in node.declares if item in wanted]
        if not wrapped or old[:2] != ("struct", "ib_send_wr") or list(declarations.values()).count(old) > 1:
            continue
        uses = [name for name in names if types.local(name) in wanted]
        elsewhere = [use.at for use in uses if types.local(use) in wrapped and
                     not node.at <= use.at < node.declares[-1].span[1]]
        yield Mend(function.name, old, _declaration(unit, node, wrapped, uses), elsewhere)


def mends(unit: Unit) -> list[Mend]:
    faults = examine(unit).faults()
    wanted = {fault.request.variable for fault in faults if fault.container == "ib_rdma_wr"} - \
        {fault.request.variable for fault in faults if fault.container != "ib_rdma_wr"}
    variables = {item for item in wanted if item}
    return [mend for function in unit.functions(MENTIONED) for mend in _in_function(unit, function, variables)]
