"""Storing registers inverted, where that saves inverters.

A unit reads either polarity for nothing, but an output or a register needs its signal the right way up. Each register
has one source, so the registers hang in trees from the inputs and units, and the best choice in a tree is found from
its leaves up.
"""

from collections.abc import Iterator

from tcircuit.model.circuit import remapped
from tcircuit.model.netlist import at_least
from tcircuit.model.order import postorder
from tcircuit.synth.draft import Draft, negated

_INVERTER = 1 << 32  # in inverted registers, of which the fewest are wanted too


def with_inverted_registers(draft: Draft, registers: int) -> tuple[Draft, list[int]]:
    """A draft for a core whose last inputs and outputs are so many registers, and for each a 1 if it is inverted."""
    folded, first = _folded(draft), draft.inputs - registers + 1
    flips = _Forest(folded, registers).flips()
    result, moved = Draft(draft.inputs), [2 * node ^ flip for node, flip in enumerate([0] * first + flips)]
    for weights, threshold in folded.units:
        moved.append(result.add(((moved[source], weight) for source, weight in weights.items()), threshold))
    outputs = zip(remapped(folded.outputs, moved), [0] * (len(draft.outputs) - registers) + flips, strict=True)
    result.outputs = [literal ^ flip for literal, flip in outputs]
    return result, flips


def _folded(draft: Draft) -> Draft:
    """The draft with inverted literals in place of its inverters, and of twins that only negate another unit."""
    result, moved = Draft(draft.inputs), [2 * node for node in range(draft.inputs + 1)]
    known: dict[object, int] = {}
    for unit in draft.units:
        weights, threshold = at_least(((moved[source], weight) for source, weight in unit[0].items()), unit[1])
        if len(weights) == 1 and min(0, *weights.values()) < threshold <= max(0, *weights.values()):
            moved.append(2 * min(weights) + (threshold <= 0))
            continue
        keys = [(frozenset(w.items()), t) for w, t in ((weights, threshold), negated(weights, threshold))]
        if keys[0] not in known:
            literal = result.add(((2 * source, weight) for source, weight in weights.items()), threshold)
            known |= {keys[0]: literal, keys[1]: literal ^ 1}
        moved.append(known[keys[0]])
    result.outputs = remapped(draft.outputs, moved)
    return result


class _Forest:
    """A node's *polarity* is 1 if it is built or stored inverted."""

    def __init__(self, draft: Draft, registers: int) -> None:
        self._inputs, count = draft.inputs, len(draft.outputs) - registers
        self._sources = dict(enumerate(draft.outputs[count:], draft.inputs - registers + 1))  # by register's node
        self._wanted = set(draft.outputs[:count])  # literals, whatever the polarities
        for node in list(self._on_rings()):  # such a register is taken as an input, and its source as an output
            self._wanted.add(self._sources.pop(node))
        self._readers: dict[int, list[int]] = {}
        for node, literal in self._sources.items():
            self._readers.setdefault(literal >> 1, []).append(node)
        self._nodes = range(draft.inputs - registers + 1, draft.inputs + 1)
        self._costs: dict[int, list[int]] = {}  # by node and polarity: of the best choices in its tree

    def flips(self) -> list[int]:
        roots = [node for node in self._readers if node not in self._sources]
        order = list(postorder(roots, lambda node: self._readers.get(node, [])))
        for node in order:
            self._costs[node] = [min(self._options(node, p)) + p * (node in self._sources) for p in (0, 1)]
        polarity = {node: int(node > self._inputs and self._costs[node][1] < self._costs[node][0]) for node in roots}
        for node in reversed(order):
            plain, with_inverter = self._options(node, polarity[node])
            for reader in self._readers.get(node, []):
                best = int(self._costs[reader][1] < self._costs[reader][0])
                polarity[reader] = best if with_inverter < plain else polarity[node] ^ self._sources[reader] & 1
        return [polarity.get(node, 0) for node in self._nodes]

    def _options(self, node: int, polarity: int) -> tuple[int, int]:
        """The cost of a node's tree if it has no inverter, and if it has. That of a constant is free."""
        readers = self._readers.get(node, [])
        plain = sum(self._costs[reader][polarity ^ self._sources[reader] & 1] for reader in readers)
        with_inverter = _INVERTER * (node > 0) + sum(min(self._costs[reader]) for reader in readers)
        return with_inverter + 1 if 2 * node + 1 - polarity in self._wanted else plain, with_inverter

    def _on_rings(self) -> Iterator[int]:
        """One register of each loop that has no unit."""
        reached_from: dict[int, int] = {}
        for start in self._sources:
            node = start
            while node in self._sources and node not in reached_from:
                reached_from[node], node = start, self._sources[node] >> 1
            if reached_from.get(node) == start:
                yield node
