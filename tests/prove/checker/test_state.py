"""Claims about registers and ticks: a wrong one never passes."""

import random
from dataclasses import replace

import pytest
from sequential import random_network, random_steps, run

import tcircuit
from tcircuit.errors import ProofError
from tcircuit.prove import prove
from tcircuit.prove.checker.ticks import check_ticks
from tcircuit.synth.objective import Objective
from tcircuit.synth.state.unit_delay import with_unit_delay


def changed(items, rng, change):
    k = rng.randrange(len(items))
    return (*items[:k], change(items[k]), *items[k + 1 :])


def mutant(network, rng):
    sources = [*network.inputs, *(register.name for register in network.registers)]

    def rewired(unit):
        return unit._replace(weights=dict(list(unit.weights.items())[1:]) | {rng.choice(sources): rng.choice([-1, 1])})

    changes = [
        ("registers", lambda register: register._replace(initial=1 - register.initial)),
        ("registers", lambda register: register._replace(next=rng.choice(list(network.layers)))),
        ("units", lambda unit: unit._replace(threshold=unit.threshold + rng.choice([-1, 1]))),
        ("units", rewired),
        ("outputs", lambda output: output._replace(source=rng.choice(sources))),
    ]
    field, change = rng.choice([(field, change) for field, change in changes if getattr(network, field)])
    if network.timing and rng.random() < 0.1:
        return replace(network, timing=rng.choice([(network.timing[0] + 1, network.timing[1]), (1, rng.randrange(4))]))
    return replace(network, **{field: changed(getattr(network, field), rng, change)})


def passes(proof, *arguments):
    try:
        return bool(proof(*arguments))
    except ProofError:
        return False


def behave_alike(first, second):
    """Many short runs, since it is the first steps that initial values spoil."""
    return all(run(first, steps) == run(second, steps) for steps in (random_steps(first, 10, k) for k in range(6)))


def test_no_wrong_network_or_schedule_passes_for_its_ticks():
    verdicts = []
    for seed in range(40):
        rng, source = random.Random(seed), random_network(seed, units=7, loops=seed % 2)
        network, whole, schedule = with_unit_delay(source, Objective())
        for _ in range(12):
            other = mutant(network, rng)
            claims = changed(schedule, rng, lambda c, rng=rng: (rng.choice([c[0], -1]), c[1] + rng.randint(-1, 1)))
            verdicts.append(passes(check_ticks, whole, other, rng.choice([schedule, schedule, claims])))
            assert not verdicts[-1] or behave_alike(source, other)
    assert 0 < sum(verdicts) < len(verdicts) / 3


def test_no_wrong_network_or_claim_passes_for_its_registers():
    verdicts = []
    for seed in range(25):
        rng, source = random.Random(seed), random_network(seed, registers=3)
        network = tcircuit.compile(source, effort="fast", shape="compact")
        for _ in range(12):
            other, certificate = mutant(network, rng), network.certificate
            key = rng.choice(["equals", "stored", None])
            if key and getattr(certificate, key):
                literals = changed(getattr(certificate, key), rng, lambda _, rng=rng: rng.randint(-1, 12))
                certificate = certificate._replace(**{key: literals})
            verdicts.append(passes(prove, source, other, certificate))
            assert not verdicts[-1] or behave_alike(source, other)
    assert 0 < sum(verdicts) < len(verdicts) / 3


COUNT = "output y; a(t) = not a(t-1); b(t) = b(t-1) xor a(t-1); y(t) = b(t-1)"


@pytest.mark.parametrize(
    ("equals", "stored", "cause"),
    [
        ((2, 0), (), "differs from its source"),  # b is not always 0
        ((2, 2), (2,), "differs from its source"),  # nor always a
        ((2, 4), (4,), "differs from its source"),  # a is not unread
        ((2, 1), (), "start with different values"),
        ((4, 2), (), "not the source's registers"),
        ((2,), (), "not the source's registers"),
    ],
)
def test_a_false_claim_fails_even_with_a_network_that_was_made_for_it(equals, stored, cause):
    source = tcircuit.parse(COUNT)
    registers = [("q", "u", 0)] * len(stored)
    unit = ("u", {"q": 1 if stored == (4,) else -1}, stored == (4,)) if stored else ("u", {}, 1)
    network = tcircuit.Network((), [unit], [("y", "q" if stored else "u")], registers=registers)
    certificate = tcircuit.model.certificate.Certificate("rows", equals=equals, stored=stored)
    with pytest.raises(ProofError, match=cause):
        prove(source, network, certificate)


def test_a_saved_proof_of_ticks_replays_and_is_for_that_timing_alone(tmp_path):
    network = tcircuit.compile(COUNT, unit_delay=True)
    network.save(proof := tmp_path / "n.proof")
    assert "for period" in tcircuit.verify(COUNT, network, proof=proof).proof
    assert tcircuit.verify(COUNT.replace("y", "z"), network, proof=proof, by_position=True)
    for timing in (None, (network.timing.period, network.timing.latency + 1)):
        with pytest.raises(ProofError):
            prove(tcircuit.parse(COUNT), replace(network, timing=timing), network.certificate)
