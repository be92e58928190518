"""The netlists from which the search may start: one circuit, restructured and mapped in several ways."""

from collections.abc import Iterator
from functools import cached_property

from tcircuit import progress
from tcircuit.model.circuit import Circuit
from tcircuit.model.netlist import Netlist
from tcircuit.model.tables import TABLE_INPUTS
from tcircuit.prove.checker.elaborate import elaborate
from tcircuit.synth.compact.aig.factoring import factor
from tcircuit.synth.compact.aig.observability import sweep_unobserved
from tcircuit.synth.compact.aig.selection import share_products
from tcircuit.synth.compact.aig.sweep import adopt, sweep
from tcircuit.synth.compact.arithmetic.rebuilding import Arithmetic
from tcircuit.synth.compact.core.editor import Context
from tcircuit.synth.compact.diagrams.collapsing import Collapsed
from tcircuit.synth.compact.layers.chains import cut_chains
from tcircuit.synth.compact.mapping.mapper import map_cuts
from tcircuit.synth.effort import OptimiserEffort

_BALANCING = {True: 3, False: 1}  # rounds, by whether the circuit is small
_CLEARLY_FEWER = {True: 0.7, False: 0.9}  # likewise: a graph with this share of the gates replaces the others
_FEWER = 0.97  # and in a small circuit, one with this share joins them
_ADOPTING = 4  # times the work of a sweep, since the two AIGs may have few signals in common
_COLLAPSING, _MOST_COLLAPSING = 16, 100  # times the allowance of a sweep for one gate, and at most, with all gates


class Starts:
    def __init__(self, circuit: Circuit, context: Context, effort: OptimiserEffort) -> None:
        self._circuit, self._context, self._effort = circuit, context, effort
        self._collapsed: Collapsed | None = None
        allowance = effort.sweep_per_gate
        self.aigs = [aig := sweep(elaborate(circuit, context.max_weight, context.max_fanin), context, allowance)]
        other = sweep_unobserved(aig, context, allowance // 4)
        if effort.restructures or _has_covers(aig):
            other = factor(other, context, allowance if other.units <= effort.small_gates else 0)
        self._offer(other)
        if effort.restructures:
            progress.advance("collapsing")
            aig = self.aigs[-1]
            self._collapsed = Collapsed(
                aig, min(_COLLAPSING * allowance + 200 * aig.units, _MOST_COLLAPSING * allowance)
            )
            if covers := self._collapsed.covers():
                self._offer(factor(covers, context, allowance))
        self.gates = self.aigs[0].units
        self._is_small = self.gates <= effort.small_gates

    def compact(self) -> Iterator[Netlist]:
        starts = self._arithmetic.compact(self._is_small)
        has_arithmetic = bool(starts)
        if self._is_small or not starts:
            starts += [map_cuts(aig, self._context) for aig in self.aigs]
        rivals = self._selections(min(start.units for start in starts), has_arithmetic)
        yield from starts + rivals if self._is_small else sorted(rivals, key=lambda rival: rival.units)[:1] or starts

    def shallow(self, depth: int) -> Iterator[Netlist]:
        """Netlists that are aimed at a depth. With 0 they are as shallow as can be."""
        for aig in self.aigs:
            yield map_cuts(aig, self._context, depth)
        yield from self._arithmetic.shallow(depth)
        if self._effort.restructures:
            from tcircuit.synth.compact.aig.balancing import balanced

            progress.advance("balancing")
            if other := balanced(aig, _BALANCING[self._is_small]):
                yield map_cuts(self._adopted(aig, other), self._context, depth)

    def with_chains_cut(self) -> Iterator[Netlist]:
        """Shallow netlists for a circuit with long alternating chains, with its arithmetic as it is and rebuilt."""
        if (blocks := cut_chains(self.aigs[0], self._context)) is None:
            return
        yield map_cuts(blocks, self._context, 0)
        if (words := self._arithmetic.unmapped()) is None:
            return
        if (blocks := cut_chains(words, self._context)) is not None:
            yield self._arithmetic.mapped(blocks, 0)

    def _offer(self, other: Netlist) -> None:
        """Take a graph that has fewer gates than the last."""
        last = self.aigs[-1]
        is_small = last.units <= self._effort.small_gates
        if other.units < (_FEWER if is_small else _CLEARLY_FEWER[False]) * last.units:
            other = self._proved(other)
            if other.units < _CLEARLY_FEWER[is_small] * last.units:
                self.aigs = [other]
            elif is_small and other.units < last.units:
                self.aigs.append(other)

    def _selections(self, most: int, has_arithmetic: bool) -> list[Netlist]:
        """Starts of at most so many units that are made of multiplexers: the source's own, or its diagram's."""
        context, starts = self._context, []
        if shared := share_products(self.aigs[0], context):
            found = Arithmetic(shared, context).compact(False) if has_arithmetic else []
            starts += found or [map_cuts(shared, context)]
        if self._collapsed and (graph := self._collapsed.multiplexers()):
            graph = sweep(graph, context, 0)
            trial = share_products(graph, context) or graph
            if min(trial.units, map_cuts(graph, context).units) < min([most, *(start.units for start in starts)]):
                graph = self._proved(graph)
                starts += [map_cuts(form, context) for form in (graph, share_products(graph, context)) if form]
        return [start for start in starts if start.units < most]

    def _proved(self, other: Netlist) -> Netlist:
        """With few inputs, whatever grows from it is proved on every row instead."""
        return other if other.certificate or other.inputs <= TABLE_INPUTS else self._adopted(self.aigs[-1], other)

    def _adopted(self, aig: Netlist, other: Netlist) -> Netlist:
        return adopt(aig, other, self._context, _ADOPTING * self._effort.sweep_per_gate)

    @cached_property
    def _arithmetic(self) -> Arithmetic:
        """That of the first graph. Factoring hides more words than it shows."""
        return Arithmetic(self.aigs[0], self._context)


def _has_covers(aig: Netlist) -> bool:
    """Whether gates mostly read gates uninverted, as they do inside wide ANDs and ORs."""
    return bool(aig.terms[aig.terms[:, 0] > aig.inputs, 1].sum() > 0)
