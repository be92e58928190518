"""The search for less cost or fewer wires, by simulated annealing: a move may add area, but ever less as it cools."""

from collections.abc import Callable
from itertools import cycle

from tcircuit.model.netlist import Netlist
from tcircuit.synth import effort
from tcircuit.synth.compact.core.editor import Context
from tcircuit.synth.compact.core.settings import PassSettings
from tcircuit.synth.compact.resubstitution.inversion import polarise
from tcircuit.synth.compact.resubstitution.passes import reduce_area
from tcircuit.synth.objective import Rank

_HOT, _COLD = 0.55, 0.1  # temperatures, in area
_ROUNDS, _HEAT = 12, 0.25  # of the search for polarities after each pass, which starts from good ones


def improved(netlist: Netlist, context: Context, settings: PassSettings, work: int, depth: int | None) -> Netlist:
    """One pass of resubstitution, and then the polarities that suit its gates."""
    return polarise(reduce_area(netlist, context, settings, work, depth), context, _ROUNDS, _HEAT)


def anneal(
    netlist: Netlist, context: Context, work: int, depth: int | None, rank: Callable[[Netlist], Rank]
) -> Netlist:
    """The best netlist that is seen in so much work."""
    best, end, passes = netlist, context.work + work, cycle(effort.ANNEALING)
    while context.work < end:
        temperature = _COLD + (_HOT - _COLD) * (end - context.work) / work
        netlist = improved(netlist, context, next(passes)._replace(temperature=temperature), work, depth)
        best = min(best, netlist, key=rank)
    return best
