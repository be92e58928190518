from itertools import product

import pytest
from sequential import random_network

from tcircuit.model.circuit import CircuitBuilder, Gate
from tcircuit.model.convert import as_circuit
from tcircuit.prove import equivalence
from tcircuit.prove.sequential import correspondence
from tcircuit.prove.sequential.correspondence import equal_registers


def twin_counters(bits):
    """Two counters, of which the second is stored inverted and has other gates."""
    builder = CircuitBuilder(["go", *(f"{side}{k}" for side in "ab" for k in range(bits))])
    go, *state = builder.literals.values()
    a, b = state[:bits], [literal ^ 1 for literal in state[bits:]]
    nexts = [builder.gate(Gate.XOR, [a[k], builder.all_of([go, *a[:k]])]) for k in range(bits)]
    for bit in b:
        carry = builder.all_of([go, bit])
        nexts.append(builder.threshold([go, bit, carry], [1, 1, -2], 1) ^ 1)
        go = carry
    return builder.build((str(k), literal) for k, literal in enumerate(nexts)).with_registers([0] * bits + [1] * bits)


def test_bits_that_simulation_never_moves_are_not_taken_for_constants():
    firsts = list(range(4, 52, 2))
    assert equal_registers(twin_counters(24), "normal") == firsts + [literal ^ 1 for literal in firsts]


@pytest.mark.parametrize("patience", [1, 16])
def test_the_answer_holds_at_the_start_and_after_any_step(patience, monkeypatch):
    monkeypatch.setattr(correspondence, "_FIRST_PATIENCE", patience)
    merged = 0
    for seed in range(60):
        circuit = as_circuit(random_network(seed, registers=5))
        equals, nexts = equal_registers(circuit, "fast"), [register.next for register in circuit.registers]
        merged += sum(literal != 2 * node for node, literal in enumerate(equals, 3))
        states = product((0, 1), repeat=5)
        kept = [state for state in states if list(state) == circuit.simulate([0, 0, *state], 1, equals)]
        assert tuple(register.initial for register in circuit.registers) in kept
        for state, row in product(kept, product((0, 1), repeat=2)):
            assert tuple(circuit.simulate([*row, *state], 1, nexts)) in kept
    assert merged > 30


def test_what_is_not_settled_is_given_up(monkeypatch):
    own = list(range(4, 28, 2))
    monkeypatch.setattr("tcircuit.prove.equivalence.clauses.Clauses.are_equal", lambda *_: None)
    assert equal_registers(twin_counters(6), "normal") == own
    monkeypatch.setitem(equivalence.BUDGETS, "normal", 10)
    assert equal_registers(twin_counters(6), "normal") == own
