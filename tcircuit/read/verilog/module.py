"""A flat module as Yosys's `write_json` describes it, with its nets as nodes of `BitGraph`."""

import json
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from tcircuit.model.buses import Direction, Port
from tcircuit.read import limits
from tcircuit.read.file import File
from tcircuit.read.verilog.indices import INDEX_BITS
from tcircuit.read.verilog.rewriting import WILDCARDS
from tcircuit.read.verilog.sources import places
from tcircuit.read.words.bits import ONE, ZERO, Word, X, Z

_CONSTANTS = {"0": ZERO, "1": ONE, "x": X, "z": Z}
_SHIFT = Z + 1 - 2  # Yosys numbers its nets from 2


class Wire(NamedTuple):
    nodes: Word  # lowest index first
    offset: int
    direction: str | None
    place: str
    ascends: bool  # as [0:7] does
    signed: bool

    def bit_name(self, name: str, k: int) -> str:
        return name if len(self.nodes) == 1 and not self.offset else f"{name}[{self.offset + k}]"

    def port(self, name: str, direction: Direction) -> Port:
        low, high = self.offset, self.offset + len(self.nodes) - 1
        ends = None if low == high == 0 else (low, high) if self.ascends else (high, low)
        return Port(name, direction, ends, self.signed)


class Cell(NamedTuple):
    type: str
    parameters: dict[str, str]
    ports: dict[str, Word]
    place: str
    has_wildcards: bool  # it is part of a casex

    def flag(self, parameter: str) -> bool:
        return "1" in self.parameters.get(parameter, "")


class Label(NamedTuple):
    """What the source calls a node."""

    name: str
    wire: str
    position: int
    place: str


class Module:
    def __init__(self, path: Path, file: File) -> None:
        self._file = file
        self.size = Z + 1  # more than any node
        self.initial: dict[int, int] = {}  # the constant that a reg starts with
        self._shared: dict[tuple[tuple[str, str], ...], dict[str, str]] = {}
        design = json.loads(_text(path), object_hook=self._compact, strict=False)
        self.version = tuple(map(int, re.findall(r"\d+", design["creator"])[:2]))
        top = next(module for module in design["modules"].values() if "top" in module["attributes"])
        self.cells: dict[str, Cell] = top["cells"]
        self.integer_cases = {  # the lines that have become a `case` on a number as wide as an index
            line
            for name, cell in self.cells.items()
            if cell.type == "$eq" and is_branching(name, cell) and len(cell.ports["A"]) >= INDEX_BITS
            for line in places(cell.place)
        }
        self.ports, self.wires = (
            {name.removeprefix("\\"): wire for name, wire in top[key].items() if wire} for key in ("ports", "netnames")
        )

    @cached_property
    def labels(self) -> dict[int, Label]:
        return {
            node: Label(wire.bit_name(name, k), name, k, wire.place)
            for name, wire in self.wires.items()
            for k, node in enumerate(wire.nodes)
        }

    def _compact(self, entry: dict[str, Any]) -> Any:
        """Shrink each cell and wire as soon as it is parsed, since there may be millions."""
        if isinstance(entry.get("bits"), list) and ("hide_name" in entry or "direction" in entry):
            self._file.check(len(entry["bits"]), limits.PORTS, "bits in one vector")
            nodes = self._nodes(entry["bits"])
            if entry.get("hide_name"):
                return None
            attributes = entry.get("attributes", {})
            place = attributes.get("src", "")
            if not attributes.get("init", "?").strip("01xz"):
                self.initial.update(zip(nodes, constant(attributes["init"]), strict=False))
            ascends, signed = bool(entry.get("upto")), bool(entry.get("signed"))
            nodes = nodes[::-1] if ascends else nodes
            return Wire(nodes, entry.get("offset", 0), entry.get("direction"), place, ascends, signed)
        if isinstance(entry.get("hide_name"), int) and "connections" in entry:
            ports = {port: self._nodes(nets) for port, nets in entry["connections"].items()}
            parameters = self._shared.setdefault(tuple(entry["parameters"].items()), entry["parameters"])
            attributes = entry["attributes"]
            return Cell(entry["type"], parameters, ports, attributes.get("src", ""), WILDCARDS in attributes)
        return entry

    def _nodes(self, nets: Sequence[int | str]) -> Word:
        nodes = tuple([_CONSTANTS[net] if isinstance(net, str) else net + _SHIFT for net in nets])
        self.size = max(self.size, max(nodes, default=0) + 1)
        return nodes


def _text(path: Path) -> str:
    data = path.read_bytes()
    if b"\\uFFFFFF" in data:  # how older versions write a byte of UTF-8
        data = re.sub(rb"(\\\\)|\\uFFFFFF(\w\w)", lambda match: match[1] or bytes.fromhex(match[2].decode()), data)
    return data.decode(errors="replace")


def is_branching(name: str, cell: Cell) -> bool:
    """Whether a cell is part of an `if` or a `case`."""
    return "$procmux$" in name and cell.type in ("$eq", "$mux", "$pmux")


def plain_name(path: str) -> str:
    """The identifier that a wire is declared by: `t` for `u.t[3]`, which is a word of a memory in an instance."""
    path = path.partition("$func$")[0] if path.endswith("$result") else path  # of a call of a function
    return path.rpartition(".")[2].partition("[")[0]


def constant(digits: str) -> list[int]:
    return [_CONSTANTS[digit] for digit in reversed(digits)]
