"""The steps by which the optimiser tells the checker how to change a netlist, and why it may.

A signal's function of the inputs never changes; only the gate that computes it does. The steps of a pass are a flat
array of integers:

    DEFINE gate                                  the next signal is this gate
    REWRITE signal gate refutation refutation    the signal is never 0 where the gate fires, nor 1 where it does not
    TIGHTEN signal refutation refutation         its sum is never above its threshold, nor more than 1 below
    SUBSTITUTE signal other multiple gate        the signal's gate plus a multiple of a tight gate's equation
    DIGITS count signal...                       these are the digits of one sum, top first, so the last is tight
    CASES count signal... count claim...         each claim holds on every case of these signals' gates
    WORDS bits count (word word)...              each first word equals its second, whose digits take its place
    SUM signal gate scale expansions             the gate's sum, times the scale, is that of the signal's present gate
    GUARDS                                       only as the first: the pass runs as `dont_cares` describes

    gate        count threshold (source weight)...
    refutation  lemma... up to the first conflict that depends on no clause being assumed false
    lemma       gate count hint...
    claim       signal tight gate                the signal is this gate, which is tight if that is 1
    word        count literal... expansions      its digits, lowest first
    expansions  count (signal equation)...

A lemma's gate is a clause, with weights of 1 and -1. If the clause is assumed false, propagating the hints in order
must conflict. An empty clause assumes nothing, and what its hints propagate stays. A positive hint is the gate of that
signal, hint 0 is the inequality being refuted, and hint -k is the k-th clause of this refutation. This is the LRAT
format of Cruz-Filipe and others (2017), with threshold gates as constraints. `replay` checks the first four kinds of
step, and `words` the others, by algebra or by cases.
"""

from collections.abc import Sequence
from typing import NamedTuple

from tcircuit.model.netlist import Inequality

DEFINE, REWRITE, TIGHTEN, SUBSTITUTE, DIGITS, WORDS, SUM, CASES, GUARDS = range(9)
MOST_LEMMAS = 1 << 14  # in one refutation
BOUND = 1 << 31  # on every number, so that no sum or product of two overflows


class Expansion(NamedTuple):
    """Replace `signal` by its own gate or, if `equation` is not 0, by solving that gate for it."""

    signal: int
    equation: int = 0


class Proved(NamedTuple):
    signal: int
    gate: Inequality
    is_tight: bool


class Word(NamedTuple):
    digits: Sequence[int]  # literals, lowest first
    expansions: Sequence[Expansion]


def encoded(gate: Inequality) -> list[int]:
    weights, threshold = gate
    return [len(weights), threshold, *(number for term in weights.items() for number in term)]


def digits_step(digits: Sequence[int]) -> list[int]:
    return [DIGITS, len(digits), *digits]


def cases_step(window: Sequence[int], claims: Sequence[Proved]) -> list[int]:
    listed = (number for signal, gate, is_tight in claims for number in (signal, is_tight, *encoded(gate)))
    return [CASES, len(window), *window, len(claims), *listed]


def words_step(pairs: Sequence[tuple[Word, Word]], bits: int) -> list[int]:
    step = [WORDS, bits, len(pairs)]
    for digits, expansions in (word for pair in pairs for word in pair):
        step += [len(digits), *digits, *_listed(expansions)]
    return step


def sum_step(signal: int, gate: Inequality, scale: int, expansions: Sequence[Expansion]) -> list[int]:
    return [SUM, signal, *encoded(gate), scale, *_listed(expansions)]


def _listed(expansions: Sequence[Expansion]) -> list[int]:
    return [len(expansions), *(number for expansion in expansions for number in expansion)]
