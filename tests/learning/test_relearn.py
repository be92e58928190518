"""Relearning networks, wide units included, and one unit on a function."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from networks import CORNERS, FULL_ADDER, XOR, build, outputs_on, random_network, some_rows

import tcircuit
from tcircuit.learning import RULES, Settings, training
from tcircuit.learning.rules import perceptron
from tcircuit.learning.rules.backprop import Backprop
from tcircuit.learning.teacher import Teacher
from tcircuit.model.circuit import FALSE, TRUE, CircuitBuilder

FIBONACCI = [1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233]


def one_unit(weights, threshold):
    names = [f"x{k}" for k in range(len(weights))]
    return build(names, {"y": (dict(zip(names, weights, strict=True)), threshold)}, "y")


def assert_same_table(learned, network):
    rows = some_rows(network)
    assert outputs_on(learned, rows) == outputs_on(network, rows)


def assert_same_unit(learned, weights, threshold):
    """By the least and the greatest learned sum that goes with each compiled sum."""
    reach = {0: (0, 0)}
    for k, weight in enumerate(weights):
        other = learned.weights.get(f"x{k}", 0)
        for total, (low, high) in list(reach.items()):
            old = reach.get(total + weight, (low + other, high + other))
            reach[total + weight] = min(old[0], low + other), max(old[1], high + other)
    assert min(low for total, (low, _) in reach.items() if total >= threshold) >= learned.threshold
    assert max(high for total, (_, high) in reach.items() if total < threshold) < learned.threshold


@settings(max_examples=200)
@given(
    st.lists(st.tuples(st.integers(-9, 9), st.integers(-9, 9)), max_size=8),
    st.tuples(st.integers(-12, 12), st.integers(-12, 12)),
    st.tuples(*[st.sampled_from([1, 10**20])] * 2),
)
def test_the_teacher_finds_the_worst_rows(pairs, thresholds, scales):
    own, other = ([pair[side] * scales[side] + k % 2 for k, pair in enumerate(pairs)] for side in (0, 1))
    level, guess = (threshold * scale for threshold, scale in zip(thresholds, scales, strict=True))

    def dot(weights, row):
        return sum(w * x for w, x in zip(weights, row, strict=True))

    found = {label: row for row, label in Teacher(own, level).counterexamples(other, guess)}
    for label, worst in ((True, min), (False, max)):
        sums = [dot(other, row) for row in product((0, 1), repeat=len(own)) if (dot(own, row) >= level) == label]
        assert (label in found) == any((total >= guess) != label for total in sums)
        if label in found:
            assert (dot(own, found[label]) >= level, dot(other, found[label])) == (label, worst(sums))


@pytest.mark.parametrize(
    ("weights", "threshold"),
    [
        ([1] * 70, 70),
        ([1] * 101, 51),
        ([1, 2, 4, 8] * 25 + [-2, -4, -8, -16, -32, -64, -128], 1),
        ([sign << k for k in range(8) for sign in (1, -1)], 1),
        (FIBONACCI, 305),
        ([*FIBONACCI[:-1], *[233] * 20], 233),
        ([10**30 + k for k in range(10)], 5 * 10**30),
    ],
    ids=["and", "majority", "lowest digit", "comparator", "fibonacci", "or of a chain", "huge weights"],
)
def test_wide_units_are_relearned_from_counterexamples(weights, threshold):
    result = tcircuit.learn(one_unit(weights, threshold))
    record = result.units[0].training
    assert record.sampled
    assert record.updates <= record.bound.updates
    assert_same_unit(result.network.units[0], weights, threshold)


@pytest.mark.parametrize(
    "chosen",
    [{}, {"rate": "0.3", "fire": "ge", "init": "random"}, {"bipolar": True, "order": "shuffled"}, {"max_epochs": 40}],
)
def test_the_compiled_loop_makes_the_very_same_updates(monkeypatch, chosen):
    def run():
        unit, settings = ([1, 2, 4, 8, 16, -1, -2, -4, -8, -16], 1), Settings(**chosen)
        wide = training.on_counterexamples(training.Teacher(*unit), unit, settings, [settings.bipolar] * 10)
        many = (
            tcircuit.learn("[a + 2b + 3c + 5d + 8e - 2f - 3g - 4h - i >= 3]", single=True, **chosen).units[0].training
        )
        return wide, many, tcircuit.learn(one_unit(FIBONACCI[:7], 17), **chosen).units[0].training

    monkeypatch.setattr(perceptron, "_WORTH_COMPILING", 0)
    compiled = run()
    monkeypatch.setattr(perceptron.Perceptron, "hurry", lambda *_: False)
    assert run() == compiled


def test_the_weights_are_the_sum_of_the_updates_on_rightly_labelled_rows():
    weights = [3, -2, 1, 1, 2, -1, 4, 1, 1, -3]
    record = tcircuit.learn(one_unit(weights, 3), trace=True).units[0].training
    learned = np.zeros(11, int)
    for step in record.steps:
        row = np.array([1, *map(int, step.row)])
        assert step.target == (row[1:] @ weights >= 3)
        learned += (step.target - int(learned @ row > 0)) * row
    assert list(learned) == [record.bias, *record.weights]


def test_only_the_function_of_the_compiled_unit_matters():
    small, large = (tcircuit.learn(one_unit([w] * 11, t)).units[0].training for w, t in ((1, 6), (50, 277)))
    assert (small.bias, small.weights, small.updates) == (large.bias, large.weights, large.updates)


@pytest.mark.parametrize(
    "chosen",
    [{}, {"rule": "winnow"}, {"bipolar": True, "fire": "ge"}, {"init": "random", "order": "shuffled", "rate": "1/7"}],
)
def test_networks_keep_their_wiring_and_function(chosen):
    for network in (XOR, FULL_ADDER, CORNERS, *(random_network(seed, fanin=10, weight=2) for seed in range(3))):
        learned = tcircuit.learn(network, **chosen).network
        assert [(u.name, list(u.weights)) for u in learned.units] == [(u.name, list(u.weights)) for u in network.units]
        assert_same_table(learned, network)


@pytest.mark.parametrize(
    ("rule", "bipolar"), [(rule, bipolar) for rule in RULES for bipolar in (False, True) if bipolar or rule != "hebb"]
)
def test_every_rule_relearns_xor_with_small_integers_and_keeps_the_weights_shown(rule, bipolar):
    result = tcircuit.learn(XOR, rule, bipolar=bipolar)
    assert_same_table(result.network, XOR)
    assert rule == "backprop" or result.network.size.max_weight < 1000
    for unit in result.units:
        own = result.network.numbers[unit.name]
        assert (own.bias, *own.weights.values()) == unit.training.shown
        assert own.bias == round(unit.bias, 4)
        assert own.bipolar == set(unit.sources if bipolar else ())


@pytest.mark.parametrize(("idle", "is_small"), [(1, True), (9, False)])
def test_weights_are_shown_on_idle_inputs_and_on_wide_units(idle, is_small):
    result = tcircuit.learn("x1 or x2", "lms", single=True, inputs=f"x1..x{2 + idle}")
    own = result.network.numbers["y"]
    assert [n for n in (own.bias, *own.weights.values()) if n] == [n for n in result.units[0].training.shown if n]
    assert (result.network.size.max_weight < 1000) == is_small


@pytest.mark.parametrize("rule", RULES)
def test_a_wide_unit_is_right_or_withheld(rule):
    weights = [1] * 9 + [-1] * 3
    result = tcircuit.learn(
        one_unit(weights, 3), rule, **({} if rule in ("lms-direct", "hebb") else {"max_epochs": 400})
    )
    if result.equivalent:
        assert_same_unit(result.network.units[0], weights, 3)
    else:
        misses = [miss for unit in result.units for miss in unit.training.misses]
        assert misses
        assert all(
            (np.dot(list(map(int, row)), weights) >= 3) == target != (total > 0) for row, target, total in misses
        )


def test_a_wrong_scaling_would_be_caught(monkeypatch):
    monkeypatch.setattr(training, "as_integers", lambda *_: ([1, 1], 0))
    with pytest.raises(tcircuit.errors.ProofError):
        tcircuit.learn(XOR)


def test_a_unit_past_the_teachers_limit_is_refused():
    with pytest.raises(tcircuit.UndecidedError, match="compile it first"):
        tcircuit.learn(one_unit([1 << k for k in range(64)], 12345))


@pytest.mark.parametrize("bipolar", [False, True])
@pytest.mark.parametrize("rule", ["perceptron", "lms-direct"])
def test_products_let_one_unit_learn_parity(bipolar, rule):
    parity = "a xor b xor c"
    assert not tcircuit.learn(parity, rule, single=True, products=2, bipolar=bipolar).equivalent
    result = tcircuit.learn(parity, rule, single=True, products=3, bipolar=bipolar)
    assert list(result.units[0].weights) == ["a", "b", "c", "a*b", "a*c", "b*c", "a*b*c"]
    assert outputs_on(result.network, some_rows(result.network)) == [[k.bit_count() % 2] for k in range(8)]


def test_a_product_never_takes_the_name_of_an_input():
    result = tcircuit.learn('(a xor b) and "a*b"', single=True, products=3)
    assert len(set(result.units[0].sources)) == 7
    assert tcircuit.verify(result.network, '(a xor b) and "a*b"')


def test_one_unit_skips_the_rows_that_do_not_matter():
    result = tcircuit.learn("f(a, b) = m(1, 2) + d(3)", single=True)
    assert result.units[0].training.examples == 3
    assert outputs_on(result.network, [(0, 0), (0, 1), (1, 0)]) == [[0], [1], [1]]


@pytest.mark.parametrize("rule", RULES)
def test_an_output_that_never_matters_is_learned_from_no_examples(rule):
    result = tcircuit.learn(CircuitBuilder("ab").build([("y", FALSE)], {"y": TRUE}), rule, single=True)
    assert (result.equivalent, result.units[0].training.examples) == (True, 0)


@pytest.mark.parametrize("rule", ["perceptron", "winnow"])
def test_one_unit_among_many_irrelevant_inputs(rule):
    names = [f"x{k}" for k in range(150)]
    result = tcircuit.learn("x5 or x9 or not x12", rule, single=True, inputs=names)
    assert_same_unit(result.network.units[0], [{5: 1, 9: 1, 12: -1}.get(k, 0) for k in range(150)], 0)


def test_a_wide_function_that_no_unit_computes_fails_with_a_witness():
    record = tcircuit.learn(" xor ".join(f"x{k}" for k in range(30)), single=True).units[0].training
    assert record.outcome == "cycle"
    assert [[row.count("1") % 2 for row in side] for side in record.witness[:2]] == [[1, 1], [0, 0]]


@pytest.mark.parametrize("bipolar", [False, True])
def test_backpropagation_gives_the_gradient(bipolar):
    rule = Backprop(Settings("backprop", bipolar=bipolar), 2, [[1, 2], [1, 2], [3, 4, 1], [5, 3]])
    rows, goals = np.array([[1, 0, 1], [1, 1, 1.0]]), np.array([[0, 0, 1, 0], [0, 0, 0, 1.0]])
    cares = np.array([[0, 0, 1, 1], [0, 0, 0, 1.0]])

    def error():
        return (cares * (goals - rule._forward(rows)[1]) ** 2).sum() / 2

    gradient = rule._gradient(rows, goals, cares)
    for place in zip(*rule._mask.nonzero(), strict=True):
        before = error()
        rule._matrix[place] += 1e-7
        assert (before - error()) / 1e-7 == pytest.approx(gradient[place], abs=1e-6)


def test_backprop_from_zero_cannot_break_the_symmetry():
    result = tcircuit.learn(XOR, "backprop", init="zero", max_epochs=200)
    assert result.network is None
    assert result.units[0].weights == result.units[1].weights
    assert result.units[2].training.misses


def test_backprop_on_odd_networks_and_past_its_limit():
    assert_same_table(tcircuit.learn(FULL_ADDER, "backprop", batch=True).network, FULL_ADDER)
    assert_same_table(tcircuit.learn(CORNERS, "backprop").network, CORNERS)
    with pytest.raises(tcircuit.InputError, match="up to 12 inputs"):
        tcircuit.learn(one_unit([1] * 13, 1), "backprop")
