# SPDX-License-Identifier: GPL-2.0
"""Which functions can take part in a fault of wr-container. Most that name a request only read it."""
from __future__ import annotations

import re
from functools import lru_cache

from .meaning import Types
from .memory import CONTAINERS, REQUEST
from .syntax import Function, Node, Type
from .unit import Unit

_ACTING_CALL = re.compile(r"post_send|rdma_rw_ctx_post|(ib|rdma)_create_qp")


@lru_cache(maxsize=4096)
def gives_constant(function: Function) -> bool:
    """Does it do more with an opcode or a QP type than compare it?"""
    if not any(name.startswith(("IB_WR_", "IB_QPT_")) for name in function.names):
        return False
    nodes = list(function.body.walk())
    compared = {kid for node in nodes if node.op in ("==", "!=", "case") for kid in node.kids}
    return any(node.op == "name" and node.text.startswith(("IB_WR_", "IB_QPT_")) and node not in compared for node in nodes)


def _leads_to(type_: Type, names: tuple[str, ...]) -> bool:
    return _leads_to(type_.to, names) if type_.kind in ("pointer", "array") and type_.to else type_.name in names


def _acts(node: Node, types: Types) -> bool:
    requests = (REQUEST, *CONTAINERS)
    if node.op == "call":
        return bool(_ACTING_CALL.search(node.callee())) or \
            any(_leads_to(types.of(kid), requests) for kid in node.kids[1:] if not types.local(kid))
    if node.op.endswith("=") and node.op not in ("==", "!=", "<=", ">="):
        target = node.kids[0]
        holder = types.holder(target) if target.op in (".", "->") else None
        return _leads_to(types.of(target), (*requests, "ib_qp")) or \
            bool(holder and (holder.name in requests or (target.text == "opcode" and holder.members is None)))
    return (node.op == "designate" and node.text == "opcode") or \
        any(_leads_to(types.resolve(item.type), requests) for item in node.declares)


def _is_actor(unit: Unit, function: Function) -> bool:
    types = Types(unit, function)
    return gives_constant(function) or any(_acts(node, types) for node in function.body.walk())


def involved(unit: Unit, pattern: str) -> list[Function]:
    """Of the functions whose text matches, those that make, change or hand on a request or a QP; and all that call them."""
    functions = new = [function for function in unit.functions(re.compile(pattern)) if _is_actor(unit, function)]
    while names := {function.name for function in new if function.name}:
        new = [function for function in unit.users_of(names) if function not in functions]
        functions = functions + new
    return functions
