"""The checker's kernels: they replay the steps of a pass, and never search.

`pool` and `steps` hold gates in the format of `steps`. A gate is known by the array and the offset of its count.
"""

from typing import NamedTuple

import numpy as np

from tcircuit.errors import ProofError
from tcircuit.prove.checker.steps import BOUND, DEFINE, DIGITS, MOST_LEMMAS, REWRITE, SUBSTITUTE, TIGHTEN
from tcircuit.solvers.arrays import INT64, Int64Array, Matrix, Record, Records, array_field
from tcircuit.solvers.jit import inner, kernel

UNKNOWN = -1
MOST_WORK = 1 << 35  # terms that the hints of one pass may read: about a minute, and far more than any real pass


class Fact(Record):
    """What is known of one signal."""

    at = INT64  # its gate's offset in the pool
    tight = INT64
    value = INT64  # 0, 1 or UNKNOWN, during a refutation
    balance = INT64  # scratch for a substitution, which leaves it at 0
    trail = INT64  # in row k, the signal that was assigned k-th


class Cursor(Record):
    inputs = signals = pool = INT64  # how many are in use
    step = assigned = work = INT64  # numbers read, values assigned, and terms that hints have read
    lemmas = array_field(np.int64, MOST_LEMMAS + 1)  # the offset in the steps of each clause of this refutation


class Facts(NamedTuple):
    cursor: Cursor
    signals: Records[Fact]
    pool: Int64Array


@kernel
def replay(facts: Facts, steps: Int64Array) -> bool:
    """Apply the steps, from the cursor up to the end or to one of algebra. False if one does not hold."""
    cursor = facts.cursor
    while cursor.step < len(steps) and steps[cursor.step] < DIGITS:
        kind = _take(cursor, steps)
        if kind == DEFINE:
            holds = _define(facts, steps)
        else:
            signal = _take(cursor, steps)
            holds = cursor.inputs < signal < cursor.signals and (
                (kind == REWRITE and _rewrite(facts, steps, signal))
                or (kind == TIGHTEN and _tighten(facts, steps, signal))
                or (kind == SUBSTITUTE and _substitute(facts, steps, signal))
            )
        if not holds:
            return False
    return True


@inner
def _take(cursor: Cursor, steps: Int64Array) -> int:
    """The next number or, past the end, one that is valid nowhere."""
    cursor.step += 1
    number: int = steps[cursor.step - 1] if cursor.step <= len(steps) else -4 * BOUND
    return number


@inner
def _take_gate(cursor: Cursor, steps: Int64Array) -> int:
    """The offset of the next gate, or -1 if it is malformed."""
    at: int = cursor.step
    count, threshold = _take(cursor, steps), _take(cursor, steps)
    if not (0 <= count < BOUND and -BOUND < threshold < BOUND):
        return -1
    for _ in range(count):
        source, weight = _take(cursor, steps), _take(cursor, steps)
        if not (0 < source < cursor.signals and -BOUND < weight < BOUND):
            return -1
    return at


@inner
def _install(facts: Facts, signal: int, steps: Int64Array, at: int) -> None:
    length = 2 + 2 * steps[at]
    facts.signals[signal].at = facts.cursor.pool
    for k in range(length):
        facts.pool[facts.cursor.pool + k] = steps[at + k]
    facts.cursor.pool += length


@inner
def _define(facts: Facts, steps: Int64Array) -> bool:
    at = _take_gate(facts.cursor, steps)
    if at < 0:
        return False
    _install(facts, facts.cursor.signals, steps, at)
    facts.signals[facts.cursor.signals].value = UNKNOWN
    facts.cursor.signals += 1
    return True


@inner
def _rewrite(facts: Facts, steps: Int64Array, signal: int) -> bool:
    at = _take_gate(facts.cursor, steps)
    if at < 0:
        return False
    for value in range(2):
        _assign(facts, signal, value)
        bound = 1 - steps[at + 1] if value else steps[at + 1]
        if not _refute(facts, steps, steps, at, 1 - 2 * value, bound):
            return False
    _install(facts, signal, steps, at)
    facts.signals[signal].tight = False
    return True


@inner
def _tighten(facts: Facts, steps: Int64Array, signal: int) -> bool:
    at = facts.signals[signal].at
    threshold = facts.pool[at + 1]
    never_above = _refute(facts, steps, facts.pool, at, 1, threshold + 1)
    holds = never_above and _refute(facts, steps, facts.pool, at, -1, 2 - threshold)
    facts.signals[signal].tight = holds
    return holds


@inner
def _substitute(facts: Facts, steps: Int64Array, signal: int) -> bool:
    """The new gate must be the old plus `multiple` times `sum - other = threshold - 1`. Tightness carries over."""
    cursor, signals, pool = facts
    other, multiple = _take(cursor, steps), _take(cursor, steps)
    at = _take_gate(cursor, steps)
    if at < 0 or not (cursor.inputs < other < cursor.signals and signals[other].tight and -BOUND < multiple < BOUND):
        return False
    old, equation = signals[signal].at, signals[other].at
    signals[other].balance -= multiple
    _credit(signals, pool, old, 1)
    _credit(signals, pool, equation, multiple)
    _credit(signals, steps, at, -1)
    cancels = _is_settled(signals, pool, old) and _is_settled(signals, pool, equation)
    cancels = cancels and _is_settled(signals, steps, at) and signals[other].balance == 0
    _install(facts, signal, steps, at)
    holds: bool = cancels and steps[at + 1] == pool[old + 1] + multiple * (pool[equation + 1] - 1)
    return holds


@inner
def _credit(signals: Records[Fact], gates: Int64Array, at: int, multiple: int) -> None:
    for k in range(at + 2, at + 2 + 2 * gates[at], 2):
        fact = signals[gates[k]]
        fact.balance += multiple * gates[k + 1]
        if abs(fact.balance) >= BOUND * BOUND:  # a source that repeats could otherwise wrap round to 0
            raise ProofError("a substitution overflows")


@inner
def _is_settled(signals: Records[Fact], gates: Int64Array, at: int) -> bool:
    owed = 0
    for k in range(at + 2, at + 2 + 2 * gates[at], 2):
        owed |= signals[gates[k]].balance
    return owed == 0


@inner
def _refute(facts: Facts, steps: Int64Array, gates: Int64Array, at: int, sign: int, bound: int) -> bool:
    """Whether the next refutation shows that `sign * sum >= bound` contradicts the gates and the assigned values."""
    cursor = facts.cursor
    lemmas = 0
    while lemmas < MOST_LEMMAS:
        clause, settled = _take_gate(cursor, steps), cursor.assigned
        hints = _take(cursor, steps)
        if clause < 0 or hints < 0:
            return False
        is_empty = steps[clause] == 0
        conflict = not is_empty and _require(facts, steps, clause, -1, 1 - steps[clause + 1])
        for _ in range(hints):
            hint = _take(cursor, steps)
            if cursor.work > MOST_WORK:
                return False
            if cursor.inputs < hint < cursor.signals:
                conflict = conflict or _propagate(facts, hint)
            elif hint == 0:
                conflict = conflict or _require(facts, gates, at, sign, bound)
            elif -lemmas <= hint < 0:
                lemma = cursor.lemmas[-hint]
                conflict = conflict or _require(facts, steps, lemma, 1, steps[lemma + 1])
            else:
                return False
        if is_empty and conflict:
            _unassign(facts, 0)
            return True
        if not is_empty:
            if not conflict:
                return False
            _unassign(facts, settled)
            lemmas += 1
            cursor.lemmas[lemmas] = clause
    return False


@inner
def _assign(facts: Facts, signal: int, value: int) -> None:
    facts.signals[signal].value = value
    facts.signals[facts.cursor.assigned].trail = signal
    facts.cursor.assigned += 1


@inner
def _unassign(facts: Facts, keep: int) -> None:
    for k in range(keep, facts.cursor.assigned):
        facts.signals[facts.signals[k].trail].value = UNKNOWN
    facts.cursor.assigned = keep


@inner
def _highest(signals: Records[Fact], gates: Int64Array, at: int, sign: int) -> int:
    """The most that `sign * sum` can still be."""
    total = 0
    for k in range(at + 2, at + 2 + 2 * gates[at], 2):
        value, weight = signals[gates[k]].value, sign * gates[k + 1]
        total += max(weight, 0) if value == UNKNOWN else weight * value
    return total


@inner
def _require(facts: Facts, gates: Int64Array, at: int, sign: int, bound: int) -> bool:
    """Assign what `sign * sum >= bound` forces. True on a conflict."""
    facts.cursor.work += gates[at]
    slack = _highest(facts.signals, gates, at, sign) - bound
    if slack < 0:
        return True
    for k in range(at + 2, at + 2 + 2 * gates[at], 2):
        if abs(gates[k + 1]) > slack and facts.signals[gates[k]].value == UNKNOWN:
            _assign(facts, gates[k], sign * gates[k + 1] > 0)
    return False


@inner
def _propagate(facts: Facts, signal: int) -> bool:
    """Assign what a signal's gate forces, forwards or backwards. True on a conflict."""
    fact = facts.signals[signal]
    threshold = facts.pool[fact.at + 1]
    if fact.value == UNKNOWN:
        facts.cursor.work += facts.pool[fact.at]
        if _highest(facts.signals, facts.pool, fact.at, 1) < threshold:
            _assign(facts, signal, 0)
        elif -_highest(facts.signals, facts.pool, fact.at, -1) >= threshold:
            _assign(facts, signal, 1)
        return False
    return _require(facts, facts.pool, fact.at, 2 * fact.value - 1, threshold if fact.value else 1 - threshold)


@kernel
def sort_cones(facts: Facts, roots: Int64Array, numbers: Int64Array, stack: Matrix[Int64Array]) -> int:
    """Number the gates that the roots read, each after its sources. Returns the next number, or -1 on a cycle.

    `numbers` comes with -1 for every gate and holds -2 for those on the stack, whose rows are (signal, terms done).
    """
    number: int = facts.cursor.inputs + 1
    for root in roots:
        depth = 0 if numbers[root] == -1 else -1
        stack[0, 0], stack[0, 1] = root, 0
        while depth >= 0:
            signal, done = stack[depth, 0], stack[depth, 1]
            at = facts.signals[signal].at
            if done == facts.pool[at]:
                numbers[signal] = number
                number, depth = number + 1, depth - 1
                continue
            numbers[signal] = -2
            stack[depth, 1] += 1
            source = facts.pool[at + 2 + 2 * done]
            if numbers[source] == -2:
                return -1
            if numbers[source] == -1:
                depth += 1
                stack[depth, 0], stack[depth, 1] = source, 0
    return number
