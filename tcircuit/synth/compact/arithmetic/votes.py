"""Makes one unit of each signal that only compares the number of true literals with a constant.

`polling` suggests the unit. For the proof, the count is pushed forward through the linear relations of the adders
until it is a short sum of late signals, and a solver checks that the signal compares that sum. What that leaves
goes to `unary`.
"""

from collections import defaultdict
from fractions import Fraction
from math import lcm
from typing import NamedTuple

import numpy as np

from tcircuit.model.netlist import NETLIST_MAX_WEIGHT, Inequality, Netlist
from tcircuit.prove.checker.passes import Checker
from tcircuit.prove.checker.steps import REWRITE, Expansion, Proved, cases_step, encoded, sum_step
from tcircuit.synth.compact.arithmetic.polling import Poll
from tcircuit.synth.compact.arithmetic.unary import with_unary_votes
from tcircuit.synth.compact.arithmetic.view import RelationView, find_relations
from tcircuit.synth.compact.core.editor import Context, Editor
from tcircuit.synth.compact.core.proposals import Proposals
from tcircuit.synth.effort import FINDING_RELATIONS

Equation = dict[int, Fraction]  # a sum that is 0, by signal; the constant is under signal 0

# A counter leaves out the carries that are never 1, and only a large window shows that they are not.
_FAR_RELATIONS = FINDING_RELATIONS._replace(window=2000, conflicts=1000)
_MOST_TERMS = 64  # in the short sum
_MOST_WASTED = 200_000_000  # work on proofs that fail, each of which takes seconds


class _Comparison(NamedTuple):
    """A signal that is proved to compare the short sum, wherever that sum is within the count's range."""

    target: int
    scale: int  # the short sum is this multiple of the count, less a constant
    counts: dict[int, Inequality]  # the signals `vote`, `within` and `beyond`, each with its gate over the voters
    otherwise: int  # the signal that holds its value outside the range


def rebuild_votes(netlist: Netlist, context: Context) -> Netlist:
    """The netlist has its adders found."""
    poll = Poll(netlist, context)
    for settings in (FINDING_RELATIONS, _FAR_RELATIONS):
        if poll.votes and netlist.tight.any():
            editor = Editor(netlist, context)
            netlist = _with_votes(editor, find_relations(editor, settings, poll.patterns), poll.votes)
            poll = Poll(netlist, context)
    return with_unary_votes(netlist, poll.votes) if poll.votes else netlist


def _with_votes(editor: Editor, view: RelationView, guesses: dict[int, Inequality]) -> Netlist:
    comparisons, wasted = [], 0
    for signal in guesses:  # whose gates are about to change
        view.relations.pop(signal, None)
    # Latest first: the proof of a vote that reads another needs that one's gate as it was.
    for target in sorted(guesses, key=view.ranks.__getitem__, reverse=True):
        before = editor.graph.state["work"]
        if found := _compare_short_sum(editor, view, target, guesses[target]):
            comparisons.append(found)
        elif (wasted := wasted + editor.graph.state["work"] - before) > _MOST_WASTED:
            break
    checker = editor.close()
    inner = sorted(view.relations, key=view.ranks.__getitem__, reverse=True)
    expansions = [Expansion(signal, view.relations[signal][0]) for signal in inner]
    for comparison in comparisons:
        _compare_count(checker, comparison, expansions)
    return checker.result()


def _compare_short_sum(editor: Editor, view: RelationView, target: int, gate: Inequality) -> _Comparison | None:
    """The short sum may take values that no count has, so the target need agree with it only in the count's range."""
    votes, needed = gate
    if not (short := _pushed_forward(view, votes, target)):
        return None
    weights, constant, scale = short
    least = sum(min(weight, 0) for weight in votes.values())
    thresholds, proposals = (needed, least, least + len(votes) + 1), Proposals(editor)
    counts = {proposals.define((weights, scale * threshold - constant)): (votes, threshold) for threshold in thresholds}
    vote, within, beyond = counts
    otherwise = proposals.define(({target: 2, within: -1, beyond: 1}, 2))
    either = {vote: 1, within: 1, beyond: -1, otherwise: 3}, 2
    proposals.rewrite(target, either)
    proposals.apply("finding votes")
    return _Comparison(target, scale, counts, otherwise) if editor.gate(target) == either else None


def _compare_count(checker: Checker, comparison: _Comparison, expansions: list[Expansion]) -> None:
    """Put the count in the short sum's place. It is plainly within its range, so the target is the vote."""
    target, scale, counts, otherwise = comparison
    for signal, gate in counts.items():
        checker.check(sum_step(signal, gate, scale, expansions))
    vote, within, beyond = counts
    by_propagation = [0, 0, 5, within, beyond, otherwise, 0, target]
    checker.check([REWRITE, target, *encoded(({vote: 1}, 1)), *by_propagation, *by_propagation])
    checker.check(cases_step([vote, target], [Proved(target, counts[vote], False)]))


def _pushed_forward(view: RelationView, votes: dict[int, int], target: int) -> tuple[dict[int, int], int, int] | None:
    """A multiple of the count, over signals as late as Gaussian elimination makes them: terms, constant, multiplier."""
    waiting: defaultdict[int, list[Equation]] = defaultdict(list)  # equations, by their earliest signal

    def wait(equation: Equation) -> None:
        waiting[min(equation.keys() - {0}, key=view.ranks.__getitem__, default=0)].append(equation)

    for signal, (_, (terms, scale)) in view.relations.items():
        if view.ranks[signal] < view.ranks[target]:
            wait({min(m, default=0): Fraction(w, scale) for m, w in terms.items() if w} | {signal: Fraction(-1)})
    total = {signal: Fraction(weight) for signal, weight in votes.items()}
    for signal in np.argsort(view.ranks)[1:].tolist():
        if equations := sorted(waiting.pop(signal, ()), key=len):
            for equation in (total, *equations[1:]):
                _eliminate(equation, equations[0], signal)
            for equation in equations[1:]:
                wait(equation)
    scale = lcm(*(coefficient.denominator for coefficient in total.values()))
    constant = int(scale * total.pop(0, 0))
    weights = {signal: int(scale * coefficient) for signal, coefficient in total.items()}
    largest = max(map(abs, (constant, scale * len(votes), *weights.values())))
    is_short = len(weights) <= _MOST_TERMS and largest <= NETLIST_MAX_WEIGHT
    return (weights, constant, scale) if is_short and scale.bit_count() == 1 else None


def _eliminate(equation: Equation, pivot: Equation, signal: int) -> None:
    if multiple := equation.get(signal, 0) / pivot[signal]:
        for other, coefficient in pivot.items():
            equation[other] = equation.get(other, 0) - multiple * coefficient
            if not equation[other]:
                del equation[other]
