"""Training one unit: on given examples, or on the counterexamples of a teacher."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, compress
from math import ceil, floor, gcd
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tcircuit.errors import InputError, ProofError
from tcircuit.learning.examples import Examples, Weights, largest, whole
from tcircuit.learning.rule import MOST_PLACES, Bound, Outcome, Rule, Training
from tcircuit.learning.rules.backprop import Backprop
from tcircuit.learning.rules.eg import ExponentiatedGradient
from tcircuit.learning.rules.hebb import Hebb
from tcircuit.learning.rules.least_squares import LeastSquares
from tcircuit.learning.rules.lms import LMS
from tcircuit.learning.rules.perceptron import Perceptron
from tcircuit.learning.rules.winnow import Winnow
from tcircuit.learning.settings import Settings
from tcircuit.learning.stream import drawn_from
from tcircuit.learning.teacher import TableTeacher, Teacher

IntegerUnit = tuple[list[int], int]  # weights and threshold, for signals of 0 and 1
Learned = tuple[Training, IntegerUnit | None]

_KEPT_WHOLE = 1000  # the largest integer weight that is not worth rounding

RULES: Mapping[str, type[Rule]] = {
    "perceptron": Perceptron,
    "hebb": Hebb,
    "winnow": Winnow,
    "lms": LMS,
    "eg": ExponentiatedGradient,
    "lms-direct": LeastSquares,
    "backprop": Backprop,
}


def train(rows: ArrayLike, labels: ArrayLike, **settings: Any) -> Training:
    """Train one unit on any examples: rows of numbers, and labels of 0 and 1 or -1 and +1. Takes `Settings`' fields."""
    chosen = Settings(**settings)
    return on_examples(Examples.of_numbers(rows, labels, chosen.bipolar), chosen)


def on_examples(examples: Examples, settings: Settings, stream: Examples | None = None) -> Training:
    """Any stream that `settings` ask for comes first, and unless it is given, is drawn from the examples."""
    rule, examples = RULES[settings.rule](settings, examples.matrix.shape[1] - 1), examples.under(settings)
    if settings.stream and len(examples):
        stream = stream or drawn_from(examples, settings)
    outcome = rule.follow(stream.under(settings)) if stream else "converged"
    return rule.report(examples, rule.fit(examples) if outcome == "converged" else outcome)


def on_counterexamples(
    teacher: Teacher | TableTeacher,
    unit: IntegerUnit,
    settings: Settings,
    bipolar: Sequence[bool],
    stream: Examples | None = None,
) -> Training:
    """Learn a function with too many rows to list: train, ask where that is wrong, and train again.

    `unit` is known to compute the function, and serves only for the bound on updates.
    """
    weights, threshold = unit
    if settings.rule == "hebb":
        cause = f"the hebb rule adds up every row once, and those of {len(weights):,} inputs are too many to list"
        raise InputError(f"{cause}; give it a table of examples, or choose another rule")
    rule = RULES[settings.rule](settings, len(weights))
    outcome: Outcome = rule.follow(stream.under(settings)) if stream else "converged"
    rows, labels = np.zeros((0, len(weights)), np.int8), np.zeros(0, bool)
    examples = Examples.of_bits(rows, labels, bipolar, sampled=True)
    guess = rule.weights if stream else rule.start
    while found := _counterexamples(teacher, guess, settings, bipolar):
        rows = np.vstack([rows, np.array([row for row, _ in found], np.int8)])
        labels = np.append(labels, [label for _, label in found])
        # Without a bias there may be no right weights, so cycles must be looked for.
        examples = Examples.of_bits(rows, labels, bipolar, sampled=not settings.no_bias).under(settings)
        if outcome == "diverged":
            break
        outcome, guess = rule.fit(examples), rule.weights
        if len(rule.wrong(examples, guess)):  # even at the limit, the very last update may have made them right
            break
    if not len(examples) and not stream:  # the start was right already
        rule.fit(examples)
    is_bounded = isinstance(rule, Perceptron) and rule.obeys_theorem and not settings.no_bias
    rule.bound = _bound(weights, threshold, bipolar) if is_bounded else None
    return rule.report(replace(examples, sampled=True), outcome)


def _counterexamples(
    teacher: Teacher | TableTeacher, guess: Weights, settings: Settings, bipolar: Sequence[bool]
) -> list[tuple[list[int], bool]]:
    if (band := settings.band) is None:
        return teacher.counterexamples(*as_integers(guess, settings, bipolar))
    # True rows are judged at the upper edge of a dead band, and false rows at the lower.
    upper = as_integers((guess[0] - band, *guess[1:]), replace(settings, fire="gt"), bipolar)
    lower = as_integers((guess[0] + band, *guess[1:]), replace(settings, fire="ge"), bipolar)
    edges = (upper, True), (lower, False)
    return [(row, label) for edge, side in edges for row, label in teacher.counterexamples(*edge) if label == side]


def _bound(weights: Sequence[int], threshold: int, bipolar: Sequence[bool]) -> Bound:
    """The theorem holds for any separator, and the teacher's own is at hand."""
    separator = in_signals(weights, threshold, bipolar)
    return Bound(Fraction(len(weights) + 1), separator, Fraction(1 + any(bipolar), 2), False)


def in_signals(weights: Sequence[int], threshold: int, bipolar: Sequence[bool]) -> Weights:
    """A unit's bias, midway between the sums that fire and those that do not, and its weights, for these signals.

    A bit is half its bipolar signal plus a half, so with any such signal the unit is doubled to keep it whole.
    """
    scale = 1 + any(bipolar)
    bias = scale * (Fraction(1, 2) - threshold) + sum(compress(weights, bipolar))
    return bias, *(Fraction(w if is_bipolar else scale * w) for w, is_bipolar in zip(weights, bipolar, strict=True))


def as_integers(
    weights: Weights, settings: Settings, bipolar: Sequence[bool], products: Sequence[Sequence[int]] = ()
) -> IntegerUnit:
    """The same unit with integer weights, on signals of 0 and 1, whose products are ANDs."""
    bias, *rest = whole(weights)[0].tolist()
    if any(bipolar):  # multiply out each product, in which a bipolar signal is 2x - 1; its parts are all features too
        terms = [(), *((k,) for k in range(len(bipolar))), *map(tuple, products)]
        expanded = dict.fromkeys(terms, 0)
        for term, weight in zip(terms, [bias, *rest], strict=True):
            factors = [k for k in term if bipolar[k]]
            for size in range(len(factors) + 1):
                for ones in combinations(factors, size):
                    expanded[tuple(k for k in term if k not in ones)] += weight * (-1) ** size << len(factors) - size
        bias, *rest = expanded.values()
    divisor = gcd(*rest) or 1
    level = Fraction(-bias, divisor)
    return [weight // divisor for weight in rest], floor(level) + 1 if settings.fire == "gt" else ceil(level)


def with_integers(
    training: Training,
    settings: Settings,
    bipolar: Sequence[bool],
    is_right: Callable[[list[int], int], bool],
    products: Sequence[Sequence[int]] = (),
) -> Learned:
    """The unit, if it was learned, in integers that `is_right` accepted.

    Long decimals are cut short, but only as far as a network can still show the learned weights for the integers.
    """
    if not training.converged:
        return training, None
    # What is right as rounded on a sample may need more places on all rows.
    for places in [*(range(training.places, MOST_PLACES + 1) if training.places else ()), None]:
        training = replace(training, places=places)
        if is_right(*(unit := as_integers(training.shown, settings, bipolar, products))):
            break
    else:
        raise ProofError("the learned weights were right, but are wrong when scaled to integers")
    names = list(map(str, range(len(training.weights))))
    shown = training.numbers(names, bipolar, settings.fire)

    def is_shown(weights: list[int], threshold: int) -> bool:
        return shown.matches(dict(zip(names, weights, strict=True)), threshold)

    for weights in () if RULES[settings.rule].is_exact else _roundings(training.shown):
        short = as_integers(weights, settings, bipolar, products)
        if (is_shown(*short) or not is_shown(*unit)) and is_right(*short):
            return training, short
    return training, unit


def _roundings(weights: Weights) -> Iterator[Weights]:
    """To ever more decimal places."""
    (numerators, denominator), places = whole(weights), 1
    while largest(numerators) > _KEPT_WHOLE and 10**places < denominator:
        yield tuple(round(weight, places) for weight in weights)
        places += 1


def right_on(examples: Examples) -> Callable[[list[int], int], bool]:
    """A test for `with_integers`, from examples in signals of 0 and 1."""
    return lambda weights, threshold: not len(examples.wrong(list(map(Fraction, [-threshold, *weights])), "ge"))
