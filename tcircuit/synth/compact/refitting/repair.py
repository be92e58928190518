"""Ruin and recreate: take units out of a network, and fit the others, or new ones, until it is right again."""

import numpy as np

from tcircuit.solvers.arrays import INT64, Record, array_field
from tcircuit.solvers.jit import inner, kernel
from tcircuit.synth.compact.core.graph import NONE, random_below
from tcircuit.synth.compact.refitting.table import (
    FAR,
    SLOTS,
    Table,
    Units,
    add_up,
    copy_units,
    evaluate_all,
    propagate,
    refresh,
    sort,
    verify,
)
from tcircuit.synth.compact.refitting.unit import Fitter, measure_fanout, refit

_RUIN_ONE, _RUIN_THREE, _RUIN_FANOUT = 40, 65, 88  # cumulative percentages; otherwise everything is rebuilt
_UPHILL = 4  # percent of the rebuilt networks may be one unit larger, to leave a local minimum
_VICTIMS_COMPARED, _OUTPUTS_COMPARED, _NEW_UNITS_COMPARED = 2, 12, 4
_UNITS_RETRIED, _MOST_IDLE_ROUNDS = 6, 3  # without gain: before a unit is added, and before a repair is given up
_SLOW_REPAIR = 0.8  # a round that leaves this share of the errors calls for a new unit


class Search(Record):
    until = patience = fewest = INT64  # it ends at this work, after so much without a gain, or at so few units
    gained_at = INT64
    best = accepted = Units.field()  # both are right; until there is such a network, `best` counts SLOTS units
    before = chosen = Units.field()  # while moves are compared
    queue = is_queued = array_field(np.int64, SLOTS)
    fitter = Fitter.field()


@kernel
def tabulate(table: Table) -> None:
    """Evaluate the given units on every row, and take the outputs' present values for those that are wanted."""
    given, table.given = table.given, table.inputs
    sort(table)
    evaluate_all(table, 0, table.all_rows)
    table.given = given
    for slot in range(given, table.hidden):
        for r in range(table.all_rows):
            table.wanted[slot, r] = table.values[slot, r]


@kernel
def begin(table: Table, search: Search) -> None:
    """The network must be right, or else have no unit at all."""
    refresh(table)
    for units in (search.best, search.accepted):
        copy_units(table, table.units, units)
    search.best.count, search.gained_at = search.best.count or SLOTS, table.state.work


@kernel
def shrink(table: Table, search: Search, pause: int) -> bool:
    """Returns whether it has only paused, as it does once the work passes `pause`."""
    state, units, best = table.state, table.units, search.best
    while state.work < min(search.until, search.gained_at + search.patience) and best.count > search.fewest:
        if state.work > pause:
            return True
        most = max(best.count + (random_below(state, 100) < _UPHILL), units.count)
        _ruin(table, search)
        if _rebuild(table, search, most):
            copy_units(table, units, search.accepted)
            search.gained_at = state.work if units.count < best.count else search.gained_at
            if (units.count, units.depth, units.wires) < (best.count, best.depth, best.wires):
                copy_units(table, units, best)
        else:
            _restore(table, search.accepted)
    return False


@inner
def _restore(table: Table, units: Units) -> None:
    copy_units(table, units, table.units)
    refresh(table)


@inner
def _ruin(table: Table, search: Search) -> None:
    """Take out one hidden unit or a few, or the outputs that depend on some unit, or everything."""
    units, move = table.units, random_below(table.state, 100)
    if move < _RUIN_THREE:
        for _ in range(1 if move < _RUIN_ONE else 3):
            _remove_hidden(table, search)
    elif units.count:
        measure_fanout(table, search.fitter, units.order[random_below(table.state, units.count)])
        for slot in range(table.given, table.hidden):
            units.is_live[slot] &= move < _RUIN_FANOUT and search.fitter.heights[slot] == NONE
        refresh(table)


@inner
def _remove_hidden(table: Table, search: Search) -> None:
    """Of a few hidden units, replace the one by a constant for which that does the least harm."""
    units, victim, value, least, count = table.units, 0, 0, 1 << 62, 0
    for slot in units.order[: units.count]:
        search.queue[count] = slot
        count += slot >= table.hidden
    if not count:
        return
    for _ in range(_VICTIMS_COMPARED):
        slot = search.queue[random_below(table.state, count)]
        threshold = units.thresholds[slot]
        for constant in range(3):  # the last puts the unit back
            units.thresholds[slot] = (FAR, -FAR, threshold)[constant]
            propagate(table, slot, 0)
            if constant < 2 and table.errors < least:
                victim, value, least = slot, constant, table.errors
    for reader in units.order[: units.count]:
        units.thresholds[reader] -= value * units.weights[reader, victim]
        units.weights[reader, victim] = 0
    refresh(table)


@inner
def _make_constant(table: Table, slot: int, value: int) -> None:
    for source in range(table.slots):
        table.units.weights[slot, source] = 0
    table.units.thresholds[slot], table.units.is_live[slot] = 1 - value, 1


@inner
def _rebuild(table: Table, search: Search, most: int) -> bool:
    """Repair the network and add the missing outputs, within `most` units."""
    missing = 0
    for slot in range(table.given, table.hidden):
        missing += not table.units.is_live[slot]
    while table.units.count + missing <= most and _repair(table, search, most - missing):
        if not missing:
            return True
        _begin_output(table, search)
        missing -= 1
    return False


@inner
def _begin_output(table: Table, search: Search) -> None:
    """Of some missing outputs, add the one that a single unit fits about best. The harder ones can then read it."""
    outputs, least, tried = table.hidden - table.given, 1 << 62, 0
    first = random_below(table.state, outputs)
    for k in range(2 * outputs):
        slot = table.given + (first + k // 2) % outputs
        if least and tried < 2 * _OUTPUTS_COMPARED and not table.units.is_live[slot]:
            _make_constant(table, slot, k & 1)
            refresh(table)
            refit(table, search.fitter, slot)
            errors, tried = table.errors * (100 + random_below(table.state, 200)), tried + 1
            if errors < least:
                least = errors
                copy_units(table, table.units, search.chosen)
            table.units.is_live[slot] = 0
    _restore(table, search.chosen)


@inner
def _repair(table: Table, search: Search, most: int) -> bool:
    """Remove every error, by fitting units again where that helps and by adding one where it does not."""
    idle = 0
    while table.state.work < search.until and idle <= _MOST_IDLE_ROUNDS:
        if verify(table):
            return True
        errors, failures = table.errors, 0
        for slot in search.queue[: _queue_suspects(table, search)]:
            before = table.errors
            if table.units.is_live[slot] and before and failures < _UNITS_RETRIED:
                failures += refit(table, search.fitter, slot) and table.errors == before
        if table.errors > _SLOW_REPAIR * errors:
            if table.units.count < most:
                _grow(table, search)
            elif table.errors == errors:
                return False
        idle = idle + 1 if table.errors >= errors else 0
    return False


@inner
def _queue_suspects(table: Table, search: Search) -> int:
    """The wrong outputs, then the hidden units that they read, and so on, shuffled at each distance."""
    queue, count = search.queue, 0
    for slot in range(table.given, table.slots):
        is_wrong = np.uint8(0)
        for bit in table.wrong[slot, : table.rows if slot < table.hidden and table.units.is_live[slot] else 0]:
            is_wrong = np.uint8(is_wrong | bit)
        queue[count], search.is_queued[slot] = slot, is_wrong
        count += int(is_wrong)
    done = end = 0
    while done < count:
        end = count if done == end else end
        other = done + random_below(table.state, end - done)
        queue[done], queue[other] = queue[other], queue[done]
        for source in range(table.hidden, table.slots):
            if table.units.weights[queue[done], source] and not search.is_queued[source]:
                queue[count], search.is_queued[source], count = source, 1, count + 1
        done += 1
    return count


@inner
def _grow(table: Table, search: Search) -> None:
    """Add the best of a few new units for a wrong output."""
    units, new, least = table.units, table.hidden, table.errors
    while new < table.slots and units.is_live[new]:
        new += 1
    _queue_suspects(table, search)
    output = search.queue[0]
    for kept in (search.before, search.chosen):
        copy_units(table, units, kept)
    for _ in range(_NEW_UNITS_COMPARED if new < table.slots else 0):
        unfitted = _attach(table, new, output)
        refresh(table)
        refit(table, search.fitter, unfitted)
        if table.errors < least and units.depth <= table.max_depth:
            least = table.errors
            copy_units(table, units, search.chosen)
        if not least:
            break
        _restore(table, search.before)
    _restore(table, search.chosen)


@inner
def _attach(table: Table, new: int, output: int) -> int:
    """Let an output read a new unit, to no effect so far. Returns the one of them that is to be fitted."""
    state, weights, thresholds = table.state, table.units.weights, table.units.thresholds
    push, fanin = _push(table, output), 0
    for source in range(table.slots):
        fanin += weights[output, source] != 0
    _make_constant(table, new, 0)
    if fanin < state.max_fanin and abs(push) <= state.max_weight and not state.max_reach:
        weights[output, new] = push
        return new
    for source in range(table.slots):  # no room for the wire: the unit moves back, and one that corrects it follows
        weights[new, source], weights[output, source] = weights[output, source], source == new
    thresholds[new], thresholds[output] = thresholds[output], 1
    return output


@inner
def _push(table: Table, output: int) -> int:
    """A weight that would put an output right on a random wrong row, or on all that err to the same side."""
    add_up(table, output, 0, table.rows)
    sums, wrong, row = table.sums, table.wrong[output], random_below(table.state, table.rows)
    while not wrong[row]:
        row = row + 1 if row + 1 < table.rows else 0
    margin = int(sums[row])
    for r in range(table.rows if random_below(table.state, 2) else 0):
        if wrong[r] and (sums[r] < 0) == (margin < 0) and abs(margin) < abs(sums[r]) < table.state.max_weight:
            margin = int(sums[r])
    table.state.work += table.rows // 4
    return -margin - (margin >= 0)
