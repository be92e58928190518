"""Ranges among the names of `--inputs` and `--outputs`: `x1..x150`, `a[7]..a[0]`, `p01..p12`."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from tcircuit.errors import InputError
from tcircuit.read import limits

if TYPE_CHECKING:
    from tcircuit.read import ReadOptions

T = TypeVar("T")
_RANGE = re.compile(r"(.*?\D)([0-9]{1,20})(\D*?) ?\.\. ?\1([0-9]{1,20})\3")
_LONGEST = 200  # characters of a range


def with_ranges(read: Callable[["ReadOptions"], T], options: "ReadOptions", mentions: Callable[[str], bool]) -> T:
    """Read with each range spelled out. If that fails, one that the source `mentions` may be a name after all."""
    ranges = [name for name in (*(options.inputs or ()), *(options.outputs or ())) if _range(name)]
    if not ranges:
        return read(options)

    def spelled_out(kept: Sequence[str]) -> "ReadOptions":
        inputs, outputs = (names and _expanded(names, kept) for names in (options.inputs, options.outputs))
        return replace(options, inputs=inputs, outputs=outputs)

    try:
        return read(spelled_out(()))
    except InputError:
        if kept := list(filter(mentions, ranges)):
            with suppress(InputError):
                return read(spelled_out(kept))
        raise


def _range(name: str) -> re.Match[str] | None:
    return _RANGE.fullmatch(name) if ".." in name and len(name) <= _LONGEST else None


def _expanded(names: Sequence[str], kept: Sequence[str]) -> tuple[str, ...]:
    result, room = [], limits.RANGE_NAMES
    for name in names:
        if name in kept or not (found := _range(name)):
            result.append(name)
            continue
        stem, first, suffix, last = found.groups()
        if (room := room - abs(int(last) - int(first)) - 1) < 0:
            raise InputError(f"with {name}, the ranges stand for more names than the limit of {limits.RANGE_NAMES:,}")
        step, digits = 1 if int(first) <= int(last) else -1, len(first) * (len(first) == len(last))
        result += [f"{stem}{k:0{digits}}{suffix}" for k in range(int(first), int(last) + step, step)]
    return tuple(result)
