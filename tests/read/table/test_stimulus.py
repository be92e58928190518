"""`run --rows` with a column of numbers for a bus."""

from pathlib import Path

import pytest
from openpyxl import Workbook

from tcircuit.model.buses import Port
from tcircuit.model.network import Network


def wires(*ports):
    """Saves a network whose output `ya` is its input `a`, and so on."""
    bits = [bit for port in ports for bit in port.bits]
    outputs = [port._replace(name=f"y{port.name}", direction="output") for port in ports]
    Network(bits, [], [(f"y{bit}", bit) for bit in bits], ports=[*ports, *outputs]).save("n.json")


@pytest.fixture
def run(cli):
    wires(Port("a", "input", (7, 0)), Port("b", "input", (0, 3), True), Port("en", "input"))

    def on(text, *options):
        Path("rows.csv").write_text(text, "utf-8")
        return cli("run", "n.json", "--rows", "rows.csv", *options)

    return on


@pytest.mark.parametrize(
    "text",
    [
        "a,b,en\n200,-3,1\n10,7,0\n",
        "note\ten\tb\ta\nfirst\tT\t0b1101\t0xC8\n\tF\t4'sd7\t8'b0000_1010\n",
        "\ufeffTest vectors;;\r\n\r\na;b;en\r\n200,0;−3;TRUE\r\n10,00;+7;FALSE\r\n;;\r\n",
        ",a,b,en\n0,200.0,-3.0,1.0\n1,10.0,7.0,0.0\n",
        "# a b en\n200  -4'd3 1\n 10   7 0\n",
        "| a | b | en |\n|---|---|---|\n| 'hc8 | 13 | 1 |\n| 10 | 7 | 0 |\n",
        "a,b[0],b[1],b[2],b[3],en\n200,1,1,0,1,1\n10,0,1,1,1,0\n",
        "a[7:0],b,en\n11001000,-3,1\n00001010,7,0\n",
    ],
)
def test_numbers_as_people_save_them(run, text):
    status, out, err = run(text)
    assert (status, err) == (0, "")
    assert [line.split(",")[-3:] for line in out.splitlines()] == [
        ["ya", "yb", "yen"],
        ["200", "-3", "1"],
        ["10", "7", "0"],
    ]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("5,0,0\n011,0,0", "line 3: 'a' takes a number of 8 bits, such as 1, 0b1 or 0x1, not '011'; for binary"),
        ("11001000,2,0", "name the column a[7:0] and give every bit"),
        ("5,1101,0", "not '1101'; for binary, put 0b before each number\n"),  # `b[3:0]` would reverse it
        ("1,1,0\n10,0,0\n11,x,0", "line 3: '10' in column 'a' may be decimal or binary"),
        ("10.0,1.0,0", "may be decimal or binary"),
        ("1.23E+02,0,0", "may have been rounded"),
        ("256,0,0", "not '256'"),
        ("c8,0,0", "not 'c8'"),
        ("1.000,2,0", "not '1.000'"),
        ("2.5,0,0", "not '2.5'"),
        ("5,,0", "not ''"),
        ("5,2,2", "'2' in column 'en'"),
        ("-,-,-", "row of dashes"),
    ],
)
def test_doubtful_cells_are_refused(run, rows, cause):
    status, _, err = run(f"a,b,en\n{rows}\n")
    assert status == 2
    assert cause in err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,c,en\n5,2,1\n", "no column is named 'b'"),
        ("a,b[0],en\n5,1,1\n", "no column is named 'b[1]'"),
        ("a,b,en,a\n5,2,1,6\n", "two different columns are named 'a'"),
        ("a,b,en,a[0]\n5,2,1,0\n", "'a[0]' has a column, and so has its bus"),
        ("5,2,1\n", "no column is named 'a'"),
        ("1,0,1\n", "no header"),
    ],
)
def test_doubtful_headers_are_refused(run, text, cause):
    assert cause in run(text).err


def test_other_columns_show_that_the_table_is_decimal(run):
    _, out, err = run("a,b,en\n100,5,1\n")
    assert out.endswith("\n100,5,1,100,5,1\n")
    assert "'100' in column 'a' is read as decimal" in err


@pytest.mark.parametrize("rows", ["200,-3,1", "0xa,1,1", "8'd10,1,0", "0,x,0", ""])
def test_the_output_reads_back(run, rows):
    status, out, _ = run(f"a,b,en\n{rows}\n")
    assert (status, out.count("\n")) == (0, 1 + bool(rows) * (16 if "x," in rows else 1))
    assert run(out).out == out
    assert run(run(out, "--full").out, "--json").json == run(out, "--json").json


def test_bits_win_over_the_names_of_buses(cli):
    wires(Port("a", "input", (1, 0)))
    for text in "a,a[0],a[1]\n3,1,0\n", "a\na[0],a[1]\n1,0\n", "# a\n10\n":
        Path("rows.csv").write_text(text)
        assert cli("run", "n.json", "--rows", "rows.csv").out == "a[0],a[1],ya[0],ya[1]\n1,0,1,0\n"


def test_wide_numbers_are_exact(cli):
    wires(Port("a", "input", (14_999, 0)))
    Path("rows.csv").write_text(f"a\n{'7' * 4400}\n{2**64 + 1:#x}\n")
    out = cli("run", "n.json", "--rows", "rows.csv").out
    assert out == f"a,ya\n{'7' * 4400},{'7' * 4400}\n{2**64 + 1},{2**64 + 1}\n"


@pytest.mark.parametrize(
    ("cell", "number"),
    [(200, 200), (5.0, 5), (str(2**64 - 1), 2**64 - 1), (2**53 + 1, None), (2**63, None), (1234567890123450, None)],
)
def test_a_workbook_gives_the_number_or_is_refused(cli, cell, number):
    wires(Port("a", "input", (63, 0)))
    book = Workbook()
    book.active["B2"], book.active["B3"] = "a", cell
    book.save("rows.xlsx")
    _, out, err = cli("run", "n.json", "--rows", "rows.xlsx")
    assert out == f"a,ya\n{number},{number}\n" if number else "may have been rounded" in err


def test_steps(cli):
    registers = [("p", "d[0]", 0), ("q", "d[1]", 0)]
    Network(["d[0]", "d[1]"], [], [("y[0]", "p"), ("y[1]", "q")], registers=registers).save("n.json")
    Path("rows.csv").write_text("d\n2\n3\n")
    assert cli("run", "n.json", "--rows", "rows.csv").out == "d,y\n2,0\n3,2\n"
