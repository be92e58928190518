"""From an adder in Python to a torch model, and the carry into bit 5 read from the model's activations.

pip install ".[safetensors]" torch
python examples/probe.py
"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from safetensors import safe_open

import tcircuit


def add(a, b):
    total = carry = 0
    for k in range(8):
        column = (a >> k & 1) + (b >> k & 1) + tcircuit.named(carry, f"carry{k}")
        total, carry = total | (column & 1) << k, column >> 1
    return total | carry << 8


network = tcircuit.compile(add, widths=8, keep=["carry5"], effort="fast")
model = torch.nn.Sequential()
with TemporaryDirectory() as folder:
    network.save(path := Path(folder, "adder.safetensors"), activation="relu")
    with safe_open(path, "pt") as file:
        neurons = json.loads(file.metadata()["neurons"])
        for k in range(len(neurons)):
            weight, bias = file.get_tensor(f"layers.{k}.weight"), file.get_tensor(f"layers.{k}.bias")
            linear = torch.nn.Linear(weight.shape[1], weight.shape[0])
            linear.load_state_dict({"weight": weight, "bias": bias})
            model.append(torch.nn.Sequential(linear, torch.nn.ReLU()))

layer = next(k for k, names in enumerate(neurons) if "carry5" in names)
row = neurons[layer].index("carry5")

pairs = [(a, b) for a in range(256) for b in range(256)]
inputs = torch.tensor([[number >> k & 1 for number in pair for k in range(8)] for pair in pairs], dtype=torch.float32)
carries = model[: layer + 1](inputs)[:, row] > 0.5
right = sum(carry == (a % 32 + b % 32 >= 32) for carry, (a, b) in zip(carries.tolist(), pairs, strict=True))
print(network)
print(f"Row {row} of layer {layer} is the carry into bit 5 on {right:,} of {len(pairs):,} sums.")
