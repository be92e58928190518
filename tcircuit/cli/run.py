"""`tcircuit run`: the outputs on one row, or on each of several. Where there is state, a row is a step."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tcircuit.cli import options
from tcircuit.cli.console import print_json, printable, say, warn, width
from tcircuit.cli.values import Given, given_rows
from tcircuit.errors import InputError
from tcircuit.model.buses import Port, buses
from tcircuit.model.circuit import FALSE, Circuit
from tcircuit.model.network import Network
from tcircuit.model.state import Timing
from tcircuit.model.tabulation import UNSPECIFIED, hidden_names, output_names, spell, values_on
from tcircuit.read import limits
from tcircuit.units.describe import quote
from tcircuit.units.display import Display

_BLOCK_CELLS = 1 << 20
_MOST_CELLS = 1 << 28  # of the rows that --steps and --ticks make

_Columns = list[tuple[str, Sequence[str]]]  # each with its name


class _Group(NamedTuple):
    """The inputs, the registers, the hidden units or the outputs."""

    names: Sequence[str]
    values: NDArray[np.int8]  # a line for each row


def add_arguments(parser: ArgumentParser) -> None:
    options.add_source(parser)
    add = parser.add_argument
    help = "0 or 1; for a bus a[0], a[1], ..., a number; for several steps, a list such as 0,1,1"
    add("values", nargs="*", metavar="NAME=VALUE", help=help)
    add("--rows", metavar="FILE", help="a table with a column for each input or bus, or -")
    add("--steps", type=options.whole_number, metavar="N", help="take N steps, holding the values that are given")
    add("--ticks", action="store_true", help="show each tick of a --unit-delay network, and not each step")


def run(args: Namespace) -> int:
    if args.rows is not None and (args.values or args.steps):
        raise InputError(f"give either {'NAME=VALUE' if args.values else '--steps'} or --rows, not both")
    if args.rows == args.source == "-":
        raise InputError("only one of SOURCE and --rows can be standard input")
    source = options.read(args)
    if isinstance(source, Network):  # one that was typed for -1 and +1 is shown so, as in its table
        args.bipolar = Display(source, bipolar=args.bipolar).bipolar
    if source.registers and not source.inputs and not args.steps:
        raise InputError("this source has state but no inputs; say how long to run it, as in --steps 10")
    if args.steps:
        _check_size(source, args.steps, args.full)
    given = given_rows(source, args.values, args.steps) if args.rows is None else _read_rows(source, args)
    rows, timing = given.rows, None
    if args.ticks and isinstance(source, Network) and (timing := source.timing) and len(rows):
        ticks = (len(rows) - 1) * timing.period + max(timing.period, timing.latency + 1)
        _check_size(source, ticks, args.full)
        source, rows = replace(source, timing=None), rows[np.minimum(np.arange(ticks) // timing.period, len(rows) - 1)]
    elif args.ticks and not timing:
        warn("note: --ticks changed nothing: it is for networks that were compiled with --unit-delay")

    is_full = args.full and (args.rows is None or bool(source.registers))
    groups = _groups(source, rows, is_full)
    if args.rows is None and len(rows) == 1 and not (source.registers or args.steps):
        _say_one(groups, source, bool(given.numbers), args)
    elif args.json:
        say(_as_json(groups), wrap=False)
    elif args.rows is not None:
        _say_csv(groups, source, [] if args.full else given.numbers)
    else:
        for block in _trace(groups, source, given, timing, args):
            say(block, wrap=False)
    return 0


def _check_size(source: Circuit | Network, rows: int, full: bool) -> None:
    inner = len(source.registers) + len(hidden_names(source)) if full else 0
    if rows > (most := min(limits.TABLE_ROWS, _MOST_CELLS // (1 + len(source.inputs) + inner + len(source.outputs)))):
        raise InputError(f"this run is past the limit of {most:,} rows; take fewer steps, or use simulate in Python")


def _read_rows(source: Circuit | Network, args: Namespace) -> Given:
    from tcircuit.read.file import File
    from tcircuit.read.table.stimulus import read_rows_file

    file = File.standard_input() if args.rows == "-" else File.open(args.rows)
    rows, numbers, notes = read_rows_file(file, source.inputs, source.ports, bool(source.registers), source.clock)
    for note in notes:
        warn(f"note: {note}")
    return Given(rows.astype(np.int8), numbers)


def _groups(source: Circuit | Network, rows: NDArray[np.int8], full: bool) -> dict[str, _Group]:
    """All the rows are evaluated in one call, so that the state runs through them."""
    hidden, outputs = hidden_names(source) * full, output_names(source)
    registers = _inner_registers(source) if full else {}
    if not registers:
        values = values_on(source, rows, full)
    elif isinstance(source, Network):
        values = source.simulate(rows, [*registers, *hidden, *(output.source for output in source.outputs)])
    else:
        drivers, dont_cares = (*registers.values(), *source.drivers), (FALSE,) * len(registers) + source.dont_cares
        values = values_on(replace(source, drivers=drivers, dont_cares=dont_cares), rows)
    parts = rows, *np.hsplit(values, [len(registers), len(registers) + len(hidden)])
    names = {"inputs": source.inputs, "registers": list(registers), "hidden": hidden, "outputs": outputs}
    groups = {kind: _Group(names[kind], part) for kind, part in zip(names, parts, strict=True)}
    return {kind: group for kind, group in groups.items() if group.names or kind in ("inputs", "outputs")}


def _inner_registers(source: Circuit | Network) -> dict[str, int]:
    """The literal of each register that does not already have a column as an output of the same name."""
    names = [register.name for register in source.registers]
    literals = {name: 2 * node for node, name in enumerate(names, 1 + len(source.inputs))}
    if isinstance(source, Network):
        shown = {name for name, origin in source.outputs if name == origin}
    else:
        shown = {
            name for name, driver in zip(source.outputs, source.drivers, strict=True) if literals.get(name) == driver
        }
    return {name: literal for name, literal in literals.items() if name not in shown}


def _say_one(groups: dict[str, _Group], source: Circuit | Network, has_numbers: bool, args: Namespace) -> None:
    if args.json:
        rows = {kind: zip(names, values[0].tolist(), strict=True) for kind, (names, values) in groups.items()}
        print_json({kind: {name: None if v == UNSPECIFIED else v for name, v in row} for kind, row in rows.items()})
        return
    lines = []
    for group in list(groups.values())[1:]:
        words = buses(group.names, "output", source.ports) if has_numbers and not args.full else []
        for name, (cell,) in _columns(group, words, args.bipolar):
            lines.append(f"{quote(name)} = {cell}{' (unspecified)' * (cell == '-')}")
    say(*lines, wrap=False)


def _as_json(groups: dict[str, _Group]) -> str:
    """Every row has one shape, so all are filled in at once. `json` takes many times as long over a million."""
    shape = json.dumps({kind: [0] * len(names) for kind, (names, _) in groups.items()}) + ", "
    values = np.hstack([group.values for group in groups.values()])
    text = np.tile(np.frombuffer(shape.encode(), np.uint8), (len(values), 1))
    text[:, [k for k, sign in enumerate(shape) if sign == "0"]] = spell(values)
    head = json.dumps({kind: group.names for kind, group in groups.items()})
    return f'{head[:-1]}, "rows": [{text.tobytes()[:-2].decode().replace("-", "null")}]}}'


def _say_csv(groups: dict[str, _Group], source: Circuit | Network, numbers: list[Port]) -> None:
    from tcircuit.read.table.stimulus import may_be_binary
    from tcircuit.write.table import csv_of

    notes: list[str] = []
    if numbers:
        inputs = dict(_columns(groups["inputs"], numbers))
        if may_be_binary(cell for bus in numbers for cell in inputs[bus.name]):  # and so would not read back
            inputs |= {bus.name: [hex(int(Decimal(cell))) for cell in inputs[bus.name]] for bus in numbers}
        outputs = _columns(groups["outputs"], buses(output_names(source), "output", source.ports))
        names, cells = zip(*inputs.items(), *outputs, strict=True)
        header = csv_of(names, np.empty((0, len(names)), np.int8), notes).decode("utf-8-sig")
        text = header + "\n".join(map(",".join, zip(*cells, strict=True)))
    else:
        bits = [name for group in groups.values() for name in group.names]
        text = csv_of(bits, np.hstack([group.values for group in groups.values()]), notes).decode("utf-8-sig")
    say(text.removesuffix("\n"), wrap=False)
    for note in notes:
        warn(f"note: {note}")


def _trace(
    groups: dict[str, _Group], source: Circuit | Network, given: Given, timing: Timing | None, args: Namespace
) -> Iterator[str]:
    """The header, and then blocks of lines. With a `timing` the rows are ticks."""
    count = len(groups["inputs"].values)
    in_numbers = not args.full and (given.numbers or not buses(source.inputs, "input", source.ports))
    words = {"inputs": given.numbers, "outputs": buses(output_names(source), "output", source.ports)}
    parts = {kind: _columns(group, words[kind] if in_numbers else [], args.bipolar) for kind, group in groups.items()}
    if isinstance(source, Circuit) and source.machine and "registers" in groups:
        states = ["-", *map(printable, source.machine.states)]  # the reader gives them the codes from 1 up
        codes = groups["registers"].values @ (1 << np.arange(len(source.registers)))
        parts["registers"] = [("state", [states[code] for code in codes.tolist()])]
    numbering: _Columns = [("tick" if timing else "step" if source.registers else "row", list(map(str, range(count))))]
    table = [numbering, *filter(None, parts.values())]
    if timing:
        steps = {timing.latency + step * timing.period: str(step) for step in range(len(given.rows))}
        table.append([("outputs of step", [steps.get(tick, "") for tick in range(count)])])

    heads = [[(printable(name), max(map(len, cells))) for name, cells in part] for part in table]
    yield " | ".join(" ".join(" " * (most - width(name)) + name for name, most in part) for part in heads)
    shape = " | ".join(" ".join(f"%{max(width(name), most)}s" for name, most in part) for part in heads)
    columns = [cells for part in table for _, cells in part]
    block = 1 + _BLOCK_CELLS // len(columns)
    for start in range(0, count, block):
        rows = zip(*(cells[start : start + block] for cells in columns), strict=True)
        yield "\n".join((shape % row).rstrip() for row in rows)


def _columns(group: _Group, words: Sequence[Port], bipolar: bool = False) -> _Columns:
    """A name and cells for each signal, but one for the whole of each word of which no part alone is unspecified."""
    place, whole = {name: k for k, name in enumerate(group.names)}, dict[str, tuple[str, list[str]]]()
    for word in words:
        bits = group.values[:, [place[name] for name in word.bits]]
        if ((is_open := bits == UNSPECIFIED).any(axis=1) == is_open.all(axis=1)).all():
            patterns = np.ascontiguousarray(bits).view(f"V{word.width}").ravel().tolist()
            # Python refuses to print an int of over 4,300 digits.
            numbers = {p: "-" if p[0] == UNSPECIFIED else str(Decimal(word.number(p))) for p in set(patterns)}
            whole |= dict.fromkeys(word.bits, (word.name, [numbers[pattern] for pattern in patterns]))
    columns: dict[str, Sequence[str]] = {}
    for name, values in zip(group.names, group.values.T, strict=True):
        if name in whole:
            columns.setdefault(*whole[name])
        else:
            columns[name] = [("-1", "+1", "-")[v] for v in values] if bipolar else spell(values).tobytes().decode()
    return list(columns.items())
