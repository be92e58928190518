"""Gates in a normal form, so that two spellings of one gate are equal."""

from collections.abc import Mapping, Sequence
from math import gcd
from typing import NamedTuple

from tcircuit.model.circuit import FALSE, TRUE, Gate


class Form(NamedTuple):
    """True when the weights of the true `fanins` reach `threshold` or, with no weights, when their number is odd.

    Fanins are literals of different nodes. Weights are positive, and the heaviest comes first.
    """

    fanins: tuple[int, ...]
    weights: tuple[int, ...] = ()
    threshold: int = 0

    @property
    def is_and(self) -> bool:
        return 0 < self.threshold == sum(self.weights)


Forms = Mapping[int, tuple[Form, int]]  # by node: its form, and 1 if the node is the form's negation


def normalise(
    kind: int, fanins: Sequence[int], numbers: tuple[Sequence[int], int] | None = None
) -> tuple[Form | None, int]:
    """A gate as a form and whether it is negated or, if it comes to no more than a literal, as None and that."""
    if kind == Gate.XOR:
        odd: set[int] = set()
        for literal in fanins:
            odd ^= {literal & ~1}
        odd.discard(FALSE)
        negated = sum(fanins) & 1
        return (Form(tuple(sorted(odd))), negated) if len(odd) > 1 else (None, sum(odd) ^ negated)
    if numbers:
        return _threshold(*positive(fanins, *numbers))
    is_or, negated = kind in (Gate.OR, Gate.NOR), int(kind in (Gate.OR, Gate.NAND, Gate.NOT))
    literals = {literal ^ is_or for literal in fanins} - {TRUE}
    if FALSE in literals or any(literal ^ 1 in literals for literal in literals):
        return None, FALSE ^ negated
    if len(literals) < 2:
        return None, min(literals, default=TRUE) ^ negated
    return Form(tuple(sorted(literals)), (1,) * len(literals), len(literals)), negated


def positive(literals: Sequence[int], weights: Sequence[int], threshold: int) -> tuple[dict[int, int], int]:
    """The same inequality with positive weights, by literal. No node is read twice, and no constant at all."""
    by_node: dict[int, int] = {}
    for literal, weight in zip(literals, weights, strict=True):
        by_node[literal >> 1] = by_node.get(literal >> 1, 0) + (-weight if literal & 1 else weight)
        threshold -= weight * (literal & 1)
    terms = {2 * node + (weight < 0): abs(weight) for node, weight in by_node.items() if node and weight}
    return terms, threshold + sum(weight for literal, weight in terms.items() if literal & 1)


def _threshold(terms: dict[int, int], threshold: int) -> tuple[Form | None, int]:
    """Of a gate and its negation, the form is the one that is nearer to an AND."""
    terms, threshold = _lowest_terms(terms, threshold)
    dual = sum(terms.values()) - threshold + 1  # the threshold of the negation, which reads the negated literals
    if threshold <= 0 or dual <= 0:
        return None, int(threshold <= 0)
    if len(terms) == 1:
        return None, min(terms)
    negated = int(threshold < dual or (threshold == dual and min(terms) & 1))
    veto = min(threshold, dual)  # false literals of this weight turn the form off, so none need weigh more
    capped = {literal ^ negated: weight if weight < veto else veto for literal, weight in terms.items()}
    terms, threshold = _lowest_terms(capped, sum(capped.values()) - veto + 1)
    order = sorted(sorted(terms), key=terms.__getitem__, reverse=True)
    return Form(tuple(order), tuple(map(terms.__getitem__, order)), threshold), negated


def _lowest_terms(terms: dict[int, int], threshold: int) -> tuple[dict[int, int], int]:
    if (divisor := gcd(*terms.values())) <= 1:
        return terms, threshold
    return {literal: weight // divisor for literal, weight in terms.items()}, -(-threshold // divisor)
