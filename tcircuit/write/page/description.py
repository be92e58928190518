"""The network as the page's scripts read it.

Signals are numbered as in the diagram: inputs, registers, units. Integers that may be long are strings, since
JavaScript would round them.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from math import lcm
from typing import Any, TypedDict

from tcircuit.model.buses import Direction, Port, buses
from tcircuit.model.names import shown
from tcircuit.model.network import Network, Unit
from tcircuit.units.display import Display

_MOST_TABLE_INPUTS = 10
_MOST_COLUMNS, _MOST_COLUMN_BITS = 32, 128  # of inputs, and of outputs, in the truth table or the trace
_MOST_WITH_INNER = 20  # hidden units or registers get columns if there are then no more than this in all


class _Bit(TypedDict):
    name: str
    signal: int


class _Word(TypedDict):
    """A bus, or a signal that stands alone."""

    name: str
    bits: list[_Bit]  # the most significant first
    isBus: bool
    isSigned: bool


def describe(display: Display) -> dict[str, Any]:
    network = display.network
    number = {name: k for k, name in enumerate(network.layers)}
    inputs = _words({name: number[name] for name in network.inputs}, "input", network.ports)
    outputs = _words({name: number[source] for name, source in network.outputs}, "output", network.ports)
    state = _words({name: number[name] for name, _, _ in network.registers}, "output", network.ports)
    has_state = bool(network.registers or network.timing)
    inner = state if has_state else _words({name: number[name] for name, _, _ in network.units}, "output", ())
    columns = _columns(inputs, inner, outputs)
    has_table = not has_state and len(network.inputs) <= _MOST_TABLE_INPUTS
    return {
        "names": list(map(shown, network.layers)),
        "outputNames": [shown(name) for name, _ in network.outputs],
        "words": {"inputs": inputs, "state": state, "outputs": outputs},
        "registers": [{"next": number[source], "initial": bool(bit)} for _, source, bit in network.registers],
        "timing": network.timing and network.timing._asdict(),
        "units": [_unit(unit, display, number) for unit in network.units],
        "columns": columns,
        "truthTable": _rows(network, inputs, columns.values()) if has_table else None,
        "show": display.show,
        "bipolar": display.bipolar,
        "spelling": display.spelling,
    }


def _unit(unit: Unit, display: Display, number: Mapping[str, int]) -> dict[str, object]:
    """Its numbers are numerators over one denominator, so that sums are exact."""
    weights, bias, is_strict, _ = display.numbers(unit)
    denominator = lcm(bias.denominator, *(weight.denominator for weight in weights.values()))
    return {
        "meaning": display.meaning(unit, display.show),
        "sources": [number[source] for source in weights],
        "weights": [str(weight * denominator) for weight in weights.values()],
        "bias": str(bias * denominator),
        "denominator": str(denominator),
        "isStrict": is_strict,
    }


def _words(signals: Mapping[str, int], direction: Direction, ports: Sequence[Port]) -> list[_Word]:
    """The names in their order, with each bus in place of its bits."""
    bus_of = {bit: bus for bus in buses(list(signals), direction, ports) for bit in bus.bits}
    words = []
    for port in dict.fromkeys(bus_of.get(name) or Port(name, direction) for name in signals):
        bits = [_Bit(name=shown(bit), signal=signals[bit]) for bit in reversed(port.bits)]
        is_bus = port.width > 1 or port.signed
        name = shown(port.name) if is_bus else bits[0]["name"]
        words.append(_Word(name=name, bits=bits, isBus=is_bus, isSigned=port.signed))
    return words


def _columns(inputs: list[_Word], inner: list[_Word], outputs: list[_Word]) -> dict[str, list[_Word]]:
    def fitting(words: list[_Word]) -> list[_Word]:
        return [word for word in words if len(word["bits"]) <= _MOST_COLUMN_BITS][:_MOST_COLUMNS]

    given = {(bit["name"], bit["signal"]) for word in outputs for bit in word["bits"]}
    inner = [word for word in inner if not given.issuperset((bit["name"], bit["signal"]) for bit in word["bits"])]
    has_room = len(inputs) + len(inner) + len(outputs) <= _MOST_WITH_INNER
    return {"inputs": fitting(inputs), "inner": fitting(inner) if has_room else [], "outputs": fitting(outputs)}


def _rows(network: Network, inputs: list[_Word], columns: Iterable[list[_Word]]) -> list[str]:
    """The bits of every column, for each row. The inputs count up as they are shown, so buses go by their numbers."""
    order = [bit["signal"] for word in inputs for bit in word["bits"]]
    places = [order.index(k) for k in range(len(order))]
    rows = [[bits[place] for place in places] for bits in product((0, 1), repeat=len(order))]
    names = list(network.layers)
    wanted = [names[bit["signal"]] for words in columns for word in words for bit in word["bits"]]
    return [(row + ord("0")).tobytes().decode() for row in network.evaluate(rows, wanted)]
