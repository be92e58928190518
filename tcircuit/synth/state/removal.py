"""Which registers need storing: those that are not constant, repeat no other, and are read."""

from tcircuit.model.circuit import Circuit
from tcircuit.model.order import fanin_cone
from tcircuit.prove.checker.registers import own_literals, reduced
from tcircuit.prove.checker.structure import SharedGates
from tcircuit.prove.sequential.correspondence import equal_registers


def needed_registers(source: Circuit, effort: str) -> tuple[list[int], list[int]]:
    """The `equals` and `stored` of `prove.checker.registers`."""
    equals = equal_registers(source, effort)
    distinct = [literal for literal, equal in zip(own_literals(source), equals, strict=True) if literal == equal]
    merged = reduced(source, equals, distinct)
    # Hashing folds the constants, which leaves more registers unread.
    gates, nexts = SharedGates(merged.first_gate - 1), [register.next for register in merged.registers]
    literals = gates.add(merged, [*nexts, *merged.drivers, *merged.dont_cares])
    nodes = range(len(source.inputs) + 1, merged.first_gate)
    reads = {node: form.fanins for node, (form, _) in gates.forms.items()}
    reads |= {node: (literal,) for node, literal in zip(nodes, literals, strict=False)}
    live = fanin_cone((f >> 1 for f in literals[len(nexts) :]), lambda node: [f >> 1 for f in reads.get(node, ())])
    return equals, [literal for node, literal in zip(nodes, distinct, strict=True) if node in live]
