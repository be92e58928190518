"""A truth table in an array."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tcircuit.circuit import Circuit, CircuitBuilder
from tcircuit.errors import InputError
from tcircuit.read import limits
from tcircuit.read.objects.names import Names, checked_names, output_names
from tcircuit.tables import pack


def from_array(table: ArrayLike, *, inputs: Names = None, outputs: Names = None) -> Circuit:
    """A column of 2^n values for each output, from the all-zeros row up, the first input being the most significant.

    Values are 0/1, bools or -1/+1; NaN, `None` and masked entries are don't cares. The inputs' own columns may come
    first: they are recognised when they count up, or when `inputs` and `outputs` together name every column.
    """
    values = _numbers(table)
    count = (len(values) - 1).bit_length()
    if len(values) != 1 << count:
        raise InputError(f"a truth table has 2, 4, 8, ... rows, not {len(values):,}; write a don't care as NaN")
    check_width(count)
    on, free, notes = values == 1, np.isnan(values), []
    if (stray := ~(on | free | (values == 0) | (values == -1))).any():
        row, column = np.argwhere(stray)[0]
        raise InputError(f"row {row} of the truth table holds {values[row, column]:g}, not 0, 1, -1 or NaN")
    if ((values == 0).any(axis=0) & (values == -1).any(axis=0)).any():
        raise InputError("a column of the truth table has both 0 and -1; use 0/1 or -1/+1, and NaN for a don't care")

    if 0 < count < values.shape[1] and (outputs is None or len(outputs) == values.shape[1] - count):
        numbers = on[:, :count] @ (1 << np.arange(count)[::-1])
        is_whole = not free[:, :count].any() and len(np.unique(numbers)) == len(values)
        if outputs is not None and not is_whole:
            raise InputError(f"the first {count} columns are the inputs, so they must hold each row once")
        if outputs is not None or (is_whole and (np.diff(numbers) == 1).all()):
            on, free = on[numbers.argsort(), count:], free[numbers.argsort(), count:]
        elif is_whole:
            notes.append(f"every column is read as an output; if the first {count} are inputs, name the outputs")
    names = [f"x{k}" for k in range(count)] if inputs is None else checked_names(inputs, count, "inputs")
    return tabulated(names, outputs, on, free, notes)


def _numbers(table: ArrayLike) -> NDArray[np.float64]:
    """The table as a matrix, with NaN for each don't care."""
    try:
        array = np.asanyarray(table)
        if array.size > limits.TABLE_CELLS:
            raise InputError(f"the truth table has more cells than the limit of {limits.TABLE_CELLS:,}")
        if array.dtype.kind not in "biufO" or array.ndim not in (1, 2) or not array.size:
            raise ValueError
        values: NDArray[np.float64] = np.ma.filled(array.astype(np.float64), np.nan)
    except (TypeError, ValueError, OverflowError):
        raise InputError(
            "a truth table is a column of numbers or bools, or a matrix with one for each output"
        ) from None
    return np.asarray(values).reshape(len(values), -1)


def tabulated(
    inputs: list[str], outputs: Names, on: NDArray[np.bool_], free: NDArray[np.bool_], notes: Sequence[str] = ()
) -> Circuit:
    check_values(on.size)
    names = output_names(outputs, on.shape[1], inputs)
    builder = CircuitBuilder(inputs)
    fanins = list(builder.literals.values())
    drivers = [(name, builder.table(fanins, pack(on[:, k]))) for k, name in enumerate(names)]
    dont_cares = {name: builder.table(fanins, pack(free[:, k])) for k, name in enumerate(names)}
    return builder.build(drivers, dont_cares, notes=notes)


def check_width(inputs: int) -> None:
    if inputs > limits.TRUTH_INPUTS:
        cure = "give a formula, a SymPy expression or a netlist"
        raise InputError(f"{inputs:,} inputs are past the limit of {limits.TRUTH_INPUTS} for a truth table; {cure}")


def check_values(values: int) -> None:
    if values > limits.TRUTH_VALUES:
        raise InputError(f"the outputs have more values than the limit of {limits.TRUTH_VALUES:,}")
