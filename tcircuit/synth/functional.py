"""The fewest units at any depth that can be found from a circuit's truth tables, whatever its gates are."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from tcircuit import progress
from tcircuit.model.circuit import Circuit
from tcircuit.model.tables import TABLE_INPUTS, Function
from tcircuit.solvers import jit
from tcircuit.synth.draft import Draft
from tcircuit.synth.effort import TABULAR, TabularEffort
from tcircuit.synth.objective import Objective
from tcircuit.synth.options import Options
from tcircuit.synth.tabular.fitting import fit

_MOST_OUTPUTS_REFITTED = 128  # for which the compiled search has room
_PATIENT_UNITS = 80  # a network of so many may use all of that search's work without a gain
_MOST_INPUTS_SUMMED, _MOST_GATES = 128, 2000  # for a wider function of one sum, which a general checker must prove


def synthesize(circuit: Circuit, options: Options, may_load_kernels: bool = False) -> tuple[Draft, bool] | None:
    """A draft within the limits and whether it is proved to have the fewest units, or None if none was found."""
    objective = replace(Objective.of(options), shape="compact")
    if len(circuit.inputs) > TABLE_INPUTS:
        if len(circuit.outputs) != 1 or len(circuit.inputs) > _MOST_INPUTS_SUMMED or len(circuit.kinds) > _MOST_GATES:
            return None
        from tcircuit.synth.two_level.wide import folded

        return (draft, False) if (draft := folded(circuit, objective)) else None
    progress.advance("fitting the truth tables")
    effort = TABULAR[options.effort]
    may_refit = may_load_kernels and objective.counts_units and not (objective.tolerance or jit.IS_DISABLED)
    refit = partial(_refit, objective, effort) if may_refit and len(circuit.outputs) <= _MOST_OUTPUTS_REFITTED else None
    return fit(circuit.tables(), len(circuit.inputs), objective, effort, refit)


def _refit(
    objective: Objective, effort: TabularEffort, functions: Sequence[Function], start: Draft, fewest: int
) -> Draft | None:
    from tcircuit.synth.compact.core.editor import Context
    from tcircuit.synth.compact.refitting import MOST_UNITS, Refitter

    refitter, work, depth = Refitter(Context(objective)), effort.refitting, objective.max_depth
    first = start if start.units else refitter.whole(functions, start, depth, work, work, MOST_UNITS)
    return first and refitter.whole(
        functions, first, depth, work // 2, work * len(first.units) // _PATIENT_UNITS, fewest
    )
