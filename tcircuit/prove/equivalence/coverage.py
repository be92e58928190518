"""Which rows a comparison covered. Two sides that never differ may still have no specified row in common."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from tcircuit.errors import UndecidedError
from tcircuit.model.circuit import FALSE, TRUE, Circuit, input_tables, remapped
from tcircuit.model.network import listed
from tcircuit.model.tables import TABLE_INPUTS
from tcircuit.prove.checker.structure import SharedGates
from tcircuit.prove.equivalence.miter import Miter
from tcircuit.solvers.budget import Budget

if TYPE_CHECKING:
    from tcircuit.prove.equivalence.clauses import Clauses

LEAVERS = {"first": (0, 1), "second": (1, 0), "both": (0, 0)}  # who leaves a row open: the don't-cares to invert
_RANDOM_ROWS = 4096
_FEW_CONFLICTS = 1000

Pair = tuple[int, int]  # two literals, which stand for the rows on which both are true


class Coverage(NamedTuple):
    left_open: dict[str, tuple[str, ...]]  # the outputs that "first" alone, "second" alone or "both" leave open
    rows: list[int]  # per output, how many rows were compared; empty if they are too many to count


def coverage(miter: Miter, steps: int) -> Coverage:
    """Raises UndecidedError unless each output has a row that both sides specify."""
    circuit, opens = miter.circuit, miter.dont_cares
    rows = _Rows(circuit, [literal for pair in opens for literal in pair], Budget(steps))
    shared = [rows.exist((a ^ 1, b ^ 1), steps) for a, b in opens]
    if not all(shared):
        raise UndecidedError(_nothing_compared(miter, rows, shared))
    left_open = {}
    for sides, flips in LEAVERS.items():
        # Such rows are reported unless it is proved that there are none, so a brief search will do.
        found = (rows.exist((a ^ flips[0], b ^ flips[1]), _FEW_CONFLICTS) is not False for a, b in opens)
        if names := tuple(name for name, exists in zip(circuit.outputs, found, strict=True) if exists):
            left_open[sides] = names
    return Coverage(left_open, [rows.count((a ^ 1, b ^ 1)) for a, b in opens] if rows.are_all_simulated else [])


def _nothing_compared(miter: Miter, rows: "_Rows", shared: Sequence[bool | None]) -> str:
    causes: dict[str, list[str]] = {}
    for name, (a, b), exists in zip(miter.circuit.outputs, miter.dont_cares, shared, strict=True):
        if exists is None:
            causes.setdefault("no row was found that both sides specify", []).append(name)
        elif not exists:
            is_blank = [rows.exist((literal ^ 1, TRUE), _FEW_CONFLICTS) is False for literal in (a, b)]
            side = "both sides leave" if all(is_blank) else f"the {'first' if is_blank[0] else 'second'} side leaves"
            cause = (
                f"{side} every row open"
                if any(is_blank)
                else "each side specifies only rows that the other leaves open"
            )
            causes.setdefault(cause, []).append(name)
    text = "; ".join(f"no row of {listed(names)} was compared, as {cause}" for cause, names in causes.items())
    return text + "; the other outputs agree" * any(shared)


class _Rows:
    """Finds rows by simulation, which tries them all if they are few, and then by SAT."""

    def __init__(self, circuit: Circuit, literals: list[int], budget: Budget) -> None:
        self._circuit, self._budget, inputs = circuit, budget, len(circuit.inputs)
        self.are_all_simulated = inputs <= TABLE_INPUTS
        rows, random = 1 << inputs if self.are_all_simulated else _RANDOM_ROWS, Random(0)
        columns = input_tables(inputs) if self.are_all_simulated else [random.getrandbits(rows) for _ in range(inputs)]
        nodes = list({0, *(literal >> 1 for literal in literals)})
        self._values = dict(zip(nodes, circuit.simulate(columns, rows, [2 * node for node in nodes]), strict=True))
        self._ones = (1 << rows) - 1

    def count(self, pair: Pair) -> int:
        """Among the rows that were simulated."""
        a, b = (self._values[literal >> 1] ^ self._ones * (literal & 1) for literal in pair)
        return (a & b).bit_count()

    def exist(self, pair: Pair, conflicts: int) -> bool | None:
        """None if that many conflicts, or the rest of the budget, do not settle it."""
        if (count := self.count(pair)) or self.are_all_simulated or FALSE in pair:
            return count > 0
        clauses, moved = self._solver
        with suppress(UndecidedError):
            self._budget.require(1)  # once it is spent, no more questions are begun
            return clauses.can_be_true(remapped(pair, moved), conflicts)
        return None

    @cached_property
    def _solver(self) -> tuple["Clauses", dict[int, int]]:
        """With each node's literal there. Equal gates share one, so don't-cares that both sides write alike cancel."""
        from tcircuit.prove.equivalence.clauses import Clauses

        gates = SharedGates(len(self._circuit.inputs))
        literals = gates.add(self._circuit, [2 * node for node in self._values])
        return Clauses(gates.forms, self._budget), dict(zip(self._values, literals, strict=True))
