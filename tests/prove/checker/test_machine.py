import random
from dataclasses import replace

import pytest
from machines import circuit_obeys, machine_of, random_rows

from tcircuit.errors import ProofError
from tcircuit.model.circuit import CircuitBuilder
from tcircuit.model.convert import as_circuit
from tcircuit.prove.checker.machine import prove_against_table
from tcircuit.synth.gates import mirror


def mirrored(circuit):
    core = as_circuit(mirror(circuit.core)[0].as_netlist())
    return core.with_registers([register.initial for register in circuit.registers])


def is_proved(rows, network):
    try:
        return "against the state table" in prove_against_table(machine_of(rows).machine, network)
    except ProofError:
        return False


def test_just_the_right_networks_are_proved():
    verdicts, rng = [], random.Random(0)
    for seed in range(12):
        rows = random_rows(rng, seed % 4, 4, 2, gaps=0.1)
        network = mirrored(machine_of(rows))
        assert is_proved(rows, network)
        first, *others = network.registers
        mutants = [replace(network, registers=(first._replace(initial=1 - first.initial), *others))]
        for gate, (weights, threshold) in rng.choices(sorted(network.thresholds.items()), k=4):
            mutants.append(replace(network, thresholds={**network.thresholds, gate: (weights, threshold - 1)}))
        for mutant in mutants:
            verdicts.append(circuit_obeys(rows, mutant))
            assert is_proved(rows, mutant) == verdicts[-1]
    assert 5 < sum(verdicts) < len(verdicts) - 5


def test_a_state_may_have_codes_that_make_no_cube():
    builder = CircuitBuilder(["x", "p", "q"])
    x, p, q = builder.literals.values()
    network = builder.build([("y", builder.threshold([p, q], [1, 1], 1)), ("p_next", x), ("q_next", x ^ 1)])
    assert is_proved([("-", "a", "a", "1")], network.with_registers([0, 1]))
    assert not is_proved([("-", "a", "a", "1")], network.with_registers([0, 0]))


@pytest.mark.parametrize(("threshold", "is_right"), [(41, True), (40, False)])
def test_one_wrong_row_among_many_inputs_is_found(threshold, is_right):
    builder = CircuitBuilder(f"x{k}" for k in range(40))
    network = builder.build([("y", builder.threshold(builder.literals.values(), [1] * 40, threshold))])
    assert is_proved([("-" * 40, "a", "a", "0")], network) == is_right


def test_a_cube_is_split_where_three_values_do_not_decide():
    builder = CircuitBuilder(f"x{k}" for k in range(40))
    x = builder.literals["x39"]
    network = builder.build([("y", builder.threshold([x, builder.threshold([x], [-1], 0)], [1, 1], 1))])
    assert is_proved([("-" * 40, "a", "a", "1")], network)


def test_other_ports_and_other_gates_are_refused():
    rows = [("1", "a", "b", "1"), ("1", "b", "a", "0")]
    assert not is_proved(rows, machine_of(rows))
    assert not is_proved([("11", "a", "a", "-")], mirrored(machine_of(rows)))
