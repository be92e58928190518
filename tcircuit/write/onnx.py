"""An ONNX model from `inputs`, batch by inputs, to `outputs`, batch by outputs.

A layered network is the usual chain of Gemm and activation. Otherwise each layer first gathers the signals that it
reads, so skips cost no copies, and a wide layer goes in blocks, so the file grows with the wires. Those models work
on the transposed batch, because onnxruntime gathers rows many times faster than columns.

Registers add the input `state` and the output `next_state`, which are joined to the core's ports and cut off again.
The activations of layer K are the tensor `layers.K`. It is no output of the graph, which would slow every call.
"""

import json
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, groupby, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from tcircuit.model.network import Network
from tcircuit.write import WriteOptions
from tcircuit.write.folding import essential
from tcircuit.write.neurons import Form, Model, arithmetic, check_size, interface, matrix, translate, units_by_layer

_OPSET, _IR_VERSION = 13, 7  # onnxruntime lags behind the onnx package's defaults
_LARGEST_CHAINED, _LARGEST_UNCUT = 1 << 18, 1 << 13  # entries of a layer's matrix
_BLOCK = 32
_STATE = "pass the output `next_state` back as the input `state`, which starts as `initial` in the metadata"


class _Block(NamedTuple):
    forms: Sequence[Form]
    reads: Sequence[int]  # neurons, in order


class _Graph:
    """The nodes and constants of one model."""

    def __init__(self, neurons: Model, starts: Sequence[int], is_transposed: bool, registers: int) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self.hidden: list[ValueInfoProto] = []
        self.dtype, self.starts, self.is_transposed = neurons.dtype, starts, is_transposed
        self.registers = registers
        given = self._apply("Concat", "inputs", "state", axis=1) if registers else "inputs"
        self.layers = [self._convert(given, self.dtype)]

    def add_layer(self, blocks: Sequence[_Block], activation: str, is_hidden: bool) -> None:
        sums = self._join([self._linear(block) for block in blocks])
        element = helper.np_dtype_to_tensor_dtype(self.dtype)
        if activation == "step":
            fired = self._apply("Greater", sums, self._constant("zero", np.zeros((), self.dtype)))
            self._apply("Cast", fired, to=element)
        else:
            self._apply(activation.capitalize(), sums)
        if is_hidden:
            self.nodes[-1].output[0] = name = f"layers.{len(self.hidden)}"
            width = sum(len(block.forms) for block in blocks)
            shape: list[str | int] = [width, "batch"] if self.is_transposed else ["batch", width]
            self.hidden.append(helper.make_tensor_value_info(name, element, shape))
        self.layers.append(self.nodes[-1].output[0])

    def add_outputs(self, blocks: Sequence[_Block]) -> None:
        parts = [self._gather(block.reads) if _only_copies(block) else self._linear(block) for block in blocks]
        result = self._convert(self._join(parts), np.dtype(np.float32))
        if self.registers:
            widths = np.array([sum(len(block.forms) for block in blocks) - self.registers, self.registers], np.int64)
            operands = result, self._constant("widths", widths)
            self.nodes.append(helper.make_node("Split", operands, ["outputs", "nearly_next_state"], axis=1))
            # Rounded, the errors of sigmoid and tanh cannot build up from step to step.
            self.nodes.append(helper.make_node("Round", ["nearly_next_state"], ["next_state"]))
            return
        if result in ("inputs", *(layer.name for layer in self.hidden)):
            self._apply("Identity", result)
        self.nodes[-1].output[0] = "outputs"

    def _convert(self, tensor: str, dtype: np.dtype[Any]) -> str:
        """Between the layout and type of the ports and those used inside."""
        if self.dtype != np.float32:
            tensor = self._apply("Cast", tensor, to=helper.np_dtype_to_tensor_dtype(dtype))
        return self._apply("Transpose", tensor, perm=[1, 0]) if self.is_transposed else tensor

    def _linear(self, block: _Block) -> str:
        sources = self._gather(block.reads)
        weight, bias = matrix(block.forms, block.reads, self.dtype)
        biases = self._constant("bias", bias[:, None] if self.is_transposed else bias)
        if not weight.size:  # a network without inputs, and Gemm has no meaning without columns
            nothing = self._apply("ReduceSum", sources, self._constant("axes", np.array([1], np.int64)))
            return self._apply("Add", nothing, biases)
        weights = self._constant("weight", weight)
        if self.is_transposed:
            return self._apply("Gemm", weights, sources, biases)
        return self._apply("Gemm", sources, weights, biases, transB=1)

    def _gather(self, neurons: Sequence[int]) -> str:
        parts = []
        for layer, group in groupby(neurons, lambda neuron: bisect_right(self.starts, neuron) - 1):
            rows, part = np.array(list(group), np.int64) - self.starts[layer], self.layers[layer]
            is_whole = len(rows) == self.starts[layer + 1] - self.starts[layer]
            parts.append(part if is_whole else self._apply("Gather", part, self._constant("rows", rows)))
        return self._join(parts or self.layers[:1])

    def _join(self, parts: Sequence[str]) -> str:
        return parts[0] if len(parts) == 1 else self._apply("Concat", *parts, axis=0)

    def _constant(self, kind: str, value: NDArray[Any]) -> str:
        name = f"{kind}_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(value, name))
        return name

    def _apply(self, operator: str, *operands: str, **attributes: Any) -> str:
        name = f"{operator.lower()}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, operands, [name], **attributes))
        return name


def model(network: Network, options: WriteOptions, notes: list[str]) -> bytes:
    (core, _, origins), registers = essential(network), len(network.registers)
    neurons = translate(core, units_by_layer(core)[1:], origins, options.activation)
    starts = [*accumulate([len(core.inputs), *map(len, neurons.layers)], initial=0)]
    layers = [*neurons.layers, neurons.outputs]
    plan = [[_Block(forms, range(*bounds))] for forms, bounds in zip(layers, pairwise(starts), strict=True)]
    is_chain = not core.inputs or all(_suffices(blocks[0]) for blocks in plan)
    if not is_chain:
        plan = list(map(_blocks, layers))
    shapes = [(len(forms), len(reads)) for blocks in plan for forms, reads in blocks]
    check_size(shapes, neurons.dtype, "compile with --max-fanin, or write .json")

    graph = _Graph(neurons, starts, not is_chain, registers)
    results = [name for name, _ in core.outputs]
    ends_in_outputs = neurons.names[-1:] == [results] and all(name == source for name, source in core.outputs)
    hidden = neurons.names[:-1] if ends_in_outputs and all(map(_only_copies, plan[-1])) else neurons.names
    for k, blocks in enumerate(plan[:-1]):
        graph.add_layer(blocks, options.activation, k < len(hidden))
    graph.add_outputs(plan[-1])
    inputs, outputs = [_port("inputs", len(network.inputs))], [_port("outputs", len(network.outputs))]
    if registers:
        inputs.append(_port("state", registers))
        outputs.append(_port("next_state", registers))
    proto = helper.make_model(
        helper.make_graph(graph.nodes, options.title, inputs, outputs, graph.constants, value_info=graph.hidden),
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
        producer_name="tcircuit",
    )
    fields = interface(network, _STATE, options, notes) | arithmetic(neurons, options, notes)
    fields |= {"neurons": json.dumps([*hidden, results]), "batch_axis": str(int(graph.is_transposed))}
    helper.set_model_props(proto, fields)
    return bytes(proto.SerializeToString())


def _port(name: str, width: int) -> ValueInfoProto:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", width])


def _suffices(block: _Block) -> bool:
    """Whether the block has all that its forms read, and is not too large."""
    forms, reads = block
    return len(forms) * len(reads) <= _LARGEST_CHAINED and all(k in reads for form in forms for k in form.weights)


def _blocks(forms: Sequence[Form]) -> list[_Block]:
    def block(part: Sequence[Form]) -> _Block:
        # Constants read nothing, and take their batch size from the first input.
        return _Block(part, sorted({neuron for form in part for neuron in form.weights}) or [0])

    whole = block(forms)
    if len(forms) * len(whole.reads) <= _LARGEST_UNCUT:
        return [whole]
    return [block(forms[k : k + _BLOCK]) for k in range(0, len(forms), _BLOCK)]


def _only_copies(block: _Block) -> bool:
    return list(block.forms) == [Form({neuron: 1}, 0) for neuron in block.reads]
