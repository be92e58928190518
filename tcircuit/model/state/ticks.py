"""Networks with a `timing`, in which a step of the source takes several ticks of the registers."""

from dataclasses import replace
from heapq import heappop, heappush

import numpy as np

from tcircuit.errors import InputError
from tcircuit.model.names import fresh
from tcircuit.model.network import Network, Output, Unit
from tcircuit.model.state import Register, Timing

_Phase = tuple[str, int]  # a signal on the ticks that leave this remainder, divided by the period
_MOST_PHASES = 2_000_000


def stepwise(network: Network) -> Network:
    """A network with no timing that gives the same outputs, a step at a time.

    A signal is followed only on the ticks that reach an output. Step k computes it for tick `k * period + offset`, with
    the latest offset at which it is read. Whatever reads it at an earlier tick reads that through new registers.
    """
    return _Unrolling(network, network.timing).network() if network.timing else network


class _Unrolling:
    def __init__(self, network: Network, timing: Timing) -> None:
        self._ticked, self._period, self._latency = network, timing.period, timing.latency
        self._units = {unit.name: unit for unit in network.units}
        self._registers = {register.name: register for register in network.registers}
        self._offsets = self._latest_offsets()
        self._taken = {*network.inputs, *(output.name for output in network.outputs)}
        self._history: dict[_Phase, list[str]] = {}  # the names of its values now, a step ago, two steps ago...

    def network(self) -> Network:
        ticked, offsets = self._ticked, self._offsets
        rank = {name: k for k, name in enumerate(ticked.layers)}
        for name, phase in sorted(offsets, key=lambda key: (offsets[key], rank[key[0]])):
            self._history[name, phase] = [name if rank[name] < len(ticked.inputs) else fresh(name, self._taken)]
        units, registers = [], []
        for (name, phase), (now, *_) in list(self._history.items()):
            if unit := self._units.get(name):
                weights: dict[str, int] = {}
                for source, weight in unit.weights.items():
                    read = self._read(source, offsets[name, phase])
                    weights[read] = weights.get(read, 0) + weight
                units.append(Unit(now, weights, unit.threshold))
            elif register := self._registers.get(name):
                registers.append(Register(now, self._read(register.next, self._period - 1), register.initial))
        outputs = tuple(Output(name, self._read(source, self._latency)) for name, source in ticked.outputs)
        state = (*registers, *self._delays())
        return replace(ticked, units=tuple(units), outputs=outputs, registers=state, timing=None, certificate=None)

    def _origin(self, name: str, tick: int) -> tuple[str, int]:
        """A register is its next value a tick earlier, except at the start of a step."""
        while tick and name in self._registers:
            name, tick = self._registers[name].next, tick - 1
        return name, tick

    def _latest_offsets(self) -> dict[_Phase, int]:
        offsets: dict[_Phase, int] = {}
        pending = sorted((-self._latency, source) for _, source in self._ticked.outputs)  # the latest tick comes first
        while pending:
            earliness, name = heappop(pending)
            name, tick = self._origin(name, -earliness)
            if tick <= offsets.get(key := (name, tick % self._period), -1):
                continue
            if len(offsets) >= _MOST_PHASES:
                raise InputError(f"with this timing, a step is more than {_MOST_PHASES:,} units")
            offsets[key] = tick
            if name in self._units:
                for source in self._units[name].weights:
                    heappush(pending, (-tick, source))
            elif name in self._registers:
                heappush(pending, (1 - self._period, self._registers[name].next))
            elif tick >= self._period:
                raise InputError(f"with this timing, the outputs of a step read the input {name!r} of a later step")
        return offsets

    def _read(self, name: str, tick: int) -> str:
        name, tick = self._origin(name, tick)
        names = self._history[key := (name, tick % self._period)]
        while len(names) <= (lag := (self._offsets[key] - tick) // self._period):
            names.append(fresh(f"{names[0]}_{len(names)}", self._taken))
        return names[lag]

    def _delays(self) -> list[Register[str]]:
        """Each starts with its signal's value on a tick that is too early for any input to have reached it."""
        past = [
            (names[lag], names[lag - 1], key[0], self._offsets[key] - lag * self._period)
            for key, names in self._history.items()
            for lag in range(1, len(names))
        ]
        column = {name: k for k, name in enumerate(dict.fromkeys(name for *_, name, _ in past))}
        ticks = 1 + max((tick for *_, tick in past), default=0)
        values = replace(self._ticked, timing=None).simulate(np.zeros((ticks, len(self._ticked.inputs))), [*column])
        return [Register(name, source, int(values[tick, column[signal]])) for name, source, signal, tick in past]
