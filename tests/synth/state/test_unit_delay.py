import pytest
from sequential import random_network, random_steps, run

import tcircuit
from tcircuit import InputError, LimitError, Network
from tcircuit.prove.checker.ticks import START_UP, check_ticks
from tcircuit.synth.objective import Objective
from tcircuit.synth.state import unit_delay
from tcircuit.synth.state.unit_delay import with_unit_delay


def assert_one_tick_each(network):
    units, registers = {unit.name for unit in network.units}, {register.name for register in network.registers}
    assert network.size.depth <= 1
    assert {register.next for register in network.registers} <= units
    assert {source for _, source in network.outputs} <= registers


@pytest.mark.parametrize("objective", [Objective(), Objective(max_fanin=3, max_weight=2)])
@pytest.mark.parametrize("loops", [False, True])
def test_random_networks_keep_their_behaviour_and_limits(objective, loops):
    periods, has_pulses = set(), set()
    for seed in range(60):
        source = random_network(seed, inputs=1 + seed % 2, registers=seed % 6, units=3 + seed % 9, loops=loops)
        network, whole, schedule = with_unit_delay(source, objective)
        assert_one_tick_each(network)
        assert run(network, random_steps(source, 15)) == run(source, random_steps(source, 15))
        assert check_ticks(whole, network, schedule).startswith("for period")
        assert not objective.excesses(network.size)
        periods.add(network.timing.period)
        has_pulses.add(START_UP in dict(schedule))
    assert has_pulses == {False, True}
    assert periods > {1} if loops else periods == {1}


@pytest.mark.parametrize(
    ("formula", "units", "timing"),
    [
        ("z(t) = p(t-1) and not p(t-2)", 2, (1, 0)),
        ("a xor b", 3, (1, 2)),
        ("y = a", 1, (1, 1)),
        ("output m; m(t) = set(t-1) or m(t-1) and not clear(t-1)", 1, (1, 0)),
        ("output q; q(t) = q(t-1) xor a(t-1)", 3, (2, 0)),
    ],
)
def test_textbook_networks(formula, units, timing):
    network = tcircuit.compile(formula, shape="compact", unit_delay=True)
    assert_one_tick_each(network)
    assert (network.size.units, network.timing) == (units, timing)
    assert network.provenance.proof.endswith(f"for period {timing[0]} and latency {timing[1]}")
    assert not network.provenance.fewest


def test_a_loop_shares_its_units_among_its_registers():
    units = [(f"u{k}", {f"u{k - 1}" if k else "r", "x"}, 1) for k in range(6)]
    units = [(name, dict.fromkeys(sorted(sources), -1), 0) for name, sources, _ in units]
    source = Network(("x",), units, [("y", "r")], registers=[("p", "u5", 0), ("q", "p", 1), ("r", "q", 0)])
    network, _, _ = with_unit_delay(source, Objective())
    assert network.timing.period == 2
    assert run(network, random_steps(source)) == run(source, random_steps(source))


def test_a_tolerance_holds_for_copies_and_pulses():
    source = random_network(5, units=8, loops=False)
    network = tcircuit.compile(source, effort="fast", unit_delay=True, tolerance=10)
    objective = Objective.of(tcircuit.synth.options.Options(tolerance=10))
    assert all(objective.tolerates(weights.values(), threshold) for _, weights, threshold in network.units if weights)


def test_a_network_with_a_timing_compiles_to_its_steps():
    source = random_network(4)
    again = tcircuit.compile(with_unit_delay(source, Objective())[0], shape="compact", effort="fast")
    assert again.timing is None
    assert run(again, random_steps(source)) == run(source, random_steps(source))


def test_refusals(monkeypatch):
    with pytest.raises(InputError, match="every network has depth 1"):
        tcircuit.tradeoff("a xor b", unit_delay=True)
    monkeypatch.setattr(unit_delay, "MAX_COPIES", 3)
    with pytest.raises(LimitError, match="takes 8 copy units"):
        tcircuit.compile("y(t) = p(t-8)", unit_delay=True)
