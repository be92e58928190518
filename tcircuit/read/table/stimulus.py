"""The rows that `run --rows` evaluates: a column for each input, or one of numbers for a whole bus."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from tcircuit.errors import InputError
from tcircuit.model.buses import Port, buses
from tcircuit.model.cubes import EITHER, Cubes, expanded
from tcircuit.model.state import Clock
from tcircuit.read import format_of, limits
from tcircuit.read.file import File, quoted
from tcircuit.read.table import columns_by_position, sheet_in
from tcircuit.read.table.packed import bus_bits
from tcircuit.read.table.records import Layout, Record
from tcircuit.read.table.rows import can_expand
from tcircuit.read.table.sheet import Sheet, plain
from tcircuit.read.words.numerals import number_for

_BINARY = re.compile(r"[01][01_]*([.,]0+)?")
_ONE_BIT = re.compile(r"(0+|1)([.,]0+)?|[-xX?–—]")  # which means the same in any radix
_WHOLE_FLOAT = re.compile(r"([-+]?[0-9]{1,15})[.,]00?")  # 1.000 may be a thousand
_EXPONENT = re.compile(r"[-+]?[0-9.,]+[eE][-+][0-9]+")
_EXACT_DIGITS = 15  # of a spreadsheet's number


class Stimulus(NamedTuple):
    rows: Cubes  # of 0 and 1, with a column for each input
    numbers: list[Port]  # the buses that were given as numbers
    notes: list[str]


class _NumberSheet(Sheet):
    """A sheet whose header may name a bus in place of its bits."""

    def __init__(self, text: str, file: str | None, inputs: Sequence[str], words: Sequence[Port]) -> None:
        self._inputs, self._buses = inputs, words
        super().__init__(text, file, inputs)

    def numbers(self) -> dict[Port, Sequence[str]]:
        """The cells of each bus that has a column of its own, and not one for each bit."""
        whole = [bus for bus in self._whole(self.names) if plain(bus.name) in self.names]
        places = {k: bus for bus in whole for k, name in enumerate(self.names) if name == plain(bus.name)}
        lines, columns, found = set(self.lines), {k: list[str]() for k in places}, dict[Port, Sequence[str]]()
        for line, cells in self._records(*self._layout):
            if line in lines:
                cells = self._spread(line, cells)
                for k, column in columns.items():
                    column.append(cells[k].strip() if k < len(cells) else "")
        for k, bus in places.items():
            if found.setdefault(bus, columns[k]) != columns[k]:
                raise self.error(f"two different columns are named {quoted(bus.name)}; rename one", self.header_line)
            if twice := [bit for bit in bus.bits if plain(bit) in self.names]:
                raise self.error(f"{quoted(twice[0])} has a column, and so has its bus; remove one", self.header_line)
        return found

    def _whole(self, cells: list[str]) -> list[Port]:
        names = {plain(name) for cell in cells for name in bus_bits(cell) or [cell]}
        has = {bus: [plain(bit) in names for bit in bus.bits] for bus in self._buses}
        return [bus for bus, bits in has.items() if not all(bits) and (plain(bus.name) in names or not any(bits))]

    def _want(self, cells: list[str]) -> None:
        names = {bit: bus.name for bus in self._whole(cells) for bit in bus.bits}
        self._wanted = {plain(names.get(name, name)) for name in self._inputs}

    def _named_header(self, top: list[Record]) -> Record | None:
        for record in top:
            self._want(record[1])
            if super()._named_header([record]):
                return record
        self._wanted = set(map(plain, self._inputs))  # rows with no header are bits
        return None

    def _why_no_table(self, tops: dict[Layout, list[Record]]) -> tuple[str, int | None]:
        self._want([cell for top in tops.values() for _, cells in top for cell in cells])
        return super()._why_no_table(tops)


def read_rows_file(
    file: File, inputs: Sequence[str], ports: Iterable[Port] = (), are_steps: bool = False, clock: Clock | None = None
) -> Stimulus:
    """The rows in the file's order. Other columns are ignored.

    A row with an x becomes two, so there may be more rows than lines. Steps may have no x.
    """
    if not inputs:
        raise file.error("the circuit has no inputs, so it takes no rows")
    is_workbook, words = format_of(file.name) == "xlsx", [bus for bus in buses(inputs, "input", ports) if bus.range]
    sheet, _ = sheet_in(file, is_workbook, inputs, partial(_sheet, words=words))
    if clock and sheet.has_header and plain(clock.name) in sheet.names:
        cause = f"{quoted(clock.name)} is the clock, which is no input: each row stands for one {clock.edge} edge"
        raise sheet.error(f"{cause}; remove its column, and keep a row for each such edge", sheet.header_line)
    if len(sheet.lines) * len(inputs) > limits.TABLE_CELLS:
        raise sheet.error(f"the rows have more bits than the limit of {limits.TABLE_CELLS:,}")
    numbers = sheet.numbers() if isinstance(sheet, _NumberSheet) else {}
    given, places = np.empty((len(sheet.lines), len(inputs)), np.uint8), {name: k for k, name in enumerate(inputs)}
    for bus, cells in numbers.items():
        given[:, [places.pop(bit) for bit in bus.bits]] = _bits(sheet, bus, cells, is_workbook)
    notes = _check_radix(sheet, numbers)
    columns = sheet.columns(list(places)) if sheet.has_header else columns_by_position(sheet, inputs)
    given[:, list(places.values())] = sheet.bits(columns)
    is_open = given == EITHER
    if len(given) and is_open[0].all() and next(chain(*numbers.values(), *map(sheet.cells, columns))) in "-–—":
        cause = "a row of dashes may be a rule, or stand for every row"
        raise sheet.error(f"{cause}; remove it, or write x", sheet.lines[0])
    if are_steps and is_open.any():
        cause = "each row is one step, so it cannot stand for both values of an input; write 0 or 1"
        raise sheet.error(cause, sheet.lines[int(is_open.any(axis=1).argmax())])
    if not can_expand(given, 0):
        raise sheet.error(f"with both values for each x, there are more cells than the limit of {limits.TABLE_CELLS:,}")
    return Stimulus(expanded(given)[0], list(numbers), notes)


def may_be_binary(cells: Iterable[str]) -> bool:
    """Whether nothing shows these numbers to be decimal, and one of them would be another in binary."""
    longer = [cell for cell in set(cells) if not _ONE_BIT.fullmatch(cell)]
    return bool(longer) and all(map(_BINARY.fullmatch, longer))


def _sheet(text: str, file: str | None, inputs: Sequence[str], words: Sequence[Port]) -> Sheet:
    """Where a table has every bit, the names of buses in a title or a comment are no header."""
    if not words:
        return Sheet(text, file, inputs)
    with suppress(InputError):
        sheet = Sheet(text, file, inputs)
        if sheet.has_header or columns_by_position(sheet, inputs):
            return sheet
    return _NumberSheet(text, file, inputs, words)


def _bits(sheet: Sheet, bus: Port, cells: Sequence[str], is_workbook: bool) -> Cubes:
    """A column for each bit, the least significant first."""
    size, mask, packed = (bus.width + 7) // 8, (1 << bus.width) - 1, dict[str, bytes]()
    is_open = sheet.codes[:, sheet.names.index(plain(bus.name))] == EITHER
    for cell, line, is_any in zip(cells, sheet.lines, is_open.tolist(), strict=True):
        if cell not in packed:
            try:
                packed[cell] = (0 if is_any else _number(bus, cell, is_workbook) & mask).to_bytes(size, "little")
            except InputError as error:
                raise sheet.error(error.cause, line) from None
    rows = np.frombuffer(b"".join(map(packed.__getitem__, cells)), np.uint8).reshape(-1, size)
    bits = np.unpackbits(rows, axis=1, count=bus.width, bitorder="little")
    bits[is_open] = EITHER
    return bits


def _number(bus: Port, cell: str, is_workbook: bool) -> int:
    text = cell.replace("−", "-")
    if _EXPONENT.fullmatch(text) or (is_workbook and _may_be_rounded(text.lstrip("-"))):
        cause = f"{quoted(cell)} in column {quoted(bus.name)} may have been rounded"
        raise InputError(f"{cause}, as a spreadsheet keeps {_EXACT_DIGITS} digits; write the number in hex, after 0x")
    try:
        return number_for(bus, whole[1] if (whole := _WHOLE_FLOAT.fullmatch(text)) else text)
    except InputError as error:
        raise InputError(error.cause + _cure(bus) * bool(_BINARY.fullmatch(text))) from None


def _may_be_rounded(digits: str) -> bool:
    """A workbook stores 15 digits and zeros, or the 16 of a float. A longer float has an exponent."""
    rest = digits[_EXACT_DIGITS:] if digits.isdecimal() else ""
    return set(rest) == {"0"} or (len(rest) == 1 and int(digits) >= 1 << 53)


def _check_radix(sheet: Sheet, numbers: dict[Port, Sequence[str]]) -> list[str]:
    """A spreadsheet drops the leading zeros of 0010, and so does Verilog's %0b. Returns notes."""
    notes = []
    for bus, cells in numbers.items():
        if may_be_binary(cells):
            cell, line = next(pair for pair in zip(cells, sheet.lines, strict=True) if may_be_binary(pair[:1]))
            doubt = f"{quoted(cell)} in column {quoted(bus.name)}"
            if may_be_binary(chain(*numbers.values())):
                decimal = f"; for decimal, write one of them as in {bus.width}'d10"
                raise sheet.error(f"{doubt} may be decimal or binary{_cure(bus)}{decimal}", line)
            notes.append(f"{doubt} is read as decimal, like the other columns{_cure(bus)}")
    return notes


def _cure(bus: Port) -> str:
    header = "{}[{}:{}]".format(bus.name, *bus.range or ())
    by_header = f", or name the column {header} and give every bit" * (bus_bits(header) == bus.bits[::-1])
    return f"; for binary, put 0b before each number{by_header}"
