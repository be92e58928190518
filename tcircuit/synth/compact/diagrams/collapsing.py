"""Reads new graphs from the outputs' diagrams. They are unproved, and an output that is too costly keeps its gates."""

from collections.abc import Sequence

import numpy as np

from tcircuit.model.netlist import NETLIST_MAX_FANIN, Netlist, all_of
from tcircuit.solvers.arrays import Int64Array, Matrix
from tcircuit.solvers.jit import kernel
from tcircuit.synth.compact.aig.ands import operands_of
from tcircuit.synth.compact.core.graph import NONE
from tcircuit.synth.compact.diagrams.bdd import build, mark_children, new_diagram
from tcircuit.synth.compact.diagrams.covers import shortest_cover

_MOST_INPUTS, _MOST_OUTPUTS = 2048, 2048  # for each of which all the inputs, or all the gates, are gone through
_COSTLY_PART = 8  # one gate may take the budget divided by this
_BUDGETS = 3  # in all, of which the diagrams and each cover may take one
_LITERALS_PER_GATE, _CUBES_PER_GATE = 32, 3  # of the gates that covers replace. Longer ones do not factor as well
_NODES_PER_GATE = 0.7  # likewise. A node takes up to three gates


class Collapsed:
    def __init__(self, aig: Netlist, budget: int) -> None:
        self._aig, self._budget, self._operands = aig, budget, operands_of(aig)
        self._functions: dict[int, int] = {}  # by an output's signal
        if aig.inputs > _MOST_INPUTS or len(aig.outputs) > _MOST_OUTPUTS:
            return
        self._bdd = new_diagram(self._operands, aig.outputs, aig.inputs, _BUDGETS * budget)
        functions = np.full(aig.signals, NONE, np.int64)
        build(self._bdd, self._operands, functions, budget, budget // _COSTLY_PART)
        signals = np.unique(aig.outputs >> 1)
        signals = signals[(signals > aig.inputs) & (functions[signals] != NONE)]
        self._functions = dict(zip(signals.tolist(), functions[signals].tolist(), strict=True))

    def covers(self) -> Netlist | None:
        """An irredundant cover for each output or its negation, unless they are far too long."""
        covers, cubes = dict[int, tuple[Int64Array, int]](), 0
        for signal, function in self._functions.items():
            counts, most = self._bdd.counts, _LITERALS_PER_GATE * self._cone([signal])
            counts["limit"] = min(_BUDGETS * self._budget, counts["work"] + self._budget)
            found = shortest_cover(self._bdd, function, most)
            if found and (count := int((found[0] == 0).sum())) <= NETLIST_MAX_FANIN:
                covers[signal], cubes = found, cubes + count
            if cubes > _CUBES_PER_GATE * self._aig.units:
                return None
        if not covers or cubes > _CUBES_PER_GATE * self._freed(list(covers)):
            return None
        gates, equals = _Gates(self._aig), {}
        for signal, (literals, inverted) in covers.items():
            listed, ends = literals.tolist(), np.flatnonzero(literals == 0).tolist()
            products = (gates.all_of(listed[start + 1 : end]) for start, end in zip([-1, *ends], ends, strict=False))
            equals[signal] = gates.all_of([product ^ 1 for product in products]) ^ 1 ^ inverted
        return gates.netlist(equals)

    def multiplexers(self) -> Netlist | None:
        """A multiplexer for each node, unless they are far too many."""
        if not self._functions:
            return None
        bdd, gates, literals = self._bdd, _Gates(self._aig), {0: 0}
        marks = np.zeros(bdd.counts["nodes"], np.int64)
        marks[[function >> 1 for function in self._functions.values()]] = 1
        mark_children(bdd, marks)
        nodes, order = np.flatnonzero(marks[1:]) + 1, bdd.order.tolist()
        if len(nodes) > self._aig.inputs + _NODES_PER_GATE * self._freed(list(self._functions)):
            return None
        for node, (level, *children) in zip(nodes.tolist(), np.asarray(bdd.nodes)[nodes].tolist(), strict=True):
            select, (low, high) = 2 * order[level], (literals[child >> 1] ^ child & 1 for child in children)
            halves = low if high == 1 else gates.all_of([select ^ 1, low]), gates.all_of([select, high])
            literals[node] = gates.all_of([half ^ 1 for half in halves]) ^ 1
        return gates.netlist({signal: literals[f >> 1] ^ f & 1 for signal, f in self._functions.items()})

    def _freed(self, signals: Sequence[int]) -> int:
        """The gates that no other output needs."""
        return self._aig.units - self._cone(np.setdiff1d(self._aig.outputs >> 1, signals).tolist())

    def _cone(self, signals: Sequence[int]) -> int:
        marks = np.zeros(max(signals, default=0) + 1, np.int64)
        marks[signals] = 1
        return _count_gates(self._operands, marks, self._aig.inputs)


@kernel
def _count_gates(operands: Matrix[Int64Array], marks: Int64Array, inputs: int) -> int:
    """Of the marked signals and their cones."""
    count = 0
    for signal in range(len(marks) - 1, inputs, -1):
        if marks[signal]:
            marks[operands[signal, 0] >> 1] = marks[operands[signal, 1] >> 1] = 1
            count += 1
    return count


class _Gates:
    """ANDs that are added to a graph, each only once."""

    def __init__(self, aig: Netlist) -> None:
        self._aig, self._literals = aig, dict[tuple[int, ...], int]()

    def all_of(self, literals: list[int]) -> int:
        key = tuple(literal for literal in literals if literal != 1)
        if len(key) < 2 or 0 in key:
            return min(key, default=1)
        return self._literals.setdefault(key, 2 * (self._aig.signals + len(self._literals)))

    def netlist(self, equals: dict[int, int]) -> Netlist:
        """In which each output that is a signal in `equals` is its literal there."""
        aig, added = self._aig, Netlist.of(0, map(all_of, self._literals), [])
        starts = np.concatenate([aig.starts, added.starts[2:] + len(aig.terms)])
        terms, thresholds = np.vstack([aig.terms, added.terms]), np.concatenate([aig.thresholds, added.thresholds[1:]])
        outputs = np.array([equals.get(literal >> 1, literal & ~1) ^ literal & 1 for literal in aig.outputs.tolist()])
        return Netlist(aig.inputs, starts, terms, thresholds, np.zeros(len(thresholds), np.bool_), outputs)
