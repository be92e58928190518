"""What the tests of the file readers share."""

import pytest

from tcircuit.errors import InputError
from tcircuit.model.convert import as_circuit
from tcircuit.read import ReadOptions, read_file
from tcircuit.read.file import File
from tcircuit.read.table.stimulus import read_rows_file


def read(format, content, **options):
    data = content.encode() if isinstance(content, str) else content
    return read_file(File(f"test.{format}", data), format, ReadOptions(**options))


def read_rows(text, inputs):
    return read_rows_file(File("test.csv", text.encode()), inputs).rows


def columns(source):
    """Each output's column as a textbook prints it, with - for a don't-care."""
    circuit = as_circuit(source)
    rows = range(1 << len(circuit.inputs))
    return {
        name: "".join("1" if on >> row & 1 else "0" if off >> row & 1 else "-" for row in rows)
        for name, (on, off) in zip(circuit.outputs, circuit.tables(), strict=True)
    }


def refusal(format, content, **options):
    with pytest.raises(InputError) as caught:
        read(format, content, **options)
    assert caught.value.file == f"test.{format}"
    return caught.value


def assert_refused(format, content, line, cause, **options):
    error = refusal(format, content, **options)
    assert cause in error.cause
    assert error.line == line
