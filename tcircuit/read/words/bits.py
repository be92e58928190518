"""A design as single bits, in any order. Loops, clashes and gaps are kept: they matter only if an output sees them."""

from collections.abc import Sequence
from enum import IntEnum

from tcircuit.read import limits
from tcircuit.read.file import File

ZERO, ONE, X, Z = range(4)
Word = Sequence[int]  # nodes, least significant first


class Op(IntEnum):
    """The order counts: up to STATE a node reads nothing, and after NOT it is a gate."""

    UNDRIVEN = 0
    CLASH = 1  # has several drivers, or is at fault in some other way
    CONSTANT = 2
    INPUT = 3
    STATE = 4
    COPY = 5
    NOT = 6
    AND = 7
    OR = 8
    XOR = 9
    MUX = 10  # select, if 1, if 0
    ANY_X = 11  # x if any operand is, and otherwise 0
    SAME = 12  # Verilog's ===, to which x is a value
    MATCH = 13  # as casex compares: an x matches anything


class BitGraph:
    def __init__(self, file: File, nets: int) -> None:
        file.check(nets, limits.WIRES, "wires")
        self.file = file
        self.ops = bytearray([Op.CONSTANT] * (Z + 1)).ljust(nets, bytes([Op.UNDRIVEN]))
        self.reads: list[tuple[int, ...]] = [()] * nets
        self.next_states: dict[int, int] = {}
        self.clocks: dict[int, tuple[int, bool]] = {}  # by flip-flop: its clock, and whether on the rising edge
        self.stored: dict[int, int] = {}  # by variable with an asynchronous reset: the flip-flop behind that
        self.branches: set[int] = set()  # the gates that choose among the branches of an `if`, a `case` or a `?:`
        self._gates = 0

    def drive(self, node: int, op: Op, *reads: int) -> None:
        if node <= Z:
            raise self.file.error("an output of a module or gate is tied to a constant")
        if self.ops[node] == Op.UNDRIVEN:
            self.ops[node], self.reads[node] = op, reads
        elif not reads or (self.ops[node], self.reads[node]) != (op, reads):
            self.ops[node], self.reads[node] = Op.CLASH, ()

    def connect(self, targets: Word, sources: Word) -> None:
        for target, source in zip(targets, sources, strict=True):
            self.drive(target, Op.COPY, source)

    def expect(self, gates: int) -> None:
        """Refuse now what would pass the limit."""
        self.file.check(self._gates + gates, limits.GATES, "gates")

    def gate(self, op: Op, *reads: int) -> int:
        self._gates += 1
        if self._gates > limits.GATES:
            self.expect(0)
        self.ops.append(op)
        self.reads.append(reads)
        return len(self.reads) - 1

    def invert(self, node: int) -> int:
        return node ^ 1 if node <= ONE else self.gate(Op.NOT, node)

    def choose(self, select: int, high: Word, low: Word) -> list[int]:
        return [h if h == l_ else self.gate(Op.MUX, select, h, l_) for h, l_ in zip(high, low, strict=True)]

    def unless_unknown(self, word: Word, operands: Word) -> list[int]:
        """In a simulator, one x among the operands of arithmetic makes the whole result x."""
        any_x = self.gate(Op.ANY_X, *operands)
        return [self.gate(Op.XOR, bit, any_x) for bit in word]


def fit(word: Word, width: int, is_signed: bool = False) -> list[int]:
    """Cut or extended to `width`."""
    return [*word[:width], *[word[-1] if is_signed and word else ZERO] * (width - len(word))]
