"""The answer of `verify`, and its words."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from tcircuit.model.network import listed

_LONG = 16  # steps
_WIDEST_DECIMAL = 64  # bits
_LEAVES = {"first": "only the first leaves", "second": "only the second leaves", "both": "both leave"}

Quote = Callable[[str], str]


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
    # `counterexample` and `differences` again, with one number in place of the bits of a bus.
    counterexample_words: dict[str, int] | dict[str, list[int]] | None = None
    difference_words: dict[str, tuple[int, int]] = field(default_factory=dict)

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
        outputs = "; ".join(self.lines(self.difference_words))
        words = self.assignments(self.counterexample_words or {})
        if self.steps:
            return f"Not equivalent. At the end of {self.sequence_in_words}, {words}: {outputs}."
        return f"Not equivalent. On {words}: {outputs}." if words else f"Not equivalent: {outputs}."

    @property
    def sequence_in_words(self) -> str:
        length = f"{self.steps:,} step{'s' * (self.steps != 1)}"
        return f"a shortest sequence, of {length}" if self.shortest else f"{length}, which may not be the fewest"

    def lines(self, differences: Mapping[str, tuple[int, int]], bipolar: bool = False, quote: Quote = str) -> list[str]:
        """Each output, by bit or as a number, with its value on each side."""
        return [
            "{} is {} in the first and {} in the second".format(
                quote(name), *(_spelled(value, bipolar and name in self.differences) for value in values)
            )
            for name, values in differences.items()
        ]

    def assignments(self, values: Mapping[str, int | list[int]], bipolar: bool = False, quote: Quote = str) -> str:
        """As `tcircuit run` takes them. In a long sequence, an input that never changes is given once."""
        lists = [[value] if isinstance(value, int) else value for value in values.values()]
        lists = [column[:1] if len(column) > _LONG and len(set(column)) == 1 else column for column in lists]
        bits = (self.counterexample or {}) if bipolar else {}
        words = [
            f"{quote(name)}={','.join(_spelled(value, name in bits) for value in column)}"
            for name, column in zip(values, lists, strict=True)
        ]
        if self.steps and self.steps not in map(len, lists):
            words.append(f"--steps {self.steps}")
        return " ".join(words)


def _spelled(value: int, is_bipolar: bool) -> str:
    return ("-1", "+1")[value] if is_bipolar else hex(value) if value.bit_length() > _WIDEST_DECIMAL else str(value)
