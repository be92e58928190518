"""A truth table in an array, or real-valued data."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tcircuit.errors import InputError
from tcircuit.model.circuit import Circuit, CircuitBuilder, Listing
from tcircuit.model.cubes import EITHER, Cubes, cells_of
from tcircuit.model.dataset import as_fraction
from tcircuit.model.evaluation import all_rows
from tcircuit.model.tables import pack
from tcircuit.read import limits
from tcircuit.read.objects.names import Names, checked_names, output_names
from tcircuit.read.table.columns import complete_inputs
from tcircuit.read.table.data import Cells, as_data_error
from tcircuit.read.table.rows import Origin, bipolar_names, circuit_of


def from_array(table: ArrayLike, *, inputs: Names = None, outputs: Names = None) -> Circuit:
    """A column of 2^n values for each output, from the all-zeros row up, the first input being the most significant.

    Values are 0/1, bools or -1/+1; NaN, `None` and masked entries are don't cares. The inputs' own columns may come
    first, and the rows are then those of a table in a file: in any order, repeated or missing.
    """
    try:
        return _truth_table(table, inputs, outputs)
    except InputError as fault:
        if not _has_rows(table):
            raise
        raise as_data_error(fault, lambda: _cells(table, inputs, outputs), inputs, outputs) from None


def _has_rows(table: ArrayLike) -> bool:
    """Whether it has rows of several cells, and some cell that is no truth value."""
    try:
        array = np.asanyarray(table)
    except ValueError:
        return False
    if array.ndim != 2 or array.shape[1] < 2:
        return False
    cells = set(map(str, array.flat[: limits.DATA_CELLS])) - {"True", "False", "None", "nan", "--"}
    return not any({as_fraction(cell) for cell in cells} <= {low, 1} for low in (0, -1))


def _cells(table: Any, inputs: Names, outputs: Names) -> Cells:
    """As text, so that a float counts as its shortest decimal. A data frame brings the names of its columns."""
    if np.size(table) > limits.DATA_CELLS:
        raise InputError(f"real-valued data have more cells than the limit of {limits.DATA_CELLS:,}")
    rows = table if isinstance(table, list | tuple) else np.asanyarray(table)
    names = list(getattr(table, "columns", ()))
    is_named = all(isinstance(name, str) for name in names) and {*(inputs or ()), *(outputs or ())} <= set(names)
    columns = [[str(cell).strip() for cell in column] for column in zip(*rows, strict=True)]
    return Cells(names if names and is_named else None, columns, Origin())


def _truth_table(table: ArrayLike, inputs: Names, outputs: Names) -> Circuit:
    values = _numbers(table)
    on, free, zero, minus = values == 1, np.isnan(values), values == 0, values == -1
    if (stray := ~(on | free | zero | minus)).any():
        row, column = np.argwhere(stray)[0]
        raise InputError(f"row {row} of the truth table holds {values[row, column]:g}, not 0, 1, -1 or NaN")
    has_zero, has_minus = zero.any(axis=0), minus.any(axis=0)
    if (has_zero & has_minus).any():
        raise InputError("a column of the truth table has both 0 and -1; use 0/1 or -1/+1, and NaN for a don't care")

    cells = cells_of(zero | minus, on)
    leading, count = _input_columns(cells, inputs, outputs), (len(cells) - 1).bit_length()
    if not leading and len(cells) != 1 << count:
        cure = "write a don't care as NaN or, if the first columns are inputs, name them with inputs="
        raise InputError(f"a truth table has 2, 4, 8, ... rows, not {len(cells):,}; {cure}")
    count = leading or count
    names = [f"x{k}" for k in range(count)] if inputs is None else checked_names(inputs, count, "inputs")
    if not leading:
        check_width(count)
        return tabulated(names, outputs, on, free)
    results = output_names(outputs, cells.shape[1] - count, names)
    sides = (names, slice(count)), (results, slice(count, None))
    signs = (bipolar_names(side, has_minus[columns], has_zero[columns]) for side, columns in sides)
    circuit = circuit_of(names, results, Listing(cells[:, :count], cells[:, count:], *signs), Origin())
    if outputs is None and len(cells) == 1 << count and (cells[:, :count] != all_rows(count)).any():
        note = f"the first {count} columns are read as inputs; if they are outputs, name every column with outputs="
        return replace(circuit, notes=(note, *circuit.notes))
    return circuit


def _input_columns(cells: Cubes, inputs: Names, outputs: Names) -> int:
    """How many of the columns are inputs. In 2^n rows that could be outputs alone, it is n or none, unless named."""
    rows, width = cells.shape
    count = rows.bit_length() - 1 if rows.bit_count() == 1 else None
    if outputs is not None:
        rest = max(0, width - len(outputs))
        return rest if count in (None, rest) or (inputs is not None and len(inputs) == rest) else 0
    if inputs is not None and len(inputs) != count:
        return len(inputs) if len(inputs) < width else 0
    complete = complete_inputs(cells) or 0
    return complete if count is None or (count == complete and EITHER not in cells[:, :count]) else 0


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


def tabulated(inputs: list[str], outputs: Names, on: NDArray[np.bool_], free: NDArray[np.bool_]) -> Circuit:
    check_values(on.size)
    names = output_names(outputs, on.shape[1], inputs)
    builder = CircuitBuilder(inputs)
    fanins = list(builder.literals.values())
    drivers = [(name, builder.table(fanins, pack(on[:, k]))) for k, name in enumerate(names)]
    dont_cares = {name: builder.table(fanins, pack(free[:, k])) for k, name in enumerate(names)}
    return builder.build(drivers, dont_cares)


def check_width(inputs: int) -> None:
    if inputs > limits.TRUTH_INPUTS:
        cure = "give a formula, a SymPy expression or a netlist"
        raise InputError(f"{inputs:,} inputs are past the limit of {limits.TRUTH_INPUTS} for a truth table; {cure}")


def check_values(values: int) -> None:
    if values > limits.TRUTH_VALUES:
        raise InputError(f"the outputs have more values than the limit of {limits.TRUTH_VALUES:,}")
