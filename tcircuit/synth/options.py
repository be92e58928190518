"""What the user may ask of the compiler."""

import reprlib
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from tcircuit.errors import InputError
from tcircuit.model.options import check, option

if TYPE_CHECKING:
    from fractions import Fraction

Shape = Literal["auto", "gates", "two-level", "compact", "shallow"]
Effort = Literal["fast", "normal", "high"]
Measure = Literal["units", "cost", "wires"]

_LEAST_TOLERANCE = 0.001  # per cent; the exact test of a heavy unit takes time in inverse proportion
_MOST_TOLERANCE = 99.999  # which takes weights of 100,000, and a netlist holds them only up to 2^24


@dataclass(frozen=True)
class Options:
    """A limit of None is no limit. Thresholds are never limited."""

    shape: Shape = option("auto", "auto is two-level up to 6 inputs, compact above")
    effort: Effort = option("normal", "how long to search (default: %(default)s)")
    max_weight: int | None = option(255, "or none (default: %(default)s)", "N", "limit")
    max_fanin: int | None = option(None, "the most signals that one unit may read", "N", "limit")
    max_depth: int | None = option(None, "the most layers", "N", "limit")
    layered: bool = option(False, "no connection skips a layer, and all outputs are in the last")
    unit_delay: bool = option(False, "every unit takes one tick, as in a spiking network")
    keep: tuple[str, ...] = option(
        (), "make this signal or bus of the source a unit; may be repeated", "NAME", "repeated"
    )
    objective: Measure = option("units", "what is made least; cost sums each |weight| and |threshold| (default: units)")
    tolerance: "Fraction | None" = option(None, "units stay right with weights and bias off by P per cent", "P")

    def __post_init__(self) -> None:
        check(self)
        object.__setattr__(self, "tolerance", _percentage(self.tolerance))

    @property
    def record(self) -> dict[str, object]:
        """As JSON. Defaults are there too, since they may change."""
        return vars(self) | {"keep": list(self.keep), "tolerance": self.tolerance and float(self.tolerance)}


def _percentage(value: object) -> "Fraction | None":
    """Exactly the number that was written, so that the float 0.1 is a tenth. A tolerance of 0 is no limit."""
    if value is None:
        return None
    from decimal import Decimal
    from fractions import Fraction

    shown = "a number of thousands of digits"  # which Python refuses to write
    with suppress(ValueError, ArithmeticError):
        shown, text = reprlib.repr(value), str(value).strip().removesuffix("%")
        if text.lower() == "none" or (number := value if isinstance(value, Fraction) else Decimal(text)) == 0:
            return None
        if _LEAST_TOLERANCE <= float(number) <= _MOST_TOLERANCE:  # first, since 1e999999999 is slow to expand
            return Fraction(text)
    raise InputError(f"tolerance must be 0, or a percentage from {_LEAST_TOLERANCE} to {_MOST_TOLERANCE}, not {shown}")
