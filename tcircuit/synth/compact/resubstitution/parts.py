"""One pass over a large netlist, as parts that are edited side by side. The parts depend on the netlist alone.

A part is a run of gates in topological order. It sees the gates below it as they were, and changes only its own, so
the steps of all parts hold as one pass if the top part's come first.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from tcircuit.model.certificate import Certificate
from tcircuit.model.netlist import Netlist
from tcircuit.prove.checker.passes import Checker
from tcircuit.prove.checker.steps import DEFINE, encoded
from tcircuit.solvers.arrays import Int32Array, Int64Array
from tcircuit.synth.compact.core.editor import Context, Editor
from tcircuit.synth.compact.core.graph import JOURNAL

LEAST_PART, _MOST_PARTS = 1500, 8  # a unit that another part reads must stay, so small parts would cost units


def in_parts(netlist: Netlist, context: Context, edit: Callable[[Editor, range, int], None]) -> Netlist:
    """`edit` gets a working copy, the gates that it may change, and how many signals it may have in the end."""
    count = min(_MOST_PARTS, 1 << (netlist.units // LEAST_PART).bit_length() - 1)
    size = netlist.units // count
    shift = int(context.random.integers(-size // 4, size // 4))  # so that the next pass has other borders
    borders = np.array([0, *range(size + shift, size * count + shift, size), netlist.units]) + netlist.inputs + 1
    kept, spare = _read_across(netlist, borders), size + 2 * JOURNAL
    parts = [range(*pair) for pair in pairwise(borders.tolist())][::-1]

    def steps(number: int, context: Context) -> Int32Array:
        """Each part has `spare` numbers for its new signals, and fills those that it leaves with constants."""
        first_new = netlist.signals + number * spare
        editor = Editor(_below(netlist, parts[number].stop, first_new, kept), context)
        edit(editor, parts[number], first_new + spare - JOURNAL)
        unused = first_new + spare - int(editor.graph.state["signals"])
        return np.concatenate([editor.close().steps(), np.tile(np.array([DEFINE, *encoded(({}, 1))], "i4"), unused)])

    checker = Checker(netlist, does_algebra=False)
    for some in context.each(steps, range(count)):
        checker.check(some)
    return checker.result()


def _read_across(netlist: Netlist, borders: Int64Array) -> Int64Array:
    """The outputs' signals, and those that a gate of another part reads."""
    owners = np.searchsorted(borders, np.arange(netlist.signals), "right")
    sources = netlist.terms[:, 0]
    return np.union1d(netlist.outputs >> 1, sources[owners[sources] != np.repeat(owners, np.diff(netlist.starts))])


def _below(netlist: Netlist, stop: int, signals: int, kept: Int64Array) -> Netlist:
    """The gates before `stop`, with the kept ones as outputs, and then empty gates up to so many signals."""
    added = 0, signals - stop
    starts = np.pad(netlist.starts[: stop + 1], added, "edge")
    thresholds, tight = np.pad(netlist.thresholds[:stop], added), np.pad(netlist.tight[:stop], added)
    terms, outputs = netlist.terms[: starts[-1]], 2 * kept[kept < stop]
    return Netlist(netlist.inputs, starts, terms, thresholds, tight, outputs, Certificate("steps"))
