from fractions import Fraction as F

import numpy as np

import tcircuit
from tcircuit.units.hulls import Plane, named_point, separate


def test_every_answer_bears_itself_out():
    rng, kinds = np.random.default_rng(0), set()
    for _ in range(200):  # few values, so that points often repeat or line up
        points = rng.integers(-2, 3, (rng.integers(1, 10), rng.integers(1, 4))).astype(object)
        labels, rows = rng.random(len(points)) < 0.5, (points * F(1, 3)).tolist()
        kinds.add(type(found := separate(points, 3, labels)))
        if isinstance(found, Plane):
            assert ((np.dot(rows, found.weights) - found.threshold) * np.where(labels, 1, -1) > 0).all()
            continue
        true, false = (list(map(named_point, side)) for side in found[:2])
        assert (len(true), *np.sum(true, 0)) == (len(false), *np.sum(false, 0))
        examples = list(zip(rows, labels, strict=True))
        assert all((row, True) in examples for row in true)
        assert all((row, False) in examples for row in false)
    assert len(kinds) == 2


def test_a_gap_too_narrow_for_floats():
    ends = [["0.1", "0.1", 1], ["0.5", "0.5", 1]]
    assert tcircuit.explain([*ends, ["0.3", "0.3", 0]]).as_json()["outputs"][0]["point"] == ["3/10", "3/10"]
    assert tcircuit.explain([*ends, ["0.3", "0.3" + "0" * 30 + "1", 0]]).outputs[0].threshold_function


def test_the_work_is_bounded():
    assert separate(np.array([[0], [2], [1], [3]], object), 1, np.array([True, True, False, False]), 1) is None
