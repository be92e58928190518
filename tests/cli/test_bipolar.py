"""Under --bipolar, what is printed can be typed back, and every comparison is in the signals of the sums beside it."""

import re
from itertools import product
from pathlib import Path

import pytest

WIDE = "[3*a + 2*b + 2*c + d + e >= 5]"  # too long in words, so reports show the comparison
WIDE_BIPOLAR = "[3*a + 2*b + 2*c + d + e >= 1]"
WIDE_IN_WORDS = "(a & (b | c | d & e)) | (b & c & (d | e))"


def is_same(cli, source, typed, *options):
    return cli("verify", source, typed, "--json", *options).json["equivalent"]


@pytest.mark.parametrize("sign", [">", ">=", "<", "<="])
@pytest.mark.parametrize("bound", [-2, -1.5, -1, 0, 0.5, 1])
def test_typed_units_read_minus_one_and_one(cli, sign, bound):
    test = {">": float.__gt__, ">=": float.__ge__, "<": float.__lt__, "<=": float.__le__}[sign]
    table = "".join(str(int(test(p - 0.5 * q, bound))) for p, q in product((-1, 1), repeat=2))
    for text in (f"[p - 0.5q {sign} {bound}]", f"[p - 0.5q {sign} {bound}] and 1"):
        assert cli("table", text, "--bipolar", "--json").json["outputs"] == {"y": table}


@pytest.mark.parametrize(("show", "ending"), [("bias", "+ {} > 0"), ("threshold", ">= {}")])
@pytest.mark.parametrize("source", ["a xor b", "a nand b", "a or b or c", WIDE_IN_WORDS])
def test_the_units_of_compile_can_be_typed_back(cli, source, show, ending):
    lines = cli("compile", source, "--bipolar", "--show", show).out.split("\n\n")[1].splitlines()[1:-1]
    by_numbers, by_meaning = [], []
    for line in lines:
        name, _, meaning, *_, number = re.split("  +", line)
        total = " ".join(f"{weight}*{source}" for source, weight in re.findall(r"(\w+) ([-+]\d+)(?=  )", line))
        by_numbers.append(f"{name} = [{total} {ending.format(number)}]")
        by_meaning.append(by_numbers[-1] if source == WIDE_IN_WORDS else f"{name} = {meaning}")  # it has no words
    assert is_same(cli, source, ";".join(by_numbers), "--bipolar")
    assert is_same(cli, source, ";".join(by_meaning), "--bipolar")


def test_explain_shows_a_bipolar_unit(cli):
    out = cli("explain", WIDE_IN_WORDS, "--bipolar").out
    assert f"y = {WIDE_BIPOLAR}" in out
    assert "the bias is 0 for signals of -1 and +1" in out
    assert "y is always -1" in cli("explain", "a and not a", "--bipolar").out


def test_explain_shows_a_bipolar_network(cli):
    out = cli("explain", f"h = {WIDE_BIPOLAR}; y = [h > 0]", "--bipolar").out
    assert re.findall(r"\[.*?\]", out) == [WIDE_BIPOLAR] * 4


def test_the_witness_is_argued_in_bipolar_signals(cli):
    out = cli("explain", "a xor b", "--bipolar").out
    assert "(-1, +1) + (+1, -1) = (-1, -1) + (+1, +1)" in out
    assert re.search(r"\(-1, \+1\) is true, so +bias - w\(a\) \+ w\(b\) +> 0", out)
    assert "Adding the false rows gives 2·bias <= 0." in out


def test_the_reading_is_in_the_signals_of_the_report(cli):
    assert cli("table", "[p + q + 1 > 0] and r", "--bipolar").out.startswith("y = [p + q > -1] and r\n")
    assert cli("table", "signals 0, 1; [p + q >= 1] and r", "--bipolar").out.startswith("y = [p + q >= 0] and r\n")
    assert cli("table", "signals -1, +1; [p + q >= 0] and r").out.startswith("y = [p + q >= 1] and r\n")


@pytest.mark.parametrize(("options", "unit"), [((), WIDE), (("--bipolar",), WIDE_BIPOLAR)])
def test_a_written_file_means_one_thing_however_it_is_read(cli, options, unit):
    cli("compile", WIDE_IN_WORDS, "-o", "n.expr", "-o", "n.dot", "--show", "threshold", *options)
    assert f"y = {unit}" in Path("n.expr").read_text()
    assert f">threshold {unit[-2]}<" in Path("n.dot").read_text(encoding="utf-8")
    assert is_same(cli, WIDE_IN_WORDS, "n.expr")
    assert is_same(cli, WIDE_IN_WORDS, "n.expr", "--bipolar")


def test_a_saved_file_that_does_not_state_its_signals_gets_a_note(cli):
    Path("old.expr").write_text("input p, q\noutput y\ny = [p + q >= 1]\n")
    assert "add the line `signals 0, 1`" in cli("table", "old.expr", "--bipolar").err
    assert cli("table", "old.expr").err == ""
    Path("old.expr").write_text("input p, q\noutput y\nsignals 0, 1\ny = [p + q >= 1]\n")
    assert cli("table", "old.expr", "--bipolar").err == ""
