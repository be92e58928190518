"""The Lark grammar at work: text to tokens, and tokens to `Node`s. Trees are built as the LALR parser reduces."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

from lark import Lark, Token, UnexpectedCharacters, UnexpectedToken

from tcircuit import progress
from tcircuit.read.formula.cache import cache_file
from tcircuit.read.formula.numbers import comparison, listing, whole_number
from tcircuit.read.formula.tokens import Statement
from tcircuit.read.formula.tree import Declaration, Definition, Fault, Initial, Node, name_node, shorten

_UNRANKED = {
    **dict.fromkeys(("nand", "⊼", "↑", r"\uparrow", r"\barwedge"), "nand"),
    **dict.fromkeys(("nor", "⊽", "↓", r"\downarrow"), "nor"),
    **dict.fromkeys(("xnor", "==", "===", "~^", "⊙", r"\odot"), "xnor"),
    **dict.fromkeys(("!=", "!==", "~=", "/=", "<>", "≠", "≢", "↮"), "xor"),
    **dict.fromkeys((r"\ne", r"\neq", r"\not\equiv", r"\nleftrightarrow"), "xor"),
}
_SYNONYMS = {"equivalent": "equal", "majority": "maj", "if": "ite"}
_SHAPES = {"implies": "implies(a, b)", "iff": "iff(a, b)", "ite": "ite(s, a, b)"}


def lex(text: str) -> Iterator[Token]:
    try:
        tokens = _lark().parse_interactive(text).lexer_thread.lex(None)  # type: ignore[no-untyped-call]
        yield from _reported(tokens, "reading", len(text))
    except UnexpectedCharacters as error:
        from tcircuit.read.formula.hints import stray_character

        raise stray_character(text, error.pos_in_stream or 0) from None


def parse(statements: list[Statement]) -> tuple[list[Declaration], list[Definition], list[Initial], list[Token]]:
    """The declarations of ports, the definitions, the initial values, and what is said of the signals of units."""
    feed = _lark().parse_interactive("").parser_state.feed_token
    tokens = chain.from_iterable(chain(s.head, s.body, [s.end]) for s in statements)
    try:
        for token in _reported(tokens, "parsing", statements[-1].end.start_pos or 0 if statements else 0):
            feed(token)
    except UnexpectedToken as error:
        from tcircuit.read.formula.hints import stray_token

        statement = next(s for s in statements if (s.end.start_pos or 0) >= (error.token.start_pos or 0))
        raise stray_token(statement, error.token) from None
    parsed = feed(Token("$END", ""), is_end=True)

    def of_type(kind: type) -> list[Any]:
        return [statement for statement in parsed if type(statement) is kind]

    return of_type(tuple), of_type(Definition), list(chain.from_iterable(of_type(list))), of_type(Token)


def _reported(tokens: Iterator[Token], stage: str, length: int) -> Iterator[Token]:
    for count, token in enumerate(tokens, 1):
        if not count % 8192:
            progress.advance(stage, token.start_pos or 0, length)
        yield token


@cache
def _lark() -> Lark:
    folder = Path(__file__).parents[2] / "grammars"  # importlib.resources is slow to import
    if not folder.is_dir():  # in a checkout, installed or not, the grammars are beside the package
        folder = Path(__file__).parents[3] / "grammars"
    grammar = folder.joinpath("formula.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", lexer="basic", transformer=_Builder(), cache=cache_file(folder) or False)


def _operator(kind: str) -> Callable[[list[Node]], Node]:
    return lambda operands: Node(kind, operands)


class _Builder:
    """Lark calls the attribute named after each rule with that rule's children."""

    def __init__(self) -> None:
        vars(self).update({kind: _operator(kind) for kind in ("not", "and", "xor", "or", "implies", "iff")})
        self.start = self.sum = self.rows = self.initials = list
        self.comparison, self.listing = comparison, listing

    def declaration(self, children: list[Any]) -> Declaration:
        return children[0].lower().removesuffix("s"), children[1]

    def definition(self, children: list[Any]) -> Definition:
        target, time, parameters, formula = children
        return Definition(target and name_node(target, time), parameters, formula)

    def initial(self, tokens: list[Token]) -> Initial:
        name, value = tokens
        if value.type == "NUMBER" and value not in ("0", "1"):
            raise Fault(f"an initial value is 0 or 1, not `{shorten(value)}`; give one for each bit", value)
        return Initial(name_node(name), self.truth([value]).data)

    def names(self, tokens: list[Token]) -> list[Node]:
        return [name_node(token) for token in tokens]

    def name(self, tokens: list[Token]) -> Node:
        return name_node(*tokens)

    def number(self, tokens: list[Token]) -> Node:
        return Node("number", (), tokens[0], tokens[0].start_pos)

    def truth(self, tokens: list[Token]) -> Node:
        return Node("constant", (), int(tokens[0].lower().endswith(("true", "⊤", r"\top", "1"))))

    def formula(self, children: list[Any]) -> Node:
        """More than two operands are refused once parsing is done."""
        return Node(_UNRANKED[children[1].lower()], children[::2])

    def call(self, children: list[Any]) -> Node:
        word, *operands = children
        kind = _SYNONYMS.get(word.lower(), word.lower())
        if kind in ("atleast", "atmost", "exactly"):
            if not operands or operands[0].kind != "number":
                raise Fault(f"`{word}` takes a count first, as in `{kind}(2, a, b, c)`", word)
            return Node(kind, operands[1:], whole_number(operands[0].data, "a count"))
        if kind in _SHAPES and len(operands) != (count := _SHAPES[kind].count(",") + 1):
            raise Fault(f"`{word}` takes {count} operands, as in `{_SHAPES[kind]}`, not {len(operands)}", word)
        if kind == "equal" and len(operands) < 2:
            raise Fault(f"`{word}` takes two or more operands, as in `equal(a, b, c)`", word)
        return Node(kind, operands)
