"""The loop of the rules that descend the squared error of the unthresholded sum, against targets of -1 and +1.

They train until the weights stop moving, and being right on every example is no reason to stop: what they
minimise is the error, which is why they can end wrong on a function that one unit computes.
"""

from abc import abstractmethod
from fractions import Fraction
from math import floor, log10

import numpy as np
from numpy.typing import NDArray

from tcircuit import progress
from tcircuit.learning.examples import Examples, Weights
from tcircuit.learning.rule import Outcome, Rule
from tcircuit.learning.settings import Settings

Floats = NDArray[np.float64]

_MOST_EPOCHS, _FEWEST_EPOCHS = 50_000, 20
_PATIENCE = 500_000  # updates, unless the user sets a number of epochs
_PLACES = 6
_STILL = 1e-11  # the largest change over an epoch that counts as none
HUGE = 1e30


class Descent(Rule):
    def __init__(self, settings: Settings, features: int) -> None:
        super().__init__(settings, features)
        self.vector: Floats = np.array(self.start, np.float64)
        self.places = _PLACES

    @property
    def weights(self) -> Weights:
        return tuple(rounded(weight, self.places) for weight in self.vector.tolist())

    @abstractmethod
    def move(self, direction: Floats, stable_rate: float) -> Floats:
        """The weights after one step along (d - sum)·x. The delta rule would be stable at `stable_rate`."""

    def is_spent(self) -> bool:
        if self.settings.max_epochs is not None:
            return self.epochs >= self.settings.max_epochs
        return self.epochs >= _MOST_EPOCHS or (self.updates >= _PATIENCE and self.epochs >= _FEWEST_EPOCHS)

    def fit(self, examples: Examples) -> Outcome:
        if not len(examples):
            return "converged"
        rows, targets, fire = examples.floats, examples.targets, self.settings.fire
        self.places = places_for(examples)
        # The total of the squared lengths bounds the largest curvature. One example at a time, a quarter of the
        # step that would fit it exactly keeps the weights near the least-squares solution.
        stable_rate = _round_down(1 / ((rows * rows).sum() or 1) if self.settings.batch else 1 / (4 * examples.longest))
        outcome: Outcome = "limit"
        with np.errstate(all="ignore"):
            while outcome == "limit" and not self.is_spent():
                before = self.vector
                (self._batch if self.settings.batch else self._incremental)(examples, stable_rate)
                if not abs(self.vector).max() < HUGE:
                    self.vector = before
                    return "diverged"
                sums = rows @ self.vector
                mistakes = int(((sums > 0 if fire == "gt" else sums >= 0) != (targets > 0)).sum())
                self.end_epoch(mistakes, float(((targets - sums) ** 2).mean()))
                if abs(self.vector - before).max() < _STILL * 10.0 ** (_PLACES - self.places):
                    outcome = "settled"
                elif examples.sampled and not mistakes and not len(examples.wrong(self.weights, fire)):
                    break  # the minimum over a few counterexamples means nothing: ask for the next
                if self.epochs % 2048 == 0 or len(examples) > 1024:
                    progress.advance("training", self.epochs, self.settings.max_epochs or 0)
        return outcome if len(examples.wrong(self.weights, fire)) else "converged"

    def _incremental(self, examples: Examples, stable_rate: float) -> None:
        rows, targets = examples.floats, examples.targets.tolist()
        for k in self.order(len(examples)).tolist():
            total = float(rows[k] @ self.vector)
            self.vector = self.move((targets[k] - total) * rows[k], stable_rate)
            self.updates += 1
            if self.is_tracing and abs(self.vector).max() < HUGE:
                self.record(examples, k, rounded(total, self.places), True)

    def _batch(self, examples: Examples, stable_rate: float) -> None:
        sums = examples.floats @ self.vector
        moved = self.move((examples.targets - sums) @ examples.floats, stable_rate)
        self.updates += 1
        for k in range(len(examples) if self.is_tracing and abs(moved).max() < HUGE else 0):
            if is_last := k == len(examples) - 1:
                self.vector = moved
            self.record(examples, k, rounded(sums[k], self.places), is_last)
        self.vector = moved


def rounded(number: float, places: int = _PLACES) -> Fraction:
    return Fraction(f"{number:.{places}f}")


def places_for(examples: Examples) -> int:
    """Large inputs have small weights, which need more decimal places."""
    return _PLACES + floor(log10(abs(examples.floats).max(initial=1)))


def _round_down(rate: float | Fraction) -> float:
    """The nearest of ..., 0.01, 0.02, 0.05, 0.1, ... below, so that a trace can be followed by hand."""
    power = 10.0 ** floor(log10(rate))
    return next(digit * power for digit in (5, 2, 1, 0.5) if digit * power <= rate * (1 + 1e-9))
