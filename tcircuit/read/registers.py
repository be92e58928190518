"""From a netlist that is cut at its flip-flops to a circuit with registers, if one clock edge steps them all."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tcircuit.errors import InputError
from tcircuit.model.buses import Port, buses
from tcircuit.model.circuit import FALSE, TRUE, Circuit, Gate
from tcircuit.model.order import fanin_cone
from tcircuit.model.state import Clock, Latch
from tcircuit.read.file import quoted
from tcircuit.read.ports import renumbered

GLOBAL = Clock("")  # the clock of a netlist that names none
DERIVED = -1  # in place of the literal of a clock that comes from gates or from a register
_OPPOSITE = {"rising": Clock("", "falling"), "falling": GLOBAL, "high": Clock("", "low"), "low": Clock("", "high")}
IS_LATCH = "is a latch, which is level-sensitive and takes no steps; assign it on every path, or on a clock edge"


class Storage(NamedTuple):
    """A flip-flop or a latch."""

    name: str
    initial: int | None = None
    clock: Clock = GLOBAL  # named after the net at its pin
    literal: int | None = None  # of that net, if the netlist gives it a value
    is_asynchronous: bool = False  # whether it has a reset, set or load that does not wait for the clock


def with_state(
    core: Circuit, cells: Sequence[Storage], is_cut: bool, error: Callable[[str, int], InputError]
) -> Circuit:
    """`core` has the cells as its last inputs and outputs. `error` places a cause at the cell with some number."""
    if not cells:
        return core
    first = core.first_gate - len(cells)  # the node of the first cell
    cells = [_traced(core, cell, first) for cell in cells]
    if is_cut:
        latches = (Latch(c.name, c.initial, None if c.clock == GLOBAL else c.clock, c.is_asynchronous) for c in cells)
        return replace(core, latches=tuple(latches))
    circuit = core.with_registers([cell.initial or 0 for cell in cells])
    is_read = _read_nodes(circuit)
    live = {k: cell for k, cell in enumerate(cells) if is_read[first + k]}
    model = next(iter(live.values()), Storage(""))
    for k, cell in live.items():
        if cause := _fault(cell, model, is_read):
            raise error(or_cut(cause), k)
    notes = []
    if unset := [cell.name for cell in live.values() if cell.initial is None]:
        others = f" and {len(unset) - 1:,} more, so they start" if unset[1:] else ", so it starts"
        notes.append(f"no initial value is given for the register {quoted(unset[0])}{others} at 0")
    if unknown := [cell.name for k, cell in live.items() if core.dont_cares[len(circuit.outputs) + k]]:
        notes.append(f"an x that is stored in a register such as {quoted(unknown[0])} is taken as 0")
    if prompt := next((cell.name for cell in live.values() if cell.is_asynchronous), None):
        effect = "is stored only at a clock edge, in exports too, so hold it across one"
        notes.append(f"the asynchronous reset of a register such as {quoted(prompt)} {effect}")
    clock = model.clock if model.clock.name else None
    is_read[:first] = True
    if model.literal:
        is_read[model.literal >> 1] = False
        circuit = replace(circuit, ports=circuit.ports or _declared(circuit.inputs))
    return replace(_only(circuit, is_read), clock=clock, notes=(*circuit.notes, *notes))


def or_cut(cause: str) -> str:
    return f"{cause}, or give --cut-latches, which turns each latch and flip-flop into an input and an output"


def _traced(core: Circuit, cell: Storage, first: int) -> Storage:
    """The cell with the input that reaches its clock pin through inverters, if one does."""
    if (literal := cell.literal or 0) < 2:
        return cell
    while (gate := (literal >> 1) - core.first_gate) >= 0 and core.kinds[gate] == Gate.NOT:
        literal = int(core.fanins[core.starts[gate]]) ^ literal & 1 ^ 1
    if not 0 < literal >> 1 < first:
        return cell._replace(literal=DERIVED)
    clock = _OPPOSITE[cell.clock.edge] if literal & 1 else cell.clock
    return cell._replace(clock=clock._replace(name=core.inputs[(literal >> 1) - 1]), literal=literal)


def _fault(cell: Storage, model: Storage, is_read: NDArray[np.bool_]) -> str | None:
    """Why a cell does not step together with `model`, and the cure."""
    name, clock = quoted(cell.name), _spelled(cell.clock)
    if cell.clock.edge in ("high", "low"):
        return f"{name} {IS_LATCH}"
    if cell.literal == DERIVED:
        return f"{name} has a gated or derived clock, {clock}; clock it by an input, with an enable"
    if cell.literal in (FALSE, TRUE):
        return f"{clock}, the clock of {name}, is constant or never driven; connect it to an input"
    if cell.clock.name != model.clock.name:
        pairs = f"{_spelled(model.clock)} for {quoted(model.name)} and {clock} for {name}"
        return f"the design has several clocks: {pairs}; use one clock, with enables"
    if cell.clock != model.clock:
        pairs = f"{model.clock.edge} for {quoted(model.name)} and {cell.clock.edge} for {name}"
        return f"the design uses both edges of {clock}: {pairs}; use one edge"
    if cell.literal and is_read[cell.literal >> 1]:
        return f"the clock {clock} is also used as data, but has no value within a step; let it only clock registers"
    return None


def _spelled(clock: Clock) -> str:
    return quoted(clock.name) if clock.name else "the global clock"


def _read_nodes(circuit: Circuit) -> NDArray[np.bool_]:
    """By node, whether an output or a kept signal depends on it, on the same step or a later one."""
    nexts = np.array([register.next for register in circuit.registers], np.int32)
    reads = (np.concatenate([nexts, circuit.fanins]) >> 1).data
    starts = np.concatenate([[0] * (1 + len(circuit.inputs)), np.arange(len(nexts)), circuit.starts + len(nexts)]).data
    roots = (literal >> 1 for literal in (*circuit.drivers, *circuit.dont_cares, *circuit.signals.values()))
    is_read = np.zeros(len(starts) - 1, np.bool_)
    is_read[list(fanin_cone(roots, lambda node: reads[starts[node] : starts[node + 1]]))] = True
    return is_read


def _only(circuit: Circuit, is_kept: NDArray[np.bool_]) -> Circuit:
    """Without the other nodes, which none of these reads. The circuit has no threshold gates."""
    counts, gates = np.diff(circuit.starts), is_kept[circuit.first_gate :]
    smaller = replace(
        circuit,
        inputs=tuple(name for node, name in enumerate(circuit.inputs, 1) if is_kept[node]),
        registers=tuple(r for node, r in enumerate(circuit.registers, 1 + len(circuit.inputs)) if is_kept[node]),
        kinds=circuit.kinds[gates],
        starts=np.concatenate([[0], counts[gates].cumsum()]),
        fanins=circuit.fanins[np.repeat(gates, counts)],
        names={node: name for node, name in circuit.names.items() if is_kept[node]},
    )
    return renumbered(smaller, is_kept.cumsum() - 1)


def _declared(inputs: Sequence[str]) -> tuple[Port, ...]:
    """The inputs as ports, which is how a clock keeps its place among them."""
    place = {name: k for k, name in enumerate(inputs)}
    whole = (bus for bus in buses(inputs, "input") if list(inputs[place[bus.bits[0]] :][: bus.width]) == bus.bits)
    owners = {bit: bus for bus in whole if bus.width > 1 for bit in bus.bits}
    return tuple(dict.fromkeys(owners.get(name) or Port(name, "input") for name in inputs))
