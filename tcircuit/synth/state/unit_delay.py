"""A network as McCulloch and Pitts's paper and spiking chips run it: every unit reads what fired on the tick before.

The source's own registers become part of the delay between units. So a unit that fires late must give their initial
values itself, on the ticks that stand for steps before 0. Where it would not, a pulse at the start corrects its sum.
"""

from collections.abc import Container, Iterable
from dataclasses import replace

import numpy as np

from tcircuit import progress
from tcircuit.errors import LimitError
from tcircuit.model.layering import MAX_COPIES
from tcircuit.model.names import fresh
from tcircuit.model.network import MOST_TICKS, Network, Output, Unit
from tcircuit.model.state import Register, suffixed, with_suffix
from tcircuit.prove.checker.ticks import START_UP, delayed_signals
from tcircuit.synth.objective import Objective
from tcircuit.synth.state.schedule import Schedule, schedule
from tcircuit.units.tolerance import least_or_weight


def with_unit_delay(network: Network, objective: Objective) -> tuple[Network, Network, tuple[tuple[int, int], ...]]:
    """The network in ticks and, for `prove.checker.ticks`, the equal network that it follows and its schedule."""
    progress.advance("scheduling the units")
    copy_weight, early, may_copy = least_or_weight(objective.tolerance), list[str](), True
    whole = _with_delay_lines(network, copy_weight)
    while True:
        origins = delayed_signals(live := whole.trimmed())
        _check_size(planned := schedule(live, origins, early))
        past = _Past(live, origins, planned)
        if not (unfit := {u.name for u in live.units if not _fits(u, past.pulses.get(u.name, {}).values(), objective)}):
            break
        # Where the limits leave a unit no room for its pulses, copies take them, and a pipeline keeps its period.
        # Failing that it fires early, where it needs none, and the period grows.
        if may_copy and planned.timing.period == 1:
            apart = {name for name, (origin, lag) in origins.items() if lag and origin in unfit}
            whole, may_copy = _with_delay_lines(whole, copy_weight, apart), False
        else:
            early += sorted(unfit)
    builder, numbers = _Builder(live, origins, planned, past, copy_weight), {s: k for k, s in enumerate(whole.layers)}
    return builder.network(), whole, tuple((numbers.get(name, START_UP), tick) for name, tick in builder.claims)


def _with_delay_lines(network: Network, copy_weight: int, apart: Container[str] = ()) -> Network:
    """An equal network, with copy units where they are needed for every register to be one place on a line of delays.

    Such a line starts at an input or a unit, and does not branch. Each register that is to be `apart` begins one.
    No output is left a bare input.
    """
    taken, units = {*network.layers, *dict(network.outputs)}, list(network.units)

    def copied(source: str) -> str:
        units.append(Unit(fresh(with_suffix(source, "_copy"), taken), {source: copy_weight}, 1))
        return units[-1].name

    on_lines, readers = set(delayed_signals(network)), {source: name for name, source, _ in network.registers}
    registers = []
    for name, source, initial in network.registers:
        registers.append(Register(name, copied(source) if name in apart or name not in on_lines else source, initial))
        while name and name not in on_lines:
            on_lines.add(name)
            name = readers.get(name, "")
    inputs = set(network.inputs)
    copies = {source: copied(source) for source in dict.fromkeys(s for _, s in network.outputs) if source in inputs}
    outputs = tuple(Output(name, copies.get(source, source)) for name, source in network.outputs)
    return replace(network, units=tuple(units), outputs=outputs, registers=tuple(registers))


def _check_size(planned: Schedule) -> None:
    if (copies := sum(len(ticks) - 1 for ticks in planned.ticks.values())) > MAX_COPIES:
        raise LimitError(f"one tick for each unit takes {copies:,} copy units, and the limit is {MAX_COPIES:,}")
    if max(planned.timing) > MOST_TICKS:
        raise LimitError(f"with one tick for each unit, a step takes more ticks than the limit of {MOST_TICKS:,}")


def _fits(unit: Unit, pulses: Iterable[int], objective: Objective) -> bool:
    weights = [*unit.weights.values(), *pulses]
    return len(weights) == len(unit.weights) or (
        objective.fanin_limit(len(weights)) == len(weights)
        and all(objective.weight_limit(abs(weight)) == abs(weight) for weight in weights)
        and objective.tolerates(weights, unit.threshold)
    )


class _Past:
    """The values of inputs and units on the steps that no input has reached by the first tick of the run."""

    def __init__(self, network: Network, origins: dict[str, tuple[str, int]], planned: Schedule) -> None:
        period, firsts = planned.timing.period, {name: ticks.start for name, ticks in planned.ticks.items()}
        steps = 1 + max(0, -min(firsts.values(), default=0) // period)
        idle = network.simulate(np.zeros((steps, len(network.inputs)), np.int8), list(firsts))
        self._idle = dict(zip(firsts, idle.T.tolist(), strict=True))
        self._before = {(origins[name][0], -origins[name][1]): initial for name, _, initial in network.registers}
        self.pulses: dict[str, dict[int, int]] = {}  # by unit and tick, the weight that corrects its sum
        late = max((firsts[name] for name, _ in self._before), default=0) - period
        firings = [(t, unit) for unit in network.units for t in range(firsts[unit.name] % period, late + 1, period)]
        for tick, (name, weights, threshold) in sorted(firings, key=lambda firing: firing[0]):
            if (step := (tick - firsts[name]) // period) < 0:
                total = sum(w * self.value(origins[s][0], step - origins[s][1]) for s, w in weights.items())
                if (wanted := self._before.setdefault((name, step), int(total >= threshold))) != (total >= threshold):
                    self.pulses.setdefault(name, {})[tick] = threshold - total - (not wanted)

    def value(self, name: str, step: int) -> int:
        """Where the source does not say, the past is taken to be like step 0 with no input on. That needs no pulse if
        the source is at rest in its initial state.
        """
        return self._before.get((name, step), self._idle[name][max(step, 0)])


class _Builder:
    def __init__(
        self, network: Network, origins: dict[str, tuple[str, int]], planned: Schedule, past: _Past, copy_weight: int
    ) -> None:
        self._source, self._origins, self._past, self._copy_weight = network, origins, past, copy_weight
        self._timing, self._ticks, self._inputs = planned.timing, planned.ticks, set(network.inputs)
        self._taken = {*network.layers, *dict(network.outputs)}
        self._units: list[Unit] = []
        self._registers: list[Register[str]] = []
        self.claims: list[tuple[str, int]] = []  # by unit: its signal, or "" in the start-up, and its tick
        # An output's name goes to the register that it is read from, and so not to a unit.
        own = [unit.name for unit in network.units]
        clashing = [name for name, _ in network.outputs if name in self._ticks and name not in self._inputs]
        self._names = dict(zip(own + clashing, own + suffixed(clashing, "_next", self._taken), strict=True))
        self._taken.update(self._names.values())
        self._held = {
            self._place(source, self._timing.latency): name
            for name, source in reversed(network.outputs)
            if name not in self._inputs
        }
        self._firing: dict[tuple[str, int], str] = {}
        for signal, ticks in self._ticks.items():
            # `x_r2` holds x as it was two ticks ago, and `x_c2` is the copy unit that feeds it.
            for age, tick in enumerate(ticks[signal in self._inputs :], 1):
                is_copy = tick != ticks.start
                self._firing[signal, tick] = self._fresh(signal, f"_c{age}") if is_copy else self._names[signal]
                self._held[signal, tick] = self._held.get((signal, tick)) or self._fresh(signal, f"_r{age}")

    def _fresh(self, signal: str, suffix: str) -> str:
        return fresh(with_suffix(signal, suffix), self._taken)

    def network(self) -> Network:
        pulses = self._start_up()
        units, period = {unit.name: unit for unit in self._source.units}, self._timing.period
        for (signal, tick), name in sorted(self._firing.items(), key=lambda firing: firing[0][1]):
            if tick == self._ticks[signal].start:
                _, weights, threshold = units[signal]
                read = {self._read(source, tick): weight for source, weight in weights.items()}
                read |= {pulses[moment]: weight for moment, weight in self._past.pulses.get(signal, {}).items()}
            else:
                read, threshold = {self._read(signal, tick): self._copy_weight}, 1
            step, remainder = divmod(-1 - tick, period)
            initial = 0 if remainder else self._past.value(signal, step)
            self._add(Unit(name, read, threshold), self._held[signal, tick], initial, (signal, tick))
        outputs = tuple(Output(name, self._read(source, self._timing.latency)) for name, source in self._source.outputs)
        state = tuple(self._registers)
        return Network(self._source.inputs, tuple(self._units), outputs, registers=state, timing=self._timing)

    def _start_up(self) -> list[str]:
        """By tick, a register that is 1 on that tick alone."""
        names: list[str] = []
        for tick in range(1 + max((max(ticks) for ticks in self._past.pulses.values()), default=-1)):
            unit = Unit(fresh(f"start_{tick}_next", self._taken), dict.fromkeys(names[-1:], self._copy_weight), 1)
            names.append(fresh(f"start_{tick}", self._taken))
            self._add(unit, names[-1], int(not tick), ("", 0))
        return names

    def _add(self, unit: Unit, register: str, initial: int, claim: tuple[str, int]) -> None:
        self._units.append(unit)
        self._registers.append(Register(register, unit.name, initial))
        self.claims.append(claim)

    def _place(self, source: str, tick: int) -> tuple[str, int]:
        """The signal and tick of the unit that gives a source's value just before `tick`."""
        origin, lag = self._origins[source]
        return origin, tick + lag * self._timing.period - 1

    def _read(self, source: str, tick: int) -> str:
        place = self._place(source, tick)
        return self._held.get(place, place[0])  # an input needs no copy while it is held
