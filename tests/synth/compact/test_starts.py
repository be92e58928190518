"""Starts that do not depend on the source's structure. Every pass here is followed by the checker."""

from itertools import product
from random import Random

import circuits
import numpy as np
import pytest

import tcircuit
from tcircuit.model.circuit import CircuitBuilder, Gate
from tcircuit.model.convert import as_circuit
from tcircuit.model.netlist import Netlist, all_of
from tcircuit.prove.checker import check
from tcircuit.prove.checker.elaborate import elaborate
from tcircuit.synth.compact.aig.ands import operands_of
from tcircuit.synth.compact.aig.factoring import factor
from tcircuit.synth.compact.aig.restructure import balanced
from tcircuit.synth.compact.aig.selection import share_products
from tcircuit.synth.compact.aig.sweep import sweep
from tcircuit.synth.compact.core.editor import Context
from tcircuit.synth.compact.diagrams.collapsing import covers, multiplexers
from tcircuit.synth.compact.starts import Starts
from tcircuit.synth.effort import OPTIMISER
from tcircuit.synth.objective import Objective


def new_context(**limits):
    return Context(Objective(**{"max_weight": 255, **limits}))


def aig_of(circuit):
    return sweep(elaborate(circuit), new_context(), 0)


def tables(circuit):
    return [table for table, _ in circuit.tables()]


def least_start(circuit, **limits):
    start = min(Starts(circuit, new_context(**limits), OPTIMISER["normal"]).compact(), key=lambda start: start.units)
    assert check(circuit, as_circuit(start), start.certificate) == "step by step, by an independent checker"
    return start


def inputs(count):
    builder = CircuitBuilder(f"x{k}" for k in range(count))
    return builder, list(builder.literals.values())


def choice(builder, select, high, low):
    return builder.any_of([builder.all_of([select, high]), builder.all_of([select ^ 1, low])])


def shifter(width, fill, is_flat):
    """To the right, with the smallest step first or as one sum of products."""
    builder, x = inputs(width + (stages := (width - 1).bit_length()))
    word, amount = x[:width], x[width:]

    def moved(word, k):
        return word[k % width] if k < width or fill == "round" else word[-1] if fill == "sign" else 0

    if is_flat:
        steps = [builder.all_of([s ^ (~step >> k & 1) for k, s in enumerate(amount)]) for step in range(1 << stages)]
        sums = ([builder.all_of([s, moved(word, k + step)]) for step, s in enumerate(steps)] for k in range(width))
        return circuits.word(builder, list(map(builder.any_of, sums)))
    for stage, select in enumerate(amount):
        word = [choice(builder, select, moved(word, k + (1 << stage)), word[k]) for k in range(width)]
    return circuits.word(builder, word)


@pytest.mark.parametrize("effort", ["fast", "normal"])
def test_a_flat_sum_of_products_is_factored(effort):
    builder, x = inputs(20)
    cubes = list(map(builder.all_of, product(x[:7], x[7:14], x[14:])))
    starts = Starts(circuits.word(builder, [builder.any_of(cubes)]), new_context(), OPTIMISER[effort])
    assert [aig.units for aig in starts.aigs] == [19]


def test_a_cover_wider_than_any_gate_is_factored():
    builder, x = inputs(49)
    cubes = list(map(builder.all_of, product(x[:16], x[16:32], x[32:])))
    aig = factor(aig_of(circuits.word(builder, [builder.any_of(cubes)])), new_context())
    assert aig.units < 300
    assert operands_of(aig)[aig.inputs + 1 :].all()


def test_a_quarter_of_a_million_literals_in_wide_cubes_are_factored():
    """Each output is an AND of 60 inputs and of two ORs of 8, multiplied out."""
    count, gates, outputs = 64 * 76, [], []
    for x in np.arange(2, 2 * count + 2, 2).reshape(64, 76).tolist():
        common = 2 * (count + 1 + len(gates))
        gates += [all_of(x[:60]), *(all_of([common, *pair]) for pair in product(x[60:68], x[68:]))]
        gates.append(all_of([common + 3 + 2 * k for k in range(64)]))
        outputs.append(2 * (count + len(gates)) + 1)
    assert factor(Netlist.of(count, gates, outputs), new_context()).units == 64 * 75


def test_a_long_chain_is_not_copied_for_each_of_its_links():
    (builder, x), is_free, grants = inputs(1000), 1, []
    for request in x:
        grants.append(builder.all_of([is_free, request]))
        is_free = builder.all_of([is_free, request ^ 1])
    aig = aig_of(circuits.word(builder, [builder.any_of(grants[::2]), builder.any_of(grants[::3])]))
    assert factor(aig, new_context()).units < 1.1 * aig.units


@pytest.mark.parametrize("seed", range(12))
def test_every_reading_keeps_the_function(seed):
    rng, context, (builder, x) = Random(seed), new_context(), inputs(8)
    for _ in range(6):
        cubes = [[k ^ rng.getrandbits(1) for k in rng.sample(x, rng.randint(1, 4))] for _ in range(rng.randint(2, 9))]
        x.append(builder.any_of(list(map(builder.all_of, cubes))))
        x += [choice(builder, x[seed % 3], *rng.sample(x[-5:], 2)) for _ in range(4)]
        x.append(builder.threshold(rng.sample(x, 3), [1, 1, 1], 2) if seed % 4 == 0 else x[0])
    circuit = circuits.word(builder, [*x[-6:], x[9] ^ 1, x[10], x[0], 0])
    aig = aig_of(circuit)
    readings = factor(aig, context), share_products(aig, context), *covers(aig), *multiplexers(aig)
    assert all(tables(as_circuit(netlist)) == tables(circuit) for netlist in readings if netlist)


def test_a_cover_is_irredundant_and_in_the_shorter_phase():
    builder, x = inputs(12)
    minterms = [[k ^ (row >> place & 1) for place, k in enumerate(x[:3])] for row in range(7)]
    clauses = [builder.any_of(list(map(builder.all_of, minterms))), *(builder.any_of(x[k : k + 3]) for k in (3, 6, 9))]
    cover, _ = covers(aig_of(circuits.word(builder, [builder.all_of(clauses)])))
    assert np.diff(sweep(cover, new_context(), 0).starts)[13:].tolist() == [3, 3, 3, 3, 4]


def test_a_bad_structure_is_left_behind_even_beside_logic_that_cannot_collapse():
    """An OR of ten ANDs, expanded on four inputs that it does not even need."""
    rng, (builder, x) = Random(1), inputs(64)
    leaves = []
    for _ in range(16):
        pairs = rng.sample([builder.all_of(x[k : k + 2]) for k in range(0, 20, 2)], 10)
        leaves.append(builder.any_of([builder.any_of(pairs[:5]), builder.any_of(pairs[5:])]))
    for select in x[20:24]:
        leaves = [choice(builder, select, *leaves[k : k + 2]) for k in range(0, len(leaves), 2)]
    aig = aig_of(circuits.word(builder, [leaves[0], builder.gate(Gate.XOR, x[24:])]))
    assert aig.units > 200
    assert factor(covers(aig)[0], new_context()).units == 19 + 3 * 39


def test_diagrams_have_room_for_inputs_that_no_gate_reads():
    builder, x = inputs(300)
    (graph,) = multiplexers(aig_of(circuits.word(builder, [builder.all_of(x[:2])])))
    assert sweep(graph, new_context(), 0).units == 1


def test_collapsing_gives_up_on_a_multiplier():
    aig = aig_of(circuits.multiplier(12))
    assert (covers(aig), multiplexers(aig)) == ([], [])


@pytest.mark.parametrize("is_flat", [False, True])
@pytest.mark.parametrize(("width", "fill"), [(32, "round"), (23, "round"), (32, "zero"), (32, "sign"), (60, "sign")])
def test_a_shifter_takes_about_a_unit_for_each_bit_of_each_stage(width, fill, is_flat):
    assert least_start(shifter(width, fill, is_flat)).units <= (width - 1).bit_length() * width + width // 2


@pytest.mark.parametrize("limits", [{"max_fanin": 5}, {"max_weight": 1}, {"max_weight": 2, "max_fanin": 3}], ids=str)
def test_forms_stay_within_the_limits(limits):
    start = least_start(shifter(16, "round", False), **limits)
    assert np.diff(start.starts).max() <= limits.get("max_fanin", 100)
    assert abs(start.terms[:, 1]).max() <= limits.get("max_weight", 255)


def test_a_rotator_is_compiled_and_proved():
    assert tcircuit.compile(shifter(16, "round", False), shape="compact", effort="fast").size.units <= 72


def test_the_greatest_of_three_words_takes_three_comparisons_and_one_selection():
    def greater(first, second):
        is_above = 0
        for a, b in zip(first, second, strict=True):
            is_above = builder.any_of(
                [builder.all_of([a, b ^ 1]), builder.all_of([builder.any_of([a, b ^ 1]), is_above])]
            )
        return [choice(builder, is_above, a, b) for a, b in zip(first, second, strict=True)]

    builder, x = inputs(24)
    circuit = circuits.word(builder, greater(greater(x[:8], x[8:16]), x[16:]))
    assert tcircuit.compile(circuit, shape="compact").size.units <= 3 * 8 + 5


def test_a_chain_too_deep_for_aigverse_is_not_balanced():
    count = 40_000
    chain = [all_of([2 * (count + k) + 1, 2 * (k + 1)]) for k in range(count - 1)]
    assert balanced(Netlist.of(count, chain[:100], [2 * (count + 100)]), 1).inputs == count
    assert balanced(Netlist.of(count, chain, [2 * (2 * count - 1)]), 1) is None


def test_a_smaller_graph_does_not_cost_the_source_its_adders():
    assert tcircuit.compile(lambda a, b, limit: a + b > limit, widths=10, effort="fast").size.units == 3
