"""From a state table to logic: which states are kept, and their codes.

`merging` finds fewer states. `plan`, `learning` and `fitting` find codes together with a network for them. Those codes
and some plain ones are then synthesised under the options, and the best wins.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, islice, product
from random import Random

import numpy as np

from tcircuit import progress
from tcircuit.errors import LimitError
from tcircuit.model.circuit import Circuit, CircuitBuilder, remapped
from tcircuit.model.convert import as_circuit
from tcircuit.model.cubes import ONE, Cubes
from tcircuit.model.state.machine import binary_codes
from tcircuit.solvers.budget import Budget
from tcircuit.synth.assembly import Assembly, Encoding
from tcircuit.synth.candidates import TEXTBOOK_INPUTS
from tcircuit.synth.draft import Draft
from tcircuit.synth.finishing import finished
from tcircuit.synth.frontier import Frontier
from tcircuit.synth.machine.effort import MACHINE
from tcircuit.synth.machine.fitting import Solution, realised
from tcircuit.synth.machine.merging import Reduction, is_small, reductions
from tcircuit.synth.machine.plan import Plan
from tcircuit.synth.objective import Objective, Rank
from tcircuit.synth.options import Options

_MOST_SIGNALS = 256  # inputs and outputs of a table that is trained on
_FEW_ROWS = 256  # for which many plain codes can be synthesised
_UNFIT = (1 << 62,)


def encode(circuit: Circuit, options: Options) -> Encoding:
    machine = circuit.machine
    assert machine
    if options.shape == "gates":
        return _encoding(circuit, Reduction.of(machine), binary_codes(range(len(machine.states))), options)
    progress.advance("merging states")
    machines = reductions(machine, MACHINE[options.effort].conflicts)
    plain = [_encoding(circuit, *choice, options) for choice in _plain_codes(machines, options)]
    if not is_small(machines[0].machine) or len(circuit.inputs + circuit.outputs) > _MOST_SIGNALS:
        return plain[0]
    learnt = [_encoding(circuit, one, codes, options, draft) for one, codes, draft in _learnt_codes(machines, options)]
    quick = replace(options, effort="fast")
    return _best([_best(some, quick) for some in (learnt, plain) if some], options)


def _plain_codes(machines: list[Reduction], options: Options) -> Iterator[tuple[Reduction, Cubes]]:
    fewest, random = machines[0], Random(0)
    count = len(fewest.machine.states)
    yield fewest, binary_codes(range(count))
    is_limited = options.max_fanin or options.tolerance or options.objective != "units" or _depths(options) != [None]
    if is_limited and count > 2 and len(fewest.machine.present) <= _FEW_ROWS:
        yield from (
            (one, binary_codes(range(len(one.machine.states)))) for one in machines[1:] if is_small(one.machine)
        )
        yield fewest, np.where(np.eye(count), ONE, 0).astype(np.uint8)
        for _ in range(MACHINE[options.effort].shuffles):
            yield fewest, binary_codes(random.sample(range(1 << (count - 1).bit_length()), count))


def _depths(options: Options) -> list[int | None]:
    """The limits on depth that training tries."""
    objective = Objective.of(options)
    if objective.is_two_level or objective.minimises_depth or options.unit_delay:
        return [min(2, options.max_depth or 2)]
    return [options.max_depth, 2] if options.shape == "auto" and not options.max_depth else [options.max_depth]


def _learnt_codes(machines: list[Reduction], options: Options) -> Iterator[tuple[Reduction, Cubes, Draft]]:
    """Runs take the kinds of start in turn, the likeliest first, since a large table has time for only one."""
    from tcircuit.synth.machine.learning import learn  # which loads the kernels

    effort, machine, random = MACHINE[options.effort], machines[0].machine, Random(0)
    cells = len(machine.present) * (len(machine.states) + machine.outputs.shape[1])
    budget = Budget(min(effort.most_work, effort.work_per_cell * cells))
    plans = [(one, Plan(one.machine, early)) for one in machines if is_small(one.machine) for early in (True, False)]
    plans.sort(key=lambda pair: (len(pair[1].machine.states), len(pair[1].targets)))
    found: dict[int | None, list[tuple[int, Reduction, Solution]]] = {depth: [] for depth in _depths(options)}
    for depth, (one, plan) in islice(cycle(product(found, plans)), effort.runs if cells else 0):
        most = min((units for units, *_ in found[depth]), default=1 << 30)
        if budget.left > 0 and most > len(plan.targets) and (solution := learn(plan, depth, most, random, budget)):
            found[depth].append((solution.values.shape[1], one, solution))
    for some in found.values():
        for _, one, solution in sorted(some, key=lambda entry: entry[0])[: effort.finalists]:
            if fitted := realised(one.machine, solution, Objective.of(options)):
                yield one, *fitted


def _encoding(
    circuit: Circuit, reduction: Reduction, codes: Cubes, options: Options, draft: Draft | None = None
) -> Encoding:
    core, drafts = reduction.machine.core(circuit.inputs, circuit.outputs, codes), []
    if draft and _shaped(options, core).shape != "two-level":
        core, drafts = _driven_by(draft, core), [finished(draft, Objective.of(options))]
    shown = {state: "".join("01-"[cell] for cell in codes[number]) for state, number in reduction.numbers.items()}
    return Encoding(core, tuple((codes[0] == ONE).astype(int).tolist()), drafts, shown)


def _driven_by(draft: Draft, core: Circuit) -> Circuit:
    """The core with the draft's units as its logic, since the optimiser starts from that and sees no don't-cares."""
    builder, network = CircuitBuilder(core.inputs), as_circuit(draft.as_netlist())
    drivers = remapped(network.drivers, builder.include(network, builder.literals.values()))
    dont_cares = remapped(core.dont_cares, builder.include(core, builder.literals.values()))
    return builder.build(zip(core.outputs, drivers, strict=True), dict(zip(core.outputs, dont_cares, strict=True)))


def _shaped(options: Options, core: Circuit) -> Options:
    """What the flow will ask of a core."""
    if options.shape == "auto":
        options = replace(options, shape="compact" if len(core.inputs) > TEXTBOOK_INPUTS else "two-level")
    return replace(options, layered=options.layered or options.unit_delay, unit_delay=False, keep=())


def _best(encodings: list[Encoding], options: Options) -> Encoding:
    """By synthesis. The network that it finds is kept among the drafts."""
    if len(encodings) == 1:
        return encodings[0]
    ranked: list[tuple[Rank, Encoding]] = []
    for encoding in encodings:
        assembly = Assembly(encoding.core, shaped := _shaped(options, encoding.core), encoding._replace(initial=()))
        try:
            candidate, size, _ = Frontier(assembly, shaped).best()
        except LimitError:
            ranked.append((_UNFIT, encoding))
        else:
            ranked.append((Objective.of(shaped).rank(size), encoding._replace(drafts=[candidate.draft])))
    return min(ranked, key=lambda pair: pair[0])[1]
