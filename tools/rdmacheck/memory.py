# SPDX-License-Identifier: GPL-2.0
"""What wr-container knows about memory on one path through a function."""
from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Iterable, Union

from .syntax import UNKNOWN, Declarator, Type

REQUEST = "ib_send_wr"
CONTAINERS = ("ib_rdma_wr", "ib_reg_wr", "ib_atomic_wr", "ib_ud_wr")
DATAGRAM_QPS = ("IB_QPT_UD", "IB_QPT_GSI", "IB_QPT_SMI")
MAX_PATHS = 32


@dataclass(frozen=True)
class Number:
    value: int
    name: str = field(default="", compare=False)  # if it is an IB_WR_ constant or one of DATAGRAM_QPS


@dataclass(frozen=True)
class Place:
    """An object, or part of one. As a value, a pointer to it."""

    root: str
    path: tuple[str, ...] = ()
    type: Type = field(default=UNKNOWN, compare=False)
    # For a request, the containers that it is in; None if it came from who knows where.
    offers: frozenset[str] | None = field(default=None, compare=False)
    key: str = field(default="", compare=False)  # the member, global or static@offset that it is, in any function
    label: str = field(default="", compare=False)
    variable: Declarator | None = field(default=None, compare=False)  # if it is all of a local
    qp_type: Number | None = field(default=None, compare=False)

    def inside(self, step: str, type_: Type) -> Place:
        return replace(self, path=(*self.path, step), type=type_, variable=None, qp_type=None)

    def holds(self, other: Place) -> bool:
        return self.root == other.root and other.path[:len(self.path)] == self.path

    @property
    def is_request(self) -> bool:
        return self.type.kind == "struct" and self.type.name == REQUEST

    @property
    def is_fresh(self) -> bool:
        """Was it made on this path, so that all that was done to it is known?"""
        return self.root.startswith(("local", "heap"))


@dataclass(frozen=True)
class Opcode:
    """An opcode that was stored in a request, and the calls that led to the store."""

    number: Number
    request: Place
    trail: tuple[int, ...]


@dataclass(frozen=True)
class Size:
    type: Type


# Marks. One on a struct stands for each member that has no value of its own.
ZEROED, UNSET, ANYTHING, NONZERO = "zeroed", "unset", "anything", "nonzero"

Value = Union[Number, Place, Opcode, Size, str]
State = dict[Place, Value]


def lookup(state: State, place: Place) -> Value:
    for length in range(len(place.path), -1, -1):
        value = state.get(Place(place.root, place.path[:length]))
        if value is not None:
            return value if length == len(place.path) or value in (ZEROED, UNSET) else ANYTHING
    return ANYTHING


def overwrite(state: State, place: Place, value: Value) -> State:
    if place.type.kind in ("int", "pointer", "enum"):
        return {**state, place: value}
    return {**{cell: old for cell, old in state.items() if not place.holds(cell)}, place: value}


def _matters(value: Value) -> bool:
    if isinstance(value, Place):
        return value.is_request or value.type.name in CONTAINERS or value.type.name == "ib_qp"
    return isinstance(value, Opcode) or (isinstance(value, Number) and bool(value.name))


def merge(states: Iterable[State]) -> list[State]:
    """Paths stay apart only while they differ in a request, an opcode or a QP."""
    states = list(states)
    if len(states) < 2:
        return states
    paths: dict[frozenset[tuple[Place, Value]], State] = {}
    for state in states:
        essence = frozenset([item for item in state.items() if type(item[1]) is not str and _matters(item[1])])
        other = paths.setdefault(essence, state)
        if other is not state:
            paths[essence] = {**dict.fromkeys(other, ANYTHING),
                              **{cell: value if (rival := other.get(cell)) is value or rival == value else ANYTHING
                                 for cell, value in state.items()}}
    return list(paths.values())[:MAX_PATHS]
