"""From each unit's value on each row to light integer weights. What no reader needs becomes a don't-care on the way."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from tcircuit.model.circuit import remapped
from tcircuit.model.cubes import EITHER, Cubes, Flags, specified, unit_values
from tcircuit.model.state.machine import Machine
from tcircuit.solvers.budget import Budget
from tcircuit.synth.draft import Draft
from tcircuit.synth.listed.unit import fit_unit
from tcircuit.synth.objective import Objective
from tcircuit.units.weights import Realisation


class Solution(NamedTuple):
    """Signals are numbered as in a core: the inputs from 1, then the registers, then the units."""

    codes: Cubes  # by state and register
    values: Cubes  # by row and unit
    readable: Flags  # by unit, and by signal from the first input on
    drivers: list[int]  # the literals of the outputs, and then those of the registers' sources


def realised(machine: Machine, solution: Solution, objective: Objective) -> tuple[Cubes, Draft] | None:
    """The codes of the registers that are still read, and a network for their core. It may break the limits."""
    fitter = _Fitter(machine, solution, objective)
    if not fitter.fit_units():
        return None
    fitter.open_codes()
    return fitter.result() if fitter.fit_units() else None


class _Fitter:
    def __init__(self, machine: Machine, solution: Solution, objective: Objective) -> None:
        self._machine, self._solution, self._objective = machine, solution, objective
        self._codes = solution.codes.copy()
        self._cells = np.hstack([machine.inputs, self._codes[machine.present], solution.values])  # by row and signal
        self._first = self._cells.shape[1] - solution.values.shape[1]
        self._units: dict[int, Realisation] = {}  # by column

    def fit_units(self) -> bool:
        """The last first, so that each has to be right only where its readers rely on it."""
        for column in reversed(range(self._first, self._cells.shape[1])):
            self._cells[self._is_idle(column), column] = EITHER
            read = np.flatnonzero(self._solution.readable[column - self._first] & (self._cells != EITHER).any(axis=0))
            rows, limits = specified(self._cells[:, read], self._cells[:, column]), self._objective
            unit = fit_unit(*rows, Budget(0), limits.max_weight, limits.max_fanin, is_thorough=False)
            if not (unit := unit or fit_unit(*rows, Budget(0))):
                return False
            weights = dict(zip(read.tolist(), unit[0], strict=True))
            self._units[column] = [weights.get(source, 0) for source in range(column)], unit[1]
        return True

    def open_codes(self) -> None:
        present, inputs = self._machine.present, self._machine.inputs.shape[1]
        for column in reversed(range(inputs, self._first)):
            code = self._codes[:, column - inputs]
            code[~np.isin(np.arange(len(code)), present[~self._is_idle(column)])] = EITHER
            self._cells[:, column] = code[present]

    def result(self) -> tuple[Cubes, Draft]:
        inputs, outputs = self._machine.inputs.shape[1], self._machine.outputs.shape[1]
        is_kept = (self._codes != EITHER).any(axis=0)
        draft = Draft(inputs + int(is_kept.sum()))
        moved = [*range(0, 2 * inputs + 1, 2), *(2 * (inputs + is_kept.cumsum()) * is_kept).tolist()]
        for _, (weights, threshold) in sorted(self._units.items()):
            moved.append(draft.add(zip(moved[1:], weights, strict=True), threshold))
        draft.outputs = remapped(compress(self._solution.drivers, [True] * outputs + is_kept.tolist()), moved)
        return self._codes[:, is_kept], draft

    def _is_idle(self, column: int) -> Flags:
        """The rows on which a signal could be either, with every output, next bit and reader still right."""
        driven = np.array(self._solution.drivers) == 2 * (column + 1)
        is_idle = (self._machine.values(self._codes)[:, driven] == EITHER).all(axis=1)
        trial = self._cells.copy()
        trial[:, column] = EITHER
        for reader, (weights, threshold) in self._units.items():
            if reader > column and weights[column]:
                wanted = trial[:, reader]
                is_idle &= (unit_values(trial[:, :reader], weights, threshold) == wanted) | (wanted == EITHER)
        return np.asarray(is_idle)
