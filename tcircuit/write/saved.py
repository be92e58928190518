"""The saved network: JSON with one unit to a line, so that two files can be compared with diff."""

import json
from collections.abc import Sequence

from tcircuit.model.network import Network
from tcircuit.model.numbers import Numbers
from tcircuit.units.display import spell
from tcircuit.write import WriteOptions

_dump = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def saved(network: Network, options: WriteOptions, notes: list[str]) -> str:
    units = [{"name": name, "weights": weights, "threshold": threshold} for name, weights, threshold in network.units]
    for unit, fields in zip(network.units, units, strict=True):
        if unit.name in network.numbers:
            fields["shown"] = _shown(network.numbers[unit.name])
    ports = [port._asdict() for port in network.ports]
    declarations = f' "ports": {_lines(ports)},\n' if ports else ""
    if network.compiler:
        declarations = f' "compiler": {_dump(network.compiler)},\n{declarations}'
    for key, value in (("clock", network.clock), ("timing", network.timing)):
        declarations += f' "{key}": {_dump(value._asdict())},\n' if value else ""
    registers = [register._asdict() for register in network.registers]
    state = f' "registers": {_lines(registers)},\n' if registers else ""
    return (
        f'{{"format": "tcircuit-network", "version": {2 if registers or network.timing else 1},\n'
        f"{declarations}"
        f' "inputs": {_dump(network.inputs)},\n'
        f"{state}"
        f' "units": {_lines(units)},\n'
        f' "outputs": {_lines([output._asdict() for output in network.outputs])}}}\n'
    )


def _shown(numbers: Numbers) -> dict[str, object]:
    """Numbers are strings, which no reader of JSON rounds."""
    weights = {source: spell(weight) for source, weight in numbers.weights.items()}
    fields: dict[str, object] = {"weights": weights, "bias": spell(numbers.bias), "strict": numbers.strict}
    return fields | (
        {"bipolar": [source for source in weights if source in numbers.bipolar]} if numbers.bipolar else {}
    )


def _lines(items: Sequence[object]) -> str:
    """One call of the encoder is much the quickest. No name can hold the text replaced, since its quotes are bare."""
    return "[\n  " + _dump(items)[1:-1].replace('}, {"name": ', '},\n  {"name": ') + "\n ]" if items else "[]"
