"""Labelled examples, held as integers so that every verdict on them is exact."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import floor, lcm
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tcircuit.errors import InputError
from tcircuit.learning.settings import Fire, Settings, exact
from tcircuit.model.dataset import LARGEST
from tcircuit.units.hulls import point_name

Whole = NDArray[Any]  # int64, or Python's ints where those could overflow
Weights = tuple[Fraction, ...]  # the bias first
Polarity = bool | Sequence[bool]  # whether a false signal is -1 and not 0: for all the signals, or for each


@dataclass(frozen=True, eq=False)
class Examples:
    """`matrix[k] / scale` is what the learner sees of example k: the bias input of +1, and then the features."""

    rows: NDArray[Any]  # as the user knows them
    matrix: Whole
    targets: NDArray[np.int64]  # -1 or +1
    scale: int = 1
    sampled: bool = False  # they are only some rows of a function, and one that a unit is known to compute
    are_bits: bool = True  # else `rows` holds fractions
    has_bipolar_target: bool = False  # whether false is written as -1, which matters to Hebb's rule alone

    def __len__(self) -> int:
        return len(self.targets)

    @classmethod
    def of_bits(
        cls,
        rows: NDArray[Any],
        labels: NDArray[Any],
        bipolar: Polarity,
        products: Sequence[Sequence[int]] = (),
        sampled: bool = False,
    ) -> "Examples":
        """Rows of 0 and 1. Each of `products` lists the columns whose product is one more feature."""
        signals = np.where(rows, 1, -np.asarray(bipolar, np.int64))
        features = [np.ones(len(rows), np.int64), signals, *(signals[:, list(p)].prod(1) for p in products)]
        return cls(rows, np.column_stack(features), np.where(labels, 1, -1), sampled=sampled)

    @classmethod
    def of_numbers(cls, rows: ArrayLike, labels: ArrayLike, bipolar: bool) -> "Examples":
        """Any numbers, with labels of 0 and 1 or of -1 and +1."""
        try:
            table, answers = np.asarray(rows), np.asarray(labels)
        except ValueError:
            raise InputError("the rows are not all of one length") from None
        if table.ndim != 2 or not len(table) or answers.shape != table.shape[:1]:
            shapes = f"{table.shape} and {answers.shape}"
            raise InputError(f"examples are one or more rows of numbers with a label each, but the shapes are {shapes}")
        if not any(((answers == low) | (answers == 1)).all() for low in (0, -1)):
            raise InputError("labels must be 0 and 1, or -1 and +1")
        if ((table == 0) | (table == 1)).all():
            examples = cls.of_bits((table == 1).astype(np.int8), answers == 1, bipolar)
        elif bipolar:
            raise InputError("bipolar turns 0 and 1 into -1 and +1, but these rows hold other numbers")
        else:
            values = [exact(value, f"each value in row {k}") for k, row in enumerate(table) for value in row]
            numerators, denominator = whole(values)
            examples = cls.of_points(numerators.reshape(table.shape), denominator, answers == 1)
        return replace(examples, has_bipolar_target=bool((answers == -1).any()))

    @classmethod
    def of_points(
        cls, numerators: Whole, denominator: int, labels: NDArray[Any], products: Sequence[Sequence[int]] = ()
    ) -> "Examples":
        """Rows of fractions, given as Python's ints over one denominator."""
        terms = [(), *((k,) for k in range(numerators.shape[1])), *products]
        degree = max(map(len, terms))
        matrix = np.column_stack([numerators[:, list(t)].prod(1) * denominator ** (degree - len(t)) for t in terms])
        if largest(matrix) > LARGEST * min(LARGEST, denominator**degree):
            raise InputError("the features or their products have over 100 digits; rescale or round them")
        matrix, rows = narrow(matrix, len(terms) * largest(matrix) ** 2), numerators * Fraction(1, denominator)
        return cls(rows, matrix, np.where(labels, 1, -1), denominator**degree, are_bits=False)

    def under(self, settings: Settings) -> "Examples":
        """With no bias, the bias input is 0, and so no rule moves its weight."""
        if not settings.no_bias:
            return self
        return replace(self, matrix=self.matrix * (np.arange(self.matrix.shape[1]) > 0))

    def taken(self, places: NDArray[np.intp]) -> "Examples":
        return replace(self, rows=self.rows[places], matrix=self.matrix[places], targets=self.targets[places])

    @cached_property
    def signed(self) -> Whole:
        """Each example times its target. Weights are right on the examples where their sum over this is positive."""
        return self.matrix * self.targets[:, None]

    @cached_property
    def floats(self) -> NDArray[np.float64]:
        return np.asarray(self.matrix / self.scale, np.float64)

    @cached_property
    def longest(self) -> Fraction:
        """The largest squared length of an example, which the convergence theorem calls β."""
        return Fraction(int((self.matrix * self.matrix).sum(1).max(initial=1)), self.scale**2)

    @property
    def corners(self) -> dict[tuple[int, ...], bool]:
        """For a picture: the label of each row that occurs, if the rows are two bits."""
        if not self.are_bits or self.rows.shape[1] != 2:
            return {}
        return {(x, y): target > 0 for x, y, target in np.unique(np.c_[self.rows, self.targets], axis=0).tolist()}

    def least(self, fire: Fire, band: Fraction | None, denominator: int) -> Whole:
        """The least numerator of the signed sum at which each example is right. `fire` decides whom a tie favours."""
        if band is None:
            return np.asarray(self.targets == (1 if fire == "gt" else -1), np.int64)
        beyond = floor(band * denominator) + 1
        return narrow(np.full(len(self), beyond, object), beyond)

    def sums(self, weights: Sequence[Fraction]) -> tuple[Whole, int]:
        """The weighted sum on each example, as numerators and their denominator."""
        numerators, denominator = whole(weights)
        reach = largest(numerators) * largest(self.matrix) * len(weights)
        return narrow(self.matrix, reach) @ narrow(numerators, reach), denominator * self.scale

    def wrong(self, weights: Sequence[Fraction], fire: Fire, band: Fraction | None = None) -> NDArray[np.intp]:
        sums, denominator = self.sums(weights)
        return np.flatnonzero(sums * self.targets < self.least(fire, band, denominator))

    def name(self, k: int) -> str:
        """An example as reports spell it: `0110`, or `(1.5, -2)`."""
        return "".join(map(str, self.rows[k].tolist())) if self.are_bits else point_name(self.rows[k])


def whole(numbers: Sequence[Fraction]) -> tuple[Whole, int]:
    """Numerators over the least common denominator."""
    denominator = lcm(*(number.denominator for number in numbers))
    return np.array([n.numerator * (denominator // n.denominator) for n in numbers], object), denominator


def largest(numbers: Whole) -> int:
    return int(abs(numbers).max(initial=1))


def narrow(numbers: Whole, reach: int) -> Whole:
    """The numbers in a type that can hold any result of magnitude `reach`."""
    return numbers.astype(np.int64 if reach < 1 << 62 else object, copy=False)
