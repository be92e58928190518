"""Products without a sign: splits runs such as `AB`, and writes in the AND of `A'B` and `a(b + c)`.

The AND that is written in has empty text. Where a word could be one name or a product, the formula is refused.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from lark import Token

from tcircuit.read import limits
from tcircuit.read.formula.tokens import (
    CLOSERS,
    ENDS_OPERAND,
    FUNCTIONS,
    OPENERS,
    OPERATORS,
    STARTS_OPERAND,
    Statement,
)
from tcircuit.read.formula.tree import Fault, shorten

# A letter with its index, if it has one: a, x10, x_1, c_{in}, x[3]
_LETTER = re.compile(r"[^\W\d_](?:_\{\w+\}|_?\d+)?(?:\[[0-9,]+\])*")
_BRACKETS = {"_OVERLINE", *OPENERS}


def spell_out_products(statements: list[Statement], inputs: Sequence[str] | None, textbook: bool) -> None:
    """Rewrites each statement's body so that every product has its AND."""
    names = _Names(statements, inputs, textbook)
    for statement in statements:
        if statement.body and statement.body[0].type != "ROWS":
            _refuse_dots(statement.body, names)
            statement.body = list(_joined(list(_split(statement.body, names)), names))
        else:
            statement.body = list(_joined_lists(statement.body))
    for name, token in names.split.items():
        if name in names.whole:
            cause = f"`{shorten(name)}` reads as a product here, but as one name elsewhere"
            raise Fault(f"{cause}; write the product with `and`, or declare the name", token)


class _Names:
    """What the whole program says about each word."""

    def __init__(self, statements: list[Statement], inputs: Sequence[str] | None, textbook: bool) -> None:
        self.textbook, self.has_inputs = textbook, inputs is not None
        self.known = set(inputs or ())  # declared or assigned
        self.functions: set[str] = set()
        self.alone: set[str] = set()
        self.whole: set[str] = set()
        self.split: dict[str, Token] = {}
        self._factors: dict[str, list[str]] = {}
        self._work = 0  # in tokens, since a run is only one to the limit on those
        for statement in statements:
            head = statement.head
            self.known.update(token.value for token in head if token.type in ("NAME", "TARGET"))
            self.alone.update(token.value for token in statement.body if token.type == "NAME")
            if head and head[0].type == "PORTS":
                self.has_inputs |= head[0].lower().startswith("input")
            elif len(head) > 2:
                self.functions.add(head[0].value)
        self._lengths = sorted({len(name) for name in self.known})

    def is_settled(self, token: Token) -> bool:
        return token.value in self.known or token[0] == '"'

    def factors(self, token: Token, is_call: bool) -> list[str]:
        """The names that a word multiplies, in a formula of textbook style."""
        word = token.value
        if word not in self._factors:
            self._spend(len(word) * len(self._lengths) // 8, token)
            self._factors[word] = self._known_factors(token) or self._letter_factors(token, is_call)
        self._spend(2 * len(self._factors[word]) - 2, token)
        return self._factors[word]

    def _spend(self, work: int, token: Token) -> None:
        self._work += work
        if self._work > limits.FORMULA_TOKENS:
            raise Fault(
                f"written out, the products are past the limit of {limits.FORMULA_TOKENS:,} words and signs", token
            )

    def _known_factors(self, token: Token) -> list[str]:
        """The one way, if there is one, to cut a word into declared or assigned names, as `ABCin` into A, B, Cin."""
        word = token.value
        ways, step = [0] * len(word) + [1], [0] * len(word)
        for start in reversed(range(len(word))):
            if start and word[start].isdigit():  # x12 is never x1 and 2
                continue
            for length in self._lengths:
                if start + length > len(word):
                    break
                if ways[start + length] and word[start : start + length] in self.known:
                    ways[start], step[start] = min(2, ways[start] + ways[start + length]), length
        if ways[0] > 1:
            raise Fault(f"`{shorten(word)}` is a product of the declared names in two ways; write its `and`s", token)
        factors, start = [], 0
        while ways[0] and start < len(word):
            factors.append(word[start : start + step[start]])
            start += step[start]
        # Where inputs are inferred, `sumout` may well be a new one.
        return factors if self.has_inputs or self.textbook or self.functions else []

    def _letter_factors(self, token: Token, is_call: bool) -> list[str]:
        letters = letters_of(token)
        is_indexed = all(len(letter) > 1 and letter[0] == letters[0][0] for letter in letters)
        stand_alone = all(letter in self.alone or letter in self.known for letter in letters)
        if len(letters) < 2 or self.textbook or is_indexed or stand_alone:
            return letters or [token.value]
        if is_call:
            raise _unknown_function(token)
        word, product = shorten(token.value), shorten(" and ".join(letters))
        if self.has_inputs:
            raise Fault(f"`{word}` is neither a declared name nor a product of declared names; add it to them", token)
        raise Fault(
            f"`{word}` may be one name or the product `{product}`; "
            "--textbook splits every run of letters, and --inputs declares the names",
            token,
        )


def letters_of(token: Token) -> list[str]:
    """The indexed letters that a word is a run of. A word such as `carry_in` is no run, and has none."""
    word = unicodedata.normalize("NFKC", token)
    letters = _LETTER.findall(word)
    return [letter.replace("_{", "").replace("}", "") for letter in letters] if "".join(letters) == word else []


def _refuse_dots(body: list[Token], names: _Names) -> None:
    """`a.b` is a name to PyEDA, which writes only calls, and a product in many courses."""
    if body[0].type == "FUNCTION" and not any(token.type in OPERATORS for token in body):
        return
    for token in body:
        if token.type == "NAME" and "." in token and not names.is_settled(token):
            word = shorten(token)
            raise Fault(f'`{word}` may be one name or a product; write "{word}", or `*` for each dot', token)


def _split(body: list[Token], names: _Names) -> Iterator[Token]:
    has_sign = any(token.type == "_AND" or (token.type == "FUNCTION" and token.lower() == "and") for token in body)
    has_mark = any(token.type in ("_PRIME", "_OVERLINE") or (token.type == "_OR" and token == "+") for token in body)
    splits = names.textbook or (has_mark and not has_sign)
    in_sum = False
    for k, token in enumerate(body):
        if token.type in ("_LSQB", "_RSQB"):
            in_sum = token.type == "_LSQB"
        elif token.type == "NUMBER" and in_sum:
            _refuse_exponent(body[k : k + 4], names)
        elif token.type == "NAME":
            if not in_sum and not names.is_settled(token):
                _refuse_lookalike(body, k)
                is_call = k + 1 < len(body) and body[k + 1].type == "_LPAR"
                if splits and len(factors := names.factors(token, is_call)) > 1:
                    names.split.setdefault(token.value, token)
                    yield from _product(token, factors)
                    continue
            if token[0] != '"':
                names.whole.add(token.value)
        yield token


def _product(token: Token, factors: list[str]) -> Iterator[Token]:
    start, stop = token.start_pos or 0, token.end_pos or 0
    for k, factor in enumerate(factors):
        if k:
            yield _silent_and(start)
        end = stop if k == len(factors) - 1 else min(start + len(factor), stop)
        yield Token("NAME", factor, start, end_pos=end)
        start = end


def _refuse_exponent(tokens: list[Token], names: _Names) -> None:
    """By the grammar, `1e3` would be 1 times a signal named e3."""
    touching = tokens[:1]
    for token in tokens[1:]:
        if token.start_pos != touching[-1].end_pos:
            break
        touching.append(token)
    if (number := re.match(r"[0-9.]+[eE][-+]?[0-9]+", "".join(touching))) and not names.is_settled(tokens[1]):
        cure = f"write it out, or write `{shorten(tokens[0])}*{shorten(tokens[1])}` for a product"
        raise Fault(f"`{shorten(number[0])}` looks like a number with an exponent; {cure}", tokens[0])


def _refuse_lookalike(body: list[Token], k: int) -> None:
    """Words that were hardly meant as names."""
    token = body[k]
    follows = k > 0 and body[k - 1].type in ENDS_OPERAND
    if token in ("v", "V") and follows and k + 1 < len(body) and body[k + 1].type in STARTS_OPERAND:
        caret = "; and `^` is XOR here, so write `and` if that is meant" if "^" in body else ""
        raise Fault(
            f"`{token}` is not an operator; write `or`, or declare a name `{token}` with --inputs{caret}", token
        )
    if token[0] == "_" and follows and body[k - 1].type in ("_PRIME", "_RBRACE"):
        raise Fault(r"an index belongs to its letter; write `x_1'` or `\bar{x_1}`", token)
    if not token.isascii() and "\u0304" in unicodedata.normalize("NFD", token) and len(token.value) <= 3:
        raise Fault(f'the bar in `{token}` may be an accent or NOT; write "{token}", or use a prime as in `A\'`', token)


def _joined(body: list[Token], names: _Names) -> Iterator[Token]:
    in_sum = False
    for k, token in enumerate(body):
        if k and not in_sum and token.type in STARTS_OPERAND and body[k - 1].type in ENDS_OPERAND:
            _check_adjacent(body[k - 1], token, names)
            yield _silent_and(token.start_pos)
        if token.type in ("_LSQB", "_RSQB"):
            in_sum = token.type == "_LSQB"
        yield token


def _joined_lists(body: list[Token]) -> Iterator[Token]:
    """Maxterms and their don't cares are a product: `M(0, 1) D(3)`."""
    for k, token in enumerate(body):
        if k and token.type == "ROWS" and body[k - 1].type == "_RPAR":
            yield _silent_and(token.start_pos)
        yield token


def _check_adjacent(left: Token, right: Token, names: _Names) -> None:
    if left.type == "_PRIME" or left.type in CLOSERS:
        return
    if right.type in _BRACKETS:
        if left.type == "NAME" and left.value in names.functions and right.type == "_LPAR":
            raise Fault(f"`{shorten(left)}` is a signal and takes no operands; write it without the bracket", left)
        if left.type == "NAME" and not names.is_settled(left) and len(letters_of(left)) != 1:
            raise _unknown_function(left)
        return
    touch = left.end_pos == right.start_pos
    if left.type == "NAME" and touch and left[-1] == "]":  # x[0]x[1]
        return
    pair = f"`{shorten(left)}` and `{shorten(right)}`"
    if left.type == "NUMBER" and touch and right.type == "NAME":
        word = shorten(left + right)
        cure = f'write "{word}" for a name, or put a weighted sum in square brackets, as in `[2a + b >= 2]`'
        raise Fault(f"`{word}` starts with a digit; {cure}", left)
    if right.type == "_NOT" and not (names.textbook or names.has_inputs):
        cure = "write one, or put NOT before its operand; XNOR and NAND are `xnor` and `nand`"
        raise Fault(f"an operator is missing between {pair}; {cure}", right)
    if left.type != "NAME" or right.type in ("NUMBER", "TRUTH"):
        raise Fault(f"an operator is missing between {pair}; write one, such as `and`", right)
    if not (names.textbook or names.has_inputs):
        cure = "write one, or give --textbook or --inputs to read this as a product"
        raise Fault(f"an operator is missing between {pair}; {cure}", right)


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


def _silent_and(offset: int | None) -> Token:
    return Token("_AND", "", offset, end_pos=offset)
