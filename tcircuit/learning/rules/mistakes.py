"""The loop of the rules that change their weights only after a mistake.

Such a rule's weights are a function of `tally`, the sum of d·x over its mistakes. If the tally comes round again,
the mistakes in between add up to zero: true and false examples with equal sums, which no weights can separate.
"""

from abc import abstractmethod
from array import array
from collections import Counter
from fractions import Fraction
from math import gcd
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from tcircuit import progress
from tcircuit.learning.examples import Examples, Weights, Whole, largest, narrow
from tcircuit.learning.rule import Outcome, Rule
from tcircuit.learning.settings import Settings
from tcircuit.units.witness import Witness

_CELLS_AT_ONCE = 2048  # of the examples that are searched together for the next mistake
_MOST_REMEMBERED = 1 << 19  # updates among which a cycle is looked for


class DivergenceError(ArithmeticError):
    """The weights have grown past any use."""


class MistakeDriven(Rule):
    patience: ClassVar[int] = 200_000  # mistakes, unless the user sets a number of epochs

    def __init__(self, settings: Settings, features: int) -> None:
        super().__init__(settings, features)
        self.tally: Whole = np.zeros(features + 1, np.int64)
        self.numerators: Whole = np.zeros(features + 1, np.int64)
        self.denominator = 1
        self.corrected = 0  # mistakes, of which a batch makes one update

    @property
    def weights(self) -> Weights:
        return tuple(Fraction(n, self.denominator) for n in self.numerators.tolist())

    @abstractmethod
    def prepare(self, examples: Examples) -> None:
        """Called before training on these examples. It must leave `numerators` and `denominator` set."""

    @abstractmethod
    def reweigh(self) -> None:
        """Bring `numerators` up to date with the tally, in a type in which no weighted sum overflows."""

    def hurry(self, examples: Examples, order: NDArray[np.intp]) -> bool:
        """Run some whole epochs by faster means, if there are any. Returns whether the last one had no mistake."""
        return False

    def is_spent(self) -> bool:
        most = self.settings.max_epochs
        return self.corrected >= self.patience if most is None else self.epochs >= most

    def follow(self, stream: Examples) -> Outcome:
        self.tally, log = narrow(self.tally, largest(stream.matrix) << 40), array("i")
        self.prepare(stream)
        self.is_streaming = True
        try:
            self._one_by_one(stream, np.arange(len(stream)), log)
        except DivergenceError:
            return "diverged"
        finally:
            self.streamed, self.is_streaming = [k + 1 for k in log], False
        return "converged"

    def fit(self, examples: Examples) -> Outcome:
        self.tally = narrow(self.tally, largest(examples.matrix) << 40)
        self.prepare(examples)
        log = array("i")  # the examples that were mistaken, in turn
        seen = {tuple(self.tally.tolist()): 0}  # tallies between epochs, and the length of the log by then
        order = self.order(len(examples))
        while not self.is_spent():
            before = self.corrected
            try:
                (self._together if self.settings.batch else self._one_by_one)(examples, order, log)
            except DivergenceError:
                return "diverged"
            self.end_epoch(self.corrected - before)
            if self.corrected == before or self.hurry(examples, order):
                return "converged"
            if examples.sampled:  # a sample is shuffled only when it grows, and cannot cycle
                del log[:]
                continue
            made = len(log)
            if made < _MOST_REMEMBERED and (since := seen.setdefault(tuple(self.tally.tolist()), made)) < made:
                self.witness = self._witness(examples, np.bincount(log[since:], minlength=len(examples)))
                return "cycle"
            del log[_MOST_REMEMBERED:]
            order = self.order(len(examples))
            if self.epochs % 2048 == 0 or len(examples) > 1024:
                progress.advance("training", self.epochs, self.settings.max_epochs or 0)
        return "limit"

    def least(self, examples: Examples) -> Whole:
        return examples.least(self.settings.fire, self.settings.band, self.denominator * examples.scale)

    def _together(self, examples: Examples, order: NDArray[np.intp], log: "array[int]") -> None:
        """Every example is judged by the weights with which the epoch began."""
        margins = examples.signed @ self.numerators
        wrong = np.flatnonzero(margins < self.least(examples)).tolist()
        for k in order[:-1].tolist() if self.settings.trace else ():
            if self.is_tracing:
                self._record(examples, k, margins[k], False)
        self.tally += examples.signed[wrong].sum(0)
        self.reweigh()
        self.updates, self.corrected = self.updates + bool(wrong), self.corrected + len(wrong)
        log.extend(wrong)
        if self.is_tracing and len(order):
            self._record(examples, int(order[-1]), margins[order[-1]], bool(wrong))

    def _one_by_one(self, examples: Examples, order: NDArray[np.intp], log: "array[int]") -> None:
        signed, least = examples.signed, self.least(examples)
        if self.settings.order != "table":
            signed, least = signed[order], least[order]
        stride, at = max(8, _CELLS_AT_ONCE // len(self.tally)), 0
        while at < len(order):
            is_tracing = self.is_tracing
            stop = at + (1 if is_tracing and self.settings.trace else stride)
            margins = signed[at:stop] @ self.numerators
            wrong = margins < least[at:stop]
            first = int(wrong.argmax())
            if is_mistake := bool(wrong[first]):
                self.tally += signed[at + first]
                self.reweigh()
                self.updates, self.corrected = self.updates + 1, self.corrected + 1
                log.append(order[at + first])
                stop = at + first + 1
            if is_tracing:
                self._record(examples, int(order[at + first]), margins[first], is_mistake)
            at = stop

    def _record(self, examples: Examples, k: int, margin: int, changed: bool) -> None:
        total = Fraction(int(margin) * int(examples.targets[k]), self.denominator * examples.scale)
        self.record(examples, k, total, changed)

    def _witness(self, examples: Examples, times: NDArray[np.intp]) -> Witness | None:
        """With no bias, the mistakes may all be on examples that a sum of 0 gets right, which proves nothing."""
        if not self.least(examples)[times > 0].any():
            return None
        times = times // gcd(*times.tolist())
        sides: dict[int, Counter[str]] = {1: Counter(), -1: Counter()}
        for k in np.flatnonzero(times).tolist():
            sides[int(examples.targets[k])][examples.name(k)] += int(times[k])
        return Witness.of_counts(sides[1], sides[-1])
