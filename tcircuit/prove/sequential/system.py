"""A circuit with registers as every engine here sees it: hashed, cut down to what is watched, and quick to simulate."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import or_
from random import Random

from tcircuit.model.circuit import FALSE, TRUE, Circuit, simulate_threshold
from tcircuit.model.order import fanin_cone
from tcircuit.model.sums import threshold_diagram
from tcircuit.prove.checker.forms import Form
from tcircuit.prove.checker.structure import SharedGates
from tcircuit.solvers.budget import Budget

ROWS = 512  # runs that are simulated side by side
ONES = (1 << ROWS) - 1
_NODES_PER_WIRE = 8  # beyond which a gate is simulated by an adder, and not by its decision diagram

Steps = list[list[int]]  # a row of inputs for each


class System:
    """Inputs and registers keep their nodes. `watched` has what some literals of the circuit have become.

    Gates and registers that cannot affect those are left out.
    """

    def __init__(self, circuit: Circuit, watched: Sequence[int]) -> None:
        shared, first = SharedGates(circuit.first_gate - 1), len(circuit.inputs) + 1
        literals = shared.add(circuit, [*(register.next for register in circuit.registers), *watched])
        self.watched, forms = literals[len(circuit.registers) :], shared.forms
        reads = {node: form.fanins for node, (form, _) in forms.items()}
        reads |= {node: (literals[node - first],) for node in range(first, circuit.first_gate)}
        live = sorted(fanin_cone((f >> 1 for f in self.watched), lambda node: [f >> 1 for f in reads.get(node, ())]))
        self.inputs = [node for node in live if 0 < node < first]
        self.nexts = {node: reads[node][0] for node in live if first <= node < circuit.first_gate}
        self.initial = {node: circuit.registers[node - first].initial for node in self.nexts}
        self.forms = {node: forms[node] for node in live if node in forms}
        self._slots = 2 * (circuit.first_gate + len(forms))
        self._program: list[tuple[int, int, int, int]] = []  # slot, a, b, c: the slot gets `a and b or c`
        self._wide: dict[int, Form] = {}
        for node, (form, _) in self.forms.items():
            self._compile(2 * node, form)
        wires = sum(len(form.fanins) * sum(form.weights).bit_length() for form in self._wide.values())
        self.cost = 4 + (len(self._program) + wires + len(self.nexts)) // 4 + len(self.inputs)  # of a step, in steps

    def _compile(self, slot: int, form: Form) -> None:
        nodes = threshold_diagram(form.weights, form.threshold, _NODES_PER_WIRE * len(form.fanins))
        if nodes is None:
            self._wide[slot] = form
            self._program.append((slot, FALSE, FALSE, FALSE))
            return
        slots = [FALSE, TRUE]
        for number, (k, high, low) in enumerate(nodes, 1):
            if (high, low) == (TRUE, FALSE) and number < len(nodes):
                slots.append(form.fanins[k])
                continue
            slots.append(slot if number == len(nodes) else self._slots)
            self._program.append((slots[-1], form.fanins[k], slots[high], slots[low]))
            self._slots += 2

    def run(
        self, steps: Iterable[Sequence[int]], budget: Budget, state: Iterable[int] | None = None, rows: int = ROWS
    ) -> Iterator[list[int]]:
        """For each step, which is a column for each input, a column for each literal. The list is used again."""
        ones, values = (1 << rows) - 1, [0] * self._slots
        values[TRUE], sources = ones, [2 * node for node in (*self.inputs, *self.nexts)]
        state = [ones * initial for initial in self.initial.values()] if state is None else state
        for columns in steps:
            budget.require(self.cost * (1 + rows // 2048))
            for slot, column in zip(sources, (*columns, *state), strict=True):
                values[slot], values[slot + 1] = column, column ^ ones
            for slot, a, b, c in self._program:
                if a:
                    values[slot] = column = values[a] & values[b] | values[c] if c else values[a] & values[b]
                else:
                    fanins, weights, threshold = self._wide[slot]
                    values[slot] = column = simulate_threshold([values[f] for f in fanins], weights, threshold, ones)
                values[slot + 1] = column ^ ones
            yield values
            state = [values[literal] for literal in self.nexts.values()]

    def hits(self, values: list[int]) -> int:
        """The runs in which a watched literal is true."""
        return reduce(or_, (values[literal] for literal in self.watched), 0)

    def stimuli(self, seed: int = 0) -> Iterator[list[int]]:
        """Random steps without end. In one run an input is noise, or changes rarely, or is held, as a reset must be
        for a counter to get far. A quarter of the runs hold every input, and a quarter none.
        """
        bits, quarter = Random(seed).getrandbits, ROWS // 4
        habits = [(bits(ROWS), bits(3 * quarter) | ONES >> 3 * quarter, bits(3 * quarter)) for _ in self.inputs]
        while True:
            yield [
                rest ^ bits(ROWS) & (often | rarely & bits(ROWS) & bits(ROWS) & bits(ROWS))
                for rest, often, rarely in habits
            ]
