"""Relearning a network: each unit forgets its weights and is trained to the function that it had.

A unit is trained, and proved, on every combination of its sources, whether the network can produce it or not.
Equal units in the same wiring make an equal network, so no proof of the whole is needed.

A table brings its own examples. Each unit is then trained on the table's rows as they reach it, and the whole network
is proved on those.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from tcircuit import progress
from tcircuit.errors import InputError
from tcircuit.learning.examples import Examples
from tcircuit.learning.result import LearnedUnit, Learning, numbers_of
from tcircuit.learning.settings import Settings
from tcircuit.learning.source import has_bipolar_target, listed_rows, polarity, prove_on_rows
from tcircuit.learning.teacher import Teacher
from tcircuit.learning.training import Learned, on_counterexamples, on_examples, right_on, with_integers
from tcircuit.model.circuit import Circuit
from tcircuit.model.cubes import Cubes
from tcircuit.model.evaluation import all_rows
from tcircuit.model.network import Network, Unit
from tcircuit.model.tables import TABLE_INPUTS

MOST_LISTED = 8  # a unit with more inputs is trained on counterexamples
_MOST_CELLS = 1 << 27  # rows of a table times the signals of its network


def relearn_units(circuit: Circuit, network: Network, settings: Settings) -> Learning:
    table = listed_rows(circuit)
    if table and len(table[0]) * len(network.layers) > _MOST_CELLS:
        raise InputError(
            f"{len(table[0]):,} rows are too many to train {len(network.units):,} units on; compile the table, and "
            "give the saved network to learn"
        )
    signs = [polarity(circuit, settings, unit.weights) for unit in network.units]
    outputs = defaultdict[str, list[str]](list)
    for name, source in network.outputs:
        outputs[source].append(name)
    targets = [has_bipolar_target(circuit, settings, outputs[unit.name]) for unit in network.units]
    trained = (
        _on_table(table[0], network, settings, signs, targets) if table else _on_all_rows(network, settings, signs)
    )

    reports, units = [], []
    for unit, bipolar, target, (training, integers) in zip(network.units, signs, targets, trained, strict=True):
        reports.append(LearnedUnit(unit.name, tuple(unit.weights), training, unit, bipolar, target))
        if integers:
            units.append(Unit(unit.name, dict(zip(unit.weights, integers[0], strict=True)), integers[1]))
    if len(units) < len(reports):
        return Learning(settings, network.inputs, tuple(reports), None, None, network)
    learned = Network(
        network.inputs, tuple(units), network.outputs, ports=network.ports, numbers=numbers_of(reports, settings)
    )
    proof = prove_on_rows(circuit, learned) if table else "unit by unit, on every row of each"
    return Learning(settings, network.inputs, tuple(reports), learned, proof, network)


def _on_table(
    rows: Cubes, network: Network, settings: Settings, signs: list[tuple[bool, ...]], targets: list[bool]
) -> Iterator[Learned]:
    names = list(network.layers)
    values, column = network.evaluate(rows, names), {name: k for k, name in enumerate(names)}
    for done, (unit, bipolar) in enumerate(zip(network.units, signs, strict=True)):
        progress.advance("relearning", done, len(network.units))
        seen, labels = values[:, [column[source] for source in unit.weights]], values[:, column[unit.name]]
        training = on_examples(
            replace(Examples.of_bits(seen, labels, bipolar), has_bipolar_target=targets[done]), settings
        )
        is_right = right_on(Examples.of_bits(seen, labels, False))
        yield with_integers(training, settings, bipolar, is_right)


def _on_all_rows(network: Network, settings: Settings, signs: list[tuple[bool, ...]]) -> list[Learned]:
    # Training is deterministic, so units with the same weights would go through the very same steps.
    keys = [(tuple(u.weights.values()), u.threshold, bipolar) for u, bipolar in zip(network.units, signs, strict=True)]
    teachers = {key: Teacher(*key[:2]) for key in keys}  # any refusal comes before any training
    done = {}
    for k, (key, teacher) in enumerate(teachers.items()):
        progress.advance("relearning", k, len(teachers))
        done[key] = _relearn_unit(*key, teacher, settings)
    return [done[key] for key in keys]


def _relearn_unit(
    weights: tuple[int, ...], threshold: int, bipolar: tuple[bool, ...], teacher: Teacher, settings: Settings
) -> Learned:
    if len(weights) > (TABLE_INPUTS if settings.rule == "hebb" else MOST_LISTED):
        training = on_counterexamples(teacher, (list(weights), threshold), settings, bipolar)
    else:
        rows = all_rows(len(weights))
        labels = rows.astype(object) @ weights >= threshold
        training = on_examples(Examples.of_bits(rows, labels, bipolar), settings)
    return with_integers(training, settings, bipolar, teacher.agrees)
