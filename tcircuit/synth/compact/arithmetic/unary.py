"""Proves votes that count in unary, as decision diagrams and sorting networks do, where there are no adders to follow.

Many of their inner signals are votes of some of the voters. These are found from the fewest voters up, by trying every
value of the smaller votes' counts, and each then stands for all the gates below it.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import reduce
from math import prod
from operator import or_

from tcircuit.model.netlist import Inequality, Netlist
from tcircuit.model.order import fanin_cone
from tcircuit.prove.checker.cases import MOST_VALUES, margins
from tcircuit.prove.checker.passes import Checker
from tcircuit.prove.checker.steps import Proved, cases_step
from tcircuit.solvers.arrays import Int64Array

_MOST_VALUES = MOST_VALUES // 4  # in one step
_WORK, _WORK_PER_WEIGHT = 200_000_000, 40  # in values; besides those, a step reads each gate's weight on each voter


def with_unary_votes(netlist: Netlist, guesses: Mapping[int, Inequality]) -> Netlist:
    """Works on the voters of the widest guess. If no guess is proved, the netlist stays as it is."""
    voters = max((weights for weights, _ in guesses.values()), key=len)
    counting, by_mask = _Counting(netlist, voters), defaultdict(list)
    # An output may be the AND or the OR of them all, which is never guessed.
    roots = [s for s in (netlist.outputs >> 1).tolist() if counting.masks.get(s, 0).bit_count() == len(voters)]
    roots += guesses.keys() & counting.masks.keys()
    for signal in sorted(counting.cone(roots) - voters.keys()):
        by_mask[counting.masks[signal]].append(signal)
    for mask in sorted(by_mask, key=int.bit_count):
        if counting.work < _WORK:
            counting.find_votes(by_mask[mask], mask)
    if counting.votes.keys().isdisjoint(guesses):
        return netlist
    (checker := Checker(netlist, does_algebra=False)).check(counting.steps)
    return checker.result()


class _Counting:
    def __init__(self, netlist: Netlist, voters: Mapping[int, int]) -> None:
        self._netlist, self._voters = netlist, voters  # each with its weight, 1 or -1
        self.votes: dict[int, Inequality] = {}
        self.steps, self.work, self._fanins = list[int](), 0, netlist.fanins()
        # For each signal that follows from the voters, those that it depends on.
        self.masks = masks = {voter: 1 << k for k, voter in enumerate(voters)}
        for signal, fanins in enumerate(self._fanins):
            if fanins and signal not in voters and all(fanin in masks for fanin in fanins):
                masks[signal] = reduce(or_, map(masks.__getitem__, fanins))

    def cone(self, roots: Iterable[int]) -> set[int]:
        """Down to the voters and the votes that have been found."""
        return fanin_cone(roots, lambda s: () if s in self.votes or s in self._voters else self._fanins[s])

    def find_votes(self, signals: Collection[int], mask: int) -> None:
        """Among the signals that depend on just these voters."""
        below = self.cone(signals)
        window = {s: self.votes.get(s) or self._netlist.gate(s) for s in sorted(below - self._voters.keys())}
        count = {voter: weight for voter, weight in self._voters.items() if self.masks[voter] & mask}
        cases = self._cases(count, {self.masks[s] for s in below if s in self.votes or s in self._voters})
        self.work += _WORK_PER_WEIGHT * len(window) * len(count)
        if (values := cases * (len(window) + len(signals) + cases.bit_length())) > _MOST_VALUES:  # gates and sums
            return
        self.work += values
        *found, totals = margins(window, [(count, 0)])
        inner = ((s, margin) for s, margin in zip(window, found, strict=True) if self.masks[s] == mask)
        if votes := {s: vote for s, margin in inner if (vote := _comparing(count, totals, margin))}:
            self.steps += cases_step(list(window), [Proved(s, vote, False) for s, vote in votes.items()])
            self.votes |= votes

    def _cases(self, voters: Iterable[int], masks: Collection[int]) -> int:
        """Voters that are in the same masks matter only by their count."""
        alike = Counter(tuple(self.masks[voter] & mask != 0 for mask in masks) for voter in voters)
        return prod(size + 1 for size in alike.values())


def _comparing(weights: dict[int, int], totals: Int64Array, margin: Int64Array) -> Inequality | None:
    """The gate on a sum, or on its negation, that fires in just the cases in which a margin is not negative."""
    true, false = totals[margin >= 0], totals[margin < 0]
    for sign in (1, -1) if len(true) and len(false) else ():
        if (threshold := int((sign * true).min())) > (sign * false).max():
            return {voter: sign * weight for voter, weight in weights.items()}, threshold
    return None
