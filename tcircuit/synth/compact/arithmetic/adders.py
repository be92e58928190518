"""Finds full adders and XORs among two-input gates, and gives each a carry unit and a tight sum.

    carry = [a + b + c >= 2]        sum = [a + b + c - 2·carry >= 1]

Any of the signals may be inverted. A lone XOR is a half adder whose carry nothing else reads.
"""

import numpy as np

from tcircuit.model.netlist import Inequality, Netlist
from tcircuit.solvers.arrays import Int64Array, Matrix
from tcircuit.solvers.jit import kernel
from tcircuit.synth.compact.arithmetic.carries import ripple_carries
from tcircuit.synth.compact.arithmetic.columns import Columns, Matches, carry_gate
from tcircuit.synth.compact.core.editor import Context, Editor
from tcircuit.synth.compact.core.proposals import Proposals

_ADDER_NEED = 4  # an adder's use of a signal counts as so many gates', so that adders chain
_AND = 0x88  # its table


def find_adders(netlist: Netlist, context: Context) -> Netlist:
    columns = Columns(editor := Editor(netlist, context))
    if (rippled := ripple_carries(columns, context)) is not netlist:
        columns = Columns(editor := Editor(netlist := rippled, context))
    lone, proposals = _lone_carries(columns), Proposals(editor)
    sums, needed = _choose_sums(columns, lone)
    for signal, table, leaves, _ in _rows(lone.where(needed[lone.signals] > 0)):
        if (gate := carry_gate(table, leaves)) != netlist.gate(signal):
            proposals.rewrite(signal, gate)
    usable = columns.carries.where(~np.isin(columns.carries.signals, sums.signals))
    usable = _best_of_each(usable, usable.columns, needed[usable.signals] * netlist.signals - usable.signals)
    carries, adders = {column: (signal, table) for signal, table, _, column in _rows(usable)}, {}
    for signal, parity, leaves, column in reversed(_rows(sums)):
        if column not in adders:
            carry, table = carries.get(column, (0, _AND))
            gate = carry_gate(table, leaves)
            if not carry:
                carry = proposals.define(gate)
            elif gate != netlist.gate(carry):
                proposals.rewrite(carry, gate)
            adders[column] = carry, gate
        proposals.rewrite(signal, sum_gate(*adders[column], parity & 1), tight=True)
    proposals.apply("finding adders")
    return editor.finish()


def _rows(matches: Matches) -> list[tuple[int, int, list[int], int]]:
    return list(zip(*(field.tolist() for field in matches), strict=True))


def _best_of_each(matches: Matches, groups: Int64Array, merits: Int64Array) -> Matches:
    """In the order of the groups."""
    order = np.lexsort((-merits, groups))
    return matches.where(order[np.unique(groups[order], return_index=True)[1]])


def _lone_carries(columns: Columns) -> Matches:
    """Majorities that have no sum, and mostly read adders or are themselves written as an XOR."""
    xors, carries = (
        set(columns.parities.signals.tolist()),
        set(columns.carries.signals[columns.carries.is_triple].tolist()),
    )
    lone, chosen = columns.lone.where(np.argsort(columns.lone.signals, kind="stable")), []
    for k, (signal, _, leaves, _) in enumerate(_rows(lone)):
        if signal not in carries and (signal in xors or sum(leaf in xors or leaf in carries for leaf in leaves) > 1):
            chosen.append(k)
            carries.add(signal)
    return lone.where(np.array(chosen, np.int64))


def _choose_sums(columns: Columns, lone: Matches) -> tuple[Matches, Int64Array]:
    """From the outputs back: the signals that become adders' sums, and how much each signal is then needed."""
    netlist, parities = columns.netlist, columns.parities
    full = columns.carries.where(columns.carries.is_triple)
    is_majority = np.isin(parities.signals, np.append(full.signals, lone.signals))
    sums = parities.where((columns.has_carry | ~parities.is_triple) & ~is_majority)
    sums, leaves = _best_of_each(sums, sums.signals, sums.columns), np.zeros((netlist.signals, 3), np.int64)
    for chosen in (lone, _best_of_each(full, full.signals, full.columns), sums):
        leaves[chosen.signals] = chosen.leaves
    needed = np.bincount(netlist.outputs >> 1, minlength=netlist.signals)
    _count_needs(netlist.starts, netlist.terms, leaves, needed)
    return sums.where(needed[sums.signals] > 0), needed


@kernel
def _count_needs(starts: Int64Array, terms: Matrix[Int64Array], leaves: Matrix[Int64Array], needed: Int64Array) -> None:
    """A signal reads its `leaves`, if it has any, in place of its fanins."""
    for signal in range(len(needed) - 1, 0, -1):
        if needed[signal] and leaves[signal, 0]:
            for k in range(3):
                needed[leaves[signal, k]] += _ADDER_NEED
        elif needed[signal]:
            for t in range(starts[signal], starts[signal + 1]):
                needed[terms[t, 0]] += 1


def sum_gate(carry: int, gate: Inequality, inverted: int) -> Inequality:
    """The tight gate for the parity of a carry's fanins, or its negation."""
    weights, threshold = gate
    if threshold % 2 == inverted:
        return {**weights, carry: -2}, threshold - 1
    return {**{fanin: -weight for fanin, weight in weights.items()}, carry: 2}, 2 - threshold
