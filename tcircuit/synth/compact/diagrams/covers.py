"""Irredundant covers by prime cubes, read from a decision diagram (Minato, 1992, after Morreale)."""

import numpy as np

from tcircuit.solvers.arrays import INT64, Int64Array, Record, Records
from tcircuit.solvers.jit import inner, kernel
from tcircuit.synth.compact.core.graph import NONE
from tcircuit.synth.compact.diagrams.bdd import Diagram, both, cofactor, either, is_spent, node_of, top_level

_FIRST_LENGTH, _GROWTH = 64, 4  # of a cover. Both phases are tried in step, since one may be exponentially longer
_NEW, _NEGATIVE, _POSITIVE, _ABSENT = range(4)  # how the level's input appears in the cubes that are being listed


class _Interval(Record):
    lower = upper = level = stage = INT64  # the cubes must cover the first function, and stay within the second
    low = high = INT64  # what those with the input's negative and positive literals have covered


def shortest_cover(bdd: Diagram, function: int, most: int) -> tuple[Int64Array, int] | None:
    """The literals of each cube and then a 0, at most so many numbers in all; and 1 if they cover the negation."""
    stack, length = _Interval.zeros(len(bdd.order) + 1), _FIRST_LENGTH
    while True:
        found, length = None, min(length, most)
        for inverted in range(2):
            cubes = np.empty(len(found[0]) if found else length, np.int64)
            if (used := _list_cubes(bdd, function ^ inverted, stack, cubes)) != NONE:
                found = cubes[:used], inverted
        if found or length == most:
            return found
        length *= _GROWTH


@kernel
def _list_cubes(bdd: Diagram, function: int, stack: Records[_Interval], cubes: Int64Array) -> int:
    """How many numbers the cover takes, or NONE if room or work runs out."""
    depth = used = covered = 0
    stack[0].lower, stack[0].upper, stack[0].stage = function, function, _NEW
    while depth >= 0:
        top = stack[depth]
        bdd.counts.work += 1
        if is_spent(bdd):
            return NONE
        if top.lower == 0:
            covered, depth = 0, depth - 1
        elif top.upper == 1:
            for k in range(depth + 1):
                if stack[k].stage != _ABSENT:
                    if used == len(cubes):
                        return NONE
                    cubes[used] = 2 * bdd.order[stack[k].level] + (stack[k].stage == _NEGATIVE) if k < depth else 0
                    used += 1
            covered, depth = 1, depth - 1
        elif top.stage == _ABSENT:
            low, high = either(bdd, top.low, covered), either(bdd, top.high, covered)
            covered, depth = 0 if is_spent(bdd) else node_of(bdd, top.level, low, high), depth - 1
        else:
            depth += 1
            _split(bdd, top, stack[depth], covered)
    return used


@inner
def _split(bdd: Diagram, top: _Interval, part: _Interval, covered: int) -> None:
    """Go on to the next stage, and give its interval. The stage before has covered this much."""
    top.level, top.stage, part.stage = top_level(bdd, top.lower, top.upper), top.stage + 1, _NEW
    lower0, lower1 = cofactor(bdd, top.lower, top.level, 0), cofactor(bdd, top.lower, top.level, 1)
    upper0, upper1 = cofactor(bdd, top.upper, top.level, 0), cofactor(bdd, top.upper, top.level, 1)
    if top.stage == _NEGATIVE:
        part.lower, part.upper = both(bdd, lower0, upper1 ^ 1), upper0
    elif top.stage == _POSITIVE:
        top.low, part.lower, part.upper = covered, both(bdd, lower1, upper0 ^ 1), upper1
    else:
        top.high, part.upper = covered, both(bdd, upper0, upper1)
        part.lower = either(bdd, both(bdd, lower0, top.low ^ 1), both(bdd, lower1, covered ^ 1))
