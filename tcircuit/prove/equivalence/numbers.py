"""The results of a function on integers are numbers, whose widths and signs nobody chose. So they compare by value."""

from collections.abc import Mapping
from dataclasses import replace

from tcircuit.errors import InputError
from tcircuit.model.buses import Port, buses
from tcircuit.model.circuit import FALSE, Circuit
from tcircuit.model.network import listed


def with_common_widths(first: Circuit, second: Circuit, by_position: bool) -> tuple[Circuit, Circuit]:
    """Both sides, with each pair of output words extended to a width and a sign that hold the values of both."""
    if "widths" not in first.read_with and "widths" not in second.read_with:
        return first, second
    words = _words(first), _words(second)
    if len(words[0]) == len(words[1]) and (by_position or len(words[0]) == 1):
        pairs = list(zip(words[0].values(), words[1].values(), strict=True))
    elif by_position:  # the words do not line up, so only bits can pair
        return first, second
    else:
        pairs = [(word, words[1][name]) for name, word in words[0].items() if name in words[1]]
    wider: tuple[dict[Port, Port], dict[Port, Port]] = {}, {}
    for a, b in pairs:
        is_declared = a in first.ports and b in second.ports  # bits that are only named alike have no sign
        is_signed, top = a.signed or b.signed, a.width - 1
        name = a.name if len(words[0]) == 1 else None  # a lone output matches whatever its name
        if is_unlike := a.width != b.width or (a.signed != b.signed and is_declared):
            top = max(word.width + (is_signed and not word.signed) for word in (a, b)) - 1
        if is_unlike or (name and name != b.name and top and not by_position):
            for side, word in zip(wider, (a, b), strict=True):
                side[word] = Port(name or word.name, "output", (top, 0), is_signed)
    return _extended(first, words[0], wider[0]), _extended(second, words[1], wider[1])


def _words(circuit: Circuit) -> dict[str, Port]:
    """In order, each bus of outputs and each output that is in none."""
    owners = {bit: bus for bus in buses(circuit.outputs, "output", circuit.ports) for bit in bus.bits}
    return {word.name: word for word in (owners.get(name) or Port(name, "output") for name in circuit.outputs)}


def _extended(circuit: Circuit, words: Mapping[str, Port], wider: Mapping[Port, Port]) -> Circuit:
    if not wider:
        return circuit
    literals = dict(zip(circuit.outputs, zip(circuit.drivers, circuit.dont_cares, strict=True), strict=True))
    outputs: dict[str, tuple[int, int]] = {}
    for word in words.values():
        own, port = [literals[bit] for bit in word.bits], wider.get(word, word)
        own += [own[-1] if word.signed else (FALSE, FALSE)] * (port.width - word.width)
        if clashes := [bit for bit in port.bits if bit in outputs]:
            cause = f"{listed(clashes)} would be both an output and a bit of a widened one"
            raise InputError(f"the results cannot be compared by value, as {cause}; rename it")
        outputs.update(zip(port.bits, own, strict=True))
    drivers, dont_cares = zip(*outputs.values(), strict=True)
    ports = (*(port for port in circuit.ports if port not in wider), *wider.values())
    return replace(circuit, outputs=tuple(outputs), drivers=drivers, dont_cares=dont_cares, ports=ports)
