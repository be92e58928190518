"""Truth tables in CSV or TSV, and the rows that `run --rows` evaluates."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tcircuit.circuit import FALSE, Circuit, CircuitBuilder
from tcircuit.errors import InputError
from tcircuit.read import limits
from tcircuit.read.file import File, quoted
from tcircuit.read.overlap import TooManyStepsError, find_contradiction
from tcircuit.read.ports import check_unique
from tcircuit.read.sheet import BLANK, EITHER, ONE, ZERO, Sheet, plain
from tcircuit.tables import pack

Codes = NDArray[np.uint8]  # ZERO, ONE and EITHER, a row for each line


def read_table(
    text: str, *, file: str | None = None, inputs: Sequence[str] | None = None, outputs: Sequence[str] | None = None
) -> Circuit:
    """`inputs` orders the input columns and `outputs` names the output columns. Given both, the rest are ignored."""
    sheet = Sheet(text, file, [*inputs, *outputs] if inputs is not None and outputs else ())
    if not sheet.lines:
        raise sheet.error("no rows follow the header", sheet.header_line)
    left, right = _ports(sheet, inputs, outputs)
    given, values = np.hsplit(sheet.bits(left + right), [len(left)])
    missing, is_exact = _check_rows(sheet, given, values, right)

    builder = CircuitBuilder(inputs if inputs is not None else (sheet.names[k] for k in left))
    names = list(outputs or (sheet.names[k] for k in right))
    if len(given) << 2 >= 1 << len(left) and not (given == EITHER).any():
        if len(right) << len(left) > limits.TRUTH_VALUES:
            raise sheet.error(f"the outputs have more values than the limit of {limits.TRUTH_VALUES:,}")
        drivers, dont_cares = _from_tables(builder, given, values)
    else:
        if np.count_nonzero(given != EITHER) + values.size > limits.WIRES:
            raise sheet.error(f"the rows need more wires than the limit of {limits.WIRES:,}")
        drivers, dont_cares = _from_cubes(builder, given, values, is_complete=is_exact and not missing)
    notes = _missing_note(missing, is_exact, len(left))
    return builder.build(zip(names, drivers, strict=True), dict(zip(names, dont_cares, strict=True)), notes=notes)


def read_rows(text: str, inputs: Sequence[str], *, file: str | None = None) -> Codes:
    """Rows of 0 and 1, in the file's order, with a column for each input. Other columns are ignored.

    A row with an x becomes two, so there may be more rows than lines.
    """
    if not inputs:
        raise InputError("the circuit has no inputs, so it takes no rows", file)
    sheet = Sheet(text, file, inputs)
    given = sheet.bits(sheet.columns(inputs))
    if len(given) and (given[0] == EITHER).all() and next(sheet.cells(sheet.columns(inputs)[0])) in "-–—":
        raise sheet.error(
            "a row of dashes may be a rule, or stand for every row; remove it, or write x", sheet.lines[0]
        )
    if not _can_expand(given, 0):
        raise sheet.error(f"with both values for each x, there are more cells than the limit of {limits.TABLE_CELLS:,}")
    return _expanded(given)[0]


def _ports(sheet: Sheet, inputs: Sequence[str] | None, outputs: Sequence[str] | None) -> tuple[list[int], list[int]]:
    """The columns of the inputs and of the outputs."""
    source = File(sheet.file or "the table", b"")
    check_unique([plain(name) for name in (*(inputs or ()), *(outputs or ()))], "--inputs and --outputs", source)
    if inputs is not None and outputs:
        return sheet.columns(inputs), sheet.columns(outputs)
    groups = _groups(sheet)
    every = [k for group in groups for k in group]
    if len(groups) > 2 and len(groups) < len(every):
        cure = "keep only the one between inputs and outputs, or name the columns with --inputs and --outputs"
        raise sheet.error(f"{len(groups) - 1} empty or | columns divide the table; {cure}", sheet.header_line)
    if len(groups) == len(sheet.lines) == 1 and not sheet.names[0] and next(sheet.cells(0)) == "|":
        groups.insert(0, [])  # constants have no inputs
    left, right = groups if len(groups) == 2 else (every[:-1], every[-1:])
    if outputs:
        right = sheet.columns(outputs)
        left = sorted(set(left if len(groups) == 2 else every) - set(right))
    if inputs is not None:
        columns = sheet.columns(inputs)
        if left_out := set(left) - set(columns) or set(right) & set(columns):
            cause = f"--inputs and the header disagree on whether {quoted(sheet.names[min(left_out)])} is an input"
            raise sheet.error(f"{cause}; name the outputs with --outputs too", sheet.header_line)
        left = columns
    # An output may have the name of the input that it copies.
    for columns in (left, right) if len(groups) == 2 else (left + right,):
        check_unique([sheet.names[k] for k in columns], "the columns", source, sheet.header_line)
    return left, right


def _groups(sheet: Sheet) -> list[list[int]]:
    """The named columns, as the empty ones divide them."""
    groups: list[list[int]] = [[]]
    is_empty = (sheet.codes == BLANK).all(axis=0)
    for k, name in enumerate(sheet.names):
        if name:
            groups[-1].append(k)
        elif is_empty[k]:
            groups.append([])
        elif k or not _is_index(sheet):
            raise sheet.error(f"column {k + 1} has values but no name; add one to the header", sheet.header_line)
    return [group for group in groups if group]


def _is_index(sheet: Sheet) -> bool:
    """pandas writes the number of each row in an unnamed first column."""
    cells = list(sheet.cells(0))
    return all(map(str.isdecimal, cells)) and len(set(cells)) == len(cells) > 2


def _can_expand(given: Codes, outputs: int) -> bool:
    rows = np.exp2(np.minimum((given == EITHER).sum(axis=1), 64)).sum()
    return bool(rows <= limits.TABLE_ROWS and rows * (given.shape[1] + outputs) <= limits.TABLE_CELLS)


def _expanded(given: Codes) -> tuple[Codes, NDArray[np.intp]]:
    """The rows with both values for each x, counting up, and the row that each came from."""
    either = given == EITHER
    counts = 1 << either.sum(axis=1)
    origins = np.repeat(np.arange(len(given)), counts)
    rows, rank = given[origins], np.arange(len(origins)) - (counts.cumsum() - counts)[origins]
    for column in np.flatnonzero(either.any(axis=0))[::-1]:
        is_open = either[origins, column]
        rows[is_open, column] = rank[is_open] & 1
        rank >>= is_open
    return rows, origins


def _check_rows(sheet: Sheet, given: Codes, values: Codes, columns: list[int]) -> tuple[int, bool]:
    """Refuses contradictions. Returns the number of missing rows, and whether that is exact or a lower bound."""
    if is_exact := _can_expand(given, values.shape[1]):
        rows, origins = _expanded(given)
        keys = np.packbits(np.hstack([rows, np.zeros((len(rows), 1), np.uint8)]), axis=1)  # never of width 0
        distinct, inverse = np.unique(np.ascontiguousarray(keys).view(f"V{keys.shape[1]}").ravel(), return_inverse=True)
        covered = len(distinct)
        pair = _clash(inverse, origins, values) if covered < len(rows) else None
    else:
        covered = sum(1 << count for count in (given == EITHER).sum(axis=1).tolist())
        cubes = np.frombuffer(b"01-", np.uint8)[given]
        try:
            pair = find_contradiction(cubes, values == ONE, values == ZERO)
        except TooManyStepsError as error:
            raise sheet.error(f"{error}; give the rows that are 1 as a PLA") from None
    if pair:
        first, second = sorted(pair)
        k = int((values[first] + values[second] == ONE).argmax())
        row = "".join(map(str, np.minimum(given[first], given[second]) % EITHER))
        cause = f"{quoted(sheet.names[columns[k]])} is {values[first, k]} on line {sheet.lines[first]}"
        cause += f" but {values[second, k]} on line {sheet.lines[second]}, both for the inputs {quoted(row)}"
        cure = "correct one or, if the outputs are other columns, name them with --outputs"
        raise sheet.error(f"two rows contradict each other: {cause}; {cure}", sheet.lines[second])
    return max(0, (1 << given.shape[1]) - covered), is_exact


def _clash(keys: NDArray[np.intp], origins: NDArray[np.intp], values: Codes) -> tuple[int, int] | None:
    """Two lines that share a key, and give one output 1 and 0."""
    for column in values.T:
        value, says_one = column[origins], np.full(len(keys), -1)
        says_one[keys[value == ONE]] = origins[value == ONE]
        if (opposed := (value == ZERO) & (says_one[keys] >= 0)).any():
            return int(origins[opposed.argmax()]), int(says_one[keys[opposed.argmax()]])
    return None


def _from_tables(builder: CircuitBuilder, given: Codes, values: Codes) -> tuple[list[int], list[int]]:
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


def _from_cubes(builder: CircuitBuilder, given: Codes, values: Codes, is_complete: bool) -> tuple[list[int], list[int]]:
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
