"""`tcircuit verify`: prove two sources equivalent, or show a row or a sequence on which they differ."""

import os
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from tcircuit.cli import options
from tcircuit.cli.console import count, print_json, say, warn
from tcircuit.errors import InputError, UndecidedError
from tcircuit.prove.equivalence import BUDGETS, Verdict, verify
from tcircuit.read import format_of, read_certificate
from tcircuit.units.describe import quote

_MOST_OUTPUTS = 10
_MOST_INPUTS = 64
_MOST_CHARACTERS = 8000  # of a sequence


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("sources", nargs=2, metavar="SOURCE", help=options.SOURCE_HELP)
    parser.add_argument("--by-position", action="store_true", help="match ports by their order, not by name")
    parser.add_argument("--effort", choices=list(BUDGETS), default="normal", help="how long to try (default: normal)")
    parser.add_argument("--proof", metavar="FILE", help="replay the proof that compile wrote with the network")
    options.add_read_options(parser)


def run(args: Namespace) -> int:
    if args.sources == ["-", "-"]:
        raise InputError("only one of the two sources can be standard input")
    # --from is for the source that needs it, so that the other may be a formula or a file of another format.
    unnamed = [s for s in args.sources if format_of(s) in (None, "txt") and (s == "-" or os.path.exists(s))]
    needy = unnamed or args.sources
    certificate = None if args.proof is None else read_certificate(args.proof)
    args.keep = certificate.kept if certificate else ()  # the source must have the same gates as when it was compiled
    plain = Namespace(**vars(args) | {"format": None})
    first, second = (options.read(args if source in needy else plain, source) for source in args.sources)
    try:
        verdict = verify(first, second, by_position=args.by_position, effort=args.effort, certificate=certificate)
    except UndecidedError as error:
        if args.json:
            print_json({"equivalent": None, "reason": str(error)})
        else:
            say(f"Undecided: {error}.")
        return error.exit_status
    for note in verdict.notes:
        warn(f"note: {note}")
    if args.json:
        print_json(asdict(verdict))
    elif verdict or verdict.reason:
        say(str(verdict))
    else:
        _print_difference(verdict, args.full, args.bipolar)
    return 0 if verdict else 1


def _print_difference(verdict: Verdict, full: bool, bipolar: bool) -> None:
    row = (verdict.counterexample if full else verdict.counterexample_words) or {}
    if verdict.steps:
        values = verdict.assignments(row, bipolar, quote)
        is_shown = full or len(values) <= _MOST_CHARACTERS
        say(f"Not equivalent. They differ at the end of {verdict.sequence_in_words}:")
        say(f"  {values}" if is_shown else "  (--full or --json gives the inputs)", wrap=False)
    else:
        shown = row if full or len(row) <= _MOST_INPUTS else {name: value for name, value in row.items() if value}
        values = verdict.assignments(shown, bipolar, quote)
        if len(shown) < len(row):
            rest = f"{values} with every other" if shown else "the row with every"
            values = f"{rest} input {-1 if bipolar else 0}"
        say(f"Not equivalent. They differ on {values}:" if row else "Not equivalent:", wrap=False)
    differences = verdict.lines(verdict.differences if full else verdict.difference_words, bipolar, quote)
    say(*(f"  {line}" for line in (differences if full else differences[:_MOST_OUTPUTS])))
    if not full and len(differences) > _MOST_OUTPUTS:
        say(f"  ... and {count(len(differences) - _MOST_OUTPUTS, 'more output')}")
