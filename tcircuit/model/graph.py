"""A network as a networkx graph, and back. A register is a node, with one edge into it from its next value."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

import networkx as nx

from tcircuit.errors import InputError
from tcircuit.model.network import Network, Output, Unit
from tcircuit.model.state import Clock, Register, Timing


def to_graph(network: Network) -> nx.DiGraph[str]:
    graph: nx.DiGraph[str] = nx.DiGraph(outputs=dict(network.outputs))
    for key, record in ("timing", network.timing), ("clock", network.clock):
        if record:
            graph.graph[key] = record._asdict()
    graph.add_nodes_from(network.inputs, kind="input", layer=0)
    for name, _, initial in network.registers:
        graph.add_node(name, kind="register", layer=0, initial=initial)
    for name, weights, threshold in network.units:
        graph.add_node(name, kind="unit", layer=network.layers[name], threshold=threshold)
        graph.add_edges_from((source, name, {"weight": weight}) for source, weight in weights.items())
    graph.add_edges_from((source, name) for name, source, _ in network.registers)
    return graph


def from_graph(graph: nx.DiGraph[Any]) -> Network:
    if not isinstance(graph, nx.DiGraph) or graph.is_multigraph():
        raise InputError(f"a network is made from a networkx.DiGraph, not from a {type(graph).__name__}")
    position = {node: k for k, node in enumerate(graph)}
    delays = [node for node, own in graph.nodes.items() if "initial" in own or own.get("kind") == "register"]
    registers = {node: _register(graph, node) for node in delays}
    logic = graph.copy()
    logic.remove_edges_from(graph.in_edges(delays))
    try:
        order = list(nx.lexicographical_topological_sort(logic, key=position.__getitem__))
    except nx.NetworkXUnfeasible:
        loop = [str(edge[0]) for edge in nx.find_cycle(logic)]
        raise InputError(f"the graph has a loop: {' -> '.join([*loop, loop[0]])}; it needs a register") from None
    inputs, units = [], []
    for node in (node for node in order if node not in registers):
        attributes, edges = graph.nodes[node], graph.pred[node]
        if unweighted := [source for source in edges if "weight" not in edges[source]]:
            raise InputError(f"the edge from {unweighted[0]!r} to {node!r} has no weight")
        if "threshold" in attributes:
            units.append(Unit(str(node), {str(s): edges[s]["weight"] for s in edges}, attributes["threshold"]))
        elif edges or attributes.get("kind") == "unit":
            raise InputError(f"unit {node!r} has no threshold")
        else:
            inputs.append(str(node))
    timing, clock = _record(graph, "timing", Timing), _record(graph, "clock", Clock)
    state = tuple(registers.values())
    return Network(tuple(inputs), tuple(units), _outputs(graph), registers=state, timing=timing, clock=clock)


def _register(graph: nx.DiGraph[Any], node: Any) -> Register[str]:
    attributes, edges = graph.nodes[node], graph.pred[node]
    if "initial" not in attributes or "threshold" in attributes:
        raise InputError(f"register {node!r} needs an initial value, and no threshold")
    if [edge.get("weight", 1) for edge in edges.values()] != [1]:
        raise InputError(f"register {node!r} needs one edge into it, from its next value, with no weight")
    return Register(str(node), str(*edges), attributes["initial"])


def _record(graph: nx.DiGraph[Any], key: str, kind: type[Timing | Clock]) -> Any:
    given = graph.graph.get(key)
    try:
        return None if given is None else kind(**(json.loads(given) if isinstance(given, str) else given))
    except (TypeError, ValueError):
        raise InputError(f"the graph's {key} must be a dict of {' and '.join(kind._fields)}, not {given!r}") from None


def _outputs(graph: nx.DiGraph[Any]) -> tuple[Output, ...]:
    unread = [
        node for node, own in graph.nodes.items() if own.keys() & {"threshold", "initial"} and not graph.succ[node]
    ]
    outputs = graph.graph.get("outputs", unread)
    try:
        if isinstance(outputs, str):  # as it comes from GraphML, which has no mappings
            outputs = dict(json.loads(outputs))
        pairs = outputs.items() if isinstance(outputs, Mapping) else [(node, node) for node in outputs]
    except (TypeError, ValueError):
        raise InputError(f"the graph's outputs must map names to nodes, or list nodes, not {outputs!r}") from None
    return tuple(Output(str(name), str(node)) for name, node in pairs)
