"""Parts of a netlist, and how its adders read one another."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tcircuit.model.netlist import Netlist
from tcircuit.model.tables import Bits
from tcircuit.solvers.arrays import Int64Array


class Roles(NamedTuple):
    """What each signal is to the tight sums."""

    uses: Int64Array  # by gates and outputs
    is_addend: Bits
    is_carry: Bits

    @staticmethod
    def of(netlist: Netlist) -> "Roles":
        sources, weights = netlist.terms[np.repeat(netlist.tight, np.diff(netlist.starts))].T
        read = (
            np.append(netlist.terms[:, 0], netlist.outputs >> 1),
            sources[abs(weights) == 1],
            sources[abs(weights) > 1],
        )
        uses, addends, carries = (np.bincount(signals, minlength=netlist.signals) for signals in read)
        return Roles(uses, addends > 0, carries > 0)


def fanins_of(netlist: Netlist, signal: int) -> list[int]:
    sources: list[int] = netlist.terms[netlist.starts[signal] : netlist.starts[signal + 1], 0].tolist()
    return sources


def cone_netlist(netlist: Netlist, leaves: Sequence[int], gates: Sequence[int]) -> Netlist:
    """Some gates, in order, as a netlist whose inputs are the leaves and whose output is the last."""
    signals = np.array([0, *leaves, *gates])
    counts = np.append([0] * (1 + len(leaves)), netlist.starts[np.add(gates, 1)] - netlist.starts[gates])
    starts = np.append(0, np.cumsum(counts))
    terms = netlist.terms[np.repeat(netlist.starts[signals] - starts[:-1], counts) + np.arange(starts[-1])]
    order = np.argsort(signals)
    terms[:, 0] = order[np.searchsorted(signals, terms[:, 0], sorter=order)]
    thresholds, tight = np.where(counts > 0, netlist.thresholds[signals], 1), netlist.tight[signals] & (counts > 0)
    return Netlist(len(leaves), starts, terms, thresholds, tight, np.array([2 * len(signals) - 2]))
