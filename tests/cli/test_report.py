import json
from pathlib import Path

import pytest

from tcircuit.cli.console import width

ADDER = Path(__file__).parents[2] / "examples/adder.blif"
LONG = "the_first_very_long_input_name xor the_second_very_long_input_name xor 第三个很长的输入的名字"
TYPED = "h = [0.4p + 0.4q - 0.7 > 0]; y = [p + q - 2h >= 1]"


@pytest.mark.parametrize("cells", [60, 80, 120])
@pytest.mark.parametrize(
    "arguments",
    [("compile", ADDER), ("compile", LONG), ("table", LONG), ("compile", "z(t) = p(t-1) xor p(t-2)", "--unit-delay")],
)
def test_reports_fit_the_terminal(cli, monkeypatch, cells, arguments):
    monkeypatch.setenv("COLUMNS", str(cells))
    out = cli(*arguments, *["--effort", "fast"] * (arguments[0] == "compile")).out
    assert 0 < max(map(width, out.splitlines())) <= cells
    assert "..." not in out


def test_json_is_never_wrapped(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    assert cli("table", LONG, "--json").out.count("\n") == 1


def test_computes_does_not_repeat_the_weights(cli):
    out = cli("compile", "[3a + 2b + 2c + d + e >= 5]").out
    assert out.split("\n")[0].split() == ["unit", "layer", "weights", "bias"]


def test_registers_are_grouped_by_their_initial_values(cli):
    out = cli("compile", "init a = 1; y(t) = a(t-1) and b(t-1) and c(t-1)").out
    assert '0          "b(t-1)" <- b  "c(t-1)" <- c\n1          "a(t-1)" <- a\n' in out


def test_sums(cli):
    assert cli("table", TYPED, "--sums").out.splitlines()[-6::4] == [
        "p q | sum(h) sum(y) | h | y",
        "1 1 |    0.1     -1 | 1 | 0",
    ]
    assert cli("table", TYPED, "--sums", "--json").json["sums"]["h"] == ["-0.7", "-0.3", "-0.3", "0.1"]
    assert cli("table", TYPED, "--sums", "--show", "threshold", "--json").json["sums"]["y"] == ["0", "1", "1", "0"]
    assert "1 1 |    0.5 | 1\n" in cli("compile", "a and b", "--sums").out
    assert "use tcircuit compile --sums" in cli("table", "a and b", "--sums").err
    assert "leave out --sums" in cli("table", f"[{'+'.join(f'x{k}' for k in range(22))} > 3]", "--sums", "--full").err
    cli("export", TYPED, "--sums", "-o", "t.md")
    assert Path("t.md").read_text().splitlines()[-1].replace(" ", "") == "|1|1|0.1|-1|1|0|"


def test_compile_draws_a_unit_that_it_keeps_as_it_was_typed(cli):
    cli("compile", "[0.3p + 0.5q - 0.7 > 0]", "-o", "n.dot", "-o", "n.expr")
    assert "bias −0.7" in Path("n.dot").read_text(encoding="utf-8")
    assert "[p + q >= 2]" in Path("n.expr").read_text()
    assert "built anew" in cli("compile", "[0.3p + 0.5q - 0.7 > 0]", "--max-weight", 1, "-o", "n.dot").out
    assert "bias −1.5" in Path("n.dot").read_text(encoding="utf-8")


@pytest.mark.parametrize(("signals", "first"), [("0, 1", "-0.7"), ("-1, +1", "-1.5")])
def test_one_compile_gives_one_set_of_sums(cli, signals, first):
    source = f"signals {signals}; [0.4p + 0.4q - 0.7 > 0]"
    integers, own, table, *_ = cli("compile", source, "--sums", "-o", "t.md").out.split("\n\n")
    assert "p +1  q +1" in integers and "p +0.4  q +0.4  -0.7" in own
    printed, written = (text.replace("|", " ").splitlines() for text in (table, Path("t.md").read_text()))
    assert printed[1].split()[2] == first
    assert [line.split() for line in printed[1:5]] == [line.split() for line in written[2:]]
    assert cli("compile", source, "--json", "-o", "n.json").json["network"] == json.loads(Path("n.json").read_text())


def test_sums_come_with_the_numbers_that_make_them(cli):
    lines = cli("table", "[0.5a - 1.5b <= -1]", "--sums", "--show", "threshold").out.splitlines()
    assert lines[1].split()[-5:] == ["a", "-0.5", "b", "+1.5", "1"]
    assert lines[6] == "0 1 |    1.5 | 1"


def test_sums_that_compile_leaves_out_are_not_passed_over(cli):
    assert "use tcircuit table --sums" in cli("compile", "a & b & c & d & e & f & g", "--sums").out


def test_typed_units_keep_their_written_order(cli):
    assert cli("table", "y = [h2 - h1 > 0]; h1 = [a + b > 1]; h2 = [a + b > 0]").out.startswith("a b | h1 h2 | y")
