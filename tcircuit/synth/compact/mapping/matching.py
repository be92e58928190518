"""Boolean matching: whether a cut's table is a threshold function. Each table is solved once, made positive unate."""

import numpy as np

from tcircuit.solvers.arrays import INT64, Record, Records, array_field
from tcircuit.solvers.jit import inner
from tcircuit.synth.compact.core.edits import add_term
from tcircuit.synth.compact.core.graph import NONE, Graph, is_within_reach
from tcircuit.synth.compact.core.simplex import BIAS_COST, Simplex, separate, start
from tcircuit.synth.compact.mapping.cuts import LEAF_TABLES, LEAVES, Cut

MATCHES = 1 << 14  # a hash table, in which a new entry takes the place of what was there


class Match(Record):
    table = known = fits = threshold = total = INT64
    weights = array_field(np.int64, LEAVES)


@inner
def _falls(table: int, i: int) -> bool:
    """Whether raising leaf i ever lowers the function."""
    return bool(table & ~(table >> (1 << i)) & ~LEAF_TABLES[i])


@inner
def find_match(graph: Graph, lp: Simplex, matches: Records[Match], cut: Cut) -> int:
    """The place in `matches` of the cut's function, or NONE if no unit within the limits computes it."""
    table = cut.table
    for i in range(cut.size):
        if _falls(table, i):
            if _falls(~table, i):
                return NONE
            table = table >> (1 << i) & ~LEAF_TABLES[i] | (table & ~LEAF_TABLES[i]) << (1 << i)
    place = (table ^ table >> 27) * 0x2545F4914F6CDD1D >> 40 & MATCHES - 1
    match = matches[place]
    if not match.known or match.table != table:
        lp.inputs, lp.rows = cut.size, 1 << cut.size
        for row in range(lp.rows):
            lp.labels[row] = 2 * (table >> row & 1) - 1
            for i in range(cut.size):
                lp.values[i, row], lp.costs[i] = row >> i & 1, 1
        start(lp, BIAS_COST)
        match.table, match.known, match.fits = table, True, separate(lp, graph.state)
        match.threshold, match.total = lp.threshold, 0
        for i in range(cut.size):
            match.weights[i] = lp.weights[i]
            match.total += lp.weights[i]
        match.fits = match.fits and is_within_reach(graph.state, lp.threshold, match.total + 1 - lp.threshold)
    return place if match.fits else NONE


@inner
def propose_match(graph: Graph, match: Match, cut: Cut) -> None:
    gate = graph.state.gate
    gate.count, gate.threshold = 0, match.threshold
    for i in range(cut.size):
        negated = _falls(cut.table, i)
        add_term(gate, cut.leaves[i], -match.weights[i] if negated else match.weights[i])
        gate.threshold -= match.weights[i] if negated else 0
