import pytest

import tcircuit
from tcircuit import plots


def drawn(source):
    return plots.explanation_figure(tcircuit.explain(source)).axes


def legend(axes):
    return [text.get_text() for text in axes.get_legend().texts]


def filled(axes):
    """The labels of the filled points."""
    dots = [tuple(line.get_xydata()[0]) for line in axes.lines if line.get_markerfacecolor() == "black"]
    return {text.get_text() for text in axes.texts if getattr(text, "xy", None) in dots}


def test_a_typed_line_is_where_its_numbers_put_it():
    (axes,) = drawn("[0.3p + 0.5q - 0.7 >= 0]")
    assert legend(axes) == ["y = p and q\nfires where 0.3·p + 0.5·q − 0.7 ≥ 0", "y = 1", "y = 0"]
    (ends,) = (line.get_xydata() for line in axes.lines if line.get_linewidth() == 2)
    assert ends @ (0.3, 0.5) == pytest.approx([0.7, 0.7])


@pytest.mark.parametrize(
    ("source", "true", "cuts"),
    [
        ("maj(a, b, c)", {"011", "101", "110", "111"}, 6),
        ("a and not b and c", {"101"}, 3),
        ("[a+b+c >= 3]", {"111"}, 0),
    ],
)
def test_a_plane_cuts_the_edges_between_true_and_false(source, true, cuts):
    (axes,) = drawn(source)
    assert filled(axes) == true
    assert sum(line.get_marker() == "D" for line in axes.lines) == cuts
    assert len(axes.patches) == 1


def test_a_cube_for_each_hidden_unit_and_for_their_space():
    *given, hidden = drawn("a xor b xor c")
    assert [axes.get_title() for axes in given] == ["Input space"] * 3
    assert hidden.get_title() == "Hidden space"
    assert set(" ".join(filled(hidden)).split()) == {"001", "010", "100", "111"}


def test_what_is_open_or_left_out_is_said():
    assert legend(drawn("f(a, b, c) = m(1, 3) + d(7)")[0])[-1] == "f is left open"
    *_, last = drawn("; ".join(f"y{k} = [a + b > {k}]" for k in range(8)))
    assert "Units not drawn: 2." in " ".join(last.get_legend().get_title().get_text().split())
