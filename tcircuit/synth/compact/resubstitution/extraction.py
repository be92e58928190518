"""Adds units that make their readers lighter. It is the reverse of removal, for when units are not what counts.

A few fanins of a gate become one OR, which every gate that has them may read instead: 3x + a + b + c >= 4 turns into
x + (a or b or c) >= 2. Or a fanin gets an inverter, which its readers take where that brings their thresholds to 0.
"""

from tcircuit.solvers.arrays import Int64Array
from tcircuit.solvers.jit import inner, kernel
from tcircuit.synth.compact.core.edits import add_term, define, propose_edges, roll_back
from tcircuit.synth.compact.core.graph import (
    NONE,
    Graph,
    fanin_edges,
    is_current,
    random_below,
    random_fraction,
    should_pause,
    weight_of,
)
from tcircuit.synth.compact.core.proving import load_gate, open_window, rewrite_in_window
from tcircuit.synth.compact.core.simulation import simulate_gate
from tcircuit.synth.compact.resubstitution.divisors import lowest_rank
from tcircuit.synth.compact.resubstitution.resubstitute import Resubstitution, Task, draw_slack, refit

_EDGES_SCANNED = 512  # from one signal, since an input may have thousands


@kernel
def extract_units(graph: Graph, done: int, resub: Resubstitution, order: Int64Array) -> int:
    """Try both moves on a random fanin of some of the units."""
    state = graph.state
    while done < len(order) and not should_pause(graph):
        if state.work > resub.task.budget:
            return len(order)
        signal, node = order[done], graph.signals[order[done]]
        done += 1
        if node.refs and node.count > 1 and random_below(state, 100) < resub.settings.extracted_percent:
            fanin = graph.edges[node.start + random_below(state, node.count)].fanin
            _list_readers(graph, resub, fanin)
            if 2 < node.count <= resub.settings.divisors and _extract_or(graph, resub, signal, fanin):
                continue
            if state.counts_cost and node.threshold:
                _share_inverter(graph, resub, fanin)
    return done


@inner
def _list_readers(graph: Graph, resub: Resubstitution, signal: int) -> None:
    """Some of the fanouts that are narrow enough to be given another gate."""
    task, e, scanned = resub.task, graph.signals[signal].fanouts, 0
    task.fanout_count = 0
    while e != NONE and scanned < _EDGES_SCANNED and task.fanout_count < len(task.fanouts):
        fanout = graph.edges[e].fanout
        if is_current(graph, e) and graph.signals[fanout].count <= resub.settings.divisors:
            task.fanouts[task.fanout_count] = fanout
            task.fanout_count += 1
        e, scanned = graph.edges[e].next, scanned + 1
    graph.state.work += 2 * scanned + 10 * task.fanout_count


@inner
def _extract_or(graph: Graph, resub: Resubstitution, signal: int, fanin: int) -> bool:
    """Try a group of the gate's fanins as an OR and as a NAND, in the signs with which it reads them."""
    state, task = graph.state, resub.task
    first, partner = random_below(state, 2), _commonest_partner(graph, task, signal, fanin)
    edits, log, signals, most = state.edits, state.log, state.signals, state.area + draw_slack(graph, resub)
    for attempt in range(2):
        _propose_or(graph, signal, fanin, partner, 1 if attempt == first else -1)
        new = _define_early(graph, resub)
        if _read_instead(graph, resub, signal, new):
            for k in range(task.fanout_count):
                _read_instead(graph, resub, task.fanouts[k], new)
        is_read = graph.signals[new].refs > 0
        if is_read and state.area <= most:
            return True
        roll_back(graph, edits, log, signals)
        if is_read:
            break
    return False


@inner
def _commonest_partner(graph: Graph, task: Task, signal: int, fanin: int) -> int:
    """The gate's fanin that is most often read with this one. Or 0, at times, for all those of an equal weight."""
    own, best, most, equals = weight_of(graph, signal, fanin), 0, 0.0, 0
    for e in fanin_edges(graph, signal):
        other, weight = graph.edges[e].fanin, graph.edges[e].weight
        equals += abs(weight) == abs(own)
        score = random_fraction(graph.state) + 1 + (abs(weight) == abs(own))
        for k in range(task.fanout_count if other != fanin else 0):
            reader = task.fanouts[k]
            score += weight_of(graph, reader, other) * weight_of(graph, reader, fanin) * weight * own > 0
            graph.state.work += graph.signals[reader].count
        if other != fanin and score > most:
            best, most = other, score
    return 0 if 2 < equals < graph.signals[signal].count and random_below(graph.state, 2) else best


@inner
def _propose_or(graph: Graph, signal: int, fanin: int, partner: int, sign: int) -> None:
    gate, size = graph.state.gate, abs(weight_of(graph, signal, fanin))
    gate.count, gate.threshold = 0, 1
    for e in fanin_edges(graph, signal):
        edge = graph.edges[e]
        if edge.fanin == fanin or (edge.fanin == partner if partner else abs(edge.weight) == size):
            add_term(gate, edge.fanin, sign if edge.weight > 0 else -sign)
            gate.threshold -= sign * edge.weight < 0


@inner
def _define_early(graph: Graph, resub: Resubstitution) -> int:
    """Define the proposed gate, with the lowest rank that it can have."""
    new = define(graph)
    graph.signals[new].rank = lowest_rank(graph, new)
    simulate_gate(graph, new)
    return new


@inner
def _read_instead(graph: Graph, resub: Resubstitution, reader: int, new: int) -> bool:
    """Give a gate that has all the new unit's fanins a lighter one, which reads the unit in their place."""
    node, divisors = graph.signals[reader], resub.divisors
    if not node.refs or node.rank <= graph.signals[new].rank:
        return False
    divisors.count, divisors.signals[0] = 1, new
    for e in fanin_edges(graph, reader):
        if not weight_of(graph, new, graph.edges[e].fanin):
            divisors.signals[divisors.count] = graph.edges[e].fanin
            divisors.count += 1
    resub.task.spare_area = 0
    return divisors.count + graph.signals[new].count == node.count + 1 and refit(graph, resub, reader)


@inner
def _share_inverter(graph: Graph, resub: Resubstitution, signal: int) -> None:
    state, task, inverter, gain = graph.state, resub.task, 0, 0
    for k in range(task.fanout_count):
        reader = graph.signals[task.fanouts[k]]
        if reader.count == 1 and reader.threshold == 0 and graph.edges[reader.start].weight < 0:
            inverter = task.fanouts[k]
        gain += _inverter_gain(graph, task.fanouts[k], signal)
    if not gain or (not inverter and gain + draw_slack(graph, resub) <= 1):
        return
    if not inverter:
        state.gate.count, state.gate.threshold = 0, 0
        add_term(state.gate, signal, -1)
        inverter = _define_early(graph, resub)
    for k in range(task.fanout_count):
        reader = task.fanouts[k]
        is_later = graph.signals[reader].rank > graph.signals[inverter].rank
        if is_later and _inverter_gain(graph, reader, signal) and not weight_of(graph, reader, inverter):
            _read_inverter(graph, resub, reader, signal, inverter)


@inner
def _inverter_gain(graph: Graph, reader: int, signal: int) -> int:
    node = graph.signals[reader]
    return max(0, abs(node.threshold) - abs(node.threshold - weight_of(graph, reader, signal))) * (node.count > 1)


@inner
def _read_inverter(graph: Graph, resub: Resubstitution, reader: int, signal: int, inverter: int) -> None:
    node, gate = graph.signals[reader], graph.state.gate
    propose_edges(graph, node.start, node.count, node.threshold)
    for k in range(gate.count):
        if gate.fanins[k] == signal:
            gate.threshold -= gate.weights[k]
            gate.fanins[k], gate.weights[k] = inverter, -gate.weights[k]
    open_window(resub.solver, graph)
    load_gate(resub.solver, graph, reader)
    load_gate(resub.solver, graph, inverter)
    rewrite_in_window(resub.solver, graph, reader, resub.settings.conflicts)
