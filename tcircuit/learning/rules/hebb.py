"""Hebb's rule as Fausett gives it: each example is shown once, and w += rate·t·x whether the unit was right or not.

The target t is taken as it is written. So a target of 0 teaches nothing, which is the textbook's case for -1 and +1.
"""

from fractions import Fraction

from tcircuit.learning.examples import Examples, Weights, whole
from tcircuit.learning.rule import Outcome, Rule
from tcircuit.learning.settings import Settings


class Hebb(Rule):
    is_exact = True

    def __init__(self, settings: Settings, features: int) -> None:
        super().__init__(settings, features)
        self._numerators, self._denominator = whole(self.start)

    @property
    def weights(self) -> Weights:
        return tuple(Fraction(n, self._denominator) for n in self._numerators)

    def fit(self, examples: Examples) -> Outcome:
        numerators, self._denominator = whole([Fraction(self.settings.rate or 1) / examples.scale, *self.weights])
        step, self._numerators = numerators[0], numerators[1:]
        has_bipolar_target = self.settings.bipolar or examples.has_bipolar_target
        for k in self.order(len(examples)).tolist():
            row, target = examples.matrix[k].astype(object), int(examples.targets[k])
            total = row @ self._numerators
            if changed := target > 0 or has_bipolar_target:
                self._numerators = self._numerators + step * target * row
                self.updates += 1
            if self.is_tracing:
                self.record(examples, k, Fraction(total, self._denominator * examples.scale), changed)
        self.end_epoch(wrong := len(self.wrong(examples, self.weights)))
        return "settled" if wrong else "converged"
