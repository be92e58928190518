"""`tcircuit compile`: build a network, prove it, print it and write it."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from itertools import chain
from pathlib import Path

from tcircuit import progress
from tcircuit.cli import options, report
from tcircuit.cli.console import count, fits, print_json, say
from tcircuit.errors import InputError
from tcircuit.model.circuit import Circuit
from tcircuit.model.convert import as_circuit
from tcircuit.model.network import Network
from tcircuit.model.options import chosen
from tcircuit.model.tables import TABLE_INPUTS
from tcircuit.synth.flow import synthesize
from tcircuit.synth.options import Options
from tcircuit.units.display import Display
from tcircuit.units.sums import sums_in_words

_MOST_TABLE_INPUTS = 6  # without --full
_MOST_TABLE_COLUMNS = 32


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("sources", nargs="+", metavar="SOURCE", help=f"{options.SOURCE_HELP}; or several files")
    options.add_read_options(parser)
    options.add_options(parser.add_argument_group("compiling"), options.declared(Options))
    options.add_output_options(parser)
    add = parser.add_argument_group("many files").add_argument
    add("--out-dir", type=Path, metavar="DIR", help="write each file's network into this folder")
    add("--to", action="append", metavar="FORMAT", help="what to write there; may be repeated (default: json)")
    add("--jobs", type=options.whole_number, default=1, metavar="N", help="compile N files at a time (default: 1)")


def run(args: Namespace) -> int:
    if args.to and not args.out_dir:
        raise InputError("--to goes with --out-dir; for one file, use -o FILE")
    if args.out_dir or len(args.sources) > 1:
        from tcircuit.cli import batch

        return batch.run(args)
    source, asked = options.read(args, args.sources[0]), chosen(Options, vars(args))
    circuit = as_circuit(source)
    progress.advance("compiling")
    network = _as_typed(synthesize(circuit, asked), source, asked)
    options.save(network, args)
    if args.json:
        print_json(_as_json(circuit, network, args))
    else:
        _print(circuit, network, asked, args)
        if args.output and isinstance(source, Network) and source.numbers and not network.numbers:
            say("This network was built anew. To draw the source with its own numbers, use tcircuit export.")
        report.say_written(args.output)
    return 0


def _as_typed(network: Network, source: Circuit | Network, asked: Options) -> Network:
    """With the source's numbers, if it still has the source's units and nothing was asked of their weights."""
    if isinstance(source, Circuit) or not source.numbers:
        return network
    typed = replace(network, numbers=source.numbers)
    is_free = not asked.tolerance and asked.objective != "cost" and asked.max_weight in (None, Options.max_weight)
    return typed if is_free and len(typed.numbers) == len(network.units) == len(source.units) else network


def _as_json(circuit: Circuit, network: Network, args: Namespace) -> dict[str, object]:
    from tcircuit.write import WriteOptions, saved

    fields = report.figures(network) | {"reading": circuit.reading, "notes": circuit.notes}
    fields["files"] = list(map(str, args.output))
    if args.full or len(network.units) <= report.MOST_UNITS:
        fields["network"] = json.loads(saved.saved(network, WriteOptions(), []))
    return fields


def _print(circuit: Circuit, network: Network, asked: Options, args: Namespace) -> None:
    report.say_reading(circuit, args.full)
    listed = len(network.units) + len(network.registers) + sum(name != source for name, source in network.outputs)
    is_listed = args.full or listed <= report.MOST_UNITS
    bipolar = Display(network, bipolar=args.bipolar).bipolar
    if is_listed:
        integers = report.unit_lines(replace(network, numbers={}), args.show, bipolar, args.full)
        say(*integers, "")
        if network.numbers and (own := report.unit_lines(network, args.show, bipolar, args.full)) != integers:
            say("The same units with the source's numbers, which sums and pictures show:", *own, "")

    inputs = len(network.inputs) + len(network.registers)
    is_small = inputs <= _MOST_TABLE_INPUTS and inputs + listed <= _MOST_TABLE_COLUMNS
    if not network.timing and (is_small or (args.full and inputs <= TABLE_INPUTS)):
        sums = Display(network.core, args.show, bipolar) if args.sums else None
        blocks = report.table_lines(network, 1 << inputs, bipolar=bipolar, sums=sums)
        header = next(blocks)
        if args.full or sums or fits(header.split("\n")):
            for block in chain([header], blocks):
                say(block, wrap=False)
            say(*[sums_in_words(sums)] if sums else [], "")
    elif args.sums:
        say("This report has no truth table. For the sums, save the network and use tcircuit table --sums.")
    say(report.size_line(network) + " Add --full to list the units." * (not is_listed))

    if network.timing:
        say(report.timing_line(network.timing))
    elif not circuit.machine and (removed := len(circuit.registers) - len(network.registers)):
        say(f"Removed {count(removed, 'register')} of the source: constant, unread, or a repeat of another.")
    if codes := (network.compiler or {}).get("states"):
        say(report.codes_line(codes, args.full))
    if any(circuit.dont_cares) and not circuit.machine:
        say("Where the source leaves an output open, the network's value was chosen freely.")
    if asked.tolerance:
        units = "In its form for signals of 0 and 1, not as shown, every unit" if args.bipolar else "Every unit"
        say(f"{units} stays right with its weights and bias off by up to {float(asked.tolerance):.12g}%.")
    is_limited = any((asked.max_fanin, asked.max_depth, asked.layered, asked.tolerance, asked.keep))
    say(report.verdict_line(network, is_limited or asked.max_weight not in (None, Options.max_weight)))
