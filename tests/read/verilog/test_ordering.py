"""Assignments that Yosys alone would carry out in another order than a simulator."""

import numpy as np
import pytest
from reading import assert_refused, columns, read

from tcircuit.errors import InputError
from tcircuit.model.tabulation import values_on
from tcircuit.read import read_source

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
        ("initial begin q = 1; #20 q = 0; end", "'q' is assigned again after a delay"),
    ],
)
def test_refusals(body, cause):
    assert_refused("v", module(body), 2, cause)


def test_a_reset_may_use_the_other_kind_of_assignment():
    circuit = read("v", module("always @(posedge clk) if (a) q = 1; else begin q <= !q; p <= q; end"))
    assert values_on(circuit, np.array([[1], [0], [0], [0]], np.int8)).tolist() == [[0, 0], [1, 0], [0, 1], [1, 0]]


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


def test_such_a_file_may_have_addresses_and_nothing_else(tmp_path):
    assert memories(tmp_path, [f"{CLEAR} $readmemb(FILE, mem);"], "@7 101 @4 1") == ["1ff5"]
    with pytest.raises(InputError, match=r"words, line 2: ',' is neither a word for \$readmemh nor an address"):
        memories(tmp_path, [f"{CLEAR} $readmemh(FILE, mem);"], "1\n2,")


def test_0_shifted_by_x_is_x():
    text = "module m(input a, output reg y); always @* case (2'd0 >> (a ? 1'bx : a)) 0: y = 0; default: y = 1; endcase"
    assert columns(read("v", text + " endmodule")) == {"y": "01"}
