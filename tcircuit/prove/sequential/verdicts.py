"""What `verify` tells a user about two designs with state."""

from dataclasses import replace
from itertools import islice

import numpy as np

from tcircuit.errors import ProofError, UndecidedError
from tcircuit.model.circuit import CircuitBuilder, Gate
from tcircuit.model.network import listed
from tcircuit.model.state.stepping import Stepper, Values
from tcircuit.prove.equivalence.coverage import LEAVERS
from tcircuit.prove.equivalence.miter import Miter
from tcircuit.prove.equivalence.verdict import Verdict
from tcircuit.prove.sequential.search import Search
from tcircuit.prove.sequential.system import System
from tcircuit.solvers.budget import Budget

_FIRST_STEPS = 64  # of simulation, which meet most of what can happen to the don't-cares
_BRIEF = 20  # the budget is divided by this for questions that only change the wording
_CAUSES = {False: "the two sides never both specify it", None: "none was found that both sides specify"}


def behaviour(miter: Miter, steps: int, proof: str | None, hint: str) -> Verdict:
    """`proof` has the words for one that is already known. Raises UndecidedError, with `hint` if work ran out."""
    if not proof:
        search = Search(miter).run(Budget(steps))
        if search.steps:
            return _difference(miter, search)
        if not (proof := search.proof):
            shown = f"they agree on every sequence of {search.cleared:,} step{'s' * (search.cleared > 1)}"
            found = shown if search.cleared else "no sequence was found on which they differ"
            raise UndecidedError(f"{found}, but no proof for every length was finished{hint}")
    return Verdict(True, proof, left_open=_left_open(miter, steps) if miter.has_dont_cares else {}, has_state=True)


def _rows(miter: Miter, search: Search) -> Values:
    rows = np.zeros((len(steps := search.steps or []), len(miter.circuit.inputs)), np.int8)
    rows[:, [node - 1 for node in search.inputs]] = steps
    return rows


def _difference(miter: Miter, search: Search) -> Verdict:
    circuit, rows = miter.circuit, _rows(miter, search)
    state = np.array([register.initial for register in circuit.registers], np.int8)
    Stepper(circuit).run(rows[:-1], [], state)
    verdict = miter.verdict(rows.tolist(), state.tolist())
    return replace(verdict, has_state=True, steps=len(rows), shortest=search.is_shortest)


def _left_open(miter: Miter, steps: int) -> dict[str, tuple[str, ...]]:
    """Raises UndecidedError unless each output has a step on which both sides specify it."""
    names = miter.circuit.outputs
    shared = _occur(miter, [(a ^ 1, b ^ 1) for a, b in miter.dont_cares], Budget(steps))
    if not all(shared):
        faults = [
            f"no step of {listed(these)} was compared, as {cause}"
            for answer, cause in _CAUSES.items()
            if (these := [name for name, met in zip(names, shared, strict=True) if met is answer])
        ]
        raise UndecidedError("; ".join(faults + ["the other outputs agree"] * any(shared)))
    left_open = {}
    for sides, (x, y) in LEAVERS.items():
        found = _occur(miter, [(a ^ x, b ^ y) for a, b in miter.dont_cares], Budget(steps // _BRIEF))
        if these := [name for name, met in zip(names, found, strict=True) if met is not False]:
            left_open[sides] = tuple(these)
    return left_open


def _occur(miter: Miter, pairs: list[tuple[int, int]], budget: Budget) -> list[bool | None]:
    """For each pair of literals, whether some step has both true, or None if that was not settled."""
    source = miter.circuit
    builder = CircuitBuilder(map(str, range(1, source.first_gate)))
    builder.include(source, builder.literals.values())
    goals = [builder.gate(Gate.AND, pair) for pair in pairs]
    circuit = replace(builder.build([]), inputs=source.inputs, registers=source.registers)
    system, met = System(circuit, goals), set()
    for values in system.run(islice(system.stimuli(), _FIRST_STEPS), Budget(np.inf)):
        met |= {goal for goal, literal in zip(goals, system.watched, strict=True) if values[literal]}
    while rest := tuple(goal for goal in goals if goal not in met):
        search = Search(replace(miter, circuit=replace(circuit, drivers=rest))).run(budget, wants_shortest=False)
        if not search.steps:
            return [goal in met or (False if search.proof else None) for goal in goals]
        values = Stepper(circuit).run(_rows(miter, search), rest)[-1].tolist()
        if not any(values):
            raise ProofError("a sequence did not stand up to simulation")
        met |= {goal for goal, value in zip(rest, values, strict=True) if value}
    return [True] * len(goals)
