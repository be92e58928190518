"""Resubstitution: expresses a target as one threshold gate over its divisors, guided by simulation.

A linear program finds weights for a few patterns. Patterns that they miss become new rows, and when there are none the
solver proves the weights, or its counterexample becomes a new row.
A target with few fanouts may also change wherever they cannot tell, on its observability don't-cares (ODCs). It is then
replaced by a new signal, and it is those fanouts that are proved unchanged.
"""

from typing import NamedTuple

import numpy as np

from tcircuit.solvers.arrays import INT64, Record, array_field
from tcircuit.solvers.jit import inner
from tcircuit.synth.compact.core import proving
from tcircuit.synth.compact.core.edits import add_term, define, install, roll_back, set_rank
from tcircuit.synth.compact.core.graph import (
    NONE,
    WORDS,
    Graph,
    fanin_edges,
    is_current,
    proposal_area,
    random_below,
    random_fraction,
    weight_of,
)
from tcircuit.synth.compact.core.pseudo_boolean import REFUTED, SATISFIED, Solver, forget
from tcircuit.synth.compact.core.settings import PassSettings
from tcircuit.synth.compact.core.simplex import BIAS_COST, ROWS, Simplex, separate, start
from tcircuit.synth.compact.core.simulation import evaluate, sample, simulate_gate
from tcircuit.synth.compact.resubstitution.divisors import Divisors, choose_divisors, lower_fanins

_FANOUTS, _ODC_FANOUTS = 128, 8  # the most that a unit may have to be removed, and to have its don't-cares used
_COST_RISE, _COST_NOISE = 1 / 128, 4  # later divisors are further away, and cost the linear program a little more
_DRAWS = 1 << 16  # equally likely values of a random slack
_EDGES_PER_ROOT = 24  # the most that the window grows by for each signal that it starts from
_REMOVAL_GROWTH = 4  # of the window, where a proof would remove a unit
_FIRST_WORDS, _MISSED_ROWS = 16, 16  # the program's first rows come from so many words, and each miss adds so many more
_HASTY_CONFLICTS, _HASTY_COUNTEREXAMPLES = 30, 10


class Task(Record):
    budget = most_signals = max_rank = spacing = INT64  # of the pass; `spacing` is between the ranks of two layers
    target = excluded = max_fanin = INT64  # the target may not read `excluded`, unless that is 0
    counts_area = spare_area = INT64  # whether no move should add area, and the most that the target's may grow by
    cofactor = INT64  # the constant that the target's fanouts put in the place of `excluded`, or NONE
    loaded = INT64  # the number of the window's constraints, or NONE while it is stale
    is_trial = INT64  # whether a gate that fits the patterns is taken without proof, to be rolled back
    is_hasty = INT64  # whether the new gate would gain nothing by itself, and so is not worth a hard proof
    fanout_count = odc_count = INT64
    fanouts = array_field(np.int64, _FANOUTS)  # of the unit that is being removed, by rising rank
    odc_fanouts = array_field(np.int64, _ODC_FANOUTS)  # of the target, if its don't-cares are used
    barred = array_field(np.int64, 2, WORDS)  # [v, w] has the patterns on which the target must not be v


class Resubstitution(NamedTuple):
    solver: Solver
    lp: Simplex
    divisors: Divisors
    task: Task
    settings: PassSettings


@inner
def resubstitute(
    graph: Graph, resub: Resubstitution, target: int, excluded: int, cofactor: int, max_fanin: int
) -> bool:
    """Give the target a gate that does not read `excluded`, with proof. On failure nothing changes."""
    task, settings = resub.task, resub.settings
    task.target, task.excluded, task.cofactor, task.max_fanin, task.loaded = target, excluded, cofactor, max_fanin, NONE
    _find_odc_fanouts(graph, task, settings)
    if (cofactor != NONE and not task.odc_count) or not _label_patterns(graph, task):
        return False
    if not choose_divisors(graph, resub.divisors, target, excluded, settings.divisors, settings.noise):
        return False
    return _solve(graph, resub)


@inner
def refit(graph: Graph, resub: Resubstitution, target: int) -> bool:
    """The same over divisors that the caller has chosen, and without don't-cares."""
    task = resub.task
    task.target, task.excluded, task.cofactor, task.max_fanin = target, 0, NONE, graph.state.max_fanin
    task.loaded, task.odc_count = NONE, 0
    return _label_patterns(graph, task) and _solve(graph, resub)


@inner
def draw_slack(graph: Graph, resub: Resubstitution) -> int:
    """The area that the next move may add, by the Metropolis rule."""
    if not resub.settings.temperature:
        return 0
    return int(resub.settings.temperature * np.log(_DRAWS / (1 + random_below(graph.state, _DRAWS))))


@inner
def is_affordable(graph: Graph, task: Task, signal: int) -> bool:
    """Whether the proposed gate is within the limits, and does not outgrow the signal's by more than it may."""
    is_light = not task.counts_area or proposal_area(graph.state) <= graph.signals[signal].area + task.spare_area
    return is_light and proving.proposal_fits(graph.state)


@inner
def _solve(graph: Graph, resub: Resubstitution) -> bool:
    task, lp, settings, target = resub.task, resub.lp, resub.settings, resub.task.target
    _load_divisors(graph, resub)
    tries = _HASTY_COUNTEREXAMPLES if task.is_hasty else settings.counterexamples
    while tries and lp.rows < ROWS:
        if not separate(lp, graph.state) or not _propose_solution(graph, resub):
            return False
        if _add_missed_patterns(graph, resub):
            continue
        tries -= 1
        outcome = _replace_target(graph, resub) if task.odc_count else _rewrite(graph, resub, target)
        if outcome == REFUTED:
            lower_fanins(graph, graph.state.signals - 1 if task.odc_count else target)
        if outcome != SATISFIED:
            return outcome == REFUTED
    return False


@inner
def list_fanouts(graph: Graph, task: Task, signal: int) -> bool:
    """List the fanouts by rising rank, unless there are too many."""
    signals, refs = graph.signals, graph.signals[signal].refs
    e, task.fanout_count = signals[signal].fanouts, 0
    while refs <= _FANOUTS and task.fanout_count < refs:
        if is_current(graph, e):
            fanout, k = graph.edges[e].fanout, task.fanout_count
            while k and signals[task.fanouts[k - 1]].rank > signals[fanout].rank:
                task.fanouts[k] = task.fanouts[k - 1]
                k -= 1
            task.fanouts[k] = fanout
            task.fanout_count += 1
        e = graph.edges[e].next
    return refs <= _FANOUTS


@inner
def _find_odc_fanouts(graph: Graph, task: Task, settings: PassSettings) -> None:
    """List the target's fanouts if they are few and narrow enough for ODCs, and rank it as high as they allow."""
    node = graph.signals[task.target]
    has_odcs = not node.outputs and node.refs <= settings.odc_fanouts
    e, found, rank = node.fanouts, 0, task.max_rank
    while e != NONE and found < node.refs - node.outputs:
        if is_current(graph, e):
            fanout = graph.signals[graph.edges[e].fanout]
            has_odcs = has_odcs and fanout.count <= settings.divisors
            gap = (fanout.rank - node.rank) // 4 if task.spacing > 1 else 0  # is left free for later moves
            rank = min(rank, fanout.rank - 1 - gap)
            task.odc_fanouts[found % _ODC_FANOUTS] = graph.edges[e].fanout
            found += 1
        e = graph.edges[e].next
    set_rank(graph, task.target, max(node.rank, rank))
    task.odc_count = found if has_odcs else 0


@inner
def _label_patterns(graph: Graph, task: Task) -> bool:
    """Find where the target must not be 0, and where not 1. False if some pattern allows neither."""
    barred, values, clashes = task.barred, graph.patterns[task.target], 0
    for w in range(WORDS):
        barred[0, w], barred[1, w] = (0, 0) if task.odc_count else (values[w], ~values[w])
    for k in range(task.odc_count):
        wanted = graph.patterns[task.odc_fanouts[k]]
        for value in range(2):
            _propose_fanout(graph, task, task.odc_fanouts[k], 0)
            graph.state.gate.threshold -= value * weight_of(graph, task.odc_fanouts[k], task.target)
            found = graph.state.digits[evaluate(graph)]
            for w in range(WORDS):
                barred[value, w] |= found[w] ^ wanted[w]
    for w in range(WORDS):
        clashes |= barred[0, w] & barred[1, w]
    return clashes == 0


@inner
def _add_missed_patterns(graph: Graph, resub: Resubstitution) -> bool:
    """Make rows of some patterns on which the proposed gate is wrong, if there are any."""
    lp, barred, rows = resub.lp, resub.task.barred, resub.lp.rows
    found, first = graph.state.digits[evaluate(graph)], random_below(graph.state, WORDS)
    for k in range(WORDS):
        w = (first + k) % WORDS
        missed = found[w] & barred[1, w] | ~found[w] & barred[0, w]
        if missed and lp.rows < min(rows + _MISSED_ROWS, ROWS):
            missed &= -missed
            for i in range(lp.inputs):
                lp.values[i, lp.rows] = graph.patterns[resub.divisors.signals[i], w] & missed != 0
            lp.labels[lp.rows] = -1 if found[w] & missed else 1
            lp.rows += 1
    graph.state.work += 30 + (lp.rows - rows) * lp.inputs // 2
    return lp.rows > rows


@inner
def _load_divisors(graph: Graph, resub: Resubstitution) -> None:
    lp, settings, barred = resub.lp, resub.settings, resub.task.barred
    lp.inputs, lp.rows = resub.divisors.count, 8 * _FIRST_WORDS
    for value in range(2):
        sample(barred[value], 0, _FIRST_WORDS, lp.values[value])
    for p in range(lp.rows):
        lp.labels[p] = np.float32(lp.values[0, p]) - np.float32(lp.values[1, p])
    for i in range(lp.inputs):
        signal = resub.divisors.signals[i]
        sample(graph.patterns[signal], 0, _FIRST_WORDS, lp.values[i])
        node = graph.signals[signal]
        is_removable = signal > graph.state.inputs and node.refs and not node.outputs
        extra = settings.low_fanout_cost / node.refs if is_removable else 0
        lp.costs[i] = (1 + i * _COST_RISE + extra) * (1 + _COST_NOISE * settings.noise * random_fraction(graph.state))
    graph.state.work += 20 * lp.inputs
    start(lp, settings.bias_cost if graph.state.counts_cost else BIAS_COST)


@inner
def _propose_solution(graph: Graph, resub: Resubstitution) -> bool:
    gate = graph.state.gate
    gate.count, gate.threshold = 0, resub.lp.threshold
    for i in range(resub.lp.inputs):
        if resub.lp.weights[i]:
            add_term(gate, resub.divisors.signals[i], resub.lp.weights[i])
    is_idle = resub.task.cofactor == NONE and _is_unchanged(graph, resub.task.target)
    return gate.count <= resub.task.max_fanin and not is_idle and is_affordable(graph, resub.task, resub.task.target)


@inner
def _is_unchanged(graph: Graph, signal: int) -> bool:
    gate, node = graph.state.gate, graph.signals[signal]
    is_same = gate.count == node.count and gate.threshold == node.threshold
    for k in range(gate.count):
        is_same = is_same and weight_of(graph, signal, gate.fanins[k]) == gate.weights[k]
    return is_same


@inner
def load_window(graph: Graph, resub: Resubstitution) -> None:
    """Open a window round the target and its divisors, which serves every proposal until a gate changes."""
    solver, task = resub.solver, resub.task
    proving.open_window(solver, graph)
    for k in range(task.odc_count):
        proving.variable_of(solver, graph, task.odc_fanouts[k])
    proving.variable_of(solver, graph, task.target)
    if task.excluded:
        proving.variable_of(solver, graph, task.excluded)
    for i in range(resub.divisors.count):
        proving.variable_of(solver, graph, resub.divisors.signals[i])
    edges = resub.settings.window * (_REMOVAL_GROWTH if task.excluded else 1)
    for v in range(solver.variable_count):
        edges += min(graph.signals[solver.variables[v].signal].count, _EDGES_PER_ROOT)
    proving.grow_window(solver, graph, 0, edges)
    task.loaded = solver.constraint_count


@inner
def _rewrite(graph: Graph, resub: Resubstitution, signal: int) -> int:
    """Install the proposed gate if it is proved. A counterexample becomes a row on which the solution must flip."""
    solver, lp = resub.solver, resub.lp
    if resub.task.is_trial:
        install(graph, signal, 0)
        return REFUTED
    if resub.task.loaded == NONE:
        load_window(graph, resub)
    conflicts = min(resub.settings.conflicts, _HASTY_CONFLICTS) if resub.task.is_hasty else resub.settings.conflicts
    outcome = proving.rewrite_in_window(solver, graph, signal, conflicts)
    if outcome == REFUTED:
        resub.task.loaded = NONE
    elif outcome == SATISFIED:
        total = 0
        for i in range(lp.inputs):
            lp.values[i, lp.rows] = proving.model_value(solver, graph, resub.divisors.signals[i])
            total += lp.weights[i] * lp.values[i, lp.rows]
        lp.labels[lp.rows] = -1 if total >= lp.threshold else 1
        lp.rows += 1
    return outcome


@inner
def _replace_target(graph: Graph, resub: Resubstitution) -> int:
    """Define the proposed gate as a new signal, and let all the fanouts read that instead, or none."""
    state, task = graph.state, resub.task
    edits, log, signals = state.edits, state.log, state.signals
    successor = define(graph)
    graph.signals[successor].rank = graph.signals[task.target].rank
    for k in range(task.odc_count):
        if not task.is_trial:
            if task.loaded == NONE:
                load_window(graph, resub)
            forget(resub.solver, task.loaded)
            proving.load_gate(resub.solver, graph, successor)
        _propose_fanout(graph, task, task.odc_fanouts[k], successor)
        outcome = _rewrite(graph, resub, task.odc_fanouts[k])
        if outcome != REFUTED:
            roll_back(graph, edits, log, signals)
            task.loaded = NONE if k else task.loaded
            return outcome
    simulate_gate(graph, successor)
    return REFUTED


@inner
def _propose_fanout(graph: Graph, task: Task, fanout: int, successor: int) -> None:
    gate = graph.state.gate
    gate.count, gate.threshold = 0, graph.signals[fanout].threshold
    for e in fanin_edges(graph, fanout):
        fanin, weight = graph.edges[e].fanin, graph.edges[e].weight
        if fanin == task.excluded and task.cofactor != NONE:
            gate.threshold -= weight * task.cofactor
        elif successor or fanin != task.target:
            add_term(gate, successor if fanin == task.target else fanin, weight)
