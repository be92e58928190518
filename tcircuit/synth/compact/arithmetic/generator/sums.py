"""The digits of any weighted sum: a heap of bits in columns is added up block by block, until one bit is left in each.

With no limit on depth, each block takes all that one gate can weigh, and its upper digits join the next block. For a
limit, `stages` plans rounds of blocks side by side, and then one block with lookahead.
"""

from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence, Set

from tcircuit.synth.compact.arithmetic.generator.builder import Builder
from tcircuit.synth.compact.arithmetic.generator.digits import Layout, add_block
from tcircuit.synth.compact.arithmetic.generator.stages import Stage

Columns = list[deque[int]]  # of literals


def columns_of(addends: Mapping[int, int], width: int) -> Columns:
    """The low columns of the sum of these literals times numbers."""
    columns = [deque[int]() for _ in range(width)]
    for literal, coefficient in addends.items():
        for place in _ones(coefficient & (1 << width) - 1):
            columns[place].append(literal)
    return columns


def add_stages(builder: Builder, columns: Columns, stages: Sequence[Stage]) -> None:
    for blocks, is_inlined in stages:
        known = len(builder.tight)
        for lowest, heights, layout in blocks:
            taken = [[columns[lowest + k].popleft() for _ in range(height)] for k, height in enumerate(heights)]
            _put_back(columns, lowest, add_block(builder, taken, layout))
        builder.forms.update(builder.tight[known:] if is_inlined else ())


def add_in_turn(builder: Builder, columns: Columns, max_weight: int, max_fanin: int, breaks: Set[int]) -> list[int]:
    """The literals of the digits, lowest first. No block spans a column in `breaks` and the one below.

    A full adder is built whatever the limits.
    """
    for lowest, column in enumerate(columns):
        while len(column) > 1:
            taken = _fill_block(columns, lowest, max_weight, max_fanin, breaks)
            total = sum(len(bits) << k for k, bits in enumerate(taken))
            _put_back(columns, lowest, add_block(builder, taken, Layout.deepest(total.bit_length())))
    return [column[0] if column else 0 for column in columns]


def _put_back(columns: Columns, lowest: int, digits: Sequence[int]) -> None:
    for column, signal in zip(columns[lowest : lowest + len(digits)], digits, strict=False):
        column.append(2 * signal)


def _ones(number: int) -> Iterator[int]:
    while number:
        yield (number & -number).bit_length() - 1
        number &= number - 1


def _fill_block(columns: Columns, lowest: int, max_weight: int, max_fanin: int, breaks: Set[int]) -> list[list[int]]:
    """Take bits from this column up for as long as the block's digits stay within the limits."""
    taken, weights, total, count = list[list[int]](), Counter[int](), 0, 0
    for above in range(min(max_weight.bit_length(), len(columns) - lowest)):
        column, weight = columns[lowest + above], 1 << above
        if above and (total < weight or lowest + above in breaks):  # or no carry would reach this far
            break
        taken.append([])
        while column:
            digits = (total + weight).bit_length()
            heaviest = max(1 << digits - 1, weights[column[0] >> 1] + weight)
            if (above or count >= 3) and (heaviest > max_weight or count + digits > max_fanin):
                return taken
            weights[column[0] >> 1] += weight
            taken[-1].append(column.popleft())
            total, count = total + weight, count + 1
    return taken
