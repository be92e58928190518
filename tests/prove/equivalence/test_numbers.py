"""Widening the results of a function on integers neither loses an output nor moves one."""

import pytest

import tcircuit


@pytest.mark.parametrize("other", ["y = not a[0]; y[0] = a[0]; y[1] = a[1]", "y[0] = 0; y[1] = 0; y = a[0]"])
def test_a_widened_bit_hides_no_other_output(other):
    with pytest.raises(tcircuit.InputError, match="cannot be compared by value"):
        tcircuit.verify(lambda a: {"y": a}, other, widths=2)


def test_a_word_pairs_with_loose_bits_by_position():
    assert tcircuit.verify(lambda a: {"y": a}, "y = a[0]; z = a[1]", widths=2, by_position=True)
    assert not tcircuit.verify(lambda a: {"y": a}, "y = a[1]; z = a[0]", widths=2, by_position=True)
