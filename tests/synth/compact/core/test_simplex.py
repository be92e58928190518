"""The optimiser's simplex method against HiGHS, on the same linear program."""

from collections import Counter

import highspy
import numpy as np
import pytest
from kernels.solvers import solve

from tcircuit.synth.compact.core import simplex
from tcircuit.synth.compact.core.graph import State


def loaded(values, labels, costs, max_weight=1 << 20):
    lp, state, (rows, inputs) = simplex.Simplex.new(), State.new(), values.shape
    lp["values"][:inputs, :rows], lp["labels"][:rows], lp["costs"][:inputs] = values.T, labels, costs
    lp["inputs"], state["max_weight"] = inputs, max_weight
    return lp, state


def by_highs(values, labels, costs):
    """The least cost, or None. Each weight, and the bias, is a positive part less a negative one."""
    matrix = (np.c_[values, -np.ones(len(values))] * labels[:, None])[labels != 0]
    highs, width = highspy.Highs(), 2 * len(costs)
    highs.silent()
    highs.addVars(width, np.zeros(width), np.full(width, np.inf))
    highs.changeColsCost(width, columns := np.arange(width, dtype=np.int32), np.tile(costs, 2))
    for row in matrix:
        highs.addRow(0.5, np.inf, width, columns, np.r_[row, -row])
    highs.run()
    return highs.getObjectiveValue() if highs.getModelStatus() == highspy.HighsModelStatus.kOptimal else None


@pytest.mark.parametrize(("inputs", "rows"), [(1, 4), (4, 16), (6, 64), (16, 200), (40, 512), (simplex.INPUTS, 640)])
def test_the_optimum_is_that_of_highs_also_after_rows_are_added(inputs, rows):
    rng, outcomes = np.random.default_rng(inputs), Counter()
    for trial in range(30 if inputs < 40 else 8):
        values, costs = rng.integers(0, 2, (rows, inputs)), rng.uniform(1, 3, inputs)
        values[:, -1] = values[:, 0]  # equal divisors make the program degenerate
        sums = values @ (rng.integers(-4, 5, inputs) * (rng.random(inputs) < 7 / inputs))
        labels = np.where(sums > np.median(sums), 1, -1) * (rng.random(rows) < 0.9)
        labels[rng.integers(rows, size=rows // 4 * (trial % 2))] *= -1
        lp, state = loaded(values, labels, costs)
        for used in (rows * 3 // 4, rows):
            lp["labels"][:rows] = labels  # since a call clears those past its rows
            is_found = solve(lp, state, used, used < rows) or solve(lp, state, used, False)  # past its pivot limit
            least = by_highs(values[:used], labels[:used], lp["costs"][: inputs + 1])
            outcomes[is_found, least is not None] += 1
            if least is not None:  # even if rounding then fails
                assert lp["costs"] @ abs(lp["multipliers"]) == pytest.approx(least, rel=0.01, abs=1e-6)
            if not is_found:
                break
            fires = values[:used] @ lp["weights"][:inputs] >= lp["threshold"]
            assert (fires == (labels[:used] > 0))[labels[:used] != 0].all()
    assert outcomes[False, False] and not outcomes[True, False] and outcomes[True, True] > outcomes[False, True]


@pytest.mark.parametrize(("max_weight", "weights"), [(5, [1, 1, 2, 3, 5]), (4, None)])
def test_the_weight_limit_holds(max_weight, weights):
    values = np.arange(32)[:, None] >> np.arange(5) & 1
    lp, state = loaded(values, np.where(values @ [1, 1, 2, 3, 5] >= 8, 1, -1), np.ones(5), max_weight)
    assert (lp["weights"][:5].tolist() if solve(lp, state, 32, True) else None) == weights
