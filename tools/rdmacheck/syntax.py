# SPDX-License-Identifier: GPL-2.0
"""The trees that the parser makes."""
from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Iterator


@dataclass(eq=False)
class Type:
    """A struct, union or enum with no members or values is looked up by its name."""

    kind: str  # int, pointer, array, function, struct, union, enum or unknown
    name: str = ""
    to: Type | None = None
    length: Node | None = None
    size: int = 0
    members: list[Declarator] | None = None
    values: list[Enumerator] | None = None
    packed: bool = False
    aligned: int | None = 1  # what an attribute asks for, if that is plain
    damaged: bool = False  # some of its members could not be parsed

    @cached_property
    def by_name(self) -> dict[str, Enumerator]:
        return {item.name: item for item in reversed(self.values or [])}


UNKNOWN = Type("unknown")
INT = Type("int", "int", size=4)


@dataclass(eq=False)
class Enumerator:
    name: str
    written: Node | None


@dataclass(eq=False)
class Declarator:
    name: str
    type: Type
    at: int
    initial: Node | None = None
    storage: str = ""
    bits: Node | None = None
    aligned: int | None = 1
    conditional: bool = False  # a member that is under an #if


@dataclass(eq=False)
class Node:
    """An expression or a statement.

    Expressions: name, number, string, call, ".", "->", "[]", "?:", cast, sizeof, type,
    list (of "designate" nodes and values), "pre X", "post X", "#if", and each binary operator.
    Statements: block, declare, if, loop, switch, case, label, return, goto, break, continue.
    """

    op: str
    at: int
    kids: list[Node] = field(default_factory=list)
    text: str = ""
    type: Type | None = None
    declares: list[Declarator] = field(default_factory=list)
    expanded: bool = False  # it came out of a macro

    def walk(self) -> Iterator[Node]:
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending += reversed(node.kids)
            pending += (d.initial for d in reversed(node.declares) if d.initial)

    def bare(self) -> Node:
        """Without casts."""
        return self.kids[0].bare() if self.op == "cast" and self.kids[0].op != "list" else self

    def callee(self) -> str:
        return self.kids[0].text if self.op == "call" else ""

    def __str__(self) -> str:
        op, kids = self.op, [str(kid) for kid in self.kids]
        if op in (".", "->"):
            return f"{kids[0]}{op}{self.text}"
        if op == "[]":
            return f"{kids[0]}[{kids[1]}]"
        if op == "call":
            return f"{kids[0]}({', '.join(kids[1:])})"
        if op == "cast":
            return kids[0]
        if op.startswith(("pre ", "post ")):
            return op.split()[1] + kids[0]
        if op == "sizeof":
            return f"sizeof({kids[0]})"
        if op == "type" and self.type:
            return self.type.name
        return f"({f' {op} '.join(kids)})" if kids else self.text


@dataclass(eq=False)
class Function:
    name: str
    at: int
    parameters: list[Declarator]
    body: Node
    returns: Type
    static: bool
    local: bool  # in the file under study, not in a header
    damaged: bool  # some of its statements could not be parsed

    @cached_property
    def variables(self) -> list[Declarator]:
        return [*self.parameters, *(item for node in self.body.walk() for item in node.declares)]

    @cached_property
    def names(self) -> frozenset[str]:
        """Every name and member that it mentions."""
        return frozenset(node.text for node in self.body.walk())
