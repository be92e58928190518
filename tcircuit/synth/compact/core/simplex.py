"""Finds light integer weights that separate true rows from false rows, in microseconds.

It minimises the sum of `cost * |weight|` subject to `label * (sum - bias) >= 1/2` on every row, by running the revised
simplex method on the dual. That has one equation for each input and one for the bias, so the basis stays tiny, the
weights are its multipliers, and a row that is added later is just one more column to price.
Equation i has a slack between `-costs[i]` and `costs[i]`; a weight is nonzero only while its slack is at a bound.
"""

import numpy as np

from tcircuit.solvers.arrays import INT64, Record, array_field
from tcircuit.solvers.jit import inner
from tcircuit.synth.compact.core.graph import NONE, PATTERNS, State

INPUTS = 63
ROWS = PATTERNS + 128
_ROW = INPUTS + 1  # stands in `basis` for any row's variable
_TINY, _SIGN_TOLERANCE = 1e-7, 1e-6
_BIAS_COST = 1e-3  # next to nothing, since thresholds are not limited
_PIVOTS, _PIVOTS_PER_INPUT = 40, 12  # a program that needs more seldom has light weights
_MOST_SCALE = 6  # weights that need more to round well are too heavy to be of use


class Simplex(Record):
    inputs = rows = threshold = INT64
    values = array_field(np.uint8, INPUTS, ROWS)
    labels = margins = array_field(np.float32, ROWS)  # a label is 1, -1, or 0 where the row does not matter
    sums = array_field(np.int32, ROWS)
    weights = array_field(np.int64, INPUTS + 1)  # the answer, with `threshold`
    costs = multipliers = array_field(np.float64, INPUTS + 1)  # by equation
    sides = array_field(np.int64, INPUTS + 1)  # the sign that each weight may have, or 0 while its slack is basic
    basis = array_field(np.int64, INPUTS + 1)  # by position: the equation whose slack is there, or _ROW
    basics = column = array_field(np.float64, INPUTS + 1)  # by position: the basic values, and the entering column
    inverse = array_field(np.float64, INPUTS + 1, INPUTS + 1)  # of the basis, transposed: [equation, position]


@inner
def start(lp: Simplex) -> None:
    """Begin with all weights 0, once `inputs` and their costs are set."""
    size = lp.inputs + 1
    lp.costs[lp.inputs] = _BIAS_COST
    for i in range(size):
        for k in range(size):
            lp.inverse[i, k] = 0
        lp.inverse[i, i] = 1
        lp.basis[i], lp.basics[i], lp.sides[i], lp.multipliers[i] = i, 0, 0, 0


@inner
def separate(lp: Simplex, state: State) -> bool:
    """Whether weights within the limit were found. More rows may be added between calls."""
    return solve(lp, state) and _round(lp, state.max_weight)


@inner
def solve(lp: Simplex, state: State) -> bool:
    """Whether multipliers were found that separate the rows. The basis names no row, so any may be dropped later."""
    for _ in range(_PIVOTS + _PIVOTS_PER_INPUT * lp.inputs):
        state.work += 150 + lp.inputs * lp.inputs // 4
        entering, most = NONE, -_SIGN_TOLERANCE
        for i in range(lp.inputs + 1):  # the weight that has the wrong sign by most
            if lp.sides[i] * lp.multipliers[i] < most:
                entering, most = i, lp.sides[i] * lp.multipliers[i]
        if entering != NONE:
            gain, direction = -lp.multipliers[entering], lp.sides[entering]
            for k in range(lp.inputs + 1):
                lp.column[k] = lp.inverse[entering, k]
        else:
            row = _worst_row(lp)
            if row == NONE:
                return True
            entering, direction, gain = _ROW, 1, _load_row(lp, row)
        if not _pivot(lp, entering, direction, gain):
            return False
    return False


@inner
def copy_basis(source: Simplex, target: Simplex) -> None:
    size = source.inputs + 1
    target.inputs = source.inputs
    for i in range(size):
        target.basis[i], target.basics[i] = source.basis[i], source.basics[i]
        target.sides[i], target.multipliers[i] = source.sides[i], source.multipliers[i]
        for k in range(size):
            target.inverse[i, k] = source.inverse[i, k]


@inner
def _worst_row(lp: Simplex) -> int:
    """The row that the multipliers miss by most, or NONE."""
    margins, labels, rows = lp.margins, lp.labels, lp.rows
    bias = np.float32(lp.multipliers[lp.inputs])
    for p in range(rows):
        margins[p] = bias
    for i in range(lp.inputs):
        if lp.sides[i]:
            weight, values = np.float32(lp.multipliers[i]), lp.values[i]
            for p in range(rows):
                margins[p] -= weight * np.float32(values[p])
    worst = np.int32(0)  # the miss in 256ths, above ten bits for the row: one integer maximum vectorises
    for p in range(rows):
        miss = margins[p] * labels[p] + np.float32(0.5) * abs(labels[p])
        scaled = np.int32(min(max(miss, np.float32(0)), np.float32(2000)) * np.float32(256))
        worst = max(worst, np.int32(scaled * 1024 + p))
    return int(worst) & 1023 if worst >= 1024 else NONE


@inner
def _load_row(lp: Simplex, row: int) -> float:
    """Express a row's column in the basis, and return its reduced cost."""
    size, label, column = lp.inputs + 1, np.float64(lp.labels[row]), lp.column
    total = -lp.multipliers[lp.inputs]
    for k in range(size):
        column[k] = -label * lp.inverse[lp.inputs, k]
    for i in range(lp.inputs):
        if lp.values[i, row]:
            total += lp.multipliers[i]
            inverse = lp.inverse[i]
            for k in range(size):
                column[k] += label * inverse[k]
    return float(0.5 - label * total)


@inner
def _pivot(lp: Simplex, entering: int, direction: int, gain: float) -> bool:
    """Move the entering variable as far as it goes. False if nothing stops it: then no weights exist."""
    size, column = lp.inputs + 1, lp.column
    leaving, step = NONE, np.inf if entering == _ROW else 2 * lp.costs[entering]
    for k in range(size):
        rate, is_row = direction * column[k], lp.basis[k] == _ROW
        if rate > _TINY or (rate < -_TINY and not is_row):
            room = (0.0 if is_row else lp.costs[lp.basis[k]]) + (lp.basics[k] if rate > 0 else -lp.basics[k])
            if max(room, 0.0) < step * abs(rate):
                leaving, step = k, max(room, 0.0) / abs(rate)
    if step == np.inf:
        return False
    for k in range(size):
        lp.basics[k] -= direction * step * column[k]
    if leaving == NONE:
        lp.sides[entering] = -direction
        return True
    if lp.basis[leaving] != _ROW:
        lp.sides[lp.basis[leaving]] = 1 if direction * column[leaving] > 0 else -1
    lp.basis[leaving], lp.basics[leaving] = entering, step
    if entering != _ROW:
        lp.basics[leaving], lp.sides[entering] = direction * (step - lp.costs[entering]), 0
    for i in range(size):  # update the inverse and the multipliers
        inverse = lp.inverse[i]
        if inverse[leaving] != 0:
            factor = inverse[leaving] / column[leaving]
            for k in range(size):
                inverse[k] -= factor * column[k]
            inverse[leaving] = factor
            lp.multipliers[i] += gain * factor
    return True


@inner
def _round(lp: Simplex, max_weight: int) -> bool:
    """Round the multipliers, scaled up by as little as it takes to separate the rows in integers."""
    for scale in range(1, _MOST_SCALE + 1):
        for i in range(lp.inputs):
            weight = scale * lp.multipliers[i] if lp.sides[i] else 0.0
            if not abs(weight) < max_weight + 0.5:
                return False
            lp.weights[i] = round(weight)
        if _find_threshold(lp):
            return True
    return False


@inner
def _find_threshold(lp: Simplex) -> bool:
    sums, labels, rows, far = lp.sums, lp.labels, lp.rows, np.int32(2**31 - 1)
    for p in range(rows):
        sums[p] = 0
    for i in range(lp.inputs):
        if lp.weights[i]:
            weight, values = np.int32(lp.weights[i]), lp.values[i]
            for p in range(rows):
                sums[p] += weight * np.int32(values[p])
    least_true, most_false = far, np.int32(-far)
    for p in range(rows):
        least_true = min(least_true, sums[p] if labels[p] > 0 else far)
        most_false = max(most_false, sums[p] if labels[p] < 0 else np.int32(-far))
    lp.threshold = int(least_true if least_true < far else most_false + 1 if most_false > -far else 1)
    return bool(least_true > most_false)
