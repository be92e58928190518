"""The reason that one unit cannot compute a function, in a form that can be checked by hand."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple


class Witness(NamedTuple):
    """Two equally long lists of rows with equal column sums. A row may repeat.

    Under any weights the two lists have the same total, so the true rows cannot all lie above a threshold
    that the false rows all lie below.
    """

    true_rows: tuple[str, ...]
    false_rows: tuple[str, ...]

    def __str__(self) -> str:
        return f"{_added(self.true_rows)} = {_added(self.false_rows)}"

    @classmethod
    def of_rows(cls, true_rows: Iterable[int], false_rows: Iterable[int], count: int) -> "Witness":
        """From the numbers of rows in a table of `count` inputs."""
        true, false = (tuple(f"{row:0{count}b}" for row in sorted(side)) for side in (true_rows, false_rows))
        return cls(true, false)

    def as_json(self) -> dict[str, list[str]]:
        return {"true_rows": list(self.true_rows), "false_rows": list(self.false_rows)}


def _added(rows: Iterable[str]) -> str:
    repeats = ((row, len(list(same))) for row, same in groupby(rows))
    return " + ".join(row if times == 1 else f"{times}×{row}" for row, times in repeats)
