import copy
import pickle
import subprocess
import sys
import tracemalloc

import networkx as nx
import numpy as np
import pytest
from networks import CORNERS, EVERY_KIND, FULL_ADDER, XOR, build, outputs_on, random_network, some_rows, vote

from tcircuit.errors import InputError
from tcircuit.model import evaluation
from tcircuit.model.network import Network, Provenance, Size


def test_figures():
    assert FULL_ADDER.size == Size(units=2, depth=2, wires=7, max_fanin=4, max_weight=2, cost=11)
    assert EVERY_KIND["constants"].size == Size(0, 0, 0, 0, 0, 0)
    assert repr(XOR) == "<Network: 2 inputs, 3 units, 1 output, depth 2>"


@pytest.mark.parametrize(
    ("inputs", "units", "outputs", "message"),
    [
        ("aa", [], [], "'a' is used twice"),
        ("a", [("a", {}, 0)], [], "'a' is used twice"),
        ("a", [], [("y", "a"), ("y", "a")], "used twice among the outputs"),
        ("a", [("h", {"h": 1}, 1)], [], "does not come before it"),
        ("a", [("h", {"b": 1}, 1)], [], "neither an input nor a unit"),
        ("a", [], [("y", "b")], "output 'y' comes from 'b'"),
        ("a", [("h", {"a": 0.5}, 1)], [], "0.5 where an integer is needed"),
        ("a", [("h", {"a": 1}, float("nan"))], [], "nan where an integer is needed"),
        ("a", [("h", 1)], [], "a network takes"),
        ([""], [], [], "cannot be a name"),
        (["\ud800"], [], [], "cannot be a name"),
    ],
)
def test_bad_networks(inputs, units, outputs, message):
    with pytest.raises(InputError, match=message):
        Network(inputs, units, outputs)


def test_numpy_weights_become_exact():
    network = build("ab", {"y": ({"a": np.int8(100), "b": np.int8(100)}, 200.0)}, "y")
    assert network(a=1, b=True) == {"y": 1}


@pytest.mark.parametrize(
    ("row", "message"),
    [({"a": 1}, "no value is given for 'b'"), ({"a": 1, "c": 1}, "no input 'c'"), ({"a": 2, "b": 0}, "not 2")],
)
def test_bad_calls(row, message):
    with pytest.raises(InputError, match=message):
        XOR(**row)


def test_pickles_without_its_caches():
    network = Network(XOR.inputs, XOR.units, XOR.outputs, Provenance("two-level", True, "on all 4 rows"))
    fresh = pickle.dumps(network)
    assert network.evaluate([0, 1]).tolist() == [1] and network.size.units == 3
    assert pickle.dumps(network) == fresh
    for twin in pickle.loads(fresh), copy.deepcopy(network):
        assert (twin, twin.provenance, hash(twin)) == (network, network.provenance, hash(network))


@pytest.mark.parametrize("kind", EVERY_KIND)
def test_graph_and_back(kind):
    assert Network.from_graph(EVERY_KIND[kind].graph) == EVERY_KIND[kind]


def test_changing_the_graph_leaves_the_network():
    graph = XOR.graph
    graph["h1"]["y"]["weight"] = 0
    assert (Network.from_graph(graph)(a=1, b=1), XOR(a=1, b=1)) == ({"y": 1}, {"y": 0})
    assert XOR.graph.nodes["h1"]["threshold"] == 2


def test_a_graph_made_by_hand():
    graph = nx.DiGraph()
    graph.add_node("y", threshold=2)
    graph.add_weighted_edges_from([(1, "y", 1), (2, "y", 1.0)])
    assert Network.from_graph(graph) == build("12", {"y": ({"1": 1, "2": 1}, 2)}, "y")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda graph: graph.add_edge("y", "h1", weight=1), "loop: h1 -> y -> h1"),
        (lambda graph: graph.add_edge("a", "y"), "from 'a' to 'y' has no weight"),
        (lambda graph: graph.nodes["y"].pop("threshold"), "'y' has no threshold"),
        (lambda graph: graph.remove_node("y"), "output 'y' comes from 'y'"),
        (lambda graph: graph.graph.update(outputs=3), "outputs must map names"),
    ],
)
def test_bad_graphs(change, message):
    graph = XOR.graph
    change(graph)
    with pytest.raises(InputError, match=message):
        Network.from_graph(graph)


def test_cone():
    assert CORNERS.cone("never", "copy") == build("ab", {"never": ({"a": 1}, 10**30)}, {"copy": "b", "never": "never"})


@pytest.mark.parametrize("kind", EVERY_KIND)
def test_evaluate_and_call_agree_with_the_definition(kind):
    network = EVERY_KIND[kind]
    rows = some_rows(network)
    expected = outputs_on(network, rows)
    assert network.evaluate(rows).tolist() == expected
    assert list(network(**dict(zip(network.inputs, rows[-1], strict=True))).values()) == expected[-1]


@pytest.mark.parametrize("weight", [1, 3, 40, 255, 2**14, 2**30, 2**62, 2**100])
def test_no_sum_overflows(weight):
    network = random_network(weight, inputs=8, units=30, fanin=12, weight=weight)
    rows = some_rows(network)
    assert network.evaluate(rows).tolist() == outputs_on(network, rows)


@pytest.mark.parametrize("count", [127, 128, 255, 256, 1001])
def test_wide_votes(count):
    rows = np.arange(count) < np.arange(count + 1)[:, None]
    for need in 1, count // 2 + 1, count:
        assert vote(count, need).evaluate(rows)[:, 0].tolist() == [k >= need for k in range(count + 1)]


@pytest.mark.parametrize("count", [0, 1, 7, 63, 64, 65, 203])
def test_any_number_of_rows(monkeypatch, count):
    monkeypatch.setattr(evaluation, "_BLOCK_ROWS", 64)
    network = random_network(count, inputs=11, units=40)
    rows = np.random.default_rng(0).integers(0, 2, (count, 11))
    assert network.evaluate(rows).tolist() == outputs_on(network, rows)


def test_rows_of_any_type_and_layout():
    rows = some_rows(FULL_ADDER)
    for same in rows.tolist(), rows.astype(bool), rows.astype(float), np.asfortranarray(rows), rows.astype(object):
        assert FULL_ADDER.evaluate(same).tolist() == outputs_on(FULL_ADDER, rows)
    assert XOR.evaluate([[1, 1]], ["h2", "a", "h2", "y"]).tolist() == [[1, 1, 1, 0]]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([[0, 1], [1, 2]], "input 'b' must be 0 or 1, but row 1 has 2"),
        (np.array([[-1, 1]], np.int8), "row 0 has -1"),
        ([[0.5, float("nan")]], "row 0 has 0.5"),
        ([[0, 1, 1]], r"shape is \(1, 3\)"),
        ([[0, 1], [1]], "not all of one length"),
        ([["0", "1"]], "not values of type"),
    ],
)
def test_bad_rows(rows, message):
    with pytest.raises(InputError, match=message):
        XOR.evaluate(rows)


def test_memory_does_not_grow_with_the_rows():
    network, peaks = random_network(0, inputs=16, units=100), []
    for count in 300_000, 1_200_000:
        rows = np.zeros((count, 16), np.uint8)
        tracemalloc.start()
        peaks.append(-network.evaluate(rows).nbytes + tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


def test_evaluating_and_saving_load_nothing_heavy(tmp_path):
    script = (
        "import pickle, sys; network = pickle.load(sys.stdin.buffer); network.evaluate([[0, 1]]); "
        "network.save('n.json'); print(sys.modules.keys() & {'llvmlite', 'networkx', 'graphviz', 'highspy'})"
    )
    done = subprocess.run([sys.executable, "-c", script], input=pickle.dumps(XOR), cwd=tmp_path, capture_output=True)
    assert done.stdout.strip() == b"set()"
