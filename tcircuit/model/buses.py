"""Ports as a hardware language declares them: `a[0]`, `a[1]`, ... taken together as the number `a`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

Direction = Literal["input", "output"]

_BIT = re.compile(r"(.+)\[(0|[1-9][0-9]{0,8})\]")


class Port(NamedTuple):
    """`input signed [0:3] a` is Port("a", "input", (0, 3), True). Its most significant bit is `a[0]`."""

    name: str
    direction: Direction
    range: tuple[int, int] | None = None  # the indices of the most and least significant bits; None for one plain bit
    signed: bool = False  # in two's complement

    @property
    def width(self) -> int:
        return 1 if self.range is None else abs(self.range[0] - self.range[1]) + 1

    @property
    def bits(self) -> list[str]:
        """The name of each bit, least significant first."""
        if self.range is None:
            return [self.name]
        most, least = self.range
        step = 1 if most >= least else -1
        return [f"{self.name}[{index}]" for index in range(least, most + step, step)]

    @property
    def is_plain(self) -> bool:
        """Whether the names of its bits alone give the same number."""
        return not self.signed and (self.range is None or self.range[0] >= self.range[1] >= 0)

    def holds(self, number: int) -> bool:
        return -self.signed << self.width - 1 <= number < 1 << self.width - self.signed

    def number(self, bits: Sequence[int]) -> int:
        """The value of these bits, least significant first."""
        return sum(bit << k for k, bit in enumerate(bits)) - ((self.signed and bits[-1]) << len(bits))


def overlaps(name: str, others: Iterable[str]) -> bool:
    """Whether a signal or bus is one of the others, a part of one, or has one as a part."""
    return any(name == other or name.startswith(f"{other}[") or other.startswith(f"{name}[") for other in others)


def as_numbers(bits: Mapping[str, int], words: Iterable[Port]) -> dict[str, int]:
    """The values in the same order, with one number in place of the bits of each word."""
    numbers: dict[str, tuple[str, int]] = {}
    for word in words:
        numbers |= dict.fromkeys(word.bits, (word.name, word.number([bits[name] for name in word.bits])))
    return dict(numbers.get(name, (name, value)) for name, value in bits.items())


def whole_ports(ports: Iterable[Port], inputs: Iterable[str], outputs: Iterable[str]) -> tuple[Port, ...]:
    """The ports of which every bit is among these. That leaves out the clock's, since a clock is no input."""
    bits = {"input": set(inputs), "output": set(outputs)}
    return tuple(port for port in ports if bits[port.direction].issuperset(port.bits))


def buses(names: Sequence[str], direction: Direction, declared: Iterable[Port] = ()) -> list[Port]:
    """The ports among `names` that hold numbers: as they were declared or else, from the names alone, unsigned with
    the lowest index least significant. Such a bus has no gap, and no other port has its name.
    """
    own = [port for port in declared if port.direction == direction]
    ports = whole_ports(own, names, names)
    covered = {bit for port in own for bit in port.bits}  # what the clock leaves of a port would be another number
    indices: dict[str, list[int]] = {}
    for name in names:
        if name not in covered and (match := _BIT.fullmatch(name)):
            indices.setdefault(match[1], []).append(int(match[2]))
    taken = {*names, *(port.name for port in ports)}
    return [port for port in ports if port.range or port.signed] + [
        Port(bus, direction, (max(found), min(found)))
        for bus, found in indices.items()
        if max(found) - min(found) + 1 == len(found) and bus not in taken
    ]
