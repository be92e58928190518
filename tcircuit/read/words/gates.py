"""The bits of a design as gates of a circuit, with the rows on which each bit is unknown.

A *fault* is an x that no output may depend on: a z, an undriven net, one with several drivers, or what a latch
has kept.
"""

from collections.abc import Collection, Sequence
from random import Random
from typing import TYPE_CHECKING, Literal, cast

from tcircuit import progress
from tcircuit.errors import UndecidedError
from tcircuit.model.circuit import FALSE, TRUE, Circuit, CircuitBuilder
from tcircuit.model.cones import cone
from tcircuit.read.words.bits import ONE, BitGraph, Op, X, Z
from tcircuit.read.words.unknowns import ThreeValuedGates

if TYPE_CHECKING:
    from tcircuit.prove.equivalence import Verdict

Ports = list[tuple[str, int]]  # the name and node of each bit
XIs = Literal["unknown", "zero", "fault"]  # what an x in the source is taken for
_SAMPLES = 1024  # random rows, which spare the solver most of its calls


class Gates:
    """For each node in `order`, literals of `builder`: its value, whether it is x, and whether through a fault."""

    def __init__(
        self, bits: BitGraph, order: Sequence[int], inputs: Ports, named: Collection[int] = (), x_is: XIs = "unknown"
    ) -> None:
        """An undriven node that is not `named` is a word that a table leaves out, and so a plain x."""
        self.builder = CircuitBuilder(name for name, _ in inputs)
        self.values, self.unknowns, self.faults = values, unknowns, faults = [[FALSE] * len(bits.ops) for _ in range(3)]
        self.logic = logic = ThreeValuedGates(self.builder)
        unknown = FALSE if x_is == "zero" else TRUE
        values[ONE], unknowns[X], unknowns[Z], faults[Z] = TRUE, unknown, unknown, unknown
        faults[X] = TRUE if x_is == "fault" else FALSE
        for name, node in inputs:
            values[node] = self.builder.literals[name]
        for done, node in enumerate(order):
            if not done & 0xFFFF:
                progress.advance("connecting", done, len(order))
            op, reads = bits.ops[node], bits.reads[node]
            if op in (Op.UNDRIVEN, Op.CLASH):
                unknowns[node], faults[node] = unknown, unknown if op == Op.CLASH or node in named else faults[X]
            elif op == Op.STATE and not values[node]:
                faults[node] = unknown
            elif op in (Op.COPY, Op.NOT):
                (read,) = reads
                values[node], unknowns[node], faults[node] = values[read] ^ (op == Op.NOT), unknowns[read], faults[read]
            elif op > Op.NOT:
                operands = [values[n] for n in reads], [unknowns[n] for n in reads]
                values[node], unknowns[node] = logic.value(op, *operands), logic.unknown(op, *operands)
                # A literal x or z may be compared, but a faulty net must not quietly choose a default.
                if op in (Op.SAME, Op.MATCH):
                    faults[node] = logic.any_of(faults[n] for n in reads if n > Z)
                else:
                    faults[node] = logic.unknown(op, operands[0], [faults[n] for n in reads])

    def possible(self, literals: Collection[int]) -> set[int]:
        """Those of the literals that may be true. The others are proved false."""
        if not (left := sorted(set(literals) - {FALSE})):
            return set()
        rng, sample = Random(0), self.builder.build(())
        values = sample.simulate([rng.getrandbits(_SAMPLES) for _ in sample.inputs], _SAMPLES, left)
        never = {literal for literal, value in zip(left, values, strict=True) if not value}
        while found := self.some_possible(never):
            never -= found
        return set(left) - never

    def some_possible(self, literals: Collection[int]) -> set[int]:
        """Some of the literals that may be true. If there are none, it is proved that all are false on every row."""
        if TRUE in literals or not (asked := sorted(set(literals) - {FALSE})):
            return {TRUE}.intersection(literals)
        return set(map(int, some_true(self._cone(asked))))

    def example(self, literal: int) -> dict[str, int] | None:
        """Values of some inputs that make it true, or None if it is proved false. Raises UndecidedError."""
        return cast("dict[str, int] | None", _against_false(self._cone([literal])).counterexample)

    def _cone(self, literals: Sequence[int]) -> Circuit:
        return cone(self.builder.build((str(literal), literal) for literal in literals), range(len(literals)))


def some_true(circuit: Circuit) -> Collection[str]:
    """Some outputs that may be true. If there are none, it is proved that all are false, on every row or step."""
    try:
        verdict = _against_false(circuit)
    except UndecidedError:
        return circuit.outputs
    return () if verdict else verdict.differences or circuit.outputs


def _against_false(circuit: Circuit) -> "Verdict":
    from tcircuit.prove.equivalence import verify

    never = CircuitBuilder(circuit.inputs).build((name, FALSE) for name in circuit.outputs)
    return verify(circuit, never, effort="fast")
