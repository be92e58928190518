from pathlib import Path

import pytest
from reading import assert_refused, columns, read

from tcircuit.read import read_source

HEAD = "title\n.model m\n.input a b\n.output y\n"


def test_units_are_kept_and_the_buffers_of_outputs_are_not():
    network = read_source(Path(__file__).parent / "samples/all.th")
    assert columns(network) == {"y": "0110", "n": "1110", "one": "1111"}
    assert network.outputs == (("y", "t"), ("n", "n"), ("one", "one"))
    assert set(map(str, (tuple(unit) for unit in network.units))) == {
        "('h', {'a': 1, 'b': 1}, 2)",
        "('t', {'a': 1, 'b': 1, 'h': -2}, 1)",
        "('n', {'h': -1}, 0)",
        "('one', {}, 0)",
    }


def test_constants_repeated_sources_and_outputs_that_are_read():
    gates = ".threshold a y\n1 1\n.threshold CONST1 zero\n-1 0\n.threshold y b b zero z\n2 1 +1 9 4\n.end"
    network = read("th", ".input a b\n.output y zero z\n" + gates)
    assert columns(network) == {"y": "0011", "zero": "0000", "z": "0001"}
    assert network.units[-1].weights == {"a": 2, "b": 2, "zero": 9}


@pytest.mark.parametrize(
    ("body", "line", "cause"),
    [
        (".threshold a b y\n", 5, "cut short"),
        (".threshold a b y\n1 1\n", 6, "expected 3 integers"),
        (".threshold a b y\n1 1 1.5\n", 6, "expected 3 integers"),
        (".threshold a b y\n9 9 1", 6, "cut short inside this threshold"),
        (".threshold a c y\n1 1 2\n", 5, "'c' is read but never driven"),
        (".threshold a y y\n1 1 2\n", 5, "loop"),
        (".threshold a CONST1\n1 1\n", 5, "cannot be a gate"),
        (".input CONST1\n", 5, "cannot be a port"),
        (".names a y\n", 5, "expected .input"),
        ("", 4, "'y' is never driven"),
    ],
)
def test_refusals(body, line, cause):
    assert_refused("th", HEAD + body, line, cause)
