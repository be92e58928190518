"""Assignments that Yosys alone would carry out in another order than a simulator."""

import numpy as np
import pytest
from reading import assert_refused, columns, read

from tcircuit.errors import InputError
from tcircuit.model.tabulation import values_on
from tcircuit.read import ReadOptions, read_source

MIXED = "assigned by both `=` and `<=`"
CLEAR = "for (i = 4; i < 8; i = i + 1) mem[i] = 15;"


@pytest.fixture(autouse=True)
def _needs_yosys(program):
    program("yosys")


def module(body):
    return f"module m(input clk, a, output [1:0] y); reg p = 0, q; integer i; assign y = {{p, q}};\n{body}\nendmodule\n"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("always @(posedge clk) begin q <= !q; if (a) q = 0; end", MIXED),
        ("always @(posedge clk) begin if (a) q = 0; else q <= !q; p <= q; end", MIXED),
        ("always @(posedge clk) for (i = 0; i < 2; i = i + 1) case (a) 0: q = 0; 1: q <= !q; endcase", MIXED),
        ("initial begin q <= 1; q = 0; end", MIXED),
        ("reg w [0:1]; always @* q = w[0]; always @(posedge clk) begin w[a] <= p; w[a] = 1; end", MIXED),
        ("always @(posedge clk) begin q <= p; if (a) q++; end", MIXED),
        ("always @(posedge clk) begin q <= p; if (a) --q; end", MIXED),
        ("task t; q <= p; endtask task u; t; endtask always @(posedge clk) begin u; if (a) q = 0; end", MIXED),
        ("task t(input v); q = v; endtask always @(posedge clk) begin q <= 1; if (a) t(p); end", MIXED),
        ("task t(input v, output o); o = v; endtask always @(posedge clk) begin q <= 1; if (a) t(p, q); end", MIXED),
        ("task t; input v; output o; o <= v; endtask always @(posedge clk) t(a, q);", "a task's 'o' before `<=`"),
        ("initial begin q = 1; #20 q = 0; end", "'q' is assigned again after a delay"),
    ],
)
def test_refusals(body, cause):
    assert_refused("sv", module(body), 2, cause)


def test_a_reset_may_use_the_other_kind_of_assignment():
    circuit = read("v", module("always @(posedge clk) if (a) q = 1; else begin q <= !q; p <= q; end"))
    assert values_on(circuit, np.array([[1], [0], [0], [0]], np.int8)).tolist() == [[0, 0], [1, 0], [0, 1], [1, 0]]


def test_a_task_may_read_what_is_assigned_late_and_have_a_port_of_that_name():
    body = "task t(input v, output q); q = !v; endtask always @(posedge clk) begin q <= a; t(q, p); end"
    assert values_on(read("v", module(body)), np.array([[1], [0], [0]], np.int8)).tolist() == [[0, 0], [1, 1], [0, 0]]


def test_a_namesake_that_no_output_needs_is_not_refused(tmp_path):
    (tmp_path / "m.v").write_text(
        "module m(input a, b, output y); reg w [0:1]; always @* begin w[0] = a; w[1] = b; end\n"
        "assign y = w[a];\n"
        "part u(a, b); endmodule\n"
        "module part(input c, d); reg y; always @* begin y <= c; if (d) y = 0; end endmodule\n"
        "module bench; reg a, b, w [0:1]; m u(a, b); initial begin a = 0; w[0] = 0; #10 a = 1; w[0] = 1; end endmodule"
    )
    assert columns(read_source(tmp_path / "m.v", ReadOptions(top="m"))) == {"y": "0001"}


def memories(tmp_path, fillings, words):
    """What `mem[4:7]` holds after each of the fillings, in hexadecimal."""
    (tmp_path / "words").write_text(words)
    blocks = "".join(
        f"if (1) begin : b{k} reg [3:0] mem [4:7]; integer i; initial begin {filling} end\n"
        f"assign y[{4 * k} +: 4] = mem[4 + a[0] * 2 + a[1]]; end\n"
        for k, filling in enumerate(fillings)
    )
    ports = f"input [1:0] a, output [{4 * len(fillings) - 1}:0] y"
    (tmp_path / "m.v").write_text(f'module m({ports}); parameter FILE = "words";\n{blocks}endmodule\n')
    rows = zip(*reversed(columns(read_source(tmp_path / "m.v")).values()), strict=True)
    digits = [f"{int(''.join(row), 2):0{len(fillings)}x}"[::-1] for row in rows]
    return ["".join(words) for words in zip(*digits, strict=True)]


def test_a_file_overrides_the_assignments_before_it_and_not_those_after_it(tmp_path):
    wanted = {
        f'{CLEAR} $readmemh("words", mem);': "12af",
        f'{CLEAR} if (FILE != "") $readmemh(FILE, mem); else mem[7] = 0; mem[4] = 3;': "32af",
        f"{CLEAR} end initial begin $readmemh(FILE, mem, 6);": "ff12",
        f"{CLEAR} $readmemh(FILE, mem, 6, 5);": "f21f",
    }
    assert memories(tmp_path, wanted, "1 // one\r\n0_2 /* two\n */ A") == list(wanted.values())


@pytest.mark.parametrize(
    ("filling", "wanted"),
    [
        (CLEAR.replace("] =", "] <=") + " $readmemh(FILE, mem);", "ffff"),
        (f"end task clear; {CLEAR} endtask initial begin clear; $readmemh(FILE, mem);", "12af"),
        (f"end task load; $readmemh(FILE, mem); endtask initial begin {CLEAR} load;", "12af"),
    ],
)
def test_the_order_is_that_of_time_and_not_of_the_text(tmp_path, filling, wanted):
    assert memories(tmp_path, [filling], "1 2 a") == [wanted]


def test_such_a_file_may_have_addresses_and_nothing_else(tmp_path):
    assert memories(tmp_path, [f"{CLEAR} $readmemb(FILE, mem);"], "@7 101 @4 1") == ["1ff5"]
    with pytest.raises(InputError, match=r"words, line 2: ',' is neither a word for \$readmemh nor an address"):
        memories(tmp_path, [f"{CLEAR} $readmemh(FILE, mem);"], "1\n2,")


def test_such_a_file_fills_a_memory_of_two_dimensions_row_by_row(tmp_path):
    (tmp_path / "words").write_text("1 0 1")
    (tmp_path / "m.v").write_text(
        "module m(input a, b, output y); reg w [2:1][4:5]; assign y = w[1 + a][4 + b];\n"
        'initial begin w[1][4] = 0; w[1][5] = 1; w[2][4] = 0; w[2][5] = 0; $readmemb("words", w); end endmodule'
    )
    assert columns(read_source(tmp_path / "m.v")) == {"y": "1010"}


def test_0_shifted_by_x_is_x():
    text = "module m(input a, output reg y); always @* case (2'd0 >> (a ? 1'bx : a)) 0: y = 0; default: y = 1; endcase"
    assert columns(read("v", text + " endmodule")) == {"y": "01"}
