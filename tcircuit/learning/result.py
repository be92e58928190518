"""What `learn` returns."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import compress
from os import PathLike
from typing import NamedTuple

from tcircuit.learning.rule import Training
from tcircuit.learning.settings import Settings
from tcircuit.model.circuit import Circuit
from tcircuit.model.dataset import Dataset
from tcircuit.model.network import Network, Unit
from tcircuit.model.numbers import Numbers
from tcircuit.units.describe import decimal, places_of


class LearnedUnit(NamedTuple):
    name: str
    sources: tuple[str, ...]  # what it reads, in the order of its weights
    training: Training
    compiled: Unit | None = None  # the unit whose place it takes, unless it was trained on the function itself
    bipolar: tuple[bool, ...] = ()  # by source, products apart: whether its weight is for -1 and +1, and not 0 and 1
    has_bipolar_target: bool = False

    @property
    def converged(self) -> bool:
        return self.training.converged

    @property
    def updates(self) -> int:
        return self.training.updates

    @property
    def epochs(self) -> int:
        return self.training.epochs

    @property
    def bias(self) -> Fraction:
        return self.training.bias

    @property
    def weights(self) -> Mapping[str, Fraction]:
        return dict(zip(self.sources, self.training.weights, strict=True))


@dataclass(frozen=True)
class Learning:
    """`network` is the learned network with integer weights, proved equal to the source, or None on any failure.

    Real-valued data give no network and no proof: `converged` says whether the weights are right on each example.
    """

    settings: Settings = field(repr=False)
    inputs: tuple[str, ...] = field(repr=False)
    units: tuple[LearnedUnit, ...] = field(repr=False)
    network: Network | None
    proof: str | None = None  # completes "Proved ..."
    compiled: Network | None = field(default=None, repr=False)
    source: Circuit | Network | Dataset | None = field(default=None, repr=False, compare=False)

    @property
    def converged(self) -> bool:
        return self.equivalent or (isinstance(self.source, Dataset) and all(unit.converged for unit in self.units))

    @property
    def equivalent(self) -> bool:
        return self.network is not None

    @property
    def is_end_to_end(self) -> bool:
        """Whether the units were trained together, so that their epochs and mistakes are those of the network."""
        return self.settings.rule == "backprop" and self.compiled is not None

    def as_json(self) -> dict[str, object]:
        """Learned numbers are strings that `fractions.Fraction` reads."""
        units = [_as_json(unit, self.settings.trace) for unit in self.units]
        fields = {"equivalent": self.equivalent, "rule": self.settings.rule, "proof": self.proof, "units": units}
        if self.settings.stream:
            for unit, own in zip(self.units, units, strict=True):
                own["stream"] = {"examples": self.settings.stream, "mistakes": len(unit.training.streamed)}
        if isinstance(self.source, Dataset):
            return {**fields, "equivalent": None, "converged": self.converged, **self.source.as_json()}
        return dict(fields)

    def plot(self, path: str | PathLike[str]) -> None:
        """Draw the training, as .svg, .png or .pdf."""
        from tcircuit import plots

        plots.save(plots.learning_figure(self), path)


def numbers_of(units: Iterable[LearnedUnit], settings: Settings) -> dict[str, Numbers]:
    """What a learned network shows in place of its integers."""
    return {unit.name: unit.training.numbers(unit.sources, unit.bipolar, settings.fire) for unit in units}


def spelled(number: Fraction) -> str:
    """For JSON: a short fraction as a fraction, and a long one as a decimal if it is exactly that."""
    return str(number) if number.denominator <= 1024 or places_of(number) is None else decimal(number)


def _as_json(unit: LearnedUnit, trace: bool) -> dict[str, object]:
    training = unit.training
    fields: dict[str, object] = {
        "name": unit.name,
        "converged": training.converged,
        "outcome": training.outcome,
        "updates": training.updates,
        "epochs": training.epochs,
        "examples": training.examples,
        "sampled": training.sampled,
        "bias": spelled(training.bias),
        "weights": {name: spelled(weight) for name, weight in unit.weights.items()},
    }
    if any(unit.bipolar):
        fields["bipolar"] = list(compress(unit.sources, unit.bipolar))
    if unit.compiled:
        fields["compiled"] = {"weights": dict(unit.compiled.weights), "threshold": unit.compiled.threshold}
    if bound := training.bound:
        fields |= {"bound": spelled(bound.updates), "maximum_margin": bound.is_widest}
    if training.witness:
        fields["witness"] = training.witness.as_json()
    if training.misses:
        fields["wrong_rows"] = [miss._asdict() | {"sum": spelled(miss.sum)} for miss in training.misses]
    if trace:
        fields["trace"] = [
            step._asdict() | {"sum": spelled(step.sum), "weights": list(map(spelled, step.weights))}
            for step in training.steps
        ]
    return fields
