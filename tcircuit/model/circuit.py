"""The logic that was asked for: a circuit, gate for gate as its source wrote it.

Node 0 is the constant 0, nodes 1 to n are the inputs and then any registers, and the gates follow in topological order.
A *literal* is `2 * node + inverted`, so 0 is false and 1 is true. An inverted literal is a bubble on a wire and
costs nothing in any shape; a NOT gate is one that the source spelled out.

A *table* is an int whose bit r is the value on row r. Rows count up with the first input as the most significant bit.
"""

from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property, reduce
from itertools import islice
from operator import and_, or_, xor
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from tcircuit.model.buses import Port, whole_ports
from tcircuit.model.state import Clock, Latch, Register, suffixed

if TYPE_CHECKING:
    from tcircuit.model.state.machine import Machine

Item = TypeVar("Item")

FALSE, TRUE = 0, 1
_MINTERMS_SPELLED_OUT = 256  # a table with more true rows becomes a decision diagram
_BATCH = 512  # gates that are simulated between two rounds of freeing values


class Gate(IntEnum):
    AND = 0
    OR = 1
    NAND = 2
    NOR = 3
    NOT = 4
    XOR = 5  # parity, of any fan-in
    THRESHOLD = 6


class Listing(NamedTuple):
    """The rows of a table as its source gave them, in order and with repeats. A row that is not listed is open.

    A cell is 0, 1 or 2. In an input, 2 stands for both values, and in an output for a don't-care.
    """

    rows: NDArray[np.uint8]  # a column for each input
    values: NDArray[np.uint8]  # a column for each output
    bipolar_inputs: frozenset[str] = frozenset()  # those whose false is written as -1
    bipolar_outputs: frozenset[str] = frozenset()


@dataclass(frozen=True, eq=False)
class Circuit:
    """Gate g is node `first_gate + g`, of kind `kinds[g]`, and reads the literals `fanins[starts[g]:starts[g + 1]]`."""

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    drivers: tuple[int, ...]  # per output, its literal
    dont_cares: tuple[int, ...]  # per output, a literal that is true where the source leaves it open
    kinds: NDArray[np.uint8]
    starts: NDArray[np.int64]
    fanins: NDArray[np.int32]
    thresholds: Mapping[int, tuple[tuple[int, ...], int]] = field(default_factory=dict)  # by g: weights, threshold
    names: Mapping[int, str] = field(default_factory=dict)  # by node: what the source calls a gate
    signals: Mapping[str, int] = field(default_factory=dict)  # the literals of named signals, which `keep` may ask for
    read_with: Mapping[str, object] = field(default_factory=dict)  # the options of reading that gave it its meaning
    reading: tuple[str, ...] = ()  # how the source was understood: a formula's statements, or a table's columns
    notes: tuple[str, ...] = ()  # warnings from the reader
    files: tuple[str, ...] = ()  # those that were read besides the source itself
    ports: tuple[Port, ...] = ()  # as the source declares them, if it does
    listing: Listing | None = None  # the same function, if the source is a table
    registers: tuple[Register[int], ...] = ()
    clock: Clock | None = None  # if the source has a port for it
    machine: "Machine | None" = None  # the same behaviour, if the source is a state table
    latches: tuple[Latch, ...] = ()  # those that were cut, each under the name of its input

    def __repr__(self) -> str:
        state = f"{len(self.registers)} registers, " if self.registers else ""
        return f"<Circuit: {len(self.inputs)} inputs, {state}{len(self.kinds)} gates, {len(self.outputs)} outputs>"

    @cached_property
    def first_gate(self) -> int:
        return len(self.inputs) + len(self.registers) + 1

    @property
    def core(self) -> "Circuit":
        """One step, with the same nodes: the registers are the last inputs, and their next values the last outputs."""
        if not (self.registers or self.clock or self.machine):
            return self
        names = tuple(register.name for register in self.registers)
        return replace(
            self,
            inputs=self.inputs + names,
            outputs=(*self.outputs, *suffixed(names, "_next", self.inputs + names + self.outputs)),
            drivers=(*self.drivers, *(register.next for register in self.registers)),
            dont_cares=self.dont_cares + (FALSE,) * len(names),
            ports=whole_ports(self.ports, self.inputs, self.outputs),
            registers=(),
            clock=None,
            machine=None,
            latches=tuple(Latch(name, initial, self.clock) for name, _, initial in self.registers),
        )

    @property
    def keepable(self) -> dict[str, int]:
        """The literal of each output, named signal and register. The codes of a state table are not the source's."""
        registers = () if self.machine else self.registers
        held = {register.name: 2 * node for node, register in enumerate(registers, len(self.inputs) + 1)}
        return held | dict(self.signals) | dict(zip(self.outputs, self.drivers, strict=True))

    def exposing(self, names: Sequence[str]) -> "Circuit":
        """The circuit with each of these signals as an output, if it is not one already. It takes a register's name."""
        own, literals = [register.name for register in self.registers], self.keepable
        outputs, exposed = set(self.outputs), set(names)
        added, clashing = [name for name in names if name not in outputs], [name for name in own if name in exposed]
        others = dict(zip(clashing, suffixed(clashing, "_stored", [*self.inputs, *literals]), strict=True))
        return replace(
            self,
            outputs=(*self.outputs, *added),
            drivers=(*self.drivers, *(literals[name] for name in added)),
            dont_cares=self.dont_cares + (FALSE,) * len(added),
            registers=tuple(r._replace(name=others.get(r.name, r.name)) for r in self.registers),
        )

    def with_registers(self, initial: Sequence[int]) -> "Circuit":
        """The circuit of which this is the core, with a register for each initial value."""
        inputs, outputs = len(self.inputs) - len(initial), len(self.outputs) - len(initial)
        return replace(
            self,
            inputs=self.inputs[:inputs],
            outputs=self.outputs[:outputs],
            drivers=self.drivers[:outputs],
            dont_cares=self.dont_cares[:outputs],
            registers=tuple(map(Register, self.inputs[inputs:], self.drivers[outputs:], initial)),
            latches=(),
        )

    def gates(self) -> Iterable[tuple[int, int, list[int]]]:
        """Each gate's node, kind and fanin literals, in order."""
        nodes = range(self.first_gate, self.first_gate + len(self.kinds))
        return zip(nodes, self.kinds.tolist(), pieces(self.fanins.tolist(), self.starts), strict=True)

    def simulate(self, columns: Sequence[int], rows: int, literals: Sequence[int]) -> list[int]:
        """The values of `literals` on `rows` rows at once. Bit r of `columns[i]` is node i + 1 on row r."""
        ones = (1 << rows) - 1
        values = [0, *columns]
        gates = iter(self.gates())
        for freed in self._last_read_by_batch(literals):
            for node, kind, fanins in islice(gates, _BATCH):
                if len(fanins) == 2 and not kind:  # an AND, as nearly every gate of a large circuit is
                    a, b = values[fanins[0] >> 1], values[fanins[1] >> 1]
                    values.append((a ^ ones if fanins[0] & 1 else a) & (b ^ ones if fanins[1] & 1 else b))
                else:
                    operands = [values[f >> 1] ^ ones if f & 1 else values[f >> 1] for f in fanins]
                    values.append(_simulate_gate(kind, operands, self.thresholds.get(node - self.first_gate), ones))
            for node in freed.tolist():
                values[node] = 0
        return [values[f >> 1] ^ ones if f & 1 else values[f >> 1] for f in literals]

    def _last_read_by_batch(self, kept: Sequence[int]) -> list[NDArray[np.intp]]:
        """For each batch of gates, the nodes whose values may then be freed, since nothing will read them again."""
        batches, last = len(self.kinds) // _BATCH + 1, np.zeros(self.first_gate + len(self.kinds), np.int64)
        last[self.first_gate :] = np.arange(len(self.kinds)) // _BATCH
        np.maximum.at(last, self.fanins >> 1, np.repeat(last[self.first_gate :], np.diff(self.starts)))
        last[np.array(kept, np.int64) >> 1] = batches
        return np.split(np.argsort(last), np.bincount(last, minlength=batches).cumsum()[:batches])[:batches]

    def tables(self) -> list[tuple[int, int]]:
        """Per output, the table of its true rows and that of its false rows. Rows in neither are don't-cares."""
        rows = 1 << len(self.inputs)
        values = self.simulate(input_tables(len(self.inputs)), rows, self.drivers + self.dont_cares)
        pairs = zip(values[: len(self.outputs)], values[len(self.outputs) :], strict=True)
        return [(on & ~free, (on | free) ^ ((1 << rows) - 1)) for on, free in pairs]


def pieces(items: list[Item], starts: NDArray[np.int64]) -> Iterator[list[Item]]:
    """The items from each start to the next."""
    bounds = starts.tolist()
    return map(items.__getitem__, map(slice, bounds, bounds[1:]))


def remapped(literals: Iterable[int], moved: Sequence[int] | Mapping[int, int]) -> list[int]:
    """The literals once each node has become the literal `moved[node]`."""
    return [moved[literal >> 1] ^ literal & 1 for literal in literals]


def input_tables(count: int) -> list[int]:
    """The table of each of `count` inputs."""
    tables: list[int] = []
    for k in range(count):
        half = 1 << k
        tables = [((1 << half) - 1) << half, *(table | table << half for table in tables)]
    return tables


def _simulate_gate(kind: int, operands: list[int], numbers: tuple[Sequence[int], int] | None, ones: int) -> int:
    if numbers:
        return simulate_threshold(operands, *numbers, ones)
    if kind == Gate.XOR:
        return reduce(xor, operands, 0)
    value = reduce(or_, operands, 0) if kind in (Gate.OR, Gate.NOR) else reduce(and_, operands, ones)
    return value if kind in (Gate.AND, Gate.OR) else value ^ ones


def simulate_threshold(operands: Sequence[int], weights: Sequence[int], threshold: int, ones: int) -> int:
    """The rows on which a weighted sum reaches `threshold`, by an adder that works on every row at once."""
    threshold -= sum(w for w in weights if w < 0)
    if threshold <= 0:
        return ones
    digits = [0] * max(sum(map(abs, weights)), threshold).bit_length()
    for operand, weight in zip(operands, weights, strict=True):
        addend, rest, carry, k = operand ^ ones if weight < 0 else operand, abs(weight), 0, 0
        while rest or carry:
            if rest & 1:
                half = digits[k] ^ addend
                digits[k], carry = half ^ carry, digits[k] & addend | half & carry
            elif carry:
                digits[k], carry = digits[k] ^ carry, digits[k] & carry
            rest, k = rest >> 1, k + 1
    reached = ones
    for k, digit in enumerate(digits):
        reached = reached & digit if threshold >> k & 1 else reached | digit
    return reached


class CircuitBuilder:
    """Collects gates in topological order. Each method returns the literal of what it built."""

    def __init__(self, inputs: Iterable[str]) -> None:
        self.inputs = tuple(inputs)
        self.literals = {name: 2 * node for node, name in enumerate(self.inputs, 1)}
        self.names: dict[int, str] = {}
        self.signals: dict[str, int] = {}
        self._kinds, self._starts, self._fanins = array("B"), array("q", [0]), array("i")
        self._thresholds: dict[int, tuple[tuple[int, ...], int]] = {}

    def __len__(self) -> int:
        return len(self._kinds)

    def gate(self, kind: Gate, fanins: Iterable[int]) -> int:
        self._fanins.extend(fanins)
        self._starts.append(len(self._fanins))
        self._kinds.append(kind)
        return 2 * (len(self.inputs) + len(self._kinds))

    def threshold(self, fanins: Iterable[int], weights: Iterable[int], threshold: int) -> int:
        self._thresholds[len(self._kinds)] = (tuple(weights), threshold)
        return self.gate(Gate.THRESHOLD, fanins)

    def include(self, circuit: Circuit, sources: Iterable[int]) -> list[int]:
        """Copy a circuit's gates, which read `sources` for its inputs and registers. Returns each node's literal."""
        moved = [FALSE, *sources]
        for node, kind, fanins in circuit.gates():
            if kind == Gate.THRESHOLD:
                moved.append(self.threshold(remapped(fanins, moved), *circuit.thresholds[node - circuit.first_gate]))
            else:
                moved.append(self.gate(Gate(kind), remapped(fanins, moved)))
        return moved

    def all_of(self, literals: Sequence[int]) -> int:
        """An AND, with no gate for fewer than two operands."""
        return self.gate(Gate.AND, literals) if len(literals) > 1 else literals[0] if literals else TRUE

    def any_of(self, literals: Sequence[int]) -> int:
        """An OR, with no gate for fewer than two operands."""
        return self.gate(Gate.OR, literals) if len(literals) > 1 else literals[0] if literals else FALSE

    def cube(self, fanins: Sequence[int], pattern: str) -> int:
        """The product that a pattern of `0`, `1` and `-` describes."""
        return self.all_of([f ^ (c == "0") for f, c in zip(fanins, pattern, strict=True) if c != "-"])

    def table(self, fanins: Sequence[int], table: int) -> int:
        """The function with this table: a sum of minterms or, where that would be long, a decision diagram."""
        count = len(fanins)
        packed = np.frombuffer(table.to_bytes(((1 << count) + 7) // 8, "little"), np.uint8)
        level = np.unpackbits(packed, count=1 << count, bitorder="little").astype(np.int64)
        if count and table.bit_count() <= _MINTERMS_SPELLED_OUT:
            return self.any_of([self.cube(fanins, f"{row:0{count}b}") for row in np.flatnonzero(level)])
        for select in reversed(fanins):
            pairs, index = np.unique(level[0::2] << 32 | level[1::2], return_inverse=True)
            level = np.array([self._choose(select, p & 0xFFFFFFFF, p >> 32) for p in pairs.tolist()])[index]
        return int(level[0])

    def _choose(self, select: int, high: int, low: int) -> int:
        if high == low:
            return low
        branches = [(s, value) for s, value in ((select, high), (select ^ 1, low)) if value != FALSE]
        return self.any_of([s if value == TRUE else self.all_of([s, value]) for s, value in branches])

    def build(
        self,
        outputs: Iterable[tuple[str, int]],
        dont_cares: Mapping[str, int] | None = None,
        reading: Iterable[str] = (),
        notes: Iterable[str] = (),
        files: Iterable[str] = (),
        ports: Iterable[Port] = (),
        listing: Listing | None = None,
    ) -> Circuit:
        """The finished circuit. `outputs` pairs each name with its literal."""
        pairs = list(outputs)
        return Circuit(
            inputs=self.inputs,
            outputs=tuple(name for name, _ in pairs),
            drivers=tuple(literal for _, literal in pairs),
            dont_cares=tuple((dont_cares or {}).get(name, FALSE) for name, _ in pairs),
            kinds=np.array(self._kinds, np.uint8),
            starts=np.array(self._starts, np.int64),
            fanins=np.array(self._fanins, np.int32),
            thresholds=dict(self._thresholds),
            names=dict(self.names),
            signals=dict(self.signals),
            reading=tuple(reading),
            notes=tuple(notes),
            files=tuple(files),
            ports=tuple(ports),
            listing=listing,
        )
