"""Symbols as single bits, by the same adders, comparators and shifters as Verilog's.

A pass backwards finds how many of each symbol's low bits are needed, so that a mask makes what is under it narrow too.
A pass forwards builds them. An expression such as a + b - c * d becomes one sum, with no adder for its inner results.
"""

from collections.abc import Iterable, Iterator, Sequence

from tcircuit import progress
from tcircuit.read import limits
from tcircuit.read.integers.symbols import Symbol, Value, bounds, width
from tcircuit.read.integers.trace import Kind
from tcircuit.read.words import arithmetic
from tcircuit.read.words.bits import ONE, ZERO, BitGraph, Op, Word, fit

_BITWISE = {Kind.AND: Op.AND, Kind.OR: Op.OR, Kind.XOR: Op.XOR}
_SUMS = (Kind.ADD, Kind.SUBTRACT, Kind.MULTIPLY, Kind.BIT_COUNT)


class Lowering:
    def __init__(self, bits: BitGraph, symbols: Sequence[Symbol], roots: Iterable[Value]) -> None:
        """Builds all the bits of the `roots` and of the inputs."""
        self._bits, self._words = bits, dict[int, Word]()
        self._needed, self._inner = [0] * len(symbols), [False] * len(symbols)  # inner: only a part of one sum
        self._plan(symbols, [root for root in roots if isinstance(root, Symbol)])
        bits.file.check(sum(self._needed), limits.WIRES, "wires")
        for symbol in symbols:
            if not symbol.number & 0x3FF:
                progress.advance("reading", symbol.number, len(symbols))
            if symbol.kind == Kind.INPUT:
                self._words[symbol.number] = [bits.gate(Op.INPUT) for _ in range(width(symbol))]
            elif self._needed[symbol.number] and not self._inner[symbol.number]:
                self._words[symbol.number] = self._build(symbol, self._needed[symbol.number])

    def word(self, value: Value, size: int | None = None) -> list[int]:
        """Its low bits, by default as many as its range needs."""
        size = width(value) if size is None else size
        if isinstance(value, Symbol):
            return fit(self._words.get(value.number, ()), size, value.low < 0)
        return [ONE if digit == "1" else ZERO for digit in reversed(f"{value % (1 << size):0{size}b}")][:size]

    def _plan(self, symbols: Sequence[Symbol], roots: Sequence[Symbol]) -> None:
        needed, inner, readers = self._needed, self._inner, [0] * len(symbols)
        for root in roots:
            needed[root.number], readers[root.number] = width(root), 2
        for symbol in (symbol for symbol in reversed(symbols) if needed[symbol.number]):
            k = symbol.number
            inner[k] = inner[k] and readers[k] == 1 and (symbol.kind in _SUMS or _passes_on(symbol, needed[k]))
            needed[k] = needed[k] if inner[k] else min(needed[k], width(symbol))
            adds_operands = symbol.kind in (Kind.ADD, Kind.SUBTRACT) or (inner[k] and symbol.kind not in _SUMS)
            for operand, size in _needs(symbol, needed[k]):
                if isinstance(operand, Symbol) and size > 0:
                    j = operand.number
                    needed[j], inner[j], readers[j] = max(needed[j], size), adds_operands, readers[j] + 1

    def _build(self, symbol: Symbol, size: int) -> Word:
        bits, kind, (a, *rest) = self._bits, symbol.kind, symbol.operands
        if kind in _SUMS:
            return arithmetic.total(bits, list(self._addends(symbol, size)), size)
        if kind == Kind.NOT:
            return [bits.invert(bit) for bit in self.word(a, size)]
        if kind in _BITWISE:
            return [_folded(bits, _BITWISE[kind], *pair) for pair in zip(*self._fitted(symbol, size), strict=True)]
        if kind == Kind.WHERE:
            return bits.choose(self.word(a)[0], *(self.word(choice, size) for choice in rest))
        if kind == Kind.LOOKUP:
            return self._look_up(self.word(a), rest[0], [self.word(entry, size) for entry in rest[1:]])
        if kind in (Kind.SHIFT_LEFT, Kind.SHIFT_RIGHT):
            return self._shift(a, rest[0], kind == Kind.SHIFT_LEFT, size)
        if kind in (Kind.QUOTIENT, Kind.REMAINDER):
            return arithmetic.divide(bits, self.word(a), self.word(rest[0]), False, size)[kind == Kind.REMAINDER]
        is_signed = any(bounds(operand)[0] < 0 for operand in symbol.operands)
        left, right = self._fitted(symbol, max(width(x) + (is_signed and bounds(x)[0] >= 0) for x in symbol.operands))
        if kind == Kind.EQUAL:
            return [arithmetic.equals(bits, left, right)]
        return [arithmetic.exceeds(bits, left, right, is_signed, kind == Kind.AT_LEAST)]

    def _fitted(self, symbol: Symbol, size: int) -> list[list[int]]:
        return [self.word(operand, size) for operand in symbol.operands]

    def _addends(self, root: Symbol, size: int) -> Iterator[arithmetic.Term]:
        pending = [(root, 0, False)]  # each part of the sum, with its shift and whether it is subtracted
        while pending:
            symbol, shift, is_negated = pending.pop()
            terms, room = list[arithmetic.Term](), size - shift
            if symbol.kind == Kind.MULTIPLY:
                left, right = (self._terms(factor, room) for factor in symbol.operands)
                terms = arithmetic.products(self._bits, left, right, room)
            elif symbol.kind == Kind.BIT_COUNT:
                terms = [(bit, 0, False) for bit in self.word(symbol.operands[0])]
            else:
                for part, places, is_minus in _parts(symbol):
                    if isinstance(part, Symbol) and self._inner[part.number] and places < room:
                        pending.append((part, shift + places, is_negated != is_minus))
                    elif places < room:
                        terms += [(bit, k + places, s != is_minus) for bit, k, s in self._terms(part, room - places)]
            yield from ((bit, k + shift, sign != is_negated) for bit, k, sign in terms)

    def _terms(self, value: Value, size: int) -> list[arithmetic.Term]:
        return arithmetic.terms(self.word(value, min(size, width(value))), bounds(value)[0] < 0)

    def _shift(self, value: Value, amount: Value, is_left: bool, size: int) -> Word:
        word = self.word(value, size if is_left else None)
        fill = word[-1] if bounds(value)[0] < 0 and not is_left else ZERO
        if isinstance(amount, int):
            return ([ZERO] * min(amount, size) + word if is_left else word[amount:] + [fill] * size)[:size]
        selects = self.word(amount, bounds(amount)[1].bit_length())
        return arithmetic.shift(self._bits, word, selects, fill, size, is_left)

    def _look_up(self, index: Word, keys: Sequence[int], entries: Sequence[Word]) -> Word:
        """A tree of multiplexers, from the lowest bit of the index up. It has no branch for a key that cannot occur."""
        level = {key % (1 << len(index)): entry for key, entry in zip(keys, entries, strict=True)}
        for select in index:
            pairs = {key >> 1: (level.get(key | 1, entry), level.get(key & ~1, entry)) for key, entry in level.items()}
            level = {key: self._bits.choose(select, *pair) for key, pair in pairs.items()}
        return level[0]


def _folded(bits: BitGraph, op: Op, a: int, b: int) -> int:
    """Masks and rotations are mostly constants, which would count against the limit on gates."""
    if min(a, b) == ZERO or (min(a, b) == ONE and op == Op.AND):
        return ZERO if min(a, b) == ZERO and op == Op.AND else max(a, b)
    return bits.gate(op, a, b)


def _passes_on(symbol: Symbol, size: int) -> bool:
    """Whether its low bits are those of its first operand, perhaps shifted left, so that a sum can see through it."""
    if symbol.kind not in (Kind.SHIFT_LEFT, Kind.AND) or not isinstance(constant := symbol.operands[1], int):
        return False
    return symbol.kind == Kind.SHIFT_LEFT or not ~constant % (1 << size)


def _parts(symbol: Symbol) -> list[tuple[Value, int, bool]]:
    """What a part of a sum adds up in turn: each operand, its shift, and whether it is subtracted."""
    a, b = symbol.operands
    if symbol.kind in (Kind.ADD, Kind.SUBTRACT):
        return [(a, 0, False), (b, 0, symbol.kind == Kind.SUBTRACT)]
    return [(a, b if symbol.kind == Kind.SHIFT_LEFT else 0, False)]


def _needs(symbol: Symbol, size: int) -> list[tuple[Value, int]]:
    """For so many of its low bits, how many of each operand's."""
    kind, operands = symbol.kind, symbol.operands
    if kind in (Kind.ADD, Kind.SUBTRACT, Kind.MULTIPLY, Kind.NOT, *_BITWISE):
        return [(operand, size) for operand in operands]
    if kind in (Kind.WHERE, Kind.LOOKUP):
        return [
            (operands[0], width(operands[0])),
            *((choice, size) for choice in operands[1 + (kind == Kind.LOOKUP) :]),
        ]
    if kind in (Kind.SHIFT_LEFT, Kind.SHIFT_RIGHT):
        (value, amount), (least, most) = operands, bounds(operands[1])
        reach = size - max(least, 0) if kind == Kind.SHIFT_LEFT else min(size + most, width(value))
        return [(value, reach), (amount, width(amount))]
    return [(operand, width(operand)) for operand in operands]
