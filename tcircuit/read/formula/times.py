"""Finds the times in a program, and makes each one a TIME token after its name, whose value counts steps from now.

`a(t)` is also a product, and `f(t) =` a head. So times are read only in a program that has a delay, a later time before
an `=`, or an `init`, none of which can mean anything else.
"""

import re
from collections.abc import Iterator

from lark import Token

from tcircuit.read import limits
from tcircuit.read.formula.tokens import (
    CLOSERS,
    ENDS_OPERAND,
    FUNCTIONS,
    OPENERS,
    STARTS_OPERAND,
    TIME_LETTERS,
    Names,
    Statement,
    is_init,
    name_of,
)
from tcircuit.read.formula.tree import Fault, shorten


def mark_times(lines: list[list[Token]]) -> str | None:
    """Rewrites the lines. Returns the letter that stands for time, if the program has one."""
    shifted = [found for line in lines for found in _shifted_times(line)]
    if not shifted and not any(map(is_init, lines)):
        return None
    letter: str = shifted[0][1].value if shifted else "t"
    has_subscripts = any(opener.type == "_LBRACE" for opener, _ in shifted)
    for line in lines:
        line[:] = _marked(list(_subscripts_apart(line, letter)) if has_subscripts else line, letter)
    return letter


def _shifted_times(line: list[Token]) -> Iterator[tuple[Token, Token]]:
    """The bracket and the letter of each time that cannot be anything else."""
    for k, token in enumerate(line):
        if k > 2 and token.type == "MINUS" and line[k - 1].value in TIME_LETTERS:
            opener = line[k - 2]
            if opener.type in ("_LPAR", "_LBRACE") or _length(line, k - 2):
                yield opener, line[k - 1]
        elif k > 5 and token.type == "_EQUALS" and _length(line, 1) == 5 and line[2].value in TIME_LETTERS:
            yield line[1], line[2]


def _length(line: list[Token], k: int) -> int:
    """How many tokens from the k-th have the shape of a time, or else 0."""
    if line[k].type not in OPENERS or line[k + 1].type != "NAME" or line[k + 1][0] == '"':
        return 0
    if line[k + 2].type in CLOSERS:
        return 3
    is_shifted = _is_sign(line[k + 2]) and line[k + 3].type == "NUMBER" and line[k + 4].type in CLOSERS
    return 5 * is_shifted


def _is_sign(token: Token) -> bool:
    return token.type == "MINUS" or token == "+"


def _subscripts_apart(line: list[Token], letter: str) -> Iterator[Token]:
    """The lexer takes all of `x_t` and `x_{t}` for a name, and `x_` of `x_{t-1}`. Each gets round brackets instead."""
    for k, token in enumerate(line):
        if token.type != "NAME" or token[0] == '"':
            yield token
            continue
        is_braced = token[-1] == "_" and k + 1 < len(line) and line[k + 1].type == "_LBRACE"
        subscript = re.search(rf"_(\{{{letter}\}}|{letter})" + "|_$" * is_braced, token)
        if not subscript:
            yield token
            continue
        if subscript.end() < len(token):
            cure = "put `and` between the factors of a product, and quotes round a name"
            raise Fault(f"`{shorten(token)}` may be one name or have a time inside; {cure}", token)
        start = token.start_pos or 0
        if subscript.start():
            name = Token("NAME", token[: subscript.start()], start, end_pos=start + subscript.start())
            name.value = name_of(name)
            yield name
        if is_braced:
            line[k + 1].type = "_LPAR"
        else:
            for kind, text in ("_LPAR", "("), ("NAME", letter), ("_RPAR", ")"):
                yield Token(kind, text, start + subscript.start(), end_pos=token.end_pos)


def _marked(line: list[Token], letter: str) -> list[Token]:
    equals = next((k for k, token in enumerate(line) if token.type == "_EQUALS"), -1)
    if equals in (4, 5) and line[1].type == "_LPAR" and line[equals - 2].type == "NUMBER" and line[2].type != "NAME":
        name = shorten(line[0])
        cure = f"write `init {name} = 1`, which holds until the equation of `{name}` takes over"
        raise Fault(f"a step cannot be assigned by its number; {cure}", line[2])
    marked: list[Token] = []
    k = 0
    while k < len(line):
        token, length = line[k], 0
        if token.type in ("_LPAR", "_LSQB") and marked and marked[-1].type in ENDS_OPERAND:
            length, inside, is_call = _length(line, k), line[k + 1], marked[-1].lower() in FUNCTIONS
            is_head = k < equals and (marked[-1].type == "TIME" or inside.value not in TIME_LETTERS)
            if length == 3 and (is_head or (is_call and inside.value != letter)):
                length = 0
            elif not (length or is_call) and token.type == "_LPAR" and inside == letter and _is_sign(line[k + 2]):
                raise Fault(f"a time is `{letter}` and a whole number of steps, as in `p({letter}-2)`", line[k + 3])
        if length:
            marked.insert(_place(marked, token), _time(line[k : k + length], letter))
        else:
            marked.append(token)
        k += length or 1
    return marked


def _time(tokens: list[Token], letter: str) -> Token:
    if tokens[1].value != letter:
        cure = f"write `{letter}` for every time, and `and` for a product"
        raise Fault(f"time is `{letter}` in this program, not `{shorten(tokens[1])}`; {cure}", tokens[1])
    time = Token("TIME", "".join(tokens), tokens[0].start_pos, end_pos=tokens[-1].end_pos)
    time.value = "0"
    if len(tokens) == 5:
        sign, steps = tokens[2:4]
        if not steps.isdigit():
            raise Fault(f"time goes in whole steps, not `{shorten(steps)}`; write one, as in `p({letter}-2)`", steps)
        if len(steps) > limits.DIGITS or int(steps) > limits.DELAY_STEPS:
            raise Fault(f"this delay is past the limit of {limits.DELAY_STEPS:,} steps; count them instead", steps)
        time.value = steps.value if sign == "+" else f"-{steps}"
    return time


def _place(before: list[Token], opener: Token) -> int:
    r"""Just after the name that a time belongs to. Books put it after a NOT too: `Q'(t)` and `\bar{Q}(t)`."""
    place = len(before)
    while place > 1 and before[place - 1].type == "_PRIME":
        place -= 1
    is_barred = [token.type for token in before[max(place - 4, 0) : place]][:2] == ["_OVERLINE", "_LBRACE"]
    if is_barred and re.fullmatch(r".[_\d]*", before[place - 2].value):  # of a product, it could be any factor's
        place -= 1
    if before[place - 1].type != "NAME":
        cure = "give each name its own, or assign the formula to a name and delay that"
        raise Fault(f"a time belongs to one name; {cure}", opener)
    return place


def settle_letters(statements: list[Statement], names: Names, letter: str) -> None:
    """In a program with time, a `v` between operands is the OR of McCulloch and Pitts, and `t` is no input unasked."""
    ors: list[Token] = []
    for statement in statements:
        head, body = statement.head, statement.body
        if not head and len(body) > 2 and body[1].type == "TIME":
            sign = body[3] if body[2] == "." and len(body) > 3 else body[2]
            if sign.type == "_IFF" and int(body[1].value) >= 0:
                cure = "write `=` to define it, or `==` to compare"
                raise Fault(f"`{sign}` may define `{shorten(body[0])}` or compare it; {cure}", sign)
        for k, token in enumerate(body):
            if token.type != "NAME" or names.is_settled(token):
                continue
            before, after = body[k - 1].type if k else "", body[k + 1].type if k + 1 < len(body) else ""
            if token.value == letter and after != "TIME":
                cure = f"put it after a name, as in `p({letter}-1)`, or write `{letter}({letter})` for a signal"
                raise Fault(f"`{letter}` is the time in this program; {cure}", token)
            if before == "TIME" and re.fullmatch(r"v([A-Z]\w*|[a-z]_?\d+)", token.value):
                raise Fault("`v` may be OR or start a name; put a blank after it, or `and` before it", token)
            if token in ("v", "V") and before in ENDS_OPERAND and after in STARTS_OPERAND:
                body[k] = Token("_OR", "∨", token.start_pos, end_pos=token.end_pos)
                ors.append(token)
    if ors and any(token == ors[0] for statement in statements for token in statement.body):
        raise Fault(f"`{ors[0]}` may be OR here, and is a signal elsewhere; write `or` or `and`", ors[0])
