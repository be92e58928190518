"""Parts of a netlist, and how its adders read one another."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tcircuit.model.netlist import Netlist
from tcircuit.model.tables import Bits
from tcircuit.solvers.arrays import INT64, Int64Array, Matrix, Record, Records
from tcircuit.solvers.jit import kernel
from tcircuit.synth.compact.core.editor import Editor
from tcircuit.synth.compact.core.graph import WORDS

_MOST_CLIMB = 256  # steps in the search for one dominator


class Roles(NamedTuple):
    """What each signal is to the tight sums."""

    uses: Int64Array  # by gates and outputs
    is_addend: Bits
    is_carry: Bits
    is_passed_on: Bits  # a carry that something else reads too, unlike that of an XOR
    is_sum: Bits  # of such a carry

    @staticmethod
    def of(netlist: Netlist) -> "Roles":
        sources, is_light = netlist.terms[:, 0], abs(netlist.terms[:, 1]) == 1
        is_added = np.repeat(netlist.tight, np.diff(netlist.starts))
        read = np.append(sources, netlist.outputs >> 1), sources[is_added & is_light], sources[is_added & ~is_light]
        uses, addends, carries = (np.bincount(signals, minlength=netlist.signals) for signals in read)
        is_passed_on = (carries > 0) & (uses > 1)
        is_sum = readers_of(netlist, is_added & ~is_light & is_passed_on[sources])
        return Roles(uses, addends > 0, carries > 0, is_passed_on, is_sum)


def readers_of(netlist: Netlist, terms: Bits) -> Bits:
    """By signal, whether its gate has any of some terms."""
    return np.diff(np.append(0, np.cumsum(terms))[netlist.starts]) > 0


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


def values_on(cone: Editor, inputs: Bits, signals: Sequence[int]) -> Bits:
    """Those of some signals, on any number of patterns."""
    words = np.packbits(np.pad(inputs, ((0, 0), (0, -inputs.shape[1] % (64 * WORDS)))), axis=1).view(np.int64)
    parts = [cone.draw(part)[signals] for part in np.hsplit(words, words.shape[1] // WORDS)]
    return np.unpackbits(np.hstack(parts).view(np.uint8), axis=1, count=inputs.shape[1]).view(np.bool_)


class Dominance(Record):
    above = INT64  # its immediate dominator on the way to the outputs. The last node stands for them all
    count = most = INT64  # how many of some signals it dominates, and the most of those that one below it does


def dominance(netlist: Netlist, is_counted: Bits) -> Records[Dominance]:
    nodes = Dominance.zeros(netlist.signals + 1)
    nodes["count"][:-1], nodes["above"][netlist.outputs >> 1] = is_counted, netlist.signals
    _dominate(netlist.starts, netlist.terms, netlist.inputs, nodes)
    return nodes


@kernel
def _dominate(starts: Int64Array, terms: Matrix[Int64Array], inputs: int, nodes: Records[Dominance]) -> None:
    """By the intersection of Cooper, Harvey and Kennedy, which is given up on a long way."""
    end = len(nodes) - 1
    for signal in range(end - 1, inputs, -1):
        for t in range(starts[signal], starts[signal + 1]):
            if terms[t, 0] > inputs:
                a, b, steps = signal, max(signal, nodes[terms[t, 0]].above), 0
                while a != b and b != end and steps < _MOST_CLIMB:
                    a, b, steps = min(nodes[a].above, b), max(nodes[a].above, b), steps + 1
                nodes[terms[t, 0]].above = a if a == b else end
    for signal in range(inputs + 1, end):
        above = nodes[nodes[signal].above]
        above.count, above.most = above.count + nodes[signal].count, max(above.most, nodes[signal].count)
