"""`keep`: a named signal of the source is a unit of the network, whatever else is asked."""

from dataclasses import replace
from itertools import product

import pytest
from reading import read

import tcircuit
from tcircuit import InputError, named
from tcircuit.errors import ProofError
from tcircuit.prove import prove

FORMULA = "output y; p = a xor b; n = not p; again = p; same = c; never = a and not a; y = p xor c"
KEPT = ["p", "n", "again", "same", "never", "y", "a"]
ROWS = list(product((0, 1), repeat=3))
VALUES = [[a ^ b, 1 - (a ^ b), a ^ b, c, 0, a ^ b ^ c, a] for a, b, c in ROWS]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"shape": "gates"},
        {"shape": "compact"},
        {"shape": "compact", "layered": True},
        {"shape": "compact", "tolerance": 10},
        {"unit_delay": True},
    ],
)
def test_kept_signals_are_there_and_are_proved(options, tmp_path):
    network = tcircuit.compile(FORMULA, keep=KEPT, effort="fast", **options)
    assert [output.name for output in network.outputs] == ["y"]
    assert network.simulate(ROWS, KEPT[:-1]).tolist() == [row[:-1] for row in VALUES]
    assert network.timing or set(KEPT[:-1]) <= {unit.name for unit in network.units}
    network.save(tmp_path / "n.json", tmp_path / "n.proof")
    assert tcircuit.verify(FORMULA, tmp_path / "n.json", proof=tmp_path / "n.proof")


def test_a_wrong_kept_unit_fails_its_proof_though_the_outputs_are_right():
    network = tcircuit.compile(FORMULA, keep="same")
    units = [unit._replace(weights={"a": 1}) if unit.name == "same" else unit for unit in network.units]
    for wrong in (replace(network, units=units), network.trimmed()):
        assert tcircuit.verify(FORMULA, wrong)
        with pytest.raises(ProofError):
            prove(tcircuit.parse(FORMULA), wrong, network.certificate)


def test_a_proof_by_comparison_covers_kept_signals_too(tmp_path):
    source = "output y; m = x0 and x1; y = m or " + " or ".join(f"x{k}" for k in range(18))
    (network := tcircuit.compile(source, keep="m", shape="two-level")).save(proof := tmp_path / "n.proof")
    assert network.certificate.method == "comparison"
    assert tcircuit.verify(source, network, proof=proof)
    units = [unit._replace(threshold=1) if unit.name == "m" else unit for unit in network.units]
    with pytest.raises(tcircuit.UndecidedError, match="does not fit"):
        tcircuit.verify(source, replace(network, units=units), proof=proof)


def test_a_netlist_keeps_nets_and_registers_even_if_nothing_reads_them():
    gates = "INPUT(a)\nOUTPUT(y)\nn = NOT(a)\nq = DFF(n)\ny = AND(q, a)\nt[0] = XOR(q, a)\nt[1] = DFF(a)"
    network = tcircuit.compile(read("bench", gates, keep=("q", "t")), keep=["q", "t"], shape="compact")
    assert {"q", "t[0]", "t[1]"} <= {unit.name for unit in network.units}
    assert network.simulate([[0], [1], [1]], ["q", "t[0]", "t[1]"]).tolist() == [[0, 0, 0], [1, 0, 0], [0, 1, 1]]


def test_verilog_keeps_a_sum_within_a_sum(program, cli):
    program("yosys")
    with open("m.v", "w") as file:
        file.write("module m(input [2:0] a, b, c, output [2:0] y); wire [3:0] t = a + b; assign y = t + c; endmodule")
    assert cli("compile", "m.v", "--keep", "t", "--effort", "fast", "-o", "n.json", "-o", "n.proof").status == 0
    row = [1, 1, 1, 0, 1, 1, 0, 0, 0]
    assert tcircuit.load("n.json").evaluate(row, [f"t[{k}]" for k in range(4)]).tolist() == [1, 0, 1, 1]
    assert cli("verify", "m.v", "n.json", "--proof", "n.proof").status == 0


def test_one_bit_of_a_bus_and_a_constant_may_be_kept():
    def function(a):
        return named(a + named(3, "three"), "sum") & 1

    network = tcircuit.compile(function, widths=2, keep=["sum[2]", "three"])
    assert {"sum[1]", "sum[2]", "three[0]", "three[1]"} - set(network.layers) == {"sum[1]"}
    assert network.evaluate([[0, 0], [1, 0]], ["sum[2]", "three[1]"]).tolist() == [[0, 1], [1, 1]]


def test_a_typed_networks_unit_may_be_kept():
    network = tcircuit.compile("h = [a + b >= 2]; y = [h + c >= 2]", keep="h", shape="compact")
    assert network.evaluate([[1, 1, 0], [0, 1, 1]], ["h", "y"]).tolist() == [[1, 0], [0, 0]]


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        (FORMULA, {"keep": "agian"}, "no signal 'agian' to keep; did you mean 'again'"),
        (lambda a: named(a + 1, "y") & 2, {"keep": "y", "widths": 2}, "a port of that name is another signal"),
        (lambda a: named(a + 1, "a"), {"keep": "a", "widths": 2}, "a port of that name is another signal"),
        (read("bench", "INPUT(a)\nOUTPUT(y)\nn = NOT(a)\ny = OR(n, a)"), {"keep": "n"}, "needs `keep` there too"),
    ],
)
def test_refusals(source, options, cause):
    with pytest.raises(InputError, match=cause):
        tcircuit.compile(source, **options)
