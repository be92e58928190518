"""Spends a budget of work on several starts: all get a pass, the better half more, and the best one the rest."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, cycle

from tcircuit.circuit import Circuit
from tcircuit.netlist import HEAVIEST, WIDEST, Netlist
from tcircuit.synth.compact.editor import Context
from tcircuit.synth.compact.shrink import Style, levels, lower, shrink
from tcircuit.synth.compact.starts import Starts
from tcircuit.synth.options import Options

# Work, of which a modern core does about 300 million a second: for any circuit, and for each of its gates.
_BUDGETS = {"fast": (2e7, 2e4), "normal": (6e8, 8e4), "high": (6e9, 9e5)}
_PATIENCE = {"fast": 0, "normal": 3_000_000, "high": 60_000_000}  # work for each unit, without a gain

_QUICK = Style(divisors=16, observers=0, window=30, rounds=16, relate=False, readers=3, folds=0, price=2)
_CAREFUL = Style(divisors=24, folds=1, readers=4, price=6, shake=100)
_THOROUGH = Style(noise=0.1, price=50)
# Merges that add few wires come first: a wide gate is hard to merge again.
_OPENING = (_QUICK, _CAREFUL, replace(_CAREFUL, price=20, shake=50), _THOROUGH)
_FAST = (_QUICK, replace(_QUICK, price=50))
_SHAKEN = replace(_THOROUGH, noise=0.4, shake=100, slack=2, shuffled=True)
_NARROW, _WIDE = replace(_SHAKEN, divisors=18, relate=False), replace(_SHAKEN, divisors=40, rounds=100, observers=8)
_WANDERING = (_NARROW, _SHAKEN, _NARROW, _WIDE)
_LOWERING = Style(divisors=40, noise=0.1)
_TRIMMING = Style(divisors=20, observers=0, scarcity=0, relate=False, readers=0, price=50, shake=100)


def optimise(circuit: Circuit, options: Options, seeds: Sequence[Netlist]) -> list[Netlist]:
    """Netlists to choose from. Each is proved equal to the circuit or to the seed that it grew from."""
    context = Context(min(options.max_weight or HEAVIEST, HEAVIEST), max(2, min(options.max_fanin or WIDEST, WIDEST)))
    starts = Starts(circuit, context, options.effort)
    search = _Search(context, options, starts.gates)
    found = [search.smallest(chain(starts.compact(), seeds), None)]
    limit = options.max_depth
    if options.shape == "shallow" or options.layered or (limit and depth_of(found[0]) > limit):
        goal = 0 if options.shape == "shallow" or options.layered else limit or 0
        lowered = [search.shallowest(start, goal) for start in chain(found, starts.shallow(goal), seeds)]
        reached = max(goal, min(map(depth_of, lowered)))
        found += [*lowered, search.smallest((n for n in lowered if depth_of(n) <= reached), reached)]
    return found


def depth_of(netlist: Netlist) -> int:
    return int(levels(netlist).max())


def _cost(netlist: Netlist) -> tuple[int, int, int]:
    """Units, counting the inverters that outputs need, then wires, then weights."""
    literals = set(netlist.outputs.tolist())
    inverters = sum(literal > 1 and literal & 1 and literal ^ 1 in literals for literal in literals)
    return netlist.units + inverters, len(netlist.terms), int(abs(netlist.terms[:, 1]).sum())


class _Search:
    def __init__(self, context: Context, options: Options, gates: int) -> None:
        self._context, self._effort = context, options.effort
        base, per_gate = _BUDGETS[options.effort]
        self._budget = int(base + per_gate * gates)

    def smallest(self, starts: Iterable[Netlist], depth: int | None) -> Netlist:
        context, rivals = self._context, list(starts)
        end = context.work + self._budget
        for done, style in enumerate(_FAST if self._effort == "fast" else _OPENING, 1):
            if done > 1 and context.work > end:
                break
            share = max(end - context.work, self._budget // 2) // len(rivals) if done > 1 else 4 * self._budget
            rivals = sorted((shrink(rival, context, style, share, depth) for rival in rivals), key=_cost)
            room = 1 + 8 * max(0, end - context.work) // (self._budget * done)
            rivals = [rival for rival in rivals[:room] if rival.units <= (1 + 0.4 / done) * rivals[0].units + 2]
        if self._effort == "fast":
            return rivals[0]
        best = rivals[0]
        for rival in rivals:
            best = min(best, self._wander(rival, depth, end), key=_cost)
        return min(best, shrink(best, context, _TRIMMING, self._budget // 6, depth), key=_cost)

    def _wander(self, netlist: Netlist, depth: int | None, end: int) -> Netlist:
        """Re-solve units at random between removals, until that stops helping."""
        best, last_gain = netlist, self._context.work
        patience = min(self._budget // 3, _PATIENCE[self._effort] * netlist.units)
        styles = cycle(_WANDERING)
        while self._context.work < min(end, last_gain + patience):
            netlist = shrink(netlist, self._context, next(styles), end - self._context.work, depth)
            last_gain = self._context.work if netlist.units < best.units else last_gain
            best = min(best, netlist, key=_cost)
        return best

    def shallowest(self, netlist: Netlist, goal: int) -> Netlist:
        """Lower a netlist until it is within the goal or stops moving."""
        context, idle = self._context, 0
        end = context.work + self._budget
        while depth_of(netlist) > goal and context.work < end and idle < (1 if self._effort == "fast" else 2):
            before = depth_of(netlist)
            netlist = lower(netlist, context, _LOWERING, self._budget)
            netlist = shrink(netlist, context, _CAREFUL, max(0, end - context.work), goal)
            idle = 0 if depth_of(netlist) < before else idle + 1
        return netlist
