"""A network takes its parts, and a call its values, from anyone. These check them, and make them the network's own."""

from collections import Counter
from collections.abc import Mapping, Sequence
from operator import index
from typing import Any

from tcircuit.errors import InputError
from tcircuit.model.buses import Port, as_numbers, whole_ports
from tcircuit.model.network.parts import MOST_TICKS, Output, Unit, listed
from tcircuit.model.numbers import Exact, Numbers
from tcircuit.model.state import Clock, Register, Timing


def _integer(value: Any) -> int | None:
    """The int that a number of any type equals, if there is one."""
    try:
        return int(value) if int(value) == value else None
    except (TypeError, ValueError, OverflowError):
        return None


def bits_given(given: Mapping[str, Any], inputs: Sequence[str], words: Mapping[str, Port]) -> dict[str, int]:
    """The value of every input. A number must fit its bus as it is, or the answer would be to another question."""
    known, bits = set(inputs), dict[str, int]()
    for name, value in given.items():
        word = words.get(name) or Port(name, "input")
        if name not in words and name not in known:
            raise InputError(f"the network has no input {name!r}; it has {listed(_by_bus(inputs, words))}")
        if (number := _integer(value)) is None or not (word.holds(number) or (name in known and number == 1)):
            kind = f"{'a signed' if word.signed else 'an unsigned'} number of {word.width:,} bits"
            shown = hex(number)[:60] if number and number.bit_length() > 64 else repr(value)
            raise InputError(f"input {name!r} must be {'0 or 1' if name in known else kind}, not {shown}")
        if twice := [bit for bit in word.bits if bit in bits]:
            raise InputError(f"two values are given for {listed(twice)}")
        bits |= {bit: number >> k & 1 for k, bit in enumerate(word.bits)}
    if missing := [name for name in inputs if name not in bits]:
        raise InputError(f"no value is given for {listed(_by_bus(missing, words))}")
    return bits


def _by_bus(names: Sequence[str], words: Mapping[str, Port]) -> list[str]:
    """The names, with that of a bus in place of all its bits."""
    return list(as_numbers(dict.fromkeys(names, 0), whole_ports(words.values(), names, ())))


def own_unit(name: str, weights: Mapping[str, Any], threshold: Any) -> Unit:
    """A unit that shares nothing with the caller and holds Python's own ints, since NumPy's overflow."""
    weights = dict(weights)
    if {type(threshold), *map(type, weights.values())} != {int}:
        for number in (*weights.values(), threshold):
            if _integer(number) is None:
                raise InputError(
                    f"unit {name!r} has {number!r} where an integer is needed; "
                    "multiplying its weights and threshold by one positive number does not change what it computes"
                )
        weights, threshold = {source: int(weight) for source, weight in weights.items()}, int(threshold)
    return Unit(name, weights, threshold)


def own_numbers(given: Mapping[str, Numbers], units: Sequence[Unit]) -> dict[str, Numbers]:
    """Those that are still true of their units, each with its unit's sources. So no edit can leave stale numbers."""
    kept = {}
    for name, weights, threshold in units if given else ():
        if name in given and (own := given[name]).matches(weights, threshold):
            exact: dict[str, Exact] = {source: own.weights.get(source, 0) for source in weights}
            kept[name] = Numbers(exact, own.bias, own.strict, frozenset(own.bipolar).intersection(weights))
    return kept


def own_register(name: str, source: str, initial: Any = 0) -> Register[str]:
    if _integer(initial) not in (0, 1):
        raise InputError(f"register {name!r} must start at 0 or 1, not {initial!r}")
    return Register(name, source, int(initial))


def own_timing(period: Any, latency: Any) -> Timing:
    if not (1 <= index(period) <= MOST_TICKS and 0 <= index(latency) <= MOST_TICKS):
        raise InputError(f"the period must be from 1 to {MOST_TICKS:,} ticks, and the latency from 0 to as many")
    return Timing(index(period), index(latency))


def own_clock(name: str, edge: Any = "rising") -> Clock:
    if edge not in ("rising", "falling"):
        raise InputError(f'the edge of the clock must be "rising" or "falling", not {edge!r}')
    return Clock(name, edge)


def own_port(name: str, direction: Any, ends: Any = None, signed: Any = False) -> Port:
    if direction not in ("input", "output") or type(signed) is not bool:
        raise ValueError
    if ends is None:
        return Port(name, direction, None, signed)
    most, least = map(index, ends)
    return Port(name, direction, (most, least), signed)


def check_ports(ports: Sequence[Port], inputs: Sequence[str], outputs: Sequence[Output]) -> None:
    for direction, names in (("input", inputs), ("output", (name for name, _ in outputs))) if ports else ():
        own, left = [port for port in ports if port.direction == direction], set(names)
        check_names([port.name for port in own], f"{direction} ports")
        for port in own:
            if port.width > len(left) or not left.issuperset(port.bits):
                raise InputError(f"port {port.name!r} has bits that are not {direction}s, or are another port's")
            left.difference_update(port.bits)


def check_wiring(
    inputs: Sequence[str], registers: Sequence[Register[str]], units: Sequence[Unit], outputs: Sequence[Output]
) -> None:
    sources = [*inputs, *(register.name for register in registers)]
    signals = [*sources, *(unit.name for unit in units)]
    check_names(signals, "inputs, registers and units" if registers else "inputs and units")
    check_names([output.name for output in outputs], "outputs")
    known, nothing = set(sources), "no input, register or unit" if registers else "neither an input nor a unit"
    for name, weights, _ in units:
        if not known.issuperset(weights):
            source = next(source for source in weights if source not in known)
            fault = "does not come before it" if source in signals else f"is {nothing}"
            raise InputError(f"unit {name!r} reads {source!r}, which {fault}")
        known.add(name)
    for kind, readers in (("output", outputs), ("register", registers)):
        for name, source, *_ in readers:
            if not isinstance(source, str) or source not in known:
                raise InputError(f"{kind} {name!r} comes from {source!r}, which is {nothing}")


def check_names(names: Sequence[object], among: str) -> None:
    for name in names:
        # Half a surrogate pair is no character, and no file could hold it.
        if (
            not isinstance(name, str)
            or not name
            or (not name.isascii() and name.encode(errors="replace").decode() != name)
        ):
            raise InputError(f"{name!r} cannot be a name: names are text, and not empty")
    if len(set(names)) < len(names):
        raise InputError(f"the name {Counter(names).most_common(1)[0][0]!r} is used twice among the {among}")
