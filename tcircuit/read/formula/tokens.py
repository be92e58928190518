"""Splits the lexer's tokens into statements, and settles the words whose meaning depends on where they stand.

A token's text stays as it was typed; the `value` of a name becomes the name that it spells.
"""

import json
import re
import unicodedata
from collections.abc import Iterable, Sequence

from lark import Token

from tcircuit.read import limits
from tcircuit.read.formula.tree import Fault, shorten

FUNCTIONS = {
    *("and", "or", "xor", "nand", "nor", "xnor", "implies", "iff"),
    *("maj", "ite", "equivalent", "equal", "atleast", "atmost", "exactly", "majority", "if"),
}

TIME_LETTERS = ("t", "n", "k", "T")

OPERATORS = {"_AND", "_XOR", "_OR", "_IMPLIES", "_IFF", "UNRANKED"}
OPENERS = {"_LPAR": ")", "_LBRACE": "}", "_LSQB": "]"}
CLOSERS = {"_RPAR", "_RBRACE", "_RSQB"}
ENDS_OPERAND = {"NAME", "TIME", "NUMBER", "TRUTH", "_PRIME", *CLOSERS}
STARTS_OPERAND = {"NAME", "NUMBER", "TRUTH", "_NOT", "_OVERLINE", "FUNCTION", *OPENERS}
_CONTINUES_LINE = {"_COMMA", "_EQUALS", *OPERATORS}


class Statement:
    """`head` is a whole declaration or `init`, or all up to the `=`. `body` is the formula."""

    __slots__ = ("body", "end", "head")

    def __init__(self, head: list[Token], body: list[Token], end: Token) -> None:
        self.head, self.body, self.end = head, body, end


class Names:
    """What the whole program says about each word."""

    def __init__(self, statements: list[Statement], inputs: Sequence[str] | None, textbook: bool) -> None:
        self.textbook, self.has_inputs = textbook, inputs is not None
        self.known = set(inputs or ())  # declared or assigned
        self.functions: set[str] = set()  # assigned under a head, such as f(a, b)
        self.alone: set[str] = set()  # every word of a formula
        self.split: dict[str, Token] = {}  # the words that were read as products, and where
        for statement in statements:
            head = statement.head
            self.known.update(token.value for token in head if token.type in ("NAME", "TARGET"))
            self.alone.update(token.value for token in statement.body if token.type == "NAME")
            if head and head[0].type == "PORTS":
                self.has_inputs |= head[0].lower().startswith("input")
            elif len(head) > 3 and head[0].type == "TARGET":
                self.functions.add(head[0].value)

    def is_settled(self, token: Token) -> bool:
        return token.value in self.known or token[0] == '"'

    def is_used(self, name: str) -> bool:
        return name in self.alone or name in self.known


def is_algebra(body: list[Token]) -> bool:
    """Whether a formula is in the notation of books on logic design, where a product needs no sign."""
    return any(token.type in ("_PRIME", "_OVERLINE") or (token.type == "_OR" and token == "+") for token in body)


def is_code(body: list[Token]) -> bool:
    """Whether a formula has only the operators of programming languages, where a word is a name."""
    signs = (token for token in body if token.type in OPERATORS or token.type == "_NOT")
    return not is_algebra(body) and all(sign.isascii() and sign[0] not in "*.\\" for sign in signs)


def lines_of(tokens: Iterable[Token]) -> list[list[Token]]:
    """The tokens of each statement. A line goes on inside brackets, and after an operator, a comma or `=`."""
    lines: list[list[Token]] = []
    current: list[Token] = []
    brackets: list[Token] = []
    names: dict[str, str] = {}
    for token in tokens:
        kind = token.type
        if kind == "NAME":
            spelling = token.value
            token.value = names.get(spelling) or names.setdefault(spelling, name_of(token))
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
            lines.append(current)
            current = []
            continue
        current.append(token)
    if brackets:
        raise Fault(f"this `{brackets[-1]}` is never closed; add `{OPENERS[brackets[-1].type]}`", brackets[-1])
    return [*lines, current] if current else lines


def statements_of(lines: list[list[Token]]) -> list[Statement]:
    return [_statement(line, k > 0) for k, line in enumerate(lines)]


def is_init(line: list[Token]) -> bool:
    """Elsewhere `init` is a name like any other."""
    return len(line) > 2 and line[0].lower() in ("init", "initial") and line[1].type in ("NAME", "ROWS") and "=" in line


def name_of(token: Token) -> str:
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
    first = tokens[0]
    end = Token("_END", "", max(token.end_pos or 0 for token in tokens[-2:]))  # a time may have moved before a NOT
    is_port = first.type == "NAME" and first.lower() in ("input", "inputs", "output", "outputs")
    if is_port and len(tokens) > 1 and _is_declared(tokens[1:3]):
        first.type = "PORTS"
        return Statement(tokens, [], end)
    if is_init(tokens):
        first.type = "_INIT"
    if first.type in ("SIGNALS", "_INIT"):
        return Statement(tokens, [], end)
    _refuse_other_statements(tokens)
    equals = next((k for k, token in enumerate(tokens) if token.type == "_EQUALS"), -1)
    head, body = tokens[: equals + 1], tokens[equals + 1 :]
    if head:
        _mark_target(head)
    elif follows and first.type in OPERATORS and not any(token.type == "_COMMA" for token in body):
        raise Fault(f"a line cannot start with `{first}`; to go on with the line above, end that one with it", first)
    _mark_square_calls(body)
    _mark_words(body)
    return Statement(head, body, end)


def _refuse_other_statements(tokens: list[Token]) -> None:
    """A line of VHDL or Verilog is not read, since `&`, `+` and the case of names mean other things there."""
    if len(tokens) < 2 or tokens[0].type != "NAME":
        return
    first, second = tokens[:2]
    if first.lower() == "signals" and second.type in ("NUMBER", "MINUS"):
        raise Fault("units read 0 and 1, or -1 and +1; write `signals 0, 1` or `signals -1, +1`", second)
    if first == "assign" and second.type == "NAME" and "=" in tokens:
        raise Fault("`assign` is Verilog; leave it out, or give the whole module as a .v file", first)
    is_indexed = [token.type for token in tokens[1:4]] == ["_LPAR", "NUMBER", "_RPAR"]
    for sign in tokens[4:5] if is_indexed else tokens[2:3] if second.type == "TIME" else [second]:
        if sign == "<=":
            name = shorten(f"{first}[{tokens[2]}]" if is_indexed else first)
            cure = f"write `{name} =` to assign, `->` for an implication, and a comparison in square brackets"
            raise Fault(f"`<=` may assign, as in VHDL, or compare; {cure}", sign)


def _is_declared(after: list[Token]) -> bool:
    """Whether what follows `input` is a list of names, well formed or not, rather than the rest of a formula."""
    return after[0].type in ("NAME", "NUMBER", "TRUTH") or (after[0].isalpha() and after[-1].type == "_COMMA")


def _mark_target(head: list[Token]) -> None:
    first, rest = head[0], [token.type for token in head[1:] if token.type != "TIME"]
    is_named = len(rest) == 1 or (len(rest) > 1 and rest[0] == "_LPAR" and rest[-2] == "_RPAR")
    if is_named and first.type == "NAME":
        first.type = "TARGET"
    elif is_named and first.isalnum():
        raise Fault(f'`{shorten(first)}` is not a name; to use it as one, write "{shorten(first)}"', first)
    else:
        cause = "only a name, or a head such as `f(a, b)`, can stand before `=`"
        raise Fault(f"{cause}; for equality write `==`, or give the two sides to `verify`", head[-1])


def _mark_square_calls(body: list[Token]) -> None:
    """Wolfram's `And[p, q]` becomes `And(p, q)`. Brackets that hold a sign, as in `not [a + b >= 1]`, are a unit."""
    opened: list[Token | None] = []  # for each open square bracket, itself if it may be a call's
    for k, token in enumerate(body):
        if token.type == "_LSQB":
            word = body[k - 1] if k else token
            is_infix = word.type in OPERATORS and k > 1 and body[k - 2].type in ENDS_OPERAND
            opened.append(token if (word.lower() in FUNCTIONS or word.lower() == "not") and not is_infix else None)
        elif token.type == "SIGN" and opened:
            opened[-1] = None
        elif token.type == "_RSQB" and opened and (opener := opened.pop()):
            opener.type, token.type = "_LPAR", "_RPAR"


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
            if not is_listing and token.value in ("m", "M", "d", "D", "dc", "DC"):  # no letter is reserved
                token.type = "NAME"
        elif kind == "NAME" or (kind in OPERATORS and before not in ENDS_OPERAND):
            is_call = k + 1 < len(body) and body[k + 1].type == "_LPAR" and token.lower() in FUNCTIONS
            token.type = "FUNCTION" if is_call else kind
        before = token.type
