"""The netlists from which the search may start: one circuit, restructured and mapped in several ways."""

from collections.abc import Iterator

from tcircuit import progress
from tcircuit.model.circuit import Circuit
from tcircuit.model.netlist import Netlist
from tcircuit.prove.checker.elaborate import elaborate
from tcircuit.synth.compact.aig.factoring import factored
from tcircuit.synth.compact.aig.sweep import adopt, sweep
from tcircuit.synth.compact.arithmetic.rebuilding import Arithmetic
from tcircuit.synth.compact.core.editor import Context
from tcircuit.synth.compact.layers.chains import cut_chains
from tcircuit.synth.compact.mapping.mapper import map_cuts
from tcircuit.synth.effort import OptimiserEffort

_RESTRUCTURING = {True: (5, 12), False: (1, 6)}  # rounds, and leaves of a cut, by whether the circuit is small
_BALANCING = {True: 3, False: 1}  # rounds, likewise
_CLEARLY_FEWER = 0.9  # a large AIG is replaced only by one of this share of its gates, since the proof is costly
_ADOPTING = 4  # times the work of a sweep, since the two AIGs may have few signals in common


class Starts:
    def __init__(self, circuit: Circuit, context: Context, effort: OptimiserEffort) -> None:
        self._circuit, self._context, self._effort = circuit, context, effort
        source = elaborate(circuit, context.max_weight, context.max_fanin)
        self.aigs = [sweep(source, context, effort.sweep_per_gate)]
        if (tidier := factored(circuit)) is not None:
            other = sweep(elaborate(tidier, context.max_weight, context.max_fanin), context, effort.sweep_per_gate)
            if other.units < self.aigs[0].units:
                self.aigs = [self._adopted(self.aigs[0], other)]
        self._found: dict[int, Arithmetic] = {}
        self.gates = self.aigs[0].units
        self._is_small = self.gates <= effort.small_gates
        if effort.restructures:
            self._restructure()

    def compact(self) -> Iterator[Netlist]:
        for number, aig in enumerate(self.aigs):
            yield from (found := self._arithmetic(number).compact(self._is_small))
            if self._is_small or not found:
                yield map_cuts(aig, self._context)

    def shallow(self, depth: int) -> Iterator[Netlist]:
        """Netlists that are aimed at a depth. With 0 they are as shallow as can be."""
        for number, aig in enumerate(self.aigs):
            yield map_cuts(aig, self._context, depth)
            yield from self._arithmetic(number).shallow(depth)
        if self._effort.restructures:
            from tcircuit.synth.compact.aig.restructure import balanced, can_restructure

            if can_restructure(aig):
                progress.advance("balancing")
                yield map_cuts(self._adopted(aig, balanced(aig, _BALANCING[self._is_small])), self._context, depth)

    def with_chains_cut(self) -> Iterator[Netlist]:
        """Shallow netlists for a circuit with long alternating chains, with its arithmetic as it is and rebuilt."""
        if (blocks := cut_chains(self.aigs[0], self._context)) is None:
            return
        yield map_cuts(blocks, self._context, 0)
        if (words := (arithmetic := self._arithmetic(0)).unmapped()) is None:
            return
        if (blocks := cut_chains(words, self._context)) is not None:
            yield arithmetic.mapped(blocks, 0)

    def _restructure(self) -> None:
        from tcircuit.synth.compact.aig.restructure import can_restructure, restructured

        aig = self.aigs[0]
        if can_restructure(aig):
            progress.advance("restructuring")
            other = restructured(aig, *_RESTRUCTURING[self._is_small])
            if self._is_small and other.units < aig.units:
                self.aigs.append(self._adopted(aig, other))
            elif other.units < _CLEARLY_FEWER * aig.units:
                self.aigs = [self._adopted(aig, other)]

    def _adopted(self, aig: Netlist, other: Netlist) -> Netlist:
        return adopt(aig, other, self._context, _ADOPTING * self._effort.sweep_per_gate)

    def _arithmetic(self, number: int) -> Arithmetic:
        """That of one of the AIGs, which is looked for only once."""
        if number not in self._found:
            self._found[number] = Arithmetic(self._circuit, self.aigs[number], self._context)
        return self._found[number]
