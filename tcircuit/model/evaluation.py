"""Running a network on many rows, exactly and in bounded memory.

Rows go through in blocks. A signal is a line of bytes, one for each row of the block, so a wire costs one vector
addition. Each unit sums in the narrowest integer type that holds every sum that it can meet.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tcircuit import progress
from tcircuit.errors import InputError
from tcircuit.model.network import Network, Unit, listed

Values = NDArray[np.int8]
_Group = tuple[int, int, Sequence[tuple[np.ufunc, int]]]  # a weight, its line, and lines to add or subtract

_BLOCK_ROWS = 1 << 14
_BLOCK_BYTES = 1 << 26
_GROUP = 127  # as many wires as a byte can count


class _Step(NamedTuple):
    """One unit. Wires of one magnitude are counted in bytes first, and multiplied once."""

    line: int
    groups: list[_Group]
    threshold: int
    dtype: np.dtype[Any]


def evaluate(network: Network, rows: ArrayLike, signals: Sequence[str]) -> Values:
    if unknown := [name for name in signals if name not in network.layers]:
        raise InputError(f"the network has no input or unit {listed(unknown)}")
    given = _as_array(rows, network.inputs)
    table = np.atleast_2d(given)
    steps, line_of = _schedule(network, signals)
    lines = max(line_of.values(), default=0) + 1
    wanted = [line_of[name] for name in signals]
    block = 8 * max(1, min(_BLOCK_ROWS, _BLOCK_BYTES // lines, len(table) + 7) // 8)
    values = np.zeros((lines, block), np.int8)
    result = np.empty((len(table), len(signals)), np.int8)
    for start in range(0, len(table), block):
        if start:
            progress.advance("evaluating", start, len(table))
        _spread(_as_bits(table[start : start + block], start, network.inputs), values[: len(network.inputs)])
        _run(steps, values)
        _gather(values[wanted], result[start : start + block])
    return result if given.ndim == 2 else result[0]


def checked_rows(rows: ArrayLike, names: Sequence[str]) -> Values:
    """A table of 0 and 1 with a column for each name, or else an InputError."""
    return _as_bits(np.atleast_2d(_as_array(rows, names)), 0, names)


def all_rows(count: int, start: int = 0, stop: int | None = None) -> Values:
    """The rows of a truth table of `count` inputs, or a range of them. The first input is the most significant."""
    numbers = np.arange(start, 1 << count if stop is None else stop, dtype=">u8")
    return np.unpackbits(numbers.view(np.uint8).reshape(-1, 8), axis=1)[:, 64 - count :].view(np.int8)


def _as_array(rows: Any, inputs: Sequence[str]) -> NDArray[Any]:
    if inputs and set(inputs) & set(getattr(rows, "columns", ())):  # a data frame says which column is which
        if missing := [name for name in inputs if name not in rows.columns]:
            raise InputError(f"the rows have no column {listed(missing)}")
        rows = rows[list(inputs)]
    try:
        table = np.asarray(rows)
    except ValueError:
        raise InputError("the rows are not all of one length") from None
    if table.shape == (0,) and inputs:
        return table.reshape(0, len(inputs))
    if table.ndim not in (1, 2) or table.shape[-1] != len(inputs):
        raise InputError(f"each row needs one value for each of {listed(inputs)}, but the shape is {table.shape}")
    if table.dtype.kind not in "biufO":
        raise InputError(f"rows hold the numbers 0 and 1, not values of type {table.dtype}")
    return table


def _as_bits(rows: NDArray[Any], start: int, inputs: Sequence[str]) -> Values:
    if rows.dtype.itemsize == 1 and rows.view(np.uint8).max(initial=0) <= 1:
        return rows.view(np.int8)
    ones: NDArray[np.bool] = rows == 1
    if (bad := (rows != 0) ^ ones).any():
        row, column = np.argwhere(bad)[0].tolist()
        raise InputError(
            f"input {inputs[column]!r} must be 0 or 1, but row {start + row} has {rows.item(row, column)!r}"
        )
    return ones.view(np.int8)


def _schedule(network: Network, kept: Sequence[str]) -> tuple[list[_Step], dict[str, int]]:
    """The steps, and the line of each signal. A line is used again once nothing more will read it."""
    last_reader = {source: unit.name for unit in network.units for source in unit.weights} | dict.fromkeys(kept, "")
    line_of = {name: line for line, name in enumerate(network.inputs)}
    free = list(reversed(range(len(network.inputs), len(network.layers))))
    steps = []
    for unit in network.units:
        if unit.name in last_reader:
            line_of[unit.name] = free.pop()
            steps.append(_step(unit, line_of))
            free.extend(line_of[source] for source in unit.weights if last_reader[source] == unit.name)
    return steps, line_of


def _step(unit: Unit, line_of: dict[str, int]) -> _Step:
    by_magnitude: dict[int, list[tuple[int, int]]] = {}
    for source, weight in unit.weights.items():
        by_magnitude.setdefault(abs(weight), []).append((weight, line_of[source]))
    groups: list[_Group] = []
    for _, wires in sorted(by_magnitude.items()):
        wires.sort(reverse=True)
        for k in range(0, len(wires), _GROUP):
            weight, first = wires[k]
            rest = [(np.add if w == weight else np.subtract, line) for w, line in wires[k + 1 : k + _GROUP]]
            groups.append((weight, first, rest))
    reach = sum(map(abs, unit.weights.values())) + 1
    threshold = max(-reach, min(unit.threshold, reach))
    return _Step(line_of[unit.name], groups, threshold, np.min_scalar_type(-reach - 1))  # object past 64 bits


def _run(steps: Sequence[_Step], values: Values) -> None:
    lines, fired = list(values), values.view(np.bool)
    count = np.empty(values.shape[1], np.int8)
    scratch = {dtype: tuple(np.empty((2, len(count)), dtype)) for dtype in {step.dtype for step in steps}}
    for line, groups, threshold, dtype in steps:
        total, product = scratch[dtype]
        if not groups:
            total.fill(0)
        into = total
        for weight, first, rest in groups:
            term, counter = lines[first], into if dtype.itemsize == 1 else count
            for operation, source in rest:
                term = operation(term, lines[source], counter)
            if term.dtype != dtype:
                into[:] = term
                term = into
            if weight != 1 or (into is total and term is not total):
                term = np.multiply(term, weight, into)
            if into is product:
                np.add(total, term, total)
            into = product
        np.greater_equal(total, threshold, fired[line])


# NumPy transposes a byte at a time, which would cost more than the network does. So eight slices of a block are
# folded into the bits of one, which is transposed and unfolded.


def _spread(rows: Values, lines: Values) -> None:
    size = lines.shape[1] // 8
    folded = np.zeros((size, len(lines)), np.int8)
    for k in reversed(range(8)):
        part = rows[k * size : (k + 1) * size]
        folded += folded
        folded[: len(part)] |= part
    folded = np.ascontiguousarray(folded.T)
    for k in range(8):
        np.not_equal(folded.view(np.uint8) & 1 << k, 0, lines[:, k * size : (k + 1) * size].view(np.bool))


def _gather(lines: Values, rows: Values) -> None:
    size = lines.shape[1] // 8
    folded = np.zeros((len(lines), size), np.int8)
    for k in reversed(range(8)):
        folded += folded
        folded |= lines[:, k * size : (k + 1) * size]
    folded = np.ascontiguousarray(folded.T)
    for k in range(8):
        part = rows[k * size : (k + 1) * size]
        np.not_equal(folded[: len(part)].view(np.uint8) & 1 << k, 0, part.view(np.bool))
