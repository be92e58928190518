"""The parts of the language that hold numbers: comparisons and lists of minterms. All are read exactly."""

from fractions import Fraction
from math import gcd

from lark import Token

from tcircuit.read import limits
from tcircuit.read.formula.tree import Comparison, Fault, Node, Rows, name_node, shorten


def whole_number(token: Token, what: str) -> int:
    if "." in token:
        raise Fault(f"{what} is a whole number, not `{shorten(token)}`", token)
    return _decimal(token, 0)


def _decimal(token: Token, places: int) -> int:
    """The number times 10 ** places."""
    whole, _, fraction = token.partition(".")
    if max(len(whole) + places, len(fraction)) > limits.DIGITS:
        raise Fault(f"this number, scaled to a whole one, is past the limit of {limits.DIGITS:,} digits", token)
    return int(whole + fraction.ljust(places, "0"))


def comparison(children: tuple[list[Token], Token, list[Token]]) -> Node:
    """The unit that `[left sign right]` is. Whole weights stay as typed; others are scaled as little as possible."""
    left, sign, right = children
    if sign[0] in "<≤" or sign.startswith(r"\l"):
        left, right = right, left
    longest = max((token for token in left + right if token.type == "NUMBER"), key=_places, default=None)
    places = _places(longest) if longest else 0
    if longest:
        _decimal(longest, places)  # so that a refusal points at the number that is at fault
    unit = 10**places
    weights: dict[tuple[str, int], int] = {}
    operands, constant = [], 0
    for tokens, side in ((left, 1), (right, -1)):
        direction, weight = side, unit
        for k, token in enumerate(tokens):
            if token.type == "MINUS":
                direction = -direction
            elif token.type == "NAME":
                node = name_node(token, *(time for time in tokens[k + 1 : k + 2] if time.type == "TIME"))
                if (key := (node.data, node.shift)) not in weights:
                    operands.append(node)
                weights[key] = weights.get(key, 0) + direction * weight
                direction, weight = side, unit
            elif token.type == "NUMBER":
                weight = _decimal(token, places)
                if k + 1 == len(tokens) or tokens[k + 1].type != "NAME":
                    constant += direction * weight
                    direction, weight = side, unit
    common = gcd(unit, *weights.values())
    strict = sign in ("<", ">")
    threshold = -constant // common + 1 if strict else -(constant // common)
    bias, *typed = (Fraction(number, unit) if places else number for number in (constant, *weights.values()))
    integers = [weight // common for weight in weights.values()]
    return Node("comparison", operands, Comparison(integers, threshold, typed, bias, strict))


def read_as_bipolar(signals: list[Token], default: bool) -> bool:
    """What the `signals` statements say. They win over the option, so that a file means one thing on every command."""
    for token in signals:
        if ("0" in token) != ("0" in signals[0]):
            raise Fault("all the units of a program read the same signals; keep one `signals` statement", token)
    return "0" not in signals[0] if signals else default


def from_bipolar(formula: Node) -> None:
    """Restates each unit for 0 and 1. With s = 2x - 1, w·s >= t is w·x >= (t + Σw) / 2."""
    for node in formula.postorder():
        if node.kind == "comparison":
            threshold = -(-(node.data.threshold + sum(node.data.weights)) // 2)
            node.data = node.data._replace(threshold=threshold, bipolar=True)


def _places(token: Token) -> int:
    return len(token.partition(".")[2])


def listing(lists: list[list[Token]]) -> Node:
    """Minterms or maxterms, with their don't cares."""
    rows: dict[str, dict[int, Token]] = {}
    for word, *numbers in lists:
        kind = _kind_of(word)
        if kind in rows or {kind, *rows} == {"m", "M"}:
            raise Fault("a function has one list of minterms or maxterms, and one of don't cares; merge them", word)
        rows[kind] = {whole_number(token, "a row"): token for token in numbers}
    free = rows.pop("d", {})
    if not rows:
        raise Fault("don't cares follow minterms or maxterms, as in `m(1, 2) + d(3)`", lists[0][0])
    kind, listed = rows.popitem()
    for row, token in free.items():
        if row in listed:
            raise Fault(f"row {shorten(token)} is both listed and a don't care; keep one of the two", token)
    return Node("rows", (), Rows(kind == "M", listed, free), lists[0][0].start_pos)


def _kind_of(word: Token) -> str:
    """`m`, `M` or `d`."""
    sign, letter = "", word.value
    for spellings, implied in ((("Σ", "∑", r"\sum", r"\Sigma"), "m"), (("Π", "∏", r"\prod", r"\Pi"), "M")):
        for spelling in spellings:
            if word.startswith(spelling):
                sign, letter = implied, word.removeprefix(spelling).strip(" _") or implied
    if sign and letter in ("m", "M") and letter != sign:
        raise Fault(f"`{shorten(word)}` mixes two notations; write `Σm` for minterms or `ΠM` for maxterms", word)
    return "d" if letter[0] in "dD" else str(letter)
