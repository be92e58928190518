"""Gives one unit new weights, by a linear program, so that the network makes fewer errors.

A row is *hard* where the other answer would add errors, and *soft* where it would remove some. Soft rows are made hard
one by one, the nearest first, while weights exist. The program holds only the rows that were violated most recently.
"""

import numpy as np
from numpy.typing import NDArray

from tcircuit.solvers.arrays import INT64, Record, array_field
from tcircuit.solvers.jit import inner
from tcircuit.synth.compact.core import simplex
from tcircuit.synth.compact.core.graph import NONE, is_within_reach, random_below, random_fraction
from tcircuit.synth.compact.core.simplex import Simplex
from tcircuit.synth.compact.refitting.table import FAR, LINE, SLOTS, SPARE, Table, add_up, propagate, sort

_HELD_ROWS, _BLOCKS = 96, 8  # in the program; each block of the table adds its worst row
_MOST_ROUNDS = 200  # of adding rows, past which the program is taken to have no solution
_MOST_FAILURES = 3  # in a row; the soft rows after them are further away still
_UNITS_READ = 28  # besides those that the unit reads already
_HIDDEN_COST, _NOISE = 1.5, 0.5  # of a weight on a hidden unit, where others cost 1: one that nothing reads is saved
_UNBOUNDED, _LEAST_SCALE = 0x7FFF, 8  # with heavier weights, rounding would swamp the margins
_SCALES = (1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 16.0, 32.0)  # tried in turn, until rounding keeps a margin


class Fitter(Record):
    lp = saved = Simplex.field()
    held = INT64  # rows that the program has been given; the latest replace the earliest
    sources = array_field(np.int64, SLOTS)  # by input of the program
    heights = array_field(np.int64, SLOTS)
    held_rows = array_field(np.int64, _HELD_ROWS)  # by row of the program, that of the table
    hard = soft = array_field(np.int8, LINE)  # by row: 1 to fire, -1 not to, or 0
    margins = array_field(np.int16, LINE)  # by row, for the program's weights
    gaps = array_field(np.int16, LINE)  # by row, how far the sum of the last good weights is below their threshold


@inner
def refit(table: Table, fitter: Fitter, slot: int) -> bool:
    """Returns whether any row was soft. If so the unit gets other weights, even where they remove no error."""
    is_observed = _label_rows(table, fitter, slot)
    if is_observed:
        _choose_sources(table, fitter, slot)
        simplex.start(fitter.lp, simplex.BIAS_COST)
        fitter.held = fitter.lp.rows = 0
        scale = _solve(table, fitter)
        if scale:
            _add_soft_rows(table, fitter, scale)
            if _round(table, fitter, slot):
                sort(table)
    propagate(table, slot, 0)
    return is_observed


@inner
def _label_rows(table: Table, fitter: Fitter, slot: int) -> bool:
    """Try the other answer on every row. Returns whether a row is soft."""
    hard, soft, misses, rows = fitter.hard, fitter.soft, table.misses, table.rows
    values, wrong, any_soft = table.values[slot], table.wrong[slot], np.int8(0)
    for r in range(rows):
        soft[r] = misses[r]
    propagate(table, slot, 1)
    for r in range(rows):
        other, before = np.int8(2 * (values[r] ^ wrong[r]) - 1), np.uint8(soft[r])
        hard[r], soft[r] = -other * (misses[r] > before), other * (misses[r] < before)
        any_soft = np.int8(any_soft | soft[r])
    return bool(any_soft)


@inner
def measure_fanout(table: Table, fitter: Fitter, slot: int) -> int:
    """Set `heights` to the longest path from the unit to each slot, or NONE. Returns the longest."""
    units, heights, longest = table.units, fitter.heights, 0
    for other in range(table.slots):
        heights[other] = NONE
    heights[slot] = 0
    for reader in units.order[: units.count]:
        height = heights[reader]
        for source in range(table.given, table.slots if units.levels[reader] > units.levels[slot] else 0):
            is_path = (units.weights[reader, source] != 0) & (heights[source] != NONE)
            height = max(height, heights[source] + 1 if is_path else NONE)
        heights[reader], longest = height, max(longest, height)
    table.state.work += units.count * table.slots // 8
    return longest


@inner
def _choose_sources(table: Table, fitter: Fitter, slot: int) -> None:
    """The inputs, the unit's own sources, and a random choice of the other signals that it may read."""
    units, sources, lp = table.units, fitter.sources, fitter.lp
    deepest, count, sure = table.max_depth - measure_fanout(table, fitter, slot) - 1, 0, 0
    for source in range(table.slots):
        units.weights[SPARE, source] = 0
        if units.is_live[source] and fitter.heights[source] == NONE and units.levels[source] <= deepest:
            sources[count], count = source, count + 1
            if source < table.inputs or units.weights[slot, source]:
                sources[sure], sources[count - 1], sure = source, sources[sure], sure + 1
    lp.inputs = min(count, sure + _UNITS_READ, simplex.INPUTS)
    for i in range(lp.inputs):
        other = i + random_below(table.state, count - i) if i >= sure else i
        sources[i], sources[other] = sources[other], sources[i]
        lp.costs[i] = (_HIDDEN_COST if sources[i] >= table.hidden else 1) + _NOISE * random_fraction(table.state)


@inner
def _solve(table: Table, fitter: Fitter) -> int:
    """If weights are found for all the hard rows, the scale at which `margins` has theirs. Otherwise 0."""
    lp, rows = fitter.lp, table.rows
    for _ in range(_MOST_ROUNDS):
        if not simplex.solve(lp, table.state):
            return 0
        total = 1.0
        for i in range(lp.inputs + 1):
            total += abs(lp.multipliers[i])
        scale = int(2 * FAR / total)  # since 16-bit integers are added up much faster than floats
        if scale < _LEAST_SCALE:
            return 0
        _try_weights(table, fitter, scale, round(scale * lp.multipliers[lp.inputs]))
        held, size = fitter.held, max(rows // _BLOCKS // 32 * 32, 32)
        for start in range(0, rows, size):
            row = _least(table.sums, fitter.hard, start, min(start + size, rows), scale // 4)
            if row != NONE:
                _hold(table, fitter, row)
        table.state.work += 50 + rows // 8
        if fitter.held == held:
            for r in range(rows):
                fitter.margins[r] = table.sums[r]
            return scale
    return 0


@inner
def _try_weights(table: Table, fitter: Fitter, scale: float, threshold: int) -> None:
    """Round the program's weights into the spare slot, and add them up."""
    lp, weights = fitter.lp, table.units.weights[SPARE]
    for i in range(lp.inputs):
        weights[fitter.sources[i]] = round(scale * lp.multipliers[i] + 1e-4) if lp.sides[i] else 0
    table.units.thresholds[SPARE] = threshold
    add_up(table, SPARE, 0, table.rows)


@inner
def _least(margins: NDArray[np.int16], labels: NDArray[np.int8], start: int, stop: int, bound: int) -> int:
    """Of the labelled rows, the first whose margin times its label is least, if that is below the bound, or NONE."""
    some, their, least, first = margins[start:stop], labels[start:stop], np.int16(bound), np.uint16(0xFFFF)
    for r in range(stop - start):
        least = min(least, np.int16(some[r] * their[r]) if their[r] else np.int16(_UNBOUNDED))
    if least == bound:
        return NONE
    for r in range(stop - start):
        is_least = (np.int16(some[r] * their[r]) == least) & (their[r] != 0)
        first = min(first, np.uint16(r) if is_least else np.uint16(0xFFFF))
    return start + int(first)


@inner
def _hold(table: Table, fitter: Fitter, row: int) -> None:
    lp, place = fitter.lp, fitter.held % _HELD_ROWS
    for i in range(lp.inputs):
        lp.values[i, place] = table.values[fitter.sources[i], row]
    lp.labels[place], fitter.held_rows[place] = fitter.hard[row], row
    fitter.held += 1
    for place in range(lp.rows, min((fitter.held + 31) // 32 * 32, _HELD_ROWS)):  # whole vectors are priced faster
        lp.labels[place], lp.rows = lp.labels[place] * (place < fitter.held), place + 1
    table.state.work += lp.inputs


@inner
def _add_soft_rows(table: Table, fitter: Fitter, scale: int) -> None:
    lp, hard, soft, margins, rows = fitter.lp, fitter.hard, fitter.soft, fitter.margins, table.rows
    failures = 0
    while failures < _MOST_FAILURES:
        enough = np.int16(0.45 * scale)
        for r in range(rows if scale else 0):
            is_met = np.int8(np.int16(margins[r] * soft[r]) > enough)
            hard[r], soft[r], fitter.gaps[r] = hard[r] + soft[r] * is_met, soft[r] - soft[r] * is_met, -margins[r]
        split = 32 * random_below(table.state, (rows + 31) // 32)  # so that ties are broken at random
        row = _least(fitter.gaps, soft, split, rows, _UNBOUNDED)
        earlier = _least(fitter.gaps, soft, 0, split, _UNBOUNDED if row == NONE else fitter.gaps[row] * soft[row])
        row = row if earlier == NONE else earlier
        if row == NONE:
            return
        simplex.copy_basis(lp, fitter.saved)
        hard[row], soft[row] = soft[row], 0
        _hold(table, fitter, row)
        table.state.work += rows // 4 + lp.inputs * lp.inputs // 8
        scale = _solve(table, fitter)
        if scale and _is_light(table, fitter):
            failures = 0
        else:
            simplex.copy_basis(fitter.saved, lp)
            hard[row], failures, scale = 0, failures + 1, 0
            for place in range(lp.rows):  # every copy of that row goes
                lp.labels[place] *= fitter.held_rows[place] != row


@inner
def _heaviest(lp: Simplex) -> float:
    heaviest = 0.0
    for i in range(lp.inputs):
        heaviest = max(heaviest, abs(lp.multipliers[i]))
    return heaviest


@inner
def _is_light(table: Table, fitter: Fitter) -> bool:
    """Whether the weights are within the limits. Only near them is it worth rounding to be sure."""
    lp, state, count = fitter.lp, table.state, 0
    for i in range(lp.inputs):
        count += abs(lp.multipliers[i]) > 1e-3
    is_far = 3 * _heaviest(lp) <= state.max_weight and not state.max_reach
    return count <= state.max_fanin and (is_far or _round(table, fitter, SPARE))


@inner
def _round(table: Table, fitter: Fitter, slot: int) -> bool:
    """Give the slot integer weights that are right on every hard row, or else leave it as it was."""
    state, trial = table.state, table.units.weights[SPARE]
    for scale in _SCALES:
        if scale * _heaviest(fitter.lp) >= state.max_weight + 0.49:
            return False
        _try_weights(table, fitter, scale, 0)
        lowest = highest = count = 0
        for weight in trial[: table.slots]:
            lowest, highest, count = lowest + min(weight, 0), highest + max(weight, 0), count + (weight != 0)
        if count > state.max_fanin:
            return False
        least_true, most_false, sums, hard = np.int16(highest + 1), np.int16(lowest - 1), table.sums, fitter.hard
        for r in range(table.rows):
            least_true = min(least_true, sums[r] if hard[r] > 0 else np.int16(FAR))
            most_false = max(most_false, sums[r] if hard[r] < 0 else np.int16(-FAR))
        state.work += 30 + table.rows // 16
        if least_true > most_false:
            threshold = int(most_false + 1 if most_false >= lowest else least_true)
            if not is_within_reach(state, threshold - lowest, highest - threshold + 1):
                return False
            for source in range(table.slots):
                table.units.weights[slot, source] = trial[source]
            table.units.thresholds[slot] = threshold
            return True
    return False
