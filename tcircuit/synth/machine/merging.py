"""Fewer states: those that no run reaches are dropped, and compatible ones are merged.

Two states are *compatible* if no input sequence gives them opposite outputs. A *closed cover* is a list of classes of
compatible states, in which each input leads all the members of a class into one class. Each class can be one state.
"""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from tcircuit.model.cubes import EITHER, ONE, ZERO, Cubes, Flags, expanded
from tcircuit.model.order import fanin_cone
from tcircuit.model.state.machine import Machine
from tcircuit.model.tables import Ints, row_bits

_MOST_ROWS, _MOST_STATES = 4096, 1024
_MOST_JOINED_CELLS = 1 << 24  # that are sorted, over all inputs
_EXACT_INPUTS, _EXACT_CLAUSES = 8, 300_000


class Reduction(NamedTuple):
    """A machine that does all that another does."""

    machine: Machine
    numbers: dict[str, int]  # for each state of the other, the one that stands in for it

    @staticmethod
    def of(machine: Machine) -> "Reduction":
        return Reduction(machine, {name: number for number, name in enumerate(machine.states)})


def is_small(machine: Machine) -> bool:
    """Whether every pair of its rows, and of its states, can be compared."""
    return len(machine.present) <= _MOST_ROWS and len(machine.states) <= _MOST_STATES


def reductions(machine: Machine, conflicts: int) -> list[Reduction]:
    """The reachable part with the fewest states that are found, and then unmerged, if that has more."""
    whole = Reduction.of(_joined(_reachable(machine)))
    fewest = _merged(whole.machine, conflicts) if is_small(whole.machine) else whole
    return [fewest, whole] if len(fewest.machine.states) < len(whole.machine.states) else [whole]


def _reachable(machine: Machine) -> Machine:
    """Without the states that no run reaches, and the rows that say nothing or repeat another."""
    successors: list[list[int]] = [[] for _ in machine.states]
    for state, following in zip(machine.present.tolist(), machine.following.tolist(), strict=True):
        successors[state] += [following] * (following >= 0)
    kept = sorted(fanin_cone([0], successors.__getitem__))
    number = np.full(len(machine.states) + 1, -1)
    number[kept] = range(len(kept))
    return _renumbered(machine, number, [machine.states[state] for state in kept])


def _merged(machine: Machine, conflicts: int) -> Reduction:
    """A greedy partition, and then smaller closed covers for as long as SAT finds them."""
    apart, implied = _compatibility(machine)
    leaders, number = np.unique(_partition(apart, implied), return_inverse=True)
    best = _renumbered(machine, np.append(number, -1), [machine.states[leader] for leader in leaders])
    numbers, clique = dict(zip(machine.states, number.tolist(), strict=True)), _clique(apart)
    if machine.inputs.shape[1] <= _EXACT_INPUTS and len(clique) < len(best.states):
        following, outputs = _by_minterm(machine)
        while cover := _closed_cover(following, apart, clique, len(best.states) - 1, conflicts):
            best = _reachable(_of_cover(cover, following, outputs))
            classes = [cover[int(name)] for name in best.states]
            numbers = {machine.states[s]: k for k, members in reversed(list(enumerate(classes))) for s in members}
    return Reduction(_joined(best), numbers)


def _joined(machine: Machine) -> Machine:
    """With one row in place of two that differ only in one input."""
    width = machine.inputs.shape[1]
    rows = np.column_stack([machine.inputs, machine.present, machine.following, machine.outputs])
    for column in range(width if rows.size * width <= _MOST_JOINED_CELLS else 0):
        rest = rows.copy()
        rest[:, column] = EITHER
        group = np.unique(rest, axis=0, return_inverse=True)[1].ravel()
        has = np.zeros((len(rows), 3), np.bool_)
        has[group, rows[:, column]] = True
        is_whole = (has[:, ZERO] & has[:, ONE] | has[:, EITHER])[group]
        rows = np.unique(np.where(is_whole[:, None], rest, rows), axis=0)
    return _of_rows(machine.states, rows, width)


def _of_rows(states: Sequence[str], rows: Ints, width: int) -> Machine:
    inputs, outputs = rows[:, :width].astype(np.uint8), rows[:, width + 2 :].astype(np.uint8)
    return Machine(tuple(states), inputs, rows[:, width], rows[:, width + 1], outputs)


def _renumbered(machine: Machine, number: Ints, states: Sequence[str]) -> Machine:
    """`number` is -1 for a state that goes, and ends with one more -1, for an open next state."""
    present, following = number[machine.present], number[machine.following]
    speaks = (present >= 0) & ((following >= 0) | (machine.outputs != EITHER).any(axis=1))
    rows = np.column_stack([machine.inputs, present, following, machine.outputs])[speaks]
    return _of_rows(states, np.unique(rows, axis=0), machine.inputs.shape[1])


def opposed(cubes: Cubes) -> Flags:
    """For each pair of cubes, whether one has a 0 where the other has a 1."""
    counts = (cubes == ZERO).astype(np.float32) @ (cubes == ONE).astype(np.float32).T
    return np.asarray(counts + counts.T > 0)


def _compatibility(machine: Machine) -> tuple[Flags, dict[tuple[int, int], list[tuple[int, int]]]]:
    """The pairs of states that are not compatible, and for each other pair those to which one input leads it."""
    present, following, apart = machine.present, machine.following, np.zeros([len(machine.states)] * 2, np.bool_)
    meet = ~opposed(machine.inputs)
    a, b = np.nonzero(meet & opposed(machine.outputs))
    apart[present[a], present[b]] = True
    a, b = np.nonzero(meet & np.outer(following >= 0, following >= 0) & (following[:, None] != following))
    steps = np.array([present[a], present[b], following[a], following[b]])
    while (is_led_apart := apart[steps[2], steps[3]]).any():
        apart[steps[0, is_led_apart], steps[1, is_led_apart]] = True
        steps = steps[:, ~apart[steps[0], steps[1]]]
    implied: dict[tuple[int, int], list[tuple[int, int]]] = {}
    for first, second, *pair in np.unique(steps, axis=1).T.tolist():
        implied.setdefault((first, second), []).append((pair[0], pair[1]))
    return apart, implied


def _partition(apart: Flags, implied: dict[tuple[int, int], list[tuple[int, int]]]) -> Ints:
    """Each state's first fellow in a closed cover without overlap. It is the least one for a complete table."""
    leaders = np.arange(len(apart))
    for first, second in np.argwhere(np.triu(~apart, 1)).tolist():
        if leaders[first] != first or leaders[second] != second:
            continue
        trial, pending = leaders.copy(), [(first, second)]
        while pending:
            low, high = sorted(trial[list(pending.pop())])
            if low != high:
                some, others = np.flatnonzero(trial == low), np.flatnonzero(trial == high)
                if apart[np.ix_(some, others)].any():
                    break
                trial[others] = low
                pending += [led for pair in product(some.tolist(), others.tolist()) for led in implied.get(pair, ())]
        else:
            leaders = trial
    return leaders


def _clique(apart: Flags) -> list[int]:
    """States of which no two can share a class."""
    found, left = [], np.ones(len(apart), np.bool_)
    while left.any():
        found.append(int(np.where(left, apart[:, left].sum(axis=1), -1).argmax()))
        left &= apart[found[-1]]
    return found


def _by_minterm(machine: Machine) -> tuple[Ints, Cubes]:
    """The next state, and the outputs, by state and by the number of the inputs' row."""
    width, (minterms, origins) = machine.inputs.shape[1], expanded(machine.inputs)
    places = machine.present[origins], minterms @ (1 << np.arange(width)[::-1])
    following = np.full((len(machine.states), 1 << width), -1)
    outputs = np.full((*following.shape, machine.outputs.shape[1]), EITHER, np.uint8)
    np.maximum.at(following, places, machine.following[origins])
    np.minimum.at(outputs, places, machine.outputs[origins])
    return following, outputs


def _closed_cover(following: Ints, apart: Flags, clique: list[int], count: int, conflicts: int) -> list[set[int]]:
    """So many classes, with the initial state in the first, or none if none are found."""
    letters, pairs = np.unique(following, axis=1).T.tolist(), np.argwhere(np.triu(apart)).tolist()
    if count < len(clique) or count * (len(letters) * len(apart) * count + len(pairs)) > _EXACT_CLAUSES:
        return []
    from tcircuit.solvers.sat import Solver, solve_within

    holds = np.arange(1, 1 + count * len(apart)).reshape(count, -1).tolist()  # by class and state
    clauses = [*map(list, zip(*holds, strict=True)), *([holds[k][state]] for k, state in enumerate(clique))]
    clauses += [[-members[a], -members[b]] for members in holds for a, b in pairs]
    for k, (members, letter) in enumerate(product(holds, letters), len(apart)):
        clauses.append(leads := list(range(1 + k * count, 1 + (k + 1) * count)))  # to each class
        for lead, target in zip(leads, holds, strict=True):
            clauses += [[-lead, -members[state], target[led]] for state, led in enumerate(letter) if led >= 0]
    with Solver(bootstrap_with=clauses) as solver:
        if not solve_within(solver, conflicts):
            return []
        true = set(solver.get_model())
    cover = [{state for state, variable in enumerate(members) if variable in true} for members in holds]
    return sorted(filter(None, cover), key=min)


def _of_cover(cover: list[set[int]], following: Ints, outputs: Cubes) -> Machine:
    """Each state is named by the number of its class."""
    width, rows = following.shape[1].bit_length() - 1, []
    for (k, members), (minterm, bits) in product(enumerate(cover), enumerate(row_bits(np.arange(1 << width), width))):
        led = set(following[list(members), minterm].tolist()) - {-1}
        target = next(j for j, others in enumerate(cover) if led <= others) if led else -1
        rows.append([*bits, k, target, *outputs[list(members), minterm].min(axis=0)])
    return _of_rows([str(k) for k in range(len(cover))], np.array(rows, np.int64), width)
