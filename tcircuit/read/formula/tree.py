"""What the parser makes of a program. An offset counts characters from the start of the text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

from lark import Token

from tcircuit.model.numbers import Exact, Numbers

_Weight = TypeVar("_Weight", int, Exact)

NO_TIME = "times are read only in a program with a delay, such as `p(t-1)` or `q(t+1) = ...`"


class Fault(Exception):
    """Bad input, at a token or an offset. `read_formula` turns it into an `InputError` with a line and a caret."""

    def __init__(self, cause: str, at: Token | int | None = None) -> None:
        self.cause, self.offset = cause, at.start_pos if isinstance(at, Token) else at


class Node:
    """A `name`, `constant`, `comparison` or `rows`, or else an operator or function, by its lower-case word.

    `data` is the name, the constant, the weights and threshold, the `Rows`, or the k of `atleast` and its kin.
    `shift` is the time of a name, in steps from now.
    """

    __slots__ = ("data", "kind", "offset", "operands", "shift")

    def __init__(self, kind: str, operands: Sequence[Node] = (), data: Any = None, offset: int | None = None) -> None:
        self.kind, self.operands, self.data, self.offset = kind, operands, data, offset
        self.shift = 0

    def postorder(self) -> list[Node]:
        """This node and all below it, each after its operands."""
        order, stack = [], [self]
        while stack:
            order.append(stack.pop())
            stack.extend(order[-1].operands)
        return order[::-1]


class Comparison(NamedTuple):
    """A unit in brackets: its integers, for 0 and 1, and then its numbers as they were typed."""

    weights: list[int]
    threshold: int
    typed: list[Exact]
    bias: Exact
    strict: bool
    bipolar: bool = False

    def numbers(self, sources: Sequence[str]) -> Numbers:
        weights = by_source(sources, self.typed)
        return Numbers(weights, self.bias, self.strict, frozenset(weights if self.bipolar else ()))


def by_source(sources: Sequence[str], weights: Sequence[_Weight]) -> dict[str, _Weight]:
    """Two names may stand for one source, whose weights then add up."""
    totals: dict[str, _Weight] = {}
    for source, weight in zip(sources, weights, strict=True):
        totals[source] = totals.get(source, 0) + weight
    return totals


class Rows(NamedTuple):
    maxterms: bool
    listed: dict[int, Token]  # by row number, where it stands
    free: dict[int, Token]


class Definition(NamedTuple):
    target: Node | None  # a bare formula has none
    parameters: list[Node] | None
    formula: Node


class Initial(NamedTuple):
    name: Node
    value: int


def name_node(name: Token, time: Token | None = None) -> Node:
    node = Node("name", (), name.value, name.start_pos)
    node.shift = int(time.value) if time else 0
    return node


Declaration = tuple[str, list[Node]]  # `input` or `output`, and its names


def shorten(text: str, most: int = 40) -> str:
    """Text fit to be quoted in a message."""
    text = " ".join(text.split())
    return text if len(text) <= most else f"{text[: most // 2]} ... {text[-most // 4 :]}"
