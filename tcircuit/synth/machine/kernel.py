"""The compiled loop of `learning`: gradient descent on the weights and the state codes together.

A signal is 1 or -1 on a row, or 0 if it may be either. A unit's *sum* is taken over the middle of the row's cube, and
strays from that by up to its *spread*. Units always answer with a hard step, and only the gradient sees a soft one.
Sums over rows are taken in integers, so that the width of the processor's vectors cannot change a result.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tcircuit.model.tables import Ints
from tcircuit.solvers.arrays import Matrix
from tcircuit.solvers.jit import inner, kernel

Floats = NDArray[np.float32]

_NIL, _HALF, _ONE, _TWO = (np.float32(number) for number in (0, 0.5, 1, 2))
_RATE, _HIDDEN_RATE, _CODE_RATE = 0.12, 0.025, 0.06  # of a step, once the gradient is scaled to 1
_DECAY, _HIDDEN_DECAY = 0.0006, 0.0002  # of the weights
_MOMENTUM, _MEMORY, _LEAST_SCALE = 0.07, 0.03, 0.02  # as in Adam
_COOLING = 1.5  # steps shrink while nothing is gained, so that a near miss can settle
_RISE, _FALL, _NEAR = np.float32(0.04), np.float32(0.0015), np.float32(0.1)  # of a price, and the margin that raises it
_STEEPEST, _QUANTA = np.float32(1000), np.float32(64)  # with up to 2^14 rows, a gradient's sum fits in 32 bits


class Learner(NamedTuple):
    """The signals are those that are given, the first of them always 1, then the code bits, and then the units."""

    signals: Matrix[Floats]  # by signal and row
    weights: Matrix[Floats]  # by unit and signal
    readable: Matrix[NDArray[np.bool_]]  # likewise
    targets: Matrix[Floats]  # by unit and row; 0 where the unit is free
    prices: Matrix[Floats]  # likewise: what an error costs, which rises for as long as it lasts
    bits: Ints  # by unit: the code bit that it is the next value of, or -1
    codes: Matrix[Floats]  # by bit and state; only the sign is the code
    distances: Matrix[Ints]  # by two states: in how many ways they are told apart, which must not fall to 0
    present: Ints  # by row
    following: Ints


class Scratch(NamedTuple):
    """All 0 at the start. A *slope* is the gradient of the loss."""

    sums: Matrix[Floats]  # by unit and row
    spreads: Matrix[Floats]
    slopes: Matrix[Floats]  # by signal and row
    spread_slopes: Matrix[Floats]  # likewise, of a signal's turning from a value to either
    own: Matrix[Floats]  # by row, for one unit: the slopes of its sum, and then those of its spread
    gradient: Floats  # by signal, for one unit
    momenta: Matrix[Floats]  # by unit and signal
    scales: Floats  # by unit
    code_slopes: Floats  # by state, for one bit
    code_scales: Matrix[Floats]  # by bit and state


@kernel
def train(net: Learner, scratch: Scratch, patience: int, most: int) -> tuple[int, int]:
    """Until no error is left, or `patience` steps gain nothing. Returns the steps, up to `most`, and least errors."""
    steps, best_step, fewest = 0, 0, 1 << 30
    while True:
        steps += 1
        _apply_codes(net)
        errors = _forward(net, scratch)
        if errors < fewest:
            fewest, best_step = errors, steps
        if not errors or steps >= min(most, best_step + patience):
            return steps, fewest
        memory, cooling = max(_MEMORY, 1 / steps), 1 / (1 + _COOLING * (steps - best_step) / patience)
        for signal in range(len(net.signals)):
            for row in range(len(net.present)):
                scratch.slopes[signal, row] = scratch.spread_slopes[signal, row] = 0
        for unit in range(len(net.weights) - 1, -1, -1):
            is_hidden = _own_slopes(net, scratch, unit)
            _backward(net, scratch, unit)
            _move_weights(net, scratch, unit, is_hidden, memory, cooling)
        for unit in range(len(net.weights)):
            if net.bits[unit] >= 0:
                _move_codes(net, scratch, unit, memory)


@inner
def _apply_codes(net: Learner) -> None:
    first = len(net.signals) - len(net.weights) - len(net.codes)
    for unit in range(len(net.weights)):
        bit = net.bits[unit]
        for row in range(len(net.present) if bit >= 0 else 0):
            net.signals[first + bit, row] = 1 if net.codes[bit, net.present[row]] > 0 else -1
            if net.following[row] >= 0:
                net.targets[unit, row] = 1 if net.codes[bit, net.following[row]] > 0 else -1


@inner
def _forward(net: Learner, scratch: Scratch) -> int:
    """Counts the errors. Later units see a target in place of the answer, which keeps each error where it arises."""
    first, errors = len(net.signals) - len(net.weights), 0
    for unit in range(len(net.weights)):
        sums, spreads, targets = scratch.sums[unit], scratch.spreads[unit], net.targets[unit]
        for row in range(len(sums)):
            sums[row] = spreads[row] = 0
        for signal in range(first + unit):
            weight, values = net.weights[unit, signal], net.signals[signal]
            for row in range(len(sums) if weight else 0):
                sums[row] += weight * values[row]
                spreads[row] += abs(weight) * (_ONE - abs(values[row]))
        values = net.signals[first + unit]
        for row in range(len(sums)):
            answer = _ONE if sums[row] > spreads[row] else -_ONE if sums[row] < -spreads[row] else _NIL
            values[row] = targets[row] if targets[row] else answer
            errors += values[row] != answer
    return errors


@inner
def _own_slopes(net: Learner, scratch: Scratch, unit: int) -> bool:
    """From a squared hinge where the unit has a target, and elsewhere from its readers. Says if it has no target."""
    signal, wanted = len(net.signals) - len(net.weights) + unit, 0
    sums, spreads, targets, prices = scratch.sums[unit], scratch.spreads[unit], net.targets[unit], net.prices[unit]
    slopes, spread_slopes, values = scratch.slopes[signal], scratch.spread_slopes[signal], net.signals[signal]
    of_sum, of_spread = scratch.own[0], scratch.own[1]
    for row in range(len(sums)):
        wanted += targets[row] != 0
        doubt = spread_slopes[row] * (_HALF * _HALF if values[row] else _ONE)
        low, high = _TWO * (sums[row] - spreads[row]), _TWO * (sums[row] + spreads[row])
        of_low, of_high = (slopes[row] - doubt) / (_ONE + low * low), (slopes[row] + doubt) / (_ONE + high * high)
        of_sum[row], of_spread[row] = _clipped(_HALF * (of_high + of_low)), _clipped(_HALF * (of_high - of_low))
    for row in range(len(sums) if wanted else 0):
        target, price = targets[row], prices[row]
        margin = target * sums[row] - spreads[row]
        push = price * min(_TWO, max(_NIL, _ONE - margin))
        of_sum[row], of_spread[row] = -target * push if target else of_sum[row], push if target else of_spread[row]
        prices[row] = price + (_RISE * abs(target) if margin < _NEAR else _NIL) + _FALL * (_ONE - price)
    return not wanted


@inner
def _clipped(slope: np.float32) -> np.float32:
    return min(_STEEPEST, max(-_STEEPEST, slope))


@inner
def _backward(net: Learner, scratch: Scratch, unit: int) -> None:
    """The gradient of a unit's weights, and its share of its sources' slopes."""
    first, of_sum, of_spread = len(net.signals) - len(net.weights), scratch.own[0], scratch.own[1]
    for signal in range(first + unit):
        scratch.gradient[signal] = 0
        if net.readable[unit, signal]:
            weight, values, total = net.weights[unit, signal], net.signals[signal], np.int32(0)
            sign = _ONE if weight > 0 else -_ONE if weight < 0 else _NIL
            for row in range(len(values)):
                slope = of_sum[row] * values[row] + sign * of_spread[row] * (_ONE - abs(values[row]))
                total = np.int32(total + np.int32(_QUANTA * slope))
            scratch.gradient[signal] = total / _QUANTA
            slopes, spread_slopes = scratch.slopes[signal], scratch.spread_slopes[signal]
            for row in range(len(values) if signal >= first - len(net.codes) else 0):
                slopes[row] += weight * of_sum[row]
                spread_slopes[row] += abs(weight) * of_spread[row]


@inner
def _move_weights(net: Learner, scratch: Scratch, unit: int, is_hidden: bool, memory: float, cooling: float) -> None:
    count, square = len(net.signals) - len(net.weights) + unit, 0.0
    weights, momenta, gradient = net.weights[unit], scratch.momenta[unit], scratch.gradient
    for signal in range(count):
        square += gradient[signal] * gradient[signal]
    scratch.scales[unit] += memory * (square / count - scratch.scales[unit])
    rate = cooling * (_HIDDEN_RATE if is_hidden else _RATE) / (np.sqrt(scratch.scales[unit]) + _LEAST_SCALE)
    decay = _HIDDEN_DECAY if is_hidden else _DECAY
    for signal in range(count):
        momenta[signal] += _MOMENTUM * (gradient[signal] - momenta[signal])
        weights[signal] -= rate * momenta[signal] + decay * weights[signal]


@inner
def _move_codes(net: Learner, scratch: Scratch, unit: int, memory: float) -> None:
    """A code bit is pulled by the units that read it, and towards what its own unit gives on the way into the state."""
    first, bit, slopes = len(net.signals) - len(net.weights), net.bits[unit], scratch.code_slopes
    code, scales = net.codes[bit], scratch.code_scales[bit]
    for state in range(len(code)):
        slopes[state] = 0
    for row in range(len(net.present)):
        slopes[net.present[row]] += scratch.slopes[first - len(net.codes) + bit, row]
        if net.following[row] >= 0:
            total, slack = scratch.sums[unit, row], _ONE + scratch.spreads[unit, row]
            pull = net.prices[unit, row] * (max(_NIL, slack - total) - max(_NIL, slack + total))
            slopes[net.following[row]] += scratch.slopes[first + unit, row] + pull
    for state in range(len(code)):
        scales[state] += memory * (slopes[state] * slopes[state] - scales[state])
        moved = np.float32(code[state] - _CODE_RATE * slopes[state] / (np.sqrt(scales[state]) + _LEAST_SCALE))
        if (moved > 0) == (code[state] > 0) or _flip(net.distances, code, state):
            code[state] = min(_ONE, max(-_ONE, moved))


@inner
def _flip(distances: Ints, code: Floats, state: int) -> bool:
    """Count a bit of a state as flipped, unless it is all that tells the state from another."""
    for other in range(len(code)):
        if distances[state, other] == 1 and (code[other] > 0) != (code[state] > 0):
            return False
    for other in range(len(code)):
        if other != state:
            distances[state, other] += 1 if (code[other] > 0) == (code[state] > 0) else -1
            distances[other, state] = distances[state, other]
    return True
