"""What the user may ask of the compiler."""

from dataclasses import dataclass
from typing import Literal, get_args

from tcircuit.errors import InputError

Shape = Literal["auto", "gates", "two-level", "compact", "shallow"]
Effort = Literal["fast", "normal", "high"]


@dataclass(frozen=True)
class Options:
    """A limit of None is no limit. Thresholds are never limited."""

    shape: Shape = "auto"
    effort: Effort = "normal"
    max_weight: int | None = 255
    max_fanin: int | None = None
    max_depth: int | None = None
    layered: bool = False

    def __post_init__(self) -> None:
        for name, choices in (("shape", get_args(Shape)), ("effort", get_args(Effort))):
            if getattr(self, name) not in choices:
                raise InputError(f"{name} must be one of {', '.join(choices)}, not {getattr(self, name)!r}")
        for name in ("max_weight", "max_fanin", "max_depth"):
            limit = getattr(self, name)
            if limit is not None and (type(limit) is not int or limit < 1):
                raise InputError(f"{name.replace('_', '-')} must be a whole number of at least 1, not {limit!r}")
