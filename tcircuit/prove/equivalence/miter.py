"""The miter: two circuits on shared inputs, with an output for each pair of outputs that is true where they differ."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from tcircuit.errors import ProofError
from tcircuit.model.buses import Direction, Port, as_numbers, buses
from tcircuit.model.circuit import FALSE, Circuit, CircuitBuilder, Gate, remapped
from tcircuit.prove.equivalence.pairing import pair_ports
from tcircuit.prove.equivalence.verdict import Verdict

_WIDEST_NUMBER = 8192  # bits; Python neither prints nor reads an int of over 4,300 digits


@dataclass(frozen=True)
class Miter:
    circuit: Circuit
    firsts: tuple[int, ...]  # per output, its literal in the first side
    border: int  # the gates below this node come from one side, and the rest from the other
    dont_cares: tuple[tuple[int, int], ...]  # per output, each side's literal that is true where it leaves a row open
    notes: tuple[str, ...]  # what may explain a difference
    input_buses: tuple[Port, ...]
    output_buses: tuple[tuple[Port, Port], ...]  # as each side reads it, since one may be signed and the other not

    @property
    def has_dont_cares(self) -> bool:
        return any(map(any, self.dont_cares))

    @property
    def steps_to_simulate(self) -> int:
        """About how many operations on columns one simulation takes."""
        weights = (w for weights, _ in self.circuit.thresholds.values() for w in weights)
        return len(self.circuit.kinds) + len(self.circuit.fanins) // 2 + sum(2 + w.bit_length() for w in weights)

    def verdict(self, rows: Sequence[Sequence[int]], state: Sequence[int] = ()) -> Verdict:
        """The difference on the last of these rows, with the registers in this state. Without any there is one row."""
        circuit, names = self.circuit, self.circuit.outputs
        literals = circuit.drivers + self.firsts + tuple(chain(*self.dont_cares))
        values = iter(circuit.simulate([*rows[-1], *state], 1, literals))
        differs, firsts = (dict(zip(names, values, strict=False)) for _ in range(2))
        if not any(differs.values()):
            raise ProofError("a counterexample did not stand up to evaluation")
        # A side gives no number to a bus of which it leaves a bit open.
        left_open = {name for name in names if next(values) | next(values)}
        words = [pair for pair in self.output_buses if left_open.isdisjoint(pair[0].bits)]
        seconds = {name: firsts[name] ^ differs[name] for name in names}
        one, other = (as_numbers(side, [pair[k] for pair in words]) for k, side in enumerate((firsts, seconds)))
        changed = as_numbers(differs, [bus for bus, _ in words])
        bits = [dict(zip(circuit.inputs, row, strict=True)) for row in rows]
        numbers = [as_numbers(row, self.input_buses) for row in bits]
        return Verdict(
            False,
            counterexample=_by_name(bits) if circuit.registers else bits[0],
            differences={name: (firsts[name], seconds[name]) for name in names if differs[name]},
            notes=self.notes,
            counterexample_words=_by_name(numbers) if circuit.registers else numbers[0],
            difference_words={name: (one[name], other[name]) for name in changed if changed[name]},
        )


def _by_name(rows: Sequence[dict[str, int]]) -> dict[str, list[int]]:
    return {name: [row[name] for row in rows] for name in rows[0]}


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
    second_outputs = [name for _, name in sorted(zip(partners, first.outputs, strict=True))]
    input_buses = tuple(bus for bus, _ in _shared_buses(first, second, "input", second_inputs))
    output_buses = tuple(_shared_buses(first, second, "output", second_outputs))
    return Miter(circuit, tuple(a), border, dont_cares, notes, input_buses, output_buses)


def _shared_buses(
    first: Circuit, second: Circuit, direction: Direction, renamed: Sequence[str]
) -> Iterator[tuple[Port, Port]]:
    """Each bus whose number stands for the same bits on both sides. The second's bits are `renamed` in the miter."""
    names, others = (side.inputs if direction == "input" else side.outputs for side in (first, second))
    partners, taken = dict(zip(others, renamed, strict=True)), {*names, *renamed}
    own, rest = (
        [bus for bus in buses(bits, direction, side.ports) if bus.range and bus.width <= _WIDEST_NUMBER]
        for bits, side in ((names, first), (others, second))
    )
    by_bits = {tuple(partners[bit] for bit in bus.bits): bus for bus in rest}
    in_first, in_bus = set(names), set(chain(*by_bits))
    for bus in own:
        if bus.name not in taken and (tuple(bus.bits) in by_bits or in_bus.isdisjoint(bus.bits)):
            yield bus, bus._replace(signed=by_bits.get(tuple(bus.bits), bus).signed)
    taken.update(bus.name for bus in own)
    for bits, bus in by_bits.items():
        if bus.name not in taken and list(bits) == bus.bits and in_first.isdisjoint(bits):
            yield bus, bus
