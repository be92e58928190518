"""Splits the lexer's tokens into statements, and settles the words whose meaning depends on where they stand.

A token's text stays as it was typed; the `value` of a name becomes the name that it spells.
"""

import json
import re
import unicodedata
from collections.abc import Iterable

from lark import Token

from tcircuit.read import limits
from tcircuit.read.formula.tree import Fault, shorten

FUNCTIONS = {
    *("and", "or", "xor", "nand", "nor", "xnor", "implies", "iff"),
    *("maj", "ite", "equivalent", "equal", "atleast", "atmost", "exactly"),
}

OPERATORS = {"_AND", "_XOR", "_OR", "_IMPLIES", "_IFF", "UNRANKED"}
OPENERS = {"_LPAR": ")", "_LBRACE": "}", "_LSQB": "]"}
CLOSERS = {"_RPAR", "_RBRACE", "_RSQB"}
ENDS_OPERAND = {"NAME", "NUMBER", "TRUTH", "_PRIME", *CLOSERS}
STARTS_OPERAND = {"NAME", "NUMBER", "TRUTH", "_NOT", "_OVERLINE", "FUNCTION", *OPENERS}
_CONTINUES_LINE = {"_COMMA", "_EQUALS", *OPERATORS}


class Statement:
    """`head` is a whole declaration, or all up to the `=`. `body` is the formula."""

    __slots__ = ("body", "end", "head")

    def __init__(self, head: list[Token], body: list[Token], end: Token) -> None:
        self.head, self.body, self.end = head, body, end


def statements_of(tokens: Iterable[Token]) -> list[Statement]:
    """A line goes on inside brackets, and after an operator, a comma or `=`."""
    statements: list[Statement] = []
    current: list[Token] = []
    brackets: list[Token] = []
    names: dict[str, str] = {}
    for token in tokens:
        kind = token.type
        if kind == "NAME":
            spelling = token.value
            token.value = names.get(spelling) or names.setdefault(spelling, _name(token))
        elif kind in OPENERS:
            brackets.append(token)
        elif kind in CLOSERS:
            if not brackets:
                raise Fault(f"this `{token}` closes no bracket; remove it, or add the one that opens", token)
            if token.value != (closer := OPENERS[brackets.pop().type]):
                raise Fault(f"`{closer}` is needed to close the open bracket, not `{token}`", token)
        elif kind == "_END":
            if not current or (token.value == "\n" and (brackets or current[-1].type in _CONTINUES_LINE)):
                continue
            if brackets:
                break
            statements.append(_statement(current, bool(statements)))
            current = []
            continue
        current.append(token)
    if brackets:
        raise Fault(f"this `{brackets[-1]}` is never closed; add `{OPENERS[brackets[-1].type]}`", brackets[-1])
    if current:
        statements.append(_statement(current, bool(statements)))
    return statements


def _name(token: Token) -> str:
    if len(token) > limits.NAME_LENGTH:
        raise Fault(f"this name is past the limit of {limits.NAME_LENGTH:,} characters", token)
    if token[0] != '"':
        if re.search("[¹²³⁰⁴-⁹]", token):
            raise Fault(f"`{shorten(token)}` has a superscript; write an index as in `x2`, or quote the name", token)
        return unicodedata.normalize("NFKC", re.sub(r"_\{(\w+)\}", r"\1", token))
    try:
        name: str = json.loads(token, strict=False)
        name.encode()  # half a surrogate pair is no character
    except ValueError:
        raise Fault(r"this name has an escape that JSON does not allow; a backslash is written `\\`", token) from None
    if not name:
        raise Fault("a name cannot be empty; put it between the quotes", token)
    return name


def _statement(tokens: list[Token], follows: bool) -> Statement:
    first, last = tokens[0], tokens[-1]
    end = Token("_END", "", last.end_pos)
    is_port = first.type == "NAME" and first.lower() in ("input", "inputs", "output", "outputs")
    if is_port and len(tokens) > 1 and _is_declared(tokens[1:3]):
        first.type = "PORTS"
        return Statement(tokens, [], end)
    equals = next((k for k, token in enumerate(tokens) if token.type == "_EQUALS"), -1)
    head, body = tokens[: equals + 1], tokens[equals + 1 :]
    if head:
        _mark_target(head)
    elif follows and first.type in OPERATORS and not any(token.type == "_COMMA" for token in body):
        raise Fault(f"a line cannot start with `{first}`; to go on with the line above, end that one with it", first)
    _mark_words(body)
    return Statement(head, body, end)


def _is_declared(after: list[Token]) -> bool:
    """Whether what follows `input` is a list of names, well formed or not, rather than the rest of a formula."""
    return after[0].type in ("NAME", "NUMBER", "TRUTH") or (after[0].isalpha() and after[-1].type == "_COMMA")


def _mark_target(head: list[Token]) -> None:
    first = head[0]
    is_named = len(head) == 2 or (len(head) > 2 and head[1].type == "_LPAR" and head[-2].type == "_RPAR")
    if is_named and first.type == "NAME":
        first.type = "TARGET"
    elif is_named and first.isalnum():
        raise Fault(f'`{shorten(first)}` is not a name; to use it as one, write "{shorten(first)}"', first)
    else:
        cause = "only a name, or a head such as `f(a, b)`, can stand before `=`"
        raise Fault(f"{cause}; for equality write `==`, or give the two sides to `verify`", head[-1])


def _mark_words(body: list[Token]) -> None:
    is_listing = bool(body) and body[0].type == "ROWS"
    in_sum, before = False, ""
    for k, token in enumerate(body):
        kind = token.type
        if kind == "_LSQB" or kind == "_RSQB":
            in_sum = kind == "_LSQB"
        elif in_sum:
            if kind == "_OR" and token.value == "+":
                token.type = "PLUS"
            elif kind == "_AND" and token.value in ("*", "·", "⋅", "∙", "•", "×", r"\cdot", r"\times"):
                token.type = "_TIMES"
        elif kind == "ROWS":
            if not is_listing and token.value in ("m", "M", "d", "D"):  # no letter is reserved
                token.type = "NAME"
        elif kind == "NAME" or (kind in OPERATORS and before not in ENDS_OPERAND):
            is_call = k + 1 < len(body) and body[k + 1].type == "_LPAR" and token.lower() in FUNCTIONS
            token.type = "FUNCTION" if is_call else kind
        before = token.type
