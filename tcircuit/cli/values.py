"""The NAME=VALUE arguments of `run`, where a value may be a list with one item for each step."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tcircuit.cli.console import count, shorten
from tcircuit.errors import InputError
from tcircuit.model.buses import Port, buses
from tcircuit.model.circuit import Circuit
from tcircuit.model.network import Network, listed
from tcircuit.read.words.numerals import number_for

_BITS = {"0": 0, "1": 1, "f": 0, "t": 1, "false": 0, "true": 1, "-1": 0, "+1": 1}
# After a comma comes another item, unless it could start a name and an `=` or more of that name follows.
_ITEM = r"\s*,\s*(?:[-+0-9'][\w']*|(?i:t|f|true|false))(?=\s*,|\s*\Z|\s+[^\s=])"
_ASSIGNMENT = re.compile(rf"\s*(.+?)\s*=\s*([-+]?[\w']+(?:{_ITEM})*)(?:[\s,]+|\Z)", re.DOTALL)


class Given(NamedTuple):
    rows: NDArray[np.int8]  # a column for each input
    numbers: list[Port]  # the buses that were given as numbers


def given_rows(source: Circuit | Network, arguments: list[str], steps: int | None) -> Given:
    """A single value is held for as many rows as the lists have, or for `steps`."""
    known, words = set(source.inputs), {bus.name: bus for bus in buses(source.inputs, "input", source.ports)}
    bus_of = {bit: name for name, bus in words.items() for bit in bus.bits}
    given: dict[str, list[int]] = {}
    numbers, length = [], f"--steps is {steps}"
    for name, text in _assignments(arguments, known):
        items = [item.strip() for item in text.split(",")]
        if name in words:  # first, since one signed bit is a number too
            values = [number_for(words[name], item) for item in items]
            columns = {bit: [value >> k & 1 for value in values] for k, bit in enumerate(words[name].bits)}
            numbers.append(words[name])
        elif name in known:
            columns = {name: [_bit(name, item) for item in items]}
        elif source.clock and name == source.clock.name:
            cause = f"{name!r} is the clock, which is no input: each step stands for one {source.clock.edge} edge"
            raise InputError(f"{cause}; leave it out, and give the inputs a value for each step")
        else:
            names = dict.fromkeys(bus_of.get(bit, bit) for bit in source.inputs)
            raise InputError(f"there is no input {name!r}; the inputs are {listed(names)}")
        if twice := sorted(columns.keys() & given.keys()):
            raise InputError(f"two values are given for {listed(twice)}")
        given |= columns
        if len(items) > 1 and steps is None:
            steps, length = len(items), f"{name!r} has {len(items):,}"
        if len(items) not in (1, steps):
            cure = "give a value for every step, or a single one to hold"
            raise InputError(f"{name!r} has {count(len(items), 'value')}, but {length}; {cure}")
    untouched = {bit: name for name, bus in words.items() if given.keys().isdisjoint(bus.bits) for bit in bus.bits}
    if missing := list(dict.fromkeys(untouched.get(name, name) for name in source.inputs if name not in given)):
        raise InputError(f"no value is given for {listed(missing)}; write {missing[0]}=0 or {missing[0]}=1")
    rows = np.empty((steps or 1, len(source.inputs)), np.int8)
    for k, name in enumerate(source.inputs):
        rows[:, k] = given[name]
    return Given(rows, numbers)


def _assignments(arguments: list[str], known: set[str]) -> list[tuple[str, str]]:
    """Each name and value. People also write `a=1,b=0` and `a = 1`, and a name may itself hold any sign."""
    exact = [argument.rpartition("=") for argument in arguments]
    if all(name in known and text for name, _, text in exact):
        return [(name, text.strip(" ,")) for name, _, text in exact]
    pairs, line, start = [], " ".join(arguments).rstrip(), 0
    while start < len(line):
        if not (match := _ASSIGNMENT.match(line, start)):
            raise InputError(f"expected NAME=VALUE, as in a=1 or a=0,1,1, not {shorten(line[start:], 40)!r}")
        pairs.append((match[1] if match[1] in known else match[1].strip('"'), match[2]))
        start = match.end()
    return pairs


def _bit(name: str, text: str) -> int:
    if text.lower() not in _BITS:
        raise InputError(f"input {name!r} must be 0 or 1, or a list such as 0,1,1, not {shorten(text, 40)!r}")
    return _BITS[text.lower()]
