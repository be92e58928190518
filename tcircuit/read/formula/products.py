"""Products without a sign: splits words such as `AB` and `A.B`, and writes in the AND of `A'B` and `a(b + c)`.

The AND that is written in has empty text. Where a word could be one name or a product, the formula is refused.
"""

import re
from collections.abc import Iterator

from lark import Token

from tcircuit.read.formula.tokens import CLOSERS, ENDS_OPERAND, OPENERS, STARTS_OPERAND, Names, Statement
from tcircuit.read.formula.tree import Fault, shorten

_BRACKETS = {"_OVERLINE", *OPENERS}


def spell_out_products(statements: list[Statement], names: Names) -> None:
    """Rewrites each statement's body so that every product has its AND."""
    formulas = [statement for statement in statements if statement.body and statement.body[0].type != "ROWS"]
    for statement in formulas:
        if "." in "".join(statement.body):
            from tcircuit.read.formula.dots import split_at_dots

            statement.body = list(split_at_dots(statement.body, names))
    if any(len(name) > 1 for name in names.alone - names.known):
        _split_runs(formulas, names)
    for statement in statements:
        is_listing = statement.body and statement.body[0].type == "ROWS"
        statement.body = list(_joined_lists(statement.body) if is_listing else _joined(statement.body, names))


def _split_runs(formulas: list[Statement], names: Names) -> None:
    from tcircuit.read.formula.runs import Runs, style_of

    runs, whole = Runs(names, formulas), set()
    for statement in formulas:
        body, statement.body = statement.body, []
        style, in_sum = style_of(body), False
        for k, token in enumerate(body):
            if token.type in ("_LSQB", "_RSQB"):
                in_sum = token.type == "_LSQB"
            elif token.type == "NAME" and not names.is_settled(token):
                after = body[k + 1].type if k + 1 < len(body) else ""
                if in_sum:
                    if body[k - 1].type == "NUMBER":
                        runs.refuse_as_monomial(token)
                elif len(factors := runs.factors(token, style, after)) > 1:
                    names.split.setdefault(token.value, token)
                    statement.body += _product(token, factors)
                    continue
                whole.add(token.value)
            statement.body.append(token)
    for name, token in names.split.items():
        if name in whole:
            cause = f"`{shorten(name)}` reads as a product here, but as one name elsewhere"
            raise Fault(f"{cause}; write the product with `and`, or declare the name", token)


def _product(token: Token, factors: list[str]) -> Iterator[Token]:
    start, stop = token.start_pos or 0, token.end_pos or 0
    for k, factor in enumerate(factors):
        if k:
            yield _silent_and(start)
        end = stop if k == len(factors) - 1 else min(start + len(factor), stop)
        yield Token("NAME", factor, start, end_pos=end)
        start = end


def _refuse_exponent(tokens: list[Token], names: Names) -> None:
    """By the grammar, `1e3` would be 1 times a signal named e3."""
    touching = tokens[:1]
    for token in tokens[1:]:
        if token.start_pos != touching[-1].end_pos:
            break
        touching.append(token)
    if (number := re.match(r"[0-9.]+[eE][-+]?[0-9]+", "".join(touching))) and not names.is_settled(tokens[1]):
        cure = f"write it out, or write `{shorten(tokens[0])}*{shorten(tokens[1])}` for a product"
        raise Fault(f"`{shorten(number[0])}` looks like a number with an exponent; {cure}", tokens[0])


def _joined(body: list[Token], names: Names) -> Iterator[Token]:
    in_sum = False
    for k, token in enumerate(body):
        if k and not in_sum and token.type in STARTS_OPERAND and body[k - 1].type in ENDS_OPERAND:
            _check_adjacent(body[k - 1], token, names)
            yield _silent_and(token.start_pos)
        if token.type in ("_LSQB", "_RSQB"):
            in_sum = token.type == "_LSQB"
        elif token.type == "NUMBER" and in_sum:
            _refuse_exponent(body[k : k + 4], names)
        yield token


def _joined_lists(body: list[Token]) -> Iterator[Token]:
    """Maxterms and their don't cares are a product: `M(0, 1) D(3)`."""
    for k, token in enumerate(body):
        if k and token.type == "ROWS" and body[k - 1].type == "_RPAR":
            yield _silent_and(token.start_pos)
        yield token


def _check_adjacent(left: Token, right: Token, names: Names) -> None:
    if left.type in ("_PRIME", "TIME") or left.type in CLOSERS:
        return
    if right.type in _BRACKETS:
        if left.type == "NAME" and left.value in names.functions and right.type == "_LPAR":
            raise Fault(f"`{shorten(left)}` is a signal and takes no operands; write it without the bracket", left)
        if left.type == "NAME" and not names.is_settled(left):
            from tcircuit.read.formula.runs import refuse_as_factor

            refuse_as_factor(left)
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


def _silent_and(offset: int | None) -> Token:
    return Token("_AND", "", offset, end_pos=offset)
