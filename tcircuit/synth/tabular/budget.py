"""Effort, counted in work so that the same input always gives the same network."""

from dataclasses import dataclass


@dataclass
class Budget:
    """One step is about the work of a simplex pivot on a small problem."""

    steps: float
    spent: float = 0

    @property
    def left(self) -> float:
        return self.steps - self.spent

    def spend(self, calls: float, elements: float = 0) -> None:
        """Charge for some calls of NumPy, and for the array elements that they pass over."""
        self.spent += calls / 16 + elements / 60_000
