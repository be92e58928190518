"""A program as it was understood: in words, with every product and bracket written out. It reads back the same."""

from collections.abc import Callable

from tcircuit.read.formula.program import Program
from tcircuit.read.formula.tree import Node, Rows
from tcircuit.units.describe import at_time, inequality, quote

_CHAINS = {"and": " and ", "or": " or ", "xor": " xor ", "implies": " -> "}
_PAIRS = {"nand": " nand ", "nor": " nor ", "xnor": " xnor ", "iff": " <-> "}


def reading_of(program: Program, bipolar: bool) -> list[str]:
    def timed(signal: str) -> str:
        name, shift = program.times.get(signal, (signal, 0))
        return at_time(quote(name), shift) if program.registers else quote(name)

    lines = [f"{word} {_listed(names)}" for word, names in program.declarations]
    ones = (program.times.get(name, (name, 0))[0] for name, _, initial in program.registers if initial)
    lines += [f"init {quote(name)} = 1" for name in dict.fromkeys(ones)]
    for name, (_, parameters, formula) in program.definitions.items():
        head = f"({_listed(parameters)})" if parameters else ""
        body = _rows(formula.data) if formula.kind == "rows" else _spell(formula, bipolar, timed)
        lines.append(f"{timed(name)}{head} = {body}")
    return lines


def _listed(names: list[Node]) -> str:
    return ", ".join(quote(node.data) for node in names)


def _rows(rows: Rows) -> str:
    listed, free = (", ".join(map(str, numbers)) for numbers in (rows.listed, rows.free))
    text = f"M({listed})" if rows.maxterms else f"m({listed})"
    return f"{text} {'*' if rows.maxterms else '+'} d({free})" if free else text


def _infix(node: Node) -> str | None:
    """The sign between a node's operands, unless it is written as a call."""
    if len(node.operands) < 2:
        return None
    return _CHAINS.get(node.kind) or (_PAIRS.get(node.kind) if len(node.operands) == 2 else None)


def _spell(formula: Node, bipolar: bool, timed: Callable[[str], str]) -> str:
    """Pieces are joined once, at the end, so that deep nesting takes linear time."""
    pieces: list[str] = []
    stack: list[Node | str] = [formula]
    while stack:
        node = stack.pop()
        if isinstance(node, str):
            pieces.append(node)
        elif node.kind == "name":
            pieces.append(timed(node.data))
        elif node.kind == "constant":
            pieces.append(str(node.data))
        elif node.kind == "comparison":
            numbers = node.data.numbers([operand.data for operand in node.operands])
            pieces.append(inequality(numbers.for_signals(bipolar), timed))
        else:
            stack.extend(reversed(_parts(node)))
    return "".join(pieces)


def _parts(node: Node) -> list[Node | str]:
    sign = _infix(node)
    parts: list[Node | str] = [] if node.data is None else [", ", str(node.data)]
    for operand in node.operands:
        is_bracketed = (sign or node.kind == "not") and _infix(operand)
        parts += [sign or ", ", *(["(", operand, ")"] if is_bracketed else [operand])]
    if sign:
        return parts[1:]
    return ["not ", *parts[1:]] if node.kind == "not" else [f"{node.kind}(", *parts[1:], ")"]
