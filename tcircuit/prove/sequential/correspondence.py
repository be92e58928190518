"""Signals that are equal in every reachable state (van Eijk, 2000).

Simulation proposes classes of equal signals. They are assumed on some steps in a row, and each is to be shown on the
next. Every failure splits a class, until what is left proves itself by induction.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from random import Random

from tcircuit import progress
from tcircuit.errors import UndecidedError
from tcircuit.model.circuit import Circuit
from tcircuit.prove.checker.registers import own_literals
from tcircuit.prove.equivalence import BUDGETS
from tcircuit.prove.sequential.frames import Frames
from tcircuit.prove.sequential.system import ONES, ROWS, System
from tcircuit.solvers.budget import Budget

_CONFLICTS = 1000  # for one pair
_FIRST_PATIENCE, _PATIENCE = 16, 1  # how many steps may split nothing before a simulation stops


def equal_registers(circuit: Circuit, effort: str) -> list[int]:
    """For each register, a literal that it always equals: its own, a constant, or that of an earlier one that has its
    own. Together they hold at the start, and each step keeps them. What the effort does not settle is given up.
    """
    if not (own := own_literals(circuit)):
        return []
    progress.advance("matching registers")
    system = System(circuit, own)
    try:
        classes = Classes(system, system.nexts, Budget(BUDGETS[effort] // 2))
        classes.settle(1)
    except UndecidedError:
        return own
    return classes.read(own)


class Classes:
    """`equals` has, for each node that is not the first of its class, the literal of the first. That may be 0 or 1.

    A node that is too hard to check leaves its class or, if there is a set for `doubts`, stays and is put there.
    """

    def __init__(
        self,
        system: System,
        nodes: Iterable[int],
        budget: Budget,
        goals: Sequence[int] = (),
        doubts: set[int] | None = None,
    ) -> None:
        self._system, self._budget, self._goals, self._doubts = system, budget, goals, doubts
        self._random = Random(0)
        self._touched: set[int] = set()  # the first nodes of the classes that have changed
        values = next(runs := system.run(system.stimuli(), budget))
        self.equals = {node: values[2 * node] & 1 for node in nodes}
        self._follow(chain([values], runs), ONES, _FIRST_PATIENCE)

    def read(self, literals: Iterable[int]) -> list[int]:
        """Each literal as that of the first in its class."""
        return [self.equals.get(literal >> 1, literal & ~1) ^ literal & 1 for literal in literals]

    def doubted(self) -> list[int]:
        return sorted(self.equals.keys() & (self._doubts or ()))

    def settle(self, depth: int) -> bool:
        """Split the classes until they hold on the first `depth` steps, and after any `depth` on which they hold.

        Gives up and returns False as soon as one of the goals is no longer claimed to be 0.
        """
        for is_initial in (True, False):
            suspects = None  # a failure tends to be followed by others near it, so those are sought first
            while not any(self.read(self._goals)):
                has_failed = self._round(depth, is_initial, suspects)
                if not has_failed and suspects is None:
                    break
                suspects, self._touched = self._touched if has_failed else None, set()
        return not any(self.read(self._goals))

    def _round(self, depth: int, is_initial: bool, suspects: set[int] | None) -> bool:
        """Check every class, or those with these first nodes. Returns whether any failed."""
        system, claims, has_failed = self._system, dict(self.equals), False
        frames = Frames(system, claims, is_initial, self._budget)
        self._budget.require(200 + len(claims))
        for step in range(0 if is_initial else depth):
            for node, literal in claims.items():
                if step or node in system.forms:  # nothing but its class gives a register a value on step 0
                    frames.clauses.assume_equal(frames.literal(step, 2 * node), frames.literal(step, literal))
        for step in range(depth) if is_initial else [depth]:
            for node, literal in claims.items():
                if self.equals.get(node) != literal or (suspects is not None and literal >> 1 not in suspects):
                    continue
                a, b = frames.literal(step, 2 * node), frames.literal(step, literal)
                if a == b or node in (self._doubts or ()) or (answer := frames.clauses.are_equal(a, b, _CONFLICTS)):
                    continue
                if answer is False:
                    state, steps = frames.example(step + 1)
                    self.refine(None if is_initial else state, steps, 0 if is_initial else depth)
                elif self._doubts is None:
                    del self.equals[node]
                else:
                    self._doubts.add(node)
                    continue
                has_failed = True
                if any(self.read(self._goals)):
                    return True
        return has_failed

    def refine(self, state: Sequence[int | None] | None, steps: list[list[int | None]], assumed: int) -> None:
        """Simulate a counterexample and runs near it. Those that keep the classes for `assumed` steps split them."""
        system, start = self._system, None
        if state is not None:
            columns = {0: 0}
            for node, column in zip(system.nexts, self._near(state), strict=True):
                literal = self.equals.get(node)
                columns[node] = column if literal is None else columns[literal >> 1] ^ ONES * (literal & 1)
            start = list(columns.values())[1:]
        later = system.stimuli(self._random.getrandbits(32))
        runs, valid = system.run(chain(map(self._near, steps), later), self._budget, start), ONES
        for values in islice(runs, assumed):
            for node, literal in self.equals.items():
                valid &= values[2 * node] ^ values[literal ^ 1]
        self._follow(runs, valid, _PATIENCE + max(0, len(steps) - assumed - 1))

    def _near(self, row: Sequence[int | None]) -> list[int]:
        """Columns that have these values in their lowest bits, and ever more changes above."""
        bits = self._random.getrandbits
        rare = [bits(ROWS) & bits(ROWS) & bits(ROWS) for _ in range(16)]
        return [
            bits(ROWS) if value is None else ONES * value ^ rare[bits(4)] & bits(ROWS) & bits(ROWS) & ~0xFFFF
            for value in row
        ]

    def _follow(self, runs: Iterator[list[int]], valid: int, patience: int) -> None:
        """Split the classes by the `valid` runs, for as long as that pays."""
        idle = 0
        while self.equals and idle < patience:
            values, idle = next(runs), idle + 1
            self._budget.require(len(self.equals) // 4)
            firsts: dict[tuple[int, int], int] = {}  # of the new classes, by their old one and where they left it
            for node, literal in list(self.equals.items()):
                if differs := (values[2 * node] ^ values[literal]) & valid:
                    first = firsts.setdefault((literal >> 1, differs), 2 * node ^ literal & 1)
                    self.equals[node], idle = first ^ literal & 1, 0
                    self._touched |= {literal >> 1, first >> 1}
                    if first >> 1 == node:
                        del self.equals[node]
