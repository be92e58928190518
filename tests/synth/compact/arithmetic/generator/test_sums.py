"""The generator of sums alone: every plan adds rightly, is proved by its own steps, and keeps to its limits."""

from random import Random

import pytest

from tcircuit.model.convert import as_circuit
from tcircuit.model.netlist import Netlist
from tcircuit.prove.checker.passes import Checker
from tcircuit.prove.checker.steps import DEFINE, encoded
from tcircuit.synth.compact.arithmetic.generator.builder import Builder
from tcircuit.synth.compact.arithmetic.generator.copies import share_weights
from tcircuit.synth.compact.arithmetic.generator.stages import plan_sum
from tcircuit.synth.compact.arithmetic.generator.sums import add_in_turn, add_stages, columns_of
from tcircuit.synth.compact.core.levels import depth_of

ROWS = 200


def generated(addends, width, needed, layers, max_weight, max_fanin):
    """The plan, and the netlist that the checker makes of it."""
    inputs, columns = max(addends) >> 1, columns_of(addends, width)
    plan = plan_sum(tuple(map(len, columns)), frozenset(needed), layers, max_weight, max_fanin)
    add_stages(builder := Builder(inputs + 1), columns, plan.stages)
    assert max(map(len, columns)) <= 1
    digits = add_in_turn(builder, columns, max_weight, max_fanin, set())
    builder.inline_forms(max_weight, max_fanin)
    checker = Checker(Netlist.of(inputs, [], [digits[place] for place in needed]))
    checker.check([number for gate in builder.defined for number in (DEFINE, *encoded(gate))])
    checker.check(list(builder.steps()))
    return plan, share_weights(checker.result(), max_weight)


def assert_adds(netlist, addends, needed):
    rng = Random(0)
    # Dense rows and opposite neighbours make the long carries that uniform ones lack.
    rows = [[rng.random() < density for _ in range(netlist.inputs)] for density in (0.1, 0.5, 0.9, 1) * (ROWS // 8)]
    rows += [[row[k - k % 2] ^ (k % 2 and rng.random() < 0.98) for k in range(len(row))] for row in rows]
    columns = [sum(bit << r for r, bit in enumerate(column)) for column in zip(*rows, strict=True)]
    circuit = as_circuit(netlist)
    values = circuit.simulate(columns, ROWS, circuit.drivers)
    for r, row in enumerate(rows):
        total = sum(weight * ([0, *row][literal >> 1] ^ literal & 1) for literal, weight in addends.items())
        assert [value >> r & 1 for value in values] == [total >> place & 1 for place in needed]


def words(count, bits):
    return {2 + 2 * (count * place + k): 1 << place for place in range(bits) for k in range(count)}


def partial_products(bits):
    return {2 + 2 * (bits * i + j): 1 << i + j for i in range(bits) for j in range(bits)}


@pytest.mark.parametrize(
    ("addends", "needed", "layers", "max_weight", "units"),
    [
        (words(2, 8), range(9), 2, 255, 16),
        (words(2, 32), range(33), 3, 255, 98),
        (words(2, 32), range(33), 4, 255, 66),
        (words(2, 128), range(129), 4, 255, 348),
        (words(2, 32), range(33), 5, 1, 360),
        (words(2, 64), [64], 2, 255, 16),
        (words(64, 1), range(7), 2, 255, 38),
        (words(64, 1), range(7), 3, 255, 16),
        (words(64, 1), [0], 3, 255, 12),
        (words(8, 8), range(11), 2, 255, 62),
        (partial_products(16), range(32), 5, 255, 185),
    ],
    ids=lambda value: len(value) if hasattr(value, "__len__") else value,
)
def test_sizes_at_a_depth(addends, needed, layers, max_weight, units):
    _, netlist = generated(addends, max(needed) + 1, needed, layers, max_weight, 4096)
    assert_adds(netlist, addends, needed)
    assert depth_of(netlist) <= layers and netlist.units <= units


@pytest.mark.parametrize("seed", range(60))
def test_any_heap_of_bits_within_any_limits(seed):
    rng = Random(seed)
    width, tallest = rng.choice([1, 3, 9, 20]), rng.choice([2, 2, 3, 5, 12])
    places = [place for place in range(width) for _ in range(rng.choice([0, 1, tallest, tallest, tallest]))] + [0]
    addends = {2 * k + rng.randrange(2): 1 << place for k, place in enumerate(places, 1)}
    width += rng.randrange(3)
    if repeats := rng.random() < 0.3:
        addends = {literal: weight * rng.choice([1, 3, 5]) for literal, weight in addends.items()}
        addends[1] = rng.getrandbits(width)
    needed = rng.choice([range(width), range(width), [width - 1], range(0, width, 3)])
    max_weight, max_fanin = rng.choice([1, 2, 3, 15, 255, 1 << 24]), rng.choice([5, 6, 9, 30, 4096, 4096])
    plan, netlist = generated(addends, width, needed, rng.choice([0, 0, 4, 9]), max_weight, max_fanin)
    assert_adds(netlist, addends, needed)
    assert abs(netlist.terms[:, 1]).max(initial=0) <= max_weight
    assert max((len(terms) for terms, _ in netlist.gates()), default=0) <= max_fanin
    if not repeats:  # whose weights may add up in one gate, and the copy of an input is a layer
        assert depth_of(netlist) <= plan.layers
