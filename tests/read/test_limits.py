"""Files past a limit are refused before memory is spent on them."""

import gzip
import re
import tracemalloc
from pathlib import Path

import pytest
from reading import read, refusal

from tcircuit.errors import InputError
from tcircuit.read import limits, read_source

DOUBLING = "".join(
    f".model m{k}\n.inputs a\n.outputs y\n.subckt m{k + 1} a=a y=t\n.subckt m{k + 1} a=t y=y\n.end\n" for k in range(80)
)
NETWORK = '{"format": "tcircuit-network", "version": 1, "inputs": %s}'
SMALL_BUT_GREEDY = {
    "inputs": ("aig", "aig 4000000000 4000000000 0 1 0\n2\n", "more inputs than the limit"),
    "gates": ("aig", "aig 4000000001 1 0 1 4000000000\n2\n", "more gates than the limit"),
    "gates not there": ("aig", "aig 4000001 1 0 1 4000000\n2\n\x02\x00", "cut short"),
    "lines not there": ("aag", "aag 4000001 1 0 2000000 4000000\n2\n2\n", "cut short"),
    "digits of a count": ("aag", f"aag {'9' * 5000} 1 0 1 0\n", "more digits"),
    "columns": ("pla", ".i 4000000000\n.o 1\n", "more columns than the limit"),
    "subcircuits": ("blif", DOUBLING + ".model m80\n.names a y\n0 1\n.end\n", "with subcircuits expanded"),
    "digits of a weight": ("th", f"\n.input a\n.output y\n.threshold a y\n{'9' * 5000} 1\n", "more digits"),
    "digits in JSON": ("json", NETWORK % ("9" * 5000), "more digits"),
    "nesting": ("json", NETWORK % ("[" * 100_000), "nested too deeply"),
}


@pytest.mark.parametrize("name", SMALL_BUT_GREEDY)
def test_no_memory_is_sized_by_a_claim(name):
    format, text, cause = SMALL_BUT_GREEDY[name]
    refusal(format, b"")  # loads the reader
    tracemalloc.start()
    try:
        assert cause in refusal(format, text).cause
        assert tracemalloc.get_traced_memory()[1] < 2 << 20
    finally:
        tracemalloc.stop()


BLIF = ".model four\n.inputs a b\n.outputs y\n.names a b y\n10 1\n01 1\n.end\n"


@pytest.mark.parametrize(
    ("limit", "value", "format", "text"),
    [
        ("LINES", 7, "blif", BLIF),
        ("LINE_LENGTH", 4, "truth", "1000"),
        ("GATES", 3, "blif", BLIF),
        ("WIRES", 9, "blif", BLIF),
        ("PORTS", 2, "blif", BLIF),
        ("NAME_LENGTH", 4, "blif", BLIF),
        ("MODELS", 2, "blif", BLIF + ".model other\n"),
        ("GATES", 2, "pla", ".i 1\n.o 1\n1 1\n0 1\n"),
        ("GATES", 3, "truth", "0110"),
        ("TRUTH_INPUTS", 2, "truth", "1000"),
        ("TRUTH_VALUES", 8, "truth", "1000\n0110"),
    ],
)
def test_a_file_at_a_limit_is_read_and_one_past_it_is_not(limit, value, format, text, monkeypatch):
    monkeypatch.setattr(limits, limit, value)
    assert read(format, text).outputs
    monkeypatch.setattr(limits, limit, value - 1)
    assert "than the limit of" in refusal(format, text).cause


def test_the_size_of_a_file_counts_after_decompression(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 1 << 20)
    (tmp_path / "f.blif.gz").write_bytes(gzip.compress(b"\n" * (2 << 20)))
    with pytest.raises(InputError, match="larger than the limit of 1 MiB"):
        read_source(tmp_path / "f.blif.gz")


def test_the_manual_states_every_limit():
    page = (Path(__file__).parents[2] / "docs/formats.md").read_text("utf-8").partition("## Limits")[2]
    stated = {int(number.replace(",", "")) for number in re.findall(r"\d[\d,]*\d", page)}
    values = {name: value for name, value in vars(limits).items() if name.isupper()}
    assert not [name for name, value in values.items() if not {value, value / (1 << 20)} & stated]
