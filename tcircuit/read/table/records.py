"""A table's text as rows of cells, whatever they hold, and which rows are rules or comments."""

import csv
import re
from collections.abc import Iterator

from tcircuit.errors import InputError
from tcircuit.read import limits

_REMARK = re.compile(r" +#[^\"]*$")  # after the cells of a row, where blanks separate them

Record = tuple[int, list[str]]  # a line number and the cells
Layout = tuple[str, bool]  # the separator, and whether bars stand inside cells, as in `0,1 | 1`


class Records:
    def __init__(self, text: str, file: str | None) -> None:
        self.file, self._text = file, text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        self._check_size()

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(cause, self.file, line)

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
            lines = (_REMARK.sub("", line.replace("\t", " ").strip()) + "\n" for line in lines)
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

    def _is_data(self, cells: list[str]) -> bool:
        return self._is_content(cells) and not self._is_comment(cells)

    def _is_content(self, cells: list[str]) -> bool:
        joined = "".join(cells).strip().strip(",; \t")
        return (
            bool(joined)
            and not joined.startswith("```")
            and not (set(joined) <= set("-=+:_~| ") and any(map(_is_rule, cells)))
        )

    def _is_comment(self, cells: list[str]) -> bool:
        """A spreadsheet's `#N/A` is a bad cell, and no comment."""
        first = cells[0].strip()
        return first.startswith("#") and (
            first[1:2] in " #" or (not "".join(cells[1:]).strip(" |") and not _is_failure(first))
        )


def _is_rule(cell: str) -> bool:
    return any(stroke in cell for stroke in ("--", "==", "__", "~~", ":-"))


def _is_failure(cell: str) -> bool:
    return re.fullmatch(r"#[A-Z/0]+[!?]|#N/A", cell) is not None
