"""Spends a budget of work on several starts: all get a pass, the better half more, and the best one the rest."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

from tcircuit.circuit import Circuit
from tcircuit.netlist import HEAVIEST, WIDEST, Netlist
from tcircuit.synth.compact.editor import Context
from tcircuit.synth.compact.shrink import Style, levels, lower, shrink
from tcircuit.synth.compact.starts import Starts
from tcircuit.synth.options import Options

# Work, of which a modern core does about 300 million a second: for any circuit, and for each of its gates.
_BUDGETS = {"fast": (2e7, 2e4), "normal": (4e8, 9e4), "high": (6e9, 9e5)}
_PATIENCE = {"fast": 1, "normal": 24, "high": 300}  # passes without a gain

_QUICK = Style(divisors=16, observers=0, window=30, rounds=16, readers=3, folds=0, price=50, linear_price=30)
_FIRST = Style(divisors=24, folds=1, readers=4)
_THOROUGH = Style(noise=0.1, price=50, linear_price=40)
_WANDERING = replace(_THOROUGH, noise=0.4, shake=100, slack=2, shuffled=True)
_LOWERING = Style(divisors=40, noise=0.1)
_TRIMMING = Style(divisors=20, observers=0, scarcity=0, readers=0, price=50, linear_price=40, shake=100)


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
        context, is_fast = self._context, self._effort == "fast"
        rivals = list(starts)
        end = context.work + self._budget
        rivals = sorted((shrink(n, context, _QUICK, self._budget, depth) for n in rivals), key=_cost)
        style = _QUICK if is_fast else _FIRST
        while len(rivals) > 1:
            rivals = [n for n in rivals if n.units <= 1.25 * rivals[0].units + 2]
            if is_fast or context.work > end - self._budget // 2:
                break
            rivals = sorted((shrink(n, context, style, self._budget // 4, depth) for n in rivals), key=_cost)
            rivals, style = rivals[: (len(rivals) + 1) // 2], _THOROUGH
        best = current = rivals[0]
        idle, is_stuck = 0, False
        while context.work < end and idle < _PATIENCE[self._effort]:
            before = current.units
            current = shrink(current, context, _WANDERING if is_stuck else style, end - context.work, depth)
            is_stuck = is_stuck or current.units > 0.99 * before
            idle, style = 0 if current.units < before else idle + 1, _QUICK if is_fast else _THOROUGH
            best = min(best, current, key=_cost)
        return best if is_fast else min(best, shrink(best, context, _TRIMMING, self._budget // 4, depth), key=_cost)

    def shallowest(self, netlist: Netlist, goal: int) -> Netlist:
        """Lower a netlist until it is within the goal or stops moving."""
        context, idle = self._context, 0
        end = context.work + self._budget
        while depth_of(netlist) > goal and context.work < end and idle < min(2, _PATIENCE[self._effort]):
            before = depth_of(netlist)
            netlist = lower(netlist, context, _LOWERING, self._budget)
            netlist = shrink(netlist, context, _FIRST, max(0, end - context.work), goal)
            idle = 0 if depth_of(netlist) < before else idle + 1
        return netlist
