"""A wide circuit cut into the cones of its outputs."""

from collections.abc import Sequence

from tcircuit.circuit import Circuit, CircuitBuilder, Gate
from tcircuit.prove import forms
from tcircuit.synth.draft import Draft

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


def normalised(cone: Circuit) -> tuple[forms.Forms, int, int]:
    """The gates of a one-output circuit in normal form, and the literals of its output and of its don't-cares."""
    found, moved = {}, [2 * node for node in range(cone.first_gate)]
    for node, kind, fanins in cone.gates():
        operands = [moved[literal >> 1] ^ literal & 1 for literal in fanins]
        form, literal = forms.normalise(kind, operands, cone.thresholds.get(node - cone.first_gate))
        moved.append(2 * node if form else literal)
        if form:
            found[node] = form, literal
    driver, dont_care = (moved[literal >> 1] ^ literal & 1 for literal in (cone.drivers[0], cone.dont_cares[0]))
    return found, driver, dont_care


def split(cone: Circuit) -> tuple[Draft, Circuit]:
    """The threshold gates that read only inputs, as the outputs of a layer, and the rest as a circuit on them."""
    gates, driver, _ = normalised(cone)
    lowest = {node for node, (form, _) in gates.items() if form.weights and max(form.fanins) < 2 * cone.first_gate}
    upper = [node for node in forms.cone(gates, [driver >> 1], lowest) if node in gates]
    read = {driver >> 1, *(literal >> 1 for node in upper for literal in gates[node][0].fanins)}
    layer, leaves = Draft(len(cone.inputs)), sorted(read - {0, *upper})
    for node in leaves:
        form, negated = gates.get(node, (forms.Form((2 * node,), (1,), 1), 0))
        layer.outputs.append(layer.add(zip(form.fanins, form.weights, strict=True), form.threshold) ^ negated)
    builder = CircuitBuilder(f"h{node}" for node in leaves)
    moved = {0: 0} | {node: 2 * k for k, node in enumerate(leaves, 1)}
    for node in upper:
        (fanins, weights, threshold), negated = gates[node]
        operands = [moved[literal >> 1] ^ literal & 1 for literal in fanins]
        gate = builder.threshold(operands, weights, threshold) if weights else builder.gate(Gate.XOR, operands)
        moved[node] = gate ^ negated
    return layer, builder.build([("y", moved[driver >> 1] ^ driver & 1)])
