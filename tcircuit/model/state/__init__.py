"""State: registers round a *core*, which is one step of a circuit or network as logic alone.

In a step the inputs are applied, the gates settle, the outputs are read, and then each register takes its next value.
The core reads the registers as its last inputs, and gives their next values as its last outputs.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Generic, Literal, NamedTuple, TypeVar

Signal = TypeVar("Signal", str, int)  # a name in a network, and a literal in a circuit

_INDICES = re.compile(r"(.+?)((?:\[-?[0-9]{1,9}\]){0,8})", re.DOTALL)


class Register(NamedTuple, Generic[Signal]):
    name: str
    next: Signal  # the value that it takes at the end of each step
    initial: int = 0


class Clock(NamedTuple):
    """A port of the source that is no input: each of its edges is one step. Only a `Latch` is opened by a level."""

    name: str
    edge: Literal["rising", "falling", "high", "low"] = "rising"


class Latch(NamedTuple):
    """A flip-flop or latch as a netlist declares it. None stands for what the source does not say."""

    name: str
    initial: int | None = None
    clock: Clock | None = None
    is_asynchronous: bool = False  # whether it has a reset, set or load that does not wait for the clock


class Timing(NamedTuple):
    """The inputs of step k are held for `period` ticks from tick k * period, and its outputs come `latency` later."""

    period: int
    latency: int


def with_suffix(name: str, suffix: str) -> str:
    """`q[0]` and `_next` give `q_next[0]`."""
    stem, indices = _split(name)
    return stem + suffix + indices


def _split(name: str) -> tuple[str, str]:
    return (match[1], match[2]) if (match := _INDICES.fullmatch(name)) else (name, "")


def suffixed(names: Sequence[str], suffix: str, taken: Iterable[str]) -> list[str]:
    """A new name for each, by which the bits of a bus are still a bus, even where a name is taken."""
    used, by_stem = set(taken), dict[str, dict[str, str]]()
    for name in names:
        stem, indices = _split(name)
        by_stem.setdefault(stem, {})[name] = indices
    found: dict[str, str] = {}
    for stem, members in by_stem.items():
        stem += suffix
        while stem in used or any(stem + indices in used for indices in members.values()):
            stem += "_"
        found |= {name: stem + indices for name, indices in members.items()}
        used.update(stem + indices for indices in members.values())
    return [found[name] for name in names]
