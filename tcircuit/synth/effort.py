"""What `--effort` means: for each method, a table of how much work it may do.

Work is counted, never timed, so that one input gives one network on every machine. A number that is the same at every
effort stays beside the code that uses it. The budgets of `verify` are in `prove.equivalence`, which is below `synth`.
"""

from collections.abc import Mapping
from typing import NamedTuple

from tcircuit.synth.compact.core.settings import PassSettings
from tcircuit.synth.options import Effort


class FlowEffort(NamedTuple):
    """Which methods are worth running."""

    retries_in_two_levels: bool  # a cover may still meet the limits where the search at any depth found nothing
    final_units: int  # a small source's network of up to so many units is not worth loading the optimiser for


FLOW: Mapping[Effort, FlowEffort] = {
    "fast": FlowEffort(retries_in_two_levels=False, final_units=8),
    "normal": FlowEffort(retries_in_two_levels=True, final_units=8),
    "high": FlowEffort(retries_in_two_levels=True, final_units=-1),
}


class TabularEffort(NamedTuple):
    """Synthesis from truth tables. A step is about one small simplex pivot (`Budget.spend`)."""

    steps: float  # for the local search over all outputs
    patience: float  # scales how long that search goes on after it last saved a unit
    exact_steps: int  # for exact synthesis by SAT
    exact_units: Mapping[int, int]  # by inputs, from 4 or fewer: the largest network that SAT may find or refute
    refitting: int  # work for the compiled local search, counted as the optimiser's is
    is_exact_everywhere: bool = False  # else only on one output of five inputs, or where limits defeat enumeration
    most_products: int | None = None  # for one output, past which two levels are given up

    def share(self, parts: int) -> "TabularEffort":
        return self._replace(steps=self.steps / parts)


TABULAR: Mapping[Effort, TabularEffort] = {
    "fast": TabularEffort(steps=4_000, patience=0.1, exact_steps=0, exact_units={}, refitting=40_000_000),
    "normal": TabularEffort(100_000, 1, 25_000, {4: 6, 5: 4}, 400_000_000),
    "high": TabularEffort(1_000_000, 20, 1_000_000, {4: 8, 5: 6, 6: 6, 7: 3}, 4_000_000_000, is_exact_everywhere=True),
}

# Steps for one output of a table that is fitted from its listed rows. They are those of `TabularEffort`.
LISTED_STEPS: Mapping[Effort, int] = {"fast": 60_000, "normal": 400_000, "high": 3_000_000}

# The effort of the proof of each guess at a wide output. It is lower, since a refusal should not take long.
GUESS_PROOF: Mapping[Effort, Effort] = {"fast": "fast", "normal": "fast", "high": "normal"}

# It is too brief to be worth a copy of the netlist for each part.
QUICK = PassSettings(16, 0, 30, 150, 16, area_per_unit=2, linearises=False, max_fanouts=3, siblings=0, is_whole=True)
CAREFUL = PassSettings(24, area_per_unit=6, max_fanouts=4, siblings=1, perturbed_percent=100)
CLOSING = QUICK._replace(area_per_unit=PassSettings().area_per_unit)
# Moves that add few wires come first: a wide gate is hard to collapse again.
_OPENING = (QUICK, CAREFUL, CAREFUL._replace(area_per_unit=20, perturbed_percent=50), PassSettings(noise=0.1), CLOSING)
_MEDIUM = PassSettings(noise=0.4, perturbed_percent=100, extra_fanins=2, is_shuffled=True)
_NARROW = _MEDIUM._replace(divisors=18, odc_fanouts=8, noise=1.5, linearises=False, siblings=4, extra_fanins=8)
_THOROUGH = _MEDIUM._replace(divisors=32, odc_fanouts=8, max_fanouts=24, siblings=4)
PERTURBING = (_NARROW, _THOROUGH, _MEDIUM._replace(divisors=24, conflicts=3000))  # sums need long proofs
_EXTRACTING = PassSettings(16, 3, 60, 100, 24, 0.35, 0.8, linearises=False, max_fanouts=3, siblings=1)._replace(
    perturbed_percent=100, extra_fanins=2, is_shuffled=True, is_whole=True, extracted_percent=100
)  # whole, since extraction changes all the readers of a signal
_OPENING_FOR_AREA = (QUICK, _EXTRACTING._replace(linearises=True), _EXTRACTING, _EXTRACTING)
ANNEALING = (_EXTRACTING, _EXTRACTING._replace(divisors=28, window=100, odc_fanouts=8, siblings=2))  # in turn
REDUCING_WIRES = PassSettings(20, 0, low_fanout_cost=0, linearises=False, max_fanouts=0, perturbed_percent=100)
REDUCING_DEPTH = PassSettings(40, noise=0.1)  # a gate that skips a layer is wide
SAVING_LAYERS = PassSettings(32, noise=0.1, counterexamples=24)
FINDING_RELATIONS = PassSettings(40, window=300, conflicts=300, counterexamples=20)  # one miss loses a whole word


class OptimiserEffort(NamedTuple):
    """Work is counted in steps of a few nanoseconds."""

    base: int  # work for any circuit
    per_gate: int  # and half as much for those beyond `small_gates`, each of which counts for less
    sweep_per_gate: int  # beyond which SAT sweeping tries only small windows
    opening: tuple[PassSettings, ...] = _OPENING
    small_gates: int = 0  # up to here every start is tried, and beyond it only the likeliest few
    patience: int = 0  # work for each unit, without a gain, before a kind of pass is given up
    rivals: int = 3  # starts that get a second pass; half as many get a third, and so on
    opening_for_area: tuple[PassSettings, ...] = _OPENING_FOR_AREA  # if cost or wires are what counts


OPTIMISER: Mapping[Effort, OptimiserEffort] = {
    "fast": OptimiserEffort(20_000_000, 40_000, 1_000, (QUICK, CLOSING), opening_for_area=_OPENING_FOR_AREA[:2]),
    "normal": OptimiserEffort(600_000_000, 35_000, 8_000, _OPENING, 4_000, 150_000),
    "high": OptimiserEffort(4_000_000_000, 550_000, 50_000, _OPENING, 40_000, 10_000_000, 9),
}
