"""The names that a caller gives to the inputs and outputs of an object."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tcircuit.errors import InputError
from tcircuit.model.network import listed
from tcircuit.read.operators import default_outputs

Names = Sequence[str] | None


def by_output(result: Any) -> dict[Any, Any]:
    """What a function returned, by key, field or position."""
    if isinstance(result, Mapping):
        return dict(result)
    if isinstance(result, tuple | list) or (isinstance(result, np.ndarray) and result.ndim):
        return dict(zip(getattr(result, "_fields", range(len(result))), result, strict=True))
    return {0: result[()] if isinstance(result, np.ndarray) else result}


def result_names(keys: Sequence[Any], outputs: Names, inputs: Sequence[str]) -> dict[str, Any]:
    """The key of each output. `outputs` orders keys that it repeats, and otherwise renames them."""
    if outputs is None and all(isinstance(key, str) for key in keys):
        outputs = keys
    names = output_names(outputs, len(keys), inputs)
    return dict(zip(names, names if set(names) == set(keys) else keys, strict=True))


def output_names(outputs: Names, count: int, inputs: Sequence[str]) -> list[str]:
    if not count:
        raise InputError("there are no outputs, so there is nothing to compute")
    if outputs is not None:
        return checked_names(outputs, count, "outputs")
    return default_outputs(count, set(inputs))


def checked_names(names: Sequence[str], count: int | None, what: str) -> list[str]:
    if isinstance(names, str) or not all(isinstance(name, str) and name for name in names):
        raise InputError(f"the {what} must be a list of names, none of them empty")
    if len(set(names)) < len(names):
        raise InputError(f"a name is used twice among the {what}: {listed(names)}")
    if count is not None and len(names) != count:
        raise InputError(f"the source has {count:,} {what}, but {len(names):,} are named: {listed(names)}")
    return list(names)
