"""Registers and timing in `Network.graph`."""

from dataclasses import replace

import networkx as nx
import pytest
from stateful import TICKED, TOGGLE, WITH_STATE

from tcircuit.errors import InputError
from tcircuit.model.network import Network


@pytest.mark.parametrize("kind", WITH_STATE)
def test_graph_and_back(kind):
    assert Network.from_graph(WITH_STATE[kind].graph) == WITH_STATE[kind]


@pytest.mark.parametrize("network", [WITH_STATE["corners"], replace(TICKED, clock=("clk", "falling"))])
def test_graphml_and_back(tmp_path, network):
    network.save(tmp_path / "n.graphml")
    found = Network.from_graph(nx.read_graphml(tmp_path / "n.graphml"))
    assert (found, found.clock) == (network, network.clock)


def test_a_register_is_a_node():
    graph = TOGGLE.graph
    assert graph.nodes["q"] == {"kind": "register", "layer": 0, "initial": 0}
    assert dict(graph.pred["q"]) == {"flip": {}}
    assert TICKED.graph.graph["timing"] == {"period": 2, "latency": 2}


def test_a_delay_made_by_hand():
    graph = nx.DiGraph([("x", "late")])
    graph.nodes["late"]["initial"] = 1
    assert Network.from_graph(graph).simulate([[0], [1], [0]]).tolist() == [[1], [0], [1]]


def delay(edges, **attributes):
    graph = nx.DiGraph(edges)
    graph.add_node("q", **attributes)
    return graph


BAD_GRAPHS = {
    "register 'q' needs one edge": delay([], initial=0),
    "one edge into it": delay(["aq", "bq"], initial=0),
    "with no weight": delay([("a", "q", {"weight": -1})], initial=0),
    "needs an initial value": delay(["aq"], kind="register"),
    "and no threshold": delay(["aq"], initial=0, threshold=1),
    "must start at 0 or 1": delay(["aq"], initial=2),
    "loop: q -> q; it needs a register": delay(["qq"], threshold=1),
    "timing must be a dict of period and latency": nx.DiGraph(timing=3),
}


@pytest.mark.parametrize("message", BAD_GRAPHS)
def test_bad_graphs(message):
    with pytest.raises(InputError, match=message):
        Network.from_graph(BAD_GRAPHS[message])
