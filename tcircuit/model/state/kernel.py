"""The compiled loop of `stepping`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tcircuit.solvers.arrays import Matrix
from tcircuit.solvers.jit import inner, kernel

Ints = NDArray[np.int64]
Values = NDArray[np.int8]


class Gates(NamedTuple):
    """Gate g adds `constants[g]` to its terms, masks the sum, and fires if that reaches `thresholds[g]`."""

    starts: Ints  # gate g has `terms[starts[g]:starts[g + 1]]`
    terms: Matrix[Ints]  # a line for each wire: its node and its weight
    constants: Ints
    masks: Ints  # 1 for an XOR, which sees only the lowest bit of its sum, and else all ones
    thresholds: Ints


@kernel
def run_steps(
    gates: Gates, rows: Matrix[Values], state: Values, nexts: Ints, wanted: Ints, values: Values, result: Matrix[Values]
) -> None:
    """A line of `result` gets the literals `wanted` for each line of `rows`. `values` has room for every node."""
    inputs = rows.shape[1]
    for step in range(len(rows)):
        for k in range(inputs):
            values[1 + k] = rows[step, k]
        for k in range(len(state)):
            values[1 + inputs + k] = state[k]
        _settle(gates, values)
        _read(values, wanted, result[step])
        _read(values, nexts, state)


@inner
def _settle(gates: Gates, values: Values) -> None:
    first = len(values) - len(gates.thresholds)
    for g in range(len(gates.thresholds)):
        total = gates.constants[g]
        for wire in range(gates.starts[g], gates.starts[g + 1]):
            total += gates.terms[wire, 1] * values[gates.terms[wire, 0]]
        values[first + g] = total & gates.masks[g] >= gates.thresholds[g]


@inner
def _read(values: Values, literals: Ints, into: Values) -> None:
    for k in range(len(literals)):
        into[k] = values[literals[k] >> 1] ^ literals[k] & 1
