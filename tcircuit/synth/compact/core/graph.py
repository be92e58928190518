"""The optimiser's working copy of a netlist, with fanout lists and reference counts.

Signals keep the netlist's numbers, and new ones are appended. A gate's fanins are `edges[start:start + count]`. A new
gate gets new edges, and the old ones stay in the fanout lists, where they are skipped, so that a rollback can return.
A gate is live while `refs` counts an output or a live fanout. Each live gate has a higher `rank` than its fanins.
A gate's `area` is its cost, if that is the objective, and else its number of wires.
"""

from typing import NamedTuple

import numpy as np

from tcircuit.model.netlist import NETLIST_MAX_FANIN
from tcircuit.solvers.arrays import INT32, INT64, Int64Array, Matrix, Record, Records, array_field
from tcircuit.solvers.jit import inner, kernel

NONE = -1
WORDS = 64  # of the input rows that are simulated, which are called patterns
PATTERNS = 8 * WORDS  # those of them that are also used as bytes
JOURNAL = 1024  # edits that can be rolled back
SPARE_EDGES = 32 * NETLIST_MAX_FANIN  # no kernel may write more between two calls of `should_pause`


class Node(Record):
    start = count = threshold = tight = refs = outputs = rank = area = INT64
    fanouts = INT64  # the first edge from it
    window = variable = INT64  # its variable in the solver, valid while `window` is the state's
    mark = slot = INT64  # its place in a list that a pass is building, valid while `mark` is the state's
    stack = INT64  # scratch: node k holds entry k of a stack


class Edge(Record):
    fanin = weight = fanout = next = INT32  # `next` is from the same fanin


class Proposal(Record):
    count = threshold = INT64
    fanins = weights = array_field(np.int64, 2 * NETLIST_MAX_FANIN)


class _Edit(Record):
    signal = start = count = threshold = tight = rank = area = is_rank_only = INT64  # what a signal was before


class State(Record):
    inputs = signals = edges = log = edits = live = area = INT64  # how much is in use
    window = mark = random = max_weight = max_fanin = INT64
    max_reach = INT64  # under a tolerance, as `units.tolerance` defines it; else 0
    counts_cost = admits_ands = INT64  # flags; the second exempts every AND and OR from `max_reach`
    work = pause = INT64  # a clock that is the same on every machine: each kernel adds an estimate of its own steps
    journal = _Edit.array_field(JOURNAL)  # a ring
    gate = Proposal.field()  # the gate that is to be proved and installed next
    digits = array_field(np.int64, 64, WORDS)  # [d, w] is binary digit d of its sum, on 64 patterns
    addend = carry = array_field(np.int64, WORDS)  # scratch for that sum


class Graph(NamedTuple):
    state: State
    signals: Records[Node]
    edges: Records[Edge]
    patterns: Matrix[Int64Array]  # [signal, w] has its values on 64 patterns
    log: Int64Array  # steps that the checker has yet to see


@kernel
def link(graph: Graph, outputs: Int64Array) -> None:
    """Fill in the lists of fanouts and the reference counts."""
    state, signals, edges = graph.state, graph.signals, graph.edges
    for e in range(state.edges):
        edges[e].next, signals[edges[e].fanin].fanouts = signals[edges[e].fanin].fanouts, e
        signals[edges[e].fanout].area += abs(edges[e].weight) if state.counts_cost else 1
    for signal in range(state.signals if state.counts_cost else 0):
        signals[signal].area += abs(signals[signal].threshold)
    for literal in outputs:
        signals[literal >> 1].outputs += 1
        count_reference(graph, literal >> 1, 1)


@inner
def should_pause(graph: Graph) -> bool:
    """Whether the kernel should return, so that the log is checked, the arrays grow and Ctrl-C is heard."""
    state = graph.state
    is_crowded = state.signals + JOURNAL > len(graph.signals) or state.edges + SPARE_EDGES > len(graph.edges)
    return is_crowded or 2 * state.log > len(graph.log) or state.work > state.pause


@inner
def proposal_area(state: State) -> int:
    if not state.counts_cost:
        return state.gate.count
    cost = abs(state.gate.threshold)
    for k in range(state.gate.count):
        cost += abs(state.gate.weights[k])
    return cost


@inner
def is_within_reach(state: State, rise: int, fall: int) -> bool:
    """Whether a gate bears the noise, whose sum must rise so far from its least to fire, and fall so far to stop."""
    is_exempt = state.max_reach == 0 or (state.admits_ands != 0 and min(rise, fall) <= 1)
    return is_exempt or max(rise, fall) <= state.max_reach


@inner
def random_below(state: State, bound: int) -> int:
    """The linear congruential generator of Knuth's MMIX."""
    state.random = state.random * 6364136223846793005 + 1442695040888963407
    return (state.random >> 33 & 0x7FFFFFFF) % bound


@inner
def random_word(state: State) -> int:
    """Mixed, since the generator's low bits repeat soon."""
    random_below(state, 1)
    word = (state.random ^ state.random >> 32 & 0xFFFFFFFF) * 0x2545F4914F6CDD1D
    return word ^ word >> 32 & 0xFFFFFFFF


@inner
def random_fraction(state: State) -> float:
    return random_below(state, 64) / 64


@inner
def fanin_edges(graph: Graph, signal: int) -> range:
    start = graph.signals[signal].start
    return range(start, start + graph.signals[signal].count)


@inner
def weight_of(graph: Graph, fanout: int, signal: int) -> int:
    """The weight with which a gate reads a signal, or 0."""
    weight = 0
    for e in fanin_edges(graph, fanout):
        weight += graph.edges[e].weight if graph.edges[e].fanin == signal else 0
    return weight


@inner
def is_current(graph: Graph, e: int) -> bool:
    """Whether an edge belongs to a live gate."""
    fanout = graph.signals[graph.edges[e].fanout]
    return fanout.refs > 0 and fanout.start <= e < fanout.start + fanout.count


@inner
def count_reference(graph: Graph, signal: int, change: int) -> None:
    """Add 1 or -1 to a signal's references, and so on through its maximum fanout-free cone (MFFC)."""
    state, signals = graph.state, graph.signals
    signals[signal].refs += change
    boundary = 1 if change > 0 else 0
    depth = 1 if signal > state.inputs and signals[signal].refs == boundary else 0
    signals[0].stack = signal
    while depth:
        depth -= 1
        signal = signals[depth].stack
        state.live += change
        state.area += change * signals[signal].area
        for e in fanin_edges(graph, signal):
            fanin = graph.edges[e].fanin
            signals[fanin].refs += change
            if fanin > state.inputs and signals[fanin].refs == boundary:
                signals[depth].stack = fanin
                depth += 1
