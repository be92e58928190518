"""Training one unit for each output on the function itself, with products of inputs as further features if asked."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from math import comb

import numpy as np

from tcircuit import progress
from tcircuit.errors import InputError, UndecidedError
from tcircuit.learning.examples import Examples
from tcircuit.learning.result import LearnedUnit, Learning, numbers_of
from tcircuit.learning.settings import Settings
from tcircuit.learning.source import MOST_ROWS, has_bipolar_target, polarity, prove_on_rows, training_rows
from tcircuit.learning.stream import drawn_at_random
from tcircuit.learning.teacher import TableTeacher, Teacher
from tcircuit.learning.training import Learned, on_counterexamples, on_examples, right_on, with_integers
from tcircuit.model.circuit import Circuit
from tcircuit.model.cubes import Cubes, Flags, specified
from tcircuit.model.names import Namespace
from tcircuit.model.network import Network, Output, Unit
from tcircuit.model.tables import TABLE_INPUTS, pack
from tcircuit.synth.listed.refutation import find_witness
from tcircuit.synth.separability import decide
from tcircuit.units.weights import witness
from tcircuit.units.witness import Witness

_MOST_FEATURES, _MOST_CELLS = 1024, 1 << 24


def learn_single(circuit: Circuit, settings: Settings, degree: int) -> Learning:
    inputs, count = circuit.inputs, len(circuit.inputs)
    table, bipolar = training_rows(circuit), polarity(circuit, settings, inputs)
    products = products_of(count, degree, len(table[0]) if table else None)
    namespace = Namespace(str, [*inputs, *circuit.outputs])
    for name in inputs:
        namespace.claim(name)
    names = [namespace.claim(name) for name in circuit.outputs]
    ands = [
        Unit(namespace.fresh("*".join(inputs[k] for k in product)), {inputs[k]: 1 for k in product}, len(product))
        for product in products
    ]
    features = (*inputs, *(unit.name for unit in ands))
    targets = [has_bipolar_target(circuit, settings, [output]) for output in circuit.outputs]
    if table:
        trained = _on_rows(*table, settings, bipolar, targets, products)
    else:
        trained = _on_counterexamples(circuit, settings, bipolar)

    reports: list[LearnedUnit] = []
    units = []
    for name, target, (training, integers) in zip(names, targets, trained, strict=True):
        progress.advance("training", len(reports), len(names))
        reports.append(LearnedUnit(name, features, training, None, bipolar, target))
        if integers:  # a wire whose weight was rounded to 0 stays, to show what was learned
            wires = zip(features, integers[0], training.shown[1:], strict=True)
            units.append(Unit(name, {feature: w for feature, w, shown in wires if w or shown}, integers[1]))
    if len(units) < len(reports):
        return Learning(settings, inputs, tuple(reports), None)
    ands = [product for product in ands if any(product.name in unit.weights for unit in units)]
    outputs, numbers = tuple(map(Output, circuit.outputs, names)), numbers_of(reports, settings)
    network = Network(inputs, (*ands, *units), outputs, ports=circuit.ports, numbers=numbers)
    proof = prove_on_rows(circuit, network) if table or circuit.listing else "on every row, by dynamic programming"
    return Learning(settings, inputs, tuple(reports), network, proof)


def products_of(count: int, degree: int, rows: int | None) -> list[tuple[int, ...]]:
    if degree > 1 and rows is None:
        kinds = f"functions of up to {TABLE_INPUTS} inputs, and tables whose x's stand for up to {MOST_ROWS:,} rows"
        raise InputError(f"products are for {kinds}; this has {count:,} inputs")
    sizes = range(2, min(degree, count) + 1)
    features = count + sum(comb(count, size) for size in sizes)
    if sizes and features > (most := min(_MOST_FEATURES, _MOST_CELLS // (rows or 1))):
        raise InputError(
            f"products of up to {degree} of {count} inputs make {features:,} features; the limit is {most:,}"
        )
    return [product for size in sizes for product in combinations(range(count), size)]


def _on_rows(
    cubes: Cubes,
    values: Cubes,
    settings: Settings,
    bipolar: Sequence[bool],
    targets: Sequence[bool],
    products: Sequence[Sequence[int]],
) -> Iterator[Learned]:
    for column, target in zip(values.T, targets, strict=True):
        rows, labels = specified(cubes, column)
        examples = replace(Examples.of_bits(rows, labels, bipolar, products), has_bipolar_target=target)
        training = on_examples(examples, settings)
        if training.converged:
            is_right = right_on(Examples.of_bits(rows, labels, False, products))
            yield with_integers(training, settings, bipolar, is_right, products)
            continue
        # A cycle is a witness, but often a long one, and the other outcomes bring none.
        if not products and (not training.witness or len(training.witness.true_rows) > 2):
            training = replace(training, witness=_witness(rows, labels) or training.witness)
        yield training, None


def _witness(rows: Cubes, labels: Flags) -> Witness | None:
    if (count := rows.shape[1]) > TABLE_INPUTS:
        return find_witness(rows, labels)
    numbers = rows @ (1 << np.arange(count)[::-1])
    on, off = (pack(np.bincount(numbers[side], minlength=1 << count) > 0) for side in (labels, ~labels))
    found = witness(on, off, count)
    return found and Witness.of_rows(*found, count)


def _on_counterexamples(circuit: Circuit, settings: Settings, bipolar: Sequence[bool]) -> Iterator[Learned]:
    """Too many rows to list. A teacher labels examples if one unit will do, and otherwise a witness gives them."""
    answers = decide(circuit)
    for name, answer in zip(circuit.outputs, answers, strict=True):
        if not answer.unit and not answer.witness:
            raise UndecidedError(
                f"{name!r} has too many rows to list, and neither one unit nor a witness against one was found; "
                "without --single its compiled network is relearned"
            )
    for k, answer in enumerate(answers):
        stream = drawn_at_random(circuit, k, answer.unit, settings, bipolar) if settings.stream else None
        if answer.unit:
            unit = [answer.unit.weights.get(name, 0) for name in circuit.inputs], answer.unit.threshold
            listing = circuit.listing
            teacher = TableTeacher(*specified(listing.rows, listing.values[:, k])) if listing else Teacher(*unit)
            training = on_counterexamples(teacher, unit, settings, bipolar, stream)
            yield with_integers(training, settings, bipolar, teacher.agrees)
        elif answer.witness:
            true, false = answer.witness.sides
            texts = sorted({*true, *false})
            rows = np.array([list(map(int, row)) for row in texts], np.int8)
            examples = Examples.of_bits(rows, np.array([row in true for row in texts]), bipolar)
            yield replace(on_examples(examples, settings, stream), witness=answer.witness, sampled=True), None
