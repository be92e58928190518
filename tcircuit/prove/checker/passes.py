"""One pass: the optimiser hands over steps, and the checker builds the netlist that they prove."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tcircuit.errors import ProofError
from tcircuit.model.netlist import Inequality, Netlist
from tcircuit.prove.checker.replay import UNKNOWN, Cursor, Fact, Facts, replay, sort_cones
from tcircuit.prove.checker.steps import BOUND, Proved, encoded
from tcircuit.prove.checker.words import apply_rule


class Checker:
    """Holds one true gate for each signal. The gates may form a cycle on the way, but not in the result."""

    def __init__(self, netlist: Netlist, does_algebra: bool = True) -> None:
        """The optimiser builds its netlists with a checker too, and leaves the slow algebra to the final replay."""
        self.does_algebra = does_algebra
        self._outputs, self._certificate = netlist.outputs, netlist.certificate
        self._checked = [np.zeros(0, np.int32)]
        # The pool holds gates as the steps spell them: a (count, threshold) pair, and then the (source, weight) pairs.
        heads = np.column_stack([np.diff(netlist.starts), netlist.thresholds])
        pool = np.insert(netlist.terms, netlist.starts[:-1], heads, axis=0).ravel()
        signals = Fact.zeros(netlist.signals)
        signals["value"][:] = UNKNOWN
        signals["at"][:], signals["tight"][:] = 2 * (netlist.starts[:-1] + np.arange(netlist.signals)), netlist.tight
        cursor = Cursor.new()
        cursor["inputs"], cursor["signals"], cursor["pool"] = netlist.inputs, netlist.signals, len(pool)
        self._facts = Facts(cursor, signals, pool)

    def check(self, given: NDArray[np.integer] | Sequence[int]) -> None:
        """Steps are the only way to change a gate."""
        steps, cursor = np.asarray(given, np.int64), self._facts.cursor
        numbers, place = steps.data, np.asarray(cursor)["step"].reshape(1).data  # views that are quicker than NumPy's

        def take() -> int:
            if place[0] == len(numbers) or not -BOUND < (number := numbers[place[0]]) < BOUND:
                raise ProofError("a step is cut short, or has a number out of range")
            place[0] += 1
            return number

        cursor["step"] = 0
        while cursor["step"] < len(steps):
            self._reserve(len(steps) - cursor["step"])
            if not replay(self._facts, steps):
                raise ProofError("a step of the optimiser does not hold")
            for proved in apply_rule(take(), self, take) if cursor["step"] < len(steps) else ():
                self._install(proved)
        if self._certificate:
            self._checked.append(steps.astype(np.int32))

    def gate(self, signal: int) -> Inequality:
        cursor, signals, pool = self._facts
        if not cursor["inputs"] < signal < cursor["signals"]:
            raise ProofError("a step names a gate that does not exist")
        at, numbers = int(signals[signal]["at"]), pool.data
        weights: dict[int, int] = {}
        for k in range(at + 2, at + 2 + 2 * numbers[at], 2):
            weights[numbers[k]] = weights.get(numbers[k], 0) + numbers[k + 1]
        return weights, numbers[at + 1]

    def is_tight(self, signal: int) -> bool:
        return bool(self._facts.signals["tight"][signal])

    def steps(self) -> NDArray[np.int32]:
        """All that were checked, if the netlist has a certificate."""
        return np.concatenate(self._checked)

    def result(self) -> Netlist:
        """The gates that the outputs need, renumbered, with the steps added to the certificate."""
        cursor, signals, pool = self._facts
        inputs, outputs = int(cursor["inputs"]), self._past_buffers()
        numbers = np.full(cursor["signals"], -1)
        numbers[: inputs + 1] = np.arange(inputs + 1)
        if sort_cones(self._facts, outputs >> 1, numbers, np.empty((len(numbers), 2), np.int64)) < 0:
            raise ProofError("the optimiser's gates form a cycle")
        kept = np.flatnonzero(numbers >= 0)
        kept = kept[np.argsort(numbers[kept])]
        rows, heads = pool.reshape(-1, 2), signals["at"][kept] // 2
        counts, thresholds = rows[heads].T.copy()
        starts = np.concatenate([[0], np.cumsum(counts)])
        terms = rows[np.repeat(heads + 1 - starts[:-1], counts) + np.arange(starts[-1])]
        terms[:, 0] = numbers[terms[:, 0]]
        tight = signals["tight"][kept] != 0
        outputs = 2 * numbers[outputs >> 1] + (outputs & 1)
        if certificate := self._certificate:
            certificate = certificate._replace(passes=(*certificate.passes, self.steps()))
        return Netlist(inputs, starts, terms, thresholds, tight, outputs, certificate)

    def _install(self, proved: Proved) -> None:
        self.gate(proved.signal)  # refuses an input, or a signal that does not exist
        numbers = encoded(proved.gate)
        if not all(0 < s < self._facts.cursor["signals"] for s in proved.gate[0]) or max(map(abs, numbers)) >= BOUND:
            raise ProofError("a step names a signal that does not exist, or has a number out of range")
        self._reserve(len(numbers))
        cursor, signals, pool = self._facts
        signals["at"][proved.signal], signals["tight"][proved.signal] = cursor["pool"], proved.is_tight
        pool[cursor["pool"] : cursor["pool"] + len(numbers)] = numbers
        cursor["pool"] += len(numbers)

    def _past_buffers(self) -> NDArray[np.int64]:
        """The outputs, with each that is a constant, buffer or inverter moved one step back."""
        cursor, signals, pool = self._facts
        outputs = self._outputs.copy()
        for k in np.flatnonzero((outputs >> 1 > cursor["inputs"]) & (pool[signals["at"][outputs >> 1]] < 2)):
            weights, threshold = self.gate(outputs[k] >> 1)
            source, weight = next(iter(weights.items()), (0, 0))
            low, high = threshold <= 0, threshold <= weight
            outputs[k] = (2 * source * (low != high) + low) ^ outputs[k] & 1
        return outputs

    def _reserve(self, length: int) -> None:
        """Make room for whatever steps of this length may add. Most of it is never written, and takes no memory."""
        cursor, signals, pool = self._facts
        if (lack := cursor["signals"] + length // 3 + 1 - len(signals)) > 0:  # a DEFINE is 3 numbers or more
            signals = _padded(signals, cursor["signals"], lack + len(signals) * 5 // 4)
        if (lack := cursor["pool"] + length - len(pool)) > 0:
            pool = _padded(pool, cursor["pool"], len(pool) + 2 * (lack // 2 + 1 + len(pool) // 8))
        self._facts = Facts(cursor, signals, pool)


def _padded(array: Any, used: int, length: int) -> Any:
    """The used rows of an array of numbers or records, and then zeros."""
    padded = np.zeros(length, array.dtype)
    padded[:used] = array[:used]
    return padded
