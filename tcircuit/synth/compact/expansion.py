"""Reads a word off a netlist: which signals are the digits of one number, and what that number is the sum of.

From a top digit, signals are replaced by their linear relations, latest first. Within a tree of adders, however it is
written, the carries then cancel. One that does not cancel either belongs to a lower digit, which joins the word, or is
an addend. Only signals that the word alone needs are replaced, since the others would have to stay in any case.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from heapq import heappop, heappush

import numpy as np
from numpy.typing import NDArray

from tcircuit.netlist import Netlist
from tcircuit.prove.polynomial import ONE, Monomial, Polynomial, Rule, gate_rule
from tcircuit.prove.words import Expansion, Word

BITS = 1100  # the top digit weighs 2 ** (BITS - 1), which leaves room for the lower ones and for halves
_MOST_DIGITS = 1024
_WIDEST_MULTIPLIED = 4
_LOCAL_INPUTS = 7
_WORK_PER_ADDEND = 250
_CROWD = 8  # products that hold one signal


@dataclass
class Reading:
    word: Word
    terms: dict[Monomial, int]  # what the word's number equals, modulo 2 ** digits
    released: Counter[int]  # by signal: the readers that it loses
    saving: float  # about how many units the gates that go would have become
    breaks: set[int] = field(default_factory=set)  # columns at which a block of new digits must begin


class Graph:
    """A netlist with each signal's linear relation, if it has one, over signals of lower rank."""

    def __init__(self, netlist: Netlist, ranks: NDArray[np.int64], relations: dict[int, tuple[int, Rule]]) -> None:
        self.netlist, self.relations = netlist, relations
        self.ranks: list[int] = ranks.tolist()
        self.sources = [[]] * (netlist.inputs + 1) + [[s for s, _ in terms] for terms, _ in netlist.gates()]
        self.refs: list[int] = np.bincount(
            np.append(netlist.terms[:, 0], netlist.outputs >> 1), minlength=netlist.signals
        ).tolist()
        # About what each gate becomes after mapping. A tight one mostly dissolves, unless it is an output.
        is_output = np.isin(np.arange(netlist.signals), netlist.outputs >> 1)
        areas = np.where(netlist.tight, 0.35, np.where(np.diff(netlist.starts) == 2, 0.35, 1.0))
        sums = np.repeat(netlist.tight, np.diff(netlist.starts))
        areas[netlist.terms[sums & (abs(netlist.terms[:, 1]) == 2), 0]] = 1
        self.areas: list[float] = np.where(is_output, 1, areas).tolist()
        # A signal's lead is the latest signal without a relation that it expands to, with its coefficient.
        self.leads: dict[int, tuple[int, float]] = {}
        self.led_by: defaultdict[int, list[int]] = defaultdict(list)
        for signal in sorted(relations, key=self.ranks.__getitem__):
            terms, scale = relations[signal][1]
            total: defaultdict[int, float] = defaultdict(float)
            for monomial, weight in terms.items():
                for lead, coefficient in map(self.lead, monomial):
                    total[lead] += coefficient * weight / scale
            if lead := max(filter(total.get, total), key=self.ranks.__getitem__, default=0):
                self.leads[signal] = lead, total[lead]
                self.led_by[lead].append(signal)

    @cached_property
    def is_local(self) -> list[bool]:
        """Whether each signal reads only a few inputs."""
        supports: list[frozenset[int] | None] = [frozenset([s]) for s in range(self.netlist.inputs + 1)]
        for sources in self.sources[len(supports) :]:
            parts = [support for source in sources if (support := supports[source])]
            support = ONE.union(*parts)
            supports.append(support if len(parts) == len(sources) and len(support) <= _LOCAL_INPUTS else None)
        return [support is not None for support in supports]

    def operands(self, signal: int) -> Iterable[int]:
        """What a signal is replaced by."""
        return ONE.union(*self.relations[signal][1].terms) if signal in self.relations else self.sources[signal]

    def lead(self, signal: int) -> tuple[int, float]:
        return self.leads.get(signal, (signal, 1.0))


class Reader:
    """One attempt, from one top digit. It changes nothing in the graph."""

    def __init__(self, graph: Graph, top: int, claimed: set[int], through_shared: bool) -> None:
        self._graph, self._claimed, self._through_shared = graph, claimed, through_shared
        self._sum = Polynomial(1 << BITS)
        self._digits: dict[int, int] = {}  # literals by signal, top first
        self._expansions: list[Expansion] = []
        self._released, self._saving = Counter[int](), 0.0
        self._gone: set[int] = set()
        self._queue: list[tuple[int, int]] = []  # by falling rank
        self._waiting: set[int] = set()
        self._unsettled: set[int] = set()  # those of `_waiting` that may be in the sum
        self._addends: list[int] = []
        self.work = 0  # signals visited and terms written
        self._add_digit(2 * top)

    def linear(self) -> Reading | None:
        """The word as a weighted sum of signals."""
        while self._unsettled:
            signal = self._pop()
            if signal in self._sum and not (self._is_spare(signal) and self._expand(signal, multiply=False)):
                if self._adopt_digit(signal):
                    self._push(signal, unsettled=True)
                elif not (self._through_shared and len(self._digits) == 1 and self._expand_parity(signal)):
                    self._addends.append(signal)
            elif self._is_spare(signal):
                self._release(signal)
        return self._reading()

    def products(self) -> Reading | None:
        """After `linear`: the word as a sum of products, unless multiplying the addends out gets out of hand."""
        most, addends = self.work + _WORK_PER_ADDEND * (len(self._sum) + 8), set(self._addends)
        for signal in self._addends:
            self._push(signal, unsettled=True)
        local, crowded = list[tuple[int, int]](), list[tuple[int, int]]()
        while self._queue or local or crowded:
            is_due = not self._queue
            signal = heappop(local or crowded)[1] if is_due else self._pop()
            if not self._is_spare(signal):
                continue
            # A carry that many products hold often cancels, but only once their other factors are multiplied out.
            is_crowded = self._sum.count(signal) > _CROWD and signal not in self._graph.relations
            if not is_due and signal in self._sum and (self._graph.is_local[signal] or is_crowded):
                heappush(local if self._graph.is_local[signal] else crowded, (-self._graph.ranks[signal], signal))
            elif signal not in self._sum or self._expand(signal, multiply=True):
                self._release(signal)
                self._saving += (1 - self._graph.areas[signal]) * (signal in addends)  # it would have been a unit
                addends.discard(signal)
            if self.work > most:
                return None
        return self._reading()

    def _reading(self) -> Reading | None:
        unit = 1 << BITS - len(self._digits)
        if any(coefficient % unit for _, coefficient in self._sum):
            return None
        word = Word(list(self._digits.values())[::-1], list(self._expansions))
        return Reading(word, {m: c // unit for m, c in self._sum}, self._released.copy(), self._saving)

    def _push(self, signal: int, unsettled: bool) -> None:
        if signal > self._graph.netlist.inputs:
            if signal not in self._waiting:
                self._waiting.add(signal)
                heappush(self._queue, (-self._graph.ranks[signal], signal))
            if unsettled:
                self._unsettled.add(signal)

    def _pop(self) -> int:
        _, signal = heappop(self._queue)
        self.work += 1
        self._waiting.discard(signal)
        self._unsettled.discard(signal)
        return signal

    def _is_spare(self, signal: int) -> bool:
        """Whether a signal's gate is no longer needed once the word is rebuilt."""
        is_unread = self._graph.refs[signal] == self._released[signal] and signal not in self._claimed
        return is_unread or signal in self._digits

    def _release(self, signal: int) -> None:
        if signal not in self._gone:
            self._gone.add(signal)
            self._saving += self._graph.areas[signal]
            for source in self._graph.sources[signal]:
                self._released[source] += 1
                self._push(source, unsettled=False)

    def _expand(self, signal: int, multiply: bool) -> bool:
        equation, rule = self._graph.relations.get(signal, (0, None))
        if rule is None and multiply and len(self._graph.sources[signal]) <= _WIDEST_MULTIPLIED:
            rule = gate_rule(self._graph.netlist.gate(signal))
        if rule is None:
            return False
        self.work += self._sum.count(signal) * len(rule.terms)
        if not self._sum.substitute(signal, rule):
            return False
        self._expansions.append(Expansion(signal, equation))
        for source in self._graph.operands(signal):
            self._push(source, unsettled=True)
        if self._is_spare(signal):
            self._release(signal)
        return True

    def _expand_parity(self, signal: int) -> bool:
        """An XOR that others read too is cheap to look through, as its inputs cost wires and hardly any digits."""
        is_xor = self._graph.netlist.tight[signal] and len(self._graph.sources[signal]) > 2
        return is_xor and len(self._sum) < 64 and self._expand(signal, multiply=False)

    def _add_digit(self, literal: int) -> None:
        self._digits[literal >> 1] = literal
        self._sum.add_literal(literal, 1 << BITS - len(self._digits))
        self._push(literal >> 1, unsettled=True)

    def _adopt_digit(self, signal: int) -> bool:
        """Find the digit below the lowest, as the signal still in use whose relation cancels this one."""
        graph, (lead, coefficient) = self._graph, self._graph.lead(signal)
        next_weight = 1 << BITS - len(self._digits) - 1
        multiple, rest = divmod(self._sum.coefficient(signal), next_weight)
        if rest or abs(multiple) > 16 or len(self._digits) == _MOST_DIGITS:
            return False
        for digit in graph.led_by.get(lead, [])[:-13:-1]:
            is_free = digit not in self._sum and digit not in self._claimed and not self._is_spare(digit)
            if is_free and abs(multiple * coefficient) == abs(graph.leads[digit][1]):
                self._add_digit(2 * digit + (multiple * coefficient == graph.leads[digit][1]))
                return True
        return False
