"""Seeded streams of random examples. A fair coin gives each label, and then a row with that label is drawn.

Rows drawn blindly would be nearly all true for a wide OR, and a unit that always fires would make few mistakes.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tcircuit import progress
from tcircuit.errors import InputError
from tcircuit.learning.examples import Examples
from tcircuit.learning.settings import Settings
from tcircuit.model.circuit import Circuit
from tcircuit.model.cones import cone
from tcircuit.model.cubes import Flags
from tcircuit.model.network import Unit
from tcircuit.model.tabulation import values_on

_MOST_CELLS = 1 << 24  # examples times weights
_DRAWS, _FEWEST_HITS = 1024, 16  # rows that are drawn at once, and how many of them should have the wanted label
_MOST_ROUNDS = 40  # with too few


def drawn_from(examples: Examples, settings: Settings) -> Examples:
    """Each of a label's examples is as likely as any other."""
    rng, labels = _coins(settings, examples.matrix.shape[1])
    false, true = (np.flatnonzero(examples.targets == target) for target in (-1, 1))
    sides = [rng.choice(side if len(side) else len(examples), len(labels)) for side in (true, false)]
    return replace(examples.taken(np.where(labels, *sides)), sampled=True)


def drawn_at_random(
    circuit: Circuit, output: int, unit: Unit | None, settings: Settings, bipolar: Sequence[bool]
) -> Examples:
    """For a function with too many rows to list. Each input is a fair coin, and rows of the wrong label are dropped.

    Where that leaves too few, the inputs that `unit` weighs lean ever further towards the label, each by its sign.
    """
    rng, labels = _coins(settings, len(circuit.inputs) + 1)
    part, places = cone(circuit, [output]), {name: k for k, name in enumerate(circuit.inputs)}
    weights = unit.weights if unit else {}
    signs = np.array([(weights.get(name, 0) > 0) - (weights.get(name, 0) < 0) for name in part.inputs])
    if unit and not weights:  # a constant has only one label
        labels[:] = unit.threshold <= 0
    rows = rng.integers(0, 2, (len(labels), len(circuit.inputs)), np.int8)
    for label in (False, True):
        wanted, rounds = np.flatnonzero(labels == label), 0
        while len(wanted):
            progress.advance("drawing examples")
            chances = 0.5 + signs * (0.5 - 0.5 ** (rounds + 1)) * (1 if label else -1)
            drawn = (rng.random((_DRAWS, len(signs))) < chances).view(np.int8)
            hits = drawn[values_on(part, drawn)[:, 0] == label]
            if (rounds := rounds + (len(hits) < _FEWEST_HITS)) > _MOST_ROUNDS:
                cause = f"too few random rows make {circuit.outputs[output]!r} {str(label).lower()}"
                raise InputError(f"{cause} for a balanced stream; leave out --stream")
            filled, wanted = wanted[: len(hits)], wanted[len(hits) :]
            rows[filled[:, None], [places[name] for name in part.inputs]] = hits[: len(filled)]
    return Examples.of_bits(rows, labels, bipolar, sampled=True)


def _coins(settings: Settings, weights: int) -> tuple[np.random.Generator, Flags]:
    count = settings.stream or 0
    if count * weights > _MOST_CELLS:
        raise InputError(
            f"a stream for {weights:,} weights has up to {_MOST_CELLS // weights:,} examples, not {count:,}"
        )
    rng = np.random.default_rng(int(settings.seed))
    return rng, rng.random(count) < 0.5
