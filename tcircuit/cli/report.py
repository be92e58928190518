"""A network as a course would print it: its units, its truth table and its size."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path

import numpy as np

from tcircuit.cli.console import columns, count, printable, say, shorten, width
from tcircuit.model.circuit import Circuit
from tcircuit.model.evaluation import all_rows
from tcircuit.model.network import Network, Unit
from tcircuit.model.state import Timing
from tcircuit.model.tabulation import hidden_names, output_names, spell, values_on
from tcircuit.units.describe import formula_of, numbers_of, quote
from tcircuit.units.witness import Witness

MOST_UNITS = 40  # listed without --full
_MOST_STATEMENTS = 20
_MOST_WIRES = 12  # of one unit
_BLOCK_CELLS = 1 << 22


def say_reading(source: Circuit | Network, full: bool = False) -> None:
    """Print a formula as it was understood, so that a misreading shows."""
    reading = source.reading if isinstance(source, Circuit) else ()
    shown = reading if full else [shorten(statement, 400) for statement in reading[:_MOST_STATEMENTS]]
    if rest := len(reading) - len(shown):
        say(*shown, f"... and {count(rest, 'more statement')}", "")
    elif shown:
        say(*shown, "")


def say_written(paths: Sequence[Path]) -> None:
    if paths:
        say(f"Wrote {', '.join(map(str, paths))}.")


def unit_lines(network: Network, show: str = "bias", bipolar: bool = False, full: bool = False) -> list[str]:
    """A line for each unit and register, the outputs that are not signals of their own name, and the firing rule."""

    def meaning(unit: Unit) -> str:
        formula = formula_of(unit, bipolar)
        return formula if full else shorten(formula, 48)

    wires = [[f"{quote(name)} {weight:+}" for name, weight in unit.weights.items()] for unit in network.units]
    shown = [terms if full or len(terms) <= _MOST_WIRES else terms[: _MOST_WIRES // 2] for terms in wires]
    cell = max((width(term) for terms in shown for term in terms), default=0)
    rows: list[list[object]] = [["unit", "layer", "computes", "weights", show]]
    for unit, terms in zip(network.units, shown, strict=True):
        weights = "  ".join(term + " " * (cell - width(term)) for term in terms)
        if len(terms) < len(unit.weights):
            weights += f"  and {len(unit.weights) - len(terms):,} more"
        rows.append(
            [quote(unit.name), network.layers[unit.name], meaning(unit), weights, numbers_of(unit, show, bipolar)]
        )
    lines = columns(rows) if network.units else []
    for name, source, initial in network.registers:
        start = row_cells(str(initial), [bipolar])[0]
        lines.append(f"Register {quote(name)} starts at {start}, and then holds the last {quote(source)}.")
    lines += [f"Output {quote(name)} is {quote(source)}." for name, source in network.outputs if name != source]
    rule = "bias + weighted sum > 0" if show == "bias" else "weighted sum >= threshold"
    if network.units:
        lines.append(f"A unit gives +1 when {rule}, and otherwise -1." if bipolar else f"A unit fires when {rule}.")
    return lines


def table_lines(source: Circuit | Network, rows: int, hidden: bool = True, bipolar: bool = False) -> Iterator[str]:
    """The header, then the first `rows` rows of the truth table in blocks of lines. With registers, the core's."""
    source = source.core
    inputs = len(source.inputs)
    groups = [group for group in (source.inputs, hidden_names(source) * hidden, output_names(source)) if group]
    names = [[printable(name) for name in group] for group in groups]
    cells = [[" " * (1 + bipolar - width(name)) + name for name in group] for group in names]
    yield " | ".join(map(" ".join, cells))

    blank = " | ".join(" ".join(" " * width(cell) for cell in group) for group in cells) + "\n"
    steps = [width(cell) + (3 if k == 0 else 1) for group in cells for k, cell in enumerate(group)]
    places = np.array(list(accumulate(steps)), np.intp) - 4  # of each column's last character
    counted = min(inputs, rows.bit_length())  # the inputs before these are 0 on every row shown
    block = max(1, _BLOCK_CELLS // len(blank))
    for start in range(0, rows, block):
        stop = min(rows, start + block)
        given = np.zeros((stop - start, inputs), np.int8)
        given[:, inputs - counted :] = all_rows(counted, start, stop)
        values = np.hstack([given, values_on(source, given, hidden)])
        text = np.tile(np.frombuffer(blank.encode(), np.uint8), (len(values), 1))
        text[:, places] = spell(np.maximum(values, 1) if bipolar else values)
        if bipolar:
            text[:, places - 1] = np.frombuffer(b"-+ ", np.uint8)[values]
        yield text.tobytes()[:-1].decode()


def row_cells(row: str, bipolar: Sequence[bool]) -> list[str]:
    """A row of 0 and 1, with -1 and +1 in the columns that are `bipolar`."""
    return [("-1", "+1")[int(bit)] if is_bipolar else bit for bit, is_bipolar in zip(row, bipolar, strict=True)]


def row_text(row: str, bipolar: Sequence[bool]) -> str:
    return f"({', '.join(row_cells(row, bipolar))})" if any(bipolar) else row


def equation(witness: Witness, bipolar: Sequence[bool]) -> str:
    """The two sides have as many rows, so their column sums agree in either kind of signal."""
    true, false = (tuple(row_text(row, bipolar) for row in side) for side in (witness.true_rows, witness.false_rows))
    return str(witness._replace(true_rows=true, false_rows=false))


def size_line(network: Network) -> str:
    size, state = network.size, [(len(network.registers), "register")] * bool(network.registers)
    parts = (len(network.inputs), "input"), (len(network.outputs), "output"), *state, (size.wires, "wire")
    return (
        f"{', '.join(count(*part) for part in parts)}; "
        f"largest fan-in {size.max_fanin:,}, largest weight {size.max_weight:,}; cost {size.cost:,}."
    )


def timing_line(timing: Timing) -> str:
    when = f"{count(timing.latency, 'tick')} after its first" if timing.latency else "on its first tick"
    return f"Hold each row of inputs for {count(timing.period, 'tick')}, and read its outputs {when}."


def verdict_line(network: Network, limited: bool = False) -> str:
    """Units and depth, and then the cost or, for a network that was just compiled, its shape and proof."""
    figures = f"{count(network.size.units, 'unit')}, depth {network.size.depth:,}"
    if network.provenance is None:
        return f"{figures}, cost {network.size.cost:,}."
    shape, fewest, proof = network.provenance
    claim = (
        f": the fewest in the {shape} shape{' within the limits' * limited}" if fewest else f", in the {shape} shape"
    )
    return f"{figures}{claim}. Proved {proof}."


def figures(network: Network) -> dict[str, object]:
    """The same, for JSON."""
    fields: dict[str, object] = {"inputs": len(network.inputs), "outputs": len(network.outputs)}
    fields |= network.size._asdict() | {"registers": len(network.registers)}
    if network.timing:
        fields["timing"] = network.timing._asdict()
    return fields | ({"proved": True, **network.provenance._asdict()} if network.provenance else {})
