"""Joining small networks into larger ones, and choosing among them."""

from collections.abc import Iterable, Sequence

from tcircuit.synth.draft import Draft, Weights
from tcircuit.synth.limits import excesses
from tcircuit.synth.options import Options


def single(weights: Sequence[int], threshold: int) -> Draft:
    draft = Draft(len(weights))
    draft.outputs = [draft.add(on_inputs(weights), threshold)]
    return draft


def on_inputs(weights: Iterable[int]) -> list[tuple[int, int]]:
    """The terms that give the inputs these weights."""
    return [(2 * node, int(weight)) for node, weight in enumerate(weights, 1) if weight]


def embed(draft: Draft, part: Draft, literals: Sequence[int]) -> list[int]:
    """Copy `part` into `draft`, with `literals` for its inputs. Returns the literals of its outputs."""
    moved = [0, *literals]
    for weights, threshold in part.units:
        moved.append(draft.add(((moved[node], weight) for node, weight in weights.items()), threshold))
    return [moved[literal >> 1] ^ literal & 1 for literal in part.outputs]


def widened(part: Draft, kept: Sequence[int], count: int) -> Draft:
    """A network over the inputs numbered `kept`, from 0, as one over all `count`."""
    draft = Draft(count)
    draft.outputs = embed(draft, part, [2 * k + 2 for k in kept])
    return draft


def tidied(draft: Draft) -> Draft:
    """The same network with equal units shared, and each hidden unit turned so that it mostly adds its sources."""
    result, moved = Draft(draft.inputs), [2 * node for node in range(draft.inputs + 1)]
    known: dict[tuple[int, ...], int] = {}
    for weights, threshold in draft.units:
        literal = result.add(((moved[node], weight) for node, weight in weights.items()), threshold)
        if literal > 1:
            weights, threshold = result.units.pop()
            is_turned = (sum(weights.values()), weights[min(weights)]) < (0, 0)
            if is_turned:
                weights, threshold = _negated(weights, threshold)
            key = (threshold, *(number for term in sorted(weights.items()) for number in term))
            if key not in known:
                known[key] = result.add(((2 * node, weight) for node, weight in weights.items()), threshold)
            literal = known[key] ^ is_turned
        moved.append(literal)
    result.outputs = [moved[literal >> 1] ^ literal & 1 for literal in draft.outputs]
    return result.settled()[0]


def inlined(draft: Draft, options: Options) -> Draft:
    """The same network without the hidden units that every reader weighs by 1 or -1, as far as the limits allow.

    Such a unit matters at just one value of its reader's other terms. Scaled up, those terms can leave the decision at
    that value to the unit's own sum.
    """
    first, units = draft.inputs + 1, list(draft.units)
    outputs = {literal >> 1 for literal in draft.outputs}
    for node in reversed(range(first, first + len(units))):
        readers = [k for k, (weights, _) in enumerate(units) if node in weights]
        if node in outputs or any(abs(units[k][0][node]) != 1 for k in readers):
            continue
        trial = list(units)
        for k in readers:
            others, level = dict(units[k][0]), units[k][1]
            inner, threshold = units[node - first]
            if others.pop(node) < 0:
                inner, threshold = _negated(inner, threshold)
                level += 1
            lowest, highest = (sum(w for w in inner.values() if sign * w > 0) for sign in (-1, 1))
            scale = max(threshold - lowest, highest - threshold + 1)
            merged = {source: scale * others.get(source, 0) + inner.get(source, 0) for source in others | inner}
            trial[k] = {source: weight for source, weight in merged.items() if weight}, scale * (level - 1) + threshold
        if fits(Draft(draft.inputs, trial, draft.outputs), options):
            units = trial
    return Draft(draft.inputs, units, draft.outputs).settled()[0]


def _negated(weights: Weights, threshold: int) -> tuple[Weights, int]:
    return {node: -weight for node, weight in weights.items()}, 1 - threshold


def fits(draft: Draft, options: Options) -> bool:
    return not excesses(draft.size(), options)


def cost(draft: Draft) -> tuple[int, int, int]:
    """Units, then wires, then the sum of the weights' sizes."""
    weights = [abs(weight) for unit, _ in draft.units for weight in unit.values()]
    return len(draft.units), len(weights), sum(weights)


def best(drafts: Iterable[Draft | None], options: Options) -> Draft | None:
    """The cheapest of those within the limits, and of equals the first."""
    return min((draft for draft in drafts if draft and fits(draft, options)), key=cost, default=None)
