"""Breadth-first search of the states that a system reaches: one by one, or as sets in decision diagrams.

Each search yields after every step on which no watched literal can be true. It ends with a shortest sequence that makes
one true, or else with the number of states.
"""

from collections.abc import Generator, Iterable, Iterator, Mapping
from functools import reduce

from tcircuit.errors import UndecidedError
from tcircuit.model.circuit import FALSE, TRUE, input_tables, remapped
from tcircuit.model.order import postorder
from tcircuit.prove.equivalence.bdd import STEPS_PER_OPERATION, Diagrams
from tcircuit.prove.equivalence.cones import cone
from tcircuit.prove.sequential.system import Steps, System
from tcircuit.solvers.budget import Budget

Search = Generator[None, None, Steps | int]

_MOST_INPUTS, _MOST_CELLS = 14, 1 << 28  # for trying every row in every state


def one_by_one(system: System, budget: Budget) -> Search:
    """A state is a number, with the first register as its highest bit."""
    rows, places = 1 << len(system.inputs), range(len(system.nexts) - 1, -1, -1)
    if len(system.inputs) > _MOST_INPUTS or system.cost * rows > _MOST_CELLS:
        raise UndecidedError("there are too many rows")
    tables, ones = input_tables(len(system.inputs)), (1 << rows) - 1
    frontier = [sum(value << k for value, k in zip(system.initial.values(), places, strict=True))]
    origins = {frontier[0]: (-1, 0)}  # by state, the one before it and the row that leads from there
    while frontier:
        states, frontier = frontier, []
        for state in states:
            values = next(system.run([tables], budget, [ones * (state >> k & 1) for k in places], rows))
            if hits := system.hits(values):
                steps, row = [], (hits & -hits).bit_length() - 1
                while state >= 0:
                    steps.append([table >> row & 1 for table in tables])
                    state, row = origins[state]
                return steps[::-1]
            parts = [(0, ones)]  # the first bits of each next state, and the rows that lead to it
            for literal in system.nexts.values():
                budget.require(len(parts) * (1 + rows // 2048) / 2)
                halves = (0, values[literal ^ 1]), (1, values[literal])
                parts = [(2 * code + bit, part & half) for code, part in parts for bit, half in halves if part & half]
            for code, part in parts:
                if code not in origins:
                    origins[code] = state, (part & -part).bit_length() - 1
                    frontier.append(code)
        yield
    return len(origins)


def as_sets(system: System, budget: Budget) -> Search:
    operations, budget.spent = budget.left // STEPS_PER_OPERATION, budget.steps  # diagrams keep their own count
    return _Sets(system, operations).search()


class _Sets(Diagrams):
    """Each register has a second variable for its next value, on the level above its own."""

    def __init__(self, system: System, operations: float) -> None:
        super().__init__(system.forms, operations)
        self._system, self._functions = system, {0: FALSE}
        self._following: dict[int, int] = {}  # by register, its second variable
        roots = list(system.watched)
        for root in roots:  # which grows, so that what a register reads is ordered soon after that register
            for node in cone(system.forms, [root >> 1], self._functions):
                self._define(node, self._functions)
                if node in system.nexts:
                    self._following[node] = self._variable(-node)
                    roots.append(system.nexts[node])
        self._nexts = dict(zip(system.nexts, remapped(system.nexts.values(), self._functions), strict=True))

    def search(self) -> Search:
        system, functions = self._system, self._functions
        goal = reduce(self._or, remapped(system.watched, functions), FALSE)
        relations = [self._ite(y, self._nexts[node], self._nexts[node] ^ 1) for node, y in self._following.items()]
        # A variable is dropped as soon as the last relation that reads it has been applied.
        last = dict.fromkeys((self._level(functions[node]) for node in (*system.inputs, *system.nexts)), 0)
        for k, relation in enumerate(relations):
            last |= {level: k for function in self._below(relation) if (level := self._level(function)) in last}
        dropped: list[dict[int, int | None]] = [{} for _ in relations]
        for level, k in last.items() if relations else ():
            dropped[k][level] = None
        renamed = {self._level(y): self._level(functions[node]) for node, y in self._following.items()}

        reached = self._all(functions[node] ^ value ^ 1 for node, value in system.initial.items())
        rings = [reached]  # by step, the states that are first reached on it
        while image := rings[-1]:
            if hits := self._all([image, goal]):
                return self._path(rings, hits)
            yield
            for relation, levels in zip(relations, dropped, strict=True):
                image = self._moved(self._all([image, relation]), levels)
            rings.append(self._all([self._moved(image, renamed), reached ^ 1]))
            reached = self._or(reached, rings[-1])
        total = 1 << len(system.nexts)
        counts = {FALSE: 0, TRUE: total}
        for function in self._below(reached):
            counts[function] = sum(counts[branch] for branch in self._branches(function)) // 2
        return counts[reached]

    def _path(self, rings: list[int], ends: int) -> Steps:
        steps = []
        for ring in [*rings[-2::-1], FALSE]:
            values = self._solution(ends)
            steps.append([values.get(node, 0) for node in self._system.inputs])
            ends = self._all([ring, *(after ^ values.get(node, 0) ^ 1 for node, after in self._nexts.items())])
        return steps[::-1]

    def _all(self, functions: Iterable[int]) -> int:
        return reduce(lambda a, b: self._ite(a, b, FALSE), functions, TRUE)

    def _or(self, first: int, second: int) -> int:
        return self._ite(first, TRUE, second)

    def _branches(self, function: int) -> list[int]:
        return [branch ^ function & 1 for branch in self._nodes[function >> 1][1:]]

    def _below(self, function: int) -> Iterator[int]:
        """The function and all its branches, from the bottom up, without the constants."""
        for found in postorder([function], lambda f: self._branches(f) if f > TRUE else ()):
            self._charge(1)
            if found > TRUE:
                yield found

    def _moved(self, function: int, levels: Mapping[int, int | None]) -> int:
        """With the variables of some levels moved, in the same order. For None, either value of that one will do."""
        results = {FALSE: FALSE, TRUE: TRUE}
        for found in self._below(function) if levels else ():
            high, low = (results[branch] for branch in self._branches(found))
            level = levels.get(self._level(found), self._level(found))
            results[found] = self._or(high, low) if level is None else self._node(level, high, low)
        return results.get(function, function)
