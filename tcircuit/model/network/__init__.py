"""The answer: a network of threshold units with integer weights, in which every loop passes through a register."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from tcircuit.errors import InputError
from tcircuit.model.buses import Port, as_numbers, buses, whole_ports
from tcircuit.model.certificate import Certificate
from tcircuit.model.network.checks import (
    bits_given,
    check_names,
    check_ports,
    check_wiring,
    own_clock,
    own_numbers,
    own_port,
    own_register,
    own_timing,
    own_unit,
)
from tcircuit.model.network.parts import MOST_TICKS, Activation, Output, Provenance, Show, Size, Unit, listed
from tcircuit.model.numbers import Numbers
from tcircuit.model.state import Clock, Latch, Register, Timing, suffixed

if TYPE_CHECKING:
    from os import PathLike

    import networkx as nx
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

    from tcircuit.model.state.simulation import Simulator

__all__ = ["MOST_TICKS", "Activation", "Network", "Output", "Provenance", "Show", "Size", "Unit", "listed"]


@dataclass(frozen=True, repr=False)
class Network:
    """Names of inputs, registers and units are unique, and a unit comes after every unit that it reads."""

    inputs: tuple[str, ...]
    units: tuple[Unit, ...]
    outputs: tuple[Output, ...]
    provenance: Provenance | None = field(default=None, compare=False)
    ports: tuple[Port, ...] = field(default=(), compare=False)  # as the source declared them, if it did
    certificate: Certificate | None = field(default=None, compare=False)  # of the proof, if it was just compiled
    registers: tuple[Register[str], ...] = ()
    timing: Timing | None = None  # if a step of the source takes several ticks of the registers, or ends late
    clock: Clock | None = field(default=None, compare=False)  # the source's, if it had one
    compiler: Mapping[str, Any] | None = field(default=None, compare=False)  # the version and options that made it
    numbers: Mapping[str, Numbers] = field(default_factory=dict, compare=False)  # by unit, if typed or learned
    latches: tuple[Latch, ...] = field(default=(), compare=False)  # the registers that were cut, if this is a core

    def __post_init__(self) -> None:
        try:
            inputs = tuple(self.inputs)
            units = tuple(own_unit(*unit) for unit in self.units)
            outputs = tuple(Output(*output) for output in self.outputs)
            ports = tuple(own_port(*port) for port in self.ports)
            registers = tuple(own_register(*register) for register in self.registers)
            timing, clock = self.timing and own_timing(*self.timing), self.clock and own_clock(*self.clock)
        except (TypeError, ValueError):
            raise InputError(
                "a network takes input names, units as (name, {source: weight}, threshold), "
                "outputs as (name, source) and any ports as (name, direction, range, signed), "
                "registers as (name, next, initial), timing as (period, latency) and clock as (name, edge)"
            ) from None
        check_wiring(inputs, registers, units, outputs)
        if clock:
            check_names([*inputs, clock.name], "inputs and the clock")
        check_ports(ports, (*inputs, clock.name) if clock else inputs, outputs)
        vars(self).update(inputs=inputs, units=units, outputs=outputs, ports=ports)
        vars(self).update(registers=registers, timing=timing, clock=clock, numbers=own_numbers(self.numbers, units))

    def __repr__(self) -> str:
        state = [(len(self.registers), "register")] if self.registers else []
        counts = (len(self.inputs), "input"), *state, (self.size.units, "unit"), (len(self.outputs), "output")
        figures = ", ".join(f"{count:,} {noun}{'s' * (count != 1)}" for count, noun in counts)
        return f"<Network: {figures}, depth {self.size.depth:,}>"

    def __hash__(self) -> int:
        return hash((self.inputs, len(self.units), self.outputs))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(getattr(self, own.name) for own in fields(self))  # without what is cached

    def __call__(self, /, **inputs: int) -> dict[str, int]:
        """The outputs on one row, by bit. A bus takes a number, or its bits as in `**{"a[0]": 1}`."""
        self._refuse_state()
        values = bits_given(inputs, self.inputs, self._input_buses)
        for name, weights, threshold in self.units:
            values[name] = sum(weight for source, weight in weights.items() if values[source]) >= threshold
        return {name: 1 if values[source] else 0 for name, source in self.outputs}

    def words(self, /, **inputs: int) -> dict[str, int]:
        """The outputs on one row, with a number for each bus."""
        bits = self(**inputs)
        return as_numbers(bits, buses(list(bits), "output", self.ports))

    @cached_property
    def _input_buses(self) -> dict[str, Port]:
        return {bus.name: bus for bus in buses(self.inputs, "input", self.ports)}

    def evaluate(self, rows: ArrayLike, signals: Sequence[str] | None = None) -> NDArray[np.int8]:
        """The outputs, as 0 and 1, for an array of 0 and 1 with one row per example and one column per input.

        With `signals`, the columns returned are the values of those inputs and units instead.
        """
        from tcircuit.model.evaluation import evaluate

        self._refuse_state()
        return evaluate(self, rows, [source for _, source in self.outputs] if signals is None else signals)

    def simulate(
        self, steps: ArrayLike, signals: Sequence[str] | None = None, state: ArrayLike | None = None
    ) -> NDArray[np.int8]:
        """A row of outputs for each row of inputs, taken as one step after another.

        `signals` is as in `evaluate`. `state` has a value for each register, in place of its initial one.
        With a `timing`, each row is held for the period, and the outputs are read after the latency.
        """
        return self._simulator.run(steps, [s for _, s in self.outputs] if signals is None else signals, state)

    @cached_property
    def _simulator(self) -> Simulator:
        from tcircuit.model.state.simulation import Simulator

        return Simulator(self)

    def _refuse_state(self) -> None:
        if self.registers:
            raise InputError("this network has registers: use network.simulate(steps), or network.core for one step")

    @property
    def core(self) -> Network:
        """One step as a network: the registers are the last inputs, and their next values the last outputs."""
        if not (self.registers or self.timing or self.clock):
            return self
        names, outputs = [register.name for register in self.registers], [output.name for output in self.outputs]
        following = suffixed(names, "_next", [*self.inputs, *names, *outputs])
        return Network(
            (*self.inputs, *names),
            self.units,
            (*self.outputs, *map(Output, following, (register.next for register in self.registers))),
            ports=whole_ports(self.ports, self.inputs, outputs),
            numbers=self.numbers,
            latches=tuple(Latch(name, initial, self.clock) for name, _, initial in self.registers),
        )

    def with_core(self, core: Network) -> Network:
        """This network round another core, which has the same ports. Nothing is claimed for the result."""
        count = len(self.outputs)
        nexts = zip(self.registers, core.outputs[count:], strict=True)
        registers = tuple(register._replace(next=source) for register, (_, source) in nexts)
        parts: dict[str, Any] = {"units": core.units, "outputs": core.outputs[:count], "registers": registers}
        return replace(self, provenance=None, certificate=None, compiler=None, numbers=core.numbers, **parts)

    @cached_property
    def layers(self) -> Mapping[str, int]:
        """Each signal's layer: 0 for inputs, registers and constants, else one more than its deepest source."""
        layers = dict.fromkeys([*self.inputs, *(register.name for register in self.registers)], 0)
        for unit in self.units:
            layers[unit.name] = max(map(layers.__getitem__, unit.weights), default=-1) + 1
        return layers

    @cached_property
    def size(self) -> Size:
        gates = [(weights, threshold) for _, weights, threshold in self.units if weights]
        return Size.of(gates, max(self.layers.values(), default=0))

    @property
    def graph(self) -> nx.DiGraph[str]:
        """A new graph, yours to change: `weight` on edges, `threshold` on units, `initial` on registers."""
        from tcircuit.model.graph import to_graph

        return to_graph(self)

    @staticmethod
    def from_graph(graph: nx.DiGraph[Any]) -> Network:
        """The network of a graph. Nodes with a `threshold` are units, with an `initial` registers, and else inputs.

        `graph.graph["outputs"]` maps each output's name to its node. Without it, the outputs are whatever is unread.
        """
        from tcircuit.model.graph import from_graph

        return from_graph(graph)

    def cone(self, *outputs: str) -> Network:
        """The part of the network that the named outputs read, on this step or an earlier one."""
        from tcircuit.model.order import fanin_cone

        sources = dict(self.outputs)
        if unknown := [name for name in outputs if name not in sources]:
            raise InputError(f"the network has no output {listed(unknown)}; it has {listed(sources)}")
        reads: dict[str, Iterable[str]] = {name: [source] for name, source, _ in self.registers}
        reads |= {unit.name: unit.weights for unit in self.units}
        wanted, live = set(outputs), fanin_cone((sources[name] for name in outputs), lambda name: reads.get(name, ()))
        inputs = tuple(name for name in self.inputs if name in live)
        return Network(
            inputs,
            tuple(unit for unit in self.units if unit.name in live),
            tuple(output for output in self.outputs if output.name in wanted),
            ports=whole_ports(self.ports, (*inputs, self.clock.name) if self.clock else inputs, wanted),
            registers=tuple(register for register in self.registers if register.name in live),
            timing=self.timing,
            clock=self.clock,
            numbers=self.numbers,
        )

    def trimmed(self) -> Network:
        """The network without the units and registers that no output needs."""
        part = self.cone(*(output.name for output in self.outputs))
        return replace(
            self, units=part.units, registers=part.registers, provenance=None, certificate=None, compiler=None
        )

    def save(
        self,
        *paths: str | PathLike[str],
        only: str | Sequence[str] | None = None,
        show: Show = "bias",
        bipolar: bool = False,
        activation: Activation = "step",
        sums: bool = False,
    ) -> list[str]:
        """Write each file in the format of its extension, all of them or none. Returns notes on what was written."""
        from tcircuit import write

        return write.save_all(self, paths, write.WriteOptions(only, show, bipolar, activation, sums))

    def _repr_svg_(self) -> str | None:
        """The diagram, for Jupyter, which shows the repr instead when there is too much to draw."""
        from tcircuit import write

        return write.picture(self)
