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
from tcircuit.solvers.arrays import Int64Array
from tcircuit.solvers.jit import kernel
from tcircuit.synth.compact.aig.ands import find_multiplexers, operands_of
from tcircuit.synth.compact.core.editor import Context, Editor
from tcircuit.synth.compact.core.edits import add_term
from tcircuit.synth.compact.core.graph import NONE, Graph, is_current, should_pause
from tcircuit.synth.compact.core.proving import rewrite, rewrite_over_cut, substitute, tighten
from tcircuit.synth.compact.core.pseudo_boolean import REFUTED, Solver

_GATES_PER_MULTIPLEXER = 20  # with fewer multiplexers than one in so many gates, a start is not worth searching
_CHAIN = 4  # multiplexers that read one another. Each chain takes a unit more, and each link a layer
_LEAST_FANIN, _WIDEST_FORM = 4, 32
_WINDOW, _CONFLICTS = 60, 100

_Change = tuple[int, Inequality, bool]  # a signal, its new gate, and whether that is a form


def share_products(aig: Netlist, context: Context) -> Netlist | None:
    """Forms are left as tight gates. None if too few multiplexers can share, or the limits leave no room for forms."""
    if context.max_weight < 2 or context.max_fanin < _LEAST_FANIN or context.max_reach:
        return None
    plan = _Plan(aig)
    if not 0 < aig.units <= _GATES_PER_MULTIPLEXER * len(plan.multiplexers):
        return None
    editor, entries = Editor(aig, context), array("q")
    for signal, gate, is_form in reversed(plan.gates()):  # so that each proof sees the source's gates below it
        entries.extend([signal, is_form, *encoded(gate)])
    editor.run("sharing multiplexers", _rewrite_all, len(entries), context.solver, np.array(entries, np.int64))
    editor.run("sharing multiplexers", _dissolve, len(plan.products), plan.products, True)
    return editor.finish()


def dissolved(netlist: Netlist, context: Context) -> Netlist:
    """Each tight gate's readers add it up themselves, as far as the limits allow."""
    editor, forms = Editor(netlist, context), np.flatnonzero(netlist.tight)
    editor.run("sharing multiplexers", _dissolve, len(forms), forms, False)
    return editor.finish()


class _Plan:
    """A multiplexer is the NOR of its two *halves*. Of the ANDs of one *pair* of signals, one is the others' *base*."""

    def __init__(self, aig: Netlist) -> None:
        self._operands = operands = operands_of(aig)
        self._refs = np.bincount(np.concatenate([aig.terms[:, 0], aig.outputs >> 1]), minlength=aig.signals)
        keys = np.sort(operands >> 1, axis=1) @ [aig.signals, 1]
        _, self._pairs, counts = np.unique(keys, return_inverse=True, return_counts=True)
        self._is_shared = (counts[self._pairs] > 1) | (self._refs > 1)
        multiplexers, selects = find_multiplexers(operands)
        can_share = self._is_shared[operands[multiplexers] >> 1].any(1)
        self.multiplexers = multiplexers[can_share]
        self._halves = operands[self.multiplexers] >> 1
        self.products = np.flatnonzero(np.isin(self._pairs, self._pairs[self._halves]))
        self._members = np.union1d(self.multiplexers, self.products)
        self._is_inner = np.bincount((operands[self._members] >> 1).ravel(), minlength=aig.signals) == self._refs
        self._best = self._best_bases(selects[can_share])
        self._bases: dict[int, int] = {}
        self._links = Counter[int]()  # by pair, the length of the chain that its base stands on

    def gates(self) -> list[_Change]:
        """Each reads only what came before it."""
        changes, multiplexers = list[_Change](), set(self.multiplexers.tolist())
        private = set(self._halves[self._refs[self._halves] == 1].tolist())
        for signal in self._members.tolist():
            if signal in multiplexers:
                changes += self._multiplexer(signal, private)
            elif signal not in private:
                changes += self._product(signal)
        return changes

    def _best_bases(self, selects: Int64Array) -> dict[int, int]:
        """Bases agree in the phase of the select, so that a multiplexer's form holds only one of its data's forms.

        But an AND that stays anyway comes first: one that other logic reads, or whose other half is not shared.
        """
        a, b = self._halves.T
        beside_unshared = self._halves[~self._is_shared[self._halves[:, ::-1]]]
        best = np.concatenate(
            [np.where(selects & 1, b, a), beside_unshared, self.products[~self._is_inner[self.products]]]
        )
        return dict(zip(self._pairs[best].tolist(), best.tolist(), strict=True))

    def _product(self, signal: int) -> list[_Change]:
        base = self._bases.setdefault(pair := self._pairs[signal], self._best.get(pair, signal))
        if base == signal or not self._is_inner[signal]:
            return []
        x, y = self._operands[base].tolist()
        common = [(literal, 1) for literal in self._operands[signal].tolist() if literal in (x, y)]
        return [_form(signal, [*common, (2 * base, -1)] if common else [(x ^ 1, 1), (y, -1), (2 * base, 1)])]

    def _multiplexer(self, signal: int, private: set[int]) -> list[_Change]:
        """A half that is not shared is left for mapping to merge into its readers."""
        a, b = sorted((self._operands[signal] >> 1).tolist(), key=lambda half: self._pairs[half] not in self._bases)
        is_whole, first, second = self._is_shared[a] and self._is_shared[b], self._pairs[a], self._pairs[b]
        if self._is_inner[signal] or not is_whole or b not in private or second in self._bases:
            changes = [change for half in (a, b) if half in private for change in self._product(half)]
            if is_whole and self._is_inner[signal]:
                changes.append(_form(signal, [(2 * a + 1, 1), (2 * b, -1)]))
            return changes
        if a in private and self._links[first] >= _CHAIN:
            self._links[first], self._bases[first] = 0, a
        self._links[second], self._bases[second] = self._links[first] + 1, b
        gate = at_least([(2 * a + 1, 2), *((literal ^ 1, 1) for literal in self._operands[b].tolist())], 3)
        changes = self._product(a) if a in private else []
        return [*changes, _form(b, [(2 * signal + 1, 1), (2 * a, -1)]), (signal, gate, False)]


def _form(signal: int, terms: list[tuple[int, int]]) -> _Change:
    return signal, at_least(terms, 1), True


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
def _dissolve(graph: Graph, done: int, forms: Int64Array, is_for_forms: bool) -> int:
    """Put each form in its readers, or only in those that are forms: a wide gate would get in the way of mapping."""
    while done < len(forms) and not should_pause(graph):
        node = graph.signals[forms[done]]
        e = node.fanouts if node.tight and node.count <= _WIDEST_FORM else NONE
        while e != NONE:
            reader = graph.edges[e].fanout
            is_wanted = is_current(graph, e) and (graph.signals[reader].tight or not is_for_forms)
            if is_wanted and substitute(graph, reader, forms[done]) and should_pause(graph):
                return done
            e = graph.edges[e].next
        done += 1
    return done
