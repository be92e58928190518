"""Finds signals that compare two words, whatever their gates and the polarity of their bits.

A comparison is the carry out of a sum. Its top column is the one pair of literals that decides it whenever they agree.
With that pair made to differ, the next column is found in the same way. That is a guess, which the solver then proves.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tcircuit.model.netlist import Netlist, at_least
from tcircuit.model.order import fanin_cone
from tcircuit.model.tables import Bits
from tcircuit.solvers.arrays import Int64Array
from tcircuit.synth.compact.arithmetic.cones import Roles, cone_netlist, dominance, fanins_of
from tcircuit.synth.compact.arithmetic.screening import LEAST_BITS, Peeling, screen, top_column
from tcircuit.synth.compact.core.editor import Context, Editor
from tcircuit.synth.compact.core.graph import WORDS
from tcircuit.synth.compact.core.proposals import Proposals

_MOST_BIAS = 0.42  # a signal that is nearer to a constant shows too little on the patterns
_ABSORBED = 0.75  # the share of the majorities that wide gates will take in, at the least
_MOST_FAILURES = 20  # for one guess at the operands: cones that pass the screen, and then have too few columns


class _Comparison(NamedTuple):
    signal: int
    carry: int  # the literal that decides a tie
    columns: list[list[int]]  # pairs of literals, lowest first


def ripple_comparisons(netlist: Netlist, context: Context) -> Netlist:
    """Each becomes a chain of majorities, in which `words` finds a sum of which only the last carry is read."""
    if not (found := list(_comparisons(editor := Editor(netlist, context)))):
        return netlist
    proposals = Proposals(editor)
    for signal, carry, columns in found:
        for column in columns:
            carry = 2 * proposals.define(at_least([(literal, 1) for literal in (*column, carry)], 2))
        proposals.guess(signal, at_least([(carry, 1)], 1))
    proposals.apply("finding comparisons")
    added, rippled = proposals.next - netlist.signals, editor.finish()
    # The old gates stay if others read them, as those of a subtraction do.
    return rippled if rippled.units - _ABSORBED * added < netlist.units else netlist


def _comparisons(editor: Editor) -> Iterator[_Comparison]:
    netlist, context, roles = editor.netlist, editor.context, Roles.of(editor.netlist)
    rows = editor.draw(_uniform(netlist.inputs, context))
    # The candidates are the narrow gates that are often 0 and often 1, and are no adder's sum or carry.
    is_open = abs(np.bitwise_count(rows.view(np.uint64)).mean(1) / 64 - 0.5) < _MOST_BIAS
    is_open &= (np.diff(netlist.starts) <= 3) & ~netlist.tight & ~roles.is_carry
    for is_leaf in _operands(netlist, roles):
        (sizes, passed), failures = screen(netlist, rows, is_leaf, is_open), 0
        for signal in reversed(passed):
            if not is_open[signal]:
                continue
            leaves, gates = _cone(netlist, signal, is_leaf)
            if len((found := _peeled(netlist, leaves, gates, context)).columns) >= LEAST_BITS:
                # The carry in may be a comparison too. So may a shared gate on the same bits, such as the opposite one.
                if not is_leaf[carry := found.carry >> 1]:
                    gates = sorted(set(gates).difference(_cone(netlist, carry, is_leaf)[1]))
                is_open[gates] &= (sizes[gates] == sizes[signal]) & (roles.uses[gates] > 1)
                is_open[signal] = False
                yield found
            elif (failures := failures + 1) > _MOST_FAILURES:
                break


def _operands(netlist: Netlist, roles: Roles) -> list[Bits]:
    """Guesses at the signals that are bits of a compared word, and not parts of the comparison.

    Two gates read the bits of a column as a pair, or else the bits reach the outputs by other ways too. What full
    adders or wider gates make or read is arithmetic already.
    """
    counts = np.diff(netlist.starts)
    added = (counts > 3) | (np.arange(netlist.signals) <= netlist.inputs)
    added[netlist.terms[np.repeat(netlist.tight & (counts > 3), counts), 0]] = True
    pairs = netlist.terms[np.repeat(counts == 2, counts), 0].reshape(-1, 2).T
    keys, repeats = np.unique(np.minimum(*pairs) * netlist.signals + np.maximum(*pairs), return_counts=True)
    paired = added | roles.is_addend
    paired[np.concatenate(np.divmod(keys[repeats > 1], netlist.signals))] = True
    escaping = added | (dominance(netlist, added)["above"][:-1] == netlist.signals)
    return list({guess.tobytes(): guess for guess in (paired, escaping, added)}.values())


def _cone(netlist: Netlist, signal: int, is_leaf: Bits) -> tuple[list[int], list[int]]:
    below = fanin_cone(fanins_of(netlist, signal), lambda s: () if is_leaf[s] else fanins_of(netlist, s))
    return sorted(s for s in below if is_leaf[s]), [*sorted(s for s in below if not is_leaf[s]), signal]


def _uniform(count: int, context: Context) -> Int64Array:
    return context.random.integers(-(1 << 63), 1 << 63, (count, WORDS))


def _peeled(netlist: Netlist, leaves: Sequence[int], gates: Sequence[int], context: Context) -> _Comparison:
    """The most columns of the last gate below which a constant, or some signal of its cone, is the carry in."""
    signals, cone = [0, *leaves, *gates], cone_netlist(netlist, leaves, gates)
    editor, supports, inputs = Editor(cone, context), cone.supports(), _uniform(len(leaves), context)
    peeling, taken, columns = Peeling.new(), 0, list[list[int]]()
    peeling["count"], peeling["leaves"][: len(leaves)] = len(leaves), range(1, len(leaves) + 1)
    best = _Comparison(gates[-1], 0, [])
    while True:
        rows = editor.draw(inputs)
        flips = rows[:, 0] ^ rows[-1, 0]
        alike = np.flatnonzero((flips == 0) | (flips == -1))
        alike = alike[(rows[alike] ^ rows[-1] == flips[alike, None]).all(1)]
        if carries := [k for k in alike.tolist() if not supports[k] & taken]:
            best = _Comparison(gates[-1], 2 * signals[carries[0]] + bool(flips[carries[0]]), columns[::-1])
        if not all(column := list(map(int, top_column(peeling, rows, len(rows) - 1)))):
            return best
        columns.append([2 * signals[literal >> 1] + (literal & 1) for literal in column])
        first, second = (literal >> 1 for literal in column)
        inputs[second - 1] = inputs[first - 1] ^ -((column[0] & 1) == (column[1] & 1))
        taken |= 1 << first | 1 << second
