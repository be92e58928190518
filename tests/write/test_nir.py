"""NIR files, read by the `nir` package and run by its equations. test_snntorch.py runs them in a real simulator."""

import json

import networkx as nx
import nir
import numpy as np
import pytest
from networks import EVERY_KIND, XOR, build, outputs_on, some_rows
from stateful import TICKED, WITH_STATE, counter, some_steps, ticks_of

from tcircuit.errors import InputError


def written(network, tmp_path):
    network.save(tmp_path / "n.nir")
    return nir.read(tmp_path / "n.nir")


def run(graph, calls):
    """Euler's method from rest, on a batch of rows for each call. The edge that closes the loop is one call late."""
    edges, dt = nx.DiGraph(graph.edges), graph.metadata["dt"]
    order, values, current, voltage = list(nx.dfs_preorder_nodes(edges, "input")), {}, {}, {}
    for rows in calls:
        values["input"] = rows.astype(np.float32)
        for name in order[1:]:
            node, x = graph.nodes[name], sum(values.get(source, 0) for source in edges.pred[name])
            if isinstance(node, nir.Affine):
                x = x @ node.weight.T + node.bias
            elif isinstance(node, nir.CubaLIF):
                i, v = current.get(name, 0), voltage.get(name, 0)
                current[name] = i = i + dt / node.tau_syn * (node.w_in * x - i)
                v = v + dt / node.tau_mem * (node.v_leak - v + node.r * i)
                x = (v > node.v_threshold).astype(np.float32)
                voltage[name] = np.where(x, node.v_reset, v)
            values[name] = x
        yield values["output"].tolist()


@pytest.mark.parametrize("kind", EVERY_KIND)
def test_one_call_gives_the_truth_table(tmp_path, kind):
    network = EVERY_KIND[kind]
    rows = some_rows(network, 30)
    _, found = run(written(network, tmp_path), [1 - rows, rows])  # the first call must leave no trace
    assert found == outputs_on(network, rows)


@pytest.mark.parametrize("kind", WITH_STATE)
def test_calls_are_steps(tmp_path, kind):
    network = WITH_STATE[kind]
    steps = some_steps(network)
    rows, due = ticks_of(network, steps)
    found = np.vstack([*run(written(network, tmp_path), rows[:, None])])
    assert found[due].tolist() == network.simulate(steps).tolist()


def test_logic_is_a_strict_chain_with_whole_numbers(tmp_path):
    graph = written(XOR, tmp_path)
    chain = [graph.nodes[name] for name in nx.topological_sort(nx.DiGraph(graph.edges))]
    assert list(map(type, chain)) == [nir.Input, *[nir.Affine, nir.CubaLIF] * 2, nir.Output]
    assert len(graph.edges) == 5
    assert [(node.weight.tolist(), node.bias.tolist()) for node in chain[1:-1:2]] == [
        ([[1, 1], [1, 1]], [-1, 0]),
        ([[-1, 1]], [0]),
    ]
    assert (chain[1].weight.dtype, chain[1].bias.dtype, chain[2].tau_mem.dtype) == (np.float32, np.float32, np.float64)


def test_unit_delays_are_one_population_in_one_loop(tmp_path):
    graph = written(TICKED, tmp_path)
    assert [name for name, node in graph.nodes.items() if isinstance(node, nir.CubaLIF)] == ["neurons_0"]
    assert list(map(set, nx.simple_cycles(nx.DiGraph(graph.edges)))) == [{"neurons_0", "next_state", "feedback"}]
    assert json.loads(graph.metadata["timing"]) == {"period": 2, "latency": 2}


def test_metadata_has_the_names(tmp_path):
    network = WITH_STATE["names"]
    metadata = written(network, tmp_path).metadata
    names, _, initial = map(list, zip(*network.registers, strict=True))
    found = [json.loads(metadata[key]) for key in ("inputs", "outputs", "registers", "initial")]
    assert found == [["x"], ["y"], names, initial]


def test_neurons_are_named(tmp_path):
    assert json.loads(written(XOR, tmp_path).metadata["neurons"]) == [["h1", "h2"], ["y"]]
    network = counter(3, 5)
    last = json.loads(written(network, tmp_path).metadata["neurons"])[-1]
    assert last[-3:] == [f"{name}_next{' (inverted)' * initial}" for name, _, initial in network.registers]


def test_float32_is_exact_or_refused(tmp_path):
    def fine_difference(size):
        return build("ab", {"y": ({"a": size + 1, "b": -size}, 1)}, "y")

    graph = written(fine_difference(2**21 - 1), tmp_path)
    assert graph.nodes["affine_0"].weight.dtype == np.float32
    assert next(run(graph, [some_rows(XOR)])) == [[0], [0], [1], [1]]
    with pytest.raises(InputError, match=r"32-bit floats.*unit 'y'.*--max-weight"):
        fine_difference(2**21).save(tmp_path / "n.nir")


def test_same_network_gives_the_same_bytes(tmp_path):
    counter(3, 5).save(tmp_path / "a.nir", tmp_path / "b.nir")
    assert (tmp_path / "a.nir").read_bytes() == (tmp_path / "b.nir").read_bytes()
