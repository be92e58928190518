"""Finds light integer weights that separate true rows from false rows, in microseconds.

It minimises the sum of `cost * |weight|` subject to `label * (sum - bias) >= 1/2` on every row, by running the revised
simplex method on the dual. That has one equation for each input and one for the bias, so the basis stays tiny, the
weights are its multipliers, and a row that is added later is just one more column to price.
Equation i has a slack between `-costs[i]` and `costs[i]`; a weight is nonzero only while its slack is at a bound.
"""

import numpy as np

from tcircuit.solvers.arrays import INT64, Record, array_field
from tcircuit.solvers.jit import inner
from tcircuit.synth.compact.core.graph import NONE, State

INPUTS = 63
ROWS = 640
_ROW = INPUTS + 1  # stands in `basis` for any row's variable
_POSITIONS = INPUTS  # a mask
_TINY, _SIGN_TOLERANCE = 1e-7, 1e-6
BIAS_COST = 1e-3  # next to nothing, since thresholds are not limited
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
    lowest = highest = steps = array_field(np.float64, INPUTS + 1)  # likewise: their bounds, and the way to one
    changing = array_field(np.int64, INPUTS + 1)  # scratch
    inverse = array_field(np.float64, INPUTS + 1, INPUTS + 1)  # of the basis, transposed: [equation, position]


@inner
def _padded(lp: Simplex) -> int:
    """The number of equations, rounded up to whole vectors. The spare positions stay 0."""
    return lp.inputs + 8 & ~7


@inner
def start(lp: Simplex, bias_cost: float) -> None:
    """Begin with all weights 0, once `inputs` and their costs are set."""
    lp.costs[lp.inputs] = bias_cost
    for i in range(_padded(lp)):
        for k in range(_padded(lp)):
            lp.inverse[i, k] = 0
        lp.inverse[i, i] = 1
        lp.basis[i], lp.basics[i], lp.sides[i], lp.multipliers[i] = i, 0, 0, 0
        lp.lowest[i], lp.highest[i] = -lp.costs[i], lp.costs[i]


@inner
def separate(lp: Simplex, state: State) -> bool:
    """Whether weights within the limit were found. More rows may be added between calls."""
    return solve(lp, state) and _round(lp, state.max_weight)


@inner
def solve(lp: Simplex, state: State) -> bool:
    """Whether multipliers were found that separate the rows. The basis names no row, so any may be dropped later."""
    for p in range(lp.rows, lp.rows + 15 & ~15):  # up to a whole vector
        lp.labels[p] = 0
    for _ in range(_PIVOTS + _PIVOTS_PER_INPUT * lp.inputs):
        state.work += 40 + (lp.inputs * lp.inputs + lp.rows) // 16
        entering, most = NONE, -_SIGN_TOLERANCE
        for i in range(lp.inputs + 1):  # the weight that has the wrong sign by most
            if lp.sides[i] * lp.multipliers[i] < most:
                entering, most = i, lp.sides[i] * lp.multipliers[i]
        if entering != NONE:
            gain, direction = -lp.multipliers[entering], lp.sides[entering]
            for k in range(_padded(lp)):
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
    size = _padded(source)
    target.inputs = source.inputs
    for i in range(size):
        target.basis[i], target.basics[i] = source.basis[i], source.basics[i]
        target.sides[i], target.multipliers[i] = source.sides[i], source.multipliers[i]
        target.lowest[i], target.highest[i] = source.lowest[i], source.highest[i]
        for k in range(size):
            target.inverse[i, k] = source.inverse[i, k]


@inner
def _worst_row(lp: Simplex) -> int:
    """The row that the multipliers miss by most, or NONE."""
    margins, labels, rows, count = lp.margins, lp.labels, lp.rows + 15 & ~15, 0
    bias = np.float32(lp.multipliers[lp.inputs])
    for p in range(rows):
        margins[p] = bias
    for i in range(lp.inputs):
        lp.changing[count] = i
        count += lp.sides[i] != 0
    for j in range(count):
        weight, values = np.float32(lp.multipliers[lp.changing[j]]), lp.values[lp.changing[j]]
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
    size, label, column = _padded(lp), np.float64(lp.labels[row]), lp.column
    total, count = -lp.multipliers[lp.inputs], 0
    for k in range(size):
        column[k] = -label * lp.inverse[lp.inputs, k]
    for i in range(lp.inputs):
        lp.changing[count] = i
        count += lp.values[i, row]
    for j in range(count):
        total += lp.multipliers[lp.changing[j]]
        inverse = lp.inverse[lp.changing[j]]
        for k in range(size):
            column[k] += label * inverse[k]
    return float(0.5 - label * total)


@inner
def _pivot(lp: Simplex, entering: int, direction: int, gain: float) -> bool:
    """Move the entering variable as far as it goes. False if nothing stops it: then no weights exist."""
    column, leaving = lp.column, _first_to_stop(lp, direction)
    step = np.inf if entering == _ROW else 2 * lp.costs[entering]
    if lp.steps[leaving] < step:
        step = lp.steps[leaving]
    elif entering == _ROW:
        return False
    else:
        leaving = NONE
    for k in range(_padded(lp)):
        lp.basics[k] -= direction * step * column[k]
    if leaving == NONE:
        lp.sides[entering] = -direction
        return True
    if lp.basis[leaving] != _ROW:
        lp.sides[lp.basis[leaving]] = 1 if direction * column[leaving] > 0 else -1
    lp.basis[leaving], lp.basics[leaving], lp.lowest[leaving], lp.highest[leaving] = entering, step, 0, np.inf
    if entering != _ROW:
        lp.basics[leaving], lp.sides[entering] = direction * (step - lp.costs[entering]), 0
        lp.lowest[leaving], lp.highest[leaving] = -lp.costs[entering], lp.costs[entering]
    _update_inverse(lp, leaving, gain)
    return True


@inner
def _first_to_stop(lp: Simplex, direction: int) -> int:
    """The ratio test. Floats that are not negative order as their bits do, so an integer minimum vectorises."""
    for k in range(_padded(lp)):
        rate = direction * lp.column[k]
        below, above = lp.basics[k] - lp.lowest[k], lp.highest[k] - lp.basics[k]
        room = (below if rate > 0 else above) if abs(rate) > _TINY else np.inf
        lp.steps[k] = abs((room if room > 0 else 0.0) / rate)
    bits, least = lp.steps.view(np.int64), 2**63 - 1
    for k in range(_padded(lp)):
        least = min(least, bits[k] & ~_POSITIONS | k)
    return least & _POSITIONS


@inner
def _update_inverse(lp: Simplex, leaving: int, gain: float) -> None:
    """The row of a basic slack's equation is a unit vector, which only its own leaving changes."""
    column, scale, size, count = lp.column, 1 / lp.column[leaving], _padded(lp), 0
    for i in range(lp.inputs + 1):
        lp.changing[count] = i
        count += lp.inverse[i, leaving] != 0
    for j in range(count):
        inverse = lp.inverse[lp.changing[j]]
        factor = inverse[leaving] * scale
        for k in range(size):
            inverse[k] -= factor * column[k]
        inverse[leaving] = factor
        lp.multipliers[lp.changing[j]] += gain * factor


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
