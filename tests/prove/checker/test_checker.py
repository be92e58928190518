"""The checker, by mutation: whatever is changed in a certificate, it is refused or the function stays the same."""

from collections import Counter
from random import Random

import circuits
import numpy as np
import pytest

from tcircuit.errors import ProofError
from tcircuit.model.circuit import CircuitBuilder, Gate
from tcircuit.model.convert import as_circuit
from tcircuit.model.netlist import Netlist
from tcircuit.prove.checker.elaborate import elaborate
from tcircuit.prove.checker.passes import Checker
from tcircuit.prove.checker.steps import DEFINE, DIGITS, REWRITE, SUBSTITUTE, SUM, TIGHTEN, WORDS, encoded
from tcircuit.prove.checker.structure import same_structure
from tcircuit.synth.compact.aig.sweep import sweep
from tcircuit.synth.compact.arithmetic.adders import find_adders
from tcircuit.synth.compact.core.editor import Context
from tcircuit.synth.compact.core.settings import PassSettings
from tcircuit.synth.compact.mapping.mapper import map_cuts
from tcircuit.synth.compact.resubstitution.passes import reduce_area
from tcircuit.synth.gates import mirror
from tcircuit.synth.objective import Objective

OBJECTIVE = Objective(max_weight=255, max_fanin=64)
XOR = Netlist.of(2, [({1: 1, 2: 1}, 2), ({1: 1, 2: 1, 3: -2}, 1)], [8])


def tables(netlist):
    return as_circuit(netlist).tables()


def replayed(netlist, steps):
    checker = Checker(netlist)
    checker.check(np.array(steps, np.int64))
    return checker.result()


def propagating(*hints):
    return [0, 0, len(hints), *hints]


@pytest.mark.parametrize("stage", ["sweep", "adders", "mapping", "removal"])
def test_a_changed_number_never_changes_the_function(stage):
    context, rng = Context(OBJECTIVE), Random(stage)
    passes = {
        "sweep": lambda netlist: sweep(netlist, context, 10_000),
        "adders": lambda netlist: find_adders(netlist, context),
        "mapping": lambda netlist: map_cuts(netlist, context),
        "removal": lambda netlist: reduce_area(netlist, context, PassSettings(area_per_unit=12), 10**9, None),
    }
    netlist = elaborate(circuits.tangle(7, 30, seed=4))
    for name in list(passes)[: list(passes).index(stage)]:
        netlist = passes[name](netlist)
    steps, expected, outcomes = passes[stage](netlist).certificate.passes[-1].tolist(), tables(netlist), Counter()
    assert replayed(netlist, steps).units < netlist.units
    for _ in range(1500):
        mutant, at = list(steps), rng.randrange(len(steps))
        mutant[at] = rng.choice([steps[at] + 1, steps[at] - 1, -steps[at] or 2, rng.choice(steps) + 1, 1 << 62])
        try:
            result = replayed(netlist, mutant)
        except ProofError:
            outcomes["refused"] += 1
        else:
            assert tables(result) == expected
    assert outcomes["refused"] > 1000


def test_a_tight_gate_may_be_substituted_and_no_other():
    both_ways = [*propagating(0, 3, 0), *propagating(0, 3, 0)]
    reader = Netlist.of(2, [({1: 1, 2: 1}, 2), ({1: 1, 2: 1, 3: -2}, 1), ({4: 3, 1: 1}, 3)], [10])
    substitution = [SUBSTITUTE, 5, 4, 3, *encoded(({1: 4, 2: 3, 3: -6}, 3))]
    with pytest.raises(ProofError):
        replayed(reader, substitution)
    result = replayed(reader, [TIGHTEN, 4, *both_ways, *substitution])
    assert (result.units, tables(result)) == (2, tables(reader))
    with pytest.raises(ProofError):
        replayed(reader, [TIGHTEN, 3, *both_ways])


def test_true_gates_that_form_a_cycle_are_refused():
    copy = [DEFINE, *encoded(({4: 1}, 1))]
    with pytest.raises(ProofError, match="cycle"):
        replayed(XOR, [*copy, REWRITE, 4, *encoded(({5: 2, 1: 1}, 2)), *propagating(5, 0), *propagating(5, 0)])


@pytest.mark.parametrize(
    "steps",
    [
        [REWRITE, 1, *encoded(({1: 1}, 1)), *propagating(0), *propagating(0)],
        [DEFINE, *encoded(({5: 1}, 1))],
        [DEFINE, *encoded(({-1: 1}, 1))],
        [DEFINE, *encoded(({1: 1 << 40}, 1))],
        [DEFINE, 2, 1, 1, 1],
        [REWRITE, 4, *encoded(({1: 1, 2: 1}, 1))],
        [REWRITE, 4, *encoded(({1: 1, 2: 1}, 1)), *propagating(-1)],
        [9, 4],
        [-1, 4],
        [DIGITS, 0],
        [DIGITS, 1, 2],
        [WORDS, 1 << 20, 0],
        [WORDS, 8, 1, 1, -2, 0, 1, -2, 0],
        [WORDS, 8, 1, 1, 2, 0, 1, 2, 0],
        [WORDS, 8, 1, 1, 8, 0],
        [SUM, 4, *encoded(({1: 1, 2: 1, 3: -2}, 1)), 0, 0],
    ],
)
def test_malformed_steps_are_refused(steps):
    with pytest.raises(ProofError):
        replayed(XOR, steps)


@pytest.mark.parametrize("seed", range(40))
def test_elaboration_keeps_the_function(seed):
    rng, builder = Random(seed), CircuitBuilder("abcdef")
    for _ in range(8):
        fanins = [rng.randrange(2 * (7 + len(builder))) for _ in range(rng.randrange(6))]
        weights = [rng.choice([-1, 1]) * rng.choice([0, 1, 2, 5, 300, 10**30]) for _ in fanins]
        builder.threshold(fanins, weights, sum(weights[::2]) + rng.randrange(2))
        builder.gate(rng.choice([Gate.AND, Gate.OR, Gate.NAND, Gate.NOR, Gate.XOR]), fanins)
    circuit = circuits.word(builder, range(2 * (7 + len(builder))))
    assert tables(elaborate(circuit)) == tables(elaborate(circuit, 1, 2)) == circuit.tables()


def test_a_changed_unit_is_another_structure_unless_it_computes_the_same():
    circuit, rng, caught = circuits.tangle(6, 25, seed=5), Random(0), 0
    assert same_structure(circuit, as_circuit(mirror(circuit)[0].finish(circuit)))
    for _ in range(200):
        draft = mirror(circuit)[0]
        weights, _ = rng.choice(draft.units)
        weights[rng.choice(list(weights))] += rng.choice([-2, 2, 3])
        mutant = as_circuit(draft.finish(circuit))
        caught += not (is_same := same_structure(circuit, mutant))
        assert not is_same or mutant.tables() == circuit.tables()
    assert caught > 100
