from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from networks import ODD_NAMES, build, outputs_on, some_rows

from tcircuit.model.network import Unit
from tcircuit.model.tabulation import values_on
from tcircuit.read.formula import read_formula
from tcircuit.units.describe import formula_of, quote
from tcircuit.units.display import Display

units = st.builds(
    lambda weights, threshold: Unit("y", dict(zip("abcdefg", weights, strict=False)), threshold),
    st.lists(st.integers(-6, 6), min_size=1, max_size=7),
    st.integers(-8, 8),
)


@pytest.mark.parametrize(
    ("weights", "threshold", "formula"),
    [
        ((1, 1), 2, "a and b"),
        ((-1, 1), 1, "b and not a"),
        ((-1, -1), -1, "a nand b"),
        ((-1, -1, -1), 0, "nor(a, b, c)"),
        ((1, 1, 1), 2, "maj(a, b, c)"),
        ((2, 1, 1), 2, "a or (b and c)"),
        ((1, 1, 1, 1), 2, "atleast(2, a, b, c, d)"),
        ((3, 2, 2, 1, 1), 5, "[3*a + 2*b + 2*c + d + e >= 5]"),
        ((1,), 2, "0"),
        ((), 0, "1"),
    ],
)
def test_words(weights, threshold, formula):
    assert formula_of(Unit("y", dict(zip("abcde", weights, strict=False)), threshold)) == formula


@given(units)
def test_a_formula_reads_back_as_its_unit(unit):
    network = build(list(unit.weights), {"y": unit[1:]}, "y")
    rows = some_rows(network)
    read = read_formula(formula_of(unit), inputs=network.inputs)
    assert values_on(read, rows.astype("int8")).tolist() == outputs_on(network, rows)


@given(units)
def test_every_form_of_the_numbers_is_the_same_unit(unit):
    network = build(list(unit.weights), {"y": unit[1:]}, "y")
    for row in product((0, 1), repeat=len(unit.weights)):
        total = sum(x * weight for x, weight in zip(row, unit.weights.values(), strict=True))
        for bipolar, seen in (False, total), (True, 2 * total - sum(unit.weights.values())):
            bias, threshold = (float(Display(network, show, bipolar).level(unit)) for show in ("bias", "threshold"))
            assert (seen + bias > 0) == (seen + bias >= 0) == (seen >= threshold) == (total >= unit.threshold)


@pytest.mark.parametrize(
    "name", [*ODD_NAMES, "v", "V", "m", "M", "d", "Σm", "x[01]", "x[1][2]", "x²", "OR[1]", "e\u0301"]
)
def test_any_name_reads_back(name):
    assert set(read_formula(f"{quote(name)} and not other or {quote(name)}").inputs) == {name, "other"}
