"""Each unit's sum on rows of inputs, in the numbers that are shown."""

from fractions import Fraction
from math import lcm

import numpy as np
from numpy.typing import NDArray

from tcircuit.errors import InputError
from tcircuit.model.numbers import Exact
from tcircuit.units.display import Display

MOST_SUMS, MOST_TERMS = 1 << 20, 1 << 25


def check_size(display: Display, rows: int) -> None:
    if rows * len(display.network.units) > MOST_SUMS or rows * display.network.size.wires > MOST_TERMS:
        raise InputError(f"a table may have {MOST_SUMS:,} sums of {MOST_TERMS:,} terms in all; leave out --sums")


def sums_on(display: Display, rows: NDArray[np.int8]) -> dict[str, list[Exact]]:
    """By unit, what its firing rule compares: the weighted sum and, if biases are shown, the bias."""
    network, sums = display.network, dict[str, list[Exact]]()
    values = network.evaluate(rows, list(network.layers))
    signals = dict(zip(network.layers, (2 * values - 1 if display.bipolar else values).T, strict=True))
    for unit in network.units:
        weights, bias, *_ = display.numbers(unit)
        bias *= display.show == "bias"
        scale = lcm(bias.denominator, *(weight.denominator for weight in weights.values()))
        totals = np.full(len(rows), int(bias * scale), object)  # Python's integers, which cannot overflow
        for source, weight in weights.items():
            totals += signals[source].astype(object) * int(weight * scale)
        exact = {total: Fraction(total, scale) for total in set(totals)}
        sums[unit.name] = [exact[total] for total in totals]
    return sums


def sum_columns(display: Display, rows: NDArray[np.int8]) -> dict[str, list[str]]:
    """The same as text, by heading."""
    columns = {}
    for name, sums in sums_on(display, rows).items():
        texts = {total: display.spell(total) for total in set(sums)}
        columns[f"sum({name})"] = [texts[total] for total in sums]
    return columns


def sums_in_words(display: Display) -> str:
    """How to read those columns."""
    total, level = ("bias + weighted sum", "0") if display.show == "bias" else ("its weighted sum", "its threshold")
    rule = f"{min(display.signs, default='>')} {level}"
    if len(display.signs) > 1:
        loose = ", ".join(unit.name for unit in display.network.units if display.sign(unit) == ">=")
        rule = f"> {level}, or for {loose} >= {level}"
    rounded = " Sums are rounded." * (display.spelling == "rounded")
    return f"A unit's sum is {total}, and it fires when that is {rule}.{rounded}"
