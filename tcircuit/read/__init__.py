"""Reading a SOURCE: a formula, a file or standard input. One module per format, loaded only when it is needed."""

import os
import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import PurePath
from typing import Any

from tcircuit.errors import InputError
from tcircuit.model.certificate import Certificate
from tcircuit.model.circuit import Circuit
from tcircuit.model.network import Network
from tcircuit.model.options import option
from tcircuit.read.file import File
from tcircuit.read.ranges import with_ranges

# By extension, which is also the name that --from takes: the module that holds `read_<module>`.
FORMATS = {
    "expr": "formula",
    "csv": "table",
    "tsv": "table",
    "txt": "table",
    "xlsx": "table",
    "blif": "blif",
    "pla": "pla",
    "kiss2": "kiss2",
    "kiss": "kiss2",
    "aag": "aiger",
    "aig": "aiger",
    "bench": "bench",
    "truth": "truth",
    "th": "th",
    "v": "verilog",
    "sv": "verilog",
    "json": "saved",
}
_ONLY_WRITTEN = (".svg", ".png", ".pdf", ".dot", ".html", ".graphml", ".md", ".tex", ".onnx", ".safetensors", ".nir")
_SYNONYMS = {"formula": "expr", "aiger": "aig", "verilog": "v", "systemverilog": "sv"}
_DOTTED_FORMULA = re.compile(r"(.*[+&|^=].*|[^/\\]*\b[A-Za-z][0-9]*'?)\.(v|sv|th)", re.IGNORECASE)  # as `u.v` is


@dataclass(frozen=True)
class ReadOptions:
    """Each format heeds the options that apply to it, so one set serves sources of several formats."""

    format: str | None = option(
        None, "read SOURCE as a file of this format, whatever its name", "FORMAT", flag="--from"
    )
    inputs: tuple[str, ...] | None = option(
        None, "declare the inputs and their order; x1..x9 is a range", "A,B,C", "names"
    )
    outputs: tuple[str, ...] | None = option(None, "the output columns of a table", "Y,Z", "names")
    textbook: bool = option(False, "read every run of letters, such as AB, as a product")
    bipolar: bool = option(False, "signals are -1 and +1, in typed units and in what is shown")
    top: str | None = option(None, "the top module", "MODULE", section="Verilog")
    with_: tuple[str, ...] = option((), "another file of the same design", "FILE", "repeated", section="Verilog")
    define: tuple[str, ...] = option((), "define a macro", "NAME[=VALUE]", "repeated", section="Verilog")
    param: tuple[str, ...] = option(
        (), "set a parameter of the top module", "NAME=VALUE", "repeated", section="Verilog"
    )
    include: tuple[str, ...] = option((), "a folder to search for included files", "DIR", "repeated", section="Verilog")
    cut_latches: bool = option(False, "turn each register or latch into an input and an output")
    widths: Mapping[str, int] | int | None = None  # of the parameters of a Python function on integers
    keep: tuple[str, ...] = option((), "", kind="repeated", section="compiling")  # an option of that, but it adds gates

    @property
    def record(self) -> dict[str, object]:
        """Those that were given and change what a source means, with nothing that is or may hold a path."""
        values: dict[str, Any] = {name: getattr(self, name) for name in ("textbook", "bipolar", "top", "cut_latches")}
        for name in ("define", "param"):
            values[name] = [
                text if re.fullmatch(r"[\w$=+'-]*", text) else text.split("=")[0] + "=..."
                for text in getattr(self, name)
            ]
        return {name: value for name, value in values.items() if value}


def read_source(source: str | os.PathLike[str], options: ReadOptions | None = None) -> Circuit | Network:
    """A path is a file. So is a string with a known extension or a given format; `-` is standard input."""
    result = _read_source(source, options := options or ReadOptions())
    return replace(result, read_with=options.record) if isinstance(result, Circuit) else result


def _read_source(source: str | os.PathLike[str], options: ReadOptions) -> Circuit | Network:
    name = os.fspath(source)
    format = _known(options.format) if options.format is not None else format_of(name)
    if isinstance(source, str) and source == "-":
        return _read_standard_input(format, options)
    if format:
        return read_file(_open(name, isinstance(source, str) and options.format is None), format, options)
    if not isinstance(source, str):
        raise _unknown_format(name)
    try:
        return with_ranges(partial(_read_formula, source, None), options, source.__contains__)
    except InputError:
        if os.path.isfile(source):
            raise _unknown_format(name) from None
        raise


def _open(name: str, may_be_formula: bool) -> File:
    try:
        return File.open(name)
    except InputError as error:
        if may_be_formula and _DOTTED_FORMULA.fullmatch(name) and not os.path.exists(name):
            error.cause += " (if this is a formula, write `*` for each dot)"
        raise


def read_certificate(path: str | os.PathLike[str]) -> Certificate:
    from tcircuit.read.proof import read_proof

    return read_proof(File.open(os.fspath(path)))


def _unknown_format(name: str) -> InputError:
    suffix = PurePath(name).suffix.lower()
    if suffix in (".xls", ".xlsb", ".xlsm", ".ods", ".numbers"):
        return InputError("this kind of workbook cannot be read; save the sheet as CSV or .xlsx", name)
    if suffix == ".proof":
        return InputError("a proof is no source; give it to verify SOURCE NETWORK with --proof", name)
    if suffix in _ONLY_WRITTEN:
        return InputError(f"tcircuit writes {suffix} files but does not read them; keep a network as .json too", name)
    return InputError(f"the name does not tell the format; give --from with one of {', '.join(FORMATS)}", name)


def format_of(name: str) -> str | None:
    """The format that a file's name shows, in any case and under any `.gz`."""
    suffix = PurePath(name.lower().removesuffix(".gz")).suffix[1:]
    return suffix if suffix in FORMATS and "\n" not in name else None


def read_file(file: File, format: str, options: ReadOptions) -> Circuit | Network:
    def mentions(name: str) -> bool:
        return format == "xlsx" or name.encode(errors="replace") in file.data  # a workbook's text is packed

    return with_ranges(partial(_read_file, file, format), options, mentions)


def _read_file(file: File, format: str, options: ReadOptions) -> Circuit | Network:
    module = FORMATS[format]
    if module == "formula":
        return _read_formula(file.text(), file.name, options)
    if module == "table":
        return _read_table(file, format, options)
    read: Callable[..., Circuit | Network] = getattr(import_module(f"{__name__}.{module}"), f"read_{module}")
    try:
        result = read(file, replace(options, format=format))
    except InputError as error:
        if not error.cause.isascii() and not unicodedata.is_normalized("NFC", file.data.decode(errors="replace")):
            error.cause += (
                " (the file has accents stored apart from their letters, so names that look alike may differ)"
            )
        raise
    if not result.outputs:
        raise file.error("the file has no outputs, so there is nothing to compute")
    result = _cut(result, options)
    if options.inputs is None:
        return result
    from tcircuit.read.ports import with_inputs

    return with_inputs(result, options.inputs, file)


def _read_standard_input(format: str | None, options: ReadOptions) -> Circuit | Network:
    file = File.standard_input()
    try:
        return read_file(file, format or "expr", options)
    except InputError as error:
        if format is None:
            error.cause += " (standard input is read as a formula unless --from gives its format)"
        raise


def _read_formula(text: str, file: str | None, options: ReadOptions) -> Circuit | Network:
    from tcircuit.read.formula import read_formula

    result = read_formula(text, file=file, inputs=options.inputs, textbook=options.textbook, bipolar=options.bipolar)
    return _cut(result, options)


def _cut(source: Circuit | Network, options: ReadOptions) -> Circuit | Network:
    """A netlist has been cut by its reader already, since it may have latches that no register stands for."""
    return source.core if options.cut_latches else source


def _read_table(file: File, format: str, options: ReadOptions) -> Circuit:
    from tcircuit.read.table import read_table_file

    try:
        return read_table_file(file, format == "xlsx", options.inputs, options.outputs)
    except InputError as error:
        if format == "txt" and options.format is None:
            error.cause += " (a .txt file is read as a truth table unless --from gives its format)"
        raise


def _known(format: str) -> str:
    name = format.lower().removeprefix(".")
    if (name := _SYNONYMS.get(name, name)) not in FORMATS:
        raise InputError(f"there is no input format {format!r}; use one of {', '.join(FORMATS)}")
    return name
