"""Calls a kernel's machine code by numba's calling convention. Importing numba itself would take half a second.

The code gets a place for its result, one for an exception, and then its arguments, flattened: a tuple is its fields, a
record its address, and an array two null pointers, its size, item size, address, shape and strides.
"""

import ctypes
import pickle
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Annotated, Any, NamedTuple, get_args, get_origin, get_type_hints

import numpy as np

from tcircuit.solvers.arrays import Record, Records

_NUMBERS: dict[type, Any] = {int: ctypes.c_int64, float: ctypes.c_double, bool: ctypes.c_bool}


class ArrayType(NamedTuple):
    dtype: np.dtype[Any]
    ndim: int  # 0 for a single record


class TupleType(NamedTuple):
    named: type
    fields: list["ArgumentType"]


ArgumentType = ArrayType | TupleType | type


class _Exception(ctypes.Structure):
    _fields_ = (("pickled", ctypes.c_void_p), ("length", ctypes.c_int32))


class Kernel:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self.symbol = function, f"{function.__module__}.{function.__name__}"

    @cached_property
    def parameters(self) -> list[ArgumentType]:
        hints = get_type_hints(self.function, include_extras=True)
        return [_argument_type(hint) for name, hint in hints.items() if name != "return"]

    @cached_property
    def result(self) -> Any:
        """None, a type of number, or a tuple of ints."""
        return self.function.__annotations__["return"]

    @cached_property
    def _code(self) -> Callable[..., int]:
        from tcircuit.solvers.jit.loading import address_of

        words = (word for kind in self.parameters for word in _word_types(kind))
        return ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, *words)(address_of(self.symbol))

    def __call__(self, *arguments: Any) -> Any:
        words: list[Any] = []
        for kind, argument in zip(self.parameters, arguments, strict=True):
            _flatten(kind, argument, words)
        count = len(get_args(self.result))
        result, raised = (_NUMBERS.get(self.result, ctypes.c_int64) * max(count, 1))(), ctypes.POINTER(_Exception)()
        if self._code(result, ctypes.byref(raised), *words) > 0:
            error, message, _ = pickle.loads(ctypes.string_at(raised.contents.pickled, raised.contents.length))
            raise error(*message)
        return tuple(result) if count else None if self.result is None else result[0]


def _argument_type(hint: Any) -> ArgumentType:
    origin, parts = get_origin(hint), get_args(hint)
    if origin in (Annotated, Records):  # a `Matrix`, or records: one dimension more than what is inside
        inside = _argument_type(parts[0])
        assert isinstance(inside, ArrayType)
        return inside._replace(ndim=inside.ndim + 1)
    if origin:
        return ArrayType(np.dtype(get_args(parts[-1])[0] if origin is np.ndarray else parts[0]), 1)
    if issubclass(hint, Record):
        return ArrayType(hint.dtype, 0)
    if issubclass(hint, tuple):
        return TupleType(hint, list(map(_argument_type, get_type_hints(hint, include_extras=True).values())))
    return type(hint())


def _word_types(kind: ArgumentType) -> Iterator[Any]:
    if isinstance(kind, TupleType):
        yield from (word for field in kind.fields for word in _word_types(field))
    elif isinstance(kind, ArrayType):
        yield from [ctypes.c_ssize_t] * (5 + 2 * kind.ndim if kind.ndim else 1)
    else:
        yield _NUMBERS[kind]


def _flatten(kind: ArgumentType, argument: Any, words: list[Any]) -> None:
    if isinstance(kind, TupleType):
        for field, value in zip(kind.fields, argument, strict=True):
            _flatten(field, value, words)
    elif isinstance(kind, ArrayType):
        array = np.asarray(argument, copy=False)  # a copy would take the kernel's answer with it
        if array.ndim != kind.ndim or not array.flags.c_contiguous or not _is_same(array.dtype, kind.dtype):
            raise TypeError(f"a kernel needs {kind} in C order, not {ArrayType(array.dtype, array.ndim)}")
        address = array.ctypes.data
        words += (0, 0, array.size, array.itemsize, address, *array.shape, *array.strides) if kind.ndim else (address,)
    else:
        words.append(kind(argument))


def _is_same(first: np.dtype[Any], second: np.dtype[Any]) -> bool:
    return first is second or first == second  # which is slow for a large record
