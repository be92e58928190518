"""The numbers with which a network is shown, their firing rule and their spelling."""

from collections.abc import Iterable
from decimal import Context
from functools import cached_property
from typing import Literal

from tcircuit.model.network import Network, Unit
from tcircuit.model.numbers import Exact, Numbers
from tcircuit.units.describe import decimal, inequality, integers_of, places_of, words_of

Spelling = Literal["decimal", "fraction", "rounded"]
_MOST_PLACES, _MOST_DENOMINATOR, _ROUNDED_DIGITS = 12, 10_000, 5


def spelling_of(numbers: Iterable[Exact]) -> Spelling:
    """The one way to write all the numbers of a report: exact if that is short, and decimal if that is exact."""
    denominators = {number.denominator for number in numbers}
    if all(10**_MOST_PLACES % denominator == 0 for denominator in denominators):
        return "decimal"
    return "fraction" if max(denominators) <= _MOST_DENOMINATOR else "rounded"


def spell(number: Exact, spelling: Spelling = "decimal", signed: bool = False) -> str:
    """`signed` puts + before a positive number. One that has no decimal is a fraction, unless it is to be rounded."""
    if spelling == "rounded" and number.denominator > 1:
        context = Context(_ROUNDED_DIGITS)
        rounded = context.normalize(context.divide(number.numerator, number.denominator))
        text = f"{rounded:f}" if -7 < rounded.adjusted() < 12 else f"{rounded:e}"
    else:
        text = decimal(number) if spelling == "decimal" and places_of(number) is not None else str(number)
    return "+" * (signed and number > 0) + text


class Display:
    """A network under --show and --bipolar. One that was typed or learned for -1 and +1 is shown so in any case."""

    def __init__(self, network: Network, show: str = "bias", bipolar: bool = False) -> None:
        self.network, self.show = network, show
        own = [numbers for numbers in network.numbers.values() if numbers.weights]
        self.bipolar = bipolar or (bool(own) and all(len(n.bipolar) == len(n.weights) for n in own))

    def numbers(self, unit: Unit) -> Numbers:
        """As typed or learned, or else the integers."""
        return (self.network.numbers.get(unit.name) or integers_of(unit, self.show)).for_signals(self.bipolar)

    @cached_property
    def spelling(self) -> Spelling:
        own = (numbers.for_signals(self.bipolar) for numbers in self.network.numbers.values())
        return spelling_of(number for numbers in own for number in (numbers.bias, *numbers.weights.values()))

    def spell(self, number: Exact, signed: bool = False) -> str:
        return spell(number, self.spelling, signed)

    def level(self, unit: Unit) -> str:
        """The bias or the threshold, whichever is shown."""
        bias = self.numbers(unit).bias
        return self.spell(bias, signed=True) if self.show == "bias" else self.spell(-bias)

    def sign(self, unit: Unit) -> str:
        return ">" if self.numbers(unit).strict else ">="

    @cached_property
    def signs(self) -> frozenset[str]:
        """Where there are two, whatever shows a unit must show its sign."""
        return frozenset(map(self.sign, self.network.units))

    @cached_property
    def condition(self) -> str:
        """Completes "A unit fires when ...", in ASCII."""
        total, level = ("bias + weighted sum", "0") if self.show == "bias" else ("weighted sum", "threshold")
        if len(self.signs) > 1:
            return f"{total} > {level}, or >= {level}, as it is marked"
        return f"{total} {min(self.signs, default='>')} {level}"

    @property
    def rule(self) -> str:
        """How to read the numbers, typeset for a picture or a page."""
        rule = f"A unit fires when {self.condition.replace('>=', '≥')}."
        return rule + " Signals are −1 and +1." * self.bipolar + " Numbers are rounded." * (self.spelling == "rounded")

    def meaning(self, unit: Unit, show: str = "threshold") -> str:
        """What the unit computes: in words if there are any, and else such as `[0.4*p + 0.4*q > 0.7]`."""
        own = self.network.numbers.get(unit.name) or integers_of(unit, show)
        return words_of(unit) or inequality(own.for_signals(self.bipolar), spell=self.spell)
