"""Collapses a unit into a fanout by arithmetic on their weights, at any fan-in (after Lee, Jiang and others, 2016).

Let the unit be u = [Q >= t] and the fanout [w·u + P >= T], with all weights made positive. In the plane of Q and P the
fanout's true region is a staircase with one step, and the new unit [a·Q + b·P >= c] must cut along it.
For example, u = [x + y >= 1] collapses into [u + z >= 2] as [x + y + 2z >= 3].
"""

from tcircuit.solvers.jit import inner
from tcircuit.synth.compact.core.edits import install
from tcircuit.synth.compact.core.graph import Graph, fanin_edges, weight_of
from tcircuit.synth.compact.core.proving import load_gate, open_window, propose_sum, rewrite_in_window
from tcircuit.synth.compact.core.pseudo_boolean import REFUTED
from tcircuit.synth.compact.resubstitution.resubstitute import Resubstitution, is_affordable


@inner
def _span(graph: Graph, signal: int, without: int) -> tuple[int, int]:
    """The least and the most that a gate's other terms add up to."""
    least = most = 0
    for e in fanin_edges(graph, signal):
        if graph.edges[e].fanin != without:
            least, most = least + min(graph.edges[e].weight, 0), most + max(graph.edges[e].weight, 0)
    return least, most


@inner
def _threshold(q_most: int, t: int, p_most: int, low: int, high: int, a: int, b: int) -> int:
    """The c that works for these a and b, or -1. The unit decides where `low <= P < high`, and both sums start at 0."""
    true = a * t + b * max(low, 0)
    true = min(true, b * high) if high <= p_most else true
    false = a * (t - 1) + b * min(high - 1, p_most)
    false = max(false, a * q_most + b * (low - 1)) if low > 0 else false
    return true if true > false else -1


@inner
def collapse_into(graph: Graph, resub: Resubstitution, fanout: int, signal: int) -> bool:
    """Give the fanout one gate over its other fanins and the signal's, if one is proved within the limits."""
    weight = weight_of(graph, fanout, signal)
    q_least, q_most = _span(graph, signal, 0)
    p_least, p_most = _span(graph, fanout, signal)
    threshold = graph.signals[signal].threshold
    t = threshold - q_least if weight > 0 else q_most - threshold + 1
    high = graph.signals[fanout].threshold - p_least - min(weight, 0)
    low, q_range, p_range = high - abs(weight), q_most - q_least, p_most - p_least
    undecided = min(high - 1, p_range) - max(low, 0) + 1
    a, b = undecided, 1
    if undecided == 1:
        b = max(q_range - t + 1 if low > 0 else 1, t if high <= p_range else 1)
    c = _threshold(q_range, t, p_range, low, high, a, b)
    if c < 0 or undecided < 1 or not 0 < t <= q_range or max(a, b) > graph.state.max_weight:
        return False
    threshold = c + b * p_least + a * (q_least if weight > 0 else -q_most)
    propose_sum(graph, fanout, b, signal, a if weight > 0 else -a)
    graph.state.gate.threshold = threshold
    if not is_affordable(graph, resub.task, fanout):
        return False
    if resub.task.is_trial:
        install(graph, fanout, 0)
        return True
    open_window(resub.solver, graph)
    load_gate(resub.solver, graph, fanout)
    load_gate(resub.solver, graph, signal)
    return rewrite_in_window(resub.solver, graph, fanout, resub.settings.conflicts + graph.state.gate.count) == REFUTED
