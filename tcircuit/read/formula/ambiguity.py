"""Refuses the mixtures of operators that tools rank differently, and offers the bracketings to choose from."""

from lark import Token

from tcircuit.read.formula.tokens import CLOSERS, OPENERS, OPERATORS
from tcircuit.read.formula.tree import Fault, shorten

_LOOSER_IN_TABLE_ONLY = ("|", "^", "+")  # than `and` and `&&`, which Python and C put below them
_TIGHTER_THAN_PYTHONS_NOT = ("&", "|", "^", "+", "*", "==", "!=")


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
    if len(operators) > 1 and (clash := _clash(operators)):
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


def _clash(operators: list[Token]) -> tuple[int, int, str] | None:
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
