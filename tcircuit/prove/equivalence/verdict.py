"""The answer of `verify`, and its words."""

from dataclasses import dataclass, field

from tcircuit.model.network import listed

_LEAVES = {"first": "only the first leaves", "second": "only the second leaves", "both": "both leave"}


@dataclass(frozen=True)
class Verdict:
    """True in a condition exactly when the two sides agree on every row, or every step, that both specify."""

    equivalent: bool
    proof: str | None = None  # completes "Proved ...", as in "on all 4 rows"
    # A value for each input of either side or, where there is state, a list with a value for each step.
    counterexample: dict[str, int] | dict[str, list[int]] | None = None
    differences: dict[str, tuple[int, int]] = field(default_factory=dict)  # at its end: each side's value, by output
    notes: tuple[str, ...] = ()
    # The outputs with rows that were not compared, by who leaves those open: "first" alone, "second" alone or "both".
    left_open: dict[str, tuple[str, ...]] = field(default_factory=dict)
    has_state: bool = False  # whether sequences were compared, and not rows
    steps: int | None = None  # the length of a counterexample that is a sequence
    shortest: bool | None = None  # whether it is shown that no shorter one exists
    reason: str | None = None  # for sides whose clocks or latches differ, which no counterexample shows

    def __bool__(self) -> bool:
        return self.equivalent

    def __str__(self) -> str:
        if self.left_open:
            rows = "; ".join(f"{_LEAVES[side]} {listed(names)} open" for side, names in self.left_open.items())
            skipped = f"Not compared: {'steps' if self.has_state else 'rows'} on which {rows}."
            return f"Equivalent where both are specified. Proved {self.proof}.\n{skipped}"
        if self.equivalent:
            return f"Equivalent. Proved {self.proof}."
        if self.reason:
            return f"Not equivalent: {self.reason}."
        row = " ".join(f"{name}={','.join(map(str, values))}" for name, values in self.columns.items())
        outputs = "; ".join(
            f"{name} is {a} in the first and {b} in the second" for name, (a, b) in self.differences.items()
        )
        place = self.place(row)
        return f"Not equivalent. On {place}: {outputs}." if place else f"Not equivalent: {outputs}."

    @property
    def columns(self) -> dict[str, list[int]]:
        """The counterexample with a list for each input, even if it is one row."""
        return {name: [v] if isinstance(v, int) else v for name, v in (self.counterexample or {}).items()}

    def place(self, inputs: str) -> str:
        """Where the sides differ, given the words for the counterexample's values. Steps count from 0."""
        if self.steps is None:
            return inputs
        remark = " (none earlier can differ)" if self.shortest else " (an earlier one may differ too)"
        return f"step {self.steps - 1:,}{remark * (self.steps > 1)}{' of ' * bool(inputs)}{inputs}"
