"""What each method offers: drafts, with the certificate that is to prove each. A method is imported only if it runs."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from tcircuit.errors import LimitError
from tcircuit.model.certificate import Certificate
from tcircuit.model.circuit import Circuit, Gate
from tcircuit.model.convert import as_circuit
from tcircuit.model.netlist import Netlist
from tcircuit.model.tables import TABLE_INPUTS
from tcircuit.synth.draft import Draft, DraftSize
from tcircuit.synth.gates import mirror
from tcircuit.synth.objective import Objective
from tcircuit.synth.options import Measure, Options

if TYPE_CHECKING:
    from tcircuit.synth.compact.depth import DepthSearch

TEXTBOOK_INPUTS = 6  # up to here `auto` means two levels, and a table is always worked on whole
_TEXTBOOK_GATES = 16  # a source of so few gates is small too, however many inputs it has
_FEW_PRODUCTS = {True: 512, False: 128}  # for one output, narrow or not: found or refused in about a second


class Candidate(NamedTuple):
    draft: Draft
    size: DraftSize
    fewest: bool  # whether it is proved that no network within the limits has fewer units
    certificate: Certificate
    names: Mapping[int, str] | None = None  # for units, by node
    netlist: Netlist | None = None  # the optimiser's own, from which a certificate can go on


@dataclass
class Shared:
    """What problems have in common if they differ only in their limits on depth."""

    max_depth: int | None  # the loosest of them, which the user set
    earlier: list[Candidate] = field(default_factory=list)
    defeats_tables: bool = False
    tried_in_two_levels: set[Measure] = field(default_factory=set)
    searches: dict[Measure, "DepthSearch"] = field(default_factory=dict)


class Problem:
    """A circuit, what is asked for it, and the candidates so far."""

    def __init__(self, circuit: Circuit, options: Options, shared: Shared | None = None) -> None:
        self.circuit, self.options, self.objective = circuit, options, Objective.of(options)
        self.shared = shared or Shared(options.max_depth)
        self.is_narrow = len(circuit.inputs) <= TABLE_INPUTS
        self.is_textbook = len(circuit.inputs) <= TEXTBOOK_INPUTS or len(circuit.kinds) <= _TEXTBOOK_GATES
        self.found: dict[object, list[Candidate]] = {}  # by the function that offered them

    @property
    def from_rows(self) -> list[Candidate]:
        return self.found.get(by_listed_rows, [])

    @property
    def from_logic(self) -> list[Candidate]:
        return [candidate for run, some in self.found.items() if run is not by_listed_rows for candidate in some]

    @cached_property
    def obstacle(self) -> str | None:
        """Why no search could meet the limits, if that is easy to prove."""
        from tcircuit.synth.limits import obstacle

        return obstacle(self.circuit, self.objective)


def gate_for_gate(problem: Problem) -> list[Candidate]:
    draft, moved = mirror(problem.circuit)
    names = {moved[node] >> 1: name for node, name in problem.circuit.names.items()}
    return [Candidate(draft, draft.size(), False, Certificate("gates"), names)]


def as_written(problem: Problem) -> list[Candidate]:
    draft, _ = mirror(problem.circuit, inverters=False)
    return [Candidate(draft, size := draft.size(), _needs_its_one_unit(problem.circuit, size), Certificate("gates"))]


def by_function(problem: Problem) -> list[Candidate]:
    from tcircuit.synth import functional

    circuit, shared = problem.circuit, problem.shared
    if shared.defeats_tables:
        return []
    found = functional.synthesize(circuit, problem.options, may_load_kernels=not problem.is_textbook)
    if not (found or problem.options.max_depth):  # a limit would not help, but for exact synthesis of a few inputs
        shared.defeats_tables = problem.is_narrow and len(circuit.inputs) > TEXTBOOK_INPUTS
    return _compared(found)


def in_two_levels(problem: Problem) -> list[Candidate]:
    """Raises LimitError for a function that is too large for two levels, unless its listed rows gave a network."""
    from tcircuit.synth import two_level

    try:
        return _compared(two_level.synthesize(problem.circuit, problem.options))
    except LimitError:
        if problem.from_rows:
            return []
        raise


def in_two_levels_unlimited(problem: Problem) -> list[Candidate]:
    """For the error to report as the nearest network, unless it happens to be within the limits."""
    return in_two_levels(Problem(problem.circuit, Options(effort="fast", max_weight=None)))


def also_in_two_levels(problem: Problem) -> list[Candidate]:
    """For a deeper shape, in which the fewest units of two levels need not be the fewest.

    A long cover is slow to find and seldom wins, so it is sought only as a last resort, or if three layers will do.
    """
    from tcircuit.synth import two_level

    depth, measure, shared = problem.options.max_depth, problem.options.objective, problem.shared
    is_near = depth == 2 and any(candidate.size.depth == 3 for candidate in problem.from_logic)
    is_last_resort = depth == shared.max_depth and optimised in problem.found
    is_thorough = is_near or is_last_resort or problem.is_textbook
    is_first_try = depth == 2 and also_in_two_levels not in problem.found
    if measure in shared.tried_in_two_levels or not (is_thorough or is_first_try):
        return []
    options, found = replace(problem.options, max_depth=None), None
    with suppress(LimitError):
        found = two_level.synthesize(
            problem.circuit, options, None if is_thorough else _FEW_PRODUCTS[problem.is_narrow]
        )
    if is_thorough or (found and problem.is_narrow):
        shared.tried_in_two_levels.add(measure)
    return [candidate._replace(fewest=False) for candidate in _compared(found)]


def by_listed_rows(problem: Problem) -> list[Candidate]:
    from tcircuit.synth import listed

    if not (listing := listed.listing_of(problem.circuit)):
        return []
    options, objective, found = problem.options, problem.objective, []
    variants = [options]
    if objective.layered and not objective.is_two_level:  # in which no wire skips a layer
        variants.append(replace(options, shape="two-level"))
    for draft in filter(None, (listed.synthesize(listing, variant) for variant in variants)):
        fewest = listed.has_fewest_units(listing, draft.size().units, objective.is_two_level)
        found.append(Candidate(draft, draft.size(), fewest, Certificate("listed")))
    is_flat = objective.is_two_level or not objective.allows_depth(3)
    if is_flat or any(candidate.fewest and objective.allows(candidate.size) for candidate in found):
        return found

    # The optimiser breaks up the units that are past a limit. A few wide ones may come to less than many narrow ones.
    drafts = [candidate.draft for candidate in found if not objective.allows(candidate.size)]
    wide = listed.synthesize(listing, replace(options, max_fanin=None)) if found and options.max_fanin else None
    if wide and _digits(wide) < _digits(found[0].draft):
        drafts.append(wide)
    for start in (draft.finish(problem.circuit) for draft in drafts):
        for other in optimised(Problem(as_circuit(start), options)):
            found.append(other._replace(fewest=False, certificate=other.certificate._replace(start=start)))
    return found


def optimised(problem: Problem) -> list[Candidate]:
    """Earlier candidates are starts too, where trying every row can prove what grows from them."""
    from tcircuit.synth.compact.depth import DepthSearch
    from tcircuit.synth.compact.optimiser import optimise

    circuit, options, shared = problem.circuit, problem.options, problem.shared
    seeds = [seed for seed in shared.earlier + problem.from_logic if seed.netlist or problem.is_narrow]
    seeds = [seed for seed in seeds if problem.objective.excesses(seed.size).keys() <= {"max_depth"}]
    starts = [seed.netlist or seed.draft.as_netlist() for seed in seeds]
    if options.max_depth is None:
        netlists = optimise(circuit, options, starts)
    else:
        if options.objective not in shared.searches:
            shared.searches[options.objective] = DepthSearch(circuit, options)
        netlists = shared.searches[options.objective].within(options.max_depth, starts)
    candidates = []
    for netlist in netlists:
        draft, certificate = Draft.from_netlist(netlist), netlist.certificate or Certificate("rows")  # from a seed
        fewest = _needs_its_one_unit(circuit, size := draft.size())
        candidates.append(Candidate(draft, size, fewest, certificate, netlist=netlist))
    return candidates


def _compared(found: tuple[Draft, bool] | None) -> list[Candidate]:
    return [Candidate(found[0], found[0].size(), found[1], Certificate("comparison"))] if found else []


def _digits(draft: Draft) -> int:
    """The ones among the binary digits of the weights, which is what narrow units would have to add up."""
    return sum(weight.bit_count() for weights, _ in draft.units for weight in weights.values())


def _needs_its_one_unit(circuit: Circuit, size: DraftSize) -> bool:
    """Whether a draft is one unit, and neither a constant nor a copy of an input would do in its place."""
    from tcircuit.prove.checker.forms import normalise

    if any(circuit.dont_cares) or size.units != 1:
        return False
    weights, threshold = size.gates[0]
    form, _ = normalise(Gate.THRESHOLD, [2 * node for node in weights], (list(weights.values()), threshold))
    return form is not None and not sum(form.weights[1:]) < form.threshold <= form.weights[0]
