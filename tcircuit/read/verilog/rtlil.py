"""The part of RTLIL, Yosys's own text format, that a flat module without processes needs."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tcircuit.read.verilog.bits import ONE, ZERO, Bits, Word, X, Z

_CONSTANTS = {"0": ZERO, "1": ONE, "z": Z}


class Wire(NamedTuple):
    name: str
    nodes: range
    offset: int
    is_ascending: bool  # declared [low:high], so that the lowest index is the most significant bit
    place: str

    def bit_name(self, node: int) -> str:
        if len(self.nodes) == 1 and not self.offset:
            return self.name
        return f"{self.name}[{self.offset + self.by_index().index(node)}]"

    def by_index(self) -> range:
        return self.nodes[::-1] if self.is_ascending else self.nodes


class Cell(NamedTuple):
    type: str
    name: str
    parameters: dict[str, str]
    ports: dict[str, Word]
    place: str

    def flag(self, parameter: str) -> bool:
        return "1" in self.parameters.get(parameter, "").rpartition("'")[2]


class Module:
    """Wires become nodes of `bits` and are connected there. Cells are handed on one by one, so none is kept."""

    def __init__(self, bits: Bits) -> None:
        self.bits = bits
        self.ports: dict[int, tuple[str, Wire]] = {}  # by position: the direction and the wire
        self.named: list[Wire] = []  # the user's own wires, in order of nodes
        self.readers: Counter[int] = Counter()  # of each unnamed wire of several bits, by its first node
        self._wires: dict[str, range] = {}

    def wire_of(self, node: int) -> Wire | None:
        k = bisect_right(self.named, node, key=lambda wire: wire.nodes.start) - 1
        return self.named[k] if k >= 0 and node in self.named[k].nodes else None

    def read(self, lines: Iterable[str]) -> Iterator[Cell]:
        cell, place = None, ""
        for line in lines:
            keyword, *words = line.strip(" \r\n").split(" ")
            if keyword == "attribute":
                place = words[1] if words[0] == "\\src" else place
            elif keyword == "connect" and cell:
                cell.ports[words[0][1:]] = self._signal(words[:0:-1], is_read=words[0] != "\\Y")
            elif keyword == "parameter" and cell:
                cell.parameters[words[-2][1:]] = words[-1]
            elif keyword == "connect":
                words.reverse()
                self.bits.connect(self._signal(words, is_read=False), self._signal(words))
            elif keyword == "wire":
                self._declare(words, place)
                place = ""
            elif keyword == "cell":
                cell, place = Cell(words[0], words[1], {}, {}, place), ""
            elif keyword == "end" and cell:
                yield cell
                cell = None

    def _declare(self, words: list[str], place: str) -> None:
        def number(keyword: str, default: int) -> int:
            return int(words[words.index(keyword) + 1]) if keyword in words else default

        nodes = self._wires[words[-1]] = self.bits.wire(number("width", 1))
        if words[-1][0] == "\\":
            self.named.append(wire := Wire(words[-1][1:], nodes, number("offset", 0), "upto" in words, place))
            for direction in ("input", "output", "inout"):
                if direction in words:
                    self.ports[number(direction, 0)] = direction, wire

    def _signal(self, words: list[str], is_read: bool = True) -> Word:
        """Take one signal off the end of `words`, which are reversed."""
        if words[-1] != "{":
            return self._chunk(words, is_read)
        words.pop()
        chunks = []
        while words[-1] != "}":
            chunks.append(self._chunk(words, is_read))
        words.pop()
        return [node for chunk in reversed(chunks) for node in chunk]

    def _chunk(self, words: list[str], is_read: bool) -> Word:
        word = words.pop()
        if word[0] not in "\\$":
            return constant(word)
        nodes = self._wires[word]
        if is_read and word[0] == "$" and len(nodes) > 1:
            self.readers[nodes.start] += 1
        if words and words[-1][0] == "[":
            high, _, low = words.pop()[1:-1].partition(":")
            return nodes[int(low or high) : int(high) + 1]
        return nodes


def constant(word: str) -> list[int]:
    """The bits of `4'01xz`, in which one x may stand for all, or of a 32-bit integer."""
    width, _, digits = word.partition("'") if "'" in word else ("32", "", f"{int(word) & 0xFFFFFFFF:032b}")
    digits = digits.removeprefix("s").rjust(int(width), "x")
    return [_CONSTANTS.get(digit, X) for digit in digits[::-1][: int(width)]]
