# SPDX-License-Identifier: GPL-2.0
"""Which files each SmPL rule could report on. spatch is slow, and the rules see no headers, so most files need not be tried."""
from __future__ import annotations

import re
from typing import Callable

from .source import Source

_WORD = re.compile(r"[A-Za-z_]\w*")
_AND_OPERAND = re.compile(r"(\w+)[\s)]*(?:\[[^][]*\]\s*)*&(?!&)|(?<=[\w)\]])\s*&(?!&)=?([^;,{?]*)")
_COPY = re.compile(r"\b(?:mem(?:cpy|move|set)|str[nsl]cpy|\w*copy_(?:from|to|bits))\w*\s*\(([^;]*)")
_REQUEST = re.compile(r"struct\s+ib_(send|rdma|reg|atomic|ud)_wr\b|ib_post_send|wr_cqe|sg_list")
_USE = re.compile(r"(?:[^=!<>]=|[?:,({]|return)[\s(]*IB_WR_(RDMA_|REG_MR|LSO|\w*ATOMIC_)|post_send|rdma_rw_ctx_post|"
                  r"\b(rdma|reg|atomic|ud)_wr\s*\(|struct\s+ib_(rdma|reg|atomic|ud)_wr\b")
_BODY = re.compile(r"\b(?:struct|union)\b\s*\w*\s*\{")


def _wr_container(source: Source) -> bool:
    """It names a request, and stores an opcode that needs a container, posts, or casts to a container."""
    return bool(_REQUEST.search(source.code) and _USE.search(source.code))


def _enum_bit_test(source: Source) -> bool:
    """An operand of "&" is an enumerator of this file, or has the type of one of its enums."""
    if not source.enumerators:
        return False
    typed = (names for tag, names in re.findall(r"\benum\s+(\w+)\s([^;(){}]*)", source.code) if tag in source.tags)
    operands = " ".join(map(" ".join, _AND_OPERAND.findall(source.code)))
    return not {*source.enumerators, *_WORD.findall(" ".join(typed))}.isdisjoint(_WORD.findall(operands))


def _field_span(source: Source) -> bool:
    """A copy names a member of this file's structs, or computes with the size of a member that it names."""
    own = {word for body in _BODY.finditer(source.code)
           for word in _WORD.findall(source.code, body.end(), source.end_of_declaration(body.start()))}
    for arguments in _COPY.findall(source.code):
        members = re.findall(r"(?:\.|->)\s*(\w+)", arguments)
        if own.intersection(members) or ("sizeof" in arguments and len(set(members)) < len(members) and re.search(r"[+*\[]", arguments)):
            return True
    return False


MAY_MATCH: dict[str, Callable[[Source], bool]] = {
    "wr-container": _wr_container, "enum-bit-test": _enum_bit_test, "field-span": _field_span,
}
