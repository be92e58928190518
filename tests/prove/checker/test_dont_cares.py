"""Passes that use the source's don't-cares: they may change the open rows, and no others."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest

import tcircuit
from tcircuit.errors import ProofError
from tcircuit.model.circuit import CircuitBuilder, Gate
from tcircuit.model.convert import as_circuit
from tcircuit.prove.checker import check
from tcircuit.prove.checker.dont_cares import GuardedChecker
from tcircuit.prove.checker.elaborate import elaborate
from tcircuit.prove.checker.exhaustive import first_difference
from tcircuit.synth.compact.aig.observability import sweep_unobserved
from tcircuit.synth.compact.core.editor import Context
from tcircuit.synth.objective import Objective


def selector(count):
    """It selects by a one-hot code, and any other code is open. The second output is never open."""
    builder = CircuitBuilder(f"x{k}" for k in range(2 * count))
    select, data = ([*builder.literals.values()][k::2] for k in (0, 1))
    codes = [builder.all_of([s ^ (s != own) for s in select]) for own in select]
    chosen = builder.any_of([builder.all_of(pair) for pair in zip(codes, data, strict=True)])
    outputs = [("y", chosen), ("z", builder.gate(Gate.XOR, data[:2]))]
    return builder.build(outputs, {"y": builder.any_of(codes) ^ 1})


def swept(circuit):
    return sweep_unobserved(elaborate(circuit), context := Context(Objective(), circuit), 10**6), context


def test_a_wide_source_loses_the_logic_that_only_open_rows_need():
    builder = CircuitBuilder(f"x{k}" for k in range(18))
    a, *rest = builder.literals.values()
    odd = builder.gate(Gate.XOR, rest[:6])
    circuit = builder.build([("y", builder.all_of([builder.gate(Gate.XOR, [a, odd]), *rest[6:]]))], {"y": odd})
    network = tcircuit.compile(circuit)
    assert network.size.units == 1 < tcircuit.compile(replace(circuit, dont_cares=(0,))).size.units
    assert network.certificate.method == "steps" and first_difference(circuit, as_circuit(network)) is None


def test_such_a_proof_does_not_hold_for_a_source_without_them():
    netlist, _ = swept(circuit := selector(4))
    assert check(circuit, as_circuit(netlist), netlist.certificate)
    closed = replace(circuit, dont_cares=(0, 0))
    assert first_difference(closed, as_circuit(netlist)) is not None
    with pytest.raises(ProofError):
        check(closed, as_circuit(netlist), netlist.certificate)


def test_a_changed_number_changes_no_row_that_matters():
    (netlist, context), rng, refused = swept(circuit := selector(4)), Random(0), 0
    steps = netlist.certificate.passes[0][1:].tolist()
    for _ in range(400):
        mutant, at = list(steps), rng.randrange(len(steps))
        mutant[at] = rng.choice([steps[at] + 1, steps[at] - 1, -steps[at] or 2, rng.choice(steps) + 1])
        checker = GuardedChecker(elaborate(circuit), context.dont_cares)
        try:
            checker.check(np.array(mutant))
            assert first_difference(circuit, as_circuit(checker.result())) is None
        except ProofError:
            refused += 1
    assert refused > 200
