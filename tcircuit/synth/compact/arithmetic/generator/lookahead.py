"""Carries within a given number of layers: a prefix network after Ladner and Fischer (1980), with wide gates.

The carries of a sum form a chain, in which each reads its own *group* of bits and the carry before it. One gate can
weigh several groups, so the chain is cut into *paths*, each of which starts after its *head*. A carry then either

- *jumps*, and reads its whole path and the head: `[x0 + 2·x1 + 4·x2 + head >= 8]`; or
- is *lifted*: its path becomes one group, the sum of a generate and a propagate signal, and it reads that and the head.

The lifted carries are a shorter chain for the next round. Lifting costs two units, so only late carries are lifted.
Carries are numbered from 1 along the chain, and 0 stands for none.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from tcircuit.model.netlist import at_least
from tcircuit.synth.compact.arithmetic.generator.builder import Builder

Terms = list[tuple[int, int]]  # literals and their weights


class Path(NamedTuple):
    head: int
    groups: int = 1  # which only matters after the first round, whose paths are given
    is_lifted: bool = False


class Schedule(NamedTuple):
    rounds: list[dict[int, Path]]  # by carry
    layers: dict[int, int]  # of each carry that is needed


def schedule(heads: Mapping[int, int], needed: Mapping[int, int], span: int) -> Schedule | None:
    """`needed` has the last layer for some carries, and `heads` the first round's paths. Later ones have `span` groups.

    With a span of 0 nothing is lifted.
    """
    every_round = _lifting_all(heads, span) if span else [{carry: Path(head) for carry, head in heads.items()}]
    earliest = {carry: layer for layer, paths in enumerate(every_round, 1) for carry in paths}
    deadlines = dict(needed)
    rounds, chain = [], set(heads)
    for layer, paths in enumerate(every_round, 1):
        chosen, below_lifted = {}, set()
        for carry in sorted(chain, reverse=True):
            head, groups, _ = paths[carry]
            is_late = carry in deadlines and (groups > max(span, 1) or earliest.get(head, 0) >= deadlines[carry])
            chosen[carry] = Path(head, groups, earliest[carry] > layer and (is_late or carry in below_lifted))
            if chosen[carry].is_lifted:
                below_lifted.add(head)
            elif carry in deadlines:
                deadlines[head] = min(deadlines.get(head, deadlines[carry]), deadlines[carry] - 1)
        rounds.append(dict(reversed(chosen.items())))
        chain = {carry for carry, path in chosen.items() if path.is_lifted}
    layers = _layers(rounds, needed)
    return Schedule(rounds, layers) if all(layers[carry] <= last for carry, last in needed.items()) else None


def _lifting_all(heads: Mapping[int, int], span: int) -> list[dict[int, Path]]:
    """The paths of each round, where a carry leaves the chain as soon as its head has."""
    rounds = [{carry: Path(head) for carry, head in heads.items()}]
    while paths := rounds[-1]:
        rounds.append(following := dict[int, Path]())
        for carry, (before, groups, _) in paths.items():
            if before in paths or groups > span:
                head, groups, _ = following.get(before, Path(before, 0))
                following[carry] = Path(head, groups + 1) if groups < max(span, 2) else Path(before)
    return rounds[:-1]


def _layers(rounds: list[dict[int, Path]], needed: Iterable[int]) -> dict[int, int]:
    jumps = {carry: (path.head, layer) for layer, paths in enumerate(rounds) for carry, path in paths.items()}
    live = set(needed)
    for carry in reversed(jumps):
        if carry in live:
            live.add(jumps[carry][0])
    layers: dict[int, int] = {}
    for carry, (head, layer) in jumps.items():
        if carry in live:
            layers[carry] = max(layer, layers.get(head, 0)) + 1
    return layers


def look_ahead(
    builder: Builder, plan: Schedule, carries: Sequence[Sequence[int]], groups: Mapping[int, tuple[Terms, int]]
) -> None:
    """Rewrite carries that ripple. Each is a staircase of signals, and each group is its terms and its radix.

    A carry is proved from the one before it, which already starts from the same head, so each proof has few cases.
    """
    befores = {carry: carry - 1 for carry in groups}
    for number, paths in enumerate(plan.rounds):
        known: dict[int, tuple[Terms, int, Sequence[int]]] = {}  # by carry: its path as a group, and the gates on it
        lifted = {}
        for carry, (head, _, is_lifted) in paths.items():
            terms, scale, window = ([], 1, ()) if befores[carry] == head else known[befores[carry]]
            own, radix = groups[carry]
            terms, radix = terms + [(literal, scale * weight) for literal, weight in own], scale * radix
            carried = [(2 * signal, 1) for signal in carries[head]]
            pair = []
            if is_lifted and number and not window:
                lifted[carry] = groups[carry]
            elif is_lifted:
                pair = [builder.define(at_least(*test)) for test in _generate_and_propagate(terms, radix, number > 0)]
                lifted[carry] = [(2 * signal, 1) for signal in pair], 2
            if pair or window:
                read, step = lifted.get(carry, (terms, radix))
                gates = {signal: at_least(read + carried, k * step) for k, signal in enumerate(carries[carry], 1)}
                builder.rewrite(gates, [*window, *pair])
            known[carry] = terms, radix, [*pair, *carries[carry]]
        groups, befores = lifted, {carry: path.head for carry, path in paths.items()}


def _generate_and_propagate(terms: Terms, radix: int, is_paired: bool) -> list[tuple[Terms, int]]:
    """Whether a path carries with no carry in, and with one. A lowest group that is such a pair halves the weights."""
    if not is_paired:
        return [(terms, radix), (terms, radix - 1)]
    upper = [(literal, weight // 2) for literal, weight in terms[2:]]
    return [([lowest, *upper], radix // 2) for lowest in terms[:2]]
