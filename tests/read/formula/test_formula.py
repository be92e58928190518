"""What formulas mean."""

import re
from contextlib import suppress
from itertools import product
from pathlib import Path

import pytest
from formulas import formulas
from hypothesis import given, settings
from hypothesis import strategies as st
from reading import columns

from tcircuit.errors import InputError
from tcircuit.model.circuit import Gate
from tcircuit.model.network import Network, Output, Unit
from tcircuit.read.formula import read_formula
from tcircuit.units.describe import comparison_of, quote


def reading(text, **options):
    return "; ".join(read_formula(text, **options).reading)


@settings(max_examples=150)
@given(formulas())
def test_every_spelling_means_what_an_independent_evaluator_says(formula):
    result = read_formula(formula.text)
    assert (result.inputs, columns(result)) == (formula.inputs, {"y": formula.table})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a | b ^ c & ~d", "a or (b xor (c and not d))"),
        ("a & b + c", "(a and b) or c"),
        ("a or b and not c -> d <-> e", "((a or (b and not c)) -> d) <-> e"),
        ("a xor b -> c or d", "(a xor b) -> (c or d)"),
        ("a and b or c | d", "(a and b) or c or d"),
        ("not a && b", "not a and b"),
        ("Not(a) | b", "not a or b"),
        ("~a nand b'", "not a nand not b"),
        ("a != b", "a xor b"),
        ("a and (b) or(c)", "(a and b) or c"),
        ("a or and(b, c)", "a or (b and c)"),
        ("android or nothing or order", "android or nothing or order"),
        (r"\left( a \Rightarrow b \right) \, \land \top", "(a -> b) and 1"),
        ("A'B + AB'", "(not A and B) or (A and not B)"),
        ("Aʼ + A′ + A''", "not A or not A or not not A"),
        ("a(b + c)(a + c)d", "a and (b or c) and (a or c) and d"),
        (r"\overline{AB} + A\bar{B}", "not (A and B) or (A and not B)"),
        ("x1x2' + x_{3}x_{4} + x₅", "(x1 and not x2) or (x3 and x4) or x5"),
        ("x[0]x[1] + x_1x_2", "(x[0] and x[1]) or (x_1 and x_2)"),
        ("a1b1 + a1'b1'", "(a1 and b1) or (not a1 and not b1)"),
        ("carry_in + x10", "carry_in or x10"),
        ("EN or C", "EN or C"),
        ("AB + A·B'", "(A and B) or (A and not B)"),
        ("x1x2 + x1*x3'", "(x1 and x2) or (x1 and not x3)"),
        ("clk*en + rst", "(clk and en) or rst"),
        ("load*d + load'*q", "(load and d) or (not load and q)"),
        ("ld & d | ce & rs1", "(ld and d) or (ce and rs1)"),
        ("add & a & d", "add and a and d"),
        ("ld*d + ld'*q", "(ld and d) or (not ld and q)"),
        ("ce*oe + we", "(ce and oe) or we"),
        ("ab | (a & b) | (cd & ~xy)", "ab or (a and b) or (cd and not xy)"),
        ("rs && wx || bc && !sp || svc", "(rs and wx) or (bc and not sp) or svc"),
        ("Implies(T, F & m1)", "T -> (F and m1)"),
        ("T ⊕ q", "T xor q"),
        ("and(u1.q, req.valid)", '"u1.q" and "req.valid"'),
        ('"x1x2" | "pvq" ∧ "T"', '"x1x2" or ("pvq" and T)'),
        ('"AB" + "13"', 'AB or "13"'),
        ("~A.B", "not A and B"),
        ("A.B.C + A'.(B + C) . D", "(A and B and C) or (not A and (B or C) and D)"),
        ("Cin.A + x_{1}.x[0].B", "(Cin and A) or (x1 and x[0] and B)"),
        ("AB + A.B'", "(A and B) or (A and not B)"),
        ("A.1 + 0.B", "(A and 1) or (0 and B)"),
        ("Not(Or(a.b, c))", 'not ("a.b" or c)'),
        ("Or[And[p, Not[q]], Xnor[p, q, r]]", "(p and not q) or xnor(p, q, r)"),
        ("If[p, Majority[p, q, r], Equivalent[p, q, r]]", "ite(p, maj(p, q, r), equal(p, q, r))"),
        ("Implies[p, Nand[p, q]] && !Nor[p, q]", "(p -> (p nand q)) and not (p nor q)"),
        ("And[p, not [a >= 1] and [b >= 1]]", "p and (not [a >= 1] and [b >= 1])"),
        (r"p /\ q \/ r \Longrightarrow p^\prime \equiv q", "(((p and q) or r) -> not p) <-> q"),
        ("a & 1'b1 | 1'b0", "(a and 1) or 0"),
        ("T ^ Q", "T xor Q"),
        ("(a ^ b) -> c # a or b;", "(a xor b) -> c"),
        ("u'v + v", "(not u and v) or v"),
        ("m(M + d) + d(m)", "(m and (M or d)) or (d and m)"),
        ("e\u0301 and é", "é and é"),
        ("वर्षा or 进位", '"वर्षा" or 进位'),
        ("Or(And(~a, b.c), x[0,1])", '(not a and "b.c") or "x[0,1]"'),
    ],
)
def test_reading(text, expected):
    assert reading(text) == reading(expected) == f"y = {expected}"


@pytest.mark.parametrize(
    ("signs", "table"),
    [
        (r"~= /= <> !== ≢ \ne \neq \not\equiv", "0110"),
        (r"=== ~^ \odot \equiv \longleftrightarrow", "1001"),
        (r"\uparrow \barwedge", "1110"),
        (r"\downarrow", "1000"),
    ],
)
def test_the_signs_of_other_tools(signs, table):
    for sign in signs.split():
        assert columns(read_formula(f"z := p {sign} q;")) == {"z": table}


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("AB + BC", {"textbook": True}, "y = (A and B) or (B and C)"),
        ("AB xor a b", {"textbook": True}, "y = (A and B) xor (a and b)"),
        ("AB + BC", {"inputs": ["A", "B", "C"]}, "y = (A and B) or (B and C)"),
        ("AB + BC", {"inputs": ["AB", "BC"], "textbook": True}, "y = AB or BC"),
        ("ABCin + Cin(A + B)", {"inputs": ["A", "B", "Cin"]}, "y = (A and B and Cin) or (Cin and (A or B))"),
        ("u v w", {"inputs": ["u", "v", "w"]}, "y = u and v and w"),
        ("ab = a xor b; y = ab + a + b", {}, "ab = a xor b; y = ab or a or b"),
        ("f(a, b, c) = ab ⊕ a*c", {}, "f(a, b, c) = (a and b) xor (a and c)"),
        ("ab | a & c", {"inputs": ["ab", "a", "c"]}, "y = ab or (a and c)"),
        ("clk.en", {"inputs": ["clk", "en"]}, "y = clk and en"),
        ("f(a, b, c) = ab + c", {}, "f(a, b, c) = (a and b) or c"),
    ],
)
def test_runs_of_letters(text, options, expected):
    assert reading(text, **options) == expected


@pytest.mark.parametrize(
    ("text", "inputs", "expected"),
    [
        ("x10 or x2 or x", ("x", "x2", "x10"), {"y": "01111111"}),
        ("x and y", ("x", "y"), {"f": "0001"}),
        ("a and b; a or b", ("a", "b"), {"y0": "0001", "y1": "0111"}),
        ("z = t'; t = a & b; c = a", ("a", "b"), {"z": "1110", "c": "0011"}),
        (
            "INPUT b, a, unused\nOutput t, b\nt = a & ~b\nu = t",
            ("b", "a", "unused"),
            {"t": "00110000", "b": "00001111"},
        ),
        ("output z; a xor b", ("a", "b"), {"z": "0110"}),
        ("output = input and equal", ("equal", "input"), {"output": "0001"}),
        ("f(b, a) = m(1)", ("b", "a"), {"f": "0100"}),
        ("f(a, b) = ΠM(0, 1)·d(2)", ("a", "b"), {"f": "00-1"}),
        ("f(a, b) = ∑ m() + ∑ d(2); g(b, a) = M(1) D(3)", ("a", "b"), {"f": "00-0", "g": "110-"}),
        ("f(m, d) = m(1) + d(0)", ("m", "d"), {"f": "-100"}),
        ("f(a, b) = Σ(1) + dc(0)", ("a", "b"), {"f": "-100"}),
        ("output f, d; f(a, b) = m(1); d(a, b) = m(2)", ("a", "b"), {"f": "0100", "d": "0010"}),
        ("input x; a = m(0); c = m(1); d = m(0, 1)", ("x",), {"a": "10", "c": "01", "d": "11"}),
        ("input x; d0 = m(0); d1 = m(1)", ("x",), {"d0": "10", "d1": "01"}),
        ("D(x, y) = Σ(1, 2); B(x, y) = Σ(1)", ("x", "y"), {"D": "0110", "B": "0100"}),
        ("d(x, y) = Σ(1, 2); Bout(x, y) = Σ(1)", ("x", "y"), {"d": "0110", "Bout": "0100"}),
        ("f = x & y; d = x ^ y", ("x", "y"), {"f": "0001", "d": "0110"}),
        ("d = x ^ y; borrow = ~x & y", ("x", "y"), {"d": "0110", "borrow": "0100"}),
        ("input p, q; m(0, 3)", ("p", "q"), {"y": "1001"}),
        ("maj(a, b)", ("a", "b"), {"y": "0001"}),
        ("and()", (), {"y": "1"}),
    ],
)
def test_ports(text, inputs, expected):
    result = read_formula(text)
    assert (result.inputs, list(columns(result).items())) == (inputs, list(expected.items()))


@pytest.mark.parametrize(
    "text",
    [
        "\ufefft = a xor b\r\ns = t & c\r\n",
        "t = a xor b\rs = t & c",
        '# title\n\n\tt=a\u00a0XOR b ;; s=t&c;  # it\'s "done"\n',
        "t = a xor\n  b\ns =\n (t # why\n & c)",
    ],
)
def test_layout_does_not_matter(text):
    assert reading(text) == "t = a xor b; s = t and c"


@pytest.mark.parametrize(
    ("text", "gates"),
    [
        ("a and b & c", [(Gate.AND, 3)]),
        ("(a and b) and c", [(Gate.AND, 2), (Gate.AND, 2)]),
        ("not (a or b)", [(Gate.OR, 2), (Gate.NOT, 1)]),
        ("nand(a, b nor c)", [(Gate.NOR, 2), (Gate.NAND, 2)]),
        ("a ^ b ^ c", [(Gate.XOR, 3)]),
        ("a -> b", [(Gate.OR, 2)]),
        (f"atleast(501, {', '.join(f'x{k}' for k in range(1001))})", [(Gate.THRESHOLD, 1001)]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_gates_mirror_the_source(text, gates):
    assert [(kind, len(fanins)) for _, kind, fanins in read_formula(text).gates()] == gates


def test_gates_keep_their_names():
    assert read_formula("t = a & b; s = t | c; u = s").names == {4: "t", 5: "s"}


def test_a_typed_network_keeps_its_wiring():
    network = read_formula("y = [a + b - 2h - 0.5 > 0]; h = [a + b >= 2]; carry = h; same = a")
    units = Unit("h", {"a": 1, "b": 1}, 2), Unit("y", {"a": 1, "b": 1, "h": -2}, 1)
    assert network == Network(("a", "b"), units, (Output("y", "y"), Output("carry", "h"), Output("same", "a")))


@pytest.mark.parametrize(
    ("text", "weights", "threshold"),
    [
        ("[2a + 4·b + 0*c >= 6]", {"a": 2, "b": 4, "c": 0}, 6),
        ("[0.1a + 0.2b >= 0.3]", {"a": 1, "b": 2}, 3),
        ("[0.1a + 0.2b > 0.3]", {"a": 1, "b": 2}, 4),
        ("[.5a + .5a + -1 b < 1]", {"a": -1, "b": 1}, 0),
        ("[ab + 1 ≤ −c]", {"c": -1, "ab": -1}, 1),
        ("[2*e1 + 3e >= 1]", {"e1": 2, "e": 3}, 1),
        ("input e1; [2e1 >= 1]", {"e1": 2}, 1),
        (f"[{10**30 + 1}a > {10**30}]", {"a": 10**30 + 1}, 10**30 + 1),
        ("[0 >= 1]", {}, 1),
    ],
)
def test_comparisons_are_exact(text, weights, threshold):
    assert read_formula(text).units == (Unit("y", weights, threshold),)


_AWKWARD_NAMES = ["ā", "aʼ", "v", "m", "inputs", "Σ", "x_{1}", "a.b", "x²", "ıff", "maj", "x1x2", "pvq", "ab", "T"]


def test_any_names_in_a_unit_can_be_typed_back():
    unit = Unit("y", dict.fromkeys([*_AWKWARD_NAMES, "a", "b", "x1", "x2"], 2), 3)
    assert set(read_formula(comparison_of(unit)).inputs) == set(unit.weights)


def test_a_file_of_the_first_release_opens_as_it_was_written():
    text = "input T, a, b, ab, x1x2, signals\noutput F\nd = [a + 2*ab >= 2]\nF = [T + b + x1x2 - signals >= 2]\n"
    units = Unit("d", {"a": 1, "ab": 2}, 2), Unit("F", {"T": 1, "b": 1, "x1x2": 1, "signals": -1}, 2)
    assert read_formula(text).units == units


@given(st.text(min_size=1) | st.sampled_from(_AWKWARD_NAMES))
def test_any_name_can_be_written(name):
    assert read_formula(f"{quote(name)} or 0").inputs == (name,)


def test_length_and_nesting_cost_no_recursion():
    depth = 10_000
    assert columns(read_formula("(" * depth + "a" + " xor b)" * depth)) == {"y": "0011"}
    assert columns(read_formula("~" * depth + "a" + "'" * (depth + 1))) == {"y": "10"}
    assert columns(read_formula(" -> ".join("a" * depth) + " -> b")) == {"y": "1101"}
    assert columns(read_formula("".join(f"t{k} = t{k + 1}\n" for k in range(3000)))) == {"t0": "01"}


def test_a_hundred_thousand_terms():
    circuit = read_formula("a|" * 99_999 + "b")
    assert (len(circuit.fanins), columns(circuit)) == (100_000, {"y": "0111"})


def test_the_manuals_readings():
    page = (Path(__file__).parents[3] / "docs" / "language.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `(.+)` \| `(.+)` \|$", page.partition("## Operators")[0], re.MULTILINE)
    assert len(rows) == 6
    assert [reading(text.replace(r"\|", "|")) for text, _ in rows] == [expected for _, expected in rows]


def test_what_is_accepted_means_the_same_in_python():
    accepted = 0
    for signs in product(["and", "or", "&", "|", "^", "=="], repeat=3):
        for nots in (("", "", ""), ("not ", "", ""), ("", "not ", ""), ("", "", "not ")):
            text = "{3}a {0} {4}b {1} {5}c {2} d".format(*signs, *nots)
            try:
                circuit = read_formula(text)
            except InputError:
                continue
            with suppress(SyntaxError):  # Python has no `a & not b`
                python = eval(f"lambda a, b, c, d: {text}")
                assert columns(circuit) == {"y": "".join(str(int(python(*row))) for row in product((0, 1), repeat=4))}
                accepted += 1
    assert accepted > 100
