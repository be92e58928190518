"""`Network.simulate`: steps by the names of signals, and ticks where there is a timing."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from tcircuit.errors import InputError
from tcircuit.model.convert import as_circuit
from tcircuit.model.evaluation import checked_rows, evaluate
from tcircuit.model.network import Network, listed
from tcircuit.model.state import Timing
from tcircuit.model.state.stepping import Stepper, Values

_BLOCK_CELLS = 1 << 24  # since only one tick in each period is kept


class Simulator:
    """Keeps what one run has set up, so that a caller may take a few steps at a time."""

    def __init__(self, network: Network) -> None:
        self._network, self._names = network, [register.name for register in network.registers]
        self._initial = np.array([[register.initial for register in network.registers]], np.int8)
        self._literals = {name: 2 * node for node, name in enumerate(network.layers, 1)}

    @cached_property
    def _stepper(self) -> Stepper:
        """A network without state needs none."""
        return Stepper(as_circuit(replace(self._network, timing=None)))

    def run(self, steps: ArrayLike, signals: Sequence[str], state: ArrayLike | None) -> Values:
        network = self._network
        if unknown := [name for name in signals if name not in self._literals]:
            raise InputError(f"the network has no input, register or unit {listed(unknown)}")
        rows = checked_rows(steps, network.inputs)
        if not (network.registers or network.timing):
            return evaluate(network, rows, signals)
        if network.timing and state is not None:
            raise InputError(
                "with a timing, steps overlap, so a run cannot go on from a state; "
                "step dataclasses.replace(network, timing=None) tick by tick instead"
            )
        given = self._initial if state is None else checked_rows(state, self._names)
        if len(given) != 1:
            raise InputError("the state is one row, with a value for each register")
        literals = [self._literals[name] for name in signals]
        return self._ticks(rows, literals, given[0].copy(), network.timing or Timing(1, 0))

    def _ticks(self, rows: Values, literals: list[int], state: Values, timing: Timing) -> Values:
        """The last row is held until its outputs have come."""
        period, latency = timing
        total = (len(rows) - 1) * period + latency + 1 if len(rows) else 0
        block, kept = 1 + _BLOCK_CELLS // (1 + rows.shape[1] + len(literals)), [np.empty((0, len(literals)), np.int8)]
        for start in range(0, total, block):
            ticks = np.arange(start, min(start + block, total))
            values = self._stepper.run(rows[np.minimum(ticks // period, len(rows) - 1)], literals, state)
            kept.append(values[(ticks >= latency) & ((ticks - latency) % period == 0)])
        return np.vstack(kept)
