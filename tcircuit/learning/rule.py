"""The interface that every learning rule shares, and the record of one training."""

import random
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import compress
from typing import ClassVar, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tcircuit.errors import InputError
from tcircuit.learning.examples import Examples, Weights, whole
from tcircuit.learning.settings import Fire, Settings
from tcircuit.model.numbers import Numbers
from tcircuit.units.describe import places_of
from tcircuit.units.witness import Witness

# The weights are right; came round again; stopped moving while wrong; grew without end; or ran out of epochs.
Outcome = Literal["converged", "cycle", "settled", "diverged", "limit"]

MOST_STEPS = 20_000  # kept of a trace
_PICTURED = 16  # with two inputs and no trace, an update is kept whenever their number has grown by one part in this
MOST_HISTORY = 100_000  # epochs whose mistakes and error are kept
MOST_MISSES = 1_000
PLACES_SHOWN, MOST_PLACES = 4, 12
_MOST_SHORT = 10**PLACES_SHOWN  # the common denominator of weights that are shown exactly under any rule


class Step(NamedTuple):
    """One example shown to the learner. `weights` are those after the step, the bias first."""

    epoch: int  # 0 in a stream
    row: str
    sum: Fraction
    output: int | None  # None in a dead band
    target: int
    changed: bool
    weights: Weights
    updates: int  # so far


class Miss(NamedTuple):
    """An example that the last weights get wrong."""

    row: str
    target: int
    sum: Fraction


class Bound(NamedTuple):
    """The convergence theorem: from a zero start the perceptron makes at most β·|w*|²/α² updates."""

    beta: Fraction  # the largest squared length of an example
    separator: Weights  # w*
    alpha: Fraction  # the least d·w*·x
    is_widest: bool  # whether w* has the maximum margin; with any other separator the bound holds, but is looser

    @property
    def updates(self) -> Fraction:
        return self.beta * sum(w * w for w in self.separator) / self.alpha**2


@dataclass(frozen=True)
class Training:
    """How the training of one unit ended. It fires when `bias + weights·x` is above 0 (with fire="ge", at least 0)."""

    outcome: Outcome
    bias: Fraction
    weights: tuple[Fraction, ...]
    updates: int
    epochs: int  # the last, clean one included
    examples: int
    sampled: bool = False  # whether the examples were counterexamples, rather than all rows
    wrong: int = 0
    misses: tuple[Miss, ...] = field(default=(), repr=False)  # the first of the wrong examples
    witness: Witness | None = None  # that no weights could be right
    bound: Bound | None = field(default=None, repr=False)
    start: Weights = field(default=(), repr=False)
    mistakes: tuple[int, ...] = field(default=(), repr=False)  # by epoch
    errors: tuple[float, ...] = field(default=(), repr=False)  # by epoch: the mean squared error, if the rule has one
    steps: tuple[Step, ...] = field(default=(), repr=False)  # with trace=True
    places: int | None = field(default=PLACES_SHOWN, repr=False)  # to which they are shown, if not exactly
    streamed: tuple[int, ...] = field(default=(), repr=False)  # the examples of a stream that were mistaken, from 1
    corners: Mapping[tuple[int, ...], bool] = field(default_factory=dict, repr=False)  # as `Examples` has them

    @property
    def converged(self) -> bool:
        return self.outcome == "converged"

    @property
    def shown(self) -> Weights:
        """The bias and weights as reports and networks have them. If they are right, they are right as rounded."""
        return tuple(w if self.places is None else round(w, self.places) for w in (self.bias, *self.weights))

    def numbers(self, sources: Sequence[str], bipolar: Sequence[bool], fire: Fire) -> Numbers:
        bias, *weights = self.shown
        signed = frozenset(compress(sources, bipolar))
        return Numbers(dict(zip(sources, weights, strict=True)), bias, fire == "gt", signed)


class Rule(ABC):
    """A learner for one unit. `fit` carries on from the present weights, so it can be given more examples later."""

    is_exact: ClassVar[bool] = False  # else its weights are rounded decimals

    def __init__(self, settings: Settings, features: int) -> None:
        self.settings = settings
        self.random = random.Random(int(settings.seed))
        self.start = self.initial(features)
        self.updates = self.epochs = 0
        self.mistakes: list[int] = []
        self.errors: list[float] = []
        self.steps: list[Step] = []
        self.witness: Witness | None = None
        self.bound: Bound | None = None
        self.streamed: list[int] = []
        self.is_streaming = False

    @property
    @abstractmethod
    def weights(self) -> Weights:
        """The present bias and weights."""

    @abstractmethod
    def fit(self, examples: Examples) -> Outcome:
        """Train until the rule stops. "converged" means that `weights` are right on every one of the examples."""

    def follow(self, stream: Examples) -> Outcome:
        """Learn from each example once, as it comes. "converged" means only that training may go on."""
        raise InputError(f"the {self.settings.rule} rule takes no stream")

    def initial(self, features: int) -> Weights:
        init, fixed = self.settings.init, (Fraction(0),) * self.settings.no_bias
        count = features + 1 - len(fixed)
        if init is None or init == "zero":
            return (Fraction(0),) * (features + 1)
        if init == "random":
            return *fixed, *(Fraction(self.random.randint(-50, 50), 100) for _ in range(count))
        given = tuple(Fraction(number) for number in init)
        if fixed and len(given) == count + 1 and not given[0]:
            return given
        if len(given) != count:
            what = "a weight for each input and no bias" if fixed else "the bias and a weight for each input"
            raise InputError(f"init needs {count} numbers here, {what}, but has {len(given)}")
        return *fixed, *given

    def order(self, count: int) -> NDArray[np.intp]:
        """The order in which one epoch shows the examples."""
        is_shuffled = self.settings.order == "shuffled"
        return np.array(self.random.sample(range(count), count), np.intp) if is_shuffled else np.arange(count)

    @property
    def is_tracing(self) -> bool:
        if self.settings.trace:
            return len(self.steps) < MOST_STEPS
        last = self.steps[-1].updates if self.steps else 0
        return len(self.start) == 3 and self.updates >= last + last // _PICTURED

    def record(self, examples: Examples, k: int, total: Fraction, changed: bool) -> None:
        """Add a step to the trace, after its update. A picture needs only those that moved the line."""
        if not (changed or self.settings.trace):
            return
        output: int | None = int(total > 0 or (total == 0 and self.settings.fire == "ge"))
        if (band := self.settings.band) is not None and abs(total) <= band:
            output = None
        weights = self.weights if changed or not self.steps else self.steps[-1].weights
        epoch, target = 0 if self.is_streaming else self.epochs + 1, int(examples.targets[k] > 0)
        self.steps.append(Step(epoch, examples.name(k), total, output, target, changed, weights, self.updates))

    def end_epoch(self, mistakes: int, error: float | None = None) -> None:
        self.epochs += 1
        if self.epochs <= MOST_HISTORY:
            self.mistakes.append(mistakes)
            self.errors += [] if error is None else [error]

    def report(self, examples: Examples, outcome: Outcome) -> Training:
        """The record of the training. Whether it converged is decided here, exactly, on the weights reported."""
        weights = self.weights
        wrong = self.wrong(examples, weights).tolist()
        sums, denominator = examples.sums(weights)
        return Training(
            outcome="converged" if not wrong else "limit" if outcome == "converged" else outcome,
            bias=weights[0],
            weights=weights[1:],
            updates=self.updates,
            epochs=self.epochs,
            examples=len(examples),
            sampled=examples.sampled,
            wrong=len(wrong),
            misses=tuple(
                Miss(examples.name(k), int(examples.targets[k] > 0), Fraction(int(sums[k]), denominator))
                for k in wrong[:MOST_MISSES]
            ),
            witness=self.witness,
            bound=self.bound,
            start=self.start,
            mistakes=tuple(self.mistakes),
            errors=tuple(self.errors),
            steps=tuple(self.steps),
            places=self._places(examples, bool(wrong)),
            streamed=tuple(self.streamed),
            corners=examples.corners,
        )

    def wrong(self, examples: Examples, weights: Weights) -> NDArray[np.intp]:
        return examples.wrong(weights, self.settings.fire, self.settings.band)

    def _places(self, examples: Examples, is_wrong: bool) -> int | None:
        """Weights that are printed must be right as printed, and wrong ones must not look right."""
        weights = self.weights
        denominator = whole(weights)[1]
        is_short = denominator <= _MOST_SHORT and (places_of(Fraction(1, denominator)) or 0) <= PLACES_SHOWN
        if self.is_exact or is_short:
            return None
        for places in range(PLACES_SHOWN, MOST_PLACES + 1):
            if bool(len(self.wrong(examples, tuple(round(weight, places) for weight in weights)))) == is_wrong:
                return places
        return None
