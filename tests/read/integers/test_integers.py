"""Functions on symbols, against the same functions on Python's own ints."""

import random
from collections import namedtuple
from itertools import product

import numpy as np
import pytest

import tcircuit
from tcircuit import InputError, lookup, named, where
from tcircuit.model.circuit import input_tables
from tcircuit.read.words import gates

BINARY = ["+", "-", "*", "//", "%", "&", "|", "^", "<<", ">>", "<", "<=", ">", ">=", "==", "!="]
SHAPES = [f"({{}} {operator} {{}})" for operator in BINARY + BINARY[:3]]
SHAPES += ["(-{})", "(~{})", "(+{})", "abs({})", "({}).bit_count()", "({}).bit_length()", "sum([{}, {}, {}])"]
SHAPES += ["where({}, {}, {})", "where(a > {}, a, {})", "where({} >= b, {}, b)", "divmod({}, {})[1]", "({} ** 2)"]
SHAPES += ["lookup([{}, 5, {}, -3, 0], {})", "lookup({{0: {}, -1: 9, 1: 4}}, {} % 3 - 1)", "((-2) ** ({} & 3))"]
SHAPES += ["({} // ({} | 1))", "({} % ({} | 1))", "({} << ({} & 3))", "({} >> abs({}))", "({} & 7)", "({} % 16)"]
SHAPES += ["pow(a - {}, b, 7)", "({} << 2)", "(lambda t: t + (t & 3) - {})({})"]
LEAVES = ["a", "b", "c"] * 3 + ["(a - 3)", "(1 - b)", "0", "1", "2", "(-1)", "(-4)", "5", "255", "True"]


def random_expression(rng, operations):
    parts = []
    for _ in range(operations):
        shape = rng.choice(SHAPES)
        operands = [
            parts.pop() if parts and rng.random() < 0.6 else rng.choice(LEAVES) for _ in range(shape.count("{}"))
        ]
        parts.append(shape.format(*rng.sample(operands, len(operands))))
    return " + ".join(parts)


def on_every_row(circuit):
    """For each row, its numbers by parameter and its numbers by result."""
    rows = 1 << len(circuit.inputs)
    inputs = input_tables(len(circuit.inputs))
    tables = dict(zip(circuit.inputs, inputs, strict=True))
    results = dict(zip(circuit.outputs, circuit.simulate(inputs, rows, circuit.drivers), strict=True))
    for row in range(rows):
        numbers = {"input": {}, "output": {}}
        for port in circuit.ports:
            side = tables if port.direction == "input" else results
            numbers[port.direction][port.name] = port.number([side[bit] >> row & 1 for bit in port.bits])
        yield numbers["input"], numbers["output"]


def check_expression(seed):
    """Whether it agreed with Python, or was rightly refused, or was past the limit on width."""
    rng = random.Random(seed)
    text, widths = random_expression(rng, 1 + seed % 6), {name: rng.randint(1, 3) for name in "abc"}
    function = eval(f"lambda a, b, c: {text}")
    try:
        circuit = tcircuit.parse(function, widths=widths)
    except InputError as error:
        if "limit" in error.cause.split(";")[0]:
            return "too wide"
        with pytest.raises((ZeroDivisionError, ValueError, IndexError)):
            for row in product(*(range(1 << bits) for bits in widths.values())):
                function(*row)
        return "refused"
    values = []
    for given, results in on_every_row(circuit):
        values.append(function(**given))
        assert results == {"y": values[-1]}, (text, given)
    port = circuit.ports[-1]
    assert port.signed == (min(values) < 0), text
    assert port.width == max(1, max((~v if v < 0 else v).bit_length() for v in values) + port.signed), text
    return "agreed"


def test_random_expressions_agree_with_python_on_every_row():
    outcomes = [check_expression(seed) for seed in range(600)]
    assert outcomes.count("agreed") > 400
    assert outcomes.count("refused") > 50


def clamp_sum(a, b):
    s = named(a + b, "total")
    return {"y": where(s > 255, 255, s), "over": s > 255}


def test_one_function_is_the_specification_and_its_test():
    network = tcircuit.compile(clamp_sum, widths={"a": 8, "b": 8}, keep=["total"], effort="fast")
    assert network.words(a=200, b=100) == clamp_sum(200, 100) == {"y": 255, "over": 1}
    assert network(a=200, b=100) == {**{f"y[{k}]": 1 for k in range(8)}, "over": 1}
    row = [200 >> k & 1 for k in range(8)] + [100 >> k & 1 for k in range(8)]
    assert network.evaluate(row, [f"total[{k}]" for k in range(9)]).tolist() == [300 >> k & 1 for k in range(9)]
    assert tcircuit.verify(clamp_sum, network, widths=8)


def test_the_function_is_called_once_and_its_parameters_are_matched_by_name():
    calls = []

    def function(a, /, step=3, *rest, b, **others):
        calls.append(a)
        return namedtuple("Pair", "low high")(a * step - b, others["c"])

    network = tcircuit.compile(function, widths={"c": 1, "b": 2, "a": 2})
    assert (len(calls), network.inputs) == (1, ("a[0]", "a[1]", "b[0]", "b[1]", "c[0]"))
    assert network.words(a=0, b=3, c=1) == {"low": -3, "high": 1}
    summed = tcircuit.compile(lambda *xs: (sum(xs), 5), widths={"p": 1, "q": np.int8(1)}, outputs=["s", "five"])
    assert summed.words(p=1, q=1) == {"s": 2, "five": 5}


def test_numpy_ints_and_arrays_may_take_part():
    weights, table = np.array([3, -2]), np.arange(4) ** 2
    circuit = tcircuit.parse(lambda a, b: weights[0] * a + b * weights[1] + lookup(table, b) + np.True_, widths=2)
    assert all(out["y"] == 3 * x["a"] - 2 * x["b"] + x["b"] ** 2 + 1 for x, out in on_every_row(circuit))


def test_a_narrow_array_gives_the_same_on_ints_as_on_symbols():
    def function(a):
        return (lookup(np.array([200, 100], np.uint8), a) << 8) + ~where(a, np.True_, np.False_)

    assert [out["y"] for _, out in on_every_row(tcircuit.parse(function, widths=1))] == [function(0), function(1)]
    assert function(0) == 51199


def test_a_wide_result_needs_few_questions(monkeypatch):
    calls, ask = [], gates.some_true
    monkeypatch.setattr(gates, "some_true", lambda circuit: calls.append(1) or ask(circuit))
    assert len(tcircuit.parse(lambda a: 1 << a, widths=12).outputs) == 4096
    assert len(calls) <= 1


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (lambda a, b: {"y": a - b}, lambda a, b: {"y": (a - b) & 7}),
        (lambda a, b: {"y": a + b}, lambda a, b: {"y": a | b}),
        (lambda a, b: {"y": a > b, "q": a}, lambda a, b: {"q": a, "y": (a > b) * (a - b)}),
    ],
)
def test_verify_compares_results_by_value(first, second):
    for side in (first, tcircuit.compile(first, widths=2)):
        verdict = tcircuit.verify(side, second, widths=2)
        row = verdict.counterexample_words
        assert verdict.difference_words == {"y": (first(**row)["y"], second(**row)["y"])}


def test_a_result_equals_a_wider_bus_or_bits_with_no_sign():
    assert tcircuit.verify("s[0] = a[0] xor b[0]; s[1] = a[0] and b[0]", lambda a, b: a + b, widths=1)
    assert tcircuit.verify(lambda a, b: a & b & 1, "z[0] = a[0] and b[0]; z[1] = 0", widths=2)
    assert tcircuit.verify(lambda a: -(a & 1), "y = a[0]", widths=2)


def test_bits_that_nothing_reads_cost_nothing():
    def wasteful(a, b):
        named(a * b * a, "unused")
        return (a * b + (a << 40) + b * b * 16) & 15

    narrow = tcircuit.parse(lambda a, b: (a * b) & 15, widths=4)
    assert len(tcircuit.parse(wasteful, widths=1000).kinds) == len(narrow.kinds)


def swallowing(a):
    try:
        return 1 if a else 0
    except Exception:
        return 0


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda a: 1 if a > 3 else 0, "tcircuit.where"),
        (lambda a: min(a, 3), "tcircuit.where"),
        (lambda a: a and 3, "write &"),
        (lambda a: 1 < a < 5, "write &"),
        (lambda a: a in (1, 2), "True or False"),
        (lambda a: [1, 2][a], "tcircuit.lookup"),
        (lambda a: {1: 2}[a], "tcircuit.lookup"),
        (lambda a: np.arange(16)[a], "tcircuit.lookup"),
        (lambda a: sum(range(a)), "a fixed range"),
        (lambda a: int(a > 1), r"leave int\(\) out"),
        (lambda a: len(str(a)), "no digits yet"),
        (lambda a: a / 2, "write //"),
        (lambda a: a == 1.0, "only whole numbers"),
        (lambda a: 7 // (a - 9), "the divisor can be 0, as with a=9"),
        (lambda a: (7 % a, 1)[1], "the divisor can be 0, as with a=0"),
        (lambda a: a // 0, "the divisor is always 0"),
        (lambda a: 1 << a - 1, "the amount of the shift can be negative, as with a=0"),
        (lambda a: 2 ** (a - 1), "the exponent can be negative"),
        (lambda a: lookup(range(15), a), "the index can be outside the table, as with a=15"),
        (lambda a: lookup({k: 1 for k in range(16) if k != 6}, a), "outside the table, as with a=6"),
        (lambda a: where(a, (1, 2), 3), "must be a whole number, not a tuple"),
        (lambda a: a * np.uint8(100), "keep this within a uint8; write int"),
        (lambda a: a.nothing, "the function failed: AttributeError"),
    ],
)
def test_an_error_names_the_line_and_the_cure(function, cause):
    with pytest.raises(InputError, match=cause) as caught:
        tcircuit.parse(function, widths=4)
    assert (caught.value.file, caught.value.line) == (__file__, function.__code__.co_firstlineno)
    assert "^" in str(caught.value)


@pytest.mark.parametrize(
    ("function", "options", "cause"),
    [
        (swallowing, {}, "True or False"),
        (lambda a: None, {}, "is a `return` missing"),
        (lambda a: {"h": [a, a]}, {}, "'h' is a list"),
        (lambda a: (), {}, "no outputs"),
        (lambda a: 1 << a, {"widths": 64}, "wider than the limit of 65,536 bits"),
        (lambda a: a**a, {"widths": 64}, "wider than the limit"),
        (lambda a: a * a, {"widths": 40_000}, "wider than the limit"),
        (lambda a: a * a, {"widths": 30_000}, "more gates than the limit"),
        (lambda a: a, {"widths": 10**9}, "from 1 to 65,536 bits"),
        (lambda a: a, {"widths": {"a": 1.5}}, "from 1 to 65,536 bits"),
        (lambda a, b: a, {"widths": {"a": 1}}, "no width for the parameter 'b'"),
        (lambda a: a, {"widths": {"a": 1, "b": 1}}, "no parameter 'b'"),
        (lambda a: named(a + 1, "s"), {"keep": "t"}, "names no value 't'; it names 's'"),
        (lambda a: named(a + 1, "s") + named(a, "s"), {"keep": "s"}, "several values are named 's'"),
    ],
)
def test_refusals(function, options, cause):
    with pytest.raises(InputError, match=cause):
        tcircuit.parse(function, **{"widths": 4} | options)


def test_what_ranges_cannot_rule_out_a_solver_may():
    def function(a, b):
        return a // where(b == 0, 1, b), lookup([4, 5, 6], where(b == 3, 0, b)), 1 << where(a > 3, 3, a)

    circuit = tcircuit.parse(function, widths={"a": 3, "b": 2})
    assert all(tuple(results.values()) == function(**given) for given, results in on_every_row(circuit))
    assert tcircuit.parse(function, widths={"a": 40, "b": 2}).ports[-1].width == 4


def test_a_symbol_from_another_call_is_refused():
    remembered = []

    def function(a):
        remembered.append(a + 1)
        return remembered[0]

    tcircuit.parse(function, widths=2)
    for stale in (function, lambda a: a + remembered[0]):
        with pytest.raises(InputError, match="another call"):
            tcircuit.parse(stale, widths=2)


@pytest.mark.parametrize(
    ("expression", "width"), [("a + b", 13), ("a > b", 1), ("a <= b", 1), ("a == b", 1), ("a * b", 24)]
)
def test_python_and_verilog_give_the_same_gates(program, tmp_path, expression, width):
    program("yosys")
    ports = f"input [11:0] a, b, output [{width - 1}:0] y"
    (path := tmp_path / "m.v").write_text(f"module m({ports}); assign y = {expression}; endmodule")
    sides = tcircuit.parse(path), tcircuit.parse(eval(f"lambda a, b: {expression}"), widths=12)
    assert sides[0].drivers == sides[1].drivers
    assert list(sides[0].gates()) == list(sides[1].gates())
