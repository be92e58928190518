"""The binary digits of a block of columns, whose bits add up to S.

A *staircase* is floor(S / m) as the sum of the units [S >= m], [S >= 2m]..., all in one layer. The block is cut into
*segments* of columns, and the carry out of each is a staircase. What a segment keeps is taken apart from the top, some
digits to a layer, by further staircases. One digit to a layer, d[j] = [S - (digits above) >= 2^j], is cheapest.

The lowest digit is whatever is left, and a digit of a staircase is a sum of its steps with signs. Both are tight.
"""

from collections.abc import Collection, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from tcircuit.model.netlist import Inequality, at_least
from tcircuit.prove.checker.cases import MOST_VALUES
from tcircuit.synth.compact.arithmetic.generator.builder import Builder
from tcircuit.synth.compact.arithmetic.generator.lookahead import Schedule, Terms, look_ahead, schedule
from tcircuit.synth.compact.arithmetic.generator.splitting import MAJORITY_FANIN

_MOST_VALUES = MOST_VALUES // 8  # in the proof of one carry, which then takes some hundredths of a second


class Limits(NamedTuple):
    max_weight: int  # a unit is copied to give it more
    max_fanin: int
    columns: int  # that one gate may weigh
    span: int = 0  # groups that one gate of lookahead may weigh

    def copies(self, weight: int) -> int:
        return -(-weight // self.max_weight)


class Layout(NamedTuple):
    cuts: Sequence[int]  # the columns at which segments begin, and that at which the last one ends
    sizes: Sequence[Sequence[int]]  # by segment, how many digits each layer takes. One more is left
    carries: Schedule | None = None  # by segment from 1. They ripple without it
    units: int = 0  # in the staircases and the lookahead
    tight: int = 0  # digits, which are units too unless their readers add them up
    widest: int = 0  # the fan-in of those

    @staticmethod
    def deepest(digits: int) -> "Layout":
        return Layout((0, digits - 1), [[1] * (digits - 2)])


class Deadlines(NamedTuple):
    """The last layers in which things may be."""

    carries: int
    staircases: int
    last_carry: int  # if it is one unit, and only the top digit


def lay_out(
    heights: Sequence[int], cuts: Sequence[int], needed: Collection[int], deadlines: Deadlines, limits: Limits
) -> Layout | None:
    """How to build some digits of columns of these heights, if that can be done in time and within the limits."""
    segments = [range(a, b) for a, b in pairwise(cuts)]
    totals = [sum(height << k for k, height in enumerate(heights[s.start : s.stop])) for s in segments]
    steps = [0]  # of the carry at each cut
    for total, segment in zip(totals, segments, strict=True):
        steps.append(steps[-1] + total >> len(segment))
    if (heads := _heads(heights, cuts, totals, steps, limits)) is None:
        return None
    wanted = {k: count for k, segment in enumerate(segments) if (count := sum(d in needed for d in segment))}
    top = [place for place in range(steps[-1].bit_length()) if cuts[-1] + place in needed]
    due = {len(segments): deadlines.last_carry if steps[-1] == 1 else deadlines.carries} if top else {}
    due |= {k + end: deadlines.carries for k in wanted for end in (0, 1) if steps[k + end]}
    if not (carries := schedule(heads, due, limits.span * (max(steps) == 1))):
        return None
    units = sum(steps[carry] for carry in carries.layers) + _lookahead_units(carries, limits)
    tight, widest = sum(2 << place <= steps[-1] for place in top), steps[-1] * bool(top)
    if widest > limits.max_fanin:
        return None
    sizes = [[1] * (len(segment) - 1) for segment in segments]
    for k, count in wanted.items():
        width, ready = len(segments[k]), max(carries.layers.get(k, 0), carries.layers.get(k + 1, 0))
        if (layers := min(width - 1, deadlines.staircases - ready)) < min(1, width - 1):
            return None
        sizes[k] = [(width - 1 + n) // layers for n in range(layers)]
        inner = zip(sizes[k], accumulate(sizes[k]), strict=True)
        read = sum(((1 << size) - 1) * limits.copies(1 << width - above) for size, above in inner)
        read += steps[k + 1] * limits.copies(1 << width)
        units, tight = units + read - steps[k + 1], tight + min(count, width - layers)
        addends = steps[k] + sum(heights[cuts[k] : cuts[k + 1]])
        if addends + read > limits.max_fanin and (width > 1 or addends > min(MAJORITY_FANIN, limits.max_fanin)):
            return None  # but the sum of one adder can be split
        widest = max(widest, addends + read)
    return Layout(cuts, sizes, carries, units, tight, widest)


def _heads(
    heights: Sequence[int], cuts: Sequence[int], totals: Sequence[int], steps: Sequence[int], limits: Limits
) -> dict[int, int] | None:
    """For each carry that can be 1, the earliest one from which a single gate reaches it."""

    def reaches(head: int, carry: int) -> bool:
        columns, below = heights[cuts[head] : cuts[carry]], carry - 1
        cases = (steps[below] + 1 << cuts[below] - cuts[head]) * (totals[below] + 1)
        gates = steps[below] + 2 * steps[carry] + (1 << cuts[carry] - cuts[below] - 1)
        fits = len(columns) <= limits.columns and steps[head] + sum(columns) <= limits.max_fanin
        return fits and cases * gates <= _MOST_VALUES

    heads: dict[int, int] = {}
    for carry in range(1, len(cuts)):
        head = heads.get(carry - 1, carry - 1)
        if not reaches(head, carry) and not reaches(head := carry - 1, carry):
            return None
        if steps[carry]:
            heads[carry] = head
    return heads


def _lookahead_units(carries: Schedule, limits: Limits) -> int:
    units = 0
    for number, (paths, following) in enumerate(pairwise(carries.rounds)):
        for carry, path in following.items():
            units += 2 * limits.copies(1 << path.groups - 1) - 2 * (number > 0 and paths[carry].groups == 1)
    return units


def add_block(builder: Builder, columns: Sequence[Sequence[int]], layout: Layout) -> list[int]:
    """The signals of the digits, lowest first. The columns hold literals."""
    if layout.carries:
        columns = _without_repeats(builder, columns)
    digits: list[int] = []
    carries: list[Sequence[int]] = [()]
    groups: dict[int, tuple[Terms, int]] = {}
    for (a, b), sizes in zip(pairwise(layout.cuts), layout.sizes, strict=True):
        end = None if b == layout.cuts[-1] else b
        terms = [(literal, 1 << k) for k, column in enumerate(columns[a:end]) for literal in column]
        groups[len(carries)] = terms, 1 << b - a
        terms = terms + [(2 * signal, 1) for signal in carries[-1]]
        rest, most = at_least(terms, 0), sum(weight for _, weight in terms)
        staircases, place = [], b - a
        for count, size in [(most >> place, 0), *(((1 << size) - 1, size) for size in sizes)]:
            place -= size
            steps, rest = _staircase(builder, rest, 1 << place, count)
            staircases.append(steps)
        digits.append(lowest := builder.define((rest[0], rest[1] + 1)))
        window = [step for steps in staircases for step in steps]
        if all(len(steps) == 1 for steps in staircases):
            builder.tighten_last([*window, lowest])
        else:
            builder.tighten([lowest], window)
        digits += [digit for steps in staircases[:0:-1] for digit in _digits_of(builder, steps)]
        carries.append(staircases[0])
    digits += _digits_of(builder, carries[-1])
    if layout.carries:
        look_ahead(builder, layout.carries, carries, groups)
    return digits


def _staircase(builder: Builder, total: Inequality, radix: int, count: int) -> tuple[list[int], Inequality]:
    """The steps, and the remainder. A sum is given as the inequality that it is at least 0."""
    weights, zero = total
    steps = [builder.define((weights, zero + k * radix)) for k in range(1, count + 1)]
    return steps, (weights | dict.fromkeys(steps, -radix), zero)


def _digits_of(builder: Builder, steps: Sequence[int]) -> list[int]:
    """Digit j changes at every 2^j-th step, up and down in turn."""
    digits, tight = [], []
    for j in range(len(steps).bit_length()):
        changes = steps[(1 << j) - 1 :: 1 << j]
        if len(changes) > 1:
            tight.append(builder.define(({step: (-1) ** k for k, step in enumerate(changes)}, 1)))
        digits.append(tight[-1] if len(changes) > 1 else changes[0])
    if tight:
        builder.tighten(tight, steps)
    return digits


def _without_repeats(builder: Builder, columns: Sequence[Sequence[int]]) -> list[list[int]]:
    """A signal in two segments would double the cases of their proof, so there it goes by a second name."""
    seen, found = set(), []
    for column in columns:
        found.append(list(column))
        for k, literal in enumerate(column):
            if literal > 1 and literal >> 1 in seen:
                builder.tighten([buffer := builder.define(at_least([(literal, 1)], 1))], ())
                builder.forms.add(buffer)
                found[-1][k] = 2 * buffer
            seen.add(literal >> 1)
    return found
