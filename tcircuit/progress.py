"""How long work tells a listener where it is. With no listener, which is the default, nothing happens."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol


class Listener(Protocol):
    def advance(self, stage: str, done: float, total: float) -> None: ...

    def announce(self, message: str) -> None: ...


_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def advance(stage: str, done: float = 0, total: float = 0) -> None:
    """Report `done` out of `total` in a named stage. A total of 0 means unknown."""
    if listener := _listener.get():
        listener.advance(stage, done, total)


def announce(message: str) -> None:
    """Tell the user something once, on a terminal or not."""
    if listener := _listener.get():
        listener.announce(message)
