"""Work on several cores. Kernels release Python's lock, so threads are enough."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from contextvars import ContextVar, copy_context
from typing import TypeVar

from tcircuit import progress

Item = TypeVar("Item")
Result = TypeVar("Result")

LIMIT = "OMP_NUM_THREADS"  # the variable by which job runners, `--jobs` among them, share out the cores
_is_helper = ContextVar("is_helper", default=False)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def most_threads() -> int:
    limit = os.environ.get(LIMIT, "")
    return 1 if _is_helper.get() else min(cores(), int(limit) if limit.isdecimal() and int(limit) else cores())


def each(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`map`, on threads. The function must change nothing that another call of it can see."""
    if (count := min(most_threads(), len(items))) < 2:
        return list(map(function, items))
    relay = _Relay()

    def run(item: Item) -> Result:
        _is_helper.set(True)
        with progress.listening(relay):
            return function(item)

    with ThreadPoolExecutor(count) as pool:
        try:
            futures = [pool.submit(run, item) for item in items]
            for future in as_completed(futures):
                future.result()
        finally:
            relay.is_stopped = True
            pool.shutdown(cancel_futures=True)
    return [future.result() for future in futures]


class _Relay:
    """Passes progress on to the caller's listener. After an error or Ctrl-C, a thread ends at its next report."""

    def __init__(self) -> None:
        self._outside, self._lock, self.is_stopped = copy_context(), threading.Lock(), False

    def advance(self, stage: str, done: float, total: float) -> None:
        if self.is_stopped:
            raise CancelledError
        with self._lock:
            self._outside.run(progress.advance, stage, 0, 0)

    def announce(self, message: str) -> None:
        with self._lock:
            self._outside.run(progress.announce, message)
