"""Compiling with state: which registers stay, which are inverted, and that behaviour is kept."""

import random
from itertools import product

import pytest
from reading import read
from sequential import random_network, random_steps, run

import tcircuit
from tcircuit.synth.draft import Draft
from tcircuit.synth.state.inversion import with_inverted_registers


def bench(*gates, outputs="y"):
    ports = ["INPUT(a)", "INPUT(b)", *(f"OUTPUT({name})" for name in outputs)]
    return read("bench", "\n".join([*ports, *gates]))


@pytest.mark.parametrize("options", [{}, {"shape": "gates"}, {"shape": "compact"}, {"layered": True}])
def test_random_networks_keep_their_behaviour(options):
    for seed in range(12):
        source = random_network(seed, registers=3, units=5, loops=seed % 3)
        network = tcircuit.compile(source, effort="fast", **options)
        assert run(network, random_steps(source)) == run(source, random_steps(source))
        assert len(network.registers) == len(source.registers) or options.get("shape") != "gates"
        assert network.trimmed() == network or options.get("shape") == "gates"


@pytest.mark.parametrize(
    ("gates", "kept"),
    [
        (["p = DFF(n)", "n = AND(p, a)", "y = OR(p, b)"], []),
        (["p = DFF(a)", "q = DFF(b)", "y = AND(p, b)"], ["p"]),
        (["p = DFF(m)", "q = DFF(n)", "m = XOR(p, a)", "n = XOR(q, a)", "y = AND(p, q)"], ["p"]),
        (["p = DFF(m)", "q = DFF(n)", "m = XOR(p, a)", "n = XOR(q, a)", "y = XOR(p, q, b)"], []),
        (["p = DFF(n)", "n = AND(p, a)", "q = DFF(b)", "m = AND(p, q)", "y = OR(m, a)"], []),
        (["p = DFF(b)", "m = AND(p, a)", "y = OR(m, a)"], []),
    ],
    ids=["constant", "unread", "repeated", "cancelling", "read only by a constant", "read to no effect"],
)
def test_needless_registers_are_removed(gates, kept, tmp_path):
    network = tcircuit.compile(source := bench(*gates), shape="compact")
    assert [register.name for register in network.registers] == kept
    network.save(tmp_path / "n.json", tmp_path / "n.proof")
    assert tcircuit.verify(source, tmp_path / "n.json", proof=tmp_path / "n.proof")


def test_a_register_is_stored_inverted_to_save_its_inverter():
    source = bench("n = NOT(a)", "p = DFF(n)", "y = AND(p, b)")
    network = tcircuit.compile(source, shape="compact")
    assert (network.registers, network.size.units) == ((("p_n", "a", 1),), 1)
    assert not network.provenance.fewest
    assert network.simulate([[0, 1], [1, 1], [1, 1]]).tolist() == [[0], [1], [0]]


def flipped(draft, flips):
    first = draft.inputs - len(flips) + 1
    moved = [0] * first + list(flips) + [0] * len(draft.units)
    own = [0] * (len(draft.outputs) - len(flips)) + list(flips)
    return Draft(draft.inputs, draft.units, [o ^ moved[o >> 1] ^ f for o, f in zip(draft.outputs, own, strict=True)])


def test_no_choice_of_inverted_registers_has_fewer_units():
    for seed in range(200):
        rng = random.Random(seed)
        draft = Draft(6, [({1: 1, 2: 1}, 2), ({1: 1, 2: 1}, 1)])
        # No ring: each register reads an input, a unit or an earlier register.
        nexts = [2 * rng.choice([1, 7, 8, *range(3, node)]) + rng.randint(0, 1) for node in range(3, 7)]
        draft.outputs = [rng.randrange(2, 18) for _ in range(3)] + nexts
        least = min(flipped(draft, flips).size().units for flips in product((0, 1), repeat=4))
        assert with_inverted_registers(draft, 4)[0].size().units == least


def test_limits_hold_for_one_step():
    source = random_network(3, inputs=3, registers=3, units=8)
    network = tcircuit.compile(source, shape="compact", effort="fast", max_fanin=2, max_weight=1)
    assert (network.size.max_fanin, network.size.max_weight) <= (2, 1)
    assert run(network, random_steps(source)) == run(source, random_steps(source))
    assert [n.simulate(random_steps(source)).tolist() for n in tcircuit.tradeoff(source, effort="fast")[:1]] == [
        run(source, random_steps(source))
    ]
