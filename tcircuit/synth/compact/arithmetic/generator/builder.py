"""New gates, with the steps that prove what is claimed of them. Nothing is checked until the steps are handed over."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain

from tcircuit.model.netlist import Inequality
from tcircuit.model.order import fanin_cone
from tcircuit.prove.checker.steps import Expansion, Proved, cases_step, digits_step, sum_step


class Builder:
    """Signals are numbered from `first`, and each gate reads only earlier ones as it is defined."""

    def __init__(self, first: int) -> None:
        self.first = first
        self.defined: list[Inequality] = []
        self.gates: dict[int, Inequality] = {}  # by signal, after the claims
        self.tight: list[int] = []
        self.forms: set[int] = set()  # tight signals that need no unit, since their readers are to add them up
        self._steps: list[Callable[[], list[int]]] = []  # most of what is built is only weighed, and never proved

    def define(self, gate: Inequality) -> int:
        self.gates[signal := self.first + len(self.defined)] = gate
        self.defined.append(gate)
        return signal

    def rewrite(self, gates: dict[int, Inequality], window: Sequence[int]) -> None:
        """Give signals other gates. The present gates of `window`, and then their own, must show that they agree."""
        claims = [Proved(signal, gate, False) for signal, gate in gates.items()]
        self._steps.append(partial(cases_step, [*window, *gates], claims))
        self.gates |= gates

    def tighten(self, signals: Sequence[int], window: Sequence[int]) -> None:
        claims = [Proved(signal, self.gates[signal], True) for signal in signals]
        self._steps.append(partial(cases_step, [*window, *signals], claims))
        self.tight += signals

    def tighten_last(self, digits: Sequence[int]) -> None:
        """For the digits of a sum, top first and a gate each, however many cases they have."""
        self._steps.append(partial(digits_step, digits))
        self.tight.append(digits[-1])

    def inline_forms(self, max_weight: int, max_fanin: int) -> None:
        """Put each form's sum in its place in the gates that read it, where they stay within the limits."""
        for signal, (weights, threshold) in self.gates.items():
            if not (forms := sorted(self.forms.intersection(weights))):
                continue
            merged = {source: weight for source, weight in weights.items() if source not in self.forms}
            for form in forms:
                terms, bound = self.gates[form]
                threshold += weights[form] * (bound - 1)
                for source, weight in terms.items():
                    merged[source] = merged.get(source, 0) + weights[form] * weight
            merged = {source: weight for source, weight in merged.items() if weight}
            heaviest = max(map(abs, merged.values()), default=0)
            if len(merged) <= max_fanin and heaviest <= max(max_weight, *map(abs, weights.values())):
                self.gates[signal] = merged, threshold
                self._steps.append(partial(sum_step, signal, (merged, threshold), 1, [Expansion(s) for s in forms]))

    def steps(self) -> Iterator[int]:
        """Those that follow the definitions."""
        return chain.from_iterable(step() for step in self._steps)

    def cone(self, literals: Iterable[int]) -> set[int]:
        """The new signals that some literals need."""
        roots = (literal >> 1 for literal in literals)
        return fanin_cone(roots, lambda s: self.gates[s][0] if s >= self.first else ()) & self.gates.keys()

    def depth(self, literals: Iterable[int]) -> int:
        """The layers of new gates that some literals need. It holds until lookahead lets gates read later ones."""
        layers: dict[int, int] = {}
        for signal in sorted(self.cone(literals)):
            layers[signal] = 1 + max((layers.get(source, 0) for source in self.gates[signal][0]), default=0)
        return max(layers.values(), default=0)
