"""Irredundant covers by prime cubes, read from a decision diagram (Minato, 1992, after Morreale)."""

import numpy as np

from tcircuit.solvers.arrays import INT64, Int64Array, Record, Records
from tcircuit.solvers.jit import inner, kernel
from tcircuit.synth.compact.core.graph import NONE
from tcircuit.synth.compact.diagrams.bdd import Diagram, both, cofactor, either, is_spent, node_of, top_level

_FIRST_LENGTH, _GROWTH = 64, 4  # of a cover. Both phases are tried in step, since one may be exponentially longer
_MOST_LENGTH, _BUDGETS = 1 << 17, 2  # of all the covers, and the number of them that may use up their work
_NEW, _NEGATIVE, _POSITIVE, _ABSENT = range(4)  # how the level's input appears in the cubes that are being listed


class _Interval(Record):
    lower = upper = level = stage = INT64  # the cubes must cover the first function, and stay within the second
    low = high = INT64  # what those with the input's negative and positive literals have covered


def shortest_covers(bdd: Diagram, functions: Int64Array, rooms: Int64Array, work: int) -> tuple[Int64Array, Int64Array]:
    """The covers of the functions or of their negations, one after another, each within its room and this much work.

    A cube is its literals and then a 0. The second array has for each function twice the length of its cover, plus 1
    if that is of the negation; or NONE.
    """
    cubes, found = np.empty(2 * min(rooms.sum(), _MOST_LENGTH), np.int64), np.empty_like(functions)
    used = _list_covers(bdd, functions, rooms, work, _Interval.zeros(len(bdd.order) + 1), cubes, found)
    return cubes[:used], found


@kernel
def _list_covers(
    bdd: Diagram,
    functions: Int64Array,
    rooms: Int64Array,
    work: int,
    stack: Records[_Interval],
    cubes: Int64Array,
    found: Int64Array,
) -> int:
    used, end = 0, bdd.counts.work + _BUDGETS * work
    for k in range(len(functions)):
        bdd.counts.limit = min(end, bdd.counts.work + work)
        length, most, found[k] = 0, min(rooms[k], (len(cubes) - used) // 2), NONE
        while found[k] == NONE and length < most:
            length = min(max(_FIRST_LENGTH, _GROWTH * length), most)
            size = _list_cubes(bdd, functions[k], stack, cubes[used : used + length])
            if size != NONE:
                length, found[k] = size, 2 * size
            size = _list_cubes(bdd, functions[k] ^ 1, stack, cubes[used + length : used + 2 * length])
            if size != NONE:
                found[k] = 2 * size + 1
                for j in range(used, used + size):
                    cubes[j] = cubes[j + length]
        used += max(found[k], 0) // 2
    return used


@inner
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
