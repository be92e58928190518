"""The one way in which a report or a plot of learning writes its numbers."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from tcircuit.learning.result import Learning
from tcircuit.learning.rule import PLACES_SHOWN
from tcircuit.learning.training import RULES
from tcircuit.model.dataset import Dataset
from tcircuit.units.describe import decimal, places_of


class Spelling(NamedTuple):
    has_fractions: bool

    @classmethod
    def of(cls, results: Sequence[Learning]) -> "Spelling":
        """Decimals, as by hand, unless every number is exact and one such as 1/3 has no decimal."""
        numbers = []
        for result in results:
            if any(unit.training.places for unit in result.units):
                return cls(False)
            numbers += [number for unit in result.units for number in unit.training.shown]
            if RULES[result.settings.rule].is_exact:  # so its steps are made of these
                numbers += [Fraction(result.settings.rate or 1), result.settings.band or Fraction(0)]
                numbers += [number for unit in result.units for number in unit.training.start]
                numbers += [Fraction(1, result.source.denominator)] if isinstance(result.source, Dataset) else []
        return cls(any(places_of(number) is None for number in numbers))

    def __call__(self, number: Fraction, places: int | None = None) -> str:
        """A decimal is rounded only to `places`, or if it is endless. One too small for that keeps a digit or two."""
        if self.has_fractions:
            return str(number)
        if not places and places_of(number) is not None:
            return decimal(number)
        rounded = round(number, places or PLACES_SHOWN)
        if abs(number) >= 10**12 or (number and not rounded):
            return f"{Decimal(number.numerator) / number.denominator:.2g}"
        return decimal(rounded)
