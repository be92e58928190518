"""Reads new graphs from the outputs' diagrams. They are unproved, and an output that is too costly keeps its gates."""

import numpy as np

from tcircuit.model.netlist import NETLIST_MAX_FANIN, Netlist
from tcircuit.solvers.arrays import Int64Array, Matrix
from tcircuit.solvers.jit import kernel
from tcircuit.synth.compact.aig.ands import operands_of
from tcircuit.synth.compact.core.graph import NONE
from tcircuit.synth.compact.diagrams.bdd import build, mark_children, new_diagram
from tcircuit.synth.compact.diagrams.covers import shortest_covers
from tcircuit.synth.compact.diagrams.ordering import input_order

_MOST_PORTS = 2048  # for each input all the inputs are gone through, and for each output all the gates
_WORK, _WORK_PER_GATE, _MOST_WORK = 150_000, 150, 600_000  # for the diagrams or for one cover, in steps of some 30 ns
_COSTLY_PART, _ROOM = 8, 3  # one gate may take the work divided by the first, and the tables hold the second times it
# For each gate that they replace. Beyond these, a new graph has hardly ever been the better one.
_LITERALS, _CUBES, _MULTIPLEXER_GATES = 32, 2, 1.4
_SELECTS, _FEWER = 12, 0.9  # levels at the top, and the share of the nodes at which another order is taken


def covers(aig: Netlist) -> list[Netlist]:
    """With the inputs that select at the top, and then at the bottom, where the outputs share their decoding."""
    if not (diagrams := _diagrams(aig)) or not (first := diagrams.covers()):
        return []
    return [first, *filter(None, [diagrams.reordered(diagrams.order[::-1].copy(), diagrams.budget).covers()])]


def multiplexers(aig: Netlist) -> list[Netlist]:
    """Data that many outputs read, such as a sign, weighs as much as a select. So each top input is tried lower too."""
    if not (first := _diagrams(aig)) or len(first.nodes) > aig.inputs + first.most_gates:
        return []
    best = first
    for signal in first.order[: min(_SELECTS, first.budget // (first.work + 1))].tolist():
        order = np.insert(best.order[best.order != signal], min(_SELECTS, aig.inputs - 1), signal)
        other = best.reordered(order, min(first.budget, _COSTLY_PART * first.work))
        if len(other.signals) >= len(best.signals) and len(other.nodes) < _FEWER * len(best.nodes):
            best = other
    return [graph for diagrams in dict.fromkeys([first, best]) if (graph := diagrams.multiplexers())]


def _diagrams(aig: Netlist) -> "_Diagrams | None":
    if not (aig.units and aig.inputs) or max(aig.inputs, len(aig.outputs)) > _MOST_PORTS:
        return None
    order = input_order(operands := operands_of(aig), aig.outputs, aig.inputs)
    return _Diagrams(aig, operands, order, min(_WORK + _WORK_PER_GATE * aig.units, _MOST_WORK))


class _Diagrams:
    """Those of the outputs in `signals`, which are all that the budget allows."""

    def __init__(self, aig: Netlist, operands: Matrix[Int64Array], order: Int64Array, budget: int) -> None:
        self._aig, self._operands, self.order, self.budget = aig, operands, order, budget
        self._bdd = bdd = new_diagram(order, _ROOM * budget)
        functions, signals = np.full(aig.signals, NONE, np.int64), np.unique(aig.outputs >> 1)
        build(bdd, operands, functions, budget, budget // _COSTLY_PART)
        self.signals = signals[(signals > aig.inputs) & (functions[signals] != NONE)]
        self._functions, self.work = functions[self.signals], int(bdd.counts["work"])
        marks = np.zeros(bdd.counts["nodes"], np.int64)
        marks[self._functions >> 1] = 1
        mark_children(bdd, marks)
        self.nodes = np.flatnonzero(marks[1:]) + 1

    def reordered(self, order: Int64Array, budget: int) -> "_Diagrams":
        return _Diagrams(self._aig, self._operands, order, budget)

    @property
    def most_gates(self) -> float:
        return _MULTIPLEXER_GATES * self._freed(self.signals)

    def covers(self) -> Netlist | None:
        """An irredundant cover for each output or its negation, as wide ANDs, unless they are far too long."""
        sizes = np.zeros_like(self.signals)
        _measure_cones(self._operands, self.signals, np.full(self._aig.signals, NONE, np.int64), sizes)
        listed, found = shortest_covers(self._bdd, self._functions, _LITERALS * sizes, self.budget)
        signals, found = self.signals[found != NONE], found[found != NONE]
        ends = np.flatnonzero(listed == 0)
        counts = np.diff(np.searchsorted(ends, np.cumsum(found >> 1)), prepend=0)
        if not 0 < len(ends) <= _CUBES * self._freed(signals) or counts.max() > NETLIST_MAX_FANIN:
            return None
        cubes, sums = np.split(2 * (self._aig.signals + np.arange(len(ends) + len(signals))), [len(ends)])
        widths = np.concatenate([np.diff(ends, prepend=-1) - 1, counts])
        return self._with_ands(widths, np.concatenate([listed[listed != 0], cubes ^ 1]), signals, sums ^ ~found & 1)

    def multiplexers(self) -> Netlist | None:
        """A multiplexer for each node, unless they are far too many."""
        bdd, nodes = self._bdd, self.nodes
        ands, literals, order = dict[tuple[int, int], int](), {0: 0}, bdd.order.tolist()

        def both(a: int, b: int) -> int:
            return a * b if min(a, b) < 2 else ands.setdefault((a, b), 2 * (self._aig.signals + len(ands)))

        for node, (level, *children) in zip(nodes.tolist(), np.asarray(bdd.nodes)[nodes].tolist(), strict=True):
            select, (low, high) = 2 * order[level], (literals[child >> 1] ^ child & 1 for child in children)
            literals[node] = both((low if high == 1 else both(select ^ 1, low)) ^ 1, both(select, high) ^ 1) ^ 1
        if not 0 < len(ands) <= self.most_gates:
            return None
        equals = np.array([literals[function >> 1] ^ function & 1 for function in self._functions.tolist()])
        return self._with_ands(np.full(len(ands), 2), np.ravel(list(ands)), self.signals, equals)

    def _freed(self, signals: Int64Array) -> int:
        """The gates that no other output needs."""
        marks = np.zeros(self._aig.signals, np.int64)
        marks[np.setdiff1d(self._aig.outputs >> 1, signals)] = 1
        return self._aig.units - _mark_cones(self._operands, marks, self._aig.inputs)

    def _with_ands(self, widths: Int64Array, literals: Int64Array, signals: Int64Array, equals: Int64Array) -> Netlist:
        """The graph with more gates, each of the next so many literals. Outputs that were `signals` become `equals`."""
        aig, ends = self._aig, np.cumsum(widths)
        terms = np.vstack([aig.terms, np.column_stack([literals >> 1, 1 - 2 * (literals & 1)])])
        uninverted = np.diff(np.append(0, np.cumsum(~literals & 1))[ends], prepend=0)
        starts, thresholds = np.append(aig.starts, len(aig.terms) + ends), np.append(aig.thresholds, uninverted)
        moved = 2 * np.arange(aig.signals)
        moved[signals] = equals
        outputs = moved[aig.outputs >> 1] ^ aig.outputs & 1
        return Netlist(aig.inputs, starts, terms, thresholds, np.zeros(len(thresholds), np.bool_), outputs)


@kernel
def _mark_cones(operands: Matrix[Int64Array], marks: Int64Array, inputs: int) -> int:
    """Mark all that the marked signals depend on, and count the gates."""
    count = 0
    for signal in range(len(marks) - 1, inputs, -1):
        if marks[signal]:
            marks[operands[signal, 0] >> 1] = marks[operands[signal, 1] >> 1] = 1
            count += 1
    return count


@kernel
def _measure_cones(operands: Matrix[Int64Array], roots: Int64Array, marks: Int64Array, sizes: Int64Array) -> None:
    for k in range(len(roots)):
        marks[roots[k]] = k
        for signal in range(roots[k], 0, -1):
            if marks[signal] == k:
                marks[operands[signal, 0] >> 1] = marks[operands[signal, 1] >> 1] = k
                sizes[k] += 1
