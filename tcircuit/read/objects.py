"""Circuits from Python objects: a function of bits, a truth table in an array, or a SymPy expression."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tcircuit import progress
from tcircuit.circuit import FALSE, TRUE, Circuit, CircuitBuilder
from tcircuit.errors import InputError
from tcircuit.network import listed
from tcircuit.read import limits
from tcircuit.read.operators import apply_operator, default_outputs, natural
from tcircuit.tables import pack

Names = Sequence[str] | None
_SYMPY_OPERATORS = {name: name.lower() for name in ("And", "Or", "Not", "Xor", "Nand", "Nor", "Xnor", "Implies", "ITE")}
_SYMPY_OPERATORS |= {"Equivalent": "equal"}


def read_object(source: Any, *, inputs: Names = None, outputs: Names = None) -> Circuit:
    """The circuit of a SymPy expression or a list or dict of them, of a function, or of a truth table."""
    parts = source.values() if isinstance(source, Mapping) else source if isinstance(source, list | tuple) else [source]
    if any(map(_is_sympy, parts)):
        return from_sympy(source, inputs=inputs, outputs=outputs)
    if callable(source):
        return from_function(source, inputs=inputs, outputs=outputs)
    if isinstance(source, list | tuple) or hasattr(source, "__array__"):
        return from_array(source, inputs=inputs, outputs=outputs)
    kinds = "a formula, a path, a Circuit, a Network, a function of bits, a truth table or a SymPy expression"
    raise InputError(f"a source is {kinds}, not {type(source).__name__!r}")


class _Bit(int):
    """0 or 1. On Python's own ints and bools `~` gives -1 and -2, which are both true; on NumPy's bools `+` is OR."""

    def __invert__(self) -> int:
        return _BITS[1 - self]

    def __and__(self, other: int) -> int:
        return _as_bit(int(self) & other)

    def __or__(self, other: int) -> int:
        return _as_bit(int(self) | other)

    def __xor__(self, other: int) -> int:
        return _as_bit(int(self) ^ other)

    def __rand__(self, other: int) -> int:
        return _as_bit(other & int(self))

    def __ror__(self, other: int) -> int:
        return _as_bit(other | int(self))

    def __rxor__(self, other: int) -> int:
        return _as_bit(other ^ int(self))


_BITS = _Bit(0), _Bit(1)


def _as_bit(value: int) -> int:
    return _BITS[value] if value in (0, 1) else value


def from_function(function: Callable[..., Any], *, inputs: Names = None, outputs: Names = None) -> Circuit:
    """Calls the function on every row. It returns a bit, `None` for a don't care, or a tuple or dict of those.

    The inputs are its parameters that have no default. `inputs` orders those, or else names the arguments.
    """
    names, call = _caller(function, inputs)
    _check_width(len(names))
    columns: list[Any] | None = None
    values = bytearray()
    for number, row in enumerate(product(_BITS, repeat=len(names))):
        try:
            result = _by_output(call(*row))
        except Exception as error:
            raise InputError(f"the function failed on {_row(names, row)}: {error!r}") from error
        columns = list(result) if columns is None else columns
        if result.keys() != set(columns):
            raise InputError(f"the function returns other outputs on {_row(names, row)} than on the first row")
        for column in columns:
            if (value := result[column]) is not None and not (np.isscalar(value) and value in (0, 1)):
                cure = "; `~` of an int or a bool is negative, so write `not`" if repr(value) in ("-1", "-2") else ""
                raise InputError(f"the function returns {value!r:.60} on {_row(names, row)}, not 0, 1 or None{cure}")
            values.append(2 if value is None else 1 if value else 0)
        if not number % 16384:
            _check_values(len(columns) << len(names))
            progress.advance("tabulating", number, 1 << len(names))
    assert columns is not None
    if set(values) == {2}:
        raise InputError("the function returns None on every row; is a `return` missing?")
    if outputs is None and columns and all(isinstance(column, str) for column in columns):
        outputs = columns
    elif outputs is not None and set(outputs) == set(columns):  # a choice of order, not of new names
        order = [columns.index(name) for name in _names(outputs, len(columns), "outputs")]
        values = bytearray(np.frombuffer(values, np.uint8).reshape(-1, len(columns))[:, order].tobytes())
    table = np.frombuffer(values, np.uint8).reshape(1 << len(names), len(columns))
    return _tabulated(names, outputs, table == 1, table == 2)


def _caller(function: Callable[..., Any], inputs: Names) -> tuple[list[str], Callable[..., Any]]:
    """The names of the inputs, and the function as one that takes them by position."""
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):  # some built-in functions do not tell
        parameters = [inspect.Parameter("bits", inspect.Parameter.VAR_POSITIONAL)]
    required = [p for p in parameters if p.default is p.empty and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    if inputs is None and any(p.kind == p.VAR_POSITIONAL for p in parameters):
        raise InputError('the function does not name its bits; give them, as in inputs=["a", "b", "c"]')
    own = [p.name for p in required]
    names = own if inputs is None else _names(inputs, len(inputs), "inputs")
    if not own or not set(own) <= set(names) or any(p.kind == p.VAR_POSITIONAL for p in parameters):
        return names, function
    by_position = [names.index(p.name) for p in required if p.kind != p.KEYWORD_ONLY]
    by_keyword = {
        p.name: names.index(p.name)
        for p in parameters
        if p.name in names and (p.kind == p.KEYWORD_ONLY or p.default is not p.empty)
    }
    return names, lambda *row: function(*(row[k] for k in by_position), **{n: row[k] for n, k in by_keyword.items()})


def _by_output(result: Any) -> dict[Any, Any]:
    if isinstance(result, Mapping):
        return dict(result)
    if isinstance(result, tuple | list) or (isinstance(result, np.ndarray) and result.ndim):
        return dict(zip(getattr(result, "_fields", range(len(result))), result, strict=True))
    return {0: result[()] if isinstance(result, np.ndarray) else result}


def _row(names: Sequence[str], row: Sequence[int]) -> str:
    return ", ".join(f"{name}={bit}" for name, bit in zip(names, row, strict=True)) or "its only row"


def from_array(table: ArrayLike, *, inputs: Names = None, outputs: Names = None) -> Circuit:
    """A column of 2^n values for each output, from the all-zeros row up, the first input being the most significant.

    Values are 0/1, bools or -1/+1; NaN, `None` and masked entries are don't cares. The inputs' own columns may come
    first: they are recognised when they count up, or when `inputs` and `outputs` together name every column.
    """
    values = _numbers(table)
    count = (len(values) - 1).bit_length()
    if len(values) != 1 << count:
        raise InputError(f"a truth table has 2, 4, 8, ... rows, not {len(values):,}; write a don't care as NaN")
    _check_width(count)
    on, free, notes = values == 1, np.isnan(values), []
    if (stray := ~(on | free | (values == 0) | (values == -1))).any():
        row, column = np.argwhere(stray)[0]
        raise InputError(f"row {row} of the truth table holds {values[row, column]:g}, not 0, 1, -1 or NaN")
    if ((values == 0).any(axis=0) & (values == -1).any(axis=0)).any():
        raise InputError("a column of the truth table has both 0 and -1; use 0/1 or -1/+1, and NaN for a don't care")

    if 0 < count < values.shape[1] and (outputs is None or len(outputs) == values.shape[1] - count):
        numbers = on[:, :count] @ (1 << np.arange(count)[::-1])
        is_whole = not free[:, :count].any() and len(np.unique(numbers)) == len(values)
        if outputs is not None and not is_whole:
            raise InputError(f"the first {count} columns are the inputs, so they must hold each row once")
        if outputs is not None or (is_whole and (np.diff(numbers) == 1).all()):
            on, free = on[numbers.argsort(), count:], free[numbers.argsort(), count:]
        elif is_whole:
            notes.append(f"every column is read as an output; if the first {count} are inputs, name the outputs")
    names = [f"x{k}" for k in range(count)] if inputs is None else _names(inputs, count, "inputs")
    return _tabulated(names, outputs, on, free, notes)


def _numbers(table: ArrayLike) -> NDArray[np.float64]:
    """The table as a matrix, with NaN for each don't care."""
    try:
        array = np.asanyarray(table)
        if array.size > limits.TABLE_CELLS:
            raise InputError(f"the truth table has more cells than the limit of {limits.TABLE_CELLS:,}")
        if array.dtype.kind not in "biufO" or array.ndim not in (1, 2) or not array.size:
            raise ValueError
        values: NDArray[np.float64] = np.ma.filled(array.astype(np.float64), np.nan)
    except (TypeError, ValueError, OverflowError):
        raise InputError(
            "a truth table is a column of numbers or bools, or a matrix with one for each output"
        ) from None
    return np.asarray(values).reshape(len(values), -1)


def _tabulated(
    inputs: list[str], outputs: Names, on: NDArray[np.bool_], free: NDArray[np.bool_], notes: Sequence[str] = ()
) -> Circuit:
    _check_values(on.size)
    names = _output_names(outputs, on.shape[1], inputs)
    builder = CircuitBuilder(inputs)
    fanins = list(builder.literals.values())
    drivers = [(name, builder.table(fanins, pack(on[:, k]))) for k, name in enumerate(names)]
    dont_cares = {name: builder.table(fanins, pack(free[:, k])) for k, name in enumerate(names)}
    return builder.build(drivers, dont_cares, notes=notes)


def from_sympy(source: Any, *, inputs: Names = None, outputs: Names = None) -> Circuit:
    """Mirrors an expression, or a list or dict of them. The inputs are the symbols, in natural order."""
    if isinstance(source, Mapping):
        keys, roots = [str(key) for key in source], list(source.values())
        if outputs is not None and set(outputs) == set(keys):
            roots = [roots[keys.index(name)] for name in outputs]
        outputs = keys if outputs is None else outputs
    else:
        roots = list(source) if isinstance(source, list | tuple) else [source]
    order = _postorder(roots)
    symbols: dict[str, Any] = {}
    for node in order:
        if getattr(node, "is_Symbol", False) and symbols.setdefault(node.name, node) != node:
            raise InputError(f"two different symbols are named {node.name!r}; rename one")
    names = _names(sorted(symbols, key=natural) if inputs is None else inputs, None, "inputs")
    if unknown := sorted(symbols.keys() - set(names)):
        raise InputError(f"the inputs leave out {listed(unknown)}")

    builder, literals = CircuitBuilder(names), {}
    for node in order:
        kind = type(node).__name__
        if getattr(node, "is_Symbol", False):
            literals[id(node)] = builder.literals[node.name]
        elif kind in ("BooleanTrue", "BooleanFalse", "bool"):
            literals[id(node)] = TRUE if node else FALSE
        elif kind in _SYMPY_OPERATORS:
            literals[id(node)] = apply_operator(builder, _SYMPY_OPERATORS[kind], [literals[id(a)] for a in node.args])
        else:
            raise InputError(f"{kind} is not Boolean logic; use symbols, true, false and {', '.join(_SYMPY_OPERATORS)}")
    return builder.build(zip(_output_names(outputs, len(roots), names), (literals[id(r)] for r in roots), strict=True))


def _is_sympy(source: object) -> bool:
    """Told by the classes' names, so that nobody else pays for importing SymPy."""
    return any(base.__module__ == "sympy.core.basic" for base in type(source).__mro__)


def _postorder(roots: list[Any]) -> list[Any]:
    """Each subexpression once, after its arguments. They go by identity, since SymPy compares by recursion."""
    order, seen, stack = [], set(), [(root, False) for root in reversed(roots)]
    while stack:
        node, is_ready = stack.pop()
        if is_ready:
            order.append(node)
        elif id(node) not in seen:
            seen.add(id(node))
            stack.append((node, True))
            if type(node).__name__ in _SYMPY_OPERATORS:
                stack.extend((argument, False) for argument in reversed(node.args))
    return order


def _output_names(outputs: Names, count: int, inputs: Sequence[str]) -> list[str]:
    if not count:
        raise InputError("there are no outputs, so there is nothing to compute")
    if outputs is not None:
        return _names(outputs, count, "outputs")
    return default_outputs(count, set(inputs))


def _names(names: Sequence[str], count: int | None, what: str) -> list[str]:
    if isinstance(names, str) or not all(isinstance(name, str) and name for name in names):
        raise InputError(f"the {what} must be a list of names, none of them empty")
    if len(set(names)) < len(names):
        raise InputError(f"a name is used twice among the {what}: {listed(names)}")
    if count is not None and len(names) != count:
        raise InputError(f"the source has {count:,} {what}, but {len(names):,} are named: {listed(names)}")
    return list(names)


def _check_width(inputs: int) -> None:
    if inputs > limits.TRUTH_INPUTS:
        cure = "give a formula, a SymPy expression or a netlist"
        raise InputError(f"{inputs:,} inputs are past the limit of {limits.TRUTH_INPUTS} for a truth table; {cure}")


def _check_values(values: int) -> None:
    if values > limits.TRUTH_VALUES:
        raise InputError(f"the outputs have more values than the limit of {limits.TRUTH_VALUES:,}")
