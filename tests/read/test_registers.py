"""Netlists with flip-flops: their initial values, their clocks, and `--inputs`."""

import itertools

import numpy as np
import pytest
from consumers import run
from differential import stepped
from reading import assert_refused, columns, read

from tcircuit.model.buses import Port
from tcircuit.model.state import Clock, Latch
from tcircuit.model.tabulation import values_on


def blif(body, inputs="a clk b", outputs="q"):
    return f".model m\n.inputs {inputs}\n.outputs {outputs}\n{body}\n.end\n"


def trace(circuit, *rows):
    """The outputs of each step, for inputs such as "01"."""
    return ["".join(map(str, row)) for row in values_on(circuit, np.array([list(map(int, r)) for r in rows], np.int8))]


@pytest.mark.parametrize(
    ("format", "text", "initial"),
    [
        *(("aag", f"aag 2 1 1 1 0\n2\n4 3{r}\n4\n", v) for r, v in [("", 0), (" 0", 0), (" 1", 1), (" 4", None)]),
        *(("aig", f"aig 2 1 1 1 0\n3{r}\n4\n", v) for r, v in [("", 0), (" 1", 1), (" 4", None)]),
        *(
            ("blif", blif(f".latch n q {r}\n.names a n\n0 1", "a"), v)
            for r, v in [("", None), (0, 0), (1, 1), (2, None)]
        ),
        ("blif", blif(".latch n q re NIL 1\n.names a n\n0 1", "a"), 1),
        ("bench", "INPUT(a)\nOUTPUT(q)\nq = DFF(n)\nn = NOT(a)\n", None),
    ],
)
def test_a_missing_initial_value_is_0_with_a_note(format, text, initial):
    circuit = read(format, text)
    assert (trace(circuit, "0", "1", "0"), circuit.clock) == ([str(initial or 0), "1", "0"], None)
    assert ["no initial value" in note for note in circuit.notes] == [True] * (initial is None)
    assert [latch[1:3] for latch in read(format, text, cut_latches=True).latches] == [(initial, None)]


@pytest.mark.parametrize(
    ("body", "edge"),
    [
        (".latch a q re clk 0", "rising"),
        (".latch a q fe clk 0", "falling"),
        (".names clk n\n0 1\n.latch a p re n 0\n.latch p q fe clk 0", "falling"),
        (".subckt f c=clk d=a q=q\n.end\n.model f\n.inputs c d\n.outputs q\n.conn c k\n.latch d q re k 0", "rising"),
        (".latch a q re clk 0\n.latch clk spare ah b 0\n.latch spare other fe a 0", "rising"),
    ],
)
def test_the_clock_is_no_input_but_keeps_its_place(body, edge):
    circuit = read("blif", blif(body))
    assert (circuit.inputs, circuit.clock) == (("a", "b"), Clock("clk", edge))
    assert [port.name for port in circuit.ports] == ["a", "clk", "b"]
    assert trace(circuit, "10", "00", "00", "00").index("1") == len(circuit.registers)


def test_a_clock_need_not_be_declared():
    assert read("blif", blif(".latch a q fe outside 0")).clock == Clock("outside", "falling")


@pytest.mark.parametrize(
    ("body", "line", "cause"),
    [
        (".latch a p re clk\n.latch p q re b", 5, "several clocks: 'clk' for 'p' and 'b' for 'q'"),
        (".latch a p re clk\n.latch p q", 5, "several clocks: 'clk' for 'p' and the global clock"),
        (".latch a p re clk\n.latch p q fe clk", 5, "both edges of 'clk'"),
        (".latch clk q re clk", 4, "'clk' is also used as data"),
        (".latch a q re g\n.names clk b g\n11 1", 4, "gated or derived clock, 'g'"),
        (".latch a p re clk\n.latch b q re p", 5, "gated or derived clock, 'p'"),
        (".latch a q re k\n.names k", 4, "constant"),
        *((f".latch a q {kind} clk", 4, "'q' is a latch") for kind in ("ah", "al", "as")),
        (".subckt $_DLATCH_P_ D=a E=b Q=q", 4, "level-sensitive"),
        (".subckt $_SR_PN_ S=a R=b Q=q", 4, "level-sensitive"),
    ],
)
def test_what_no_one_edge_steps_is_refused_unless_it_is_cut(body, line, cause):
    assert_refused("blif", blif(body), line, cause)
    assert read("blif", blif(body), cut_latches=True).inputs[:3] == ("a", "clk", "b")


def test_cut_latches_keep_their_clocks_and_a_bus_is_a_bus():
    circuit = read(
        "blif", blif(".names clk n\n0 1\n.latch a r[0] re n 1\n.latch a r[1] al b", outputs="a"), cut_latches=True
    )
    assert circuit.outputs == ("a", "r_next[0]", "r_next[1]")
    assert circuit.latches == (Latch("r[0]", 1, Clock("clk", "falling")), Latch("r[1]", None, Clock("b", "low")))


def test_any_source_can_be_cut():
    assert list(columns(read("expr", "z(t) = p(t-1)", cut_latches=True)).values()) == ["0101", "0011"]


def test_inputs_are_reordered_round_the_clock():
    text = blif(".latch n q re clk 1\n.names a b q n\n10- 1\n-11 1")
    circuit = read("blif", text, inputs=("b", "spare", "a"))
    assert trace(circuit, "100", "010", "001", "000") == ["1", "1", "0", "1"]
    assert [port.name for port in circuit.ports] == ["b", "clk", "a"]
    moved = read("blif", text, inputs=("clk", "a", "b"))
    assert (moved.inputs, [port.name for port in moved.ports]) == (("a", "b"), ["clk", "a", "b"])
    assert_refused("blif", text, None, "'q', which is a register", inputs=("a", "b", "q"))


def test_inputs_reorder_the_columns_of_a_state_table():
    text = ".i 2\n.o 1\n10 s t 1\n0- s s 0\n-- t s 0\n"
    first, second = read("kiss2", text).inputs
    assert read("kiss2", text, inputs=(second, "spare", first)).machine.inputs[0].tolist() == [0, 2, 1]


FLIP_FLOPS = ["DFF_P", "DFFE_PN", "DFF_PN1", "DFFE_PP0P", "SDFF_PN0", "SDFFE_PP1N", "SDFFCE_PP1P", "ALDFF_PN"]
FLIP_FLOPS += ["ALDFFE_PPP", "DFFSR_PNP", "DFFSRE_PPNP"]
GATES = ["BUF", "NOT", "AND", "NAND", "OR", "NOR", "XOR", "XNOR", "ANDNOT", "ORNOT", "MUX", "NMUX"]
GATES += ["AOI3", "OAI3", "AOI4", "OAI4"]


def test_cells_behave_as_in_the_library_of_yosys(program, tmp_path):
    yosys, _ = program("yosys"), program("iverilog")
    run(yosys, "-q", "-p", "write_file cells.v +/simcells.v", cwd=tmp_path)
    library, lines, instances = (tmp_path / "cells.v").read_text(), [], []
    for k, name in enumerate(FLIP_FLOPS + GATES):
        *pins, result = library.partition(f"module \\$_{name}_ (")[2].partition(")")[0].split(", ")
        nets = {pin: "clk" if (pin, result) == ("C", "Q") else f"i[{n}]" for n, pin in enumerate(pins)} | {
            result: f"o[{k}]"
        }
        # A simulator would miss a set that outlasts the reset, or a load that changes.
        if "S" in nets and result == "Q":
            nets |= {"S": "set" if "_PP" in name else "unset", "R": "i[0]" if "_PN" in name else "unreset"}
        nets |= {"AD": "$true"} if "AD" in nets else {}
        lines.append(f".{'gate' if k % 2 else 'subckt'} $_{name}_ " + " ".join(f"{p}={n}" for p, n in nets.items()))
        instances.append(f"\\$_{name}_ u{k}(" + ", ".join(f".{p}({n.lstrip('$')})" for p, n in nets.items()) + ");")
    lines += [".names $true\n1", ".names i[0] i[1] set\n01 1", ".names set unset\n0 1", ".names i[0] unreset\n0 1"]
    wires = "wire true = 1, set = i[1:0] == 2, unset = !set, unreset = !i[0];"
    count = len(instances)
    inputs, outputs = (" ".join(f"{bus}[{k}]" for k in range(n)) for bus, n in (("i", 5), ("o", count)))
    circuit = read("blif", blif("\n".join(lines), f"clk {inputs}", outputs))
    header = f"module m(input clk, input [4:0] i, output [{count - 1}:0] o);"
    text = "\n".join([library, header, wires, *instances, "endmodule\n"])
    rows = np.random.default_rng(0).permutation(np.array([*itertools.product([0, 1], repeat=5)] * 10, np.int8))
    ports, stored = [*circuit.ports, Port("o", "output", (count - 1, 0))], [f"u{k}.Q" for k in range(len(FLIP_FLOPS))]
    assert values_on(circuit, rows).tolist() == stepped(text, "m", ports, circuit.clock, rows, stored).tolist()
    assert "leaves out the initial values" in circuit.notes[0]


@pytest.mark.parametrize(("cell", "is_noted"), [("$_DFF_PP0_", True), ("$_SDFF_PP0_", False)])
def test_an_asynchronous_reset_is_noted(cell, is_noted):
    circuit = read("blif", blif(f".subckt {cell} C=clk D=a R=b Q=q"))
    assert any("asynchronous reset of a register such as 'q'" in note for note in circuit.notes) == is_noted


def test_a_cell_needs_its_own_pins():
    assert_refused("blif", blif(".subckt $_DFFE_PP_ C=clk D=a Q=q"), 4, "exactly the pins C, E, D, Q")
    assert_refused("blif", blif(".subckt $_DFF_PP_ C=clk D=a Q=q"), 4, "is not defined")
    assert trace(read("blif", blif(".gate $_FF_ D=a Q=q", "a")), "1", "0") == ["0", "1"]
