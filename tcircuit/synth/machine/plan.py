"""What is fixed before any code is chosen: the units that the outputs need, and the registers that come free.

A register may hold an input, another register or an output's unit at no cost. Its code in a state is the value that
its source has on every row that leads there, or EITHER if those differ.
"""

from typing import NamedTuple

import numpy as np

from tcircuit.model.cubes import EITHER, ONE, ZERO, Cubes, Flags, cells_of
from tcircuit.model.state.machine import Machine
from tcircuit.model.tables import Ints
from tcircuit.synth.machine.merging import opposed

_SPARSE = 5  # a free register is of little use if it has a value in under one state in so many


class Signal(NamedTuple):
    kind: str  # "constant", "input", "register" or "unit"
    number: int


class Plan:
    """With `early`, an output that depends on the state alone is computed a step ahead, and so is a bit of the code."""

    def __init__(self, machine: Machine, early: bool) -> None:
        self.machine = machine
        self.targets: list[Cubes] = []  # by unit, its value on each row
        self.codes: list[Cubes] = []  # by register, its value in each state
        self.sources: list[Signal] = []  # by register
        self.apart = np.eye(len(machine.states), dtype=np.bool_)  # the pairs of states that need no bit to differ
        rows = len(machine.present)
        self._free = {Signal("constant", value): np.full(rows, value, np.uint8) for value in (ZERO, ONE)}
        for number, column in enumerate(machine.inputs.T):
            self._free[Signal("input", number)] = column
            self._delay(Signal("input", number), column)
        columns = machine.outputs.T
        by_state = [self._by_state(column) for column in columns]
        order = sorted(range(len(columns)), key=lambda k: (by_state[k] is not None, (columns[k] == EITHER).sum()))
        drivers = {k: self._driver(columns[k], by_state[k] if early else None) for k in order}
        self.outputs = [drivers[k] for k in range(len(columns))]

    def _driver(self, column: Cubes, code: Cubes | None) -> Signal:
        if code is None or self._among_free(column):
            return self._source(column)
        source = self._source(np.append(code, np.uint8(EITHER))[self.machine.following], is_delayed=False)
        register = self._register(source, code)
        self._delay(register, self._free[register])
        return register

    def _among_free(self, column: Cubes) -> Signal | None:
        return next((s for s, values in self._free.items() if ((values == column) | (column == EITHER)).all()), None)

    def _source(self, column: Cubes, is_delayed: bool = True) -> Signal:
        """A signal that has these values, which is a new unit only if no other will serve."""
        if free := self._among_free(column):
            return free
        for number, target in enumerate(self.targets):
            if not (target + column == ONE).any():
                self.targets[number] = np.minimum(target, column)
                return Signal("unit", number)
        self.targets.append(column)
        if is_delayed:
            self._delay(Signal("unit", len(self.targets) - 1), column)
        return Signal("unit", len(self.targets) - 1)

    def _delay(self, source: Signal, column: Cubes) -> None:
        """Add a chain of registers. The first may help a unit anyhow, but the others must tell more states apart."""
        for lag in range(len(self.machine.states)):
            has = self._values_in(self.machine.following, column)
            code = cells_of(~has[:, ONE] & ~has[:, EITHER], ~has[:, ZERO] & ~has[:, EITHER])
            is_known = any(((other == code) | (code == EITHER)).all() for other in self.codes)
            is_telling = (opposed(code[:, None]) & ~(self.apart if lag else np.False_)).any()
            if is_known or not is_telling or _SPARSE * (code != EITHER).sum() < len(code):
                return
            source = self._register(source, code)
            column = self._free[source]

    def _register(self, source: Signal, code: Cubes) -> Signal:
        register = Signal("register", len(self.codes))
        self.codes.append(code)
        self.sources.append(source)
        self.apart |= opposed(code[:, None])
        self._free[register] = code[self.machine.present]
        return register

    def _by_state(self, column: Cubes) -> Cubes | None:
        has = self._values_in(self.machine.present, column)
        return None if (has[:, ZERO] & has[:, ONE]).any() else cells_of(has[:, ZERO], has[:, ONE])

    def _values_in(self, states: Ints, column: Cubes) -> Flags:
        """By state, which of the three values the column has on its rows. A row's state may be -1 for none."""
        has = np.zeros((len(self.machine.states) + 1, 3), np.bool_)
        has[states, column] = True
        return has[:-1]
