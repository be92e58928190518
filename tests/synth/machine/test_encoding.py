import random
from itertools import product
from pathlib import Path

import pytest
from machines import circuit_obeys, kiss2, machine_of, random_rows

import tcircuit
from tcircuit.model.convert import as_circuit
from tcircuit.read import read_source
from tcircuit.synth.machine import encode
from tcircuit.synth.options import Options

DETECTOR = Path(__file__).parents[3] / "examples" / "detector.kiss2"


@pytest.fixture
def compiled(tmp_path):
    def compile_rows(rows, **options):
        (path := tmp_path / "m.kiss2").write_text(kiss2(rows))
        return tcircuit.compile(path, **{"shape": "compact", "effort": "fast", **options})

    return compile_rows


@pytest.mark.parametrize("seed", range(12))
def test_random_machines(compiled, seed):
    rows = random_rows(random.Random(seed), seed % 4, 1 + seed % 6, 1 + seed % 3, gaps=seed % 2 / 6)
    assert circuit_obeys(rows, as_circuit(compiled(rows)))


@pytest.mark.parametrize(
    "options",
    [{"shape": "gates"}, {"shape": "two-level"}, {"shape": "auto"}, {"max_depth": 2}, {"max_fanin": 3}],
    ids=str,
)
def test_options_are_kept(compiled, options):
    rows = random_rows(random.Random(3), 2, 4, 2)
    network = compiled(rows, **options)
    assert circuit_obeys(rows, as_circuit(network))
    assert network.size.max_fanin <= options.get("max_fanin", 99)
    assert network.size.depth <= (2 if options.get("shape") == "two-level" else options.get("max_depth", 99))


def test_a_delay_needs_no_unit(compiled):
    rows = [(x, a + b + c, x + a + b, c) for a, b, c, x in product("01", repeat=4)]
    network = compiled(rows)
    assert (network.size.units, len(network.registers)) == (0, 3)


def test_outputs_that_depend_on_the_state_alone_are_its_code(compiled):
    ring = ["000", "100", "110", "111", "011", "001"]
    rows = [("-", code, ring[(k + 1) % 6], code) for k, code in enumerate(ring)]
    assert compiled(rows).size.units == 1


def test_many_inputs(compiled):
    rows = random_rows(random.Random(1), 30, 4, 2)
    assert "against the state table" in compiled(rows).provenance.proof


def test_a_table_that_asks_nothing_of_its_initial_state(compiled):
    assert not compiled([("1", "a", "*", "-"), ("1", "b", "b", "1")]).registers


def test_the_detector_loses_two_states_and_beats_plain_codes():
    circuit, options = read_source(DETECTOR), Options(shape="compact")
    encoding = encode(circuit, options)
    assert "spare" not in encoding.codes
    assert encoding.codes["again"] == encoding.codes["got1"]
    assert encoding.drafts[0].size().units <= 3
    assert encode(circuit, options)[1:] == encoding[1:]


def test_a_large_table_keeps_plain_codes():
    rows = [("-", f"s{k}", f"s{(k + 1) % 1100}", str(k % 2)) for k in range(1100)]
    assert encode(machine_of(rows), Options()).codes["s5"] == "10100000000"


@pytest.mark.parametrize("shape", ["compact", "gates"])
def test_the_reported_codes_are_what_the_registers_hold(cli, shape):
    assert "State codes, first register first" in cli("compile", DETECTOR, "--shape", shape, "-o", "n.json").out
    network = tcircuit.load("n.json")
    held = network.simulate([[1], [0], [1], [1], [0], [0], [0]], [register.name for register in network.registers])
    for state, values in zip(["idle", "got1", "got10", "got101", "again", "got10", "idle"], held, strict=True):
        assert all(sign in ("-", str(v)) for sign, v in zip(network.compiler["states"][state], values, strict=True))
    assert "against the state table" in tcircuit.verify(network, DETECTOR).proof
