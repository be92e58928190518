"""A system unrolled over its steps, as logic alone, and only as far as the questions need."""

from collections.abc import Mapping

from tcircuit.model.circuit import FALSE, TRUE, Gate
from tcircuit.prove.checker.forms import Form, normalise
from tcircuit.prove.equivalence.clauses import Clauses
from tcircuit.prove.sequential.system import System
from tcircuit.solvers.budget import Budget

_STEPS_PER_WIRE = 3

Row = list[int | None]  # None for a value that plays no part


class Frames:
    """Step 0 is the initial state or else any state. Whatever reads a node in `equals` reads its literal there."""

    def __init__(self, system: System, equals: Mapping[int, int], is_initial: bool, budget: Budget) -> None:
        self._system, self._equals, self._budget = system, equals, budget
        self._literals = {(0, node): value for node, value in system.initial.items() if is_initial}  # by step and node
        self._forms: dict[int, tuple[Form, int]] = {}
        self._known: dict[Form, int] = {}
        self.clauses = Clauses(self._forms, budget)

    def literal(self, step: int, literal: int) -> int:
        """What one of the system's literals is on a step, from its own gate even if it is in `equals`."""
        system, literals, equals = self._system, self._literals, self._equals
        pending = [(step, literal >> 1)]
        while pending:
            now, node = key = pending.pop()
            if key in literals:
                continue
            form = system.forms[node][0] if node in system.forms else None
            if form:
                then, fanins = now, form.fanins
            elif now and node in system.nexts:
                then, fanins = now - 1, (system.nexts[node],)
            else:
                literals[key] = self._new() if node else FALSE
                continue
            reads = [equals[f >> 1] ^ f & 1 if f >> 1 in equals else f for f in fanins]
            if missing := [(then, f >> 1) for f in reads if (then, f >> 1) not in literals]:
                pending += [key, *missing]
                continue
            self._budget.require(_STEPS_PER_WIRE * (2 + len(reads)))
            operands = [literals[then, f >> 1] ^ f & 1 for f in reads]
            literals[key] = self._gate(form, operands) if form else operands[0]
        return literals[step, literal >> 1] ^ literal & 1

    def example(self, steps: int) -> tuple[Row, list[Row]]:
        """The first state of the last solution, and its inputs on so many steps."""
        inputs, firsts = self._system.inputs, [self._equals.get(node, 2 * node) for node in self._system.nexts]
        places = [*((0, first >> 1) for first in firsts), *((k, node) for k in range(steps) for node in inputs)]
        nodes = [node for place in places if (node := self._literals.get(place, FALSE) >> 1)]
        found = dict(zip(nodes, self.clauses.example(nodes), strict=True))

        def value(step: int, literal: int) -> int | None:
            held = self._literals.get((step, literal >> 1)) if literal >> 1 else FALSE
            bit = held if held is None or held <= TRUE else found[held >> 1]
            return bit if bit is None else bit ^ literal & 1

        return [value(0, first) for first in firsts], [[value(k, 2 * node) for node in inputs] for k in range(steps)]

    def _new(self) -> int:
        return 2 * (len(self._literals) + 1)

    def _gate(self, gate: Form, operands: list[int]) -> int:
        numbers = None if gate.is_and else (gate.weights, gate.threshold)
        form, literal = normalise(Gate.THRESHOLD if numbers else Gate.AND, operands, numbers)
        if form is None:
            return literal
        if form not in self._known:
            self._known[form] = self._new()
            self._forms[self._new() >> 1] = form, 0
        return self._known[form] ^ literal
