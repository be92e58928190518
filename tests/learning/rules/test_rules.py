"""Each rule against the textbook's definition, written out here with fractions or floats and no cleverness."""

import math
from fractions import Fraction as F
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tcircuit import InputError
from tcircuit.learning import RULES, train

SQUARE = list(product((0, 1), repeat=2))
AND, XOR = [0, 0, 0, 1], [0, 1, 1, 0]


def numbers(training):
    return (training.bias, *training.weights)


def total(weights, row):
    return sum(w * x for w, x in zip(weights, (1, *row), strict=True))


def threshold_functions(count):
    rows = np.array(list(product((0, 1), repeat=count)))
    sums = np.array(list(product(range(-3, 4), repeat=count))) @ rows.T
    return rows, np.unique(np.concatenate([sums >= threshold for threshold in range(-12, 14)]), axis=0)


def test_the_perceptron_and_winnow_learn_every_threshold_function_of_four_inputs():
    rows, tables = threshold_functions(4)
    assert len(tables) == 1882
    for labels in tables:
        perceptron, winnow = train(rows, labels), train(rows, labels, rule="winnow")
        for training in (perceptron, winnow):
            whole = [int(w * 10**12) for w in numbers(training)]
            assert training.converged
            assert ((rows @ whole[1:] + whole[0] > 0) == labels).all()
        assert perceptron.bound.is_widest
        assert perceptron.updates <= perceptron.bound.updates


def test_the_bound_is_that_of_the_maximum_margin():
    assert train(SQUARE, AND).bound == (3, (-3, 2, 2), 1, True)
    assert train(SQUARE, AND).bound.updates == 51
    assert train(SQUARE, AND, init="random").bound is None
    rows, tables = threshold_functions(3)
    rivals = np.array(list(product(range(-7, 8), repeat=4)))
    for labels in tables:
        margins = ((rivals[:, :1] + rivals[:, 1:] @ rows.T) * (2 * labels - 1)).min(1)
        least = (4 * (rivals[margins > 0] ** 2).sum(1) / margins[margins > 0] ** 2).min()
        assert float(train(rows, labels).bound.updates) == pytest.approx(least)


quarters = st.integers(-12, 12).map(lambda k: F(k, 4))


@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.tuples(quarters, quarters), st.booleans()), min_size=1, max_size=6),
    st.tuples(quarters, quarters, quarters),
    st.sampled_from([F(1), F(1, 10), F(7, 3), F(1, 10**30)]),
    st.sampled_from(["gt", "ge"]),
)
def test_the_perceptron_makes_the_textbooks_updates(examples, start, rate, fire):
    rows, labels = zip(*examples, strict=True)
    training = train(rows, labels, init=start, rate=rate, fire=fire, max_epochs=15, trace=True)
    weights, steps = start, []
    for row, label in examples * training.epochs:
        before = total(weights, row)
        if (before > 0 or (before == 0 and fire == "ge")) != label:
            weights = tuple(w + rate * (2 * label - 1) * x for w, x in zip(weights, (1, *row), strict=True))
        steps.append((before, weights))
    assert [(step.sum, step.weights) for step in training.steps] == steps
    assert numbers(training) == weights
    assert training.updates == sum(training.mistakes) == sum(step.changed for step in training.steps)


def test_floats_are_read_as_the_decimals_that_were_typed():
    training = train(SQUARE, AND, rate=0.1, fire="ge")
    assert (numbers(training), training.updates) == ((F(-3, 10), F(1, 5), F(1, 10)), 11)
    assert numbers(train([[0.1, 1e-3]], [1])) == (1, F(1, 10), F(1, 1000))
    assert numbers(train([[10**30], [-(10**30)]], [1, -1])) == (1, 10**30)


@pytest.mark.parametrize("rule", ["perceptron", "winnow"])
@pytest.mark.parametrize("order", ["table", "shuffled"])
def test_a_cycle_is_a_witness(rule, order):
    rows, separable = threshold_functions(3)
    known = set(map(tuple, separable.tolist()))
    for labels in [labels for labels in product((0, 1), repeat=8) if labels not in known][::3]:
        training = train(rows, labels, rule=rule, order=order)
        true, false = (np.array([list(map(int, row)) for row in side]) for side in training.witness[:2])
        assert training.outcome == "cycle"
        assert len(true) == len(false)
        assert (true.sum(0) == false.sum(0)).all()
        assert [{labels[int(row, 2)] for row in side} for side in training.witness[:2]] == [{1}, {0}]


def test_a_witness_among_other_numbers():
    assert str(train([[1], [2], [3]], [1, 0, 1]).witness) == "(1) + (3) = 2×(2)"


def test_winnow_multiplies_and_divides():
    plus, minus, updates = [F(1)] * 3, [F(1)] * 3, 0
    training = train(SQUARE, AND, rule="winnow")
    for row, label in list(zip(SQUARE, AND, strict=True)) * training.epochs:
        if (total(plus, row) > total(minus, row)) != label:
            factors = [F(11, 10) ** ((2 * label - 1) * x) for x in (1, *row)]
            plus, minus, updates = np.multiply(plus, factors), np.divide(minus, factors), updates + 1
    assert training.updates == updates
    assert numbers(training) == pytest.approx(plus - minus, abs=1e-11)
    assert numbers(train(SQUARE, AND, rule="winnow", alpha=2, max_epochs=1)) == (F(3, 2),) * 3


@pytest.mark.parametrize("batch", [False, True])
@pytest.mark.parametrize("rule", ["lms", "eg"])
def test_descent_follows_the_error(rule, batch):
    rows, targets = np.array([(1, *row) for row in SQUARE]), 2 * np.array(AND) - 1
    plus, minus = np.ones(3), np.ones(3)
    for part in ([slice(4)] if batch else [slice(k, k + 1) for k in range(4)]) * 3:
        direction = (targets[part] - rows[part] @ (plus - minus)) @ rows[part]
        if rule == "lms":
            plus = plus + 0.1 * direction
        else:
            plus, minus = plus * 1.05**direction, minus / 1.05**direction
    step = {"rate": 0.1} if rule == "lms" else {"alpha": 1.05}
    training = train(SQUARE, AND, rule=rule, batch=batch, max_epochs=3, trace=True, **step)
    assert list(map(float, numbers(training))) == pytest.approx(plus - minus, abs=1e-6)
    assert (training.updates, len(training.steps)) == (3 if batch else 12, 12)
    assert training.steps[-1].weights == numbers(training)


@pytest.mark.parametrize("rule", ["lms", "eg"])
@pytest.mark.parametrize("count", [1, 2, 4, 6])
def test_default_steps_are_stable_and_reach_least_squares(rule, count):
    rows = list(product((0, 1), repeat=count))
    labels = [all(row) for row in rows]
    direct, batch = train(rows, labels, rule="lms-direct"), train(rows, labels, rule=rule, batch=True)
    assert (numbers(batch), batch.outcome) == (numbers(direct), "converged" if count < 3 else "settled")
    incremental = train(rows, labels, rule=rule)
    assert incremental.outcome == direct.outcome
    assert incremental.errors[-1] <= 1.25 * direct.errors[-1] + 1e-9


@pytest.mark.parametrize("features", [3, 6, 45])
@pytest.mark.parametrize("count", [2, 60])
def test_least_squares_is_the_shortest_solution(features, count):
    rng = np.random.default_rng(features)
    rows, labels = rng.integers(-4, 5, (count, features)) / 2, rng.choice([-1, 1], count)
    rows[:, 1] = rows[:, 0]
    expected = np.linalg.pinv(np.column_stack([np.ones(count), rows])) @ labels
    assert list(map(float, numbers(train(rows, labels, rule="lms-direct")))) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize(("rule", "step"), [("lms", {"rate": 5}), ("eg", {"alpha": 50}), ("winnow", {"rate": 100})])
def test_too_large_a_step_diverges_without_a_warning(rule, step, recwarn):
    assert train(SQUARE, AND, rule=rule, trace=True, **step).outcome == "diverged"
    assert not recwarn


def test_one_logistic_unit_descends_the_squared_error():
    weights = np.array([0.1, -0.2, 0.3])
    for row, label in zip(SQUARE, XOR, strict=True):
        output = 1 / (1 + math.exp(-total(weights, row)))
        weights = weights + 0.5 * (label - output) * output * (1 - output) * np.array((1, *row))
    training = train(SQUARE, XOR, rule="backprop", init="0.1,-0.2,0.3", rate=0.5, max_epochs=1)
    assert list(map(float, numbers(training))) == pytest.approx(weights, abs=5e-5)
    assert training.outcome == "limit"


@pytest.mark.parametrize("rule", RULES)
def test_every_rule_separates_two_clouds(rule):
    rng = np.random.default_rng(1)
    labels = rng.choice([-1, 1], 30)
    rows = (rng.normal(size=(30, 2)) / 2 + labels[:, None] * [1.5, -1]).round(2)
    training = train(rows, labels, rule=rule)
    assert training.converged
    assert [total(numbers(training), row) > 0 for row in rows] == list(labels > 0)


def test_the_seed_decides_the_start_and_the_order():
    def run(**chosen):
        return train(SQUARE, AND, trace=True, **chosen).steps

    for option in ({"init": "random"}, {"order": "shuffled"}):
        assert run(seed=1, **option) == run(seed=1, **option) != run(seed=2, **option)


@pytest.mark.parametrize(
    ("rows", "labels", "chosen", "message"),
    [
        (SQUARE, AND, {"rule": "oja"}, "rule must be one of"),
        (SQUARE, AND, {"rate": 0}, "above 0"),
        (SQUARE, AND, {"rate": "nan"}, "must be a number"),
        (SQUARE, AND, {"rate": "1/0"}, "must be a number"),
        (SQUARE, AND, {"rate": "1e999999999"}, "must be a number"),
        (SQUARE, AND, {"rule": "winnow", "alpha": 1}, "above 1"),
        (SQUARE, AND, {"rule": "winnow", "alpha": 2, "rate": 1}, "either rate or alpha"),
        (SQUARE, AND, {"alpha": 2}, "alpha is for winnow, eg"),
        (SQUARE, AND, {"rule": "winnow", "batch": True}, "batch is for"),
        (SQUARE, AND, {"rule": "lms", "dead_band": 0}, "dead-band is for"),
        (SQUARE, AND, {"dead_band": -1}, "at least 0"),
        (SQUARE, AND, {"no_bias": True, "init": "1,2,3"}, "needs 2 numbers"),
        (SQUARE, AND, {"rule": "hebb", "stream": 9}, "stream is for"),
        (SQUARE, AND, {"stream": 9, "batch": True}, "either stream or batch"),
        (SQUARE, AND, {"stream": 10**9}, "has up to"),
        (SQUARE, AND, {"init": "1,2"}, "needs 3 numbers"),
        (SQUARE, AND, {"init": "ones"}, "init must be zero, random"),
        (SQUARE, AND, {"max_epochs": 0}, "at least 1"),
        (SQUARE, [0, 1, 2, 1], {}, "labels must be"),
        (SQUARE, [0, 1, -1, 1], {}, "labels must be"),
        (SQUARE, [0, 1], {}, "a label each"),
        ([], [], {}, "one or more rows"),
        ([[1, 2], [3]], [0, 1], {}, "one length"),
        ([[1], [math.inf]], [0, 1], {}, "row 1"),
        ([[1], [2]], [0, 1], {"bipolar": True}, "other numbers"),
    ],
)
def test_bad_input_is_named(rows, labels, chosen, message):
    with pytest.raises(InputError, match=message):
        train(rows, labels, **chosen)
