"""The proof for a state table: find the register values that can go with each state, and try every row on them.

A row is evaluated on its whole cube in three-valued logic. Where that leaves a signal undecided, the cube is split.
"""

from collections.abc import Iterator
from math import inf

import numpy as np

from tcircuit.errors import ProofError
from tcircuit.model.circuit import Circuit
from tcircuit.model.cubes import EITHER, ONE, ZERO, Cubes, Flags, unit_values
from tcircuit.model.state.machine import Machine
from tcircuit.model.tables import Ints
from tcircuit.solvers.budget import Budget

_BATCH_CELLS, _STEPS_PER_GATE = 1 << 20, 60


def prove_against_table(machine: Machine, network: Circuit, steps: float = inf) -> str:
    """The words that complete "Proved ...". Ports match by position. Raises UndecidedError after so many steps."""
    if (len(network.inputs), len(network.outputs)) != (machine.inputs.shape[1], machine.outputs.shape[1]):
        raise ProofError("the network has other ports than its source")
    if len(network.thresholds) < len(network.kinds):
        raise ProofError("only a network can be proved against a state table")
    initial, budget = np.array([register.initial for register in network.registers], np.uint8), Budget(steps)
    # Each way is a proof. The first is the quickest, and only the last can show that a network is wrong.
    states = (
        _by_cubes(machine, network, initial, budget, splits=False)
        or _by_cubes(machine, network, initial, budget, splits=True)
        or _by_pairs(machine, network, initial, budget)
    )
    return "against the state table, in " + (f"all {states:,} reachable states" if states > 1 else "its one state")


def _by_cubes(machine: Machine, network: Circuit, initial: Cubes, budget: Budget, *, splits: bool) -> int:
    """Widen one cube of register values for each state, until no row leads out of them. 0 if an output may be wrong."""
    count, codes = len(network.outputs), np.tile(initial, (len(machine.states), 1))
    reached, changed = {0}, {0}
    while changed:
        rows, changed = np.flatnonzero(np.isin(machine.present, list(changed))), set()
        cubes = np.hstack([machine.inputs[rows], codes[machine.present[rows]]])
        needed = (machine.values(codes) != EITHER) & splits
        for origins, values in _outcomes(network, cubes, rows, needed, budget):
            if _may_differ(values[:, :count], machine.outputs[origins]).any():
                return 0
            for state, code in _successors(machine, origins, values[:, count:]):
                wider = np.where(codes[state] == code, code, EITHER) if state in reached else code
                if state not in reached or (wider != codes[state]).any():
                    codes[state] = wider
                    reached.add(state)
                    changed.add(state)
                    needed[machine.following == state, count:] &= wider != EITHER
    return len(reached)


def _by_pairs(machine: Machine, network: Circuit, initial: Cubes, budget: Budget) -> int:
    """Visit every pair of a state and register values that a run can reach."""
    count, pending, seen = len(network.outputs), [(0, initial)], {(0, initial.tobytes())}
    needed = machine.values(np.zeros((len(machine.states), len(initial)), np.uint8)) != EITHER
    while pending:
        leaving = [np.flatnonzero(machine.present == state) for state, _ in pending]
        held = np.repeat([code for _, code in pending], list(map(len, leaving)), axis=0)
        rows, pending = np.concatenate(leaving), []
        for origins, values in _outcomes(network, np.hstack([machine.inputs[rows], held]), rows, needed, budget):
            if len(wrong := origins[_may_differ(values[:, :count], machine.outputs[origins])]):
                name = machine.states[machine.present[wrong[0]]]
                raise ProofError(f"the network differs from its table in the state {name!r}")
            for state, code in _successors(machine, origins, values[:, count:]):
                if (state, code.tobytes()) not in seen:
                    seen.add((state, code.tobytes()))
                    pending.append((state, code))
    return len({state for state, _ in seen})


def _may_differ(values: Cubes, wanted: Cubes) -> Flags:
    return np.asarray(((values != wanted) & (wanted != EITHER)).any(axis=1))


def _successors(machine: Machine, rows: Ints, codes: Cubes) -> list[tuple[int, Cubes]]:
    pairs = np.unique(np.column_stack([machine.following[rows], codes]), axis=0)
    return [(int(pair[0]), pair[1:].astype(np.uint8)) for pair in pairs if pair[0] >= 0]


def _outcomes(
    network: Circuit, cubes: Cubes, rows: Ints, needed: Flags, budget: Budget
) -> Iterator[tuple[Ints, Cubes]]:
    """Parts that cover the cubes, in batches: each one's row, and its outputs and next values.

    Those that `needed` marks for the row are decided.
    """
    pending, batch = [(cubes, rows)], 1 + _BATCH_CELLS // (network.first_gate + len(network.kinds))
    while pending:
        cubes, rows = pending.pop()
        if len(rows) > batch:
            pending.append((cubes[batch:], rows[batch:]))
            cubes, rows = cubes[:batch], rows[:batch]
        budget.require(_STEPS_PER_GATE * (1 + len(network.kinds)) + len(rows) * (20 + len(network.fanins)) // 20)
        values, causes = _evaluate(network, cubes)
        is_open = (values == EITHER) & needed[rows]
        is_split = is_open.any(axis=1)
        yield rows[~is_split], values[~is_split]
        if len(split := np.flatnonzero(is_split).repeat(2)):
            halves = cubes[split]
            halves[np.arange(len(split)), causes[split, is_open[split].argmax(axis=1)]] = [ZERO, ONE] * (
                len(split) // 2
            )
            pending.append((halves, rows[split]))


def _evaluate(network: Circuit, cubes: Cubes) -> tuple[Cubes, Ints]:
    """The outputs and next values on each cube. Where one is undecided, also an open column on which it depends."""
    signals = np.zeros((len(cubes), network.first_gate + len(network.kinds)), np.uint8)
    signals[:, 1 : network.first_gate] = cubes
    causes, lines = np.tile(np.arange(signals.shape[1]) - 1, (len(cubes), 1)), np.arange(len(cubes))

    def read(literals: Ints) -> Cubes:
        values = signals[:, literals >> 1]
        return np.where(values == EITHER, EITHER, values ^ (literals & 1).astype(np.uint8))

    for node, _, fanins in network.gates():
        weights, threshold = network.thresholds[node - network.first_gate]
        sources = np.array(fanins, np.int64)
        signals[:, node] = unit_values(values := read(sources), weights, threshold)
        if fanins:
            heaviest = np.array(sorted(range(len(fanins)), key=lambda k: -abs(weights[k])))
            causes[:, node] = causes[lines, sources[heaviest[(values[:, heaviest] == EITHER).argmax(axis=1)]] >> 1]
    wanted = np.array([*network.drivers, *(register.next for register in network.registers)], np.int64)
    return read(wanted), causes[:, wanted >> 1]
