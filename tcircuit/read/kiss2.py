"""State tables in KISS2: a few directives, and then rows of `inputs state next outputs`."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tcircuit.model.circuit import Circuit
from tcircuit.model.cubes import EITHER, ONE, ZERO, Cubes, cells_of
from tcircuit.model.state.machine import Machine, binary_codes
from tcircuit.read import ReadOptions, limits
from tcircuit.read.file import File, quoted
from tcircuit.read.overlap import TooManyStepsError, find_contradiction
from tcircuit.read.ports import check_unique, numbered

_ANY = ("*", "ANY", "-")  # in place of a state
_COUNTS = {".i": "inputs", ".o": "outputs", ".p": "rows", ".s": "states"}
_SYNONYMS = {".inputs": ".ilb", ".outputs": ".ob", ".end": ".e", ".end_kiss": ".e"}  # of a table that is set in BLIF
_IGNORED = (".model", ".start_kiss", ".latch_order", ".code")


class _Row(NamedTuple):
    inputs: str
    present: str
    following: str
    outputs: str
    line: int


def read_kiss2(file: File, options: ReadOptions) -> Circuit:
    table = _Parser(file)
    table.parse()
    inputs = table.names(".ilb", ".i") or numbered("x", table.counts[".i"], options.inputs)
    outputs = table.names(".ob", ".o") or numbered("y", table.counts[".o"])
    check_unique([*inputs, *outputs], "the inputs and outputs", file)
    machine, lines = table.machine()
    # No state has the code 0. The registers come to it when no row gives a next state, and no row leads out of it.
    codes = binary_codes(range(1, len(machine.states) + 1))
    _check_agreement(machine, codes, lines, outputs, file)
    circuit = machine.core(inputs, outputs, codes).with_registers(codes[0].tolist())
    return replace(circuit, machine=machine, notes=tuple(table.notes))


def _check_agreement(machine: Machine, codes: Cubes, lines: NDArray[np.int64], outputs: list[str], file: File) -> None:
    signs = np.frombuffer(b"01-", np.uint8)[np.hstack([machine.inputs, codes[machine.present]])]
    values = machine.values(codes)
    try:
        clash = find_contradiction(signs, values == ONE, values == ZERO)
    except TooManyStepsError as error:
        raise file.error(str(error)) from None
    if not clash:
        return
    first, second = sorted(clash)
    column = np.flatnonzero(values[first] + values[second] == ONE)[0]
    if column < len(outputs):
        what = f"{quoted(outputs[column])} is both 0 and 1"
    else:
        what = "the next state is both " + " and ".join(quoted(machine.states[machine.following[r]]) for r in clash)
    row = np.maximum(signs[first], signs[second])[: machine.inputs.shape[1]].tobytes().decode().replace("-", "0")
    where = f"in state {quoted(machine.states[machine.present[first]])}" + (f" on {quoted(row)}" if row else "")
    raise file.error(f"{where}, {what}; the other row is on line {lines[first]}, and one must change", lines[second])


def _cells(patterns: list[str]) -> Cubes:
    signs = np.frombuffer("".join(patterns).encode(), np.uint8).reshape(len(patterns), len(patterns[0]))
    return cells_of(signs == ord("0"), signs == ord("1"))


class _Parser:
    def __init__(self, file: File) -> None:
        self.counts: dict[str, int] = {}  # by directive
        self.notes: list[str] = []
        self._file, self._rows = file, list[_Row]()
        self._directives: dict[str, tuple[list[str], int]] = {}  # the words after each, and its line

    def parse(self) -> None:
        for line, text in self._file.lines():
            if not (words := text.partition("#")[0].split()):
                continue
            keyword = _SYNONYMS.get(words[0].lower(), words[0].lower())
            if keyword in (*_IGNORED, ".e"):
                self._directives.setdefault(keyword, ([], line))
            elif ".e" in self._directives:
                raise self._file.error(f"{quoted(text.strip())} comes after the table's end; move .e below it", line)
            elif keyword[0] == ".":
                self._directive(keyword, words[1:], line)
            else:
                self._row(words, line)
        if not self._rows:
            raise self._file.error("the file has no rows; a row is `inputs state next outputs`")
        if ".code" in self._directives:
            self.notes.append(f"line {self._directives['.code'][1]}: .code is not used; the codes are chosen anew")

    def names(self, keyword: str, counter: str) -> list[str]:
        names, line = self._directives.get(keyword, ([], 0))
        if line and len(names) != (count := self.counts[counter]):
            raise self._file.error(f"this line has {len(names):,} names, but {counter} is {count:,}", line)
        return names

    def machine(self) -> tuple[Machine, NDArray[np.int64]]:
        """With a row for each state in place of one for any state, and the line of each row."""
        rows, states = self._rows, self._states()
        self._check_count(".p", len(rows))
        self._check_count(".s", len(states))
        copies = np.array([len(states) if row.present in _ANY else 1 for row in rows])
        self._check_size(int(copies.sum()), None)
        number, origins = {name: k for k, name in enumerate(states)}, np.repeat(np.arange(len(rows)), copies)
        present = np.concatenate(
            [[number[row.present]] if row.present in number else range(len(states)) for row in rows]
        )
        following = np.array([number.get(row.following, -1) for row in rows])
        inputs, outputs = _cells([row.inputs for row in rows]), _cells([row.outputs for row in rows])
        if (outputs == EITHER).all():
            self.notes.append("no row gives an output a value")
        machine = Machine(states, inputs[origins], present, following[origins], outputs[origins])
        return machine, np.array([row.line for row in rows])[origins]

    def _states(self) -> tuple[str, ...]:
        """The initial one, and then the others as they are first named."""
        named = [name for row in self._rows for name in (row.present, row.following) if name not in _ANY]
        if ".r" in self._directives:
            words, line = self._directives[".r"]
            if (initial := " ".join(words)) not in named:
                raise self._file.error(f".r must name one state of the table, and {quoted(initial)} is none", line)
        elif not named:
            raise self._file.error("no row names a state")
        elif (initial := next((row.present for row in self._rows if row.present not in _ANY), named[0])) != named[0]:
            self.notes.append(f"with no .r, the machine starts in {quoted(initial)}, the first state to have a row")
        return tuple(dict.fromkeys([initial, *named]))

    def _check_count(self, keyword: str, count: int) -> None:
        if (promised := self.counts.get(keyword, count)) == count:
            return
        doubt = f"{keyword} promises {promised:,} {_COUNTS[keyword]}, but the file has {count:,}"
        if promised > count and ".e" not in self._directives:
            cause = f"the file seems cut short: {doubt} and no .e; if it is whole, correct {keyword} or end it with .e"
            raise self._file.error(cause, self._directives[keyword][1])
        self.notes.append(doubt)

    def _check_size(self, rows: int, line: int | None) -> None:
        self._file.check(rows, limits.MACHINE_ROWS, "rows, with one for each state where a row has *,", line)
        self._file.check(rows * (self.counts[".i"] + self.counts[".o"]), limits.MACHINE_CELLS, "cells", line)

    def _directive(self, keyword: str, words: list[str], line: int) -> None:
        if keyword not in (*_COUNTS, ".r", ".ilb", ".ob"):
            raise self._file.error(f"unknown directive {quoted(keyword)}; KISS2 has .i .o .p .s .r .ilb .ob .e", line)
        if (first := self._directives.setdefault(keyword, (words, line))[1]) != line:
            raise self._file.error(f"{keyword} is given twice; the first is on line {first}", line)
        if keyword in _COUNTS:
            self.counts[keyword] = self._file.count(" ".join(words), keyword, line)
        if keyword in (".i", ".o"):
            self._file.check(self.counts[keyword], limits.COLUMNS, "columns", line)
        if self.counts.get(".o") == 0:
            raise self._file.error(".o must be at least 1", line)

    def _row(self, words: list[str], line: int) -> None:
        error, text = self._file.error, quoted(" ".join(words))
        if ".i" not in self.counts or ".o" not in self.counts:
            raise error(f"expected .i and .o, the numbers of inputs and outputs, before {text}", line)
        fields = words if self.counts[".i"] else ["", *words]
        if len(fields) != 4:
            raise error(f"a row is `{'inputs ' if self.counts['.i'] else ''}state next outputs`, not {text}", line)
        for keyword, cells in ((".i", fields[0]), (".o", fields[3])):
            if stray := cells.strip("01-"):
                raise error(f"{stray[0]!r} cannot be among a row's {_COUNTS[keyword]}: use 0, 1 or -", line)
            if len(cells) != (count := self.counts[keyword]):
                raise error(f"this row has {len(cells):,} {_COUNTS[keyword]}, but {keyword} is {count:,}", line)
        self._rows.append(_Row(fields[0], fields[1], fields[2], fields[3], line))
        self._check_size(len(self._rows), line)
