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
from tcircuit.synth.compact.resubstitution.parts import LEAST_PART, in_parts
from tcircuit.synth.compact.resubstitution.removal import remove_units
from tcircuit.synth.compact.resubstitution.resubstitute import Resubstitution, Task

_SPACING = 1 << 12  # between the ranks of two layers, when the depth is free
_SPARE_LAYERS = 2  # that a pass may then add
_ENDLESS = 1 << 60
_EIGHTHS = 8  # a unit's rank lies some eighths of the way from its earliest layer to its latest, drawn for each pass


def reduce_area(netlist: Netlist, context: Context, settings: PassSettings, budget: int, depth: int | None) -> Netlist:
    """One pass, which ends early after `budget` work. No path grows beyond both `depth` and the present depth."""
    earliest, heights = levels(netlist)
    deepest = max(int(earliest.max()), depth or 0) + _SPARE_LAYERS * (depth is None)
    latest = deepest - heights
    latest[: netlist.inputs + 1] = 0
    spacing, lateness = _SPACING if depth is None else 1, context.random.integers(1, _EIGHTHS)
    ranks = spacing * (lateness * latest + (_EIGHTHS - lateness) * earliest) // _EIGHTHS

    def edit(editor: Editor, gates: range, most_signals: int) -> None:
        resub = prepare(editor, settings, budget * len(gates) // max(netlist.units, 1))
        editor.graph.signals["rank"][: netlist.signals] = ranks
        editor.graph.signals["rank"][netlist.signals : editor.netlist.signals] = _ENDLESS  # guards, or else nothing
        resub.task["spacing"], resub.task["max_rank"] = spacing, spacing * deepest
        resub.task["counts_area"], resub.task["most_signals"] = not context.objective.counts_units, most_signals
        resub.divisors["own"][:], resub.divisors["first_new"] = (gates.start, gates.stop), editor.netlist.signals
        order = np.arange(gates.start, gates.stop)
        if settings.is_shuffled:
            editor.context.random.shuffle(order)
        if settings.extracted_percent:
            editor.run("extracting units", extract_units, len(order), resub, order)
        editor.run("removing units", remove_units, len(order), resub, order)

    uses_dont_cares = bool(context.dont_cares and settings.odc_fanouts and not settings.extracted_percent)
    # Parts cannot share a limit on depth.
    if netlist.units >= 2 * LEAST_PART and depth is None and not (settings.is_whole or uses_dont_cares):
        return in_parts(netlist, context, edit)
    edit(editor := Editor(netlist, context, uses_dont_cares), range(netlist.inputs + 1, netlist.signals), _ENDLESS)
    return editor.finish()


def prepare(editor: Editor, settings: PassSettings, budget: int = 0, may_lower: bool = True) -> Resubstitution:
    """Simulate the working copy, and make the records that the kernels need."""
    editor.draw()
    context, divisors, task = editor.context, Divisors.new(), Task.new()
    divisors["may_lower"], task["budget"], task["most_signals"] = may_lower, budget, _ENDLESS
    settings = settings._replace(area_per_unit=min(settings.area_per_unit, int(context.objective.wires_per_unit)))
    return Resubstitution(context.solver, context.lp, divisors, task, settings)
