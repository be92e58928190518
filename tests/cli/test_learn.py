"""`tcircuit learn` and `tcircuit explain` as a student types them."""

import re
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

import tcircuit

TEXTBOOK_XOR = "h1 = [a + b >= 2]; h2 = [a + b >= 1]; y = [h2 - h1 >= 1]"


@pytest.mark.parametrize(
    ("arguments", "status", "weights", "updates", "epochs"),
    [
        (["a and b"], 0, "-2 2 1", 10, 6),
        (["a and b", "--rate", "0.1", "--fire", "ge"], 0, "-3/10 1/5 1/10", 11, 6),
        (["a or b", "--init=-2,-2,0"], 0, "0 1 2", 6, 4),
        (["a or b", "--init", "-2, -2, 0"], 0, "0 1 2", 6, 4),
        (["a xor b"], 1, "1 -1 0", 9, 3),
    ],
)
def test_the_textbooks_answers(cli, arguments, status, weights, updates, epochs):
    result = cli("learn", "--single", "--json", *arguments)
    (unit,) = result.json["units"]
    assert (result.status, result.json["equivalent"], unit["converged"]) == (status, not status, not status)
    assert [unit["bias"], *unit["weights"].values()] == weights.split()
    assert (unit["updates"], unit["epochs"]) == (updates, epochs)
    decimals = ", ".join(f"{float(Fraction(weight)):g}" for weight in weights.split())
    assert f"({decimals})" in cli("learn", "--single", *arguments).out


def test_a_cycle_comes_with_its_witness_and_writes_nothing(cli):
    Path("old.json").write_text("old")
    result = cli("learn", "a xor b", "--single", "-o", "old.json", "-o", "new.json")
    assert result.status == 1
    assert "back at (1, -1, 0)" in result.out
    assert "01 + 10 = 00 + 11" in result.out
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"old.json": "old"}


def test_least_squares_names_the_row_that_it_gets_wrong(cli):
    arguments = "learn", "a and b and c and d", "--single", "--rule", "lms-direct"
    result = cli(*arguments)
    assert result.status == 1
    assert "row 1111 should be true, but its sum is -0.375" in result.out
    assert cli(*arguments, "--json").json["units"][0]["wrong_rows"] == [{"row": "1111", "target": 1, "sum": "-3/8"}]


def test_a_network_is_shown_beside_the_compiled_one_and_saved_in_integers(cli):
    result = cli("learn", "a xor b", "--rate", "0.1", "-o", "xor.json")
    assert "h1 a, b (-1.5, 1, 1) (-0.2, 0.2, 0.1) 10 51 6" in " ".join(result.out.split())
    assert tcircuit.load("xor.json").units[0] == ("h1", {"a": 2, "b": 1}, 3)
    assert cli("verify", "xor.json", "a xor b").status == 0
    assert "(1, 1) >= 2 (2, 1) > 2" in " ".join(cli("learn", "a xor b", "--show", "threshold").out.split())


@pytest.mark.parametrize("rule", ["perceptron", "winnow", "lms", "eg", "lms-direct", "backprop"])
@pytest.mark.parametrize("source", ["a or not b", "1", "a xor b", "p = a and b; q = a"])
def test_every_rule_reports_numbers_that_bear_out_its_verdict(cli, rule, source):
    arguments = ["learn", source, "--single", "--trace", "--rule", rule]
    arguments += [] if rule == "lms-direct" else ["--max-epochs", 40]
    text, data = cli(*arguments), cli(*arguments, "--json")
    assert text.status == data.status == (source == "a xor b")
    assert ("Proved" in text.out) != ("Failed" in text.out) == bool(text.status)
    for unit in data.json["units"]:
        weights = list(map(Fraction, [unit["bias"], *unit["weights"].values()]))
        assert list(map(Fraction, unit["trace"][-1]["weights"])) == weights
        sums = [
            (sum(w for w, bit in zip(weights, "1" + step["row"], strict=True) if bit == "1"), step["target"])
            for step in unit["trace"]
        ]
        assert all((total > 0) == target for total, target in sums) == unit["converged"]


def test_backprop_says_what_it_found_or_where_it_is_wrong(cli):
    lines = cli("learn", "a xor b", "--rule", "backprop").out.splitlines()[3:6]
    jobs = "; ".join(f"{line.split()[0]} = {line.rpartition(')  ')[2]}" for line in lines)
    assert cli("verify", jobs, "a xor b").status == 0
    failure = cli("learn", TEXTBOOK_XOR, "--rule", "backprop", "--max-epochs", 5)
    assert (failure.status, failure.out.count("y, row")) == (1, 2)


def test_long_listings_are_cut(cli):
    chain = "; ".join(f"y{k} = x{k} and x{k + 1}" for k in range(50))
    short, full = (cli("learn", chain, "--shape", "gates", *more).out for more in ([], ["--full"]))
    assert (short.count("(-2, 2, 1)"), full.count("(-2, 2, 1)")) == (0, 50)
    assert "learned 50 units in 500 updates" in short
    assert "enough for 50 of 50 outputs" in cli("explain", chain).out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a and b", "--rate", "0,1"], "rate must be a number"),
        (["a xor b xor c", "--init", "0,1"], "init needs"),
        (["a and b", "--plot", "a.jpg"], ".svg .png .pdf"),
        (["a and b", "--plot", "a.svg", "-o", "./a.svg"], "the same file"),
        (["a xor b", "--rule", "backprop", "--trace"], "follows one unit"),
        ([" or ".join("abcdefghijkl"), "--single", "--products", "9"], "the limit is 1,024"),
    ],
)
def test_bad_usage(cli, arguments, message):
    result = cli("learn", *arguments)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


def test_explain_argues_by_contradiction(cli):
    result = cli("explain", "a xor b")
    assert result.status == 0
    assert "01 + 10 = 00 + 11" in result.out
    assert (
        "true rows gives 2·bias + w(a) + w(b) > 0.\nAdding the false rows gives 2·bias + w(a) + w(b) <= 0."
        in result.out
    )


def test_explain_gives_weights_that_can_be_typed_back(cli):
    typed = cli("explain", "a and (b or not c)").out.splitlines()[3]
    assert typed.strip() == "y = [2*a + b - c >= 2]"
    assert cli("verify", typed, "a and (b or not c)").status == 0
    assert "the bias is -1 for signals of -1 and +1" in cli("explain", "a and b", "--bipolar").out


def test_explain_reads_out_a_network(cli):
    assert "y h2 and not h1 a xor b" in " ".join(cli("explain", TEXTBOOK_XOR).out.split())
    units = cli("explain", TEXTBOOK_XOR, "--json").json["units"]
    assert {unit["name"]: unit["formula"] for unit in units} == {"h1": "a and b", "h2": "a or b", "y": "h2 and not h1"}


def test_explain_wraps_a_long_formula_in_place_of_cutting_it(cli):
    terms = " + ".join(f"{k}*input{k}" for k in range(2, 14))
    table = cli("explain", f"h = [{terms} >= 40]; y = [h + input2 >= 2]").out.partition("\n\ny = ")[0]
    table = table[table.index("unit  ") :]
    assert "13*input13" in table
    assert max(map(len, table.splitlines())) <= 100


def test_homework_loads_nothing_heavy():
    program = (
        "import sys; from tcircuit.cli import main; main(['learn', 'a xor b']); main(['explain', 'a xor b']);"
        "sys.exit(str({'llvmlite', 'highspy', 'matplotlib', 'networkx'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr == "set()\n"


def test_a_trace_has_decimals_where_they_are_exact(cli):
    arguments = ("learn", "a or b", "--single", "--trace", "--init", "-0.3,0.2,-0.1", "--rate")
    assert "1 0 1 -0.4 0 1 (-0.2, 0.2, 0)" in " ".join(cli(*arguments, "0.1").out.split())
    assert "1 0 1 -2/5 0 1 (1/30, 1/5, 7/30)" in " ".join(cli(*arguments, "1/3").out.split())


def test_a_network_of_no_units_says_why_nothing_was_trained(cli):
    assert "Each output is a copy of an input" in cli("learn", "a and (a or b)").out


@pytest.mark.parametrize(("rate", "absent"), [("0.1", r"\d/\d"), ("1/3", r"\d\.\d")])
@pytest.mark.parametrize("more", [["a xor b"], ["a xor b", "--single"], ["a and b", "--single", "--rule", "hebb"]])
def test_one_report_has_one_spelling(cli, rate, absent, more):
    assert not re.search(absent, cli("learn", *more, "--trace", "--rate", rate).out)


@pytest.mark.parametrize("source", ["a and b", "y(t) = a(t) and a(t-1)"])
@pytest.mark.parametrize("single", [False, True])
def test_a_learned_bias_stays_as_it_was_learned(source, single):
    ((bias, weights),) = ((n.bias, n.weights) for n in tcircuit.learn(source, single=single).network.numbers.values())
    assert (bias, *weights.values()) == (-2, 2, 1)


def test_explain_keeps_typed_weights_but_its_json_has_integers(cli):
    typed = "y = [0.3*a + 0.2*b + 0.2*c + 0.1*d + 0.1*e - 0.45 > 0]"
    assert "[0.3*a + 0.2*b + 0.2*c + 0.1*d + 0.1*e > 0.45]" in cli("explain", typed).out
    assert cli("explain", typed, "--json").json["units"][0]["formula"] == "[3*a + 2*b + 2*c + d + e >= 5]"


def test_rules_are_compared_each_with_its_own_options(cli):
    arguments = "learn", "a and b", "--single", "--json"
    both = cli(*arguments, "--rule", "perceptron", "--rule", "winnow", "--rate", "0.5", "--alpha", "2").json["results"]
    alone = cli(*arguments, "--rate", "0.5"), cli(*arguments, "--rule", "winnow", "--alpha", "2")
    assert [result["units"] for result in both] == [result.json["units"] for result in alone]
    assert cli(*arguments, "--rule", "perceptron", "--rule", "hebb").status == 1
    assert "takes one --rule" in cli(*arguments, "--rule", "lms", "--rule", "eg", "-o", "a.json").err
    assert "alpha is for" in cli(*arguments, "--rule", "lms", "--rule", "hebb", "--alpha", "2").err
