"""Brings weights within their limit: a signal that weighs too much is copied, and the copies share its weight."""

from tcircuit.model.netlist import Netlist
from tcircuit.prove.checker.passes import Checker
from tcircuit.prove.checker.steps import DEFINE, Expansion, Proved, cases_step, encoded, sum_step


def share_weights(netlist: Netlist, max_weight: int) -> Netlist:
    """A copy of a unit has that unit's gate, and so adds no layer. A copy of an input does."""
    heavy = netlist.terms[abs(netlist.terms[:, 1]) > max_weight].tolist()
    if not heavy:
        return netlist
    checker, following = Checker(netlist, does_algebra=False), netlist.signals
    copies: dict[int, list[int]] = {source: [] for source, _ in heavy}
    for source, weight in heavy:
        while (len(copies[source]) + 1) * max_weight < abs(weight):
            buffer = {source: 1}, 1
            checker.check([DEFINE, *encoded(buffer), *cases_step([following], [Proved(following, buffer, True)])])
            copies[source].append(following)
            following += 1
    for signal, (terms, threshold) in enumerate(netlist.gates(), netlist.inputs + 1):
        shares: dict[int, int] = {}
        for source, weight in terms:
            count = -(-abs(weight) // max_weight)
            shares |= {s: (weight + k) // count for k, s in enumerate([source, *copies.get(source, ())][:count])}
        if added := [Expansion(s) for s in shares if s >= netlist.signals]:
            checker.check(sum_step(signal, (shares, threshold), 1, added))
    for source in (source for source in copies if source > netlist.inputs):
        twins = [Proved(copy, checker.gate(source), False) for copy in copies[source]]
        checker.check(cases_step([source, *copies[source]], twins))
    return checker.result()
