"""Everything that reaches the terminal goes through here, so that a name can never act as a control sequence."""

import re
import sys
import time
import unicodedata
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, ClassVar, Self

if TYPE_CHECKING:
    from rich.progress import Progress

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_QUIET_SECONDS = 1.0


def printable(text: str) -> str:
    """One line, with each control character spelled as its escape."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def say(*lines: str) -> None:
    """Print results to standard output. With no argument, an empty line."""
    Reporter.clear()
    print("\n".join(printable(part) for line in lines for part in line.split("\n")))


def warn(message: str) -> None:
    """Print to standard error."""
    Reporter.clear()
    print("\n".join(map(printable, message.split("\n"))), file=sys.stderr)


def print_json(value: object) -> None:
    import json

    say(json.dumps(value))


def width(text: str) -> int:
    """How many terminal cells a text takes."""
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def columns(rows: Iterable[Sequence[object]], *, gap: str = "  ", right: Sequence[int] = ()) -> list[str]:
    """Rows of cells as aligned lines. The columns numbered in `right` are aligned to the right."""
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(width, column)) for column in zip(*cells, strict=True)]

    def pad(k: int, cell: str) -> str:
        blanks = " " * (widths[k] - width(cell))
        return blanks + cell if k in right else cell + blanks

    return [gap.join(pad(k, cell) for k, cell in enumerate(row)).rstrip() for row in cells]


def count(number: int, noun: str) -> str:
    """As in "1 unit" and "1,024 rows"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 3] + "..."


class Reporter:
    """Listens to the library's progress, and draws a bar on a terminal once the work has lasted a moment."""

    _bar: ClassVar["Progress | None"] = None  # there is one terminal, and whatever prints must take the bar off it

    def __enter__(self) -> Self:
        self._due = time.monotonic() + _QUIET_SECONDS if sys.stderr and sys.stderr.isatty() else float("inf")
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()

    def announce(self, message: str) -> None:
        warn(message)

    def advance(self, stage: str, done: float, total: float) -> None:
        pass

    @classmethod
    def clear(cls) -> None:
        pass
