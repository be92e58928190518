"""How kernels are compiled and cached. Importing this loads numba, which small inputs must never do.

Kernels allocate nothing: their callers hand them every array, so no call pays for reference counting.
"""

import hashlib
import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from platformdirs import user_cache_path

from tcircuit import progress

Function = TypeVar("Function", bound=Callable[..., Any])
Record = Any  # one element of a structured array, which a kernel receives by reference
Array = Any


def record(dtype: np.dtype[Any]) -> Record:
    return np.zeros(1, dtype)[0]


def scalars(names: str) -> list[tuple[str, str]]:
    """Integer fields of a record."""
    return [(name, "i8") for name in names.split()]


def kernel(function: Function) -> Function:
    """A compiled function that Python calls. It is cached together with everything that it calls."""
    return _compiled(function, nogil=True)  # so that a progress bar keeps moving


def inner(function: Function) -> Function:
    """A compiled function that only other compiled functions call."""
    return _compiled(function, no_cpython_wrapper=True)


def _compiled(function: Function, **options: bool) -> Function:
    folder = _cache_folder(function.__module__)
    previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)  # type: ignore[attr-defined]
    try:
        dispatcher: Any = numba.njit(
            cache=folder is not None, error_model="numpy", no_cfunc_wrapper=True, _nrt=False, **options
        )(function)  # type: ignore[call-overload]
    finally:
        numba.config.CACHE_DIR = previous  # type: ignore[attr-defined]
    resolve = dispatcher.get_call_template
    # Left alone, numba compiles a function again for each constant and each width of integer that it is called with.
    dispatcher.get_call_template = lambda args, kws: resolve(tuple(map(_widened, args)), kws)
    return cast(Function, dispatcher)


def _widened(kind: Any) -> Any:
    return numba.int64 if isinstance(kind, numba.types.Integer) else numba.types.unliteral(kind)  # type: ignore[no-untyped-call]


@cache
def _digest(module: str) -> str:
    """A hash of a module and of all that it imports from this package: numba itself watches only the one file."""
    source = Path(sys.modules[module].__file__ or "").read_bytes()
    imported = [name.decode() for name in re.findall(rb"^from (tcircuit\.[\w.]+) import", source, re.MULTILINE)]
    return hashlib.sha256(source + "".join(map(_digest, imported)).encode()).hexdigest()[:16]


@cache
def _cache_folder(module: str) -> Path | None:
    folder = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("tcircuit")) / "kernels" / _digest(module)
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder if os.access(folder, os.W_OK) else None


class _Announcer(event.Listener):
    announced = False

    def on_start(self, started: Any) -> None:
        module = started.data["dispatcher"].py_func.__module__
        if module.startswith("tcircuit.") and not self.announced:
            self.announced = True
            fate = (
                "They are kept for later runs" if _cache_folder(module) else "There is no writable cache to keep them"
            )
            progress.announce(f"Compiling tcircuit's kernels, which takes up to a minute or two. {fate}.")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())  # type: ignore[no-untyped-call]
