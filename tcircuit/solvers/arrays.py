"""The types of what kernels work on: arrays of numbers, and records, which are passed by reference.

A subclass of `Record` declares a NumPy structured type, and tells mypy its fields. With the body `x = y = INT64`,
`Point.new()` is one record and `Point.zeros(8)` an array of them. Kernels write `point.x`, and Python `point["x"]`.
"""

from typing import Annotated, Any, ClassVar, Protocol, Self, TypeVar, cast, overload

import numpy as np
from numpy.typing import NDArray

Int64Array = NDArray[np.int64]
Int32Array = NDArray[np.int32]
UInt8Array = NDArray[np.uint8]
INT64, INT32, INT16 = (cast(int, np.dtype(name)) for name in ("i8", "i4", "i2"))
FLOAT64 = cast(float, np.dtype("f8"))
Element = TypeVar("Element", covariant=True)
Number = TypeVar("Number", bound=np.generic)
Array = TypeVar("Array")
Matrix = Annotated[Array, "of two dimensions"]  # in what a kernel is given, any other array has one


class Records(Protocol[Element]):
    def __len__(self) -> int: ...
    @overload
    def __getitem__(self, index: int, /) -> Element: ...
    @overload
    def __getitem__(self, field: str, /) -> NDArray[Any]: ...


class Record:
    dtype: ClassVar[np.dtype[np.void]]

    def __init_subclass__(cls) -> None:
        cls.dtype = np.dtype([field for field in vars(cls).items() if isinstance(field[1], np.dtype)], align=True)

    def __getitem__(self, field: str) -> Any: ...
    def __setitem__(self, field: str, value: object) -> None: ...

    @classmethod
    def new(cls) -> Self:
        return cls.zeros(1)[0]

    @classmethod
    def zeros(cls, count: int) -> Records[Self]:
        return np.zeros(count, cls.dtype)

    @classmethod
    def field(cls) -> Self:
        return cast(Self, cls.dtype)

    @classmethod
    def array_field(cls, count: int) -> Records[Self]:
        return cast(Records[Self], np.dtype((cls.dtype, (count,))))


def array_field(number: type[Number], *shape: int) -> NDArray[Number]:
    return cast(NDArray[Number], np.dtype((number, shape)))
