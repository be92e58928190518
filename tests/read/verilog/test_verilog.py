import pytest
from differential import using
from reading import assert_refused, columns, read, refusal

from tcircuit.errors import InputError, MissingExtraError
from tcircuit.model.circuit import Gate
from tcircuit.read import limits, read_source
from tcircuit.read.verilog import yosys


@pytest.fixture(autouse=True)
def _needs_yosys(program):
    program("yosys")


def module(body, ports="input a, b, output y"):
    return f"module m({ports});\n{body}\nendmodule\n"


REG = "input a, b, output reg y"


def test_ports_keep_their_order_and_names():
    ports = r"output z, input [0:1] up, input [3:2] high, input \a+b , \9x , \$q , \é , output [1:0] o"
    circuit = read("v", module("assign z = up[0]; assign o = {high[3], up[1]};", ports))
    assert circuit.inputs == ("up[0]", "up[1]", "high[2]", "high[3]", "a+b", "9x", "$q", "é")
    assert (circuit.outputs, circuit.drivers) == (("z", "o[0]", "o[1]"), (2, 4, 8))


def test_a_sum_is_a_chain_of_full_adders():
    circuit = read("v", module("assign s = a + b + c;", "input [15:0] a, b, input c, output [16:0] s"))
    kinds = circuit.kinds.tolist()
    assert [kinds.count(kind) for kind in (Gate.XOR, Gate.AND, Gate.OR)] == [32, 32, 16]


def test_a_comparison_is_only_the_carries():
    circuit = read("v", module("assign y = a > b;", "input [15:0] a, b, output y"))
    assert circuit.kinds.tolist().count(Gate.OR) == 15
    assert circuit.kinds.tolist().count(Gate.XOR) <= 16


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (module("assign y = a & typo;"), 2, "'typo' is never driven, and output 'y' depends on it"),
        (module(""), 1, "'y' is never driven"),
        (
            module("wire s; reg r; always @* case (s) 1: r = a; default: r = b; endcase assign y = r;"),
            2,
            "'s' is never",
        ),
        (module("assign y = a;\nassign y = b;"), 1, "'y' has more than one driver"),
        (module("assign a = b; assign y = a;"), 1, "'a' is an input, but is driven"),
        (module("assign y = a ? b : 1'bz;"), 1, "depends on a z"),
        (module("bufif1 (y, a, b);"), 1, "depends on a z"),
        (module("wire t = ~(y & a);\nassign y = ~(t & b);"), 1, "loop: 'y' reads 't', which reads 'y'"),
        (module("assign y = a;", "inout a, output y"), 1, "inout"),
        (module("always @* if (a) y = b;", REG), 1, "assign it on every path"),
        (module("always @* if (a == b) y = 1; else if (a) y = 0;", REG), 1, "'y' is a latch"),
        (module("reg t; always @* begin if (a) t = b; y = t; if (!a) t = 0; end", REG), 2, "old value of 't'"),
        (module("always @* begin if (a) y = b; y = ~y; end", REG), 1, "old value of 'y'"),
        (module("always @(a)\ny = a & b;", REG), 3, "'b' is read but is not in the list"),
        (module("wire [1:0] v = {a, b}; always @(v[0]) y = v[0] & v[1];", REG), 2, "'v' is read but is not"),
        (module("wire [2:0] v = {a, b, a}; always @(v[1:0]) y = ^v;", REG), 2, "'v' is read but is not wholly"),
        (module("reg t; always @(a) begin t <= a; y <= t; end", REG), 2, "'t' is read but is not in the list"),
        (module('always @* begin y = 0; $display("a")\ny = a; end', REG), 3, "syntax error"),
        (module("reg t; always @* begin y = t;\nt = a; end", REG), 2, "'t' is read before this always block"),
        (module("wire [2:1] t [0:1]; assign t[0] = 1, t[1] = 2, y = t[a][2];"), 2, "copy the word to a vector"),
        (module(f"wire [1:0] v = {{a, b}}; assign y = {'v[' * 30}a{']' * 30};"), 2, "nested too deeply"),
        (module("function f(input [0:3] n); f = n[1:2]; endfunction localparam K = f(2); assign y = K;"), 2, "[n:0]"),
        (module("assign y = a &;"), 2, "syntax error"),
        (module("logic t; always_comb t = a; assign y = t;"), 2, "--from sv"),
        (
            module("other u(a, y);"),
            None,
            "with --with FILE",
        ),
        (module("box u(a, y);") + "(* blackbox *) module box(input a, output y); endmodule", 4, "is never driven"),
        (module("", "input a"), None, "no outputs"),
        (module("assign y = a;") + "é" + module(""), 4, "'é' is not ASCII"),
        ("// nothing", None, "no module"),
        (module("assign y = a * b;", "input [9999:0] a, b, output [19999:0] y"), None, "more gates than the limit"),
    ],
)
def test_refusals(text, line, cause):
    assert_refused("v", text, line, cause)


def test_an_x_that_a_two_state_variable_might_hold_is_refused():
    assert_refused("sv", module("int q; assign q = a / b; assign y = q == 0;"), 1, "not turn into 0 in 'q'")
    assert_refused("sv", module("bit t [0:1]; initial t[1] = 1; assign y = t[a];"), 1, "not turn into 0 in 't'")
    text = module("always_comb for (int k = 0; k < 1; k++) y = a ? b : 'x;", REG)
    assert columns(read("sv", text)) == {"y": "--01"}


def test_a_temporary_in_a_full_case_is_no_register():
    body = "reg t; always @(posedge a) begin case (b) 0: t = y; 1: t = ~y; endcase y <= t; end"
    assert read("v", module(body, REG), cut_latches=True).inputs == ("a", "b", "y")


def test_a_truncated_file_is_refused():
    assert "syntax error" in refusal("v", module("assign y = a;").removesuffix("endmodule\n")).cause


def test_faults_that_no_output_sees_do_not_matter():
    text = module("wire idle, loop = ~loop; gate u(.p(a), .use_q(1'b0), .r(y));")
    text += "module gate(input p, q, use_q, output r); assign r = use_q ? q : p; endmodule"
    assert columns(read("v", text)) == {"y": "0011"}


def test_accents_in_comments_and_pasted_blanks_change_nothing():
    assert columns(read("v", module("/* é\n é */ assign\u00a0y = a; // é"))) == {"y": "0011"}


def test_system_verilog():
    assert columns(read("sv", module("always_comb y = a ^ b;", "input logic a, b, output logic y"))) == {"y": "0110"}


@pytest.mark.parametrize(
    ("process", "following"),
    [
        ("always @(posedge a) y <= y ^ b;", "01100110"),
        ("always @(posedge clock or negedge a) if (!a) y <= 1; else y <= b;", "11110011"),
        ("always @(posedge clock or posedge a) if (a) y <= b; else y <= ~y;", "10100011"),
        ("always @(posedge clock, posedge a, posedge b) if (a) y <= 0; else if (b) y <= 1; else y <= ~y;", "10110000"),
        ("always @* if (a) y = b;", "01010011"),
        ("always @* if (a) y = 0; else if (b) y = 1;", "01110000"),
    ],
)
def test_cut_latches(process, following):
    circuit = read("v", module(f"wire clock; {process}", REG), cut_latches=True)
    assert circuit.inputs == ("a", "b", "y")
    assert columns(circuit) == {"y": "01010101", "y_next": following}


def test_registers_behind_registers_and_in_memories_are_cut():
    body = (
        "reg [1:0] r; reg mem [0:1]; always @(posedge a) begin r <= {r[0], b}; mem[b] <= r[1]; end assign y = mem[b];"
    )
    circuit = read("v", module(body), cut_latches=True)
    assert circuit.inputs == ("a", "b", "mem[0]", "mem[1]", "r[0]", "r[1]")
    assert columns(circuit)["r_next[1]"] == "0011" * 16
    assert columns(circuit)["mem_next[1]"] == ("00001111" * 2 + "01" * 8) * 2


TWO = module("part #(1) u(a, b, y);") + (
    "(* keep_hierarchy *) module part #(parameter OR = 0) (input a, b, output y); assign y = OR ? a | b : a & b; "
    "endmodule\n"
)


def test_the_top_is_the_module_that_no_other_uses():
    assert columns(read("v", TWO)) == {"y": "0111"}
    assert columns(read("v", TWO, top="part")) == {"y": "0001"}
    assert_refused("v", TWO + "module n(output y); endmodule", None, "'m', 'n'; choose with --top")
    assert_refused("v", TWO, None, "the modules are 'm', 'part'", top="typo")


@pytest.mark.parametrize("parameters", ["", "#(1)"])
def test_a_module_used_as_an_array_is_not_a_top(parameters):
    text = module(f"part {parameters} u[1:0] (a, y);", "input a, output [1:0] y")
    text += "module part #(parameter N = 0) (input a, output y); assign y = ~a; endmodule"
    assert columns(read("v", text)) == {"y[0]": "10", "y[1]": "10"}


def test_a_test_bench_beside_the_top_is_left_alone():
    bench = 'module bench; reg a; initial begin a = 0; #1 $display("%d", a); $finish; end endmodule'
    assert columns(read("v", TWO + bench, top="m")) == {"y": "0111"}


def test_names_of_modules_and_files_stay_names(tmp_path):
    text = TWO + "module \\a;stat;#b (input a, output y); assign y = ~a; endmodule"
    assert columns(read("v", text, top="a;stat;#b")) == {"y": "10"}
    assert "but the modules are" in refusal("v", text, top="m; stat").cause
    assert "but the modules are" in refusal("v", text, top="m\nend").cause
    (path := tmp_path / "-p a; stat 'é' #.v").write_text(TWO)
    assert columns(read_source(path)) == {"y": "0111"}


def test_included_files_are_found_beside_the_source_and_named_in_errors(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/a b.vh").write_text('`include "rom.vh"\n')
    (tmp_path / "lib/rom.vh").write_text('reg rom [0:3];\ninitial $readmemb("bits.txt", rom);\n')
    (tmp_path / "bits.txt").write_text("0\n1\n1\n0\n")
    (top := tmp_path / "top.v").write_text(
        module('`include "lib/a b.vh"\n// `include "old.vh"\nassign y = rom[{a, b}];')
    )
    assert columns(read_source(top)) == {"y": "0110"}
    (tmp_path / "lib/rom.vh").write_text("\n\nwire wire;\n")
    with pytest.raises(InputError, match=r"rom\.vh, line 3: .*syntax error"):
        read_source(top)
    (tmp_path / "lib/rom.vh").unlink()
    with pytest.raises(InputError, match=r"include file 'rom\.vh'"):
        read_source(top)


def test_a_loop_without_end_is_stopped(monkeypatch):
    monkeypatch.setattr(limits, "YOSYS_SECONDS", 1)
    text = module("integer k; always @* for (k = 0; k < 1; k = k) y = a;", "input a, output reg y")
    assert "did not finish within the limit" in refusal("v", text).cause


def test_without_any_yosys_the_extra_is_named(monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(yosys, "find_spec", lambda name: None)
    with pytest.raises(MissingExtraError, match=r"\[verilog\]"):
        read("v", TWO)


def test_a_huge_vector_is_refused_before_yosys_runs(tmp_path, monkeypatch):
    path = tmp_path / "m.v"
    path.write_text(module("// wire [9999999:0] old;\nassign y = a;"))
    assert read_source(path).outputs == ("y",)
    monkeypatch.delattr(yosys.Yosys, "_run")
    path.write_text(module("assign y = &a;", "input [10000000-1:0] a, output y"))
    with pytest.raises(InputError, match="more bits in one vector"):
        read_source(path)


@pytest.mark.parametrize(
    "body",
    [
        "always @* if (a < b) y = 1; else if (a > b) y = 0; else if (a == b) y = a[0];",
        "reg [63:0] t; always @* if (a >= b) t = a; else if (b > a) t = b; always @* y = t[0];",
        "wire t [0:3]; assign t[0] = 0, t[1] = a[5], t[2] = 1, t[3] = b[9]; always @* y = t[a[1:0]];",
        "always @* y = a < b ? 1 : a >= b ? 0 : 1'bz;",
    ],
)
@pytest.mark.parametrize("cut_latches", [False, True])
def test_a_path_that_no_row_takes_leaves_no_latch_and_no_x(body, cut_latches):
    circuit = read("v", module(body, "input [63:0] a, b, output reg y"), cut_latches=cut_latches)
    assert (len(circuit.inputs), circuit.outputs, circuit.dont_cares, circuit.notes) == (128, ("y",), (0,), ())


def test_a_latch_that_holds_on_one_row_of_very_many_is_a_latch():
    text = module("always @* if (a != 64'hfeedfacecafebeef) y = a[0];", "input [63:0] a, output reg y")
    assert "'y' is a latch" in refusal("v", text).cause


def test_a_write_at_a_variable_index_in_a_register_with_a_reset():
    body = """reg [3:0] r; reg m [1:2]; always @(posedge clock or posedge i[0])
        if (i[0]) r <= 0; else r[i[2:1] -: 2] <= 3;
        always @(posedge clock) m[i[2:1]] <= i[0]; assign y = ^r ^ m[1] ^ m[2];"""
    circuit = read("v", module(body, "input clock, input [2:0] i, output y"), cut_latches=True)
    found = columns(circuit)

    def following(name, **ones):
        row = "".join(str(ones.get(bit.replace("[", "").rstrip("]"), 0)) for bit in circuit.inputs)
        return found[name.replace("[", "_next[")][int(row, 2)]

    assert [following(f"r[{k}]", r3=1) for k in range(4)] == ["1", "0", "0", "1"]
    assert [following(f"r[{k}]", r3=1, i0=1) for k in range(4)] == ["0"] * 4
    assert [following(f"m[{k}]", i0=1, i2=1) for k in (1, 2)] == ["0", "1"]
    assert [following(f"m[{k}]", i0=1, i1=1, i2=1, m2=1) for k in (1, 2)] == ["0", "1"]


@pytest.mark.parametrize(
    ("body", "right", "cure"),
    [
        ("always @* begin y[1:0] = 0; y[3:2] = 0; y[i -: 2] = 3; end", "11 01 00 00", "assign all of 'y'"),
        (
            "struct packed { logic [2:0] a; logic [0:0] b; } s; always @* begin s = 0; s.b[i] = 1; y = s; end",
            "10 00 00 00",
            "a vector of its own",
        ),
    ],
)
def test_an_old_yosys_gives_way_to_the_packaged_one_or_names_it(body, right, cure):
    text = module(body, "input i, output reg [3:0] y")
    assert list(columns(read("sv", text)).values()) == right.split()
    with using("system"):
        try:
            assert list(columns(read("sv", text)).values()) == right.split()
        except InputError as error:
            assert (error.line, cure in error.cause, "[verilog]" in error.cause) == (2, True, True)
