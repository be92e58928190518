"""The two-level shape: hidden units read only inputs, and the other units read only hidden units.

Outputs of up to 16 inputs are built from their truth tables, together where their inputs allow. A wider output must be
a function of one weighted sum, or have a short cover by products.
"""

from dataclasses import replace

from tcircuit import progress
from tcircuit.circuit import Circuit
from tcircuit.synth.draft import Draft
from tcircuit.synth.options import Options
from tcircuit.synth.tabular import parts
from tcircuit.synth.tabular.fitting import MOST_INPUTS, STEPS, fit


def synthesize(circuit: Circuit, options: Options) -> tuple[Draft, bool] | None:
    """A draft and whether it is proved to have the fewest units, or None if none was found within the limits.

    Raises LimitError for a function that is too large for two levels.
    """
    options, count = replace(options, shape="two-level"), len(circuit.inputs)
    progress.advance("building two levels")
    if count <= MOST_INPUTS:
        return fit(circuit.tables(), count, options, STEPS[options.effort])
    from tcircuit.synth.two_level import cones, wide

    groups = cones.groups(circuit, MOST_INPUTS)
    draft, drivers, is_fewest = Draft(count), dict[int, int](), len(groups) == 1
    for done, (inputs, outputs) in enumerate(groups):
        progress.advance("building two levels", done, len(groups))
        cone = cones.extract(circuit, inputs, outputs)
        if len(inputs) <= MOST_INPUTS:
            found = fit(cone.tables(), len(inputs), options, STEPS[options.effort] / len(groups))
        else:
            found = wide.synthesize(cone, options)
        if found is None:
            return None
        drivers.update(zip(outputs, parts.embed(draft, found[0], [2 * node for node in inputs]), strict=True))
        is_fewest &= found[1]
    draft.outputs = [drivers[k] for k in range(len(circuit.outputs))]
    return parts.tidied(draft), is_fewest
