# SPDX-License-Identifier: GPL-2.0
"""Turns the statements under an #if and its #else into the two ways of an "if"."""
from __future__ import annotations

from typing import NamedTuple

from .directives import Choice
from .syntax import Node


class Statement(NamedTuple):
    first: int  # the offsets of its first and last tokens
    last: int
    node: Node


def fork(statements: list[Statement], choice: Choice) -> list[Statement] | None:
    """None if a directive cuts through one, or if later code needs what one declares."""
    marks = (choice.start, choice.middle, choice.end)
    parts: list[list[Statement]] = [[], [], [], []]
    for statement in statements:
        part = sum(mark <= statement.first for mark in marks)
        if part != sum(mark <= statement.last for mark in marks) or \
                (part in (1, 2) and statement.node.op in ("declare", "label", "case")):
            return None
        parts[part].append(statement)
    if not parts[1] and not parts[2]:
        return statements

    condition, truth = choice.taken_if
    ways = [Node("block", choice.start, [statement.node for statement in part]) for part in parts[1:3]]
    node = Node("if", choice.start, [Node("#if", choice.start, text=condition), *(ways if truth else ways[::-1])])
    return [*parts[0], Statement(choice.start, choice.end - 1, node), *parts[3]]
