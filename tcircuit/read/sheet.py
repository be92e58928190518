"""A table of bits as a spreadsheet saves it or a person types it: finds the separator, the header and the rows."""

import csv
import re
import unicodedata
from array import array
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from tcircuit import progress
from tcircuit.errors import InputError
from tcircuit.network import listed
from tcircuit.read import limits
from tcircuit.read.file import quoted

ZERO, ONE, EITHER, MINUS_ONE, BLANK, OTHER = range(6)
_WORDS = {"f": ZERO, "false": ZERO, "t": ONE, "true": ONE, "": BLANK, "|": BLANK} | dict.fromkeys("x-?–—", EITHER)
_NUMBER = re.compile(r"([-−+]?)([01])(?:[.,]0{1,20})?(?:e\+?0{1,3})?")
_SEPARATORS = (",", ";", "\t", "|", " ")
_LINES_SEARCHED = 100  # for the first row of values

Record = tuple[int, list[str]]  # a line number and the cells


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


class Sheet:
    """`names` are the header's cells, and `codes` has a row for each line of values and a column for each name.

    Where the caller knows some of the names, `wanted` finds the header by them, and other columns may hold anything.
    """

    def __init__(self, text: str, file: str | None, wanted: Sequence[str] = ()) -> None:
        self.file, self._wanted = file, {plain(name) for name in wanted}
        self._text, self._codes = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), _Codes()
        self._check_size()
        self._separator, self._has_bars, (self.header_line, header) = self._layout()
        if self._is_comment(header) and len(header) > 1 and header[0].strip() != "#":  # as numpy.savetxt writes it
            header = [header[0].strip()[1:], *header[1:]]
        self.names = [name if (name := plain(cell)) != "|" else "" for cell in header]
        self.lines = array("i")
        self.codes = self._read_rows(header)

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(cause, self.file, line)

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
        for line, cells in self._records(self._separator, self._has_bars):
            if line in lines:
                yield cells[column].strip() if column < len(cells) else ""

    def _bad_cell(self, row: int, column: int) -> InputError:
        cell, name = next(islice(self.cells(column), row, None)), quoted(self.names[column])
        if self.codes[row, column] == BLANK:
            return self.error(f"column {name} has no value; write one, or x for a don't care", self.lines[row])
        values = "0/1, T/F, true/false, -1/+1 or, for a don't care, x, - or ?"
        cure = "start a remark with #, or leave a column out by naming the others with --inputs and --outputs"
        cause = f"{quoted(cell)} in column {name} is not one of {values}"
        return self.error(cause if self._wanted else f"{cause}; {cure}", self.lines[row])

    def _check_size(self) -> None:
        if self._text.count("\n") > limits.TABLE_ROWS:
            raise self.error(f"more lines than the limit of {limits.TABLE_ROWS:,}")
        if max(map(self._text.count, ",;\t")) > limits.TABLE_CELLS:
            raise self.error(f"more cells than the limit of {limits.TABLE_CELLS:,}")
        if long := re.search(f"(?m)^.{{{limits.TABLE_LINE + 1}}}", self._text):
            line = self._text.count("\n", 0, long.start()) + 1
            raise self.error(f"more characters in a line than the limit of {limits.TABLE_LINE:,}", line)

    def _records(self, separator: str, has_bars: bool) -> Iterator[Record]:
        lines: Iterator[str] = (line[0] for line in re.finditer(r".*\n|.+", self._text))
        if separator == " ":
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        line = 1
        try:
            for cells in reader:
                if len(cells) > limits.TABLE_COLUMNS:
                    raise self.error(f"more columns than the limit of {limits.TABLE_COLUMNS:,}", line)
                yield line, [p for c in cells for p in re.split(r"(\|)", c) if p.strip()] if has_bars else cells
                line = reader.line_num + 1
        except csv.Error:
            cause = f"a cell is past the limit of {csv.field_size_limit():,} characters; is a quote left open?"
            raise self.error(cause, line) from None

    def _layout(self) -> tuple[str, bool, Record]:
        """The separator; whether bars stand inside cells, as in `0,1 | 1`; and the header."""
        tops: dict[tuple[str, bool], list[Record]] = {}
        failure = None
        for layout in ((separator, bars) for bars in (False, True) for separator in _SEPARATORS):
            try:
                records = islice(self._records(*layout), 100 * _LINES_SEARCHED)  # empty lines count a little
                tops[layout] = top = list(islice((r for r in records if self._is_content(r[1])), _LINES_SEARCHED))
            except InputError as error:
                failure = failure or error
                continue
            if header := self._named_header(top) if self._wanted else self._header_above_values(top):
                return *layout, header
        if failure:
            raise failure
        raise self._no_header(tops)

    def _is_content(self, cells: list[str]) -> bool:
        joined = "".join(cells).strip().strip(",; \t")
        return (
            bool(joined)
            and not joined.startswith("```")
            and not (set(joined) <= set("-=+:_| ") and any(map(_is_rule, cells)))
        )

    def _is_comment(self, cells: list[str]) -> bool:
        """A spreadsheet's `#N/A` is a bad cell, and no comment."""
        first = cells[0].strip()
        return first.startswith("#") and (
            first[1:2] in " #" or (not "".join(cells[1:]).strip(" |") and not _is_failure(first))
        )

    def _filled(self, cells: list[str]) -> list[int]:
        return [code for cell in cells if (code := self._codes[cell]) != BLANK]

    def _named_header(self, top: list[Record]) -> Record | None:
        for line, cells in top:
            if self._wanted <= {plain(cells[0].strip().removeprefix("# ")), *map(plain, cells)}:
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
        choices = [record for record in names if not self._is_comment(record[1])] or names or above[:1]
        return choices[-1] if choices else None

    def _is_row(self, cells: list[str]) -> bool:
        filled = self._filled(cells)
        return len(filled) > 1 and OTHER not in filled

    def _has_values(self, cells: list[str], letters: set[str]) -> bool:
        values = [cell.strip() for cell in cells if self._codes[cell] < BLANK]
        is_name = [value.lower() in {"x", "t", "f"} - letters for value in values]
        return len(set(values)) < len(values) or not all(is_name)

    def _no_header(self, tops: dict[tuple[str, bool], list[Record]]) -> InputError:
        top = max(tops.values(), key=lambda top: sum(len(self._filled(cells)) for _, cells in top))
        if not top:
            return self.error("the table is empty; it needs a header and rows, such as `a,b,y` and `0,1,1`")
        line, cells = max(top, key=lambda record: (len(self._wanted & {*map(plain, record[1])}), len(record[1])))
        if OTHER not in self._filled(cells) and not self._wanted & {*map(plain, cells)}:
            return self.error("the table has no header; add a first line that names the columns", line)
        if self._wanted:
            name = quoted(min(self._wanted - {*map(plain, cells)}))
            return self.error(f"no column is named {name}; the header has {quoted(', '.join(cells))}", line)
        if len(self._filled(cells)) < 2:
            return self.error("a table needs two columns or more, separated by commas, semicolons or tabs", line)
        values = "0/1, T/F, true/false, -1/+1, x, - or ?"
        for number, row in top:
            if number > line and (bad := [cell for cell in row if self._codes[cell] == OTHER]):
                cure = "to leave a column out, name the others with --inputs and --outputs"
                return self.error(f"{quoted(bad[0])} is not one of {values}; {cure}", number)
        return self.error(f"no row of {values} follows the header", line)

    def _read_rows(self, header: list[str]) -> NDArray[np.uint8]:
        width, code_of, codes = len(header), self._codes.__getitem__, bytearray()
        total = self._text.count("\n") + 1
        for line, cells in self._records(self._separator, self._has_bars):
            if line <= self.header_line:
                continue
            row = bytes(map(code_of, cells))
            if (OTHER in row or not row.strip(bytes([BLANK]))) and self._is_skipped(cells, header):
                continue
            if len(row) != width:
                if row[width:].strip(bytes([BLANK])):
                    count = len(row.rstrip(bytes([BLANK])))
                    raise self.error(f"this row has {count} cells, but the header names only {width}", line)
                row = row[:width].ljust(width, bytes([BLANK]))
            codes += row
            self.lines.append(line)
            if len(codes) > limits.TABLE_CELLS:
                raise self.error(f"more cells than the limit of {limits.TABLE_CELLS:,}", line)
            if not line % 16384:
                progress.advance("reading", line, total)
        return np.frombuffer(codes, np.uint8).reshape(-1, width)

    def _is_skipped(self, cells: list[str], header: list[str]) -> bool:
        """Empty rows, rules, comments, and the header again where two files were joined."""
        return not self._filled(cells) or not self._is_content(cells) or self._is_comment(cells) or cells == header


def plain(name: str) -> str:
    """A name without its padding, or the apostrophe that keeps a spreadsheet from running it as a formula."""
    return re.sub(r"^'(?=[-=+@])", "", unicodedata.normalize("NFC", name.strip()))


def _is_rule(cell: str) -> bool:
    return any(stroke in cell for stroke in ("--", "==", "__", ":-"))


def _is_failure(cell: str) -> bool:
    return re.fullmatch(r"#[A-Z/0]+[!?]|#N/A", cell) is not None
