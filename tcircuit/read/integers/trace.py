"""What one call of a function on symbols has done, and the place in the user's code to which an error belongs."""

from __future__ import annotations

import inspect
from contextvars import ContextVar
from enum import Enum, auto
from types import FrameType, TracebackType
from typing import TYPE_CHECKING

from tcircuit.errors import InputError
from tcircuit.read import limits

if TYPE_CHECKING:
    from tcircuit.read.integers.symbols import Symbol


class Kind(Enum):
    """A symbol's operands are symbols or ints, in the order in which Python writes them, except as noted."""

    INPUT = auto()  # none
    ADD = auto()
    SUBTRACT = auto()
    MULTIPLY = auto()
    QUOTIENT = auto()  # of numbers that cannot be negative
    REMAINDER = auto()  # likewise
    BIT_COUNT = auto()  # likewise
    NOT = auto()
    AND = auto()
    OR = auto()
    XOR = auto()
    SHIFT_LEFT = auto()
    SHIFT_RIGHT = auto()
    GREATER = auto()
    AT_LEAST = auto()
    EQUAL = auto()
    WHERE = auto()  # a condition of 0 or 1, and its two choices
    LOOKUP = auto()  # the index, a tuple of its values, and then the entry for each


class Trace:
    def __init__(self) -> None:
        self.symbols: list[Symbol] = []  # each after its operands
        self.named: dict[str, list[Symbol | int]] = {}
        self.faults: list[tuple[Symbol, InputError, str]] = []  # 1 where Python would raise an error; that, and a cure
        self.failure: InputError | None = None  # the first, in case the function catches it

    def add(self, symbol: Symbol) -> int:
        if len(self.symbols) >= limits.OPERATIONS:
            raise self.fail(f"the function does more operations than the limit of {limits.OPERATIONS:,}")
        self.symbols.append(symbol)
        return len(self.symbols) - 1

    def fail(self, cause: str) -> InputError:
        self.failure = self.failure or error_here(cause)
        return self.failure

    def forbid(self, fault: Symbol, cause: str, cure: str) -> None:
        self.faults.append((fault, error_here(cause), cure))


ACTIVE: ContextVar[Trace | None] = ContextVar("trace", default=None)


def error_here(cause: str) -> InputError:
    """An error at the innermost line that is not this package's."""
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    return error_at(frame, cause)


def error_at(place: FrameType | TracebackType | None, cause: str) -> InputError:
    if place is None:
        return InputError(cause)
    found = inspect.getframeinfo(place)
    text = found.code_context[0].rstrip() if found.code_context else None
    offset = found.positions and found.positions.col_offset  # in bytes
    column = None if text is None or offset is None else 1 + len(text.encode()[:offset].decode(errors="ignore"))
    return InputError(cause, found.filename, found.lineno, column, text)
