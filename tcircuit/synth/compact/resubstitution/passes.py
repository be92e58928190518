"""A pass of resubstitution: it ranks the units, and runs a kernel over them.

A unit may read only signals of lower rank. That rules out loops and, where a rank is a layer, bounds the depth.
"""

import numpy as np

from tcircuit.model.netlist import Netlist
from tcircuit.synth.compact.core.editor import Context, Editor
from tcircuit.synth.compact.core.levels import levels
from tcircuit.synth.compact.core.settings import PassSettings
from tcircuit.synth.compact.resubstitution.divisors import Divisors
from tcircuit.synth.compact.resubstitution.extraction import extract_units
from tcircuit.synth.compact.resubstitution.removal import remove_units
from tcircuit.synth.compact.resubstitution.resubstitute import Resubstitution, Task

_SPACING = 1 << 12  # between the ranks of two layers, when the depth is free
_SPARE_LAYERS = 2  # that a pass may then add
_EIGHTHS = 8  # a unit's rank lies some eighths of the way from its earliest layer to its latest, drawn for each pass


def reduce_area(netlist: Netlist, context: Context, settings: PassSettings, budget: int, depth: int | None) -> Netlist:
    """One pass, which ends early after `budget` work. No path grows beyond both `depth` and the present depth."""
    resub = prepare(editor := Editor(netlist, context), settings, budget)
    earliest, heights = levels(netlist)
    deepest = max(int(earliest.max()), depth or 0) + _SPARE_LAYERS * (depth is None)
    latest = deepest - heights
    latest[: netlist.inputs + 1] = 0
    spacing, lateness = _SPACING if depth is None else 1, context.random.integers(1, _EIGHTHS)
    ranks = spacing * (lateness * latest + (_EIGHTHS - lateness) * earliest) // _EIGHTHS
    editor.graph.signals["rank"][: netlist.signals] = ranks
    resub.task["spacing"], resub.task["max_rank"] = spacing, spacing * deepest
    order = np.arange(netlist.inputs + 1, netlist.signals)
    if settings.is_shuffled:
        context.random.shuffle(order)
    resub.task["counts_area"] = not context.objective.counts_units
    if settings.extracted_percent:
        editor.run("extracting units", extract_units, len(order), resub, order)
    editor.run("removing units", remove_units, len(order), resub, order)
    return editor.finish()


def prepare(editor: Editor, settings: PassSettings, budget: int = 0, may_lower: bool = True) -> Resubstitution:
    """Simulate the working copy, and make the records that the kernels need."""
    editor.draw()
    context, divisors, task = editor.context, Divisors.new(), Task.new()
    divisors["may_lower"], task["budget"] = may_lower, budget
    settings = settings._replace(area_per_unit=min(settings.area_per_unit, int(context.objective.wires_per_unit)))
    return Resubstitution(context.solver, context.lp, divisors, task, settings)
