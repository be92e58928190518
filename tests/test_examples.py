"""Everything in examples/ runs, and shows what it says that it shows."""

import re
import runpy
import shlex
import sys
from pathlib import Path

import pytest

import tcircuit

ROOT = Path(__file__).parent.parent


@pytest.fixture
def script(capsys, monkeypatch):
    """Runs an example, and gives the cells of the table that it prints."""

    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")
        return [line.split(maxsplit=3) for line in capsys.readouterr().out.splitlines()[1:]]

    return run


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*.expr")), ids=lambda path: path.name)
def test_the_commands_in_each_file_succeed(cli, monkeypatch, path):
    monkeypatch.chdir(ROOT)
    commands = re.findall(r"^# +tcircuit (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
    assert {cli(*shlex.split(command)).status for command in commands} == {0}


def test_each_gate_is_one_unit():
    size = tcircuit.compile(ROOT / "examples/gates.expr").size
    assert (size.units, size.depth) == (5, 1)


def test_parity(script):
    table = [list(map(int, row)) for row in script("parity.py")]
    assert [row[0] for row in table] == list(range(2, 9))
    assert all(deep == count.bit_length() < flat <= count + 1 for count, flat, deep, _ in table)
