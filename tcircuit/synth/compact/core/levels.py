"""The lengths of a netlist's longest paths."""

import numpy as np

from tcircuit.model.netlist import Netlist
from tcircuit.solvers.arrays import Int64Array, Matrix
from tcircuit.solvers.jit import kernel


def levels(netlist: Netlist) -> Int64Array:
    """Two rows, by signal: the longest path to it from an input, and the longest path from it."""
    found = np.zeros((2, netlist.signals), np.int64)
    _fill_levels(netlist.starts, netlist.terms, found[0], found[1])
    return found


def depth_of(netlist: Netlist) -> int:
    return int(levels(netlist)[0].max())


@kernel
def _fill_levels(starts: Int64Array, terms: Matrix[Int64Array], depths: Int64Array, heights: Int64Array) -> None:
    for signal in range(len(depths)):
        for t in range(starts[signal], starts[signal + 1]):
            depths[signal] = max(depths[signal], depths[terms[t, 0]] + 1)
    for signal in range(len(heights) - 1, 0, -1):
        for t in range(starts[signal], starts[signal + 1]):
            heights[terms[t, 0]] = max(heights[terms[t, 0]], heights[signal] + 1)
