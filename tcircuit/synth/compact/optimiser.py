"""The optimiser's entry: the search for the best netlist at any depth, from starts that suit the objective."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from itertools import chain

from tcircuit import progress
from tcircuit.model.circuit import Circuit
from tcircuit.model.netlist import Netlist
from tcircuit.prove.checker.elaborate import elaborate
from tcircuit.solvers import jit
from tcircuit.synth import effort
from tcircuit.synth.compact.core.editor import Context
from tcircuit.synth.compact.mapping.mapper import map_cuts
from tcircuit.synth.compact.search import Search
from tcircuit.synth.compact.starts import Starts
from tcircuit.synth.objective import Objective
from tcircuit.synth.options import Options

_FULL_ADDER, _FULL_ADDER_REACH = (2, 4), 3  # the largest weight and the fan-in of its sum, and its reach


def optimise(circuit: Circuit, options: Options, seeds: Sequence[Netlist]) -> list[Netlist]:
    """Netlists to choose from. Each is proved equal to the circuit or to the seed that it grew from."""
    if jit.IS_DISABLED:  # a longer search would take hours
        progress.announce("NUMBA_DISABLE_JIT is set, so the optimiser is very slow, and runs as at --effort fast.")
        options = replace(options, effort="fast")
    objective, settings = Objective.of(options), effort.OPTIMISER[options.effort]
    context = Context(objective, circuit)
    builder = copy(context)  # whose limits are tightened for the starts alone
    if objective.tolerance and not context.admits(elaborate(circuit, context.max_weight, context.max_fanin)):
        builder.max_weight, builder.max_fanin = 1, 2  # so that the source's own threshold gates are spelled out
    starts = Starts(circuit, builder, settings)
    search = Search(context, settings, starts.gates)
    return [search.smallest(chain(_compact_starts(starts, builder, context), seeds), None)]


def _compact_starts(starts: Starts, builder: Context, context: Context) -> Iterator[Netlist]:
    """The starts under each of the limits that suit the objective, and one that is sure to bear the tolerance."""
    for weight, fanin in _start_limits(context):
        builder.max_weight, builder.max_fanin = min(weight, context.max_weight), min(fanin, context.max_fanin)
        yield from starts.compact()
    if context.objective.tolerance:
        yield map_cuts(starts.aigs[-1], context)


def _start_limits(context: Context) -> list[tuple[int, int]]:
    """Weights and fan-ins. Arithmetic is built in the widest blocks that they allow, which are heavy and fragile."""
    objective, reach = context.objective, context.max_reach
    if not objective.tolerance:
        return [_FULL_ADDER] * (not objective.counts_units) + [(context.max_weight, context.max_fanin)]
    if reach < _FULL_ADDER_REACH:
        return [(1, context.max_fanin if context.admits_ands else 2), (1, 3)]
    return list(dict.fromkeys([((reach + 1) // 2, 2 * reach), _FULL_ADDER, ((reach + 1) // 2, reach + 1)]))
