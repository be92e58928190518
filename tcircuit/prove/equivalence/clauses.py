"""Gates as clauses in a SAT solver, loaded only as far as the questions need them.

A threshold gate becomes its decision diagram, on which the solver propagates best. Where that would be large it becomes
a tree of adders, whose size is linear in the digits of the weights.
"""

from collections.abc import Sequence
from functools import reduce

from tcircuit.errors import UndecidedError
from tcircuit.model.sums import add_column, threshold_diagram
from tcircuit.prove.checker.forms import Form, Forms
from tcircuit.prove.equivalence.cones import cone
from tcircuit.solvers.budget import Budget
from tcircuit.solvers.sat import Solver, solve_within

_TRUE, _FALSE = 1, -1  # as the solver's literals
_NODES_PER_WIRE = 24  # beyond which a decision diagram gives way to adders
_CONFLICTS_PER_SLICE = 2000  # between two charges to the budget
_STEPS_PER_VARIABLE, _STEPS_PER_NODE = 12, 4  # to load a variable's clauses, and to make a node of a diagram
# Each takes about a kilobyte. The limit is on those that wide gates add, so it rises with the nodes that are loaded.
_MOST_VARIABLES, _VARIABLES_PER_NODE = 500_000, 4


class Clauses:
    """Answers whether two literals of a circuit are equal. A node that has no form is a free variable."""

    def __init__(self, forms: Forms, budget: Budget) -> None:
        self._forms, self._budget = forms, budget
        self._solver = Solver(bootstrap_with=[[_TRUE]])
        self._add = self._solver.add_clause
        self._literals = {0: _FALSE}  # by node
        self._gates: dict[tuple[object, ...], int] = {}
        self._work = 0  # of the solver so far, in propagations
        self.variables = 1

    def are_equal(self, first: int, second: int, conflicts: int) -> bool | None:
        """None if that many conflicts do not settle it. After False, `example` gives the row."""
        a, b = self._load(first), self._load(second)
        for assumptions in ([a, -b], [-a, b]):
            if (is_satisfiable := self._solve(assumptions, conflicts)) is not False:
                return None if is_satisfiable is None else False
            self._add([-literal for literal in assumptions])
        return True

    def can_be_true(self, literals: Sequence[int], conflicts: int) -> bool | None:
        """Whether some row makes them all true, or None if that many conflicts do not settle it."""
        return self._solve([self._load(literal) for literal in literals], conflicts)

    def example(self, nodes: Sequence[int]) -> list[int | None]:
        """The value of each node in the last solution, or None for one that played no part."""
        model = self._solver.get_model()
        self._budget.require((len(model) + len(nodes)) // 10)
        variables = (self._literals.get(node, len(model) + 1) for node in nodes)
        return [int(model[variable - 1] > 0) if variable <= len(model) else None for variable in variables]

    def equate(self, first: int, second: int) -> None:
        """Pass on a fact that was proved elsewhere."""
        if first >> 1 in self._literals:
            self.assume_equal(first, second)

    def assume_equal(self, first: int, second: int) -> None:
        """From now on, only rows on which the two are equal count."""
        if first != second:
            a, b = self._load(first), self._load(second)
            self._add([-a, b])
            self._add([a, -b])

    def _solve(self, assumptions: list[int], conflicts: int) -> bool | None:
        for done in range(0, conflicts, _CONFLICTS_PER_SLICE):
            answer = solve_within(self._solver, min(conflicts - done, _CONFLICTS_PER_SLICE), assumptions)
            counts = self._solver.accum_stats()
            before, self._work = self._work, counts["propagations"] + 60 * counts["conflicts"]
            self._budget.require(30 + (self._work - before) // 4)
            if answer is not None:
                return answer
        return None

    def _load(self, literal: int) -> int:
        """The solver's literal for one of the circuit's, with the clauses of its whole cone added."""
        for node in cone(self._forms, [literal >> 1], self._literals):
            if node in self._forms:
                form, negated = self._forms[node]
                self._literals[node] = self._encode(form) * (-1 if negated else 1)
            else:
                self._budget.require(_STEPS_PER_VARIABLE)
                self._literals[node] = self._new()
        return self._loaded(literal)

    def _loaded(self, literal: int) -> int:
        return self._literals[literal >> 1] * (-1 if literal & 1 else 1)

    def _new(self) -> int:
        self.variables += 1
        return self.variables

    def _encode(self, form: Form) -> int:
        fanins = [self._loaded(literal) for literal in form.fanins]
        if not form.weights:
            return reduce(self._xor, fanins)
        if form.is_and:
            self._budget.require(max(_STEPS_PER_VARIABLE, 2 * len(fanins)))
            gate = self._new()
            for literal in fanins:
                self._add([-gate, literal])
            self._add([gate, *(-literal for literal in fanins)])
            return gate
        nodes = threshold_diagram(form.weights, form.threshold, _NODES_PER_WIRE * len(fanins))
        if nodes is None:
            self._budget.require(_STEPS_PER_NODE * _NODES_PER_WIRE * len(fanins))
            if min(form.fanins) & 1:  # by way of the negation, so that all bounds on one sum share its adders
                digits = self._sum([-literal for literal in fanins], form.weights)
                return -self._compare(digits, sum(form.weights) - form.threshold + 1)
            return self._compare(self._sum(fanins, form.weights), form.threshold)
        literals = [_FALSE, _TRUE]
        for k, high, low in nodes:
            literals.append(self._choose(fanins[k], literals[high], literals[low]))
        return literals[-1]

    def _sum(self, fanins: Sequence[int], weights: Sequence[int]) -> list[int]:
        """The binary digits of a weighted sum, lowest first."""
        digits: list[int] = []
        carries: list[int] = []
        while carries or max(weights) >> len(digits):
            self._budget.require(len(fanins) // 8)
            column = [f for f, w in zip(fanins, weights, strict=True) if w >> len(digits) & 1]
            digit, carries = add_column(column + carries, self._full_adder)
            digits.append(_FALSE if digit is None else digit)
        return digits

    def _full_adder(self, a: int, b: int, c: int = _FALSE) -> tuple[int, int]:
        return self._xor(self._xor(a, b), c), self._majority(a, b, c)

    def _compare(self, digits: Sequence[int], threshold: int) -> int:
        """Whether the number with these digits is at least `threshold`."""
        reached = _TRUE
        for k, digit in enumerate(digits):
            reached = (
                self._choose(digit, reached, _FALSE) if threshold >> k & 1 else self._choose(digit, _TRUE, reached)
            )
        return reached

    def _choose(self, test: int, high: int, low: int) -> int:
        """`high` if `test` else `low`, where `low` implies `high`."""
        if (high, low) == (_TRUE, _FALSE):
            return test
        key = "choose", test, high, low
        return self._gate(key, [[-test, -high], [-low]], [[high], [test, low]])

    def _majority(self, a: int, b: int, c: int) -> int:
        pairs = [[a, b], [a, c], [b, c]]
        return self._gate(("majority", *sorted((a, b, c))), [[-x, -y] for x, y in pairs], pairs)

    def _xor(self, a: int, b: int) -> int:
        sign, a, b = 1 if (a > 0) == (b > 0) else -1, *sorted((abs(a), abs(b)))
        return sign * (-b if a == _TRUE else self._gate(("xor", a, b), [[-a, b], [a, -b]], [[a, b], [-a, -b]]))

    def _gate(self, key: tuple[object, ...], if_false: list[list[int]], if_true: list[list[int]]) -> int:
        """The variable of a gate, given the clauses that hold when it is false and when it is true."""
        self._budget.require(_STEPS_PER_NODE if key in self._gates else _STEPS_PER_VARIABLE)
        if key not in self._gates:
            if len(self._gates) >= _MOST_VARIABLES + _VARIABLES_PER_NODE * len(self._literals):
                raise UndecidedError("the clauses would take too much memory")
            gate = self._gates[key] = self._new()
            for clause in if_false:
                self._add([gate, *clause])
            for clause in if_true:
                self._add([-gate, *clause])
        return self._gates[key]
