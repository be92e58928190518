"""A Python function of bits, as the truth table that calling it gives."""

import inspect
from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

import numpy as np

from tcircuit import progress
from tcircuit.errors import InputError
from tcircuit.model.circuit import Circuit
from tcircuit.read.objects.array import check_values, check_width, tabulated
from tcircuit.read.objects.names import Names, by_output, checked_names, result_names

_FOR_NUMBERS = '; for a function on whole numbers, give their bits, as in widths={"a": 8}'


class _Bit(int):
    """0 or 1. On Python's own ints and bools `~` gives -1 and -2, which are both true; on NumPy's bools `+` is OR."""

    def __invert__(self) -> int:
        return _BITS[1 - self]

    def __and__(self, other: int) -> int:
        return _as_bit(int(self) & other)

    def __or__(self, other: int) -> int:
        return _as_bit(int(self) | other)

    def __xor__(self, other: int) -> int:
        return _as_bit(int(self) ^ other)

    def __rand__(self, other: int) -> int:
        return _as_bit(other & int(self))

    def __ror__(self, other: int) -> int:
        return _as_bit(other | int(self))

    def __rxor__(self, other: int) -> int:
        return _as_bit(other ^ int(self))


_BITS = _Bit(0), _Bit(1)


def _as_bit(value: int) -> int:
    return _BITS[value] if value in (0, 1) else value


def from_function(function: Callable[..., Any], *, inputs: Names = None, outputs: Names = None) -> Circuit:
    """Calls the function on every row. It returns a bit, `None` for a don't care, or a tuple or dict of those.

    The inputs are its parameters that have no default. `inputs` orders those, or else names the arguments.
    """
    names, call = _caller(function, inputs)
    check_width(len(names))
    columns: list[Any] | None = None
    values = bytearray()
    for number, row in enumerate(product(_BITS, repeat=len(names))):
        try:
            result = by_output(call(*row))
        except Exception as error:
            raise InputError(f"the function failed on {_row(names, row)}: {error!r}") from error
        columns = list(result) if columns is None else columns
        if result.keys() != set(columns):
            raise InputError(f"the function returns other outputs on {_row(names, row)} than on the first row")
        for column in columns:
            if (value := result[column]) is not None and not (np.isscalar(value) and value in (0, 1)):
                is_inverted = repr(value) in ("-1", "-2")
                cure = "; `~` of an int or a bool is negative, so write `not`" if is_inverted else _FOR_NUMBERS
                raise InputError(f"the function returns {value!r:.60} on {_row(names, row)}, not 0, 1 or None{cure}")
            values.append(2 if value is None else 1 if value else 0)
        if not number % 16384:
            check_values(len(columns) << len(names))
            progress.advance("tabulating", number, 1 << len(names))
    assert columns is not None
    if set(values) == {2}:
        raise InputError("the function returns None on every row; is a `return` missing?")
    keys = result_names(columns, outputs, names)
    table = np.frombuffer(values, np.uint8).reshape(-1, len(columns))[:, list(map(columns.index, keys.values()))]
    return tabulated(names, list(keys), table == 1, table == 2)


def _caller(function: Callable[..., Any], inputs: Names) -> tuple[list[str], Callable[..., Any]]:
    """The names of the inputs, and the function as one that takes them by position."""
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):  # some built-in functions do not tell
        parameters = [inspect.Parameter("bits", inspect.Parameter.VAR_POSITIONAL)]
    required = [p for p in parameters if p.default is p.empty and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    if inputs is None and any(p.kind == p.VAR_POSITIONAL for p in parameters):
        raise InputError('the function does not name its bits; give them, as in inputs=["a", "b", "c"]')
    own = [p.name for p in required]
    names = own if inputs is None else checked_names(inputs, len(inputs), "inputs")
    if not own or not set(own) <= set(names) or any(p.kind == p.VAR_POSITIONAL for p in parameters):
        return names, function
    by_position = [names.index(p.name) for p in required if p.kind != p.KEYWORD_ONLY]
    by_keyword = {
        p.name: names.index(p.name)
        for p in parameters
        if p.name in names and (p.kind == p.KEYWORD_ONLY or p.default is not p.empty)
    }
    return names, lambda *row: function(*(row[k] for k in by_position), **{n: row[k] for n, k in by_keyword.items()})


def _row(names: Sequence[str], row: Sequence[int]) -> str:
    return ", ".join(f"{name}={bit}" for name, bit in zip(names, row, strict=True)) or "its only row"
