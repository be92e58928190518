import random

import numpy as np
import pytest
from machines import circuit_obeys, machine_of, random_rows
from reading import assert_refused, read

from tcircuit.model.state.stepping import Stepper
from tcircuit.read import limits

HEAD = ".i 1\n.o 1\n"
ROWS = "0 a a 0\n1 a b 1\n- b a -\n"


def run(circuit, steps):
    """The first output on each step, with - where it is open."""
    rows = np.array(steps, np.int8).reshape(len(steps), len(circuit.inputs))
    values = Stepper(circuit).run(rows, [circuit.drivers[0], circuit.dont_cares[0]])
    return "".join("-" if is_open else str(value) for value, is_open in values.tolist())


@pytest.mark.parametrize("seed", range(20))
def test_the_circuit_does_what_the_rows_say(seed):
    rows = random_rows(random.Random(seed), seed % 4, 2 + seed % 5, 2, gaps=0.15)
    assert circuit_obeys(rows, machine_of(rows))


@pytest.mark.parametrize("leaving", ["", "1 a * -\n", "1 a ANY -\n", "1 a - -\n"])
def test_a_run_that_has_left_the_table_stays_open(leaving):
    assert run(read("kiss2", f"{HEAD}0 a a 1\n{leaving}"), [0, 0, 1, 0, 0]) == "11---"


def test_overlapping_rows_add_up():
    assert run(read("kiss2", f"{HEAD}- a * 1\n1 a b -\n- b a 0\n"), [1, 0, 0, 0]) == "101-"


def test_a_row_for_any_state_is_a_row_for_each():
    circuit = read("kiss", f"{HEAD}1 * b 0\n0 a b 1\n0 b a 0\n")
    assert circuit.machine.states == ("a", "b")
    assert circuit.machine.present.tolist() == [0, 1, 0, 1]
    assert "starts in 'a'" in circuit.notes[0]


def test_names_comments_and_the_initial_state():
    text = f".model m\n.start_kiss\n{HEAD}.ilb go # c\n.ob state\n.p 3\n.s 2\n.r b\n\n{ROWS}.end_kiss\n.end\n"
    circuit = read("kiss2", text)
    assert (circuit.inputs, circuit.outputs, circuit.notes) == (("go",), ("state",), ())
    assert circuit.registers[0].name == "state_[0]"
    assert run(circuit, [1, 1]) == "-1"


def test_no_inputs():
    assert run(read("kiss2", ".i 0\n.o 1\na b 0\nb c 0\nc a 1\n"), [[]] * 6) == "001001"


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (f".p 2\n{ROWS}", ".p promises 2 rows, but the file has 3"),
        (f".s 5\n{ROWS}.e", ".s promises 5 states, but the file has 2"),
        (f"{ROWS}.e\n.code a 0", "line 7: .code is not used"),
    ],
)
def test_doubts_are_noted(text, note):
    assert read("kiss2", HEAD + text).notes[0].startswith(note)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (HEAD + ROWS + "- a a -\n", 6, "in state 'a' on '1', the next state is both"),
        (HEAD + ROWS + "0 * * 1\n", 6, "'y0' is both 0 and 1; the other row is on line 3"),
        (HEAD + ".p 4\n" + ROWS, 3, "seems cut short"),
        (HEAD + ".s 3\n" + ROWS, 3, "seems cut short"),
        (HEAD + "0 a a", 3, "a row is `inputs state next outputs`"),
        (HEAD + "01 a a 0", 3, "this row has 2 inputs, but .i is 1"),
        (HEAD + "0 a a x", 3, "'x' cannot be among a row's outputs"),
        (HEAD + ".r c\n" + ROWS, 3, "'c' is none"),
        (HEAD + ".ilb p q\n" + ROWS, 3, "2 names, but .i is 1"),
        (HEAD + ".ilb p\n.ob p\n" + ROWS, None, "'p' is used twice"),
        (HEAD + ".i 1\n", 3, "given twice"),
        (HEAD + ".names a\n", 3, "unknown directive"),
        (HEAD + ".e\n" + ROWS, 4, "after the table's end"),
        (HEAD + "0 * * 1\n", None, "no row names a state"),
        (HEAD, None, "no rows"),
        (ROWS, 1, "expected .i and .o"),
        (".i 1\n.o 0\n", 2, "at least 1"),
        (".i 999999999\n", 1, "more columns than the limit"),
    ],
)
def test_refusals(text, line, cause):
    assert_refused("kiss2", text, line, cause)


def test_rows_for_any_state_count_towards_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "MACHINE_ROWS", 4)
    assert_refused("kiss2", HEAD + ROWS + "- * * -\n", None, "limit of 4")
