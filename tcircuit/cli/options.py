"""Options that several commands share, and what to do with them."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace, _ArgumentGroup
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import Field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tcircuit import progress
from tcircuit.cli.console import warn
from tcircuit.model.circuit import Circuit
from tcircuit.model.network import Network
from tcircuit.model.options import choices, chosen
from tcircuit.read import ReadOptions, format_of, read_source
from tcircuit.write import WriteOptions, check_paths, save_all
from tcircuit.write.files import protect

if TYPE_CHECKING:
    from tcircuit.model.dataset import Dataset

SOURCE_HELP = "a formula, a file with a known extension, or - for standard input"


def add_source(parser: ArgumentParser) -> None:
    """One SOURCE, which `read(args)` reads, and the options on how to read it."""
    parser.add_argument("source", metavar="SOURCE", help=SOURCE_HELP)
    add_read_options(parser)


def add_read_options(parser: ArgumentParser) -> None:
    add_options(parser.add_argument_group("reading"), declared(ReadOptions))
    verilog = parser.add_argument_group("reading Verilog", "All but --top may be repeated.")
    add_options(verilog, declared(ReadOptions, "Verilog"))


def add_output_options(parser: ArgumentParser, *, required: bool = False) -> None:
    """The options that `save` obeys. Reports obey `--show` too."""
    group = parser.add_argument_group("writing")
    help = "write the network in the format of FILE's extension; may be repeated"
    group.add_argument(
        "-o", "--output", action="append", type=Path, default=[], required=required, metavar="FILE", help=help
    )
    add_options(group, declared(WriteOptions))


def declared(record: type[Any], section: str = "") -> list[Field[Any]]:
    """The fields that `model.options.option` made for one section of the help."""
    return [field for field in fields(record) if field.metadata.get("section") == section]


def add_options(group: _ArgumentGroup, options: Iterable[Field[Any]]) -> None:
    """An argument for each field. `chosen(record, vars(args))` gives the record back."""
    kinds: dict[str, dict[str, Any]] = {
        "text": {},
        "integer": {"type": int},
        "count": {"type": whole_number},
        "limit": {"type": limit},
        "names": {"type": names},
        "repeated": {"action": "append", "default": []},
    }
    for field in options:
        details = field.metadata
        value = {"default": field.default, "metavar": details["metavar"], "choices": choices(field.type)}
        how = {"action": "store_true"} if field.type is bool else value | kinds[details["kind"]]
        flag = details["flag"] or "--" + field.name.rstrip("_").replace("_", "-")
        group.add_argument(flag, dest=field.name, help=details["help"], **how)


def names(text: str) -> tuple[str, ...]:
    found = tuple(name.strip() for name in text.split(","))
    if not all(found):
        raise ArgumentTypeError(f"expected names between commas, not {text!r}")
    return found


def limit(text: str) -> int | None:
    return None if text.lower() == "none" else whole_number(text)


def whole_number(text: str) -> int:
    with suppress(ValueError):
        if int(text) >= 1:
            return int(text)
    raise ArgumentTypeError(f"expected a whole number of at least 1, not {text!r}")


def read(args: Namespace, source: str | None = None) -> Circuit | Network:
    """Read a SOURCE (by default the only one) and print its reader's notes. No `-o` may name a file that is read."""
    source = args.source if source is None else source
    if outputs := getattr(args, "output", []):  # a file that cannot be written is refused before any work is done
        protect([source], outputs)
        check_paths(outputs)
    if source != "-":
        progress.advance("reading")
    result = read_source(source, chosen(ReadOptions, vars(args)))
    if isinstance(result, Circuit):
        protect(result.files, outputs)
        for note in result.notes:
            warn(f"note: {note}")
    args.origin = _origin(source, result, is_file=bool(args.format or format_of(source)))  # one of the WriteOptions
    return result


def read_examples(args: Namespace) -> "Circuit | Network | Dataset":
    """As `read`, for the commands that take real-valued data too."""
    from tcircuit.model.dataset import Dataset, read_or_dataset

    source = read_or_dataset(lambda: read(args))
    for note in source.notes if isinstance(source, Dataset) else ():
        warn(f"note: {note}")
    return source


def _origin(source: str, result: Circuit | Network, is_file: bool) -> str:
    """A formula as it was read, or a file's name. Its folder is left out, since pages get passed on."""
    if is_file and source != "-":
        return Path(source).name
    reading = result.reading if isinstance(result, Circuit) else ()
    return "\n".join(reading) or ("standard input" if source == "-" else source)


def save(network: Network, args: Namespace, paths: list[Path] | None = None) -> None:
    """Write every file (by default those of `-o`), all or none, and print the writers' notes."""
    if not (paths or args.output):
        return
    progress.advance("writing")
    for note in save_all(network, paths or args.output, chosen(WriteOptions, vars(args))):
        warn(f"note: {note}")
