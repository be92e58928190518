"""What a circuit with registers computes in a step, as against what it only passes on."""

from tcircuit.model.circuit import Circuit
from tcircuit.model.cones import cone


def exact_outputs(circuit: Circuit) -> dict[int, str]:
    """By literal, the outputs that are never left open."""
    outputs = zip(circuit.outputs, circuit.drivers, circuit.dont_cares, strict=True)
    return {literal: name for name, literal, is_open in outputs if not is_open}


def logic_of(circuit: Circuit) -> Circuit:
    """The core, without the next values that only copy an input, a register or an output, and what only those read."""
    if not circuit.registers:
        return circuit.core
    count, copies = len(circuit.outputs), {*range(2, 2 * circuit.first_gate, 2), *exact_outputs(circuit)}
    computed = [count + k for k, register in enumerate(circuit.registers) if register.next not in copies]
    return cone(circuit.core, [*range(count), *computed])
