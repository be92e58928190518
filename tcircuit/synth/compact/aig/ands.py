"""AND gates of any width: trees of them are flattened into covers, and split into two-input gates again.

A *cover* is an AND whose inverted fanins are its cubes, so it is the negation of their sum. A gate that only covers
read, and only inverted, is a cube of literals. Any other fanin is a cube of one literal.
"""

import numpy as np

from tcircuit.model.netlist import NETLIST_MAX_FANIN, Netlist
from tcircuit.solvers.arrays import Int64Array, Matrix
from tcircuit.solvers.jit import inner, kernel
from tcircuit.synth.compact.core.edits import add_term, define
from tcircuit.synth.compact.core.graph import JOURNAL, Graph, fanin_edges, should_pause
from tcircuit.synth.compact.core.proving import load_gate, open_window, rewrite_in_window
from tcircuit.synth.compact.core.pseudo_boolean import REFUTED, Solver

_SHARED_LITERALS = 64  # a wider cube takes in no gates that others read too, or a chain would be copied for each link


def operands_of(netlist: Netlist) -> Matrix[Int64Array]:
    """By signal, the literals of a two-input AND, or else zeros."""
    signals = np.flatnonzero(np.diff(netlist.starts) == 2)
    sources, weights = netlist.terms[netlist.starts[signals, None] + np.arange(2)].transpose(2, 0, 1)
    is_and = (abs(weights) == 1).all(1) & (netlist.thresholds[signals] == (weights > 0).sum(1))
    operands = np.zeros((netlist.signals, 2), np.int64)
    operands[signals[is_and]] = (2 * sources + (weights < 0))[is_and]
    return operands


def find_multiplexers(operands: Matrix[Int64Array]) -> tuple[Int64Array, Int64Array]:
    """The NORs of two ANDs that read only one signal in common, in opposite phases; and its literal in the first."""
    nors = np.flatnonzero((operands & 1).all(1))
    first, second = operands[operands[nors] >> 1].transpose(1, 0, 2)
    differences = first[:, :, None] ^ second[:, None, :]
    is_found = (differences == 1).any((1, 2)) & ((differences < 2).sum((1, 2)) == 1)
    return nors[is_found], first[is_found][(differences[is_found] == 1).any(2)]


@inner
def is_and(graph: Graph, signal: int) -> bool:
    most = 0
    for e in fanin_edges(graph, signal):
        if abs(graph.edges[e].weight) != 1:
            return False
        most += graph.edges[e].weight > 0
    return graph.signals[signal].count > 0 and graph.signals[signal].threshold == most


@inner
def literal_of(graph: Graph, e: int) -> int:
    return 2 * graph.edges[e].fanin + (graph.edges[e].weight < 0)


@inner
def begin_and(graph: Graph) -> None:
    graph.state.gate.count = graph.state.gate.threshold = 0
    graph.state.mark += 1


@inner
def add_operand(graph: Graph, literal: int) -> bool:
    """Add a literal to the proposed AND, if it is new. False if the AND has its negation."""
    gate, node = graph.state.gate, graph.signals[literal >> 1]
    if node.mark != graph.state.mark:
        node.mark, node.slot = graph.state.mark, literal
        add_term(gate, literal >> 1, 1 - 2 * (literal & 1))
        gate.threshold += 1 - (literal & 1)
    return node.slot == literal


@inner
def define_and(graph: Graph, solver: Solver, a: int, b: int) -> int:
    """The literal of a new gate, which is put in the window."""
    begin_and(graph)
    add_operand(graph, a)
    add_operand(graph, b)
    signal = define(graph)
    load_gate(solver, graph, signal)
    return 2 * signal


@kernel
def flatten(graph: Graph, done: int, solver: Solver, is_cover: Int64Array) -> int:
    """From the outputs back, let each AND read the leaves of its tree, and note which gates are no cubes."""
    while done < len(is_cover) - graph.state.inputs - 1 and not should_pause(graph):
        done += 1
        signal = len(is_cover) - done
        if graph.signals[signal].refs:
            is_plain = is_and(graph, signal)
            is_cover[signal] |= graph.signals[signal].outputs > 0 or not is_plain
            if is_plain and (is_cover[signal] or not _absorb(graph, solver, signal, True)):
                _absorb(graph, solver, signal, False)
            for e in fanin_edges(graph, signal):
                is_cover[graph.edges[e].fanin] |= not (is_plain and is_cover[signal] and graph.edges[e].weight < 0)
    return done


@inner
def _absorb(graph: Graph, solver: Solver, signal: int, takes_shared: bool) -> bool:
    """Depth first, so that what does not fit is left in a few large trees. With shared gates, it is all or nothing."""
    signals, depth, width = graph.signals, 1, graph.signals[signal].count
    open_window(solver, graph)
    begin_and(graph)
    signals[0].stack = signal
    while depth:
        depth -= 1
        load_gate(solver, graph, signals[depth].stack)
        for e in fanin_edges(graph, signals[depth].stack):
            fanin = graph.edges[e].fanin
            is_branch = graph.edges[e].weight > 0 and (takes_shared or signals[fanin].refs == 1)
            if is_branch and width + signals[fanin].count <= NETLIST_MAX_FANIN and is_and(graph, fanin):
                width += max(1, signals[fanin].count - 1)
                signals[depth].stack, depth = fanin, depth + 1
            elif not add_operand(graph, literal_of(graph, e)):
                return True
        if takes_shared and width > _SHARED_LITERALS:
            return False
    if width > signals[signal].count:
        rewrite_in_window(solver, graph, signal, 1)
    return True


@kernel
def split(graph: Graph, done: int, solver: Solver, signals: int) -> int:
    """Make each AND among the first signals a balanced tree, a layer at a time."""
    while done < signals and not should_pause(graph):
        node = graph.signals[done]
        if not (node.refs and node.count > 2 and is_and(graph, done) and _pair_operands(graph, solver, done)):
            done += 1
    return done


@inner
def _pair_operands(graph: Graph, solver: Solver, signal: int) -> bool:
    edges, first = fanin_edges(graph, signal), graph.state.signals
    paired = edges.start + 2 * min(len(edges) // 2, JOURNAL // 2)
    open_window(solver, graph)
    load_gate(solver, graph, signal)
    for e in range(edges.start, paired, 2):
        define_and(graph, solver, literal_of(graph, e), literal_of(graph, e + 1))
    begin_and(graph)
    for e in range(paired, edges.stop):
        add_operand(graph, literal_of(graph, e))
    for pair in range(first, graph.state.signals):
        add_operand(graph, 2 * pair)
    return rewrite_in_window(solver, graph, signal, 1) == REFUTED
