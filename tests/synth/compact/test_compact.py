"""Sizes on generated circuits. Each result is also compared with its source, apart from its own proof."""

import subprocess
import sys
from dataclasses import replace
from random import Random

import circuits
import pytest

import tcircuit
from tcircuit.errors import LimitError, ProofError
from tcircuit.model.circuit import CircuitBuilder
from tcircuit.model.convert import as_circuit
from tcircuit.prove.checker.elaborate import elaborate
from tcircuit.synth.compact import optimiser
from tcircuit.synth.draft import Draft


def compiled(circuit, shape="compact", **options):
    network = tcircuit.compile(circuit, shape=shape, **options)
    rng, result = Random(0), as_circuit(network)
    bits = [[rng.getrandbits(1024) for _ in range(3)] for _ in circuit.inputs]
    columns = [a | (a & b & c) << 1024 | (a | b | c) << 2048 for a, b, c in bits]
    assert result.simulate(columns, 3072, result.drivers) == circuit.simulate(columns, 3072, circuit.drivers)
    return network


@pytest.mark.parametrize("effort", ["fast", "normal"])
@pytest.mark.parametrize(
    ("build", "size", "units"),
    [
        (circuits.adder, 28, 32),
        (circuits.prefix_adder, 28, 32),
        (circuits.prefix_adder, 126, 144),
        (circuits.multiplier, 10, 129),
        (circuits.booth_multiplier, 10, 131),
        (circuits.equality, 32, 9),
        (circuits.comparator, 24, 3),
        (circuits.tree_comparator, 32, 4),
    ],
)
def test_arithmetic_is_rebuilt_from_words(build, size, units, effort):
    network = compiled(build(size), effort=effort)
    assert network.size.units <= units
    assert network.size.max_weight <= 255
    assert network.provenance == ("compact", False, "step by step, by an independent checker")


@pytest.mark.parametrize("count", [17, 23, 31, 32, 33, 63, 64])
def test_parity_takes_a_unit_for_each_digit_of_the_count(count):
    assert compiled(circuits.parity(count)).size.units <= count.bit_length()


@pytest.mark.parametrize(("count", "needed"), [(41, 17), (101, 51), (301, 150)])
def test_a_comparison_of_a_count_is_one_unit(count, needed):
    network = compiled(circuits.voter(count, needed))
    assert (network.size.units, network.size.max_weight, network.provenance.fewest) == (1, 1, True)


def test_control_logic():
    assert compiled(circuits.priority_encoder(32)).size.units <= 16
    assert compiled(circuits.tangle(24, 120, seed=1)).size.units <= 90


def test_without_a_weight_limit_each_digit_of_a_sum_is_a_unit():
    assert compiled(circuits.adder(20), max_weight=None).size.units == 21


@pytest.mark.parametrize("circuit", [circuits.adder(9), circuits.multiplier(9), circuits.tangle(20, 60, seed=2)])
@pytest.mark.parametrize(
    "limits",
    [
        {"max_fanin": 2},
        {"max_fanin": 4},
        {"max_fanin": 7, "max_weight": 3},
        {"max_weight": 1},
        {"max_weight": 2, "max_fanin": 5, "layered": True},
    ],
    ids=str,
)
def test_limits_hold(circuit, limits):
    network = compiled(circuit, effort="fast", **limits)
    assert network.size.max_fanin <= limits.get("max_fanin", 10**6)
    assert network.size.max_weight <= limits.get("max_weight", 255)
    if limits.get("layered"):
        layers = network.layers
        assert all(layers[source] == layers[unit.name] - 1 for unit in network.units for source in unit.weights)


def test_the_last_copy_of_an_output_bears_its_name():
    network = tcircuit.compile("s = a xor b xor c; k = maj(a, b, c)", shape="compact", layered=True)
    assert network.outputs == (("s", "s"), ("k", "k"))


def test_a_gate_past_the_limits_is_taken_apart():
    names = ", ".join(f"x{k}" for k in range(30))
    assert compiled(as_circuit(tcircuit.compile(f"atleast(11, {names})")), max_fanin=6).size.max_fanin <= 6
    builder = CircuitBuilder(f"x{k}" for k in range(18))
    heavy = builder.threshold(builder.literals.values(), [3**k * 10**12 + 1 for k in range(18)], 3**17 * 10**12)
    assert compiled(circuits.word(builder, [heavy]), effort="fast").size.max_weight <= 255


def test_depth_is_traded_for_units():
    circuit = circuits.prefix_adder(12)
    compact, shallow = compiled(circuit), compiled(circuit, "shallow")
    assert compact.size.units < shallow.size.units
    assert shallow.size.depth <= 4 < compact.size.depth
    assert compiled(circuit, max_depth=5).size.depth <= 5


def test_a_limit_that_cannot_be_met_is_told_from_one_that_was_not():
    with pytest.raises(LimitError, match="cannot be met: y\\[0\\] depends on at least 20 inputs") as error:
        compiled(circuits.parity(20), max_fanin=4, max_depth=2)
    assert error.value.impossible
    with pytest.raises(LimitError, match=r"though one may exist\. The nearest network has") as error:
        compiled(circuits.multiplier(9), max_depth=3, effort="fast")
    assert not error.value.impossible
    assert error.value.nearest["depth"] > 3


@pytest.mark.parametrize("shape", ["compact", "gates"])
def test_a_fault_after_the_optimiser_is_caught(monkeypatch, shape):
    finish = Draft.finish

    def faulty(*arguments):
        network = finish(*arguments)
        last = network.units[-1]
        return replace(network, units=(*network.units[:-1], last._replace(threshold=last.threshold + 1)))

    monkeypatch.setattr(Draft, "finish", faulty)
    with pytest.raises(ProofError):
        tcircuit.compile(circuits.adder(10), shape=shape, effort="fast")


def test_a_netlist_that_the_checker_did_not_build_is_caught(monkeypatch):
    circuit = circuits.adder(10)
    forgery = (own := elaborate(circuit))._replace(outputs=own.outputs ^ 1)
    monkeypatch.setattr(optimiser, "optimise", lambda *_: [forgery])
    with pytest.raises(ProofError, match="not the gates that were proved"):
        tcircuit.compile(circuit)


def test_one_unit_is_not_the_fewest_where_dont_cares_might_allow_a_wire():
    builder = CircuitBuilder(f"x{k}" for k in range(17))
    circuit = builder.build([("y", builder.all_of([2, 4]))], {"y": builder.all_of([2, 5])})
    network = tcircuit.compile(circuit)
    assert network.size.units == 0 or not network.provenance.fewest


def test_every_process_writes_the_same_bytes(tmp_path):
    tcircuit.compile(circuits.tangle(20, 50, seed=3), shape="gates").save(tmp_path / "source.blif")
    for name in ("first.json", "second.json"):
        command = [sys.executable, "-m", "tcircuit", "compile", "source.blif", "-o", name]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert (tmp_path / "first.json").read_bytes() == (tmp_path / "second.json").read_bytes()


def test_small_inputs_and_single_gates_never_load_kernels():
    script = """if True:
        import sys, tcircuit
        names = [f"x{k}" for k in range(1001)]
        for formula in (f"atleast(501, {', '.join(names)})", " and not ".join(names[:40])):
            network = tcircuit.compile(formula)
            assert network.size.units == 1 and network.provenance.fewest
        tcircuit.compile("s = a xor b xor c; carry = maj(a, b, c)", shape="compact")
        assert "llvmlite" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("seed", range(30))
def test_random_datapaths_under_random_limits(seed):
    rng = Random(seed)
    limits = {"max_weight": rng.choice([255, 255, None, 1, 2, 7]), "max_fanin": rng.choice([None, None, 2, 4, 9])}
    circuit = circuits.datapath(17, rng)
    network = tcircuit.compile(circuit, shape=rng.choice(["compact", "shallow"]), effort="fast", **limits)
    assert as_circuit(network).tables() == circuit.tables()
