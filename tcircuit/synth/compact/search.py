"""Spends a budget of work on several starts: all get a pass, the better ones more, and the best one the rest."""

from collections.abc import Callable, Iterable
from functools import partial
from math import ceil

from tcircuit.model.netlist import Netlist
from tcircuit.synth import effort
from tcircuit.synth.compact.annealing import anneal, improved
from tcircuit.synth.compact.core.editor import Context
from tcircuit.synth.compact.core.levels import depth_of
from tcircuit.synth.compact.core.settings import PassSettings
from tcircuit.synth.compact.resubstitution.inversion import polarise
from tcircuit.synth.compact.resubstitution.lowering import reduce_depth
from tcircuit.synth.compact.resubstitution.passes import reduce_area
from tcircuit.synth.compact.windows import Resynthesiser
from tcircuit.synth.objective import Rank

_LARGE, _HARDLY_FEWER = 1000, 0.997  # the search ends if a careful pass leaves more units, and over this share of them
_FIRST_PASS = 4  # budgets that the first pass may take: cut short, it leaves part of the netlist as it was mapped
_LAG, _LAG_UNITS = 0.2, 2  # how far a candidate may be behind the best after one pass: a share, and a few units
_BUDGETS = 12  # a hundredth of the units is worth a hundredth of so many budgets
_PASS_PART, _WIRES_PART = 4, 6  # a budget is divided by these, for one late pass and for saving wires
_LAYERS_PART = 12  # and by this for saving layers, which must take next to no time
_LAYERS_KEPT = 0.75  # the share that one such pass aims for, so that it leaves short paths alone
_DEPTH_POWER = 2  # to halve the depth, the wires may grow by this power of 2
_POLARITY_ROUNDS, _POLARITY_HEAT = 100, 0.6  # for a start
_ANNEALING_PATIENCE = 80  # times the patience, since annealing gains mostly at its end


class Search:
    def __init__(self, context: Context, settings: effort.OptimiserEffort, gates: int) -> None:
        self.context, self.effort = context, settings
        self.budget = settings.base + settings.per_gate * (gates + min(gates, settings.small_gates)) // 2

    def rank(self, netlist: Netlist) -> Rank:
        """An output that is needed in both phases takes a unit more, to invert it."""
        literals, weight = set(netlist.outputs.tolist()), int(abs(netlist.terms[:, 1]).sum())
        inverters = sum(literal > 1 and literal & 1 and literal ^ 1 in literals for literal in literals)
        units, wires = netlist.units + inverters, len(netlist.terms) + inverters
        cost = weight + int(abs(netlist.thresholds[netlist.inputs + 1 :]).sum()) + inverters
        return self.context.objective.rank_of(units, depth_of(netlist), wires, weight, cost)

    def smallest(self, starts: Iterable[Netlist], depth: int | None) -> Netlist:
        """The best netlist that one budget finds. With a `depth`, no netlist grows deeper than that or than it was."""
        candidates = list(starts)  # before the budget begins
        candidates = list(filter(self.context.admits, candidates)) or candidates
        end = self.context.work + self.budget
        candidates = [polarise(netlist, self.context, _POLARITY_ROUNDS, _POLARITY_HEAT) for netlist in candidates]
        candidates, is_settled = self._open(candidates, depth, end)
        if is_settled or not self.effort.patience:
            return candidates[0]
        if not self.context.objective.counts_units:
            work = max(end - self.context.work, self.budget // 2)
            work = min(work, _ANNEALING_PATIENCE * self.effort.patience * candidates[0].units)
            return anneal(candidates[0], self.context, work, depth, self.rank)
        return self._trim(self._refine(candidates[0], depth, end), depth)

    def _open(self, candidates: list[Netlist], depth: int | None, end: int) -> tuple[list[Netlist], bool]:
        """The candidates that are left after the first passes, best first, and whether more passes would be wasted."""
        context, budget = self.context, self.budget
        opening = self.effort.opening if context.objective.counts_units else self.effort.opening_for_area
        for done, settings in enumerate(opening, 1):
            before = min(netlist.units for netlist in candidates)
            share = max(end - context.work, budget // 2) // len(candidates) if done > 1 else _FIRST_PASS * budget
            one_pass = partial(improved, settings=settings, work=share, depth=depth)
            candidates = sorted(context.each(one_pass, candidates), key=self.rank)
            is_first_careful = done == 2 and len(opening) > 2 and context.objective.counts_units  # `fast` has none
            if is_first_careful and candidates[0].units > max(_LARGE, _HARDLY_FEWER * before):
                return [reduce_area(candidates[0], context, effort.CLOSING, budget, depth)], True
            most = (1 + _LAG / done) * self.rank(candidates[0])[0] + _LAG_UNITS
            room = 1 if done > 1 and candidates[0].units > _LARGE else ceil(self.effort.rivals / done)
            candidates = [netlist for netlist in candidates[:room] if self.rank(netlist)[0] <= most]
            if context.work > end:
                break
        return candidates, False

    def _refine(self, netlist: Netlist, depth: int | None, end: int) -> Netlist:
        """Repeat the kind of pass that last took the least work to save a unit, while that is worth it."""
        context, best = self.context, netlist
        kinds: list[Callable[[Netlist, int], Netlist]] = [Resynthesiser(context).run] if depth is None else []
        kinds += [partial(_perturbed, context, settings, depth) for settings in effort.PERTURBING]
        prices = [0] * len(kinds)
        worth = min(self.effort.patience * netlist.units, _BUDGETS * self.budget // max(netlist.units, 1))
        while context.work < end and min(prices) < worth:
            kind, start = prices.index(min(prices)), context.work
            netlist = kinds[kind](netlist, min(end - start, self.budget // _PASS_PART))
            saved, work = best.units - netlist.units, context.work - start + 1
            prices[kind] = work // saved if saved > 0 else prices[kind] + work
            best = min(best, netlist, key=self.rank)
        return best

    def _trim(self, best: Netlist, depth: int | None) -> Netlist:
        """Save the layers that take no unit and not too many wires, and then save wires."""
        context = self.context
        end = context.work + self.budget // _LAYERS_PART
        while depth is None and depth_of(best) > 1 and context.work < end:
            goal = int(_LAYERS_KEPT * depth_of(best))
            lowered = reduce_depth(best, context, effort.SAVING_LAYERS, end - context.work, goal)
            most_wires = len(best.terms) * (depth_of(best) / max(1, depth_of(lowered))) ** _DEPTH_POWER
            if len(lowered.terms) > most_wires or self.rank(lowered)[:2] >= self.rank(best)[:2]:
                break
            best = lowered
        trimmed = reduce_area(best, context, effort.REDUCING_WIRES, self.budget // _WIRES_PART, depth_of(best))
        return min(best, trimmed, key=self.rank)


def _perturbed(context: Context, settings: PassSettings, depth: int | None, netlist: Netlist, work: int) -> Netlist:
    return reduce_area(netlist, context, settings, work, depth)
