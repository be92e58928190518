"""A table of bits as a spreadsheet saves it or a person types it: finds the separator, the header and the rows."""

import re
import unicodedata
from array import array
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from tcircuit import progress
from tcircuit.errors import InputError
from tcircuit.model.cubes import EITHER, ONE, ZERO
from tcircuit.model.dataset import as_fraction
from tcircuit.model.network import listed
from tcircuit.read import limits
from tcircuit.read.file import quoted
from tcircuit.read.table.packed import Field, bus_bits, field_of, spread_header
from tcircuit.read.table.records import Layout, Record, Records

MINUS_ONE, BLANK, OTHER = range(3, 6)  # what else a cell may be
_WORDS = {"f": ZERO, "false": ZERO, "t": ONE, "true": ONE, "": BLANK, "|": BLANK} | dict.fromkeys("x-?–—", EITHER)
_NUMBER = re.compile(r"([-−+]?)([01])(?:[.,]0{1,20})?(?:e\+?0{1,3})?")
_SEPARATORS = (",", ";", "\t", "|", " ")
_LINES_SEARCHED = 100  # for the first row of values


class NoTableError(InputError):
    """The text has no table at all, rather than one with a fault in it."""


class _Codes(dict[str, int]):
    def __missing__(self, cell: str) -> int:
        word = unicodedata.normalize("NFKC", cell).strip().lower()
        if number := _NUMBER.fullmatch(word):
            code = ZERO if number[2] == "0" else ONE if number[1] in "+" else MINUS_ONE
        else:
            code = _WORDS.get(word, OTHER)
        if len(self) < 10_000:  # a column of remarks is not worth remembering
            self[cell] = code
        return code


class Sheet(Records):
    """`names` are the header's cells, and `codes` has a row for each line of values and a column for each name.

    Where the caller knows some of the names, `wanted` finds the header by them, and other columns may hold anything.
    A cell of several bits becomes several columns. With no header, `header_line` is 0 and the names are placeholders.
    """

    def __init__(self, text: str, file: str | None, wanted: Sequence[str] = ()) -> None:
        super().__init__(text, file)
        self._wanted, self._codes = {plain(name) for name in wanted}, _Codes()
        self._layout, (self.header_line, header), self._fields = self._find_layout()
        self._header = header = self._uncommented(header)
        if any(map(bus_bits, header)):
            below = (c for line, c in self._records(*self._layout) if line > self.header_line and self._is_data(c))
            header, self._fields = spread_header(header, next(below, []))
            if len(header) > limits.TABLE_COLUMNS:
                raise self.error(f"more columns than the limit of {limits.TABLE_COLUMNS:,}", self.header_line)
        self.names = [name if (name := plain(cell)) != "|" else "" for cell in header]
        self.lines = array("i")
        self.codes = self._read_rows(len(header))

    @property
    def has_header(self) -> bool:
        return self.header_line > 0

    def words(self, columns: Sequence[int]) -> list[int]:
        """For each column, the number of the cell that it was written in."""
        cells = [k for k, field in enumerate(self._fields) for _ in range(field.width)]
        return [cells[k] if k < len(cells) else k for k in columns]

    def columns(self, names: Sequence[str]) -> list[int]:
        places: dict[str, list[int]] = {}
        for k, name in enumerate(self.names):
            places.setdefault(name, []).append(k)
        if len({*map(plain, names)}) < len({*names}):
            raise self.error("two names differ only in blanks or in how an accent is stored; rename one")
        for name in names:
            if not (found := places.get(plain(name))):
                raise self.error(f"no column is named {quoted(name)}; they are {listed(self.names)}", self.header_line)
            # An output that copies an input may have its name.
            if any((self.codes[:, k] != self.codes[:, found[0]]).any() for k in found[1:]):
                raise self.error(f"two different columns are named {quoted(name)}; rename one", self.header_line)
        return [places[plain(name)][0] for name in names]

    def bits(self, columns: Sequence[int]) -> NDArray[np.uint8]:
        """These columns, as ZERO, ONE and EITHER."""
        codes = self.codes[:, list(columns)]
        if (codes >= BLANK).any():
            row, k = divmod(int((codes >= BLANK).argmax()), len(columns))
            raise self._bad_cell(row, columns[k])
        negative = codes == MINUS_ONE
        if (mixed := negative.any(axis=0) & (codes == ZERO).any(axis=0)).any():
            k = int(mixed.argmax())
            cause = f"column {quoted(self.names[columns[k]])} has both 0 and -1, so -1 may mean false, true or either"
            raise self.error(f"{cause}; use 0/1 or -1/+1, and x for a don't care", self.lines[negative[:, k].argmax()])
        codes[negative] = ZERO
        return codes

    def cells(self, column: int) -> Iterator[str]:
        """A column as it was written. This reads the text again, since only codes are kept."""
        lines = set(self.lines)
        for line, cells in self._records(*self._layout):
            if line in lines:
                cells = self._spread(line, cells)
                yield cells[column].strip() if column < len(cells) else ""

    def _bad_cell(self, row: int, column: int) -> InputError:
        cell, name = next(islice(self.cells(column), row, None)), quoted(self.names[column])
        if self.codes[row, column] == BLANK:
            return self.error(f"column {name} has no value; write one, or x for a don't care", self.lines[row])
        values = "0/1, T/F, true/false, -1/+1 or, for a don't care, x, - or ?"
        cure = "start a remark with #, or leave a column out by naming the others with --inputs and --outputs"
        cause = f"{quoted(cell)} in column {name} is not one of {values}"
        return self.error(cause if self._wanted else f"{cause}; {cure}", self.lines[row])

    def _find_layout(self) -> tuple[Layout, Record, list[Field]]:
        """The layout, the header and, if the rows are packed, their fields."""
        tops: dict[Layout, list[Record]] = {}
        failure = None
        for layout in self._layouts():
            try:
                records = islice(self._records(*layout), 100 * _LINES_SEARCHED)  # empty lines count a little
                tops[layout] = top = list(islice((r for r in records if self._is_content(r[1])), _LINES_SEARCHED))
            except InputError as error:
                failure = failure or error
                continue
            finders = [self._named_header] if self._wanted else [self._marked_header, self._header_above_values]
            if header := next(filter(None, (find(top) for find in finders)), None):
                return layout, header, []
        # Rows with no header may read in several layouts, as `0,1` is a number too. The most cells explain them best.
        found = [(layout, *rows) for layout, top in tops.items() if (rows := self._bare_rows(top))]
        if found:
            return max(found, key=lambda choice: sum(map(bool, choice[1][1])))
        if failure:
            raise failure
        cause, line = self._why_no_table(tops)
        raise NoTableError(cause, self.file, line)

    def _layouts(self) -> list[Layout]:
        """In the order in which they are tried. A lone bar on each line is a divider, and no separator."""
        layouts = [(separator, bars) for bars in (False, True) for separator in _SEPARATORS]
        lines = [line for line in self._first_lines() if "|" in line and not line.startswith("#")]
        if not lines or any(line.count("|") > 1 for line in lines):
            return layouts
        used = [(s, bars) for s, bars in layouts if not bars or s == " " or any(s in line for line in lines)]
        return sorted(used, key=lambda layout: " |".find(layout[0]))  # blanks and bars last

    def _first_lines(self) -> list[str]:
        return self._text[: limits.TABLE_LINE].split("\n", _LINES_SEARCHED)[:_LINES_SEARCHED]

    def _marked_header(self, top: list[Record]) -> Record | None:
        """Names of buses, or Logisim's rule of ~ below it, mark a header whatever its rows hold."""
        lines = self._first_lines()
        for line, cells in (record for record in top if not self._is_comment(record[1])):
            if self._is_row(cells) and not set("".join(cells)) <= set("xXtTfF| "):
                break
            is_ruled = line < len(lines) and lines[line].startswith("~~") and "|" in cells
            if len(self._filled(cells)) > 1 and (is_ruled or any(map(bus_bits, cells))):
                return line, cells
        return None

    def _bare_rows(self, top: list[Record]) -> tuple[Record, list[Field]] | None:
        """Rows with no header, or packed rows below a header that names each bit."""
        records = [record for record in top if not self._is_comment(record[1])]
        for k, (_, cells) in enumerate(records[:2]):
            fields = list(map(field_of, cells))
            bits = [bit for field, cell in zip(fields, cells, strict=True) for bit in field.bits(cell) or ()]
            if not self._filled(bits) or OTHER in self._filled(bits):
                continue
            if k:
                is_named = len(bits) == len(records[0][1]) > len(cells)
                return (records[0], fields) if is_named and self._wanted <= {*map(plain, records[0][1])} else None
            if set("".join(bits)) <= set("xXtTfF| ") and len(set(bits)) == len(bits):  # these may as well be names
                return None
            names = [f"column {n}" * (self._codes[bit] != BLANK) for n, bit in enumerate(bits, 1)]
            return ((0, names), fields) if len(self._filled(bits)) > 1 or len(self._wanted) == 1 else None
        return None

    def _uncommented(self, header: list[str]) -> list[str]:
        """numpy.savetxt writes the header as a comment."""
        if not self._is_comment(header) or len(header) < 2:
            return header
        first = header[0].strip()
        return [first[1:], *header[1:]] if first != "#" else header[1:] if self._layout[0] == " " else header

    def _spread(self, line: int, cells: list[str]) -> list[str]:
        """A cell for each bit."""
        spread: list[str] = []
        for field, cell in zip(self._fields, cells, strict=False):
            if (bits := field.bits(cell)) is None:
                forms = f"{field.width} bits" + f", or {(field.width + 3) // 4} in hex" * field.takes_hex
                raise self.error(f"{quoted(cell.strip())} does not fit its column, whose cells have {forms}", line)
            spread += bits
        return spread + cells[len(self._fields) :]

    def _filled(self, cells: list[str]) -> list[int]:
        return [code for cell in cells if (code := self._codes[cell]) != BLANK]

    def _named_header(self, top: list[Record]) -> Record | None:
        for line, cells in top:
            buses = (bit for cell in cells for bit in bus_bits(cell))
            if self._wanted <= {plain(cells[0].strip().removeprefix("# ")), *map(plain, cells), *buses}:
                return line, cells
        return None

    def _header_above_values(self, top: list[Record]) -> Record | None:
        """The last row of names above the first row of values. Names such as x, T and F can pass for values."""
        k = next((k for k, (_, cells) in enumerate(top) if self._is_row(cells)), None)
        if k is None:
            codes = [self._filled(cells) for _, cells in top]
            is_constant = codes in ([[OTHER], [ZERO]], [[OTHER], [ONE]])  # one name above one value
            return top[0] if is_constant and not set(top[0][1][0]) & set(_SEPARATORS) else None
        line, cells = top[k]
        above = [record for record in top[:k] if len(self._filled(record[1])) > 1]
        below = {cell.strip().lower() for _, row in top[k + 1 :] for cell in row if self._codes[cell] < BLANK}
        letters = {"t", "f"} if below <= set("x-?tf") else set()  # those that are this table's values
        words = [word for cell in cells if (word := cell.strip(" |"))]
        if not letters and len(set(words)) == len(words) and set(words) <= set("xXtTfF"):
            if not any(len(self._filled(other)) >= len(words) for _, other in above):
                return line, cells
            if not below & {"t", "f"} and set(words) - set("xX"):
                raise self.error("this row may be names or values; remove the title above it, or write 0 and 1", line)
        # A row with a slip in it must not pass for the header, and turn the real one into a title.
        names = [record for record in above if not self._has_values(record[1], letters)]
        # A comment is the header only if it has a name for each column.
        comments = [r for r in names if len(self._filled([c for c in r[1] if c != "#"])) == len(words)]
        others = [record for record in above if not self._is_comment(record[1])]
        choices = [record for record in names if record in others] or comments or others[:1]
        if choices and _is_example(header := choices[-1][1]):
            raise self.error(f"{quoted(', '.join(header))} is neither a header nor a row of values", choices[-1][0])
        return choices[-1] if choices else None

    def _is_row(self, cells: list[str]) -> bool:
        filled = self._filled(cells)
        return len(filled) > 1 and OTHER not in filled

    def _has_values(self, cells: list[str], letters: set[str]) -> bool:
        values = [cell.strip() for cell in cells if self._codes[cell] < BLANK]
        is_name = [value.lower() in {"x", "t", "f"} - letters for value in values]
        return len(set(values)) < len(values) or not all(is_name)

    def _why_no_table(self, tops: dict[Layout, list[Record]]) -> tuple[str, int | None]:
        """The cause, and its line."""
        top = max(tops.values(), key=lambda top: sum(len(self._filled(cells)) for _, cells in top))
        if not top:
            return "the table is empty; it needs a header and rows, such as `a,b,y` and `0,1,1`", None
        line, cells = max(top, key=lambda record: (len(self._wanted & {*map(plain, record[1])}), len(record[1])))
        if OTHER not in self._filled(cells) and not self._wanted & {*map(plain, cells)}:
            return "the table has no header; add a first line that names the columns", line
        if self._wanted:
            name = quoted(min(self._wanted - {*map(plain, cells)}))
            return f"no column is named {name}; the header has {quoted(', '.join(cells))}", line
        if len(self._filled(cells)) < 2:
            return "a table needs two columns or more, separated by commas, semicolons or tabs", line
        values = "0/1, T/F, true/false, -1/+1, x, - or ?"
        for number, row in top:
            if number > line and (bad := [cell for cell in row if self._codes[cell] == OTHER]):
                cure = "to leave a column out, name the others with --inputs and --outputs"
                return f"{quoted(bad[0])} is not one of {values}; {cure}", number
        return f"no row of {values} follows the header", line

    def _read_rows(self, width: int) -> NDArray[np.uint8]:
        code_of, codes = self._codes.__getitem__, bytearray()
        total, is_packed = self._text.count("\n") + 1, any(field.width > 1 for field in self._fields)
        for line, cells in self._records(*self._layout):
            if line <= self.header_line:
                continue
            row = bytes(map(code_of, cells))
            if (OTHER in row or not row.strip(bytes([BLANK]))) and self._is_skipped(cells):
                continue
            if is_packed:
                row = bytes(map(code_of, self._spread(line, cells)))
            if len(row) != width:
                if row[width:].strip(bytes([BLANK])):
                    count = len(row.rstrip(bytes([BLANK])))
                    first = "the header names" if self.has_header else "the first has"
                    raise self.error(f"this row has {count} cells, but {first} only {width}", line)
                row = row[:width].ljust(width, bytes([BLANK]))
            codes += row
            self.lines.append(line)
            if len(codes) > limits.TABLE_CELLS:
                raise self.error(f"more cells than the limit of {limits.TABLE_CELLS:,}", line)
            if not line % 16384:
                progress.advance("reading", line, total)
        return np.frombuffer(codes, np.uint8).reshape(-1, width)

    def _is_skipped(self, cells: list[str]) -> bool:
        """Empty rows, rules, comments, and the header again where two files were joined."""
        return not self._filled(cells) or not self._is_data(cells) or cells == self._header


def plain(name: str) -> str:
    """A name without its padding, or the apostrophe that keeps a spreadsheet from running it as a formula."""
    return re.sub(r"^'(?=[-=+@])", "", unicodedata.normalize("NFC", name.strip()))


def _is_example(cells: list[str]) -> bool:
    """Like `0,O,1`, `2,3,1` or `0.5,3,2`, and unlike pandas' `0,1,2` for unnamed columns, or a netlist's `1,2,9`."""
    words = [word for cell in cells if (word := cell.strip(" |"))]
    if words == list(map(str, range(len(words)))):
        return False
    are_numbers = all(as_fraction(word.replace(",", ".")) is not None for word in words)
    if are_numbers and (words[-1] in ("0", "1") or not all(map(str.isdecimal, words))):
        return True
    return 2 * sum(bool(re.fullmatch("-?[01]+", word)) for word in words) > len(words)
