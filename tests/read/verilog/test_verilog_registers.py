"""Verilog with a clock."""

import numpy as np
import pytest
from differential import REFUSALS, outcomes, using
from modules import ClockedModule
from reading import assert_refused, read

from tcircuit.model.state import Clock, Latch
from tcircuit.model.tabulation import values_on
from tcircuit.prove.equivalence import verify
from tcircuit.read import read_source


@pytest.fixture(autouse=True)
def _needs_yosys(program):
    program("yosys")


def module(body, ports="input clk, a, b, output reg y"):
    return f"module m({ports});\n{body}\nendmodule\n"


def trace(circuit, steps):
    """The outputs of each step, for inputs such as "01 11"."""
    rows = np.array([list(map(int, row)) for row in steps.split()], np.int8)
    return " ".join("".join(map(str, row)) for row in values_on(circuit, rows))


def test_a_counter_starts_as_it_is_declared():
    text = module("always @(posedge clk) if (en) q <= q + 1;", "input en, clk, output reg [2:0] q = 5")
    circuit = read("v", text)
    assert (circuit.inputs, circuit.clock, circuit.notes) == (("en",), Clock("clk"), ())
    assert trace(circuit, "1 0 1 1 1") == "101 011 011 111 000"


def test_a_reset_shows_at_once_and_spares_the_bits_that_it_does_not_name():
    body = "always @(posedge clk or negedge n) if (!n) q[0] <= 1; else q <= {2{d}};"
    assert trace(read("v", module(body, "input clk, n, d, output reg [1:0] q")), "00 11 10 01 11") == "10 10 11 10 10"


def test_a_note_says_that_an_asynchronous_reset_must_last_until_an_edge():
    body = "initial y = 0; always @(posedge clk{}) if (b) y <= 0; else y <= a;"
    (note,) = read("v", module(body.format(", posedge b"))).notes
    assert "asynchronous reset of a register such as 'y' is stored only at a clock edge" in note
    assert not read("v", module(body.format(""))).notes


def test_each_port_of_a_declaration_may_have_an_initial_value():
    text = module("always @(posedge clk) {p, q, r} <= {q, r, p};", "input clk, output reg [1:0] p = 1, q, r = 2")
    assert [initial for *_, initial in read("v", text).registers] == [1, 0, 0, 0, 0, 1]


def test_a_clock_passes_through_ports_and_inverters_and_may_be_a_bit_of_a_vector():
    text = module("wire n = ~keys[1]; part u(n, keys[0], y);", "input [1:0] keys, output y")
    text += "module part(input c, d, output q); reg [3:2] r = 2; always @(posedge c) r <= {r[2], d}; assign q = r[3];"
    circuit = read("v", text + "endmodule")
    assert (circuit.inputs, circuit.clock) == (("keys[0]",), Clock("keys[1]", "falling"))
    assert [(name, initial) for name, _, initial in circuit.registers] == [("u.r[2]", 0), ("u.r[3]", 1)]


def test_a_memory_starts_with_its_file_and_stores_0_for_x(tmp_path):
    (tmp_path / "words.hex").write_text("1 2")
    body = """reg [1:0] mem [0:1]; initial $readmemh("words.hex", mem);
      always @(posedge clk) if (w) mem[a] <= 2'b1x; assign y = mem[a];"""
    (tmp_path / "m.v").write_text(module(body, "input clk, a, w, output [1:0] y"))
    circuit = read_source(tmp_path / "m.v")
    assert [register.name for register in circuit.registers] == ["mem[0][0]", "mem[0][1]", "mem[1][0]", "mem[1][1]"]
    assert trace(circuit, "10 01 00") == "01 10 01"
    assert circuit.notes == ("an x that is stored in a register such as 'mem[0][0]' is taken as 0",)


CASE = (
    "reg [1:0] s = 0; always @(posedge clk) s <= s == {} ? 0 : s + a; always @* case (s) 0, 1: y = b; 2: y = 1; endcase"
)


def test_a_next_state_may_be_left_out_for_a_code_that_is_never_reached():
    body = """reg [1:0] s = 0, n; always @(posedge clk or posedge b) if (b) s <= 0; else s <= n;
      always @* case (s) 0: n = a; 1: n = 2; 2: n = 0; endcase always @* y = s[1];"""
    assert trace(read("v", module(body)), "10 00 00 10 00 01") == "0 0 1 0 0 0"


def test_a_case_may_leave_out_a_state_that_is_never_reached():
    circuit = read("v", module(CASE.format(2)))
    assert (trace(circuit, "10 11 10 10"), circuit.notes) == ("0 1 1 0", ())


@pytest.mark.parametrize(
    ("body", "line", "cause"),
    [
        ("reg p; always @(posedge clk) p <= a; always @(posedge b) y <= p;", 1, "several clocks"),
        ("reg p; always @(posedge clk) p <= a; always @(negedge clk) y <= p;", 1, "both edges of 'clk'"),
        ("always @(posedge clk) y <= a ^ clk;", 1, "used as data"),
        ("wire g = clk & b; always @(posedge g) y <= a;", 1, "gated or derived clock, 'g'"),
        ("reg half; always @(posedge clk) half <= !half; always @(posedge half) y <= a;", 1, "derived clock, 'half'"),
        ("wire k; always @(posedge k) y <= a;", 1, "constant or never driven"),
        ("always @(posedge clk or posedge y) if (y) y <= 0; else y <= a;", 1, "depends on that register itself"),
        ("wire u; always @(posedge clk) y <= u;", 2, "'u' is never driven, and register 'y' depends on it"),
        ("reg p; always @* if (a) p = !y; always @* if (!a) y = p;", 1, "is a latch"),
        ("always @(posedge clk or negedge clk) y <= a;", None, "one edge of one clock"),
        ("always @(posedge clk or posedge b) if (!b) y <= 0; else y <= y ^ a;", 1, "tests the level that its edge"),
        (CASE.format(3), 1, "'y' is a latch"),
        (
            "reg m [0:1]; always @(posedge clk) m[a] <= b; always @(posedge b) m[0] <= a; always @* y = m[a];",
            2,
            "several clocks",
        ),
    ],
)
def test_refusals(body, line, cause):
    assert_refused("v", module(body), line, cause)


def test_registers_that_no_output_depends_on_are_left_out():
    body = "reg p; wire u; always @(negedge b) p <= u ^ clk; always @(posedge clk) y <= a | p & 1'b0;"
    assert [register.name for register in read("v", module(body)).registers] == ["y"]


def test_cut_latches_keep_their_initial_values_and_clocks():
    body = "reg [0:1] p = 1; always @(negedge clk) p <= {a, p[0]}; always @* if (!b) y = p[1];"
    circuit = read("v", module(body), cut_latches=True)
    falling = Clock("clk", "falling")
    assert circuit.latches == (
        Latch("p[0]", 0, falling),
        Latch("p[1]", 1, falling),
        Latch("y", None, Clock("b", "low")),
    )
    assert [port[:3] for port in circuit.ports[-2:]] == [("p", "input", (0, 1)), ("p_next", "output", (0, 1))]


def test_random_modules_step_as_in_icarus(program):
    program("iverilog")
    with using("system"):
        found = [outcome for _, outcome in outcomes([16, 22, 88, 110, 302], ClockedModule)]
    assert set(found) <= {"agrees", *REFUSALS}
    assert found.count("agrees") >= 3


def test_cut_latches_differ_if_only_one_has_an_asynchronous_reset():
    body = "always @(posedge clk{}) if (b) y <= 0; else y <= a;"
    first, second = (read("v", module(body.format(event)), cut_latches=True) for event in (", posedge b", ""))
    assert verify(first, first)
    assert not verify(first, second)


def test_vectors_pair_by_significance_but_the_bits_of_a_netlist_by_name():
    up, down = (
        read("v", module("always @(posedge clk) y <= a[0];", f"input clk, input [{ends}] a, output reg y"))
        for ends in ("0:1", "1:0")
    )
    assert not verify(up, down)
    assert verify(up, read("blif", ".model m\n.inputs clk a[0] a[1]\n.outputs y\n.latch a[0] y re clk 0\n.end\n"))
