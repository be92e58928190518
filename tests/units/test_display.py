from dataclasses import replace
from fractions import Fraction

import pytest
from networks import FULL_ADDER, XOR

import tcircuit
from tcircuit.model.evaluation import all_rows
from tcircuit.model.numbers import Numbers
from tcircuit.units.display import Display, spell, spelling_of
from tcircuit.units.sums import sums_on

MIXED = "h = [0.4p + 0.4q - 0.8 >= 0]; y = [p + q - 2h > 0]"


@pytest.mark.parametrize(
    ("numbers", "texts"),
    [
        ("1/2 -2 -1/1024", "0.5 -2 -0.0009765625"),
        ("1/2 -1/3", "1/2 -1/3"),
        ("1/2 100000/300001 -1/300000001 7", "0.5 0.33333 -3.3333e-9 7"),
    ],
)
def test_a_report_has_one_spelling(numbers, texts):
    numbers = list(map(Fraction, numbers.split()))
    assert [spell(number, spelling_of(numbers)) for number in numbers] == texts.split()


def test_the_integers_follow_the_spelling_of_learned_units():
    display = Display(
        replace(XOR, numbers={"h1": Numbers({"a": Fraction(1, 3), "b": Fraction(1, 3)}, Fraction(-1, 2))})
    )
    assert [display.level(unit) for unit in XOR.units] == ["-1/2"] * 3


@pytest.mark.parametrize("show", ["bias", "threshold"])
@pytest.mark.parametrize("bipolar", [False, True])
@pytest.mark.parametrize("source", [FULL_ADDER, MIXED, f"signals -1, +1; {MIXED}"])
def test_the_stated_rule_is_true_of_the_sums(source, show, bipolar):
    network = tcircuit.parse(source) if isinstance(source, str) else source
    display, rows = Display(network, show, bipolar), all_rows(len(network.inputs))
    for unit, sums in zip(network.units, sums_on(display, rows).values(), strict=True):
        level = Fraction(display.level(unit)) if show == "threshold" else 0
        fired = [total > level if display.sign(unit) == ">" else total >= level for total in sums]
        assert fired == network.evaluate(rows, [unit.name])[:, 0].tolist()
    assert ("as it is marked" in display.rule) == isinstance(source, str)
