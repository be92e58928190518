"""An elaborated design: its ports, and the bits that its outputs need, in order."""

from collections.abc import Container, Iterable, Sequence
from functools import cached_property

from tcircuit.errors import InputError
from tcircuit.model.buses import overlaps
from tcircuit.model.order import LoopError, depth_first, postorder
from tcircuit.read import limits
from tcircuit.read.file import describe_loop, quoted
from tcircuit.read.ports import check_unique
from tcircuit.read.registers import IS_LATCH, or_cut
from tcircuit.read.verilog.cells import asynchronous, lower
from tcircuit.read.verilog.latches import Latches
from tcircuit.read.verilog.module import Label, Module, Wire, plain_name
from tcircuit.read.verilog.sources import Sources
from tcircuit.read.words.bits import ZERO, BitGraph, Op, X
from tcircuit.read.words.gates import Ports


class Design:
    def __init__(self, module: Module, sources: Sources, is_cut: bool, keep: Sequence[str]) -> None:
        self.is_cut, self.initial = is_cut, module.initial
        self.ports, self.wires, self.labels, self.sources = module.ports, module.wires, module.labels, sources
        self.bits = BitGraph(sources.files[0], module.size)
        asked = [(name, wire) for name, wire in self.wires.items() if overlaps(name, keep)] if keep else []
        self.signals = [(wire.bit_name(name, k), node) for name, wire in asked for k, node in enumerate(wire.nodes)]
        lower(self.bits, module.cells, sources, is_cut, [node for _, node in self.signals])
        self.asynchronous = {self.bits.stored.get(node, node) for node in asynchronous(module.cells)}
        module.cells.clear()
        for name, node in self.port_bits("inout"):
            raise self.error(f"{quoted(name)} is an inout port; a network has only inputs and outputs", node)
        for name, node in self.port_bits("input"):
            if self.bits.ops[node] != Op.UNDRIVEN:
                raise self.error(f"{quoted(name)} is an input, but is driven inside the module", node)
            self.bits.drive(node, Op.INPUT)
        for node, value in module.initial.items():
            if self.bits.ops[node] == Op.UNDRIVEN:  # never assigned, so it stays as it starts
                self.bits.drive(node, Op.COPY, value)
        for variable, state in self.bits.stored.items():
            self.labels[state], self.initial[state] = self.label(variable), self.initial.get(variable, X)
            self._keep_through_reset(variable, state)
        if not (outputs := self.port_bits("output")):
            raise sources.error("the top module has no outputs; if it is a test bench, choose another with --top")
        self.latches = Latches(self.bits, self.labels)
        self.order = self._order(outputs + self.signals)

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
        return any(node in self.needed for wire in self.wires_by_name.get(name, ()) for node in wire.nodes)

    @cached_property
    def wires_by_name(self) -> dict[str | None, list[Wire]]:
        wires: dict[str | None, list[Wire]] = {}
        for path, wire in self.wires.items():
            wires.setdefault(plain_name(path), []).append(wire)
        return wires

    @cached_property
    def needed(self) -> set[int]:
        return set(self.order)

    def port_bits(self, direction: str) -> Ports:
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
                if not self.latches.open(order, self.is_cut):
                    return order

    def _loop_fault(self, loop: list[int]) -> InputError:
        for variable in (node for node in loop if node in self.bits.stored):
            cause = f"the asynchronous reset of {quoted(self.name(variable))} depends on that register itself"
            cure = "make it synchronous, or check that its `if` tests the level that its edge leads to"
            return self.error(or_cut(f"{cause}, so it is a pulse within a step; {cure}"), variable)
        for latch in sorted({latch.variable for latch in self.latches.kept.values()}.intersection(loop)):
            return self.latch_fault(latch)
        named = [node for node in loop if node in self.labels] or loop[:1]
        return self.error(describe_loop([self.name(node) for node in named]), named[0])

    def latch_fault(self, latch: int) -> InputError:
        return self.error(or_cut(f"{quoted(self.name(latch))} {IS_LATCH}"), latch)

    def label(self, node: int) -> Label:
        return self.labels.get(node) or Label("unnamed", "", node, "")

    def name(self, node: int) -> str:
        return self.label(node).name

    def error(self, cause: str, node: int) -> InputError:
        return self.sources.error(cause, self.label(node).place)
