"""Guesses which signals only compare a count with a constant.

The voters are turned on one by one, in several orders. A signal that always changes once, when the same number of its
own voters are true, looks like a vote.
"""

from collections import Counter
from collections.abc import Collection
from functools import cached_property, reduce
from itertools import chain
from operator import or_

import numpy as np

from tcircuit.model.netlist import Inequality, Netlist, at_least
from tcircuit.model.order import fanin_cone
from tcircuit.model.tables import Bits
from tcircuit.solvers.arrays import Int64Array
from tcircuit.synth.compact.arithmetic.cones import Roles, cone_netlist, fanins_of, values_on
from tcircuit.synth.compact.arithmetic.counts import LEAST_VOTERS, added_literals, dominated_literals, input_literals
from tcircuit.synth.compact.core.editor import Context, Editor

_ORDERS, _FEWEST_ORDERS, _MOST_PATTERNS = 8, 2, 8192
_WORK, _WORK_PER_COUNT = 20_000, 50  # in gates visited, besides one for each signal


class Poll:
    def __init__(self, netlist: Netlist, context: Context) -> None:
        self.votes: dict[int, Inequality] = {}  # by signal, the one gate that it seems to be
        self.patterns: dict[int, Int64Array] = {}  # for the votes' adders, with counts of all sizes
        self._netlist, self._context, self._roles, self._work = netlist, context, Roles.of(netlist), 0
        dominated = dominated_literals(netlist, self._roles, context, self.patterns)
        added = added_literals(netlist, self._roles, context.max_fanin, self.patterns)
        for voters in chain(dominated, added, input_literals(netlist, context, self.votes)):
            if len({literal >> 1 for literal in voters}) == len(voters):
                self._poll(voters)
            if self._work > _WORK + netlist.signals:
                break

    def _poll(self, voters: list[int]) -> None:
        netlist, roles, leaves = self._netlist, self._roles, [literal >> 1 for literal in voters]
        masks, uses = self._downstream(leaves)
        gates = list(masks)[len(leaves) :]
        exported = {gate for gate in gates if uses[gate] < roles.uses[gate]}
        places = {
            gate: place
            for place, gate in enumerate(gates, 1 + len(leaves))
            if masks[gate].bit_count() >= (LEAST_VOTERS if gate in exported else len(leaves))
            and masks[gate].bit_count() > len(fanins_of(netlist, gate))  # or it is one unit already
            and not roles.is_sum[gate]
        }
        if roles.is_passed_on[list(places)].all():
            return
        cone, inversions = Editor(cone_netlist(netlist, leaves, gates), self._context), np.array(voters)[:, None] & 1
        turns, values = _turned_on(cone, inversions, list(places.values()))
        guesses = zip(places, values, strict=True)
        votes = {gate: vote for gate, runs in guesses if (vote := _vote(voters, masks[gate], turns, runs))}
        if wanted := self._worthwhile(votes, set(gates), exported):
            self.votes |= {gate: votes[gate] for gate in wanted}
            inputs = cone.draw()[1 : len(voters) + 1] ^ -inversions
            self.patterns |= zip(masks, cone.draw(inputs)[1:].copy(), strict=True)

    def _worthwhile(self, votes: Collection[int], gates: set[int], exported: set[int]) -> list[int]:
        """If the adders must stay, a gate on their digits has fewer wires. But an output still gains layers."""
        live = fanin_cone(exported, lambda s: fanins_of(self._netlist, s) if s in gates and s not in votes else ())
        wanted = live if 2 * len(live & gates) < len(gates) else set((self._netlist.outputs >> 1).tolist())
        return [vote for vote in votes if vote in wanted]

    def _downstream(self, leaves: list[int]) -> tuple[dict[int, int], Counter[int]]:
        """In order, the signals that follow from the leaves, with masks of those. And how often these read each."""
        masks, uses, known = {leaf: 1 << k for k, leaf in enumerate(leaves)}, Counter[int](), Counter[int]()
        (firsts, readers), starts, queue = self._fanouts, self._netlist.starts, list(leaves)
        for signal in queue:
            for reader in readers[firsts[signal] : firsts[signal + 1]].tolist():
                known[reader] += 1
                if known[reader] == starts[reader + 1] - starts[reader] and reader not in masks:
                    uses.update(fanins := fanins_of(self._netlist, reader))
                    masks[reader] = reduce(or_, map(masks.__getitem__, fanins))
                    queue.append(reader)
        self._work += len(known) + _WORK_PER_COUNT
        return masks, uses

    @cached_property
    def _fanouts(self) -> tuple[Int64Array, Int64Array]:
        """Where each signal's readers begin, and all the readers."""
        netlist = self._netlist
        order = np.argsort(sources := netlist.terms[:, 0], kind="stable")
        readers = np.searchsorted(netlist.starts, order, side="right") - 1
        return np.searchsorted(sources[order], np.arange(netlist.signals + 1)), readers


def _turned_on(cone: Editor, inversions: Int64Array, signals: list[int]) -> tuple[Int64Array, Bits]:
    """The turn of each voter, as [order, voter], and the signals' values, as [signal, order, voters that are true]."""
    count = len(inversions)
    orders = min(_ORDERS, max(_FEWEST_ORDERS, _MOST_PATTERNS // (count + 1)))
    turns = np.array([cone.context.random.permutation(count) for _ in range(orders)])
    inputs = (turns.T[..., None] < np.arange(count + 1)).reshape(count, -1) ^ (inversions == 1)
    return turns, values_on(cone, inputs, signals).reshape(len(signals), orders, count + 1)


def _vote(voters: list[int], mask: int, turns: Int64Array, runs: Bits) -> Inequality | None:
    """The gate of a signal that reads the voters in a mask, and has these values in each order."""
    if ((changes := runs[:, 1:] != runs[:, :-1]).sum(1) != 1).any():
        return None
    own, falls = [k for k in range(len(voters)) if mask >> k & 1], int(runs[0, 0])
    needed, *others = set((turns[:, own] <= changes.argmax(1)[:, None]).sum(1).tolist())
    if others or not 1 < needed < len(own):
        return None
    return at_least(((voters[k] ^ falls, 1) for k in own), len(own) + 1 - needed if falls else needed)
