"""Turns the carries of lookahead and prefix adders into those of the column below, which simulation finds."""

import numpy as np
from numpy.typing import NDArray

from tcircuit.model.netlist import Netlist
from tcircuit.model.tables import Bits
from tcircuit.solvers.arrays import Int64Array, Matrix
from tcircuit.solvers.jit import kernel
from tcircuit.synth.compact.aig.ands import operands_of
from tcircuit.synth.compact.arithmetic.columns import CARRIES, Columns, Matches, carry_gate, column_keys
from tcircuit.synth.compact.core.editor import Context, Editor
from tcircuit.synth.compact.core.proposals import Proposals

_Rows = NDArray[np.uint64]  # patterns, packed
_GUESSES = 3  # signals that are tried as one column's carry


def ripple_carries(columns: Columns, context: Context) -> Netlist:
    netlist = columns.netlist
    is_read = np.zeros(netlist.signals, np.bool_)  # by a sum, or as an output
    is_read[columns.parities.leaves], is_read[netlist.outputs >> 1] = True, True
    if not len((lacking := _lacking(columns, is_read)).signals):
        return netlist
    editor = Editor(netlist, context)
    rows = editor.draw().view(np.uint64)
    # A carry agrees on most patterns with the carries out of the last few columns, which no sum reads.
    by_patterns, by_literals = (
        _Index(_hashed(rows), is_read),
        _Index((keys := _conjunction_keys(netlist))[::2], is_read),
    )
    known, guesses = set(zip(columns.carries.signals.tolist(), columns.carries.columns.tolist(), strict=True)), []
    for table, (signs, threshold) in CARRIES.items():
        fitting = lacking.where(lacking.is_triple == (len(signs) == 3))
        a, b, *c = (rows[k] if sign > 0 else ~rows[k] for k, sign in zip(fitting.leaves.T, signs, strict=False))
        is_and = not c and threshold + signs.count(-1) == 2
        hashes = _hashed(a & b | c[0] & (a | b) if c else a & b if is_and else a | b)
        found = by_patterns.likeliest(hashes)
        # The patterns are too few to tell if it looks like a leaf or a constant.
        found[(by_patterns.keys[fitting.leaves] == hashes[:, None]).any(1) | (hashes == by_patterns.keys[0])] = 0
        if not c:  # any XOR has these, so the evidence must be better
            found *= is_read[found]
        if is_and:
            same = by_literals.likeliest(keys[2 * fitting.leaves[:, :2] + (np.array(signs) < 0)].sum(1))
            found = np.where(same.any(1, keepdims=True), same, found)
        for k, place in np.argwhere(found > netlist.inputs).tolist():
            if (signal := int(found[k, place]), fitting.columns[k]) not in known:
                guesses.append((signal, carry_gate(table, fitting.leaves[k].tolist())))
    proposals = Proposals(editor)
    # Latest first: two carries of one prefix tree are easier to relate than one of them and a long ripple.
    for signal, gate in sorted(guesses, key=lambda guess: -guess[0]):
        proposals.guess(signal, gate)
    proposals.apply("finding carries")
    return editor.finish() if editor.graph.state["edits"] else netlist


def _lacking(columns: Columns, is_read: Bits) -> Matches:
    """The columns that have no carry which a sum reads. The XORs within a full adder need none."""
    parities, carries = columns.parities, columns.carries
    full = parities.where(parities.is_triple & columns.has_carry)
    pairs = np.concatenate([column_keys(full.leaves[:, pair]) for pair in ([0, 1], [0, 2], [1, 2])])
    within = np.append(full.signals, parities.signals[np.isin(parities.columns, pairs)])
    served = carries.columns[carries.is_triple | is_read[carries.signals]]
    lacking = parities.where(~np.isin(parities.signals, within) & ~np.isin(parities.columns, served))
    return lacking.where(np.unique(lacking.columns, return_index=True)[1])


class _Index:
    """The signals, by a key."""

    def __init__(self, keys: Int64Array, is_preferred: Bits) -> None:
        self.keys, self._order = keys, np.lexsort((is_preferred, keys))
        self._sorted = keys[self._order]

    def likeliest(self, keys: Int64Array) -> Int64Array:
        """For each key a row of the last few signals that have it, filled up with 0."""
        places = np.searchsorted(self._sorted, keys, side="right")[:, None] - np.arange(_GUESSES, 0, -1)
        return np.where((places >= 0) & (self._sorted[places] == keys[:, None]), self._order[places], 0)


def _hashed(rows: _Rows) -> Int64Array:
    multipliers = np.random.default_rng(0).integers(1 << 63, size=rows.shape[1], dtype=np.uint64) | 1
    return np.asarray((rows ^ rows >> 32) @ multipliers).view(np.int64)


def _conjunction_keys(netlist: Netlist) -> Int64Array:
    """By literal, a key that trees of ANDs of the same literals share. A long one is true too seldom to simulate."""
    keys = np.random.default_rng(0).integers(1 << 62, size=2 * netlist.signals)
    _add_keys(operands_of(netlist), keys)
    return keys


@kernel
def _add_keys(operands: Matrix[Int64Array], keys: Int64Array) -> None:
    for signal in range(len(operands)):
        left, right = operands[signal, 0], operands[signal, 1]
        if left or right:
            keys[2 * signal] = keys[left] + keys[right]
