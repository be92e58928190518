"""The processes behind `--jobs`."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from typing import Any

from tcircuit import progress
from tcircuit.cli.console import Reporter
from tcircuit.errors import UndecidedError
from tcircuit.solvers import threads


class Workers(ThreadPoolExecutor):
    """Each thread has a pool of one process, since a shared pool fails all its work when one process is killed."""

    def __init__(self, jobs: int) -> None:
        super().__init__(jobs)
        self._pools: dict[int, ProcessPoolExecutor] = {}  # by thread
        self._others = set(multiprocessing.active_children())
        self._starting = threading.Lock()
        self._is_stopped, self._share = False, max(1, threads.most_threads() // jobs)

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        return super().submit(self._run, function, *arguments, **keywords)

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if error:  # Ctrl-C should not wait for the circuits under way
            with self._starting:
                self._is_stopped = True
                for worker in set(multiprocessing.active_children()) - self._others:
                    worker.kill()
        self.shutdown(cancel_futures=True)
        for pool in self._pools.values():
            pool.shutdown()

    def _run(self, *call: Any, **keywords: Any) -> object:
        with self._starting:
            if self._is_stopped:
                return None
            future = self._hand_over(*call, **keywords)
        try:
            return future.result()
        except BrokenProcessPool:
            raise UndecidedError("its process was killed; if memory ran out, try fewer --jobs") from None

    def _hand_over(self, *call: Any, **keywords: Any) -> Future[object]:
        if pool := self._pools.get(threading.get_ident()):
            with suppress(BrokenProcessPool):
                return pool.submit(_announcing, *call, **keywords)
        pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _begin, (self._share,))
        self._pools[threading.get_ident()] = pool
        if hasattr(signal, "pthread_sigmask"):  # the process inherits a deafness to Ctrl-C, which the parent answers
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        return pool.submit(_announcing, *call, **keywords)


def _announcing(function: Callable[..., object], *arguments: object, **keywords: object) -> object:
    """A worker draws no bar, but says so when it must compile the kernels."""
    with progress.listening(Reporter()):
        return function(*arguments, **keywords)


def _begin(most_threads: int) -> None:
    """A worker keeps to its share of the cores, and does not outlive its parent."""
    os.environ[threads.LIMIT] = str(most_threads)
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
