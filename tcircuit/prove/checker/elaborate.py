"""What a circuit means, spelled out as a netlist. Every certificate starts from here, so nothing here is clever."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tcircuit.model.certificate import Certificate
from tcircuit.model.circuit import FALSE, TRUE, Circuit, Gate, remapped
from tcircuit.model.netlist import NETLIST_MAX_FANIN, NETLIST_MAX_WEIGHT, Netlist
from tcircuit.prove.checker.forms import positive

_MOST_TOTAL = 64 * NETLIST_MAX_WEIGHT  # of a gate that stays whole: whatever the limits, its numbers fit in a step


def elaborate(circuit: Circuit, max_weight: int = NETLIST_MAX_WEIGHT, max_fanin: int = NETLIST_MAX_FANIN) -> Netlist:
    """Two-input ANDs for everything except the threshold gates that are within the limits, which stay."""
    gates, certificate = _Gates(len(circuit.inputs)), Certificate("steps", (max_weight, max_fanin))
    if (circuit.kinds == Gate.AND).all() and (np.diff(circuit.starts) == 2).all():
        pairs = np.sort(circuit.fanins.reshape(-1, 2))
        if ((pairs[:, 0] > TRUE) & (pairs[:, 0] >> 1 != pairs[:, 1] >> 1)).all():  # so each gate stays as it is
            return gates.and_graph(pairs).netlist(circuit.drivers, certificate)
    moved = [2 * node for node in range(circuit.first_gate)]
    for node, kind, fanins in circuit.gates():
        literals = remapped(fanins, moved)
        if len(literals) == 2 and kind == Gate.AND:
            moved.append(gates.both(min(literals), max(literals)))
        elif kind == Gate.THRESHOLD:
            terms, threshold = positive(literals, *circuit.thresholds[node - circuit.first_gate])
            fits = len(terms) <= max_fanin and all(weight <= max_weight for weight in terms.values())
            moved.append(gates.threshold(terms, threshold, whole=fits and sum(terms.values()) <= _MOST_TOTAL))
        elif kind == Gate.XOR:
            moved.append(_tree(gates.xor, literals, FALSE))
        elif kind in (Gate.OR, Gate.NOR):
            moved.append(_tree(gates.either, literals, FALSE) ^ (kind == Gate.NOR))
        else:
            moved.append(_tree(gates.both, literals, TRUE) ^ (kind != Gate.AND))
    return gates.netlist(remapped(circuit.drivers, moved), certificate)


def _tree(combine: Callable[[int, int], int], literals: list[int], empty: int) -> int:
    """Combines the literals in a balanced tree."""
    queue = sorted(literals) or [empty]
    for k in range(0, 2 * len(queue) - 2, 2):
        queue.append(combine(queue[k], queue[k + 1]))
    return queue[-1]


class _Gates:
    """Each method takes literals, and returns the literal of what it built."""

    def __init__(self, inputs: int) -> None:
        self._inputs = inputs
        self._starts, self._thresholds = [0] * (inputs + 2), [1] * (inputs + 1)  # by signal, as in a netlist
        self._terms: list[int] = []  # a literal, its weight, a literal...

    def netlist(self, outputs: Sequence[int], certificate: Certificate) -> Netlist:
        """A weight w on an inverted signal is -w on the signal, with w taken off the threshold."""
        starts, (literals, weights) = np.array(self._starts), np.array(self._terms, np.int64).reshape(-1, 2).T
        taken = np.concatenate([[0], np.cumsum(weights * (literals & 1))])[starts]
        terms = np.column_stack([literals >> 1, np.where(literals & 1, -weights, weights)])
        thresholds, tight = self._thresholds - np.diff(taken), np.zeros(len(self._thresholds), np.bool_)
        return Netlist(self._inputs, starts, terms, thresholds, tight, np.array(outputs, np.int64), certificate)

    def and_graph(self, pairs: NDArray[np.int32]) -> Self:
        """An AND for each pair of literals, as the only gates."""
        self._terms = np.dstack([pairs, np.ones_like(pairs)]).ravel().tolist()
        self._starts += range(2, 2 * len(pairs) + 1, 2)
        self._thresholds += [2] * len(pairs)
        return self

    def _add(self, terms: Iterable[int], threshold: int) -> int:
        self._terms += terms
        self._starts.append(len(self._terms) // 2)
        self._thresholds.append(threshold)
        return 2 * len(self._thresholds) - 2

    def both(self, a: int, b: int) -> int:
        if a == FALSE or b == FALSE or a == b ^ 1:
            return FALSE
        if TRUE in (a, b) or a == b:
            return max(a, b)
        return self._add((a, 1, b, 1), 2)

    def either(self, a: int, b: int) -> int:
        return self.both(a ^ 1, b ^ 1) ^ 1

    def xor(self, a: int, b: int) -> int:
        return self._half_adder(a, b)[0]

    def _half_adder(self, a: int, b: int) -> tuple[int, int]:
        carry = self.both(a, b)
        return self.both(self.either(a, b), carry ^ 1), carry

    def threshold(self, terms: dict[int, int], threshold: int, whole: bool) -> int:
        """One gate if `whole`, else adders that sum the terms and a comparison of the sum's digits."""
        total = sum(terms.values())
        if not 0 < threshold <= total:
            return int(threshold <= 0)
        if whole:
            return self._add(chain(*terms.items()), threshold)
        reached, carries = TRUE, list[int]()
        for place in range(total.bit_length()):
            column = deque([literal for literal, weight in terms.items() if weight >> place & 1] + carries or [FALSE])
            carries = []
            while len(column) > 1:
                partial, first = self._half_adder(column.popleft(), column.popleft())
                digit, second = self._half_adder(partial, column.popleft() if column else FALSE)
                column.append(digit)
                carries.append(self.either(first, second))
            reached = (self.both if threshold >> place & 1 else self.either)(reached, column[0])
        return reached
