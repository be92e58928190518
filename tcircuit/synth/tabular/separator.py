"""Light weights that separate true rows from false ones, by a simplex method that can add a row and take it back.

The program minimises the sum of cost[j] * |w[j]|, such that every row has a margin of 1/2. It is solved through its
dual, which has one constraint per weight, so the basis stays small however many rows there are. The search solves
thousands of these, most a few pivots from the last. HiGHS is slower on each, and small inputs must not load kernels.
Nothing rests on the floats: weights are rounded and rechecked, and so is a conflict that a proof is to use.
"""

from collections.abc import Iterable
from random import Random
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from tcircuit.model.tables import Bits, Ints
from tcircuit.solvers.budget import Budget
from tcircuit.units.tolerance import tolerates
from tcircuit.units.weights import Realisation

if TYPE_CHECKING:
    from fractions import Fraction

Floats = NDArray[np.floating]

MAX_WEIGHT = 1 << 15  # with a fan-in below 256, a unit's sums stay exact in float32
TIE_BREAK = 997  # the costs 1 + k / TIE_BREAK are nearly equal, yet make the optimum unique
_BIAS_COST = 1e-3  # next to nothing, since thresholds are not limited
_IGNORED = -1e12  # the margin asked of a soft row that is not yet required
_BOTH_WAYS = np.array([[1.0], [-1.0]])
_SCALES = np.array([1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 12, 16, 32, 64])  # tried in turn, until rounding keeps a margin
# Constraint generation: of more hard rows than the first, it starts with the second, and adds the third in each round.
_MOST_ROWS, _FIRST_ROWS, _ROWS_PER_ROUND = 1536, 256, 48
_MOST_SOFT_FAILURES = 4  # in a row; the soft rows after them are further away still
_PIVOTS_PER_WEIGHT = 40  # past this, the method is cycling
_MARGINS = 0.5 + 1e-6 * (np.arange(4096) * 0.6180339887 % 1)  # unequal, so that rounding errors break no ties


class Separator:
    """`signals[j, r]` is source j on row r, `costs[j]` the price of its weight, and `fires[r]` the answer wanted.

    Rows are hard constraints, but for the last `soft` ones, which only `add_soft_rows` tries to meet.
    """

    def __init__(self, signals: Floats, fires: Bits, costs: Iterable[float], budget: Budget, soft: int = 0) -> None:
        width, count, hard = len(signals) + 1, len(fires), len(fires) - soft  # variable 0 is the bias
        self.width, self.budget, self.soft, self.fires = width, budget, soft, fires
        self.signed = np.empty((width, count), np.float32).T  # negated on false rows, so that each margin is a product
        self.signed[:, 0] = np.where(fires, 1, -1)
        np.multiply(signals.T, self.signed[:, :1], out=self.signed[:, 1:])
        self.required, self.is_lazy = np.arange(count) < hard, hard > _MOST_ROWS
        stride = hard // _FIRST_ROWS if self.is_lazy else 1
        self.active = np.concatenate([np.arange(hard, count), np.arange(0, hard, stride)])
        # The first constraints keep each weight to the sign for which it is being charged. The soft rows follow.
        self.constraints = np.vstack([np.eye(width, width + 1), self._constraints(self.active)])
        self.constraints[width : width + soft, width] = _IGNORED
        self.tableau = np.eye(width + 1)  # the inverse of the basis, above the weights
        self.tableau[width, width] = -1
        self.room = np.array([[_BIAS_COST, *costs]] * 2)  # how far each basic variable can fall and rise
        self.spans = 2 * self.room[0]
        self.basis = list(range(width))
        self.ray: tuple[int, Floats] | None = None
        budget.spend(30, 6 * self.signed.size)

    @property
    def weights(self) -> Floats:
        return self.tableau[-1, :-1]

    def solve(self) -> bool:
        """Whether weights were found for every required row."""
        while self._pivot_to_optimum():
            if not self.is_lazy:
                return True
            margins = self.signed @ self.weights.astype(np.float32)
            margins[self.active] = 1
            wrong = np.flatnonzero(margins < 0.25)
            self.budget.spend(10, self.signed.size)
            if not len(wrong):
                return True
            worst = wrong[np.argsort(margins[wrong].round(2), kind="stable")[:_ROWS_PER_ROUND]]
            self.active = np.concatenate([self.active, worst])
            self.constraints = np.vstack([self.constraints, self._constraints(worst)])
        return False

    def add_soft_rows(self, rng: Random, max_weight: int, max_fanin: int, tolerance: "Fraction | None" = None) -> int:
        """Greedily require the soft rows that keep the program feasible, the nearest first. Returns how many hold."""
        width, count = self.width, self.soft
        rows, is_met = self.signed[len(self.signed) - count :], self.required[len(self.signed) - count :]
        jitter = np.frombuffer(rng.randbytes(2 * count), np.uint16) * 1e-6
        failures = 0
        while count:
            asked = self.constraints[width : width + count, width]
            margins = rows @ self.weights
            is_met |= margins > 0.49
            asked[is_met], jitter[is_met] = 0.5, -np.inf
            row = int((margins + jitter).argmax())
            if jitter[row] == -np.inf or failures >= _MOST_SOFT_FAILURES:
                break
            saved = self.tableau.copy(), self.room.copy(), self.basis.copy(), self.constraints[:width].copy()
            asked[row], jitter[row], is_met[row] = 0.5, -np.inf, True
            self.budget.spend(24, rows.size)
            if self.solve() and self._within(max_weight, max_fanin, tolerance):
                failures = 0
            else:
                self.tableau, self.room, self.basis, self.constraints[:width] = saved
                self.constraints[width + row, width], is_met[row] = _IGNORED, False
                failures += 1
        return int(is_met.sum())

    def rounded(self, max_weight: int) -> Realisation | None:
        """Integer weights and a threshold that are right on every required row."""
        for scales in (_SCALES[:1], _SCALES[1:]):
            trials = np.rint(np.outer(self.weights + 1e-4, scales)).astype(np.float32)
            trials[0] = 0
            totals = self.signed @ trials
            self.budget.spend(20, totals.size * (8 + self.width / 4))
            least = totals[self.required & self.fires].min(0, initial=np.inf)
            most = -totals[self.required & ~self.fires].min(0, initial=np.inf)
            works = (least > most) & (np.abs(trials).max(0) <= max_weight)
            if works.any():
                k = works.argmax()
                threshold = most[k] + 1 if np.isfinite(most[k]) else least[k] if np.isfinite(least[k]) else 1
                return tuple(trials[1:, k].astype(np.int64).tolist()), int(threshold)
        return None

    def conflict(self) -> tuple[Ints, Floats]:
        """Once `solve` fails, a Farkas certificate: rows, and multiples of them (negative if false) that sum to 0."""
        if self.ray is None:
            return np.zeros(0, np.int64), np.zeros(0)
        entering, column = self.ray
        constraints, shares = np.array([*self.basis, entering]), np.append(-column[:-1], 1)
        used = (shares > 1e-7) & (constraints >= self.width)
        rows = self.active[constraints[used] - self.width]
        return rows, shares[used] * self.signed[rows, 0]

    def is_refuted(self) -> bool:
        """Whether the conflict holds in exact arithmetic, so that no weights exist."""
        from tcircuit.units.balance import null_vector

        return any(null_vector(self.signed[self.conflict()[0]].T.astype(np.int64)))

    def _constraints(self, rows: Ints) -> Floats:
        constraints = np.empty((len(rows), self.width + 1))
        constraints[:, :-1], constraints[:, -1] = self.signed[rows], _MARGINS[rows % len(_MARGINS)]
        return constraints

    def _within(self, max_weight: int, max_fanin: int, tolerance: "Fraction | None") -> bool:
        sizes = np.abs(self.weights[1:])
        heaviest = sizes.max(initial=0)
        if heaviest > max_weight + 0.01 or np.count_nonzero(sizes > 1e-3) > max_fanin:
            return False
        if 3 * heaviest <= max_weight and not tolerance:
            return True
        return (unit := self.rounded(max_weight)) is not None and (not tolerance or tolerates(*unit, tolerance))

    def _pivot_to_optimum(self) -> bool:
        width, constraints, tableau, room, basis = self.width, self.constraints, self.tableau, self.room, self.basis
        weights, cost, self.ray = tableau[width], 1 + (constraints.size + 8 * tableau.size) / 60_000, None
        for _ in range(_PIVOTS_PER_WEIGHT * width):
            self.budget.spent += cost
            entering = int(constraints.dot(weights).argmin())
            column = tableau.dot(constraints[entering])
            if column[width] > -1e-4:
                return True
            rates = _BOTH_WAYS * column[:width]
            side, k = divmod(int(((rates - 1e-7) / room).argmax()), width)
            rate = rates[side, k]
            step = room[side, k] / rate if rate > 1e-7 else np.inf
            span = self.spans[entering] if entering < width else np.inf
            if step >= span:
                if entering >= width:
                    self.ray = entering, column
                    return False
                room -= span * rates
                constraints[entering, entering] *= -1
            else:
                room -= step * rates
                room[0, k], room[1, k] = step, span - step
                if side:
                    constraints[basis[k], basis[k]] *= -1
                basis[k] = entering
                line = tableau[k] / column[k]
                tableau -= column[:, None] * line
                tableau[k] = line
            np.maximum(room, 1e-12, out=room)
        return False
