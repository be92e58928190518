"""Changes to the working copy, the journal that undoes them, and the log of steps for the checker."""

from tcircuit.prove.checker.steps import DEFINE
from tcircuit.solvers.jit import inner
from tcircuit.synth.compact.core.graph import JOURNAL, Graph, Proposal, count_reference, fanin_edges, proposal_area


@inner
def add_term(gate: Proposal, fanin: int, weight: int) -> None:
    gate.fanins[gate.count], gate.weights[gate.count] = fanin, weight
    gate.count += 1


@inner
def propose_edges(graph: Graph, start: int, count: int, threshold: int) -> None:
    gate = graph.state.gate
    gate.count, gate.threshold = 0, threshold
    for e in range(start, start + count):
        add_term(gate, graph.edges[e].fanin, graph.edges[e].weight)


@inner
def install(graph: Graph, signal: int, tight: int) -> None:
    """Make the proposed gate a signal's own. The caller has logged why it may."""
    _note_edit(graph, signal, False)
    _replace(graph, signal, tight)


@inner
def set_rank(graph: Graph, signal: int, rank: int) -> None:
    if rank != graph.signals[signal].rank:
        _note_edit(graph, signal, True)
        graph.signals[signal].rank = rank


@inner
def _note_edit(graph: Graph, signal: int, is_rank_only: bool) -> None:
    edit, node = graph.state.journal[graph.state.edits % JOURNAL], graph.signals[signal]
    edit.signal, edit.start, edit.count, edit.area = signal, node.start, node.count, node.area
    edit.threshold, edit.tight, edit.rank, edit.is_rank_only = node.threshold, node.tight, node.rank, is_rank_only
    graph.state.edits += 1


@inner
def _replace(graph: Graph, signal: int, tight: int) -> None:
    state, signals, gate, start = graph.state, graph.signals, graph.state.gate, graph.state.edges
    for k in range(gate.count):
        edge, fanin = graph.edges[state.edges], gate.fanins[k]
        edge.fanin, edge.weight, edge.fanout, edge.next = fanin, gate.weights[k], signal, signals[fanin].fanouts
        signals[fanin].fanouts = state.edges
        state.edges += 1
    _take_edges(graph, signal, start, gate.count, proposal_area(state))
    signals[signal].threshold, signals[signal].tight = gate.threshold, tight


@inner
def _take_edges(graph: Graph, signal: int, start: int, count: int, area: int) -> None:
    node, former = graph.signals[signal], fanin_edges(graph, signal)
    if node.refs:
        graph.state.area += area - node.area
        for e in range(start, start + count):
            count_reference(graph, graph.edges[e].fanin, 1)
        for e in former:
            count_reference(graph, graph.edges[e].fanin, -1)
    node.start, node.count, node.area = start, count, area


@inner
def roll_back(graph: Graph, edits: int, log: int, signals: int) -> None:
    """Undo all that was done since the state had these counts, which is at most `JOURNAL` edits."""
    state = graph.state
    while state.edits > edits:
        state.edits -= 1
        edit = state.journal[state.edits % JOURNAL]
        node = graph.signals[edit.signal]
        node.rank, node.threshold, node.tight, first = edit.rank, edit.threshold, edit.tight, node.start
        if not edit.is_rank_only:
            _take_edges(graph, edit.signal, edit.start, edit.count, edit.area)
            _drop_edges(graph, first)
    if state.signals > signals:
        _drop_edges(graph, graph.signals[signals].start)
    state.log, state.signals = log, signals


@inner
def _drop_edges(graph: Graph, first: int) -> None:
    """The latest edges, each of which heads its fanin's list by the time that it goes."""
    for e in range(graph.state.edges - 1, first - 1, -1):
        graph.signals[graph.edges[e].fanin].fanouts = graph.edges[e].next
    graph.state.edges = min(graph.state.edges, first)


@inner
def emit(graph: Graph, number: int) -> None:
    graph.log[graph.state.log] = number
    graph.state.log += 1


@inner
def emit_gate(graph: Graph) -> None:
    gate = graph.state.gate
    emit(graph, gate.count)
    emit(graph, gate.threshold)
    for k in range(gate.count):
        emit(graph, gate.fanins[k])
        emit(graph, gate.weights[k])


@inner
def define(graph: Graph) -> int:
    """A new signal for the proposed gate. Nothing reads it yet."""
    signal = graph.state.signals
    graph.state.signals += 1
    emit(graph, DEFINE)
    emit_gate(graph)
    _replace(graph, signal, 0)
    return signal
