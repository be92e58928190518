"""A network as a course would print it: its units, its truth table and its size."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from tcircuit.cli.console import columns, count, fits, printable, say, shorten, terminal_width, width
from tcircuit.model.circuit import Circuit
from tcircuit.model.evaluation import all_rows
from tcircuit.model.network import Network
from tcircuit.model.state import Timing
from tcircuit.model.tabulation import hidden_names, output_names, spell, values_on
from tcircuit.units.describe import quote, words_of
from tcircuit.units.display import Display
from tcircuit.units.sums import check_size, sum_columns
from tcircuit.units.witness import Witness

if TYPE_CHECKING:
    from tcircuit.model.dataset import Dataset

MOST_UNITS = 40  # listed without --full
_MOST_STATEMENTS = 20
_MOST_WIRES, _LONGEST_WORDS = 24, 200  # of one unit
_WIDEST_ALIGNED = 16  # of items that are padded to stand under each other
_WRAPPED = "computes", "weights"
_BLOCK_CELLS = 1 << 22


def say_reading(source: "Circuit | Network | Dataset", full: bool = False) -> None:
    """Print a formula as it was understood, so that a misreading shows."""
    reading = () if isinstance(source, Network) else source.reading
    shown = reading if full else [shorten(statement, 400) for statement in reading[:_MOST_STATEMENTS]]
    if rest := len(reading) - len(shown):
        say(*shown, f"... and {count(rest, 'more statement')}", "")
    elif shown:
        say(*shown, "")


def say_written(paths: Sequence[Path]) -> None:
    if paths:
        say(f"Wrote {', '.join(map(str, paths))}.")


def unit_lines(network: Network, show: str = "bias", bipolar: bool = False, full: bool = False) -> list[str]:
    """The units and their firing rule, the registers, and the outputs that are not signals of their own name."""
    display, lines = Display(network, show, bipolar), []
    if network.units:
        rule = "A unit gives +1 when {}, and otherwise -1." if display.bipolar else "A unit fires when {}."
        rounded = " Numbers are rounded." * (display.spelling == "rounded")
        lines += [*_units(display, full), rule.format(display.condition) + rounded]
    if network.registers:
        starts = [[f"{quote(n)} <- {quote(s)}" for n, s, initial in network.registers if initial == k] for k in (0, 1)]
        rows = zip(row_cells("01", [display.bipolar] * 2), _aligned(starts), strict=True)
        heading = "starts at", ["register <- its next value"]
        lines += [""] * bool(lines) + columns([heading, *(row for row in rows if row[1])], wrap=[1])
    return lines + [f"Output {quote(name)} is {quote(source)}." for name, source in network.outputs if name != source]


def _units(display: Display, full: bool) -> list[str]:
    """A table or, if the names are too long for one, a paragraph for each unit."""
    network, units = display.network, display.network.units
    wires = [[f"{quote(s)} {display.spell(w, True)}" for s, w in display.numbers(u).weights.items()] for u in units]
    shown = [terms if full or len(terms) <= _MOST_WIRES else terms[: _MOST_WIRES // 2] for terms in wires]
    weights = [
        terms + [f"and {len(every) - len(terms):,} more"] * (len(every) > len(terms))
        for terms, every in zip(_aligned(shown), wires, strict=True)
    ]
    words = [words_of(unit) or "" for unit in units]
    table: dict[str, Sequence[object]] = {
        "unit": [quote(unit.name) for unit in units],
        "layer": [str(network.layers[unit.name]) for unit in units],
        "computes": words if full else [shorten(text, _LONGEST_WORDS) for text in words],
        "weights": weights,
        display.show: list(map(display.level, units)),
        "fires on": list(map(display.sign, units)) if len(display.signs) > 1 else [],
    }
    table = {heading: cells for heading, cells in table.items() if any(cells)}
    rows = list(zip(*table.values(), strict=True))
    lines = columns([list(table), *rows], wrap=[k for k, name in enumerate(table) if name in _WRAPPED])
    if fits(lines):
        return lines
    lines = []
    for name, *cells in rows:
        parts = [(heading, cell) for heading, cell in zip(list(table)[1:], cells, strict=True) if cell]
        lines.append(f"{name}: {', '.join(f'{heading} {cell}' for heading, cell in parts if heading not in _WRAPPED)}")
        lines += columns(([f"  {heading:8}", cell] for heading, cell in parts if heading in _WRAPPED), wrap=[1])
    return lines


def _aligned(lists: Sequence[Sequence[str]]) -> list[list[str]]:
    """The items with room after each, and all of one width unless some are long."""
    widest = max((width(item) for items in lists for item in items), default=0)
    is_even = widest <= _WIDEST_ALIGNED
    return [[item + " " * (1 + is_even * (widest - width(item))) for item in items] for items in lists]


def table_lines(
    source: Circuit | Network, rows: int, hidden: bool = True, bipolar: bool = False, sums: Display | None = None
) -> Iterator[str]:
    """The header, then the first `rows` rows of the truth table in blocks of lines. With registers, the core's.

    With `sums`, the units' sums stand after the inputs.
    """
    source = source.core
    inputs = len(source.inputs)
    counted = min(inputs, rows.bit_length())  # the inputs before these are 0 on every row shown

    def given(start: int, stop: int) -> NDArray[np.int8]:
        return np.pad(all_rows(counted, start, stop), ((0, 0), (inputs - counted, 0)))

    if sums:
        check_size(sums, rows)
    totals = sum_columns(sums, given(0, rows)) if sums else {}
    groups = source.inputs, list(totals), hidden_names(source) * hidden, output_names(source)
    least = [1 + bipolar] * (sum(map(len, groups)) - len(totals))
    least[inputs:inputs] = sizes = [max(map(len, cells)) for cells in totals.values()]
    header, blank, ends = _layout([group for group in groups if group], least)
    yield header

    places = np.array(ends[:inputs] + ends[inputs + len(totals) :], np.intp) - 1  # of each bit
    block = max(1, _BLOCK_CELLS // len(blank))
    for start in range(0, rows, block):
        bits = given(start, min(rows, start + block))
        values = np.hstack([bits, values_on(source, bits, hidden)])
        text = np.tile(np.frombuffer(blank.encode(), np.uint8), (len(values), 1))
        text[:, places] = spell(np.maximum(values, 1) if bipolar else values)
        if bipolar:
            text[:, places - 1] = np.frombuffer(b"-+ ", np.uint8)[values]
        for cells, size, end in zip(totals.values(), sizes, ends[inputs:], strict=False):
            column = "".join(cell.rjust(size) for cell in cells[start : start + block])
            text[:, end - size : end] = np.frombuffer(column.encode(), np.uint8).reshape(-1, size)
        yield text.tobytes()[:-1].decode()


def _layout(groups: Sequence[Sequence[str]], least: Sequence[int]) -> tuple[str, str, list[int]]:
    """The header, an empty row, and where each column ends. Names too long for the terminal stand on stairs."""
    names = [printable(name) for group in groups for name in group]
    gaps = [" " if k else " | " * (g > 0) for g, group in enumerate(groups) for k in range(len(group))]

    def placed(sizes: Sequence[int]) -> tuple[str, list[int]]:
        cells = [gap + " " * size for gap, size in zip(gaps, sizes, strict=True)]
        return "".join(cells) + "\n", list(accumulate(map(len, cells)))

    sizes = list(map(max, least, map(width, names)))
    header = "".join(
        gap + " " * (size - width(name)) + name for gap, size, name in zip(gaps, sizes, names, strict=True)
    )
    if terminal_width() and not fits([header]) and fits([" " * 2 * len(names)]):
        blank, ends = placed(least)
        posts = "".join("." if k + 1 in ends else " " for k in range(ends[-1]))
        if fits(stairs := [posts[: end - 1] + name for end, name in zip(ends, names, strict=True)]):
            return "\n".join(stairs), blank, ends
    return header, *placed(sizes)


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


def codes_line(codes: Mapping[str, str], full: bool) -> str:
    shown = [f"{printable(state)} {code}" for state, code in codes.items()][: None if full else _MOST_STATEMENTS]
    rest = f", and {len(codes) - len(shown):,} more" * (len(shown) < len(codes))
    either = ", with - for either value" * any("-" in code for code in codes.values())
    return f"State codes, first register first{either}: {', '.join(shown)}{rest}."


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
