"""A wide circuit cut into the cones of its outputs."""

from collections.abc import Sequence

from tcircuit.circuit import Circuit, CircuitBuilder, Gate

_GROUPS_TRIED = 64


def groups(circuit: Circuit, most_inputs: int) -> list[tuple[list[int], list[int]]]:
    """Input nodes and the outputs that read them, the widest first. Only a lone output has over `most_inputs`."""
    supports = [0, *(1 << node for node in range(1, circuit.first_gate))]
    for _, _, fanins in circuit.gates():
        support = 0
        for literal in fanins:
            support |= supports[literal >> 1]
        supports.append(support)
    reads = [supports[a >> 1] | supports[b >> 1] for a, b in zip(circuit.drivers, circuit.dont_cares, strict=True)]
    found: list[tuple[int, list[int]]] = []
    for output in sorted(range(len(reads)), key=lambda output: -reads[output].bit_count()):
        for k in range(max(0, len(found) - _GROUPS_TRIED), len(found)):
            support, outputs = found[k]
            if support & reads[output] and (support | reads[output]).bit_count() <= most_inputs:
                found[k] = support | reads[output], [*outputs, output]
                break
        else:
            found.append((reads[output], [output]))
    return [([k for k, bit in enumerate(f"{mask:b}"[::-1]) if bit == "1"], outputs) for mask, outputs in found]


def extract(circuit: Circuit, inputs: Sequence[int], outputs: Sequence[int]) -> Circuit:
    """The circuit of some outputs, over input nodes that include all that they read."""
    first = circuit.first_gate
    fanins: dict[int, list[int]] = {}
    stack = [literals[k] >> 1 for literals in (circuit.drivers, circuit.dont_cares) for k in outputs]
    while stack:
        if (node := stack.pop()) >= first and node not in fanins:
            fanins[node] = circuit.fanins[circuit.starts[node - first] : circuit.starts[node - first + 1]].tolist()
            stack += [literal >> 1 for literal in fanins[node]]
    builder = CircuitBuilder(circuit.inputs[node - 1] for node in inputs)
    moved = {0: 0} | {node: 2 * k for k, node in enumerate(inputs, 1)}

    def move(literal: int) -> int:
        return moved[literal >> 1] ^ literal & 1

    for node in sorted(fanins):
        kind, operands = Gate(circuit.kinds[node - first]), map(move, fanins[node])
        numbers = circuit.thresholds.get(node - first)
        moved[node] = builder.threshold(operands, *numbers) if numbers else builder.gate(kind, operands)
    return builder.build(
        ((circuit.outputs[k], move(circuit.drivers[k])) for k in outputs),
        {circuit.outputs[k]: move(circuit.dont_cares[k]) for k in outputs},
    )
