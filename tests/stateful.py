"""Networks with registers that the tests of the writers share."""

from dataclasses import replace

import numpy as np
from networks import ODD_NAMES, random_network

from tcircuit.model.network import Network


def build(inputs, registers, units, outputs, timing=None):
    """`registers` maps a name to (next, initial), `units` to (weights, threshold), and `outputs` to its source."""
    registers, units = ([(name, *rest) for name, rest in table.items()] for table in (registers, units))
    return Network(inputs, units, list(outputs.items()), registers=registers, timing=timing)


def counter(bits, start, inputs=("en",)):
    """Without an input it counts on every step."""
    units, lower = {}, dict.fromkeys(inputs, 1)
    for k in range(bits):
        units[f"c{k}"] = lower | {f"q{k}": 1}, len(lower) + 1
        units[f"n{k}"] = lower | {f"q{k}": len(lower) or 1, f"c{k}": -2 * (len(lower) or 1)}, len(lower)
        lower[f"q{k}"] = 1
    registers = {f"q{k}": (f"n{k}", start >> k & 1) for k in range(bits)}
    return build(inputs, registers, units, {name: name for name in registers})


def tangle(seed, registers=3, **sizes):
    """A random network whose last inputs are made registers."""
    logic = random_network(seed, **sizes)
    state = [(name, logic.units[-1 - 2 * k].name, k % 2) for k, name in enumerate(logic.inputs[-registers:])]
    return replace(logic, inputs=logic.inputs[:-registers], registers=state)


def some_steps(network, count=24):
    return np.random.default_rng(1).integers(0, 2, (count, len(network.inputs)), np.uint8)


def ticks_of(network, steps):
    """The inputs of each tick, and the ticks on which the outputs of `steps` come."""
    period, latency = network.timing or (1, 0)
    due = latency + period * np.arange(len(steps))
    return steps[np.minimum(np.arange(due[-1] + 1) // period, len(steps) - 1)], due


TOGGLE = build(
    "t", {"q": ("flip", 0)}, {"both": ({"t": 1, "q": 1}, 2), "flip": ({"t": 1, "q": 1, "both": -2}, 1)}, {"y": "q"}
)
DELAY_LINE = build("x", {"d1": ("x", 0), "d2": ("d1", 1), "d3": ("d2", 0)}, {}, {"y": "d3"})
# The toggle, with one tick for each unit.
TICKED = build(
    "t",
    {"up": ("rises", 0), "stay": ("stays", 0), "q": ("either", 0)},
    {"rises": ({"t": 1, "q": -1}, 1), "stays": ({"t": -1, "q": 1}, 1), "either": ({"up": 1, "stay": 1}, 1)},
    {"y": "q"},
    timing=(2, 2),
)
WITH_STATE = {
    "toggle": TOGGLE,
    "delay line": DELAY_LINE,
    "counter": counter(3, 5),
    "no inputs": counter(2, 1, inputs=()),
    "ring": build([], {"a": ("c", 1), "b": ("a", 0), "c": ("b", 0)}, {}, {"y": "c"}),
    "ticked": TICKED,
    # Registers that keep their value, take a constant, share a next value or are unread, and every kind of output.
    "corners": build(
        "ab",
        {
            "kept": ("kept", 1),
            "first": ("zero", 1),
            "later": ("one", 0),
            "p": ("h", 0),
            "q": ("h", 1),
            "idle": ("b", 1),
        },
        {"one": ({}, 0), "zero": ({}, 1), "h": ({"a": 2, "p": -1, "q": -1, "one": 1, "kept": 1}, 2)},
        {"a": "a", "on": "one", "off": "zero", "h": "h", "q": "q", "p": "p", "first": "first", "later": "later"},
    ),
    "tangle": tangle(4, 4, inputs=7, units=20, weight=255),
    "names": build("x", dict(zip(ODD_NAMES, [(name, 1) for name in ["x", *ODD_NAMES]], strict=False)), {}, {"y": "/*"}),
}
