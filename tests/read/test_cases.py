"""Small inputs of the kinds that other tools get wrong, and their right answers."""

import json
from pathlib import Path

import pytest
from reading import columns

from tcircuit.errors import InputError
from tcircuit.read import read_source

FOLDER = Path(__file__).parents[1] / "cases"
CASES = json.loads((FOLDER / "cases.json").read_text("utf-8"))["cases"]


def test_every_file_has_an_answer():
    assert {case["file"] for case in CASES} == {path.name for path in FOLDER.iterdir()} - {"cases.json"}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_a_case_gives_its_listed_answer(case, program, cli):
    path = FOLDER / case["file"]
    if path.suffix == ".v":
        program("yosys")
    result = cli("compile", path, "-o", "network.json")
    if "refuse" in case:
        with pytest.raises(InputError) as caught:
            read_source(path)
        assert (caught.value.file, bool(caught.value.line)) == (str(path), True)
        assert (result.status, result.out) == (2, "")
        return
    source = read_source(path)
    assert list(source.inputs) == case["inputs"]
    assert list(columns(source).items()) == list(case["outputs"].items())
    assert result.status == 0
    compiled = columns(read_source("network.json"))
    for name, column in case["outputs"].items():
        assert all(wanted in (found, "-") for wanted, found in zip(column, compiled[name], strict=True))
