import json
import re
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import onnx
import pytest
from consumers import ACTIVATIONS, in_linear_layers, in_onnxruntime, onnx_session, tensors_of
from networks import EVERY_KIND, FULL_ADDER, XOR, build, outputs_on, random_network, signals_on, some_rows, vote
from stateful import TICKED, WITH_STATE, some_steps, ticks_of

import tcircuit
from tcircuit.errors import InputError
from tcircuit.write import neurons

every_activation = pytest.mark.parametrize("activation", ACTIVATIONS)
every_format = pytest.mark.parametrize("suffix", [".onnx", ".safetensors"])


def check(network, path, activation, rows=None):
    rows = some_rows(network) if rows is None else rows
    notes = network.save(path, activation=activation)
    found = (in_onnxruntime if path.suffix == ".onnx" else in_linear_layers)(path, rows)
    tolerance = 0 if activation in ("step", "relu") else 0.05
    np.testing.assert_allclose(found, outputs_on(network, rows), rtol=0, atol=tolerance)
    return " ".join(notes)


@every_format
@every_activation
@pytest.mark.parametrize("kind", EVERY_KIND)
def test_outputs_are_the_truth_table(tmp_path, kind, activation, suffix):
    check(EVERY_KIND[kind], tmp_path / f"n{suffix}", activation)


@every_format
@every_activation
def test_network_without_inputs(tmp_path, activation, suffix):
    check(build([], {"on": ({}, 0), "off": ({}, 1)}, ["on", "off"]), tmp_path / f"n{suffix}", activation)


@every_format
@every_activation
def test_wide_majority_at_its_threshold(tmp_path, activation, suffix):
    rows = (np.arange(1001) < np.array([[0], [499], [500], [501], [502], [1001]])).astype(np.uint8)
    check(vote(1001, 501), tmp_path / f"n{suffix}", activation, rows)


@every_format
@pytest.mark.parametrize("activation", ["sigmoid", "tanh"])
def test_errors_do_not_build_up(tmp_path, activation, suffix):
    """Every sum is as near to its threshold as can be, and all of a layer's errors push the same way."""
    units, layer = {}, ["a"]
    for depth in range(40):
        weights = dict.fromkeys(layer, 255)
        layer = [f"u{depth}_{k}" for k in range(8)]
        units |= dict.fromkeys(layer, (weights, sum(weights.values()) if depth % 2 else 1))
    check(build("a", units, layer[:1]), tmp_path / f"n{suffix}", activation)


@every_format
@every_activation
def test_number_type_grows_and_then_refuses(tmp_path, activation, suffix):
    def fine_difference(size):
        return build("abc", {"h": ({"a": size + 1, "b": -size}, 1), "y": ({"h": size, "c": 1}, size + 1)}, "y")

    path = tmp_path / f"n{suffix}"
    assert "float64" not in check(fine_difference(100), path, activation)
    assert "float64" in check(fine_difference(2**24), path, activation)
    with pytest.raises(InputError, match=r"even 64-bit floats could get this network wrong.*unit 'h'"):
        fine_difference(2**53).save(path, activation=activation)


@every_format
def test_relu_allows_for_the_size_of_its_two_halves(tmp_path, suffix):
    units = {"h": ({"a": 5001, "b": 4000}, 1), "y": ({"h": 5001, "c": 1}, 5002)}
    assert "float64" in check(build("abc", units, "y"), tmp_path / f"n{suffix}", "relu")


def test_onnx_ports(tmp_path):
    network = EVERY_KIND["names"]
    network.save(tmp_path / "n.onnx")
    session = onnx_session(tmp_path / "n.onnx")
    assert [port.shape for port in session.get_inputs() + session.get_outputs()] == [["batch", 27]] * 2
    metadata = session.get_modelmeta().custom_metadata_map
    assert json.loads(metadata["inputs"]) == list(network.inputs)
    assert json.loads(metadata["outputs"]) == [name for name, _ in network.outputs]


def test_layered_network_is_a_plain_chain_in_onnx(tmp_path):
    XOR.save(tmp_path / "n.onnx", activation="sigmoid")
    assert [node.op_type for node in onnx.load(tmp_path / "n.onnx").graph.node] == ["Gemm", "Sigmoid"] * 2


def activations_in_linear_layers(path, rows):
    (metadata, layers), found = tensors_of(path), [rows]
    for weight, bias in layers:
        found.append(ACTIVATIONS[metadata["activation"]](found[-1].astype(weight.dtype) @ weight.T + bias))
    return json.loads(metadata["neurons"]), found[1:]


def activations_in_onnxruntime(path, rows):
    model = onnx.load(path)
    model.graph.output.extend(model.graph.value_info)
    onnx.save(model, path)
    metadata = (session := onnx_session(path)).get_modelmeta().custom_metadata_map
    names, ports = json.loads(metadata["neurons"]), [port.name for port in session.get_inputs()]
    given = dict(zip(ports, np.hsplit(rows.astype(np.float32), [len(json.loads(metadata["inputs"]))]), strict=False))
    hidden = [f"layers.{k}" for k in range(len(names) - 1)]
    found = session.run([*hidden, *["outputs", "next_state"][: len(ports)]], given)
    layers = [np.moveaxis(x, int(metadata["batch_axis"]), 0) for x in found[: len(hidden)]]
    return names, [*layers, np.hstack(found[len(hidden) :])]


def named_signals(network, path, activation):
    """Checks each neuron against its name, and returns the signals that have one."""
    core, rows, seen = network.core, some_rows(network.core, 40), set()
    network.save(path, activation=activation)
    names, layers = (activations_in_onnxruntime if path.suffix == ".onnx" else activations_in_linear_layers)(path, rows)
    signals = [signals_on(core, row) for row in rows]
    assert names[-1] == [name for name, _ in core.outputs]
    assert (layers[-1] > 0.5).tolist() == outputs_on(core, rows)
    for row_names, layer in zip(names[:-1], layers[:-1], strict=True):
        for k, (name, column) in enumerate(zip(row_names, layer.T, strict=True)):
            if name in core.layers:
                assert (column > 0.5).tolist() == [values[name] for values in signals]
                seen.add(name)
            else:
                assert (activation, name.rstrip("_")) == ("relu", f"{row_names[k - 1]} (excess)")
                assert (layer[:, k - 1] - column).tolist() == [values[row_names[k - 1]] for values in signals]
    return seen | {name for name, source in core.outputs if name == source}


NAMED = {
    **{f"random {seed}": random_network(seed, units=8 + 3 * seed) for seed in range(5)},
    **{kind: EVERY_KIND[kind] for kind in ("xor", "corners", "wire")},
    "deeper than the outputs": build("ab", {"y": ({"a": 1, "b": 1}, 2), "n": ({"y": -1}, 0), "m": ({"n": 1}, 1)}, "y"),
    "no inputs": build([], {"on": ({}, 0), "off": ({}, 1)}, ["on"]),
    "a wire and a constant": build("a", {"on": ({}, 0)}, "a"),
    "float64": build("ab", {"h": ({"a": 2**24 + 1, "b": -(2**24)}, 1), "h (excess)": ({"a": 1}, 1)}, {"y": "h"}),
    "ticked": TICKED,
}


@every_format
@every_activation
@pytest.mark.parametrize("kind", NAMED)
def test_each_neuron_holds_what_it_is_named(tmp_path, kind, activation, suffix):
    core = NAMED[kind].core
    read = {source for unit in core.units for source in unit.weights} | {source for _, source in core.outputs}
    assert {unit.name for unit in core.units} - read <= named_signals(NAMED[kind], tmp_path / f"n{suffix}", activation)


@every_format
@pytest.mark.parametrize("layered", [False, True])
@pytest.mark.parametrize(
    "formula",
    [
        "output y; p = a xor b; k[0] = not y; k[1] = a and not a; k[2] = c; y = p xor c",
        "output y; p = a xor q(t); q(t+1) = p; y = q(t); k[0] = a and not a; r(t+1) = k[0]; k[1] = y; k[2] = r(t)",
    ],
)
def test_kept_signals_are_neurons(tmp_path, formula, layered, suffix):
    """Also where a register reads one, so that its row in the last layer has another name."""
    tcircuit.compile(formula, keep=["p", "k"], layered=layered, effort="fast").save(tmp_path / "n.json")
    found = named_signals(tcircuit.load(tmp_path / "n.json"), tmp_path / f"n{suffix}", "step")
    assert {"p", "k[0]", "k[1]", "k[2]"} <= found


def test_a_copy_has_the_name_of_its_signal(tmp_path):
    FULL_ADDER.save(tmp_path / "n.safetensors")
    names = json.loads(tensors_of(tmp_path / "n.safetensors")[0]["neurons"])
    assert names == [["carry", "a", "b", "cin"], ["sum", "carry"]]


def test_wide_layer_stays_small_in_onnx(tmp_path):
    names = [f"x{k}" for k in range(1500)]
    units = {f"u{k}": ({names[k]: 1, names[k - 7]: -1}, 1) for k in range(1500)}
    network = build(names, units, list(units))
    check(network, tmp_path / "n.onnx", "step", some_rows(network, 10))
    assert (tmp_path / "n.onnx").stat().st_size < 1_000_000


def test_tensors_are_the_textbook_weights(tmp_path):
    assert XOR.save(tmp_path / "n.safetensors") == []
    metadata, layers = tensors_of(tmp_path / "n.safetensors")
    assert [[part.tolist() for part in layer] for layer in layers] == [
        [[[1, 1], [1, 1]], [-1.5, -0.5]],
        [[[-1, 1]], [-0.5]],
    ]
    assert (metadata["inputs"], metadata["outputs"]) == ('["a", "b"]', '["y"]')
    assert "1 if z > 0 else 0" in metadata["rule"]


def test_layering_is_reported(tmp_path):
    assert "layered first; copy units added: 4" in FULL_ADDER.save(tmp_path / "n.safetensors")[0]


@every_format
def test_large_matrices_are_refused_with_their_size(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(neurons, "MAX_ENTRIES", 5)
    with pytest.raises(InputError, match=r"largest of 2 by 2, would hold [67] numbers \(0 MiB\), and the limit is 5"):
        XOR.save(tmp_path / f"n{suffix}")


@every_format
def test_same_network_gives_the_same_bytes(tmp_path, suffix):
    path, contents = tmp_path / f"n{suffix}", set()
    for _ in range(3):
        random_network(3).save(path, activation="tanh")
        contents.add(path.read_bytes())
    assert len(contents) == 1


@pytest.mark.parametrize("extra", ["nir", "onnx", "safetensors"])
def test_missing_extra_is_one_line(tmp_path, extra):
    script = f"import sys; sys.modules[{extra!r}] = None; from tcircuit.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", script, "compile", "a and b", "-o", f"n.{extra}"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert f'pip install ".[{extra}]"' in done.stderr


def test_the_manuals_onnx_example(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs/exports.md").read_text("utf-8")
    example = "".join(text for text in re.findall(r"```python\n(.*?)```", manual, re.DOTALL) if "onnxruntime" in text)
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(example, names)
    assert names["outputs"].ravel().tolist() == [0, 1, 1, 0]
    assert names["layer"].shape == (4, 2)


def test_copy_units_keep_the_tolerance_of_the_network(tmp_path):
    network = tcircuit.compile("y = (a or b) and (c or d) or e; z = e", shape="compact", tolerance=60)
    assert "copy units added" in check(network, tmp_path / "n.safetensors", "step")
    for weights, bias in tensors_of(tmp_path / "n.safetensors")[1]:
        rows = np.array(list(product((0, 1), repeat=weights.shape[1])))
        assert (abs(rows @ weights.T + bias) > 0.6 * (rows @ abs(weights.T) + abs(bias))).all()


def test_copy_units_have_weight_1_where_that_loses_no_tolerance(tmp_path):
    network = tcircuit.Network(("a", "b"), [("y", {"a": -2, "b": 1}, 1)], [("y", "y"), ("z", "a")])
    check(network, tmp_path / "n.safetensors", "step")
    ((weights, bias),) = tensors_of(tmp_path / "n.safetensors")[1]
    assert (weights.tolist(), bias.tolist()) == ([[-2, 1], [1, 0]], [-0.5, -0.5])


def step_in_onnxruntime(path, rows):
    session = onnx_session(path)
    state = np.array([json.loads(session.get_modelmeta().custom_metadata_map["initial"])], np.float32)
    for row in rows.astype(np.float32):
        outputs, state = session.run(["outputs", "next_state"], {"inputs": row[None], "state": state})
        assert set(state.flat) <= {0, 1}
        yield outputs[0]


def step_in_linear_layers(path, rows):
    metadata, layers = tensors_of(path)
    state = json.loads(metadata["initial"])
    for row in rows:
        x = np.array([*row, *state], metadata["dtype"])
        for weight, bias in layers:
            x = ACTIVATIONS[metadata["activation"]](weight @ x + bias)
        state = x[-len(state) :].round()
        yield x[: -len(state)]


@every_format
@every_activation
@pytest.mark.parametrize("kind", WITH_STATE)
def test_a_model_steps_as_the_network_does(tmp_path, kind, activation, suffix):
    network, path = WITH_STATE[kind], tmp_path / f"n{suffix}"
    network.save(path, activation=activation)
    steps = some_steps(network)
    rows, due = ticks_of(network, steps)
    found = np.array([*(step_in_onnxruntime if suffix == ".onnx" else step_in_linear_layers)(path, rows)])
    tolerance = 0 if activation in ("step", "relu") else 0.05
    np.testing.assert_allclose(found[due], network.simulate(steps), rtol=0, atol=tolerance)


def test_models_describe_their_state_and_timing(tmp_path):
    notes = " ".join(TICKED.save(tmp_path / "n.onnx", tmp_path / "n.safetensors"))
    assert notes.count("one call is one tick") == notes.count("period 2, latency 2") == 2
    session, (tensors, _) = onnx_session(tmp_path / "n.onnx"), tensors_of(tmp_path / "n.safetensors")
    ports = {port.name: port.shape[1] for port in session.get_inputs() + session.get_outputs()}
    assert ports == {"inputs": 1, "state": 3, "outputs": 1, "next_state": 3}
    for metadata in session.get_modelmeta().custom_metadata_map, tensors:
        found = [json.loads(metadata[key]) for key in ("registers", "initial", "timing")]
        assert found == [["up", "stay", "q"], [0, 0, 0], {"period": 2, "latency": 2}]
    assert json.loads(tensors["inputs"]) == ["t", "up", "stay", "q"]
    assert json.loads(tensors["outputs"]) == ["y", "up_next", "stay_next", "q_next"]
