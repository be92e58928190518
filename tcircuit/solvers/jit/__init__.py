"""Kernels: functions that numba compiles to machine code, all in one build, which small inputs must never wait for.

A kernel's annotations are its signature. It allocates nothing: its caller hands it every array, in C order. It counts
no index from the end, and checks none unless NUMBA_BOUNDSCHECK=1 is set. Other threads run while it does.
"""

import os
from collections.abc import Callable
from typing import Any, TypeVar, cast

from tcircuit.solvers.jit.calling import Kernel
from tcircuit.solvers.jit.interpreted import interpreted

Function = TypeVar("Function", bound=Callable[..., Any])

IS_DISABLED = os.environ.get("NUMBA_DISABLE_JIT", "") not in ("", "0")


def kernel(function: Function) -> Function:
    """A compiled function that Python calls."""
    return cast(Function, interpreted(function) if IS_DISABLED else Kernel(function))


def inner(function: Function) -> Function:
    """A function that is compiled into the kernels that call it."""
    vars(function)["is_inner"] = True
    return function
