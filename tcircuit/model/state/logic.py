"""What a circuit with registers computes in a step, as against what it only passes on."""

from tcircuit.model.circuit import Circuit
from tcircuit.model.cones import cone


def logic_of(circuit: Circuit) -> Circuit:
    """The core, without the next values that only copy an input or a register, and without what only those read."""
    if not circuit.registers:
        return circuit.core
    count, copies = len(circuit.outputs), range(2, 2 * circuit.first_gate, 2)
    computed = [count + k for k, register in enumerate(circuit.registers) if register.next not in copies]
    return cone(circuit.core, [*range(count), *computed])
