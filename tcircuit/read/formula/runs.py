"""Whether a run of letters, such as `AB`, is one name or a product. Loaded only for a name of several characters.

That depends on the formula's style. In code a run is a name, and in textbook style it is a product. Between the two it
is a product if it looks like one: `AB + A*C` has three inputs, and so has `clk*en + rst`. A product is split where
there is no other likely reading, and refused otherwise.
"""

import re
import unicodedata
from enum import Enum, auto
from itertools import pairwise

from lark import Token

from tcircuit.read import limits
from tcircuit.read.formula.tokens import FUNCTIONS, Names, Statement, is_algebra, is_code
from tcircuit.read.formula.tree import Fault, shorten
from tcircuit.units.describe import INDEXED_RUN

# A letter with its index, if it has one: a, x10, x_1, c_{in}, x[3]
_LETTER = re.compile(r"[^\W\d_](?:_\{\w+\}|_?\d+)?(?:\[[0-9,]+\])*")
# Books take their variables from these stretches of the alphabet, and few words are spelled from just one.
_BOOK_LETTERS = [set(case(letters)) for letters in ("abcd", "pqrs", "wxyz") for case in (str.lower, str.upper)]
_NEAR = 4  # places in the alphabet


class Style(Enum):
    CODE = auto()  # ab | c & d
    SYMBOLS = auto()  # AB ⊕ C
    ALGEBRA = auto()  # AB + C*D: with `+`, a prime or an overline, and with an AND sign
    TEXTBOOK = auto()  # AB + CD: the same with no AND sign


def style_of(body: list[Token]) -> Style:
    if not is_algebra(body):
        return Style.CODE if is_code(body) else Style.SYMBOLS
    has_sign = any(token.type == "_AND" or (token.type == "FUNCTION" and token.lower() == "and") for token in body)
    return Style.ALGEBRA if has_sign else Style.TEXTBOOK


def letters_of(token: str) -> list[str]:
    """The indexed letters that a word is a run of. A word such as `carry_in` is no run, and has none."""
    word = unicodedata.normalize("NFKC", token)
    letters = _LETTER.findall(word)
    return [letter.replace("_{", "").replace("}", "") for letter in letters] if "".join(letters) == word else []


class Runs:
    """The factors of the words of one program. None of them is declared, assigned or quoted."""

    def __init__(self, names: Names, formulas: list[Statement]) -> None:
        self._names = names
        unprimed = (token for formula in formulas for token in formula.body if token.type not in ("_PRIME", "TIME"))
        self._beside_and = {
            t.value for pair in pairwise(unprimed) if "_AND" in (pair[0].type, pair[1].type) for t in pair
        }
        self._factors: dict[str, list[str]] = {}
        self._work = 0  # in tokens, since a run is only one to the limit on those
        self._lengths = sorted({len(name) for name in names.known})

    def factors(self, token: Token, style: Style, after: str) -> list[str]:
        """The names that a word multiplies. `after` is the type of the next token."""
        names, is_call = self._names, after == "_LPAR"
        if after == "TIME" and style is Style.TEXTBOOK:  # in `set(t) + hold(t-1)`, the times show where names end
            style = Style.ALGEBRA
        if not (names.textbook or style is Style.TEXTBOOK):
            if not self._looks_like_product(token, style):
                return [token.value]
            if not (style is Style.ALGEBRA or names.has_inputs or self._known_factors(token)):
                raise _unknown_function(token) if is_call else _undecided(token, letters_of(token))
        word = token.value
        if word not in self._factors:
            self._factors[word] = self._known_factors(token) or self._letter_factors(token, is_call)
        self._spend(2 * len(self._factors[word]) - 2, token)
        return self._factors[word]

    def refuse_as_monomial(self, token: Token) -> None:
        """`[a + b - 2ab >= 1]` is a polynomial, and no unit."""
        letters = letters_of(token)
        if len(set(letters)) == len(letters) > 1 and self._are_signals(letters):
            word, product = shorten(token.value), shorten(" and ".join(letters))
            cure = f'write "{word}" for a name, or add `{word} = {product}`'
            raise Fault(f"`{word}` may be one name or a product, and a unit only adds; {cure}", token)

    def _looks_like_product(self, token: Token, style: Style) -> bool:
        """In code only `x1x2` does. Elsewhere distinct letters do, if each is a signal or all are a book's letters."""
        if style is Style.CODE:
            return bool(INDEXED_RUN.fullmatch(token.value))
        letters = letters_of(token)
        if len(letters) < 2 or len(set(letters)) < len(letters):
            return False
        if self._are_signals(letters) or any(book.issuperset(letters) for book in _BOOK_LETTERS):
            return True
        # Algebra is where products go without a sign, so less is enough there, unless the word has one: `ld*d + ld'*q`.
        if style is not Style.ALGEBRA or token.value in self._beside_and:
            return False
        first, second, is_used = letters[0], letters[1], self._names.is_used
        return (
            2 * sum(map(is_used, letters)) >= len(letters)  # JQ' + K'*Q
            or (is_used(first) and second.isupper())  # ACin + A*B
            or (len("".join(letters)) == 2 and abs(ord(first) - ord(second)) <= _NEAR)  # MN + K*L
        )

    def _are_signals(self, letters: list[str]) -> bool:
        return all(len(letter) > 1 or self._names.is_used(letter) for letter in letters)

    def _spend(self, work: int, token: Token) -> None:
        self._work += work
        if self._work > limits.FORMULA_TOKENS:
            raise Fault(
                f"written out, the products are past the limit of {limits.FORMULA_TOKENS:,} words and signs", token
            )

    def _known_factors(self, token: Token) -> list[str]:
        """The one way, if there is one, to cut a word into declared or assigned names, as `ABCin` into A, B, Cin."""
        word, names = token.value, self._names
        self._spend(len(word) * len(self._lengths) // 8, token)
        ways, step = [0] * len(word) + [1], [0] * len(word)
        for start in reversed(range(len(word))):
            if start and word[start].isdigit():  # x12 is never x1 and 2
                continue
            for length in self._lengths:
                if start + length > len(word):
                    break
                if ways[start + length] and word[start : start + length] in names.known:
                    ways[start], step[start] = min(2, ways[start] + ways[start + length]), length
        if ways[0] > 1:
            raise Fault(f"`{shorten(word)}` is a product of the declared names in two ways; write its `and`s", token)
        factors, start = [], 0
        while ways[0] and start < len(word):
            factors.append(word[start : start + step[start]])
            start += step[start]
        # Where inputs are inferred, `sumout` may well be a new one.
        return factors if names.has_inputs or names.textbook or names.functions else []

    def _letter_factors(self, token: Token, is_call: bool) -> list[str]:
        letters, names = letters_of(token), self._names
        is_indexed = all(len(letter) > 1 and letter[0] == letters[0][0] for letter in letters)
        if len(letters) < 2 or names.textbook or is_indexed or all(map(names.is_used, letters)):
            return letters or [token.value]
        if is_call:
            raise _unknown_function(token)
        if names.has_inputs:
            cause = f"`{shorten(token.value)}` is neither a declared name nor a product of declared names"
            raise Fault(f"{cause}; add it to them", token)
        raise _undecided(token, letters)


def refuse_as_factor(token: Token) -> None:
    """Before a bracket, a word of several letters was meant as a function."""
    if len(letters_of(token)) != 1:
        raise _unknown_function(token)


def _undecided(token: Token, letters: list[str]) -> Fault:
    return Fault(
        f"`{shorten(token.value)}` may be one name or the product `{shorten(' and '.join(letters))}`; "
        "--textbook splits every run of letters, and --inputs declares the names",
        token,
    )


def _unknown_function(token: Token) -> Fault:
    from difflib import get_close_matches

    word = shorten(token)
    if word.lower() in ("step", "sign", "sgn", "heaviside", "threshold"):
        return Fault(
            f"`{word}` is no known function; write a unit in square brackets, as in `[a + b - 1.5 > 0]`", token
        )
    close = get_close_matches(word.lower(), sorted({"not", *FUNCTIONS}), n=1)
    guess = f"did you mean `{close[0]}`? For" if close else "for"
    cure = f"{guess} a product, write `and` before the bracket, or give --textbook or --inputs"
    return Fault(f"`{word}` before a bracket is no known function; {cure}", token)
