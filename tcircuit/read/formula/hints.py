"""The cause and the cure for text that the grammar rejects. Loaded only then."""

import re
import unicodedata

from lark import Token

from tcircuit.read import limits
from tcircuit.read.formula.tokens import CLOSERS, OPENERS, OPERATORS, TIME_LETTERS, Statement
from tcircuit.read.formula.tree import NO_TIME, Fault, shorten

_NOT = "write NOT as `not a`, `~a` or `a'`"
_CURES = {
    "“”„": 'names go in straight quotes, as in "u::v"',
    "`´‘": "a prime is written `'`",
    "/": f"{_NOT}, AND as `and`, OR as `or`, and start a comment with `#`",
    "%": "a comment starts with `#`",
    "$": "leave out LaTeX's dollar signs, and put a name that holds one in double quotes",
    "?": "write a choice as `ite(s, a, b)`",
    ":": "define a name with `=`, write a choice as `ite(s, a, b)`, and put a name with a colon in double quotes",
    "\u0305‾¯": rf"{_NOT}, or as `\overline{{a}}`",
    "∩∪": "write `and` for an intersection and `or` for a union",
    "⊃": "write an implication as `->`",
    "←⇐": "turn the implication round and write `->`",
    "\0": "save the text as UTF-8",
}
_COMPARISON = "`[a + b - 2h >= 1]`"


def stray_character(text: str, offset: int) -> Fault:
    character = text[offset]
    if character == '"':
        if len(text[offset : offset + limits.NAME_LENGTH + 1].partition("\n")[0]) > limits.NAME_LENGTH:
            return Fault(f"this quote is not closed within the limit of {limits.NAME_LENGTH:,} characters", offset)
        return Fault("this quote is never closed; add `\"`, or write a double prime as `''`", offset)
    if command := re.match(r"\\[a-zA-Z]+", text[offset : offset + 40]):
        known = r"\neg \overline \land \cdot \oplus \lor \to \leftrightarrow"
        return Fault(f"`{command[0]}` is not a LaTeX command that is read; those include `{known}`", offset)
    cure = next((cure for characters, cure in _CURES.items() if character in characters), None)
    if character == "\\":
        cure = "write AND as `and` and OR as `or`; a line that ends in an operator goes on without it"
    is_visible = character.isprintable() and not unicodedata.combining(character)
    shown = f"`{character}`" if is_visible else f"U+{ord(character):04X} {unicodedata.name(character, '')}".strip()
    cure = cure or "remove it, or put the name that holds it in double quotes"
    return Fault(f"{shown} has no meaning in a formula; {cure}", offset)


def stray_token(statement: Statement, token: Token) -> Fault:
    tokens = [*statement.head, *statement.body, statement.end]
    k = next(k for k, other in enumerate(tokens) if other is token)
    opened: list[int] = []
    for place, other in enumerate(tokens[:k]):
        if other.type in OPENERS:
            opened.append(place)
        elif other.type in CLOSERS:
            opened.pop()
    if tokens[0].type == "SIGNALS":
        cause = f"`{tokens[0]}` is a statement of its own; put `;` or a new line after it"
    elif tokens[0].type == "_INIT":
        cause = "initial values are written `init a = 1, b = 0`, with no time; each holds until an equation takes over"
    elif token.type == "_LPAR" and tokens[k + 1] in TIME_LETTERS and opened and tokens[opened[-1]].type == "_LSQB":
        cause = f"a comparison has no round brackets, and {NO_TIME}"
    elif token.type == "MINUS" and k > 2 and tokens[k - 2].type == "_LPAR" and tokens[k + 1].type == "NUMBER":
        cause = f"`{token}` is read only inside square brackets, and in a delay such as `p(t-1)` or `p(n-1)`"
    elif k < len(statement.head) or tokens[0].type == "PORTS":
        cause = _in_names(token)
    elif token.type == "ROWS" or (statement.body and statement.body[0].type == "ROWS"):
        cause = "minterms stand alone and list each row, as in `f(a, b, c) = m(1, 2, 7) + d(3)`"
    elif opened and tokens[opened[-1]].type == "_LSQB":
        cause = _in_comparison(token, tokens[opened[-1] : k])
    elif token.type == "_COMMA" and tokens[k - 1].type not in (*OPERATORS, *OPENERS, "_COMMA", "_NOT") and k:
        cause = _comma(tokens[: opened[-1]] if opened else None)
    else:
        cause = _in_formula(tokens[k - 1] if k else None, token, tokens[k + 1] if token.type != "_END" else token)
    return Fault(cause, token)


def _in_names(token: Token) -> str:
    if token.type == "NAME":
        return f"a comma is missing before `{shorten(token)}`"
    if token.isalnum():
        return f'`{shorten(token)}` is not a name; to use it as one, write "{shorten(token)}"'
    return "a list of names is needed here, as in `input a, b` or `f(a, b) = ...`; end it with `;` or a new line"


def _in_comparison(token: Token, before: list[Token]) -> str:
    has_sign = any(other.type == "SIGN" for other in before)
    if token.type in ("_RSQB", "_COMMA") and not has_sign:
        return f"square brackets hold a comparison, as in {_COMPARISON}, or an index, as in `x[3]`; group with `( )`"
    if token.type in ("_NOT", "_PRIME", "_OVERLINE"):
        return "a comparison has no NOT; for `not a` write `1 - a`, or `-a` where signals are -1 and +1"
    if token.type == "SIGN" and has_sign:
        return "a comparison has one sign; join two comparisons with `and`"
    if token in ("=", "==", "!=", "~=", "=>"):
        return f"a comparison's sign is `>`, `>=`, `<` or `<=`, not `{token}`"
    return f"`{shorten(token)}` does not fit here; a comparison adds names, each after its weight, as in {_COMPARISON}"


def _comma(before: list[Token] | None) -> str:
    if before is None:
        return "a comma separates only the operands of a function; separate statements with `;`"
    if len(before) > 1 and before[-1] == "" and before[-2].type == "NAME":
        if before[-2] in ("m", "M", "d", "D", "dc", "DC"):
            return "minterms stand alone, as in `f(a, b, c) = m(1, 2, 7) + d(3)`"
        return (
            f"`{shorten(before[-2])}` is not a function; define one as in `f(a, b) = a xor b`, and then use it as `f`"
        )
    if before and before[-1].type == "_NOT":
        return "`not` takes one operand; for several write `nor(a, b)` or `nand(a, b)`"
    return "a comma separates only the operands of a function; put its name before the bracket, as in `xor(a, b, c)`"


def _in_formula(before: Token | None, token: Token, after: Token) -> str:
    pair = token + after if token.end_pos == after.start_pos else ""
    if pair == ">>":
        return "`>>` binds tighter than AND in SymPy, and an implication looser; write `->`, with brackets if needed"
    if token.type == "SIGN":
        return f"`{token}` is read only inside square brackets, as in {_COMPARISON}; an implication is written `->`"
    if token.type == "MINUS":
        return f"`{token}` is read only inside square brackets, as in {_COMPARISON}; {_NOT}, and implication as `->`"
    if token.type == "SIGNALS":
        return f"`{token}` is a statement of its own; put `;` or a new line before it"
    if token.type == "_EQUALS":
        return "a statement has one `=`; for equality write `==`, and separate statements with `;` or a new line"
    if token.type == "_PRIME":
        return "a prime follows its operand, as in `a'`; put a name in double quotes, and a formula in none"
    if before is None:
        return f"an operand is missing before `{shorten(token)}`; add one, or remove `{shorten(token)}`"
    if before.type == "_OVERLINE":
        return f"`{before}` needs braces, as in `{before}{{a}}`"
    if token.type in OPERATORS and token.isalpha():
        cure = f'add one; `{token}` is an operator, so a name spelled that way is written "{token}"'
        return f"an operand is missing between `{shorten(before)}` and `{token}`; {cure}"
    return f"an operand is missing after `{shorten(before)}`; add one, or remove `{shorten(before)}`"
