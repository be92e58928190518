"""What the compiler hands to the checker with a network. It is only a claim until the checker has replayed it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from tcircuit.model.network import Network

FORMAT, VERSION = "tcircuit-proof", 1  # of its file, which docs/proofs.md describes

Method = Literal["rows", "listed", "gates", "steps", "comparison", "machine"]


class Certificate(NamedTuple):
    """Only the method `steps` has more than its name. Where there are registers, the method proves the core."""

    method: Method
    limits: tuple[int, int] = (1, 2)  # the largest weight and fan-in of a source's threshold gate that stays whole
    passes: tuple[NDArray[np.int32], ...] = ()  # the steps of each, in order
    start: Network | None = None  # for a table: a network that fits its rows, and from which the steps begin
    equals: tuple[int, ...] = ()  # by register of the source, the literal that it always equals
    stored: tuple[int, ...] = ()  # by register of the network, the source's literal that it holds
    kept: tuple[str, ...] = ()  # signals that the network has under their own names, which count as further outputs
    whole: Network | None = None  # what all the above proves, if the network was then trimmed or given a timing
    schedule: tuple[tuple[int, int], ...] = ()  # with a timing, by unit: its signal in `whole`, and its tick
