"""Splits the adders that are too wide for the limit on fan-in: into three majorities, or into seven ANDs and ORs.

    carry = maj(a, b, c)        sum = maj(not carry, maj(a, b, not c), c)

In a half adder c is a constant.
"""

from collections.abc import Collection

import numpy as np

from tcircuit.model.circuit import FALSE, TRUE
from tcircuit.model.netlist import Inequality, Netlist, at_least
from tcircuit.synth.compact.core.editor import Context, Editor
from tcircuit.synth.compact.core.proposals import Proposals

MAJORITY_FANIN, SUM_FANIN = 3, 4
SPLIT_UNITS = 2  # the majorities that a sum becomes


def fanin_with_copies(weights: Collection[int], max_weight: int) -> int:
    return sum(-(-abs(weight) // max_weight) for weight in weights)


def is_sum(gate: Inequality) -> bool:
    """Whether a gate has the form of a full or a half adder's sum."""
    weights, threshold = gate
    sizes, needed = sorted(map(abs, weights.values())), threshold - sum(min(w, 0) for w in weights.values())
    return (sizes, needed) in (([1, 1, 1, 2], 3), ([1, 1, 2], 3), ([1, 1, 2], 2))


def splits_sums(context: Context) -> bool:
    return fanin_with_copies((1, 1, 1, 2), context.max_weight) > context.max_fanin


def split_adders(netlist: Netlist, context: Context) -> Netlist:
    if not splits_sums(context):
        return netlist
    gates = _Majorities(editor := Editor(netlist, context))
    for signal in np.flatnonzero(np.diff(netlist.starts) >= MAJORITY_FANIN).tolist():
        weights, threshold = gate = netlist.gate(signal)
        if fanin_with_copies(weights.values(), context.max_weight) <= context.max_fanin:
            continue
        literals = [2 * s + (weights[s] < 0) for s in sorted(weights, key=lambda s: (abs(weights[s]), s))]
        if is_sum(gate):
            *addends, no_carry = literals
            is_or = threshold - sum(min(weight, 0) for weight in weights.values()) == 2
            _split_sum(gates, netlist, 2 * signal, no_carry, *[*addends, int(is_or)][:3])
        elif len(weights) == MAJORITY_FANIN:
            gates.proposals.rewrite(signal, gates.narrowed(gate))
    gates.proposals.apply("splitting adders")
    return editor.finish()


class _Majorities:
    """Gates given as three literals. With FALSE as the last it is an AND, and with TRUE an OR."""

    def __init__(self, editor: Editor) -> None:
        self.proposals, self.is_binary = Proposals(editor), editor.context.max_fanin < MAJORITY_FANIN

    def define(self, *inputs: int) -> int:
        return 2 * self.proposals.define(self.narrowed(_majority(*inputs)))

    def rewrite(self, literal: int, *inputs: int) -> None:
        self.proposals.rewrite(literal >> 1, self.narrowed(_majority(*(other ^ literal & 1 for other in inputs))))

    def narrowed(self, gate: Inequality) -> Inequality:
        """At a fan-in of 2, a gate of three is expanded on its latest source: `without or (source and within)`."""
        weights, threshold = gate
        if not self.is_binary or len(weights) < MAJORITY_FANIN:
            return gate
        last = max(weights)
        rest = {source: weight for source, weight in weights.items() if source != last}
        within, without = (2 * self.proposals.define((rest, threshold - w)) for w in sorted([0, weights[last]])[::-1])
        return _majority(without, self.define(within, 2 * last + (weights[last] < 0), FALSE), TRUE)


def _split_sum(gates: _Majorities, netlist: Netlist, total: int, no_carry: int, a: int, b: int, c: int) -> None:
    plain = _majority(*(literal ^ 1 ^ no_carry & 1 for literal in (a, b, c)))
    if no_carry >> 1 <= netlist.inputs or netlist.gate(no_carry >> 1) != plain:
        # A carry that looks ahead is hard to prove the majority. This holds whatever it is, but is a layer deeper.
        gates.rewrite(total, no_carry, gates.define(a, b, no_carry), c)
    elif gates.is_binary and c > TRUE:
        half = gates.define(gates.define(a, b, TRUE), (both := gates.define(a, b, FALSE)) ^ 1, FALSE)
        gates.rewrite(total, gates.define(half, c, TRUE), (passed := gates.define(half, c, FALSE)) ^ 1, FALSE)
        gates.rewrite(no_carry ^ 1, both, passed, TRUE)
    else:
        gates.rewrite(total, no_carry, gates.define(a, b, c ^ 1), c)


def _majority(*literals: int) -> Inequality:
    return at_least(((literal, 1) for literal in literals), 2)
