"""Finds signals that are linear combinations of their neighbours, by least squares on the patterns, and proves it.

The columns are the constant 1 and then the divisors. Their inner products are factored by Cholesky's method, column
by column, until nothing of the target is left over; so the nearest divisors are preferred.
"""

import numpy as np

from tcircuit.solvers.arrays import Int64Array, UInt8Array
from tcircuit.solvers.jit import inner, kernel
from tcircuit.synth.compact.core.edits import add_term, define, roll_back
from tcircuit.synth.compact.core.graph import PATTERNS, WORDS, Graph, State, fanin_edges, should_pause
from tcircuit.synth.compact.core.proving import log_tighten, model_value, proposal_fits, rewrite, tighten
from tcircuit.synth.compact.core.pseudo_boolean import REFUTED, SATISFIED
from tcircuit.synth.compact.core.simplex import INPUTS, ROWS, Simplex
from tcircuit.synth.compact.core.simulation import sample
from tcircuit.synth.compact.resubstitution.divisors import choose_divisors, lower_fanins
from tcircuit.synth.compact.resubstitution.resubstitute import Resubstitution, load_window

# In the LP's record, which is idle meanwhile: `values` holds the divisors and then the target, `inverse` the factor,
# `basis` the divisor of each of its rows, `column` the target's coordinates and `multipliers` the coefficients.
_TARGET, _ONE = INPUTS - 1, INPUTS - 2
_ZERO, _ROUNDING = 1e-6, 1e-3  # tolerances: of a squared length, and of a whole coefficient
_MOST_COEFFICIENT, _MOST_SCALE = 1024, 8  # beyond these, a fit is more likely chance than an adder
_KNOWN_GROWTH = 3  # of the window, for a gate whose equation is proved already


@inner
def find_relation(graph: Graph, resub: Resubstitution, signal: int, most_scale: int) -> int:
    """Prove `sum + constant = scale * signal` over the chosen divisors. Returns the gate that says so, or 0.

    That gate holds the equation doubled. Its sum is even, so if it is tight, the sum is never 1 below the threshold.
    """
    state, lp, divisors = graph.state, resub.lp, resub.divisors
    for i in range(divisors.count):
        _load_column(lp.values[i], graph.patterns[divisors.signals[i]], 0)
    _load_column(lp.values[_TARGET], graph.patterns[signal], 0)
    _load_column(lp.values[_ONE], graph.patterns[0], -1)
    resub.task.target, resub.task.excluded, resub.task.odc_count = signal, 0, 0
    for row in range(PATTERNS, PATTERNS + min(resub.settings.counterexamples, ROWS - PATTERNS)):
        rank = _factor(lp, divisors.count, state)
        if not rank or not _propose_equation(graph, resub, rank, most_scale):
            return 0
        log, equation = state.log, define(graph)
        if row == PATTERNS:
            # A window round the equation alone reaches deeper, but its counterexamples leave divisors out.
            if tighten(resub.solver, graph, equation, resub.settings.window, resub.settings.conflicts):
                return equation
            load_window(graph, resub)
        outcome = log_tighten(resub.solver, graph, equation, resub.settings.conflicts)
        if outcome == REFUTED:
            return equation
        roll_back(graph, state.edits, log, equation)
        if outcome != SATISFIED:
            return 0
        for i in range(divisors.count):
            lp.values[i, row] = model_value(resub.solver, graph, divisors.signals[i])
        lp.values[_TARGET, row], lp.values[_ONE, row] = model_value(resub.solver, graph, signal), 1
    return 0


@inner
def _load_column(column: UInt8Array, values: Int64Array, flip: int) -> None:
    sample(values, flip, WORDS, column)
    for p in range(PATTERNS, ROWS):
        column[p] = 0


@inner
def _overlap(lp: Simplex, i: int, j: int) -> int:
    """The rows on which two columns are both 1, counted in eight lanes of a byte."""
    a, b, lanes = lp.values[i].view(np.int64), lp.values[j].view(np.int64), 0
    for k in range(ROWS // 8):
        lanes += a[k] & b[k]
    pairs = (lanes & 0x00FF00FF00FF00FF) + (lanes >> 8 & 0x00FF00FF00FF00FF)
    return pairs * 0x0001000100010001 >> 48


@inner
def _factor(lp: Simplex, count: int, state: State) -> int:
    """How many independent columns it takes to span the target, or 0 if all of them do not."""
    factor, coordinates = lp.inverse, lp.column
    rank, left = 0, float(_overlap(lp, _TARGET, _TARGET))
    for k in range(count + 1):
        i, row = k - 1 if k else _ONE, factor[rank]
        norm, along = float(_overlap(lp, i, i)), float(_overlap(lp, i, _TARGET))
        for j in range(rank):
            entry, earlier = float(_overlap(lp, i, lp.basis[j])), factor[j]
            for m in range(j):
                entry -= row[m] * earlier[m]
            row[j] = entry / earlier[j]
            norm, along = norm - row[j] ** 2, along - row[j] * coordinates[j]
        state.work += 20 + rank * (4 + rank // 6)
        if norm > _ZERO:
            row[rank], lp.basis[rank] = np.sqrt(norm), i
            coordinates[rank] = along / row[rank]
            left -= coordinates[rank] ** 2
            rank += 1
            if left < _ZERO:
                return rank
    return 0


@inner
def _propose_equation(graph: Graph, resub: Resubstitution, rank: int, most_scale: int) -> bool:
    """Solve for the coefficients, and propose the equation with the least scale that makes them whole, doubled."""
    lp, gate, scale = resub.lp, graph.state.gate, 1
    for j in range(rank - 1, -1, -1):
        rest = lp.column[j]
        for m in range(j + 1, rank):
            rest -= lp.inverse[m, j] * lp.multipliers[m]
        lp.multipliers[j] = value = rest / lp.inverse[j, j]
        while scale <= most_scale and abs(scale * value - round(scale * value)) > _ROUNDING:
            scale *= 2
        if scale > most_scale or abs(value) > _MOST_COEFFICIENT:
            return False
    gate.count, gate.threshold = 0, -2 * round(scale * lp.multipliers[0])
    for j in range(1, rank):
        if round(scale * lp.multipliers[j]):
            add_term(gate, resub.divisors.signals[lp.basis[j]], 2 * round(scale * lp.multipliers[j]))
    add_term(gate, resub.task.target, -2 * scale)
    return True


@inner
def linearise(graph: Graph, resub: Resubstitution, signal: int) -> bool:
    """Give a signal a tight gate over its divisors, if one is found."""
    state, gate, settings = graph.state, graph.state.gate, resub.settings
    if not choose_divisors(graph, resub.divisors, signal, 0, settings.divisors, settings.noise):
        return False
    log, equation = state.log, find_relation(graph, resub, signal, 1)
    if not equation:
        return False
    gate.count, gate.threshold = 0, graph.signals[equation].threshold // 2 + 1
    for e in fanin_edges(graph, equation):
        if graph.edges[e].fanin != signal:
            add_term(gate, graph.edges[e].fanin, graph.edges[e].weight // 2)
    state.log, state.signals = log, equation
    edges = _KNOWN_GROWTH * settings.window
    if not proposal_fits(state) or rewrite(resub.solver, graph, signal, edges, settings.conflicts) != REFUTED:
        return False
    lower_fanins(graph, signal)
    return True


@kernel
def relate_all(graph: Graph, done: int, resub: Resubstitution, order: Int64Array, equations: Int64Array) -> int:
    """Note in `equations` each signal's equation over signals of lower rank, where one is found."""
    while done < len(order) and not should_pause(graph):
        signal = order[done]
        done += 1
        if choose_divisors(graph, resub.divisors, signal, 0, resub.settings.divisors, 0.0):
            equations[signal] = find_relation(graph, resub, signal, _MOST_SCALE)
    return done
