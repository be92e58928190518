"""The search for the cheapest netlist within a depth. What it learns at one depth serves the next.

A few *bases* are flattened: their cuts are found once, and covered anew for each depth. Lowering may save a layer or
two more, and then the ordinary search removes units without adding depth.
"""

from collections.abc import Iterator, Sequence
from copy import copy
from typing import NamedTuple

from tcircuit.model.circuit import Circuit
from tcircuit.model.netlist import Netlist
from tcircuit.solvers import jit
from tcircuit.synth import effort
from tcircuit.synth.compact.core.editor import Context
from tcircuit.synth.compact.core.levels import depth_of
from tcircuit.synth.compact.layers.copies import count_copies
from tcircuit.synth.compact.layers.flattening import Flattener
from tcircuit.synth.compact.layers.trees import regroup
from tcircuit.synth.compact.mapping.mapper import map_cuts
from tcircuit.synth.compact.resubstitution.lowering import reduce_depth
from tcircuit.synth.compact.resubstitution.passes import reduce_area
from tcircuit.synth.compact.search import Search
from tcircuit.synth.compact.starts import Starts
from tcircuit.synth.objective import Objective, Rank
from tcircuit.synth.options import Options

_BREADTH = {True: 5, False: 2}  # cuts kept for each signal, by whether the circuit is small
_MAPPED_BASES = {True: 2, False: 1}  # likewise
_REFLATTENINGS = 3  # of the shallowest netlist, while that pays
_RUNG_PART, _LOWERING_PART = 3, 2  # the budget is divided by the first for one depth, and again for one lowering
_MOST_RIVALS, _LAG, _LAG_SLACK = 4, 1.5, 8  # starts that are searched at one depth, and how far behind they may be


class _Base(NamedTuple):
    flattener: Flattener
    lowest: Netlist  # its shallowest cover, lowered


class DepthSearch:
    def __init__(self, circuit: Circuit, options: Options) -> None:
        settings = effort.OPTIMISER["fast" if jit.IS_DISABLED else options.effort]
        settings = settings._replace(base=settings.base // _RUNG_PART, per_gate=settings.per_gate // _RUNG_PART)
        self._context = context = Context(Objective.of(options), circuit)
        self._builder = builder = copy(context)  # for starts and covers
        if reach := context.max_reach:  # wider blocks and forms would not bear the tolerance
            # A block's top weight is half its reach, but a full adder needs a weight of 2 and has a reach of only 3.
            builder.max_weight = min(context.max_weight, max(reach // 2, 2 if reach >= 3 else 1))
            builder.max_fanin = min(context.max_fanin, reach + 1)
        self._starts = Starts(circuit, builder, settings, for_depth=True)
        self._search = Search(context, settings, self._starts.gates)
        self._is_small = self._starts.gates <= settings.small_gates
        self._bases: list[_Base] = []
        self._lowest: list[Netlist] = []

    def within(self, depth: int, seeds: Sequence[Netlist]) -> list[Netlist]:
        """The best netlists found within the depth, or else the shallowest. The seeds may be of any depth."""
        if not self._lowest:
            self._explore(seeds)
        known = [*self._lowest, *seeds]
        if depth < min(map(depth_of, known)):
            return [min(self._best(self._lowest), key=depth_of)]
        rivals = self._best([netlist for netlist in (*known, *self._aimed_at(depth)) if depth_of(netlist) <= depth])
        most = _LAG * self._rank(rivals[0])[0] + _LAG_SLACK
        rivals = [netlist for netlist in rivals[:_MOST_RIVALS] if self._rank(netlist)[0] <= most]
        found = self._search.smallest(rivals, depth)
        return [found, rivals[0]] if self._context.objective.layered else [found]  # fewer units may need more copies

    def _explore(self, seeds: Sequence[Netlist]) -> None:
        """Choose the bases, and find how shallow each can be."""
        trees = map_cuts(regroup(self._starts.aigs[0], self._builder), self._builder, 0)
        mapped = sorted(self._best([trees, *self._starts.shallow(0)]), key=self._promise)
        count = _MAPPED_BASES[self._is_small]
        self._lowest += [self._lowered(netlist, 0) for netlist in sorted(mapped, key=depth_of)[:count]]
        for netlist in mapped[:count] + self._best(seeds)[:1] + self._starts.aigs[:1] * self._is_small:
            self._add_base(netlist)
        for _ in range(_REFLATTENINGS):
            best = min(self._lowest, key=self._promise)
            if self._promise(self._add_base(best)) >= self._promise(best):
                break
        for netlist in self._starts.with_chains_cut():
            self._add_base(self._lowered(netlist, 0))

    def _add_base(self, netlist: Netlist) -> Netlist:
        flattener = Flattener(netlist, self._builder, _BREADTH[self._is_small])
        self._bases.append(_Base(flattener, lowest := self._lowered(flattener.within(0), 0)))
        self._lowest.append(lowest)
        return lowest

    def _aimed_at(self, depth: int) -> Iterator[Netlist]:
        yield from self._starts.shallow(depth)
        for flattener, lowest in self._bases:
            if depth_of(lowest) <= depth:
                yield flattener.within(depth)
                spare = max(1, flattener.least_depth - depth_of(lowest))  # layers that lowering is likely to save
                yield self._lowered(flattener.within(depth + spare), depth)

    def _lowered(self, netlist: Netlist, goal: int) -> Netlist:
        """Reduce a netlist's depth until it is within the goal or stops falling."""
        context, before = self._context, depth_of(netlist) + 1
        end = context.work + self._search.budget // _LOWERING_PART
        while goal < depth_of(netlist) < before and context.work < end:
            before = depth_of(netlist)
            netlist = reduce_depth(netlist, context, effort.REDUCING_DEPTH, self._search.budget, goal)
            netlist = reduce_area(netlist, context, effort.QUICK, self._search.budget, goal)
        return netlist

    def _best(self, netlists: Sequence[Netlist]) -> list[Netlist]:
        """Best first. Those of one rank are most likely the same, and only one is kept."""
        admitted = list(filter(self._context.admits, netlists)) or netlists
        distinct = {self._rank(netlist): netlist for netlist in admitted}
        return [distinct[key] for key in sorted(distinct)]

    def _rank(self, netlist: Netlist) -> Rank:
        objective, (figure, *rest) = self._context.objective, self._search.rank(netlist)
        copies = count_copies(netlist) if objective.layered else 0
        return figure + objective.rank_of(copies, 0, copies, copies, 2 * copies)[0], *rest

    def _promise(self, netlist: Netlist) -> int:
        """Less is better. Half the depth is worth four times the size."""
        return self._rank(netlist)[0] * depth_of(netlist) ** 2
