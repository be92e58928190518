"""The miter: two circuits on shared inputs, with an output for each pair of outputs that is true where they differ."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from tcircuit.model.circuit import FALSE, Circuit, CircuitBuilder, Gate, remapped
from tcircuit.prove.equivalence.pairing import pair_ports


@dataclass(frozen=True)
class Miter:
    circuit: Circuit
    firsts: tuple[int, ...]  # per output, its literal in the first side
    border: int  # the gates below this node come from one side, and the rest from the other
    dont_cares: tuple[tuple[int, int], ...]  # per output, each side's literal that is true where it leaves a row open
    notes: tuple[str, ...]  # what may explain a difference

    @property
    def has_dont_cares(self) -> bool:
        return any(map(any, self.dont_cares))

    @property
    def steps_to_simulate(self) -> int:
        """About how many operations on columns one simulation takes."""
        weights = (w for weights, _ in self.circuit.thresholds.values() for w in weights)
        return len(self.circuit.kinds) + len(self.circuit.fanins) // 2 + sum(2 + w.bit_length() for w in weights)

    def differences(self, row: Sequence[int]) -> dict[str, tuple[int, int]]:
        """The value on each side of every output that differs on a row, which ends with any registers."""
        names = self.circuit.outputs
        values = self.circuit.simulate(row, 1, self.circuit.drivers + self.firsts)
        found = zip(names, values, values[len(names) :], strict=False)
        return {name: (first, 1 - first) for name, differs, first in found if differs}


def join(first: Circuit, second: Circuit, by_position: bool = False) -> Miter:
    """Ports match by name or by position, and keep the first side's names. Each side keeps its own registers."""
    second_inputs, partners, notes = pair_ports(first, second, by_position)
    inputs = {name: 2 * node for node, name in enumerate(dict.fromkeys(first.inputs + second_inputs), 1)}
    builder = CircuitBuilder([*inputs, *(register.name for register in first.registers + second.registers)])
    state = iter(range(2 * len(inputs) + 2, 2 * len(builder.inputs) + 2, 2))
    sides = [
        (side, [*(inputs[name] for name in names), *islice(state, len(side.registers))])
        for side, names in ((first, first.inputs), (second, second_inputs))
    ]
    # Sweeping keeps the earlier of two equal nodes, and small gates make better cuts than wide units.
    order = -1 if len(second.kinds) > len(first.kinds) else 1
    moved = [builder.include(*side) for side in sides[::order]][::order]
    a, a_open = remapped(first.drivers, moved[0]), remapped(first.dont_cares, moved[0])
    b, b_open = remapped(second.drivers, moved[1]), remapped(second.dont_cares, moved[1])
    border = len(builder.inputs) + 1 + max(len(first.kinds), len(second.kinds))
    outputs = []
    for k, j in enumerate(partners):
        specified = [literal ^ 1 for literal in (a_open[k], b_open[j]) if literal != FALSE]
        outputs.append((first.outputs[k], builder.all_of([builder.gate(Gate.XOR, [a[k], b[j]]), *specified])))
    dont_cares = tuple((a_open[k], b_open[j]) for k, j in enumerate(partners))
    registers = tuple(
        register._replace(next=remapped([register.next], literals)[0])
        for side, literals in zip((first, second), moved, strict=True)
        for register in side.registers
    )
    circuit = replace(builder.build(outputs), inputs=tuple(inputs), registers=registers)
    return Miter(circuit, tuple(a), border, dont_cares, notes)
