"""An ONNX model from `inputs`, batch by inputs, to `outputs`, batch by outputs.

A layered network is the usual chain of Gemm and activation. A layer with skips first joins the columns that it
reads, so skips cost no copies. A wide layer is cut into blocks, so the file grows with the wires.
"""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from tcircuit.network import Network
from tcircuit.write import WriteOptions
from tcircuit.write.folding import essential
from tcircuit.write.neurons import Form, check_size, matrix, metadata, translate, units_by_layer

_OPSET, _IR_VERSION = 13, 7  # old enough for every runtime in use
_LARGEST_WHOLE, _BLOCK = 1 << 16, 32  # a layer whose matrix has more entries goes in blocks of this many neurons

Reads = list[tuple[int, Sequence[int]]]  # earlier layers, each with the neurons taken from it


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, kind: str, value: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(value, f"{kind}_{len(self.nodes)}"))
        return str(self.constants[-1].name)

    def apply(self, operator: str, *operands: str, **attributes: Any) -> str:
        name = f"{operator.lower()}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, operands, [name], **attributes))
        return name

    def join(self, parts: Sequence[str]) -> str:
        return parts[0] if len(parts) == 1 else self.apply("Concat", *parts, axis=1)


def model(network: Network, options: WriteOptions, notes: list[str]) -> bytes:
    network = essential(network)
    neurons = translate(network, units_by_layer(network)[1:], options.activation)
    starts = [*accumulate([len(network.inputs), *map(len, neurons.layers)], initial=0)]
    plan = [_blocks(forms, starts) for forms in (*neurons.layers, neurons.outputs)]
    shapes = [(len(forms), _width(reads)) for blocks in plan for forms, reads in blocks]
    check_size(shapes, neurons.dtype, "compile with --max-fanin, or write .json")

    graph, dtype = _Graph(), neurons.dtype
    inner = helper.np_dtype_to_tensor_dtype(dtype)
    layers = ["inputs" if inner == TensorProto.FLOAT else graph.apply("Cast", "inputs", to=inner)]

    def take(layer: int, wanted: Sequence[int]) -> str:
        if len(wanted) == starts[layer + 1] - starts[layer]:
            return layers[layer]
        columns = graph.constant("columns", np.array(wanted, np.int64) - starts[layer])
        return graph.apply("Gather", layers[layer], columns, axis=1)

    def linear(forms: Sequence[Form], reads: Reads) -> str:
        sources = graph.join([take(*read) for read in reads])
        weight, bias = matrix(forms, (neuron for _, wanted in reads for neuron in wanted), dtype)
        if not weight.size:  # Gemm has no meaning without columns, and these outputs are constants
            nothing = graph.apply("ReduceSum", sources, graph.constant("axes", np.array([1], np.int64)))
            return graph.apply("Add", nothing, graph.constant("bias", bias))
        return graph.apply("Gemm", sources, graph.constant("weight", weight), graph.constant("bias", bias), transB=1)

    for blocks in plan[:-1]:
        sums = graph.join([linear(*block) for block in blocks])
        if options.activation == "step":
            fired = graph.apply("Greater", sums, graph.constant("zero", np.zeros((), dtype)))
            layers.append(graph.apply("Cast", fired, to=inner))
        else:
            layers.append(graph.apply(options.activation.capitalize(), sums))
    result = graph.join([linear(*block) for block in plan[-1]])
    if inner != TensorProto.FLOAT:
        graph.apply("Cast", result, to=TensorProto.FLOAT)
    graph.nodes[-1].output[0] = "outputs"

    ports = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", width])]
        for name, width in (("inputs", len(network.inputs)), ("outputs", len(network.outputs)))
    )
    proto = helper.make_model(
        helper.make_graph(graph.nodes, options.title, next(ports), next(ports), graph.constants),
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
        producer_name="tcircuit",
    )
    helper.set_model_props(proto, metadata(network, neurons, options, notes))
    return bytes(proto.SerializeToString())


def _blocks(forms: Sequence[Form], starts: Sequence[int]) -> list[tuple[Sequence[Form], Reads]]:
    reads = _reads(forms, starts)
    if len(forms) * _width(reads) <= _LARGEST_WHOLE:
        return [(forms, reads)]
    blocks = (forms[k : k + _BLOCK] for k in range(0, len(forms), _BLOCK))
    return [(block, _reads(block, starts)) for block in blocks]


def _reads(forms: Sequence[Form], starts: Sequence[int]) -> Reads:
    """Picking a column costs far more than multiplying it by zero, so a layer that is much read is taken whole."""
    reads: Reads = []
    needed = sorted({neuron for form in forms for neuron in form.weights})
    for layer, group in groupby(needed, lambda neuron: bisect_right(starts, neuron) - 1):
        wanted, whole = list(group), range(starts[layer], starts[layer + 1])
        reads.append((layer, whole if 2 * len(wanted) >= len(whole) else wanted))
    return reads or [(0, range(min(1, starts[1])))]  # constants take their batch size from the input


def _width(reads: Reads) -> int:
    return sum(len(wanted) for _, wanted in reads)
