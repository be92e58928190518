"""What a network is made of, and its figures."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Self

Show = Literal["bias", "threshold"]
Activation = Literal["step", "relu", "sigmoid", "tanh"]
MOST_TICKS = 1_000_000  # of a period or a latency


class Unit(NamedTuple):
    """Fires when the weighted sum of its 0/1 sources is at least `threshold`. With no weights it is a constant."""

    name: str
    weights: Mapping[str, int]
    threshold: int


class Output(NamedTuple):
    name: str
    source: str  # an input, a register or a unit


class Size(NamedTuple):
    """A network's figures. Constants are free; an inverter is a unit."""

    units: int
    depth: int
    wires: int
    max_fanin: int
    max_weight: int
    cost: int  # the sum over units of |threshold| + Σ|weight|

    @classmethod
    def of(cls, gates: Sequence[tuple[Mapping[Any, int], int]], depth: int) -> Self:
        """From the weights and threshold of every unit that is no constant."""
        fanins = [len(weights) for weights, _ in gates]
        sizes = [abs(weight) for weights, _ in gates for weight in weights.values()]
        cost = sum(sizes) + sum(abs(threshold) for _, threshold in gates)
        return cls(len(gates), depth, len(sizes), max(fanins, default=0), max(sizes, default=0), cost)


class Provenance(NamedTuple):
    """What the compiler knows about a network that it built."""

    shape: str
    fewest: bool  # true only when it is proved that no network of this shape, within the limits, has fewer units
    proof: str  # completes "Proved ...", as in "on all 4 rows"


def listed(names: Iterable[object]) -> str:
    """The first few names, for a message."""
    every = list(names)
    rest = f" and {len(every) - 8:,} more" if len(every) > 8 else ""
    return ", ".join(map(repr, every[:8])) + rest or "none"
