"""Gates joined by named nets, in any order: what BLIF, .bench and .th have in common.

Nets are numbered as they are first named. A gate's `logic` is whatever its format needs to build it later.
"""

from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from tcircuit import progress
from tcircuit.model.buses import overlaps
from tcircuit.model.circuit import FALSE, TRUE, Circuit, CircuitBuilder, Gate, remapped
from tcircuit.model.order import LoopError, needed, topological
from tcircuit.model.state import suffixed
from tcircuit.read import ReadOptions, limits
from tcircuit.read.file import File, describe_loop, quoted
from tcircuit.read.registers import Storage, with_state

L = TypeVar("L")
Logic = Callable[[CircuitBuilder, list[int]], int]  # from the literals that a gate reads to its own

_UNDRIVEN, _SOURCE = -2, -1


class Latch(NamedTuple):
    cell: Storage
    data: int
    state: int
    line: int
    control: int | None  # the clock's net


class Nets(dict[str, int]):
    """Numbers by name. Looking up a new name makes a net."""

    def __init__(self) -> None:
        self.names: list[str] = []  # by number; those of subcircuits may repeat, and cannot be looked up

    def __missing__(self, name: str) -> int:
        net = self[name] = len(self.names)
        self.names.append(name)
        return net


class NamedNetlist(Generic[L]):
    def __init__(self, file: File) -> None:
        self.file = file
        self.nets = Nets()
        self.inputs: dict[int, int] = {}  # the line that declares each net
        self.outputs: dict[int, int] = {}
        self.latches: list[Latch] = []
        self.notes: list[str] = []
        self.logic: list[L] = []
        self.driven, self.lines, self.starts, self.fanins = array("i"), array("i"), array("q", [0]), array("i")

    def add_inputs(self, names: Sequence[str], line: int) -> None:
        self.file.check(len(self.inputs) + len(names), limits.PORTS, "inputs", line)
        for name in names:
            if (net := self.nets[name]) in self.inputs:
                raise self.file.error(f"{quoted(name)} is already an input, on line {self.inputs[net]}", line)
            self.inputs[net] = line

    def add_outputs(self, names: Sequence[str], line: int) -> None:
        self.file.check(len(self.outputs) + len(names), limits.PORTS, "outputs", line)
        for name in names:
            if (net := self.nets[name]) in self.outputs:
                self.notes.append(f"line {line}: {quoted(name)} is listed as an output again, and is kept once")
            self.outputs.setdefault(net, line)

    def add_gate(self, name: str, fanins: Iterable[str], logic: L, line: int) -> None:
        self.fanins.extend(map(self.nets.__getitem__, fanins))
        self.starts.append(len(self.fanins))
        self.driven.append(self.nets[name])
        self.logic.append(logic)
        self.lines.append(line)

    def add_latch(self, cell: Storage, data: str, line: int, state: str = "") -> None:
        """`state` is the net that holds its value, if that is not the net of its name."""
        control = self.nets[cell.clock.name] if cell.clock.name else None
        self.latches.append(Latch(cell, self.nets[data], self.nets[state or cell.name], line, control))

    def undriven(self) -> list[int]:
        return np.flatnonzero(self._drivers() == _UNDRIVEN).tolist()

    def ordered(self, also_needed: Iterable[int] = ()) -> Iterator[tuple[int, L, Sequence[int]]]:
        """Each gate's net, logic and fanin nets, after those that it reads. Refuses every fault of wiring.

        A net may be undriven only if no output, latch or net of `also_needed` depends on it.
        """
        self.file.check(len(self.logic), limits.GATES, "gates")
        self.file.check(len(self.fanins), limits.WIRES, "wires")
        names, drivers = self.nets.names, self._drivers()
        starts, sources = np.array(self.starts), drivers[np.array(self.fanins)]
        try:
            order = topological(starts, sources)
        except LoopError as loop:
            cause = describe_loop([names[self.driven[gate]] for gate in loop.gates])
            raise self.file.error(cause, self.lines[loop.gates[0]]) from None
        if len(wires := np.flatnonzero(sources == _UNDRIVEN)):
            roots = drivers[[*self.outputs, *(latch.data for latch in self.latches), *also_needed]]
            is_needed, readers = needed(roots, starts, sources), np.searchsorted(starts, wires, "right") - 1
            first = int(np.argmax(is_needed[readers]))  # of those that matter, if any do
            cause, line = self._undriven_fault(self.fanins[wires[first]], self.lines[readers[first]])
            if is_needed[readers[first]]:
                raise self.file.error(cause, line)
            self.notes.append(f"line {line}: {cause}; the gates that feed no output are left out")
            order = [gate for gate in order if is_needed[gate]]
        for latch in self.latches:
            if drivers[latch.data] == _UNDRIVEN:
                raise self.file.error(*self._undriven_fault(latch.data, latch.line))
        for net, line in self.outputs.items():
            if drivers[net] == _UNDRIVEN:
                raise self.file.error(f"output {quoted(names[net])} is never driven", line)
        for done, g in enumerate(order):
            if not done & 0xFFFF:
                progress.advance("connecting", done, len(order))
            yield self.driven[g], self.logic[g], self.fanins[self.starts[g] : self.starts[g + 1]]

    def _undriven_fault(self, net: int, line: int) -> tuple[str, int]:
        """The cause and line to report, for a net that is read on this line."""
        return f"{quoted(self.nets.names[net])} is read but never driven", line

    def _drivers(self) -> NDArray[np.int64]:
        """By net, the gate that drives it."""
        nets = np.array([*self.inputs, *(latch.state for latch in self.latches)], np.int64)
        every = np.concatenate([nets, np.array(self.driven)])
        if len(shared := np.flatnonzero(np.bincount(every) > 1)):
            lines = np.array([*self.inputs.values(), *(latch.line for latch in self.latches), *self.lines])
            first, second = sorted(lines[every == shared[0]].tolist())[:2]
            name = quoted(self.nets.names[shared[0]])
            fault = "is both an input and driven here" if shared[0] in self.inputs else "has two drivers"
            raise self.file.error(f"{name} {fault}; see also line {first}", second)
        drivers = np.full(len(self.nets.names), _UNDRIVEN)
        drivers[nets] = _SOURCE
        drivers[np.array(self.driven)] = np.arange(len(self.driven))
        return drivers


def to_circuit(
    netlist: NamedNetlist[Logic], options: ReadOptions, dont_cares: Mapping[int, int] | None = None
) -> Circuit:
    """`dont_cares` has a net for an output's net."""
    file, names, latches, cut_latches = netlist.file, netlist.nets.names, netlist.latches, options.cut_latches
    kept = {name: net for name, net in netlist.nets.items() if overlaps(name, options.keep)} if options.keep else {}
    file.check(max(len(netlist.inputs), len(netlist.outputs)) + len(latches), limits.PORTS, "ports and latches")
    inputs, outputs = ([names[net] for net in nets] for nets in (netlist.inputs, netlist.outputs))
    states = [latch.cell.name for latch in latches]
    builder = CircuitBuilder(inputs + states)
    literals = [0] * len(names)
    for node, net in enumerate([*netlist.inputs, *(latch.state for latch in latches)], 1):
        literals[net] = 2 * node
    named, newest, most = len(netlist.nets), 2 * len(builder.inputs) + 1, 2 * limits.GATES
    otherwise: dict[int, int] = {}  # for each net that UNKNOWN reaches, its literal with a 1 in that place
    controls = {latch.control for latch in latches if latch.control is not None}
    if controls:  # one that nothing drives is a clock from outside
        controls.difference_update(netlist.undriven())
    needed = [*(dont_cares or {}).values(), *(() if cut_latches else controls), *kept.values()]
    if undriven := set(kept.values()).intersection(netlist.undriven() if kept else ()):
        raise file.error(f"{quoted(names[min(undriven)])} cannot be kept, since it is never driven")
    for net, logic, fanins in netlist.ordered(needed):
        literal = literals[net] = logic(builder, [literals[fanin] for fanin in fanins])
        if literal > newest:
            newest = literal | 1
            if newest > most:  # a cover or a LUT is many gates
                file.check(len(builder), limits.GATES, "gates")
            if net < named and not literal & 1 and " " not in names[net]:
                builder.names[literal >> 1] = names[net]
        if logic is UNKNOWN:
            otherwise[net] = TRUE
        elif otherwise and not otherwise.keys().isdisjoint(fanins):
            otherwise[net] = logic(builder, [otherwise.get(fanin, literals[fanin]) for fanin in fanins])
    builder.signals = {name: literals[net] for name, net in kept.items()}
    outputs += suffixed(states, "_next", inputs + states + outputs)
    nets = dict(zip(outputs, [*netlist.outputs, *(latch.data for latch in latches)], strict=True))
    free = {names[output]: literals[net] for output, net in (dont_cares or {}).items()}
    # Three-valued simulation would be cheaper, but it opens rows that a cover written as minterms does specify.
    for name, net in nets.items():
        if net in otherwise:
            depends = builder.gate(Gate.XOR, [literals[net], otherwise[net]])
            free[name] = builder.any_of([literal for literal in (depends, free.get(name, FALSE)) if literal != FALSE])
    core = builder.build(((name, literals[net]) for name, net in nets.items()), free, notes=netlist.notes[:10])
    cells = [
        cell._replace(literal=literals[net]) if net is not None and net in controls else cell
        for cell, *_, net in latches
    ]
    return with_state(core, cells, cut_latches, lambda cause, k: file.error(cause, latches[k].line))


class Cover:
    """The logic of a sum of products, which is 0 instead of 1 on its cubes when `value` is false."""

    __slots__ = ("cubes", "value")

    def __init__(self, patterns: Iterable[str], value: bool = True) -> None:
        self.cubes = [array("i", [2 * k + (c == "0") for k, c in enumerate(p) if c != "-"]) for p in patterns]
        self.value = value

    def __call__(self, builder: CircuitBuilder, fanins: list[int]) -> int:
        cubes = [remapped(cube, fanins) for cube in self.cubes]
        if not cubes or not all(cubes):
            return int(bool(cubes) == self.value)
        if len(cubes) > 1:
            return builder.gate(Gate.OR if self.value else Gate.NOR, [builder.all_of(cube) for cube in cubes])
        if len(cubes[0]) > 1:
            return builder.gate(Gate.AND if self.value else Gate.NAND, cubes[0])
        k = self.cubes[0][0]
        return builder.gate(Gate.NOT, [fanins[k >> 1]]) if k & 1 == self.value else fanins[k >> 1]


BUFFER = Cover(["1"])
UNKNOWN = Cover([])  # an x: it is built as 0, and an output is a don't-care wherever a 1 would change it
