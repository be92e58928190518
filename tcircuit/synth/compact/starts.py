"""The netlists from which the search may start: one circuit, restructured and mapped in several ways."""

from collections.abc import Iterator
from functools import cached_property
from operator import itemgetter

from tcircuit import progress
from tcircuit.model.circuit import Circuit
from tcircuit.model.netlist import Netlist
from tcircuit.model.tables import TABLE_INPUTS
from tcircuit.prove.checker.elaborate import elaborate
from tcircuit.synth.compact.aig.factoring import factor
from tcircuit.synth.compact.aig.observability import sweep_unobserved
from tcircuit.synth.compact.aig.selection import dissolved, share_products
from tcircuit.synth.compact.aig.speculation import speculate
from tcircuit.synth.compact.aig.sweep import adopt, sweep
from tcircuit.synth.compact.arithmetic.rebuilding import Arithmetic
from tcircuit.synth.compact.core.editor import Context
from tcircuit.synth.compact.diagrams.collapsing import covers, multiplexers
from tcircuit.synth.compact.layers.chains import cut_chains
from tcircuit.synth.compact.mapping.mapper import map_cuts
from tcircuit.synth.effort import OptimiserEffort

_REFACTORING, _BALANCING = 2, {True: 3, False: 1}  # rounds, the latter by whether the circuit is small
_FEWER = {True: 0.97, False: 0.9}  # likewise: the share of the gates at which another graph is worth its proof
_FAR_FEWER = 0.7  # and at which the source's own, whose adders are whole, is no longer worth keeping beside it
_LAG, _LAG_UNITS = 1.15, 8  # a start that is mapped to more than the best, by this factor and these, does not catch up
_BEHIND = 1.15  # times the gates, beyond which a collapsed graph is not worth a sweep
_AHEAD = 0.95  # the share of the best start's units that one with shared multiplexers may have
_LARGE_STARTS = 2
_ADOPTING = 4  # times the work of a sweep, since the two AIGs may have few signals in common


class Starts:
    """`aigs` has the source's graph, a smaller one, or both."""

    def __init__(self, circuit: Circuit, context: Context, effort: OptimiserEffort, for_depth: bool = False) -> None:
        self._context, self._effort = context, effort
        aig = sweep(elaborate(circuit, context.max_weight, context.max_fanin), context, effort.sweep_per_gate)
        self.aigs = [aig]
        for _ in range(2 if context.dont_cares else 1):  # cubes that have grown make others redundant
            self._offer(aig := sweep_unobserved(aig, context, effort.sweep_per_gate // 4))
        self._offer(factor(aig, context))
        self._restructure(for_depth)
        self.gates = self.aigs[0].units

    def compact(self) -> Iterator[Netlist]:
        """For a large circuit, only the likeliest few."""
        context, is_small = self._context, self._is_small
        starts = self._arithmetic[0].compact(is_small)
        has_arithmetic = bool(starts)
        for arithmetic in self._arithmetic[1:]:
            starts += arithmetic.compact(False)
        if is_small or not starts:
            starts += [map_cuts(aig, context) for aig in (self.aigs[-1:] if has_arithmetic else self.aigs)]
        least = min(map(_promise, starts))
        most = _LAG * least + _LAG_UNITS
        if context.objective.counts_units and not context.objective.tolerance:
            starts = [start for start in starts if _promise(start) <= most]
        if is_small and context.objective.counts_units and (expanded := speculate(self.aigs[0], context)):
            starts += Arithmetic(expanded, context).compact(False)
        if shared := self._shared(self.aigs[0], has_arithmetic, least):
            most = least = _promise(shared[0])
        starts += shared + self._from_diagrams(most, least)
        yield from starts if is_small else sorted(starts, key=_promise)[:_LARGE_STARTS]

    def shallow(self, depth: int) -> Iterator[Netlist]:
        """Netlists that are aimed at a depth. With 0 they are as shallow as can be."""
        for aig, arithmetic in zip(self.aigs, self._arithmetic, strict=True):
            yield map_cuts(aig, self._context, depth)
            yield from arithmetic.shallow(depth)
        if self._balanced:
            yield map_cuts(self._balanced, self._context, depth)

    def with_chains_cut(self) -> Iterator[Netlist]:
        """Shallow netlists for a circuit with long alternating chains, with its arithmetic as it is and rebuilt."""
        if (blocks := cut_chains(self.aigs[0], self._context)) is None:
            return
        yield map_cuts(blocks, self._context, 0)
        if (words := (arithmetic := self._arithmetic[0]).unmapped()) is None:
            return
        if (blocks := cut_chains(words, self._context)) is not None:
            yield arithmetic.mapped(blocks, 0)

    @property
    def _is_small(self) -> bool:
        return self.aigs[0].units <= self._effort.small_gates

    @cached_property
    def _arithmetic(self) -> list[Arithmetic]:
        return [Arithmetic(aig, self._context) for aig in self.aigs]

    @cached_property
    def _multiplexers(self) -> list[Netlist]:
        return [sweep(graph, self._context, 0) for graph in multiplexers(self.aigs[-1])]

    @cached_property
    def _balanced(self) -> Netlist | None:
        from tcircuit.synth.compact.aig.restructure import balanced

        progress.advance("balancing")
        other = balanced(self.aigs[-1], _BALANCING[self._is_small])
        return self._proved(other) if other else None

    def _restructure(self, for_depth: bool) -> None:
        """Offer the smaller of two graphs: that with small cones collapsed, and that with the outputs collapsed."""
        progress.advance("restructuring")
        if for_depth:  # shared chains and divisors add layers, so they stay only if the source's graph is gone
            del self.aigs[1:]
        aig, others = self.aigs[-1], [self._collapsed()]
        if self._is_small:
            from tcircuit.synth.compact.aig.restructure import refactored

            others.append(refactored(aig, _REFACTORING + for_depth))
        self._offer(min(filter(None, others), key=lambda other: other.units, default=aig))

    def _collapsed(self) -> Netlist | None:
        aig, context = self.aigs[-1], self._context
        best = min((factor(other, context) for other in covers(aig)), key=lambda other: other.units, default=None)
        return sweep(best, context, self._effort.sweep_per_gate) if best and best.units < _BEHIND * aig.units else None

    def _offer(self, other: Netlist) -> None:
        source, last, is_small = self.aigs[0], self.aigs[-1], self._is_small
        if other.units < _FEWER[is_small] * last.units and (other := self._proved(other)).units < last.units:
            self.aigs = [source, other] if other.units > _FAR_FEWER * source.units else [other]

    def _proved(self, other: Netlist) -> Netlist:
        """As much of it as can be proved. With few inputs, whatever grows from it is proved on every row instead."""
        if other.certificate or other.inputs <= TABLE_INPUTS:
            return other
        return adopt(self.aigs[-1], other, self._context, _ADOPTING * self._effort.sweep_per_gate)

    def _from_diagrams(self, most: float, most_shared: int) -> list[Netlist]:
        """The diagrams' multiplexers, as they are and shared. Only mapping shows whether they are worth a proof."""

        def starts_of(graph: Netlist) -> list[Netlist]:
            mapped = map_cuts(graph, self._context)
            return [mapped] * (_promise(mapped) < most) + self._shared(graph, False, most_shared)

        trials = [(min(map(_promise, starts)), graph) for graph in self._multiplexers if (starts := starts_of(graph))]
        return starts_of(self._proved(min(trials, key=itemgetter(0))[1])) if trials else []

    def _shared(self, aig: Netlist, has_arithmetic: bool, most: int) -> list[Netlist]:
        """The start in which multiplexers share their ANDs. It will hardly shrink, so it must be ahead already."""
        context = self._context
        if not context.objective.counts_units or not (shared := share_products(aig, context)):
            return []
        found = Arithmetic(dissolved(shared, context), context).compact(False) if has_arithmetic else []
        starts = found or [dissolved(map_cuts(shared, context), context)]
        return [start for start in starts if _promise(start) < _AHEAD * most]


def _promise(start: Netlist) -> int:
    """Its units, but for the tight ones, which will mostly dissolve."""
    return start.units - int(start.tight.sum())
