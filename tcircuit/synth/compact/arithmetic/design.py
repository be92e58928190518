"""The ways in which one word, known as a sum of products, may be built."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from tcircuit.model.netlist import NETLIST_MAX_FANIN, Inequality, all_of
from tcircuit.prove.checker.polynomial import MOST_FACTORS, ONE
from tcircuit.prove.checker.steps import Expansion, Word
from tcircuit.synth.compact.arithmetic.expansion import WordSum
from tcircuit.synth.compact.arithmetic.generator.builder import Builder
from tcircuit.synth.compact.arithmetic.generator.splitting import SPLIT_UNITS, fanin_with_copies, is_sum
from tcircuit.synth.compact.arithmetic.generator.stages import Heights, Stage, plan_carries, plan_sum
from tcircuit.synth.compact.arithmetic.generator.sums import Columns, add_in_turn, add_stages, columns_of

PROOF_ONLY_WEIGHT = 1 << 20  # the largest weight of a digit that only the proof uses
_LEAST_GAIN = 0.25  # in units, since a saving is only an estimate
_UNUSED = 1 << 40  # the first signal of gates that are only weighed


@dataclass(eq=False)
class Design:
    found: WordSum
    max_weight: int
    max_fanin: int
    gain: float = 0  # the units that it saves
    breaks: set[int] = field(default_factory=set)  # columns at which a block must begin
    stages: Sequence[Stage] = ()

    def build(self, first: int) -> tuple[Builder, Word]:
        """The new gates, numbered from `first`, and the word that they make."""
        builder = Builder(first)
        columns, inverted = self._columns(builder)
        products = list(builder.gates)[::-1]
        add_stages(builder, columns, self.stages)
        digits = add_in_turn(builder, columns, max(2, self.max_weight), self.max_fanin, self.breaks)
        builder.inline_forms(self.max_weight, self.max_fanin)
        literals = [digit ^ inverted >> place & 1 for place, digit in enumerate(digits)]
        return builder, Word(literals, [Expansion(signal) for signal in sorted(builder.tight)[::-1] + products])

    def replacements(self, word: Word) -> dict[int, int]:
        """The new literal of each digit that is a signal of the netlist."""
        return {old >> 1: new for old, new in zip(self.found.word.digits, word.digits, strict=True) if old > 0}

    def shape(self) -> tuple[Heights, frozenset[int]]:
        """The heights of the columns, and the places of the digits that are not missing."""
        needed = (place for place, literal in enumerate(self.found.word.digits) if literal > 0)
        return tuple(map(len, self._columns(Builder(_UNUSED))[0])), frozenset(needed)

    def _columns(self, builder: Builder) -> tuple[Columns, int]:
        """The bits to add, and a mask of the digits that are then to be inverted.

        -x is (not x) - 1, and the ones of the constant take room in the columns. So -S - 1, whose digits are those of S
        inverted, is built if it has fewer. A 1 in the top column only inverts that digit.
        """
        terms, top = self.found.terms, 1 << len(self.found.word.digits) - 1
        weights = {monomial: terms[monomial] for monomial in sorted(terms.keys() - {ONE}, key=sorted)}
        least = terms.get(ONE, 0) + sum(min(weight, 0) for weight in weights.values())
        most = least + sum(map(abs, weights.values()))
        is_negated = (~most % top).bit_count() < (least % top).bit_count()
        constant, addends = ~most if is_negated else least, Counter[int]()
        for monomial, weight in weights.items():
            factors = sorted(monomial)
            while len(factors) > 1:
                first, rest = factors[: self.max_fanin], factors[self.max_fanin :]
                factors = [*rest, builder.define(all_of([2 * signal for signal in first]))]
            addends[2 * factors[0] + ((weight < 0) != is_negated)] = abs(weight)
        addends[1] = constant % top
        return columns_of(addends, top.bit_length()), -is_negated ^ constant & top


def compact_designs(found: WordSum, max_weight: int, max_fanin: int) -> list[Design]:
    """Those that are within the limits and save units. The limits do not bind a missing digit."""
    # Each digit takes a unit, and the lowest reads all those of its sum.
    least = max(
        len(found.word.digits) - len(found.missing), 0 if found.missing else (len(found.terms) - 1).bit_length()
    )
    if found.saving - _LEAST_GAIN <= least + _products(found):
        return []
    if max(map(len, found.terms), default=0) > MOST_FACTORS:
        return []
    designs = [plain := Design(found, max_weight, max_fanin)]
    if found.missing:
        designs.append(Design(found, PROOF_ONLY_WEIGHT, NETLIST_MAX_FANIN))
        is_long = len(found.word.digits) >= min(max_weight.bit_length(), max_fanin // 2)  # or one block will do
        if is_long and (carries := plan_carries(*plain.shape(), max_weight, max_fanin)):
            designs.append(replace(plain, stages=carries.stages))
    for design in designs:
        builder, word = design.build(_UNUSED)
        gates = [builder.gates[signal] for signal in builder.cone(design.replacements(word).values())]
        if None not in (units := [_units(gate, max_weight, max_fanin) for gate in gates]):
            design.gain = found.saving - sum(filter(None, units))
    return [design for design in designs if design.gain > _LEAST_GAIN]


def _units(gate: Inequality, max_weight: int, max_fanin: int) -> int | None:
    """What a gate takes, if the limits allow it. A weight of 2 may be shared with a copy, and an adder's sum split."""
    weights = gate[0].values()
    heaviest = max(map(abs, weights), default=0)
    fanin = len(weights) if heaviest <= max_weight else fanin_with_copies(weights, max_weight)
    return 1 if heaviest <= max(2, max_weight) and fanin <= max_fanin else SPLIT_UNITS if is_sum(gate) else None


def shallow_design(found: WordSum, layers: int, max_weight: int, max_fanin: int) -> Design | None:
    """The one with the fewest units in so many layers after the products or, failing that, in the fewest layers."""
    if max(map(len, found.terms), default=0) > max_fanin:
        return None
    plain = Design(found, max_weight, max_fanin, gain=found.saving)
    builder, word = plain.build(_UNUSED)
    roots, products = plain.replacements(word).values(), _products(found)
    depth, units = builder.depth(roots) - bool(products), len(builder.cone(roots)) - products
    staged = plan_sum(*plain.shape(), layers, max_weight, max_fanin)
    return replace(plain, stages=staged.stages) if staged and (depth > staged.layers or units > staged.units) else plain


def _products(found: WordSum) -> int:
    return sum(len(monomial) > 1 for monomial in found.terms)
