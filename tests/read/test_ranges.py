import pytest
from reading import read

import tcircuit


@pytest.mark.parametrize(
    ("given", "names"),
    [
        ("x8..x11", "x8 x9 x10 x11"),
        ("p,a[2]..a[0],q", "p a[2] a[1] a[0] q"),
        (["u08..u10", "r2c1..r2c2"], "u08 u09 u10 r2c1 r2c2"),
        ("x10..x8", "x10 x9 x8"),
        ("a..b,x1..y2", "a..b x1..y2"),
    ],
)
def test_names(given, names):
    assert tcircuit.parse("1", inputs=given).inputs == tuple(names.split())


def test_every_kind_of_source(cli):
    assert cli("table", "x2", "--inputs", "x1..x2", "--json").json["outputs"] == {"y": "0101"}
    assert tcircuit.parse([0, 1, 1, 0], inputs="p1..p2").inputs == ("p1", "p2")
    assert read("csv", "x1,x2,y\n0,1,1\n", inputs=("x2..x1",)).inputs == ("x2", "x1")
    assert "limit of 100,000" in cli("compile", "x1", "--inputs", "x1..x99999999999").err


def test_a_name_that_only_looks_like_a_range():
    circuit = read("csv", "x1..x3,b1,b2,y\n0,1,1,1\n", inputs=("b1..b2", "x1..x3"))
    assert circuit.inputs == ("b1", "b2", "x1..x3")
    assert tcircuit.parse(circuit, inputs="x1..x3,b1..b2").inputs == ("x1..x3", "b1", "b2")
