"""Random formulas in every spelling, with their meaning worked out by none of tcircuit's code.

@given(formulas())
def test_it(formula):
    formula.text, formula.inputs, formula.table, formula.value({"a": 1, "b": 0})
"""

from itertools import product
from typing import NamedTuple

from hypothesis import strategies as st

NAMES = ("a", "b", "c", "d", "e", "f1", "f2", "f10")  # in natural order

# By operator: its rank, tightest first, and its spellings
INFIX = {
    "and": (1, ["and", "AND", "&", "&&", "*", "·", "∧", r"\land", r"\wedge", r"\cdot"]),
    "xor": (2, ["xor", "XOR", "^", "⊕", "⊻", r"\oplus"]),
    "or": (3, ["or", "Or", "|", "||", "+", "∨", r"\lor", r"\vee"]),
    "implies": (4, ["implies", "->", "=>", "→", "⇒", r"\to", r"\rightarrow"]),
    "iff": (5, ["iff", "<->", "<=>", "↔", "⇔", r"\leftrightarrow"]),
    "nand": (6, ["nand", "NAND"]),
    "nor": (6, ["nor"]),
    "xnor": (6, ["xnor", "=="]),
    "differs": (6, ["!="]),
}
NEGATIONS = ["(not %s)", "~%s", "!%s", "¬%s", r"\neg %s", r"\lnot %s", r"\overline{%s}", r"\bar{%s}", "(%s)'", "(%s)’"]
MEANINGS = {
    "and": all,
    "or": any,
    "xor": lambda bits: sum(bits) % 2,
    "differs": lambda bits: bits[0] != bits[1],
    "nand": lambda bits: not all(bits),
    "nor": lambda bits: not any(bits),
    "xnor": lambda bits: sum(bits) % 2 == 0,
    "implies": lambda bits: bits[-1] or not all(bits[:-1]),
    "iff": lambda bits: bits[0] == bits[1],
    "equal": lambda bits: len(set(bits)) == 1,
    "equivalent": lambda bits: len(set(bits)) == 1,
    "maj": lambda bits: 2 * sum(bits) > len(bits),
    "ite": lambda bits: bits[1] if bits[0] else bits[2],
}
COMPARISONS = {">": int.__gt__, ">=": int.__ge__, "<": int.__lt__, "<=": int.__le__}
COUNTS = {"atleast": ">=", "atmost": "<="}


class Formula(NamedTuple):
    text: str
    names: frozenset
    value: object  # a function from {name: bit} to a bit
    rank: int = 0
    sign: str = ""  # of the outermost operator

    def __repr__(self):
        return repr(self.text)

    @property
    def inputs(self):
        return tuple(name for name in NAMES if name in self.names)

    @property
    def table(self):
        """The value on each row from all zeros up, as a string."""
        rows = (dict(zip(self.inputs, row, strict=True)) for row in product((0, 1), repeat=len(self.inputs)))
        return "".join(str(self.value(row)) for row in rows)


def formulas(inputs=5, leaves=10):
    """Formulas of up to `inputs` inputs, none of which the language may refuse."""
    names = st.sampled_from(NAMES[:inputs])
    variables = names.map(lambda name: Formula(name, frozenset([name]), lambda row: row[name]))
    constants = st.sampled_from(["0", "1", "true", "False"]).map(_constant)
    atoms = st.integers(0, 9).flatmap(lambda k: constants if k == 8 else _comparisons(names) if k == 9 else variables)
    return st.recursive(atoms, lambda inner: _chains(inner) | _negations(inner) | _calls(inner), max_leaves=leaves)


def _constant(word):
    return Formula(word, frozenset(), lambda row: int(word in ("1", "true")))


def _combined(text, operands, meaning, rank=0, sign=""):
    names = frozenset().union(*(operand.names for operand in operands))
    return Formula(text, names, lambda row: int(meaning([operand.value(row) for operand in operands])), rank, sign)


@st.composite
def _comparisons(draw, names):
    """Numbers are drawn in quarters, and written as decimals."""
    terms = draw(st.lists(st.tuples(st.integers(-12, 12), names), min_size=1, max_size=4))
    bound, sign, times = (
        draw(st.integers(-12, 12)),
        draw(st.sampled_from(list(COMPARISONS))),
        draw(st.sampled_from("*·")),
    )
    total = " ".join(f"{'-' if weight < 0 else '+'} {abs(weight) / 4:g}{times}{name}" for weight, name in terms)
    return Formula(
        f"[{total} {sign} {bound / 4:g}]",
        frozenset(name for _, name in terms),
        lambda row: int(COMPARISONS[sign](sum(weight * row[name] for weight, name in terms), bound)),
    )


@st.composite
def _negations(draw, inner):
    operand = draw(inner)
    text = draw(st.sampled_from(NEGATIONS)) % (f"({operand.text})" if operand.rank else operand.text)
    return _combined(text, [operand], lambda bits: not bits[0])


@st.composite
def _chains(draw, inner):
    word = draw(st.sampled_from(["and", "or", "xor", *INFIX]))
    rank, spellings = INFIX[word]
    sign = draw(st.sampled_from(spellings))
    operands = draw(st.lists(inner, min_size=2, max_size=2 if rank > 4 else 4))
    texts = [f"({o.text})" if _needs_brackets(o, rank, sign) else o.text for o in operands]
    return _combined(f" {sign} ".join(texts), operands, MEANINGS[word], rank, sign)


def _needs_brackets(operand, rank, sign):
    if not operand.rank:
        return False
    if operand.rank >= rank or rank == 6:
        return True
    if (operand.rank, rank) == (2, 3):
        return (operand.sign, sign) != ("^", "|")
    return operand.sign.lower() in ("and", "&&") and sign in ("|", "^", "+")


@st.composite
def _calls(draw, inner):
    word = draw(st.sampled_from([*(word for word in MEANINGS if word not in ("differs", "iff")), *COUNTS, "exactly"]))
    least, most = {"ite": (3, 3), "implies": (2, 2), "equal": (2, 4), "equivalent": (2, 4)}.get(word, (1, 4))
    operands = draw(st.lists(inner, min_size=least, max_size=most))
    texts, meaning = [operand.text for operand in operands], MEANINGS.get(word)
    if meaning is None:
        k = draw(st.integers(0, len(operands) + 1))
        texts.insert(0, str(k))

        def meaning(bits):
            return COMPARISONS[COUNTS[word]](sum(bits), k) if word in COUNTS else sum(bits) == k

    spelled = draw(st.sampled_from([word, word.upper(), word.title()]))
    return _combined(f"{spelled}({', '.join(texts)})", operands, meaning)
