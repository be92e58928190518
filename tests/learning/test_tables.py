"""Learning from a table as it was written: its order, its repeats and its signals."""

from fractions import Fraction
from math import prod
from pathlib import Path

import numpy as np
import pytest
from reading import read

import tcircuit
from tcircuit.learning import RULES

ORDER = [(1, 1), (0, 1), (1, 1), (0, 0), (1, 0)]
SIGNS = [(-1, -1, -1), (0, 0, -1), (-1, -1, 0), (-1, 0, 0), (0, -1, -1), (0, 0, 0)]  # what false is in p, q and t


def table(function, lows):
    rows = [[bit or low for bit, low in zip((p, q, function(p, q)), lows, strict=True)] for p, q in ORDER]
    return rows, "p,q,t\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


def perceptron(rows):
    weights, updates, is_clean = [0] * len(rows[0]), 0, False
    while not is_clean:
        is_clean = True
        for *signals, target in rows:
            if (np.dot(weights, [1, *signals]) > 0) != (target > 0):
                weights = [w + (x if target > 0 else -x) for w, x in zip(weights, [1, *signals], strict=True)]
                updates, is_clean = updates + 1, False
    return weights, updates


@pytest.mark.parametrize("single", [True, False])
@pytest.mark.parametrize("lows", SIGNS)
def test_the_perceptron_follows_the_file(lows, single):
    rows, text = table(lambda p, q: int(p > q), lows)
    result = tcircuit.learn(read("csv", text), single=single, trace=True)
    (unit,) = result.units
    assert ([unit.bias, *unit.weights.values()], unit.updates) == perceptron(rows)
    assert [step.row for step in unit.training.steps[:5]] == ["11", "01", "11", "00", "10"]
    assert tcircuit.verify(result.network, "t = p and not q")


@pytest.mark.parametrize("rule", [rule for rule in RULES if rule != "hebb"])  # which needs -1 in every column
@pytest.mark.parametrize("lows", SIGNS[::3])
def test_every_rule_weighs_the_files_own_signals(rule, lows):
    rows, text = table(lambda p, q: p ^ q, lows)
    result = tcircuit.learn(read("csv", text), rule, products=2)
    (unit,) = result.units
    for p, q, target in rows:
        total = unit.bias + sum(map(prod, zip(unit.weights.values(), (p, q, p * q), strict=True)))
        assert (total > 0) == (target > 0)
    assert tcircuit.verify(result.network, "t = p xor q")


@pytest.mark.parametrize("rule", ["perceptron", "backprop"])
@pytest.mark.parametrize("lows", SIGNS[::3])
def test_a_network_is_trained_on_the_files_rows(rule, lows):
    rows, text = table(lambda p, q: p ^ q, lows)
    result = tcircuit.learn(read("csv", text), rule, **({"batch": True, "seed": 1} if rule == "backprop" else {}))
    assert {unit.training.examples for unit in result.units} == {5}
    for p, q, target in rows:
        signals = {"p": p, "q": q}
        for unit in result.units:
            fires = unit.bias + sum(weight * signals[name] for name, weight in unit.weights.items()) > 0
            signals[unit.name] = 1 if fires else max(lows[:2])
        assert (signals["t"] > 0) == (target > 0)
    assert tcircuit.verify(result.network, "t = p xor q")


def test_repeated_rows_weigh_in_the_squared_error():
    assert tcircuit.learn(read("csv", "p,t\n0,0\n1,1\n"), "lms-direct", single=True).units[0].bias == -1
    unit = tcircuit.learn(read("csv", table(lambda p, q: p & q, (0, 0, 0))[1]), "lms-direct", single=True).units[0]
    assert (unit.bias, *unit.weights.values()) == (Fraction(-11, 7), Fraction(8, 7), Fraction(8, 7))


def test_weights_are_printed_with_as_many_places_as_keep_them_right(cli):
    arguments = ["learn", "a and b", "--single", "--rule", "lms", "--rate", "1e-9", "--max-epochs", "1"]
    assert "(-1.99999, 1, 1)" in cli(*arguments, "--init=-1.99999,1,1").out


def test_the_report_is_in_the_files_signals(cli):
    Path("mixed.csv").write_text(table(lambda p, q: p & q, (-1, 0, -1))[1])
    lines = [" ".join(line.split()) for line in cli("learn", "mixed.csv", "--trace").out.splitlines()]
    assert "1 -1 1 1 +1 -1 (0, 2, 0)" in lines
    assert any(line.startswith("t p, q (-2, 1, 2) ") for line in lines)
    assert "Signals are 0 and 1, but -1 and +1 for p, as in the table." in lines
    assert cli("learn", "mixed.csv", "--json").json["units"][0]["bipolar"] == ["p"]
    Path("xor.csv").write_text(table(lambda p, q: p ^ q, (-1, -1, -1))[1])
    assert "(-1, +1) + (+1, -1) = (-1, -1) + (+1, +1)" in cli("learn", "xor.csv", "--single").out


@pytest.mark.parametrize("single", [True, False])
def test_many_inputs(single):
    rows = np.random.default_rng(0).choice([-1, 1], (60, 40))
    rows = np.column_stack([rows, np.sign(rows[:, :5].sum(axis=1))])
    result = tcircuit.learn(rows, single=single, outputs="t")
    assert (result.network.evaluate(rows[:, :-1] > 0)[:, 0] == (rows[:, -1] > 0)).all()
    assert result.proof == "on all 60 listed rows"
    if single:
        assert ([result.units[0].bias, *result.units[0].weights.values()], result.units[0].updates) == perceptron(rows)


def test_xs_that_stand_for_too_many_rows_to_list():
    header = ",".join(f"x{k}" for k in range(30)) + ",|,t\n"
    rows = {"1,1": 1, "0,x": 0, "x,0": 0}
    result = tcircuit.learn(
        read("csv", header + "".join(f"{r},{'x,' * 28}|,{t}\n" for r, t in rows.items())), single=True
    )
    assert result.units[0].training.sampled
    assert tcircuit.verify(result.network, "t = x0 and x1")
    rows = {"1,1": 0, "0,0": 0, "0,1": 1, "1,0": 1}
    result = tcircuit.learn(
        read("csv", header + "".join(f"{r},{'x,' * 28}|,{t}\n" for r, t in rows.items())), single=True
    )
    assert [row[:2] for row in result.units[0].training.witness.true_rows] == ["01", "10"]
