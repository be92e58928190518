"""Rosenblatt's perceptron rule: on a mistake, w += rate·d·x, at once or at the end of the epoch. It is exact."""

import sys
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from tcircuit.learning.examples import Examples, largest, narrow, whole
from tcircuit.learning.rule import MOST_HISTORY
from tcircuit.learning.rules.margin import convergence_bound
from tcircuit.learning.rules.mistakes import MistakeDriven
from tcircuit.learning.settings import Settings

# Updates allowed on examples that are known to be separable, with the compiled loop and without it.
_PATIENCE_COMPILED, _PATIENCE_INTERPRETED = 4_000_000_000, 4_000_000
_WORTH_COMPILING = 50_000  # updates, which take about as long as loading a kernel does
_MOST_COMPILED_EXAMPLES = 4096
_REACH = 1 << 29  # half for where the compiled loop's sums start, half for how far they move in one call


class Perceptron(MistakeDriven):
    is_exact = True

    def __init__(self, settings: Settings, features: int) -> None:
        super().__init__(settings, features)
        self._rows, self._gram = np.zeros((0, features + 1), np.float32), np.zeros((0, 0), np.int32)

    @property
    def obeys_theorem(self) -> bool:
        """Whether the usual bound on updates holds."""
        return not (any(self.start) or self.settings.batch or self.settings.band)

    def prepare(self, examples: Examples) -> None:
        step = Fraction(self.settings.rate or 1) / examples.scale
        numerators, self.denominator = whole([step, *self.start])
        size = largest(examples.matrix)
        reach = (largest(numerators) * size << 40) * size * len(self.start)  # after more updates than can be made
        self._step, self._origin = int(numerators[0]), narrow(numerators[1:], reach)
        self.tally = narrow(self.tally, reach)
        self.reweigh()

        bound = None if examples.sampled else convergence_bound(examples)
        self.bound = bound if self.obeys_theorem else None
        self._is_separable = examples.sampled or bound is not None
        is_in_order = examples.sampled or self.settings.order == "table"
        is_small = len(examples) <= _MOST_COMPILED_EXAMPLES and size * size * len(self.start) < 1 << 16
        self._can_compile = self._is_separable and is_in_order and is_small and not self.settings.batch

    def reweigh(self) -> None:
        self.numerators = self._origin + self._step * self.tally

    def is_spent(self) -> bool:
        if self.settings.max_epochs is not None or not self._is_separable:
            return super().is_spent()
        return self.corrected >= (_PATIENCE_COMPILED if self._can_compile else _PATIENCE_INTERPRETED)

    def hurry(self, examples: Examples, order: NDArray[np.intp]) -> bool:
        """The very same updates, compiled. Small jobs never load the compiler."""
        is_worth_it = self.updates >= _WORTH_COMPILING or f"{__package__}.kernel" in sys.modules
        if not (self._can_compile and is_worth_it) or self.is_tracing:
            return False
        from tcircuit.learning.rules.kernel import run_epochs

        signed, least = examples.signed[order], self.least(examples)[order]
        gram = self._gram_of(signed.astype(np.float32))  # whose products are exact, as they are below 2^16
        while not self.is_spent():
            slack = (signed @ self.numerators - least) // self._step  # negative just where there is a mistake
            if largest(slack) > _REACH:
                self._can_compile = False
                break
            most = self.settings.max_epochs
            mistakes = np.empty(min(1 << 16, most - self.epochs if most else 1 << 16), np.int32)
            times = np.zeros(len(order), np.int64)
            epochs = run_epochs(gram, slack.astype(np.int32), times, mistakes, _REACH // largest(gram.diagonal()))
            self.tally += times @ signed
            self.reweigh()
            self.updates = self.corrected = self.updates + int(times.sum())
            self.mistakes += mistakes[: min(epochs, max(0, MOST_HISTORY - self.epochs))].tolist()
            self.epochs += epochs
            if not mistakes[epochs - 1]:
                return True
        return False

    def _gram_of(self, rows: NDArray[np.float32]) -> NDArray[np.int32]:
        """The dot product of each two rows. Counterexamples come two at a time, so most are known from last time."""
        known = len(self._rows) if np.array_equal(rows[: len(self._rows)], self._rows) else 0
        gram = np.empty((len(rows), len(rows)), np.int32)
        gram[:known, :known] = self._gram[:known, :known]
        gram[known:] = rows[known:] @ rows.T
        gram[:, known:] = gram[known:].T
        self._rows, self._gram = rows, gram
        return gram
