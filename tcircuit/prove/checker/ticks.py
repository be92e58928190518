"""The proof that a network in which every unit takes one tick follows another, step for step.

The schedule gives each unit a signal of the other network and a tick t. The claim is that on tick `k * period + t` the
unit has that signal's value on step k, for every k from 0 on. By induction over the ticks, it holds if each unit has
its signal's weights on the right steps of the right sources, and all is right where a wire reaches back before step 0
or a register before tick 0. No input can have reached those values yet, so one run of both networks settles them.

A unit with no signal belongs to the start-up: it reads only others like it, and must be 0 whenever it counts.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tcircuit.errors import ProofError
from tcircuit.model.network import MOST_TICKS, Network, Unit
from tcircuit.model.state import Timing

START_UP = -1


def delayed_signals(network: Network) -> dict[str, tuple[str, int]]:
    """Each signal as an input or a unit, and how many steps ago. Of registers with one source, only one is found."""
    readers = {source: name for name, source, _ in network.registers}
    found = {}
    for origin in (*network.inputs, *(unit.name for unit in network.units)):
        name, lag = origin, 0
        found[name] = origin, lag
        while name in readers:
            name, lag = readers[name], lag + 1
            found[name] = origin, lag
    return found


def check_ticks(stepwise: Network, ticked: Network, schedule: Sequence[tuple[int, int]]) -> str:
    """The words that follow those of `stepwise`'s own proof, or else a ProofError."""
    ports = [(side.inputs, [output.name for output in side.outputs]) for side in (stepwise, ticked)]
    if not ticked.timing or stepwise.timing or ports[0] != ports[1] or len(schedule) != len(ticked.units):
        raise ProofError("the schedule is for another network")
    _Induction(stepwise, ticked, ticked.timing, schedule).check()
    return f"for period {ticked.timing.period:,} and latency {ticked.timing.latency:,}"


class _Induction:
    def __init__(self, stepwise: Network, ticked: Network, timing: Timing, schedule: Sequence[tuple[int, int]]) -> None:
        self._stepwise, self._ticked, self._period, self._latency = stepwise, ticked, *timing
        self._by_lag = {place: name for name, place in delayed_signals(stepwise).items()}
        names = dict(enumerate(stepwise.layers))
        if any(abs(tick) > MOST_TICKS or (k != START_UP and k not in names) for k, tick in schedule):
            raise ProofError("the schedule names a signal or a tick that there is not")
        self._claims = {u.name: (names.get(k), tick) for u, (k, tick) in zip(ticked.units, schedule, strict=True)}
        self._held = {name: self._claims[source] for name, source, _ in ticked.registers if source in self._claims}
        self._start_up = {name for name, (signal, _) in self._held.items() if signal is None}
        # What one run must show: a register on a tick equals a signal on a step or, with no signal, is 0.
        self._facts: set[tuple[str, int, str | None, int]] = set()

    def check(self) -> None:
        if len(self._held) < len(self._ticked.registers):
            raise ProofError("a register's next value is not a unit")
        units = {unit.name: unit for unit in self._stepwise.units}
        for unit in self._ticked.units:
            signal, tick = self._claims[unit.name]
            if signal is None and not self._start_up.issuperset(unit.weights):
                raise ProofError(f"unit {unit.name!r} is not part of the start-up")
            if signal is not None and not _computes(mapped := self._mapped(unit, signal, tick), units.get(signal)):
                raise ProofError(f"unit {unit.name!r} does not compute {mapped.name!r} on its tick")
        for (name, register), (_, signal) in zip(self._ticked.outputs, self._stepwise.outputs, strict=True):
            if register not in self._held or self._read(register, self._latency) != signal:
                raise ProofError(f"output {name!r} does not come after the latency")
        for register, (signal, tick) in self._held.items():
            if signal is None:  # two ticks at rest, and the start-up stays at rest
                self._facts |= {(register, len(self._start_up) + k, None, 0) for k in (0, 1)}
            elif tick < 0 and (tick + 1) % self._period == 0:
                self._facts.add((register, 0, signal, -(tick + 1) // self._period))
        self._check_facts()

    def _mapped(self, unit: Unit, signal: str, tick: int) -> Unit:
        """The unit as it reads the other network's signals."""
        weights: dict[str, int] = {}
        for source, weight in unit.weights.items():
            if source in self._start_up:
                ticks = range(max(tick, tick % self._period), len(self._start_up), self._period)
                self._facts |= {(source, moment, None, 0) for moment in ticks}
            else:
                read = self._read(source, tick)
                weights[read] = weights.get(read, 0) + weight
        return Unit(signal, weights, unit.threshold)

    def _read(self, source: str, tick: int) -> str:
        """The signal whose value on step k is that of `source` on tick `k * period + tick`."""
        if source in self._claims:
            raise ProofError(f"unit {source!r} is read on the tick on which it fires")
        # An input is held for a whole period, and a register has what its unit gave on the tick before.
        origin, computed = self._held.get(source, (source, tick % self._period - 1))
        lag, remainder = divmod(computed + 1 - tick, self._period)
        if remainder or origin is None or (signal := self._by_lag.get((origin, lag))) is None:
            raise ProofError(f"{source!r} is read on a tick on which it means nothing")
        self._facts |= {
            (source, k * self._period + tick, signal, k) for k in range(lag) if k * self._period + tick >= 0
        }
        return signal

    def _check_facts(self) -> None:
        ticked = _idle(replace(self._ticked, timing=None), {(name, tick) for name, tick, _, _ in self._facts})
        stepped = _idle(self._stepwise, {(name, step) for _, _, name, step in self._facts if name})
        for register, tick, signal, step in self._facts:
            if ticked[register, tick] != (stepped[signal, step] if signal else 0):
                raise ProofError("the network does not start as its source does")


def _computes(unit: Unit, wanted: Unit | None) -> bool:
    """Whether it is the wanted unit, or copies the signal of its own name from an earlier tick."""
    is_copy = unit.weights.keys() == {unit.name} and 0 < unit.threshold <= unit.weights[unit.name]
    return is_copy or unit == wanted


def _idle(network: Network, wanted: set[tuple[str, int]]) -> dict[tuple[str, int], int]:
    """Each signal's value on its step, while all inputs stay 0."""
    columns = {name: k for k, name in enumerate({name for name, _ in wanted})}
    steps = 1 + max((step for _, step in wanted), default=-1)
    values = network.simulate(np.zeros((steps, len(network.inputs)), np.int8), list(columns))
    return {(name, step): int(values[step, columns[name]]) for name, step in wanted}
