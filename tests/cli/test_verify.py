"""What `verify` says that it compared, and how it shows a difference."""

from pathlib import Path

import pytest

import tcircuit
from tcircuit.model.buses import Port
from tcircuit.model.network import Network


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


def test_buses_are_shown_as_numbers():
    def with_fault(a, b):
        return tcircuit.where((a == 200) & (b == 100), 255, (a + b) & 255)

    verdict = tcircuit.verify(with_fault, lambda a, b: (a + b) & 255, widths=8)
    assert str(verdict) == "Not equivalent. On a=200 b=100: y is 255 in the first and 44 in the second."
    assert (verdict.counterexample_words, verdict.difference_words) == ({"a": 200, "b": 100}, {"y": (255, 44)})
    assert (verdict.counterexample["a[3]"], len(verdict.counterexample)) == (1, 16)
    assert list(verdict.differences) == [f"y[{k}]" for k in (0, 1, 4, 6, 7)]


def save_copier(name, port, blind=False, delay=False):
    """`y` is `a`, or `a` of the step before. A blind one has its top bit wrong where all of `a` is 1."""
    bits, result = port.bits, port._replace(name="y", direction="output")
    units = [("all", dict.fromkeys(bits, 1), len(bits) + (not blind)), ("top", {bits[-1]: 1, "all": -1}, 1)]
    sources = [*bits[:-1], "top"]
    registers = [(f"r{k}", source, 0) for k, source in enumerate(sources)] * delay
    outputs = zip(result.bits, [name for name, _, _ in registers] or sources, strict=True)
    Network(bits, units, outputs, ports=[port, result], registers=registers).save(name)


@pytest.mark.parametrize("delay", [False, True])
@pytest.mark.parametrize(
    ("ports", "given", "results"),
    [
        ([((3, 0), False), ((3, 0), False)], "15", (7, 15)),
        ([((0, 3), True), ((3, 0), True)], "-1", (7, -1)),
        ([((3, 0), False), ((3, 0), True)], "15", (7, -1)),
    ],
)
def test_numbers_can_be_pasted_into_run(cli, ports, given, results, delay):
    for name, port in zip("ab", ports, strict=True):
        save_copier(f"{name}.json", Port("a", "input", *port), name == "a", delay)
    out = cli("verify", "a.json", "b.json", "--bipolar").out
    (values,) = (word.rstrip(":") for word in out.split() if "=" in word)
    assert values.split(",")[0] == f"a={given}"
    assert out.endswith("  y is {} in the first and {} in the second\n".format(*results))
    assert tuple(int(cli("run", f"{name}.json", values).out.split()[-1]) for name in "ab") == results
    answer = cli("verify", "a.json", "b.json", "--json").json
    assert (answer["difference_words"], len(answer["counterexample"])) == ({"y": list(results)}, 4)
    assert "a[0]=1" in cli("verify", "a.json", "b.json", "--full").out


def test_a_wide_number_is_in_hex(cli):
    for name in "ab":
        save_copier(f"{name}.json", Port("a", "input", (71, 0)), name == "a")
    assert f"on a=0x{'f' * 18}:" in cli("verify", "a.json", "b.json").out


def test_bits_stay_where_a_number_would_mislead(cli):
    save_copier("down.json", Port("a", "input", (0, 1)), blind=True)
    assert "a[1]=1 a[0]=1:\n  y[0] is" in cli("verify", "down.json", "y[0] = a[0]; y[1] = a[1]").out
    Path("open.pla").write_text(".i 2\n.o 2\n.ilb a[0] a[1]\n.ob y[0] y[1]\n11 1-\n")
    assert "a=3:\n  y[0] is 1" in cli("verify", "open.pla", "y[0] = a[0] and not a[0]; y[1] = a[1] and not a[1]").out


def test_a_cut_network_remembers_its_initial_values_wherever_its_inputs_stand(cli):
    cli("compile", "init q = 1; q(t) = q(t-1) xor a(t)", "-o", "n.json")
    for initial, status in ((1, 0), (0, 1)):
        source = f"init q = {initial}; q(t) = q(t-1) xor a(t)"
        assert cli("verify", source, "n.json", "--cut-latches").status == status
    assert "starts at 0 in the first" in cli("verify", source, "n.json", "--cut-latches").out
