"""`tcircuit table`: the truth table or, where there is state, the state table."""

from argparse import ArgumentParser, Namespace

import numpy as np

from tcircuit.cli import options, report
from tcircuit.cli.console import columns, count, print_json, printable, say
from tcircuit.errors import InputError
from tcircuit.model.circuit import Circuit
from tcircuit.model.evaluation import all_rows
from tcircuit.model.network import Network
from tcircuit.model.state.machine import Machine
from tcircuit.model.tabulation import hidden_names, output_names, spell, values_on
from tcircuit.units.display import Display, Spelling
from tcircuit.units.display import spell as spell_number
from tcircuit.units.sums import check_size, sums_in_words, sums_on
from tcircuit.write import WriteOptions
from tcircuit.write.table import state_in_words

_MOST_ROWS, _ROWS_OF_EXCERPT = 256, 16
_MOST_HIDDEN = 40
_MOST_INPUTS = 24
_MOST_JSON_CELLS = 1 << 27


def add_arguments(parser: ArgumentParser) -> None:
    options.add_source(parser)
    showing = [field for field in options.declared(WriteOptions) if field.name in ("show", "sums")]
    options.add_options(parser.add_argument_group("showing"), showing)


def run(args: Namespace) -> int:
    source = options.read(args)
    if args.sums and not isinstance(source, Network):
        raise InputError("--sums takes a saved or typed network, and this source is logic; use tcircuit compile --sums")
    if isinstance(source, Circuit) and source.machine:
        _say_machine(source, source.machine, args)
        return 0
    core = source.core
    inputs, hidden = len(core.inputs), len(hidden_names(core))
    if (args.full or args.json) and inputs > _MOST_INPUTS:
        most = f"{_MOST_INPUTS} inputs{' and registers' * bool(source.registers)}"
        raise InputError(f"a whole table may have {most}, not {inputs:,}; use tcircuit run for some rows")
    with_hidden = args.full or hidden <= _MOST_HIDDEN
    display = Display(core, args.show, args.bipolar) if isinstance(core, Network) else None
    bipolar, sums = display.bipolar if display else args.bipolar, display if args.sums else None
    if args.json:
        print_json(_as_json(source, with_hidden) | (_sums_as_json(sums) if sums else {}))
        return 0
    report.say_reading(source, args.full)
    if sums and (args.full or len(sums.network.units) <= report.MOST_UNITS):  # so that the sums can be checked
        say(*report.unit_lines(sums.network, args.show, bipolar, args.full), "")
    rows = 1 << inputs if args.full or 1 << inputs <= _MOST_ROWS else _ROWS_OF_EXCERPT
    for block in report.table_lines(core, rows, with_hidden, bipolar, sums):
        say(block, wrap=False)
    if inputs > _MOST_INPUTS:
        say(f"... the first {rows} of 2^{inputs} rows. Use tcircuit run for others.")
    elif rows < 1 << inputs:
        say(f"... the first {rows} of {1 << inputs:,} rows. Add --full for all of them.")
    if not with_hidden:
        say(f"Add --full for the columns of {count(hidden, 'hidden unit')}.")
    if sums:
        say(sums_in_words(sums))
    if source.registers:
        say(state_in_words(source, bipolar))
    return 0


def _say_machine(circuit: Circuit, machine: Machine, args: Namespace) -> None:
    """The rows as the source lists them, in which `-` is either value of an input, and otherwise left open."""
    states = [*machine.states, None]
    inputs, outputs = (
        [row.tobytes().decode() for row in spell(cubes.view(np.int8))] for cubes in (machine.inputs, machine.outputs)
    )
    present, following = ([states[k] for k in numbers.tolist()] for numbers in (machine.present, machine.following))
    rows = list(zip(inputs, present, outputs, following, strict=True))
    if args.json:
        table = [dict(zip(("inputs", "state", "outputs", "next"), row, strict=True)) for row in rows]
        ports = {"inputs": circuit.inputs, "outputs": circuit.outputs}
        print_json(ports | {"states": machine.states, "initial": states[0], "rows": table})
        return
    signs = {"0": "-1", "1": "+1"} if args.bipolar else {}
    shown = rows if args.full or len(rows) <= _MOST_ROWS else rows[:_ROWS_OF_EXCERPT]
    cells = [
        [*(signs.get(bit, bit) for bit in given), state, "|", *(signs.get(bit, bit) for bit in values), after or "-"]
        for given, state, values, after in shown
    ]
    say(*columns([[*circuit.inputs, "state", "|", *circuit.outputs, "next"], *cells]), wrap=False)
    if len(shown) < len(rows):
        say(f"... the first {len(shown)} of {len(rows):,} rows. Add --full for all of them.")
    say(f"The machine has {count(len(machine.states), 'state')}, and starts in {printable(machine.states[0])}.")


def _sums_as_json(display: Display) -> dict[str, object]:
    """Exact, as strings that `fractions.Fraction` reads."""
    inputs = len(display.network.inputs)
    check_size(display, 1 << inputs)
    spelling: Spelling = "fraction" if display.spelling == "fraction" else "decimal"
    sums = sums_on(display, all_rows(inputs))
    return {"sums": {name: [spell_number(total, spelling) for total in totals] for name, totals in sums.items()}}


def _as_json(source: Circuit | Network, with_hidden: bool) -> dict[str, object]:
    """Each column is a string with one character for each row."""
    core = source.core
    inputs, hidden, outputs = len(core.inputs), hidden_names(core) * with_hidden, output_names(core)
    if len(hidden + outputs) << inputs > _MOST_JSON_CELLS:
        raise InputError(
            f"a table in JSON may have {_MOST_JSON_CELLS:,} cells; without --json it is printed as it goes"
        )
    block = min(1 << inputs, 1 << 16)
    parts = (all_rows(inputs, start, start + block) for start in range(0, 1 << inputs, block))
    values = np.vstack([spell(values_on(core, rows, with_hidden)) for rows in parts])
    texts = [column.tobytes().decode() for column in values.T]
    fields: dict[str, object] = {"inputs": source.inputs}
    if isinstance(source, Network) and with_hidden:
        fields["hidden"] = dict(zip(hidden, texts, strict=False))
    fields["outputs"] = dict(zip(output_names(source), texts[len(hidden) :], strict=False))
    if initial := {name: value for name, _, value in source.registers}:
        following = dict(zip(initial, texts[-len(initial) :], strict=True))
        fields |= {"registers": list(initial), "initial": initial, "next": following}
    if isinstance(source, Network) and source.timing:
        fields["timing"] = source.timing._asdict()
    return fields
