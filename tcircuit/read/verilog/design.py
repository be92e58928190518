"""An elaborated design: its ports, its registers, and the circuit that its outputs need.

An x that reaches an output is a don't-care there. A z, an undriven net or one with several drivers is refused if it
reaches an output.
"""

from collections.abc import Iterable
from functools import cached_property

from tcircuit.errors import InputError
from tcircuit.model.buses import Port
from tcircuit.model.circuit import Circuit
from tcircuit.model.names import fresh
from tcircuit.model.order import LoopError, depth_first, postorder
from tcircuit.model.state import suffixed
from tcircuit.read import limits
from tcircuit.read.file import describe_loop, quoted
from tcircuit.read.ports import check_unique
from tcircuit.read.verilog.bits import ZERO, BitGraph, Op, X, Z
from tcircuit.read.verilog.cells import lower
from tcircuit.read.verilog.gates import Gates, Ports
from tcircuit.read.verilog.latches import Latches
from tcircuit.read.verilog.module import Label, Module, Wire, plain_name
from tcircuit.read.verilog.sources import Sources


class Design:
    def __init__(self, module: Module, sources: Sources) -> None:
        self.ports, self.wires, self.labels, self.sources = module.ports, module.wires, module.labels, sources
        self.bits = BitGraph(sources.files[0], module.size)
        lower(self.bits, module.cells, sources)
        module.cells.clear()
        for name, node in self._ports("inout"):
            raise self._error(f"{quoted(name)} is an inout port; a network has only inputs and outputs", node)
        for name, node in self._ports("input"):
            if self.bits.ops[node] != Op.UNDRIVEN:
                raise self._error(f"{quoted(name)} is an input, but is driven inside the module", node)
            self.bits.drive(node, Op.INPUT)
        for node, value in module.initial.items():
            if self.bits.ops[node] == Op.UNDRIVEN:  # never assigned, so it stays as it starts
                self.bits.drive(node, Op.COPY, value)
        if not (outputs := self._ports("output")):
            raise sources.error("the top module has no outputs; if it is a test bench, choose another with --top")
        self.latches = Latches(self.bits, self.labels)
        self.order = self._order(outputs)

    def varies(self, nodes: Iterable[int]) -> bool:
        """Whether one of these nodes follows an input or a register."""
        cone = postorder(list(nodes), self.bits.reads.__getitem__)
        return any(self.bits.ops[node] in (Op.INPUT, Op.STATE) for node in cone)

    def needs(self, name: str | None) -> bool:
        """Whether an output depends on a signal of this name."""
        return any(node in self._needed for wire in self.wires_by_name.get(name, ()) for node in wire.nodes)

    @cached_property
    def wires_by_name(self) -> dict[str | None, list[Wire]]:
        wires: dict[str | None, list[Wire]] = {}
        for path, wire in self.wires.items():
            wires.setdefault(plain_name(path), []).append(wire)
        return wires

    @cached_property
    def _needed(self) -> set[int]:
        return set(self.order)

    def circuit(self, cut_latches: bool, two_state: str | None) -> Circuit:
        """`two_state` names a variable that cannot hold an x, if there is one. Yosys lets it, so no x may count."""
        inputs, outputs = self._ports("input"), self._ports("output")
        states = self._states(inputs) if cut_latches else []
        following = suffixed([name for name, _ in states], "_next", [name for name, _ in inputs + states + outputs])
        outputs += zip(following, (self.bits.next_states[node] for _, node in states), strict=True)
        return self._build(inputs + states, outputs, two_state)

    def _ports(self, direction: str) -> Ports:
        wires = {name: wire for name, wire in self.ports.items() if wire.direction == direction}
        self.bits.file.check(sum(len(wire.nodes) for wire in wires.values()), limits.PORTS, f"{direction}s")
        ports = [(wire.bit_name(name, k), node) for name, wire in wires.items() for k, node in enumerate(wire.nodes)]
        check_unique([name for name, _ in ports], f"the {direction}s", self.bits.file)
        return ports

    def _order(self, outputs: Ports) -> list[int]:
        """What the outputs need, through any number of clock cycles."""
        while True:
            order, roots = [], [node for _, node in outputs]
            try:
                for node in depth_first(roots, self.bits.reads.__getitem__, len(self.bits.reads)):
                    order.append(node)
                    if self.bits.ops[node] == Op.STATE:
                        roots += [self.bits.next_states[node], self.latches.holds.get(node, ZERO)]
            except LoopError as loop:
                if not self.latches.break_loop(loop.gates):
                    named = [node for node in loop.gates if node in self.labels] or loop.gates[:1]
                    raise self._error(describe_loop([self._name(node) for node in named]), named[0]) from None
            else:
                if not self.latches.open(order):
                    return order

    def _states(self, inputs: Ports) -> Ports:
        """The registers by name, each from its lowest index. Yosys's own order differs between its versions."""
        states = [node for node in self.order if self.bits.ops[node] == Op.STATE]
        states.sort(key=lambda node: (self._label(node).wire, self._label(node).position))
        taken = {name for name, _ in inputs}
        return [(fresh(self._name(node), taken), node) for node in states]

    def _build(self, inputs: Ports, outputs: Ports, two_state: str | None) -> Circuit:
        gates = Gates(self.bits, self.order, inputs, self.labels, "fault" if two_state else "unknown")
        if faulty := gates.some_possible({gates.faults[node] for _, node in outputs}):
            name, node = next((name, node) for name, node in outputs if gates.faults[node] in faulty)
            raise self._fault(gates, name, node, two_state)
        for node in self.order:
            if node in self.labels and not (literal := gates.values[node]) & 1 and literal > 2 * len(inputs):
                gates.builder.names.setdefault(literal >> 1, self.labels[node].name)
        # A table with every word filled in has an x only at addresses that do not occur.
        possible = gates.some_possible({gates.unknowns[node] for _, node in outputs})
        example = next((name for name, node in outputs if gates.unknowns[node] in possible), None)
        return gates.builder.build(
            ((name, gates.values[node]) for name, node in outputs),
            {name: gates.unknowns[node] for name, node in outputs} if possible else None,
            notes=[f"where an output such as {quoted(example)} is x, it is a don't-care"] if example else [],
            files=[file.name for file in self.sources.files[1:]],
            ports=self._declarations([name for name, _ in inputs]),
        )

    def _declarations(self, inputs: list[str]) -> list[Port]:
        """The module's ports, and each cut register whose bits would otherwise be taken the wrong way round."""
        ports = [
            wire.port(name, "input" if wire.direction == "input" else "output") for name, wire in self.ports.items()
        ]
        registers = set(inputs).difference(bit for port in ports if port.direction == "input" for bit in port.bits)
        ascending = (wire.port(name, "input") for name, wire in self.wires.items() if registers and wire.ascends)
        return ports + [port for port in ascending if registers.issuperset(port.bits)]

    def _fault(self, gates: Gates, output: str, node: int, two_state: str | None) -> InputError:
        fault = node
        while self.bits.ops[fault] > Op.STATE:
            fault = next(read for read in self.bits.reads[fault] if gates.faults[read])
        if fault == Z:
            cause = f"output {quoted(output)} depends on a z, but a unit is always 0 or 1; write x for a don't-care"
            return self._error(cause, node)
        if two_state and (fault == X or (self.bits.ops[fault] == Op.UNDRIVEN and fault not in self.labels)):
            cause = f"output {quoted(output)} depends on an x, which Yosys would not turn into 0 in {quoted(two_state)}"
            return self._error(f"{cause}; avoid the x, or declare logic and integer in place of bit and int", node)
        if (variable := self.latches.old_values.get(fault)) is not None:
            cause = f"output {quoted(output)} depends on the old value of {quoted(self._name(variable))}"
            return self._error(f"{cause}; assign that on every path before it is read", variable)
        if self.bits.ops[fault] == Op.STATE:
            hint = ". If no latch was meant, assign it on every path" if fault in self.latches.holds else ""
            return self._error("sequential; --cut-latches" + hint, fault)
        cause = "has more than one driver" if self.bits.ops[fault] == Op.CLASH else "is never driven"
        reader = "" if self._name(fault) == output else f", and output {quoted(output)} depends on it"
        return self._error(f"{quoted(self._name(fault))} {cause}{reader}", fault)

    def _label(self, node: int) -> Label:
        return self.labels.get(node) or Label("unnamed", "", node, "")

    def _name(self, node: int) -> str:
        return self._label(node).name

    def _error(self, cause: str, node: int) -> InputError:
        return self.sources.error(cause, self._label(node).place)
