import random
import subprocess
import sys
from itertools import product

import pytest
from circuits import Recipe, adder, multiplier, recipes
from hypothesis import given, settings
from hypothesis import strategies as st
from networks import XOR, build

from tcircuit.errors import InputError, UndecidedError
from tcircuit.model.circuit import CircuitBuilder, Gate
from tcircuit.model.convert import as_circuit
from tcircuit.model.sums import threshold_diagram
from tcircuit.prove import equivalence
from tcircuit.prove.checker.forms import Form, normalise
from tcircuit.prove.equivalence import bdd, clauses, compare, sweeping
from tcircuit.prove.equivalence.bdd import Diagrams
from tcircuit.prove.equivalence.miter import join
from tcircuit.read import read_source
from tcircuit.solvers.budget import Budget


def unit(weights, threshold):
    names = [f"x{k}" for k in range(len(weights))]
    return build(names, {"y": (dict(zip(names, weights, strict=True)), threshold)}, "y")


def differ(first, second, row):
    return any(None not in pair and pair[0] != pair[1] for pair in zip(first.on(row), second.on(row), strict=True))


def test_a_counterexample_names_the_row_and_both_values():
    verdict = compare(XOR, read_source("a or b"))
    assert not verdict
    assert (verdict.counterexample, verdict.differences) == ({"a": 1, "b": 1}, {"y": (0, 1)})
    assert str(verdict) == "Not equivalent. On a=1 b=1: y is 0 in the first and 1 in the second."


@pytest.mark.parametrize(
    ("first", "second", "by_position", "equivalent"),
    [
        ("a and not b", "input b, a; y = a and not b", False, True),
        ("a and not b", "input b, a; y = a and not b", True, False),
        ("a and not b", "p and not q", True, True),
        ("a and not b", "p and not q", False, False),
        ("a", "a and (b or not b)", False, True),
        ("b", "a and (b or not b)", True, True),
        ("b", "a and b", True, False),
        ("f = a xor b", "g = a != b", False, True),
        ("s = a xor b; c = a and b", "c = a and b; s = a xor b", False, True),
        ("s = a xor b; c = a and b", "c = a and b; s = a xor b", True, False),
        ("f(a, b) = m(1, 2) + d(3)", "a or b", False, True),
        ("a xor b", "f(a, b) = m(1, 2) + d(3)", False, True),
        ("f(a, b) = m(1) + d(3)", "a or b", False, False),
        ("1", "a or not a", False, True),
        ("1", "0", False, False),
    ],
)
def test_ports_and_dont_cares(first, second, by_position, equivalent):
    assert compare(read_source(first), read_source(second), by_position=by_position).equivalent is equivalent


def test_an_output_of_one_side_is_never_skipped():
    with pytest.raises(InputError, match="only the first side has 'c'"):
        compare(read_source("s = a xor b; c = a and b"), read_source("s = a xor b"))
    with pytest.raises(InputError, match="the first side has 2 and the second 1"):
        compare(read_source("s = a xor b; c = a and b"), read_source("s = a xor b"), by_position=True)


@given(st.lists(st.integers(1, 40), min_size=1, max_size=7), st.data())
def test_a_decision_diagram_is_its_threshold_gate(weights, data):
    threshold = data.draw(st.integers(1, sum(weights)))
    nodes = threshold_diagram(weights, threshold)
    tests = [(term, high, low) for term, high, low in nodes if high != low]
    assert len(set(tests)) == len(tests)
    assert tests == nodes or weights != sorted(weights, reverse=True)
    for row in product((0, 1), repeat=len(weights)):
        node = len(nodes) + 1
        while node > 1:
            term, high, low = nodes[node - 2]
            node = high if row[term] else low
        assert node == (sum(w * bit for w, bit in zip(weights, row, strict=True)) >= threshold)


@pytest.mark.parametrize("engine", ["diagram clauses", "adder clauses", "bdd"])
@given(recipe=recipes(most_inputs=6, most_gates=16, dont_cares=False), data=st.data())
def test_each_engine_agrees_with_evaluation(engine, recipe, data):
    """Simulation would find nearly every difference first, so the solvers are asked directly."""
    circuit = recipe.circuit()
    literals, forms = [2 * node for node in range(circuit.first_gate)], {}
    for node, kind, fanins in circuit.gates():
        fanins = [literals[f >> 1] ^ f & 1 for f in fanins]
        form, literal = normalise(kind, fanins, circuit.thresholds.get(node - circuit.first_gate))
        literals.append(2 * node if form else literal)
        forms |= {node: (form, literal)} if form else {}
    wires = [(len(literals) - 1, 0), data.draw(st.tuples(st.integers(0, len(literals) - 1), st.integers(0, 1)))]
    first, second = (recipe._replace(outputs=[(wire, (0, 0))]) for wire in wires)
    pair = [literals[node] ^ inverted for node, inverted in wires]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(clauses, "_NODES_PER_WIRE", 0 if engine == "adder clauses" else 100)
        solver = Diagrams(forms, 10**6) if engine == "bdd" else clauses.Clauses(forms, Budget(10**9))
        answer = solver.are_equal(*pair) if engine == "bdd" else solver.are_equal(*pair, 10**6)
    assert answer is not any(differ(first, second, row) for row in recipe.rows())
    if not answer:
        assert differ(first, second, [value or 0 for value in solver.example(range(1, circuit.first_gate))])


@settings(max_examples=150)
@given(recipes(most_inputs=7, most_gates=20), st.data())
def test_sweeping_agrees_with_evaluation_on_a_changed_circuit(recipe, data):
    gates = list(recipe.gates)
    if gates:
        k = data.draw(st.integers(0, len(gates) - 1))
        gates[k] = data.draw(st.sampled_from(["AND", "OR", "XOR"])), gates[k][1], None
    changed = Recipe(recipe.inputs, gates, recipe.outputs)
    with pytest.MonkeyPatch.context() as patch:  # so few rows that false candidates reach the solvers
        patch.setattr("tcircuit.prove.equivalence.candidates.Candidates._random_column", lambda *_: 2)
        patch.setattr(
            "tcircuit.prove.equivalence.candidates.Candidates._ramps", lambda _, inputs, most: ([0] * inputs, 1)
        )
        patch.setattr("tcircuit.prove.equivalence.candidates._NEIGHBOURS", 1)
        patch.setattr(sweeping, "TABLE_INPUTS", data.draw(st.sampled_from([0, 16])))
        row = sweeping.sweep(join(recipe.circuit(), changed.circuit()), Budget(10**6))
    assert (row is not None) == any(differ(recipe, changed, other) for other in recipe.rows())
    assert row is None or differ(recipe, changed, row)


def digits_of_sum(weights, count, names):
    """The units that give the binary digits of a weighted sum, top digit first."""
    units = {}
    for k in reversed(range(count)):
        units[names[k]] = weights | {names[j]: -(1 << j) for j in range(k + 1, count)}, 1 << k
    return units


def test_an_adder_equals_blocks_of_weighted_sums():
    circuit, units, carry = adder(63), {}, {}
    for low in range(0, 63, 7):
        weights = {f"{word}[{low + k}]": 1 << k for word in "ab" for k in range(7)} | carry
        top = "s[63]" if low == 56 else f"carry{low}"
        units |= digits_of_sum(weights, 8, [*(f"s[{low + k}]" for k in range(7)), top])
        carry = {top: 1}
    assert compare(circuit, build(circuit.inputs, units, circuit.outputs)).proof == "by SAT sweeping"
    units["s[40]"] = units["s[40]"][0], units["s[40]"][1] + 1
    assert "s[40]" in compare(circuit, build(circuit.inputs, units, circuit.outputs)).differences


def test_parity_equals_the_last_digit_of_a_count():
    names = [f"x{k}" for k in range(48)]
    network = build(names, digits_of_sum(dict.fromkeys(names, 1), 6, "yabcde"), "y")
    assert compare(network, read_source(" xor ".join(random.Random(0).sample(names, 48))))


def test_one_row_in_a_trillion_is_found():
    pattern = [random.Random(k).random() < 0.5 for k in range(40)]
    needle = " and ".join(f"{'' if bit else 'not '}x{k}" for k, bit in enumerate(pattern))
    verdict = compare(read_source(f"p or ({needle})"), read_source("p"))
    assert verdict.counterexample == {"p": 0} | {f"x{k}": int(bit) for k, bit in enumerate(pattern)}


def test_a_majority_of_1001():
    majority = unit([1] * 1001, 501)
    assert compare(majority, read_source(f"atleast(501, {', '.join(majority.inputs)})"))
    assert compare(majority, unit([2] * 1001, 1001))
    verdict = compare(unit([1] * 1001, 700), unit([1] * 1001, 701))
    assert sum(verdict.counterexample.values()) == 700


def test_wide_units_with_large_weights():
    rng = random.Random(1)
    weights = [rng.randint(1, 255) for _ in range(120)]
    threshold = sum(weights) * 3 // 5
    verdict = compare(unit(weights, threshold), unit(weights, threshold + 1))
    assert sum(w * bit for w, bit in zip(weights, verdict.counterexample.values(), strict=True)) == threshold

    builder = CircuitBuilder(f"x{k}" for k in range(120))
    tight, loose = (builder.threshold(builder.literals.values(), weights, threshold - slack) for slack in (0, 9))
    assert compare(unit(weights, threshold), builder.build([("y", builder.gate(Gate.AND, [tight, loose]))]))


def test_weights_beyond_any_float():
    powers = [1 << 40 * k for k in range(30)]
    assert compare(unit(powers, sum(powers[1::2])), unit([1 << k for k in range(30)], 0x2AAAAAAA))


def test_a_hard_pair_is_undecided_and_never_called_equal(monkeypatch):
    monkeypatch.setitem(equivalence.BUDGETS, "normal", 500_000)
    with pytest.raises(UndecidedError, match="no row was found on which they differ"):
        compare(multiplier(14), multiplier(14, swapped=True))


def wide_gates(count):
    """Forms of unrelated units that each read 200 inputs, and one AND of them all, which is the last node."""
    rng, inputs = random.Random(1), range(2, 402, 2)
    weights = [[rng.randint(1, 10**6) for _ in inputs] for _ in range(count)]
    forms = {201 + k: normalise(Gate.THRESHOLD, inputs, (w, sum(w) // 2)) for k, w in enumerate(weights)}
    return forms | {201 + count: (Form(tuple(2 * node for node in forms), (1,) * count, count), 0)}


def test_a_wide_unit_against_its_own_digits_does_no_more_work_than_its_budget():
    rng, units, digits = random.Random(1), {}, {}
    whole = unit(weights := [rng.randint(1, 255) for _ in range(200)], sum(weights) // 2)
    for low in range(0, 200, 50):
        names = [f"d{low}_{k}" for k in range(14)]
        units |= digits_of_sum({f"x{k}": weights[k] for k in range(low, low + 50)}, 14, names)
        digits |= {name: 1 << k for k, name in enumerate(names)}
    network = build(whole.inputs, units | {"y": (digits, sum(weights) // 2)}, "y")
    lines, steps = 0, 400_000

    def count_lines(frame, event, argument):
        nonlocal lines
        lines += 1
        return count_lines

    miter, tracer = join(as_circuit(whole), as_circuit(network)), sys.gettrace()
    sys.settrace(count_lines)
    try:
        with pytest.raises(UndecidedError):
            sweeping.sweep(miter, Budget(steps))
    finally:
        sys.settrace(tracer)
    assert lines < 20 * steps, lines


def test_loading_a_cone_stops_as_soon_as_the_budget_is_spent():
    solver = clauses.Clauses(wide_gates(20), budget := Budget(50_000))
    with pytest.raises(UndecidedError):
        solver.can_be_true([2 * 221], 1)
    assert budget.spent < 50_100
    assert solver.variables < 50_000 / clauses._STEPS_PER_VARIABLE


def test_clauses_have_a_limit_on_memory_whatever_the_budget(monkeypatch):
    monkeypatch.setattr(clauses, "_MOST_VARIABLES", 5000)
    solver = clauses.Clauses(wide_gates(20), Budget(10**9))
    with pytest.raises(UndecidedError, match="memory"):
        solver.can_be_true([2 * 221], 1)
    assert solver.variables < 6200


@pytest.mark.parametrize("is_one_unit", [True, False])
def test_diagrams_have_a_limit_on_memory_whatever_the_budget(monkeypatch, is_one_unit):
    monkeypatch.setattr(bdd, "_MOST_ENTRIES", 5000)
    circuit = multiplier(12)
    forms = {node: normalise(kind, fanins) for node, kind, fanins in circuit.gates()}
    solver = Diagrams(wide_gates(1) if is_one_unit else {n: form for n, form in forms.items() if form[0]}, 10**9)
    assert solver.are_equal(2 * 201 if is_one_unit else circuit.drivers[12], 0) is None
    assert max(len(solver._nodes), len(solver._computed)) <= 5000
    assert solver.operations > 2500


def test_tests_that_decide_nothing_count_as_work():
    weights = [1] * 50 + [100]
    assert len(threshold_diagram(weights, 100)) > 50
    assert threshold_diagram(weights, 100, 50) is None


def test_every_row_is_tried_when_sweeping_fails_and_that_is_affordable():
    assert compare(multiplier(11), multiplier(11, swapped=True)).proof == "on all 4,194,304 rows"


def test_the_prover_loads_nothing_of_the_compiler():
    code = "import sys, tcircuit.prove.equivalence, tcircuit.prove.equivalence.sweeping; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "tcircuit.prove.equivalence.sweeping" in modules
    assert not [name for name in modules if name.startswith("tcircuit.synth")]
