"""Training a network's wiring as a whole by backpropagation, on the rows of its source."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from tcircuit.errors import InputError
from tcircuit.learning.examples import Examples
from tcircuit.learning.result import LearnedUnit, Learning, numbers_of
from tcircuit.learning.rule import MOST_MISSES, Miss, Training
from tcircuit.learning.rules.backprop import Backprop
from tcircuit.learning.settings import Settings
from tcircuit.learning.source import has_bipolar_target, listed_rows, polarity, prove_on_rows, training_rows
from tcircuit.learning.training import as_integers
from tcircuit.model.circuit import Circuit
from tcircuit.model.cubes import Cubes
from tcircuit.model.network import Network, Unit

MOST_INPUTS, MOST_UNITS = 12, 200


def rows_for_backprop(circuit: Circuit) -> tuple[Cubes, Cubes]:
    if table := listed_rows(circuit):
        _check_size(len(table[0]), 1 << MOST_INPUTS, "rows")
    else:
        _check_size(len(circuit.inputs), MOST_INPUTS, "inputs and registers" if circuit.latches else "inputs")
        table = training_rows(circuit)
    assert table
    return table


def _check_size(count: int, most: int, what: str) -> None:
    if count > most:
        raise InputError(
            f"backprop trains a whole network on all its rows, so it takes up to {most:,} {what}, not {count:,}; "
            "the perceptron rule has no such limit"
        )


def learn_end_to_end(circuit: Circuit, table: tuple[Cubes, Cubes], network: Network, settings: Settings) -> Learning:
    _check_size(len(network.units), MOST_UNITS, "units")
    if settings.trace and len(network.units) > 1:
        raise InputError("a trace follows one unit, but backprop trains them all at once; use --single or --plot")
    count, units = len(network.inputs), sorted(network.units, key=lambda unit: network.layers[unit.name])
    if not units:
        return Learning(settings, network.inputs, (), network, prove_on_rows(circuit, network), network)
    signal = {name: k for k, name in enumerate([*network.inputs, *(unit.name for unit in units)], 1)}
    rows, targets = table[0], np.array([-1, 1, 0])[table[1]]
    trained = [k for k, (_, source) in enumerate(network.outputs) if signal[source] > count]

    rule = Backprop(settings, count, [[signal[source] for source in unit.weights] for unit in units])
    labels = targets[:, trained[0]] > 0 if trained else np.zeros(len(rows), bool)
    examples = Examples.of_bits(rows, labels, polarity(circuit, settings, network.inputs)).under(settings)
    outcome = rule.fit_network(
        examples, [signal[network.outputs[k].source] - count - 1 for k in trained], targets[:, trained]
    )

    places = [signal[unit.name] - count - 1 for unit in network.units]
    weights = [rule.weights_of(place) for place in places]
    signs = [polarity(circuit, settings, unit.weights) for unit in network.units]
    integers = [as_integers(numbers, settings, bipolar) for numbers, bipolar in zip(weights, signs, strict=True)]
    learned = Network(
        network.inputs,
        tuple(
            Unit(unit.name, dict(zip(unit.weights, numbers, strict=True)), threshold)
            for unit, (numbers, threshold) in zip(network.units, integers, strict=True)
        ),
        network.outputs,
        ports=network.ports,
    )
    is_wrong = (2 * learned.evaluate(rows) - 1) * targets < 0
    outcome = "converged" if not is_wrong.any() else "limit" if outcome == "converged" else outcome
    whole = Training(
        outcome, weights[0][0], (), rule.updates, rule.epochs, len(rows), wrong=int(is_wrong.any(1).sum()),
        mistakes=tuple(rule.mistakes), errors=tuple(rule.errors), steps=tuple(rule.steps),
        corners=examples.corners if len(units) == 1 else {},
    )  # fmt: skip
    reports = []
    for unit, place, numbers, bipolar in zip(network.units, places, weights, signs, strict=True):
        ports = [k for k, (_, source) in enumerate(network.outputs) if source == unit.name]
        missed = np.flatnonzero(is_wrong[:, ports].any(1))[:MOST_MISSES]
        seen = learned.evaluate(rows[missed], list(unit.weights))
        sums, denominator = Examples.of_bits(seen, np.zeros(len(seen), bool), bipolar).sums(numbers)
        misses = tuple(
            Miss(examples.name(k), int(targets[k, ports].max() > 0), Fraction(int(total), denominator))
            for k, total in zip(missed.tolist(), sums, strict=True)
        )
        training = replace(whole, bias=numbers[0], weights=numbers[1:], start=rule.starts[place], misses=misses)
        target = has_bipolar_target(circuit, settings, (network.outputs[k].name for k in ports))
        reports.append(LearnedUnit(unit.name, tuple(unit.weights), training, unit, bipolar, target))
    if is_wrong.any():
        return Learning(settings, network.inputs, tuple(reports), None, None, network)
    learned = replace(learned, numbers=numbers_of(reports, settings))
    return Learning(settings, network.inputs, tuple(reports), learned, prove_on_rows(circuit, learned), network)
