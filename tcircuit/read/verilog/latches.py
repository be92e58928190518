"""A variable that keeps its value on some path through a process is a latch, unless no row takes that path.

Each process has become trees of multiplexers, in which such a path leads back to the variable itself. Yosys's own
search asks only whether the path exists, and so finds a latch in every chain of `if` with no last `else`.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from tcircuit.model.order import postorder
from tcircuit.read.words.bits import ONE, ZERO, BitGraph, Op, X
from tcircuit.read.words.gates import Gates


class Opened(NamedTuple):
    """A latch that has become a wire, although some row makes it hold."""

    variable: int
    hold: int


class Latches:
    def __init__(self, bits: BitGraph, variables: Collection[int]) -> None:
        """Makes a state of each variable whose tree leads back to it."""
        self._bits, self._variables = bits, variables
        self.holds: dict[int, int] = {}  # for each latch, a node that is true where it keeps its value
        self.kept: dict[int, Opened] = {}  # by the fault that stands for what it keeps
        self.old_values: dict[int, int] = {}  # each fault that stands for the old value of a variable, and that one
        for node in variables:
            if bits.ops[node] == Op.COPY and (hold := self._copy(node, bits.reads[node][0], ONE, ZERO)) is not None:
                self.holds[node], bits.next_states[node] = hold, bits.reads[node][0]
                bits.ops[node], bits.reads[node] = Op.STATE, ()

    def open(self, order: Sequence[int], is_cut: bool) -> bool:
        """Makes a plain wire of each latch in `order` that is proved never to hold. Says whether there was one.

        Unless they are cut, the others become wires too, with a fault wherever they would hold.
        """
        bits, holds = self._bits, {node: self.holds[node] for node in order if node in self.holds}
        if not holds:
            return False
        # Where a condition is x no branch may be taken. The old value then counts as an x, and not as state.
        sources = [(str(node), node) for node in order if bits.ops[node] in (Op.INPUT, Op.STATE)]
        gates = Gates(bits, order, sources, x_is="zero")
        possible = gates.possible([gates.values[hold] for hold in holds.values()])
        opened = [node for node, hold in holds.items() if not is_cut or gates.values[hold] not in possible]
        for node in opened:
            old = X
            if gates.values[holds[node]] in possible:
                self.kept[old := bits.gate(Op.STATE)] = Opened(node, holds[node])
            del self.holds[node]
            data = bits.next_states.pop(node)
            bits.ops[node], bits.reads[node] = Op.COPY, (self._copy(node, data, old) or old,)
            self._cut(node, self._tree(data))  # the process itself may read the tree, at any point
            if old != X and (root := self._origin(data)) in bits.branches:  # Yosys has a flip-flop read this directly
                bits.ops[root], bits.reads[root] = Op.COPY, (node,)
                bits.branches.remove(root)
        return bool(opened)

    def forget(self) -> None:
        """Takes the faults away, once it is proved that no state in which a latch holds is ever reached."""
        for fault in self.kept:
            self._bits.ops[fault], self._bits.reads[fault] = Op.COPY, (ZERO,)
        self.kept.clear()

    def break_loop(self, loop: Sequence[int]) -> bool:
        """A chain of `if` that `y = y + 1` follows is a loop through y alone. Says whether this is such a loop."""
        variables = [node for node in loop if node in self._variables]
        return len(variables) == 1 and self._cut(variables[0], (node for node in loop if node in self._bits.branches))

    def _cut(self, variable: int, branches: Iterable[int]) -> bool:
        """Makes the branches choose a fault in place of the variable, if any of them chooses it."""
        fault, is_cut = self._bits.gate(Op.CLASH), False
        self.old_values[fault] = variable
        for branch in branches:
            selects, choices = self._operands(branch)
            is_cut |= variable in map(self._origin, choices)
            self._bits.reads[branch] = (*selects, *(fault if self._origin(n) == variable else n for n in choices))
        return is_cut

    def _copy(self, variable: int, root: int, own: int, other: int | None = None) -> int | None:
        """The tree again, if it leads to the variable: with `own` for that, and any `other` for each other value."""
        copies = {variable: own}
        for branch in self._tree(root):
            selects, choices = self._operands(branch)
            if any(self._origin(choice) in copies for choice in choices):
                choices = [copies.get(self._origin(n), n if other is None else other) for n in choices]
                copies[branch] = self._bits.gate(Op(self._bits.ops[branch]), *selects, *choices)
        return copies.get(self._origin(root)) if len(copies) > 1 else None

    def _tree(self, root: int) -> list[int]:
        """The multiplexers under `root`, each after those that it chooses from."""

        def branches(nodes: Iterable[int]) -> list[int]:
            return [node for node in map(self._origin, nodes) if node in self._bits.branches]

        return list(postorder(branches([root]), lambda branch: branches(reversed(self._operands(branch)[1]))))

    def _operands(self, branch: int) -> tuple[Sequence[int], Sequence[int]]:
        """Its select, and what it chooses from. A choice among many is an OR of ANDs, each with its select first."""
        reads, first = self._bits.reads[branch], int(self._bits.ops[branch] != Op.OR)
        return reads[:first], reads[first:]

    def _origin(self, node: int) -> int:
        while self._bits.ops[node] == Op.COPY and node not in self._variables:
            node = self._bits.reads[node][0]
        return node
