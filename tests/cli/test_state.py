"""`run`, `table`, `explain` and `learn` on sources with state."""

from pathlib import Path

import pytest
from sequential import random_network, random_steps, run

import tcircuit
from tcircuit import Network

EDGE = "z(t) = p(t-1) and not p(t-2)"
MEMORY = "init m = 1; m(t) = [set(t) + m(t-1) - 2*clear(t) >= 1]"
COUNTER = "output q[0], q[1]; init q[0] = 1; q[0](t+1) = not q[0]; q[1](t+1) = q[1] xor q[0]"
SUM = "output s[0], s[1]; s[0] = a[0] xor s[0](t-1); s[1] = xor(a[1], s[1](t-1), a[0] and s[0](t-1))"
MACHINE = ".i 1\n.o 1\n0 idle idle 0\n1 idle busy -\n1 busy idle 1\n"


def outputs(result):
    return [row["outputs"] for row in result.json["rows"]]


@pytest.fixture
def toggle(cli):
    """Takes two ticks for a step, and gives its output on the second."""
    units = [("both", {"t": 1, "q": 1}, 2), ("any", {"t": 1, "q": 1}, 1), ("flip", {"b": -1, "a": 1}, 1)]
    registers = [("b", "both", 0), ("a", "any", 0), ("q", "flip", 1)]
    ports = [("clk", "input"), ("t", "input"), ("y", "output")]
    network = Network(
        ["t"], units, [("y", "q")], ports=ports, registers=registers, timing=(2, 2), clock=("clk", "falling")
    )
    network.save("toggle.json")
    return network


def test_a_trace(cli):
    assert cli("run", MEMORY, "set=0,0,1", "clear=0,1,0", "--full").out == (
        "step | clear set | m(t-1) | m\n"
        "   0 |     0   0 |      1 | 1\n"
        "   1 |     1   0 |      1 | 0\n"
        "   2 |     0   1 |      0 | 1\n"
    )
    assert cli("run", EDGE, "p=1,0", "--bipolar").out.endswith("   1 | -1 | +1\n")
    assert cli("run", EDGE, "p=1", "--json", "--full").json == {
        "inputs": ["p"],
        "registers": ["p(t-1)", "p(t-2)"],
        "outputs": ["z"],
        "rows": [{"inputs": [1], "registers": [0, 0], "outputs": [0]}],
    }


@pytest.mark.parametrize("values", [["a=1,1,0", "t=1"], ["a=1,T,F,t=1"], ["t", "=", "1,", "a", "=", "1,", "+1,", "-1"]])
def test_lists_without_state_are_rows(cli, values):
    assert outputs(cli("run", "a and t", "--json", *values)) == [[1], [1], [0]]


def test_buses_are_numbers(cli):
    assert cli("run", SUM, "a=1,0b10,-1").out == "step | a | s\n   0 | 1 | 1\n   1 | 2 | 3\n   2 | 3 | 2\n"
    assert cli("run", SUM, "a[0]=1,1", "a[1]=0").out.startswith("step | a[0] a[1] | s[0] s[1]\n")
    assert cli("run", COUNTER, "--steps", 4).out == "step | q\n   0 | 1\n   1 | 2\n   2 | 3\n   3 | 0\n"


def test_the_state_runs_through_every_block(cli, monkeypatch):
    monkeypatch.setattr("tcircuit.cli.run._BLOCK_CELLS", 7)
    lines = cli("run", COUNTER, "--steps", 50).out.splitlines()[1:]
    assert [int(line.split("|")[1]) for line in lines] == [(1 + step) % 4 for step in range(50)]


def test_rows_are_steps(cli):
    (network := random_network(3)).save("n.json")
    steps = random_steps(network)
    Path("r.csv").write_text("x1,x0\n" + "".join(f"{b},{a}\n" for a, b in steps))
    assert outputs(cli("run", "n.json", "--rows", "r.csv", "--json")) == run(network, steps)
    assert cli("run", "n.json", "--rows", "r.csv", "--full").out.startswith("x0,x1,q0,q1,q2,q3,u0,")


def test_steps_and_ticks(cli, toggle):
    assert outputs(cli("run", "toggle.json", "t=1,0,1", "--json")) == [[0], [0], [1]]
    lines = [line.split("|") for line in cli("run", "toggle.json", "t=1,0,1", "--ticks").out.splitlines()[1:]]
    assert [int(line[1]) for line in lines] == [1, 1, 0, 0, 1, 1, 1]
    assert [(int(tick), int(y)) for tick, _, y, step in lines if step] == [(2, 0), (4, 0), (6, 1)]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run", MEMORY, "set=0,1", "clear=0,1,0"], "'clear' has 3 values, but 'set' has 2"),
        (["run", EDGE, "p=0,1", "--steps", 3], "but --steps is 3"),
        (["run", EDGE, "p=0110"], "a list such as 0,1,1"),
        (["run", COUNTER], "--steps 10"),
        (["run", COUNTER, "--steps", 10**12], "past the limit"),
        (["run", "toggle.json", "t=1", "clk=0,1"], "'clk' is the clock"),
        (["run", "toggle.json", "--rows", "clocked.csv"], "'clk' is the clock"),
        (["run", "toggle.json", "--rows", "open.csv"], "line 3: each row is one step"),
        (["learn", "toggle.json", "--single"], "cannot keep the ticks"),
        (["learn", "m.kiss2", "--single"], "no codes"),
    ],
)
def test_refusals(cli, toggle, arguments, words):
    for name, text in ("clocked.csv", "clk,t\n0,1\n1,1\n"), ("open.csv", "t\n1\nx\n"), ("m.kiss2", MACHINE):
        Path(name).write_text(text)
    result = cli(*arguments)
    assert (result.status, words in result.err) == (2, True), result.err


def test_the_state_table(cli):
    assert cli("table", "init p = 1; " + EDGE, "--json").json == {
        "inputs": ["p"],
        "outputs": {"z": "00100010"},
        "registers": ["p(t-1)", "p(t-2)"],
        "initial": {"p(t-1)": 1, "p(t-2)": 1},
        "next": {"p(t-1)": "00001111", "p(t-2)": "00110011"},
    }
    assert "starts at m(t-1) = 1" in cli("table", MEMORY).out


def test_exported_state_tables(cli):
    result = cli("export", "init q = 1; q(t+1) = [a - q >= 1]; y = q", "-o", "t.csv", "-o", "t.md", "-o", "t.tex")
    assert Path("t.csv").read_text() == "a,q,|,y,q_next\n0,0,|,0,0\n0,1,|,1,0\n1,0,|,0,1\n1,1,|,1,0\n"
    assert result.err.count("starts at q = 1") == 3


def test_a_machine_keeps_its_state_names(cli):
    Path("m.kiss2").write_text(MACHINE)
    assert cli("table", "m.kiss2").out.splitlines()[2].split() == ["1", "idle", "|", "-", "busy"]
    table = cli("table", "m.kiss2", "--json").json
    assert table["initial"] == "idle"
    assert table["rows"][2] == {"inputs": "1", "state": "busy", "outputs": "1", "next": "idle"}
    lines = cli("run", "m.kiss2", "x0=1,1,1,0,0", "--full").out.splitlines()[1:]
    assert [line.split()[4] for line in lines] == ["idle", "busy", "idle", "busy", "-"]
    assert outputs(cli("run", "m.kiss2", "x0=1,1", "--json")) == [[None], [1]]
    assert "compiles to" in cli("explain", "m.kiss2").out


def test_explain_works_on_one_step(cli):
    result = cli("explain", "init q = 1; q(t+1) = q xor p(t-1)", "--json", "--bipolar").json
    assert [(output["name"], output["threshold_function"]) for output in result["outputs"]] == [
        ("q", True),
        ("q_next", False),
    ]
    assert result["initial"] == {"p(t-1)": 0, "q": 1}


@pytest.mark.parametrize("rule", ["perceptron", "winnow", "backprop"])
def test_learning_keeps_all_but_the_weights(toggle, rule):
    learned, steps = tcircuit.learn(toggle, rule).network, random_steps(toggle)
    kept = ("registers", "timing", "clock", "ports")
    assert [getattr(learned, name) for name in kept] == [getattr(toggle, name) for name in kept]
    assert run(learned, steps) == run(toggle, steps)


@pytest.mark.parametrize("options", [{}, {"products": 2}, {"unit_delay": True}])
def test_learning_from_logic(options):
    learned = tcircuit.learn("init q = 1; q(t+1) = q xor p(t-1)", **options).network
    assert run(learned, [[1], [0], [1], [1], [0], [0]]) == [[1], [1], [0], [0], [1], [0]]


def test_a_single_unit_reads_the_delays(cli):
    assert tcircuit.learn(EDGE, single=True).units[0].sources == ("p(t-1)", "p(t-2)")
    network = Network(["a", "b"], [], [("b", "q")], registers=[("q", "a", 1)])  # a unit would take an input's name
    assert run(tcircuit.learn(network, single=True).network, [[0, 1], [1, 0], [0, 0]]) == [[1], [0], [1]]


def test_plots(cli, toggle):
    pytest.importorskip("matplotlib")
    from tcircuit import plots

    assert plots.learning_figure(tcircuit.learn(toggle)).subfigs[0].axes
    assert plots.explanation_figure(tcircuit.explain(EDGE)).axes


def test_data_and_inputs_to_paste_are_never_wrapped(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    source = '"the long output name" = "long name one" and "long name two"'
    Path("rows.csv").write_text("long name one,long name two\n1,1\n")
    assert cli("run", source, "--rows", "rows.csv", "--json").json["outputs"] == ["the long output name"]
    assert cli("run", source, "--rows", "rows.csv").out.split("\n")[1] == "1,1,1"
    assert "a=1 b=1 c=1 d=1 e=1:" in cli("verify", "a and b and c and d and e", "a and not a").out


def test_run_shows_the_signals_that_a_network_was_typed_for(cli):
    assert cli("run", "signals -1,+1; y = [0.4p - 0.6q <= 0.2]", "p=+1", "q=-1").out == "y = -1\n"


def test_a_port_that_holds_the_clock_takes_no_number(cli, program):
    program("yosys")
    Path("m.v").write_text("module m(input [2:0] io, output reg y); always @(posedge io[0]) y <= &io[2:1]; endmodule")
    assert "there is no input 'io'" in cli("run", "m.v", "io=2").err


def test_a_memory_cell_is_learned_as_one_unit():
    network = tcircuit.learn("m(t) = set(t) or m(t-1)", single=True).network
    assert (network.size.units, network.simulate([[0], [1], [0]]).tolist()) == (1, [[0], [1], [1]])


def test_learn_passes_no_option_over_in_silence(cli):
    assert "--unit-delay is for compiling" in cli("learn", "z(t) = [p(t-1) - p(t-2) >= 1]", "--unit-delay").err
    assert "--keep is for compiling" in cli("learn", "t = a and b; y = t or c", "--single", "--keep", "t").err
    assert "--max-fanin changed nothing" in cli("learn", "y = [a + b + c >= 3]", "--max-fanin", "2").err
    assert "an integer weight is 2" in cli("learn", "a and b", "--max-weight", "1").err
