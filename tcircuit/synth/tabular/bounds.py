"""Lower bounds on the number of units. They rest on exact arithmetic, since "the fewest" rests on them."""

from collections.abc import Sequence

import numpy as np

from tcircuit.model import tables
from tcircuit.model.tables import Function
from tcircuit.solvers.budget import Budget
from tcircuit.synth.tabular.separator import TIE_BREAK, Separator


def distinct(functions: Sequence[Function]) -> list[Function]:
    """Functions of which no two can be the same unit."""
    chosen: list[Function] = []
    for on, off in functions:
        if all(on & other_off or off & other_on for other_on, other_off in chosen):
            chosen.append((on, off))
    return chosen


def by_fanin(function: Function, count: int, max_fanin: int | None) -> int:
    """The units that it takes to gather the inputs on which a function depends."""
    needed = sum(any(tables.changes(*function, k, count)) for k in range(count))
    return max(1, -(-(needed - 1) // (max_fanin - 1))) if max_fanin and max_fanin > 1 else 1


def needs_hidden_unit(functions: Sequence[Function], count: int, budget: Budget) -> bool:
    """Whether it is proved that in no order is each output one unit over the inputs and those before."""
    known, pending = [tables.unpack(table, count) for table in tables.variables(count)], list(functions)
    while budget.left > 0:
        signals = np.array(known, np.float32)
        costs = [1 + node / TIE_BREAK for node in range(1, len(known) + 1)]
        for on, off in pending:
            rows = slice(None) if on | off == tables.ones(count) else tables.unpack(on | off, count)
            separator = Separator(signals[:, rows], tables.unpack(on, count)[rows], costs, budget)
            if separator.solve() or not separator.is_refuted():
                break
        else:
            return bool(pending)
        if on | off != tables.ones(count):  # what it gives its readers is not fixed
            return False
        known.append(tables.unpack(on, count))
        pending.remove((on, off))
    return False
