"""The formula language: text to a circuit that mirrors its gates, or to the network that it spells out.

The stages are `tokens` (statements and their keywords), `times` (such as `(t-1)`), `products` (AND without a sign),
`syntax` (the Lark grammar), `ambiguity` (what conventions disagree on), `program` (ports and order), `delays`
(registers) and `building`. None recurses.
"""

import re
from collections.abc import Sequence

from tcircuit import progress
from tcircuit.errors import InputError
from tcircuit.model.circuit import Circuit
from tcircuit.model.network import Network
from tcircuit.read import limits
from tcircuit.read.formula.ambiguity import refuse_ambiguity, refuse_lookalikes
from tcircuit.read.formula.building import build
from tcircuit.read.formula.numbers import from_bipolar, read_as_bipolar
from tcircuit.read.formula.products import spell_out_products
from tcircuit.read.formula.program import link
from tcircuit.read.formula.syntax import lex, parse
from tcircuit.read.formula.times import mark_times, settle_letters
from tcircuit.read.formula.tokens import Names, lines_of, statements_of
from tcircuit.read.formula.tree import Fault


def read_formula(
    text: str,
    *,
    file: str | None = None,
    inputs: Sequence[str] | None = None,
    textbook: bool = False,
    bipolar: bool = False,
) -> Circuit | Network:
    """A program of only units in brackets and aliases gives a `Network`, and any other a `Circuit`.

    `inputs` declares the inputs and their order. `textbook` reads every run of letters as a product. With `bipolar`,
    units read -1 and +1 unless the text has a `signals` statement, and the reading is spelled in those signals.
    """
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    try:
        # Counted apart from the lexer, which would take many times as long to get to the limit.
        if (
            len(text) > limits.FORMULA_TOKENS
            and re.subn(r"\w+|[^\w ]", "", text, count=limits.FORMULA_TOKENS + 1)[1] > limits.FORMULA_TOKENS
        ):
            raise Fault(
                f"the text is past the limit of {limits.FORMULA_TOKENS:,} words and signs; give a netlist instead"
            )
        lines = lines_of(lex(text))
        letter = mark_times(lines)
        statements = statements_of(lines)
        lines.clear()
        names = Names(statements, inputs, textbook)
        if letter:
            settle_letters(statements, names, letter)
        refuse_lookalikes(statements, names, text)
        spell_out_products(statements, names)
        declarations, definitions, initials, signals = parse(statements)
        for statement in statements:
            refuse_ambiguity(statement.body, text)
        statements.clear()  # the tokens outweigh everything else
        if read_as_bipolar(signals, bipolar):
            for definition in definitions:
                from_bipolar(definition.formula)
        result = build(link(declarations, definitions, initials, inputs), bipolar)
        if bipolar and not signals and file and isinstance(result, Network) and result.units and len(declarations) == 2:
            cure = "if tcircuit 0.1.0 wrote it, add the line `signals 0, 1`"  # its files declare both kinds of port
            progress.announce(f"note: {file} does not state its signals, so its units read -1 and +1; {cure}")
        return result
    except Fault as fault:
        error = _located(fault, text, file)
    raise error  # from here it has no context, which holds the parser: Dask would pickle that too, and fail


def _located(fault: Fault, text: str, file: str | None) -> InputError:
    cause = _printable(fault.cause)
    if fault.offset is None:
        return InputError(cause, file)
    start = text.rfind("\n", 0, fault.offset) + 1
    line = _printable(text[start : fault.offset + 100].partition("\n")[0])
    return InputError(cause, file, text.count("\n", 0, start) + 1, fault.offset - start + 1, line)


def _printable(text: str) -> str:
    """What is quoted from a file must not steer the terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in text)
