"""A graph in the Neuromorphic Intermediate Representation, for spiking simulators. One call of them is one step.

    input -> affine_0 -> neurons_0 -> ... -> neurons_K -> readout -> output
                             ^                   |
                          feedback <-------- next_state

Simulators pass a spike down the whole chain within a call, and delay the edge that closes a loop by one call: that
delay is the registers. Without them the last neurons are the outputs. The shape is what the simulators run rightly.
They have no `Threshold`, Norse miscomputes a skipped layer, and snnTorch fails on a loop of only two nodes.
"""

import json
from io import BytesIO
from itertools import pairwise
from typing import Any

import nir
import numpy as np
from numpy.typing import NDArray

from tcircuit.errors import InputError
from tcircuit.model.network import Network
from tcircuit.write import WriteOptions
from tcircuit.write.folding import essential, reach
from tcircuit.write.neurons import Dense, check_size, interface, plain_matrices, plain_model

_DT = 1e-4  # seconds in a step, which snnTorch does not let its user choose
_MOST_REACH = (1 << 22) - 1  # of a unit, at which `plain_model` still finds float32 exact
_STATE = "pass the state that the simulator returns to its next call"


def graph(network: Network, options: WriteOptions, notes: list[str]) -> bytes:
    needed = essential(network)
    core, inputs, outputs = needed.core, len(network.inputs), len(network.outputs)
    if heavy := [unit for unit in core.units if reach(unit) > _MOST_REACH]:
        raise InputError(
            f"the 32-bit floats of spiking simulators could get this network wrong: the weights of unit "
            f"{heavy[0].name!r} add up to more than {_MOST_REACH:,}; compile with a lower --max-weight"
        )
    model = plain_model(needed, "step", notes)
    layers = plain_matrices(len(core.inputs), model.layers, model.dtype)
    names = [*model.names[:-1], [name for name, _ in core.outputs]]
    inverted = [k - len(network.registers) for k, register in enumerate(network.registers) if register.initial]
    _invert(layers, inverted)
    for k in inverted:
        names[-1][k] += " (inverted)"

    nodes = {"input": nir.Input(np.array([inputs]))}
    for k, (weight, bias) in enumerate(layers):
        nodes[f"affine_{k}"] = nir.Affine(weight if k else weight[:, :inputs], bias + 0.5)  # whole numbers again
        nodes[f"neurons_{k}"] = _neurons(len(bias))
    chain, loop = list(nodes), []
    if network.registers:
        check_size([(len(core.outputs), len(core.outputs))], model.dtype, "write .onnx")
        picks = np.eye(len(core.outputs), dtype=model.dtype)
        nodes["next_state"], nodes["readout"] = _linear(picks[outputs:]), _linear(picks[:outputs])
        nodes["feedback"] = _linear(layers[0].weight[:, inputs:])
        chain, loop = [*chain, "readout"], [chain[-1], "next_state", "feedback", "neurons_0"]
    nodes["output"] = nir.Output(np.array([outputs]))
    edges = [*pairwise(loop), *pairwise([*chain, "output"])]  # Norse returns the node that it comes to last
    file, fields = BytesIO(), {"dt": _DT, "neurons": json.dumps(names)}
    nir.write(file, nir.NIRGraph(nodes, edges, metadata=interface(network, _STATE, options, notes) | fields))
    return file.getvalue()


def _invert(layers: list[Dense], registers: list[int]) -> None:
    """Store the complements of these registers, counted from the end, since a simulator starts from silence."""
    first, last = layers[0], layers[-1]
    first.bias[:] += first.weight[:, registers].sum(axis=1)
    first.weight[:, registers] *= -1
    last.weight[registers] *= -1  # a sum with its bias is never 0, so its negative fires just when it does not
    last.bias[registers] *= -1


def _neurons(count: int) -> Any:
    """With time constants of one step a neuron forgets all, and fires if the sum of this step is 1 or more."""
    ones, tau = np.ones(count, np.float32), np.full(count, _DT)  # in float32, dt / tau would not be exactly 1
    return nir.CubaLIF(tau_syn=tau, tau_mem=tau, r=ones, v_leak=0 * ones, v_threshold=ones / 2, v_reset=0 * ones)


def _linear(weight: NDArray[Any]) -> Any:
    """With no bias, it makes no difference on which side of this node a simulator puts the delay."""
    return nir.Affine(weight, np.zeros(len(weight), weight.dtype))
