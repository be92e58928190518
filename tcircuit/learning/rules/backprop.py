"""Backpropagation of the squared error through logistic units, which are then read as threshold units.

Training ends when the thresholded network is right on every example. The logistic one is often right earlier,
while its hidden units still give values between 0 and 1 that a threshold would not keep.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from tcircuit import progress
from tcircuit.learning.examples import Examples, Weights
from tcircuit.learning.rule import Outcome, Rule
from tcircuit.learning.rules.descent import HUGE, Floats, rounded
from tcircuit.learning.settings import Settings

_PLACES = 4  # it stops just past a boundary, so it is judged on no more places than reports print
_MOST_EPOCHS, _FEWEST_EPOCHS = 20_000, 20
_PATIENCE = 300_000  # passes through a layer, unless the user sets a number of epochs
_CELLS_PER_PASS = 20_000  # products that cost about as much as one such pass of a single example
_RATE, _BATCH_RATE = 0.5, 8.0  # the second is shared among the examples; larger steps get stuck more often


class Backprop(Rule):
    """Signal 0 is the bias input, the features follow, and then the units. By default there is one unit.

    `wiring` gives the signals that each unit reads. Units are in order of their layers.
    """

    def __init__(self, settings: Settings, features: int, wiring: Sequence[Sequence[int]] | None = None) -> None:
        self.wiring = [[0, *sources] for sources in ([range(1, features + 1)] if wiring is None else wiring)]
        super().__init__(replace(settings, init=settings.init or "random"), len(self.wiring[0]) - 1)
        self.starts = [self.start, *(self.initial(len(sources) - 1) for sources in self.wiring[1:])]
        self._first = features + 1
        self._matrix = np.zeros((len(self.wiring), self._first + len(self.wiring)))
        self._mask = np.zeros_like(self._matrix)
        depths = [0] * self._first
        for unit, (sources, start) in enumerate(zip(self.wiring, self.starts, strict=True)):
            self._matrix[unit, sources], self._mask[unit, sources] = start, 1
            depths.append(1 + max(depths[source] for source in sources))
        runs = [list(units) for _, units in groupby(range(len(self.wiring)), lambda u: depths[self._first + u])]
        self._layers = [slice(units[0], units[-1] + 1) for units in runs]

    @property
    def weights(self) -> Weights:
        return self.weights_of(0)

    @property
    def is_tracing(self) -> bool:
        return len(self.wiring) == 1 and super().is_tracing

    def weights_of(self, unit: int) -> Weights:
        return tuple(rounded(weight, _PLACES) for weight in self._matrix[unit, self.wiring[unit]].tolist())

    def fit(self, examples: Examples) -> Outcome:
        return self.fit_network(examples, [0], examples.targets[:, None])

    def fit_network(self, examples: Examples, outputs: Sequence[int], targets: NDArray[np.int64]) -> Outcome:
        """Column j of `targets` is what unit `outputs[j]` should give: +1, -1, or 0 where either will do."""
        rows, count = examples.floats, len(examples)
        wanted = np.zeros((count, len(self.wiring)))
        for unit, column in zip(outputs, targets.T, strict=True):
            wanted[:, unit] = np.where(column, column, wanted[:, unit])
        cares, goals = abs(wanted), (wanted > 0).astype(np.float64)
        batch = self.settings.batch
        rate = float(self.settings.rate or (_BATCH_RATE / max(4, count) if batch else _RATE))
        passes = len(self._layers) * (1 if batch else count) + count * self._matrix.size // _CELLS_PER_PASS
        most = self.settings.max_epochs or max(_FEWEST_EPOCHS, min(_MOST_EPOCHS, _PATIENCE // max(1, passes)))
        while self.epochs < most:
            for chosen in [np.arange(count)] if batch else self.order(count)[:, None]:
                sums = rows[chosen] @ self._matrix[0, : self._first] if self.is_tracing else ()
                moved = self._matrix + rate * self._gradient(rows[chosen], goals[chosen], cares[chosen])
                if not abs(moved).max() < HUGE:
                    return "diverged"
                self.updates += 1
                for k, total in zip(chosen.tolist(), sums, strict=False):
                    if is_last := k == int(chosen[-1]):
                        self._matrix = moved
                    self.record(examples, k, rounded(total, _PLACES), is_last)
                self._matrix = moved
            mistakes = int((cares * (self._thresholded(rows) != goals)).any(1).sum())
            self.end_epoch(mistakes, float((cares * (goals - self._forward(rows)[1]) ** 2).sum() / max(1, cares.sum())))
            if not mistakes:
                return "converged"
            if self.epochs % 64 == 0 or count > 64:
                progress.advance("training", self.epochs, most)
        return "limit"

    def _forward(self, rows: Floats, is_hard: bool = False) -> tuple[Floats, Floats]:
        """Every signal, and each unit's activation between 0 and 1."""
        signals = np.zeros((len(rows), self._matrix.shape[1]))
        signals[:, : self._first] = rows
        units, activations = signals[:, self._first :], np.zeros((len(rows), len(self.wiring)))
        matrix = np.rint(self._matrix * 10**_PLACES) if is_hard else self._matrix  # whole, so that ties are ties
        for layer in self._layers:
            sums = signals @ matrix[layer].T
            if is_hard:
                activations[:, layer] = sums > 0 if self.settings.fire == "gt" else sums >= 0
            else:
                activations[:, layer] = 0.5 + 0.5 * np.tanh(0.5 * sums)  # the logistic function, free of overflow
            units[:, layer] = 2 * activations[:, layer] - 1 if self.settings.bipolar else activations[:, layer]
        return signals, activations

    def _thresholded(self, rows: Floats) -> Floats:
        return self._forward(rows, is_hard=True)[1]

    def _gradient(self, rows: Floats, goals: Floats, cares: Floats) -> Floats:
        """The direction in which half the squared error falls fastest."""
        signals, activations = self._forward(rows)
        blame, slopes = cares * (goals - activations), activations * (1 - activations)
        for layer in reversed(self._layers):
            blame[:, layer] *= slopes[:, layer]
            blame += (1 + self.settings.bipolar) * blame[:, layer] @ self._matrix[layer, self._first :]
        return blame.T @ signals * self._mask
