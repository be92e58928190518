"""Collects the divisors for resubstitution: the nearby signals in which a target might be expressed."""

import numpy as np

from tcircuit.solvers.arrays import INT64, Record, array_field
from tcircuit.solvers.jit import inner
from tcircuit.synth.compact.core.edits import set_rank
from tcircuit.synth.compact.core.graph import NONE, Graph, fanin_edges, is_current, random_fraction, weight_of
from tcircuit.synth.compact.core.simplex import INPUTS

_CANDIDATES = 512
_EDGES_SCANNED = 40  # from one divisor, since an input may have thousands
_FANIN_SCORE, _FANINS_SCORE = 0.25, 0.5  # what a divisor gives to each of its fanins, and shares out among them
_FADING = 200  # each divisor gives less than the one before by one part in so many, which keeps the set close


class Divisors(Record):
    count = candidate_count = may_lower = INT64  # `may_lower`: whether a divisor's rank may be lowered to admit it
    own = array_field(np.int64, 2)  # the range of gates that the pass edits; others may be gone from its result,
    first_new = INT64  # but not outputs, nor the signals from here on, which it has made
    signals = array_field(np.int64, INPUTS)
    candidates = array_field(np.int64, _CANDIDATES)
    scores = array_field(np.float64, _CANDIDATES)  # by slot; negative once the candidate is taken or barred


@inner
def lowest_rank(graph: Graph, signal: int) -> int:
    rank = 0
    for e in fanin_edges(graph, signal):
        rank = max(rank, graph.signals[graph.edges[e].fanin].rank + 1)
    return rank


@inner
def lower_fanins(graph: Graph, signal: int) -> None:
    """Rank a gate's fanins below it again, after it has come to read divisors that were ranked too high."""
    rank = graph.signals[signal].rank
    for e in fanin_edges(graph, signal):
        fanin = graph.edges[e].fanin
        if graph.signals[fanin].rank >= rank:
            set_rank(graph, fanin, (lowest_rank(graph, fanin) + rank - 1) // 2)


@inner
def choose_divisors(graph: Graph, divisors: Divisors, target: int, excluded: int, limit: int, noise: float) -> bool:
    """The fanins of the target and of `excluded`, then the signals best connected to those. False if over `limit`.

    Every divisor must rank below the target, so that no loop forms. A fanin that does not is replaced by its fanins.
    """
    graph.state.mark += 1
    divisors.count = divisors.candidate_count = 0
    for signal in (target, excluded):
        divisors.scores[_slot(graph, divisors, signal)] = -np.inf
    if not _add_fanins(graph, divisors, target, target, limit):
        return False
    for e in fanin_edges(graph, target):
        fanin = graph.edges[e].fanin
        is_too_late = graph.signals[fanin].rank >= graph.signals[target].rank
        if is_too_late and not _add_fanins(graph, divisors, fanin, target, limit):
            return False
    if not _add_fanins(graph, divisors, excluded, target, limit):
        return False
    scored = 0
    while divisors.count < limit:
        for k in range(scored, divisors.count):
            _score_neighbours(graph, divisors, divisors.signals[k], noise)
        scored = divisors.count
        best, most = NONE, 0.0
        for k in range(divisors.candidate_count):
            if divisors.scores[k] > most:
                best, most = k, divisors.scores[k]
        if best == NONE:
            break
        signal = divisors.candidates[best]
        divisors.scores[best] = -np.inf
        is_earlier = graph.signals[signal].rank < graph.signals[target].rank
        can_move = divisors.may_lower and lowest_rank(graph, signal) < graph.signals[target].rank
        if (is_earlier or can_move) and _will_stay(graph, divisors, signal) and not weight_of(graph, signal, excluded):
            _add(graph, divisors, signal)
    return True


@inner
def _will_stay(graph: Graph, divisors: Divisors, signal: int) -> bool:
    is_own = divisors.own[0] <= signal < divisors.own[1] or signal >= divisors.first_new
    return is_own or signal <= graph.state.inputs or graph.signals[signal].outputs > 0


@inner
def _slot(graph: Graph, divisors: Divisors, signal: int) -> int:
    """A signal's place among the candidates. When they are full, new ones share the target's, which is barred."""
    node = graph.signals[signal]
    if node.mark != graph.state.mark:
        node.mark, node.slot = graph.state.mark, divisors.candidate_count % _CANDIDATES
        if divisors.candidate_count < _CANDIDATES:
            divisors.candidates[node.slot], divisors.scores[node.slot] = signal, 0
            divisors.candidate_count += 1
    return node.slot


@inner
def _add_fanins(graph: Graph, divisors: Divisors, signal: int, target: int, limit: int) -> bool:
    for e in fanin_edges(graph, signal):
        fanin = graph.edges[e].fanin
        is_new = divisors.scores[_slot(graph, divisors, fanin)] >= 0
        if is_new and graph.signals[fanin].rank < graph.signals[target].rank:
            if divisors.count == limit:
                return False
            _add(graph, divisors, fanin)
    return True


@inner
def _add(graph: Graph, divisors: Divisors, signal: int) -> None:
    divisors.scores[graph.signals[signal].slot] = -np.inf
    divisors.signals[divisors.count] = signal
    divisors.count += 1


@inner
def _score_neighbours(graph: Graph, divisors: Divisors, signal: int, noise: float) -> None:
    """Score a new divisor's fanins and fanouts. A fanout earns the share of its fanins that are divisors."""
    node = graph.signals[signal]
    fading = 1 - divisors.count / _FADING
    for e in fanin_edges(graph, signal):
        share = _FANIN_SCORE + _FANINS_SCORE / node.count + noise * random_fraction(graph.state)
        divisors.scores[_slot(graph, divisors, graph.edges[e].fanin)] += fading * share
    e, scanned = node.fanouts, 0
    while e != NONE and scanned < _EDGES_SCANNED:
        if is_current(graph, e):
            fanout = graph.edges[e].fanout
            share = (1 + 2 * noise * random_fraction(graph.state)) / graph.signals[fanout].count
            divisors.scores[_slot(graph, divisors, fanout)] += fading * share
        e, scanned = graph.edges[e].next, scanned + 1
    graph.state.work += 4 * (node.count + scanned) + divisors.candidate_count // 2
