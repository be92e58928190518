"""Which registers need storing: those that are not constant, repeat no other, and are read."""

from tcircuit.model.circuit import Circuit
from tcircuit.prove.checker.registers import own_literals, reduced
from tcircuit.prove.sequential.correspondence import equal_registers
from tcircuit.prove.sequential.system import System


def needed_registers(source: Circuit, effort: str) -> tuple[list[int], list[int]]:
    """The `equals` and `stored` of `prove.checker.registers`."""
    equals = equal_registers(source, effort)
    distinct = [literal for literal, equal in zip(own_literals(source), equals, strict=True) if literal == equal]
    merged = reduced(source, equals, distinct)
    # A system is hashed, which folds the constants and so leaves more registers unread.
    live = System(merged, merged.drivers + merged.dont_cares).nexts
    return equals, [literal for node, literal in enumerate(distinct, len(source.inputs) + 1) if node in live]
