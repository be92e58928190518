"""Proves a proposed gate with the pseudo-Boolean solver, logs the proof and installs the gate.

The solver sees only a *window*: some gates nearby, whose other fanins count as free inputs. A refutation there holds
for the whole netlist, while a counterexample may be spurious: one that no input produces.
"""

from tcircuit.model.netlist import NETLIST_MAX_WEIGHT
from tcircuit.prove.checker.steps import REWRITE, SUBSTITUTE, TIGHTEN
from tcircuit.solvers.jit import inner
from tcircuit.synth.compact.core import pseudo_boolean as pb
from tcircuit.synth.compact.core.edits import add_term, emit, emit_gate, install, propose_edges
from tcircuit.synth.compact.core.graph import NONE, Graph, State, fanin_edges, is_within_reach, random_below, weight_of
from tcircuit.synth.compact.core.pseudo_boolean import REFUTED, VARIABLES, Solver

LARGEST_WINDOW = VARIABLES // 2  # in edges, which leaves room for the proposed gate
_WIDEST_LOADED = 48  # a wider gate would crowd out many that are likelier to matter
_CUT_EDGES, _CUT_CONFLICTS = 160, 200  # enough for the gates inside a cut of six leaves
_MOST_TOTAL = 64 * NETLIST_MAX_WEIGHT  # of a gate's weights, so that its threshold fits in a step


@inner
def open_window(solver: Solver, graph: Graph) -> None:
    pb.clear(solver)
    graph.state.window += 1


@inner
def variable_of(solver: Solver, graph: Graph, signal: int) -> int:
    """A signal's variable, which is added if it is new to the window."""
    node = graph.signals[signal]
    if node.window != graph.state.window:
        node.window, node.variable = graph.state.window, pb.add_variable(solver, signal, random_below(graph.state, 2))
    return node.variable


@inner
def _include_proposal(solver: Solver, graph: Graph) -> None:
    for k in range(graph.state.gate.count):
        variable_of(solver, graph, graph.state.gate.fanins[k])


@inner
def load_gate(solver: Solver, graph: Graph, signal: int) -> None:
    """Two constraints: the signal is 0 unless the sum reaches the threshold, and 1 unless it does not."""
    node, output = graph.signals[signal], variable_of(solver, graph, signal)
    for negated in range(2):
        bound = 1 - node.threshold if negated else node.threshold
        pb.begin_constraint(solver, signal)
        for e in fanin_edges(graph, signal):
            weight = -graph.edges[e].weight if negated else graph.edges[e].weight
            pb.add_literal(solver, 2 * variable_of(solver, graph, graph.edges[e].fanin) + (weight < 0), abs(weight))
            bound -= min(weight, 0)
        if bound > 0:
            pb.add_literal(solver, 2 * output + 1 - negated, bound)
        pb.end_constraint(solver, bound)
    graph.state.work += 8 * node.count


@inner
def grow_window(solver: Solver, graph: Graph, first: int, edges: int) -> None:
    """Load the gates of the variables from `first` on, and so of their fanins, breadth first, up to this many edges."""
    solver.reaches_inputs, v, edges = True, first, min(edges, LARGEST_WINDOW)
    roots = solver.variable_count
    while v < solver.variable_count:
        signal = solver.variables[v].signal
        if signal > graph.state.inputs:
            if graph.signals[signal].count <= (edges if v < roots else min(edges, _WIDEST_LOADED)):
                edges -= graph.signals[signal].count
                load_gate(solver, graph, signal)
            else:
                solver.reaches_inputs = False
        v += 1


@inner
def model_value(solver: Solver, graph: Graph, signal: int) -> int:
    """The value of a signal of the window in the counterexample that was just found."""
    return solver.variables[graph.signals[signal].variable].phase


@inner
def _refute(solver: Solver, graph: Graph, sign: int, bound: int, literal: int, conflicts: int) -> int:
    """Try to refute that `sign` times the proposed sum reaches `bound` while a literal, unless NONE, is true."""
    gate, constraints = graph.state.gate, solver.constraint_count
    pb.begin_constraint(solver, 0)
    for k in range(gate.count):
        weight = sign * gate.weights[k]
        pb.add_literal(solver, 2 * variable_of(solver, graph, gate.fanins[k]) + (weight < 0), abs(weight))
        bound -= min(weight, 0)
    pb.end_constraint(solver, bound)
    if literal != NONE:
        pb.assign(solver, literal, NONE)
    outcome = pb.solve(solver, graph, conflicts)
    pb.forget(solver, constraints)
    graph.state.work += 4 * solver.variable_count + 50
    return outcome


@inner
def rewrite_in_window(solver: Solver, graph: Graph, signal: int, conflicts: int) -> int:
    """Install the proposed gate if the open window proves it. Returns the solver's outcome, which is then REFUTED."""
    log, threshold = graph.state.log, graph.state.gate.threshold
    v = variable_of(solver, graph, signal)
    emit(graph, REWRITE)
    emit(graph, signal)
    emit_gate(graph)
    outcome = _refute(solver, graph, 1, threshold, 2 * v + 1, conflicts)
    if outcome == REFUTED:
        outcome = _refute(solver, graph, -1, 1 - threshold, 2 * v, conflicts)
    if outcome == REFUTED:
        install(graph, signal, 0)
    else:
        graph.state.log = log
    return outcome


@inner
def rewrite(solver: Solver, graph: Graph, signal: int, edges: int, conflicts: int) -> int:
    """`rewrite_in_window`, on a new window of this many edges round the signal and the proposed fanins."""
    open_window(solver, graph)
    variable_of(solver, graph, signal)
    _include_proposal(solver, graph)
    grow_window(solver, graph, 0, edges + graph.signals[signal].count)
    return rewrite_in_window(solver, graph, signal, conflicts)


@inner
def rewrite_over_cut(solver: Solver, graph: Graph, signal: int) -> bool:
    """A quicker `rewrite`, for a proposal whose fanins cut the signal off from the inputs."""
    gate = graph.state.gate
    open_window(solver, graph)
    _include_proposal(solver, graph)
    for k in range(gate.count):
        outside = gate.fanins[k] <= graph.state.inputs
        for e in fanin_edges(graph, gate.fanins[k]):
            outside |= graph.signals[graph.edges[e].fanin].window != graph.state.window
        if not outside:  # a leaf that reads only other leaves rules out some rows
            load_gate(solver, graph, gate.fanins[k])
    grow_window(solver, graph, variable_of(solver, graph, signal), _CUT_EDGES)
    return rewrite_in_window(solver, graph, signal, _CUT_CONFLICTS) == REFUTED


@inner
def log_tighten(solver: Solver, graph: Graph, signal: int, conflicts: int) -> int:
    """Log that a signal's gate, which must be the proposed one, is tight, if the solver's outcome is REFUTED."""
    log, threshold = graph.state.log, graph.state.gate.threshold
    emit(graph, TIGHTEN)
    emit(graph, signal)
    outcome = _refute(solver, graph, 1, threshold + 1, NONE, conflicts)
    if outcome == REFUTED:
        outcome = _refute(solver, graph, -1, 2 - threshold, NONE, conflicts)
    if outcome != REFUTED:
        graph.state.log = log
    return outcome


@inner
def tighten(solver: Solver, graph: Graph, signal: int, edges: int, conflicts: int) -> bool:
    """Whether a gate is known to be tight, or can be proved so on a window of this many edges."""
    node = graph.signals[signal]
    if not node.tight:
        propose_edges(graph, node.start, node.count, node.threshold)
        open_window(solver, graph)
        _include_proposal(solver, graph)
        grow_window(solver, graph, 0, edges)
        if log_tighten(solver, graph, signal, conflicts) == REFUTED:
            install(graph, signal, 1)
    return bool(node.tight)


@inner
def propose_sum(graph: Graph, fanout: int, scale: int, signal: int, multiple: int) -> None:
    """Propose the terms of `scale * (the fanout's sum without the signal) + multiple * (the signal's sum)`."""
    state, signals, gate = graph.state, graph.signals, graph.state.gate
    state.mark += 1
    gate.count = 0
    for e in fanin_edges(graph, fanout):
        fanin = graph.edges[e].fanin
        if fanin != signal:
            signals[fanin].mark, signals[fanin].slot = state.mark, gate.count
            add_term(gate, fanin, scale * graph.edges[e].weight)
    for e in fanin_edges(graph, signal):
        fanin = graph.edges[e].fanin
        if signals[fanin].mark == state.mark:
            gate.weights[signals[fanin].slot] += multiple * graph.edges[e].weight
        else:
            add_term(gate, fanin, multiple * graph.edges[e].weight)
    count, gate.count = gate.count, 0
    for k in range(count):
        if gate.weights[k]:
            add_term(gate, gate.fanins[k], gate.weights[k])
    state.work += 4 * count


@inner
def propose_substitution(graph: Graph, fanout: int, signal: int) -> int:
    """Propose a fanout's gate with a tight signal's sum in its place. Returns the weight that the signal had."""
    multiple = weight_of(graph, fanout, signal)
    propose_sum(graph, fanout, 1, signal, multiple)
    graph.state.gate.threshold = graph.signals[fanout].threshold + multiple * (graph.signals[signal].threshold - 1)
    return multiple


@inner
def proposal_fits(state: State) -> bool:
    """Whether the proposed gate is within the limits."""
    gate, heaviest, total, rise = state.gate, 0, 0, state.gate.threshold
    for k in range(gate.count):
        heaviest = max(heaviest, abs(gate.weights[k]))
        total += abs(gate.weights[k])
        rise -= min(gate.weights[k], 0)
    is_small = gate.count <= state.max_fanin and heaviest <= state.max_weight and total <= _MOST_TOTAL
    return is_small and is_within_reach(state, rise, total + 1 - rise)


@inner
def substitute(graph: Graph, fanout: int, signal: int) -> bool:
    """Put a tight signal's sum in its place in one fanout, if the result is within the limits."""
    multiple = propose_substitution(graph, fanout, signal)
    if not proposal_fits(graph.state):
        return False
    emit(graph, SUBSTITUTE)
    emit(graph, fanout)
    emit(graph, signal)
    emit(graph, multiple)
    emit_gate(graph)
    install(graph, fanout, graph.signals[fanout].tight)
    return True
