from pathlib import Path

import numpy as np
import pytest
from networks import XOR, build

import tcircuit
from tcircuit import plots


def points(axes):
    """By corner, whether it is filled."""
    dots = [line for line in axes.lines if line.get_marker() == "o"]
    return {tuple(dot.get_xydata()[0]): dot.get_markerfacecolor() == "black" for dot in dots}


def boundaries(axes):
    return [line.get_xydata() for line in axes.lines if line.get_linewidth() == 2]


def test_xor_in_input_space_and_in_hidden_space():
    given, hidden = plots.explanation_figure(tcircuit.explain("a xor b")).axes
    assert points(given) == {(0, 0): False, (0, 1): True, (1, 0): True, (1, 1): False}
    assert [ends @ (1, 1) for ends in boundaries(given)] == [pytest.approx([1.5, 1.5]), pytest.approx([0.5, 0.5])]
    assert points(hidden) == {(0, 0): False, (0, 1): True, (1, 1): False}
    assert boundaries(hidden)[0] @ (-1, 1) == pytest.approx([0.5, 0.5])
    assert "01\n10" in [text.get_text() for text in hidden.texts]


def test_a_bipolar_plane_names_its_lines_in_bipolar_signals():
    (axes,) = plots.explanation_figure(tcircuit.explain("a and b", bipolar=True)).axes
    assert [text.get_text() for text in axes.get_legend().texts] == [
        "y = a and b\nfires where a + b − 1 > 0",
        "y = +1",
        "y = −1",
    ]
    assert (2 * boundaries(axes)[0] - 1) @ (1, 1) == pytest.approx([1, 1])


@pytest.mark.parametrize("bipolar", [False, True])
def test_a_frame_for_each_update_ends_on_the_learned_line(bipolar):
    result = tcircuit.learn("a and b", single=True, bipolar=bipolar)
    *frames, epochs = plots.learning_figure(result).axes
    training = result.units[0].training
    assert len(frames) == training.updates + 1
    (ends,) = boundaries(frames[-1])
    assert ends @ np.array(training.weights, float) == pytest.approx([-training.bias] * 2)
    assert tuple(epochs.lines[0].get_ydata()) == training.mistakes


def test_a_long_descent_shows_some_frames_and_its_error():
    result = tcircuit.learn("a and b", "lms", single=True, batch=True)
    *frames, _, errors = plots.learning_figure(result).axes
    assert len(frames) == 12
    assert frames[-1].get_title().endswith("(-1.5, 1, 1)")
    assert errors.lines[0].get_ydata()[-1] == pytest.approx(0.25)


@pytest.mark.parametrize(("name", "start"), [("a.svg", b"<?xml"), ("a.PNG", b"\x89PNG"), ("a.pdf", b"%PDF")])
def test_formats_and_names_that_look_like_mathematics(tmp_path, name, start, recwarn):
    network = build(["$\\frac$", "进位"], {"_$x$": ({"$\\frac$": 1, "进位": -1}, 1)}, ["_$x$"])
    tcircuit.explain(network).plot(tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)
    assert not [warning for warning in recwarn if warning.category is UserWarning]


def test_a_failure_is_drawn_but_replaces_no_file(cli):
    arguments = "learn", "a xor b xor c", "--single", "--plot", "cycle.svg"
    assert cli(*arguments).status == 1
    assert "mistakes by epoch" in Path("cycle.svg").read_text()
    Path("cycle.svg").write_text("mine")
    assert "left as it was" in cli(*arguments).err
    assert Path("cycle.svg").read_text() == "mine"


def test_a_learned_network_shows_its_own_lines():
    given, _, epochs = plots.learning_figure(tcircuit.learn(XOR)).axes
    assert boundaries(given)[0] @ (2, 1) == pytest.approx([2, 2])
    assert len(epochs.lines) == 3


def test_what_cannot_be_drawn_is_refused(cli, monkeypatch):
    assert "two or three inputs" in cli("explain", "a | b | c | d", "--plot", "a.svg").err
    monkeypatch.setattr(plots, "find_spec", lambda name: None)
    assert 'pip install ".[plots]"' in cli("learn", "a and b", "--plot", "a.svg").err
    assert not list(Path().iterdir())


def test_frames_name_the_function_and_explain_their_marks():
    figure = plots.learning_figure(tcircuit.learn("a and b", single=True, bipolar=True))
    assert figure.get_suptitle() == "The perceptron rule learning y = a and b"
    assert figure.axes[1].get_title() == "update 1\n(1, 1, 1)"
    assert [line.get_xydata().tolist() for line in figure.axes[1].lines if line.get_marker() == "s"] == [[[1, 1]]]
    key = [text.get_text() for text in figure.subfigs[0].legends[0].texts]
    assert {"y should be −1", "the unit fires", "the example that moved the line"} < set(key)


def test_real_valued_points_and_their_line_or_their_witness():
    rows = [[2, 0.5, "a"], [-1, 1.5, "b"], [3, -1, "a"], [0.5, 2, "b"]]
    *frames, _ = plots.learning_figure(tcircuit.learn(rows, single=True)).axes
    false, true, _, _ = frames[-1].lines
    assert (false.get_xydata().tolist(), true.get_xydata().tolist()) == ([[2, 0.5], [3, -1]], [[-1, 1.5], [0.5, 2]])
    assert boundaries(frames[-1])[0] @ (-1, 1.5) == pytest.approx([-1, -1])
    (axes,) = plots.explanation_figure(tcircuit.explain([[0, 0, 1], [3, 3, 1], [0, 3, 0], [3, 0, 0]])).axes
    assert [line.get_xydata().tolist() for line in axes.lines if line.get_marker() == "*"] == [[[1.5, 1.5]]]


def test_a_stream_shows_each_rules_mistakes_so_far():
    results = [tcircuit.learn("x1 or x2", rule, inputs="x1..x20", stream=60) for rule in ("perceptron", "winnow")]
    (axes,) = plots.learning_figure(*results).axes
    assert [line.get_ydata()[-1] for line in axes.lines] == [len(r.units[0].training.streamed) for r in results]
