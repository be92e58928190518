"""How one pass of resubstitution searches. `synth.effort` chooses the values, which no kernel is compiled with."""

from typing import NamedTuple


class PassSettings(NamedTuple):
    divisors: int = 28  # the linear program's time grows with their square
    odc_fanouts: int = 3  # don't-cares are used for a unit of up to so many fanouts, each of which needs a proof
    window: int = 100  # edges that the solver sees beyond the divisors
    conflicts: int = 150  # for each proof: most need a handful, and the rest seldom pay
    counterexamples: int = 40  # before a target is given up
    noise: float = 0.0  # in the choice and the costs of divisors, so that a repeated pass finds other gates
    low_fanout_cost: float = 0.5  # of a divisor that few others read, which might itself be removed
    area_per_unit: int = 1 << 30  # that may be added to save a unit, if the objective allows as many
    linearises: bool = True  # whether to look for a linear relation for a unit that is not tight
    max_fanouts: int = 6  # of a unit that resubstitution tries to remove, since it must succeed for all of them
    siblings: int = 2  # that may be changed instead, where a fanout has no gate without the unit
    perturbed_percent: int = 0  # of the units that stay, those that get another gate anyway, to leave a local minimum
    extra_fanins: int = 0  # that such a gate may have
    is_shuffled: bool = False  # or else units are visited in topological order
    is_whole: bool = False  # or else a large netlist is edited in parts, whose borders stay
    bias_cost: float = 0.7  # if cost is what counts; less than a weight's, since inverting a source may yet save it
    temperature: float = 0.0  # the mean area that a move may add, where area is what counts
    extracted_percent: int = 0  # of the units, those from whose fanins a new unit is tried
