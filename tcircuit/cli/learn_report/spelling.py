"""Numbers, weights and examples as one report spells them."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from tcircuit.cli import report
from tcircuit.learning import LearnedUnit, Learning
from tcircuit.learning.spelling import Spelling
from tcircuit.units.hulls import named_point

MOST_WEIGHTS = 9


class Speller(NamedTuple):
    result: Learning
    unit: LearnedUnit
    spelling: Spelling
    full: bool

    def number(self, number: Fraction) -> str:
        return self.spelling(number, self.unit.training.places)

    def vector(self, numbers: Iterable[Fraction]) -> str:
        return f"({listed(list(map(self.number, numbers)), self.full)})"

    def cells(self, row: str) -> list[str]:
        """An example's values, which are never rounded."""
        if row.startswith("("):
            return [self.spelling(value) for value in named_point(row)]
        return report.row_cells(row, self.unit.bipolar)

    def row(self, row: str) -> str:
        return f"({', '.join(self.cells(row))})" if row.startswith("(") or any(self.unit.bipolar) else row


def listed(items: Sequence[str], full: bool) -> str:
    return ", ".join(items if full or len(items) <= MOST_WEIGHTS else [*items[:4], f"... {len(items) - 4:,} more"])
