"""Edits that are planned in Python, and proved and made in one go."""

from array import array

import numpy as np

from tcircuit.model.netlist import Inequality
from tcircuit.prove.checker.steps import encoded
from tcircuit.solvers.arrays import Int64Array
from tcircuit.solvers.jit import inner, kernel
from tcircuit.synth.compact.core import proving
from tcircuit.synth.compact.core.editor import Editor
from tcircuit.synth.compact.core.edits import add_term, define, install, propose_edges
from tcircuit.synth.compact.core.graph import Graph, fanin_edges, should_pause
from tcircuit.synth.compact.core.pseudo_boolean import REFUTED, SATISFIED, Solver

_DEFINE, _DEFINE_TIGHT, _OVER_CUT, _TIGHT_OVER_CUT, _ANYWHERE = range(5)
_GUESS_CONFLICTS, _REWRITE_CONFLICTS, _ADDER_CONFLICTS = 3000, 8000, 100  # only a guess may well be false
_FIRST_WINDOW, _CHEAP_WINDOW, _GROWTH = 256, 1024, 4  # in edges
_WORK, _WORK_PER_SIGNAL = 30_000_000, 1000  # beyond which windows stay cheap, since false guesses try them all
_GUESSING, _GUESSING_PER_EDIT = 10_000_000, 400_000  # the same for guesses, of which each true one earns more


class Proposals:
    """A definition always stands. A rewrite that cannot be proved is dropped."""

    def __init__(self, editor: Editor) -> None:
        self._editor, self.next = editor, int(editor.graph.state["signals"])
        self._entries = array("q")  # each is a kind, a signal and a gate

    def define(self, gate: Inequality, tight: bool = False) -> int:
        self._entries.extend([_DEFINE_TIGHT if tight else _DEFINE, 0, *encoded(gate)])
        self.next += 1
        return self.next - 1

    def rewrite(self, signal: int, gate: Inequality, tight: bool = False) -> None:
        """A gate over nearby signals, none of which reads this one."""
        self._entries.extend([_TIGHT_OVER_CUT if tight else _OVER_CUT, signal, *encoded(gate)])

    def guess(self, signal: int, gate: Inequality) -> None:
        """A gate that agrees with the signal on the patterns, over signals from anywhere."""
        self._entries.extend([_ANYWHERE, signal, *encoded(gate)])

    def apply(self, stage: str) -> None:
        entries, self._entries = np.array(self._entries, np.int64), array("q")
        self._editor.run(stage, _apply, len(entries), self._editor.context.solver, entries)


@kernel
def _apply(graph: Graph, at: int, solver: Solver, entries: Int64Array) -> int:
    while at < len(entries) and not should_pause(graph):
        kind, signal, gate = entries[at], entries[at + 1], graph.state.gate
        gate.count, gate.threshold = 0, entries[at + 3]
        for k in range(entries[at + 2]):
            add_term(gate, entries[at + 4 + 2 * k], entries[at + 5 + 2 * k])
        at += 4 + 2 * gate.count
        if kind == _DEFINE:
            define(graph)
        elif kind == _DEFINE_TIGHT:
            _tighten_sum(solver, graph, define(graph))
        elif kind == _ANYWHERE:
            if not _would_loop(graph, signal):
                _widen(solver, graph, signal, _GUESS_CONFLICTS, _GUESSING + _GUESSING_PER_EDIT * graph.state.edits)
        else:
            is_proved = proving.rewrite_over_cut(solver, graph, signal)
            most_work = _WORK + _WORK_PER_SIGNAL * graph.state.signals
            is_proved = is_proved or _widen(solver, graph, signal, _REWRITE_CONFLICTS, most_work)
            if is_proved and kind == _TIGHT_OVER_CUT:
                _tighten_sum(solver, graph, signal)
    return at


@inner
def _widen(solver: Solver, graph: Graph, signal: int, conflicts: int, most_work: int) -> bool:
    """Try `rewrite` on ever larger windows, while it finds counterexamples."""
    is_affordable = graph.state.work < most_work
    outcome, edges = SATISFIED, _FIRST_WINDOW
    while outcome == SATISFIED and edges <= (proving.LARGEST_WINDOW if is_affordable else _CHEAP_WINDOW):
        outcome, edges = proving.rewrite(solver, graph, signal, edges, conflicts), _GROWTH * edges
    return outcome == REFUTED


@inner
def _tighten_sum(solver: Solver, graph: Graph, signal: int) -> None:
    """Only the gate of the carry, whose weight is 2, is needed to show that an adder's sum is tight."""
    node = graph.signals[signal]
    propose_edges(graph, node.start, node.count, node.threshold)
    proving.open_window(solver, graph)
    for e in fanin_edges(graph, signal):
        if abs(graph.edges[e].weight) == 2:
            proving.load_gate(solver, graph, graph.edges[e].fanin)
    if proving.log_tighten(solver, graph, signal, _ADDER_CONFLICTS) == REFUTED:
        install(graph, signal, 1)


@inner
def _would_loop(graph: Graph, signal: int) -> bool:
    """Whether the signal is in the proposed gate's transitive fanin."""
    state, signals = graph.state, graph.signals
    state.mark += 1
    depth = state.gate.count
    for k in range(depth):
        signals[k].stack = state.gate.fanins[k]
        signals[state.gate.fanins[k]].mark = state.mark
    while depth and signals[signal].mark != state.mark:
        depth -= 1
        for e in fanin_edges(graph, signals[depth].stack):
            fanin = graph.edges[e].fanin
            if signals[fanin].mark != state.mark:
                signals[fanin].mark, signals[depth].stack = state.mark, fanin
                depth += 1
            state.work += 2
    return signals[signal].mark == state.mark
