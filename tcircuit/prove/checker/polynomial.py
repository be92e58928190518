"""Polynomials in 0/1 signals, modulo a power of two, for rewriting a word backwards through its gates."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from tcircuit.model.netlist import Inequality

Monomial = frozenset[int]
ONE: Monomial = frozenset()
MOST_FACTORS = 8  # in a gate that is multiplied out


class Rule(NamedTuple):
    """`scale` times some signal equals these terms on every input."""

    terms: Mapping[Monomial, int]
    scale: int = 1


def tight_rule(gate: Inequality) -> Rule:
    weights, threshold = gate
    return Rule({ONE: 1 - threshold} | {frozenset([source]): weight for source, weight in weights.items()})


def equation_rule(gate: Inequality, signal: int) -> Rule:
    """Solves for a signal in a gate whose sum is always its threshold."""
    weights, threshold = gate
    terms = {frozenset([source]): weight for source, weight in weights.items() if source != signal}
    return Rule({ONE: -threshold} | terms, -weights.get(signal, 0))


def gate_rule(gate: Inequality) -> Rule:
    """Multiplies out any small gate."""
    weights, threshold = gate
    monomials = [ONE]
    for source in weights:
        monomials += [monomial | {source} for monomial in monomials]
    return Rule({monomials[row]: value for row, value in _moebius(tuple(weights.values()), threshold)})


@lru_cache(1024)
def _moebius(weights: tuple[int, ...], threshold: int) -> tuple[tuple[int, int], ...]:
    """The Möbius transform of a gate's table: the rows where it is not 0, and its values there."""
    sums = [0]
    for weight in weights:
        sums += [total + weight for total in sums]
    table = [int(total >= threshold) for total in sums]
    for bit in (1 << k for k in range(len(weights))):
        table = [value - table[row ^ bit] if row & bit else value for row, value in enumerate(table)]
    return tuple((row, value) for row, value in enumerate(table) if value)


class Polynomial:
    def __init__(self, modulus: int) -> None:
        self._least, self._most = 1 - modulus // 2, modulus // 2  # the residues that are used
        self._terms: dict[Monomial, int] = {}
        self._holders: defaultdict[int, set[Monomial]] = defaultdict(set)

    def __len__(self) -> int:
        return len(self._terms)

    def __iter__(self) -> Iterator[tuple[Monomial, int]]:
        """The terms. A coefficient is the residue nearest to 0, and never 0."""
        return iter(self._terms.items())

    def __contains__(self, signal: int) -> bool:
        return bool(self._holders.get(signal))

    def count(self, signal: int) -> int:
        """How many terms hold a signal."""
        return len(self._holders.get(signal, ()))

    def coefficient(self, signal: int) -> int:
        return self._terms.get(frozenset([signal]), 0)

    def add_literal(self, literal: int, coefficient: int) -> None:
        if literal & 1:
            self._add([(ONE, coefficient)])
        if literal >> 1:
            self._add([(frozenset([literal >> 1]), -coefficient if literal & 1 else coefficient)])

    def substitute(self, signal: int, rule: Rule) -> bool:
        """Replace a signal, which keeps the value. Nothing is done unless the rule's scale divides its coefficients."""
        (replacement, scale), held = rule, self._holders[signal]
        if scale != 1 and (not scale or any(self._terms[monomial] % scale for monomial in held)):
            return False
        del self._holders[signal]
        alone = frozenset([signal])
        multiples = [(monomial - alone, self._terms.pop(monomial) // scale) for monomial in held]
        for monomial, (rest, _) in zip(held, multiples, strict=True):
            for other in rest:
                self._holders[other].remove(monomial)
        terms = [term for term in replacement.items() if term[1]]
        self._add(
            [(rest | factor if rest else factor, k * weight) for rest, k in multiples for factor, weight in terms]
        )
        return True

    def _add(self, added: Iterable[tuple[Monomial, int]]) -> None:
        terms, holders, least, most = self._terms, self._holders, self._least, self._most
        for monomial, coefficient in added:
            after = before + coefficient if (before := terms.pop(monomial, 0)) else coefficient
            if not least <= after <= most:
                after = (after - least & most - least) + least
            if after:
                terms[monomial] = after
                if not before:
                    for signal in monomial:
                        holders[signal].add(monomial)
            elif before:
                for signal in monomial:
                    holders[signal].remove(monomial)
