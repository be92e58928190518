"""What is claimed when no network is within the limits."""

import pytest

import tcircuit
from tcircuit.errors import LimitError

AND_OF_FIVE = "a and b and c and d and e"
CHAIN = "a or (b and (c or (d and e)))"  # one unit, with weights 5, 3, 2, 1, 1


@pytest.mark.parametrize(
    ("formula", "options", "reason"),
    [
        ("a xor b", {"max_depth": 1}, "no single unit computes y, whatever its weights"),
        (f"p = {CHAIN}; q = a xor b", {"max_depth": 1, "max_weight": 4}, "computes q, whatever its weights"),
        (CHAIN, {"max_depth": 1, "max_weight": 4}, "no single unit with weights of up to 4 computes y"),
        (AND_OF_FIVE, {"shape": "two-level", "max_fanin": 2}, "and in two levels an output can reach only 4"),
        (AND_OF_FIVE, {"shape": "two-level", "max_fanin": 2, "max_depth": 3}, "and in two levels an output"),
        (AND_OF_FIVE, {"shape": "two-level", "max_fanin": 2, "max_depth": 2}, "and an output can reach only 4"),
        (AND_OF_FIVE, {"shape": "two-level", "max_fanin": 1}, "and an output can reach only 1"),
    ],
)
def test_the_reason_names_what_it_rests_on(formula, options, reason):
    with pytest.raises(LimitError, match=f"cannot be met: .*{reason}") as error:
        tcircuit.compile(formula, **options)
    assert error.value.impossible


def test_the_weight_that_was_lacking_is_enough():
    assert tcircuit.compile(CHAIN, max_depth=1, max_weight=5).size.units == 1


@pytest.mark.parametrize("limit", ["max_weight", "max_fanin", "max_depth"])
@pytest.mark.parametrize("shape", ["two-level", "compact"])
@pytest.mark.parametrize("formula", ["a xor b", CHAIN, "(a and b) xor (c or d) xor e"])
def test_a_limit_too_large_for_a_float_changes_nothing(formula, shape, limit):
    network = tcircuit.compile(formula, shape=shape, effort="fast", **{limit: 10**400})
    assert network.size.units == tcircuit.compile(formula, shape=shape, effort="fast").size.units
