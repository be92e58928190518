"""A table of real-valued features as a spreadsheet saves it: finds the separator, the header and the rows."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

from tcircuit.errors import InputError
from tcircuit.model.network import listed
from tcircuit.read import limits
from tcircuit.read.file import File, quoted
from tcircuit.read.table.data import Cells, Names, as_data_error, number_in
from tcircuit.read.table.packed import bus_bits
from tcircuit.read.table.records import Record, Records
from tcircuit.read.table.rows import Origin
from tcircuit.read.table.sheet import plain
from tcircuit.read.table.workbook import sheets_of

_SEPARATORS = (";", "\t", ",", "|", " ")  # `1,5;a` has one number either way, and the first separator wins
_LINES_SEARCHED = 100
_CELLS_SEARCHED = 100_000  # for one that no truth table has


def refusal_of(fault: InputError, file: File, is_workbook: bool, inputs: Names, outputs: Names) -> InputError:
    """For a file that is no truth table: the same fault or, if it holds real-valued data, the way to those."""
    try:
        texts = sheets_of(file) if is_workbook else {"": file.text()}
        places = {title: f"{file.name}, sheet {quoted(title)}" if len(texts) > 1 else file.name for title in texts}
        sheets = {title: DataSheet(text, places[title]) for title, text in texts.items()}
        real = {title: sheet for title, sheet in sheets.items() if sheet.looks_real()}
    except InputError:
        return fault

    def cells() -> Cells:
        named = [title for title, sheet in real.items() if sheet.has_columns([*(inputs or ()), *(outputs or ())])]
        if len(titles := named or list(real)) > 1:
            cure = "hide all but one, or name the columns of one with --inputs and --outputs"
            raise file.error(f"several sheets hold data: {listed(titles)}; {cure}")
        return real[titles[0]].cells()

    return as_data_error(fault, cells, inputs, outputs) if real else fault


class DataSheet(Records):
    def __init__(self, text: str, file: str | None) -> None:
        super().__init__(text, file)
        tops = {separator: self._top(separator) for separator in _SEPARATORS}
        self._separator = max(tops, key=lambda s: sum(_count_numbers(c) for _, c in tops[s] if not self._is_comment(c)))
        top = tops[self._separator]
        rows = [(line, _width(cells)) for line, cells in top if _count_numbers(cells) and not self._is_comment(cells)]
        self._has_rows = bool(rows)
        self._header_line, self._header = self._find_header(top, rows) if rows else (0, [])

    def _top(self, separator: str) -> list[Record]:
        with suppress(InputError):
            records = islice(self._records(separator, False), 100 * _LINES_SEARCHED)
            return list(islice((r for r in records if _width(r[1]) > 1 and self._is_content(r[1])), _LINES_SEARCHED))
        return []

    def _find_header(self, top: list[Record], rows: list[tuple[int, int]]) -> Record:
        """The last row with no number above the first of the usual width, or else a comment of that width."""
        usual = Counter(width for _, width in rows[::-1]).most_common(1)[0][0]
        start = next(line for line, width in rows if width == usual)
        above = [(line, cells) for line, cells in top if line < start and not _count_numbers(cells)][::-1]
        # A first example with no readable number has a label, and must not turn the real header into a title.
        labels = Counter(cells[-1].strip() for _, cells in top if _count_numbers(cells))
        whole = [record for record in above if _width(record[1]) == usual and not self._is_comment(record[1])]
        while len(whole) > 1 and whole[0][1][-1].strip() in labels:
            above.remove(whole.pop(0))
        for line, cells in sorted(above, key=lambda record: self._is_comment(record[1])):
            heads_row_numbers = cells[0].strip() == "#" and self._separator != " " and _width(cells) == usual
            if heads_row_numbers or not self._is_comment(cells):
                return line, cells
            if _width(names := [cells[0].strip()[1:], *cells[1:]]) == usual:  # as numpy.savetxt writes it
                return line, names if names[0] or self._separator != " " else names[1:]
        # pandas numbers the columns that have no names. Such a row is no example if it would make a third class.
        *first, last = (cell.strip() for cell in dict(top)[start] if cell.strip())
        is_numbered = first == list(map(str, range(len(first)))) and labels[last] == 1 and len(labels) == 3
        return (start, dict(top)[start]) if is_numbered and len(first) > 1 else (0, [])

    def _rows(self, most: int) -> list[Record]:
        """Up to the row with which there are more than `most` cells."""
        rows = []
        for line, cells in self._records(self._separator, False):
            if line > self._header_line and self._is_data(cells) and cells != self._header and _width(cells):
                rows.append((line, [cell.strip() for cell in cells]))
                if (most := most - len(cells)) < 0:
                    break
        return rows

    def has_columns(self, names: Iterable[str]) -> bool:
        return {*map(plain, names)} <= {*map(plain, self._header)}

    def looks_real(self) -> bool:
        """Whether it has numbers or names of classes that no truth table has, and no bits that share a cell."""
        if not self._has_rows or any(map(bus_bits, self._header)):
            return False
        rows = [cells for _, cells in self._rows(_CELLS_SEARCHED)]
        numbers = {cell: number_in(cell) for cell in {cell for cells in rows for cell in cells}}
        if any(cell.isdecimal() and set(cell) <= {"0", "1"} and n is None for cell, n in numbers.items()):
            return bool({n for cell, n in numbers.items() if n is not None and not set(cell) <= {"0", "1"}})
        values = set(numbers.values()) - {None}
        names = {cell.lower() for cell, n in numbers.items() if n is None} - {"", "|", "x", "-", "?", "t", "f"}
        is_named = len(names - {"true", "false"}) > 1 or "+" in names or {"x", "o"} <= set(map(str.lower, numbers))
        return is_named or not (values <= {0, 1} or values <= {-1, 1})

    def cells(self) -> Cells:
        """Without empty columns, dividers and pandas' unnamed column of row numbers."""
        rows = self._rows(limits.DATA_CELLS)
        lines, width = [line for line, _ in rows], len(self._header or rows[0][1])
        if sum(len(cells) for _, cells in rows) > limits.DATA_CELLS or len(rows) * width > limits.DATA_CELLS:
            raise self.error(f"real-valued data have more cells than the limit of {limits.DATA_CELLS:,}")
        for line, cells in rows:
            if any(cells[width:]):
                first = "the header names" if self._header else "the first has"
                cure = "; with decimal commas, put semicolons between the cells" * (self._separator == ",")
                raise self.error(f"this row has {len(cells)} cells, but {first} only {width}{cure}", line)
        columns = list(zip(*((cells + [""] * width)[:width] for _, cells in rows), strict=True))
        names = [name.strip(" |") for name in self._header] or [""] * width
        kept = [k for k, column in enumerate(columns) if names[k] or set(column) - {"", "|"}]
        index = columns[0]
        if self._header and not names[0] and all(map(str.isdecimal, index)) and len(set(index)) == len(index) > 2:
            kept.remove(0)
        header = [names[k] for k in kept] if self._header else None
        gaps = [at for at in range(1, len(kept)) if kept[at] > kept[at - 1] + 1]
        labels = len(kept) - gaps[0] if len(gaps) == 1 else 1
        return Cells(header, [columns[k] for k in kept], Origin(self.file, lines), self._separator, labels)


def _width(cells: list[str]) -> int:
    return sum(bool(cell.strip(" \t|")) for cell in cells)


def _count_numbers(cells: list[str]) -> int:
    return sum(number_in(cell) is not None for cell in cells[:_LINES_SEARCHED])
