"""A network under construction: numbered like a circuit, with no names, and with outputs that may be inverted.

Node 0 is the constant 0, nodes 1 to n are the inputs and the units follow. A literal is `2 * node + inverted`.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import count

from tcircuit.model.circuit import Circuit, remapped
from tcircuit.model.netlist import Inequality, Netlist, at_least
from tcircuit.model.network import Network, Output, Size, Unit


def negated(weights: Mapping[int, int], threshold: int) -> Inequality:
    return {node: -weight for node, weight in weights.items()}, 1 - threshold


class DraftSize(Size):
    """With the units that were measured, since no figure decides whether they bear a tolerance."""

    gates: list[Inequality]


@dataclass
class Draft:
    inputs: int
    units: list[Inequality] = field(default_factory=list)  # in topological order
    outputs: list[int] = field(default_factory=list)  # literals

    @staticmethod
    def from_netlist(netlist: Netlist) -> "Draft":
        units = [(dict(terms), threshold) for terms, threshold in netlist.gates()]
        wires = [len(weights) for weights, _ in units]
        if all(wires) and sum(wires) == len(netlist.terms) and netlist.terms.all():  # so `add` would change nothing
            return Draft(netlist.inputs, units, netlist.outputs.tolist())
        draft, moved = Draft(netlist.inputs), [2 * node for node in range(netlist.inputs + 1)]
        for terms, threshold in netlist.gates():
            moved.append(draft.add([(moved[source], weight) for source, weight in terms], threshold))
        draft.outputs = remapped(netlist.outputs.tolist(), moved)
        return draft

    def as_netlist(self) -> Netlist:
        return Netlist.of(self.inputs, self.units, self.outputs)

    def add(self, terms: Iterable[tuple[int, int]], threshold: int) -> int:
        """Add the unit that sums (literal, weight) terms, and return its literal. A constant adds no unit."""
        weights, threshold = at_least(terms, threshold)
        if not weights:
            return int(threshold <= 0)
        self.units.append((weights, threshold))
        return 2 * (self.inputs + len(self.units))

    def levels(self) -> list[int]:
        levels = [0] * (self.inputs + 1)
        for weights, _ in self.units:
            levels.append(max(map(levels.__getitem__, weights)) + 1)
        return levels

    def settled(self) -> tuple["Draft", list[int]]:
        """An equal draft with no unread unit and no inverted output, and the literal in it of each node that is left.

        A unit that is wanted only inverted is inverted in place. One that is wanted both ways gets an inverter or,
        where that would deepen the network, an inverted twin.
        """
        first = self.inputs + 1
        wanted, live, changed = set(self.outputs), {literal >> 1 for literal in self.outputs}, set[int]()
        for node in reversed(range(first, first + len(self.units))):
            live.update(self.units[node - first][0] if node in live else ())
        result, moved = Draft(self.inputs), [2 * node for node in range(first)]
        for node, unit in enumerate(self.units, first):
            is_inverted = 2 * node + 1 in wanted and 2 * node not in wanted
            weights, threshold = negated(*unit) if is_inverted else unit
            if node not in live:
                moved.append(0)
            elif weights and changed.isdisjoint(weights):
                result.units.append((weights, threshold))
                moved.append(2 * (self.inputs + len(result.units)) ^ is_inverted)
            else:
                moved.append(result.add([(moved[s], w) for s, w in weights.items()], threshold) ^ is_inverted)
            if moved[node] != 2 * node:
                changed.add(node)
        levels = result.levels()
        deepest = max(levels)
        inverses: dict[int, int] = {}
        for literal in remapped(self.outputs, moved):
            if literal > 1 and literal & 1 and literal not in inverses:
                is_last = levels[literal >> 1] == deepest > 0
                weights, threshold = result.units[(literal >> 1) - first] if is_last else ({literal >> 1: 1}, 1)
                inverses[literal] = result.add([(2 * s, -w) for s, w in weights.items()], 1 - threshold)
            result.outputs.append(inverses.get(literal, literal))
        return result, moved

    def size(self) -> DraftSize:
        """The figures of the finished network."""
        settled, _ = self.settled()
        size = DraftSize.of(settled.units, max(settled.levels()))
        size.gates = settled.units
        return size

    def finish(self, circuit: Circuit, hints: Mapping[int, str] | None = None) -> Network:
        """The network with the circuit's ports. A unit takes its output's name, else its node's hint, else h1, h2..."""
        draft, moved = self.settled()
        names = {2 * node: name for node, name in enumerate(circuit.inputs, 1)}
        taken = {*circuit.inputs, *circuit.outputs}
        inputs = set(circuit.inputs)
        for name, literal in zip(circuit.outputs, draft.outputs, strict=True):
            if name not in inputs:
                names.setdefault(literal, name)
        for node, name in (hints or {}).items():
            if moved[node] > 1 and moved[node] not in names and name not in taken:
                names[moved[node]] = name
                taken.add(name)
        fresh = (name for k in count(1) if (name := f"h{k}") not in taken)
        units = []
        for node, (weights, threshold) in enumerate(draft.units, self.inputs + 1):
            name = names[2 * node] = names.get(2 * node) or next(fresh)
            units.append(Unit(name, {names[2 * s]: weights[s] for s in sorted(weights)}, threshold))
        for constant in sorted({0, 1}.intersection(draft.outputs)):
            name = names[constant] = names.get(constant) or next(fresh)
            units.append(Unit(name, {}, 1 - constant))
        outputs = (Output(name, names[literal]) for name, literal in zip(circuit.outputs, draft.outputs, strict=True))
        return Network(circuit.inputs, tuple(units), tuple(outputs))
