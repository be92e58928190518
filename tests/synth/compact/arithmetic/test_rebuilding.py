"""Words are found in plain gates, and rebuilt for a depth."""

from random import Random

import circuits
import pytest

import tcircuit
from tcircuit.model.circuit import FALSE, CircuitBuilder, Gate
from tcircuit.model.convert import as_circuit
from tcircuit.prove import prove
from tcircuit.prove.checker.elaborate import elaborate
from tcircuit.synth.compact.aig.sweep import sweep
from tcircuit.synth.compact.arithmetic.rebuilding import Arithmetic
from tcircuit.synth.compact.core.editor import Context
from tcircuit.synth.draft import Draft
from tcircuit.synth.objective import Objective


def arithmetic_of(circuit, context):
    return Arithmetic(sweep(elaborate(circuit), context, 1000), context)


def sizes(circuit, depth, **limits):
    """Of the netlists that are aimed at a depth, or at none, before any search. Each is proved from the source."""
    context = Context(Objective(**{"max_weight": 255} | limits))
    arithmetic, found = arithmetic_of(circuit, context), []
    for netlist in arithmetic.compact(is_small=True) if depth is None else arithmetic.shallow(depth):
        network = Draft.from_netlist(netlist).finish(circuit)
        prove(circuit, as_circuit(network), netlist.certificate)
        assert context.objective.allows(network.size)
        found.append(network.size)
    return found


def fewest_units(circuit, depth, **limits):
    return min(size.units for size in sizes(circuit, depth, **limits) if size.depth <= depth)


def greater(builder, first, second):
    """By a balanced tree, in which no gate is a majority."""
    groups = [(builder.all_of([a, b ^ 1]), builder.any_of([a, b ^ 1])) for a, b in zip(first, second, strict=True)]
    while len(groups) > 1:
        pairs = zip(groups[::2], groups[1::2], strict=True)
        groups = [(builder.any_of([g, builder.all_of([p, low])]), builder.all_of([p, q])) for (low, q), (g, p) in pairs]
    return groups[0][0]


def comparison(bits, operand):
    """`operand` makes each bit of the first word from the builder, a seeded generator and two inputs."""
    builder, rng = CircuitBuilder(f"x{k}" for k in range(3 * bits)), Random(0)
    a, b, c = (list(builder.literals.values())[k::3] for k in range(3))
    first = [operand(builder, rng, *pair) for pair in zip(a, c, strict=True)]
    return builder.build([("y", greater(builder, first, [bit ^ rng.randrange(2) for bit in b]))])


def sum_comparison(bits):
    builder = CircuitBuilder(f"x{k}" for k in range(3 * bits))
    a, b, c = (list(builder.literals.values())[k::3] for k in range(3))
    return builder.build([("y", greater(builder, circuits.ripple(builder, a[1:], b[1:]), c))])


def adder_and_incrementer(bits):
    """Each carry of the incrementer is an AND of its own, too rarely true for simulation."""
    builder = CircuitBuilder(f"x{k}" for k in range(2 * bits + 1))
    one, *inputs = builder.literals.values()
    total, carry, digits = circuits.ripple(builder, inputs[::2], inputs[1::2])[:bits], one, []
    for k in range(0, bits, 2):
        digits += [builder.gate(Gate.XOR, [total[k], carry])]
        digits += [builder.gate(Gate.XOR, [total[k + 1], builder.all_of([total[k], carry])])]
        carry = builder.all_of([builder.all_of(total[k : k + 2]), carry])
    return circuits.word(builder, digits)


@pytest.mark.parametrize(
    ("circuit", "depth", "units"),
    [
        (circuits.adder(32), 3, 98),
        (circuits.prefix_adder(32), 4, 66),
        (adder_and_incrementer(24), 3, 66),
        (circuits.multiplier(8), 4, 138),
        (circuits.booth_multiplier(8), 6, 100),
        (circuits.parity(64), 3, 12),
        (circuits.comparator(64), 2, 16),
        (circuits.tree_comparator(64), 2, 16),
        (comparison(32, lambda _, rng, a, c: a ^ rng.randrange(2)), 2, 8),
        (comparison(32, lambda builder, _, a, c: builder.all_of([a, c])), 3, 40),
        (sum_comparison(16), 2, 5),
    ],
)
def test_words_at_a_depth(circuit, depth, units):
    assert fewest_units(circuit, depth) <= units


@pytest.mark.parametrize(
    ("limits", "depth", "units"),
    [({"max_weight": 1}, 5, 360), ({"max_weight": 7}, 5, 125), ({"max_fanin": 4}, 8, 220), ({"max_fanin": 9}, 5, 110)],
)
def test_an_adder_within_other_limits(limits, depth, units):
    assert fewest_units(circuits.adder(32), depth, **limits) <= units


def test_copies_count_towards_the_fan_in():
    """`[a0 + b0 + 2·a1 + 2·b1 >= 4]` has four sources, but six with weights of 1."""
    builder, a, b = circuits.operands(2)
    carry_out = circuits.word(builder, circuits.ripple(builder, a, b)[-1:])
    assert max(size.max_fanin for size in sizes(carry_out, None, max_weight=1, max_fanin=5)) <= 5


def test_a_heavy_gate_of_the_source_is_copied_only_for_the_users_limit():
    builder, a, b = circuits.operands(10)
    vote = builder.threshold(a, range(7001, 30000, 2300), 90000)
    circuit = circuits.word(builder, [*circuits.ripple(builder, a, b), vote])
    arithmetic = arithmetic_of(circuit, context := Context(Objective(measure="cost")))
    context.max_weight, context.max_fanin = 2, 4
    assert min(netlist.units for netlist in arithmetic.compact(is_small=True)) == 21


def test_a_comparison_in_any_polarity_is_four_units():
    circuit = comparison(32, lambda _, rng, a, c: a ^ rng.randrange(2))
    assert tcircuit.compile(circuit, effort="fast").size.units == 4


def test_a_comparison_stays_one_beside_its_opposite_and_the_equality():
    builder, a, b = circuits.operands(16)
    same = builder.all_of([builder.gate(Gate.XOR, pair) ^ 1 for pair in zip(a, b, strict=True)])
    assert fewest_units(circuits.word(builder, [greater(builder, a, b), same, greater(builder, b, a)]), 2) <= 13


def test_a_sum_that_feeds_its_own_higher_columns_makes_no_loop():
    builder = CircuitBuilder(f"x{k}" for k in range(24))
    inputs, carry, digits = list(builder.literals.values()), FALSE, []
    for a, b in zip(inputs[::2], inputs[1::2], strict=True):
        digit, carry = circuits.full_adder(builder, a, builder.all_of([b, *digits[-1:]]), carry)
        digits.append(digit)
    assert sizes(circuits.word(builder, [*digits, carry]), 30)


@pytest.mark.parametrize("seed", range(8))
def test_any_datapath_is_proved(seed):
    rng = Random(seed)
    limits = {"max_weight": rng.choice([1, 3, 255]), "max_fanin": rng.choice([None, 8, 3, 2])}
    assert all(size.units for size in sizes(circuits.datapath(24, rng), 12, **limits))


@pytest.mark.parametrize(
    ("circuit", "max_fanin", "max_weight", "units"),
    [
        (circuits.adder(32), 3, 1, 96),
        (circuits.prefix_adder(16), 4, 1, 48),
        (circuits.prefix_adder(16), 3, 2, 47),
        (circuits.prefix_adder(16), 2, 1, 108),
        (circuits.multiplier(6), 3, 1, 126),
        (circuits.booth_multiplier(6), 3, 1, 135),
        (circuits.parity(33), 3, 1, 48),
        (circuits.tree_comparator(16), 3, 1, 16),
    ],
)
def test_adders_are_split_for_a_small_fan_in(circuit, max_fanin, max_weight, units):
    assert min(size.units for size in sizes(circuit, None, max_fanin=max_fanin, max_weight=max_weight)) <= units


def test_majorities_look_ahead():
    assert fewest_units(circuits.adder(32), 9, max_fanin=3, max_weight=1) <= 262


def test_an_equality_needs_no_xors():
    (builder, a, b), rng = circuits.operands(32), Random(0)
    pairs = [(x ^ rng.randrange(2), y) for x, y in zip(a, b, strict=True)]
    differences = [builder.all_of([x ^ flip, y ^ flip ^ 1]) for flip in (0, 1) for x, y in pairs]
    assert tcircuit.compile(circuits.word(builder, [builder.any_of(differences)]), effort="fast").size.units == 9


def test_a_chain_of_majorities_written_as_xors_is_a_comparison():
    (builder, a, b), carry = circuits.operands(32), FALSE
    for x, y in zip(a, b, strict=True):
        differs = [builder.gate(Gate.XOR, [bit, carry]) for bit in (x, y ^ 1)]
        carry = builder.gate(Gate.XOR, [carry, builder.all_of(differs)])
    assert tcircuit.compile(circuits.word(builder, [carry]), effort="fast").size.units == 4


def test_the_greatest_of_three_words_takes_two_comparisons():
    """The second compares multiplexers, and no two of its gates read the same pair of them."""
    builder = CircuitBuilder(f"x{k}" for k in range(48))
    best, *others = (list(builder.literals.values())[k::3] for k in range(3))
    for other in others:
        wins = FALSE
        for x, y in zip(best, other, strict=True):
            wins = builder.any_of([builder.all_of([wins, x]), builder.all_of([builder.any_of([wins, x]), y ^ 1])])
        pairs = zip(best, other, strict=True)
        best = [builder.any_of([builder.all_of([wins, x]), builder.all_of([wins ^ 1, y])]) for x, y in pairs]
    assert tcircuit.compile(circuits.word(builder, best), effort="fast").size.units <= 2 * (2 * 16 + 2)
