"""Gates over 0, 1 and x. A value is two literals: what it is, and whether it is unknown, which overrides that."""

from collections.abc import Iterable, Sequence

from tcircuit.model.circuit import FALSE, TRUE, CircuitBuilder, Gate
from tcircuit.read.words.bits import Op


class ThreeValuedGates:
    """Builds gates with constants folded away, and no gate twice."""

    def __init__(self, builder: CircuitBuilder) -> None:
        self._builder = builder
        self._built: dict[tuple[int, ...], int] = {}

    def value(self, op: int, values: Sequence[int], unknowns: Sequence[int]) -> int:
        if op == Op.AND:
            return self.all_of(values)
        if op == Op.OR:
            return self.any_of(values)
        if op == Op.XOR:
            return self.parity(values)
        if op == Op.ANY_X:
            return FALSE
        if op == Op.MATCH:
            return self.any_of([self.parity(values) ^ 1, *unknowns])
        if op == Op.SAME:
            agree = self.all_of([self.parity(values) ^ 1, self.any_of(unknowns) ^ 1])
            return self.any_of([agree, self.all_of(unknowns)])
        if TRUE in unknowns[1:]:  # a choice between x and a value may as well be the value
            return values[2] if unknowns[1] == TRUE else values[1]
        return self.choose(*values)

    def unknown(self, op: int, values: Sequence[int], unknowns: Sequence[int]) -> int:
        if op >= Op.SAME or not any(unknowns):
            return FALSE
        if op in (Op.XOR, Op.ANY_X):
            return self.any_of(unknowns)
        if op == Op.MUX:
            unsettled = self.any_of([*unknowns[1:], self.parity(values[1:])]) if unknowns[0] else FALSE
            return self.choose(unknowns[0], unsettled, self.choose(values[0], *unknowns[1:]))
        # No operand is known to have the value that decides the gate.
        undeciding = [self.any_of([v ^ (op == Op.OR), u]) for v, u in zip(values, unknowns, strict=True)]
        return self.all_of([self.any_of(unknowns), *undeciding])

    def all_of(self, literals: Iterable[int]) -> int:
        return self._junction(Gate.AND, literals, FALSE)

    def any_of(self, literals: Iterable[int]) -> int:
        return self._junction(Gate.OR, literals, TRUE)

    def parity(self, literals: Iterable[int]) -> int:
        odd: set[int] = set()
        inverted = 0
        for literal in literals:
            odd ^= {literal & ~1}
            inverted ^= literal & 1
        return self._gate(Gate.XOR, odd - {FALSE}, FALSE) ^ inverted

    def choose(self, select: int, high: int, low: int) -> int:
        if high == low:
            return low
        if TRUE in (high, low):
            return self.any_of([select, low] if high == TRUE else [select ^ 1, high])
        return self.any_of([self.all_of([select, high]), self.all_of([select ^ 1, low])])

    def _junction(self, kind: Gate, literals: Iterable[int], deciding: int) -> int:
        operands = set(literals) - {deciding ^ 1}
        if deciding in operands or any(literal ^ 1 in operands for literal in operands):
            return deciding
        return self._gate(kind, operands, deciding ^ 1)

    def _gate(self, kind: Gate, operands: set[int], of_none: int) -> int:
        if len(operands) < 2:
            return operands.pop() if operands else of_none
        if (key := (kind, *sorted(operands))) not in self._built:
            self._built[key] = self._builder.gate(kind, key[1:])
        return self._built[key]
