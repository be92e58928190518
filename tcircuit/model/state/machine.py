"""A finite-state machine, as a table of transitions."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tcircuit.model.circuit import Circuit, CircuitBuilder
from tcircuit.model.cubes import EITHER, ONE, ZERO, Cubes
from tcircuit.model.state import suffixed


class Machine(NamedTuple):
    """Row r says: in state `present[r]`, on the inputs `inputs[r]`, give `outputs[r]` and go to `following[r]`.

    Rows may overlap if they agree. Once no row gives a next state, nothing more is asked of the run.
    """

    states: tuple[str, ...]  # the first is the initial one
    inputs: Cubes
    present: NDArray[np.int64]
    following: NDArray[np.int64]  # -1 where the table leaves it open
    outputs: Cubes

    def values(self, codes: Cubes) -> Cubes:
        """For each row, its outputs and then the code of its next state. `codes` has a line for each state."""
        with_open = np.vstack([codes, np.full((1, codes.shape[1]), EITHER, np.uint8)])
        return np.hstack([self.outputs, with_open[self.following]])

    def core(self, inputs: Sequence[str], outputs: Sequence[str], codes: Cubes) -> Circuit:
        """One step, as a sum of the rows. Wherever the table is silent, an output or next bit is 0 and a don't-care."""
        bits, nexts = state_bits(codes.shape[1], [*inputs, *outputs])
        builder = CircuitBuilder([*inputs, *bits])

        def literals(cube: Cubes, first: int) -> list[int]:
            return [2 * node + (cell == ZERO) for node, cell in enumerate(cube.tolist(), first) if cell != EITHER]

        is_in = cache(lambda state: builder.all_of(literals(codes[state], len(inputs) + 1)))
        rows = zip(self.inputs, self.present.tolist(), strict=True)
        products = np.array([builder.all_of([*literals(cube, 1), is_in(state)]) for cube, state in rows], np.int64)
        any_of = cache(builder.any_of)
        drivers, dont_cares = [], {}
        for name, column in zip([*outputs, *nexts], self.values(codes).T, strict=True):
            drivers.append((name, any_of(tuple(products[column == ONE].tolist()))))
            dont_cares[name] = any_of(tuple(products[column != EITHER].tolist())) ^ 1
        return builder.build(drivers, dont_cares)


def state_bits(count: int, ports: Sequence[str]) -> tuple[list[str], list[str]]:
    """Names for so many registers, and for their next values."""
    bits = suffixed([f"state[{k}]" for k in range(count)], "", ports)
    return bits, suffixed(bits, "_next", [*ports, *bits])


def binary_codes(numbers: Sequence[int]) -> Cubes:
    """A line for each number, with the lowest bit first."""
    return np.asarray(np.array(numbers)[:, None] >> np.arange(max(numbers).bit_length()) & 1, np.uint8)
