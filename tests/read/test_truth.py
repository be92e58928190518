import random

import pytest
from reading import assert_refused, columns, read


@pytest.mark.parametrize("count", [0, 1, 4, 11])
def test_the_last_character_is_row_0_and_input_0_is_its_lowest_bit(count):
    bits = "".join(random.Random(count).choices("01", k=1 << count))
    expected = "".join(bits[-1 - int(f"{row:0{count}b}"[::-1], 2)] for row in range(1 << count))
    assert columns(read("truth", f"{bits}\n\n {bits} ")) == {"y0": expected, "y1": expected}


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("1000\n10\n", 2, "the first has 4"),
        ("100\n", 1, "not a power of two"),
        ("1-00\n", 1, "'-' cannot be"),
        ("1_00\n", 1, "'_' cannot be"),
        ("\n", None, "no outputs"),
    ],
)
def test_refusals(text, line, cause):
    assert_refused("truth", text, line, cause)
