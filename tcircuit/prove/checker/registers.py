"""From a claim about registers to claims about logic alone, by induction over the steps.

`equals` has a literal for each register of the source: its own, a constant, or that of an earlier register which is its
own. `stored` has, for each register of the network, the literal of the source that it holds. The rest are unread.
"""

from collections.abc import Sequence
from dataclasses import replace

from tcircuit.errors import ProofError
from tcircuit.model.circuit import FALSE, Circuit, CircuitBuilder, remapped


def reduced(source: Circuit, equals: Sequence[int], stored: Sequence[int]) -> Circuit:
    """The source with only the registers that are stored, none of them inverted. The unread ones count as 0."""
    if [literal & ~1 for literal in stored] == own_literals(source):
        return source
    kept = [source.registers[(literal >> 1) - len(source.inputs) - 1] for literal in stored]
    builder = CircuitBuilder([*source.inputs, *(register.name for register in kept)])
    places = {literal >> 1: 2 * node for node, literal in enumerate(stored, len(source.inputs) + 1)}
    moved = _include(builder, source, equals, places)
    outputs = zip(source.outputs, remapped(source.drivers, moved), strict=True)
    core = builder.build(outputs, dict(zip(source.outputs, remapped(source.dont_cares, moved), strict=True)))
    registers = tuple(register._replace(next=remapped([register.next], moved)[0]) for register in kept)
    return replace(core, inputs=source.inputs, registers=registers)


def own_literals(source: Circuit) -> list[int]:
    return list(range(2 * len(source.inputs) + 2, 2 * source.first_gate, 2))


def induction_step(source: Circuit, equals: Sequence[int], stored: Sequence[int]) -> tuple[Circuit, Circuit]:
    """Two circuits that are equal only if a step keeps the registers equal, and ignores the unread ones.

    Raises ProofError if the registers are not equal at the start.
    """
    own = own_literals(source)
    by_node = {literal >> 1: register for literal, register in zip(own, source.registers, strict=False)}
    free = {literal >> 1 for literal, equal in zip(own, equals, strict=False) if literal == equal}
    held = [literal >> 1 for literal in stored]
    if len(equals) != len(own) or any(e >> 1 not in free and e >> 1 for e in equals) or not free.issuperset(held):
        raise ProofError("these are not the source's registers")
    initial = {0: 0} | {node: register.initial for node, register in by_node.items()}
    if remapped(equals, initial) != remapped(own, initial) or len(set(held)) < len(held):
        raise ProofError("registers that are said to be equal start with different values")

    following = {0: FALSE} | {node: register.next for node, register in by_node.items()}
    observed = [*source.drivers, *source.dont_cares, *remapped(stored, following)]
    merged = [(literal, equal) for literal, equal in zip(own, equals, strict=True) if literal != equal]
    sides = []
    for side, seen in enumerate((free, set(held))):
        builder = CircuitBuilder(map(str, range(1, source.first_gate)))
        whole = _include(builder, source, equals, {node: 2 * node for node in free})
        part = whole if seen == free else _include(builder, source, equals, {node: 2 * node for node in seen})
        literals = remapped(observed, part) + remapped(remapped((pair[side] for pair in merged), following), whole)
        sides.append(builder.build((str(k), literal) for k, literal in enumerate(literals)))
    return sides[0], sides[1]


def uninverted(source: Circuit, network: Circuit, stored: Sequence[int]) -> Circuit:
    """The network's core, as if no register were stored inverted. `source` has been reduced to the same registers."""
    flips = [literal & 1 for literal in stored]
    pairs = zip(source.registers, network.registers, flips, strict=True)
    if any(wanted.initial ^ flip != held.initial for wanted, held, flip in pairs):
        raise ProofError("the network does not start in the state of its source")
    core = network.core
    builder = CircuitBuilder(core.inputs)
    inputs = [2 * node ^ flip for node, flip in enumerate([0] * len(network.inputs) + flips, 1)]
    drivers = remapped(core.drivers, builder.include(core, inputs))
    outputs = zip(core.outputs, drivers, [0] * len(network.outputs) + flips, strict=True)
    return builder.build((name, literal ^ flip) for name, literal, flip in outputs)


def _include(builder: CircuitBuilder, source: Circuit, equals: Sequence[int], places: dict[int, int]) -> list[int]:
    """The source's gates, reading each register from the place of the one that it equals, or else as 0."""
    registers = [places.get(equal >> 1, FALSE) ^ equal & 1 for equal in equals]
    return builder.include(source, [*range(2, 2 * len(source.inputs) + 2, 2), *registers])
