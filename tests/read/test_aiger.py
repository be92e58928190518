import random

import pytest
from reading import assert_refused, columns, read, refusal


def binary(inputs, gates, outputs):
    data = bytearray(f"aig {inputs + len(gates)} {inputs} 0 {len(outputs)} {len(gates)}\n".encode())
    data += "".join(f"{literal}\n" for literal in outputs).encode()
    for node, (high, low) in enumerate(gates, inputs + 1):
        for delta in (2 * node - high, high - low):
            while delta > 127:
                data.append(delta & 127 | 128)
                delta >>= 7
            data.append(delta)
    return bytes(data)


def random_gates(rng, inputs, count):
    return [sorted(rng.choices(range(2 * node), k=2), reverse=True) for node in range(inputs + 1, inputs + 1 + count)]


def test_binary_deltas_of_every_length():
    gates = random_gates(random.Random(0), 20_000, 500)
    circuit = read("aig", binary(20_000, gates, [0, 1, 3, 41_001]))
    assert (circuit.fanins.reshape(-1, 2).tolist(), circuit.drivers) == (gates, (0, 1, 3, 41_001))


@pytest.mark.parametrize("seed", range(5))
def test_ascii_in_any_order_and_numbering(seed):
    rng = random.Random(seed)
    gates, outputs = random_gates(rng, 5, 60), list(range(0, 132, 3))
    variables = [0, *rng.sample(range(1, 10**12), 65)]
    moved = [2 * variable + sign for variable in variables for sign in (0, 1)]
    lines = [f"{moved[2 * node]} {moved[a]} {moved[b]}" for node, (a, b) in enumerate(gates, 6)]
    rng.shuffle(lines)
    ports = [str(moved[literal]) for literal in (2, 4, 6, 8, 10, *outputs)]
    text = "\n".join([f"aag {10**12} 5 0 {len(outputs)} 60", *ports, *lines, ""])
    assert columns(read("aag", text)) == columns(read("aig", binary(5, gates, outputs)))


def test_every_cut_of_a_binary_file_is_refused():
    data = binary(100, random_gates(random.Random(0), 100, 20), [240, 201])
    for size in range(len(data)):
        assert refusal("aig", data[:size]).cause


def test_symbols_may_be_partial_and_hold_blanks():
    circuit = read("aig", "aag 2 2 0 2 0\n2\n4\n5\n2\ni1 i0\no1 carry out\nc\ni0 not a symbol\n")
    assert (circuit.inputs, columns(circuit)) == (("i0_", "i0"), {"o0": "1010", "carry out": "0011"})


@pytest.mark.parametrize("reset", ["", " 0", " 1", " 4"])
def test_cut_latches(reset):
    for data in (f"aag 3 1 1 1 1\n2\n4 7{reset}\n5\n6 4 2\nl0 q\n", f"aig 3 1 1 1 1\n7{reset}\n5\n\x02\x02l0 q\n"):
        circuit = read("aig", data, cut_latches=True)
        assert (circuit.inputs, columns(circuit)) == (("i0", "q"), {"o0": "1010", "q_next": "1110"})


def test_bad_states_are_outputs():
    circuit = read("aag", "aag 1 1 0 0 0 1 0 0 0\n2\n3\n")
    assert (columns(circuit), len(circuit.notes)) == ({"b0": "10"}, 1)


@pytest.mark.parametrize(
    ("data", "line", "cause"),
    [
        ("agg 1 1 0 1 0\n", 1, "expected the header"),
        ("aag 1 1 0 -1 0\n", 1, "whole number"),
        ("aag 1 2 0 1 0\n", 1, "I + L + A is 2"),
        ("aig 3 2 0 1 0\n2\n", 1, "I + L + A is 2"),
        ("aag 1 1 0 1 0 0 1\n", 1, "model checking"),
        ("aag 3 2 0 1 1\n2\n4\n6\n", 4, "ends before AND gate 1 of 1"),
        ("aag 3 2 0 1 1\n2\n4\n6\n6 2\n", 5, "expected 3 literals"),
        ("aag 30 2 0 1 1\n2\n24\n6\n6 2 2", 5, "cut short inside this number"),
        ("aag 3 2 0 1 1\n2\n4\n8\n6 2 4\n", 4, "literal 8 is above 7"),
        ("aag 4 2 0 1 1\n2\n4\n6\n6 2 9\n", 5, "literal 9 is read but never defined"),
        ("aag 3 2 0 1 1\n2\n4\n6\n4 2 2\n", 5, "literal 4 is already defined"),
        ("aag 1 1 0 1 0\n0\n0\n", 2, "literal 0 is already defined"),
        ("aag 1 1 0 1 0\n3\n2\n", 2, "literal 3 is odd"),
        ("aag 3 1 0 1 2\n2\n6\n4 6 2\n6 5 2\n", 4, "loop: '4' reads '6', which reads '4'"),
        ("aag 2 1 1 1 0\n2\n4 2 2\n4\n", 3, "reset"),
        ("aag 2 1 0 1 0\n2\n2\n4 2 2\n", 4, "leave this line over"),
        ("aag 1 1 0 1 0\n2\n2\ni1 a\n", 4, "there is no i1"),
        ("aag 1 1 0 1 0\n2\n2\ni0 a\ni0 b\n", 5, "named twice"),
        ("aag 2 2 0 1 0\n2\n4\n2\ni0 a\ni1 a\n", None, "'a' is used twice"),
        ("aag 1 1 0 0 0\n2\n", None, "no outputs"),
        (b"aag 1 1 0 1 0\n2\n2\ni0 \xe9\n", 4, "UTF-8"),
        (b"aig 2 1 0 1 1\n4\n\x00\x00", None, "two earlier literals"),
        (b"aig 2 1 0 1 1\n4\n\x02\x03", None, "two earlier literals"),
        (b"aig 2 1 0 1 1\n4\n\x81\x80\x80\x80\x80\x00\x00", None, "two earlier literals"),
        (b"aig 2 1 0 1 1\r\n4\r\n\x02\x00", 1, "line ends"),
        (b"aig 1 1 0 1 0\n2\no0 carr", 3, "cut short inside this symbol"),
    ],
)
def test_refusals(data, line, cause):
    assert_refused("aag", data, line, cause)
