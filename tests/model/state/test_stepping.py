import pickle
from dataclasses import replace

import numpy as np
import pytest
from sequential import random_network, random_steps, run

import tcircuit
from tcircuit import InputError, Network
from tcircuit.model.circuit import CircuitBuilder, Gate
from tcircuit.model.convert import as_circuit
from tcircuit.model.state import stepping, suffixed
from tcircuit.model.state.ticks import stepwise
from tcircuit.model.tabulation import values_on

UNITS = [("both", {"t": 1, "q": 1}, 2), ("flip", {"t": 1, "q": 1, "both": -2}, 1)]
TOGGLE = Network(("t",), UNITS, [("y", "q")], registers=[("q", "flip", 0)])


@pytest.fixture(params=["interpreted", "compiled"])
def engine(request, monkeypatch):
    monkeypatch.setattr(stepping, "_WIRES_INTERPRETED", 0 if request.param == "compiled" else 1 << 30)
    monkeypatch.setattr(stepping, "_WIRES_PER_CALL", 200)  # so that the state must carry from block to block


def test_networks_step_as_the_model_says(engine):
    for seed in range(30):
        network = random_network(seed, inputs=seed % 3)
        network = replace(network, timing=(1 + seed % 4, seed % 5)) if seed % 2 else network
        steps = random_steps(network, 20)
        assert network.simulate(steps).tolist() == run(network, steps)


def test_every_kind_of_gate_steps(engine):
    builder = CircuitBuilder("abq")
    gates = [builder.gate(kind, [2, 5, 7]) for kind in (Gate.AND, Gate.OR, Gate.NAND, Gate.NOR, Gate.XOR)]
    gates += [builder.gate(Gate.NOT, [7]), builder.threshold([3, 4, 1, 7], [2, -3, 1, 1], 1) ^ 1, 1]
    core = builder.build((str(k), literal) for k, literal in enumerate([*gates, gates[4]]))
    rows = np.random.default_rng(0).integers(0, 2, (50, 2), np.int8)
    state, expected = 1, []
    for a, b in rows.tolist():
        *outputs, state = core.simulate([a, b, state], 1, core.drivers)
        expected.append(outputs)
    assert values_on(core.with_registers([1]), rows).tolist() == expected


def test_weights_past_64_bits_stay_exact(engine):
    network = Network(("t",), [("u", {"t": 1 << 70, "q": -(1 << 70)}, 1)], [("y", "q")], registers=[("q", "u", 0)])
    assert network.simulate([[1]] * 4).tolist() == [[0], [1], [0], [1]]


def test_a_run_can_go_on_from_where_another_ended():
    *_, (last,) = TOGGLE.simulate([[1], [0]], signals=["flip"])
    assert TOGGLE.simulate([[1], [0]], state=[last]).tolist() == [[1], [0]]
    assert TOGGLE.simulate([[1], [0]]).tolist() == [[0], [1]]
    assert TOGGLE.simulate([]).shape == (0, 1)
    assert pickle.loads(pickle.dumps(TOGGLE)) == TOGGLE


def test_without_registers_each_step_is_a_row():
    assert tcircuit.compile("a and b").simulate([[1, 1], [0, 1]]).tolist() == [[1], [0]]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: TOGGLE(t=1), "use network.simulate"),
        (lambda: TOGGLE.evaluate([[1]]), "use network.simulate"),
        (lambda: TOGGLE.simulate([[1], [2]]), "row 1 has 2"),
        (lambda: TOGGLE.simulate([[1]], ["z"]), "no input, register or unit 'z'"),
        (lambda: TOGGLE.simulate([[1]], state=[1, 0]), "one value for each of 'q'"),
        (lambda: TOGGLE.simulate([[1]], state=[[1], [0]]), "the state is one row"),
        (lambda: replace(TOGGLE, timing=(1, 1)).simulate([[1]], state=[1]), "steps overlap"),
        (lambda: TOGGLE.simulate([1, 0, 1]), "one value for each of 't'"),
    ],
)
def test_refusals(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_the_core_is_one_step():
    assert TOGGLE.core(t=1, q=1) == {"y": 1, "q_next": 0}
    assert TOGGLE.with_core(TOGGLE.core) == TOGGLE
    assert as_circuit(TOGGLE).core.outputs == ("y", "q_next")


def test_a_cone_follows_registers():
    network = replace(TOGGLE, outputs=[("y", "q"), ("z", "r")], registers=[*TOGGLE.registers, ("r", "t", 1)])
    assert network.cone("y") == TOGGLE
    assert network.cone("z") == Network(("t",), [], [("z", "r")], registers=[("r", "t", 1)])


def test_new_names_keep_a_bus_together():
    names = ["q[0]", "q[1]", "m[2][0]", "r"]
    assert suffixed(names, "_next", ["q_next[1]", "r_next"]) == ["q_next_[0]", "q_next_[1]", "m_next[2][0]", "r_next_"]


def test_any_timing_can_be_taken_a_step_at_a_time_unless_it_reads_ahead():
    outcomes = set()
    for seed in range(150):
        network = replace(random_network(seed, loops=seed % 2), timing=(1 + seed % 3, seed % 5))
        try:
            plain = stepwise(network)
        except InputError as error:
            outcomes.add("of a later step" in error.cause)
        else:
            outcomes.add(plain.timing)
            assert run(plain, random_steps(network, 15)) == run(network, random_steps(network, 15))
    assert outcomes == {True, None}
