"""Which input and output of one side stands for which of the other.

Bits pair by name or by position. Two declared vectors of one width are the exception: their bits pair by significance,
as when one module replaces the other, so `a[0]` of a `[0:3]` is `a[3]` of a `[3:0]`.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tcircuit.errors import InputError
from tcircuit.model.buses import Direction, Port
from tcircuit.model.circuit import Circuit
from tcircuit.model.names import fresh
from tcircuit.model.network import listed
from tcircuit.model.state import Clock

_MOST_NOTES = 4


class Pairing(NamedTuple):
    inputs: tuple[str, ...]  # those of the second side, under the names of their partners in the first
    outputs: Sequence[int]  # for each output of the first side, the number of its partner in the second
    notes: tuple[str, ...]  # what may explain a difference


def pair_ports(first: Circuit, second: Circuit, by_position: bool) -> Pairing:
    counts = len(first.outputs), len(second.outputs)
    if by_position and counts[0] != counts[1]:
        raise InputError(f"outputs cannot match by position: the first side has {counts[0]} and the second {counts[1]}")
    notes: list[str] = []
    inputs = _renamed(first, second, "input", by_position, notes)
    outputs = _renamed(first, second, "output", by_position or counts == (1, 1), notes)
    if faults := _unshared(first.outputs, outputs):
        hint = "; --by-position matches ports by their order" if counts[0] == counts[1] else ""
        raise InputError(f"the outputs do not match: {' and '.join(faults)}{hint}")
    del notes[_MOST_NOTES:]
    if len(faults := _unshared(first.inputs, inputs)) == 2:
        notes.append(f"of the inputs, {' and '.join(faults)}; --by-position matches ports by their order")
    numbers = {name: k for k, name in enumerate(outputs)}
    return Pairing(inputs, [numbers[name] for name in first.outputs], tuple(notes))


def conflict(first: Circuit, second: Circuit, by_position: bool) -> str | None:
    """How the sides differ in what no output shows: the edge of the clock, or what they say of a latch that was cut."""
    if first.clock and second.clock and first.clock.edge != second.clock.edge:
        return f"the first steps on {_timed(first.clock)}, and the second on {_timed(second.clock)}"
    if not (first.latches and second.latches):
        return None
    names = dict(zip(second.inputs, pair_ports(first, second, by_position).inputs, strict=True))
    partners = {latch.name: latch for latch in first.latches}
    for bit, initial, clock, is_asynchronous in second.latches:
        if not (own := partners.get(name := names[bit])):
            continue
        if (own.initial or 0) != (initial or 0):
            return f"the latch {name!r} starts at {own.initial or 0} in the first, and at {initial or 0} in the second"
        if own.clock and clock and own.clock != clock._replace(name=names.get(clock.name, clock.name)):
            return f"the latch {name!r} loads on {_timed(own.clock)} in the first, and on {_timed(clock)} in the second"
        if is_asynchronous != own.is_asynchronous:
            return (
                f"the latch {name!r} has an asynchronous reset only in the {'second' if is_asynchronous else 'first'}"
            )
    return None


def clock_notes(first: Circuit, second: Circuit) -> tuple[str, ...]:
    """A clock is no input, so nothing else would tell the user that it has no partner, or that a latch has none."""
    notes = []
    for side, other, words in ((first, second, ("first", "second")), (second, first, ("second", "first"))):
        if side.clock and side.clock.name in other.inputs:
            notes.append(
                f"{side.clock.name!r} is the clock of the {words[0]} side but an input of the {words[1]}, "
                "where it is taken as data that may have any value on any step"
            )
        if side.latches and not other.latches:
            notes.append(f"only the {words[0]} side declares latches, so initial values and clocks are not compared")
    if first.clock and second.clock and first.clock.name != second.clock.name:
        notes.append(f"the clock {first.clock.name!r} of the first side is matched with {second.clock.name!r}")
    return tuple(notes)


def _timed(clock: Clock) -> str:
    kind = "level" if clock.edge in ("high", "low") else "edge"
    return f"the {clock.edge} {kind} of {repr(clock.name) if clock.name else 'the global clock'}"


def _renamed(
    first: Circuit, second: Circuit, direction: Direction, by_position: bool, notes: list[str]
) -> tuple[str, ...]:
    """The second side's bits, each under its partner's name or, if it has none, under a name that is its own."""
    targets, names = (side.inputs if direction == "input" else side.outputs for side in (first, second))
    partners = dict(zip(names, targets, strict=False)) if by_position else {}
    for target, port in _paired_vectors(first, second, direction, dict(partners)):
        if target.range != port.range:
            notes.append(
                f"{_declared(target)} in the first is matched with {_declared(port)} in the second by significance, "
                "and its bits are named as in the first"
            )
        partners.update(zip(port.bits, target.bits, strict=True))
    taken = set(partners.values())
    return tuple(partners[name] if name in partners else fresh(name, taken, "'") for name in names)


def _paired_vectors(
    first: Circuit, second: Circuit, direction: Direction, by_position: dict[str, str]
) -> Iterator[tuple[Port, Port]]:
    """Declared ports of one width that have one name or, given a pairing of bits by position, the same places."""
    if not all(any(port.direction == "output" for port in side.ports) for side in (first, second)):
        return  # a netlist declares no vectors, and lists its inputs only to give its clock a place
    targets, ports = ([port for port in side.ports if port.direction == direction] for side in (first, second))
    by_name, by_bits = {t.name: t for t in targets}, {frozenset[str | None](t.bits): t for t in targets}
    for port in ports:
        target = by_bits.get(frozenset(map(by_position.get, port.bits))) if by_position else by_name.get(port.name)
        if target and target.width == port.width:
            yield target, port


def _declared(port: Port) -> str:
    return repr(f"{port.name}[{port.range[0]}:{port.range[1]}]" if port.range else port.name)


def _unshared(first: Sequence[str], second: Sequence[str]) -> list[str]:
    shared = set(first) & set(second)
    sides = {"first": first, "second": second}
    extras = {side: [name for name in names if name not in shared] for side, names in sides.items()}
    return [f"only the {side} side has {listed(names)}" for side, names in extras.items() if names]
