"""Real-valued data, as people save them and as Python holds them."""

from fractions import Fraction as F
from pathlib import Path

import numpy as np
import pytest
from openpyxl import Workbook

import tcircuit
from tcircuit.errors import InputError
from tcircuit.read import limits

CLEAN = "u,v,kind\n2,0.5,b\n-1,1.25,a\n30,-0.001,b\n"
POINTS, LABELS = [[2, F(1, 2)], [-1, F(5, 4)], [30, F(-1, 1000)]], [True, False, True]
OR = "a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,1\n"


@pytest.fixture
def read(cli):
    def dataset(source, **options):
        if isinstance(source, str):
            Path("data.csv").write_text(source, "utf-8")
        return tcircuit.explain("data.csv" if isinstance(source, str) else source, **options).source

    return dataset


def contents(data):
    return [data.point(k) for k in range(len(data))], data.labels[:, 0].tolist()


@pytest.mark.parametrize(
    "source",
    [
        CLEAN,
        "kind,u,v\nb,2,0.5\na,-1,1.25\nb,30,-0.001\n",
        CLEAN.partition("\n")[2],
        CLEAN.replace("u,v", "0,1"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").replace(".", ","),
        "# " + CLEAN.replace(",", "  "),
        'Exercise 3, part 2\n\nu,v,kind\n2,"0,5",B\n-1,"1,25",a\n\n30,"-0,001",b\n',
        ",u,v,kind\n0,2e0,1/2,yes\n1,−1,125E-2,no\n2,+3e+01,-1e-003,Yes\n",
        "| u | v | y |\n|---|---|---|\n| 2 | .5 | + |\n| -1 | 1.25 | - |\n| 30 | -.001 | + |\n",
        [[2, 0.5, 2], [-1, F(5, 4), 1], [30, -0.001, 2]],
        np.array([[2, 0.5, 1], [-1, 1.25, -1], [30, -0.001, 1]], np.float32),
    ],
    ids=lambda source: str(source)[:20],
)
def test_forms(read, source):
    assert contents(read(source)) == (POINTS, LABELS)


def test_a_comment_of_few_words_is_no_header(read):
    assert read("# two classes\n2 0.5 b\n3 1 a\n").inputs == ("x0", "x1")


def test_a_workbook(read):
    book = Workbook()
    for row in [["Flowers"], ["u", "v", "kind"], [2, 0.5, "b"], [-1, 1.25, "a"], [30, -0.001, "b"]]:
        book.active.append(row)
    book.create_sheet("notes").append(["from the second lecture"])
    book.save("data.xlsx")
    assert contents(read(Path("data.xlsx"))) == (POINTS, LABELS)


def test_columns_are_chosen_by_name_or_by_a_divider(read):
    data = read("id,kind,v,u\nA,b,0.5,2\nB,a,1.25,-1\nC,b,-0.001,30\n", inputs="u,v", outputs="kind")
    assert contents(data) == (POINTS, LABELS)
    assert read("u,|,s,t\n2.5,|,0,1\n3,|,1,1\n").outputs == ("s", "t")


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (CLEAN + "1,2,c\n", 5, "one of two numbers, or of two names"),
        (CLEAN + "1,,a\n", 5, "column 'v' has no value"),
        (CLEAN + "1,2,\n", 5, "has no value"),
        (CLEAN + "1,2O,a\n", 5, "'2O' in column 'v' is not a number"),
        (CLEAN + "1,2,5,a\n", 5, "decimal commas"),
        (CLEAN + '1,"2,5",a\n', 5, "different decimal marks"),
        ("u;y\n1.250;0\n17;1\n", 2, "thousands"),
        ("u,y\n1.5,1\n2.5,x\n", 3, "one of two numbers"),
        (OR.replace("1,1,1", "1,11,1"), 5, "would be a truth table but for '11'"),
        (OR.replace("0,0,0", "0,0,2"), 2, "would be a truth table but for '2'"),
        (OR.replace("0,0,0", "0,0,O"), 2, "'O' in column 'y'"),
        (OR.replace("1,0,1", "1,-1,1"), 4, "would be a truth table but for '-1'"),
        ("n,a,b,y\n1,0,0,0\n2,0,1,1\n3,1,1,0\n4,1,0,1\n", None, "but for 'n', which numbers the rows"),
        ("#,a,b,y\n0,0,0,0\n1,0,1,1\n3,1,1,0\n2,1,0,1\n", None, "but for '#', which numbers the rows"),
        (CLEAN.replace("2,0.5", "2%,5%") + "4,4,b\n", 2, "'2%' in column 'u' is not a number"),
        (OR + "1,1,0\n", 6, "contradict"),
        ("00 0\n01 1\n10 1\n11 1\n11 0\n", 5, "contradict"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_refusals(read, text, line, cause):
    with pytest.raises(InputError, match=cause) as caught:
        read(text)
    assert caught.value.line == line


def test_a_table_that_is_nearly_of_bits_gets_a_note(read):
    assert "but for '2.0' in column 'b' on line 5" in read(OR.replace("1,1,1", "1,2.0,1")).notes[0]


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("2,3,1\n0,0,-1\n1,0,-1\n", [[2, 3], [0, 0], [1, 0]]),
        ("u,v,y\n0.5,2,2\n3,1.5,2\n1,1,1\n", [[0.5, 2], [3, 1.5], [1, 1]]),
    ],
)
def test_an_example_above_rows_of_bits_is_no_header(read, text, points):
    assert contents(read(text))[0] == points


def test_row_numbers_get_a_note_unless_they_are_named_as_a_feature(read):
    text = "ID,u,y\n104,0.5,0\n101,3,1\n107,2,1\n"
    assert "'ID' numbers the rows" in read(text).notes[0]
    assert not read(text, inputs="ID,u").notes
    assert read("n,a,y\n1,0,0\n2,0,1\n3,1,0\n4,1,1\n", inputs="n,a").inputs == ("n", "a")


def test_the_limit(read, monkeypatch):
    monkeypatch.setattr(limits, "DATA_CELLS", 8)
    for source in (CLEAN, np.full((3, 3), 0.5)):
        with pytest.raises(InputError, match="limit of 8"):
            read(source)


def test_what_the_commands_say(cli):
    Path("data.csv").write_text(CLEAN)
    for arguments, cure in [(["compile"], "`learn --single` and `explain`"), (["learn"], "add --single")]:
        assert cure in cli(*arguments, "data.csv").err
    assert "--json gives" in cli("learn", "data.csv", "--single", "-o", "unit.json").err
    report = cli("learn", "data.csv", "--single", "--trace")
    assert (report.status, "Proved" in report.out) == (0, False)
    assert "'b' is true and 'a' is false" in report.out
    assert "Checked exactly on the 3 listed examples" in report.out
