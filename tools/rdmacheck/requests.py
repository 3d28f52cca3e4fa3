# SPDX-License-Identifier: GPL-2.0
"""Follows send work requests through a function, and judges each when it is handed on.

A request is judged when it is posted or given to code that we cannot see, and one
that outlives the function is judged when that returns.
"""
from __future__ import annotations

import re
from dataclasses import replace
from typing import Iterator, Protocol

from .actors import choosing_flags, gives_constant, returns_opcode
from .meaning import Types, undefined
from .memory import (ANYTHING, CONTAINERS, DATAGRAM_QPS, NEEDS, REQUEST, UNSET, ZEROED, Number, Opcode, Place, Size,
                     State, Value, lookup, matters, overwrite)
from .paths import Frame, Paths, Results
from .syntax import UNKNOWN, Declarator, Function, Node, Type
from .unit import Unit
from .verdicts import Summary, Verdicts

_ALLOCATOR = re.compile(r"(devm_)?(k|kv|v)(z|m|c)alloc|kmem_cache_zalloc")
_ONLY_LOOKS = re.compile(r"(pr|dev|netdev|ibdev)_(debug|dbg|info|notice|warn|err)|printk|print_hex_dump|trace_|IS_ERR")
_ACCESSORS = ("rdma_wr", "reg_wr", "atomic_wr", "ud_wr")
# Before Linux 4.4, a request had these in place of containers. Code for both still has them under an #if.
_OLD_UNIONS = [("wr", name) for name in ("rdma", "atomic", "ud", "fast_reg")]
MAX_DEPTH, MAX_STEPS = 24, 400_000


def _is_provider_post(function: Function) -> bool:
    """A driver's own post_send(qp, wr, bad_wr), which it may call without the verb."""
    kinds = [item.type.to for item in function.parameters[1:3]]
    return "post_send" in function.name and len(kinds) == 2 and \
        bool(kinds[0] and kinds[0].name == REQUEST and kinds[1] and kinds[1].to and kinds[1].to.name == REQUEST)


def _is_own_request(value: Value) -> bool:
    """Is it a request or a container whose surroundings are known?"""
    return isinstance(value, Place) and (value.is_request or value.type.name in CONTAINERS) and value.offers is not None


class Module(Protocol):
    """The other files of the module."""

    def functions(self, name: str) -> list[tuple[Unit, Function]]: ...
    def may_store(self, key: str, datagram: bool) -> bool: ...
    def summary(self, key: str) -> Summary: ...
    def datagram_qp_of(self, key: str) -> Number | None: ...


class Requests(Paths):
    def __init__(self, unit: Unit, known: Summary, involved: set[str], module: Module | None) -> None:
        self.unit, self.known, self.involved, self.module = unit, known, involved, module
        self.learnt, self.verdicts = Summary(), Verdicts(unit)
        self.frame = Frame(Types(unit), ())
        self.active: list[Function] = []
        self.types: dict[Function, Types] = {}
        self.shared: set[str] = set()  # the roots whose address has been stored away
        self.indexed: set[str] = set()  # the roots that were indexed by who knows what
        self.at_start: State = {}
        self.unfollowed: set[Function] = set()  # those of which some call was not followed
        self.muddied: set[str] = set()  # the members and globals that got who knows what
        self.asked_of_summary = False
        self.opcode_wanted = False  # what is being worked out becomes a request's opcode

    def trail(self) -> tuple[int, ...]:
        """Where we are, in the file under study."""
        return (*self.frame.trail, self.frame.at) if self.frame.local else self.frame.trail

    def give_up(self, reason: str) -> None:
        name = f"{self.active[0].name}()" if self.active else "an initializer"
        self.unit.doubt(self.active[0].at if self.active else self.frame.at, f"{name} {reason}, which is the limit of wr-container")

    def _doubt(self, unknown: str) -> None:
        if unknown and self.trail():
            self.unit.doubt_unknown(self.trail()[-1], unknown, self.frame.types.unit)

    def pending_faults(self, state: State) -> set[object]:
        """Also the opcodes in variables, and the flags that choose an opcode."""
        flags = choosing_flags(self.active[-1]) if self.active else frozenset()
        return {(cell, value) for cell, value in state.items()
                if (isinstance(value, Opcode) and self.verdicts.is_fault(value)) or
                (isinstance(value, Number) and not cell.path and cell.root.startswith(f"local{self.frame.trail}:") and
                 (value.name in NEEDS or (cell.label in flags and value.value in (0, 1))))}

    def _elsewhere(self, key: str, datagram: bool = False) -> Summary:
        """What the module's other files store in a member or global, if this one stores nothing there."""
        if not self.module or key in self.known.stored or not self.module.may_store(key, datagram):
            return Summary()
        self.asked_of_summary = True
        return self.module.summary(key) if self.known.complete else Summary()

    # Places

    def variable(self, item: Declarator, local: bool) -> Place:
        root = self._root(self.frame.trail, item) if local else f"global:{item.name}"
        type_ = self.frame.types.resolve(item.type)
        # A parameter that is a whole request is a copy, with nothing round it.
        key = item.name if not local else f"{item.name}@{item.at}" if item.storage == "static" else ""
        return Place(root, (), type_, frozenset(), key, item.name)

    def member(self, place: Place, holder: Type, name: str) -> Place:
        types = self.frame.types
        if holder.name == REQUEST:
            place = self._request_at(place)
        elif holder.name in CONTAINERS and (place.is_request or place.type.name in CONTAINERS):
            place = self._request_at(place) if place.type.name != holder.name else place
            if place.is_request:
                return place if name == "wr" else replace(place.inside(f"{holder.name}.{name}", UNKNOWN), key="")
        way = types.member(holder, name)
        offers = {holder.name} if holder.name in CONTAINERS else set()
        if way and way[-1][0].kind == "union":
            offers |= {kind for item in way[-1][0].members or [] for kind in self._starts(item.type)}
        if holder.name in CONTAINERS and place.offers:
            offers |= place.offers
        own_key = holder.name in (*CONTAINERS, REQUEST)
        return replace(place.inside(name, types.resolve(way[-1][1].type) if way else UNKNOWN),
                       offers=frozenset(offers), qp_type=place.qp_type if name == "qp_type" else None,
                       key=place.key if own_key and name == "wr" else "" if own_key else f"{holder.name}.{name}",
                       label=f"{place.label}{'->' if place.root[0] in '*h' and not place.path else '.'}{name}")

    def _starts(self, type_: Type) -> list[str]:
        """The container that an object of this type starts with, if any."""
        type_ = self.frame.types.resolve(type_)
        if type_.name in CONTAINERS:
            return [type_.name]
        members = (type_.members or [])[:None if type_.kind == "union" else 1]
        return [kind for item in members if item.type.kind != "pointer" for kind in self._starts(item.type)]

    def _request_at(self, place: Place) -> Place:
        """The request that a pointer means, whatever it was cast from."""
        if place.is_request:
            return place
        first = place.type.members[0] if place.type.members and place.type.kind == "struct" else None
        if first and first.name and first.type.kind == "struct":
            return self._request_at(self.member(place, place.type, first.name))
        return replace(place, type=self.unit.complete(Type("struct", REQUEST)), offers=None)

    def element(self, place: Place, index: Value) -> Place:
        last = place.path[-1] if place.path else ""
        if not isinstance(index, Number) or last == "[]":
            self.indexed.add(place.root)
            return replace(place, path=(*place.path[:-1], "[]")) if last[:1] == "[" else place
        if last[:1] == "[":
            return replace(place, path=(*place.path[:-1], f"[{int(last[1:-1]) + index.value}]"))
        return place.inside(f"[{index.value}]", place.type) if index.value else place

    # Memory

    def _touch(self, place: Place, how: str) -> None:
        if place.path and place.path[-1].partition(".")[0] in CONTAINERS:
            self.verdicts.container_used(replace(place, path=place.path[:-1]), how, place.path[-1], self.trail())

    def load(self, state: State, place: Place) -> Results:
        self._touch(place, "reading")
        if place.type.kind == "array":
            return [(state, place.inside("[0]", self.frame.types.target(place.type)))]
        if place.type.kind in ("struct", "union", "function"):
            return [(state, place)]
        if "[]" in place.path and place not in state:
            entries = {value for cell, value in state.items() if isinstance(value, Number) and value.name and
                       cell.root == place.root and len(cell.path) == len(place.path) and
                       all(ours in ("[]", its) for ours, its in zip(place.path, cell.path))}
            if entries:
                return [(state, entry) for entry in sorted(entries, key=lambda entry: entry.value)]

        value = lookup(state, place)
        if isinstance(value, Opcode):
            return [(state, value.number)]
        if value == ZEROED and place.is_fresh and place.root not in self.indexed:
            return [(state, Number(0))]
        if isinstance(value, str) and place.type.kind == "pointer":
            return [(state, self._pointee(place))]
        if value not in (ANYTHING, ZEROED, UNSET):
            return [(state, value)]
        known = self._elsewhere(place.key) if self.opcode_wanted and place.key not in self.known.stored else self.known
        return [(state, place.qp_type or known.opcode(place.key, self.verdicts) or ANYTHING)]

    def _pointee(self, pointer: Place) -> Place:
        type_ = self.frame.types.target(pointer.type)
        offers: frozenset[str] | None = None if type_.name == REQUEST else frozenset()
        stored = self.known.request(pointer.key)
        if stored is None and type_.name == REQUEST:
            stored = self._elsewhere(pointer.key).request(pointer.key)
        if stored is not None and (type_.name == REQUEST or (type_.name in CONTAINERS and not stored)):
            type_, offers = self.unit.complete(Type("struct", REQUEST)), stored
        return Place(f"*{pointer.root}{pointer.path}", (), type_, offers, f"*{pointer.key}" if pointer.key else "",
                     pointer.label, self.known.qp_type(pointer.key))

    def store(self, state: State, place: Place, value: Value) -> State:
        self._touch(place, "setting")
        if place.path[-3:-1] in _OLD_UNIONS:
            self.verdicts.old_union_used(self.trail())
            # With a name, it keeps this path apart from those that have no such store.
            return overwrite(state, place, Number(1, "old union"))
        if place.type.kind in ("struct", "union", "array"):
            return self._copy(state, place, value)
        if isinstance(value, Place) and not place.root.startswith("local"):
            self.shared.add(value.root)
        self._learn(state, place, value)
        return overwrite(state, place, value)

    def _opcode(self, state: State, node: Node) -> Results:
        outer, self.opcode_wanted = self.opcode_wanted, True
        results = self.value(state, node)
        self.opcode_wanted = outer
        if any(value == ANYTHING for _, value in results):
            self._doubt(self.frame.types.unknown_name(node))
        return results

    def _store_opcode(self, state: State, request: Place, value: Value) -> State:
        self.learnt.written.add(request.key)
        if isinstance(value, Number):
            value = Opcode(value, request, self.trail())
        elif isinstance(value, Opcode):
            value = replace(value, request=request)
        return {**state, Place(request.root, (*request.path, "opcode")): value}

    def _assign(self, state: State, target: Node, source: Node) -> Results:
        self.frame.at = target.at
        types = self.frame.types
        if target.text != "opcode" or not target.kids:
            return super()._assign(state, target, source)
        if types.holder(target).name != REQUEST:
            if any(node.text in NEEDS for node in source.walk()):
                self._doubt(types.unknown_in(target))
            return super()._assign(state, target, source)
        holder = target.kids[0] if target.op == "." else Node("pre *", target.at, target.kids)
        results: Results = []
        for before, value in self._opcode(state, source):
            for s, place in self.places(before, holder):
                self.frame.at = target.at
                results.append((self._store_opcode(s, self._request_at(place), value) if place else s, value))
        return results

    def _update(self, state: State, node: Node) -> Results:
        if node.kids[0].text == "opcode" and len(node.kids) == 2:
            return self._assign(state, node.kids[0], Node(node.op[:-1], node.at, node.kids))
        return super()._update(state, node)

    def initialize(self, state: State, place: Place, node: Node) -> list[State]:
        self.frame.at = node.at
        if node.op != "designate" or node.text != "opcode":
            return super().initialize(state, place, node)
        if place.is_request:
            return [self._store_opcode(s, place, value) for s, value in self._opcode(state, node.kids[0])]
        if any(kid.text in NEEDS for kid in node.walk()):
            self._doubt(undefined(place.type))
        return super().initialize(state, place, node)

    def _copy(self, state: State, target: Place, source: Value) -> State:
        if not isinstance(source, Place) or not (target.is_request or target.type.name in CONTAINERS):
            cells = {Place(target.root, target.path + cell.path[len(source.path):]): value
                     for cell, value in state.items() if source.holds(cell)} if isinstance(source, Place) else {}
            return {**overwrite(state, target, ANYTHING), **cells}
        source, request = self._request_at(source), self._request_at(target)
        self.learnt.templates.add(source.key)
        opcode, following = (lookup(state, source.inside(name, UNKNOWN)) for name in ("opcode", "next"))
        state = {**overwrite(state, target, ANYTHING), request.inside("next", UNKNOWN): following}
        if opcode in (ZEROED, UNSET) and not source.is_fresh and not self._never_set(source):
            opcode = ANYTHING
        return self._store_opcode(state, request, opcode)

    def _learn(self, state: State, place: Place, value: Value) -> None:
        if not place.key or value == Number(0) and not (isinstance(value, Number) and value.name):
            return
        fact: Value | frozenset[str] = ANYTHING
        if isinstance(value, Place) and value.type.name == "ib_qp":
            qp_type = self._qp_type(state, value)
            fact = qp_type if isinstance(qp_type, Number) else ANYTHING
        elif isinstance(value, Place) and (value.is_request or value.type.name in CONTAINERS):
            offers = self._request_at(value).offers
            fact = ANYTHING if offers is None else offers
            self.learnt.written.add(value.key)
        elif isinstance(value, Number) and value.name.startswith("IB_WR_"):
            fact = value
        if fact == ANYTHING:
            self.muddied.add(place.key)
        else:
            self.learnt.stored.setdefault(place.key, set()).add(fact)

    def _qp_type(self, state: State, qp: Value) -> Value:
        if not isinstance(qp, Place):
            return ANYTHING
        found = lookup(state, qp.inside("qp_type", UNKNOWN))
        return found if isinstance(found, Number) else qp.qp_type or ANYTHING

    # Calls

    def call(self, state: State, node: Node, arguments: list[Value]) -> Results:
        name, first = node.callee(), arguments[0] if arguments else ANYTHING
        self.frame.at = node.at
        if name in _ACCESSORS or (name == "container_of" and self.frame.types.of(node.kids[2]).name in CONTAINERS):
            return [(state, self._request_at(first) if isinstance(first, Place) else ANYTHING)]
        if _ALLOCATOR.match(name):
            return [self._allocate(state, node, arguments)]
        if name == "kmemdup" and isinstance(first, Place):
            state, copy = self._allocate(state, node, arguments)
            return [(self._copy(state, copy, first), copy)]
        if name in ("memset", "memcpy", "memmove") and isinstance(first, Place) and len(arguments) == 3:
            return [(self._fill(state, name, first, arguments[1], arguments[2]), first)]
        if re.fullmatch(r"(ib|rdma)_create_qp\w*", name) and len(arguments) > 1:
            return [self._create_qp(state, node, arguments)]

        callees = self._callees(state, name, arguments) if node.kids[0].op == "name" and name != "ib_post_send" else []
        if callees and self._within_limits():
            if any(function.damaged for _, function in callees) and self.trail():
                self.unit.doubt(self.trail()[-1], f"cannot parse all of {name}(), which it calls")
            return [result for callee in callees for result in self.enter(state, *callee, arguments)]
        if "post_send" in name and len(node.kids) > 2:
            for origin in self.frame.types.origins(node.kids[2]):
                self._doubt(self.frame.types.unknown_in(origin.kids[0] if origin.op == "pre &" else origin))
        requests = [self._request_at(value) for value, kid in zip(arguments, node.kids[1:])
                    if isinstance(value, Place) and self.frame.types.target(self.frame.types.of(kid)).name == REQUEST]
        if ("post_send" in name or name == "rdma_rw_ctx_post") and requests:
            self._post(state, first if "post_send" in name else ANYTHING, requests[0])
            return [(state, ANYTHING)]
        for value in [] if "free" in name or _ONLY_LOOKS.match(name) else arguments:
            if _is_own_request(value) and self.frame.types.unit.closure.missing:
                self._doubt(self.frame.types.unknown_name(node.kids[0]))
            state = self._escape(state, value) if isinstance(value, Place) else state
        result = Place(f"call{self.trail()}", (), self.frame.types.of(node), label=f"{name}()")
        return [(state, self._pointee(result) if result.type.kind == "pointer" else ANYTHING)]

    def _callees(self, state: State, name: str, arguments: list[Value]) -> list[tuple[Unit, Function]]:
        """The functions that a call may lead to, if they are worth following."""
        types = self.frame.types
        function = types.unit.function(name)
        found = [(types.unit, function)] if function and (self.opcode_wanted or self._worth_following(state, function, arguments)) else []
        if function and not found:
            self.unfollowed.add(function)
        if not function and self.module:
            declared = types.unit.declaration(name)
            returned = types.resolve(declared.type.to) if declared else UNKNOWN
            if self.opcode_wanted or returned.name == "ib_wr_opcode" or types.target(returned).name in (REQUEST, *CONTAINERS) or \
                    any(_is_own_request(value) or (isinstance(value, Number) and value.name) for value in arguments):
                found = self.module.functions(name)
        return [callee for callee in found if callee[1] not in self.active and not _is_provider_post(callee[1])]

    def _within_limits(self) -> bool:
        if len(self.active) > MAX_DEPTH:
            self.give_up(f"leads to calls more than {MAX_DEPTH} deep")
        elif self.steps > MAX_STEPS:
            self.give_up(f"takes more than {MAX_STEPS:,} steps to follow")
        return len(self.active) <= MAX_DEPTH and self.steps <= MAX_STEPS

    def _holds_news(self, state: State, arguments: list[Value]) -> bool:
        """Is anything known, of what those arguments or the globals lead to, that the callee run alone would not know?"""
        roots = [value.root for value in arguments if isinstance(value, Place)]
        return any((value in (ZEROED, UNSET) or matters(value) or (isinstance(value, Place) and value.is_fresh)) and
                   (any(root in cell.root for root in roots) or (cell.root.startswith("global") and self.at_start.get(cell) != value))
                   for cell, value in state.items())

    def _worth_following(self, state: State, function: Function, arguments: list[Value]) -> bool:
        returned = self.frame.types.target(function.returns).name
        if returned in (REQUEST, *CONTAINERS) or returns_opcode(function):
            return True
        if function.name in self.involved and self.frame.types.unit is self.unit and \
                (returned == "ib_qp" or gives_constant(function) or
                 any(isinstance(value, Number) or (isinstance(value, Place) and value.qp_type) for value in arguments) or
                 self._holds_news(state, arguments)):
            return True
        return any(isinstance(value, Size) or (isinstance(value, Number) and value.name) or
                   (isinstance(value, Place) and (value.is_request or value.type.name in CONTAINERS))
                   for value in arguments) or \
            (not function.local and ("opcode" in function.names or gives_constant(function)))

    def _allocate(self, state: State, node: Node, arguments: list[Value]) -> tuple[State, Place]:
        name = node.callee()
        type_ = next((value.type for value in arguments if isinstance(value, Size)), UNKNOWN)
        if name.endswith(("_obj", "_objs")):
            type_ = self.frame.types.of(node.kids[1])
        place = Place(f"heap{self.trail()}", (), type_, None if type_ is UNKNOWN else frozenset(), label="the allocation")
        zeroed = "malloc" not in name or "__GFP_ZERO" in str(node)
        return overwrite(state, Place(place.root), ZEROED if zeroed else UNSET), place

    def _fill(self, state: State, name: str, target: Place, source: Value, size: Value) -> State:
        if isinstance(size, Size) and size.type.name == REQUEST:
            target = self._request_at(target)
        elif target.path and target.path[-1] == "[0]" and not (isinstance(size, Size) and size.type is target.type):
            target = Place(target.root, target.path[:-1])
        if name != "memset":
            return self._copy(state, target, source)
        return overwrite(state, replace(target, type=UNKNOWN), ZEROED if source == Number(0) else ANYTHING)

    def _create_qp(self, state: State, node: Node, arguments: list[Value]) -> tuple[State, Value]:
        by_cm = node.callee().startswith("rdma")
        qp_type = self._qp_type(state, arguments[-1] if by_cm else arguments[1])
        qp = Place(f"qp{self.trail()}", (), self.unit.complete(Type("struct", "ib_qp")))
        state = {**state, qp.inside("qp_type", UNKNOWN): qp_type}
        if by_cm and isinstance(arguments[0], Place):
            return self.store(state, self.member(arguments[0], arguments[0].type, "qp"), qp), ANYTHING
        return state, qp

    def _chain(self, state: State, request: Value) -> Iterator[Place]:
        seen: set[Place] = set()
        while isinstance(request, Place) and request not in seen:
            seen.add(request)
            request = self._request_at(request)
            yield request
            request = lookup(state, request.inside("next", UNKNOWN))

    def _judge(self, state: State, opcode: Opcode) -> None:
        request = opcode.request
        if not any(cell.path[-3:-1] in _OLD_UNIONS and request.holds(cell) for cell in state if cell.root == request.root):
            self.verdicts.opcode_stored(opcode)

    def _judge_within(self, state: State, place: Place) -> None:
        whole = Place(place.root) if place.root in self.indexed else place
        for cell, value in state.items():
            if isinstance(value, Opcode) and whole.holds(cell):
                self._judge(state, value)

    def _post(self, state: State, qp: Value, head: Place) -> None:
        qp_type = self._qp_type(state, qp)
        for request in self._chain(state, head):
            if qp_type == ANYTHING and isinstance(qp, Place) and request.offers is not None and "ib_ud_wr" not in request.offers:
                qp_type = self._elsewhere(qp.key[1:], True).qp_type(qp.key[1:]) or ANYTHING
            if isinstance(qp_type, Number) and qp_type.name in DATAGRAM_QPS:
                self.verdicts.datagram_posted(request, qp_type, self.trail())
                self.learnt.datagrams[request.key] = qp_type
                continue
            self._judge_within(state, request)
            opcode = lookup(state, request.inside("opcode", UNKNOWN))
            if request.root in self.indexed and (request.is_fresh or opcode == ZEROED):
                if any(cell.root == request.root and cell.path[-1:] == ("opcode",) for cell in state):
                    continue
            if opcode in (ZEROED, UNSET) and (not request.root.startswith("global") or self._never_set(request)):
                self.verdicts.posted_without_opcode(request, opcode == ZEROED, self.trail())
            elif opcode == ANYTHING and (not request.is_fresh or "@" in request.key) and self._never_set(request):
                self.verdicts.posted_without_opcode(request, True, self.trail())

    def _never_set(self, request: Place) -> bool:
        """Can only this file reach the request, and does nothing here give it an opcode?"""
        owner, _, member = request.key.partition(".")
        item = None if member else self.unit.declaration(owner)
        private = self.unit.is_private(owner) if member else "@" in owner or bool(item and item.storage == "static")
        self.asked_of_summary |= private
        return self.known.complete and private and request.key not in self.known.written

    def _escape(self, state: State, place: Place) -> State:
        """Code that we cannot see may post what it is given, and may change it."""
        for request in self._chain(state, place) if place.is_request or place.type.name in CONTAINERS else [place]:
            self._judge_within(state, request)
        self.learnt.written.add(place.key)
        if place.path and place.path[-1][0] == "[":
            place = Place(place.root, place.path[:-1])
        kept = {cell: value for cell, value in state.items() if place.holds(cell) and cell != place and
                (isinstance(value, Place) or cell.path[-1] == "qp_type")}
        return {**overwrite(state, replace(place, type=UNKNOWN), ANYTHING), **kept}

    def enter(self, state: State, unit: Unit, function: Function, arguments: list[Value]) -> Results:
        outer = self.frame
        if function not in self.types:
            self.types[function] = Types(unit, function)
        trail = (*outer.trail, outer.at) if self.active and outer.local else outer.trail
        frame = self.frame = Frame(self.types[function], trail, function.local and unit is self.unit)
        self.active.append(function)
        for item, value in zip(function.parameters, arguments):
            state = self.store(state, self.variable(item, True), value)
        ends = frame.returns
        ends += [(s, ANYTHING) for s in self.run_body(state, function.body)]
        self.active.pop()
        self.frame = outer

        # The result is a cell while paths are merged, so that they stay apart if it matters.
        result, own = Place("result"), {f"local{trail}"}
        own |= {self._root(trail, item) for item in function.variables}
        for s, value in ends:
            self._judge_survivors(s, own)
        states = self.merged({**{cell: old for cell, old in s.items()
                                 if cell.root not in own or (isinstance(value, Place) and cell.root == value.root)},
                              result: value} for s, value in ends) if self.active else []
        return [(s, s.pop(result)) for s in states]

    @staticmethod
    def _root(trail: tuple[int, ...], item: Declarator) -> str:
        return f"local{trail}:{item.name}@{item.at}"

    def _judge_survivors(self, state: State, own: set[str]) -> None:
        for value in state.values():
            if not isinstance(value, Opcode):
                continue
            request = value.request
            if request.root.startswith("local"):
                handed_on = request.root in own and request.root in self.shared
            else:
                handed_on = not self.active and value not in self.at_start.values()
            if handed_on and not (request.key and request.key in self.known.templates):
                self._judge(state, value)
                if self.module and request.offers is not None and "ib_ud_wr" not in request.offers and \
                        request.key not in self.learnt.datagrams and (qp_type := self.module.datagram_qp_of(request.key)):
                    self.verdicts.datagram_posted(request, qp_type, value.trail)

    def start(self) -> State:
        """The globals that hold opcodes or requests, as they are initialized."""
        state: State = {}
        for item in self.unit.globals():
            if item.initial and (any(node.text.startswith(("IB_WR_", "IB_QPT_")) for node in item.initial.walk()) or
                                 item.type.name in (REQUEST, *CONTAINERS)):
                place = self.variable(item, False)
                state = (self.initialize(state, place, item.initial) or [state])[0]
                if item.storage != "static":
                    self._judge_within(state, place)
        self.at_start = state
        return state
