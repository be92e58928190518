"""Formulas with time: their spellings, their registers, and what they refuse."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sequential import random_network, random_steps, run

from tcircuit import Network, parse
from tcircuit.errors import InputError
from tcircuit.model.circuit import Circuit
from tcircuit.model.tabulation import output_names, values_on
from tcircuit.read.formula import read_formula
from tcircuit.write import WriteOptions
from tcircuit.write.expr import expr


def trace(source, steps=6, **inputs):
    rows = [[int(inputs[name][k]) for name in source.inputs] for k in range(steps)]
    values = values_on(source, np.array(rows, np.int8))
    return {name: "".join(map(str, column)) for name, column in zip(output_names(source), values.T, strict=True)}


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("z ( t ) = p (t − 1) & ~z(t – 2)", "z(t) = p(t-1) and not z(t-2)"),
        ("N3(t) = N1(t-1) v N2(t-1) . ~N2(t-2)", "N3(t) = N1(t-1) or (N2(t-1) and not N2(t-2))"),
        (r"N_{3}\left(t\right) = \overline{N_{1}(t-1)} \lor \bar{N_2}(t-1)", "N3(t) = not N1(t-1) or not N_2(t-1)"),
        ("A(t+1) = A(t)x(t) + A'(t)x'(t)", "A(t+1) = (A(t) and x(t)) or (not A(t) and not x(t))"),
        ("Q(t+1) = TQ' + T'Q", "Q(t+1) = (T(t) and not Q(t)) or (not T(t) and Q(t))"),
        (r"Q_{n+1} = J\bar{Q}_n + K'Q_{n}", "Q(t+1) = (J(t) and not Q(t)) or (not K(t) and Q(t))"),
        (r"h_t = x_t \land h_{t-1}", "h(t) = x(t) and h(t-1)"),
        ("y[n] = x[0][n] xor x[1][n-1]", "y(t) = x[0](t) xor x[1](t-1)"),
        ("z = x_t and p(k-1)", "z(t) = x_t(t) and p(t-1)"),
        ("set(t) + hold(t-1)", "y(t) = set(t) or hold(t-1)"),
        ("q(t+1) = q xor t(t)", "q(t+1) = q(t) xor t(t)"),
        ("z = not [p + p(t-1) - 2p(t-2) + p(t) > 0]", "z(t) = not [2*p(t) + p(t-1) - 2*p(t-2) > 0]"),
        ('z = "p(t-1)" or p(t-1)', 'z(t) = "p(t-1)"(t) or p(t-1)'),
        ("input a, b; INIT q = true; q(t+1) = m(1, 2)", "input a, b; init q = 1; q(t+1)(a, b) = m(1, 2)"),
        # With no delay there is no time.
        ("f(t) = t and a; input t, a", "input t, a; f(t) = t and a"),
        ("init = a(t) + b(t + 1)", "init = (a and t) or (b and (t or 1))"),
        ("input init, z; init z", "input init, z; y = init and z"),
    ],
)
def test_spellings(text, reading):
    circuit = read_formula(text)
    assert "; ".join(circuit.reading) == reading
    assert read_formula(reading).reading == circuit.reading


@pytest.mark.parametrize(
    ("text", "outputs"),
    [
        ("z(t) = p(t-1) and not p(t-2)", {"z": "010010"}),
        ("init p = 1; z(t) = p(t-3)", {"z": "111110"}),
        ("z(t) = not z(t-1)", {"z": "101010"}),
        ("z(t+1) = not z(t)", {"z": "010101"}),
        ("init z = 1; z(t+1) = not z(t); y = z(t+1) xor z(t-1)", {"y": "100000"}),
        ("init z = 1; z(t+2) = z(t+1) xor z(t)", {"z": "110110"}),
        ("h = p and p(t-1); m(t) = h or m(t-1)", {"m": "011111"}),
        ("a(t+1) = not b; b(t+1) = a; c = p(t-1)", {"a": "011001", "b": "001100", "c": "011010"}),
        ("a(t+1) = not b; b(t+1) = a; c(t+1) = c xor a", {"c": "001000"}),
    ],
)
def test_values_and_outputs(text, outputs):
    assert trace(read_formula(text), p="110100") == outputs


def test_a_program_in_brackets_is_a_network():
    network = read_formula("init m = 1; h = set; m(t) = [h(t-1) + m(t-1) - 2*clear(t) >= 1]")
    assert network.units == (("m", {"h(t-1)": 1, "m(t-1)": 1, "clear": -2}, 1),)
    assert network.registers == (("h(t-1)", "set", 0), ("m(t-1)", "m", 1))


@pytest.mark.parametrize(
    ("marked", "words"),
    [
        ("z(t) = @p(t+1) or q(t-1)", "future"),
        ("q(t+1) = @x(t+1) or q", "take 1 from every time"),
        ("z(t) = @p(t+1)", "none reads the future"),
        ("z(t) = @p(t) and q(t)", "only in a program with a delay"),
        ("@z(t-1) = p(t-2)", "add 1 to every time"),
        ("z(t) = p(t-@k)", "whole number of steps"),
        ("input t, a; z(t) = a(t-1) or a(t + @a)", "whole number of steps"),
        ("z(t) = p(t-@1.5)", "whole steps"),
        ("z(t) = p(i@-1)", "`p(n-1)`"),
        ("z(n) = p(n-1) or q(@t)", "time is `n`"),
        ("z(t) = (a or b)@(t-1)", "one name"),
        (r"z(t) = \overline{AB}@(t-1)", "one name"),
        ("q(t+1) = q xor @t", "`t(t)`"),
        ("N3(t) @≡ N1(t-1)", "write `=`"),
        ("z(t) = v(t-1) @v p(t)", "a signal elsewhere"),
        ("N3(t) = N1(t-1)@vN2(t-1)", "may be OR"),
        ("z(t) = p(t-1) @^ q(t-1) v r(t-1)", "`xor` or `and`"),
        ("Q(t+1) = @JQ'(t) + K'Q(t)", "one name or the product"),
        ("Q_{n+1} = @Q_nK", "a time inside"),
        ("z(t) = @z(t) or p(t-1)", "`q(t-1)`"),
        ("q(t+1) = not q; q(@0) = 1", "`init q = 1`"),
        ("init q@(t-1) = 1; q = q(t-1)", "with no time"),
        ("init q = @2; q = q(t-1)", "0 or 1"),
        ("init @r = 1; q = q(t-1)", "neither an input nor assigned"),
        ("init q = 1, @q = 0; q = q(t-1)", "two initial values"),
        ("input a, b; q(t+1) = @m(1) + d(2)", "don't cares"),
        (f"z(t) = p(t-@{'9' * 5000})", "limit of 100,000"),
        ("z(t) = p(t-60000) or @q(t-60000)", "limit of 100,000"),
    ],
    ids=lambda text: text[:40],
)
def test_refusals(marked, words):
    with pytest.raises(InputError) as caught:
        read_formula(marked.replace("@", ""))
    assert (caught.value.column, words in caught.value.cause) == (marked.index("@") + 1, True), caught.value.cause


def test_an_initial_value_that_nothing_reads_gets_a_note(cli):
    assert "nothing reads `z(t-1)`" in cli("table", "init z = 1; z(t) = p(t-1)").err


PIECES = [*"pqvt1()[]{}_'=+-,; ", "(t)", "(t-1)", "(t+1)", "_{t-2}", "_t", "[t]", " v ", " and ", r"\bar{p}", ">= 1]"]
PIECES += ["p(t-1)", "q(t-2)", "init q = 1;", "q(t+1) = ", "z(t) = ", "pq", "."]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_any_text_is_refused_or_means_its_reading(text):
    try:
        source = read_formula(text)
    except InputError as error:
        assert error.cause
        return
    if isinstance(source, Circuit):
        inputs = {name: f"{37 * k + 11:08b}" for k, name in enumerate(source.inputs)}
        assert trace(read_formula("\n".join(source.reading)), 8, **inputs) == trace(source, 8, **inputs)


@pytest.mark.parametrize("bipolar", [False, True])
def test_written_networks_read_back(bipolar):
    for seed in range(20):
        network = random_network(seed)
        again, steps = parse(expr(network, WriteOptions(bipolar=bipolar), [])), random_steps(network)
        assert run(again, steps) == run(network, steps)


def test_delays_are_written_as_they_are_typed():
    network = parse("init p = 1; q(t+1) = [p(t-2) - q(t) >= 1]; z = [q(t-1) + z(t-1) >= 1]")
    text = expr(network, WriteOptions(), [])
    assert "q(t+1) = [p(t-2) - q(t) >= 1]\n" in text
    assert parse(text) == network


def test_a_register_is_not_taken_for_what_its_name_says():
    registers = [("p(t-1)", "p", 0), ("p(t-2)", "p(t-1)", 1), ("q(t-1)", "p", 1), ("t", "t(t+1)", 0)]
    units = [("t(t+1)", {"p(t-2)": 1, "q(t-1)": 1, "t": -1}, 1)]
    network = Network(["p", "q"], units, [("y", "t"), ("p(t-1)", "p(t-1)")], registers=registers)
    steps = random_steps(network)
    assert run(parse(expr(network, WriteOptions(), [])), steps) == run(network, steps)


def test_a_timing_and_a_clock_are_stated():
    network = Network(["a"], [], [("y", "q")], registers=[("q", "a", 0)], timing=(2, 1), clock=("c\nz = a", "falling"))
    text = expr(network, WriteOptions(), notes := [])
    assert "period 2, latency 1" in text
    assert "falling edge" in text
    assert "no timing" in notes[0]
    assert parse(text).registers == network.registers
