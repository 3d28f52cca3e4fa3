# SPDX-License-Identifier: GPL-2.0
"""Runs a function along its paths, with calls in the file followed. See requests.py."""
from __future__ import annotations

from dataclasses import dataclass, field
from typing import Callable, Iterable, TypeVar

from .meaning import OPERATORS, Types, calculate
from .memory import (ANYTHING, DATAGRAM_QPS, NONZERO, UNSET, ZEROED, Number, Place, Size, State, Value,
                     merge, overwrite)
from .syntax import UNKNOWN, Declarator, Node, Type

MAX_PATHS = 256

_Path = TypeVar("_Path")
Results = list[tuple[State, Value]]
_STEPS = ("pre ++", "pre --", "post ++", "post --")


@dataclass
class Frame:
    types: Types
    trail: tuple[int, ...]  # where each call that led here is
    local: bool = True  # the code is in the file under study
    at: int = 0  # the statement being run
    returns: Results = field(default_factory=list)
    jumps: dict[str, list[State]] = field(default_factory=dict)
    cases: list[Callable[[Node], list[State]]] = field(default_factory=list)


class Paths:
    """C's own semantics. A subclass says what memory holds and what calls do."""

    frame: Frame
    steps = 0

    def variable(self, item: Declarator, local: bool) -> Place:
        raise NotImplementedError

    def member(self, place: Place, holder: Type, name: str) -> Place:
        raise NotImplementedError

    def element(self, place: Place, index: Value) -> Place:
        raise NotImplementedError

    def load(self, state: State, place: Place) -> Results:
        raise NotImplementedError

    def store(self, state: State, place: Place, value: Value) -> State:
        raise NotImplementedError

    def call(self, state: State, node: Node, arguments: list[Value]) -> Results:
        raise NotImplementedError

    def pending_faults(self, state: State) -> set[object]:
        """What is in memory that could be a fault if it were used."""
        raise NotImplementedError

    def give_up(self, reason: str) -> None:
        raise NotImplementedError

    def limited(self, paths: list[_Path]) -> list[_Path]:
        if len(paths) > MAX_PATHS:
            self.give_up(f"has more than {MAX_PATHS} paths that differ in their requests")
        return paths[:MAX_PATHS]

    def merged(self, states: Iterable[State]) -> list[State]:
        return self.limited(merge(states))

    # Expressions

    def places(self, state: State, node: Node) -> list[tuple[State, Place | None]]:
        types, op, kids = self.frame.types, node.op, node.kids
        if op == "name":
            item = types.local(node) or types.unit.declaration(node.text)
            return [(state, self.variable(item, types.local(node) is not None) if item else None)]
        if op in (".", "->"):
            bases = self.value(state, Node("pre &", node.at, kids) if op == "." else kids[0])
            holder = types.holder(node)
            return [(s, self.member(base, holder, node.text) if isinstance(base, Place) else None) for s, base in bases]
        if op == "[]":
            return [(s, self.element(base, index) if isinstance(base, Place) else None)
                    for s, (base, index) in self.values(state, kids)]
        if op == "cast" and kids[0].op == "list":
            literal = self.variable(Declarator("(literal)", types.of(node), node.at), True)
            return [(s, literal) for s in self.initialize(state, literal, kids[0])]
        return [(s, base if isinstance(base, Place) else None)
                for s, base in self.value(state, kids[0] if op == "pre *" else node)]

    def values(self, state: State, nodes: list[Node]) -> list[tuple[State, list[Value]]]:
        results: list[tuple[State, list[Value]]] = [(state, [])]
        for node in nodes:
            results = self.limited([(s, [*done, value]) for before, done in results for s, value in self.value(before, node)])
        return results

    def value(self, state: State, node: Node) -> Results:
        """The value of a struct is its place, as that of a pointer to it would be."""
        self.steps += 1
        types, op, kids = self.frame.types, node.op, node.kids
        if op == "sizeof":
            return [(state, Size(types.of(kids[0])))]
        if op == "number" or types.enumerator(node):
            number = types.constant(node)
            name = node.text if node.text.startswith("IB_WR_") or node.text in DATAGRAM_QPS else ""
            return [(state, ANYTHING if number is None else Number(number, name))]
        if op in ("name", ".", "->", "[]", "pre *") or (op == "cast" and kids[0].op == "list"):
            return [result for s, place in self.places(state, node)
                    for result in (self.load(s, place) if place else [(s, ANYTHING)])]
        if op == "pre &":
            return [(s, place or ANYTHING) for s, place in self.places(state, kids[0])]
        if op == "call":
            return [result for s, arguments in self.values(state, kids[1:]) for result in self.call(s, node, arguments)]
        if op == "=":
            return self._assign(state, kids[0], kids[1])
        if op in _STEPS or (op.endswith("=") and op[:-1] in OPERATORS and op not in OPERATORS):
            return self._update(state, node)
        if op == "?:":
            return [result for truth, kid in ((True, kids[1]), (False, kids[2]))
                    for s in self.assume(state, kids[0], truth) for result in self.value(s, kid)]
        if op in ("&&", "||", "pre !"):
            return [(s, Number(int(truth))) for truth in (True, False) for s in self.assume(state, node, truth)]
        if op == "block":
            return [result for s in self.run([state], Node("block", node.at, kids[:-1]))
                    for result in (self.value(s, kids[-1]) if kids else [(s, ANYTHING)])]
        return [(s, self._combine(op, operands)) for s, operands in self.values(state, kids)]

    def _combine(self, op: str, operands: list[Value]) -> Value:
        if op in ("cast", ","):
            return operands[-1]
        if op not in OPERATORS:
            return ANYTHING
        left, right = operands
        if isinstance(left, Place) and op in "+-":
            return self.element(left, right if op == "+" else ANYTHING)
        if op in "+*" and (isinstance(left, Size) or (op == "*" and isinstance(right, Size))):
            return left if isinstance(left, Size) else right
        number = calculate(op, left.value, right.value) if isinstance(left, Number) and isinstance(right, Number) else None
        return ANYTHING if number is None else Number(number)

    def _assign(self, state: State, target: Node, source: Node) -> Results:
        return [(self.store(s, place, value) if place else s, value)
                for before, value in self.value(state, source) for s, place in self.places(before, target)]

    def _update(self, state: State, node: Node) -> Results:
        results: Results = []
        for before, (old, *_) in self.values(state, node.kids):
            new: Value = self.element(old, ANYTHING) if isinstance(old, Place) else ANYTHING
            for s, place in self.places(before, node.kids[0]):
                results.append((self.store(s, place, new) if place else s, old if "post" in node.op else new))
        return results

    def initialize(self, state: State, place: Place, node: Node) -> list[State]:
        if node.op == "designate":
            index = self.frame.types.constant(node.kids[-1]) if not node.text else None
            part = self.member(place, place.type, node.text) if node.text else \
                self._nth(place, ANYTHING if index is None else Number(index))
            return self.initialize(state, part, node.kids[0])
        if node.op != "list":
            return [self.store(s, place, value) for s, value in self.value(state, node)]

        states, names = [overwrite(state, place, ZEROED)], [item.name for item in place.type.members or []]
        position = -1
        for kid in node.kids:
            position = names.index(kid.text) if kid.op == "designate" and kid.text in names else position + 1
            if kid.op != "designate" and place.type.kind == "array":
                part = self._nth(place, Number(position))
            elif kid.op != "designate" and position < len(names) and names[position]:
                part = self.member(place, place.type, names[position])
            else:
                part = place
            # "{ 0 }" only zeroes, whatever the first member is.
            if kid.op == "designate" or (part is not place and kid.text != "0"):
                states = self._each(states, lambda before: self.initialize(before, part, kid))
        return states

    def _nth(self, array: Place, index: Value) -> Place:
        return self.element(array.inside("[0]", self.frame.types.target(array.type)), index)

    # Conditions

    def assume(self, state: State, node: Node, truth: bool) -> list[State]:
        """The states in which the condition has that truth."""
        op, kids = node.op, node.kids
        if op == "block" and not kids:
            return [state]
        if op == "pre !":
            return self.assume(state, kids[0], not truth)
        if op in ("&&", "||"):
            short = op == "||"
            early = self.assume(state, kids[0], short) if truth == short else []
            return self.merged(early + [s for before in self.assume(state, kids[0], not short)
                                        for s in self.assume(before, kids[1], truth)])
        if op in ("==", "!="):
            subject, other = kids if self.frame.types.constant(kids[0]) is None else reversed(kids)
            return [s for before, value in self.value(state, other)
                    for s in self._compare(before, subject, value, truth == (op == "=="))]
        return self._compare(state, node, Number(0), not truth)

    def _compare(self, state: State, node: Node, wanted: Value, equal: bool) -> list[State]:
        states = []
        for s, value in self.value(state, node):
            # What is learnt about a test that is no variable is kept under its text.
            cell = self.places(s, node)[0][1] if node.op in ("name", ".", "->") else \
                Place(f"local{self.frame.trail}", (str(node),), UNKNOWN) if node.op in ("&", "#if") else None
            if value == ANYTHING and cell:
                value = s.get(cell, ANYTHING)
            if not isinstance(wanted, Number):
                states.append(s)
            elif isinstance(value, Number):
                states += [s] if (value == wanted) == equal else []
            elif not wanted.value and (value == NONZERO or (isinstance(value, Place) and value.root.startswith("local"))):
                states += [] if equal else [s]
            elif cell and not isinstance(value, Place) and (equal or not wanted.value):
                states.append({**s, cell: wanted if equal else NONZERO})
            else:
                states.append(s)
        return states

    # Statements

    def _jump(self, target: str, states: list[State]) -> list[State]:
        self.frame.jumps.setdefault(target, []).extend(states)
        return []

    def _each(self, states: list[State], action: Callable[[State], Iterable[State]]) -> list[State]:
        return self.merged(s for state in states for s in action(state))

    def run(self, states: list[State], node: Node) -> list[State]:
        frame, op, kids = self.frame, node.op, node.kids
        if op == "block":
            for kid in kids:
                states = self.run(states, kid)
            return states
        if op == "if":
            ways = [self._each(states, lambda s: self.assume(s, kids[0], True)),
                    self._each(states, lambda s: self.assume(s, kids[0], False))]
            return self.merged(self.run(ways[0], kids[1]) + self.run(ways[1], kids[2]))
        if op in ("loop", "switch"):
            return self._run_breakable(states, node)
        if op == "case":
            return self.merged(states + (frame.cases[-1](node) if frame.cases else []))
        if op == "label":
            return self.merged(states + frame.jumps.pop(node.text, []))
        if op in ("goto", "break", "continue"):
            return self._jump(kids[0].text if kids else op, states)
        if op == "return":
            frame.returns += [result for s in states for result in (self.value(s, kids[0]) if kids else [(s, ANYTHING)])]
            return []
        for item in node.declares:
            states = self._declare(states, item)
        return states if op == "declare" else self._each(states, lambda s: (r[0] for r in self.value(s, node)))

    def _declare(self, states: list[State], item: Declarator) -> list[State]:
        place, initial = self.variable(item, True), item.initial
        if not initial:
            return [overwrite(s, place, ANYTHING if item.storage else UNSET) for s in states]
        return self.merged(s for state in states for s in self.initialize(state, place, initial))

    def _run_breakable(self, states: list[State], node: Node) -> list[State]:
        jumps = self.frame.jumps
        names = ("break", "continue") if node.op == "loop" else ("break",)
        outer = {name: jumps.pop(name, []) for name in names}
        states = self._run_loop(states, node) if node.op == "loop" else self._run_switch(states, node)
        states = self.merged(states + jumps.pop("break", []))
        jumps.update(outer)
        return states

    def _run_loop(self, states: list[State], node: Node) -> list[State]:
        """Once, as any of its rounds, and again while a round leaves the next a new fault."""
        seen = self._faults(states)
        last = after = self._run_round(states, node)
        while last := self._with_new_faults(last, seen):
            last = self._run_round(last, node)
            after = after + last
        return after

    def run_body(self, state: State, body: Node) -> list[State]:
        """A goto that leads back is a loop too. Its states are still waiting when the body has been run."""
        seen: set[object] = set()
        ends, jumps = self.run([state], body), self.frame.jumps
        while any(again := [self._with_new_faults(states, seen) for states in jumps.values()]):
            jumps.update(zip(list(jumps), again))
            ends = ends + self.run([], body)
        return ends

    def _faults(self, states: list[State]) -> set[object]:
        return {fault for state in states for fault in self.pending_faults(state)}

    def _with_new_faults(self, states: list[State], seen: set[object]) -> list[State]:
        found = [state for state in states if self.pending_faults(state) - seen]
        seen |= self._faults(found)
        return found

    def _run_round(self, states: list[State], node: Node) -> list[State]:
        """Skipping the body would leave unset what it sets."""
        test, body, step = node.kids
        counters = [kid.kids[0] for kid in node.walk() if kid.op in (*_STEPS, "+=", "-=")]
        if node.text == "iterator":
            counters, test = test.kids[1:2], Node("block", node.at)
        for counter in counters:
            if counter.op == "name":
                states = [self._forget(s, counter, node.text == "iterator") for s in states]
        entered = self._each(states, lambda s: self.assume(s, test, True))
        after = self.run(entered, body) + self.frame.jumps.pop("continue", [])
        return self.run(self.merged(after), step) if entered and (after or node.kids[0].op == "block") else states

    def _forget(self, state: State, name: Node, wholly: bool) -> State:
        place = self.places(state, name)[0][1]
        old = state.get(place) if place else None
        new: Value = self.element(old, ANYTHING) if isinstance(old, Place) and not wholly else ANYTHING
        return {**state, place: new} if place else state

    def _run_switch(self, states: list[State], node: Node) -> list[State]:
        subject, body = node.kids
        labels = [kid for kid in body.kids if kid.op == "case"]

        def entering(case: Node, truth: bool, among: list[State]) -> list[State]:
            return self._each(among, lambda s: self.assume(s, Node("==", case.at, [subject, case.kids[0]]), truth))

        rest = states
        for label in labels:
            rest = entering(label, False, rest) if label.kids else rest
        self.frame.cases.append(lambda case: entering(case, True, states) if case.kids else rest)
        after = self.run([], body)
        self.frame.cases.pop()
        if any(not label.kids for label in labels):
            return after
        if not after and not self.frame.jumps.get("break"):
            return rest
        # With no default, a subject that we do not know is taken to have its case.
        return after + [s for s in rest if any(isinstance(value, Number) for _, value in self.value(s, subject))]
