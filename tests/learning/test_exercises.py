"""Exercises in the conventions of the textbooks, against the same rules worked row by row in fractions."""

import random
from fractions import Fraction as F
from itertools import product

import numpy as np
import pytest

import tcircuit
from tcircuit.learning import train
from tcircuit.learning.settings import Settings
from tcircuit.learning.stream import drawn_at_random
from tcircuit.model.network import Unit


def by_hand(table, rate=1, init=None, fire="gt", dead_band=None, no_bias=False, batch=False, max_epochs=50):
    """The perceptron's weights, updates and epochs."""
    examples = [([1 - no_bias, *map(F, map(str, row))], 1 if target > 0 else -1) for *row, target in table]
    weights, updates = [F(0)] * no_bias + list(map(F, init.split(","))) if init else [F(0)] * len(table[0]), 0
    for epoch in range(1, max_epochs + 1):
        start, mistakes = weights, 0
        for x, d in examples:
            total = np.dot(start if batch else weights, x)
            output = 1 if total > 0 or (total == 0 and fire == "ge") else -1
            if output != d or (dead_band is not None and abs(total) <= F(dead_band)):
                weights, mistakes = [w + F(rate) * d * v for w, v in zip(weights, x, strict=True)], mistakes + 1
        updates += min(mistakes, 1) if batch else mistakes
        if not mistakes:
            return weights, updates, epoch
    return None


FAUSETT_AND = [[1, 1, 1], [1, 0, -1], [0, 1, -1], [0, 0, -1]]
BIPOLAR_AND = [[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, -1]]
EXERCISES = {
    "Fausett, AND with a dead band": (FAUSETT_AND, {"dead_band": "0.2"}, [-4, 2, 3]),
    "Fausett, bipolar AND": (BIPOLAR_AND, {"dead_band": "0"}, [-1, 1, 1]),
    "Hagan, no bias": (
        [[1, 2, 1], [-1, 2, 0], [0, -1, 0]], {"no_bias": True, "init": "1,-0.8", "fire": "ge"}, [0, 3, F(1, 5)],
    ),
    "Hagan, four points": ([[2, 2, 0], [1, -2, 1], [-2, 2, 0], [-1, 1, 1]], {"fire": "ge"}, [1, -2, -3]),
    "Hagan, apples and oranges": (
        [[1, -1, -1, 0], [1, 1, -1, 1]], {"init": "0.5,0.5,-1,-0.5", "fire": "ge"}, [F(-1, 2), F(-1, 2), 2, F(1, 2)],
    ),
    "in a batch": ([[1.5, 2, 1], [-1, 0.5, -1], [2, -1, -1], [0, 3, 1]], {"batch": True, "rate": "0.1"}, None),
    "a sum of 0 is a mistake": ([[3, 3, 1], [4, 3, 1], [1, 1, -1]], {"dead_band": "0"}, [-3, 1, 1]),
    "thirds": ([["1/3", 2, 1], ["2/3", "1/7", 0], [5, 4, 1]], {"rate": "1/3"}, None),
}  # fmt: skip


@pytest.mark.parametrize(("table", "options", "answer"), EXERCISES.values(), ids=EXERCISES)
def test_the_perceptron(table, options, answer):
    inputs = "abc"[: len(table[0]) - 1]
    (unit,) = tcircuit.learn(table, single=True, inputs=list(inputs), outputs="t", **options).units
    weights = [unit.bias, *unit.weights.values()]
    assert (weights, unit.updates, unit.epochs) == by_hand(table, **options)
    assert weights == (answer or weights)


def test_the_options_in_every_combination():
    rng = random.Random(0)
    for band, no_bias, batch, fire in [*product((None, "0", "1.5"), (False, True), (False, True), ("gt", "ge"))] * 5:
        table = [[rng.randint(-4, 4) / 2, rng.randint(-4, 4), rng.randint(0, 1)] for _ in range(4)]
        options = {"dead_band": band, "no_bias": no_bias, "batch": batch, "fire": fire, "max_epochs": 30}
        training = train([row[:2] for row in table], [row[2] for row in table], trace=rng.random() < 0.5, **options)
        found = [training.bias, *training.weights], training.updates, training.epochs
        expected = by_hand(table, **options)
        assert found == expected or (expected is None and (training.epochs == 30 or training.outcome == "cycle"))


@pytest.mark.parametrize(
    ("table", "weights", "wrong"),
    [
        ([[*row, max(target, 0)] for *row, target in FAUSETT_AND], [1, 1, 1], ["10", "01", "00"]),
        (FAUSETT_AND, [-2, 0, 0], ["11"]),
        (BIPOLAR_AND, [-2, 2, 2], []),
        ([[0.5, 2, "yes"], [3, 1, "no"], [0, -1, "yes"]], [1, F(-5, 2), 0], ["(0.5, 2)"]),
    ],
)
def test_hebb_takes_targets_as_written_and_names_its_wrong_rows(table, weights, wrong):
    (unit,) = tcircuit.learn(table, "hebb", single=True, inputs="p,q", outputs="t").units
    assert [unit.bias, *unit.weights.values()] == weights
    assert ([miss.row for miss in unit.training.misses], unit.converged) == (wrong, not wrong)


@pytest.mark.parametrize("rule", tcircuit.learning.RULES)
def test_no_rule_moves_a_missing_bias(rule):
    result = tcircuit.learn([[2, 1, 1], [-2, -0.5, -1], [1, 3, 1], [-1, -3, -1]], rule, single=True, no_bias=True)
    assert (result.converged, result.units[0].bias, result.network, result.proof) == (True, 0, None, None)


def test_what_needs_a_bias_says_so(cli):
    assert "With no bias, no weights can be right" in cli("learn", "not a", "--single", "--no-bias").out
    wide = tcircuit.learn("x1 and x2", single=True, inputs="x1..x20", no_bias=True)
    assert wide.units[0].training.outcome == "cycle"
    # Weights of 0 would be right here, so the cycle proves nothing.
    assert train([[1], [-1]], [0, 0], no_bias=True, init=[0.5]).witness is None


def test_a_dead_band_holds_on_rows_that_were_never_shown():
    (unit,) = tcircuit.learn("x1 or not x2", single=True, inputs="x1..x20", dead_band=2).units
    first, second, *rest = unit.weights.values()
    assert unit.bias + second + sum(w for w in rest if w > 0) < -2
    assert unit.bias + min(0, first, first + second) + sum(w for w in rest if w < 0) > 2


def test_winnow_beats_the_perceptron_on_a_stream(cli):
    arguments = "learn", "x5 or x9 or not x12", "--inputs", "x1..x150", "--stream", 2000, "--json"
    perceptron, winnow = cli(*arguments, "--rule", "perceptron", "--rule", "winnow", "--alpha", 2).json["results"]
    assert perceptron["equivalent"] and winnow["equivalent"]
    assert perceptron["units"][0]["stream"]["mistakes"] > 5 * winnow["units"][0]["stream"]["mistakes"] > 0
    assert cli(*arguments).json["units"] == perceptron["units"] != cli(*arguments, "--seed", 1).json["units"]


def test_a_stream_is_balanced_even_where_a_label_is_rare():
    weights = {f"x{k}": 1 if k % 2 else -1 for k in range(1, 31)}
    formula = " or ".join(name if weight > 0 else f"not {name}" for name, weight in weights.items())
    circuit = tcircuit.parse(formula, inputs="x1..x40")
    stream = drawn_at_random(circuit, 0, Unit("y", weights, -14), Settings(stream=400), [False] * 40)
    assert ((stream.rows[:, :30] @ list(weights.values()) >= -14) == (stream.targets > 0)).all()
    assert abs(stream.targets.mean()) < 0.15
    assert abs(stream.rows[stream.targets < 0, 30:].mean() - 0.5) < 0.05
