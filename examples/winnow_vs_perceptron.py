"""Winnow against the perceptron on `x5 or x9 or not x12`, as irrelevant inputs are added.

The perceptron's mistakes grow about in proportion to the number of inputs, and Winnow's about as its logarithm.

    python examples/winnow_vs_perceptron.py [PLOT.png]
"""

import sys
from statistics import mean

import numpy as np

from tcircuit.learning import train

SIZES = (12, 25, 50, 75, 100, 125, 150)
# Alpha 2 is too bold for most threshold functions, but suits a disjunction, whose margin is wide.
LEARNERS = {"perceptron": {}, "winnow": {"rule": "winnow", "alpha": 2}}
EXAMPLES, REPEATS = 2000, 5


def mistakes(inputs, seed, settings):
    rows = np.random.default_rng(seed).integers(0, 2, (EXAMPLES, inputs))
    x5, x9, x12 = rows[:, 4], rows[:, 8], rows[:, 11]
    training = train(rows, x5 | x9 | (1 - x12), **settings)
    assert training.converged
    return training.updates


curves = {
    name: [mean(mistakes(inputs, seed, settings) for seed in range(REPEATS)) for inputs in SIZES]
    for name, settings in LEARNERS.items()
}
print("inputs  perceptron  winnow")
for inputs, additive, multiplicative in zip(SIZES, *curves.values(), strict=True):
    print(f"{inputs:6}  {additive:10.0f}  {multiplicative:6.0f}")

if len(sys.argv) > 1:
    from matplotlib.figure import Figure

    axes = Figure((6.4, 4), layout="constrained").add_subplot()
    for (name, curve), style in zip(curves.items(), ("o-", "s--"), strict=True):
        axes.plot(SIZES, curve, style, label=name)
    axes.set(title="Learning x5 or x9 or not x12", xlabel="inputs, of which 3 matter", xlim=(0, None), ylim=(0, None))
    axes.set_ylabel(f"mistakes until {EXAMPLES:,} random rows are right")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    axes.figure.savefig(sys.argv[1], dpi=150)
