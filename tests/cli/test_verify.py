"""What `verify` says that it compared, and how it shows a difference."""

from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("first", "second", "lines"),
    [
        (
            "f(a, b) = m(1, 2) + d(3)",
            "a or b",
            ["Proved on 3 of the 4 rows.", "only the first leaves 'f' open."],
        ),
        (
            "f(a, b) = m(1) + d(2, 3)",
            "f(a, b) = m(1) + d(0, 3)",
            [
                "Proved on 1 of the 4 rows.",
                "only the first leaves 'f' open; only the second leaves 'f' open; both leave 'f' open.",
            ],
        ),
        (
            "f = a; g = b",
            "f(a, b) = m(2, 3); g(a, b) = m(1) + d(2, 3)",
            ["Proved on 2 to 4 of the 4 rows, depending on the output.", "only the second leaves 'g' open."],
        ),
    ],
)
def test_open_rows_are_named(cli, first, second, lines):
    proof, rows = lines
    expected = f"Equivalent where both are specified. {proof}\nNot compared: rows on which {rows}\n"
    assert cli("verify", first, second)[:2] == (0, expected)


def test_open_rows_in_json(cli):
    verdict = cli("verify", "f(a, b) = m(1, 2) + d(3)", "a or b", "--json").json
    assert (verdict["equivalent"], verdict["left_open"]) == (True, {"first": ["f"]})


def test_nothing_compared_is_undecided(cli):
    Path("open.pla").write_text(".i 2\n.o 2\n.ilb a b\n.ob y z\n11 1-\n0- 0-\n10 0-\n")
    assert cli("compile", "open.pla", "-o", "open.json").status == 0
    reason = "no row of 'z' was compared, as the first side leaves every row open; the other outputs agree"
    assert cli("verify", "open.pla", "open.json")[:2] == (3, f"Undecided: {reason}.\n")
    assert cli("verify", "open.pla", "open.json", "--json").json == {"equivalent": None, "reason": reason}
    assert cli("verify", "open.pla", "y = a or b; z = a").status == 1


def test_a_bipolar_counterexample(cli):
    lines = cli("verify", "a and not b", "a and b and not a", "--bipolar").out.splitlines()
    assert lines == ["Not equivalent. They differ on a=+1 b=-1:", "  y is +1 in the first and -1 in the second"]


def test_a_long_bipolar_counterexample(cli):
    rest = " or ".join(f"x{k}" for k in range(70))
    assert "on p=+1 with every other input -1:" in cli("verify", f"p or {rest}", rest, "--bipolar").out


@pytest.mark.parametrize(
    ("first", "second", "steps"),
    [
        ("y(t) = p(t-1) and q", "y(t) = p(t-1) and q and not p(t-2)", 3),
        ("y(t) = not y(t-1)", "y(t) = not y(t-2)", 2),
        ("y(t) = p(t-20)", "y = p and not p", 21),
    ],
)
def test_a_sequence_can_be_pasted_into_run(cli, first, second, steps):
    status, out, _ = cli("verify", first, second)
    heading, values, difference = out.splitlines()
    assert (status, heading) == (1, f"Not equivalent. They differ at the end of a shortest sequence, of {steps} steps:")
    runs = [cli("run", side, *values.split(), "--json").json["rows"] for side in (first, second)]
    a, b = (rows[-1]["outputs"][0] for rows in runs)
    assert (len(runs[0]), difference) == (steps, f"  y is {a} in the first and {b} in the second")
    answer = cli("verify", first, second, "--json").json
    assert (answer["equivalent"], answer["steps"], answer["shortest"]) == (False, steps, True)
    assert list(answer["counterexample"].values()) == [*map(list, zip(*(r["inputs"] for r in runs[0]), strict=True))]


@pytest.mark.parametrize("options", [[], ["--cut-latches"]])
def test_another_edge_or_initial_value_is_not_equivalent(cli, options):
    for name, latch in {"a": "re clk 0", "b": "fe clk 0", "c": "re clk 1"}.items():
        Path(f"{name}.blif").write_text(f".model m\n.inputs clk d\n.outputs q\n.latch d q {latch}\n.end\n")
    assert [cli("verify", "a.blif", f"{name}.blif", *options).status for name in "abc"] == [0, 1, 1]
    assert "the falling edge of 'clk'" in cli("verify", "a.blif", "b.blif", *options).out
