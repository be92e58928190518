"""The two-level shape: hidden units read only inputs, and the other units read only hidden units.

Outputs of up to 16 inputs are built from their truth tables, together where their inputs allow. A wider output must be
a function of one weighted sum, or have a short cover by products.
"""

from dataclasses import replace

from tcircuit import progress
from tcircuit.model import cones
from tcircuit.model.circuit import Circuit
from tcircuit.model.tables import TABLE_INPUTS
from tcircuit.synth.draft import Draft
from tcircuit.synth.effort import TABULAR
from tcircuit.synth.objective import Objective
from tcircuit.synth.options import Options
from tcircuit.synth.tabular import parts
from tcircuit.synth.tabular.fitting import fit

_MOST_PRODUCTS = 4096  # for one wide output
_GROUPS_TRIED = 64  # for each output, so that grouping takes linear time


def synthesize(circuit: Circuit, options: Options, most_products: int | None = None) -> tuple[Draft, bool] | None:
    """A draft and whether it is proved to have the fewest units, or None if none was found within the limits.

    Raises LimitError for a function that is too large for two levels.
    """
    objective, count = replace(Objective.of(options), shape="two-level"), len(circuit.inputs)
    effort = TABULAR[options.effort]._replace(most_products=most_products)
    progress.advance("building two levels")
    if count <= TABLE_INPUTS:
        return fit(circuit.tables(), count, objective, effort)
    from tcircuit.synth.two_level import wide

    groups = _groups(circuit)
    draft, drivers, is_fewest = Draft(count), dict[int, int](), len(groups) == 1
    for done, (inputs, outputs) in enumerate(groups):
        progress.advance("building two levels", done, len(groups))
        cone = cones.cone(circuit, outputs)
        if len(inputs) <= TABLE_INPUTS:
            found = fit(cone.tables(), len(inputs), objective, effort.share(len(groups)))
        else:
            found = wide.synthesize(cone, objective, options.effort, most_products or _MOST_PRODUCTS)
        if found is None:
            return None
        drivers.update(zip(outputs, parts.embed(draft, found[0], [2 * k + 2 for k in inputs]), strict=True))
        is_fewest &= found[1]
    draft.outputs = [drivers[k] for k in range(len(circuit.outputs))]
    return parts.tidied(draft), is_fewest


def _groups(circuit: Circuit) -> list[tuple[list[int], list[int]]]:
    """Inputs and the outputs that read them, the widest first. Only a lone output is too wide for a table."""
    reads = cones.supports(circuit)
    found: list[tuple[int, list[int]]] = []
    for output in sorted(range(len(reads)), key=lambda output: -reads[output].bit_count()):
        for k in range(max(0, len(found) - _GROUPS_TRIED), len(found)):
            support, outputs = found[k]
            if support & reads[output] and (support | reads[output]).bit_count() <= TABLE_INPUTS:
                found[k] = support | reads[output], [*outputs, output]
                break
        else:
            found.append((reads[output], [output]))
    return [([k for k, bit in enumerate(f"{mask:b}"[::-1]) if bit == "1"], outputs) for mask, outputs in found]
