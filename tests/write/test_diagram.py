import pickle
import re
import subprocess
import sys
from itertools import combinations, pairwise
from pathlib import Path
from xml.etree import ElementTree

import pygraphviz
import pytest
from networks import CORNERS, EVERY_KIND, FULL_ADDER, ODD_NAMES, XOR, build, named, random_network, vote
from stateful import DELAY_LINE, TICKED, TOGGLE, WITH_STATE, counter

import tcircuit
from tcircuit.errors import InputError
from tcircuit.model.names import shown


def groups(network, tmp_path, **options):
    """The nodes and edges of the SVG file, by id."""
    network.save(tmp_path / "n.svg", **options)
    return {group.get("id"): group for group in ElementTree.parse(tmp_path / "n.svg").iterfind(".//{*}g")}


def words(group):
    return [text.text for text in group.iterfind("{*}text")]


def place(group):
    return next((float(text.get("x")), float(text.get("y"))) for text in group.iterfind("{*}text"))


def test_xor_is_the_textbook_picture(tmp_path):
    parts = groups(XOR, tmp_path)
    assert [words(parts[f"n{k}"]) for k in range(5)] == [
        ["a"],
        ["b"],
        ["h1", "a and b", "bias −1.5"],
        ["h2", "a or b", "bias −0.5"],
        ["y", "h2 and not h1", "bias −0.5"],
    ]
    assert [words(parts[edge]) for edge in ("n0-n2", "n1-n3", "n2-n4", "n3-n4")] == [["+1"], ["+1"], ["−1"], ["+1"]]
    assert place(parts["n0"])[1] < place(parts["n1"])[1]


def test_inhibition_is_dashed_and_ends_in_a_circle(tmp_path):
    parts = groups(XOR, tmp_path)
    for edge, inhibits in ("n2-n4", True), ("n3-n4", False):
        assert ("stroke-dasharray" in parts[edge].find("{*}path").attrib) == inhibits
        assert (parts[edge].find("{*}ellipse") is not None) == inhibits


def test_typed_numbers_are_drawn_with_their_own_rule(tmp_path):
    parts = groups(tcircuit.parse("h = [0.4p + 0.4q - 0.7 > 0]; y = [p + q - 2h >= 1]"), tmp_path)
    assert words(parts["n0-n2"]) == ["+0.4"]
    assert [words(parts[node])[-2:] for node in ("n2", "n3")] == [
        ["bias −0.7", "fires on >"],
        ["bias −1", "fires on ≥"],
    ]


def test_hidden_units_stand_in_their_order(tmp_path):
    parts = groups(tcircuit.compile("a ^ b ^ c ^ d ^ e", effort="fast"), tmp_path)
    assert all(place(parts[f"n{k}"])[1] < place(parts[f"n{k + 1}"])[1] for k in range(5, 9))


def test_threshold_and_bipolar_forms(tmp_path):
    assert words(groups(XOR, tmp_path, show="threshold")["n2"])[-1] == "threshold 2"
    parts = groups(XOR, tmp_path, bipolar=True)
    assert [words(parts[node])[-1] for node in ("n2", "n3", "n4")] == ["bias −1", "bias +1", "bias −1"]


@pytest.mark.parametrize("network", [CORNERS, random_network(2, units=25)])
def test_layers_run_left_to_right_and_no_weight_hides_another(tmp_path, network):
    parts, ids = groups(network, tmp_path), {name: f"n{k}" for k, name in enumerate(network.layers)}
    for first, second in combinations(sorted(network.layers, key=network.layers.get), 2):
        if network.layers[first] < network.layers[second]:
            assert place(parts[ids[first]])[0] < place(parts[ids[second]])[0]
    spots = []
    for name, weights, _ in network.units:
        for source, weight in weights.items():
            edge = parts[f"{ids[source]}-{ids[name]}"]
            assert int(words(edge)[0].replace("−", "-")) == weight
            spots.append(place(edge))
    assert all(abs(x - u) > 30 or abs(y - v) > 15 for (x, y), (u, v) in combinations(spots, 2))


def test_any_name_is_text(tmp_path):
    names = [*ODD_NAMES, "\\", "\\\\n", "]]>", "&#60;", "\uffff", "\U0001f600", " ", "a  b", "-->", "x" * 3000]
    parts = groups(named(names), tmp_path)
    assert ["".join(words(parts[f"n{k}"])) for k in range(len(names))] == list(map(shown, names))
    assert len(set(map(shown, names))) == len(names)


def test_dot_has_one_node_and_one_edge_for_each(tmp_path):
    network = EVERY_KIND["names"]
    network.save(tmp_path / "n.dot")
    graph = pygraphviz.AGraph(str(tmp_path / "n.dot"))
    assert len(graph) == len(network.layers) + len(network.outputs)
    assert sorted(edge.attr["label"] for edge in graph.edges() if edge.attr["label"]) == ["+1"] * 27 + ["−1"] * 27


def test_png_and_pdf_need_no_program_and_print_nothing(tmp_path):
    script = "import pickle, sys; pickle.load(sys.stdin.buffer).save('n.png', 'n.pdf')"
    done = subprocess.run(
        [sys.executable, "-c", script], input=pickle.dumps(XOR), cwd=tmp_path, env={"PATH": ""}, capture_output=True
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert (tmp_path / "n.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "n.pdf").read_bytes().startswith(b"%PDF")
    assert b"CreationDate" not in (tmp_path / "n.pdf").read_bytes()


@pytest.mark.parametrize("network", [EVERY_KIND["wire"], EVERY_KIND["constants"], build([], {"y": ({}, 0)}, "y")])
def test_networks_without_wires(tmp_path, network):
    parts = groups(network, tmp_path)
    assert [words(parts[f"o{k}"]) for k in range(len(network.outputs))] == [[name] for name, _ in network.outputs]


@pytest.mark.parametrize("suffix", [".dot", ".svg", ".png", ".pdf"])
def test_too_large_is_refused(tmp_path, suffix):
    with pytest.raises(InputError, match=r"1,009 nodes .* too large to read; draw one output with --only OUTPUT"):
        random_network(0, units=1000).save(tmp_path / f"n{suffix}")


def test_only_draws_one_cone_and_leaves_other_formats_whole(tmp_path):
    FULL_ADDER.save(tmp_path / "n.svg", tmp_path / "n.json", only="carry")
    assert ">sum<" not in (tmp_path / "n.svg").read_text()
    assert '"sum"' in (tmp_path / "n.json").read_text()
    with pytest.raises(InputError, match="no output 'cout'; it has 'sum', 'carry'"):
        FULL_ADDER.save(tmp_path / "n.svg", only="cout")


def points(group):
    """The corners of a delay box, or the points that an edge's curve is drawn by."""
    shape = group.find("{*}path").get("d") if group.get("class") == "edge" else group.find("{*}polygon").get("points")
    return [(float(x), float(y)) for x, y in re.findall(r"(-?[\d.]+),(-?[\d.]+)", shape)]


def test_a_delay_line_is_a_row_of_boxes(tmp_path):
    parts = groups(DELAY_LINE, tmp_path)
    assert [words(parts[f"n{k}"]) for k in (1, 2, 3)] == [
        [f"d{k}", "delay", f"starts at {1 - k % 2}"] for k in (1, 2, 3)
    ]
    assert all(place(parts[a])[0] < place(parts[b])[0] for a, b in pairwise(["n0", "n1", "n2", "n3", "o0"]))
    assert words(groups(DELAY_LINE, tmp_path, bipolar=True)["n1"])[-1] == "starts at −1"


def test_feedback_runs_below_the_layers_and_leaves_them_in_order(tmp_path):
    parts = groups(counter(3, 5), tmp_path)
    assert place(parts["n1"])[0] < place(parts["n4"])[0] < place(parts["n5"])[0] < place(parts["o0"])[0]
    lowest = max(place(group)[1] for group in parts.values() if group.get("class") == "node")
    lanes = set()
    for k in range(3):
        path, box = points(parts[f"n{5 + 2 * k}-n{1 + k}"]), points(parts[f"n{1 + k}"])
        assert 0 < min(x for x, _ in box) - path[-1][0] < 12  # the length of the arrow's head
        assert min(y for _, y in box) < path[-1][1] < max(y for _, y in box)
        lanes.add(max(y for _, y in path))
    assert len(lanes) == 3
    assert lowest < min(lanes) < max(lanes) < place(parts["graph0"])[1]


@pytest.mark.parametrize("kind", WITH_STATE)
def test_every_register_gets_its_next_value(tmp_path, kind):
    network = WITH_STATE[kind]
    parts, ids = groups(network, tmp_path), {name: f"n{k}" for k, name in enumerate(network.layers)}
    assert {f"{ids[source]}-{ids[name]}" for name, source, _ in network.registers} <= parts.keys()


def test_the_caption_gives_the_timing(tmp_path):
    assert "Period 2, latency 2" in " ".join(words(groups(TICKED, tmp_path)["graph0"]))
    assert "Period" not in " ".join(words(groups(TOGGLE, tmp_path)["graph0"]))


def test_only_follows_the_feedback(tmp_path):
    nodes = [group for group in groups(counter(3, 5), tmp_path, only="q1").values() if group.get("class") == "node"]
    assert {words(node)[0] for node in nodes} == {"en", "q0", "q1", "c0", "n0", "c1", "n1"}


def test_jupyter_shows_the_diagram_or_else_the_repr():
    assert "h2 and not h1" in "".join(ElementTree.fromstring(XOR._repr_svg_()).itertext())
    assert vote(1001, 501)._repr_svg_() is None


@pytest.mark.parametrize("closed", [(2,), (0, 2), (0, 1, 2)])
def test_drawing_needs_no_standard_streams(tmp_path, closed):
    paths = [str(tmp_path / f"n.{suffix}") for suffix in ("svg", "png", "pdf")]
    code = f"import os, tcircuit\nfor k in {closed}: os.close(k)\ntcircuit.compile('a xor b').save(*{paths})"
    subprocess.run([sys.executable, "-c", code], check=True)
    assert [Path(path).read_bytes()[:4] for path in paths] == [b"<?xm", b"\x89PNG", b"%PDF"]
