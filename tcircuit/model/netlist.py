"""A threshold network in flat arrays: what the optimiser reads and the checker writes.

Signals are numbered like a circuit's nodes: 0 is the constant 0, then the inputs, then the gates in topological order.
Signal s fires when the sum over `terms[starts[s]:starts[s + 1]]`, each a (source, weight), reaches `thresholds[s]`.

A gate is *tight* when its sum is always its threshold or one less. It then equals `sum - threshold + 1`, so that a
reader can take that sum in its place.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tcircuit.model.certificate import Certificate
from tcircuit.model.circuit import pieces
from tcircuit.model.order import node_supports

NETLIST_MAX_WEIGHT = 1 << 24  # in magnitude
NETLIST_MAX_FANIN = 4096

Inequality = tuple[dict[int, int], int]  # weights by signal, and a threshold


def at_least(terms: Iterable[tuple[int, int]], threshold: int) -> Inequality:
    """The inequality `sum of weight * literal >= threshold`, over signals: an inverted x is written as 1 - x."""
    weights: dict[int, int] = {}
    for literal, weight in terms:
        if literal & 1:
            threshold, weight = threshold - weight, -weight
        weights[literal >> 1] = weights.get(literal >> 1, 0) + weight
    return {signal: weight for signal, weight in weights.items() if signal and weight}, threshold


def all_of(literals: Sequence[int]) -> Inequality:
    return at_least(((literal, 1) for literal in literals), len(literals))


class Netlist(NamedTuple):
    inputs: int
    starts: NDArray[np.int64]
    terms: NDArray[np.int64]
    thresholds: NDArray[np.int64]
    tight: NDArray[np.bool_]
    outputs: NDArray[np.int64]  # literals
    certificate: Certificate | None = None  # the steps that led here from a circuit, if it came from one

    @staticmethod
    def of(inputs: int, gates: Iterable[Inequality], outputs: Iterable[int]) -> "Netlist":
        starts, terms, thresholds = [0] * (inputs + 2), list[int](), [1] * (inputs + 1)
        for weights, threshold in gates:
            for term in weights.items():
                terms += term
            starts.append(len(terms) // 2)
            thresholds.append(threshold)
        return Netlist(
            inputs,
            np.array(starts, np.int64),
            np.array(terms, np.int64).reshape(-1, 2),
            np.array(thresholds, np.int64),
            np.zeros(len(thresholds), np.bool_),
            np.fromiter(outputs, np.int64),
        )

    @property
    def signals(self) -> int:
        return len(self.thresholds)

    @property
    def units(self) -> int:
        return self.signals - self.inputs - 1

    def gate(self, signal: int) -> Inequality:
        return dict(self.terms[self.starts[signal] : self.starts[signal + 1]].tolist()), int(self.thresholds[signal])

    def gates(self) -> Iterable[tuple[list[tuple[int, int]], int]]:
        """The terms and threshold of each gate, in order."""
        terms, first = list(zip(*self.terms.T.tolist(), strict=True)), self.inputs + 1
        return zip(pieces(terms, self.starts[first:]), self.thresholds[first:].tolist(), strict=True)

    def fanins(self) -> list[list[int]]:
        """By signal, its sources. The constant and the inputs have none."""
        return list(pieces(self.terms[:, 0].tolist(), self.starts))

    def supports(self) -> list[int]:
        """By signal, a mask with bit k set if its cone holds the input that is signal k."""
        return node_supports(self.inputs, self.fanins()[self.inputs + 1 :])
