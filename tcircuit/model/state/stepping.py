"""Running a circuit with registers, one step after another."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tcircuit import progress
from tcircuit.model.circuit import Circuit, Gate

Values = NDArray[np.int8]

_WIRES_INTERPRETED = 300_000  # Python gets through so many in the time that loading the kernel takes
_WIRES_PER_CALL = 1 << 27  # between two chances to show progress, or to heed Ctrl-C


class Stepper:
    """Short runs are interpreted. Once it has done enough work, it changes to compiled code."""

    def __init__(self, circuit: Circuit) -> None:
        self._circuit, self._work = circuit, 0
        self._wires = 1 + len(circuit.fanins) + circuit.first_gate
        self._nexts = [register.next for register in circuit.registers]
        reaches = (sum(map(abs, weights)) + abs(threshold) for weights, threshold in circuit.thresholds.values())
        self._fits_in_words = max(reaches, default=0) < 1 << 62

    def run(self, rows: Values, literals: Sequence[int], state: Values | None = None) -> Values:
        """The values of `literals` on each step. A `state` replaces the initial one, and is left as the last."""
        now = np.array([register.initial for register in self._circuit.registers], np.int8) if state is None else state
        result = np.empty((len(rows), len(literals)), np.int8)
        self._work += len(rows) * self._wires
        is_compiled = self._fits_in_words and self._work > _WIRES_INTERPRETED
        block = 1 + (_WIRES_PER_CALL if is_compiled else _WIRES_INTERPRETED) // self._wires
        for start in range(0, len(rows), block):
            if start:
                progress.advance("stepping", start, len(rows))
            part = slice(start, start + block)
            (self._compiled if is_compiled else self._interpreted)(rows[part], literals, now, result[part])
        return result

    def _interpreted(self, rows: Values, literals: Sequence[int], state: Values, result: Values) -> None:
        for row, out in zip(rows.tolist(), result, strict=True):
            values = self._circuit.simulate(row + state.tolist(), 1, [*literals, *self._nexts])
            out[:], state[:] = values[: len(literals)], values[len(literals) :]

    def _compiled(self, rows: Values, literals: Sequence[int], state: Values, result: Values) -> None:
        from tcircuit.model.state.kernel import Gates, run_steps

        values = np.zeros(self._circuit.first_gate + len(self._circuit.kinds), np.int8)
        nexts, wanted = np.array(self._nexts, np.int64), np.array(literals, np.int64)
        run_steps(Gates(*self._arrays), np.array(rows, np.int8, order="C"), state, nexts, wanted, values, result)

    @cached_property
    def _arrays(self) -> tuple[NDArray[np.int64], ...]:
        """Every gate as a weighted sum, in the layout of `kernel.Gates`."""
        circuit = self._circuit
        kinds, counts = circuit.kinds, np.diff(circuit.starts)
        is_inverted = np.isin(kinds, [Gate.NAND, Gate.NOR, Gate.NOT])
        thresholds = np.where(np.isin(kinds, [Gate.OR, Gate.NOR, Gate.XOR]), 1, counts)
        thresholds = np.where(is_inverted, 1 - thresholds, thresholds)
        weights = np.repeat(np.where(is_inverted, -1, 1), counts)
        for g, (own, threshold) in circuit.thresholds.items():
            weights[circuit.starts[g] : circuit.starts[g + 1]], thresholds[g] = own, threshold
        # A weight w on an inverted signal is -w on the signal, with w added to the sum.
        bubbles = circuit.fanins & 1
        constants = np.diff(np.concatenate([[0], np.cumsum(weights * bubbles)])[circuit.starts])
        terms = np.column_stack([circuit.fanins >> 1, np.where(bubbles, -weights, weights)])
        return circuit.starts, terms, constants, np.where(kinds == Gate.XOR, 1, -1), thresholds
