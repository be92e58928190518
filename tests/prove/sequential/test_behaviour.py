"""`verify` on designs with state: against a plain search of both sides' states, and engine by engine."""

from dataclasses import replace
from itertools import product
from random import Random

import numpy as np
import pytest
from sequential import random_network

import tcircuit
from tcircuit.errors import ProofError, UndecidedError
from tcircuit.model.circuit import FALSE, CircuitBuilder, Gate
from tcircuit.model.convert import as_circuit
from tcircuit.model.state import Clock, Latch
from tcircuit.model.tabulation import values_on
from tcircuit.prove import equivalence
from tcircuit.prove.equivalence import compare, verify
from tcircuit.prove.equivalence.miter import join
from tcircuit.prove.sequential import correspondence, search, system
from tcircuit.solvers.budget import Budget


def counter(bits, code="binary", last=None, spare=0):
    """Its output is 1 on the highest count. It returns to 0 after `last`. An XOR of `spare` inputs is an output too."""
    size = 1 << bits if code == "one-hot" else bits
    builder = CircuitBuilder(["go", *(f"d{k}" for k in range(spare)), *(f"q{k}" for k in range(size))])
    go, *rest = builder.literals.values()
    state, initial = rest[spare:], [code == "one-hot"] + [0] * (size - 1)
    if code == "one-hot":
        top = state[-1]
        nexts = [builder.table([go, state[k - 1], state[k]], 0b11001010) for k in range(size)]
    else:
        count = [builder.gate(Gate.XOR, state[k:]) for k in range(bits)] if code == "gray" else state
        top = builder.all_of(count)
        wraps = builder.cube([go, *count[::-1]], f"1{last:0{bits}b}") if last else FALSE
        sums = [builder.gate(Gate.XOR, [count[k], builder.all_of([go, *count[:k]])]) for k in range(bits)]
        nexts = [builder.all_of([wraps ^ 1, literal]) for literal in sums]
        if code == "gray":
            nexts = [builder.gate(Gate.XOR, nexts[k : k + 2]) for k in range(bits)]
    outputs = [("top", top), ("odd", builder.gate(Gate.XOR, [top, *rest[:spare]]))]
    return builder.build([*outputs, *((f"n{k}", n) for k, n in enumerate(nexts))]).with_registers([*map(int, initial)])


def fewest_steps(first, second):
    """To a step on which the two differ and both speak, or None if there is none."""

    def step(side, row, state):
        values = side.simulate([*row, *state], 1, [*side.drivers, *side.dont_cares, *(r.next for r in side.registers)])
        count = len(side.outputs)
        return [None if values[count + k] else values[k] for k in range(count)], tuple(values[2 * count :])

    seen = frontier = {tuple(tuple(r.initial for r in side.registers) for side in (first, second))}
    for length in range(1, 1 << 20):
        found = set()
        for (p, q), row in product(frontier, product((0, 1), repeat=len(first.inputs))):
            (a, p), (b, q) = step(first, row, p), step(second, row, q)
            if any({x, y} == {0, 1} for x, y in zip(a, b, strict=True)):
                return length
            found.add((p, q))
        if not (frontier := found - seen):
            return None
        seen = seen | frontier


def random_pair(seed):
    """A network beside a copy with one change, which often makes no difference, or none for some steps."""
    rng, network = Random(seed), random_network(seed, registers=5, units=8)
    units, registers = list(network.units), list(network.registers)
    k = rng.randrange(len(registers))
    if seed % 3 == 0:
        registers[k] = registers[k]._replace(initial=1 - registers[k].initial)
    elif seed % 3 == 1:
        registers[k] = registers[k]._replace(next=rng.choice(list(network.layers)))
    else:
        units[k] = units[k]._replace(threshold=units[k].threshold + rng.choice([-1, 1]))
    first, second = as_circuit(network), as_circuit(replace(network, units=units, registers=registers))
    if seed % 4 == 0:
        first = replace(first, dont_cares=tuple(rng.randrange(2, 30) for _ in first.outputs))
    return first, second


def assert_differs(first, second, verdict):
    rows = np.array([verdict.counterexample[name] for name in first.inputs], np.int8).reshape(-1, verdict.steps).T
    a, b = values_on(first, rows)[-1].tolist(), values_on(second, rows)[-1].tolist()
    assert verdict.differences == {name: (x, y) for name, x, y in zip(first.outputs, a, b, strict=True) if x + y == 1}
    assert verdict.differences


@pytest.fixture(scope="module")
def pairs():
    return [(*pair, fewest_steps(*pair)) for pair in map(random_pair, range(120))]


def test_verdicts_are_those_of_a_plain_search(pairs):
    for first, second, fewest in pairs:
        try:
            verdict = verify(first, second, effort="fast")
        except UndecidedError as error:
            assert fewest is None and "never both specify" in str(error)
            continue
        assert (verdict.equivalent, verdict.steps) == (fewest is None, fewest)
        if fewest:
            assert verdict.shortest
            assert_differs(first, second, verdict)
    assert {None, 1, 2, 3, 4} <= {fewest for *_, fewest in pairs}


@pytest.mark.parametrize(
    ("engine", "is_strained"),
    [
        *product(["_enumerate", "_traverse", "_unroll", "_simulate"], [False]),
        *product(["_match_registers", "_match_signals"], [False, True]),
    ],
)
def test_each_engine_is_right_by_itself(pairs, engine, is_strained, monkeypatch):
    """Under strain, simulation hardly helps, every gate is an adder, and the registers' SAT solver never answers."""
    monkeypatch.setattr(search, "_DEPTHS", (1, 2))
    if is_strained:
        monkeypatch.setattr(correspondence, "_FIRST_PATIENCE", 0)
        monkeypatch.setattr(system, "_NODES_PER_WIRE", 0)
    if is_strained and engine == "_match_registers":
        monkeypatch.setattr(correspondence, "_CONFLICTS", 0)
        monkeypatch.setattr(search, "_CONFLICTS", 0)
    settled = 0
    for first, second, fewest in pairs:
        found = search.Search(join(first, second))
        try:
            getattr(found, engine)(Budget(3000 if engine in ("_unroll", "_simulate") else 1_000_000))
        except UndecidedError:
            assert not found.proof and not found.steps
        assert not (found.proof and fewest) and not (found.steps and not fewest)
        assert not fewest or found.cleared < fewest <= len(found.steps or [0] * fewest)
        assert not found.steps or found.is_shortest or engine == "_simulate"
        settled += bool(found.proof or found.steps)
    assert settled == len(pairs) if engine in ("_enumerate", "_traverse") else settled > 30


@pytest.mark.parametrize("code", ["gray", "one-hot"])
@pytest.mark.parametrize("engine", ["_enumerate", "_traverse"])
def test_other_codes_are_proved_by_counting_states(code, engine):
    found = search.Search(join(counter(4), counter(4, code)))
    getattr(found, engine)(Budget(1_000_000))
    assert "reachability, in all 16 states" in found.proof


def test_too_many_rows_or_states_are_proved_by_induction():
    assert verify(counter(5, spare=15), counter(5, "gray", spare=15)).proof == "by induction of depth 1"
    assert verify(counter(20), counter(20)).proof == "by induction of depth 1, with the registers matched"


def test_registers_may_move_through_gates():
    first, second = "y(t) = a(t-2) and not b(t-2)", "x = a and not b; y(t) = x(t-2); output y"
    assert tcircuit.verify(first, second)
    assert tcircuit.verify(first, tcircuit.compile(first, unit_delay=True))


def test_only_one_side_has_state():
    assert tcircuit.verify("y = a", "y(t) = a and (a(t-1) or not a(t-1))")
    verdict = tcircuit.verify("y = a", "y(t) = a and not a(t-2)")
    assert (verdict.steps, verdict.shortest, verdict.counterexample["a"][::2]) == (3, True, [1, 1])


def test_a_deep_difference_is_called_shortest_only_if_that_is_shown(monkeypatch):
    verdict = verify(counter(8), counter(8, "gray", last=254))
    assert (verdict.steps, verdict.shortest) == (256, True)
    monkeypatch.setitem(equivalence.BUDGETS, "normal", 200_000)
    first, second = counter(9, spare=20), counter(9, last=510, spare=20)
    verdict = verify(first, second)
    assert (verdict.steps, verdict.shortest) == (512, False)
    assert "512 steps, which may not be the fewest, go=1 " in str(verdict)
    assert_differs(first, second, verdict)


def test_undecided_says_how_many_steps_agree(monkeypatch):
    monkeypatch.setitem(equivalence.BUDGETS, "normal", 100_000)
    with pytest.raises(UndecidedError, match=r"agree on every sequence of \d+ steps, but no proof"):
        verify(counter(24), counter(24, last=(1 << 24) - 2))


def test_the_engines_share_one_budget(monkeypatch):
    charges, require = [], Budget.require
    monkeypatch.setattr(Budget, "require", lambda self, steps: charges.append(steps) or require(self, steps))
    monkeypatch.setitem(equivalence.BUDGETS, "normal", 200_000)
    with pytest.raises(UndecidedError):
        verify(counter(24), counter(24, last=(1 << 24) - 2))
    assert 100_000 < sum(charges) < 210_000


def test_a_false_sequence_is_withheld(monkeypatch):
    monkeypatch.setattr(system.System, "hits", lambda *_: 1)
    with pytest.raises(ProofError, match="did not stand up"):
        verify(counter(3), counter(3, "gray"))


def test_dont_cares_count_only_where_they_are_reached():
    def open_on(circuit, flip):
        return replace(circuit, dont_cares=(circuit.drivers[0] ^ flip, FALSE))

    assert verify(open_on(counter(8), 0), counter(8)).left_open == {"first": ("top",)}
    assert verify(counter(8), open_on(counter(8), 1)).left_open == {"second": ("top",)}
    assert verify(open_on(short := counter(3, last=5), 0), short).left_open == {}
    with pytest.raises(UndecidedError, match="no step of 'top' was compared, as the two sides never both specify it"):
        verify(open_on(counter(3), 0), open_on(counter(3, "gray"), 1))


def test_rows_alone_never_decide_for_registers():
    with pytest.raises(ProofError, match="row by row"):
        compare(counter(2), counter(2))


def test_clocks():
    rising, falling = (replace(counter(2), clock=Clock("clk", edge)) for edge in ("rising", "falling"))
    assert verify(rising, rising).notes == () and verify(falling, counter(2))
    assert str(verify(rising, falling)) == (
        "Not equivalent: the first steps on the rising edge of 'clk', and the second on the falling edge of 'clk'."
    )
    assert "is matched with 'ck'" in verify(rising, replace(rising, clock=Clock("ck"))).notes[0]
    verdict = verify(replace(counter(2), inputs=("clk",)), rising)
    assert not verdict and "'clk' is the clock of the second side but an input of the first" in verdict.notes[-1]


@pytest.mark.parametrize(
    ("latch", "reason"),
    [
        (Latch("q1"), None),
        (Latch("q1", 0, Clock("go")), None),
        (Latch("q1", 1), "starts at 0 in the first, and at 1 in the second"),
        (Latch("q1", 0, Clock("go", "high")), "rising edge of 'go' in the first, and on the high level of 'go'"),
        (Latch("q1", 0, Clock("other")), "on the rising edge of 'other' in the second"),
    ],
)
def test_cut_latches_must_be_declared_alike(latch, reason):
    first = replace(counter(2).core, latches=(Latch("q0"), Latch("q1", 0, Clock("go"))))
    verdict = verify(first, replace(first, latches=(Latch("q0"), latch)))
    assert verdict.equivalent == (reason is None)
    assert reason is None or ("'q1'" in verdict.reason and reason in verdict.reason)


def test_latches_that_only_one_side_declares_get_a_note():
    core = counter(2).core
    assert verify(core, core).notes == ()
    (note,) = verify(replace(core, latches=()), core).notes
    assert note == "only the second side declares latches, so initial values and clocks are not compared"


def test_a_proof_covers_neither_another_edge_nor_another_start():
    source = replace(counter(3), clock=Clock("clk"))
    network = tcircuit.compile(source, effort="fast")
    proof = network.certificate
    assert verify(source, network, certificate=proof).proof == network.provenance.proof
    assert verify(replace(source, clock=Clock("clk", "falling")), network, certificate=proof).reason
    assert verify(source.core.with_registers([1, 0, 0]), network, certificate=proof).steps == 7
    with pytest.raises(UndecidedError, match="the proof does not fit"):
        verify(counter(3, "gray"), network, certificate=proof)
