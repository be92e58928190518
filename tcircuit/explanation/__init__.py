"""Why a function does or does not fit in one unit, and what each unit of a network computes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from os import PathLike
from typing import NamedTuple

from tcircuit.model import tables
from tcircuit.model.circuit import Circuit
from tcircuit.model.cones import cone
from tcircuit.model.convert import as_circuit
from tcircuit.model.dataset import Dataset
from tcircuit.model.evaluation import all_rows
from tcircuit.model.network import Network, Unit
from tcircuit.model.numbers import Numbers
from tcircuit.model.state.logic import logic_of
from tcircuit.model.tables import TABLE_INPUTS
from tcircuit.model.tabulation import hidden_names, spell, values_on
from tcircuit.synth.separability import Separability, decide
from tcircuit.units import phrasing
from tcircuit.units.describe import formula_of, inequality, quote
from tcircuit.units.display import Display
from tcircuit.units.hulls import Plane, separate, total_of
from tcircuit.units.witness import Witness

_MOST_CODED_INPUTS = 12
_MOST_CODE_CELLS = 1 << 22
_MOST_PHRASED = 500  # units, and outputs, that are spelled out in terms of the inputs


class OutputExplanation(NamedTuple):
    name: str
    threshold_function: bool | None  # None when neither weights nor a witness were found
    weights: Mapping[str, int] | None  # by input, without the zeros
    threshold: int | None
    smallest: bool  # whether it is proved that no integer weights have a smaller sum of absolute values
    witness: Witness | None
    formula: str | None  # in terms of the inputs if that is short; else, for a network, in terms of its units
    point: tuple[Fraction, ...] | None = None  # of real-valued data: one in the convex hulls of both classes

    @property
    def unit(self) -> Unit | None:
        return None if self.weights is None or self.threshold is None else Unit(self.name, self.weights, self.threshold)


class UnitExplanation(NamedTuple):
    name: str
    formula: str  # in terms of what the unit reads
    function: str | None  # in terms of the network's inputs, if that is short


class Code(NamedTuple):
    """One row of a network's table. Each field has a 0 or a 1 for each signal."""

    inputs: str
    hidden: str
    outputs: str


@dataclass(frozen=True)
class Explanation:
    """`units`, `hidden` and `codes` are for a network, and `codes` for one with few inputs.

    Where there is state, `source` is one step, which reads the registers as inputs and gives their next values.
    """

    source: Circuit | Network | Dataset = field(repr=False)
    outputs: tuple[OutputExplanation, ...]
    units: tuple[UnitExplanation, ...] = ()
    hidden: tuple[str, ...] = field(default=(), repr=False)
    codes: tuple[Code, ...] = field(default=(), repr=False)
    bipolar: bool = False  # whether the comparisons in its formulas are for signals of -1 and +1
    whole: Circuit | Network | None = field(default=None, repr=False)  # with the registers, if there are any
    _answers: tuple[Separability, ...] = field(default=(), repr=False, compare=False)

    def as_json(self) -> dict[str, object]:
        """Thresholds, rows and formulas are in integers, for signals of 0 and 1."""
        if isinstance(self.source, Dataset):
            outputs = [{"separable": output.threshold_function} | _as_json(output) for output in self.outputs]
            return {"inputs": list(self.source.inputs), "outputs": outputs} | self.source.as_json()
        if self.bipolar or (isinstance(self.source, Network) and self.source.numbers):
            plain = replace(self.source, numbers={}) if isinstance(self.source, Network) else self.source
            return replace(_phrased(plain, self._answers, bipolar=False), whole=self.whole).as_json()
        fields: dict[str, object] = {"inputs": list(self.source.inputs), "outputs": list(map(_as_json, self.outputs))}
        if isinstance(self.source, Network):
            fields |= {"units": [unit._asdict() for unit in self.units], "hidden": list(self.hidden)}
            fields |= {"codes": [code._asdict() for code in self.codes]} if self.codes else {}
        return fields | ({"initial": {name: value for name, _, value in self.whole.registers}} if self.whole else {})

    def plot(self, path: str | PathLike[str]) -> None:
        """Draw the decision lines or planes, or the points of real-valued data, as .svg, .png or .pdf."""
        from tcircuit import plots

        plots.save(plots.explanation_figure(self), path)


def explain(source: Circuit | Network | Dataset, bipolar: bool = False) -> Explanation:
    if isinstance(source, Dataset):
        source.check_signals(bipolar)
        return Explanation(source, tuple(_of_data(source, k) for k in range(len(source.outputs))))
    if isinstance(source, Circuit) and source.machine:  # it has no units, nor even bits, until its states have codes
        from tcircuit.synth.flow import synthesize
        from tcircuit.synth.options import Options

        source = synthesize(source, Options())
    step = logic_of(source) if isinstance(source, Circuit) else source.core
    result = _phrased(step, tuple(decide(step, compiling=isinstance(step, Circuit))), bipolar)
    return replace(result, whole=source) if source.registers else result


def _of_data(data: Dataset, k: int) -> OutputExplanation:
    name, found = data.outputs[k], separate(data.numerators, data.denominator, data.labels[:, k])
    if isinstance(found, Plane):
        weights = {feature: weight for feature, weight in zip(data.inputs, found.weights, strict=True) if weight}
        formula = inequality(Numbers(weights, -found.threshold))
        return OutputExplanation(name, True, weights, found.threshold, False, None, formula)
    point = found and tuple(total / sum(found.sides[0].values()) for total in total_of(found.sides[0]))
    return OutputExplanation(name, False if found else None, None, None, False, found, None, point)


def _phrased(source: Circuit | Network, answers: tuple[Separability, ...], bipolar: bool) -> Explanation:
    circuit = as_circuit(source)
    if isinstance(source, Circuit):
        outputs = tuple(_output(circuit, k, answer, None, bipolar) for k, answer in enumerate(answers))
        return Explanation(source, outputs, bipolar=bipolar, _answers=answers)
    display = Display(source, bipolar=bipolar)
    functions, bipolar = zip(source.units, _functions(display), strict=True), display.bipolar
    units = {unit.name: UnitExplanation(unit.name, display.meaning(unit), function) for unit, function in functions}
    # A unit that has its output's name is given by what it reads, since the name alone would say nothing.
    origins = [units[name].formula if name == unit and name in units else quote(unit) for name, unit in source.outputs]
    outputs = tuple(_output(circuit, k, answer, origins[k], bipolar) for k, answer in enumerate(answers))
    hidden = tuple(hidden_names(source))
    return Explanation(source, outputs, tuple(units.values()), hidden, _codes(source), bipolar, _answers=answers)


def _output(circuit: Circuit, k: int, answer: Separability, origin: str | None, bipolar: bool) -> OutputExplanation:
    name, (unit, is_smallest, witness, is_tabulated) = circuit.outputs[k], answer
    if unit:
        return OutputExplanation(name, True, unit.weights, unit.threshold, is_smallest, None, formula_of(unit, bipolar))
    formula = None
    if is_tabulated and k < _MOST_PHRASED:
        part = cone(circuit, [k])
        formula = phrasing.formula_of_table(*part.tables()[0], part.inputs, bipolar)
    return OutputExplanation(name, False if witness else None, None, None, False, witness, formula or origin)


def _functions(display: Display) -> list[str | None]:
    network, bipolar = display.network, display.bipolar
    inputs, names = set(network.inputs), [unit.name for unit in network.units]
    count, functions = len(inputs), []
    is_small = count <= TABLE_INPUTS and len(names) <= _MOST_PHRASED
    values = network.evaluate(all_rows(count), names) if is_small else None
    for k, unit in enumerate(network.units):
        function = None
        if inputs.issuperset(unit.weights):
            function = display.meaning(unit)
        elif values is not None:
            on = tables.pack(values[:, k] > 0)
            function = phrasing.formula_of_table(on, on ^ tables.ones(count), network.inputs, bipolar)
        functions.append(function)
    return functions


def _codes(network: Network) -> tuple[Code, ...]:
    count, hidden = len(network.inputs), len(hidden_names(network))
    if count > _MOST_CODED_INPUTS or (hidden + len(network.outputs)) << count > _MOST_CODE_CELLS:
        return ()
    rows = all_rows(count)
    texts = [[line.tobytes().decode() for line in spell(part)] for part in (rows, values_on(network, rows, True))]
    return tuple(Code(row, values[:hidden], values[hidden:]) for row, values in zip(*texts, strict=True))


def _as_json(output: OutputExplanation) -> dict[str, object]:
    fields: dict[str, object] = {"name": output.name, "threshold_function": output.threshold_function}
    if output.weights is not None:
        fields |= {"weights": dict(output.weights), "threshold": output.threshold, "smallest": output.smallest}
    if output.witness:
        fields["witness"] = output.witness.as_json()
    if output.point:
        fields["point"] = list(map(str, output.point))
    return fields | ({"formula": output.formula} if output.formula else {})
