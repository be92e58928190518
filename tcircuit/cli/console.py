"""Everything that reaches the terminal goes through here, so that a name can never act as a control sequence."""

import os
import re
import sys
import threading
import time
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import zip_longest
from typing import TYPE_CHECKING, ClassVar, Self

if TYPE_CHECKING:
    from rich.progress import Progress

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_IN_ASCII = str.maketrans({"α": "alpha", "β": "beta", "²": "^2", "·": "*", "×": "*"})
_PIPE_WIDTH, _LEAST_WIDTH, _LEAST_WRAPPED = 100, 40, 16
_QUIET_SECONDS, _FRAME_SECONDS = 1.0, 0.2


class StandardOutputError(OSError):
    """Standard output takes no more: the pipe is closed or the disk is full."""


def printable(text: str) -> str:
    """One line, with each control character spelled as its escape."""
    return _escaped(text).replace("\n", r"\n")


def _escaped(text: str) -> str:
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def say(*lines: str, wrap: bool = True) -> None:
    """Print results to standard output. With no argument, an empty line.

    On a terminal, a line that is too long breaks between words. In a pipe it stays whole, for grep.
    """
    text = _escaped("\n".join(lines))
    if wrap and (room := terminal_width()):
        text = "\n".join(_wrapped(line, room) for line in text.split("\n"))
    with Reporter.hidden(for_good=True):
        try:
            print(text, flush=True)
        except OSError as error:
            raise StandardOutputError(*error.args) from None


def warn(message: str) -> None:
    """Print to standard error."""
    with Reporter.hidden(), suppress(OSError):  # with nowhere to complain, the exit status still tells
        if sys.stderr:
            print(_escaped(message), file=sys.stderr)


def typeset(prose: str) -> str:
    """Our own mathematics, in ASCII on a console that lacks its signs. Not for names, which must stay distinct."""
    try:
        prose.encode(getattr(sys.stdout, "encoding", None) or "utf-8")
    except UnicodeEncodeError:
        return prose.translate(_IN_ASCII)
    return prose


def print_json(value: object) -> None:
    import json

    say(json.dumps(value), wrap=False)


def width(text: str) -> int:
    """How many terminal cells a text takes."""
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def terminal_width() -> int | None:
    """That of COLUMNS, or else of the terminal if standard output is one."""
    with suppress(AttributeError, OSError, ValueError):
        if cells := int(os.environ.get("COLUMNS") or os.get_terminal_size(sys.stdout.fileno()).columns):
            return max(cells, _LEAST_WIDTH)
    return None


def line_width() -> int:
    """What a report is laid out for."""
    return terminal_width() or _PIPE_WIDTH


def fits(lines: Iterable[str]) -> bool:
    return max(map(width, lines), default=0) <= line_width()


def _wrapped(line: str, room: int) -> str:
    if width(line) <= room:
        return line
    indent = line[: len(line) - len(line.lstrip(" "))]
    return "\n".join(indent + part for part in _filled(line.lstrip(" ").split(" "), room - len(indent)))


def _filled(words: Iterable[str], room: int) -> list[str]:
    """Lines of as many words as fit, with a blank between two."""
    lines, used = [list[str]()], 0
    for word in words:
        if used and word and used + width(word.rstrip(" ")) > room:
            lines.append([])
            used = 0
        lines[-1].append(word)
        used += width(word) + 1
    return [" ".join(line).rstrip(" ") for line in lines]


def columns(rows: Iterable[Sequence[object]], *, right: Sequence[int] = (), wrap: Sequence[int] = ()) -> list[str]:
    """Rows of cells as aligned lines. The columns numbered in `right` are aligned to the right.

    Those in `wrap` take more lines where the width demands it. They break at blanks or, in a list, between its items.
    On a terminal any column may, which is better than the terminal's own break in the middle of a row.
    """

    rows = list(rows)
    if rows and not wrap and terminal_width():
        wrap = [k for k in range(len(rows[0])) if any(len(str(row[k])) > _LEAST_WRAPPED for row in rows)]
    lines = _broken(rows, wrap) if wrap else [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(width, column)) for column in zip(*lines, strict=True)]

    def pad(k: int, cell: str) -> str:
        blanks = " " * (widths[k] - width(cell))
        return blanks + cell if k in right else cell + blanks

    return ["  ".join(pad(k, cell) for k, cell in enumerate(line)).rstrip() for line in lines]


def _broken(rows: Iterable[Sequence[object]], wrap: Sequence[int]) -> list[list[str]]:
    """The cells of each line. The widest column gives way first."""

    def words(k: int, cell: object) -> list[str]:
        parts = cell if isinstance(cell, list) else str(cell).split(" ") if k in wrap else [str(cell)]
        return list(map(printable, parts))

    cells, most = [[words(k, cell) for k, cell in enumerate(row)] for row in rows], line_width()
    if not cells:
        return []
    rooms = [
        min(most, max(width(" ".join(cell).rstrip(" ")) for cell in column)) for column in zip(*cells, strict=True)
    ]
    least = {k: max([_LEAST_WRAPPED, *(width(word.rstrip(" ")) for row in cells for word in row[k])]) for k in wrap}
    while sum(rooms) + 2 * len(rooms) - 2 > most and (loose := [k for k in wrap if rooms[k] > least[k]]):
        rooms[max(loose, key=rooms.__getitem__)] -= 1
    return [list(line) for row in cells for line in zip_longest(*map(_filled, row, rooms), fillvalue="")]


def count(number: int, noun: str) -> str:
    """As in "1 unit" and "1,024 rows"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 3] + "..."


class Reporter:
    """Listens to the library's progress, and draws a bar on a terminal once the work has lasted a moment.

    A thread draws, so that a stage which reports once and then works for a minute still shows.
    """

    _active: ClassVar["Reporter | None"] = None  # there is one terminal, and whatever prints must take the bar off it

    def __init__(self) -> None:
        self._state: tuple[str, float, float] | None = None
        self._bar: Progress | None = None
        self._began = time.monotonic()
        self._due = self._began + _QUIET_SECONDS
        self._lock, self._is_over = threading.RLock(), threading.Event()
        self._painter = threading.Thread(target=self._paint, daemon=True)

    def __enter__(self) -> Self:
        if sys.stderr and sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
            Reporter._active = self
            self._painter.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._is_over.set()
        with self.hidden(for_good=True):
            Reporter._active = None
        if self._painter.is_alive():
            self._painter.join()

    def announce(self, message: str) -> None:
        warn(message)

    def advance(self, stage: str, done: float, total: float) -> None:
        self._state = stage, done, total

    @classmethod
    @contextmanager
    def hidden(cls, for_good: bool = False) -> Iterator[None]:
        """Take the bar off the terminal. It comes back after a moment or, `for_good`, only if more work is reported."""
        if (self := cls._active) is None:
            yield
            return
        with self._lock:
            if self._bar:
                self._bar.stop()
            self._bar, self._state = None, None if for_good else self._state
            yield
            self._due = max(self._due, time.monotonic() + 2 * _FRAME_SECONDS)

    def _paint(self) -> None:
        while not self._is_over.wait(_FRAME_SECONDS):
            with self._lock:
                if self._state and time.monotonic() >= self._due:
                    self._draw(*self._state)

    def _draw(self, stage: str, done: float, total: float) -> None:
        if self._bar is None:
            self._bar = _new_bar()
            self._bar.add_task(printable(stage), total=None, seconds=time.monotonic() - self._began)
            self._bar.start()
            self._bar.console.show_cursor()  # a killed process could not give it back
        task = self._bar.tasks[0]
        task.total = total or None
        seconds = time.monotonic() - self._began
        self._bar.update(task.id, description=printable(stage), completed=done, seconds=seconds, refresh=True)


def _new_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TextColumn("{task.fields[seconds]:.0f} s"),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
