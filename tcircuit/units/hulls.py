"""Whether a plane separates two sets of points: weights that do, or a point that lies in both convex hulls.

One linear program gives either. It finds the least distance between the hulls, as a sum over the coordinates, and its
dual solution is the widest plane with weights from -1 to 1. Measured data often lie exactly on a line, or a hair off
it, where floats cannot tell; so this is the simplex method in integers, whose divisions are exact.
"""

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from itertools import count
from math import gcd
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tcircuit import progress
from tcircuit.errors import ProofError
from tcircuit.model.cubes import Flags
from tcircuit.units.display import spell
from tcircuit.units.witness import Witness

Whole = NDArray[Any]  # Python's ints

MOST_WORK = 1_000_000_000  # about the products of machine words


class Plane(NamedTuple):
    """The weighted sum is above the threshold on each true point, and below it on each false one."""

    weights: list[int]
    threshold: int


def point_name(point: Iterable[Fraction]) -> str:
    """How a result names an example that is no row of bits: `(1.5, -2)`."""
    return f"({', '.join(map(spell, point))})"


def named_point(name: str) -> list[Fraction]:
    """The example of that name, or of a name such as `0110`."""
    return list(map(Fraction, name[1:-1].split(", ") if name.startswith("(") else name))


def total_of(side: Mapping[str, int]) -> list[Fraction]:
    """The sum of one side of a witness."""
    terms = ([times * value for value in named_point(name)] for name, times in side.items())
    return [sum(column, Fraction(0)) for column in zip(*terms, strict=True)]


def separate(numerators: Whole, denominator: int, labels: Flags, most: int = MOST_WORK) -> Plane | Witness | None:
    """The answer has been checked on the points. None if it takes more work than `most`."""
    if labels.all() or not labels.any():
        return Plane([0] * numerators.shape[1], -1 if labels.any() else 1)
    if not (found := _nearest(numerators * np.where(labels, 1, -1)[:, None], labels, most)):
        return None
    direction, shares = found
    if direction.any():
        return _plane(numerators, denominator, labels, direction)
    divisor = gcd(*shares.values())
    sides = [{k: n // divisor for k, n in shares.items() if n and labels[k] == label} for label in (True, False)]
    true, false = ([sum(side.values()), *np.array([*side.values()], object) @ numerators[list(side)]] for side in sides)
    if true != false or min(shares.values()) < 0:
        raise ProofError("the point that was found is not in both convex hulls")
    names = {k: point_name([Fraction(n, denominator) for n in numerators[k]]) for k in shares}
    return Witness.of_counts(*({names[k]: n for k, n in side.items()} for side in sides))


def _nearest(signed: Whole, labels: Flags, most: int) -> tuple[Whole, dict[int, int]] | None:
    """Weights, which are all 0 if the hulls meet, and the share of each point in the two that are nearest.

    The constraints are Σ share·signed + residual = 0, and that each class's shares add up to 1. A residual is two
    columns, of +1 and of -1, which cost 1. `table` holds the basic values and the basis's inverse, times `scale`.
    """
    points, size = signed.shape
    units = np.eye(size, size + 2, dtype=int)
    columns = np.vstack([np.column_stack([signed, 1 * labels, 1 * ~labels]), units, -units])
    first = [int(labels.argmax()), int(labels.argmin())]
    signs = np.where(signed[first].sum(0) <= 0, 1, -1)
    basis = np.array([*(points + np.arange(size) + size * (signs < 0)), *first])
    inverse = np.diag([*signs, 1, 1]).astype(object)
    inverse[:size, size:] = -(signed[first] * signs).T
    table, scale = np.column_stack([inverse[:, size:].sum(1), inverse]), 1
    while most > 0:
        progress.advance("separating")
        distance, *prices = table[basis >= points].sum(0)
        gains = columns @ np.array(prices, object)
        gains[points:] -= scale
        entering = int(gains.argmax())
        if not distance or gains[entering] <= 0:
            shares = {k: share for k, share in zip(basis.tolist(), table[:, 0], strict=True) if k < points}
            return -np.array(prices[:size], object) * bool(distance), shares
        column = table[:, 1:] @ columns[entering]
        rows = np.flatnonzero(column > 0).tolist()
        for values in table.T:  # ties go by the later columns, so that no basis comes round again
            if len(rows) > 1:
                ratios = [Fraction(values[r], column[r]) for r in rows]
                least = min(ratios)
                rows = [r for r, ratio in zip(rows, ratios, strict=True) if ratio == least]
        (row,) = rows
        kept, table = table[row], (table * column[row] - np.outer(column, table[row])) // scale
        table[row], scale, basis[row] = kept, column[row], entering
        words = 1 + scale.bit_length() // 256
        most -= 4 * words * (columns.size + 4 * words * table.size)
    return None


def _plane(numerators: Whole, denominator: int, labels: Flags, direction: Whole) -> Plane:
    """The direction, rounded as coarsely as the points allow, with a round threshold between the two classes."""
    longest = max(abs(direction))
    for steps in _round_numbers():
        weights = direction if steps > longest else (2 * steps * direction + longest) // (2 * longest)
        sums = numerators @ weights
        low, high = Fraction(max(sums[~labels]), denominator), Fraction(min(sums[labels]), denominator)
        if low < high:
            break
        if steps > longest:
            raise ProofError("the weights that were found do not separate the examples")
    times = next(times for times in _round_numbers() if low * times < round((low + high) * times / 2) < high * times)
    numbers = [*(weights * times), round((low + high) * times / 2)]
    *rest, threshold = (number // gcd(*numbers) for number in numbers)
    return Plane(rest, threshold)


def _round_numbers() -> Iterator[int]:
    return (digit * 10**power for power in count() for digit in (1, 2, 3, 4, 5))
