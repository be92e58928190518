"""Arithmetic as plain full adders with rippling carries, the form in which the optimiser finds weighted sums."""

from collections.abc import Iterable
from functools import partial

from tcircuit.model.sums import add_column
from tcircuit.read.words.bits import ONE, ZERO, BitGraph, Op, Word, fit

_ADDER_GATES = 5
Term = tuple[int, int, bool]  # a bit, the power of two that it counts, and whether it counts negatively


def full_adder(bits: BitGraph, a: int, b: int, c: int = ZERO) -> tuple[int, int]:
    half = bits.gate(Op.XOR, a, b)
    return bits.gate(Op.XOR, half, c), bits.gate(Op.OR, bits.gate(Op.AND, a, b), bits.gate(Op.AND, half, c))


def terms(word: Word, is_signed: bool) -> list[Term]:
    """A number as its bits, without those that only extend it."""
    size = len(word)
    while is_signed and size > 1 and word[size - 1] == word[size - 2]:
        size -= 1
    return [(bit, k, is_signed and k == size - 1) for k, bit in enumerate(word[:size]) if bit != ZERO]


def products(bits: BitGraph, left: list[Term], right: list[Term], width: int) -> list[Term]:
    bits.expect(min(len(left) * len(right), width * width // 2) * (_ADDER_GATES + 1))
    return [(bits.gate(Op.AND, a, b), i + j, p != q) for b, j, q in right for a, i, p in left if i + j < width]


def total(bits: BitGraph, addends: Iterable[Term], width: int) -> list[int]:
    """The low `width` bits of a sum. Each column is reduced to one bit, and its carries join the next."""
    columns: list[list[int]] = [[] for _ in range(width)]
    constant = 0
    for bit, power, is_negative in addends:
        if power < width:
            if is_negative:  # -b = (not b) - 1
                bit, constant = bits.invert(bit), constant - (1 << power)
            if bit == ONE:
                constant += 1 << power
            elif bit != ZERO:
                columns[power].append(bit)
    bits.expect(_ADDER_GATES * (sum(map(len, columns)) - width))
    digits, carries, adder = [], list[int](), partial(full_adder, bits)
    for column, one in zip(columns, reversed(f"{constant % (1 << width):0{width}b}"), strict=False):
        digit, carries = add_column([*column, *carries, *[ONE] * int(one)], adder)
        digits.append(ZERO if digit is None else digit)
    return digits


def subtract(bits: BitGraph, a: Word, b: Word, carry: int = ONE) -> tuple[list[int], int]:
    """a + not b + carry, and the carry out: a >= b or, with no carry in, a > b."""
    bits.expect(_ADDER_GATES * len(a))
    difference = []
    for left, right in zip(a, b, strict=True):
        digit, carry = full_adder(bits, left, bits.invert(right), carry)
        difference.append(digit)
    return difference, carry


def exceeds(bits: BitGraph, a: Word, b: Word, is_signed: bool, or_equals: bool) -> int:
    width = max(len(a), len(b), 1)
    left, right = fit(a, width, is_signed), fit(b, width, is_signed)
    if is_signed:
        left[-1], right[-1] = right[-1], left[-1]
    return subtract(bits, left, right, ONE if or_equals else ZERO)[1]


def equals(bits: BitGraph, a: Word, b: Word) -> int:
    return bits.gate(Op.AND, *(bits.invert(bits.gate(Op.XOR, *pair)) for pair in zip(a, b, strict=True)))


def shift(
    bits: BitGraph, word: Word, amount: Word, fill: int, width: int, is_left: bool, is_negative: int = ZERO
) -> list[int]:
    """A barrel shifter. `is_negative` is the sign above the amount's other bits, in two's complement."""
    word = [*word, *[fill] * (width - len(word))][:: -1 if is_left else 1]
    stages = min((len(word) - 1).bit_length(), len(amount))
    if is_negative != ZERO:  # first go left by the sign's weight
        word = bits.choose(is_negative, [fill] * (1 << stages) + word, word + [fill] * (1 << stages))
    bits.expect(stages * len(word) // 2)
    for k, select in enumerate(amount[:stages]):
        word = bits.choose(select, (word + [fill] * (1 << k))[1 << k :], word)
    is_beyond = bits.gate(Op.OR, *(bits.gate(Op.XOR, bit, is_negative) for bit in amount[stages:]))
    return bits.choose(is_beyond, [fill] * width, word[:: -1 if is_left else 1][:width])


def divide(bits: BitGraph, a: Word, b: Word, is_signed: bool, width: int) -> tuple[Word, Word]:
    """Quotient and remainder by long division, rounded towards zero. They mean nothing where the divisor is 0."""
    signs = [word[-1] if is_signed else ZERO for word in (a, b)]
    a, b = (_negated_if(bits, sign, word) for sign, word in zip(signs, (a, b), strict=True))
    b = b[: max((k + 1 for k, bit in enumerate(b) if bit != ZERO), default=1)]
    bits.expect(len(a) * len(b) * _ADDER_GATES)
    quotient: list[int] = []
    rest = [ZERO] * len(b)
    for bit in reversed(a):
        difference, fits = subtract(bits, [bit, *rest], [*b, ZERO])
        rest = bits.choose(fits, difference, [bit, *rest])[:-1]
        quotient.append(fits)
    differ = bits.gate(Op.XOR, *signs) if is_signed else ZERO
    return _negated_if(bits, differ, fit(quotient[::-1], width)), _negated_if(bits, signs[0], fit(rest, width))


def power(bits: BitGraph, base: Word, exponent: Word) -> list[int]:
    """By squaring and multiplying, in the width of `base`."""
    width = len(base)

    def times(a: Word, b: Word) -> list[int]:
        return total(bits, products(bits, terms(a, False), terms(b, False), width), width)

    result = fit([ONE], width)
    for bit in reversed(exponent):
        result = result if result == fit([ONE], width) else times(result, result)
        if bit != ZERO:
            product = list(base) if result == fit([ONE], width) else times(result, base)
            result = product if bit == ONE else bits.choose(bit, product, result)
    return result


def _negated_if(bits: BitGraph, sign: int, word: Word) -> Word:
    if sign in (ZERO, ONE):
        return word if sign == ZERO else total(bits, ((bit, k, True) for k, bit in enumerate(word)), len(word))
    return total(bits, [(sign, 0, False), *terms([bits.gate(Op.XOR, bit, sign) for bit in word], False)], len(word))
