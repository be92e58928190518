"""Ports keep their declaration: in `run`, in the saved network and in exported Verilog."""

import json
import pickle
from dataclasses import replace
from pathlib import Path

import pytest
from consumers import run

import tcircuit
from tcircuit.model.buses import Port, buses

SOURCE = """module source(output signed [0:4] y, input [0:2] a, input signed [5:3] b, output [2:2] z,
  input signed c, input [0:-1] d, output signed n);
  assign y = $signed({1'b0, a}) + b + c, z = d > a, n = b < 0;
endmodule
"""


@pytest.fixture
def compiled(cli, program):
    program("yosys")
    Path("source.v").write_text(SOURCE)
    assert cli("compile", "source.v", "-o", "saved.json").status == 0


def test_bits_and_numbers():
    port = Port("a", "input", (0, 2), True)
    assert (port.bits, port.number([1, 0, 1]), port.number([1, 1, 0])) == (["a[2]", "a[1]", "a[0]"], -3, 3)
    assert buses(["a[0]", "a[1]", "a[2]", "b[4]", "b[5]", "c[0]", "c[2]"], "input", [port]) == [
        port,
        Port("b", "input", (5, 4)),
    ]


@pytest.mark.parametrize("source", ["source.v", "saved.json"])
def test_run_takes_and_gives_numbers_as_declared(cli, compiled, source):
    assert cli("run", source, "a=1", "b=-4", "c=-1", "d=2").out == "y = -4\nz = 1\nn = -1\n"
    assert cli("run", source, "a=6", "b=3'sd3", "c=0", "d=1").out == "y = 9\nz = 0\nn = 0\n"


def test_an_exported_module_stands_in_for_its_source(cli, compiled, program):
    """By position and by name, on every row. The outputs go to wider wires, so that their sign counts."""
    assert cli("export", "saved.json", "-o", "network.v").status == 0
    Path(
        "bench.v"
    ).write_text("""module bench; reg [8:0] i; wire [7:0] y0, y1, y2, n0, n1, n2; wire z0, z1, z2; integer row;
      source s(y0, i[2:0], i[5:3], z0, i[6], i[8:7], n0);
      network p(y1, i[2:0], i[5:3], z1, i[6], i[8:7], n1);
      network q(.a(i[2:0]), .b(i[5:3]), .c(i[6]), .d(i[8:7]), .y(y2), .z(z2), .n(n2));
      initial for (row = 0; row < 512; row = row + 1) begin
        i = row; #1 $display("%b %b %b", {y0, z0, n0}, {y1, z1, n1}, {y2, z2, n2});
      end endmodule""")
    run(program("iverilog"), "-o", "bench", "bench.v", "source.v", "network.v", cwd=".")
    rows = [line.split() for line in run("vvp", "bench", cwd=".").splitlines()]
    assert len(rows) == 512
    assert all(source == by_position == by_name and set(source) <= set("01") for source, by_position, by_name in rows)
    assert tcircuit.parse("network.v").ports == tcircuit.parse("source.v").ports


def test_declarations_survive_every_way_to_a_network(cli, compiled):
    ports = tcircuit.parse("source.v").ports
    network = tcircuit.load("saved.json")
    again = [
        tcircuit.compile(network, shape="gates"),
        pickle.loads(pickle.dumps(network)),
        tcircuit.learn(network).network,
    ]
    assert [other.ports for other in again] == [ports] * 3
    assert [port.name for port in network.cone("z[2]").ports] == ["a", "z", "d"]
    assert "not their sign or significance" in network.save("network.blif")[0]


@pytest.mark.parametrize(
    ("port", "cause"),
    [
        ({"name": "a", "direction": "input", "range": [0, 10**30]}, "bits that are not inputs"),
        ({"name": "y", "direction": "input"}, "bits that are not inputs"),
        ({"name": "a", "direction": "inout"}, '"input" or "output"'),
        ({"name": "a", "direction": "input", "range": [1]}, "two integers"),
        ({"name": "a", "direction": "input", "signed": 1}, "true or false"),
    ],
)
def test_a_damaged_declaration_is_refused(cli, port, cause):
    tcircuit.compile("not a").save("saved.json")
    Path("saved.json").write_text(json.dumps(json.loads(Path("saved.json").read_text()) | {"ports": [port]}))
    assert cause in cli("table", "saved.json").err


def test_a_call_takes_a_bus_as_a_number_and_words_gives_them_back():
    network = tcircuit.compile("s[0] = a[0] xor c; s[1] = a[1]; z = c")
    assert network(a=2, c=1) == network(c=1, **{"a[0]": 0, "a[1]": 1}) == {"s[0]": 1, "s[1]": 1, "z": 1}
    assert network.words(a=2, c=1) == {"s": 3, "z": 1}
    signed = replace(network, ports=[("a", "input", (0, 1), True), ("s", "output", (1, 0), True)])
    assert signed.words(a=-2, c=0) == {"s": 1, "z": 0}
    assert signed.words(a=1, c=0) == {"s": -2, "z": 0}


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"a": 4, "c": 0}, "'a' must be an unsigned number of 2 bits, not 4"),
        ({"a": -1, "c": 0}, "'a' must be an unsigned number of 2 bits, not -1"),
        ({"a": 1 << 20000, "c": 0}, "not 0x1000"),
        ({"a": 1, "a[0]": 1, "c": 0}, "two values are given for 'a"),
        ({"c": 0}, "no value is given for 'a'$"),
        ({"a[0]": 0, "c": 0}, r"no value is given for 'a\[1\]'"),
        ({"b": 0}, "no input 'b'; it has 'a', 'c'"),
    ],
    ids=lambda case: case if isinstance(case, str) else "",
)
def test_a_number_must_fit_its_bus(given, cause):
    with pytest.raises(tcircuit.InputError, match=cause):
        tcircuit.compile("y = a[0] and a[1] and c").words(**given)
