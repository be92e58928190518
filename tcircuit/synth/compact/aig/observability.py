"""Sweeping with observability don't-cares (after Zhu, Kitchen, Kuehlmann and Sangiovanni-Vincentelli, 2006).

A wire is seen only through the *path* of gates above it that have one fanout each. Where the path's top cannot tell,
the wire may take a constant or another signal, and all that only it needed is gone. The path is then built anew, since
its gates change their functions, and it is the top that is proved unchanged.
"""

from typing import NamedTuple

import numpy as np

from tcircuit.model.netlist import Netlist
from tcircuit.solvers.arrays import INT64, Int64Array, Record, array_field
from tcircuit.solvers.jit import inner, kernel
from tcircuit.synth.compact.aig.sweep import sweep
from tcircuit.synth.compact.core.editor import Context, Editor
from tcircuit.synth.compact.core.edits import add_term, define, roll_back
from tcircuit.synth.compact.core.graph import (
    WORDS,
    Graph,
    count_reference,
    fanin_edges,
    is_current,
    should_pause,
    weight_of,
)
from tcircuit.synth.compact.core.proving import rewrite
from tcircuit.synth.compact.core.pseudo_boolean import REFUTED, Solver
from tcircuit.synth.compact.core.simulation import count_ones, evaluate, simulate_gate

_LONGEST_PATH, _RECENT, _TRIES = 24, 1024, 3  # the latest so many signals are compared with a wire, and a few are tried
_WINDOW, _WINDOW_PER_GATE, _CONFLICTS = 400, 16, 300  # in edges, and more for each gate that would go
_SHORT_PATH = 8  # is long enough where no path needs to reach a guard
_GUARDED_GROWTH = 20  # of a window at a guard, which must hold the logic of the don't-cares, and of the head start
_HEAD_START, _REWARD = 2000, 10  # gates whose allowance may be spent in advance, and for each gate that has gone
_WIDEST = 64  # of a gate whose wires are tried, since each try simulates them all
_SPACING = 64  # between ranks, which leaves room for a new path


class _Path(Record):
    length = listed = INT64
    gates = array_field(np.int64, _LONGEST_PATH)  # from the wire's reader up
    care = array_field(np.int64, WORDS)  # the patterns on which the top sees the wire
    recent = array_field(np.int64, _RECENT)  # a ring of the signals that were last visited or made


class _Sweep(NamedTuple):
    solver: Solver
    path: _Path
    order: Int64Array
    allowance: int
    longest_path: int
    head_start: int
    guards: Int64Array  # the range of their signals


def sweep_unobserved(netlist: Netlist, context: Context, allowance: int) -> Netlist:
    """`allowance` is the work per gate. Each gate that goes earns more."""
    editor = Editor(netlist, context, uses_dont_cares=True)
    signals = np.arange(len(editor.draw()))
    editor.graph.signals["rank"][: len(signals)] = _SPACING * signals
    _find_roots(editor.graph, roots := signals.copy())
    gates = signals[netlist.inputs + 1 : netlist.signals]
    order = gates[np.lexsort((-gates, roots[gates]))]
    longest, growth = (_LONGEST_PATH, _GUARDED_GROWTH) if context.dont_cares else (_SHORT_PATH, 1)
    guards = np.array([netlist.signals, len(signals)])
    task = _Sweep(context.solver, _Path.new(), order, allowance, longest, growth * _HEAD_START, guards)
    editor.run("merging equal signals", _sweep_wires, len(order), task)
    return sweep(editor.finish(), context, 0)


@kernel
def _find_roots(graph: Graph, roots: Int64Array) -> None:
    """For each gate, the first above it that has not just one fanout."""
    for signal in range(len(roots) - 1, graph.state.inputs, -1):
        roots[signal] = roots[_only_fanout(graph, signal) or signal]


@inner
def _only_fanout(graph: Graph, signal: int) -> int:
    """Or else 0."""
    node = graph.signals[signal]
    if node.refs != 1 or node.outputs:
        return 0
    e = node.fanouts
    while not is_current(graph, e):
        e = graph.edges[e].next
    return graph.edges[e].fanout


@kernel
def _sweep_wires(graph: Graph, done: int, task: _Sweep) -> int:
    while done < len(task.order) and not should_pause(graph):
        signal = task.order[done]
        done += 1
        earned = done + task.head_start + _REWARD * max(len(task.order) - graph.state.live, 0)
        if graph.state.work < task.allowance * earned and graph.signals[signal].count <= _WIDEST:
            for e in fanin_edges(graph, signal):
                if is_current(graph, e) and _replace_wire(graph, task, signal, graph.edges[e].fanin):
                    break
        _remember(task.path, signal)
    return done


@inner
def _remember(path: _Path, signal: int) -> None:
    path.recent[path.listed % _RECENT] = signal
    path.listed += 1


@inner
def _replace_wire(graph: Graph, task: _Sweep, reader: int, fanin: int) -> bool:
    path, values, tries = task.path, graph.patterns[fanin], _TRIES
    _trace(graph, path, reader, fanin, task.longest_path)
    most = ones = zeros = 0
    for w in range(WORDS):
        high, low = path.care[w] & values[w], path.care[w] & ~values[w]
        ones, zeros, most = ones | high, zeros | low, max(most, min(count_ones(high), count_ones(low)) * WORDS + w)
    if not ones or not zeros:
        return ones != zeros and _reroute(graph, task, fanin, int(ones != 0))
    if fanin <= graph.state.inputs or not _only_fanout(graph, fanin):
        return False
    best = most % WORDS  # the word that tells most signals apart from this one
    graph.state.work += _RECENT // 2
    for k in range(path.listed - 1, max(path.listed - _RECENT, 0) - 1, -1):
        other = path.recent[k % _RECENT]
        differences = (graph.patterns[other, best] ^ values[best]) & path.care[best]
        if differences and differences != path.care[best]:
            continue
        literal = 2 * other + (differences != 0)
        if other != fanin and _can_read(graph, path, other) and _agrees(graph, path, fanin, literal):
            if _reroute(graph, task, fanin, literal):
                return True
            tries -= 1
            if not tries:
                break
    return False


@inner
def _trace(graph: Graph, path: _Path, reader: int, fanin: int, longest: int) -> None:
    """Find a wire's path, and the patterns on which each of its gates passes a change on."""
    path.length = 0
    for w in range(WORDS):
        path.care[w] = -1
    while reader and path.length < longest:
        path.gates[path.length] = reader
        path.length += 1
        _propose_reading(graph, reader, fanin, 2 * fanin + 1)
        flipped, values = graph.state.digits[evaluate(graph)], graph.patterns[reader]
        for w in range(WORDS):
            path.care[w] &= flipped[w] ^ values[w]
        fanin, reader = reader, _only_fanout(graph, reader)


@inner
def _propose_reading(graph: Graph, signal: int, fanin: int, literal: int) -> None:
    """A gate, with a literal in the place of one fanin."""
    gate, weight = graph.state.gate, weight_of(graph, signal, fanin)
    gate.count, gate.threshold = 0, graph.signals[signal].threshold - weight * (literal & 1)
    weight = -weight if literal & 1 else weight
    for e in fanin_edges(graph, signal):
        edge = graph.edges[e]
        if edge.fanin == literal >> 1 != fanin:
            weight += edge.weight
        elif edge.fanin != fanin:
            add_term(gate, edge.fanin, edge.weight)
    if literal > 1 and weight:
        add_term(gate, literal >> 1, weight)


@inner
def _can_read(graph: Graph, path: _Path, other: int) -> bool:
    """Whether a signal is live and, being neither on the path nor ranked above it, makes no loop."""
    node, top = graph.signals[other], graph.signals[path.gates[path.length - 1]]
    is_apart = not weight_of(graph, path.gates[0], other)
    for k in range(path.length):
        is_apart = is_apart and path.gates[k] != other
    return is_apart and node.refs > 0 and node.rank + path.length <= top.rank


@inner
def _agrees(graph: Graph, path: _Path, fanin: int, literal: int) -> bool:
    differences = 0
    for w in range(WORDS):
        differences |= (graph.patterns[fanin, w] ^ graph.patterns[literal >> 1, w] ^ -(literal & 1)) & path.care[w]
    graph.state.work += 8
    return differences == 0


@inner
def _reroute(graph: Graph, task: _Sweep, fanin: int, literal: int) -> bool:
    """Build the path on a literal instead of the fanin, if its top is then proved the same."""
    state, path, top = graph.state, task.path, task.path.gates[task.path.length - 1]
    edits, log, signals = state.edits, state.log, state.signals
    growth = _GUARDED_GROWTH if task.guards[0] <= top < task.guards[1] else 1
    edges = growth * _WINDOW + _WINDOW_PER_GATE * _cone_size(graph, fanin)
    for k in range(path.length - 1):
        _propose_reading(graph, path.gates[k], fanin, literal)
        rank = max(graph.signals[path.gates[k]].rank, graph.signals[literal >> 1].rank + 1)
        fanin, literal = path.gates[k], 2 * define(graph)
        graph.signals[literal >> 1].rank = rank
    _propose_reading(graph, top, fanin, literal)
    if rewrite(task.solver, graph, top, edges, _CONFLICTS) != REFUTED:
        roll_back(graph, edits, log, signals)
        return False
    for signal in range(signals, state.signals):
        simulate_gate(graph, signal)
        _remember(path, signal)
    return True


@inner
def _cone_size(graph: Graph, signal: int) -> int:
    """The gates that go with one reference to a signal."""
    live = graph.state.live
    count_reference(graph, signal, -1)
    live -= graph.state.live
    count_reference(graph, signal, 1)
    graph.state.work += 4 * live
    return live
