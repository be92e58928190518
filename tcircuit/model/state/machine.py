"""A finite-state machine, as a table of transitions."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tcircuit.model.cubes import Cubes


class Machine(NamedTuple):
    """Row r says: in state `present[r]`, on the inputs `inputs[r]`, give `outputs[r]` and go to `following[r]`."""

    states: tuple[str, ...]  # the first is the initial one
    inputs: Cubes
    present: NDArray[np.int64]
    following: NDArray[np.int64]  # -1 where the table leaves it open
    outputs: Cubes
