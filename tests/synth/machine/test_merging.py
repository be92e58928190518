import random
from itertools import product

import pytest
from machines import machine_of, obeys, random_rows

from tcircuit.synth.machine.merging import reductions


def stands_in(machine, rows):
    def step(state, inputs):
        fits = (machine.present == state) & ((machine.inputs == inputs) | (machine.inputs == 2)).all(axis=1)
        return machine.outputs[fits].min(axis=0, initial=2), int(machine.following[fits].max(initial=-1))

    return obeys(rows, step, 0)


@pytest.mark.parametrize("seed", range(30))
def test_a_reduction_does_all_that_the_table_says(seed):
    rows = random_rows(random.Random(seed), (0, 1, 2, 3, 9)[seed % 5] if seed < 10 else 2, 7, 1, gaps=seed % 3 / 8)
    assert all(stands_in(reduction.machine, rows) for reduction in reductions(machine_of(rows).machine, 1000))


def test_equal_states_merge_and_unreachable_ones_go():
    rows = [("-", f"s{k}", f"s{(k + 1) % 6}", str(int(k % 3 == 0))) for k in range(6)] + [("-", "lost", "s0", "1")]
    fewest, whole = reductions(machine_of(rows).machine, 1000)
    assert fewest.numbers == {f"s{k}": k % 3 for k in range(6)}
    assert len(whole.machine.states) == 6


def test_two_states_are_found_whenever_they_suffice():
    def two_suffice(rows):
        tables = product(product([[0], [1]], range(2)), repeat=4)
        return any(obeys(rows, lambda state, inputs, table=table: table[2 * state + inputs[0]], 0) for table in tables)

    cases = [random_rows(random.Random(seed), 1, 6, 1, gaps=0.12) for seed in range(25)]
    found = [len(reductions(machine_of(rows).machine, 1000)[0].machine.states) <= 2 for rows in cases]
    assert found == list(map(two_suffice, cases))
    assert 0 < sum(found) < len(found)
