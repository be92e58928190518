"""What `--effort` means for a state table."""

from collections.abc import Mapping
from typing import NamedTuple

from tcircuit.synth.options import Effort


class MachineEffort(NamedTuple):
    """Work is counted in weights applied to a row, of which training does about three in a nanosecond."""

    conflicts: int  # of SAT, for each state that a closed cover saves
    work_per_cell: float  # for each row times each state and output
    most_work: float
    runs: int  # from a random start
    finalists: int  # of their results, which are synthesised
    shuffles: int  # random plain codes, where the options are not those that training aims at


MACHINE: Mapping[Effort, MachineEffort] = {
    "fast": MachineEffort(conflicts=500, work_per_cell=1e6, most_work=6e9, runs=6, finalists=1, shuffles=0),
    "normal": MachineEffort(conflicts=5_000, work_per_cell=6e6, most_work=5e10, runs=48, finalists=3, shuffles=4),
    "high": MachineEffort(conflicts=100_000, work_per_cell=6e7, most_work=5e11, runs=480, finalists=10, shuffles=24),
}
