"""compile, table, run, verify and export, as a user types them."""

import io
import json
from decimal import Decimal
from pathlib import Path

import pytest
from networks import CORNERS, ODD_NAMES, XOR, named

from tcircuit import Network
from tcircuit.errors import UndecidedError

FULL_ADDER = "s = a xor b xor c; carry = maj(a, b, c)"
TYPED_XOR = "h = [a + b >= 2]; y = [a + b - 2h >= 1]"
TWO_BIT_ADDER = "s[0] = a[0] ^ b[0]; c = a[0] & b[0]; s[1] = a[1] ^ b[1] ^ c; s[2] = maj(a[1], b[1], c)"
TEXTBOOK = """\
y = a xor b

unit  layer  computes       weights       bias
h1    1      a and b        a +1   b +1   -1.5
h2    1      a or b         a +1   b +1   -0.5
y     2      h2 and not h1  h1 -1  h2 +1  -0.5
A unit fires when bias + weighted sum > 0.

a b | h1 h2 | y
0 0 |  0  0 | 0
0 1 |  0  1 | 1
1 0 |  0  1 | 1
1 1 |  1  1 | 0

2 inputs, 1 output, 6 wires; largest fan-in 2, largest weight 1; cost 10.
3 units, depth 2: the fewest in the two-level shape. Proved on all 4 rows.
"""


def wide(operator, count):
    return f" {operator} ".join(f"x{k}" for k in range(count))


def give_input(monkeypatch, text):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))


def test_xor_is_the_textbook_network(cli):
    assert cli("compile", "a xor b") == (0, TEXTBOOK, "")


def test_the_fewest_is_claimed_only_when_proved(cli):
    assert cli("compile", "not not (a xor b)", "--shape", "gates").out.endswith(
        "5 units, depth 4, in the gates shape. Proved on all 4 rows.\n"
    )


def test_the_fewest_names_its_conditions(cli):
    assert "the fewest in the two-level shape within the limits." in cli("compile", "a or b", "--max-fanin", "2").out
    assert "the fewest in the two-level shape." in cli("compile", "a or b", "--max-weight", "none").out


def test_a_wide_unit_is_cut_short(cli):
    assert "and 18 more" in cli("compile", wide("or", 30), "--shape", "gates").out
    assert "x29 +1" in cli("compile", wide("or", 30), "--shape", "gates", "--full").out


def test_thresholds_and_bipolar_signals(cli):
    out = cli("compile", "a and b", "--show", "threshold").out
    assert "y     1      a and b   a +1  b +1  2\nA unit fires when weighted sum >= threshold." in out
    out = cli("compile", "a and b", "--bipolar").out
    assert "a +1  b +1  -1\n" in out
    assert " a  b |  y\n-1 -1 | -1\n-1 +1 | -1\n+1 -1 | -1\n+1 +1 | +1\n" in out


def test_compile_as_json(cli):
    report = cli("compile", "a xor b", "--json", "-o", "xor.json").json
    assert report["network"] == json.loads(Path("xor.json").read_text())
    figures = {"units": 3, "depth": 2, "wires": 6, "max_weight": 1, "proved": True, "files": ["xor.json"]}
    assert figures.items() <= report.items()


def test_a_long_report_is_a_summary_unless_it_is_asked_for_in_full(cli):
    command = "compile", wide("xor", 16), "--shape", "gates"
    assert len(cli(*command).out.splitlines()) < 8
    assert "network" not in cli(*command, "--json").json
    assert len(cli(*command, "--full").out.splitlines()) > 45 + 2**16
    assert len(cli(*command, "--json", "--full").json["network"]["units"]) == 45


@pytest.mark.parametrize("formula", ["1", "0", "a", "not a", "p = a; q = a; r = 1"])
def test_constants_and_wires_go_through_every_command(cli, formula):
    assert cli("compile", formula, "-o", "n.json").status == 0
    assert cli("verify", formula, "n.json").status == 0
    assert cli("table", "n.json", "--json").json["outputs"] == cli("table", formula, "--json").json["outputs"]
    assert cli("table", "n.json").status == cli("table", formula).status == 0
    assert cli("run", "n.json", *["a=1"] * ("a" in formula)).out == cli("run", formula, *["a=1"] * ("a" in formula)).out


def test_a_limit_that_cannot_be_met_is_status_1_and_writes_nothing(cli):
    Path("old.json").write_text("kept")
    result = cli("compile", "a xor b", "--max-depth", "1", "-o", "old.json", "--json")
    assert (result.status, result.json["error"]["kind"]) == (1, "LimitError")
    assert Path("old.json").read_text() == "kept"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a xor b"], "begin with a command"),
        (["compile"], "required: SOURCE"),
        (["compile", "a", "xor", "b"], "put a formula in quotes"),
        (["compile", "a or b)"], "column 7"),
        (["compile", "missing.blif"], "missing.blif: cannot read the file"),
        (["compile", "a", "--max-fanin", "0"], "at least 1"),
        (["compile", "a", "--shape", "round"], "invalid choice"),
        (["compile", "a", "--max_fanin", "3"], "unrecognized arguments: --max_fanin"),
        (["compile", "a", "-o", "a.json", "-o", "a.xyz"], "cannot write .xyz files"),
        (["compile", "a", "-o", "no/a.json"], "there is no folder no"),
        (["compile", "a", "--to", "svg"], "--to goes with --out-dir"),
        (["export", "a xor b", "-o", "a.json"], "use tcircuit compile"),
        (["export", TYPED_XOR], "required: -o"),
        (["table", wide("or", 25), "--full"], "may have 24 inputs"),
        (["run", "a or b", "a=1"], "no value is given for 'b'"),
        (["run", "a or b", "a=1", "b=2"], "'b' must be 0 or 1"),
        (["run", "a or b", "a=1", "b=0", "c=1"], "there is no input 'c'"),
        (["run", "a or b", "a=1", "b=0", "a=0"], "two values are given for 'a'"),
        (["run", "a or b", "1", "0"], "expected NAME=VALUE"),
        (["run", TWO_BIT_ADDER, "a=4", "b=0"], "a number of 2 bits"),
        (["run", TWO_BIT_ADDER, "a=01", "b=0"], "a number of 2 bits"),
        (["run", "a", "a=1", "--rows", "r.csv"], "not both"),
        (["verify", "a"], "required: SOURCE"),
        (["verify", "-", "-"], "only one of the two"),
        (["verify", FULL_ADDER, "p = a; q = b"], "the outputs do not match"),
    ],
)
def test_bad_usage_is_status_2_with_its_cause(cli, arguments, cause):
    result = cli(*arguments)
    assert (result.status, result.out) == (2, "")
    assert result.err.startswith("tcircuit: error: ")
    assert cause in result.err
    assert not list(Path().iterdir())
    assert cli(*arguments, "--json").json["error"]["status"] == 2


@pytest.mark.parametrize("command", ["compile", "table", "run", "verify", "explain", "learn", "export"])
def test_help(cli, command):
    assert command in cli("--help").out
    result = cli(command, "--help")
    assert (result.status, result.out.split()[:3]) == (0, ["usage:", "tcircuit", command])


@pytest.mark.parametrize("command", ["compile", "export"])
@pytest.mark.parametrize("target", ["xor.json", "./xor.json", "link.json", "hard.json"])
def test_an_output_never_overwrites_the_input(cli, command, target):
    XOR.save("xor.json")
    Path("link.json").symlink_to("xor.json")
    Path("hard.json").hardlink_to("xor.json")
    result = cli(command, "xor.json", "-o", target)
    assert (result.status, "would be overwritten" in result.err) == (2, True)


def test_export_keeps_the_wiring_and_compile_rebuilds_it(cli):
    assert cli("export", TYPED_XOR, "-o", "typed.json").out == "2 units, depth 2, cost 9.\nWrote typed.json.\n"
    assert cli("table", "typed.json", "--json").json["hidden"] == {"h": "0001"}
    assert cli("compile", "typed.json", "--json").json["units"] == 3


def test_tables(cli):
    assert cli("table", "f(a, b) = m(1) + d(2)").out.endswith("a b | f\n0 0 | 0\n0 1 | 1\n1 0 | -\n1 1 | 0\n")
    assert cli("table", TYPED_XOR).out == "a b | h | y\n0 0 | 0 | 0\n0 1 | 0 | 1\n1 0 | 0 | 1\n1 1 | 1 | 0\n"
    assert cli("table", FULL_ADDER, "--json").json == {
        "inputs": ["a", "b", "c"],
        "outputs": {"s": "01101001", "carry": "00010111"},
    }


def test_columns_line_up_under_wide_characters(cli):
    assert "进位 b | y\n   0 0 | 0\n" in cli("table", "进位 and b", "--inputs", "进位,b").out


def test_a_long_table_is_cut_and_says_so(cli):
    assert cli("table", wide("or", 9)).out.endswith("... the first 16 of 512 rows. Add --full for all of them.\n")
    assert cli("table", wide("or", 9), "--full").out.count("| 1") == 511
    assert cli("table", wide("or", 200)).out.count("| 1") == 15
    assert cli("table", wide("and", 17), "--json").json["outputs"]["y"] == "0" * (2**17 - 1) + "1"


@pytest.mark.parametrize(
    "values", [["a=1", "b=0"], ["b=F", "a=true"], ["a=1,b=0"], ["a=1,", "b=0"], ["a", "=", "1", "b=-1"], ["a=1 b=0"]]
)
def test_run_takes_values_as_people_type_them(cli, values):
    assert cli("run", "a and not b", *values) == (0, "y = 1\n", "")


def test_run_shows_hidden_units_and_dont_cares(cli):
    assert cli("run", TYPED_XOR, "a=1", "b=1", "--full").out == "h = 1\ny = 0\n"
    assert cli("run", "f(a, b) = m(1) + d(2)", "a=1", "b=0", "--json").json["outputs"] == {"f": None}


def test_run_takes_a_bus_as_a_number(cli):
    assert cli("run", TWO_BIT_ADDER, "a=3", "b=0b10").out == "s = 5\n"
    assert cli("run", TWO_BIT_ADDER, "a[0]=1", "a[1]=1", "b[0]=0", "b[1]=1").out == "s[0] = 1\ns[1] = 0\ns[2] = 1\n"


def test_run_takes_numbers_as_engineers_write_them(cli):
    assert cli("run", TWO_BIT_ADDER, "a=-2", "b=2'h3").out == "s = 5\n"
    assert cli("run", TWO_BIT_ADDER, "a=1'sb1", "b=1'b1").out == "s = 4\n"
    assert "'b' takes a number of 2 bits" in cli("run", TWO_BIT_ADDER, "a=0", "b=1'd3").err
    assert cli("run", TWO_BIT_ADDER, "a=-3", "b=0").status == 2
    assert "no value is given for 'b'; write b=0" in cli("run", TWO_BIT_ADDER, "a=1").err
    assert "the inputs are 'a', 'b'\n" in cli("run", TWO_BIT_ADDER, "c=1").err


@pytest.mark.parametrize(
    ("arguments", "cure"),
    [
        (["compile", "a", "--max-fan-in", "2"], "did you mean --max-fanin?"),
        (["learn", "a", "--epochs=2"], "did you mean --max-epochs?"),
        (["explain", "a", "xor", "b"], "put a formula in quotes"),
        (["table", "a", "-o", "t.csv"], "compile, learn and export write files"),
        (["explain", "step(a + b - 1.5)"], "write a unit in square brackets"),
        (["compile", "table.xlsx"], "save the sheet as CSV"),
        (["verify", "a", "network.onnx"], "writes .onnx files but does not read them"),
    ],
)
def test_a_slip_gets_its_cure(cli, arguments, cure):
    for name in "table.xlsx", "network.onnx":
        Path(name).write_bytes(b"\0")
    result = cli(*arguments)
    assert (result.status, cure in result.err) == (2, True), result.err


def test_help_is_a_command_too(cli):
    assert (cli("help"), cli("help", "run")) == (cli("--help"), cli("run", "--help"))


def test_run_on_rows_matches_columns_by_name(cli):
    Path("rows.csv").write_bytes(b"\xef\xbb\xbfc;note;b;a\r\nTRUE;first;TRUE;FALSE\r\n\r\nFALSE;;FALSE;TRUE\r\n")
    assert cli("run", FULL_ADDER, "--rows", "rows.csv").out == "a,b,c,s,carry\n0,1,1,0,1\n1,0,0,1,0\n"
    assert cli("run", FULL_ADDER, "--rows", "rows.csv", "--json").json["rows"][0] == {
        "inputs": [0, 1, 1],
        "outputs": [0, 1],
    }


def test_names_stay_text(cli):
    named([*ODD_NAMES, "\x1b[2J"]).save("odd.json")
    values = [f"{name}=1" for name in [*ODD_NAMES, "\x1b[2J"]]
    for arguments in (["table", "odd.json"], ["run", "odd.json", *values], ["compile", "odd.json", "--shape=gates"]):
        result = cli(*arguments)
        assert result.status == 0
        assert result.out.replace("\n", "").isprintable()
    Path("rows.csv").write_text("a\n1\n")
    assert cli("run", '"=1+1" = not a', "--rows", "rows.csv").out == "a,'=1+1\n1,0\n"


def test_outputs_that_are_not_units_of_their_own(cli):
    CORNERS.save("corners.json")
    outputs = cli("run", "corners.json", "a=1", "b=0", "unused=1", "--json").json["outputs"]
    assert outputs == {"y": 1, "again": 1, "one": 1, "zero": 0, "a": 1, "copy": 0, "never": 0, "on": 1}
    assert "Output q is p." in cli("compile", "p = a and b; q = p; output p, q").out


def test_verify(cli):
    assert cli("verify", "a xor b", TYPED_XOR) == (0, "Equivalent. Proved on all 4 rows.\n", "")
    assert cli("verify", "a xor b", "a or b")[:2] == (
        1,
        "Not equivalent. They differ on a=1 b=1:\n  y is 0 in the first and 1 in the second\n",
    )
    answer = cli("verify", "a xor b", "a or b", "--json").json
    assert (answer["equivalent"], answer["counterexample"]) == (False, {"a": 1, "b": 1})


def test_verify_suggests_matching_by_position(cli):
    assert "--by-position" in cli("verify", "a and b", "p and q").err
    assert cli("verify", "a and b", "p and q", "--by-position").status == 0


def test_verify_is_status_3_when_undecided(cli, monkeypatch):
    def give_up(*_):
        raise UndecidedError("no proof was finished")

    monkeypatch.setattr("tcircuit.prove.equivalence.sweeping.sweep", give_up)
    result = cli("verify", wide("or", 60), wide("or", 60), "--json")
    assert (result.status, result.json["equivalent"]) == (3, None)


def test_standard_input(cli, monkeypatch):
    give_input(monkeypatch, "a xor b\n")
    assert cli("compile", "-").out == TEXTBOOK
    give_input(monkeypatch, "a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n")
    assert cli("verify", "-", "a xor b", "--from", "csv").status == 0
    give_input(monkeypatch, "b,a\n0,1\n")
    assert cli("run", "a xor b", "--rows", "-").out == "a,b,y\n1,0,1\n"


def test_in_verify_from_names_the_format_that_is_not_plain(cli):
    XOR.save("xor.json")
    Path("xor.txt").write_text("a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n")
    assert cli("verify", "xor.txt", "xor.json", "--from", "csv").status == 0


def test_a_small_network_has_no_idle_wires(cli):
    figures = cli("compile", "(a xor b) and (c or d or e)", "--json").json
    assert (figures["units"], figures["wires"], figures["fewest"]) == (3, 9, True)


def test_run_prints_a_number_of_any_length(cli, tmp_path):
    outputs = [(f"y[{k}]", "a[0]") for k in range(15_000)]
    Network(("a[0]", "a[1]"), (), outputs).save(tmp_path / "wide.json")
    assert cli("run", str(tmp_path / "wide.json"), "a=1").out == f"y = {Decimal(2**15_000 - 1)}\n"
