"""A unit in words and numbers. Every formula made here is in the formula language, and reads back as the unit.

With `bipolar`, the numbers are for signals of -1 and +1, and a comparison reads back under --bipolar.
"""

import json
import re
import unicodedata
from collections.abc import Callable
from fractions import Fraction
from itertools import accumulate, combinations
from math import gcd
from typing import NamedTuple

from tcircuit.model.network import Unit
from tcircuit.model.numbers import Exact, Numbers

_PLAIN_NAME = re.compile(r"[^\W\d]\w*(\[(0|[1-9][0-9]*)\])*")
# Names that any formula has to declare or quote, as they are seldom meant as names: `x1x2`, and `pvq`.
INDEXED_RUN = re.compile(r"([^\W\d_])_?\d+(?:\1_?\d+){1,99}")
OR_AS_V = re.compile("[pqrA-Z](?:v[pqrA-Z]){1,99}")
_WORDS = re.compile(
    "and|or|not|xor|nand|nor|xnor|implies|iff|true|false|input|output|maj|ite|equivalent|equal|atleast|atmost|exactly",
    re.IGNORECASE,
)
_MOST_NESTING = 4
_MOST_PRODUCTS = 4
_MOST_EXPANDED = 6  # inputs


class _Term(NamedTuple):
    """A source, or its negation, with a positive weight. Terms sort into the order in which they are read out."""

    negated: bool
    position: int
    name: str
    weight: int

    def __str__(self) -> str:
        return "not " * self.negated + quote(self.name)


def quote(name: str) -> str:
    """The name as a formula spells it."""
    is_word = _PLAIN_NAME.fullmatch(name) and name.partition("[")[0].isidentifier()
    is_word = is_word and not (INDEXED_RUN.fullmatch(name) or OR_AS_V.fullmatch(name))
    is_word = is_word and {"ʼ", "\u0304"}.isdisjoint(unicodedata.normalize("NFD", name))  # a prime or a bar is NOT
    if is_word and not _WORDS.fullmatch(name.partition("[")[0]) and unicodedata.is_normalized("NFKC", name):
        return name
    return json.dumps(name, ensure_ascii=not name.isprintable())


def at_time(name: str, shift: int) -> str:
    """`p(t-1)`, which is also the name of the register that holds it."""
    return f"{name}(t{shift:+})" if shift else f"{name}(t)"


def places_of(number: Exact) -> int | None:
    """How many decimal places the number has, if they end."""
    rest, places = number.denominator, 0
    while (factor := gcd(rest, 10)) > 1:
        rest, places = rest // factor, places + 1
    return places if rest == 1 else None


def decimal(number: Exact) -> str:
    """Every digit of a number whose decimal places end."""
    if not (places := places_of(number)):
        return str(number)
    whole, part = divmod(int(abs(number) * 10**places), 10**places)
    return f"{'-' * (number < 0)}{whole}.{part:0{places}}"


def inequality(numbers: Numbers, name: Callable[[str], str] = quote, spell: Callable[[Exact], str] = decimal) -> str:
    """Bracket notation, such as `[a + b - 2*h >= 1]`."""
    terms = (
        f"{'-' if weight < 0 else '+'} {'' if abs(weight) == 1 else f'{spell(max(weight, -weight))}*'}{name(source)}"
        for source, weight in numbers.weights.items()
    )
    total = " ".join(terms) or "+ 0"
    return f"[{total[0].strip('+')}{total[2:]} {'>' if numbers.strict else '>='} {spell(-numbers.bias)}]"


def integers_of(unit: Unit, show: str = "threshold") -> Numbers:
    """The unit's own weights. As a bias, the level lies midway between the sums that fire and those that do not."""
    is_bias = show == "bias"
    return Numbers(unit.weights, Fraction(1, 2) - unit.threshold if is_bias else -unit.threshold, is_bias)


def comparison_of(unit: Unit, bipolar: bool = False) -> str:
    """The unit's integers in bracket notation."""
    return inequality(integers_of(unit).for_signals(bipolar))


def numbers_of(unit: Unit, show: str = "bias", bipolar: bool = False) -> str:
    """The bias or threshold of a unit that belongs to no network."""
    bias = integers_of(unit, show).for_signals(bipolar).bias
    return "+" * (bias > 0) + decimal(bias) if show == "bias" else decimal(-bias)


def formula_of(unit: Unit, bipolar: bool = False) -> str:
    """What the unit computes, such as `h2 and not h1`. Where words would be longer, it is the comparison itself."""
    return words_of(unit) or comparison_of(unit, bipolar)


def words_of(unit: Unit) -> str | None:
    """The unit in gates and votes, unless that would be long."""
    terms = [_Term(w < 0, k, source, abs(w)) for k, (source, w) in enumerate(unit.weights.items()) if w]
    terms.sort(key=lambda term: -term.weight)
    need = unit.threshold + sum(term.weight for term in terms if term.negated)
    total = sum(term.weight for term in terms)
    if not 0 < need <= total:
        return "1" if need <= 0 else "0"

    # The heaviest term may be enough alone (or), or be one that the rest cannot do without (and).
    chain: list[tuple[str, list[_Term]]] = []
    core = None
    for k, term in enumerate(terms):
        total -= term.weight
        if term.weight >= need > total:  # both, so the lighter terms never matter
            chain = chain or [("and", [])]
            chain[-1][1].append(term)
            break
        if term.weight < need <= total:
            core = _vote(terms[k:], need) or _sum_of_products(terms[k:], need)
            if core is None:
                return None
            break
        word = "or" if term.weight >= need else "and"
        if not chain or chain[-1][0] != word:
            chain.append((word, []))
        chain[-1][1].append(term)
        need -= term.weight if word == "and" else 0
    return _nest(chain, core) if len(chain) <= _MOST_NESTING else None


def _nest(chain: list[tuple[str, list[_Term]]], core: str | None) -> str:
    word, terms = chain[0] if len(chain) == 1 and core is None else ("", [])
    if len(terms) > 1 and all(term.negated for term in terms):
        gate, names = "nor" if word == "and" else "nand", [quote(term.name) for term in sorted(terms)]
        return f" {gate} ".join(names) if len(names) == 2 else f"{gate}({', '.join(names)})"
    text, is_call = core or "", core is not None and core.startswith(("maj(", "atleast("))
    for word, terms in reversed(chain):
        inner = [text if is_call else f"({text})"] if text else []
        text, is_call = f" {word} ".join([*map(str, sorted(terms)), *inner]), False
    return text


def _vote(terms: list[_Term], need: int) -> str | None:
    """`atleast(k, ...)`, if all that counts is how many of the heavier terms are true."""
    sums = [0, *accumulate(term.weight for term in terms)]
    k = next(k for k, total in enumerate(sums) if total >= need)
    count = sum(sums[k - 1] + term.weight >= need for term in terms)
    if sums[count] - sums[count - k] < need or sums[k - 1] + sums[-1] - sums[count] >= need:
        return None
    voters = ", ".join(map(str, sorted(terms[:count])))
    return f"maj({voters})" if count == 2 * k - 1 else f"atleast({k}, {voters})"


def _sum_of_products(terms: list[_Term], need: int) -> str | None:
    if len(terms) > _MOST_EXPANDED:
        return None
    products = [
        sorted(chosen)
        for size in range(1, len(terms) + 1)
        for chosen in combinations(terms, size)
        if 0 <= sum(term.weight for term in chosen) - need < chosen[-1].weight
    ]
    if len(products) > _MOST_PRODUCTS:
        return None
    return " or ".join(f"({' and '.join(map(str, product))})" for product in products)
