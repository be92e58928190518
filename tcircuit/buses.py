"""Ports named `a[0]`, `a[1]`, ... taken together as the bus `a`."""

import re
from collections.abc import Sequence

_BIT = re.compile(r"(.+)\[(0|[1-9][0-9]{0,8})\]")


def buses(names: Sequence[str]) -> dict[str, dict[int, str]]:
    """The bits of each bus by index, lowest first. A bus has no gap, and no port has its name."""
    found: dict[str, dict[int, str]] = {}
    for name in names:
        if match := _BIT.fullmatch(name):
            found.setdefault(match[1], {})[int(match[2])] = name
    taken = set(names)
    return {
        bus: dict(sorted(bits.items()))
        for bus, bits in found.items()
        if max(bits) - min(bits) + 1 == len(bits) and bus not in taken
    }
