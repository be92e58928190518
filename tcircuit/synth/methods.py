"""The methods of synthesis in the order in which they run, and when each applies. The cheap ones come first."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from tcircuit.errors import LimitError
from tcircuit.synth import candidates
from tcircuit.synth.candidates import TEXTBOOK_INPUTS, Candidate, Problem
from tcircuit.synth.effort import FLOW
from tcircuit.synth.finishing import finished

_SPARSE = 4  # a narrow table is fitted from its rows only if it lists under one in so many
_FAR_AHEAD = 4  # gates of a wide table to each unit fitted to its rows; the optimiser would not catch up


class Method(NamedTuple):
    run: Callable[[Problem], list[Candidate]]
    applies: Callable[[Problem], bool]  # it may look at what earlier methods found


def run_methods(problem: Problem) -> None:
    for method in METHODS:
        if method.applies(problem):
            found = [_finished(candidate, problem) for candidate in method.run(problem)]
            problem.found.setdefault(method.run, []).extend(found)


def for_fewest_units(problem: Problem) -> list[Candidate]:
    """What the default objective finds, so that no other objective returns worse by its own measure."""
    default = Problem(problem.circuit, replace(problem.options, objective="units"), problem.shared)
    with suppress(LimitError):
        run_methods(default)
        # A netlist that grew from listed rows has no steps from the circuit, so no later search may go on from it.
        return default.from_logic + [candidate._replace(netlist=None) for candidate in default.from_rows]
    return []


def _finished(candidate: Candidate, p: Problem) -> Candidate:
    if p.objective.shape == "gates" or (draft := finished(candidate.draft, p.objective)) is candidate.draft:
        return candidate
    size = draft.size()
    return candidate._replace(draft=draft, size=size, fewest=candidate.fewest and size.units == candidate.size.units)


def _is_least(candidate: Candidate, p: Problem) -> bool:
    """Whether it is proved that nothing beats a candidate. The fewest units need not be the cheapest."""
    return candidate.fewest and (p.objective.counts_units or not candidate.size.units)


def _lists_few_rows(p: Problem) -> bool:
    listing, count = p.circuit.listing, len(p.circuit.inputs)
    if not listing or p.objective.shape == "gates" or count <= TEXTBOOK_INPUTS:
        return False
    from tcircuit.model.cubes import count_rows

    return not p.is_narrow or _SPARSE * count_rows(listing.rows) < 1 << count


def _rows_suffice(p: Problem) -> bool:
    """Whether the networks fitted to a table's rows leave the methods for logic nothing to gain."""
    most = 0 if p.is_narrow else len(p.circuit.kinds) // _FAR_AHEAD
    is_won = any(
        p.objective.allows(c.size) and (_is_least(c, p) or p.objective.rank(c.size)[0] <= most) for c in p.from_rows
    )
    return is_won or bool(p.from_rows and p.obstacle)


def _in_two_levels(p: Problem) -> bool:
    return p.objective.is_two_level and not _rows_suffice(p)


def _at_any_depth(p: Problem) -> bool:
    return p.objective.shape in ("compact", "shallow") and not _rows_suffice(p)


def _has_few_gates(p: Problem) -> bool:
    """No more than one gate with a NOT on each input, so that the source may be one unit as it stands."""
    is_open = not any(p.objective.allows(c.size) if p.objective.tolerance else True for c in p.from_logic)
    return _at_any_depth(p) and is_open and len(p.circuit.kinds) <= len(p.circuit.inputs) + 1


def _two_levels_may_win(p: Problem) -> bool:
    wants_few_layers = p.objective.minimises_depth or p.objective.max_depth is not None
    retries = FLOW[p.options.effort].retries_in_two_levels and not p.found.get(candidates.by_function)
    return _at_any_depth(p) and p.is_narrow and (wants_few_layers or retries)


def _is_worth_optimising(p: Problem) -> bool:
    is_small = len(p.circuit.inputs) <= TEXTBOOK_INPUTS or (p.is_textbook and p.found.get(candidates.by_function))
    is_plain = p.objective.counts_units and not (p.objective.max_fanin or p.objective.tolerance)
    enough = FLOW[p.options.effort].final_units if is_small and is_plain else -1
    allowed = (c for c in p.from_logic if p.objective.allows(c.size))
    is_won = any(
        (_is_least(c, p) or c.size.units <= enough) and (p.objective.shape != "shallow" or c.size.depth <= 2)
        for c in allowed
    )
    return _at_any_depth(p) and not is_won and not (p.from_logic and p.obstacle)


def _all_break_a_limit(p: Problem) -> bool:
    is_too_deep = not any(p.objective.allows_depth(c.size.depth) for c in p.from_logic)
    is_open = p.is_narrow and not any(p.objective.allows(c.size) for c in p.from_logic)
    return candidates.optimised in p.found and (is_too_deep or is_open)


METHODS = (
    Method(candidates.gate_for_gate, lambda p: p.objective.shape == "gates"),
    Method(for_fewest_units, lambda p: not p.objective.counts_units and p.objective.shape != "gates"),
    Method(candidates.by_listed_rows, _lists_few_rows),
    Method(candidates.in_two_levels, _in_two_levels),
    Method(candidates.in_two_levels_unlimited, lambda p: p.objective.is_two_level and not any(p.found.values())),
    Method(candidates.by_function, _at_any_depth),
    Method(candidates.as_written, _has_few_gates),
    Method(candidates.also_in_two_levels, _two_levels_may_win),
    Method(candidates.optimised, _is_worth_optimising),
    Method(candidates.also_in_two_levels, _all_break_a_limit),
)
