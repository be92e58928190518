"""A small network with its values on every row of a truth table. While it is being repaired, it is wrong on some.

Each signal has a *slot*: first come the given signals, then a unit for each output, then room for hidden units. A unit
that reads an output sees the value that the output should have, which keeps each error where it arises.
Only the first `rows` rows are fitted. When those are right, `verify` moves counterexamples up to join them.
"""

import numpy as np

from tcircuit.model.tables import TABLE_INPUTS
from tcircuit.solvers.arrays import INT64, Record, array_field
from tcircuit.solvers.jit import inner
from tcircuit.synth.compact.core.graph import NONE, State

SLOTS = 192
SPARE = SLOTS - 1  # for weights that are being tried
MAX_WEIGHT, MAX_FANIN = 255, 48
FAR = MAX_WEIGHT * MAX_FANIN + 1  # beyond every sum, and twice as far still fits in 16 bits
OPEN = 2  # in `wanted`
LINE = (1 << TABLE_INPUTS) + 64  # no power of two, or every slot's values would compete for one place in the cache
_CHUNK, _COUNTEREXAMPLES = 1024, 32  # rows that are verified at a time, and that then join the others


class Units(Record):
    count = depth = wires = INT64
    weights = array_field(np.int16, SLOTS, SLOTS)  # [reader, source]
    thresholds = levels = array_field(np.int64, SLOTS)
    is_live = array_field(np.int64, SLOTS)  # a given signal, an output that has been begun, or a unit that one reads
    order = array_field(np.int64, SLOTS)  # the `count` live units, each after its sources


class Table(Record):
    state = State.field()  # for the limits on a gate, the clock and the generator
    max_depth = INT64
    inputs = given = hidden = slots = INT64  # where the inputs, given signals, outputs and hidden units end
    rows = all_rows = errors = INT64
    units = Units.field()
    values = wanted = wrong = array_field(np.uint8, SLOTS, LINE)  # [slot, row]
    misses = array_field(np.uint8, LINE)  # by row, the outputs that are wrong
    sums = array_field(np.int16, LINE)
    has_changed = stack = cursors = array_field(np.int64, SLOTS)


@inner
def copy_units(table: Table, source: Units, target: Units) -> None:
    slots = table.slots
    target.count, target.depth, target.wires = source.count, source.depth, source.wires
    for slot in range(slots):
        target.thresholds[slot], target.levels[slot] = source.thresholds[slot], source.levels[slot]
        target.is_live[slot], target.order[slot] = source.is_live[slot], source.order[slot]
        for k in range(slots):
            target.weights[slot, k] = source.weights[slot, k]
    table.state.work += slots * slots // 32


@inner
def sort(table: Table) -> None:
    """Find and order the units that the live outputs need, depth first, and measure them."""
    units, stack, cursors = table.units, table.stack, table.cursors
    units.count = units.depth = units.wires = 0
    for slot in range(table.slots):
        cursors[slot], units.levels[slot] = (NONE, 1) if slot >= table.given else (0, 0)
        units.is_live[slot] &= slot < table.hidden
    for root in range(table.given, table.hidden):
        height = 1 if units.is_live[root] and cursors[root] == NONE else 0
        stack[0] = root
        while height:
            slot = stack[height - 1]
            source, level, weights = max(cursors[slot], 0), units.levels[slot], units.weights[slot]
            while source < table.slots and not (weights[source] and cursors[source] == NONE):
                if weights[source]:
                    level, units.wires = max(level, units.levels[source] + 1), units.wires + 1
                source += 1
            cursors[slot], units.levels[slot] = source, level
            if source < table.slots:
                stack[height], height = source, height + 1
            else:
                units.order[units.count], units.is_live[slot], units.depth = slot, 1, max(units.depth, level)
                units.count, height = units.count + 1, height - 1
    table.state.work += units.count * table.slots // 2


@inner
def add_up(table: Table, slot: int, start: int, stop: int) -> None:
    """Leave a unit's sums, less its threshold, at the front of `sums`."""
    sums, count = table.sums, stop - start
    for r in range(count):
        sums[r] = -table.units.thresholds[slot]
    for source in range(table.slots):
        weight = table.units.weights[slot, source]
        if weight:
            values = table.values[source, start:]
            for r in range(count):
                sums[r] += weight * np.int16(values[r])
            table.state.work += 4 + count // 64


@inner
def evaluate(table: Table, slot: int, start: int, stop: int, flip: int) -> None:
    """Record a unit's answers, or with `flip` their opposites."""
    add_up(table, slot, start, stop)
    values, wanted, wrong = table.values[slot, start:], table.wanted[slot, start:], table.wrong[slot, start:]
    sums, misses, changes, flipped = table.sums, table.misses[start:], np.uint8(0), np.uint8(flip)
    for r in range(stop - start):
        answer = np.uint8(np.uint8(sums[r] >= 0) ^ flipped)
        is_wrong = np.uint8(np.uint8(answer ^ wanted[r]) == np.uint8(1))
        misses[r] += is_wrong - wrong[r]
        changes = np.uint8(changes | values[r] ^ answer ^ is_wrong)
        values[r], wrong[r] = answer ^ is_wrong, is_wrong
    table.has_changed[slot] = changes
    table.state.work += 20 + (stop - start) // 24


@inner
def propagate(table: Table, changed: int, flip: int) -> None:
    """Evaluate one unit again, and those whose sources then change."""
    units, has_changed = table.units, table.has_changed
    for slot in range(table.slots):
        has_changed[slot] = 0
    is_after = False
    for slot in units.order[: units.count]:
        is_after |= slot == changed
        is_stale = slot == changed
        for source in range(table.given, table.slots if is_after else 0):
            is_stale |= (units.weights[slot, source] != 0) & (has_changed[source] != 0)
        if is_stale:
            evaluate(table, slot, 0, table.rows, flip if slot == changed else 0)
    table.errors = _count(table, 0, table.rows)
    table.state.work += units.count * table.slots // 16


@inner
def evaluate_all(table: Table, start: int, stop: int) -> int:
    """Returns the number of errors on these rows."""
    for r in range(start, stop):
        table.misses[r] = 0
    for slot in table.units.order[: table.units.count]:
        wrong = table.wrong[slot]
        for r in range(start, stop):
            wrong[r] = 0
        evaluate(table, slot, start, stop, 0)
    return _count(table, start, stop)


@inner
def refresh(table: Table) -> None:
    sort(table)
    table.errors = evaluate_all(table, 0, table.rows)


@inner
def _count(table: Table, start: int, stop: int) -> int:
    total = np.int32(0)
    for misses in table.misses[start:stop]:
        total = np.int32(total + misses)
    return int(total)


@inner
def verify(table: Table) -> bool:
    """Whether the network is right on every row. If not, some wrong rows are among those that are fitted."""
    start, joined = table.rows, table.rows
    while start < table.all_rows and not table.errors and joined < table.rows + _COUNTEREXAMPLES // 2:
        stop = min(start + _CHUNK, table.all_rows)
        for r in range(start, stop if evaluate_all(table, start, stop) else 0):
            if table.misses[r] and joined < table.rows + _COUNTEREXAMPLES:
                for slot in range(table.hidden):
                    line = table.values[slot] if slot < table.given else table.wanted[slot]
                    line[joined], line[r] = line[r], line[joined]
                joined += 1
        start = stop
    if joined > table.rows:
        table.rows += _COUNTEREXAMPLES
        refresh(table)
    return not table.errors
