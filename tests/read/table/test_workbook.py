"""Truth tables in .xlsx workbooks."""

import io
import zipfile

import pytest
from openpyxl import Workbook
from reading import assert_refused, columns, read

from tcircuit.read import limits
from tcircuit.read.file import File
from tcircuit.read.table.stimulus import read_rows_file

IMPLIES = [["a", "b", "y"], [0, 0, 1], [0, 1, True], [1.0, "0", False], [1, 1, "T"]]


def workbook(hidden=(), **sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def edited(data, old, new):
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(result := io.BytesIO(), "w") as target:
        parts = {name: source.read(name) for name in source.namelist()}
        assert any(old in part for part in parts.values())
        for name, part in parts.items():
            target.writestr(name, part.replace(old, new))
    return result.getvalue()


def test_a_table_below_a_title_and_away_from_the_corner():
    data = workbook(one=[["Implication,\nweek 2"], [], *([None, *row] for row in IMPLIES)])
    assert columns(read("xlsx", data)) == {"y": "1101"}
    assert read_rows_file(File("rows.XLSX", data), ["b", "a"]).rows.tolist() == [[0, 0], [1, 0], [0, 1], [1, 1]]


def test_a_wrong_declared_size_loses_no_row():
    assert columns(read("xlsx", edited(workbook(one=IMPLIES), b'ref="A1:C5"', b'ref="A1:C2"'))) == {"y": "1101"}


def test_formulas_count_by_their_stored_values():
    data = workbook(one=[*IMPLIES[:4], [1, 1, "=A5*B5"]])
    assert_refused("xlsx", data, None, "the formula in cell C5 of sheet 'one' has no stored value")
    assert columns(read("xlsx", edited(data, b"<v />", b"<v>1</v>"))) == {"y": "1101"}
    placeholder = edited(data, b"<v />", b"<v>0</v>")
    assert_refused("xlsx", placeholder, None, "never calculated")
    assert columns(read("xlsx", edited(placeholder, b'fullCalcOnLoad="1"', b""))) == {"y": "1100"}


def test_several_sheets():
    other = [["p", "q"], [0, 1], [1, 0]]
    circuit = read("xlsx", workbook(notes=[["Read me"]], logic=IMPLIES, empty=[]))
    assert (columns(circuit), circuit.reading) == ({"y": "1101"}, ("Inputs: a, b. Output: y. Sheet: logic.",))
    both = workbook(one=IMPLIES, two=other)
    assert_refused("xlsx", both, None, "several sheets hold a table: 'one', 'two'")
    assert columns(read("xlsx", both, inputs=("p",), outputs=("q",))) == {"q": "10"}
    assert columns(read("xlsx", workbook(hidden=["two"], one=IMPLIES, two=other))) == {"y": "1101"}


def test_faults_and_limits(monkeypatch):
    assert_refused("xlsx", workbook(one=[[], *IMPLIES, [1, 1, "#DIV/0!"]]), 7, "'#DIV/0!' in column 'y'")
    assert_refused("xlsx", workbook(one=IMPLIES)[:-40], None, "damaged")
    assert_refused("xlsx", edited(workbook(one=IMPLIES), b"</sheetData>", b""), None, "damaged")
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 1 << 20)
    large = edited(workbook(one=IMPLIES), b"<sheetData>", b"<sheetData>" + b" " * (1 << 20))
    assert_refused("xlsx", large, None, "limit of 1 MiB")


@pytest.mark.parametrize("limit", ["WORKBOOK_CELLS", "TABLE_ROWS"])
def test_limits_on_a_sheet(monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 4)
    assert_refused("xlsx", workbook(one=IMPLIES), None, "limit of 4")
