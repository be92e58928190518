"""Fits a network of up to 16 inputs to its truth table again and again, to find one of fewer units.

It makes the moves of `tabular.search` ten or twenty times as fast, but only for the fewest units, and it needs kernels.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from tcircuit import progress
from tcircuit.model import tables
from tcircuit.model.network import Size
from tcircuit.model.tables import Function, Ints
from tcircuit.solvers.arrays import UInt8Array
from tcircuit.synth.compact.core.editor import Context
from tcircuit.synth.compact.refitting.repair import Search, begin, shrink, tabulate
from tcircuit.synth.compact.refitting.table import FAR, MAX_FANIN, MAX_WEIGHT, OPEN, SLOTS, SPARE, Table
from tcircuit.synth.draft import Draft

MOST_UNITS = SPARE - tables.TABLE_INPUTS - 1  # which leaves room for one more
_FIRST_ROWS = 2048  # a network that is fitted to fewer is seldom right on the rest
_WORK_PER_CALL = 50_000_000


class Refitter:
    """A search ends after `work`, or after `patience` without a gain. Both are counted as the optimiser's work is."""

    def __init__(self, context: Context) -> None:
        self._context, self._table, self._search = context, Table.new(), Search.new()
        state = self._table["state"]
        state["max_weight"], state["max_fanin"] = min(context.max_weight, MAX_WEIGHT), min(context.max_fanin, MAX_FANIN)
        state["max_reach"], state["admits_ands"] = context.max_reach, context.admits_ands
        state["random"] = context.random.integers(1 << 62)

    def window(self, draft: Draft, fixed: int, work: int, patience: int) -> Draft | None:
        """A network for a draft's outputs. The draft's first `fixed` units are further inputs of it."""
        if not _can_hold(draft):
            return None
        self._load(draft, fixed, len(draft.outputs), None)
        tabulate(self._table)
        return self._run(work, patience, len(draft.outputs))

    def whole(
        self, functions: Sequence[Function], start: Draft, depth: int | None, work: int, patience: int, fewest: int
    ) -> Draft | None:
        """A network within a depth, found from a start that is right, or from nothing if that has no units."""
        count = start.inputs
        self._load(start if _can_hold(start) else Draft(count), 0, len(functions), depth)
        for slot, (on, off) in enumerate(functions, count):
            wanted = np.where(tables.unpack(on | off, count), tables.unpack(on, count), OPEN)
            self._table["wanted"][slot, : 1 << count] = wanted[_shuffled(count)[0]]
        return self._run(work, patience, fewest)

    def _load(self, draft: Draft, fixed: int, outputs: int, depth: int | None) -> None:
        table, units, count = self._table, self._table["units"], draft.inputs
        live = [*range(1, count + fixed + 1), *(literal >> 1 for literal in draft.outputs)]
        slots = {node: k for k, node in enumerate(dict.fromkeys([*live, *range(1, count + len(draft.units) + 1)]))}
        table["inputs"], table["given"], table["hidden"] = count, count + fixed, count + fixed + outputs
        table["slots"], table["max_depth"] = len(slots) + 1 if draft.units else SPARE, depth or SLOTS
        table["all_rows"], table["rows"] = 1 << count, min(1 << count, _FIRST_ROWS)
        units["weights"][: table["slots"]], units["is_live"] = 0, np.arange(SLOTS) < len(live)
        for node, (weights, threshold) in enumerate(draft.units, count + 1):
            units["weights"][slots[node], [slots[source] for source in weights]] = list(weights.values())
            units["thresholds"][slots[node]] = min(max(threshold, -FAR), FAR)
        table["values"][:count, : 1 << count] = _shuffled(count)[1]
        table["wanted"][count : table["slots"], : 1 << count] = OPEN

    def _run(self, work: int, patience: int, fewest: int) -> Draft | None:
        table, search, state = self._table, self._search, self._table["state"]
        state["work"], search["until"], search["patience"], search["fewest"] = 0, work, patience, fewest
        begin(table, search)
        while shrink(table, search, state["work"] + _WORK_PER_CALL):
            progress.advance("fitting the truth tables")
        self._context.work += int(state["work"])
        best, given = search["best"], int(table["given"])
        if best["count"] == SLOTS:
            return None
        draft, moved = Draft(given), {slot: 2 * slot + 2 for slot in range(given)}
        for slot in best["order"][: best["count"]].tolist():
            terms = enumerate(best["weights"][slot, : table["slots"]].tolist())
            moved[slot] = draft.add([(moved[s], w) for s, w in terms if w], int(best["thresholds"][slot]))
        draft.outputs = [moved[slot] for slot in range(given, table["hidden"])]
        return draft


def _can_hold(draft: Draft) -> bool:
    """Whether it fits in a table, with a unit of its own for each output."""
    size = Size.of(draft.units, 0)
    is_light = size.max_fanin <= MAX_FANIN and size.max_weight <= MAX_WEIGHT
    own = {literal for literal in draft.outputs if literal > 2 * draft.inputs and not literal & 1}
    return is_light and len(draft.units) <= MOST_UNITS and len(own) == len(draft.outputs)


@cache
def _shuffled(count: int) -> tuple[Ints, UInt8Array]:
    """The rows in a random order, so that the first of them are a fair sample, and each input's values on them."""
    rows = np.random.default_rng(0).permutation(1 << count)
    return rows, tables.row_bits(rows, count).T.astype(np.uint8, order="C")
