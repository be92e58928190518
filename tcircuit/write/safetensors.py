"""A plain multilayer perceptron: `layers.K.weight` and `layers.K.bias`, with the activation after every layer."""

import json

from safetensors.numpy import save

from tcircuit.model.network import Network
from tcircuit.write import WriteOptions
from tcircuit.write.folding import essential
from tcircuit.write.neurons import Form, arithmetic, interface, plain_matrices, plain_model

_READOUT_GAIN = {"relu": 1, "tanh": 4}  # tanh(0) is 0 and tanh(4) is all but 1
_STATE = (
    "the registers are the last inputs, and their next values the last outputs; "
    "start from `initial` in the metadata, and round the next values before you pass them back"
)


def tensors(network: Network, options: WriteOptions, notes: list[str]) -> bytes:
    needed = essential(network)
    core, model = needed.core, plain_model(needed, options.activation, notes)
    layers = model.layers
    if gain := _READOUT_GAIN.get(options.activation):  # these neurons are not yet 0 or 1
        layers = [*layers, [Form({k: gain * w for k, w in ws.items()}, gain * bias) for ws, bias in model.outputs]]
    arrays = {}
    for k, dense in enumerate(plain_matrices(len(core.inputs), layers, model.dtype)):
        arrays[f"layers.{k}.weight"], arrays[f"layers.{k}.bias"] = dense
    fields = arithmetic(model, options, notes) | interface(network, _STATE, options, notes)
    outputs = [name for name, _ in core.outputs]
    names = {"inputs": core.inputs, "outputs": outputs, "neurons": [*model.names[: len(layers) - 1], outputs]}
    columns = {key: json.dumps(value) for key, value in names.items()}
    return _with_sorted_header(save(arrays, fields | columns | {"layers": str(len(layers))}))


def _with_sorted_header(content: bytes) -> bytes:
    """The library writes the metadata in another order on every run."""
    end = 8 + int.from_bytes(content[:8], "little")
    header = json.dumps(json.loads(content[8:end]), sort_keys=True, separators=(",", ":")).encode()
    header += b" " * (-len(header) % 8)
    return b"".join([len(header).to_bytes(8, "little"), header, memoryview(content)[end:]])
