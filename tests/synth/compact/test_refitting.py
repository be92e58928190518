"""The compiled local search, on whole truth tables and on windows."""

from random import Random

import circuits
import pytest

from tcircuit.model import tables
from tcircuit.model.circuit import CircuitBuilder
from tcircuit.model.convert import as_circuit
from tcircuit.model.netlist import Netlist
from tcircuit.prove.checker import check
from tcircuit.prove.checker.elaborate import elaborate
from tcircuit.synth.compact.aig.sweep import sweep
from tcircuit.synth.compact.core.editor import Context
from tcircuit.synth.compact.mapping.mapper import map_cuts
from tcircuit.synth.compact.refitting import Refitter
from tcircuit.synth.compact.refitting.cuts import LiveGates
from tcircuit.synth.compact.windows import Resynthesiser
from tcircuit.synth.draft import Draft
from tcircuit.synth.objective import Objective

WORK = 30_000_000


def fitted(functions, count, **limits):
    """From nothing. The result is checked on every row."""
    objective = Objective(**limits)
    draft = Refitter(Context(objective)).whole(functions, Draft(count), objective.max_depth, WORK, WORK, len(functions))
    for (on, off), (true, _) in zip(functions, as_circuit(draft.as_netlist()).tables(), strict=True):
        assert (on & ~true, off & true) == (0, 0)
    assert objective.allows(draft.size())
    return draft.size()


def columns(number, count, digits):
    ons = [sum((number(row) >> k & 1) << row for row in range(1 << count)) for k in range(digits)]
    return [(on, on ^ tables.ones(count)) for on in ons]


def test_each_digit_of_a_count_is_one_unit():
    assert fitted(columns(int.bit_count, 7, 3), 7).units == 3


def test_rows_outside_the_first_sample_are_met():
    assert fitted(columns(lambda row: row in (5, 9000), 14, 1), 14).units == 2


@pytest.mark.parametrize("limits", [{}, {"max_weight": 2}, {"max_depth": 2}, {"max_fanin": 8, "max_depth": 4}])
def test_random_tables_with_dont_cares_are_fitted_within_the_limits(limits):
    random = Random(0)
    pairs = [(random.getrandbits(64), random.getrandbits(64)) for _ in range(2)]
    assert fitted([(on & cared, ~on & cared) for on, cared in pairs], 6, **limits).units <= 10


def test_the_search_gives_up_when_its_work_is_spent():
    on = Random(0).getrandbits(1 << 12)
    context = Context(Objective())
    assert Refitter(context).whole([(on, on ^ tables.ones(12))], Draft(12), None, WORK, WORK, 1) is None
    assert WORK <= context.work < 2 * WORK


def test_a_window_with_a_weight_too_heavy_for_the_table_is_left_alone():
    draft = Draft(2, [({1: 1, 2: 1}, 2), ({1: 1, 3: 300}, 2)], [8])
    assert Refitter(Context(Objective())).window(draft, 0, WORK, WORK) is None


def test_a_window_hides_no_unit_that_feeds_one_of_its_leaves():
    wide = dict.fromkeys([*range(4, 21), 22], 1), 9
    gates = [({1: 1, 2: 1}, 2), ({21: 1, 3: 1}, 1), wide, ({21: 1, 23: 1}, 2)]
    graph = LiveGates(Netlist.of(20, gates, [2 * 22, 2 * 23, 2 * 24]))
    assert graph.window(21, 10, Random(0)) is None
    assert graph.window(21, 20, Random(0)).units == [21, 22, 23, 24]


def test_refitted_windows_are_proved_by_their_steps():
    builder = CircuitBuilder(f"x{k}" for k in range(20))
    x = list(builder.literals.values())
    counts = [builder.table(x[k : k + 5], sum(1 << r for r in range(32) if r.bit_count() in (2, 3))) for k in (0, 15)]
    context = Context(Objective(max_weight=255, max_fanin=64))
    for circuit, most in ((circuits.word(builder, counts), 4), (circuits.tangle(24, 120, seed=1), 120)):
        netlist = map_cuts(sweep(elaborate(circuit), context, 10_000), context)
        refitted = Resynthesiser(context).run(netlist, 10**8)
        assert refitted.units <= min(most, netlist.units - 1)
        assert check(circuit, as_circuit(refitted), refitted.certificate).startswith("step by step")
