"""Multiplexers that share a select and their data, as in a shifter, at one unit each instead of two.

The four ANDs of two signals, in any polarity, are forms of the two and of any one of the ANDs. A multiplexer is the sum
of two ANDs, so `s ? y : x` is the form x - [x and s] + [y and s], and its readers can add that up themselves.
Where it must be a unit, it stands in for one of its ANDs instead, which is then the form `multiplexer - the other AND`.
"""

from array import array
from collections import Counter

import numpy as np

from tcircuit.model.netlist import Inequality, Netlist, at_least
from tcircuit.prove.checker.steps import encoded
from tcircuit.solvers.arrays import Int64Array, Matrix
from tcircuit.solvers.jit import kernel
from tcircuit.synth.compact.aig.ands import operands_of
from tcircuit.synth.compact.core.editor import Context, Editor
from tcircuit.synth.compact.core.edits import add_term
from tcircuit.synth.compact.core.graph import NONE, Graph, is_current, should_pause
from tcircuit.synth.compact.core.proving import rewrite, rewrite_over_cut, substitute, tighten
from tcircuit.synth.compact.core.pseudo_boolean import REFUTED, Solver

_GATES_PER_MULTIPLEXER = 40  # with fewer multiplexers than one in so many gates, a start is not worth searching
_CHAIN = 4  # multiplexers that read one another. Each chain takes a unit more, and each link a layer
_LEAST_FANIN, _WIDEST_FORM = 4, 32
_WINDOW, _CONFLICTS = 60, 100


def share_products(aig: Netlist, context: Context) -> Netlist | None:
    """None if too few multiplexers have anything to share, or the limits leave no room for forms."""
    if context.max_weight < 2 or context.max_fanin < _LEAST_FANIN or context.max_reach:
        return None
    operands = operands_of(aig)
    refs = np.bincount(np.concatenate([aig.terms[:, 0], aig.outputs >> 1]), minlength=aig.signals)
    pairs = np.sort(operands >> 1, axis=1) @ [aig.signals, 1]
    multiplexers = _sharing(operands, pairs, refs)
    if len(multiplexers) * _GATES_PER_MULTIPLEXER < aig.units or not len(multiplexers):
        return None
    halves = operands[multiplexers] >> 1
    products = np.flatnonzero(np.isin(pairs, pairs[halves]))
    members = np.union1d(multiplexers, products)
    is_inner = np.bincount((operands[members] >> 1).ravel(), minlength=aig.signals) == refs
    units = products[~is_inner[products]]  # which cost nothing as bases
    plan = _Plan(operands, pairs, is_inner, np.concatenate([_selected_halves(operands, halves), units]))
    is_private = set(halves[refs[halves] == 1].tolist())
    is_multiplexer = set(multiplexers.tolist())
    for signal in members.tolist():
        if signal in is_multiplexer:
            plan.add_multiplexer(signal, is_private)
        elif signal not in is_private:
            plan.add_product(signal)
    editor, entries = Editor(aig, context), array("q")
    for signal, gate, is_form in reversed(plan.gates):  # so that each proof sees the source's gates below it
        entries.extend([signal, is_form, *encoded(gate)])
    editor.run("sharing multiplexers", _rewrite_all, len(entries), context.solver, np.array(entries, np.int64))
    forms = np.array(plan.forms, np.int64)
    editor.run("sharing multiplexers", _dissolve, len(forms), forms)
    return editor.finish()


def _sharing(operands: Matrix[Int64Array], pairs: Int64Array, refs: Int64Array) -> Int64Array:
    """The NORs of two ANDs that read one signal in opposite phases, of which either has the same signals as another."""
    signals = np.flatnonzero((operands & 1).all(1))
    a, b = (operands[signals] >> 1).T
    is_selection = (operands[a, :, None] ^ operands[b, None, :] == 1).any((1, 2)) & (pairs[a] != pairs[b])
    _, groups, counts = np.unique(pairs, return_inverse=True, return_counts=True)
    is_shared = (counts[groups] > 1) | (refs > 1)
    return np.compress(is_selection & (is_shared[a] | is_shared[b]), signals)


def _selected_halves(operands: Matrix[Int64Array], halves: Matrix[Int64Array]) -> Int64Array:
    """Of each multiplexer, the half that reads the select uninverted."""
    a, b = halves.T
    selects = operands[a][(operands[a, :, None] ^ operands[b, None, :] == 1).any(2)]
    return np.array(np.where(selects & 1, b, a), np.int64)


class _Plan:
    """New gates, each over what came before it. Of the ANDs of two signals, one is the base of the others.

    Bases should agree in the phase of the select. A multiplexer's form then holds only one of its data's, and not both.
    """

    def __init__(self, operands: Matrix[Int64Array], pairs: Int64Array, is_inner: Int64Array, best: Int64Array) -> None:
        self._best = dict(zip(pairs[best].tolist(), best.tolist(), strict=True))
        self._operands, self._pairs, self._is_inner = operands.tolist(), pairs.tolist(), is_inner.tolist()
        self._bases: dict[int, int] = {}
        self._links = Counter[int]()  # by pair, the length of the chain that its base stands on
        self.gates: list[tuple[int, Inequality, bool]] = []
        self.forms: list[int] = []

    def add_product(self, signal: int) -> None:
        base = self._bases.setdefault(pair := self._pairs[signal], self._best.get(pair, signal))
        if base == signal or not self._is_inner[signal]:
            return
        x, y = self._operands[base]
        has_x, has_y = (literal in self._operands[signal] for literal in (x, y))
        if has_x or has_y:
            self._add_form(signal, [(x if has_x else y, 1), (2 * base, -1)])
        else:
            self._add_form(signal, [(x ^ 1, 1), (y, -1), (2 * base, 1)])

    def add_multiplexer(self, signal: int, private: set[int]) -> None:
        """Its signal is the NOR of its halves."""
        a, b = sorted((literal >> 1 for literal in self._operands[signal]), key=lambda half: not self._is_known(half))
        if not self._is_inner[signal] and b in private and not self._is_known(b):
            if a in private and self._links[self._pairs[a]] >= _CHAIN:
                self._links[self._pairs[a]], self._bases[self._pairs[a]] = 0, a
            elif a in private:
                self.add_product(a)
            self._links[self._pairs[b]], self._bases[self._pairs[b]] = self._links[self._pairs[a]] + 1, b
            self._add_form(b, [(2 * signal + 1, 1), (2 * a, -1)])
            self.gates.append((signal, at_least([(2 * a + 1, 2), *((k ^ 1, 1) for k in self._operands[b])], 3), False))
            return
        for half in (a, b):
            if half in private:
                self.add_product(half)
        if self._is_inner[signal]:
            self._add_form(signal, [(2 * a + 1, 1), (2 * b, -1)])

    def _is_known(self, product: int) -> bool:
        return self._pairs[product] in self._bases

    def _add_form(self, signal: int, terms: list[tuple[int, int]]) -> None:
        self.gates.append((signal, at_least(terms, 1), True))
        self.forms.append(signal)


@kernel
def _rewrite_all(graph: Graph, at: int, solver: Solver, entries: Int64Array) -> int:
    """Each entry is a signal, whether it is a form, and its gate."""
    while at < len(entries) and not should_pause(graph):
        signal, is_form, gate = entries[at], entries[at + 1], graph.state.gate
        gate.count, gate.threshold = 0, entries[at + 3]
        for k in range(at + 4, at + 4 + 2 * entries[at + 2], 2):
            add_term(gate, entries[k], entries[k + 1])
        at += 4 + 2 * gate.count
        if not is_form:
            rewrite_over_cut(solver, graph, signal)
        elif rewrite(solver, graph, signal, _WINDOW, _CONFLICTS) == REFUTED:
            tighten(solver, graph, signal, _WINDOW, _CONFLICTS)
    return at


@kernel
def _dissolve(graph: Graph, done: int, forms: Int64Array) -> int:
    while done < len(forms) and not should_pause(graph):
        node = graph.signals[forms[done]]
        e = node.fanouts if node.tight and node.count <= _WIDEST_FORM else NONE
        while e != NONE:
            if is_current(graph, e) and substitute(graph, graph.edges[e].fanout, forms[done]) and should_pause(graph):
                return done
            e = graph.edges[e].next
        done += 1
    return done
