import random
import subprocess
import sys
from functools import reduce

import numpy as np
import pytest
from functions import checked, circuit_of, word

from tcircuit.errors import LimitError
from tcircuit.model.circuit import CircuitBuilder, Gate
from tcircuit.prove.equivalence import compare
from tcircuit.synth import two_level
from tcircuit.synth.options import Options


def flat(circuit, **options):
    return checked(two_level.synthesize, circuit, Options(shape="two-level", **options))


def wide(count, outputs, dont_care=None, **options):
    """The size and claim for the circuit of `outputs(builder, inputs)`, once the network is proved."""
    builder = CircuitBuilder(f"x{k}" for k in range(count))
    inputs = list(builder.literals.values())
    ports = [(f"y{k}", literal) for k, literal in enumerate(outputs(builder, inputs))]
    circuit = builder.build(ports, dont_care and {"y0": dont_care(builder, inputs)})
    if not (found := two_level.synthesize(circuit, Options(effort="fast", **options))):
        return None, False
    draft, is_fewest = found
    assert all(max(weights) <= count or min(weights) > count for weights, _ in draft.units)
    assert draft.size().depth <= 2 and compare(circuit, draft.finish(circuit))
    return draft.size(), is_fewest


def xor_of_ands(builder, a, b):
    return builder.any_of([builder.all_of([a, b ^ 1]), builder.all_of([a ^ 1, b])])


def test_xor_is_the_textbook_network():
    draft, is_fewest = two_level.synthesize(circuit_of([0b0110], 2), Options())
    assert draft.units == [({1: 1, 2: 1}, 2), ({1: 1, 2: 1}, 1), ({3: -1, 4: 1}, 1)]
    assert is_fewest


@pytest.mark.parametrize(("count", "units"), [(2, 3), (3, 4)])
def test_an_adder_uses_its_carry_as_a_hidden_unit(count, units):
    size, is_fewest = flat(word(count, [0, 1], np.bitwise_count))
    assert (size.units, is_fewest) == (units, True)


def test_outputs_share_hidden_units():
    assert flat(word(7, range(3), np.bitwise_count), effort="fast")[0].units == 9


def test_a_threshold_function_is_one_unit_only_within_the_weight_limit():
    greater = word(8, [0], lambda x: x >> 4 > x & 15)
    assert flat(greater) == ((1, 1, 8, 8, 8, 2 * 15 + 1), True)
    assert 1 < flat(greater, max_weight=4, effort="fast")[0].units <= 8


def test_a_function_with_no_structure_takes_far_fewer_units_than_it_has_true_rows():
    assert flat(circuit_of([random.Random(0).getrandbits(1 << 12)], 12), effort="fast")[0].units < 500


def test_limits_that_two_levels_cannot_meet():
    parity = word(4, [0], np.bitwise_count)
    assert flat(parity, max_fanin=2, effort="fast") == flat(parity, max_depth=1) == (None, False)


def test_tiny_functions_load_no_solver():
    script = """
import sys
from tcircuit.model.circuit import CircuitBuilder
from tcircuit.synth import functional, options, two_level
for count, tables in [(2, [6]), (3, [0x96, 0xE8]), (3, [0xCA, 0x81, 0x16]), (4, [0x6996]), (4, [0x1EE1, 0xF880])]:
    builder = CircuitBuilder("abcd"[:count])
    outputs = [(f"y{k}", builder.table(list(builder.literals.values()), table)) for k, table in enumerate(tables)]
    assert all(shape.synthesize(builder.build(outputs), options.Options()) for shape in (functional, two_level))
assert not {"highspy", "pysat", "llvmlite"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("count", [5, 16, 17, 64])
def test_parity_takes_a_hidden_unit_per_input(count):
    size, _ = wide(count, lambda builder, x: [builder.gate(Gate.XOR, x)])
    assert (size.units, size.max_weight) == (count + 1, 1)


def test_parity_is_recognised_in_plain_gates():
    assert wide(24, lambda builder, x: [reduce(lambda a, b: xor_of_ands(builder, a, b), x)])[0].units == 25


def test_a_vote_of_1001_is_one_unit():
    assert wide(1001, lambda builder, x: [builder.threshold(x, [1] * 1001, 501)]) == (
        (1, 1, 1001, 1001, 1, 1001 + 501),
        True,
    )


def test_a_wide_threshold_function_is_recognised_in_plain_gates():
    def chain(builder, x):
        return [builder.any_of([builder.all_of([builder.any_of(x[:10]), *(k ^ 1 for k in x[10:20])]), x[20]])]

    size, is_fewest = wide(21, chain)
    assert (size.units, is_fewest) == (1, True)


def test_heavy_weights_are_kept_if_the_limit_is_lifted():
    weights = [sign << k for k in range(20) for sign in (1, -1)]
    assert wide(40, lambda builder, x: [builder.threshold(x, weights, 1) ^ 1], max_weight=None)[0].units == 1


def test_a_source_in_two_levels_is_kept_though_it_has_no_short_cover():
    def both(builder, x):
        return [builder.all_of([builder.threshold(half, [1] * 20, 10) for half in (x[:20], x[20:])])]

    assert wide(40, both)[0].units == 3


def test_a_function_that_is_parity_on_all_but_one_row_is_not_taken_for_parity():
    def nearly(builder, x):
        return [builder.any_of([builder.gate(Gate.XOR, x), builder.cube(x, "01" * 20)])]

    with pytest.raises(LimitError):
        wide(40, nearly)


def test_a_wide_multiplexer_is_covered_by_products():
    def choose(builder, x):
        level = x[4:]
        for select in x[:4]:
            pairs = zip(level[::2], level[1::2], strict=True)
            level = [builder.any_of([builder.all_of([select, a]), builder.all_of([select ^ 1, b])]) for a, b in pairs]
        return level

    assert wide(20, choose)[0].units <= 17
    assert wide(20, choose, max_fanin=8) == (None, False)
    assert wide(20, choose, dont_care=lambda _, x: x[0])[0].units <= 9


def test_narrow_outputs_of_a_wide_circuit():
    size, is_fewest = wide(40, lambda builder, x: [0, x[3], *(builder.gate(Gate.XOR, x[k::20]) for k in range(20))])
    assert (size.units, is_fewest) == (60, False)


def test_a_function_too_large_for_two_levels_is_refused_naming_compact():
    with pytest.raises(LimitError, match=r"'y0' is too large .* 4,096 products .* compact"):
        wide(40, lambda builder, x: [builder.gate(Gate.XOR, [builder.all_of(x[k::20]) for k in range(20)])])
