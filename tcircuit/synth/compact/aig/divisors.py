"""What each divisor of some covers would save, kept up to date as their cubes change (Rajski and Vasudevamurthy, 1992).

A divisor is a sum of two cubes with at most four literals between them, such as a·b + c. It divides each two cubes of
a cover that differ in just that way. A divisor a + b also divides each cube that has the negations of a and of b.
Each of its cubes is one number, with `BITS` bits for each literal.
"""

from typing import NamedTuple

import numpy as np

from tcircuit.solvers.arrays import INT32, INT64, Int64Array, Record, Records
from tcircuit.solvers.jit import inner

BITS = 21
_MOST_LITERALS = 4
_MIX = 0x2545F4914F6CDD1D
_BUCKETS, _MOST_DIVISORS = 1 << 14, 1 << 21


class Cube(Record):
    cover = first = last = INT64  # the cover's signal, and the range of its cubes
    start = count = INT64  # its literals, in rising order; none once it has merged into another cube
    literal = INT64  # that computes it in the graph
    signature = INT64  # the XOR of a bit for each literal, so cubes differ in at least as many literals as bits


class _Divisor(Record):
    a = b = INT64
    gain = previous = next = INT32  # the two-input gates that it would save, and its neighbours in the bucket for that


class _Counts(Record):
    divisors = best = work = INT64  # no bucket is higher than `best`


class Divisors(NamedTuple):
    counts: _Counts
    cubes: Records[Cube]
    literals: Int64Array
    table: Records[_Divisor]  # hashed, and entry 0 stands for none
    buckets: Int64Array


def new_divisors(cubes: int, literals: int) -> Divisors:
    table = _Divisor.zeros(min(16 * literals + 64, _MOST_DIVISORS))
    return Divisors(_Counts.new(), Cube.zeros(cubes), np.zeros(literals, np.int64), table, np.zeros(_BUCKETS, np.int64))


@inner
def best_divisor(divisors: Divisors) -> tuple[int, int]:
    """Its cubes, or zeros if none saves anything."""
    counts = divisors.counts
    while counts.best and not divisors.buckets[counts.best]:
        counts.best -= 1
    best = divisors.table[divisors.buckets[counts.best] if counts.best else 0]
    return best.a, best.b


@inner
def difference(divisors: Divisors, one: Cube, other: Cube) -> tuple[int, int, int]:
    """The divisor that two cubes are a multiple of, and its number of literals; or zeros."""
    bits = one.signature ^ other.signature
    for _ in range(_MOST_LITERALS):
        bits &= bits - 1
    if bits or not other.count:
        return 0, 0, 0
    divisors.counts.work += one.count
    i, j, a, b, size = 0, 0, 0, 0, 0
    while (i < one.count or j < other.count) and size <= _MOST_LITERALS:
        x = divisors.literals[one.start + i] if i < one.count else 1 << BITS
        y = divisors.literals[other.start + j] if j < other.count else 1 << BITS
        if x < y:
            a, size = a << BITS | x, size + 1
        elif y < x:
            b, size = b << BITS | y, size + 1
        i, j = i + (x <= y), j + (y <= x)
    is_divisor = a != 0 and b != 0 and size <= _MOST_LITERALS and (size > 2 or a != b ^ 1)
    return (min(a, b), max(a, b), size) if is_divisor else (0, 0, 0)


@inner
def add_literal(divisors: Divisors, cube: Cube, literal: int) -> None:
    literals, k = divisors.literals, cube.start + cube.count
    _count_literal(divisors, cube, literal, 1)
    while k > cube.start and literals[k - 1] > literal:
        literals[k], k = literals[k - 1], k - 1
    literals[k], cube.count = literal, cube.count + 1


@inner
def remove_literal(divisors: Divisors, cube: Cube, place: int) -> None:
    literals, literal = divisors.literals, divisors.literals[place]
    cube.count -= 1
    for k in range(place, cube.start + cube.count):
        literals[k] = literals[k + 1]
    _count_literal(divisors, cube, literal, -1)


@inner
def _count_literal(divisors: Divisors, cube: Cube, literal: int, sign: int) -> None:
    cube.signature ^= 1 << (literal & 63)
    for k in range(cube.start, cube.start + cube.count):
        other = divisors.literals[k]
        _credit(divisors, min(literal, other) ^ 1, max(literal, other) ^ 1, 2, sign)


@inner
def count_pairs(divisors: Divisors, cube: Cube, sign: int, last: int) -> None:
    """Add or take away what a cube would save with each of its cover's cubes before `last`."""
    for k in range(cube.first, last):
        a, b, size = difference(divisors, cube, divisors.cubes[k])
        if size:
            _credit(divisors, a, b, size, sign * ((cube.count + divisors.cubes[k].count + size) // 2 - 1))
    divisors.counts.work += last - cube.first


@inner
def _credit(divisors: Divisors, a: int, b: int, size: int, gain: int) -> None:
    counts, _, _, table, buckets = divisors
    counts.work += 6
    k = 1 + (((a * _MIX + b) * _MIX >> 33 & 0x3FFFFFFF) * (len(table) - 1) >> 30)
    while table[k].a and (table[k].a != a or table[k].b != b):
        k = k + 1 if k + 1 < len(table) else 1
    entry = table[k]
    if not entry.a:
        if 4 * counts.divisors > 3 * len(table):
            return
        entry.a, entry.b, entry.gain = a, b, 1 - size
        counts.divisors += 1
    if entry.gain > 0:
        table[entry.next].previous, table[entry.previous].next = entry.previous, entry.next
        if not entry.previous:
            buckets[min(entry.gain, _BUCKETS - 1)] = entry.next
    entry.gain += gain
    if entry.gain > 0:
        bucket = min(entry.gain, _BUCKETS - 1)
        entry.previous, entry.next, table[buckets[bucket]].previous = 0, buckets[bucket], k
        buckets[bucket], counts.best = k, max(counts.best, bucket)
