"""Writing a network in the format that a file's extension names.

A writer is a function of the network, the options and a list to which it may add notes. It returns the file's
content and touches no file, so that everything that can be refused is refused before anything is written.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from tcircuit.errors import InputError, MissingExtraError
from tcircuit.model.network import Activation, Network, Show, listed
from tcircuit.model.options import check, option
from tcircuit.model.state import Timing
from tcircuit.write.files import check_writable, write_whole


@dataclass(frozen=True)
class WriteOptions:
    only: str | Sequence[str] | None = option(None, "draw only the units that this output needs", "OUTPUT")
    show: Show = option("bias", "how to show a unit (default: %(default)s)")
    bipolar: bool = False  # declared with the options of reading
    activation: Activation = option("step", "for .onnx and .safetensors")
    sums: bool = option(False, "give a truth table a column for each unit's sum")
    title: str = "network"  # what a module, model or page is called: its file's name, once there is a file
    origin: str = ""  # what a page gives as the source: a formula, or the name of a file

    def __post_init__(self) -> None:
        check(self)


class Format(NamedTuple):
    module: str  # loaded only when it is needed
    writer: str
    option: str | None = None  # "only" or "activation", for the formats that heed it
    extra: str | None = None  # the package that it needs, and the extra of that name
    holds_state: bool = True


FORMATS = {
    ".json": Format("saved", "saved"),
    ".proof": Format("proof", "proof"),
    ".expr": Format("expr", "expr"),
    ".svg": Format("diagram", "svg", "only"),
    ".png": Format("diagram", "png", "only"),
    ".pdf": Format("diagram", "pdf", "only"),
    ".dot": Format("diagram", "dot", "only"),
    ".html": Format("page", "page", "only"),
    ".graphml": Format("graphml", "graphml"),
    ".csv": Format("table", "csv"),
    ".md": Format("table", "markdown"),
    ".tex": Format("table", "latex"),
    ".v": Format("verilog", "verilog"),
    ".blif": Format("blif", "blif"),
    ".th": Format("th", "th", holds_state=False),
    ".onnx": Format("onnx", "model", "activation", extra="onnx"),
    ".safetensors": Format("safetensors", "tensors", "activation", extra="safetensors"),
    ".nir": Format("nir", "graph", extra="nir"),
}
_READ_BY_BIT = (".expr", ".graphml", ".csv", ".blif", ".th")  # these read back, with no place for a declaration


def check_paths(paths: Iterable[str | PathLike[str]]) -> None:
    """Raise now what saving to these paths would raise whatever the network."""
    for path in map(Path, paths):
        extra = _format(path).extra
        if extra and find_spec(extra) is None:
            raise MissingExtraError(f"writing {path.suffix}", extra)
        check_writable(path)


def render_all(
    network: Network, paths: Iterable[str | PathLike[str]], options: WriteOptions
) -> tuple[dict[Path, bytes], list[str]]:
    """The content of each file, and notes for the user. Nothing is written."""
    formats = {path: _format(path) for path in map(Path, paths)}
    check_paths(formats)
    if network.registers and (unfit := [path for path, format in formats.items() if not format.holds_state]):
        raise InputError(
            f"{unfit[0].suffix} files cannot hold the network's registers; write .blif or .v, which can, "
            "or keep only the logic of one step, with compile --cut-latches or network.core",
            str(unfit[0]),
        )
    only = [options.only] if isinstance(options.only, str) else options.only
    pictured = network.cone(*only) if only else network
    contents: dict[Path, bytes] = {}
    notes = []
    for path, (module, writer, heeded, *_) in formats.items():
        remarks: list[str] = []
        write = getattr(import_module(f"{__name__}.{module}"), writer)
        title = path.stem.encode(errors="replace").decode()
        try:
            content = write(pictured if heeded == "only" else network, replace(options, title=title), remarks)
        except InputError as error:
            raise InputError(error.cause, str(path)) from None
        if path.suffix.lower() in _READ_BY_BIT and (lost := [port.name for port in network.ports if not port.is_plain]):
            remarks.append(f"this format keeps the bits of {listed(lost)}, but not their sign or significance")
        contents[path] = content.encode() if isinstance(content, str) else content
        notes += [f"{path}: {remark}" for remark in remarks]
    for name, is_given in (("only", bool(only)), ("activation", options.activation != "step")):
        if is_given and all(format.option != name for format in formats.values()):
            heeding = ", ".join(suffix for suffix, format in FORMATS.items() if format.option == name)
            notes.append(f"--{name} changed nothing: it is for {heeding}")
    return contents, notes


def save_all(network: Network, paths: Sequence[str | PathLike[str]], options: WriteOptions) -> list[str]:
    """Write every file or none. Returns notes for the user."""
    if not paths:
        raise InputError('save needs a file name, such as "network.json"')
    contents, notes = render_all(network, paths, options)
    write_whole(contents)
    return notes


def picture(network: Network) -> str | None:
    """The diagram as SVG, unless there is too much to draw."""
    from tcircuit.write import diagram

    return diagram.svg(network, WriteOptions(), []).decode() if diagram.is_readable(network) else None


def timing_of(timing: Timing) -> str:
    """The timing in words, for a note or a caption."""
    period, latency = (f"{ticks:,} tick{'s' * (ticks != 1)}" for ticks in timing)
    return (
        f"period {timing.period:,}, latency {timing.latency:,}: "
        f"hold each step's inputs for {period}; its outputs come {latency} after it starts"
    )


def _format(path: Path) -> Format:
    if path.suffix.lower() not in FORMATS:
        fault = f"cannot write {path.suffix} files" if path.suffix else "the name has no extension to give the format"
        raise InputError(f"{fault}; use one of {' '.join(FORMATS)}", str(path))
    return FORMATS[path.suffix.lower()]
