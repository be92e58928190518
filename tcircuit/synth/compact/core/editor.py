"""One pass over a netlist: its kernels edit a working copy, and the checker follows their log."""

from collections.abc import Callable, Sequence
from copy import copy
from typing import Any, TypeVar

import numpy as np

from tcircuit import progress
from tcircuit.model.circuit import Circuit
from tcircuit.model.netlist import NETLIST_MAX_FANIN, NETLIST_MAX_WEIGHT, Inequality, Netlist
from tcircuit.prove.checker.dont_cares import GuardedChecker, dont_care_logic
from tcircuit.prove.checker.passes import Checker
from tcircuit.solvers import threads
from tcircuit.solvers.arrays import Int64Array
from tcircuit.synth.compact.core.graph import JOURNAL, NONE, SPARE_EDGES, WORDS, Edge, Graph, Node, State, link
from tcircuit.synth.compact.core.pseudo_boolean import Solver
from tcircuit.synth.compact.core.simplex import Simplex
from tcircuit.synth.compact.core.simulation import EXHAUSTIVE_INPUTS, draw_patterns, every_row, simulate
from tcircuit.synth.objective import Objective
from tcircuit.synth.polarity import rise_and_fall
from tcircuit.units.tolerance import most_reach

Item = TypeVar("Item")
Result = TypeVar("Result")

_LOG = 1 << 22  # numbers, of which half are kept free for the step that is under way
_WORK_PER_CALL = 50_000_000  # a fraction of a second, so that progress is shown and Ctrl-C is heard
_SHORT_REACH = 4  # below which wide ANDs are worth the inverters that they may need in the end
_WORK_PER_PASS, _WORK_PER_EDGE = 100_000, 50  # for what Python and the checker do


class Context:
    """What the passes of one compilation share: the objective, the seeded generator, scratch memory, the work done."""

    def __init__(self, objective: Objective, circuit: Circuit | None = None) -> None:
        self.dont_cares = dont_care_logic(circuit) if circuit and any(circuit.dont_cares) else None
        self.objective, self.work, self.random = objective, 0, np.random.default_rng(0)
        self.max_weight = objective.weight_limit(NETLIST_MAX_WEIGHT)
        self.max_fanin = max(2, objective.fanin_limit(NETLIST_MAX_FANIN))
        # Under a tolerance, gates must bear it in any polarity. Only an AND or OR can always be mended afterwards.
        self.max_reach = max(1, most_reach(objective.tolerance)) if objective.tolerance else 0
        self.admits_ands = self.max_reach < (_SHORT_REACH if objective.is_depth_free else 2)
        self._allocate()

    def each(self, function: Callable[[Item, "Context"], Result], items: Sequence[Item]) -> list[Result]:
        """`map`, on threads. Each call has a context of its own, so the results do not depend on their number."""
        if len(items) == 1:
            return [function(items[0], self)]
        seeds = self.random.integers(1 << 62, size=len(items))

        def run(number: int) -> tuple[Result, int]:
            own = copy(self)
            own.work, own.random = 0, np.random.default_rng(seeds[number])
            own._allocate()
            return function(items[number], own), own.work

        outcomes = threads.each(run, range(len(items)))
        self.work += sum(work for _, work in outcomes)
        return [result for result, _ in outcomes]

    def _allocate(self) -> None:
        self.solver, self.lp, self.log = Solver.new(), Simplex.new(), np.empty(_LOG, np.int64)

    def admits(self, netlist: Netlist) -> bool:
        """Whether every gate is within the reach that the tolerance leaves. The passes keep it so."""
        if not self.objective.tolerance:
            return True
        rise, fall = (distances[netlist.inputs + 1 :] for distances in rise_and_fall(netlist))
        is_mendable = self.admits_ands & (np.minimum(rise, fall) <= 1)
        return bool((is_mendable | (np.maximum(rise, fall) <= self.max_reach)).all())


class Editor:
    def __init__(self, netlist: Netlist, context: Context, uses_dont_cares: bool = False) -> None:
        """To use the source's don't-cares, their logic and a guard for each output are appended to the netlist."""
        if uses_dont_cares and context.dont_cares:
            self._checker: Checker = (guarded := GuardedChecker(netlist, context.dont_cares, does_algebra=False))
            netlist = guarded.netlist
        else:
            self._checker = Checker(netlist, does_algebra=False)
        self.netlist, self.context = netlist, context
        state = State.new()
        state["inputs"], state["signals"], state["edges"] = netlist.inputs, netlist.signals, len(netlist.terms)
        state["max_weight"], state["max_fanin"] = context.max_weight, context.max_fanin
        state["max_reach"], state["admits_ands"] = context.max_reach, context.admits_ands
        state["counts_cost"] = context.objective.counts_cost
        state["random"], state["window"], state["mark"] = context.random.integers(1 << 62), 1, 1
        signals, edges = np.zeros(netlist.signals, Node.dtype), np.zeros(len(netlist.terms), Edge.dtype)
        signals["start"], signals["count"], signals["fanouts"] = netlist.starts[:-1], np.diff(netlist.starts), NONE
        signals["threshold"], signals["tight"] = netlist.thresholds, netlist.tight
        edges["fanin"], edges["weight"] = netlist.terms.T
        edges["fanout"] = np.repeat(np.arange(netlist.signals), signals["count"])
        self.graph = Graph(state, signals, edges, np.zeros((0, WORDS), np.int64), context.log)
        self._make_room()
        link(self.graph, netlist.outputs)

    def draw(self, inputs: Int64Array | None = None) -> Int64Array:
        """Every signal's patterns, from the inputs' or from new ones. The gates must still be in topological order."""
        if len(self.graph.patterns) < len(self.graph.signals):
            self.graph = self.graph._replace(patterns=np.zeros((len(self.graph.signals), WORDS), np.int64))
        if inputs is None and self.netlist.inputs > EXHAUSTIVE_INPUTS:
            draw_patterns(self.graph)
        else:
            rows = every_row(self.netlist.inputs, self.context.random) if inputs is None else inputs
            self.graph.patterns[1 : self.netlist.inputs + 1] = rows
        simulate(self.graph)
        return self.graph.patterns[: self.graph.state["signals"]]

    def run(self, stage: str, kernel: Callable[..., int], total: int, *arguments: Any) -> None:
        """Call `kernel(graph, done, *arguments)`, which returns how far it got, until it reaches `total`."""
        done, state = 0, self.graph.state
        while done < total:
            progress.advance(stage, done, total)
            state["pause"] = state["work"] + _WORK_PER_CALL
            done = kernel(self.graph, done, *arguments)
            self._checker.check(self.graph.log[: state["log"]])
            state["log"] = 0
            self._make_room()

    def gate(self, signal: int) -> Inequality:
        return self._checker.gate(signal)

    def finish(self) -> Netlist:
        return self.close().result()

    def close(self) -> Checker:
        """Give up the working copy, and return the checker for steps that no kernel makes.

        The copy would not follow those steps, so any later proof from it would cite gates that the checker has dropped.
        """
        self.context.work += int(self.graph.state["work"]) + _WORK_PER_PASS + _WORK_PER_EDGE * len(self.netlist.terms)
        del self.graph
        return self._checker

    def _make_room(self) -> None:
        state, signals, edges, patterns, log = self.graph
        if state["signals"] + 2 * JOURNAL > len(signals):
            added = np.zeros(len(signals) // 8 + 3 * JOURNAL, Node.dtype)
            added["fanouts"] = NONE
            signals = np.append(np.asarray(signals), added)
            if len(patterns):
                patterns = np.concatenate([patterns, np.zeros((len(added), WORDS), np.int64)])
        if state["edges"] + 2 * SPARE_EDGES > len(edges):
            larger = np.empty(2 * len(edges) + 3 * SPARE_EDGES, Edge.dtype)
            larger[: state["edges"]], edges = np.asarray(edges)[: state["edges"]], larger
        self.graph = Graph(state, signals, edges, patterns, log)
