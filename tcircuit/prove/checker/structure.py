"""Proof that two circuits have the same gates, apart from names, inversions, copies and unread gates."""

from collections.abc import Sequence
from itertools import chain

from tcircuit.model.circuit import Circuit, Gate, remapped
from tcircuit.prove.checker.forms import Form, Forms, normalise


def same_structure(first: Circuit, second: Circuit) -> bool:
    """Ports match by position. An XOR gate counts as a balanced tree of `(a or b) and not (a and b)`."""
    if len(first.inputs) != len(second.inputs):
        return False
    shared = SharedGates(len(first.inputs))
    return shared.add(first, first.drivers) == shared.add(second, second.drivers)


class SharedGates:
    """Gives equal gates one literal."""

    def __init__(self, inputs: int) -> None:
        self._first_gate = inputs + 1
        self._literals: dict[Form, int] = {}
        self._spelled: dict[tuple[int, ...], int] = {}  # threshold gates as written, so that none is normalised twice

    @property
    def forms(self) -> Forms:
        return {literal >> 1: (form, 0) for form, literal in self._literals.items()}

    def add(self, circuit: Circuit, wanted: Sequence[int]) -> list[int]:
        """Add a circuit's gates, and return what some of its literals have become."""
        moved = [2 * node for node in range(self._first_gate)]
        for node, kind, fanins in circuit.gates():
            literals = remapped(fanins, moved)
            if kind == Gate.XOR:
                moved.append(self._parity(literals or [0]))
            elif numbers := circuit.thresholds.get(node - self._first_gate):
                spelling = numbers[1], *chain(*sorted(zip(literals, numbers[0], strict=True)))
                if spelling not in self._spelled:
                    self._spelled[spelling] = self._literal(*normalise(kind, literals, numbers))
                moved.append(self._spelled[spelling])
            else:
                moved.append(self._literal(*normalise(kind, literals)))
        return remapped(wanted, moved)

    def _literal(self, form: Form | None, negated: int) -> int:
        if form is None:
            return negated
        return self._literals.setdefault(form, 2 * (self._first_gate + len(self._literals))) ^ negated

    def _parity(self, queue: list[int]) -> int:
        for k in range(0, 2 * len(queue) - 2, 2):
            both, either = (self._literal(*normalise(kind, queue[k : k + 2])) for kind in (Gate.AND, Gate.OR))
            queue.append(self._literal(*normalise(Gate.AND, [both ^ 1, either])))
        return queue[-1]
