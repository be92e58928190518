"""A shallower and-inverter graph for the same function, from aigverse. It is a suggestion: sweeping proves it."""

from aigverse import algorithms
from aigverse.networks import Aig

from tcircuit.model.netlist import Netlist, all_of
from tcircuit.synth.compact.aig.ands import operands_of
from tcircuit.synth.compact.core.levels import depth_of

_MOST_DEPTH = 30_000  # aigverse recurses along paths, and overflows a stack of 8 MB at two or three times this depth
_LEAVES = 6  # aigverse slows sharply on larger cuts


def balanced(netlist: Netlist, rounds: int) -> Netlist | None:
    """Cuts are rebuilt as balanced sums of products. None if a gate is no two-input AND, or the graph is too deep."""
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
        aig = algorithms.balancing(aig, cut_size=_LEAVES, only_on_critical_path=True)
    listed = aig.to_index_list()
    return Netlist.of(aig.num_pis, map(all_of, listed.gates()), listed.pos())
