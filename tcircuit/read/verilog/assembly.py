"""The circuit that a design's outputs need, with its registers.

An x that reaches an output is a don't-care there, and one that reaches a register is 0. A z, an undriven net or one
with several drivers is refused if it reaches either.
"""

from dataclasses import replace

from tcircuit.errors import InputError
from tcircuit.model.buses import Port
from tcircuit.model.circuit import FALSE, Circuit
from tcircuit.model.names import fresh
from tcircuit.model.order import postorder
from tcircuit.model.state import Clock, suffixed
from tcircuit.read.file import quoted
from tcircuit.read.registers import DERIVED, Storage, with_state
from tcircuit.read.verilog.design import Design
from tcircuit.read.words.bits import ONE, ZERO, Op, X, Z
from tcircuit.read.words.gates import Gates, Ports, some_true


class Assembly:
    def __init__(self, design: Design) -> None:
        self._design, self._bits = design, design.bits

    def circuit(self, two_state: str | None) -> Circuit:
        """`two_state` names a variable that cannot hold an x, if there is one. Yosys lets it, so no x may count."""
        design = self._design
        inputs, outputs = design.port_bits("input"), design.port_bits("output")
        states = self._states(inputs)
        names = suffixed([name for name, _ in states], "_next", [name for name, _ in inputs + states + outputs])
        nexts = [(name, self._bits.next_states[node]) for name, (_, node) in zip(names, states, strict=True)]
        if states and design.latches.kept and self._never_hold(inputs, states):
            design.latches.forget()
        gates = Gates(self._bits, design.order, inputs + states, design.labels, "fault" if two_state else "unknown")
        self._refuse_faults(gates, "output", outputs, two_state)
        self._refuse_faults(gates, "the kept signal", design.signals, two_state)
        gates.builder.signals = {name: gates.values[node] for name, node in design.signals}
        circuit = self._with_state(self._core(gates, outputs, nexts), inputs, states)
        kept = {name for name, *_ in circuit.registers + circuit.latches}
        stored = [(name, self._bits.next_states[node]) for name, node in states if name in kept]
        self._refuse_faults(gates, "register", stored, two_state)
        return replace(circuit, ports=circuit.ports + self._cut_ports(states, nexts)) if circuit.latches else circuit

    def _states(self, inputs: Ports) -> Ports:
        """The registers by name, each from its lowest index. Yosys's own order differs between its versions."""
        design = self._design
        states = [node for node in design.order if self._bits.ops[node] == Op.STATE and node not in design.latches.kept]
        states.sort(key=lambda node: (design.label(node).wire, design.label(node).position))
        taken = {name for name, _ in inputs}
        return [(fresh(design.name(node), taken), node) for node in states]

    def _never_hold(self, inputs: Ports, states: Ports) -> bool:
        """Whether no latch holds in a state that is reached, as when a `case` leaves out only unused codes.

        It is first tried with only the registers that the conditions read, and any values in the others.
        """
        design = self._design
        holds = [latch.hold for node, latch in design.latches.kept.items() if node in design.needed]
        cone = set(postorder(holds, self._bits.reads.__getitem__))
        for followed in dict.fromkeys([tuple(state for state in states if state[1] in cone), tuple(states)]):
            sources = [*inputs, *sorted(set(states) - set(followed)), *followed]
            gates = Gates(self._bits, design.order, sources, design.labels)
            stored, _ = self._stored(gates, [(f"{node} next", self._bits.next_states[node]) for _, node in followed])
            checks = [(f"{hold} holds", hold) for hold in sorted({gates.values[hold] for hold in holds})]
            if not some_true(self._with_state(gates.builder.build([*checks, *stored.items()]), inputs, list(followed))):
                return True
        return False

    def _stored(self, gates: Gates, nexts: Ports) -> tuple[dict[str, int], dict[str, int]]:
        """By name, each next value, and where some would be x. Unless they are cut, they are 0 there."""
        possible = () if self._design.is_cut else gates.possible([gates.unknowns[node] for _, node in nexts])
        unknown = {name: gates.unknowns[node] for name, node in nexts if gates.unknowns[node] in possible}
        values = {name: gates.logic.all_of([gates.values[node], unknown.get(name, FALSE) ^ 1]) for name, node in nexts}
        return values, unknown

    def _core(self, gates: Gates, outputs: Ports, nexts: Ports) -> Circuit:
        design = self._design
        builder, unknowns = gates.builder, gates.unknowns
        for node in design.order:
            if node in design.labels and not (literal := gates.values[node]) & 1 and literal > 2 * len(builder.inputs):
                builder.names.setdefault(literal >> 1, design.labels[node].name)
        shown = outputs + nexts if design.is_cut else outputs
        # A table with every word filled in has an x only at addresses that do not occur.
        possible = gates.some_possible({unknowns[node] for _, node in shown})
        example = next((name for name, node in shown if unknowns[node] in possible), None)
        stored, free = self._stored(gates, nexts)
        free |= {name: unknowns[node] for name, node in shown if possible}
        return builder.build(
            [*((name, gates.values[node]) for name, node in outputs), *stored.items()],
            free,
            notes=[f"where an output such as {quoted(example)} is x, it is a don't-care"] if example else [],
            files=[file.name for file in design.sources.files[1:]],
            ports=[
                wire.port(n, "input" if wire.direction == "input" else "output") for n, wire in design.ports.items()
            ],
        )

    def _with_state(self, core: Circuit, inputs: Ports, states: Ports) -> Circuit:
        """The clocks get gates of their own, since a register that only makes a clock is not among the states."""
        design = self._design
        pins = {node: self._bits.clocks[node][0] for _, node in states if node in self._bits.clocks}
        pins |= {node: design.latches.holds[node] for _, node in states if node in design.latches.holds}
        order = list(postorder(list(pins.values()), self._bits.reads.__getitem__))
        others = [(f" {node}", node) for node in order if self._bits.ops[node] == Op.STATE]
        literals = Gates(self._bits, order, inputs + others, x_is="zero").values if pins else []
        cells = []
        for name, node in states:
            initial = {ZERO: 0, ONE: 1}.get(design.initial.get(node, X))
            cell = Storage(name, initial, is_asynchronous=node in design.asynchronous)
            if (pin := pins.get(node)) is not None:
                clock = Clock(f"hold of {name}", "low")
                if node in self._bits.clocks:
                    clock = Clock(self._source_name(pin), "rising" if self._bits.clocks[node][1] else "falling")
                literal = literals[pin] if literals[pin] >> 1 <= len(inputs) else DERIVED
                cell = cell._replace(clock=clock, literal=literal)
            cells.append(cell)
        return with_state(core, cells, design.is_cut, lambda cause, k: design.error(cause, states[k][1]))

    def _source_name(self, node: int) -> str:
        """What a net is called where it is made, before any port passes it on."""
        reads = self._bits.reads
        copies = postorder([node], lambda copy: reads[copy] if self._bits.ops[copy] == Op.COPY else ())
        return self._design.name(next((copy for copy in copies if copy in self._design.labels), node))

    def _cut_ports(self, states: Ports, nexts: Ports) -> tuple[Port, ...]:
        """For each cut register whose bits would otherwise be taken the wrong way round, and for its next value."""
        following = {state: name for (state, _), (name, _) in zip(states, nexts, strict=True)}
        ports = []
        for port in (wire.port(name, "input") for name, wire in self._design.wires.items() if wire.ascends):
            if following.keys() >= set(port.bits):
                ports += [port, port._replace(name=following[port.bits[0]].rpartition("[")[0], direction="output")]
        return tuple(ports)

    def _refuse_faults(self, gates: Gates, kind: str, ends: Ports, two_state: str | None) -> None:
        if faulty := gates.some_possible({gates.faults[node] for _, node in ends}):
            name, node = next((name, node) for name, node in ends if gates.faults[node] in faulty)
            raise self._fault(gates, f"{kind} {quoted(name)}", node, two_state)

    def _fault(self, gates: Gates, reader: str, node: int, two_state: str | None) -> InputError:
        design = self._design
        fault = node
        while self._bits.ops[fault] > Op.STATE:
            fault = next(read for read in self._bits.reads[fault] if gates.faults[read])
        if fault == Z:
            cause = f"{reader} depends on a z, but a unit is always 0 or 1; write x for a don't-care"
            return design.error(cause, node)
        if two_state and (fault == X or (self._bits.ops[fault] == Op.UNDRIVEN and fault not in design.labels)):
            cause = f"{reader} depends on an x, which Yosys would not turn into 0 in {quoted(two_state)}"
            return design.error(f"{cause}; avoid the x, or declare logic and integer in place of bit and int", node)
        if (variable := design.latches.old_values.get(fault)) is not None:
            cause = f"{reader} depends on the old value of {quoted(design.name(variable))}"
            return design.error(f"{cause}; assign that on every path before it is read", variable)
        if fault in design.latches.kept:
            return design.latch_fault(design.latches.kept[fault].variable)
        cause = "has more than one driver" if self._bits.ops[fault] == Op.CLASH else "is never driven"
        effect = "" if reader.endswith(name := quoted(design.name(fault))) else f", and {reader} depends on it"
        return design.error(f"{name} {cause}{effect}", fault)
