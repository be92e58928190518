"""From truth tables to the smallest network that these methods find, in two levels or at any depth."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache

from tcircuit.errors import UndecidedError
from tcircuit.model import tables
from tcircuit.model.netlist import Inequality
from tcircuit.model.tables import Function
from tcircuit.solvers.budget import Budget
from tcircuit.synth.draft import Draft
from tcircuit.synth.effort import TABULAR, TabularEffort
from tcircuit.synth.objective import Objective
from tcircuit.synth.tabular import bounds, enumeration, parts, search, sums
from tcircuit.synth.tabular.separator import MAX_WEIGHT
from tcircuit.synth.tabular.working import WorkingNetwork
from tcircuit.units.weights import ENOUGH_WEIGHT, ENUMERATED, identify, witness

_FEW_INPUTS = 6  # for which a network is worth more work than the effort allows
_MOST_UNITS_REUSED, _MOST_UNITS_SEARCHED = 400, 150  # in two levels; each move's time grows with them
_MOST_OUTPUTS_BOUNDED = 16  # among more, what one output needs is seldom the bound
_NODES = 2000  # of branch and bound, for the lightest weights of one unit
_ATTEMPTS, _TWO_LEVEL_ATTEMPTS = 3, 8  # at growing a first network
_FEW_UNITS, _PRODUCTS_PER_UNIT = 4, 8  # a cover is tried against more units, while it has a chance to merge into fewer
# Shares of the steps: for one block of a decomposition, for the bound, for all covers, for removal and for trimming.
_BLOCK_SHARE, _BOUND_SHARE, _COVER_SHARE, _SHRINK_SHARE, _TRIM_SHARE = 0.25, 0.05, 0.7, 0.85, 0.1
_LOWER_SHARE = 0.1  # and for saving layers
_PATIENCE = {3: 60, 4: 500}  # steps for each unit without a gain, by inputs: a small space is soon exhausted
_TWO_LEVEL_PATIENCE, _ANY_DEPTH_PATIENCE = 1000, 3000
_SHARE_BEFORE_REFIT, _SHARE_AFTER_REFIT = 0.06, 0.2  # enough for outputs that have a structure, and for trimming

Refit = Callable[[Sequence[Function], Draft, int], Draft | None]  # from a start, perhaps empty, and a lower bound


def fit(
    functions: Sequence[Function], count: int, objective: Objective, effort: TabularEffort, refit: Refit | None = None
) -> tuple[Draft, bool] | None:
    """A network within the limits with an output per function, and whether it is proved to have the fewest units.

    At any depth, `refit` takes the place of the local search.
    """
    # An output needs no unit of its own if a constant, an input or a more fully specified output computes it.
    given = {0: 0, tables.ones(count): 1} | {table: 2 * k for k, table in enumerate(tables.variables(count), 1)}
    free = [next((lit for table, lit in given.items() if _implies((table, ~table), f)), None) for f in functions]
    targets: list[Function] = []
    open_functions = dict.fromkeys(f for f, literal in zip(functions, free, strict=True) if literal is None)
    for function in sorted(open_functions, key=lambda f: -(f[0] | f[1]).bit_count()):
        if function[0] | function[1] == tables.ones(count) or not any(_implies(t, function) for t in targets):
            targets.append(function)
    found = _Fitting(targets, count, objective, effort, refit).run() if targets else (Draft(count), True)
    if found is None:
        return None
    draft, is_fewest = found
    built = dict(zip(targets, draft.outputs, strict=True))
    draft.outputs = [
        literal if literal is not None else built.get(f) or next(built[t] for t in targets if _implies(t, f))
        for f, literal in zip(functions, free, strict=True)
    ]
    return draft, is_fewest


def _implies(first: Function, second: Function) -> bool:
    """Whether whatever computes the first computes the second."""
    return not (second[0] & ~first[0] or second[1] & ~first[1])


class _Fitting:
    def __init__(
        self,
        functions: list[Function],
        count: int,
        objective: Objective,
        effort: TabularEffort,
        refit: Refit | None = None,
    ) -> None:
        self.functions, self.count, self.objective, self.effort = functions, count, objective, effort
        self.budget, self.is_two_level, self.refit = Budget(effort.steps), objective.is_two_level, refit
        self.capped = replace(objective, max_weight=objective.weight_limit(MAX_WEIGHT))  # as the local search needs
        self.fewest = 1  # no network within the limits has fewer units
        self.one_unit = cache(self._one_unit)
        self.by_structure = cache(self._by_structure)
        self.enumerated = cache(lambda on, off, count: enumeration.solve(on, off, count, objective))

    def run(self) -> tuple[Draft, bool] | None:
        if self.objective.max_depth == 1:
            singles = [self.one_unit(*function, self.count) for function in self.functions]
            draft = self._joined([single for single in singles if single]) if all(singles) else None
            return (draft, len(draft.units) == len(bounds.distinct(self.functions))) if draft else None
        self.fewest = self._lower_bound()
        draft = self._in_two_levels() if self.is_two_level else self._at_any_depth()
        draft = parts.best([draft], self.objective) if self.objective.tolerance else draft
        if not draft or (self.objective.counts_units and len(draft.units) > self.fewest):
            draft = self._exactly(draft)
        return (draft, len(draft.units) == self.fewest) if draft else None

    def _is_least(self, draft: Draft) -> bool:
        """Whether no search could do better. The fewest units need not be the cheapest, nor bear the noise."""
        is_final = self.objective.counts_units and len(draft.units) == self.fewest
        return is_final and not (self.objective.tolerance and not parts.best([draft], self.objective))

    def _lower_bound(self) -> int:
        """A lower bound on the units, from what each output needs on its own."""
        distinct, needs = bounds.distinct(self.functions), []
        for on, off in distinct:
            need = bounds.by_fanin((on, off), self.count, self.objective.max_fanin)
            # Dropping an input may use up don't-cares, and then a bound for what is left is none for the whole.
            narrow = tables.narrowed(on, off, self.count) if on | off == tables.ones(self.count) else None
            width = len(narrow[2]) if narrow else self.count
            if width <= ENUMERATED and (len(distinct) <= _MOST_OUTPUTS_BOUNDED or self.is_two_level):
                if not self.one_unit(on, off, self.count):
                    need = max(need, self.enumerated(*(narrow[:2] if narrow else (on, off)), width)[1])
            elif (self.is_two_level or len(distinct) == 1) and not self.one_unit(on, off, self.count):
                with suppress(UndecidedError):
                    need = max(need, 2 if witness(on, off, self.count) else 1)
            needs.append(need)
        if self.is_two_level and max(needs) > 1:
            # An output that is more than one unit is in the second layer. The first has at least two units, all
            # that the neediest output reads, and may as well hold the other outputs.
            return sum(need > 1 for need in needs) + max(2, max(needs) - 1, needs.count(1))
        return max(len(distinct), *needs)

    def _one_unit(self, on: int, off: int, count: int) -> Draft | None:
        """The function as one unit within the limits. None is no proof that there is none."""
        with suppress(UndecidedError):
            if not (found := identify(on, off, count, self.objective.max_weight, nodes=_NODES)):
                return None
            if self.objective.allows((draft := parts.single(*found)).size()):
                return draft
            if count <= ENUMERATED:  # with don't-cares, heavier weights may take fewer wires
                other, fewest = self.enumerated(on, off, count)
                return parts.best([other], self.objective) if fewest == 1 else None
            on, off, kept = tables.narrowed(on, off, count)
            found = identify(on, off, len(kept), self.objective.max_weight, nodes=_NODES)
            return parts.best([found and parts.widened(parts.single(*found), kept, count)], self.objective)
        return None

    def _by_structure(self, on: int, off: int, count: int, *, whole: bool = True) -> Draft | None:
        """A network for one function from its structure, if it has any that is known here."""
        kept, width = list(range(count)), count
        if count > ENUMERATED or on | off == tables.ones(count):
            on, off, kept = tables.narrowed(on, off, count)
            width = len(kept)
        drafts: list[Draft | None] = []
        for profile in sums.profiles(on, off, width, self.budget, only_symmetric=width <= ENUMERATED):
            draft = sums.staircase(profile) if self.is_two_level else sums.folded(profile, self.objective)
            is_confined = self.is_two_level or (self.objective.max_weight or width) < width
            drafts.append(draft if draft and (is_confined or len(draft.units) <= width // 2 + 2) else None)
        if width <= ENUMERATED:
            drafts.append(self.enumerated(on, off, width)[0])
            self.budget.spend(0, 100 << (1 << width))
        is_solved = width <= ENUMERATED and drafts[-1]
        if whole and not is_solved and not self.is_two_level and on | off == tables.ones(width):
            from tcircuit.synth.tabular.decomposition import decomposed

            for in_fours in (False, True):
                if not (draft := decomposed(on, width, self._block, self.budget, in_fours=in_fours)):
                    break
                drafts.append(parts.inlined(draft, self.capped))
                drafts += [] if self.objective.counts_units else [draft]
        found = parts.best(drafts, self.objective)
        return found and parts.widened(found, kept, count)

    def _block(self, table: int, count: int) -> Draft | None:
        """A network for one block of a decomposition."""
        function = table, table ^ tables.ones(count)
        if count <= ENUMERATED and (draft := self.one_unit(*function, count)):
            return draft
        net = WorkingNetwork([function], count, self.objective, self.budget)
        until = self.budget.spent + self.budget.left * (_SHARE_BEFORE_REFIT if self.refit else _BLOCK_SHARE)
        is_built = search.construct(net, lambda _: self.by_structure(*function, count, whole=False), until)
        return net.draft() if is_built else None

    def _joined(self, drafts: Sequence[Draft]) -> Draft:
        joined = Draft(self.count)
        for draft in drafts:
            joined.outputs += parts.embed(joined, draft, range(2, 2 * self.count + 1, 2))
        return parts.tidied(joined)

    def _at_any_depth(self) -> Draft | None:
        draft = None
        if len(self.functions) == 1:
            draft = self.one_unit(*self.functions[0], self.count) or self.by_structure(*self.functions[0], self.count)
            if draft and self._is_least(draft):
                return parts.tidied(draft)
        net = WorkingNetwork(self.functions, self.count, self.objective, self.budget)
        if len(self.functions) > 1 and (carries := sums.carries(self.functions, self.count, self.capped, self.budget)):
            net.pinned = [net.outputs.stop + k for k in range(len(carries.outputs))]
            net.put(net.adopt(carries, net.pinned))
        until = max(self.budget.steps, TABULAR["normal"].steps / 4 if self.count <= _FEW_INPUTS else 0)
        if self.refit:
            until = self.budget.spent + max(until * _SHARE_BEFORE_REFIT, TABULAR["fast"].steps)
        for attempt in range(1 if self.refit else _ATTEMPTS):
            if search.construct(net, self._structures(net), until, noise=attempt):
                net.pinned = []
                net.restore(net.units)
                is_close = self.fewest == len(self.functions) < len(net.units) <= 2 * self.fewest + 2
                if is_close and bounds.distinct(self.functions) == self.functions:
                    self.fewest += bounds.needs_hidden_unit(
                        self.functions, self.count, Budget(self.budget.steps * _BOUND_SHARE)
                    )
                return parts.best([self._searched(net, []), draft and parts.tidied(draft)], self.objective)
            net.pinned = []
            net.restore({})
        if self.refit:
            return parts.best([self._searched(net, []), draft and parts.tidied(draft)], self.objective)
        if self.count > _FEW_INPUTS:
            return None
        flat = replace(self.objective, shape="two-level")  # covers need only small weights and two layers
        return _Fitting(self.functions, self.count, flat, self.effort.share(4))._in_two_levels()

    def _in_two_levels(self) -> Draft | None:
        singles = [self.one_unit(*function, self.count) for function in self.functions]
        drafts = [
            single or self.by_structure(*f, self.count) for single, f in zip(singles, self.functions, strict=True)
        ]
        is_lean = all(singles) or not ENUMERATED < self.count <= _FEW_INPUTS  # else a staircase may have idle wires
        if is_lean and all(drafts) and self._is_least(draft := self._joined([d for d in drafts if d])):
            return draft
        shared = self._shared_exactly([f for f, single in zip(self.functions, singles, strict=True) if single])
        if shared and self._is_least(shared):
            return shared
        from tcircuit.synth.tabular.covers import cover

        known: list[Inequality] = []
        covered_outputs = singles.count(None) if self.objective.counts_units else len(singles)
        for k in sorted(range(len(drafts)), key=lambda k: (not singles[k], not drafts[k])):
            part = drafts[k]
            if not part or len(part.units) > _FEW_UNITS or not self.objective.counts_units:
                on, off, kept = tables.narrowed(*self.functions[k], self.count)
                usable = [unit for unit in known if set(unit[0]) <= {i + 1 for i in kept}]
                free = [(tuple(weights.get(i + 1, 0) for i in kept), threshold) for weights, threshold in usable]
                share = Budget(self.budget.steps * _COVER_SHARE / covered_outputs)
                most = _PRODUCTS_PER_UNIT * len(part.units) if part else self.effort.most_products or 1 << self.count
                covered = cover(on, off, len(kept), free, most, self.objective, share)
                if not (covered or part) and self.effort.most_products:
                    return None
                self.budget.spent += share.spent
                covered = covered and parts.widened(covered, kept, self.count)
                part = drafts[k] = parts.best([part, covered], self.objective)
            if part:
                known = [*known, *(unit for unit in part.units if max(unit[0]) <= self.count)][-_MOST_UNITS_REUSED:]
        joined = self._joined([draft for draft in drafts if draft])
        if len(joined.units) > _MOST_UNITS_SEARCHED and all(drafts):
            return joined
        net = WorkingNetwork(self.functions, self.count, self.objective, self.budget)
        if joined.units:
            net.put(net.adopt(joined, [slot for slot, draft in zip(net.outputs, drafts, strict=True) if draft]))
        start = dict(net.units)
        for _ in range(_TWO_LEVEL_ATTEMPTS):
            if search.construct(net, None, self.budget.steps):
                kept = [slot for slot, single in zip(net.outputs, singles, strict=True) if single]
                searched = self._searched(net, kept if self.objective.counts_units else [])
                return parts.best([searched, shared, joined if all(drafts) else None], self.objective)
            net.restore(start)
        return shared

    def _shared_exactly(self, singles: list[Function]) -> Draft | None:
        """By trying every hidden layer, where that is a proof. It raises `fewest` even if it finds nothing."""
        is_small = self.count <= ENUMERATED and len(self.functions) > max(1, len(singles))
        is_limited = self.objective.max_fanin or self.objective.weight_limit(MAX_WEIGHT) < ENOUGH_WEIGHT[ENUMERATED]
        is_fixed = all(on | off == tables.ones(self.count) for on, off in singles)
        if not is_small or is_limited or not is_fixed or bounds.distinct(self.functions) != self.functions:
            return None
        from tcircuit.synth.tabular import sharing

        draft, fewest = sharing.solve(self.functions, [on for on, _ in singles], self.count, self.objective)
        # The bound puts all other outputs in the second layer, but heavier weights may let one pass the tolerance.
        thresholds = (self.enumerated(*function, self.count)[1] == 1 for function in self.functions)
        if not self.objective.tolerance or sum(thresholds) == len(singles):
            self.fewest = max(self.fewest, fewest)
        return draft

    def _structures(self, net: WorkingNetwork) -> search.ByStructure:
        return lambda slot: self.by_structure(*self.functions[slot - net.outputs.start], self.count)

    def _searched(self, net: WorkingNetwork, kept: list[int]) -> Draft | None:
        """The network after local search, which does not rebuild the outputs in the slots `kept`."""
        steps = self.budget.steps
        patience = _PATIENCE.get(max(self.count, 3), _TWO_LEVEL_PATIENCE if self.is_two_level else _ANY_DEPTH_PATIENCE)
        stall = len(net.units) * patience * self.effort.patience
        fewest = self.fewest if self.objective.counts_units else 0
        if not self.refit:
            search.shrink(net, self._structures(net), kept, fewest, stall, _SHRINK_SHARE * steps)
        elif not 0 < len(net.units) <= fewest:
            start = net.draft() if net.units else None
            found = parts.best([self.refit(self.functions, start or Draft(self.count), fewest), start], self.objective)
            if not found or len(found.units) > fewest:  # the optimiser will go on, and trim it
                return found and parts.tidied(found)
            net.restore({})
            net.put(net.adopt(found, net.outputs))
        steps *= _SHARE_AFTER_REFIT if self.refit else 1
        if self.objective.counts_units:
            search.lower(net, self.budget.spent + steps * _LOWER_SHARE)
        search.trim(net, max(steps, self.budget.spent + steps * _TRIM_SHARE))
        return parts.best([parts.tidied(net.draft())], self.objective)

    def _exactly(self, draft: Draft | None) -> Draft | None:
        """Ask SAT for one unit fewer until the answer is no, where the question is small enough to have a chance."""
        objective, budget = self.objective, Budget(self.effort.exact_steps)
        sides = [table for function in self.functions for table in function]
        needed = [k for k in range(self.count) if any(side != tables.flipped(side, k, self.count) for side in sides)]
        is_limited = bool(
            objective.max_fanin or objective.max_depth or objective.weight_limit(MAX_WEIGHT) < ENOUGH_WEIGHT[-1]
        )
        is_promising = is_limited if len(needed) <= ENUMERATED else len(self.functions) == 1
        limits = self.effort.exact_units if is_promising or self.effort.is_exact_everywhere else {}
        most = limits.get(max(len(needed), ENUMERATED), 0)
        units = len(draft.units) - 1 if draft else most
        if is_limited and len(self.functions) == 1:  # the search above is weakest here, so its result says little
            units = min(units, most)
        if not budget.steps or not self.fewest <= units <= most or objective.max_fanin == 1:
            return draft
        from tcircuit.synth.tabular import exact

        sides = [tables.projected(side, needed, self.count) for side in sides]
        narrow = list(zip(sides[::2], sides[1::2], strict=True))
        with suppress(UndecidedError):
            while units >= self.fewest and (found := exact.network(narrow, len(needed), units, objective, budget)):
                net = WorkingNetwork(self.functions, self.count, objective, Budget(TABULAR["normal"].steps))
                net.put(net.adopt(found := parts.widened(found, needed, self.count), net.outputs))
                search.trim(net, net.budget.steps)
                draft = parts.best([parts.tidied(net.draft()), parts.tidied(found), found], objective) or found
                units = len(draft.units) - 1
            self.fewest = units + 1
        return draft
