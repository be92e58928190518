"""Guesses which literals some adders count, and which signals only compare that count with a constant.

Plain adders show their addends and the polarity of each. Where they have been restructured, the addends are the leaves
of the gates that one signal dominates, and the polarities show on a pattern that only just makes that signal true.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from heapq import heapify, heappop, heappush
from itertools import chain, islice
from operator import or_

import numpy as np

from tcircuit.model.netlist import Inequality, Netlist, at_least
from tcircuit.model.order import fanin_cone
from tcircuit.model.tables import Bits
from tcircuit.solvers.arrays import INT64, Int64Array, Matrix, Record, Records, UInt8Array
from tcircuit.solvers.jit import kernel
from tcircuit.synth.compact.arithmetic.cones import Roles, cone_netlist, fanins_of
from tcircuit.synth.compact.core.editor import Context, Editor
from tcircuit.synth.compact.core.graph import WORDS

_LEAST_VOTERS, _LEAST_XORS = 8, 4
_ORDERS, _MOST_ROWS = 8, 8194  # in which the voters are turned on, if that takes no more patterns
_WORK, _WORK_PER_COUNT = 20_000, 50  # in gates visited, besides one for each signal
_MOST_DOMINATORS, _MOST_CLIMB = 8, 256  # that are tried, and steps in the search for one


def guess_votes(netlist: Netlist, context: Context) -> tuple[dict[int, Inequality], dict[int, Int64Array]]:
    """By signal, the one gate that it seems to be. And patterns for the adders, with counts of all sizes."""
    if not netlist.tight.any() or context.max_fanin < _LEAST_VOTERS:
        return {}, {}
    guesser = _Guesser(netlist, context)
    for voters in chain(guesser.dominated(), guesser.trees()):
        if guesser.work > _WORK + netlist.signals:
            break
        guesser.try_count(voters)
    return guesser.votes, guesser.patterns


class _Guesser:
    def __init__(self, netlist: Netlist, context: Context) -> None:
        self.netlist, self.context, self.roles, self.work = netlist, context, Roles.of(netlist), 0
        self.votes: dict[int, Inequality] = {}
        self.patterns: dict[int, Int64Array] = {}
        self.counts = np.diff(netlist.starts)
        self.readers = np.repeat(np.arange(netlist.signals), self.counts)  # by term
        # Unlike an XOR, an adder has a carry that something else reads.
        self.is_carry = self.roles.is_carry & (self.roles.uses > 1)
        self.is_sum = netlist.tight & self._reads(self.is_carry, of_weight_one=False)

    def trees(self) -> Iterator[list[int]]:
        """The literals that each largest tree of adders takes in, if they are all in its lowest column."""
        netlist, sizes, inner = self.netlist, dict[int, int](), set[int]()
        is_lowest = ~self._reads(self.is_carry, of_weight_one=True)
        # A count whose lowest digit is not needed ends in a carry with no sum.
        is_light = ~self._reads(np.ones(netlist.signals, np.bool_), of_weight_one=False)
        is_last = is_light & ~self.roles.is_carry & self._reads(self.is_sum, of_weight_one=True)
        for signal in np.flatnonzero((self.is_sum | is_last) & is_lowest).tolist():
            addends = [literal >> 1 for literal in self._addends(2 * signal)]
            size = sum(sizes.get(s, netlist.signals) if self.is_sum[s] else 1 for s in addends)
            if size <= min(self.context.max_fanin, netlist.signals - 1):
                sizes[signal] = size
                inner.update(addends if self.is_sum[signal] else ())
        for root in reversed(sizes):
            if root in inner or root in self.patterns or sizes[root] < _LEAST_VOTERS:
                continue
            pending, voters = self._addends(2 * root), []
            while pending:
                if self.is_sum[(literal := pending.pop()) >> 1]:
                    pending += self._addends(literal)
                else:
                    voters.append(literal)
            yield voters

    def dominated(self) -> Iterator[list[int]]:
        """The literals below each signal that alone needs many XORs of XORs, if it has a boundary to show them."""
        netlist, nodes = self.netlist, _Node.zeros(self.netlist.signals + 1)
        nodes["xors"][:-1] = netlist.tight & self._reads(netlist.tight, of_weight_one=True)
        nodes["above"][netlist.outputs >> 1] = netlist.signals
        _dominate(netlist.starts, netlist.terms, netlist.inputs, nodes)
        xors = nodes["xors"][:-1]
        roots = np.flatnonzero((xors >= _LEAST_XORS) & (2 * nodes["most"][:-1] <= xors) & ~netlist.tight)
        largest = roots[np.argsort(-xors[roots], kind="stable")].tolist()
        for root in islice((root for root in largest if root not in self.votes), _MOST_DOMINATORS):
            for leaves, gates in self._counters(root, nodes["above"]):
                if root not in self.votes and _LEAST_VOTERS <= len(leaves) <= self.context.max_fanin:
                    signs = _polarities(Editor(cone_netlist(netlist, leaves, gates), self.context))
                    yield [2 * leaf + 1 - sign for leaf, sign in zip(leaves, signs, strict=False)]

    def try_count(self, voters: list[int]) -> None:
        """Turn the voters on one by one. A signal that always changes once, at the same count, looks like a vote."""
        leaves = [literal >> 1 for literal in voters]
        if len(set(leaves)) < max(len(leaves), _LEAST_VOTERS):
            return
        masks, uses = self._downstream(leaves)
        gates = list(masks)[len(leaves) :]
        is_exported = {gate: uses[gate] < self.roles.uses[gate] for gate in gates}
        open_ = {
            gate: k
            for k, gate in enumerate(gates, 1 + len(leaves))
            if masks[gate].bit_count() >= (_LEAST_VOTERS if is_exported[gate] else len(leaves))
            and not self.is_sum[gate]
            and self.counts[gate] < masks[gate].bit_count()  # or it is one unit already
        }
        if self.is_carry[list(open_)].all():
            return
        guesses, cone = {}, Editor(cone_netlist(self.netlist, leaves, gates), self.context)
        inversions = np.array(voters)[:, None] % 2 == 1
        turns, values = _swept(cone, inversions, [*open_.values()])
        for gate, runs in zip(open_, values, strict=True):
            if ((changes := runs[:, 1:] != runs[:, :-1]).sum(1) == 1).all():
                own = [k for k in range(len(voters)) if masks[gate] >> k & 1]
                needed, *others = set((turns[:, own] <= changes.argmax(1)[:, None]).sum(1).tolist())
                if not others and 1 < needed < len(own):
                    falls = int(runs[0, 0])
                    terms = ((voters[k] ^ falls, 1) for k in own)
                    guesses[gate] = at_least(terms, len(own) + 1 - needed if falls else needed)
        exported = filter(is_exported.get, gates)
        live = fanin_cone(
            exported, lambda s: fanins_of(self.netlist, s) if s in is_exported and s not in guesses else ()
        )
        # If the adders must stay, a gate on their digits is as few units and fewer wires. Only an output gains layers.
        wanted = live if 2 * len(live & is_exported.keys()) < len(gates) else set((self.netlist.outputs >> 1).tolist())
        if votes := {gate: guess for gate, guess in guesses.items() if gate in wanted}:
            self.votes |= votes
            inputs = cone.draw()[1 : len(voters) + 1] ^ -inversions.astype(np.int64)
            self.patterns |= zip(masks, cone.draw(inputs)[1:].copy(), strict=True)

    def _reads(self, is_source: Bits, of_weight_one: bool) -> Bits:
        sources, weights = self.netlist.terms.T
        readers = self.readers[is_source[sources] & ((abs(weights) == 1) == of_weight_one)]
        return np.bincount(readers, minlength=self.netlist.signals) > 0

    def _addends(self, literal: int) -> list[int]:
        weights, _ = self.netlist.gate(literal >> 1)
        return [2 * s + ((weight < 0) ^ literal & 1) for s, weight in weights.items() if abs(weight) == 1]

    def _counters(self, root: int, dominators: Int64Array) -> Iterator[tuple[list[int], list[int]]]:
        """The leaves and gates of what a signal dominates: without the logic before the first XORs, and with it."""
        owned, queue = {root: fanins_of(self.netlist, root)}, [-s for s in fanins_of(self.netlist, root)]
        heapify(queue)
        while queue:
            if (signal := -heappop(queue)) not in owned and dominators[signal] in owned:
                owned[signal] = fanins_of(self.netlist, signal)
                for fanin in owned[signal]:
                    heappush(queue, -fanin)
        late = set[int]()
        for signal in sorted(owned):
            if any(fanin in late or self.roles.is_addend[fanin] for fanin in owned[signal]):
                late.add(signal)
        self.work += len(owned)
        for gates in dict.fromkeys([frozenset(late), frozenset(owned)]):
            cone = fanin_cone([root], defaultdict(list, {signal: owned[signal] for signal in gates}).__getitem__)
            yield sorted(cone - gates), sorted(cone & gates)

    def _downstream(self, leaves: list[int]) -> tuple[dict[int, int], Counter[int]]:
        """In order, the signals that follow from the leaves, with masks of those. And how often these read each."""
        masks, uses, known = {leaf: 1 << k for k, leaf in enumerate(leaves)}, Counter[int](), Counter[int]()
        starts, readers = self._fanouts
        queue = list(leaves)
        for signal in queue:
            for reader in readers[starts[signal] : starts[signal + 1]].tolist():
                known[reader] += 1
                if known[reader] == self.counts[reader] and reader not in masks:
                    uses.update(fanins := fanins_of(self.netlist, reader))
                    masks[reader] = reduce(or_, map(masks.__getitem__, fanins))
                    queue.append(reader)
        self.work += len(known) + _WORK_PER_COUNT
        return masks, uses

    @cached_property
    def _fanouts(self) -> tuple[Int64Array, Int64Array]:
        order = np.argsort(sources := self.netlist.terms[:, 0], kind="stable")
        return np.searchsorted(sources[order], np.arange(self.netlist.signals + 1)), self.readers[order]


def _values(cone: Editor, inputs: Bits, signals: Sequence[int]) -> UInt8Array:
    """Of some signals, on any number of patterns."""
    words = np.packbits(np.pad(inputs, ((0, 0), (0, -inputs.shape[1] % (64 * WORDS)))), axis=1).view(np.int64)
    parts = [cone.draw(part)[signals] for part in np.hsplit(words, words.shape[1] // WORDS)]
    return _unpacked(np.hstack(parts))[:, : inputs.shape[1]]


def _unpacked(words: Int64Array) -> UInt8Array:
    return np.unpackbits(words.view(np.uint8), axis=1)


def _swept(cone: Editor, inversions: Bits, signals: Sequence[int]) -> tuple[Int64Array, UInt8Array]:
    """The turn of each voter, as [order, voter], and the signals' values, as [signal, order, voters that are true]."""
    count = len(inversions)
    turns = np.array([cone.context.random.permutation(count) for _ in range(min(_ORDERS, _MOST_ROWS // (count + 1)))])
    inputs = (turns.T[..., None] < np.arange(count + 1)).reshape(count, -1) ^ inversions
    return turns, _values(cone, inputs, signals).reshape(len(signals), len(turns), count + 1)


def _polarities(cone: Editor) -> list[int]:
    """The value with which each input votes for the last gate, or nothing if that is never seen to change."""
    count, last = cone.netlist.inputs, [cone.netlist.signals - 1]
    patterns = _unpacked(cone.draw()[[*range(1, count + 1), *last]])
    if patterns[-1].min() == patterns[-1].max():
        return []
    false, true = (patterns[:-1, k, None] == 1 for k in (patterns[-1].argmin(), patterns[-1].argmax()))
    path = np.where(np.arange(count)[:, None] < np.arange(count + 1), true, false)
    boundary = path[:, _values(cone, path, last)[0].argmax()]
    stays_true = _values(cone, boundary[:, None] ^ np.eye(count, dtype=np.bool_), last)[0]
    return list((boundary ^ stays_true).tolist())


class _Node(Record):
    above = INT64  # its immediate dominator on the way to the outputs. The last node stands for them all
    xors = most = INT64  # how many it dominates, and the most of those that one signal below it does


@kernel
def _dominate(starts: Int64Array, terms: Matrix[Int64Array], inputs: int, nodes: Records[_Node]) -> None:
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
        above.xors, above.most = above.xors + nodes[signal].xors, max(above.most, nodes[signal].xors)
