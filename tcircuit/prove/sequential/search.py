"""Whether some output of a circuit with registers can ever be true. Engines take turns, with ever more work each."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import count, islice

from tcircuit import progress
from tcircuit.errors import UndecidedError
from tcircuit.model.circuit import FALSE, CircuitBuilder, Gate, remapped
from tcircuit.prove.equivalence.miter import Miter
from tcircuit.prove.equivalence.sweeping import sweep
from tcircuit.prove.sequential import reachability
from tcircuit.prove.sequential.correspondence import Classes
from tcircuit.prove.sequential.frames import Frames
from tcircuit.prove.sequential.system import Steps, System
from tcircuit.solvers.budget import Budget

_SHARES = (0.002, 0.02, 0.2, 1)  # by round, of the budget that is left
_DEPTHS = (1, 2, 4, 8, 16, 32)  # of induction
_CONFLICTS = 1000  # for one output, before it is left to the sweep


class Search:
    """Ends with a `proof` that no output is ever true, with `steps` on the last of which one is, or with neither."""

    def __init__(self, miter: Miter) -> None:
        self._miter, self._system = miter, System(miter.circuit, miter.circuit.drivers)
        self.proof: str | None = None  # completes "Proved ..."
        self.steps: Steps | None = None  # with a value for each of `inputs`
        self.cleared = 0  # it is shown that no output is true within so many steps
        self.inputs = self._system.inputs  # the nodes of those that matter

    @property
    def is_shortest(self) -> bool:
        return self.steps is not None and len(self.steps) == self.cleared + 1

    def run(self, budget: Budget, wants_shortest: bool = True) -> "Search":
        """The engines share the budget by their weights, and what one leaves goes to those after it.

        Once a sequence is known, only the engines that could find a shorter one go on.
        """
        shorteners = [self._enumerate, self._unroll, self._traverse]
        engines: dict[Callable[[Budget], None], tuple[str, int]] = {
            self._enumerate: ("visiting states", 2),
            self._match_registers: ("matching registers", 10),
            self._match_signals: ("matching signals", 2),
            self._simulate: ("simulating", 2),
            self._unroll: ("unrolling", 1),
            self._traverse: ("visiting sets of states", 1),
        }
        for share in _SHARES:
            end, waiting = budget.spent + budget.left * share, list(engines)
            while waiting := [engine for engine in waiting if self.steps is None or engine in shorteners]:
                total = sum(engines[engine][1] for engine in waiting)
                stage, weight = engines[engine := waiting.pop(0)]
                progress.advance(stage)
                own = Budget((end - budget.spent) * weight / total)
                with suppress(UndecidedError):
                    engine(own)
                    del engines[engine]  # it came to an end, so more work would change nothing
                budget.spent += own.spent
                if self.proof or self.is_shortest or (self.steps and not wants_shortest):
                    return self
        return self

    def _simulate(self, budget: Budget) -> None:
        system = self._system
        for length, values in enumerate(system.run(system.stimuli(), budget), 1):
            if hits := system.hits(values):
                run = hits.bit_length() - 1  # the last runs change their inputs least
                self.steps = [[column >> run & 1 for column in step] for step in islice(system.stimuli(), length)]
                return

    def _enumerate(self, budget: Budget) -> None:
        self._follow(reachability.one_by_one(self._system, budget))

    def _traverse(self, budget: Budget) -> None:
        self._follow(reachability.as_sets(self._system, budget))

    def _unroll(self, budget: Budget) -> None:
        self._follow(_bounded(self._system, budget))

    def _follow(self, search: reachability.Search) -> None:
        try:
            for cleared in count(1):
                next(search)
                self.cleared = max(self.cleared, cleared)
                if self.is_shortest:
                    return
        except StopIteration as end:
            if isinstance(end.value, int):
                self.proof = f"by reachability, in all {end.value:,} states that the two reach together"
            else:
                self.steps = end.value

    def _match_signals(self, budget: Budget) -> None:
        """The outputs are among the signals that are claimed to be 0, so this includes plain k-induction."""
        system = self._system
        for depth in _DEPTHS:
            classes = Classes(system, [*system.nexts, *system.forms], budget, goals=system.watched)
            if classes.settle(depth):
                self.proof = f"by induction of depth {depth}"
                return

    def _match_registers(self, budget: Budget) -> None:
        """With equal registers joined, the rest is a question about logic alone, and the hard parts go to the sweep."""
        system = self._system
        classes = Classes(system, system.nexts, budget, doubts=set())
        while True:
            classes.settle(1)
            frames, doubts = Frames(system, classes.equals, False, budget), classes.doubted()
            for literal in classes.read(system.watched):
                answer = frames.clauses.can_be_true([frames.literal(0, literal)], _CONFLICTS)
                if answer:
                    return
                if answer is None:
                    break
            else:
                if not doubts:
                    break
            if (row := sweep(self._one_step(classes, doubts), budget)) is None:
                break
            before = dict(classes.equals)
            classes.refine([row[node - 1] for node in system.nexts], [[row[node - 1] for node in system.inputs]], 1)
            if classes.equals == before:
                return
        self.proof = "by induction of depth 1, with the registers matched"

    def _one_step(self, classes: Classes, doubts: Iterable[int]) -> Miter:
        """From any state that keeps the classes: the outputs, and whether each doubted register leaves its class."""
        circuit = self._miter.circuit
        builder = CircuitBuilder(map(str, range(1, circuit.first_gate)))
        moved = builder.include(circuit, classes.read(builder.literals.values()))
        following = {0: FALSE} | {node: r.next for node, r in enumerate(circuit.registers, 1 + len(circuit.inputs))}
        pairs = (remapped([2 * node, classes.equals[node]], following) for node in doubts)
        outputs = remapped(circuit.drivers, moved) + [builder.gate(Gate.XOR, remapped(pair, moved)) for pair in pairs]
        return replace(self._miter, circuit=builder.build((str(k), literal) for k, literal in enumerate(outputs)))


def _bounded(system: System, budget: Budget) -> reachability.Search:
    """Bounded model checking: a SAT solver is asked about each step in turn."""
    frames = Frames(system, {}, True, budget)
    step = 0
    while True:
        budget.require(10 + len(system.watched))
        for literal in system.watched:
            if (goal := frames.literal(step, literal)) == FALSE:
                continue
            if (is_false := frames.clauses.are_equal(goal, FALSE, int(budget.left) + 1)) is None:
                raise UndecidedError("the budget of work is spent")
            if not is_false:
                return [[value or 0 for value in row] for row in frames.example(step + 1)[1]]
        yield
        step += 1
