"""Refuses text on which conventions disagree, and offers the readings to choose from.

That is a mixture of operators that tools rank differently, or a *lookalike*: text that the grammar would take, but
that means something else where it is usually written, as `T` does in `p ∧ T`.
"""

import re
import unicodedata

from lark import Token

from tcircuit.read.formula.tokens import (
    CLOSERS,
    ENDS_OPERAND,
    OPENERS,
    OPERATORS,
    STARTS_OPERAND,
    TIME_LETTERS,
    Names,
    Statement,
    is_algebra,
)
from tcircuit.read.formula.tree import NO_TIME, Fault, shorten
from tcircuit.units.describe import OR_AS_V

_LOOSER_IN_TABLE_ONLY = ("|", "^", "+")  # than `and` and `&&`, which Python and C put below them
_TIGHTER_THAN_PYTHONS_NOT = ("&", "|", "^", "+", "*", "==", "!=", "~=", "<>")
_LOGIC_OR = ("∨", r"\lor", r"\vee", "\\/")
_LOGIC_SIGNS = {*_LOGIC_OR, "∧", r"\land", r"\wedge", "→", "↔", r"\to", r"\rightarrow", r"\leftrightarrow"}
_OR_IN_COMMENT = re.compile(r"[ \t]*(#)[ \t!(]*\w+(?:[ \t)]*[&#$][ \t!(]*\w+){0,999}[ \t)]*;")


class _Chain:
    """The operators between two brackets or commas, and where those stand."""

    __slots__ = ("end", "operators", "start", "word_not")

    def __init__(self, start: int | None) -> None:
        self.start = self.end = start
        self.operators: list[Token] = []
        self.word_not: Token | None = None  # one that applies to the operand being read


def refuse_ambiguity(body: list[Token], text: str) -> None:
    """`body` has been parsed, so its brackets match and operators and operands alternate."""
    if not body:
        return
    chains = [_Chain(body[0].start_pos)]
    negated: dict[int | None, Token] = {}  # by the offset of an operator, the `not` of its left operand
    for k, token in enumerate(body):
        kind, chain = token.type, chains[-1]
        if kind in OPERATORS:
            chain.operators.append(token)
            if chain.word_not and token.value in _TIGHTER_THAN_PYTHONS_NOT:
                negated[token.start_pos] = chain.word_not
            chain.word_not = None
        elif kind == "_NOT":
            # `Not(a)` is a call in Python, and binds as tightly there as here.
            if token.value == "not" or (token.isalpha() and body[k + 1].type != "_LPAR"):
                chain.word_not = token
        elif kind in OPENERS:
            chains.append(_Chain(token.end_pos))
        elif kind in CLOSERS or kind == "_COMMA":
            chains.pop().end = token.start_pos
            _check(chain, negated, text)
            if kind == "_COMMA":
                chains.append(_Chain(token.end_pos))
    chains[0].end = body[-1].end_pos
    _check(chains[0], negated, text)


def _check(chain: _Chain, negated: dict[int | None, Token], text: str) -> None:
    operators = chain.operators
    if len(operators) > 1 and (clash := _clash(operators, text)):
        i, j, why = clash
        first, second = operators[i], operators[j]
        left = shorten(text[operators[i - 1].end_pos if i else chain.start : first.start_pos])
        middle = shorten(text[first.end_pos : second.start_pos])
        right = _right_operand(chain, j, text)
        one, two = (token.value or "and" for token in (first, second))
        choices = [f"({left} {one} {middle}) {two} {right}", f"{left} {one} ({middle} {two} {right})"]
        if first.type == second.type == "_IFF" or one == two == "==":
            choices.append(f"equal({left}, {middle}, {right})")
        elif one.lower() == two.lower() and one.isalpha():
            choices.append(f"{one}({left}, {middle}, {right})")
        raise _choice(why, choices, second)
    if negated:
        for k, operator in enumerate(operators):
            if word := negated.get(operator.start_pos):
                left, right = shorten(text[word.end_pos : operator.start_pos]), _right_operand(chain, k, text)
                why = f"Python applies the word `{word}` after `{operator}`, and other tools before it"
                raise _choice(why, [f"({word} {left}) {operator} {right}", f"{word} ({left} {operator} {right})"], word)


def _clash(operators: list[Token], text: str) -> tuple[int, int, str] | None:
    """The places of two operators that need brackets, and why."""
    iff = word_and = symbol = last_or = xor = None  # the latest of each that no looser operator has cut off
    for k, token in enumerate(operators):
        kind, spelling = token.type, token.value
        if kind == "UNRANKED":
            other = operators[k - 1 if k else 1].value or "and"
            return max(k - 1, 0), max(k, 1), f"tools disagree on how `{spelling}` groups beside `{other}`"
        if kind == "_IFF":
            if iff is not None:
                return iff, k, f"a chain of `{spelling}` is parity in some tools and all-equal in others"
            iff = k

        if kind == "_AND" and k and operators[k - 1] == "^" and text.startswith("^~", operators[k - 1].start_pos):
            return k - 1, k, f"`^~` is one operator in Verilog, looser than `{spelling or 'and'}`, and two in C"
        if kind == "_XOR":
            if last_or is not None and (spelling, operators[last_or].value) != ("^", "|"):
                return last_or, k, f"`{spelling}` and `{operators[last_or]}` have no agreed rank"
            xor = k if xor is None or spelling != "^" else xor
        elif kind == "_OR":
            if xor is not None and (operators[xor].value, spelling) != ("^", "|"):
                return xor, k, f"`{operators[xor]}` and `{spelling}` have no agreed rank"
            last_or, xor = k, None
        elif kind != "_AND":
            last_or = xor = None

        if spelling in _LOOSER_IN_TABLE_ONLY:
            symbol = k
        elif spelling.lower() in ("and", "&&"):
            word_and = k
        elif kind != "_AND":
            word_and = symbol = None
        if word_and is not None and symbol is not None:
            word, sign = operators[word_and], operators[symbol]
            why = f"{'C' if word == '&&' else 'Python'} applies `{sign}` before `{word}`, and logic after it"
            return min(word_and, symbol), k, why
    return None


def _right_operand(chain: _Chain, k: int, text: str) -> str:
    end = chain.operators[k + 1].start_pos if k + 1 < len(chain.operators) else chain.end
    return shorten(text[chain.operators[k].end_pos : end])


def _choice(why: str, choices: list[str], at: Token) -> Fault:
    return Fault(f"{why}; write {' or '.join(f'`{choice}`' for choice in choices)}", at)


def refuse_lookalikes(statements: list[Statement], names: Names, text: str) -> None:
    """Before products are written out. A name that is declared, assigned or quoted is always taken as one."""
    words = names.alone | names.known
    is_upper = all(word.isupper() for word in names.alone - {"x"})
    is_lower = any(map(str.islower, names.alone)) and all(w.islower() for w in names.alone - {"T", "F"} - names.known)
    for statement in statements:
        body = statement.body
        if not body or body[0].type == "ROWS":
            continue
        in_algebra, in_logic = is_algebra(body), not _LOGIC_SIGNS.isdisjoint(body)
        for k, token in enumerate(body):
            if token.type != "NAME" or token[0] == '"':
                continue
            if token[-1] == "}" or not token.isascii():
                _refuse_two_indices(token, words)
            if token.value not in names.known:
                _refuse_letter_as_operator(body, k, is_upper)
            if k + 3 < len(body) and body[k + 1].type == "_LPAR" and body[k + 3].type == "_RPAR":
                _refuse_argument(token, body[k + 2], names, in_algebra)
            if token.value in names.known:
                continue
            if token in ("T", "F") and is_lower and in_logic and all(t.type != "TIME" for t in body[k + 1 : k + 2]):
                constant = "true" if token == "T" else "false"
                raise Fault(f'`{token}` may be a name or a constant; write `{constant}`, or "{token}"', token)
            if not token.isascii() and "\u0304" in unicodedata.normalize("NFD", token):
                word = shorten(token)
                cure = f'write "{word}", or use a prime as in `A\'`'
                raise Fault(f"the bar in `{word}` may be an accent or NOT; {cure}", token)
        if "^" in body:
            _refuse_caret_as_and(body)
        _refuse_named_rows(body, names)
        # The rest of the line is only operands and signs, and ends as an equation does in CUPL.
        if rest := _OR_IN_COMMENT.match(text, statement.end.start_pos or 0):
            raise Fault("`#` starts a comment here, and is OR in CUPL; write `|` for OR", rest.start(1))


def _refuse_two_indices(token: Token, words: set[str]) -> None:
    """LaTeX prints `x_{1}` and `x_1` alike, and here the first is `x1`."""
    twin = f"{token.value[0]}_{token.value[1:]}"
    if twin in words and not token.value.startswith(token[:2]):
        cause = f"`{shorten(token)}` is the name `{shorten(token.value)}`, and `{shorten(twin)}` is another"
        raise Fault(f"{cause}; write every index in the same way", token)


def _refuse_argument(name: Token, inside: Token, names: Names, in_algebra: bool) -> None:
    """No one brackets a lone factor, except in algebra: `x(1)` is an index, and `P(x)` a predicate."""
    if name.value in names.functions:
        return
    word, argument = shorten(name), shorten(inside)
    if inside.type == "NUMBER":
        cure = f"write `{word}[{argument}]` for a bit, or `{word} and {argument}`"
        raise Fault(f"`{word}({argument})` may be an index or a product; {cure}", name)
    if inside.type == "NAME" and len(name) == 1 and not (in_algebra or names.textbook or name.value in names.known):
        cure = f'write "{word}({argument})" for one name, or `{word} and {argument}`'
        cure += f"; {NO_TIME}" * (inside in TIME_LETTERS)
        raise Fault(f"`{word}({argument})` may be a predicate or a product; {cure}", name)


def _refuse_letter_as_operator(body: list[Token], k: int, is_upper: bool) -> None:
    """A keyboard has no ∨ or ×, so `p v q`, `pvq` and `(A + B)x(C + D)` are typed for them."""
    token = body[k]
    follows = k > 0 and body[k - 1].type in ENDS_OPERAND
    is_between = follows and k + 1 < len(body) and body[k + 1].type in STARTS_OPERAND
    if (is_between and token in ("v", "V")) or ("v" in token and OR_AS_V.fullmatch("p" * follows + token)):
        caret = "; and `^` is XOR here, so write `and` if that is meant" if "^" in body else ""
        cure = f"write `or`, or declare a name `{shorten(token)}` with --inputs{caret}"
        raise Fault(f"`{token if len(token) == 1 else 'v'}` is not an operator; {cure}", token)
    if is_between and token == "x" and is_upper:
        raise Fault("`x` is not an operator; write `*`, or declare a name `x` with --inputs", token)
    if token[0] == "_" and follows and body[k - 1].type in ("_PRIME", "_RBRACE"):
        raise Fault(r"an index belongs to its letter; write `x_1'` or `\bar{x_1}`", token)


def _refuse_caret_as_and(body: list[Token]) -> None:
    """A formula of logic with no other AND, and none of the signs of code, has `^` for ∧."""
    if any(token.type == "_AND" or token in ("|", "||", "+") for token in body):
        return
    has_logic_sign = any(token.type in ("_IMPLIES", "_IFF") or token in ("¬", r"\neg", r"\lnot") for token in body)
    has_logic_names = all(re.fullmatch("[p-tA-Z]", token) for token in body if token.type == "NAME")
    if (has_logic_sign and has_logic_names) or any(token in _LOGIC_OR for token in body):
        raise Fault("`^` is XOR in code and AND in logic; write `xor` or `and`", next(t for t in body if t == "^"))


def _refuse_named_rows(body: list[Token], names: Names) -> None:
    """`m1 + m3` is a sum of minterms, and `M0·M2` a product of maxterms."""
    first = body[0]
    if first[0] not in "mM" or first.type != "NAME" or len(body) < 3 or names.is_settled(first):
        return
    shape = r"m_?\d+(\+m_?\d+)+|M_?\d+([·⋅*.]M_?\d+)+"
    if re.fullmatch(shape, "".join(token.value for token in body)):
        rows = shorten(", ".join(re.findall(r"\d+", " ".join(token.value for token in body))))
        cure = (
            f"list the rows under a head, as in `f(a, b, c) = {first[0]}({rows})`, or declare the names with --inputs"
        )
        raise Fault(f"`{shorten(first)}` may be a name or a row; {cure}", first)
