"""The answer: a feed-forward network of threshold units with integer weights."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple


class Unit(NamedTuple):
    """Fires when the weighted sum of its 0/1 sources is at least `threshold`. With no weights it is a constant."""

    name: str
    weights: Mapping[str, int]
    threshold: int


class Output(NamedTuple):
    name: str
    source: str  # an input or a unit


class Size(NamedTuple):
    """A network's figures. Constants are free; an inverter is a unit."""

    units: int
    depth: int
    wires: int
    max_fanin: int
    max_weight: int


class Provenance(NamedTuple):
    """What the compiler knows about a network that it built."""

    shape: str
    fewest: bool  # true only when it is proved that no network of this shape, within the limits, has fewer units
    proof: str  # completes "Proved ...", as in "on all 4 rows"


@dataclass(frozen=True)
class Network:
    """Names of inputs and units are unique, and a unit comes after everything that it reads."""

    inputs: tuple[str, ...]
    units: tuple[Unit, ...]
    outputs: tuple[Output, ...]
    provenance: Provenance | None = field(default=None, compare=False)

    @cached_property
    def layers(self) -> Mapping[str, int]:
        """The layer of each input and unit: 0 for inputs and constants, else one more than its deepest source."""
        layers = dict.fromkeys(self.inputs, 0)
        for unit in self.units:
            layers[unit.name] = max(map(layers.__getitem__, unit.weights), default=-1) + 1
        return layers

    @cached_property
    def size(self) -> Size:
        fanins = [len(unit.weights) for unit in self.units if unit.weights]
        return Size(
            units=len(fanins),
            depth=max(self.layers.values(), default=0),
            wires=sum(fanins),
            max_fanin=max(fanins, default=0),
            max_weight=max((abs(w) for unit in self.units for w in unit.weights.values()), default=0),
        )
