"""Fits windows of a netlist afresh to their truth tables, like ABC's `refactor`, to find what no single edit does."""

from collections import Counter
from random import Random

from tcircuit import progress
from tcircuit.model.netlist import Inequality, Netlist
from tcircuit.prove.checker.passes import Checker
from tcircuit.prove.checker.steps import DEFINE, Proved, cases_step, encoded
from tcircuit.synth.compact.aig.sweep import sweep
from tcircuit.synth.compact.core.editor import Context
from tcircuit.synth.compact.refitting import Refitter
from tcircuit.synth.compact.refitting.cuts import LiveGates, Window
from tcircuit.synth.draft import Draft

_LEAVES = 10, 14  # a window has at most a random number in this range; with more, a saving is rare for its work
_FEWEST_HIDDEN = 2  # the other passes already remove a lone hidden unit wherever it can be done
_MOST_SEARCHES = 4  # in one run, of windows that hide one unit
_PATIENCE, _MOST_PATIENCES = 300_000, 4  # work without a gain, for each hidden unit; and so many times that in all
_SMALL_PATIENCE = 30_000_000  # over the units, if that is more: in a small netlist, one is worth much
_WORK_PER_VISIT = 700  # to a gate, in finding windows


class Resynthesiser:
    def __init__(self, context: Context) -> None:
        self._context, self._refitter = context, Refitter(context)
        self._fitted: dict[str, Draft | None] = {}  # by a window's gates, since a circuit often repeats its slices

    def run(self, netlist: Netlist, work: int) -> Netlist:
        """Try a window round each unit, in random order, while the work lasts. Another run tries other windows."""
        graph, checker, following = LiveGates(netlist), Checker(netlist, does_algebra=False), netlist.signals
        random, searches = Random(int(self._context.random.integers(1 << 62))), Counter[int]()
        end, self._fitted = self._context.work + work, {key: draft for key, draft in self._fitted.items() if draft}
        patience = max(_PATIENCE, _SMALL_PATIENCE // max(netlist.units, 1))
        for done, root in enumerate(random.sample(list(graph.gates), netlist.units)):
            if self._context.work > end:
                break
            if root not in graph.gates or searches[root] >= _MOST_SEARCHES:
                continue
            progress.advance("resynthesising windows", done, netlist.units)
            self._context.work += _WORK_PER_VISIT * graph.visits
            graph.visits = 0
            window = graph.window(root, random.randint(*_LEAVES), random)
            if window and len(hidden := set(window.units).difference(window.outputs)) >= _FEWEST_HIDDEN:
                searches.update(hidden)
                if draft := self._smaller(graph, window, patience * len(hidden)):
                    gates = _renumbered(window, draft, following + 1)
                    checker.check(_steps(window, gates, following))
                    graph.replace(window, gates)
                    following += 1 + len(gates) - len(window.outputs)
        return sweep(checker.result(), self._context, 0) if following > netlist.signals else netlist

    def _smaller(self, graph: LiveGates, window: Window, patience: int) -> Draft | None:
        """Fewer units for the window's outputs, over its leaves and its fixed units."""
        nodes = {signal: k for k, signal in enumerate(window.leaves + window.fixed + window.units, 1)}
        gates = map(graph.gates.__getitem__, window.fixed + window.units)
        units = [({nodes[source]: w for source, w in weights.items()}, threshold) for weights, threshold in gates]
        draft = Draft(len(window.leaves), units, [2 * nodes[unit] for unit in window.outputs])
        if (key := repr((len(window.fixed), draft))) not in self._fitted:
            found = self._refitter.window(draft, len(window.fixed), _MOST_PATIENCES * patience, patience)
            is_smaller = found and len(found.units) < len(window.units) and self._context.admits(found.as_netlist())
            self._fitted[key] = found if is_smaller else None
        return self._fitted[key]


def _renumbered(window: Window, draft: Draft, following: int) -> dict[int, Inequality]:
    """A draft's units by signal. The outputs keep theirs, and hidden units take new ones from `following` on."""
    homes = dict(zip(draft.outputs, window.outputs, strict=True))
    gates = {u: (dict[int, int](), 1 - out) for out, u in zip(draft.outputs, window.outputs, strict=True) if out < 2}
    signals = [0, *window.leaves, *window.fixed]
    for weights, threshold in draft.units:
        signals.append(homes.get(2 * len(signals), following))
        following += signals[-1] == following
        gates[signals[-1]] = {signals[node]: weight for node, weight in weights.items()}, threshold
    return gates


def _steps(window: Window, gates: dict[int, Inequality], following: int) -> list[int]:
    """Proof by cases. A gate that counts the leaves keeps the checker from trying sums that they cannot make."""
    new = {following: (dict.fromkeys(window.leaves, 1), 1)} | {s: g for s, g in gates.items() if s > following}
    claims = [Proved(unit, gates[unit], False) for unit in window.outputs]
    definitions = [number for gate in new.values() for number in (DEFINE, *encoded(gate))]
    return definitions + cases_step([*window.fixed, *window.units, *new], claims)
