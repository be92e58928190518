"""On which tick each unit fires, when every unit takes one.

This is retiming (Leiserson and Saxe) of a network that has been slowed by the period, with a register wanted on every
wire. The period is the most units for each register in any loop. A signal that is read late is carried by one chain of
copy units, and the shortest chains are a linear program in differences of ticks, whose optimum is integral.
"""

from collections.abc import Collection, Iterator, Mapping
from itertools import accumulate
from math import ceil
from typing import NamedTuple

import numpy as np

from tcircuit.errors import ProofError
from tcircuit.model.network import Network
from tcircuit.model.state import Timing
from tcircuit.solvers.highs import LinearProgram

_PERIOD, _LATENCY = 0, 1  # the first variables; then come each signal's first tick and its last
_TICKS_PER_COPY = 1024  # of latency, which only breaks ties


class Schedule(NamedTuple):
    """For step 0, a unit fires on the first of its ticks, and a copy of it on each of the others.

    An input is there to be read for a whole period, so its first tick is as if a unit had given it just in time.
    """

    timing: Timing
    ticks: dict[str, range]


def schedule(network: Network, origins: Mapping[str, tuple[str, int]], early: Collection[str]) -> Schedule:
    """The least period, and for it the fewest copies. The `early` units fire within the first period."""
    first = {name: 2 + 2 * k for k, name in enumerate(name for name, (_, lag) in origins.items() if not lag)}
    rows = [*_rows(network, origins, first), *(([(_PERIOD, 1), (first[name], -1)], 1) for name in early)]
    costs = np.zeros(2 + 2 * len(first))
    costs[_PERIOD] = 1
    period = ceil(_solve(costs, rows, 1, np.inf)[_PERIOD] - 1e-6) if network.registers else 1
    costs[:] = [0, 1, *[-_TICKS_PER_COPY, _TICKS_PER_COPY] * len(first)]
    values = [round(value) for value in _solve(costs, rows, period, period)]
    ticks = {name: range(values[k], values[k + 1] + 1) for name, k in first.items()}
    return Schedule(Timing(period, values[_LATENCY]), ticks)


_Row = tuple[list[tuple[int, int]], int]  # variables with their factors, and the least that they may add up to


def _rows(network: Network, origins: Mapping[str, tuple[str, int]], first: Mapping[str, int]) -> Iterator[_Row]:
    inputs = set(network.inputs)
    for name, k in first.items():
        yield [(k + 1, 1), (k, -1)], 0
        if name in inputs:
            yield from (([(k, sign), (_PERIOD, -sign)], -2 * sign) for sign in (1, -1))
    wires = [(source, first[name]) for name, weights, _ in network.units for source in weights]
    for source, reader in [*wires, *((source, _LATENCY) for _, source in network.outputs)]:
        origin, lag = origins[source]
        k = first[origin]
        # Step 0 of the origin is read on the tick `reader + lag * period`: after it is there, and before it is gone.
        yield ([(reader, 1), (_PERIOD, lag)], 0) if origin in inputs else ([(reader, 1), (_PERIOD, lag), (k, -1)], 1)
        yield [(k + 1, 1), (reader, -1), (_PERIOD, -lag)], -1


def _solve(costs: np.ndarray, rows: list[_Row], least_period: float, most_period: float) -> list[float]:
    lower, upper = np.full(len(costs), -np.inf), np.full(len(costs), np.inf)
    lower[_PERIOD], upper[_PERIOD], lower[_LATENCY] = least_period, most_period, 0
    sums: list[dict[int, int]] = [{} for _ in rows]  # a unit that reads itself names one variable twice
    for factors, (terms, _) in zip(sums, rows, strict=True):
        for variable, factor in terms:
            factors[variable] = factors.get(variable, 0) + factor
    program = LinearProgram(costs, lower, upper, presolve=True)
    starts = list(accumulate(map(len, sums), initial=0))[:-1]
    columns, values = [k for factors in sums for k in factors], [f for factors in sums for f in factors.values()]
    program.add_sparse_rows(starts, columns, values, [least for _, least in rows], np.inf)
    if not program.solve():
        raise ProofError("no schedule was found, though there always is one")
    solution: list[float] = program.values.tolist()
    return solution
