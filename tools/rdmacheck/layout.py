# SPDX-License-Identifier: GPL-2.0
"""The size of a type and the offsets of its members, on a 64-bit kernel."""
from __future__ import annotations

from enum import Enum, auto
from typing import Callable, NamedTuple

from .syntax import Declarator, Node, Type


class Sizes(Enum):
    """Where an #if or an attribute leaves a size open, its bounds may still be known."""

    EXACT = auto()
    LEAST = auto()
    MOST = auto()


class Layout(NamedTuple):
    size: int
    alignment: int
    offsets: dict[Declarator, int]


LayoutOf = Callable[[Type], "Layout | None"]
Constant = Callable[[Node], "int | None"]


def _round_up(number: int, step: int) -> int:
    return -(-number // step) * step


def _place(type_: Type, members: list[Declarator], sizes: Sizes, layout_of: LayoutOf, constant: Constant) -> Layout | None:
    def asked(aligned: int | None) -> int | None:
        return aligned or (1 if sizes is Sizes.LEAST else None)

    end, alignment, offsets = 0, asked(type_.aligned), {}  # the end is in bits
    for item in members:
        layout, aligned = layout_of(item.type), asked(item.aligned)
        width = constant(item.bits) if item.bits else 8 * layout.size if layout else None
        if not layout or not aligned or not alignment or width is None:
            if sizes is Sizes.LEAST:
                continue
            return None
        step = max(1 if type_.packed else layout.alignment, aligned)
        start = 0 if type_.kind == "union" else end
        # A bit field follows the last one, unless it would then lie across two of its units.
        if not item.bits or not width or (not type_.packed and start % (8 * step) + width > 8 * layout.size):
            start = _round_up(start, 8 * step)
        offsets[item], end = start // 8, max(end, start + width)
        alignment = max(alignment, step if item.name or not item.bits else 1)
    return Layout(_round_up(end, 8 * alignment) // 8, alignment, offsets) if alignment else None


def lay_out(type_: Type, sizes: Sizes, layout_of: LayoutOf, constant: Constant) -> Layout | None:
    size = {"int": type_.size, "pointer": 8, "enum": 0 if type_.packed else 4}.get(type_.kind)
    if size:
        return Layout(size, size, {})
    if type_.kind == "array" and type_.to:
        element, count = layout_of(type_.to), constant(type_.length) if type_.length else 0
        return Layout(element.size * count, element.alignment, {}) if element and count is not None else None
    if type_.members is None or type_.kind == "function" or (type_.damaged and sizes is not Sizes.LEAST):
        return None

    certain = [item for item in type_.members if not item.conditional]
    least = _place(type_, certain, sizes, layout_of, constant)
    if sizes is Sizes.LEAST or certain == type_.members:
        return least
    most = _place(type_, type_.members, sizes, layout_of, constant)
    if sizes is Sizes.MOST:
        return most
    same = least and most and least[:2] == most[:2] and least.offsets.items() <= most.offsets.items()
    return least if same else None
