"""Examples with real-valued features and two-valued labels, held exactly. No network reads them, but one unit can."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from numbers import Rational
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from tcircuit.errors import InputError

T = TypeVar("T")
LARGEST = 10**100  # of a numerator or denominator: products of two such numbers still fit a float
_NUMBER = re.compile(r"[+-]?(\d{1,40}/\d{1,40}|(\d{1,40}\.?\d{0,40}|\.\d{1,40})(e[+-]?0?\d{1,2})?)", re.IGNORECASE)


class Classes(NamedTuple):
    """The two values of a label. One that no example has is empty."""

    false: str
    true: str


@dataclass(frozen=True, eq=False)
class Dataset:
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    numerators: NDArray[Any] = field(repr=False)  # Python's ints, with a row for each example
    denominator: int = field(repr=False)
    labels: NDArray[np.bool_] = field(repr=False)  # a column for each output
    classes: tuple[Classes, ...]  # by output
    reading: tuple[str, ...] = field(default=(), repr=False)
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.labels)

    def point(self, k: int) -> list[Fraction]:
        return [Fraction(number, self.denominator) for number in self.numerators[k]]

    def check_signals(self, bipolar: bool) -> None:
        if bipolar:
            raise InputError("bipolar turns 0 and 1 into -1 and +1, but real-valued data are taken as they are written")

    def as_json(self) -> dict[str, object]:
        classes = {name: own._asdict() for name, own in zip(self.outputs, self.classes, strict=True)}
        return {"examples": len(self), "classes": classes}


class RealDataError(InputError):
    """The source is no truth table, and has numbers that no truth table has. `read()` takes them as features."""

    read: Callable[[], Dataset]

    def __reduce__(self) -> tuple[Any, ...]:
        return InputError, (self.cause, self.file, self.line)  # `read` cannot be pickled


def read_or_dataset(read: Callable[[], T]) -> T | Dataset:
    """For the commands that take real-valued data as well as logic."""
    try:
        return read()
    except RealDataError as error:
        read_data = error.read
    return read_data()


def as_fraction(value: object) -> Fraction | None:
    """The number as it was written, if it is one: a float counts as its shortest decimal."""
    number = None
    if isinstance(value, Rational):
        number = Fraction(int(value.numerator), int(value.denominator))
    elif _NUMBER.fullmatch(text := str(value).strip().replace("−", "-")):
        with suppress(ZeroDivisionError):
            number = Fraction(text)
    return None if number is None or max(abs(number.numerator), number.denominator) > LARGEST else number
