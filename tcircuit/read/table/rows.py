"""The circuit of a table's rows, wherever they came from. Rows that are not listed are don't cares."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tcircuit.errors import InputError
from tcircuit.model.circuit import FALSE, Circuit, CircuitBuilder, Listing
from tcircuit.model.cubes import EITHER, ONE, ZERO, Cubes, count_rows, expanded
from tcircuit.model.tables import pack
from tcircuit.read import limits
from tcircuit.read.file import quoted
from tcircuit.read.overlap import TooManyStepsError, find_contradiction

_MOST_NAMES_SHOWN = 12


class Origin(NamedTuple):
    """Where the rows are, for messages. An array has no lines, and its rows go by their numbers."""

    file: str | None = None
    lines: Sequence[int] | None = None

    def place(self, row: int) -> str:
        return f"row {row}" if self.lines is None else f"line {self.lines[row]}"

    def error(self, cause: str, row: int | None = None) -> InputError:
        return InputError(cause, self.file, None if row is None or self.lines is None else self.lines[row])


def circuit_of(
    inputs: Sequence[str], outputs: Sequence[str], listing: Listing, origin: Origin, remark: str = ""
) -> Circuit:
    """`remark` follows the names of the ports in the circuit's reading."""
    given, values = listing.rows, listing.values
    missing, is_exact = _check_rows(given, values, outputs, origin)
    builder = CircuitBuilder(inputs)
    if len(given) << 2 >= 1 << len(inputs) and not (given == EITHER).any():
        if len(outputs) << len(inputs) > limits.TRUTH_VALUES:
            raise origin.error(f"the outputs have more values than the limit of {limits.TRUTH_VALUES:,}")
        drivers, dont_cares = _from_tables(builder, given, values)
    else:
        if np.count_nonzero(given != EITHER) + values.size > limits.WIRES:
            raise origin.error(f"the rows need more wires than the limit of {limits.WIRES:,}")
        drivers, dont_cares = _from_cubes(builder, given, values, is_complete=is_exact and not missing)
    return builder.build(
        zip(outputs, drivers, strict=True),
        dict(zip(outputs, dont_cares, strict=True)),
        reading=[f"{ports_text('Input', inputs)} {ports_text('Output', outputs)} {remark}".strip()],
        notes=_missing_note(missing, is_exact, len(inputs)),
        listing=listing,
    )


def bipolar_names(
    names: Sequence[str], has_minus_one: NDArray[np.bool_], has_zero: NDArray[np.bool_]
) -> frozenset[str]:
    """The columns whose false is -1. A column that is never false follows the others, if they agree."""
    flags = has_minus_one | (has_minus_one.any() and not has_zero.any())
    return frozenset(name for name, flag in zip(names, flags.tolist(), strict=True) if flag)


def can_expand(given: Cubes, outputs: int) -> bool:
    rows = count_rows(given)
    return rows <= limits.TABLE_ROWS and rows * (given.shape[1] + outputs) <= limits.TABLE_CELLS


def ports_text(kind: str, names: Sequence[str]) -> str:
    if len(names) > _MOST_NAMES_SHOWN:
        return f"{kind}s: {', '.join(names[:3])}, ..., {names[-1]} ({len(names):,} in all)."
    return f"{kind}{'s' * (len(names) != 1)}: {', '.join(names) or 'none'}."


def _check_rows(given: Cubes, values: Cubes, outputs: Sequence[str], origin: Origin) -> tuple[int, bool]:
    """Refuses contradictions. Returns the number of missing rows, and whether that is exact or a lower bound."""
    if is_exact := can_expand(given, values.shape[1]):
        rows, origins = expanded(given)
        keys = np.packbits(np.hstack([rows, np.zeros((len(rows), 1), np.uint8)]), axis=1)  # never of width 0
        distinct, inverse = np.unique(np.ascontiguousarray(keys).view(f"V{keys.shape[1]}").ravel(), return_inverse=True)
        covered = len(distinct)
        pair = _clash(inverse, origins, values) if covered < len(rows) else None
    else:
        covered = count_rows(given)
        cubes = np.frombuffer(b"01-", np.uint8)[given]
        try:
            pair = find_contradiction(cubes, values == ONE, values == ZERO)
        except TooManyStepsError as error:
            raise origin.error(f"{error}; give the rows that are 1 as a PLA") from None
    if pair:
        first, second = sorted(pair)
        k = int((values[first] + values[second] == ONE).argmax())
        row = "".join(map(str, np.minimum(given[first], given[second]) % EITHER))
        cause = f"{quoted(outputs[k])} is {values[first, k]} on {origin.place(first)}"
        cause += f" but {values[second, k]} on {origin.place(second)}, both for the inputs {quoted(row)}"
        cure = "correct one or, if the outputs are other columns, name them with --outputs"
        raise origin.error(f"two rows contradict each other: {cause}; {cure}", second)
    return max(0, (1 << given.shape[1]) - covered), is_exact


def _clash(keys: NDArray[np.intp], origins: NDArray[np.intp], values: Cubes) -> tuple[int, int] | None:
    """Two lines that share a key, and give one output 1 and 0."""
    for column in values.T:
        value, says_one = column[origins], np.full(len(keys), -1)
        says_one[keys[value == ONE]] = origins[value == ONE]
        if (opposed := (value == ZERO) & (says_one[keys] >= 0)).any():
            return int(origins[opposed.argmax()]), int(says_one[keys[opposed.argmax()]])
    return None


def _from_tables(builder: CircuitBuilder, given: Cubes, values: Cubes) -> tuple[list[int], list[int]]:
    fanins, numbers = list(builder.literals.values()), np.zeros(len(given), np.int64)
    for column in given.T:
        numbers = numbers << 1 | column
    drivers, dont_cares = [], []
    for column in values.T:
        table = np.full(1 << len(fanins), EITHER, np.uint8)
        table[numbers[column != EITHER]] = column[column != EITHER]
        drivers.append(builder.table(fanins, pack(table == ONE)))
        dont_cares.append(builder.table(fanins, pack(table == EITHER)))
    return drivers, dont_cares


def _from_cubes(builder: CircuitBuilder, given: Cubes, values: Cubes, is_complete: bool) -> tuple[list[int], list[int]]:
    is_total = is_complete & ~(values == EITHER).any(axis=0)
    is_needed = (values == ONE).any(axis=1) | (not is_total.all())
    negations = 2 * np.arange(1, given.shape[1] + 1) + 1
    cubes = np.full(len(given), FALSE)
    for k in np.flatnonzero(is_needed):
        cubes[k] = builder.all_of((negations - given[k])[given[k] != EITHER].tolist())
    drivers = [builder.any_of(cubes[column == ONE].tolist()) for column in values.T]
    dont_cares = [
        FALSE if total else builder.any_of(cubes[column != EITHER].tolist()) ^ 1
        for column, total in zip(values.T, is_total, strict=True)
    ]
    return drivers, dont_cares


def _missing_note(missing: int, is_exact: bool, inputs: int) -> list[str]:
    if not missing:
        return [] if is_exact else ["any rows that are missing are don't cares; the table is too wide to count them"]
    if inputs > 60:
        count = f"all but {(1 << inputs) - missing:,}" if is_exact else "some"
        return [f"{count} of the 2^{inputs} rows are missing, and are don't cares"]
    rest = "is missing, and is a don't care" if missing == 1 else "are missing, and are don't cares"
    return [f"{'' if is_exact else 'at least '}{missing:,} of the {1 << inputs:,} rows {rest}"]
