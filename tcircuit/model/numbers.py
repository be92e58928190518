"""A unit's numbers as they were typed or learned. They are only ever shown: its integers decide everything."""

from collections.abc import Mapping
from fractions import Fraction
from math import gcd
from typing import NamedTuple

Exact = int | Fraction
_MOST_TRIED = 8  # sources of a unit that is compared row by row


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
        """Whether the unit with these integers is shown to be the same function: as a multiple, or row by row."""
        own = {source: weight * (1 + (source in self.bipolar)) for source, weight in self.weights.items() if weight}
        bias = self.bias - sum(self.weights.get(source, 0) for source in self.bipolar)  # `own` and this are for bits
        if not own.keys() <= weights.keys():
            return False
        top, bottom = next(((own.get(source, 0), weight) for source, weight in weights.items() if weight), (0, 0))
        if top * bottom > 0 and all(own.get(source, 0) * bottom == weight * top for source, weight in weights.items()):
            step = gcd(*weights.values())  # between the sums that the integers can have
            least = -bias * bottom // (top * step) + 1 if self.strict else -(bias * bottom // (top * step))
            if least == -(-threshold // step):
                return True
        read = [(own.get(source, 0), weight) for source, weight in weights.items() if weight or source in own]
        if len(read) > _MOST_TRIED:
            return False
        sums = [(bias, 0)]
        for exact, whole in read:
            sums += [(first + exact, second + whole) for first, second in sums]
        return all((first > 0 if self.strict else first >= 0) == (second >= threshold) for first, second in sums)
