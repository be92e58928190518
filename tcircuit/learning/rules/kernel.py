"""The perceptron's inner loop, compiled, for the units that take millions of updates.

It works in the dual form. An update by example r adds row r of the Gram matrix to every example's signed sum,
so looking for the next mistake costs one comparison an example and no dot product.
"""

import numpy as np

from tcircuit.solvers.arrays import Int32Array, Int64Array, Matrix
from tcircuit.solvers.jit import kernel

_BLOCK = 128  # examples whose signs are gathered at once, since late epochs have a mistake in few blocks


@kernel
def run_epochs(gram: Matrix[Int32Array], slack: Int32Array, times: Int64Array, mistakes: Int32Array, most: int) -> int:
    """Run until an epoch is clean, `mistakes` is full or `most` updates are made. Returns the number of epochs."""
    for epoch in range(len(mistakes)):
        made = 0
        for start in range(0, len(slack), _BLOCK):
            block, signs = slack[start : start + _BLOCK], np.int32(0)
            for k in range(len(block)):
                signs = np.int32(signs | block[k])
            for r in range(start, start + len(block) if signs < 0 else start):
                if slack[r] < 0:
                    made += 1
                    times[r] += 1
                    row = gram[r]
                    for k in range(len(slack)):
                        slack[k] += row[k]
        mistakes[epoch] = made
        most -= made
        if made == 0 or most <= 0:
            return epoch + 1
    return len(mistakes)
