"""BLIF, in which each unit becomes a few small gates.

A unit's cover can be exponential in its fan-in, so only a narrow unit is written as one. A wider one is a decision
diagram, which equivalence checkers find easy, or, where that would be large, adders and a comparator, which are
linear in the bits of the weights (Eén and Sörensson, "Translating pseudo-Boolean constraints into SAT").
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from tcircuit.model.names import nets
from tcircuit.model.network import Network
from tcircuit.model.sums import add_column, threshold_diagram
from tcircuit.write import WriteOptions
from tcircuit.write.folding import folded_units
from tcircuit.write.verilog import insert_clock, timing_comment

_WIDEST_COVER = 6
_NODES_A_BIT = 12  # a decision diagram is given up when it has this many nodes for each 1 in the weights
_AND, _OR, _AND_OR = ("11",), ("1-", "-1"), ("11-", "--1")
_SUM = {2: ("10", "01"), 3: ("100", "010", "001", "111")}
_CARRY = {2: _AND, 3: ("11-", "1-1", "-11")}


class _Gate(NamedTuple):
    """Signals are numbered: a unit's n literals first, then its gates. The last gate is the unit."""

    fanins: tuple[int, ...]
    cubes: tuple[str, ...]


def blif(network: Network, options: WriteOptions, notes: list[str]) -> str:
    signals, outputs, namespace = nets(network, _spell, notes, shares_inputs=True, shares_units=True)
    inputs, control = [signals[name] for name in network.inputs], []
    if network.clock:
        control = ["re" if network.clock.edge == "rising" else "fe", insert_clock(network, inputs, namespace, notes)]
    lines = [*timing_comment(network, "#", notes), f".model {_spell(options.title)}"]
    lines += [" ".join([word, *names]) for word, names in ((".inputs", inputs), (".outputs", outputs)) if names]
    for name, source, initial in network.registers:
        lines.append(" ".join([".latch", signals[source], signals[name], *control, str(initial)]))
    for name, weights, threshold in folded_units(network):
        sources = sorted(weights, key=lambda source: -abs(weights[source]))
        negated = {k for k, source in enumerate(sources) if weights[source] < 0}
        need = threshold - sum(weight for weight in weights.values() if weight < 0)
        gates = _gates(tuple(abs(weights[source]) for source in sources), need)
        inner = (namespace.fresh(f"{signals[name]}_{k}") for k in range(1, len(gates)))
        names = [*(signals[source] for source in sources), *inner, signals[name]]
        for net, (fanins, cubes) in zip(names[len(sources) :], gates, strict=True):
            lines.append(" ".join([".names", *(names[k] for k in fanins), net]))
            lines += _rows(cubes, tuple(k in negated for k in fanins))
    for name, (_, source) in zip(outputs, network.outputs, strict=True):
        if name != signals[source]:
            lines += [f".names {signals[source]} {name}", "1 1"]
    return "\n".join([*lines, ".end\n"])


def _spell(name: str) -> str:
    """No blank, comment, continuation or directive, and no `$` in front, which Yosys keeps for its own nets."""
    name = "".join(c if c.isprintable() else "_" for c in name)
    return re.sub(r"[ #\\]|^[.$]", "_", name)


@lru_cache(maxsize=4096)
def _rows(cubes: tuple[str, ...], negated: tuple[bool, ...]) -> list[str]:
    flipped = {"0": "1", "1": "0", "-": "-"}
    rows = ("".join(flipped[c] if flip else c for c, flip in zip(cube, negated, strict=True)) for cube in cubes)
    return [f"{row} 1".lstrip() for row in rows]


@lru_cache(maxsize=1024)
def _gates(weights: tuple[int, ...], need: int) -> list[_Gate]:
    """Gates for: the weights, which are positive and fall, of the true literals sum to at least `need`."""
    if len(weights) <= _WIDEST_COVER:
        return [_Gate(tuple(range(len(weights))), _primes(weights, need))]
    budget = _NODES_A_BIT * sum(weight.bit_count() for weight in weights)
    return _decision_diagram(weights, need, budget) or _adders(weights, need)


def _primes(weights: Sequence[int], need: int) -> tuple[str, ...]:
    cubes = []
    for cube in product("1-", repeat=len(weights)):
        chosen = [weight for weight, c in zip(weights, cube, strict=True) if c == "1"]
        if 0 <= sum(chosen) - need < min(chosen, default=1):
            cubes.append("".join(cube))
    return tuple(cubes)


def _decision_diagram(weights: Sequence[int], need: int, budget: int) -> list[_Gate] | None:
    # The dual function swaps the branches and the constants. Its diagram lists each false branch before the true one.
    nodes = threshold_diagram(weights, sum(weights) - need + 1, budget)
    if nodes is None:
        return None
    true, false, gates = 0, 1, []
    for k, off, on in nodes:
        fanins = (k, *(len(weights) + node - 2 for node in (on, off) if node not in (true, false)))
        gates.append(_Gate(fanins, ("1" * len(fanins),) if off == false else _OR if on == true else _AND_OR))
    return gates


def _adders(weights: Sequence[int], need: int) -> list[_Gate]:
    """Each binary place is added up to one digit, lowest first, and compared with that digit of `need`."""
    gates: list[_Gate] = []

    def add(fanins: Sequence[int], cubes: tuple[str, ...]) -> int:
        gates.append(_Gate(tuple(fanins), cubes))
        return len(weights) + len(gates) - 1

    def adder(*bits: int) -> tuple[int, int]:
        return add(bits, _SUM[len(bits)]), add(bits, _CARRY[len(bits)])

    reached = add((), ("",))  # whether the places so far are at least those of `need`
    carries: list[int] = []
    for place in range(sum(weights).bit_length()):
        digit, carries = add_column([*(k for k, w in enumerate(weights) if w >> place & 1), *carries], adder)
        digit = add((), ()) if digit is None else digit
        reached = add((digit, reached), _AND if need >> place & 1 else _OR)
    return gates
