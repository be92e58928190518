"""Takes a decision on a selected word for both words, and then selects the answer: Shannon's expansion on the select.

Two multiplexers in a row take three units if nothing else reads the first, and else four. So where only a comparison
reads it, as in the maximum of several words, a second comparison saves a unit for each bit.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tcircuit.model.netlist import Netlist, all_of
from tcircuit.synth.compact.aig.ands import find_multiplexers, operands_of
from tcircuit.synth.compact.aig.sweep import sweep
from tcircuit.synth.compact.core.editor import Context, Editor
from tcircuit.synth.compact.core.proposals import Proposals

_FEWEST_BITS, _GATES_PER_BIT, _MOST_ANSWERS = 4, 16, 4  # of a word, of a decision, and the signals that leave that
_MOST_EXPANSIONS, _MOST_SELECTS = 4, 16  # the latter are tried for each, and take a pass over the graph


class _Decision(NamedTuple):
    select: int
    word: list[int]  # its multiplexers
    gates: list[int]


def speculate(aig: Netlist, context: Context) -> Netlist | None:
    """None if there is no such decision."""
    result = None
    for _ in range(_MOST_EXPANSIONS):
        if not (decision := next(_decisions(aig), None)):
            break
        result = aig = _expanded(aig, decision, context)
    return result


def _decisions(aig: Netlist) -> Iterator[_Decision]:
    """For each word that is selected again, the other gates that depend on it, up to the next multiplexers."""
    operands = operands_of(aig)
    (multiplexers, selects), sources = find_multiplexers(operands), operands >> 1
    halves, selects = sources[multiplexers], selects >> 1
    data = sources[halves][sources[halves] != selects[:, None, None]]
    others = np.setdiff1d(np.flatnonzero(sources[:, 0]), np.append(halves, multiplexers))
    signals, counts = np.unique(selects[np.isin(multiplexers, data)], return_counts=True)
    for select in signals[counts >= _FEWEST_BITS][:_MOST_SELECTS].tolist():
        word = multiplexers[selects == select].tolist()
        inside = set(word)
        for signal, (a, b) in zip(others.tolist(), sources[others].tolist(), strict=True):
            if a in inside or b in inside:
                inside.add(signal)
        gates = sorted(inside.difference(word))
        is_outside = np.repeat(~np.isin(np.arange(aig.signals), gates), np.diff(aig.starts))
        answers = np.intersect1d(gates, np.append(aig.terms[is_outside, 0], aig.outputs >> 1))
        if len(answers) <= _MOST_ANSWERS and len(word) <= len(gates) <= _GATES_PER_BIT * len(word):
            yield _Decision(select, word, gates)


def _expanded(aig: Netlist, decision: _Decision, context: Context) -> Netlist:
    """Every gate becomes a multiplexer of its two cofactors, which is a small proof. Only the answers' stay in use."""
    editor, operands, select = Editor(aig, context), operands_of(aig).tolist(), decision.select
    proposals, cofactors = Proposals(editor), [dict[int, int](), {}]  # by the select's negation, and then by signal
    for signal in decision.word:
        for half in operands[signal]:
            phase, data = sorted(operands[half >> 1], key=lambda literal: literal >> 1 != select)
            cofactors[phase & 1][signal] = data ^ 1
    for signal in decision.gates:
        halves = []
        for inverted, known in enumerate(cofactors):
            known[signal] = 2 * proposals.define(all_of([known.get(k >> 1, k & ~1) ^ k & 1 for k in operands[signal]]))
            halves.append(2 * proposals.define(all_of([known[signal], 2 * select + inverted])) + 1)
        proposals.rewrite(signal, all_of([2 * proposals.define(all_of(halves)) + 1]))
    proposals.apply("expanding on a select")
    return sweep(editor.finish(), context, 0)
