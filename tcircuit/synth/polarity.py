"""Chooses which units to invert. That changes no function and no weight's size, but it moves thresholds.

Inverting a unit turns its threshold t into 1 - t, and takes its weight off the threshold of each reader. A threshold
near 0 costs little and bears more noise: [a + b >= 2] costs 4 and fails at 15%, while the same gate over inverted
sources, [-a - b >= 0], costs 2 and bears 33%.

The search is simulated annealing, in which each round inverts many units at once, no two of which touch one gate.
"""

import numpy as np

from tcircuit.model.netlist import Netlist
from tcircuit.model.tables import Bits, Ints
from tcircuit.synth.objective import Objective
from tcircuit.units.tolerance import most_mass

_COLDEST = 0.1  # in units of cost
_FRAGILITY = 2  # the penalty for each step by which a unit is past the tolerance


def rise_and_fall(netlist: Netlist) -> tuple[Ints, Ints]:
    """By signal, how far its sum must rise from the least to fire it, and fall from the most to stop it.

    Inverting a source changes neither, and inverting the unit exchanges them. The larger is its reach.
    """
    weights = netlist.terms[:, 1]
    parts = np.minimum(weights, 0), np.maximum(weights, 0)
    least, most = (np.diff(np.append(0, np.cumsum(part))[netlist.starts]) for part in parts)
    return netlist.thresholds - least, most + 1 - netlist.thresholds


class _Thresholds:
    """A netlist's thresholds, and the penalty for each. Gates are kept as they were, and only their sources change."""

    def __init__(self, netlist: Netlist, objective: Objective) -> None:
        self.objective, self.count = objective, netlist.signals
        self.sources, self.weights = netlist.terms.T
        self.readers = np.repeat(np.arange(self.count), np.diff(netlist.starts))
        self._first = netlist.thresholds
        self._rise, self._fall = rise_and_fall(netlist)

    def given(self, inverted: Bits) -> Ints:
        taken = np.bincount(self.readers, self.weights * inverted[self.sources], self.count)
        return np.asarray(self._first - taken, np.int64)

    def penalties(self, gates: Ints | slice, thresholds: Ints, inverted: Bits) -> Ints:
        penalties: Ints = np.abs(thresholds - inverted) * self.objective.counts_cost
        if self.objective.tolerance:  # a bound on A + B at the least margin, as `units.tolerance` names them
            rise, fall = self._rise[gates], self._fall[gates]
            above = np.minimum(4 * (fall + thresholds) - 3, 4 * rise - 1)
            below = np.minimum(4 * (rise - thresholds) + 1, 4 * fall - 1)
            excess = np.where(thresholds > 0, above, below) - most_mass(self.objective.tolerance)
            penalties += _FRAGILITY * np.maximum(excess, 0)
        return penalties


def choose_inverted(netlist: Netlist, objective: Objective, rounds: int, heat: float, seed: int = 0) -> Bits:
    """By signal, whether to invert it. No output is then left inverted, unless it is an input or is wanted both ways.

    The temperature falls from `heat`, and the best choice that was seen is returned.
    """
    gates, random = _Thresholds(netlist, objective), np.random.default_rng(seed)
    sources, readers, count = gates.sources, gates.readers, netlist.signals
    plain, negated = np.bincount(netlist.outputs, minlength=2 * count).reshape(-1, 2).T > 0
    is_unit = np.arange(count) > netlist.inputs
    inverted, is_free = is_unit & negated & ~plain, is_unit & (plain == negated)
    best: Bits = inverted
    least = np.inf
    for temperature in np.linspace(heat, _COLDEST, rounds if is_free.any() else 0):
        thresholds = gates.given(inverted)
        penalties = gates.penalties(slice(None), thresholds, inverted)
        if (total := penalties.sum()) < least:
            best, least = inverted, total
        moved = thresholds[readers] + np.where(inverted[sources], gates.weights, -gates.weights)
        changes = np.bincount(sources, gates.penalties(readers, moved, inverted[readers]) - penalties[readers], count)
        changes += gates.penalties(slice(None), thresholds, ~inverted) - penalties
        is_wanted = is_free & (changes < temperature * random.logistic(size=count))
        inverted = inverted ^ _independent(is_wanted, sources, readers, random)
    return best


def _independent(is_wanted: Bits, sources: Ints, readers: Ints, random: "np.random.Generator") -> Bits:
    """Those that draw the highest lot at every gate which they touch, their own included (Luby's algorithm)."""
    lots = random.random(len(is_wanted)) * is_wanted
    highest = lots.copy()
    np.maximum.at(highest, readers, lots[sources])
    is_chosen: Bits = is_wanted & (lots == highest)
    is_chosen[sources[lots[sources] < highest[readers]]] = False
    return is_chosen
