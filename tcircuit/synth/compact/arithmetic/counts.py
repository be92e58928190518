"""Guesses which literals a vote counts.

Plain adders show their addends and the polarity of each. Where they have been restructured, the addends are the leaves
of the gates that one signal dominates, and the polarities show on a pattern that only just makes that signal true.
With no adders to go by, the deepest output is tried in the same way as a vote of its inputs.
Each search skips the signals in `done`, which grows as its caller takes the guesses.
"""

from collections.abc import Container, Iterator
from copy import copy
from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np

from tcircuit.model.netlist import Netlist
from tcircuit.model.order import fanin_cone
from tcircuit.model.tables import TABLE_INPUTS, Bits
from tcircuit.solvers.arrays import Int64Array
from tcircuit.solvers.jit import kernel
from tcircuit.synth.compact.arithmetic.cones import Roles, cone_netlist, dominance, fanins_of, readers_of, values_on
from tcircuit.synth.compact.core import proving
from tcircuit.synth.compact.core import pseudo_boolean as pb
from tcircuit.synth.compact.core.editor import Context, Editor
from tcircuit.synth.compact.core.graph import NONE, Graph, fanin_edges
from tcircuit.synth.compact.core.levels import levels

LEAST_VOTERS = 8
_LEAST_XORS, _MOST_DOMINATORS = 4, 8  # of XORs that a signal must dominate, and such signals that are tried
_MOST_GATES = 20_000  # in a netlist whose deepest output is tried as a vote of the inputs
_CONFLICTS = 3000  # in the search for a rare value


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
            if root not in done and (flips := _flips(netlist, root, gates, context)):
                yield flips.voters


def _dominated(netlist: Netlist, root: int, dominators: Int64Array) -> set[int]:
    owned, queue = set[int](), [-root]
    while queue:
        if (signal := -heappop(queue)) not in owned and (signal == root or dominators[signal] in owned):
            owned.add(signal)
            for fanin in fanins_of(netlist, signal):
                heappush(queue, -fanin)
    return owned


def input_literals(netlist: Netlist, context: Context, done: Container[int]) -> Iterator[list[int]]:
    """The inputs of the deepest output, unless that is `done`, if each can decide it as a voter can."""
    if netlist.units > _MOST_GATES or netlist.inputs <= TABLE_INPUTS:
        return
    if (root := int(levels(netlist)[0].argmax())) in done:
        return
    own = copy(context)  # so that a look in vain leaves the later passes their random numbers
    own.random = np.random.default_rng(0)
    if (flips := _flips(netlist, root, range(netlist.inputs + 1, netlist.signals), own)) and flips.do_all_decide:
        yield flips.voters


class _Flips(NamedTuple):
    """What flipping each leaf shows on two neighbouring rows, of which one makes the root true."""

    voters: list[int]  # the leaves, as literals that vote for the root
    do_all_decide: bool  # on one row or the other


def _flips(netlist: Netlist, root: int, gates: Container[int], context: Context) -> _Flips | None:
    """For the leaves of some gates. None if they are too few or too many, or the root is never seen to change."""
    signals = sorted(fanin_cone([root], lambda signal: fanins_of(netlist, signal) if signal in gates else ()))
    if not LEAST_VOTERS <= (count := len(leaves := [s for s in signals if s not in gates])) <= context.max_fanin:
        return None
    cone, last = Editor(cone_netlist(netlist, leaves, [s for s in signals if s in gates]), context), [len(signals)]
    if (rows := _false_and_true(cone)) is None:
        return None
    path = np.where(np.arange(count)[:, None] < np.arange(count + 1), rows[:, 1:], rows[:, :1])
    step = values_on(cone, path, last)[0].argmax()
    near = path[:, [step - 1, step], None] ^ np.eye(count, dtype=np.bool_)[:, None]
    turns_true, stays_true = values_on(cone, near.reshape(count, -1), last).reshape(2, count)
    voters = 2 * np.array(leaves) + (path[:, step] == stays_true)
    return _Flips(voters.tolist(), bool((turns_true | ~stays_true).all()))


def _false_and_true(cone: Editor) -> Bits | None:
    """A column of inputs for each value of the last gate. The patterns miss one if the vote is far from even."""
    count, root = cone.netlist.inputs, cone.netlist.signals - 1
    patterns = np.unpackbits(cone.draw()[[*range(1, count + 1), root]].view(np.uint8), axis=1) == 1
    rows: Bits = patterns[:, [patterns[-1].argmin(), patterns[-1].argmax()]]
    if rows[-1, 0] == rows[-1, 1]:
        value, row = int(not rows[-1, 0]), np.zeros(count, np.int64)
        if not _justify(cone.graph, cone.context.solver, root, value, row):
            return None
        rows[:-1, value] = row
    return rows[:-1]


@kernel
def _justify(graph: Graph, solver: pb.Solver, signal: int, value: int, row: Int64Array) -> bool:
    """Whether inputs are found that give a signal a value. They are left in `row`."""
    proving.open_window(solver, graph)
    variable = proving.variable_of(solver, graph, signal)
    proving.grow_window(solver, graph, 0, proving.LARGEST_WINDOW)
    if not solver.reaches_inputs:
        return False
    pb.assign(solver, 2 * variable + 1 - value, NONE)
    for v in range(solver.variable_count):  # first try the values that help a reader, which settles a unate cone
        reader = solver.variables[v]
        for e in fanin_edges(graph, reader.signal):
            fanin = proving.variable_of(solver, graph, graph.edges[e].fanin)
            solver.variables[fanin].phase = reader.phase ^ (graph.edges[e].weight < 0)
    if pb.solve(solver, graph, _CONFLICTS) != pb.SATISFIED:
        return False
    for k in range(len(row)):
        row[k] = proving.model_value(solver, graph, k + 1)
    return True
