"""Removes a unit by freeing all its fanouts from it. The ways to free a fanout:

1. Elimination: a tight unit equals a linear form of its fanins, which the fanout reads instead.
2. Collapsing the unit into the fanout, or else resubstitution of the fanout over other divisors.
3. The fanout takes the unit for a constant, and resubstitution of a *sibling*, another of its fanins, makes up for it.
"""

from tcircuit.solvers.arrays import Int64Array
from tcircuit.solvers.jit import inner, kernel
from tcircuit.synth.compact.core.edits import install, propose_edges, roll_back
from tcircuit.synth.compact.core.graph import (
    JOURNAL,
    NONE,
    SPARE_EDGES,
    Graph,
    fanin_edges,
    proposal_area,
    random_below,
    should_pause,
    weight_of,
)
from tcircuit.synth.compact.core.proving import proposal_fits, propose_substitution, substitute, tighten
from tcircuit.synth.compact.core.simulation import looks_tight
from tcircuit.synth.compact.resubstitution.collapsing import collapse_into
from tcircuit.synth.compact.resubstitution.relations import linearise
from tcircuit.synth.compact.resubstitution.resubstitute import (
    Resubstitution,
    Task,
    draw_slack,
    list_fanouts,
    resubstitute,
)

_MOST_EDGES = SPARE_EDGES // 2  # that one removal may write
_EDGES_PER_FANIN = 8  # added to the window in which a unit is proved tight
_OVERDRAFT_UNITS, _OVERDRAFT_AREA = 3, 200  # the area may exceed its allowance for a while, since more units may go


@kernel
def remove_units(graph: Graph, done: int, resub: Resubstitution, order: Int64Array) -> int:
    """Try to remove each unit in turn. Some of those that stay are resubstituted at random, as a perturbation."""
    while done < len(order) and not should_pause(graph):
        if graph.state.work > resub.task.budget or graph.state.signals > resub.task.most_signals:
            return len(order)
        signal, node = order[done], graph.signals[order[done]]
        done += 1
        is_removable = node.refs and not node.outputs and list_fanouts(graph, resub.task, signal)
        slack = draw_slack(graph, resub)
        if is_removable and not _is_guarded(graph, resub.task) and not _eliminate(graph, resub, signal, slack):
            _free_fanouts(graph, resub, signal, slack)
        if node.refs and random_below(graph.state, 100) < resub.settings.perturbed_percent:
            _perturb(graph, resub, signal, draw_slack(graph, resub))
        if node.refs:
            _bring_forward(graph, signal)
    return done


@inner
def _is_guarded(graph: Graph, task: Task) -> bool:
    """Whether the listed fanouts end in a guard, which ranks above all else. The unit is then an output, in truth."""
    return bool(graph.signals[task.fanouts[task.fanout_count - 1]].rank > task.max_rank)


@inner
def _bring_forward(graph: Graph, signal: int) -> None:
    """Write a gate again, which puts it first among its fanins' fanouts. Divisors are sought only among the first."""
    node = graph.signals[signal]
    propose_edges(graph, node.start, node.count, node.threshold)
    install(graph, signal, node.tight)
    graph.state.work += 2 * node.count


@inner
def _perturb(graph: Graph, resub: Resubstitution, signal: int, slack: int) -> None:
    """Give a unit another gate. Where area is what counts, that may add no more than the slack."""
    state, task = graph.state, resub.task
    edits, log, signals, area = state.edits, state.log, state.signals, state.area
    task.spare_area = slack + _area_below(graph, signal)
    task.is_hasty = not task.counts_area
    resubstitute(graph, resub, signal, 0, NONE, graph.signals[signal].count + resub.settings.extra_fanins)
    task.is_hasty = False
    if task.counts_area and state.area > area + slack:
        roll_back(graph, edits, log, signals)


@inner
def _area_below(graph: Graph, signal: int) -> int:
    """That of the fanins which nothing else reads, and which may go with the gate."""
    area = 0
    for e in fanin_edges(graph, signal):
        fanin = graph.signals[graph.edges[e].fanin]
        area += fanin.area if fanin.refs == 1 and fanin.count else 0
    return area


@inner
def _eliminate(graph: Graph, resub: Resubstitution, signal: int, slack: int) -> bool:
    """Substitute a tight unit into all its fanouts. One that is a linear form of its neighbours is made tight first."""
    state = graph.state
    edits, log, signals, area = state.edits, state.log, state.signals, state.area
    is_tight = graph.signals[signal].tight != 0 or looks_tight(graph, signal)
    is_tight = is_tight or (resub.settings.linearises and linearise(graph, resub, signal))
    if is_tight and _substitute_all(graph, resub, signal, area + slack):
        return True
    roll_back(graph, edits, log, signals)
    return False


@inner
def _substitute_all(graph: Graph, resub: Resubstitution, signal: int, most_area: int) -> bool:
    node, settings = graph.signals[signal], resub.settings
    added, total = (graph.state.area - most_area if resub.task.counts_area else 0) - node.area, 0
    for k in range(resub.task.fanout_count):
        propose_substitution(graph, resub.task.fanouts[k], signal)
        if not proposal_fits(graph.state):
            return False
        added += proposal_area(graph.state) - graph.signals[resub.task.fanouts[k]].area
        total += graph.state.gate.count
    if added > settings.area_per_unit or total > _MOST_EDGES:
        return False
    if not tighten(resub.solver, graph, signal, settings.window + _EDGES_PER_FANIN * node.count, settings.conflicts):
        return False
    for k in range(resub.task.fanout_count):
        substitute(graph, resub.task.fanouts[k], signal)
    return True


@inner
def _free_fanouts(graph: Graph, resub: Resubstitution, signal: int, slack: int) -> None:
    """Free every fanout of a unit from it, or change nothing. Most tries fail, so one without proofs comes first."""
    state, task = graph.state, resub.task
    edits, log, signals, random = state.edits, state.log, state.signals, state.random
    for is_trial in range(int(task.fanout_count > 1), -1, -1):
        task.is_trial, state.random = is_trial, random
        is_freed = _try_fanouts(graph, resub, signal, slack)
        if is_trial or not is_freed:
            roll_back(graph, edits, log, signals)
        if not is_freed:
            break
    task.is_trial = False


@inner
def _try_fanouts(graph: Graph, resub: Resubstitution, signal: int, slack: int) -> bool:
    state, allowance = graph.state, resub.settings.area_per_unit
    edits, live, area = state.edits, state.live, state.area
    last_edge = state.edges + _MOST_EDGES
    freed = graph.signals[signal].area + _area_below(graph, signal)
    for k in range(resub.task.fanout_count):
        resub.task.spare_area = area + freed + slack - state.area
        is_affordable = state.area - area < _OVERDRAFT_UNITS * allowance + _OVERDRAFT_AREA
        is_room = state.edits - edits < JOURNAL // 2 and state.edges < last_edge
        if not (is_affordable and is_room and _free_fanout(graph, resub, resub.task.fanouts[k], signal)):
            break
    return not graph.signals[signal].refs and state.area - area <= allowance * (live - state.live) + slack


@inner
def _free_fanout(graph: Graph, resub: Resubstitution, fanout: int, signal: int) -> bool:
    if not graph.signals[fanout].refs or not weight_of(graph, fanout, signal):
        return True
    if collapse_into(graph, resub, fanout, signal):
        return True
    if resub.task.fanout_count > resub.settings.max_fanouts:
        return False
    if resubstitute(graph, resub, fanout, signal, NONE, graph.state.max_fanin):
        return True
    edges, most_refs, tried = fanin_edges(graph, fanout), resub.settings.odc_fanouts, 0
    offset = random_below(graph.state, len(edges))
    for k in range(len(edges)):
        sibling = graph.edges[edges.start + (k + offset) % len(edges)].fanin
        node = graph.signals[sibling]
        if sibling == signal or sibling <= graph.state.inputs or node.outputs or node.refs > most_refs:
            continue
        tried += 1
        if tried > resub.settings.siblings:
            break
        for cofactor in range(2):
            if resubstitute(graph, resub, sibling, signal, cofactor, graph.state.max_fanin):
                return True
    return False
