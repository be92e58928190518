"""A pass that may use the source's don't-cares, though its steps can change the function of no signal.

It runs on a netlist in which each output `y` with the don't-care `d` has become the *guard* `y and not d`. Steps keep
the guard's function. So where `d` is 0, which is all that matters, its last gate with 0 for `d` still equals `y`.
"""

from dataclasses import replace

import numpy as np

from tcircuit.model.circuit import Circuit
from tcircuit.model.netlist import Netlist, all_of
from tcircuit.prove.checker.elaborate import elaborate
from tcircuit.prove.checker.passes import Checker
from tcircuit.prove.checker.steps import DEFINE, GUARDS, encoded


def dont_care_logic(circuit: Circuit) -> Netlist:
    """Its outputs are true where those of the circuit are open."""
    return Checker(elaborate(replace(circuit, drivers=circuit.dont_cares))._replace(certificate=None)).result()


class GuardedChecker(Checker):
    def __init__(self, netlist: Netlist, dont_cares: Netlist, does_algebra: bool = True) -> None:
        """`self.netlist` has the given gates, then those of the don't-cares, and then the guards."""
        moved = np.arange(dont_cares.signals)
        moved[netlist.inputs + 1 :] += netlist.units
        literals = 2 * moved[dont_cares.outputs >> 1] + (dont_cares.outputs & 1)
        self._open = {int(k): int(literals[k]) for k in np.flatnonzero(literals)}  # by output, its don't-care
        guards = Netlist.of(netlist.inputs, (all_of([netlist.outputs[k], d ^ 1]) for k, d in self._open.items()), ())
        terms = np.column_stack([moved[dont_cares.terms[:, 0]], dont_cares.terms[:, 1]])
        whole = _joined(_joined(netlist, dont_cares._replace(terms=terms)), guards)
        outputs = netlist.outputs.copy()
        outputs[list(self._open)] = 2 * np.arange(whole.signals - guards.units, whole.signals)
        self.netlist = whole._replace(outputs=outputs)
        super().__init__(self.netlist, does_algebra)
        self._checked.append(np.array([GUARDS], np.int32))

    def result(self) -> Netlist:
        outputs, definitions = self._outputs.copy(), list[int]()
        for signal, (k, dont_care) in enumerate(self._open.items(), int(self._facts.cursor["signals"])):
            weights, threshold = self.gate(outputs[k] >> 1)
            threshold -= weights.pop(dont_care >> 1, 0) * (dont_care & 1)
            definitions += [DEFINE, *encoded((weights, threshold))]
            outputs[k] = 2 * signal
        self.check(definitions)
        self._outputs = outputs
        return super().result()


def _joined(first: Netlist, second: Netlist) -> Netlist:
    """The gates of one netlist after those of another, each reading the signals that it names."""
    gates = slice(second.inputs + 1, None)
    return first._replace(
        starts=np.append(first.starts[:-1], first.starts[-1] + second.starts[gates]),
        terms=np.concatenate([first.terms, second.terms]),
        thresholds=np.append(first.thresholds, second.thresholds[gates]),
        tight=np.append(first.tight, second.tight[gates]),
    )
