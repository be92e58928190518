"""A flat module as Yosys's `write_json` describes it, with its nets as nodes of `Bits`."""

import json
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from tcircuit.read import limits
from tcircuit.read.file import File
from tcircuit.read.verilog.bits import ONE, ZERO, Word, X, Z

_CONSTANTS = {"0": ZERO, "1": ONE, "x": X, "z": Z}
_SHIFT = Z + 1 - 2  # Yosys numbers its nets from 2


class Wire(NamedTuple):
    nodes: Word  # lowest index first
    offset: int
    direction: str | None
    place: str
    ascends: bool  # as [0:7] does

    def bit_name(self, name: str, k: int) -> str:
        return name if len(self.nodes) == 1 and not self.offset else f"{name}[{self.offset + k}]"


class Cell(NamedTuple):
    type: str
    parameters: dict[str, str]
    ports: dict[str, Word]
    place: str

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
        modules = json.loads(_text(path), object_hook=self._compact, strict=False)["modules"].values()
        top = next(module for module in modules if "top" in module["attributes"])
        self.cells: dict[str, Cell] = top["cells"]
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
            ascends = bool(entry.get("upto"))
            return Wire(
                nodes[::-1] if ascends else nodes, entry.get("offset", 0), entry.get("direction"), place, ascends
            )
        if isinstance(entry.get("hide_name"), int) and "connections" in entry:
            ports = {port: self._nodes(nets) for port, nets in entry["connections"].items()}
            parameters = self._shared.setdefault(tuple(entry["parameters"].items()), entry["parameters"])
            return Cell(entry["type"], parameters, ports, entry["attributes"].get("src", ""))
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


def constant(digits: str) -> list[int]:
    return [_CONSTANTS[digit] for digit in reversed(digits)]
