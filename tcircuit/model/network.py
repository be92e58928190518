"""The answer: a network of threshold units with integer weights, in which every loop passes through a register."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from operator import index
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

from tcircuit.errors import InputError
from tcircuit.model.buses import Port, as_numbers, buses, whole_ports
from tcircuit.model.certificate import Certificate
from tcircuit.model.numbers import Exact, Numbers
from tcircuit.model.state import Clock, Latch, Register, Timing, suffixed

if TYPE_CHECKING:
    from os import PathLike

    import networkx as nx
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

    from tcircuit.model.state.simulation import Simulator

Show = Literal["bias", "threshold"]
Activation = Literal["step", "relu", "sigmoid", "tanh"]
MOST_TICKS = 1_000_000  # of a period or a latency


class Unit(NamedTuple):
    """Fires when the weighted sum of its 0/1 sources is at least `threshold`. With no weights it is a constant."""

    name: str
    weights: Mapping[str, int]
    threshold: int


class Output(NamedTuple):
    name: str
    source: str  # an input, a register or a unit


class Size(NamedTuple):
    """A network's figures. Constants are free; an inverter is a unit."""

    units: int
    depth: int
    wires: int
    max_fanin: int
    max_weight: int
    cost: int  # the sum over units of |threshold| + Σ|weight|

    @classmethod
    def of(cls, gates: Sequence[tuple[Mapping[Any, int], int]], depth: int) -> Self:
        """From the weights and threshold of every unit that is no constant."""
        fanins = [len(weights) for weights, _ in gates]
        sizes = [abs(weight) for weights, _ in gates for weight in weights.values()]
        cost = sum(sizes) + sum(abs(threshold) for _, threshold in gates)
        return cls(len(gates), depth, len(sizes), max(fanins, default=0), max(sizes, default=0), cost)


class Provenance(NamedTuple):
    """What the compiler knows about a network that it built."""

    shape: str
    fewest: bool  # true only when it is proved that no network of this shape, within the limits, has fewer units
    proof: str  # completes "Proved ...", as in "on all 4 rows"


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
            units = tuple(_own_unit(*unit) for unit in self.units)
            outputs = tuple(Output(*output) for output in self.outputs)
            ports = tuple(_own_port(*port) for port in self.ports)
            registers = tuple(_own_register(*register) for register in self.registers)
            timing, clock = self.timing and _own_timing(*self.timing), self.clock and _own_clock(*self.clock)
        except (TypeError, ValueError):
            raise InputError(
                "a network takes input names, units as (name, {source: weight}, threshold), "
                "outputs as (name, source) and any ports as (name, direction, range, signed), "
                "registers as (name, next, initial), timing as (period, latency) and clock as (name, edge)"
            ) from None
        _check_wiring(inputs, registers, units, outputs)
        if clock:
            _check_names([*inputs, clock.name], "inputs and the clock")
        _check_ports(ports, (*inputs, clock.name) if clock else inputs, outputs)
        vars(self).update(inputs=inputs, units=units, outputs=outputs, ports=ports)
        vars(self).update(registers=registers, timing=timing, clock=clock, numbers=_own_numbers(self.numbers, units))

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
        values = _bits_given(inputs, self.inputs, self._input_buses)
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


def listed(names: Iterable[object]) -> str:
    """The first few names, for a message."""
    every = list(names)
    rest = f" and {len(every) - 8:,} more" if len(every) > 8 else ""
    return ", ".join(map(repr, every[:8])) + rest or "none"


def _integer(value: Any) -> int | None:
    """The int that a number of any type equals, if there is one."""
    try:
        return int(value) if int(value) == value else None
    except (TypeError, ValueError, OverflowError):
        return None


def _bits_given(given: Mapping[str, Any], inputs: Sequence[str], words: Mapping[str, Port]) -> dict[str, int]:
    """The value of every input. A number must fit its bus as it is, or the answer would be to another question."""
    known, bits = set(inputs), dict[str, int]()
    for name, value in given.items():
        word = words.get(name) or Port(name, "input")
        if name not in words and name not in known:
            raise InputError(f"the network has no input {name!r}; it has {listed(_by_bus(inputs, words))}")
        if (number := _integer(value)) is None or not (word.holds(number) or (name in known and number == 1)):
            kind = f"{'a signed' if word.signed else 'an unsigned'} number of {word.width:,} bits"
            shown = hex(number)[:60] if number and number.bit_length() > 64 else repr(value)
            raise InputError(f"input {name!r} must be {'0 or 1' if name in known else kind}, not {shown}")
        if twice := [bit for bit in word.bits if bit in bits]:
            raise InputError(f"two values are given for {listed(twice)}")
        bits |= {bit: number >> k & 1 for k, bit in enumerate(word.bits)}
    if missing := [name for name in inputs if name not in bits]:
        raise InputError(f"no value is given for {listed(_by_bus(missing, words))}")
    return bits


def _by_bus(names: Sequence[str], words: Mapping[str, Port]) -> list[str]:
    """The names, with that of a bus in place of all its bits."""
    return list(as_numbers(dict.fromkeys(names, 0), whole_ports(words.values(), names, ())))


def _own_unit(name: str, weights: Mapping[str, Any], threshold: Any) -> Unit:
    """A unit that shares nothing with the caller and holds Python's own ints, since NumPy's overflow."""
    weights = dict(weights)
    if {type(threshold), *map(type, weights.values())} != {int}:
        for number in (*weights.values(), threshold):
            if _integer(number) is None:
                raise InputError(
                    f"unit {name!r} has {number!r} where an integer is needed; "
                    "multiplying its weights and threshold by one positive number does not change what it computes"
                )
        weights, threshold = {source: int(weight) for source, weight in weights.items()}, int(threshold)
    return Unit(name, weights, threshold)


def _own_numbers(given: Mapping[str, Numbers], units: Sequence[Unit]) -> dict[str, Numbers]:
    """Those that are still true of their units, each with its unit's sources. So no edit can leave stale numbers."""
    kept = {}
    for name, weights, threshold in units if given else ():
        if name in given and (own := given[name]).matches(weights, threshold):
            exact: dict[str, Exact] = {source: own.weights.get(source, 0) for source in weights}
            kept[name] = Numbers(exact, own.bias, own.strict, frozenset(own.bipolar).intersection(weights))
    return kept


def _own_register(name: str, source: str, initial: Any = 0) -> Register[str]:
    if _integer(initial) not in (0, 1):
        raise InputError(f"register {name!r} must start at 0 or 1, not {initial!r}")
    return Register(name, source, int(initial))


def _own_timing(period: Any, latency: Any) -> Timing:
    if not (1 <= index(period) <= MOST_TICKS and 0 <= index(latency) <= MOST_TICKS):
        raise InputError(f"the period must be from 1 to {MOST_TICKS:,} ticks, and the latency from 0 to as many")
    return Timing(index(period), index(latency))


def _own_clock(name: str, edge: Any = "rising") -> Clock:
    if edge not in ("rising", "falling"):
        raise InputError(f'the edge of the clock must be "rising" or "falling", not {edge!r}')
    return Clock(name, edge)


def _own_port(name: str, direction: Any, ends: Any = None, signed: Any = False) -> Port:
    if direction not in ("input", "output") or type(signed) is not bool:
        raise ValueError
    if ends is None:
        return Port(name, direction, None, signed)
    most, least = map(index, ends)
    return Port(name, direction, (most, least), signed)


def _check_ports(ports: Sequence[Port], inputs: Sequence[str], outputs: Sequence[Output]) -> None:
    for direction, names in (("input", inputs), ("output", (name for name, _ in outputs))) if ports else ():
        own, left = [port for port in ports if port.direction == direction], set(names)
        _check_names([port.name for port in own], f"{direction} ports")
        for port in own:
            if port.width > len(left) or not left.issuperset(port.bits):
                raise InputError(f"port {port.name!r} has bits that are not {direction}s, or are another port's")
            left.difference_update(port.bits)


def _check_wiring(
    inputs: Sequence[str], registers: Sequence[Register[str]], units: Sequence[Unit], outputs: Sequence[Output]
) -> None:
    sources = [*inputs, *(register.name for register in registers)]
    signals = [*sources, *(unit.name for unit in units)]
    _check_names(signals, "inputs, registers and units" if registers else "inputs and units")
    _check_names([output.name for output in outputs], "outputs")
    known, nothing = set(sources), "no input, register or unit" if registers else "neither an input nor a unit"
    for name, weights, _ in units:
        if not known.issuperset(weights):
            source = next(source for source in weights if source not in known)
            fault = "does not come before it" if source in signals else f"is {nothing}"
            raise InputError(f"unit {name!r} reads {source!r}, which {fault}")
        known.add(name)
    for kind, readers in (("output", outputs), ("register", registers)):
        for name, source, *_ in readers:
            if not isinstance(source, str) or source not in known:
                raise InputError(f"{kind} {name!r} comes from {source!r}, which is {nothing}")


def _check_names(names: Sequence[object], among: str) -> None:
    for name in names:
        # Half a surrogate pair is no character, and no file could hold it.
        if (
            not isinstance(name, str)
            or not name
            or (not name.isascii() and name.encode(errors="replace").decode() != name)
        ):
            raise InputError(f"{name!r} cannot be a name: names are text, and not empty")
    if len(set(names)) < len(names):
        raise InputError(f"the name {Counter(names).most_common(1)[0][0]!r} is used twice among the {among}")
