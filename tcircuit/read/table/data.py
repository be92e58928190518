"""Real-valued features and their labels, from the cells of a file or an array.

A source is read so only once it has failed as a truth table, and only if that was not for a slip of the hand.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from fractions import Fraction
from math import lcm
from typing import NamedTuple

import numpy as np

from tcircuit.errors import InputError
from tcircuit.model.dataset import LARGEST, Classes, Dataset, RealDataError, as_fraction
from tcircuit.model.network import listed
from tcircuit.read.file import File, quoted
from tcircuit.read.operators import default_outputs
from tcircuit.read.ports import check_unique, numbered
from tcircuit.read.table.rows import Origin, ports_text
from tcircuit.read.table.sheet import plain

Names = Sequence[str] | None

_BITS = {"f": Fraction(0), "false": Fraction(0), "t": Fraction(1), "true": Fraction(1)}
_AFFIRMATIVE = {"t", "true", "yes", "y", "+", "pos", "positive", "on"}
_NEGATIVE = {"f", "false", "no", "n", "-", "−", "neg", "negative", "off"}
_MISSING = {"", "?", "na", "n/a", "nan", "none", "null", "--"}
_PACKED = re.compile("0[01]+")
_GROUPED = re.compile(r"[-−+]?[1-9]\d{0,2}[.,]\d{3}")  # as 1,250 is
_INDEX = re.compile(r"#|id|idx|index|n[or]\.?|row|unnamed: 0", re.IGNORECASE)
_FEWEST_FOR_SLIP = 8  # cells


class Cells(NamedTuple):
    header: Sequence[str] | None
    columns: Sequence[Sequence[str]]
    origin: Origin
    separator: str = ""
    labels: int = 1  # how many of the last columns are labels, unless an option says


def as_data_error(fault: InputError, cells: Callable[[], Cells], inputs: Names, outputs: Names) -> RealDataError:
    """`fault` is why the source is no truth table."""
    cure = "if these are real-valued features, no network reads them, but `learn --single` and `explain` do"
    error = RealDataError(f"{fault.cause}; {cure}", fault.file, fault.line)
    error.read = lambda: _dataset(cells(), inputs, outputs, fault)
    return error


def number_in(cell: str) -> Fraction | None:
    """With a decimal point or a decimal comma. `01` is two bits, and no number."""
    return None if _PACKED.fullmatch(cell) else as_fraction(cell.replace(",", "."))


def _dataset(cells: Cells, inputs: Names, outputs: Names, fault: InputError) -> Dataset:
    names, features, labels = _ports(cells, inputs, outputs)
    columns = [_numbers(cells, k, names[k]) for k in features]
    _check_decimal_marks(cells, features)
    classes, flags = zip(*(_classes(cells, k, names[k]) for k in labels), strict=True)
    notes = _against_slips(cells, [*features, *labels], names, fault)
    if inputs is None and len(features) > 1:
        notes += _against_row_numbers([names[k] for k in features], columns, cells.origin)
    denominator = 1
    for own in {number.denominator for column in columns for number in column}:
        if (denominator := lcm(denominator, own)) > LARGEST:
            raise cells.origin.error("the numbers have no common denominator of up to 100 digits; round them")
    numerators = np.array([[n.numerator * (denominator // n.denominator) for n in c] for c in columns], object).T
    left, right = (tuple(names[k] for k in side) for side in (features, labels))
    examples = f"{len(numerators):,} example{'s' * (len(numerators) > 1)}"
    reading = [f"Real-valued data, with {examples}. {ports_text('Feature', left)}"]
    for name, own_classes in zip(right, classes, strict=True):
        meanings = [f"{quoted(cell)} is {value}" for value, cell in own_classes._asdict().items() if cell]
        reading.append(f"Label: {name}, where {' and '.join(meanings[::-1])}.")
    return Dataset(left, right, numerators, denominator, np.array(flags).T, classes, tuple(reading), tuple(notes))


def _ports(cells: Cells, inputs: Names, outputs: Names) -> tuple[list[str], list[int], list[int]]:
    """Every column's name, the features and the labels. By default the label is the last, or the one with names."""
    width, source = len(cells.columns), File(cells.origin.file or "", b"")
    if cells.header is None:  # the options name the columns in their order
        count = len(inputs) if inputs is not None else max(0, width - (len(outputs) if outputs else cells.labels))
        inputs = inputs or numbered("x", count)
        outputs = outputs or default_outputs(max(1, width - count), set(inputs))
        if len(inputs) + len(outputs) != width:
            named = len(inputs) + len(outputs)
            raise cells.origin.error(f"the table has no header and {width:,} columns, but {named:,} are named")
    names = list(cells.header or (*(inputs or ()), *(outputs or ())))

    def places(chosen: Names) -> list[int]:
        for name in chosen or ():
            if plain(name) not in names:
                raise cells.origin.error(f"no column is named {quoted(name)}; they are {listed(names)}")
        return [names.index(plain(name)) for name in chosen or ()]

    names = list(map(plain, names))
    features, labels = places(inputs), places(outputs)
    rest = sorted(set(range(width)) - {*features, *labels})
    if not labels:
        are_labels = inputs is not None and all(len(set(cells.columns[k])) <= 2 for k in rest)
        labels = rest if are_labels else rest[-cells.labels :]
        classes = [k for k in rest if len(set(cells.columns[k])) == 2 and _value(cells.columns[k][0]) is None]
        if len(classes) == 1 and cells.header and len(set(cells.columns[labels[-1]])) > 2:
            labels = classes
    features = features or sorted(set(rest) - set(labels))
    if not features or not labels:
        raise cells.origin.error("real-valued data need at least one feature, and a label in another column")
    used = {names[k] for k in features + labels}
    if "" in used:
        raise cells.origin.error(f"column {names.index('') + 1} has values but no name; add one to the header")
    check_unique([name for name in names if name in used], "the columns", source)
    check_unique([names[k] for k in features + labels], "--inputs and --outputs", source)
    return names, features, labels


def _value(cell: str) -> Fraction | None:
    return _BITS.get(cell.lower()) if cell.isalpha() else number_in(cell)


def _numbers(cells: Cells, k: int, name: str) -> list[Fraction]:
    column, known = cells.columns[k], {}
    for cell in dict.fromkeys(column):
        if (number := _value(cell)) is None:
            cure = "to leave a column out, name the features with --inputs; name the label with --outputs"
            cause = f"{quoted(cell)} in column {quoted(name)} is not a number such as -2, 0.5, 1e-3 or 1/3; {cure}"
            missing = f"column {quoted(name)} has no value; write one, or remove the row"
            raise cells.origin.error(missing if cell.lower() in _MISSING else cause, column.index(cell))
        known[cell] = number
    return [known[cell] for cell in column]


def _check_decimal_marks(cells: Cells, features: Sequence[int]) -> None:
    """A comma or a point may also set thousands apart, so a table must show which it means."""
    marked = {m: [(r, c) for k in features for r, c in enumerate(cells.columns[k]) if m in c] for m in ".,"}
    if marked["."] and marked[","]:
        (row, rare), (_, usual) = (found[0] for found in sorted(marked.values(), key=len))
        cause = f"{quoted(rare)} and {quoted(usual)} have different decimal marks"
        raise cells.origin.error(f"{cause}; use one, and nothing between thousands", row)
    foreign = marked["." if cells.separator == ";" else ","]  # semicolons go with decimal commas
    if foreign and all(_GROUPED.fullmatch(cell) for _, cell in foreign):
        row, cell = foreign[0]
        cure = f"write {re.sub('[.,]', '', cell)} or {cell}0"
        raise cells.origin.error(f"{quoted(cell)} may be in thousands or have three decimal places; {cure}", row)


def _classes(cells: Cells, k: int, name: str) -> tuple[Classes, list[bool]]:
    """True is the larger number, a word such as yes, or else the later name in the alphabet."""
    column = cells.columns[k]
    keys = {cell: plain(cell).casefold() if (n := number_in(cell)) is None else n for cell in dict.fromkeys(column)}
    first = {key: cell for cell, key in reversed(keys.items())}
    words = {key for key in first if isinstance(key, str)}
    if missing := words & (_MISSING if words <= {"+", "-", "−"} or "-" not in words else {*_MISSING, "-"}):
        cause = f"the label {quoted(name)} has no value; write one, or remove the row"
        raise cells.origin.error(cause, min(column.index(first[key]) for key in missing))
    is_mixed = 0 < len(words) < len(first) or ("x" in words and not words.isdisjoint(_BITS))
    if len(first) > 2 or is_mixed:
        counts = Counter(keys[cell] for cell in column).most_common()
        cause = f"the label {quoted(name)} must be one of two numbers, or of two names, but has"
        cure = "keep the rows of two classes or, if the label is another column, name it with --outputs"
        values = listed(first[key] for key, _ in counts)
        raise cells.origin.error(f"{cause} {values}; {cure}", column.index(first[counts[-1][0]]))
    *_, true = sorted(first, key=lambda key: ((key in _AFFIRMATIVE) - (key in _NEGATIVE), key))
    if len(first) == 1 and true not in {1, 0, -1, *_AFFIRMATIVE, *_NEGATIVE}:
        cure = "it needs two classes or, if the label is another column, choose the columns with --inputs and --outputs"
        raise cells.origin.error(f"the label {quoted(name)} is always {quoted(column[0])}; {cure}")
    if len(first) == 1 and true not in {1, *_AFFIRMATIVE}:
        return Classes(column[0], ""), [False] * len(column)
    false = next((cell for key, cell in first.items() if key != true), "")
    return Classes(false, first[true]), [keys[cell] == true for cell in column]


def _against_row_numbers(names: Sequence[str], columns: Sequence[list[Fraction]], origin: Origin) -> list[str]:
    """As a feature they can make a sorted table separable. They get a note or, beside a truth table, are refused."""
    notes, rows = [], len(columns[0])
    are_bits = [set(column) <= {0, 1} or set(column) <= {-1, 1} for column in columns]
    for name, column in zip(names, columns, strict=True):
        if len(set(column)) < rows or any(number.denominator > 1 for number in column):
            continue
        if (
            rows > 3
            and sum(are_bits) == len(columns) - 1
            and min(column) in (0, 1)
            and max(column) - min(column) < rows
        ):
            cure = "name the other columns with --inputs and --outputs or, if it is a feature, list it in --inputs"
            raise origin.error(f"this would be a truth table but for {quoted(name)}, which numbers the rows; {cure}")
        if _INDEX.fullmatch(name) or (rows > 5 and column == [column[0] + row for row in range(rows)]):
            notes.append(f"{quoted(name)} numbers the rows; if it is no feature, name the others with --inputs")
    return notes


def _against_slips(cells: Cells, used: Sequence[int], names: Sequence[str], fault: InputError) -> list[str]:
    """One stray cell among truth values is refused, unless it is plainly a decimal. A few more get a note."""
    strays, has_names = [], False
    for k in used:
        values = {cell: _value(cell) for cell in set(cells.columns[k])}
        if all(value is None for value in values.values()):
            has_names = True
            continue
        counts = Counter(values[cell] for cell in cells.columns[k])
        bits = (1, 0 if counts[Fraction(0)] >= counts[Fraction(-1)] else -1)
        odd = {cell for cell, value in values.items() if value not in bits}
        strays += [(row, k) for row, cell in enumerate(cells.columns[k]) if cell in odd]
    if not strays and not has_names:
        raise fault
    total = len(used) * len(cells.columns[0])
    if not strays or total < _FEWEST_FOR_SLIP or len(strays) > max(2, total // 10):
        return []
    row, k = min(strays)
    cell = cells.columns[k][row]
    cause = f"this would be a truth table but for {quoted(cell)} in column {quoted(names[k])}"
    if len(strays) == 1 and not re.search(r"[.,/]\d", cell):
        cure = f", or write {cell.rstrip('.,')}.0 to have the table read as real-valued data" * (not cell.isalpha())
        raise cells.origin.error(f"{cause}; correct it{cure}", row)
    others = f", and {len(strays) - 1:,} more" * (len(strays) > 1)
    return [f"{cause} on {cells.origin.place(row)}{others}; it is read as real-valued data"]
