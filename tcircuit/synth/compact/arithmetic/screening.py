"""The kernels that look for the top columns of a comparison in a signal's patterns, packed as `rows[signal, word]`."""

import numpy as np

from tcircuit.model.netlist import Netlist
from tcircuit.model.tables import Bits
from tcircuit.solvers.arrays import INT64, Int64Array, Matrix, Record, Records, array_field
from tcircuit.solvers.jit import inner, kernel
from tcircuit.synth.compact.core.simulation import count_ones

LEAST_BITS, _MOST_BITS = 6, 256  # shorter ones are left to resubstitution, and longer ones are slow to prove
_MOST_LEAVES = 2 * _MOST_BITS + 1
_GATES_PER_LEAF, _LEVELS_PER_LEAF = 12, 2  # in the cone of a comparison, at the most
_WORK, _WORK_PER_SIGNAL = 20_000_000, 200  # gates and leaves that a screen may visit
_SCREENED_COLUMNS = 3  # each leaves half of the patterns to the next
_RIVALS = 4  # for the top column: the leaves that correlate best with the signal
_WORDS = 8  # of each row that are read


class Peeling(Record):
    count = INT64
    leaves = strengths = array_field(np.int64, _MOST_LEAVES)  # that are in no column yet, and their covariances
    ties = array_field(np.int64, _WORDS)  # the patterns that the columns so far do not decide
    rivals = array_field(np.int64, _RIVALS)  # literals


class _Node(Record):
    is_leaf = is_open = has_passed = is_too_large = INT64
    size = level = INT64  # its leaves, if it was screened, and its longest path from one
    mark = stack = INT64  # the signal whose cone held it last; node k holds entry k of a stack


def screen(netlist: Netlist, rows: Int64Array, is_leaf: Bits, is_open: Bits) -> tuple[Int64Array, list[int]]:
    """How many leaves each open signal has, and those of them that look like comparisons."""
    nodes = _Node.zeros(netlist.signals)
    nodes["is_leaf"][:], nodes["is_open"][:] = is_leaf, is_open
    _screen(netlist.starts, netlist.terms, rows, nodes, Peeling.new())
    return nodes["size"], np.flatnonzero(nodes["has_passed"]).tolist()


@kernel
def _screen(
    starts: Int64Array, terms: Matrix[Int64Array], rows: Matrix[Int64Array], nodes: Records[_Node], peeling: Peeling
) -> None:
    work = _WORK + _WORK_PER_SIGNAL * len(nodes)
    for signal in range(len(nodes)):
        node = nodes[signal]
        for t in range(starts[signal], starts[signal + 1]):
            if not nodes[terms[t, 0]].is_leaf:
                node.level = max(node.level, nodes[terms[t, 0]].level + 1)
                node.is_too_large |= nodes[terms[t, 0]].is_too_large
        if node.is_open and not node.is_too_large and work > 0:
            gates = _collect_leaves(starts, terms, nodes, peeling, signal)
            node.size, work = peeling.count, work - gates - peeling.count
            node.is_too_large |= node.level >= _LEVELS_PER_LEAF * node.size
            if not node.is_too_large and node.size >= 2 * LEAST_BITS and gates <= _GATES_PER_LEAF * node.size:
                node.has_passed = _looks_like_one(peeling, rows, signal)


@inner
def _collect_leaves(
    starts: Int64Array, terms: Matrix[Int64Array], nodes: Records[_Node], peeling: Peeling, root: int
) -> int:
    """Returns the number of gates above them."""
    peeling.count, nodes[0].stack, depth, gates = 0, root, 1, 0
    while depth:
        depth, gates = depth - 1, gates + 1
        signal = nodes[depth].stack
        for t in range(starts[signal], starts[signal + 1]):
            fanin = terms[t, 0]
            if nodes[fanin].mark == root:
                continue
            nodes[fanin].mark = root
            if peeling.count == _MOST_LEAVES or gates > _GATES_PER_LEAF * _MOST_LEAVES:
                nodes[root].is_too_large = 1
                return gates
            if nodes[fanin].is_leaf:
                peeling.leaves[peeling.count] = fanin
                peeling.count += 1
            else:
                nodes[depth].stack, depth = fanin, depth + 1
    return gates


@inner
def _looks_like_one(peeling: Peeling, rows: Matrix[Int64Array], signal: int) -> bool:
    _tie_all(peeling)
    columns = 0
    while columns < _SCREENED_COLUMNS and _peel(peeling, rows, signal)[0]:
        columns += 1
    return columns == _SCREENED_COLUMNS


@kernel
def top_column(peeling: Peeling, rows: Matrix[Int64Array], signal: int) -> tuple[int, int]:
    """Two literals of the leaves that never both differ from the signal, which are taken off the list. Else zeros."""
    _tie_all(peeling)
    return _peel(peeling, rows, signal)


@inner
def _tie_all(peeling: Peeling) -> None:
    for k in range(_WORDS):
        peeling.ties[k] = -1


@inner
def _peel(peeling: Peeling, rows: Matrix[Int64Array], signal: int) -> tuple[int, int]:
    """The top column among the ties."""
    count = _choose_rivals(peeling, rows, signal)
    for i in range(count):
        for j in range(i + 1, count):
            first, second = peeling.rivals[i], peeling.rivals[j]
            if _is_column(peeling, rows, signal, first, second):
                for k in range(_WORDS):
                    peeling.ties[k] &= _word(rows, first, k) ^ _word(rows, second, k)
                kept = 0
                for k in range(peeling.count):
                    peeling.leaves[kept] = leaf = peeling.leaves[k]
                    kept += leaf != first >> 1 and leaf != second >> 1
                peeling.count = kept
                return first, second
    return 0, 0


@inner
def _choose_rivals(peeling: Peeling, rows: Matrix[Int64Array], signal: int) -> int:
    """Plain agreement would not do: two unrelated signals agree on most patterns if both are mostly 0."""
    ties = true = 0
    for k in range(_WORDS):
        ties, true = ties + count_ones(peeling.ties[k]), true + count_ones(peeling.ties[k] & rows[signal, k])
    for i in range(peeling.count):
        ones = both = 0
        for k in range(_WORDS):
            bits = rows[peeling.leaves[i], k] & peeling.ties[k]
            ones, both = ones + count_ones(bits), both + count_ones(bits & rows[signal, k])
        peeling.strengths[i] = ties * both - true * ones
    for count in range(_RIVALS):
        best = 0
        for i in range(peeling.count):
            best = i if abs(peeling.strengths[i]) > abs(peeling.strengths[best]) else best
        if not peeling.count or not peeling.strengths[best]:
            return count
        peeling.rivals[count], peeling.strengths[best] = 2 * peeling.leaves[best] + (peeling.strengths[best] < 0), 0
    return _RIVALS


@inner
def _is_column(peeling: Peeling, rows: Matrix[Int64Array], signal: int, first: int, second: int) -> bool:
    """Whether each literal differs from the signal on some ties, but never both."""
    firsts = seconds = both = 0
    for k in range(_WORDS):
        a = (_word(rows, first, k) ^ rows[signal, k]) & peeling.ties[k]
        b = (_word(rows, second, k) ^ rows[signal, k]) & peeling.ties[k]
        firsts, seconds, both = firsts | a, seconds | b, both | a & b
    return firsts != 0 and seconds != 0 and both == 0


@inner
def _word(rows: Matrix[Int64Array], literal: int, k: int) -> int:
    word: int = rows[literal >> 1, k] ^ -(literal & 1)
    return word
