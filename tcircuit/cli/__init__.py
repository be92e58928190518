"""The command line: arguments and reports, no logic.

Each command is a module with `add_arguments(parser)` and `run(args) -> int`, imported only when it is asked for.
Every command gets `args.json` and `args.full`. It reports a failure by raising one of the package's errors.
"""

import argparse
import errno
import io
import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from itertools import pairwise
from typing import Any, NoReturn

from tcircuit import progress
from tcircuit.cli import process
from tcircuit.cli.console import Reporter, StandardOutputError, print_json, say, warn
from tcircuit.errors import InputError, LimitError, ProofError, TcircuitError
from tcircuit.version import __version__

COMMANDS = {
    "compile": "build a network, prove it and print it",
    "tradeoff": "find the best network at each depth",
    "table": "print the truth table",
    "run": "evaluate on one row, or on a file of rows",
    "verify": "prove two sources equivalent, or find a row on which they differ",
    "explain": "say whether one unit is enough and why, or what each unit computes",
    "learn": "relearn each unit's weights and prove the result",
    "export": "write a network in other formats, as it is",
}
BROKEN_PIPE = 141  # what a shell reports for SIGPIPE


class _Parser(argparse.ArgumentParser):
    def __init__(self, name: str) -> None:
        super().__init__(f"tcircuit {name}", description=f"{COMMANDS[name].capitalize()}.", allow_abbrev=False)
        self.color = False  # from Python 3.14 argparse colours its text, and `say` would spell the codes out

    def takes_value(self, argument: str) -> bool:
        action = self._option_string_actions.get(argument)
        return action is not None and action.nargs != 0

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")

    def print_help(self, file: object = None) -> None:
        say(self.format_help().rstrip())

    def _parse_optional(self, arg_string: str) -> Any:
        # argparse takes whatever begins with a dash for an option, and has no public way to say otherwise.
        if re.fullmatch(r"--[a-z][\w-]*(=.*)?|-[a-z]|-o.*\.\w+", arg_string, re.DOTALL):
            return super()._parse_optional(arg_string)
        return None


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status. Without `argv` this is the program, and may set the process up."""
    arguments = list(sys.argv[1:] if argv is None else argv)
    if argv is None:
        process.prepare()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        with process.heeding_interrupts():
            return _attempt(arguments)
    except KeyboardInterrupt:
        return process.interrupted()
    except StandardOutputError as error:
        with suppress(OSError):  # Python would try it again on the way out
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno == errno.EPIPE:
            return BROKEN_PIPE
        warn(f"tcircuit: error: cannot write to standard output: {error.strerror}")
        return 2
    except Exception:
        if argv is not None:
            raise
        import traceback

        warn(f"{traceback.format_exc()}tcircuit: this is a fault in tcircuit, not in your input")
        return ProofError.exit_status  # Python's own status would be 1, which means "no"


def _attempt(arguments: list[str]) -> int:
    try:
        return _dispatch(arguments)
    except SystemExit:  # --help
        return 0
    except StandardOutputError:
        raise
    except TcircuitError as error:
        failure = error
    except MemoryError:
        failure = InputError("out of memory")
    except OSError as error:
        failure = InputError(error.strerror or str(error), file=error.filename and os.fsdecode(error.filename))
    process.check_interrupt()
    warn(f"tcircuit: error: {failure}")
    if "--json" in arguments:
        print_json({"error": describe_error(failure)})
    return failure.exit_status


def _dispatch(arguments: list[str]) -> int:
    if arguments[:1] == ["help"]:
        arguments = [*arguments[1:2], "--help"]
    if not arguments or arguments[0] not in COMMANDS:
        return _no_command(arguments)
    name, *rest = arguments
    command = import_module(f"tcircuit.cli.{name}")
    parser = _Parser(name)
    command.add_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print the result, or the error, as JSON")
    parser.add_argument("--full", action="store_true", help="do not cut long listings short")
    rest = _expand_patterns(rest, parser)
    args, strays = parser.parse_known_args(rest) if "--" in rest else parser.parse_known_intermixed_args(rest)
    if strays:
        parser.error(f"unrecognized arguments: {' '.join(strays)}{_cure(strays[0], parser)}")
    with Reporter() as reporter, progress.listening(reporter):
        status: int = command.run(args)
    return status


def _expand_patterns(arguments: list[str], parser: _Parser) -> list[str]:
    """Expand a source such as `*.blif`, which a Windows shell hands over as it is. An option's value is left alone."""
    has_format = any(argument.partition("=")[0] == "--from" for argument in arguments)
    expanded: list[str] = []
    for previous, argument in pairwise(["", *arguments]):
        is_source = not argument.startswith("-") and not parser.takes_value(previous)
        expanded += (is_source and _matching_files(argument, has_format)) or [argument]
    return expanded


def _matching_files(pattern: str, has_format: bool) -> list[str]:
    if not {"*", "?"} & set(pattern) or os.path.lexists(pattern):
        return []
    from glob import glob

    from tcircuit.read import format_of

    # `a*b` is a formula, whatever files there are. No formula ends like `*.txt` or `*`.
    if not (format_of(pattern) or (has_format and re.search(r"\*(\.\w+)*$", pattern))):
        return []
    paths = sorted(filter(os.path.isfile, glob(pattern.replace("[", "[[]"))))  # on Windows a bracket is no wildcard
    return [os.path.join(os.curdir, path) if path.startswith("-") else path for path in paths]


def _cure(stray: str, parser: argparse.ArgumentParser) -> str:
    """What was probably meant by an argument that the command does not take."""
    from difflib import get_close_matches

    if not stray.startswith("-"):
        return '; put a formula in quotes, as in "a xor b"'
    option = stray.partition("=")[0]
    if option in ("-o", "--output"):
        return "; compile, learn and export write files, and for a truth table -o takes .csv, .md or .tex"
    close = get_close_matches(option, re.findall(r"--[a-z-]+", parser.format_usage()), 1, 0.7)
    return f"; did you mean {close[0]}?" if close else ""


def _no_command(arguments: list[str]) -> int:
    if arguments == ["--version"]:
        say(f"tcircuit {__version__}")
    elif not arguments or arguments[0] in ("-h", "--help"):
        say("usage: tcircuit COMMAND ...\n\nCompile Boolean logic to small, proved networks of threshold units.\n")
        say(*(f"  {name:10}{summary}" for name, summary in COMMANDS.items()))
        say('\nTry tcircuit compile "a xor b" -o xor.svg, or tcircuit COMMAND --help.')
    else:
        raise InputError(f"begin with a command ({', '.join(COMMANDS)}), not {arguments[0][:40]!r}")
    return 0 if arguments else 2


def describe_error(error: TcircuitError) -> dict[str, object]:
    """An error as JSON."""
    fields: dict[str, object] = {"kind": type(error).__name__, "message": str(error), "status": error.exit_status}
    if isinstance(error, InputError):
        fields |= {"file": error.file, "line": error.line, "column": error.column}
    if isinstance(error, LimitError):
        fields |= {"impossible": error.impossible, "nearest": error.nearest}
    return fields
