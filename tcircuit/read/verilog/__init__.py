"""Verilog. Yosys elaborates it into word-level cells (`yosys`, `module`), which become single bits (`cells`).

What the outputs need of those is then built as gates. An x that reaches an output is a don't-care there. A z, an
undriven net or one with several drivers is carried as x too, but is refused if it reaches an output.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from tcircuit import progress
from tcircuit.circuit import FALSE, TRUE, Circuit, CircuitBuilder
from tcircuit.errors import InputError
from tcircuit.read import ReadOptions, limits
from tcircuit.read.file import File, quoted
from tcircuit.read.order import LoopError, depth_first, describe_loop
from tcircuit.read.ports import check_unique, fresh, next_states, sequential
from tcircuit.read.verilog.bits import ONE, Bits, Op, X, Z
from tcircuit.read.verilog.cells import lower
from tcircuit.read.verilog.module import Label, Module
from tcircuit.read.verilog.unknowns import Folder
from tcircuit.read.verilog.yosys import Sources, elaborate

Ports = list[tuple[str, int]]  # the name and node of each bit


def read_verilog(file: File, options: ReadOptions) -> Circuit:
    try:
        with TemporaryDirectory(prefix="tcircuit-") as folder:
            sources = Sources(file, Path(folder))
            design = elaborate(sources, Path(folder), options.top, options.format == "sv")
            progress.advance("reading")
            module = Module(design, file)
    except OSError as error:
        raise file.error(f"cannot run Yosys in a temporary folder: {error.strerror}") from None
    return _Design(module, sources).circuit(options.cut_latches)


class _Design:
    def __init__(self, module: Module, sources: Sources) -> None:
        self.ports, self.labels, self.sources = module.ports, module.labels, sources
        self.bits = Bits(sources.files[0], module.size)
        lower(self.bits, module.cells, sources)
        module.cells.clear()
        inputs = {node for wire in self.ports.values() if wire.direction == "input" for node in wire.nodes}
        for node, value in module.initial.items():
            if self.bits.ops[node] == Op.UNDRIVEN and node not in inputs:  # never assigned, so it stays as it starts
                self.bits.drive(node, Op.COPY, value)

    def circuit(self, cut_latches: bool) -> Circuit:
        inputs, outputs = self._ports("input"), self._ports("output")
        for name, node in self._ports("inout"):
            raise self._error(f"{quoted(name)} is an inout port; a network has only inputs and outputs", node)
        if not outputs:
            raise self.sources.error("the top module has no outputs; if it is a test bench, choose another with --top")
        for name, node in inputs:
            if self.bits.ops[node] != Op.UNDRIVEN:
                raise self._error(f"{quoted(name)} is an input, but is driven inside the module", node)
            self.bits.drive(node, Op.GIVEN)
        order = self._order([node for _, node in outputs])
        states = self._states(order, inputs)
        if states and not cut_latches:
            name, node = states[0]
            cause = sequential(self.bits.file, name, None).cause
            hint = ". If no latch was meant, assign it on every path" if node in self.bits.level_sensitive else ""
            raise self._error(cause + hint, node)
        following = next_states([name for name, _ in states], [name for name, _ in inputs + outputs])
        outputs += zip(following, (self.bits.next_states[node] for _, node in states), strict=True)
        return self._build(order, inputs + states, outputs)

    def _ports(self, direction: str) -> Ports:
        wires = {name: wire for name, wire in self.ports.items() if wire.direction == direction}
        self.bits.file.check(sum(len(wire.nodes) for wire in wires.values()), limits.PORTS, f"{direction}s")
        ports = [(wire.bit_name(name, k), node) for name, wire in wires.items() for k, node in enumerate(wire.nodes)]
        check_unique([name for name, _ in ports], f"the {direction}s", self.bits.file)
        return ports

    def _order(self, roots: list[int]) -> list[int]:
        """What the outputs need, through any number of clock cycles."""
        order = []
        try:
            for node in depth_first(roots, self.bits.reads.__getitem__, len(self.bits.reads)):
                order.append(node)
                if self.bits.ops[node] == Op.STATE:
                    roots.append(self.bits.next_states[node])
        except LoopError as loop:
            named = [node for node in loop.gates if node in self.labels] or loop.gates[:1]
            raise self._error(describe_loop([self._name(node) for node in named]), named[0]) from None
        return order

    def _states(self, order: list[int], inputs: Ports) -> Ports:
        """The registers by name, each from its lowest index. Yosys's own order differs between its versions."""
        states = sorted((node for node in order if self.bits.ops[node] == Op.STATE), key=lambda n: self._label(n)[1:3])
        taken = {name for name, _ in inputs}
        return [(fresh(self._name(node), taken), node) for node in states]

    def _build(self, order: list[int], inputs: Ports, outputs: Ports) -> Circuit:
        builder = CircuitBuilder(name for name, _ in inputs)
        folder, ops = Folder(builder), self.bits.ops
        values, unknowns = [FALSE] * len(ops), [FALSE] * len(ops)
        values[ONE], unknowns[X], unknowns[Z] = TRUE, TRUE, TRUE
        for name, node in inputs:
            values[node] = builder.literals[name]
        faults = {Z: Z}  # for each node that may be unknown through a fault, the node of that fault
        for done, node in enumerate(order):
            if not done & 0xFFFF:
                progress.advance("connecting", done, len(order))
            op, reads = ops[node], self.bits.reads[node]
            if op <= Op.CLASH:
                unknowns[node] = TRUE
                if op == Op.CLASH or node in self.labels:  # else it is a word of a table that was never filled in
                    faults[node] = node
            elif op in (Op.COPY, Op.NOT):
                values[node], unknowns[node] = values[reads[0]] ^ (op == Op.NOT), unknowns[reads[0]]
            elif op > Op.NOT:
                operands = [values[n] for n in reads], [unknowns[n] for n in reads]
                values[node], unknowns[node] = folder.value(op, *operands), folder.unknown(op, *operands)
            if unknowns[node] or op == Op.SAME:
                # To === a z is a value like x, but a faulty net must not quietly choose a case's default.
                for fault in (faults[n] for n in reads if n in faults and (unknowns[node] or faults[n] != Z)):
                    faults[node], unknowns[node] = fault, unknowns[node] or TRUE
            if node in self.labels and not values[node] & 1 and values[node] > 2 * len(inputs):
                builder.names.setdefault(values[node] >> 1, self.labels[node].name)
        for name, node in outputs:
            if node in faults:
                raise self._fault(faults[node], name, node)
        free = {name: unknowns[node] for name, node in outputs if unknowns[node]}
        notes = [f"where an output such as {quoted(next(iter(free)))} is x, it is a don't-care"] if free else []
        if rising := [name for name, wire in self.ports.items() if wire.ascends and len(wire.nodes) > 1]:
            notes.append(
                f"the range of {quoted(rising[0])} ascends; its bits keep their indices, "
                "but in a number for run and in exported Verilog the lowest index is the least significant"
            )
        return builder.build(((name, values[node]) for name, node in outputs), free, notes=notes)

    def _fault(self, fault: int, output: str, node: int) -> InputError:
        if fault == Z:
            cause = f"output {quoted(output)} depends on a z, but a unit is always 0 or 1; write x for a don't-care"
            return self._error(cause, node)
        cause = "has more than one driver" if self.bits.ops[fault] == Op.CLASH else "is never driven"
        reader = "" if self._name(fault) == output else f", and output {quoted(output)} depends on it"
        return self._error(f"{quoted(self._name(fault))} {cause}{reader}", fault)

    def _label(self, node: int) -> Label:
        return self.labels.get(node) or Label("unnamed", "", node, "")

    def _name(self, node: int) -> str:
        return self._label(node).name

    def _error(self, cause: str, node: int) -> InputError:
        return self.sources.error(cause, self._label(node).place)
