"""Plans a sum for a given depth, from the heights of its columns alone.

In each stage, blocks of columns are added side by side, and their digits make lower columns (block-save addition, which
generalises a Wallace tree). The last stage is one block. A stage may leave its tight digits for the next to add up:
that saves their units and a layer, but the next gates are heavier and wider, and so weigh fewer columns.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise, product
from typing import NamedTuple

from tcircuit.synth.compact.arithmetic.generator.digits import Deadlines, Layout, Limits, lay_out

Heights = tuple[int, ...]
_MOST_COLUMNS = 12  # for one gate; each doubles the cases of its proof
_BLOCK_COLUMNS, _BLOCK_LAYERS, _STRIDES = (1, 2, 3, 4, 6, 8), (1, 2, 3, 4, 6), (1, 2, 3, 4, 8)  # those that are tried
_BLOCK_DIGITS = 32  # more than any block has
_BEAM = 3  # plans of each depth that get another stage
_COPIED_GROUPS = 2  # that lookahead may weigh beyond the limit on weights, by copying them
_MOST_LAYERS = 64  # before the last stage


class Block(NamedTuple):
    lowest: int
    heights: Heights
    layout: Layout


class Stage(NamedTuple):
    blocks: Sequence[Block]
    is_inlined: bool


class Plan(NamedTuple):
    units: int
    layers: int
    heights: Heights  # of the columns that are left
    heaviest: int = 1  # the largest weight in a bit of those that is a sum, and the most terms
    widest: int = 1
    stages: tuple[Stage, ...] = ()

    @property
    def promise(self) -> int:
        """Each bit that is left takes about a unit more."""
        return self.units + sum(self.heights)

    def is_as_good(self, other: "Plan") -> bool:
        is_as_light = self.heaviest <= other.heaviest
        return is_as_light and max(self.heights) <= max(other.heights) and self.promise <= other.promise

    def limits(self, max_weight: int, max_fanin: int) -> Limits:
        """For the next stage."""
        columns = min((max_weight // self.heaviest).bit_length(), _MOST_COLUMNS)
        return Limits(max_weight, max_fanin // self.widest, columns)


@lru_cache(1024)
def plan_sum(heights: Heights, needed: frozenset[int], layers: int, max_weight: int, max_fanin: int) -> Plan | None:
    """The fewest units that are found within so many layers or, failing that, in the fewest layers."""
    by_depth, beginnings = defaultdict(list, {0: [Plan(0, 0, heights)]}), list[Plan]()
    for depth in range(_MOST_LAYERS):
        known = len(beginnings)
        for plan in sorted(by_depth.pop(depth, ()), key=lambda plan: (plan.promise, plan.heaviest)):
            if not any(other.is_as_good(plan) for other in beginnings):
                beginnings.append(plan)
        is_due = depth + 1 >= min(layers, _MOST_LAYERS)
        if is_due and (best := _best_ending(beginnings, needed, max(layers, depth + 1), max_weight, max_fanin)):
            return best
        tall = [plan for plan in beginnings[known:] if max(plan.heights) > 2]
        for plan in sorted(tall, key=lambda plan: (max(plan.heights), plan.heaviest))[:_BEAM]:
            for longer in _with_a_stage(plan, max_weight, max_fanin):
                by_depth[longer.layers].append(longer)
    return None


@lru_cache(1024)
def plan_carries(heights: Heights, needed: frozenset[int], max_weight: int, max_fanin: int) -> Plan | None:
    """One block at any depth, which suits a sum whose low digits nothing reads: it needs only its carries."""
    endings = _endings(Plan(0, 0, heights), needed, len(heights) + _MOST_COLUMNS, max_weight, max_fanin, [0])
    return min(endings, key=lambda plan: plan.units, default=None)


def _with_a_stage(plan: Plan, max_weight: int, max_fanin: int) -> Iterator[Plan]:
    limits = plan.limits(max_weight, max_fanin)
    for columns, layers, stride in product(_BLOCK_COLUMNS, _BLOCK_LAYERS, _STRIDES):
        is_worth_trying = columns <= limits.columns and stride < 2 * columns and (layers > 1 or stride == 1)
        if not is_worth_trying or not (blocks := list(_blocks(plan.heights, columns, layers, stride, limits))):
            continue
        heights, layouts = _heights_after(plan.heights, blocks), [block.layout for block in blocks]
        units, depth = plan.units + sum(layout.units for layout in layouts), plan.layers + layers
        passes_bits_on = sum(plan.heights) > sum(sum(block.heights) for block in blocks)
        passed = (plan.heaviest, plan.widest) if passes_bits_on else (1, 1)
        tight = sum(layout.tight for layout in layouts)
        yield Plan(units + tight, depth + 1, heights, *passed, (*plan.stages, Stage(blocks, is_inlined=False)))
        longest = max(b - a for layout in layouts for a, b in pairwise(layout.cuts))
        heaviest = max(1 << longest, plan.heaviest << min(stride, columns) - 1)
        widest = plan.widest * max(layout.widest for layout in layouts)
        if heaviest <= max_weight and widest <= max_fanin:
            yield Plan(units, depth, heights, heaviest, widest, (*plan.stages, Stage(blocks, is_inlined=True)))


def _blocks(heights: Heights, columns: int, layers: int, stride: int, limits: Limits) -> Iterator[Block]:
    """Each takes as many bits as the limits allow. One that saves no bit is needed only at the end, to make room."""
    first, is_last = next(k for k, height in enumerate(heights) if height > 1), max(heights) == 3
    for lowest in range(first, len(heights), columns):
        left, width = heights[lowest : lowest + columns], min(len(heights) - lowest, _BLOCK_DIGITS)
        most = min(max(left), limits.max_fanin)
        while min(most, max(left)) > 1:
            taken = tuple(min(height, most) for height in left)
            if sum(taken) <= min(_total(taken).bit_length(), width) and not is_last:
                break
            if sum(taken) <= limits.max_fanin and (layout := _best_block(taken, width, layers, stride, limits)):
                yield Block(lowest, taken, layout)
                left = tuple(height - part for height, part in zip(left, taken, strict=True))
            else:
                most -= 1 + most // 8


@lru_cache(1 << 14)
def _best_block(heights: Heights, width: int, layers: int, stride: int, limits: Limits) -> Layout | None:
    deadlines = Deadlines(carries=1, staircases=layers, last_carry=1)
    layouts = (lay_out(heights, cuts, range(width), deadlines, limits) for cuts in _cuts(heights, stride, limits))
    return min(filter(None, layouts), key=lambda layout: layout.units, default=None)


def _heights_after(before: Heights, blocks: Sequence[Block]) -> Heights:
    heights = list(before)
    for lowest, taken, _ in blocks:
        for k, height in enumerate(taken, lowest):
            heights[k] -= height
        for k in range(lowest, min(lowest + _total(taken).bit_length(), len(heights))):
            heights[k] += 1
    return tuple(heights)


def _best_ending(
    plans: list[Plan], needed: frozenset[int], layers: int, max_weight: int, max_fanin: int
) -> Plan | None:
    best = None
    for plan in sorted(plans, key=lambda plan: plan.promise):
        if not best or plan.units + len(needed) < best.units:
            spans = _spans(max_weight, max_fanin) if max(plan.heights) <= 3 else [0]  # lookahead adds two numbers
            endings = _endings(plan, needed, layers, max_weight, max_fanin, spans)
            best = min(filter(None, [best, *endings]), key=lambda plan: plan.units, default=None)
    return best


def _endings(
    plan: Plan, needed: frozenset[int], layers: int, max_weight: int, max_fanin: int, spans: list[int]
) -> Iterator[Plan]:
    """The plan with a last stage, in every way that ends within so many layers."""
    if not (added := [k for k, height in enumerate(plan.heights) if height > 1]):
        if not any(stage.is_inlined for stage in plan.stages[-1:]):
            yield plan
        return
    lowest, limits = added[0], plan.limits(max_weight, max_fanin)
    heights = plan.heights[lowest : max(k for k, height in enumerate(plan.heights) if height) + 1]
    wanted, left = {digit - lowest for digit in needed if digit >= lowest}, layers - plan.layers
    strides = range(1, min(limits.columns, len(heights), limits.max_fanin // max(heights)) + 1)
    for stride, span in product(strides, spans):
        for cuts in _cuts(heights, stride, limits):
            # Earlier carries cost more, and leave more layers to the digits of a segment, if any are wanted.
            slack = max(stride, cuts[-1] - cuts[-2]) - 1 if min(wanted, default=0) < cuts[-1] else 0
            for carries in range(max(0, left - 1 - slack), left):
                deadlines = Deadlines(carries, staircases=left - 1, last_carry=left)
                if layout := lay_out(heights, cuts, wanted, deadlines, limits._replace(span=span)):
                    last = Stage([Block(lowest, heights, layout)], is_inlined=False)
                    yield Plan(plan.units + layout.units + layout.tight, layers, (), stages=(*plan.stages, last))


def _cuts(heights: Heights, stride: int, limits: Limits) -> Iterator[tuple[int, ...]]:
    """The last segment may end above the columns, where the carry out of it takes fewer steps."""
    cuts = tuple(range(0, len(heights), stride))
    for end in range(len(heights), max(len(heights) + 1, _total(heights).bit_length())):
        if end == len(heights) or 1 << end - cuts[-1] <= limits.max_weight:
            yield *cuts, end


def _spans(max_weight: int, max_fanin: int) -> list[int]:
    """How many groups one gate of lookahead might weigh. Each is two signals, or copies of them."""
    limits, most = Limits(max_weight, max_fanin, 0), min(max_weight.bit_length() + _COPIED_GROUPS, _MOST_COLUMNS)
    fitting = [n for n in range(1, most + 1) if 1 + 2 * sum(limits.copies(1 << k) for k in range(n)) <= max_fanin]
    return [n for n in fitting if n >= min(max_weight.bit_length(), fitting[-1])]


def _total(heights: Heights) -> int:
    return sum(height << k for k, height in enumerate(heights))
