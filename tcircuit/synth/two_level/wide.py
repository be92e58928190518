"""One output with too many inputs for a truth table.

Networks are guessed from its values on chosen rows, and each is kept only once it is proved equal to the output. The
guesses are a constant or an input, a function of one sum, one unit learned from counterexamples, and the source's own
first layer. A cover by products is the last resort.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from math import gcd

import numpy as np

from tcircuit.errors import LimitError, UndecidedError
from tcircuit.model import tables
from tcircuit.model.circuit import Circuit
from tcircuit.model.tables import Bits
from tcircuit.model.tabulation import values_on
from tcircuit.prove.equivalence import compare
from tcircuit.solvers.budget import Budget
from tcircuit.synth.draft import Draft
from tcircuit.synth.effort import GUESS_PROOF
from tcircuit.synth.gates import mirror
from tcircuit.synth.objective import Objective
from tcircuit.synth.options import Effort
from tcircuit.synth.tabular import parts, sums
from tcircuit.synth.tabular.separator import MAX_WEIGHT, Separator
from tcircuit.synth.two_level import written

_MOST_SUMS, _ROWS = 1 << 14, 2048  # a guess is screened on one row for each sum, and on so many random ones
_TIE_BREAK = 9973  # as the separator's, for many more inputs
_FEW_UNITS = 3  # which no cover beats, if one unit does not do
_MOST_INPUTS_LEARNED, _MOST_GUESSES = 128, 60
_MOST_INPUTS_PROBED, _ROWS_PROBED = 2048, 64  # by flipping each input in turn
_MOST_INPUTS_SWAPPED, _ROWS_SWAPPED = 256, 128  # with the first


def synthesize(cone: Circuit, objective: Objective, effort: Effort, most_products: int) -> tuple[Draft, bool] | None:
    """A draft and whether it is proved to have the fewest units, or None if none was found within the limits."""
    rows = _random_rows(len(cone.inputs))
    signs, drafts = _signs(cone, rows), []
    for guess in chain(_without_units(rows, signs), _guesses(cone, rows, signs)):
        with suppress(UndecidedError):
            if compare(cone, guess.finish(cone), by_position=True, effort=GUESS_PROOF[effort]):
                drafts.append(guess)
                if objective.allows(guess.size()):
                    break
    if not (found := parts.best(drafts, objective)) or len(found.units) > 1:
        drafts += filter(None, [_learned(cone, rows, signs, objective) or _as_written(cone, objective)])
    if not (found := parts.best(drafts, objective)) or len(found.units) > (_FEW_UNITS if objective.counts_units else 1):
        from tcircuit.synth.two_level import products

        most = min(most_products, 2 * parts.rank(found, objective)[0]) if found else most_products
        drafts += filter(None, [None if _is_hopeless(cone, most) else products.cover(cone, objective, most)])
    if not drafts:
        raise LimitError(
            f"output {cone.outputs[0]!r} is too large for the two-level shape: it reads {len(cone.inputs):,} inputs, "
            f"and no cover of up to {most_products:,} products was found; use the compact shape (--shape compact)"
        )
    if not (found := parts.best(drafts, objective)):
        return None
    if len(found.units) != 1:
        return found, not found.units
    # The rows with the unit's highest and lowest sums tell a wide AND or OR from a constant.
    highest = np.array([found.units[0][0].get(node, 0) > 0 for node in range(1, cone.first_gate)])
    rows = np.column_stack([rows, highest, ~highest])
    return found, not _without_units(rows, _signs(cone, rows))


def folded(cone: Circuit, objective: Objective) -> Draft | None:
    """For the compact shape: the output at any depth, if it is a function of one sum and more than one unit."""
    rows = _random_rows(len(cone.inputs))
    for profile in _profiles(cone, rows, _signs(cone, rows)):
        with suppress(UndecidedError):
            draft = sums.folded(profile, objective)
            if draft and len(draft.units) > 1 and compare(cone, draft.finish(cone), by_position=True, effort="fast"):
                return draft
    return None


def _as_written(cone: Circuit, objective: Objective) -> Draft | None:
    """The source's own first gates as the hidden layer, if what follows them comes to one unit."""
    draft, rest = written.split(cone)
    if not rest.inputs:
        return None
    if len(rest.kinds) <= 1 and len(rest.thresholds) == len(rest.kinds):
        last: Draft | None = mirror(rest, inverters=False)[0]
    else:
        rows = _random_rows(len(rest.inputs))
        last = _learned(rest, rows, _signs(rest, rows), objective)
    if last is None:
        return None
    draft.outputs = parts.embed(draft, last, draft.outputs)
    return parts.tidied(draft)


def _random_rows(count: int) -> Bits:
    """A line per input and a column per row. Rows differ in density, so that they have all kinds of sums."""
    rng = np.random.default_rng(0)
    return rng.random((count, _ROWS), np.float32) < np.append(np.linspace(0, 1, _ROWS // 2), [0.5] * (_ROWS // 2))


def _signs(cone: Circuit, rows: Bits) -> tables.Ints:
    """Per row: 1 where the output is true, -1 where it is false and 0 where it is left open."""
    return np.array([-1, 1, 0]).take(values_on(cone, rows.T.view(np.int8))[:, 0])


def _without_units(rows: Bits, signs: tables.Ints) -> list[Draft]:
    """A few of the networks with no unit that agree with the rows. If there are none, a unit is needed."""
    lines = np.vstack([np.zeros(len(signs), np.bool_), np.ones(len(signs), np.bool_), rows])
    agreeing = np.flatnonzero((lines == (signs > 0))[:, signs != 0].all(1))[:3].tolist()
    return [Draft(len(rows), [], [k if k < 2 else 2 * (k - 1)]) for k in agreeing]  # the constants, then the inputs


def _widest_gate(cone: Circuit) -> tuple[list[int], int]:
    """The weights and threshold of the widest threshold gate that reads only inputs."""
    count = len(cone.inputs)
    gates = Draft(count, [({}, 0)])
    for node, _, fanins in cone.gates():
        if (numbers := cone.thresholds.get(node - cone.first_gate)) and max(fanins, default=0) >> 1 <= count:
            gates.add(zip(fanins, numbers[0], strict=True), numbers[1])
    weights, threshold = max(gates.units, key=lambda unit: len(unit[0]))
    unit = gcd(*weights.values()) or 1
    return [weights.get(node, 0) // unit for node in range(1, count + 1)], -(-threshold // unit)


def _guesses(cone: Circuit, rows: Bits, signs: tables.Ints) -> Iterator[Draft]:
    widest, threshold = _widest_gate(cone)
    if sum(map(abs, widest)) >= _MOST_SUMS:  # too many sums to try each, so only the gate itself and its negation
        yield parts.single(widest, threshold)
        yield parts.single([-weight for weight in widest], 1 - threshold)
    yield from map(sums.staircase, _profiles(cone, rows, signs))


def _profiles(cone: Circuit, rows: Bits, signs: tables.Ints) -> Iterator[sums.Profile]:
    """Functions of one weighted sum that agree with the output on the random rows, and on one row for each sum."""
    for weights in dict.fromkeys([tuple(_widest_gate(cone)[0]), (1,) * len(cone.inputs), _polarities(cone)]):
        if any(weights) and sum(map(abs, weights)) < _MOST_SUMS:
            lowest, totals = sum(weight for weight in weights if weight < 0), np.array(weights) @ rows
            examples, is_reached = _row_per_sum(weights)
            profile = _signs(cone, examples) * is_reached
            is_open = profile == 0
            profile[totals[signs != 0] - lowest] += (is_open[totals - lowest] * signs)[signs != 0]
            if profile.max() > 0 > profile.min() and not (profile[totals - lowest] * signs < 0).any():
                yield sums.Profile(weights, lowest, profile)


def _polarities(cone: Circuit) -> tuple[int, ...]:
    """1 for each input that may trade values with the first, and -1 for the others: the weights, if it is symmetric."""
    if not 1 < (count := len(cone.inputs)) <= _MOST_INPUTS_SWAPPED:
        return ()
    rows = np.repeat(np.random.default_rng(0).random((count, 1, _ROWS_SWAPPED)) < 0.5, count, axis=1)
    signs = []
    for value in (False, True):
        rows[range(count), range(count)], rows[0] = not value, value
        signs.append(_signs(cone, rows.reshape(count, -1)).reshape(count, -1))
    return (1, *np.where((signs[0] * signs[1] < 0).any(1), -1, 1)[1:].tolist())


def _row_per_sum(weights: Sequence[int]) -> tuple[Bits, Bits]:
    """For each sum from the lowest up, a row that has it, and whether there is any."""
    span = sum(map(abs, weights)) + 1
    rows, is_reached = np.zeros((len(weights), span), np.bool_), np.arange(span) == 0
    for k, size in enumerate(map(abs, weights)):
        fresh = np.flatnonzero(is_reached[: span - size] & ~is_reached[size:])
        rows[:, fresh + size] = rows[:, fresh]
        rows[k, fresh + size], is_reached[fresh + size] = True, True
    return rows ^ (np.array(weights) < 0)[:, None], is_reached


def _learned(cone: Circuit, rows: Bits, signs: tables.Ints, objective: Objective) -> Draft | None:
    """One unit, fitted to the rows so far and then to each counterexample and its neighbours, until there is none."""
    count = len(cone.inputs)
    if count > _MOST_INPUTS_LEARNED:
        return None
    costs = [1 + k / _TIE_BREAK for k in range(count)]
    for _ in range(_MOST_GUESSES + 2 * count):
        separator = Separator(rows[:, signs != 0].astype(np.float32), signs[signs != 0] > 0, costs, Budget(0))
        if not separator.solve() or not (found := separator.rounded(objective.weight_limit(MAX_WEIGHT))):
            return None
        draft = parts.single(*found)
        try:
            verdict = compare(cone, draft.finish(cone), by_position=True, effort="fast")
        except UndecidedError:
            return None
        if verdict.counterexample is None:
            return parts.best([draft], objective)
        row = np.array([verdict.counterexample[name] for name in cone.inputs], np.bool_)
        near = row[:, None] ^ np.eye(count, count + 1, dtype=np.bool_)
        rows, signs = np.hstack([rows, near]), np.append(signs, _signs(cone, near))
    return None


def _is_hopeless(cone: Circuit, most: int) -> bool:
    """Whether a sample of rows says that covers of the true rows and of the false rows are both far too long.

    A product through a row needs a literal for each input that changes the output there. With k of them it covers at
    most one row in 2**k, so the mean of 2**k is a lower bound on the number of products.
    """
    count, many = len(cone.inputs), _ROWS_PROBED
    if count > _MOST_INPUTS_PROBED:
        return False
    rows = np.random.default_rng(0).random((count, many, 1)) < 0.5
    signs = _signs(cone, (rows ^ np.eye(count, count + 1, dtype=np.bool_)[:, None]).reshape(count, -1))
    signs = signs.reshape(many, count + 1)
    shares = 2.0 ** np.minimum((signs * signs[:, -1:] < 0).sum(1), 64)
    return all((shares * (signs[:, -1] == sign)).mean() > 2 * most for sign in (1, -1))
