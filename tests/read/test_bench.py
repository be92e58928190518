import random
import subprocess

import pytest
from reading import assert_refused, columns, read

from tcircuit.read import read_source

HEAD = "INPUT(a)\ninput ( b )\nInput(c) # last\nOUTPUT(y)\n"


@pytest.mark.parametrize(
    ("gate", "column"),
    [
        ("AND(a, b, c)", "00000001"),
        ("or(a,b)", "00111111"),
        ("NAND(a)", "11110000"),
        ("NOR( a ,\tc )", "10100000"),
        ("XNOR(a, b, c)", "10010110"),
        ("NXOR(a, b)", "11000011"),
        ("INV(c)", "10101010"),
        ("BUF(b)", "00110011"),
        ("vdd", "11111111"),
        ("OR(gnd, c)", "01010101"),
        ("LUT 0x2 (a, b)", "00001100"),
        ("LUT 0xE(a, b)", "00111111"),
        ("LUT 0xd8 (a, b, c)", "01010011"),  # the cure that the refusal of MUX gives
        ("LUT 0x1 ()", "11111111"),
        ("LUT 0x0 ()", "00000000"),
    ],
)
def test_gates(gate, column):
    assert columns(read("bench", f"{HEAD}y = {gate}")) == {"y": column}


@pytest.mark.parametrize("count", [3, 6, 10])
def test_the_first_argument_of_a_lut_is_the_lowest_bit(count):
    table, names = random.Random(count).getrandbits(1 << count), [f"x{k}" for k in range(count)]
    text = f"INPUT({', '.join(reversed(names))})\nOUTPUT(y)\ny = LUT {table:#x} ({', '.join(names)})\n"
    assert read("bench", text).tables()[0][0] == table


def test_cut_latches():
    text = "INPUT(a)\nOUTPUT(y)\nq = DFF(y)\ny = XOR(a, q)\nr = DFFRSE(q, gnd, gnd, gnd, gnd)\n"
    circuit = read("bench", text, cut_latches=True)
    assert circuit.inputs == ("a", "q", "r")
    assert columns(circuit) == {"y": "00111100", "q_next": "00111100", "r_next": "00110011"}


def test_what_abc_writes_in_each_format_is_the_same_function(program, tmp_path):
    rng, nets = random.Random(1), [f"x{k}" for k in range(8)]
    lines = [f"INPUT({name})" for name in nets] + [f"OUTPUT(n{k})" for k in range(190, 200)]
    for k in range(200):
        kind = rng.choice(["AND", "OR", "NAND", "NOR", "XOR", "XOR", "XNOR"])
        lines.append(f"n{k} = {kind}({', '.join(rng.sample(nets, 2 if 'X' in kind else 3))})")
        nets.append(f"n{k}")
    (tmp_path / "in.bench").write_text("\n".join(lines) + "\n")
    script = "read in.bench; strash; write_aiger -s a.aig; write_bench -l b.bench; &get -n; &w c.aig; if -K 6; "
    script += "write_bench d.bench; write_blif e.blif; collapse; write_pla f.pla"
    subprocess.run([program("berkeley-abc"), "-q", script], cwd=tmp_path, check=True, capture_output=True)
    expected = columns(read_source(tmp_path / "in.bench"))
    for name in ("a.aig", "b.bench", "c.aig", "d.bench", "e.blif", "f.pla"):
        assert columns(read_source(tmp_path / name)) == expected, name


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("y = MUX(a, b, c)", "versions of ABC disagree"),
        ("y = MAJ(a, b, c)", "unknown gate 'MAJ'"),
        ("y = NOT(a, b)", "takes one input, not 2"),
        ("y = AND()", "has no inputs"),
        ("y = AND(a, b", "cut short"),
        ("y = AND(a b)", "expected INPUT(x)"),
        ("y = AND(a, b) c", "expected INPUT(x)"),
        ("y = AND(a, d)", "'d' is read but never driven"),
        ("y = AND(a, y)", "loop"),
        ("y = vdd(a)", "takes no inputs"),
        ("y = LUT 0x1f (a, b)", "more bits than the 4 rows"),
        ("y = LUT(a, b)", "has a table"),
        (f"y = LUT 0x1 ({'a, ' * 16}a)", "limit of 16"),
    ],
)
def test_refusals(text, cause):
    assert_refused("bench", HEAD + text, 5, cause)
