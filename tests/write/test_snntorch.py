"""NIR files in the real snnTorch. It needs torch, so it is not in the `test` extra; `.ci/run` installs it."""

import re
import runpy
from pathlib import Path

import nir
import numpy as np
import pytest
from networks import CORNERS, outputs_on, some_rows
from stateful import WITH_STATE, some_steps, ticks_of

import tcircuit

import_from_nir = pytest.importorskip("snntorch.import_nir").import_from_nir
torch = pytest.importorskip("torch")
pytestmark = pytest.mark.filterwarnings("ignore:Initializing zero-element tensors")  # of a network without inputs

EXAMPLES = Path(__file__).parents[2] / "examples"
COUNTER = """
init q0 = 1; init q2 = 1
q0(t) = q0(t-1) xor up
q1(t) = q1(t-1) xor (q0(t-1) and up)
q2(t) = q2(t-1) xor (q1(t-1) and q0(t-1) and up)
y2 = q2(t-1); y1 = q1(t-1); y0 = q0(t-1)
"""
every_timing = pytest.mark.parametrize("unit_delay", [False, True])


@pytest.fixture
def run(tmp_path):
    """The outputs of each call, which is given a batch of rows."""

    def calls(network, batches):
        network.save(tmp_path / "n.nir")
        module, state, found = import_from_nir(nir.read(tmp_path / "n.nir")), None, []
        for rows in batches:
            outputs, state = module(torch.tensor(rows, dtype=torch.float32), state)
            found.append(outputs.detach().numpy())
        return np.array(found)

    return calls


def stepped(run, network, steps):
    rows, due = ticks_of(network, steps)
    return run(network, rows[:, None])[due, 0].tolist()


def test_an_8_bit_adder_on_every_row(run):
    lines = ["c0 = 0", *(f"s{k} = a{k} xor b{k} xor c{k}; c{k + 1} = maj(a{k}, b{k}, c{k})" for k in range(8))]
    inputs, outputs = [f"{word}{k}" for word in "ab" for k in range(8)], [*(f"s{k}" for k in range(8)), "c8"]
    network = tcircuit.compile("\n".join(lines), inputs=inputs, outputs=outputs, shape="compact")
    numbers = np.arange(1 << 16)
    (found,) = run(network, [numbers[:, None] >> np.arange(16) & 1])
    assert np.array_equal(found, ((numbers & 255) + (numbers >> 8))[:, None] >> np.arange(9) & 1)


@every_timing
def test_a_counter_that_starts_at_5(run, unit_delay):
    network = tcircuit.compile(COUNTER, outputs=["y2", "y1", "y0"], unit_delay=unit_delay)
    steps = some_steps(network, 60)
    counts = 5 + np.cumsum(steps, dtype=int) - steps[:, 0]
    assert stepped(run, network, steps) == (counts[:, None] >> [2, 1, 0] & 1).tolist()


@every_timing
def test_a_state_machine(run, unit_delay):
    network = tcircuit.compile(EXAMPLES / "detector.kiss2", unit_delay=unit_delay)
    text = "".join(f"{number:06b}" for number in range(64))
    steps = np.array(list(text), int)[:, None]
    assert stepped(run, network, steps) == [[text[: k + 1].endswith("1011")] for k in range(len(text))]


@pytest.mark.parametrize("kind", WITH_STATE)
def test_calls_are_steps(run, kind):
    network = WITH_STATE[kind]
    steps = some_steps(network)
    assert stepped(run, network, steps) == network.simulate(steps).tolist()


def test_constants_and_wires(run):
    rows = some_rows(CORNERS)
    assert run(CORNERS, rows[:, None])[:, 0].tolist() == outputs_on(CORNERS, rows)


def test_the_manuals_example(tmp_path, monkeypatch):
    manual = (EXAMPLES.parent / "docs/exports.md").read_text("utf-8")
    (example,) = re.findall(r"```python\n(import nir\n.*?)```", manual, re.DOTALL)
    monkeypatch.chdir(tmp_path)
    exec(example, names := {})
    assert names["seen"] == [1, 1, 0]


def test_the_example(capsys):
    runpy.run_path(str(EXAMPLES / "spiking.py"), run_name="__main__")
    _, bits, simulated, spiked = zip(*map(str.split, capsys.readouterr().out.splitlines()[-12:]), strict=True)
    assert ("".join(bits), "".join(simulated), "".join(spiked)) == ("101101101011", "000100100001", "000100100001")
