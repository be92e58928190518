"""The miter: two circuits on shared inputs, with an output for each pair of outputs that is true where they differ."""

from collections.abc import Sequence
from dataclasses import dataclass

from tcircuit.circuit import FALSE, TRUE, Circuit, CircuitBuilder, Gate
from tcircuit.errors import InputError
from tcircuit.network import listed


@dataclass(frozen=True)
class Miter:
    circuit: Circuit
    firsts: tuple[int, ...]  # per output, its literal in the first side
    border: int  # the gates below this node come from one side, and the rest from the other
    has_dont_cares: bool
    notes: tuple[str, ...]  # what may explain a difference

    @property
    def steps_to_simulate(self) -> int:
        """About how many operations on columns one simulation takes."""
        weights = (w for weights, _ in self.circuit.thresholds.values() for w in weights)
        return len(self.circuit.kinds) + len(self.circuit.fanins) // 2 + sum(2 + w.bit_length() for w in weights)

    def differences(self, row: Sequence[int]) -> dict[str, tuple[int, int]]:
        """The value on each side of every output that differs on a row."""
        names = self.circuit.outputs
        values = self.circuit.simulate(row, 1, self.circuit.drivers + self.firsts)
        found = zip(names, values, values[len(names) :], strict=False)
        return {name: (first, 1 - first) for name, differs, first in found if differs}


def join(first: Circuit, second: Circuit, by_position: bool = False) -> Miter:
    """Ports match by name or by position, and keep the first side's names."""
    partners = _match_outputs(first, second, by_position)
    second_inputs = _renamed_inputs(first, second) if by_position else second.inputs
    builder = CircuitBuilder(dict.fromkeys(first.inputs + second_inputs))
    sides = [(first, first.inputs), (second, second_inputs)]
    # Sweeping keeps the earlier of two equal nodes, and small gates make better cuts than wide units.
    order = -1 if len(second.kinds) > len(first.kinds) else 1
    (a, a_open), (b, b_open) = [_copy(builder, *side) for side in sides[::order]][::order]
    border = len(builder.inputs) + 1 + max(len(first.kinds), len(second.kinds))
    outputs = []
    for k, j in enumerate(partners):
        specified = [literal ^ 1 for literal in (a_open[k], b_open[j]) if literal != FALSE]
        outputs.append((first.outputs[k], builder.all_of([builder.gate(Gate.XOR, [a[k], b[j]]), *specified])))
    has_dont_cares = any(first.dont_cares + second.dont_cares)
    return Miter(builder.build(outputs), tuple(a), border, has_dont_cares, _notes(first.inputs, second_inputs))


def _match_outputs(first: Circuit, second: Circuit, by_position: bool) -> Sequence[int]:
    """For each output of the first side, the number of its partner in the second."""
    counts = len(first.outputs), len(second.outputs)
    if by_position and counts[0] != counts[1]:
        raise InputError(f"outputs cannot match by position: the first side has {counts[0]} and the second {counts[1]}")
    if by_position or counts == (1, 1):
        return range(counts[0])
    if faults := _unshared(first.outputs, second.outputs):
        hint = "; --by-position matches ports by their order" if counts[0] == counts[1] else ""
        raise InputError(f"the outputs do not match: {' and '.join(faults)}{hint}")
    numbers = {name: k for k, name in enumerate(second.outputs)}
    return [numbers[name] for name in first.outputs]


def _renamed_inputs(first: Circuit, second: Circuit) -> tuple[str, ...]:
    names, taken = list(first.inputs[: len(second.inputs)]), set(first.inputs)
    for name in second.inputs[len(names) :]:
        while name in taken:
            name += "'"
        names.append(name)
        taken.add(name)
    return tuple(names)


def _notes(first: Sequence[str], second: Sequence[str]) -> tuple[str, ...]:
    faults = _unshared(first, second)
    if len(faults) < 2:
        return ()
    return (f"of the inputs, {' and '.join(faults)}; --by-position matches ports by their order",)


def _unshared(first: Sequence[str], second: Sequence[str]) -> list[str]:
    shared = set(first) & set(second)
    extras = {
        side: [name for name in names if name not in shared] for side, names in (("first", first), ("second", second))
    }
    return [f"only the {side} side has {listed(names)}" for side, names in extras.items() if names]


def _copy(builder: CircuitBuilder, circuit: Circuit, inputs: Sequence[str]) -> tuple[list[int], list[int]]:
    """Add a circuit's gates, and return the new literals of its outputs and of their don't-cares."""
    moved = [FALSE, *(builder.literals[name] for name in inputs)]

    def move(literals: Sequence[int]) -> list[int]:
        return [moved[literal >> 1] ^ literal & TRUE for literal in literals]

    for node, kind, fanins in circuit.gates():
        if kind == Gate.THRESHOLD:
            moved.append(builder.threshold(move(fanins), *circuit.thresholds[node - circuit.first_gate]))
        else:
            moved.append(builder.gate(Gate(kind), move(fanins)))
    return move(circuit.drivers), move(circuit.dont_cares)
