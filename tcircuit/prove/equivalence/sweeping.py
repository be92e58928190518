"""SAT sweeping (Kuehlmann, 2004): merge the equal nodes of a miter from its inputs up, until its outputs are all 0.

Simulation proposes which nodes are equal. Each pair is tried on small windows first, where the nodes that both sides
share count as free inputs, and only then on its whole cone. A pair that is too hard waits for a round with more work.
"""

from collections.abc import Iterator
from functools import reduce
from heapq import heappop, heappush
from itertools import count, islice
from operator import and_, xor

from tcircuit import progress
from tcircuit.errors import UndecidedError
from tcircuit.model.circuit import FALSE, input_tables, remapped, simulate_threshold
from tcircuit.model.tables import TABLE_INPUTS
from tcircuit.prove.checker.forms import Form, Forms, normalise
from tcircuit.prove.equivalence.bdd import STEPS_PER_OPERATION, Diagrams
from tcircuit.prove.equivalence.candidates import Candidates, DifferenceFound
from tcircuit.prove.equivalence.clauses import Clauses
from tcircuit.prove.equivalence.cones import cone
from tcircuit.prove.equivalence.miter import Miter
from tcircuit.solvers.budget import Budget

_FIRST_CONFLICTS, _GROWTH = 300, 6  # for one pair: in the first round, and from each round to the next
_STEPS_PER_SOLVER = 100  # to start one for a window
_MOST_WINDOW_GATES = 400
_WINDOW_MARGINS = (0, 2, 3)  # how many levels each window reaches below the one before
_MOST_PARTNERS = 2  # with which a node may stay undecided in one round


def sweep(miter: Miter, budget: Budget) -> list[int] | None:
    """A row on which an output of the miter is true, or None if there is none. Raises UndecidedError."""
    sweeper = _Sweeper(miter, budget)
    try:
        sweeper.run()
    except DifferenceFound as difference:
        return difference.row
    except UndecidedError:
        total = len(miter.circuit.outputs)
        proved = total - len(sweeper.open_outputs())
        share = f"only {proved:,} of {total:,} outputs were proved equal" if proved else "no proof was finished"
        raise UndecidedError(f"no row was found on which they differ, but {share}") from None
    return None


class _Sweeper:
    def __init__(self, miter: Miter, budget: Budget) -> None:
        self.miter, self.circuit, self.budget = miter, miter.circuit, budget
        # By node, the literal that it has been merged into, or its own.
        self.equals = [2 * node for node in range(self.circuit.first_gate + len(self.circuit.kinds))]
        self.forms: dict[int, tuple[Form, int]] = {}  # of the gates that are merged into no other

    def open_outputs(self) -> list[int]:
        return [literal for literal in remapped(self.circuit.drivers, self.equals) if literal != FALSE]

    def run(self) -> None:
        progress.advance("simulating")
        self.candidates = Candidates(self.miter, self.budget)
        live = set(range(len(self.equals)))
        for number in count():
            self.conflicts = _FIRST_CONFLICTS * _GROWTH**number
            self.clauses = Clauses(self.forms, self.budget)
            self._round(f"proving, round {number + 1}" if number else "proving", live)
            if not self.open_outputs():
                return
            live = set(cone(self.forms, [literal >> 1 for literal in self.open_outputs()]))

    def _round(self, stage: str, live: set[int]) -> None:
        """Hash each gate structurally, and seek a partner for those in `live`, which an unproved output reads."""
        known: dict[Form, int] = {}
        for node, kind, fanins in self.circuit.gates():
            self.budget.require(4 + len(fanins))
            if node not in self.forms and self.equals[node] != 2 * node:
                (self.equals[node],) = remapped([self.equals[node]], self.equals)
                continue
            numbers = self.circuit.thresholds.get(node - self.circuit.first_gate)
            form, literal = normalise(kind, remapped(fanins, self.equals), numbers)
            if form is None or form in known:
                self._merge(node, literal if form is None else known[form] ^ literal)
                continue
            self.forms[node] = form, literal
            if node in live and node in self.candidates.classes:
                progress.advance(stage, node, len(self.equals))
                self._find_partner(node)
            known[form] = self.equals[node] ^ literal

    def _merge(self, node: int, literal: int) -> None:
        self.equals[node] = literal
        self.forms.pop(node, None)

    def _find_partner(self, node: int) -> None:
        """Merge a node into an earlier one, if one can be proved equal to it."""
        undecided: set[int] = set()
        phases = self.candidates.phases
        while len(undecided) < _MOST_PARTNERS:
            members = self.candidates.classes.get(node, ())
            unmerged = ((k, m) for k, m in enumerate(members) if self.equals[m] == 2 * m and m not in undecided)
            skipped, partner = next(unmerged, (len(members), node))
            self.budget.require(skipped // 8)
            if partner >= node:
                return
            literal = 2 * partner ^ phases[partner] ^ phases[node]
            answer = self._are_equal(2 * node, literal)
            if answer:
                self.clauses.equate(2 * node, literal)
                self._merge(node, literal)
                return
            if answer is None:
                if partner == 0:  # the rest of its class are as hard to tell from 0
                    return
                undecided.add(partner)

    def _are_equal(self, first: int, second: int) -> bool | None:
        """After False the classes have been refined, and the two are no longer in one."""
        for window, leaves in _windows(self.forms, first >> 1, second >> 1):
            self.budget.require(sum(max(8, len(form.fanins)) for form, _ in window.values()))
            if len(leaves) <= TABLE_INPUTS:
                answer: bool | None = self._have_equal_tables(window, leaves, first, second)
            elif any(leaf in self.forms for leaf in leaves):
                self.budget.require(_STEPS_PER_SOLVER)
                answer, _ = self._solve(Clauses(window, self.budget), window, first, second)
            else:
                break  # the window is the whole cone
            if answer:
                return True
            if answer is None:
                break
        answer, solver = self._solve(self.clauses, self.forms, first, second)
        if answer is False:
            self.candidates.refine(solver.example(range(1, self.circuit.first_gate)))
        return answer

    def _solve(self, clauses: Clauses, forms: Forms, first: int, second: int) -> tuple[bool | None, Clauses | Diagrams]:
        """By SAT or, failing that, by decision diagrams with as much work again. Returns the solver that answered."""
        before = self.budget.spent
        if (answer := clauses.are_equal(first, second, self.conflicts)) is not None:
            return answer, clauses
        diagrams = Diagrams(forms, min(self.budget.spent - before, self.budget.left) // STEPS_PER_OPERATION)
        answer = diagrams.are_equal(first, second)
        self.budget.require(STEPS_PER_OPERATION * diagrams.operations)
        return answer, diagrams

    def _have_equal_tables(self, window: Forms, leaves: set[int], first: int, second: int) -> bool:
        """Whether the two literals agree for all values of the window's leaves."""
        ones = (1 << (1 << len(leaves))) - 1
        tables = {0: 0, **dict(zip(leaves, input_tables(len(leaves)), strict=True))}

        def table(literal: int) -> int:
            return tables[literal >> 1] ^ ones if literal & 1 else tables[literal >> 1]

        for node in sorted(window):
            form, negated = window[node]
            operands = [table(literal) for literal in form.fanins]
            is_plain = not form.weights or form.is_and
            passes = 1 if is_plain else sum(form.weights).bit_length()  # an adder works through every digit of the sum
            self.budget.require(passes * len(operands) * (1 + (ones.bit_length() >> 13)))
            if is_plain:
                value = reduce(and_ if form.weights else xor, operands)
            else:
                value = simulate_threshold(operands, form.weights, form.threshold, ones)
            tables[node] = value ^ ones if negated else value
        return table(first) == table(second)


def _windows(forms: Forms, first: int, second: int) -> Iterator[tuple[Forms, set[int]]]:
    """Ever larger sets of gates below two nodes, each with its leaves. The first stops at what both nodes read."""
    window: dict[int, tuple[Form, int]] = {}
    sides = {first: 1, second: 2}  # by node, a mask of which of the two read it
    heap = sorted([-first, -second])  # the latest node comes first
    while heap and len(window) < _MOST_WINDOW_GATES:
        node = -heappop(heap)
        if node in forms and sides[node] != 3:
            window[node] = forms[node]
            for literal in forms[node][0].fanins:
                if literal >> 1 not in sides:
                    heappush(heap, -(literal >> 1))
                sides[literal >> 1] = sides.get(literal >> 1, 0) | sides[node]
    leaves = sides.keys() - window.keys() - {0}
    for margin in _WINDOW_MARGINS:
        size = len(window)
        for _ in range(margin):
            gates = {
                node: forms[node] for node in islice(sorted(leaves & forms.keys(), reverse=True), _MOST_WINDOW_GATES)
            }
            window |= gates
            leaves = (leaves | {f >> 1 for form, _ in gates.values() for f in form.fanins}) - window.keys()
        if margin and len(window) == size:
            return
        yield dict(window), leaves
