"""Backward rewriting: finds which signals are the digits of one number, and what that number is the sum of.

From a top digit, signals are replaced by their linear relations, latest first, and an adder tree's carries cancel:
2·carry + sum becomes a + b + c. A carry that stays either belongs to a lower digit, which joins the word, or is an
addend. Low digits that the netlist lacks, as a comparison does, are supplied as *missing* digits. As a rule only the
word's maximum fanout-free cone is rewritten, since other signals would have to stay in any case.
"""

from collections import Counter
from dataclasses import dataclass
from enum import Enum, auto
from heapq import heappop, heappush

from tcircuit.model.netlist import Inequality
from tcircuit.prove.checker.polynomial import Monomial, Polynomial, gate_rule, tight_rule
from tcircuit.prove.checker.steps import Expansion, Word
from tcircuit.synth.compact.arithmetic.view import RelationView

BITS = 1100  # the top digit weighs 2 ** (BITS - 1), which leaves room for the lower ones and for halves
_MOST_DIGITS = 1024
_MULTIPLIED_FANIN = 4
_WORK_PER_ADDEND = 250
_CROWD = 8  # products that hold one signal
_PARITY_TERMS = 64  # a longer sum looks through no more shared XORs
_MOST_MULTIPLE, _DIGIT_TRIES = 16, 12  # of a carry that a lower digit may cancel, and the signals tried as that digit


class Reach(Enum):
    """How far back a word is rewritten."""

    UNSHARED = auto()  # through the adders that nothing else reads
    SHARED = auto()  # also through the XORs of a parity, and partial products, that others read
    OPERANDS = auto()  # likewise, but an XOR that is added stays one bit, which keeps the columns low


@dataclass
class WordSum:
    word: Word
    terms: dict[Monomial, int]  # what the word's number equals, modulo 2 ** digits
    released: Counter[int]  # by signal: the fanouts that it loses
    saving: float  # about how many units the gates that go would have become
    missing: dict[int, Inequality]  # the gates of the digits that the netlist lacks, under negative numbers


class Rewriter:
    """One attempt, from one top digit. It changes nothing in the view."""

    def __init__(self, view: RelationView, top: int, taken: set[int], reach: Reach, adds_missing: bool) -> None:
        self._view, self._taken, self._reach, self._adds_missing = view, taken, reach, adds_missing
        self._through_shared, self.has_operands = reach != Reach.UNSHARED, False
        self.missing: dict[int, Inequality] = {}
        self._sum = Polynomial(1 << BITS)
        self._digits: dict[int, int] = {}  # literals by signal, top first
        self._expansions: list[Expansion] = []
        self._gone, self._released, self._saving = set[int](), Counter[int](), 0.0
        self._queue: list[tuple[int, int]] = []  # by falling rank
        self._waiting, self._unsettled = set[int](), set[int]()  # in the queue, and those that may be in the sum too
        self._addends: list[int] = []
        self.work = 0  # signals visited and terms written
        self._add_digit(2 * top)

    def linear(self) -> WordSum | None:
        """The word as a weighted sum of signals."""
        while self._unsettled:
            signal = self._pop()
            if self.missing and len(self._view.fanins[signal]) == 3 and self._add_missing_digit(signal):
                self._push(signal, unsettled=True)  # a chain goes on, whatever else is known of its carries
            elif signal in self._sum and self._is_operand(signal):
                self.has_operands = True
            elif signal in self._sum and not (self._is_unneeded(signal) and self._expand(signal, multiply=False)):
                if self._adopt_digit(signal) or self._add_missing_digit(signal):
                    self._push(signal, unsettled=True)
                elif not (self._through_shared and len(self._digits) == 1 and self._expand_parity(signal)):
                    self._addends.append(signal)
            elif self._is_unneeded(signal):
                self._release(signal)
        return self._result()

    def products(self) -> WordSum | None:
        """After `linear`: the word as a sum of products, unless multiplying the addends out gets out of hand."""
        most, addends = self.work + _WORK_PER_ADDEND * (len(self._sum) + 8), set(self._addends)
        for signal in self._addends:
            self._push(signal, unsettled=True)
        local, crowded = list[tuple[int, int]](), list[tuple[int, int]]()
        while self._queue or local or crowded:
            is_due = not self._queue
            signal = heappop(local or crowded)[1] if is_due else self._pop()
            if not self._is_unneeded(signal) and not (self._through_shared and self._view.is_local[signal]):
                continue
            # A carry that many products hold often cancels, but only once their other factors are multiplied out.
            is_crowded = self._sum.count(signal) > _CROWD and signal not in self._view.relations
            if not is_due and signal in self._sum and (self._view.is_local[signal] or is_crowded):
                heappush(local if self._view.is_local[signal] else crowded, (-self._view.ranks[signal], signal))
            elif (signal not in self._sum or self._expand(signal, multiply=True)) and self._is_unneeded(signal):
                self._release(signal)
                self._saving += (1 - self._view.areas[signal]) * (signal in addends)  # it would have been a unit
                addends.discard(signal)
            if self.work > most:
                return None
        return self._result()

    def _result(self) -> WordSum | None:
        lowest = 1 << BITS - len(self._digits)
        if any(coefficient % lowest for _, coefficient in self._sum):
            return None
        word = Word(list(self._digits.values())[::-1], list(self._expansions))
        return WordSum(word, {m: c // lowest for m, c in self._sum}, self._released.copy(), self._saving, self.missing)

    def _push(self, signal: int, unsettled: bool) -> None:
        if signal > self._view.netlist.inputs:
            if signal not in self._waiting:
                self._waiting.add(signal)
                heappush(self._queue, (-self._view.ranks[signal], signal))
            if unsettled:
                self._unsettled.add(signal)

    def _pop(self) -> int:
        _, signal = heappop(self._queue)
        self.work += 1
        self._waiting.discard(signal)
        self._unsettled.discard(signal)
        return signal

    def _is_operand(self, signal: int) -> bool:
        """Whether to stop at a sum whose carry nothing else reads. In the top column every carry is like that."""
        view = self._view
        if self._reach != Reach.OPERANDS or signal in self._digits or not view.netlist.tight[signal]:
            return False
        is_xor = any(abs(weight) == 2 and view.refs[s] == 1 for s, weight in view.netlist.gate(signal)[0].items())
        return is_xor and self._sum.coefficient(signal) != 1 << BITS - 1

    def _is_unneeded(self, signal: int) -> bool:
        """Whether a signal's gate is no longer needed once the word is rebuilt."""
        is_unread = self._view.refs[signal] == self._released[signal] and signal not in self._taken
        return is_unread or signal in self._digits

    def _release(self, signal: int) -> None:
        if signal not in self._gone:
            self._gone.add(signal)
            self._saving += self._view.areas[signal]
            for fanin in self._view.fanins[signal]:
                self._released[fanin] += 1
                self._push(fanin, unsettled=False)

    def _expand(self, signal: int, multiply: bool) -> bool:
        equation, rule = self._view.relations.get(signal, (0, None))
        if rule is None and multiply and len(self._view.fanins[signal]) <= _MULTIPLIED_FANIN:
            rule = gate_rule(self._view.netlist.gate(signal))
        if rule is None:
            return False
        self.work += self._sum.count(signal) * len(rule.terms)
        if not self._sum.substitute(signal, rule):
            return False
        self._expansions.append(Expansion(signal, equation))
        for fanin in self._view.operands(signal):
            self._push(fanin, unsettled=True)
        if self._is_unneeded(signal):
            self._release(signal)
        return True

    def _expand_parity(self, signal: int) -> bool:
        """An XOR that others read too is cheap to look through, as its inputs cost wires and hardly any digits."""
        is_xor = self._view.netlist.tight[signal] and len(self._view.fanins[signal]) > 2
        return is_xor and len(self._sum) < _PARITY_TERMS and self._expand(signal, multiply=False)

    def _add_digit(self, literal: int) -> None:
        self._digits[literal >> 1] = literal
        self._sum.add_literal(literal, 1 << BITS - len(self._digits))
        self._push(literal >> 1, unsettled=True)

    def _adopt_digit(self, signal: int) -> bool:
        """Find the digit below the lowest, as the signal still in use whose relation cancels this one."""
        view, (lead, coefficient) = self._view, self._view.lead(signal)
        next_weight = 1 << BITS - len(self._digits) - 1
        multiple, rest = divmod(self._sum.coefficient(signal), next_weight)
        if rest or abs(multiple) > _MOST_MULTIPLE or len(self._digits) == _MOST_DIGITS:
            return False
        for digit in view.led_by.get(lead, [])[: -_DIGIT_TRIES - 1 : -1]:
            is_free = digit not in self._sum and digit not in self._taken and not self._is_unneeded(digit)
            if is_free and abs(multiple * coefficient) == abs(view.leads[digit][1]):
                self._add_digit(2 * digit + (multiple * coefficient == view.leads[digit][1]))
                return True
        return False

    def _add_missing_digit(self, carry: int) -> bool:
        """Cancel a lone carry in the lowest column by the sum that it lacks."""
        lowest, coefficient = 1 << BITS - len(self._digits), self._sum.coefficient(carry)
        is_lone = self._adds_missing and abs(coefficient) == lowest and self._is_unneeded(carry)
        gate = self._view.missing_sum(carry, is_in_chain=bool(self.missing)) if is_lone else None
        if not gate or len(self._digits) == _MOST_DIGITS:
            return False
        digit = -carry
        self.missing[digit], self._digits[digit] = gate, 2 * digit + (coefficient < 0)
        self._sum.add_literal(self._digits[digit], lowest >> 1)
        self._sum.substitute(digit, tight_rule(gate))
        self._expansions.append(Expansion(digit))
        for fanin in self._view.fanins[carry]:
            self._push(fanin, unsettled=True)
        return True
