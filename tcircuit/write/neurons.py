"""Threshold units as the floating-point neurons of machine learning, with the same truth table.

Write z = sum + 1/2 - threshold, which is never nearer to 0 than 1/2. Then a unit's value is

    step      [z > 0]
    relu      relu(z + 1/2) - relu(z - 1/2), exactly
    sigmoid   sigmoid(slope * z), nearly
    tanh      (tanh(slope * z / 2) + 1) / 2, which is the same function

so every signal is an affine form in neurons, which its readers take into their weights.

The slope is safe by induction over the layers. Let each signal be within e of its true value, and let no unit's
weights have magnitudes that sum to more than W. Then z is off by at most e * W, and by r for rounding, so a margin
m = 1/2 - e * W - r is left. The slope is chosen with sigmoid(-slope * m) <= e / 2, which leaves e / 2 for the
runtime's own error in the activation. So the next layer is within e too, at any depth.

A network with registers is translated by its core, so one call of a model is one step.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate, pairwise
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tcircuit.errors import InputError, LimitError
from tcircuit.model.layering import layered
from tcircuit.model.names import fresh
from tcircuit.model.network import Network, Unit
from tcircuit.units.tolerance import tolerates
from tcircuit.write import WriteOptions, timing_of
from tcircuit.write.folding import Essential, reach

MAX_ENTRIES = 1 << 26  # in all matrices together

_KEEP_SKIPS = ".onnx keeps connections that skip layers, and is much smaller"
_WORST_ERROR = Fraction(1, 128)
_ACTIVATION_ERROR = 32  # in units of rounding: runtimes approximate sigmoid and tanh to within a few
_COPY_NOISE = Fraction(100, 3)  # per cent, at which a copy of weight 1 first fails
_ABOVE_LN_2 = Fraction(7, 10)
_RULES = {"step": "1 if z > 0 else 0", "relu": "max(z, 0)", "sigmoid": "1 / (1 + exp(-z))", "tanh": "tanh(z)"}


class Dense(NamedTuple):
    weight: NDArray[Any]  # a row for each neuron, and a column for each that it may read
    bias: NDArray[Any]


class Form(NamedTuple):
    """A weighted sum of neurons, plus a bias. Inputs are the first neurons, and the layers follow in order."""

    weights: Mapping[int, float]
    bias: float


class Model(NamedTuple):
    layers: list[list[Form]]  # what each neuron applies the activation to
    names: list[list[str]]  # a neuron that has a signal's name is above 1/2 just when that signal is 1
    outputs: list[Form]
    dtype: np.dtype[Any]
    slope: int | None


def units_by_layer(network: Network) -> list[list[Unit]]:
    """The constants, and then the units of each layer."""
    layers: list[list[Unit]] = [[] for _ in range(network.size.depth + 1)]
    for unit in network.units:
        layers[network.layers[unit.name]].append(unit)
    return layers


def translate(network: Network, layers: Sequence[Sequence[Unit]], origins: Mapping[str, str], activation: str) -> Model:
    """The model of a folded network, whose units are given in layers. A copy is named by its origin."""
    dtype, slope = _number_type([unit for layer in layers for unit in layer], activation)
    signals = {name: Form({k: 1}, 0) for k, name in enumerate(network.inputs)}
    signals |= {name: Form({}, 1 - threshold) for name, weights, threshold in network.units if not weights}
    neurons: list[list[Form]] = []
    names: list[list[str]] = []
    first, taken = len(network.inputs), {*network.layers, *dict(network.outputs)}
    for layer in layers:
        forms: list[Form] = []
        names.append([])
        fired = {}
        for unit in layer:
            k = first + len(forms)
            names[-1].append(name := origins.get(unit.name, unit.name))
            if activation == "relu":
                forms.append(_sum(unit, signals, 1, 1))
                fired[unit.name] = Form({k: 1}, 0)
                if sum(w for w in unit.weights.values() if w > 0) > unit.threshold:  # else the second is always 0
                    forms.append(_sum(unit, signals, 0, 1))
                    names[-1].append(fresh(f"{name} (excess)", taken))
                    fired[unit.name] = Form({k: 1, k + 1: -1}, 0)
            else:
                forms.append(_sum(unit, signals, 0.5, (slope or 1) / (2 if activation == "tanh" else 1)))
                fired[unit.name] = Form({k: 0.5}, 0.5) if activation == "tanh" else Form({k: 1}, 0)
        signals |= fired
        neurons.append(forms)
        first += len(forms)
    return Model(neurons, names, [signals[source] for _, source in network.outputs], dtype, slope)


def plain_model(essential: Essential, activation: str, notes: list[str]) -> Model:
    """The model in which each layer reads only the one before, and the last has a unit for each output, in order."""
    needed, origins = essential.core, dict(essential.origins)
    own = [unit for unit in needed.units if unit.weights and unit.name not in origins]
    # A reader holds each probed unit back from the last layer, and is itself left out.
    taken = set(needed.layers)
    readers = {(reader := fresh(f"{name}?", taken)): Unit(reader, {name: 1}, 1) for name in essential.probed}
    needed = replace(needed, units=(*needed.units, *readers.values()))
    try:
        network = layered(needed, _copy_weight(own) if activation == "step" else 1)
    except LimitError as error:
        raise InputError(f"{error}; {_KEEP_SKIPS}") from None
    if copies := network.size.units - needed.size.units:
        notes.append(f"plain layers have no skips, so the network was layered first; copy units added: {copies:,}")
    units = {unit.name: unit for unit in network.units}
    last = [units.get(source) or Unit(source, {source: 1}, 1) for _, source in network.outputs]
    for name, weights, _ in network.units:
        if name not in taken:
            (source,) = weights
            origins[name] = origins.get(source, source)
    hidden = [[unit for unit in layer if unit.name not in readers] for layer in units_by_layer(network)[1:-1]]
    return translate(network, [*hidden, last], origins, activation)


def _copy_weight(units: Sequence[Unit]) -> int:
    """One that keeps the network's tolerance. A copy bears as much noise as any unit whose weights are no heavier."""
    heaviest = min((max(map(abs, unit.weights.values())) for unit in units), default=1)
    is_needed = heaviest > 1 and all(tolerates(unit.weights.values(), unit.threshold, _COPY_NOISE) for unit in units)
    return heaviest if is_needed else 1


def plain_matrices(inputs: int, layers: Sequence[Sequence[Form]], dtype: np.dtype[Any]) -> list[Dense]:
    widths = [inputs, *map(len, layers)]
    check_size([(rows, columns) for columns, rows in pairwise(widths)], dtype, _KEEP_SKIPS)
    bounds = pairwise(accumulate(widths[:-1], initial=0))
    return [matrix(layer, range(*before), dtype) for layer, before in zip(layers, bounds, strict=True)]


def _sum(unit: Unit, signals: Mapping[str, Form], offset: float, scale: float) -> Form:
    """scale * (sum + offset - threshold)"""
    terms = [(weight * scale, signals[source]) for source, weight in unit.weights.items()]
    weights = {k: weight * share for weight, form in terms for k, share in form.weights.items()}
    return Form(weights, (offset - unit.threshold) * scale + sum(weight * form.bias for weight, form in terms))


def _number_type(units: Sequence[Unit], activation: str) -> tuple[np.dtype[Any], int | None]:
    """The narrowest type in which the outputs are sure to be right, and the slope that makes them so."""
    widest = max(map(reach, units), default=0)
    largest = _largest_relu_sum(units) if activation == "relu" else 4 * widest + 2  # the others count in halves
    for dtype in (np.dtype(np.float32), np.dtype(np.float64)):
        rounding = Fraction(1, 2 << np.finfo(dtype).nmant)
        if activation in ("step", "relu"):
            if largest * rounding <= 1:
                return dtype, None
            continue
        error = min(_WORST_ERROR, Fraction(1, 8 * widest or 1))
        # A sum of n products, in any order, is off by less than 2 * (n + 1) roundings of its terms' magnitudes.
        rounded = 2 * rounding * max(((len(u.weights) + 2) * (2 * reach(u) + 1) for u in units), default=0)
        if rounded <= Fraction(1, 8) and _ACTIVATION_ERROR * rounding <= error / 2:
            margin = Fraction(1, 2) - error * widest - rounded
            slope = 2 * ceil(_ABOVE_LN_2 * (ceil(2 / error) - 1).bit_length() / margin / 2)
            if 2 * slope * largest * rounding <= 1:  # so that every weight and bias is stored exactly
                return dtype, slope
    raise InputError(
        f"with {activation}, even 64-bit floats could get this network wrong: the weights of unit "
        f"{max(units, key=reach).name!r} add up to about 2^{widest.bit_length()}; compile with a lower --max-weight"
    )


def _largest_relu_sum(units: Sequence[Unit]) -> int:
    """The two ReLUs of a unit grow with its sum, and only their difference is at most 1."""
    height = {name: sum(w for w in weights.values() if w > 0) - threshold + 1 for name, weights, threshold in units}
    totals = (
        reach(unit) + 1 + sum(abs(w) * (2 * height.get(source, 1) - 1) for source, w in unit.weights.items())
        for unit in units
    )
    return max([*totals, *(2 * h for h in height.values())], default=0)


def matrix(forms: Sequence[Form], columns: Iterable[int], dtype: np.dtype[Any]) -> Dense:
    """The weights, with a row for each form and a column for each of the given neurons, and the biases."""
    position = {neuron: k for k, neuron in enumerate(columns)}
    weights = np.zeros((len(forms), len(position)), dtype)
    for row, form in zip(weights, forms, strict=True):
        row[[position[neuron] for neuron in form.weights]] = list(form.weights.values())
    return Dense(weights, np.array([form.bias for form in forms], dtype))


def check_size(shapes: Sequence[tuple[int, int]], dtype: np.dtype[Any], cure: str) -> None:
    if (entries := sum(rows * columns for rows, columns in shapes)) > MAX_ENTRIES:
        rows, columns = max(shapes, key=lambda shape: shape[0] * shape[1])
        raise InputError(
            f"its dense matrices, the largest of {rows:,} by {columns:,}, would hold {entries:,} numbers "
            f"({entries * dtype.itemsize >> 20:,} MiB), and the limit is {MAX_ENTRIES:,}; {cure}"
        )


def interface(network: Network, state: str, options: WriteOptions, notes: list[str]) -> dict[str, str]:
    """The metadata on ports, registers and timing. `state` says how this format carries the state between calls."""
    fields = {"inputs": json.dumps(network.inputs), "outputs": json.dumps([name for name, _ in network.outputs])}
    if network.registers:
        fields["registers"] = json.dumps([register.name for register in network.registers])
        fields["initial"] = json.dumps([register.initial for register in network.registers])
        fields["state"] = f"one call is one {'tick' if network.timing else 'step'}: {state}"
        notes.append(fields["state"])
    if network.timing:
        fields["timing"] = json.dumps(network.timing._asdict())
        notes.append(timing_of(network.timing))
    if options.bipolar:
        notes.append("inputs and outputs are 0 and 1 here, also with --bipolar")
    return fields


def arithmetic(model: Model, options: WriteOptions, notes: list[str]) -> dict[str, str]:
    """The metadata on how to compute a layer. The user is told what may come as a surprise."""
    fields = {
        "activation": options.activation,
        "rule": f"inputs are 0 or 1; z = x @ weight.T + bias; a neuron is {_RULES[options.activation]}",
        "dtype": model.dtype.name,
    }
    if model.slope:
        fields["slope"] = str(model.slope)
        fields["rule"] += "; round the outputs"
        notes.append(f"{options.activation} has slope {model.slope}, at which rounded outputs are right on every row")
    if model.dtype != np.float32:
        notes.append("the weights are float64, since float32 could get some rows wrong")
    return fields
