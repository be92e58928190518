"""Symbols that behave as Python's unbounded ints do, and only record what is done to them.

Each knows a range that holds all its values, from which its width follows. An operation whose range is one number gives
that int. Python lets no object steer `if` or an index, so those raise an error that names the line and the cure.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from numbers import Number
from typing import Any, NoReturn, TypeAlias, TypeVar

from tcircuit.read import limits
from tcircuit.read.integers.trace import ACTIVE, Kind, Trace, error_here

Value: TypeAlias = "Symbol | int"
T = TypeVar("T")

_STEERING = (
    "Python needs a plain True or False here, but this depends on the inputs. For `if`, `min` or `max`, write "
    "tcircuit.where(a < b, a, b); for `and`, `or`, `not` and `a < b < c`, write &, | and == 0 on each comparison"
)
_INDEXING = (
    "Python needs a plain int here, but this depends on the inputs. For table[i], write tcircuit.lookup(table, i); "
    "loop over a fixed range; and leave int() out, since a comparison is 0 or 1 already"
)
STALE = "a symbol is left from another call of the function, and means nothing here; is there a cache or a global?"
_FRACTIONAL = "only whole numbers can be compiled; for division, write //"


def _operators(operation: Callable[..., Any]) -> tuple[Callable[..., Any], Callable[..., Any]]:
    """The methods for a symbol on the left and on the right."""

    def method(is_reflected: bool) -> Callable[..., Any]:
        def apply(self: Symbol, other: object, *modulus: object) -> Any:
            if (value := as_value(other)) is None:
                return self._refuse(_FRACTIONAL) if isinstance(other, Number) else NotImplemented
            if str(kind := getattr(other, "dtype", "int64")) not in ("int64", "bool"):
                self._refuse(f"on ints, NumPy would keep this within a {kind}; write int() round that number")
            return operation(*((value, self) if is_reflected else (self, value)), *modulus)

        return apply

    return method(False), method(True)


class Symbol:
    __slots__ = ("high", "kind", "low", "number", "operands", "trace")
    __array_ufunc__ = None  # so that NumPy's ints leave an operation to this side

    def __init__(self, trace: Trace, kind: Kind, operands: tuple[Any, ...], low: int, high: int) -> None:
        self.trace, self.kind, self.operands, self.low, self.high = trace, kind, operands, low, high
        _check_width(self, width(self))
        self.number = trace.add(self)

    def __repr__(self) -> str:
        return f"<Symbol of {width(self):,} bits>"

    def _refuse(self, cause: str) -> NoReturn:
        raise self.trace.fail(cause)

    def __bool__(self) -> NoReturn:
        self._refuse(_STEERING)

    def __index__(self) -> NoReturn:
        self._refuse(_INDEXING)

    __int__ = __hash__ = __index__

    def __str__(self) -> NoReturn:
        self._refuse("this depends on the inputs, so it has no digits yet; to print it, write repr()")

    def __float__(self, other: object = None) -> NoReturn:
        self._refuse(_FRACTIONAL)

    __truediv__ = __rtruediv__ = __float__

    def __copy__(self, memo: object = None) -> Symbol:
        return self

    __deepcopy__ = __pos__ = __floor__ = __ceil__ = __trunc__ = __copy__

    __add__, __radd__ = _operators(lambda a, b: _add(a, b))
    __sub__, __rsub__ = _operators(lambda a, b: _subtract(a, b))
    __mul__, __rmul__ = _operators(lambda a, b: _multiply(a, b))
    __floordiv__, __rfloordiv__ = _operators(lambda a, b: _divide(a, b)[0])
    __mod__, __rmod__ = _operators(lambda a, b: _divide(a, b)[1])
    __divmod__, __rdivmod__ = _operators(lambda a, b: _divide(a, b))
    __pow__, __rpow__ = _operators(lambda a, b, modulus=None: _power(a, b, modulus))
    __lshift__, __rlshift__ = _operators(lambda a, b: _shift_left(a, b))
    __rshift__, __rrshift__ = _operators(lambda a, b: _shift_right(a, b))
    __and__ = __rand__ = _operators(lambda a, b: _bitwise(Kind.AND, a, b))[0]
    __or__ = __ror__ = _operators(lambda a, b: _bitwise(Kind.OR, a, b))[0]
    __xor__ = __rxor__ = _operators(lambda a, b: _bitwise(Kind.XOR, a, b))[0]
    __gt__, __lt__ = _operators(lambda a, b: _exceeds(Kind.GREATER, a, b))
    __ge__, __le__ = _operators(lambda a, b: _exceeds(Kind.AT_LEAST, a, b))
    __eq__ = _operators(lambda a, b: _equals(a, b))[0]
    __ne__ = _operators(lambda a, b: _equals(a, b) ^ 1)[0]

    def __neg__(self) -> Value:
        return _subtract(0, self)

    def __invert__(self) -> Value:
        return _made(Kind.NOT, (self,), ~self.high, ~self.low)

    def __abs__(self) -> Value:
        if self.low >= 0 or self.high <= 0:
            return self if self.low >= 0 else -self
        return _made(Kind.WHERE, (self < 0, -self, self), 0, max(-self.low, self.high))

    def bit_count(self) -> Value:
        size = abs(self)
        return _made(Kind.BIT_COUNT, (size,), 0, bounds(size)[1].bit_length())

    def bit_length(self) -> Value:
        size = abs(self)
        return sum(size >> k != 0 for k in range(width(size)))


def where(condition: Any, if_true: Any, if_false: Any) -> Any:
    """`if_true if condition else if_false`, for ints and for the symbols of `compile(f, widths=...)`."""
    if not isinstance(condition, Symbol):
        return _plain(if_true if condition else if_false)
    if (condition.low, condition.high) != (0, 1):
        return where(condition != 0, if_true, if_false)
    values = [_required(value, condition, "what `where` chooses from") for value in (if_true, if_false)]
    ranges = _given(condition, values[0], True), _given(condition, values[1], False)
    return _made(Kind.WHERE, (condition, *values), min(r[0] for r in ranges), max(r[1] for r in ranges))


def lookup(table: Any, index: Any) -> Any:
    """`table[index]` of a sequence or a dict, for ints and for the symbols of `compile(f, widths=...)`."""
    if not isinstance(index, Symbol):
        return _plain(table[index])
    if isinstance(table, Mapping):
        keys = [key for key in map(as_value, table) if isinstance(key, int) and index.low <= key <= index.high]
        is_missing = len(keys) <= index.high - index.low and reduce(operator.or_, (index == k for k in keys), 0) ^ 1
    else:
        keys = [*range(max(index.low, -len(table)), min(index.high + 1, len(table)))]
        is_missing = (index >= len(table)) | (index < -len(table))
    _forbid(is_missing if keys else 1, index, "the index", "outside the table", "mask it, or limit it with where()")
    entries = [_required(table[key], index, "an entry of the table") for key in keys]
    lows, highs = zip(*map(bounds, entries), strict=True)
    return _made(Kind.LOOKUP, (index, tuple(keys), *entries), min(lows), max(highs))


def named(value: T, name: str) -> T:
    """The value itself. Under `compile(f, widths=...)` it also has this name, by which `keep` can ask for it."""
    if not isinstance(name, str) or not name:
        raise error_here(f"named(value, name) needs a name that is text, not {name!r}")
    if trace := ACTIVE.get():
        if (number := as_value(value)) is None:
            raise trace.fail(f"only a whole number can be named, not a {type(value).__name__}")
        trace.named.setdefault(name, []).append(number)
    return value


def as_value(value: object) -> Value | None:
    """A symbol, or the plain int that a bool or one of NumPy's integers is."""
    if isinstance(value, Symbol):
        return value
    return int(number) if isinstance(number := _plain(value), int) else None


def _plain(value: Any) -> Any:
    """NumPy's integers overflow, and symbols do not, so none is handed on."""
    return value.item() if getattr(value, "shape", None) == () else value


def bounds(value: Value) -> tuple[int, int]:
    return (value.low, value.high) if isinstance(value, Symbol) else (value, value)


def width(value: Value) -> int:
    """The bits that its range needs, in two's complement if it may be negative."""
    low, high = bounds(value)
    return max(high.bit_length(), 1) if low >= 0 else 1 + max((~low).bit_length(), max(high, 0).bit_length())


def _made(kind: Kind, operands: tuple[Any, ...], low: int, high: int) -> Value:
    if low == high:
        return low
    traces = {operand.trace for operand in operands if isinstance(operand, Symbol)}
    if traces != {trace := ACTIVE.get()} or trace is None:
        raise error_here(STALE)
    return Symbol(trace, kind, operands, low, high)


def _required(value: object, beside: Symbol, what: str) -> Value:
    if (number := as_value(value)) is None:
        raise beside.trace.fail(f"{what} must be a whole number, not a {type(value).__name__}")
    return number


def _symbol(*values: Value) -> Symbol:
    return next(value for value in values if isinstance(value, Symbol))


def _check_width(beside: Symbol, bits: int) -> None:
    if bits > limits.WORD_BITS:
        cure = "mask the operands first, as in `1 << (n & 31)`"
        raise beside.trace.fail(f"this may be wider than the limit of {limits.WORD_BITS:,} bits; {cure}")


def _forbid(fault: Value, beside: Symbol, what: str, state: str, cure: str) -> None:
    """Python would raise an error where `fault` is 1. Ranges are only bounds, so a solver says later if it can be."""
    if isinstance(fault, Symbol):
        beside.trace.forbid(fault, f"{what} can be {state}", cure)
    elif fault:
        raise beside.trace.fail(f"{what} is always {state}")


def _given(condition: Symbol, value: Value, truth: bool) -> tuple[int, int]:
    """The value's range where the condition has this truth. It is narrower if that compares the value itself."""
    low, high = bounds(value)
    if condition.kind in (Kind.GREATER, Kind.AT_LEAST):
        larger, smaller = condition.operands[:: 1 if truth else -1]
        gap = int((condition.kind == Kind.GREATER) == truth)
        low = max(low, bounds(smaller)[0] + gap) if value is larger else low
        high = min(high, bounds(larger)[1] - gap) if value is smaller else high
    return low, high


def _add(a: Value, b: Value) -> Value:
    (a_low, a_high), (b_low, b_high) = bounds(a), bounds(b)
    return b if (a_low, a_high) == (0, 0) else _made(Kind.ADD, (a, b), a_low + b_low, a_high + b_high)


def _subtract(a: Value, b: Value) -> Value:
    return _made(Kind.SUBTRACT, (a, b), bounds(a)[0] - bounds(b)[1], bounds(a)[1] - bounds(b)[0])


def _extremes(operation: Any, first: Sequence[int], second: Sequence[int]) -> tuple[int, int]:
    """The range of an operation that only rises or only falls with each operand."""
    corners = [operation(a, b) for a in first for b in second]
    return min(corners), max(corners)


def _multiply(a: Value, b: Value) -> Value:
    low, high = _extremes(operator.mul, bounds(a), bounds(b))
    return _made(Kind.MULTIPLY, (a, b), max(low, 0) if a is b else low, high)


def _divide(a: Any, b: Any) -> tuple[Value, Value]:
    """Quotient and remainder, rounded down. Only numbers that cannot be negative get a divider of their own."""
    _forbid(b == 0, _symbol(a, b), "the divisor", "0", "divide by where(b == 0, 1, b) instead")
    if bounds(b)[0] < 0:
        quotient, remainder = _divide_by_positive(where(b < 0, -a, a), abs(b))
        return quotient, where(b < 0, -remainder, remainder)
    return _divide_by_positive(a, b)


def _divide_by_positive(a: Any, b: Any) -> tuple[Any, Any]:
    (low, high), least, most = bounds(a), max(bounds(b)[0], 1), bounds(b)[1]
    if isinstance(a, int) and isinstance(b, int):
        return divmod(a, b)
    if isinstance(b, int) and b.bit_count() == 1:
        return a >> b.bit_length() - 1, a & b - 1
    if low >= 0:
        quotient = _made(Kind.QUOTIENT, (a, b), low // most, high // least)
        return quotient, a if high < least else _made(Kind.REMAINDER, (a, b), 0, min(high, most - 1))
    is_negative = a < 0  # then a = -1 - n, and with n = qb + r that is (-1 - q) b + (b - 1 - r)
    quotient, remainder = _divide_by_positive(_chosen(is_negative, ~a, a, 0, max(~low, high)), b)
    return where(is_negative, ~quotient, quotient), _chosen(is_negative, b - 1 - remainder, remainder, 0, most - 1)


def _chosen(condition: Value, if_true: Value, if_false: Value, low: int, high: int) -> Value:
    """`where`, with a range that is known otherwise."""
    if isinstance(condition, int):
        return if_true if condition else if_false
    return _made(Kind.WHERE, (condition, if_true, if_false), low, high)


def _power(base: Any, exponent: Any, modulus: Any) -> Any:
    """By squaring and multiplying."""
    _forbid(exponent < 0, _symbol(base, exponent), "the exponent", "negative", "limit it with where()")
    if modulus is None and max(map(abs, bounds(base))) > 1:
        _check_width(_symbol(base, exponent), bounds(exponent)[1])
    result: Any = 1
    for k in reversed(range(max(bounds(exponent)[1].bit_length(), 1))):
        for factor in (result, where(exponent >> k & 1, base, 1)):
            result = result * factor if modulus is None else result * factor % modulus
    return result


def _amounts(a: Value, amount: Any) -> tuple[int, int]:
    _forbid(amount < 0, _symbol(a, amount), "the amount of the shift", "negative", "mask it, or limit it with where()")
    return max(bounds(amount)[0], 0), bounds(amount)[1]


def _shift_left(a: Value, amount: Value) -> Value:
    amounts = _amounts(a, amount)
    if bounds(a) != (0, 0):
        _check_width(_symbol(a, amount), amounts[1])
    return _made(Kind.SHIFT_LEFT, (a, amount), *_extremes(lambda x, k: x and x << k, bounds(a), amounts))


def _shift_right(a: Value, amount: Value) -> Value:
    return _made(Kind.SHIFT_RIGHT, (a, amount), *_extremes(operator.rshift, bounds(a), _amounts(a, amount)))


def _bitwise(kind: Kind, a: Value, b: Value) -> Value:
    highs = [high for low, high in (bounds(a), bounds(b)) if low >= 0]
    if kind == Kind.AND and highs:
        return _made(kind, (a, b), 0, min(highs))
    if len(highs) == 2:
        return _made(kind, (a, b), 0, min(sum(highs), (1 << max(highs).bit_length()) - 1))
    size = max(width(value) - (bounds(value)[0] < 0) for value in (a, b))
    return _made(kind, (a, b), -1 << size, (1 << size) - 1)


def _exceeds(kind: Kind, a: Value, b: Value) -> Value:
    holds = operator.gt if kind == Kind.GREATER else operator.ge
    return _made(kind, (a, b), int(holds(bounds(a)[0], bounds(b)[1])), int(holds(bounds(a)[1], bounds(b)[0])))


def _equals(a: Value, b: Value) -> Value:
    return _made(Kind.EQUAL, (a, b), 0, int(bounds(a)[0] <= bounds(b)[1] and bounds(b)[0] <= bounds(a)[1]))
