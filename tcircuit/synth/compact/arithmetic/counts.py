"""Guesses which literals some adders count.

Plain adders show their addends and the polarity of each. Where they have been restructured, the addends are the leaves
of the gates that one signal dominates, and the polarities show on a pattern that only just makes that signal true.
"""

from collections.abc import Container, Iterator, Set
from heapq import heappop, heappush

import numpy as np

from tcircuit.model.netlist import Netlist
from tcircuit.model.order import fanin_cone
from tcircuit.solvers.arrays import Int64Array
from tcircuit.synth.compact.arithmetic.cones import Roles, cone_netlist, dominance, fanins_of, readers_of, values_on
from tcircuit.synth.compact.core.editor import Context, Editor

LEAST_VOTERS = 8
_LEAST_XORS, _MOST_DOMINATORS = 4, 8  # of XORs that a signal must dominate, and such signals that are tried


def added_literals(netlist: Netlist, roles: Roles, most: int, done: Container[int]) -> Iterator[list[int]]:
    """What each largest tree of adders takes in, if they are all in its lowest column and its root is not `done`."""
    sources, is_light = netlist.terms[:, 0], abs(netlist.terms[:, 1]) == 1
    is_lowest = ~readers_of(netlist, is_light & roles.is_passed_on[sources])
    # A count whose lowest digit is not needed ends in a carry with no sum.
    is_last = readers_of(netlist, roles.is_sum[sources]) & ~readers_of(netlist, ~is_light) & ~roles.is_carry
    sizes, inner = dict[int, int](), set[int]()
    for signal in np.flatnonzero((roles.is_sum | is_last) & is_lowest).tolist():
        addends = [literal >> 1 for literal in _addends(netlist, 2 * signal)]
        if (size := sum(sizes.get(s, most + 1) if roles.is_sum[s] else 1 for s in addends)) <= most:
            sizes[signal] = size
            inner.update(addends if roles.is_sum[signal] else ())
    for root in reversed(sizes):
        if root in inner or root in done or sizes[root] < LEAST_VOTERS:
            continue
        pending, literals = _addends(netlist, 2 * root), []
        while pending:
            if roles.is_sum[(literal := pending.pop()) >> 1]:
                pending += _addends(netlist, literal)
            else:
                literals.append(literal)
        yield literals


def _addends(netlist: Netlist, literal: int) -> list[int]:
    weights, _ = netlist.gate(literal >> 1)
    return [2 * s + ((weight < 0) ^ literal & 1) for s, weight in weights.items() if abs(weight) == 1]


def dominated_literals(netlist: Netlist, roles: Roles, context: Context, done: Container[int]) -> Iterator[list[int]]:
    """Those below each signal that alone needs many XORs of XORs, while it is not `done`."""
    is_added_xor = netlist.tight[netlist.terms[:, 0]] & (abs(netlist.terms[:, 1]) == 1)
    nodes = dominance(netlist, netlist.tight & readers_of(netlist, is_added_xor))
    xors = nodes["count"][:-1]
    roots = np.flatnonzero((xors >= _LEAST_XORS) & (2 * nodes["most"][:-1] <= xors) & ~netlist.tight)
    for root in roots[np.argsort(-xors[roots], kind="stable")][:_MOST_DOMINATORS].tolist():
        owned = _dominated(netlist, root, nodes["above"]) if root not in done else set()
        late = set[int]()  # without any logic that makes the voters, which comes before the first XORs
        for signal in sorted(owned):
            if any(fanin in late or roles.is_addend[fanin] for fanin in fanins_of(netlist, signal)):
                late.add(signal)
        for gates in [late] * (late != owned) + [owned]:
            yield from _polarised(netlist, root, gates, context) if root not in done else ()


def _dominated(netlist: Netlist, root: int, dominators: Int64Array) -> set[int]:
    owned, queue = set[int](), [-root]
    while queue:
        if (signal := -heappop(queue)) not in owned and (signal == root or dominators[signal] in owned):
            owned.add(signal)
            for fanin in fanins_of(netlist, signal):
                heappush(queue, -fanin)
    return owned


def _polarised(netlist: Netlist, root: int, gates: Set[int], context: Context) -> Iterator[list[int]]:
    """The leaves of some gates, as literals that vote for the root. Nothing, if that is never seen to change."""
    signals = fanin_cone([root], lambda signal: fanins_of(netlist, signal) if signal in gates else ())
    if not LEAST_VOTERS <= (count := len(leaves := sorted(signals - gates))) <= context.max_fanin:
        return
    cone, last = Editor(cone_netlist(netlist, leaves, sorted(signals & gates)), context), [len(signals)]
    patterns = np.unpackbits(cone.draw()[[*range(1, count + 1), *last]].view(np.uint8), axis=1) == 1
    if patterns[-1].any() and not patterns[-1].all():
        false, true = (patterns[:-1, k, None] for k in (patterns[-1].argmin(), patterns[-1].argmax()))
        path = np.where(np.arange(count)[:, None] < np.arange(count + 1), true, false)
        boundary = path[:, values_on(cone, path, last)[0].argmax()]
        stays_true = values_on(cone, boundary[:, None] ^ np.eye(count, dtype=np.bool_), last)[0]
        yield (2 * np.array(leaves) + (boundary == stays_true)).tolist()
