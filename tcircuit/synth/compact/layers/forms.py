"""Writes a function of a few leaves as a *form*: an integer combination of one layer of threshold units.

A form needs no unit of its own, since its readers can add it up. So `s ? a : b` is `[s + a >= 2] + [b - s >= 1]`, and
`a xor b` is `a + b - 2·[a + b >= 2]`. Tables are those of `model.tables`, and a gate reads leaf i as source i.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from tcircuit.model.netlist import Inequality
from tcircuit.model.tables import ones, unpack, variables
from tcircuit.solvers.arrays import Int64Array, UInt8Array
from tcircuit.solvers.jit import inner, kernel
from tcircuit.synth.compact.core.editor import Context
from tcircuit.synth.compact.core.edits import add_term
from tcircuit.synth.compact.core.graph import NONE, State
from tcircuit.synth.compact.core.proving import proposal_fits
from tcircuit.synth.compact.core.simplex import BIAS_COST, ROWS, Simplex, separate, start


class Form(NamedTuple):
    """The constant plus a multiple of each term. A term with one source is a literal, and takes no unit."""

    constant: int
    terms: tuple[tuple[int, Inequality], ...]
    support: tuple[int, ...]  # the leaves that it reads
    units: int
    wires: int
    fanin: int  # of its widest term

    @staticmethod
    def of(constant: int, terms: list[tuple[int, Inequality]]) -> "Form":
        support = tuple(sorted({leaf for _, (weights, _) in terms for leaf in weights}))
        fanins = [len(weights) for _, (weights, _) in terms if len(weights) > 1]
        return Form(constant, tuple(terms), support, len(fanins), sum(fanins), max(fanins, default=0))

    @property
    def is_unit(self) -> bool:
        return self.units == len(self.terms) == 1 and not self.constant


class FormFinder:
    """Finds forms of at most `most_terms` terms, each within the limits, and remembers them."""

    def __init__(self, context: Context, state: State, most_terms: int) -> None:
        self._context, self._state, self._most_terms = context, state, most_terms
        self._forms: dict[tuple[int, int], Form | None] = {}
        self._parts: dict[tuple[int, int], Inequality | int] = {}
        self._weights: dict[tuple[int, ...], tuple[list[int], int] | None] = {}  # by Chow parameters

    def form(self, table: int, count: int) -> Form | None:
        if (key := (table, count)) not in self._forms:
            self._forms[key] = self._find(table, count)
        return self._forms[key]

    def _find(self, table: int, count: int) -> Form | None:
        if table in (0, ones(count)):
            return Form.of(table & 1, [])
        if parity := self._parity(table, count):
            return parity
        true = self._partition(table, count, self._most_terms)
        if false := self._partition(table ^ ones(count), count, len(true) - 1 if true else self._most_terms):
            return Form.of(1, [(-1, gate) for gate in false])
        return Form.of(0, [(1, gate) for gate in true]) if true else None

    def _parity(self, table: int, count: int) -> Form | None:
        """The sum of the leaves, less 2 for each even number that it reaches. A partition would be exponential."""
        odd, leaves = ones(count) * (table & 1), []
        for leaf, variable in enumerate(variables(count)):
            if (table >> (1 << count - 1 - leaf) ^ table) & 1:
                odd ^= variable
                leaves.append(leaf)
        if odd != table or len(leaves) < 2:
            return None
        sign, evens = 1 - 2 * (table & 1), range(2, len(leaves) + 1, 2)
        terms = [(sign, ({leaf: 1}, 1)) for leaf in leaves]
        terms += [(-2 * sign, (dict.fromkeys(leaves, 1), even)) for even in evens]
        is_allowed = self._context.max_weight > 1 and len(terms) <= self._context.max_fanin
        return Form.of(table & 1, terms) if is_allowed and all(self._fits(gate) for _, gate in terms) else None

    def _partition(self, table: int, count: int, most: int) -> list[Inequality]:
        """Gates that fire on disjoint parts of the true rows, by Shannon expansion. None if it takes over `most`."""
        gates, pending = list[Inequality](), [table]
        while pending and len(gates) + len(pending) <= most:
            if (key := (part := pending.pop(), count)) not in self._parts:
                self._parts[key] = self._gate_or_leaf(part, count)
            if not isinstance(found := self._parts[key], int):
                gates.append(found)
            elif found == NONE:
                return []
            else:
                pending += [high := part & variables(count)[found], part ^ high]
        return [] if pending else gates

    def _gate_or_leaf(self, table: int, count: int) -> Inequality | int:
        """A gate for the table, or else the leaf to split it on: the most influential, among the binate if any are."""
        influences, best, size = {}, (False, 0, NONE), table.bit_count()
        for leaf, (step, mask) in enumerate(_low_halves(count)):
            low, high = table & mask, table >> step & mask
            if low != high:
                changes, influences[leaf] = (low ^ high).bit_count(), 2 * high.bit_count() - size
                if low and high:
                    best = max(best, (changes != abs(influences[leaf]), changes, leaf))
        is_binate, _, leaf = best
        gate = None if is_binate or len(influences) > self._context.max_fanin else self._gate(table, count, influences)
        return gate if gate and self._fits(gate) else leaf

    def _gate(self, table: int, count: int, influences: dict[int, int]) -> Inequality | None:
        """Of a unate table. No other function has the Chow parameters of a threshold function, so they are its key."""
        order, unread = sorted(influences, key=lambda leaf: abs(influences[leaf])), count - len(influences)
        key = table.bit_count() >> unread, *(abs(influences[leaf]) >> unread for leaf in order)
        if key not in self._weights:
            lp, sums = self._context.lp, np.empty(1 << count, np.int64)
            self._weights[key] = None
            if _fit(lp, self._state, unpack(table, count).view(np.uint8), count, sums):
                found = lp["weights"][order].tolist()
                self._weights[key] = list(map(abs, found)), int(lp["threshold"]) - sum(min(w, 0) for w in found)
        if not (positive := self._weights[key]):
            return None
        weights = {leaf: w if influences[leaf] > 0 else -w for leaf, w in zip(order, positive[0], strict=True)}
        return weights, positive[1] + sum(min(w, 0) for w in weights.values())

    def _fits(self, gate: Inequality) -> bool:
        return _is_within_limits(self._state, np.fromiter(gate[0].values(), np.int64), gate[1])


@cache
def _low_halves(count: int) -> list[tuple[int, int]]:
    """By leaf: how far apart two rows are that differ only in it, and the rows on which it is 0."""
    return [(1 << count - 1 - leaf, variable ^ ones(count)) for leaf, variable in enumerate(variables(count))]


@kernel
def _is_within_limits(state: State, weights: Int64Array, threshold: int) -> bool:
    state.gate.count, state.gate.threshold = 0, threshold
    for weight in weights:
        add_term(state.gate, 0, weight)
    return proposal_fits(state)


@kernel
def _fit(lp: Simplex, state: State, values: UInt8Array, count: int, sums: Int64Array) -> bool:
    """Find weights for a table, showing the linear program only the rows that it gets wrong."""
    lp.inputs, lp.rows, row = count, 0, 0
    for leaf in range(count):
        lp.costs[leaf] = 1
    start(lp, BIAS_COST)
    while row != NONE and lp.rows < ROWS:
        lp.labels[lp.rows] = 1 if values[row] else -1
        for leaf in range(count):
            lp.values[leaf, lp.rows] = row >> count - 1 - leaf & 1
        lp.rows += 1
        if not separate(lp, state):
            return False
        row = _worst_row(lp, values, sums)
    return row == NONE


@inner
def _worst_row(lp: Simplex, values: UInt8Array, sums: Int64Array) -> int:
    sums[0] = -lp.threshold
    for bit in range(lp.inputs):
        for row in range(1 << bit):
            sums[(1 << bit) + row] = sums[row] + lp.weights[lp.inputs - 1 - bit]
    worst, most = NONE, 0
    for row in range(len(values)):
        miss = -sums[row] if values[row] else sums[row] + 1
        if miss > most:
            worst, most = row, miss
    return worst
