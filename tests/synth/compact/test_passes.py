"""Single passes of the optimiser, each replayed by the checker."""

from random import Random

import circuits
import numpy as np
import pytest

import tcircuit
from tcircuit.model.circuit import CircuitBuilder
from tcircuit.model.convert import as_circuit
from tcircuit.model.netlist import Netlist
from tcircuit.prove.checker import check
from tcircuit.prove.checker.elaborate import elaborate
from tcircuit.solvers import threads
from tcircuit.synth import effort
from tcircuit.synth.compact.aig.observability import sweep_unobserved
from tcircuit.synth.compact.aig.sweep import sweep
from tcircuit.synth.compact.core.editor import Context, Editor
from tcircuit.synth.compact.resubstitution import parts, passes
from tcircuit.synth.objective import Objective


def round_robin(count):
    """Each grant has a chain of its own round the whole ring, though one chain would nearly serve them all."""
    builder = CircuitBuilder(f"{name}{k}" for name in "pr" for k in range(count))
    grants = []
    for last in range(count):
        token = 0
        for k in ((last + step) % count for step in range(1, count + 1)):
            passed = builder.all_of([token, builder.literals[f"r{(k - 1) % count}"] ^ 1])
            token = builder.any_of([passed, builder.literals[f"p{k}"]])
        grants.append((f"g{last}", builder.all_of([token, builder.literals[f"r{last}"]])))
    return builder.build(grants)


@pytest.mark.parametrize("heaviest", [1, 9, 1 << 24])
def test_simulation_agrees_with_whole_numbers(heaviest):
    rng, gates = Random(heaviest), []
    for signal in range(21, 80):
        weights = {s: rng.choice([-1, 1]) * rng.randint(1, heaviest) for s in rng.sample(range(1, signal), signal % 9)}
        gates.append((weights, rng.randint(-3 * heaviest, 3 * heaviest)))
    patterns = Editor(Netlist.of(20, gates, []), Context(Objective())).draw()
    values = np.unpackbits(patterns.view(np.uint8), axis=1).astype(np.int64)
    assert (abs(values[1:21].mean(1) - 0.5) < 0.1).all()
    for signal, (weights, threshold) in enumerate(gates, 21):
        assert (values[signal] == (sum(weight * values[s] for s, weight in weights.items()) >= threshold)).all()


def test_chains_that_differ_only_where_nothing_sees_it_are_shared():
    circuit, context = round_robin(24), Context(Objective())
    plain = sweep(elaborate(circuit), context, 8000)
    shared = sweep_unobserved(plain, context, 8000)
    assert plain.units > 1000 and shared.units < 200
    assert check(circuit, as_circuit(shared), shared.certificate)


def test_a_wide_gate_is_not_simulated_once_for_each_wire():
    netlist, context = Netlist.of(1000, [(dict.fromkeys(range(1, 1001), 1), 500)], [2002]), Context(Objective())
    assert sweep_unobserved(netlist, context, 1000).units == 1 and context.work < 1_000_000


def test_parts_make_one_proved_pass_whatever_the_threads(monkeypatch):
    for module in (parts, passes):
        monkeypatch.setattr(module, "LEAST_PART", 40)
    circuit, results = circuits.multiplier(7), []
    for cores in (1, 3):
        monkeypatch.setattr(threads, "most_threads", lambda cores=cores: cores)
        netlist, context = elaborate(circuit), Context(Objective(max_weight=255))
        for settings in (effort.CAREFUL, *effort.PERTURBING[:2]):
            netlist = passes.reduce_area(netlist, context, settings, 10**9, None)
        assert check(circuit, as_circuit(netlist), netlist.certificate)
        results.append((list(netlist.gates()), context.work))
    assert results[0] == results[1] and 2 * netlist.units < elaborate(circuit).units


def test_the_network_does_not_depend_on_the_threads(monkeypatch):
    networks = []
    for cores in (1, 3):
        monkeypatch.setattr(threads, "most_threads", lambda cores=cores: cores)
        networks.append(tcircuit.compile(circuits.datapath(24, Random(7))))
    assert networks[0] == networks[1]
