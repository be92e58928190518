"""An order of the inputs for a diagram, by Minato's dynamic weights.

Each gate shares its weight between its operands, and the heaviest input goes next and is taken out. So inputs that
select come before their data, and an input is followed by those that meet it in a gate.
"""

import numpy as np
from numpy.typing import NDArray

from tcircuit.solvers.arrays import Int64Array, Matrix
from tcircuit.solvers.jit import inner, kernel

_WEIGHED_GATES = 2_000_000  # in all. The inputs that are left then go by their last weights


def input_order(operands: Matrix[Int64Array], outputs: Int64Array, inputs: int) -> Int64Array:
    """Their signals, top first."""
    order = np.zeros(inputs, np.int64)
    _order_inputs(operands, outputs, np.zeros(len(operands)), np.ones(len(operands), np.int64), order)
    return order


@kernel
def _order_inputs(
    operands: Matrix[Int64Array],
    outputs: Int64Array,
    weights: NDArray[np.float64],
    is_open: Int64Array,
    order: Int64Array,
) -> None:
    inputs = len(order)
    for level in range(inputs):
        if level * len(operands) < _WEIGHED_GATES:
            _weigh(operands, outputs, weights, is_open, inputs)
        heaviest = 0
        for signal in range(1, inputs + 1):
            if is_open[signal] and (not heaviest or weights[signal] > weights[heaviest]):
                heaviest = signal
        order[level], is_open[heaviest] = heaviest, 0


@inner
def _weigh(
    operands: Matrix[Int64Array], outputs: Int64Array, weights: NDArray[np.float64], is_open: Int64Array, inputs: int
) -> None:
    for signal in range(len(operands)):
        weights[signal] = 0
        if signal > inputs:
            is_open[signal] = is_open[operands[signal, 0] >> 1] | is_open[operands[signal, 1] >> 1]
    for literal in outputs:
        weights[literal >> 1] += 1
    for signal in range(len(operands) - 1, inputs, -1):
        a, b = operands[signal, 0] >> 1, operands[signal, 1] >> 1
        share = weights[signal] / max(1, is_open[a] + is_open[b])
        weights[a] += share
        weights[b] += share
