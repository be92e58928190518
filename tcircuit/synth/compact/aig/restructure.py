"""Other and-inverter graphs for the same function, from aigverse. They are suggestions: sweeping proves them."""

from collections.abc import Callable
from functools import partial
from typing import Any

from aigverse import algorithms
from aigverse.networks import Aig

from tcircuit.model.netlist import Netlist, all_of
from tcircuit.synth.compact.aig.ands import operands_of
from tcircuit.synth.compact.core.levels import depth_of

_MOST_DEPTH = 30_000  # aigverse recurses along paths, and overflows a stack of 8 MB at two or three times this depth
_REFACTORED_LEAVES, _UNSHARED_LEAVES, _BALANCED_LEAVES = 10, 12, 6  # aigverse slows sharply on larger cuts


def refactored(netlist: Netlist, rounds: int) -> Netlist | None:
    """Gates are resubstituted, and small cones are collapsed and factored again: first those that share nothing."""

    def step(aig: Any) -> Any:
        aig = algorithms.aig_resubstitution(aig, max_pis=_REFACTORED_LEAVES)
        aig = algorithms.sop_refactoring(aig, max_pis=_UNSHARED_LEAVES, allow_zero_gain=True)
        return algorithms.sop_refactoring(aig, max_pis=_REFACTORED_LEAVES, use_reconvergence_cut=True)

    return _repeated(step, netlist, rounds)


def balanced(netlist: Netlist, rounds: int) -> Netlist | None:
    """A shallower graph, by rebuilding cuts as balanced sums of products."""
    step = partial(algorithms.balancing, cut_size=_BALANCED_LEAVES, only_on_critical_path=True)
    return _repeated(step, netlist, rounds)


def _repeated(step: Callable[[Aig], Any], netlist: Netlist, rounds: int) -> Netlist | None:
    """None if a gate is no two-input AND, or the graph is too deep."""
    operands = operands_of(netlist)[netlist.inputs + 1 :]
    if not operands.all() or depth_of(netlist) > _MOST_DEPTH:
        return None
    aig = Aig()
    signals = [aig.get_constant(False), *(aig.create_pi() for _ in range(netlist.inputs))]
    for pair in operands.tolist():
        signals.append(aig.create_and(*(~signals[k >> 1] if k & 1 else signals[k >> 1] for k in pair)))
    for literal in netlist.outputs.tolist():
        aig.create_po(~signals[literal >> 1] if literal & 1 else signals[literal >> 1])
    for _ in range(rounds):
        aig = step(aig)
    listed = aig.to_index_list()
    return Netlist.of(aig.num_pis, map(all_of, listed.gates()), listed.pos())
