"""Builds every kernel that the cache lacks, with a process for each core, since numba compiles on one thread only."""

import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, suppress
from queue import SimpleQueue

from filelock import FileLock

from tcircuit import progress
from tcircuit.solvers.jit.loading import cache_folder, cached, keep, kernel_modules, path_of
from tcircuit.solvers.threads import cores

_STAGE = "compiling kernels"
_MOST_PROCESSES = 4  # each compiles the shared functions again, and the largest package is over a quarter of the work


def build_all(top: str) -> None:
    """Those of a top-level package, and of all the packages in it."""
    with ExitStack() as stack:
        fate = "There is no writable cache to keep them"
        progress.advance(_STAGE)
        with suppress(OSError, NotImplementedError):  # the second, where the file system has no locks
            cache_folder().mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(cache_folder() / "lock"))  # another process may be building them now
            fate = "They are kept for later runs"
        if missing := [package for package in _packages(top) if not cached(package)]:
            progress.announce(f"Compiling tcircuit's kernels, which takes up to half a minute. {fate}.")
            _build(missing)


def _packages(top: str) -> list[str]:
    """Those that have kernels. The largest come first, so that the processes finish together."""
    root = path_of(top)
    names = (".".join([top, *file.parent.relative_to(root).parts]) for file in root.rglob("__init__.py"))
    return sorted(filter(kernel_modules, names), key=lambda name: (-_inner_functions(name), name))


def _inner_functions(package: str) -> int:
    return sum(file.read_bytes().count(b"\n@inner") for file in path_of(package).glob("*.py"))


def _build(packages: list[str]) -> None:
    count, idle = min(cores(), len(packages), _MOST_PROCESSES), SimpleQueue[subprocess.Popen[bytes]]()

    def build(package: str) -> None:
        process = idle.get()
        try:
            keep(package, _ask(process, package))
        finally:
            idle.put(process)

    with ThreadPoolExecutor(count) as threads, ExitStack() as stack:
        for _ in range(count):
            idle.put(process := stack.enter_context(_start_compiler()))
            stack.callback(process.kill)  # so that Ctrl-C does not wait for it
        stack.callback(threads.shutdown, wait=False, cancel_futures=True)
        progress.advance(_STAGE, 0, len(packages))
        for done, future in enumerate(as_completed(threads.submit(build, package) for package in packages), 1):
            future.result()
            progress.advance(_STAGE, done, len(packages))


def _start_compiler() -> subprocess.Popen[bytes]:
    """Not by multiprocessing, which would run the user's script again."""
    paths = os.pathsep.join(map(str, [path_of("tcircuit").parent, *sys.path]))
    environment = os.environ | {"PYTHONPATH": paths, "OPENBLAS_NUM_THREADS": "1"}
    command, pipe = [sys.executable, "-P", "-m", f"{__package__}.compiler"], subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment, start_new_session=True)


def _ask(process: subprocess.Popen[bytes], package: str) -> bytes:
    assert process.stdin and process.stdout
    try:
        os.write(process.stdin.fileno(), f"{package}\n".encode())
        return bytes(pickle.load(process.stdout))
    except (EOFError, OSError, pickle.UnpicklingError):
        raise RuntimeError(f"the kernels of {package} could not be compiled") from None
