"""What only a program may do to its process: tune its start-up, and handle Ctrl-C."""

import atexit
import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event

from tcircuit.cli.console import warn

INTERRUPTED = 130  # what a shell reports for SIGINT

_pressed = Event()


def prepare() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices here are small, and idle threads spin
    gc.set_threshold(1_000_000)  # imports and netlists make many objects and next to no cycles
    atexit.register(gc.freeze)  # and looking for those at exit takes a tenth of a short command's time
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # a background job ignores it
        signal.signal(signal.SIGINT, _on_interrupt)
    sys.unraisablehook = _on_unraisable


@contextmanager
def heeding_interrupts() -> Iterator[None]:
    """Native libraries turn a KeyboardInterrupt into errors of their own. This turns it back."""
    try:
        yield
    except Exception:
        check_interrupt()
        raise


def check_interrupt() -> None:
    if _pressed.is_set():
        raise KeyboardInterrupt


def interrupted() -> int:
    warn("tcircuit: interrupted")
    return INTERRUPTED


def _on_interrupt(*_: object) -> None:
    _pressed.set()
    raise KeyboardInterrupt


def _on_unraisable(report: "sys.UnraisableHookArgs") -> None:
    """Ctrl-C in a finaliser or a callback, as while a library loads, would be printed and then forgotten."""
    if _pressed.is_set():
        os._exit(interrupted())
    sys.__unraisablehook__(report)
