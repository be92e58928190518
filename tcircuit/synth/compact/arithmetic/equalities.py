"""Rebuilds an AND of XNORs, at a unit for each, as comparisons of words: a == b is a >= b and not a > b."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from tcircuit.model.netlist import Netlist, all_of, at_least
from tcircuit.model.order import fanin_cone
from tcircuit.solvers.arrays import Int64Array
from tcircuit.synth.compact.aig.ands import operands_of
from tcircuit.synth.compact.arithmetic.cones import Roles
from tcircuit.synth.compact.core.editor import Context, Editor
from tcircuit.synth.compact.core.proposals import Proposals

_LEAST_PAIRS, _MOST_PAIRS = 3, 10  # in one comparison: fewer save nothing, and more are slow to prove

_Pair = tuple[int, int]  # of literals that are equal


def rebuild_equalities(netlist: Netlist, context: Context) -> Netlist:
    size = min(context.max_weight.bit_length(), context.max_fanin // 2, _MOST_PAIRS)
    uses, (signals, operands) = Roles.of(netlist).uses, _ands(netlist)
    tests = _tests(netlist, uses, signals, operands)
    if min(size, len(set(tests.values()))) < _LEAST_PAIRS:
        return netlist
    proposals = Proposals(editor := Editor(netlist, context))
    for root, literals in _wide_ands(netlist, uses, signals, operands, tests):
        factors_of = defaultdict(list)
        for literal in filter(tests.get, literals):
            factors_of[tests[literal]].append(literal)
        pairs = [pair for pair, factors in factors_of.items() if len(factors) > 1 or netlist.tight[factors[0] >> 1]]
        blocks = [pairs[start : start + size] for start in range(0, len(pairs) - _LEAST_PAIRS + 1, size)]
        blocks = [block for block in blocks if len({x >> 1 for pair in block for x in pair}) == 2 * len(block)]
        if not blocks:
            continue
        parts = [[literal for pair in block for literal in factors_of[pair]] for block in blocks]
        equals = [proposals.define(all_of(part)) for part in parts]
        factors = sorted(set(literals).difference(*parts)) + [2 * signal for signal in equals]
        for k in range(0, 2 * len(factors) - 4, 2):  # a tree of two-input gates, which the mapper can look through
            factors.append(2 * proposals.define(all_of(factors[k : k + 2])))
        proposals.rewrite(root, all_of(factors[-2:]))
        for signal, block in zip(equals, blocks, strict=True):
            terms = [(x, sign << k) for k, pair in enumerate(block) for x, sign in zip(pair, (1, -1), strict=True)]
            reaches, above = (proposals.define(at_least(terms, threshold)) for threshold in (0, 1))
            proposals.rewrite(signal, all_of([2 * reaches, 2 * above + 1]))
    proposals.apply("finding equalities")
    return editor.finish() if editor.graph.state["edits"] else netlist


def _ands(netlist: Netlist) -> tuple[Int64Array, Int64Array]:
    """The two-input ANDs, and their literals in order."""
    operands = operands_of(netlist)
    ands = np.flatnonzero(operands.any(1))
    return ands, np.sort(operands[ands])


def _tests(netlist: Netlist, uses: Int64Array, ands: Int64Array, operands: Int64Array) -> dict[int, _Pair]:
    """The literals that one AND alone reads, and that say of two others that they are equal, or say half of it.

    The first is a half adder's sum, where nothing else needs the adder. The second is a clause, `not (a and not b)`.
    """
    is_factor = np.zeros(2 * netlist.signals, np.bool_)
    is_factor[operands] = uses[operands >> 1] == 1
    clauses, (a, b) = 2 * ands[is_factor[2 * ands + 1]] + 1, operands[is_factor[2 * ands + 1]].T
    has_twin = np.isin(a << 32 | b, (a ^ 1) << 32 | b ^ 1)
    pairs = np.column_stack([a & ~1, b ^ 1 ^ a & 1])[has_twin]
    tests = {clause: (x, y) for clause, (x, y) in zip(clauses[has_twin].tolist(), pairs.tolist(), strict=True)}
    for literal in np.flatnonzero(is_factor & np.repeat(netlist.tight & (np.diff(netlist.starts) == 3), 2)).tolist():
        weights, threshold = netlist.gate(literal >> 1)
        x, y, carry = sorted(weights, key=lambda fanin: (abs(weights[fanin]), fanin))
        if [abs(weights[fanin]) for fanin in (x, y, carry)] == [1, 1, 2] and uses[carry] == 1:
            tests[literal] = 2 * x, 2 * y + ((threshold ^ literal) & 1)
    return tests


def _wide_ands(
    netlist: Netlist, uses: Int64Array, ands: Int64Array, operands: Int64Array, wanted: Iterable[int]
) -> Iterator[tuple[int, list[int]]]:
    """The root and the literals of each tree of two-input ANDs that shares nothing, and has a wanted literal."""
    rows, readers = np.full(2 * netlist.signals, -1), np.zeros(2 * netlist.signals, np.int64)  # by literal
    rows[2 * ands], readers[operands] = np.arange(len(ands)), 2 * ands[:, None]
    is_inner = (rows >= 0) & (readers > 0) & np.repeat(uses == 1, 2)
    above = fanin_cone(readers[list(wanted)].tolist(), lambda literal: [int(readers[literal])] * int(is_inner[literal]))
    for root in sorted((literal for literal in above if not is_inner[literal]), reverse=True):
        pending, literals = operands[rows[root]].tolist(), []
        while pending:
            if is_inner[literal := pending.pop()]:
                pending += operands[rows[literal]].tolist()
            else:
                literals.append(literal)
        if len({literal >> 1 for literal in literals}) == len(literals):
            yield root >> 1, literals
