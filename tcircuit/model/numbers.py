"""A unit's numbers as they were typed or learned. They are only ever shown: its integers decide everything."""

from collections.abc import Mapping
from fractions import Fraction
from math import gcd
from typing import NamedTuple

Exact = int | Fraction


class Numbers(NamedTuple):
    """The unit fires when bias + weighted sum is above 0 or, unless `strict`, is 0. Its threshold is -bias."""

    weights: Mapping[str, Exact]
    bias: Exact
    strict: bool = True
    bipolar: frozenset[str] = frozenset()  # the sources that are read as -1 and +1, and not as 0 and 1

    def for_signals(self, bipolar: bool) -> "Numbers":
        """The same function of one kind of signal. Where the sources were all of one kind, only the bias moves."""
        wanted = frozenset(self.weights if bipolar else ())
        if self.bipolar == wanted:
            return self
        # A bipolar signal is 2x - 1 for its bit x. The sum is then scaled so that the weights that moved come back.
        moved, scale = self.bipolar ^ wanted, 2 if bipolar else Fraction(1, 2)
        weights = {source: weight if source in moved else weight * scale for source, weight in self.weights.items()}
        shift = sum(self.weights[source] for source in moved)
        return Numbers(weights, 2 * self.bias + shift if bipolar else (self.bias - shift) * scale, self.strict, wanted)

    def matches(self, weights: Mapping[str, int], threshold: int) -> bool:
        """Whether these integers, on bits, are a positive multiple of the numbers and fire on the same sums."""
        own = {source: weight * (1 + (source in self.bipolar)) for source, weight in self.weights.items() if weight}
        if own.keys() != {source for source, weight in weights.items() if weight}:
            return False
        if not own:
            return (self.bias > 0 if self.strict else self.bias >= 0) == (threshold <= 0)
        first = next(iter(own))
        top, bottom = own[first], weights[first]
        if top * bottom < 0 or any(weight * bottom != weights[source] * top for source, weight in own.items()):
            return False
        step = gcd(*weights.values())  # between the sums that the integers can have
        level = (sum(self.weights.get(source, 0) for source in self.bipolar) - self.bias) * bottom
        least = level // (top * step) + 1 if self.strict else -(-level // (top * step))
        return least == -(-threshold // step)
