import json
from pathlib import Path

import pytest
from reading import assert_refused, columns, read, refusal

import tcircuit
from tcircuit.read import read_source

# Every release must load these files as they are. Never change one; add another beside them.
VERSION_1, VERSION_2 = (Path(__file__).parent / f"samples/version{k}.json" for k in (1, 2))
TEXT = VERSION_1.read_text("utf-8")


def test_version_1_loads():
    network = read_source(VERSION_1)
    assert network.inputs == ("a", "b", "unused", "é[0]")
    assert network.units[1] == ("y", {"a": 1, "b": 1, "h1": -2}, 1)
    assert columns(network) == {
        "y": "0000111111110000",
        "again": "0000111111110000",
        "b": "0000111100001111",
        "one": "1111111111111111",
        "big": "0000000010101010",
    }


def test_a_saved_network_loads_as_it_was(tmp_path):
    network = read_source(VERSION_1)
    network.save(tmp_path / "again.json")
    assert read_source(tmp_path / "again.json") == network


def test_version_2_loads_and_is_saved_as_it_was(tmp_path):
    network = read_source(VERSION_2)
    assert (network.registers, network.timing, network.clock) == ((("q", "flip", 1),), (3, 1), ("clk", "falling"))
    assert network.simulate([[1], [0], [1], [1]]).tolist() == [[0], [0], [1], [0]]
    network.save(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_text("utf-8") == VERSION_2.read_text("utf-8")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"initial": 1', '"initial": 2', "register 'q' must start at 0 or 1, not 2"),
        (', "initial": 1', "", "register 'q' has no \"initial\""),
        ('"next": "flip"', '"next": "flop"', "register 'q' comes from 'flop', which is no input, register or unit"),
        ('"name": "q"', '"name": "t"', "used twice among the inputs, registers and units"),
        ('"period": 3', '"period": 0', "the period must be from 1"),
        ('"latency": 1', '"latency": 1000000000000', "the period must be from 1"),
        ('"falling"', '"high"', 'must be "rising" or "falling"'),
        ('"clock": {"name": "clk"', '"clock": {"name": "t"', "used twice among the inputs and the clock"),
        ('"version": 2', '"version": 1', "reads 'q', which is neither an input nor a unit"),
    ],
)
def test_refusals_of_state(old, new, cause):
    assert_refused("json", VERSION_2.read_text("utf-8").replace(old, new), None, cause)


def test_unknown_keys_and_another_layout_change_nothing():
    document = json.loads(TEXT) | {"author": None, "scale": 0.5, "timing": "3 s", "registers": 4, "clock": 1}
    document["units"][0]["colour"] = ["red"]
    assert read("json", json.dumps(document, indent="\t")) == read_source(VERSION_1)


def test_whole_numbers_may_have_a_point():
    assert read("json", TEXT.replace("617,", "617.0,").replace(": 2}", ": 2.00}")) == read_source(VERSION_1)


def test_a_newer_version_is_refused_as_such_whatever_it_holds():
    assert_refused("json", '{"format": "tcircuit-network", "version": 3, "layers": []}', None, "from a newer tcircuit")


def test_every_cut_is_refused_as_such():
    for size in range(len(TEXT.rstrip())):
        assert "JSON" in refusal("json", TEXT[:size]).cause
    assert "cut short" in refusal("json", TEXT[:200]).cause


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("tcircuit-network", "other", "not a saved network"),
        ('"version": 1', '"version": 0', "no version 0"),
        ('"version": 1', '"version": "1"', '"version" of the file must be an integer, not "1"'),
        ('"h1": -2', '"h1": -1.5', "the weight of 'h1' in unit 'y' must be an integer, not -1.5"),
        ('"h1": -2', '"h1": -2.00000000000000000001', "must be an integer"),
        ('"é[0]"]', '"e\u0301[0]"]', "accents stored apart"),
        ('"h1": -2', '"h1": true', "must be an integer, not true"),
        ('"h1": -2', '"h1": NaN', "must be an integer, not NaN"),
        ('"h1": -2', '"h1": 1e400', "must be an integer"),
        ('"h1": -2', '"a": -2', "the key 'a' is given twice"),
        ('"h1": -2', '"big": -2', "does not come before it"),
        ('"h1": -2', '"h2": -2', "neither an input nor a unit"),
        ('"threshold": 0', '"bias": 0', "unit 'one' has no \"threshold\""),
        ('"weights": {}', '"weights": []', "must be an object, not a list"),
        ('"unused"', "7", "input 3 must be a string, not 7"),
        ('"unused"', '"a"', "used twice"),
        ('"unused"', '"\\ud800"', "cannot be a name"),
        ('{"name": "b", "source": "b"}', '"b"', 'output 3 must be an object, not "b"'),
        ('"source": "b"', '"source": "c"', "neither an input nor a unit"),
    ],
)
def test_refusals(old, new, cause):
    assert_refused("json", TEXT.replace(old, new), None, cause)


def test_a_fault_of_syntax_has_its_line_and_column():
    error = refusal("json", TEXT.replace('"unused",', '"unused"'))
    assert (error.line, error.column) == (2, 32)


def test_a_saved_network_records_what_made_it_and_no_path(program, cli, tmp_path):
    program("yosys")
    (tmp_path / "m.v").write_text("module m #(parameter N = 1) (input [N:0] a, output y); assign y = &a; endmodule")
    reading = "--param", "N=2", "--define", f"FOLDER={tmp_path}", "--include", tmp_path
    for name in ("first.json", "second.json"):
        cli("compile", tmp_path / "m.v", *reading, "--tolerance", "2.5", "-o", name)
    cli("export", "first.json", "-o", "third.json")
    (text,) = {(tmp_path / name).read_text() for name in ("first.json", "second.json", "third.json")}
    assert tmp_path.name not in text
    compiler = json.loads(text)["compiler"]
    assert compiler["version"] == tcircuit.__version__
    wanted = {"shape": "auto", "max_weight": 255, "tolerance": 2.5, "param": ["N=2"], "define": ["FOLDER=..."]}
    assert compiler["options"].items() >= wanted.items()
