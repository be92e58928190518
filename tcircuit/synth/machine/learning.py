"""The search for codes and units together: train, add a unit where errors last, and remove one once none is left.

Besides the units of the plan there is one for each bit of the code that is learnt, and there are hidden units, which
have no target. The numbers here only steer the search. What it finds is each unit's value on each row, for `fitting`.
"""

from copy import deepcopy
from math import fsum
from random import Random

import numpy as np

from tcircuit import progress
from tcircuit.model.cubes import EITHER, Flags, cells_of
from tcircuit.model.tables import Ints
from tcircuit.solvers.budget import Budget
from tcircuit.synth.machine.fitting import Solution
from tcircuit.synth.machine.kernel import Floats, Learner, Scratch, train
from tcircuit.synth.machine.plan import Plan, Signal

_PATIENCE = 250  # steps of training without a gain
_SWAPS_PER_UNIT = 3  # without a gain, before a run ends
_ROWS_PER_HIDDEN, _STATES_PER_SPARE_BIT = 20, 10  # at the start; a large network is quicker to shrink than to grow
_SPARE_UNITS = 2  # by which a run may outgrow the best so far, on its way to a first fit
_ROWS_TO_START, _WEIGHTS_TO_START, _WORK_TO_START = 30, 10, 500_000  # the fixed work of a loop, a unit and a call
_FIRST_WEIGHT, _CUT_WEIGHT, _HIDDEN_WEIGHT = 0.35, 0.5, 2
_NEARNESS = 0.6  # the share of its weights that a loose hidden unit needs in order to fire
_LATE = 0.5  # the share of the budget after which a first fit is forced
_SIGNS = np.array([-1, 1, 0], np.float32)


def learn(plan: Plan, depth: int | None, most: int, random: Random, budget: Budget) -> Solution | None:
    """One run from a random start. The last of its solutions, if it finds any of about `most` units or fewer."""
    net, best, swaps = _Network(plan, depth, random), None, 0
    while budget.left > 0 and swaps <= _SWAPS_PER_UNIT * net.size:
        progress.advance("choosing state codes", budget.spent, budget.steps)
        room = (best.size - 1 if best else most + _SPARE_UNITS) - net.size
        if not (errors := net.train(budget)):
            best, swaps = deepcopy(net, {id(plan): plan, id(random): random}), 0
            if not net.remove(noise=0):
                break
        elif depth == 1:
            break
        elif not best and budget.spent > _LATE * budget.steps and errors <= min(room, 2 * net.size):
            net.patch()
        elif room > 0:
            for _ in range(min(room, 1 + errors // 4 + net.size // 16, 1 + net.size // 4)):
                net.add_hidden()
        elif net.remove(noise=3):
            net.add_hidden()
            swaps += 1
        else:
            break
    return best.solution() if best else None


class _Network:
    """The arrays of `kernel.Learner`, and changes to their shape. At first the order is hidden units, outputs, code."""

    def __init__(self, plan: Plan, depth: int | None, random: Random) -> None:
        machine, self._plan, self._depth, self._random = plan.machine, plan, depth, random
        rows, free = len(machine.present), np.array(plan.codes, np.uint8).reshape(-1, len(machine.states)).T
        self._codes = self._first_codes()
        bits, outputs = len(self._codes), len(plan.targets)
        hidden = 0 if depth == 1 else max(bits, rows // _ROWS_PER_HIDDEN)
        size, given = hidden + outputs + bits, _SIGNS[np.hstack([machine.inputs, free[machine.present]]).T]
        self._signals = np.vstack([np.ones((1, rows), np.float32), given, np.zeros((bits + size, rows), np.float32)])
        self._roles = np.array([-1] * hidden + random.sample(range(outputs), outputs) + [-1] * bits, np.int64)
        self._bits = np.array([-1] * (size - bits) + list(range(bits)), np.int64)
        self._targets = _SIGNS[np.array([*plan.targets, [EITHER] * rows])[self._roles]]
        self._prices, self._margins = np.ones((size, rows), np.float32), np.zeros((size, rows), np.float32)
        levels = sorted(random.randrange(1, depth) for _ in range(hidden)) if depth else [0] * hidden
        self._levels = np.array(levels + [depth or 0] * (size - hidden), np.int64)
        self._weights = self._uniform(size, len(self._signals)) * np.float32(_FIRST_WEIGHT)

    @property
    def size(self) -> int:
        return len(self._weights)

    @property
    def _first_unit(self) -> int:
        return len(self._signals) - self.size

    def train(self, budget: Budget) -> int:
        """Returns the fewest errors that were seen, and stops where there are none."""
        (signals, rows), machine, readable = self._signals.shape, self._plan.machine, self._readable()
        self._weights *= readable
        arrays = self._signals, self._weights, readable, self._targets, self._prices, self._bits, self._codes
        learner = Learner._make(
            map(np.ascontiguousarray, (*arrays, self._distances(), machine.present, machine.following))
        )
        self._signals, self._weights, _, self._targets, self._prices, _, self._codes = learner[:7]
        shapes = [(self.size, rows)] * 2 + [(signals, rows)] * 2 + [(2, rows), (signals,), (self.size, signals)]
        shapes += [(self.size,), (len(machine.states),), self._codes.shape]
        work = (rows + _ROWS_TO_START) * (int(readable.sum()) + _WEIGHTS_TO_START * (self.size + 1))
        scratch = Scratch._make(np.zeros(shape, np.float32) for shape in shapes)
        steps, errors = train(learner, scratch, _PATIENCE, 1 + int(budget.left // work))
        self._margins = self._targets * scratch.sums - scratch.spreads
        budget.spent += steps * work + _WORK_TO_START
        return errors

    def add_hidden(self) -> None:
        """One that fires on a dear row, or near it, and pushes the unit that errs there the right way."""
        random, first, rows = self._random, self._first_unit, self._signals.shape[1]
        dearness = ((self._prices - 1) ** 2 + np.float32(1e-9)) * (self._targets != 0)
        unit, row = divmod(random.choices(range(dearness.size), dearness.ravel().tolist())[0], rows)
        hidden = int(self._targets.any(axis=1).argmax())
        place = random.randint(0, hidden if self._depth or random.random() < 0.5 else unit)
        if random.random() < 0.5:
            weights = self._exactly(row)
        else:
            weights = _CUT_WEIGHT * abs(self._uniform(len(self._signals))) * self._signals[:, row]
            weights[first + place :] = 0
            weights[0] = -_NEARNESS * fsum(abs(weights[1:]).tolist())
        self._insert(place, weights, unit, _HIDDEN_WEIGHT * self._targets[unit, row])

    def patch(self) -> None:
        """Straight after training, mend each error with a hidden unit of its own."""
        margins, targets = self._margins, self._targets
        for added, (unit, row) in enumerate(np.argwhere((margins <= 0) & (targets != 0)).tolist()):
            self._insert(0, self._exactly(row), unit + added, (1 - margins[unit, row]) * targets[unit, row])

    def _exactly(self, row: int) -> Floats:
        """The weights of a unit that fires on a row's cube, in its state."""
        weights: Floats = np.float32(_CUT_WEIGHT) * self._signals[:, row]
        weights[self._first_unit :] = 0
        weights[0] = _CUT_WEIGHT - abs(weights[1:]).sum()
        return weights

    def _insert(self, place: int, weights: Floats, reader: int, push: float) -> None:
        """A hidden unit, which moves its reader's sum only where it fires."""
        first = self._first_unit
        self._weights = np.insert(np.insert(self._weights, place, weights, 0), first + place, 0, 1)
        self._weights[reader + 1, [0, first + place]] += push
        self._signals = np.insert(self._signals, first + place, 0, 0)
        self._targets, self._prices = np.insert(self._targets, place, 0, 0), np.insert(self._prices, place, 1, 0)
        self._roles, self._bits = np.insert(self._roles, place, -1), np.insert(self._bits, place, -1)
        self._levels = np.insert(self._levels, place, min(self._levels[place], (self._depth or 1) - 1))

    def remove(self, noise: float) -> bool:
        """Remove a unit that is little needed. Its readers take the earlier signal that is most like it."""
        first, distances, found = self._first_unit, self._distances(), []
        products = (self._signals @ self._signals.T).astype(float)  # of small integers, and so exact
        shares = products / (np.diag(products) + 1)
        reliance = np.rint(100 * self._weights**2).astype(np.int64).sum(axis=0)
        for unit in np.flatnonzero(self._roles < 0).tolist():
            signal, bit = first + unit, self._bits[unit]
            twin = int((shares * products)[signal, :signal].argmax())
            loss = (products[signal, signal] - shares[signal, twin] * products[signal, twin]) * reliance[signal]
            if bit >= 0:
                if (distances == ((self._codes[bit, :, None] > 0) != (self._codes[bit] > 0))).any():
                    continue  # it is all that tells two states apart
                loss += 0.3 * products[0, 0] * reliance[first - len(self._codes) + bit]
            found.append((loss / (1 + noise * self._random.random()) ** 2, unit, twin))
        if not found:
            return False
        _, unit, twin = min(found)
        self._weights[:, twin] += self._weights[:, first + unit] * np.float32(shares[first + unit, twin])
        gone = [first + unit]
        if (bit := self._bits[unit]) >= 0:
            gone.append(first - len(self._codes) + bit)
            self._codes, self._bits = np.delete(self._codes, bit, 0), self._bits - (self._bits > bit)
        self._signals, self._weights = np.delete(self._signals, gone, 0), np.delete(self._weights, gone, 1)
        for name in ("_weights", "_targets", "_prices", "_roles", "_bits", "_levels"):
            setattr(self, name, np.delete(getattr(self, name), unit, 0))
        return True

    def solution(self) -> Solution:
        plan, first, roles = self._plan, self._first_unit, self._roles.tolist()

        def literal(signal: Signal) -> int:
            if signal.kind == "unit":
                return 2 * (first + int(roles.index(signal.number)))
            before = plan.machine.inputs.shape[1] if signal.kind == "register" else 0
            return signal.number if signal.kind == "constant" else 2 * (1 + before + signal.number)

        drivers = [
            *map(literal, plan.outputs + plan.sources),
            *(2 * (first + np.flatnonzero(self._bits >= 0))).tolist(),
        ]
        codes = np.array([*plan.codes, *(self._codes > 0)], np.uint8).reshape(-1, len(plan.machine.states)).T
        values = self._signals[first:].T
        return Solution(codes, cells_of(values < 0, values > 0), self._readable()[:, 1:], drivers)

    def _first_codes(self) -> Floats:
        """Enough bits for the states that the free registers do not tell apart, and some spare ones."""
        random, colours = self._random, np.full(len(self._plan.apart), -1)
        for state in random.sample(range(len(colours)), len(colours)):
            colours[state] = min(set(range(len(colours))) - set(colours[~self._plan.apart[state]].tolist()))
        needed = int(colours.max()).bit_length()
        spare = random.randint(0, 1 + needed // 3) + len(colours) // _STATES_PER_SPARE_BIT
        numbers = np.array(random.sample(range(1 << needed), colours.max() + 1))[colours]
        codes = self._uniform(needed + spare, len(colours)) / 2
        codes[:needed] = _SIGNS[numbers >> np.arange(needed)[:, None] & 1] * (abs(codes[:needed]) + 0.01)
        return np.asarray(codes, np.float32)

    def _distances(self) -> Ints:
        signs = np.where(self._codes > 0, 1, -1)
        return np.asarray((len(signs) - signs.T @ signs) // 2 + self._plan.apart)

    def _readable(self) -> Flags:
        units = self._levels[:, None] > self._levels if self._depth else np.tri(self.size, k=-1, dtype=np.bool_)
        given = self._signals[: self._first_unit - len(self._codes)].any(axis=1)
        return np.hstack([np.tile(given, (self.size, 1)), np.ones((self.size, len(self._codes)), np.bool_), units])

    def _uniform(self, *shape: int) -> Floats:
        """From -1 to 1."""
        words = np.frombuffer(self._random.randbytes(2 * int(np.prod(shape))), "<i2")
        return np.asarray(words / 32768, np.float32).reshape(shape)
