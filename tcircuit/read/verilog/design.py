"""An elaborated design: its ports, its registers, and the circuit that its outputs need.

An x that reaches an output is a don't-care there, and one that reaches a register is 0. A z, an undriven net or one
with several drivers is refused if it reaches either.
"""

from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from tcircuit.errors import InputError
from tcircuit.model.buses import Port, overlaps
from tcircuit.model.circuit import FALSE, Circuit
from tcircuit.model.names import fresh
from tcircuit.model.order import LoopError, depth_first, postorder
from tcircuit.model.state import Clock, suffixed
from tcircuit.read import limits
from tcircuit.read.file import describe_loop, quoted
from tcircuit.read.ports import check_unique
from tcircuit.read.registers import DERIVED, IS_LATCH, Storage, or_cut, with_state
from tcircuit.read.verilog.cells import lower
from tcircuit.read.verilog.latches import Latches
from tcircuit.read.verilog.module import Label, Module, Wire, plain_name
from tcircuit.read.verilog.sources import Sources
from tcircuit.read.words.bits import ONE, ZERO, BitGraph, Op, X, Z
from tcircuit.read.words.gates import Gates, Ports, some_true


class Design:
    def __init__(self, module: Module, sources: Sources, is_cut: bool, keep: Sequence[str]) -> None:
        self._is_cut, self._initial = is_cut, module.initial
        self.ports, self.wires, self.labels, self.sources = module.ports, module.wires, module.labels, sources
        self.bits = BitGraph(sources.files[0], module.size)
        asked = [(name, wire) for name, wire in self.wires.items() if overlaps(name, keep)] if keep else []
        self._kept = [(wire.bit_name(name, k), node) for name, wire in asked for k, node in enumerate(wire.nodes)]
        lower(self.bits, module.cells, sources, is_cut, [node for _, node in self._kept])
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
        for variable, state in self.bits.stored.items():
            self.labels[state], self._initial[state] = self._label(variable), self._initial.get(variable, X)
            self._keep_through_reset(variable, state)
        if not (outputs := self._ports("output")):
            raise sources.error("the top module has no outputs; if it is a test bench, choose another with --top")
        self.latches = Latches(self.bits, self.labels)
        self.order = self._order(outputs + self._kept)

    def _keep_through_reset(self, variable: int, state: int) -> None:
        """A bit that a reset leaves alone is, to Yosys, loaded from itself. That is from what it stores."""
        ops, reads = self.bits.ops, self.bits.reads

        def sources(node: int, kinds: Container[int] = (Op.COPY, Op.NOT, Op.MUX)) -> Sequence[int]:
            return reads[node] if ops[node] in kinds and (node == variable or node not in self.labels) else ()

        nodes = [node for node in postorder([variable], sources) if sources(node)]
        selects = [reads[node][0] for node in nodes if ops[node] == Op.MUX]
        if variable not in postorder(selects, lambda node: sources(node, (Op.COPY, Op.NOT))):  # or it resets itself
            for node in nodes:
                reads[node] = tuple(state if read == variable else read for read in reads[node])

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

    def circuit(self, two_state: str | None) -> Circuit:
        """`two_state` names a variable that cannot hold an x, if there is one. Yosys lets it, so no x may count."""
        inputs, outputs = self._ports("input"), self._ports("output")
        states = self._states(inputs)
        names = suffixed([name for name, _ in states], "_next", [name for name, _ in inputs + states + outputs])
        nexts = [(name, self.bits.next_states[node]) for name, (_, node) in zip(names, states, strict=True)]
        if states and self.latches.kept and self._never_hold(inputs, states):
            self.latches.forget()
        gates = Gates(self.bits, self.order, inputs + states, self.labels, "fault" if two_state else "unknown")
        self._refuse_faults(gates, "output", outputs, two_state)
        self._refuse_faults(gates, "the kept signal", self._kept, two_state)
        gates.builder.signals = {name: gates.values[node] for name, node in self._kept}
        circuit = self._with_state(self._core(gates, outputs, nexts), inputs, states)
        kept = {name for name, *_ in circuit.registers + circuit.latches}
        stored = [(name, self.bits.next_states[node]) for name, node in states if name in kept]
        self._refuse_faults(gates, "register", stored, two_state)
        return replace(circuit, ports=circuit.ports + self._cut_ports(states, nexts)) if circuit.latches else circuit

    def _never_hold(self, inputs: Ports, states: Ports) -> bool:
        """Whether no latch holds in a state that is reached, as when a `case` leaves out only unused codes.

        It is first tried with only the registers that the conditions read, and any values in the others.
        """
        holds = [latch.hold for node, latch in self.latches.kept.items() if node in self._needed]
        cone = set(postorder(holds, self.bits.reads.__getitem__))
        for followed in dict.fromkeys([tuple(state for state in states if state[1] in cone), tuple(states)]):
            gates = Gates(
                self.bits, self.order, [*inputs, *sorted(set(states) - set(followed)), *followed], self.labels
            )
            stored, _ = self._stored(gates, [(f"{node} next", self.bits.next_states[node]) for _, node in followed])
            checks = [(f"{hold} holds", hold) for hold in sorted({gates.values[hold] for hold in holds})]
            if not some_true(self._with_state(gates.builder.build([*checks, *stored.items()]), inputs, list(followed))):
                return True
        return False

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
                    if node in self.latches.kept:
                        roots.append(self.latches.kept[node].hold)
                    elif self.bits.ops[node] == Op.STATE:
                        roots += [self.bits.next_states[node], self.latches.holds.get(node, ZERO)]
            except LoopError as loop:
                if not self.latches.break_loop(loop.gates):
                    raise self._loop_fault(loop.gates) from None
            else:
                if not self.latches.open(order, self._is_cut):
                    return order

    def _loop_fault(self, loop: list[int]) -> InputError:
        for variable in (node for node in loop if node in self.bits.stored):
            cause = f"the asynchronous reset of {quoted(self._name(variable))} depends on that register itself"
            return self._error(or_cut(f"{cause}, so it is a pulse within a step; make it synchronous"), variable)
        for latch in sorted({latch.variable for latch in self.latches.kept.values()}.intersection(loop)):
            return self._latch_fault(latch)
        named = [node for node in loop if node in self.labels] or loop[:1]
        return self._error(describe_loop([self._name(node) for node in named]), named[0])

    def _states(self, inputs: Ports) -> Ports:
        """The registers by name, each from its lowest index. Yosys's own order differs between its versions."""
        states = [node for node in self.order if self.bits.ops[node] == Op.STATE and node not in self.latches.kept]
        states.sort(key=lambda node: (self._label(node).wire, self._label(node).position))
        taken = {name for name, _ in inputs}
        return [(fresh(self._name(node), taken), node) for node in states]

    def _with_state(self, core: Circuit, inputs: Ports, states: Ports) -> Circuit:
        """The clocks get gates of their own, since a register that only makes a clock is not among the states."""
        pins = {node: self.bits.clocks[node][0] for _, node in states if node in self.bits.clocks}
        pins |= {node: self.latches.holds[node] for _, node in states if node in self.latches.holds}
        order = list(postorder(list(pins.values()), self.bits.reads.__getitem__))
        others = [(f" {node}", node) for node in order if self.bits.ops[node] == Op.STATE]
        literals = Gates(self.bits, order, inputs + others, x_is="zero").values if pins else []
        cells = []
        for name, node in states:
            cell = Storage(name, {ZERO: 0, ONE: 1}.get(self._initial.get(node, X)))
            if (pin := pins.get(node)) is not None:
                clock = Clock(f"hold of {name}", "low")
                if node in self.bits.clocks:
                    clock = Clock(self._source_name(pin), "rising" if self.bits.clocks[node][1] else "falling")
                cell = cell._replace(
                    clock=clock, literal=literals[pin] if literals[pin] >> 1 <= len(inputs) else DERIVED
                )
            cells.append(cell)
        return with_state(core, cells, self._is_cut, lambda cause, k: self._error(cause, states[k][1]))

    def _source_name(self, node: int) -> str:
        """What a net is called where it is made, before any port passes it on."""
        reads = self.bits.reads
        copies = postorder([node], lambda copy: reads[copy] if self.bits.ops[copy] == Op.COPY else ())
        return self._name(next((copy for copy in copies if copy in self.labels), node))

    def _stored(self, gates: Gates, nexts: Ports) -> tuple[dict[str, int], dict[str, int]]:
        """By name, each next value, and where some would be x. Unless they are cut, they are 0 there."""
        possible = () if self._is_cut else gates.possible([gates.unknowns[node] for _, node in nexts])
        unknown = {name: gates.unknowns[node] for name, node in nexts if gates.unknowns[node] in possible}
        values = {name: gates.logic.all_of([gates.values[node], unknown.get(name, FALSE) ^ 1]) for name, node in nexts}
        return values, unknown

    def _core(self, gates: Gates, outputs: Ports, nexts: Ports) -> Circuit:
        builder, unknowns = gates.builder, gates.unknowns
        for node in self.order:
            if node in self.labels and not (literal := gates.values[node]) & 1 and literal > 2 * len(builder.inputs):
                builder.names.setdefault(literal >> 1, self.labels[node].name)
        shown = outputs + nexts if self._is_cut else outputs
        # A table with every word filled in has an x only at addresses that do not occur.
        possible = gates.some_possible({unknowns[node] for _, node in shown})
        example = next((name for name, node in shown if unknowns[node] in possible), None)
        stored, free = self._stored(gates, nexts)
        free |= {name: unknowns[node] for name, node in shown if possible}
        return builder.build(
            [*((name, gates.values[node]) for name, node in outputs), *stored.items()],
            free,
            notes=[f"where an output such as {quoted(example)} is x, it is a don't-care"] if example else [],
            files=[file.name for file in self.sources.files[1:]],
            ports=[wire.port(n, "input" if wire.direction == "input" else "output") for n, wire in self.ports.items()],
        )

    def _cut_ports(self, states: Ports, nexts: Ports) -> tuple[Port, ...]:
        """For each cut register whose bits would otherwise be taken the wrong way round, and for its next value."""
        following = {state: name for (state, _), (name, _) in zip(states, nexts, strict=True)}
        ports = []
        for port in (wire.port(name, "input") for name, wire in self.wires.items() if wire.ascends):
            if following.keys() >= set(port.bits):
                ports += [port, port._replace(name=following[port.bits[0]].rpartition("[")[0], direction="output")]
        return tuple(ports)

    def _refuse_faults(self, gates: Gates, kind: str, ends: Ports, two_state: str | None) -> None:
        if faulty := gates.some_possible({gates.faults[node] for _, node in ends}):
            name, node = next((name, node) for name, node in ends if gates.faults[node] in faulty)
            raise self._fault(gates, f"{kind} {quoted(name)}", node, two_state)

    def _fault(self, gates: Gates, reader: str, node: int, two_state: str | None) -> InputError:
        fault = node
        while self.bits.ops[fault] > Op.STATE:
            fault = next(read for read in self.bits.reads[fault] if gates.faults[read])
        if fault == Z:
            cause = f"{reader} depends on a z, but a unit is always 0 or 1; write x for a don't-care"
            return self._error(cause, node)
        if two_state and (fault == X or (self.bits.ops[fault] == Op.UNDRIVEN and fault not in self.labels)):
            cause = f"{reader} depends on an x, which Yosys would not turn into 0 in {quoted(two_state)}"
            return self._error(f"{cause}; avoid the x, or declare logic and integer in place of bit and int", node)
        if (variable := self.latches.old_values.get(fault)) is not None:
            cause = f"{reader} depends on the old value of {quoted(self._name(variable))}"
            return self._error(f"{cause}; assign that on every path before it is read", variable)
        if fault in self.latches.kept:
            return self._latch_fault(self.latches.kept[fault].variable)
        cause = "has more than one driver" if self.bits.ops[fault] == Op.CLASH else "is never driven"
        effect = "" if reader.endswith(name := quoted(self._name(fault))) else f", and {reader} depends on it"
        return self._error(f"{name} {cause}{effect}", fault)

    def _latch_fault(self, latch: int) -> InputError:
        return self._error(or_cut(f"{quoted(self._name(latch))} {IS_LATCH}"), latch)

    def _label(self, node: int) -> Label:
        return self.labels.get(node) or Label("unnamed", "", node, "")

    def _name(self, node: int) -> str:
        return self._label(node).name

    def _error(self, cause: str, node: int) -> InputError:
        return self.sources.error(cause, self._label(node).place)
