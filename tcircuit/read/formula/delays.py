"""Gives each name a signal for every time at which it is read, so that what is left is one step and its registers.

An equation gives a name at its *latest* time: t, or t+1 in `q(t+1) = ...`. Each earlier time is a register that holds
the one after it. The signal at t has the name itself, and the others are called as they are written: `p(t-1)`.
"""

from collections.abc import Collection
from typing import NamedTuple

from tcircuit import progress
from tcircuit.model.names import fresh
from tcircuit.model.state import Register
from tcircuit.read import limits
from tcircuit.read.formula.tree import Definition, Fault, Initial, Node, shorten
from tcircuit.units.describe import at_time


class State(NamedTuple):
    definitions: dict[str, Definition]  # by the signal that each defines; their formulas read signals
    registers: list[Register[str]]
    times: dict[str, tuple[str, int]]  # by signal, its name and time, unless that is the name at t


def with_delays(inputs: list[str], definitions: dict[str, Definition], initials: list[Initial]) -> State:
    latest = dict.fromkeys(inputs, 0) | {name: _latest(definition) for name, definition in definitions.items()}
    shifted = [node for d in definitions.values() for node in d.formula.postorder() if node.shift]
    targets = [d.target for d in definitions.values() if d.target and d.target.shift]
    earliest: dict[str, int] = {}
    steps = 0  # the first step of each name is free, as the length of the text limits those
    for node in targets + shifted:
        name = node.data
        if node.shift > latest[name]:
            raise _future(node, latest[name])
        before, earliest[name] = earliest.get(name, latest[name] - 1), min(earliest.get(name, 0), node.shift)
        if (steps := steps + before - earliest[name]) >= limits.DELAY_STEPS:
            raise Fault(f"together, the delays are past the limit of {limits.DELAY_STEPS:,} steps", node.offset)

    values, taken = _initial_values(initials, latest, earliest), set(latest)
    signals, registers = {}, []
    for name in filter(earliest.__contains__, latest):
        for time in range(latest[name], earliest[name] - 1, -1):
            signals[name, time] = fresh(at_time(name, time), taken) if time else name
            if time < latest[name]:
                registers.append(Register(signals[name, time], signals[name, time + 1], values.get(name, 0)))
    for node in shifted:
        node.data = signals[node.data, node.shift]
    defined = {signals.get((name, latest[name]), name): definition for name, definition in definitions.items()}
    return State(defined, registers, {signal: key for key, signal in signals.items() if key[1]})


def _latest(definition: Definition) -> int:
    target, _, formula = definition
    if target is None or not target.shift:
        return 0
    name = shorten(target.data)
    if target.shift < 0:
        cure = f"add {-target.shift} to every time in it, so that it gives `{name}(t)`"
        raise Fault(f"an equation cannot give the past; {cure}", target.offset)
    if formula.kind == "rows" and formula.data.free:
        cause = f"the next value of `{name}` is stored, so it cannot have don't cares"
        raise Fault(f"{cause}; choose their values, or give the machine as a KISS2 table", formula.offset)
    return target.shift


def _future(node: Node, latest: int) -> Fault:
    read, known = (at_time(shorten(node.data), time) for time in (node.shift, latest))
    cure = f"read that, or take {node.shift - latest} from every time on both sides of this equation"
    return Fault(f"`{read}` is in the future, as nothing gives more than `{known}`; {cure}", node.offset)


def _initial_values(initials: list[Initial], names: Collection[str], stored: Collection[str]) -> dict[str, int]:
    values: dict[str, int] = {}
    for node, value in initials:
        name = shorten(node.data)
        if node.data not in names:
            raise Fault(f"`{name}` is neither an input nor assigned; correct the name, or remove it", node.offset)
        if node.data in values:
            raise Fault(f"`{name}` has two initial values; remove one", node.offset)
        if value and node.data not in stored:
            progress.announce(f"note: `init {name}` is its value before step 0, and nothing reads `{name}(t-1)`")
        values[node.data] = value
    return values
