"""Finds windows in which many units are hidden, in a netlist that changes as they are replaced."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from random import Random
from typing import NamedTuple

from tcircuit.model.netlist import Inequality, Netlist
from tcircuit.model.order import fanin_cone

_OUTSIDE = 0  # among a signal's fanouts, it stands for the outputs
_MOST_FANOUTS = 8  # of a unit that a window grows to hide
_SPARE_LEAVES = 3  # a cut may shrink again where paths reconverge
_MOST_UNITS = 100


class Window(NamedTuple):
    leaves: list[int]  # in the order of first use, so that repeated slices are equal
    fixed: list[int]  # units over the leaves, which stay and may be read
    units: list[int]
    outputs: list[int]  # those of the units that are read from outside; the others are hidden


class LiveGates:
    """Each gate has a higher level than its sources."""

    def __init__(self, netlist: Netlist) -> None:
        self.gates: dict[int, Inequality] = {}
        self.visits = 0  # to gates, which is what takes time
        self._inputs = range(1, netlist.inputs + 1)
        self._fanouts, self._levels = defaultdict[int, set[int]](set), defaultdict[int, int](int)
        for signal in (netlist.outputs >> 1).tolist():
            self._fanouts[signal].add(_OUTSIDE)
        for signal, (terms, threshold) in enumerate(netlist.gates(), netlist.inputs + 1):
            self._add(signal, (dict(terms), threshold))

    def replace(self, window: Window, gates: dict[int, Inequality]) -> None:
        """Put gates, in topological order, in place of a window's units. Drop what nothing reads any more."""
        for unit in window.units:
            self._remove(unit)
        for signal, gate in gates.items():
            self._add(signal, gate)
        pending = window.leaves + window.fixed
        for signal in pending:
            if signal in self.gates and not self._fanouts[signal]:
                pending += self._remove(signal)

    def window(self, root: int, most_leaves: int, random: Random) -> Window | None:
        """One that hides the root, if that takes no more leaves. A netlist of so few inputs is one window."""
        cut = set(self._inputs) if len(self._inputs) <= most_leaves else self._cut(root, most_leaves, random)
        above = self._above(cut)
        among = set(above)
        if not (hidden := {unit for unit in above if self._fanouts[unit] <= among}):
            return None
        floor = min(map(self._levels.__getitem__, hidden))  # and a unit that feeds a leaf must not come to read it
        hidden -= fanin_cone(cut, lambda signal: self._sources(signal) if self._levels[signal] > floor else ())
        readers = hidden.union(*(self._fanouts[unit] for unit in hidden))
        needed = fanin_cone(readers, lambda signal: self._sources(signal) if signal in among else ())
        leaves = [*dict.fromkeys(s for unit in above if unit in needed for s in self._sources(unit) if s not in among)]
        known = set(leaves)
        for unit in above:
            if unit not in hidden and known.issuperset(self._sources(unit)):
                known.add(unit)
        units = [unit for unit in above if unit in needed and unit not in known]
        fixed, outputs = [unit for unit in above if unit in known], [unit for unit in units if unit not in hidden]
        return Window(leaves, fixed, units, outputs) if hidden else None

    def _cut(self, root: int, most: int, random: Random) -> set[int]:
        """Take in the unit, with its fanouts or alone, that adds the fewest leaves. Keep the last cut that fits."""
        units, seen, best = set[int](), set[int](), set[int]()
        moves = [self._move(family, 0, random) for family in self._family(root)]
        while moves and len(units) < _MOST_UNITS:
            _, more, read = min(moves, key=lambda move: move[0] + len(move[2] - seen) - len(move[1] - units))
            units, fresh, seen = units | more, sorted(read - seen), seen | read
            if len(seen) - len(units) > most + _SPARE_LEAVES:
                break
            best = seen - units if len(seen) - len(units) <= most else best
            for signal in filter(self.gates.__contains__, fresh):
                moves += [self._move({signal}, 1, random), *(self._move(f, 0, random) for f in self._family(signal))]
            moves = [move for move in moves if not move[1] <= units]
        return best

    def _family(self, signal: int) -> list[set[int]]:
        """The unit with its fanouts, if a window can hide it."""
        fanouts = self._fanouts[signal]
        return [] if _OUTSIDE in fanouts or len(fanouts) > _MOST_FANOUTS else [{signal, *fanouts}]

    def _move(self, units: set[int], penalty: int, random: Random) -> tuple[float, set[int], set[int]]:
        return penalty + random.random(), units, units.union(*map(self._sources, units))

    def _above(self, leaves: Collection[int]) -> list[int]:
        """The units that depend on nothing but the leaves, each after its sources."""
        queue, known = sorted(leaves), set(leaves)
        for signal in queue:
            self.visits += len(self._fanouts[signal]) // 4
            found = [u for u in self._fanouts[signal] if u and known.issuperset(self.gates[u][0]) and u not in known]
            found = sorted(found)[: len(leaves) + _MOST_UNITS - len(queue)]
            known.update(found)
            queue += found
        return queue[len(leaves) :]

    def _sources(self, signal: int) -> Iterable[int]:
        self.visits += 1
        return self.gates[signal][0] if signal in self.gates else ()

    def _add(self, signal: int, gate: Inequality) -> None:
        self.gates[signal], pending = gate, [signal]
        for source in gate[0]:
            self._fanouts[source].add(signal)
        for unit in pending:
            if self._levels[unit] <= (level := max(map(self._levels.__getitem__, self._sources(unit)), default=-1)):
                self._levels[unit] = level + 1
                pending += self._fanouts[unit]

    def _remove(self, signal: int) -> Iterable[int]:
        """Returns its sources."""
        sources = self.gates.pop(signal)[0]
        for source in sources:
            self._fanouts[source].discard(signal)
        return sources
