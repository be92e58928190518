"""The user's names in formats that cannot hold every name. Two names never become one."""

import json
import unicodedata
from collections.abc import Callable, Iterable
from itertools import count
from typing import NamedTuple

from tcircuit.model.network import Network, listed

Spelling = Callable[[str], str]  # the nearest name that a format allows; it must allow that name with `_2` added


class Namespace:
    """Hands out names that a format allows, each only once."""

    def __init__(self, spell: Spelling, wanted: Iterable[str]) -> None:
        self._spell = spell
        self._reserved = {name for name in wanted if spell(name) == name}  # these go to no other name
        self._taken: set[str] = set()
        self._suffixes: dict[str, count[int]] = {}

    def claim(self, name: str) -> str:
        """The name itself if it is allowed and still free, else one like it."""
        if name not in self._reserved or name in self._taken:
            return self.fresh(name)
        self._taken.add(name)
        return name

    def fresh(self, hint: str) -> str:
        name = stem = self._spell(hint)
        while name in self._taken or name in self._reserved:
            name = f"{stem}_{next(self._suffixes.setdefault(stem, count(2)))}"
        self._taken.add(name)
        return name


class Nets(NamedTuple):
    signals: dict[str, str]  # by input, register and unit
    outputs: list[str]  # an output that has its source's net needs no buffer
    namespace: Namespace


def nets(network: Network, spell: Spelling, notes: list[str], *, shares_inputs: bool, shares_units: bool) -> Nets:
    """Inputs, outputs and units in one namespace. Ports choose first, and a port that is renamed is noted.

    The flags say whether the format lets an output be the very net of the input, or unit, of the same name.
    """
    ports = [*network.inputs, *(name for name, _ in network.outputs)]
    namespace = Namespace(spell, [*ports, *network.layers])
    signals = {name: namespace.claim(name) for name in network.inputs}
    outputs = []
    for name, source in network.outputs:
        is_shared = name == source and (shares_inputs if name in signals else shares_units)
        outputs.append(signals[name] if is_shared and name in signals else namespace.claim(name))
        if is_shared:
            signals[name] = outputs[-1]
    note_renamed(ports, [*(signals[name] for name in network.inputs), *outputs], notes)
    signals |= {name: namespace.claim(name) for name in network.layers if name not in signals}
    return Nets(signals, outputs, namespace)


def fresh(name: str, taken: set[str], suffix: str = "_") -> str:
    """`name`, lengthened until it is new, and then taken."""
    while name in taken:
        name += suffix
    taken.add(name)
    return name


def note_renamed(names: Iterable[str], written: Iterable[str], notes: list[str]) -> None:
    if changed := [(old, new) for old, new in zip(names, written, strict=True) if old != new]:
        before, after = map(listed, zip(*changed, strict=True))
        notes.append(f"this format cannot keep every name, so {before} became {after}")


def shown(name: str) -> str:
    """The name for a reader's eyes: as it is or, where some of it could not be seen, as a JSON string."""
    is_plain = name.isprintable() and unicodedata.is_normalized("NFC", name) and name == " ".join(name.split())
    return name if is_plain and name[0] != '"' else json.dumps(name).replace(" ", r"\u0020")
