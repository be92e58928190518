"""The best networks by depth: one search serves `max_depth`, the shallow shape, `layered` and the trade-off.

The methods run once with no limit on depth, and then at each *rung* of a ladder of limits, from 1 up. A rung starts
from all that was found before it, and never depends on how far the climb will go. So a looser limit sees every network
that a tighter one saw, and cannot give a larger one.
"""

from collections.abc import Iterator
from contextvars import Context, copy_context
from dataclasses import replace
from typing import NamedTuple

from tcircuit import progress
from tcircuit.errors import LimitError
from tcircuit.model.certificate import Certificate
from tcircuit.model.network import Network, Size
from tcircuit.synth.assembly import Assembly
from tcircuit.synth.candidates import Candidate, Problem, Shared
from tcircuit.synth.methods import run_methods
from tcircuit.synth.objective import Rank
from tcircuit.synth.options import Options

_SPARSENESS = 6  # a rung lies above the last by one part in so many, so that a deep circuit has few
_DEPTH_POWER = 2  # `shallow` minimises the objective times this power of the depth


class Point(NamedTuple):
    candidate: Candidate
    size: Size  # of its network, copies included, but with the depth of a whole step
    network: Network | None = None  # if it had to be made to be measured


class _RungProgress(NamedTuple):
    """Passes the stages of a rung on to the listener outside, as parts of the whole climb."""

    outside: Context
    rung: int
    done: int
    total: int

    def advance(self, stage: str, done: float, total: float) -> None:
        self.outside.run(progress.advance, f"depth {self.rung:,}: {stage}", self.done, self.total)

    def announce(self, message: str) -> None:
        self.outside.run(progress.announce, message)


class Frontier:
    def __init__(self, assembly: Assembly, options: Options) -> None:
        self._assembly, self.problem = assembly, Problem(assembly.core, options)
        self._objective, self._shared = self.problem.objective, Shared(options.max_depth)
        self._points: list[Point] = []
        self._seen: list[Candidate] = []  # within the limits or not
        self._refusal: LimitError | None = None
        self._shared.earlier += [Candidate(d, d.size(), False, Certificate("machine")) for d in assembly.drafts]
        self._consider(self._shared.earlier)

    def best(self) -> Point:
        """Where depth itself costs something, the climb ends at the first rung that fails to beat the one below."""
        objective = self._objective
        for rung in self._climb():
            best = min(self._points, key=self._score, default=None)
            if objective.is_depth_free or (objective.minimises_depth and best and _next_rung(best.size.depth) <= rung):
                break
        return min(self._found(), key=self._score)

    def points(self) -> list[Point]:
        """By rising depth, each point that is cheaper than all before it."""
        for _ in self._climb():
            pass
        kept: list[Point] = []
        for point in sorted(self._found(), key=lambda point: (point.size.depth, self._objective.rank(point.size))):
            if not kept or self._figure(point) < self._figure(kept[-1]):
                kept.append(point)
        return kept

    def has_fewest_units(self, size: Size) -> bool:
        return any(candidate.fewest and candidate.size.units == size.units for candidate, *_ in self._points)

    def network(self, point: Point) -> Network:
        return point.network or self._assembly.network(point.candidate, self._objective)

    def _figure(self, point: Point) -> int:
        return self._objective.rank(point.size)[0]

    def _score(self, point: Point) -> Rank:
        rank = self._objective.rank(point.size)
        return (rank[0] * point.size.depth**_DEPTH_POWER, *rank) if self._objective.shape == "shallow" else rank

    def _climb(self) -> Iterator[int]:
        """Yields each rung once it has been searched, and 0 for the search with no limit on depth."""
        circuit, options = self.problem.circuit, self.problem.options
        if options.shape not in ("compact", "shallow") or (options.max_depth and self.problem.obstacle):
            self._search(self.problem)
            return
        options = replace(options, shape="compact")
        free = self._search(Problem(circuit, replace(options, max_depth=None, layered=False), self._shared))
        yield 0
        if not free:  # so it is the other limits that cannot be met
            return
        top = min(free, key=self._objective.rank).depth - (not options.layered)  # that search ignored the copies
        rungs = _rungs(min(top, options.max_depth or top))
        for done, rung in enumerate(rungs):
            with progress.listening(_RungProgress(copy_context(), rung, done, len(rungs))):
                if not (problem := Problem(circuit, replace(options, max_depth=rung), self._shared)).obstacle:
                    self._search(problem)
            yield rung

    def _search(self, problem: Problem) -> list[Size]:
        """Run the methods. Returns the sizes of what they found within the problem's own limits."""
        run_methods(problem)
        candidates = problem.from_logic + problem.from_rows
        self._shared.earlier += filter(self._is_new, problem.from_logic)
        is_as_asked = problem.options.max_depth in (None, self._objective.max_depth)
        self._consider(candidates, is_as_asked)
        return [candidate.size for candidate in candidates if problem.objective.allows(candidate.size)]

    def _consider(self, candidates: list[Candidate], is_as_asked: bool = False) -> None:
        for candidate in filter(self._is_new, candidates):
            if self._objective.allows(candidate.size):
                self._add(candidate if is_as_asked else candidate._replace(fewest=False))
        self._seen += candidates

    def _is_new(self, candidate: Candidate) -> bool:
        """Every rung that is out of reach offers the same nearest network, and layering it again would be slow."""
        return candidate.fewest or not any(candidate.draft == other.draft for other in self._seen)

    def _add(self, candidate: Candidate) -> None:
        if self._assembly.is_plain(self._objective):
            self._points.append(Point(candidate, candidate.size))
            return
        try:
            network = self._assembly.network(candidate, self._objective)
        except LimitError as error:  # too many copies
            self._refusal = error
        else:
            depth = candidate.size.depth if network.timing else network.size.depth
            self._points.append(Point(candidate, network.size._replace(depth=depth), network))

    def _found(self) -> list[Point]:
        if not self._points:
            from tcircuit.synth.limits import failure

            raise self._refusal or failure(self._objective, (c.size for c in self._seen), self.problem.obstacle)
        return self._points


def _next_rung(depth: int) -> int:
    return depth + max(1, depth // _SPARSENESS)


def _rungs(top: int) -> list[int]:
    rungs = [1]
    while rungs[-1] < top:
        rungs.append(min(top, _next_rung(rungs[-1])))
    return rungs[: max(top, 0)]
