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


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda graph: graph.remove_edge("flip", "q"), "register 'q' needs one edge"),
        (lambda graph: graph.add_edge("t", "q"), "register 'q' needs one edge"),
        (lambda graph: graph.add_edge("flip", "q", weight=-1), "with no weight"),
        (lambda graph: graph.nodes["q"].pop("initial"), "needs an initial value"),
        (lambda graph: graph.nodes["q"].update(threshold=1), "and no threshold"),
        (lambda graph: graph.nodes["q"].update(initial=2), "must start at 0 or 1"),
        (lambda graph: graph.add_edge("flip", "both", weight=1), "loop: .* it needs a register"),
        (lambda graph: graph.graph.update(timing=3), "timing must be a dict of period and latency"),
    ],
)
def test_bad_graphs(change, message):
    graph = TOGGLE.graph
    change(graph)
    with pytest.raises(InputError, match=message):
        Network.from_graph(graph)
