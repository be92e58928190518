"""A state machine that detects 1011, compiled to threshold units and run as spiking neurons in snnTorch.

pip install ".[nir]" torch snntorch nirtorch
python examples/spiking.py
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import nir
import torch
from snntorch.import_nir import import_from_nir

import tcircuit

network = tcircuit.compile(Path(__file__).with_name("detector.kiss2"), shape="compact")
with TemporaryDirectory() as folder:
    network.save(Path(folder, "detector.nir"))
    neurons = import_from_nir(nir.read(Path(folder, "detector.nir")))

steps = [[int(bit)] for bit in "101101101011"]
state = None  # the registers are in the state that each call returns
print(network)
print("step  input  simulate  snnTorch")
for k, (row, expected) in enumerate(zip(steps, network.simulate(steps), strict=True)):
    spikes, state = neurons(torch.tensor([row], dtype=torch.float32), state)
    print(f"{k:4}  {row[0]:5}  {expected[0]:8}  {spikes.item():8.0f}")
