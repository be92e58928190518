"""AIGER, ASCII and binary: https://github.com/arminbiere/aiger (FORMAT). The header, not the extension, tells which."""

import codecs
import io
import re
from array import array
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tcircuit.errors import InputError
from tcircuit.model.circuit import FALSE, Circuit, Gate
from tcircuit.model.names import fresh
from tcircuit.model.order import LoopError, needed, topological
from tcircuit.model.state import suffixed
from tcircuit.read import ReadOptions, limits
from tcircuit.read.file import File, describe_loop, quoted
from tcircuit.read.ports import check_unique, numbered
from tcircuit.read.registers import Storage, with_state

Numbers = NDArray[np.int64]
_SYMBOL = re.compile(r"([ilob])([0-9]{1,9})\s+(.+)")
_DELTA_BYTES = 5
_UNDEFINED = "is read but never defined"


class Header(NamedTuple):
    variables: int
    inputs: int
    latches: int
    outputs: int
    gates: int
    bad: int = 0
    constraints: int = 0
    justice: int = 0
    fairness: int = 0


class Section(NamedTuple):
    literals: Numbers  # one row for each line
    lines: Numbers


def read_aiger(file: File, options: ReadOptions) -> Circuit:
    scanner = _Scanner(file)
    header = scanner.header
    notes = ["the bad-state properties are read as outputs"] if header.bad else []
    if scanner.is_binary:
        latches = scanner.section(header.latches, "latch", 1)
        outputs = scanner.section(header.outputs + header.bad, "output", 1)
        fanins = scanner.binary_gates()
        drivers = np.concatenate([outputs.literals, latches.literals]).ravel()
    else:
        ports = scanner.section(header.inputs, "input", 1)
        latches = scanner.section(header.latches, "latch", 2)
        outputs = scanner.section(header.outputs + header.bad, "output", 1)
        gates = scanner.section(header.gates, "AND gate", 3)
        fanins, drivers = _renumber(file, ports, latches, outputs, gates, notes)
    symbols = scanner.symbols()
    inputs = _names(symbols, {"i": header.inputs, "l": header.latches})
    states = inputs[header.inputs :]
    if not symbols["i"] and not (states and options.cut_latches):
        inputs = numbered("i", header.inputs, options.inputs) + states
    names = _names(symbols, {"o": header.outputs, "b": header.bad})
    check_unique(inputs, "the inputs and latches" if states else "the inputs", file)
    check_unique(names, "the outputs", file)
    core = Circuit(
        inputs=tuple(inputs),
        outputs=(*names, *suffixed(states, "_next", inputs + names)),
        drivers=tuple(drivers.tolist()),
        dont_cares=(FALSE,) * len(drivers),
        kinds=np.full(len(fanins), Gate.AND, np.uint8),
        starts=np.arange(0, 2 * len(fanins) + 1, 2, dtype=np.int64),
        fanins=fanins.astype(np.int32).ravel(),
        notes=tuple(notes),
    )
    cells = list(map(Storage, states, scanner.resets))
    return with_state(core, cells, options.cut_latches, lambda cause, k: file.error(cause, int(latches.lines[k])))


class _Scanner:
    """Reads the sections in turn. Nothing is allocated for what the header claims until the file has shown it."""

    def __init__(self, file: File) -> None:
        self.file, self.line = file, 0
        self.resets: list[int | None] = []  # by latch; None if it is uninitialised
        data = file.data.removeprefix(codecs.BOM_UTF8)
        self.is_binary = data.startswith(b"aig")
        if not self.is_binary:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        file.check(data.count(b"\n"), limits.LINES, "lines")
        self.stream = io.BytesIO(data)
        self.header = self._header()

    def _next(self) -> bytes:
        """The next line that is not blank, or nothing at the end of the file."""
        for text in self.stream:
            self.line += 1
            if not text.isspace():
                return text
        return b""

    def _error(self, cause: str) -> InputError:
        return self.file.error(cause, self.line)

    def _header(self) -> Header:
        text = self._next()
        words = text.decode(errors="replace").split(maxsplit=10)
        if not 6 <= len(words) <= 10 or words[0] != ("aig" if self.is_binary else "aag"):
            if not self.is_binary:
                self.file.text()  # the cause may be the encoding
            raise self._error(f"expected the header 'aag M I L O A' or 'aig M I L O A', not {_shown(text)}")
        if self.is_binary and text.endswith(b"\r\n"):
            raise self._error("the line ends of this binary file were converted, which damages it; copy it again")
        header = Header(*(self.file.count(word, "a count of the header", self.line) for word in words[1:]))
        if header.constraints or header.justice or header.fairness:
            raise self._error("constraints, justice and fairness belong to model checking, and cannot be compiled")
        self.file.check(header.gates, limits.GATES, "gates", self.line)
        self.file.check(header.inputs + header.latches, limits.PORTS, "inputs", self.line)
        self.file.check(header.outputs + header.bad + header.latches, limits.PORTS, "outputs", self.line)
        defined = header.inputs + header.latches + header.gates
        if header.variables < defined or (self.is_binary and header.variables > defined):
            raise self._error(f"the header's M is {header.variables:,}, but I + L + A is {defined:,}")
        return header

    def section(self, count: int, what: str, width: int) -> Section:
        """`count` lines of `width` literals."""
        literals, lines, largest = array("q"), array("q"), 2 * self.header.variables + 1
        reset = rb"(?:\s+(\d{1,18}))?" if what == "latch" else b""
        pattern = re.compile(rb"\s*" + rb"\s+".join([rb"(\d{1,18})"] * width) + reset + rb"\s*")
        for k in range(count):
            if not (text := self._next()):
                raise self._error(f"the file is cut short: it ends before {what} {k + 1:,} of {count:,}")
            if not (match := pattern.fullmatch(text)):
                expected = f"{width} literals" if width > 1 else "one literal"
                raise self._error(f"expected {expected} for {what} {k + 1:,} of {count:,}, not {_shown(text)}")
            literals.extend(map(int, match.groups()[:width]))
            lines.append(self.line)
            if reset:
                own = 2 * (self.header.inputs + k + 1) if self.is_binary else literals[-2]
                if (value := int(match[width + 1] or 0)) not in (0, 1, own):
                    raise self._error(f"a latch's reset must be 0, 1 or its own literal {own}")
                self.resets.append(value if value < 2 else None)
            if text[-1:].isdigit() and 0 < 10 * literals[-1] <= largest:
                raise self._error("the file may be cut short inside this number; if it is whole, end the line")
        section = Section(np.array(literals).reshape(count, width), np.array(lines))
        _refuse(self.file, section, section.literals > largest, f"is above {largest}, the most that the header allows")
        return section

    def binary_gates(self) -> Numbers:
        count, start = self.header.gates, self.stream.tell()
        data = np.frombuffer(self.stream.read(2 * _DELTA_BYTES * count), np.uint8)
        ends = np.flatnonzero(data < 128)[: 2 * count]
        sizes = np.diff(ends, prepend=-1)
        if len(ends) < 2 * count:
            raise self.file.error(f"the file is cut short or damaged: it holds {len(ends) // 2:,} of {count:,} gates")
        deltas = data[ends].astype(np.int64)
        for k in range(1, _DELTA_BYTES):
            longer = np.flatnonzero(sizes > k)
            deltas[longer] = deltas[longer] << 7 | data[ends[longer] - k] & 127
        own = 2 * (self.header.inputs + self.header.latches + 1 + np.arange(count))[:, None]
        fanins: Numbers = own - deltas.reshape(count, 2).cumsum(axis=1)
        if len(bad := np.flatnonzero(((fanins < 0) | (fanins == own)).ravel() | (sizes > _DELTA_BYTES))):
            place = f"AND gate {bad[0] // 2 + 1:,}, at byte {start + ends[bad[0]]:,},"
            raise self.file.error(f"the file is damaged: {place} does not read two earlier literals")
        size = int(sizes.sum())
        self.line += int(np.count_nonzero(data[:size] == ord("\n")))
        self.stream.seek(start + size)
        return fanins

    def symbols(self) -> dict[str, dict[int, str]]:
        header = self.header
        counts = {"i": header.inputs, "l": header.latches, "o": header.outputs, "b": header.bad}
        symbols: dict[str, dict[int, str]] = {kind: {} for kind in counts}
        # ABC follows the comment's `c` with binary data rather than a line end.
        while (text := self._next()) and not text.lstrip().startswith(b"c"):
            try:
                match = _SYMBOL.fullmatch(text.decode().strip())
            except UnicodeDecodeError:
                raise self._error("this symbol is not UTF-8 text") from None
            if not match:
                fault = "the header's counts leave this line over" if text[:1].isdigit() else "expected a symbol or 'c'"
                raise self._error(f"{fault}: {_shown(text)}")
            if self.is_binary and not text.endswith(b"\n"):
                raise self._error("the file is cut short inside this symbol")
            kind, position = match[1], int(match[2])
            if position >= counts[kind]:
                raise self._error(f"there is no {kind}{position}: the header counts {counts[kind]:,}, from 0")
            if position in symbols[kind]:
                raise self._error(f"{kind}{position} is named twice")
            symbols[kind][position] = match[3]
        return symbols


def _renumber(
    file: File, inputs: Section, latches: Section, outputs: Section, gates: Section, notes: list[str]
) -> tuple[Numbers, Numbers]:
    """The fanins and drivers of an ASCII file, as a binary file would number them."""
    sections = (Section(np.zeros((1, 1), np.int64), np.zeros(1, np.int64)), inputs, latches, gates)
    defined = Section(
        np.concatenate([s.literals[:, :1] for s in sections]), np.concatenate([s.lines for s in sections])
    )
    _refuse(file, defined, defined.literals & 1 == 1, "is odd, so it cannot be an input, a latch or a gate")
    variables, nodes = np.unique(defined.literals >> 1, return_index=True)
    is_repeated = np.ones(defined.literals.shape, bool)
    is_repeated[nodes] = False
    _refuse(file, defined, is_repeated, "is already defined")

    def resolve(literals: Numbers) -> Numbers:
        """Negative for a literal that is not defined."""
        found = np.searchsorted(variables, literals >> 1).clip(max=len(variables) - 1)
        return np.where(variables[found] == literals >> 1, 2 * nodes[found] + (literals & 1), -1)

    ends = [outputs, Section(latches.literals[:, 1:], latches.lines)]
    for section in ends:
        _refuse(file, section, resolve(section.literals) < 0, _UNDEFINED)
    drivers = np.concatenate([resolve(section.literals) for section in ends]).ravel()
    reads = Section(gates.literals[:, 1:], gates.lines)
    fanins = resolve(reads.literals)
    first = len(nodes) - len(fanins)
    starts, sources = np.arange(0, fanins.size + 1, 2), (fanins >> 1).ravel() - first
    try:
        order = np.array(topological(starts, sources), np.int64)
    except LoopError as loop:
        cause = describe_loop([str(literal) for literal in gates.literals[loop.gates, 0].tolist()])
        raise file.error(cause, int(gates.lines[loop.gates[0]])) from None
    if len(undefined := np.argwhere(fanins < 0)):
        is_needed = needed((drivers >> 1) - first, starts, sources)
        _refuse(file, reads, (fanins < 0) & is_needed[:, None], _UNDEFINED)
        gate, side = undefined[0]
        cause = f"literal {reads.literals[gate, side]} {_UNDEFINED}"
        notes.append(f"line {reads.lines[gate]}: {cause}; the gates that feed no output are left out")
        order = order[is_needed[order]]
    moved = 2 * np.arange(len(nodes))
    moved[first + order] = 2 * (first + np.arange(len(order)))
    return moved[fanins[order] >> 1] | fanins[order] & 1, moved[drivers >> 1] | drivers & 1


def _refuse(file: File, section: Section, is_bad: NDArray[np.bool_], fault: str) -> None:
    if is_bad.any():
        row, column = np.argwhere(is_bad)[0]
        raise file.error(f"literal {section.literals[row, column]} {fault}", int(section.lines[row]))


def _names(symbols: dict[str, dict[int, str]], counts: dict[str, int]) -> list[str]:
    taken = {name for names in symbols.values() for name in names.values()}
    return [symbols[kind].get(k) or fresh(f"{kind}{k}", taken) for kind, count in counts.items() for k in range(count)]


def _shown(text: bytes) -> str:
    return quoted(text[:100].decode(errors="replace").strip())
