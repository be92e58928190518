"""Kernels run by Python itself, which is what NUMBA_DISABLE_JIT=1 asks for.

A kernel relies on two things that numba does and NumPy does not: a record's fields are attributes, and an integer of
any width is read as 64 bits and wraps round when it is stored. Its arguments are wrapped so that both hold.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np


def interpreted(kernel: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(kernel)
    def run(*arguments: Any) -> Any:
        with np.errstate(all="ignore"):  # hashes overflow on purpose
            result = kernel(*map(_wrapped, arguments))
        return result.item() if isinstance(result, np.generic) else result

    return run


def _wrapped(value: Any) -> Any:
    if isinstance(value, (np.integer, int)):
        return np.int64(value)
    if isinstance(value, np.void):
        return _Record(value)
    if isinstance(value, np.ndarray):
        return _Array(value)
    if isinstance(value, tuple):
        return tuple.__new__(type(value), map(_wrapped, value))  # a named tuple keeps its names
    return value


def _store(target: Any, key: Any, value: Any) -> None:
    try:
        target[key] = value
    except OverflowError:
        target[key] = np.array(value).astype(target[key].dtype)


class _Array:
    def __init__(self, array: Any) -> None:
        self._array = array

    def __len__(self) -> int:
        return len(self._array)

    def __getitem__(self, index: Any) -> Any:
        return _wrapped(self._array[index])

    def __setitem__(self, index: Any, value: Any) -> None:
        _store(self._array, index, value)

    def view(self, dtype: Any) -> "_Array":
        return _Array(self._array.view(dtype))


class _Record:
    """Unlike `numpy.record`, it has no `size` or `flags` of its own to hide a field of that name."""

    def __init__(self, record: np.void) -> None:
        self.__dict__["_record"] = record

    def __getattr__(self, name: str) -> Any:
        return _wrapped(self._record[name])

    def __setattr__(self, name: str, value: Any) -> None:
        _store(self._record, name, value)
