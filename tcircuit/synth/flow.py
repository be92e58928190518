"""From a circuit and options to a proved network: gather candidates, choose one, and prove what is really returned."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from tcircuit import progress
from tcircuit.circuit import Circuit, Gate
from tcircuit.convert import as_circuit
from tcircuit.errors import LimitError, ProofError
from tcircuit.netlist import Netlist
from tcircuit.network import Network, Provenance, Size
from tcircuit.prove.exhaustive import first_difference
from tcircuit.synth import limits
from tcircuit.synth.draft import Draft
from tcircuit.synth.gates import mirror
from tcircuit.synth.options import Options

_TEXTBOOK_INPUTS = 6  # up to here `auto` means two levels
_TEXTBOOK_GATES, _TEXTBOOK_UNITS = 16, 8  # a source and a network this small are not worth loading the optimiser for
_MOST_INPUTS_TRIED = 16  # on every row
_SHALLOW_GROWTH = 2.0  # how many times the fewest units found a shallow network may have


class _Candidate(NamedTuple):
    draft: Draft
    size: Size
    fewest: bool
    prove: Callable[[Circuit], str]  # raises ProofError unless this is the source's function, else says how it knows


def synthesize(circuit: Circuit, options: Options) -> Network:
    if options.shape != "auto":
        return _build(circuit, options)
    if len(circuit.inputs) <= _TEXTBOOK_INPUTS:
        with suppress(LimitError):
            return _build(circuit, replace(options, shape="two-level"))
    return _build(circuit, replace(options, shape="compact"))


def _build(circuit: Circuit, options: Options) -> Network:
    hints = {}
    if options.shape == "gates":
        draft, moved = mirror(circuit)
        hints = {moved[node] >> 1: name for node, name in circuit.names.items()}
        candidates = [_Candidate(draft, draft.size(), False, _mirrors(circuit, "gate by gate"))]
    elif options.shape == "two-level":
        candidates = _two_level(circuit, options) or _two_level(circuit, Options(effort="fast", max_weight=None))
    else:
        candidates = _any_depth(circuit, options)
    allowed = [candidate for candidate in candidates if not limits.excesses(candidate.size, options)]
    if not allowed:
        raise limits.failure(circuit, options, (candidate.size for candidate in candidates))
    if options.shape == "shallow":
        most = _SHALLOW_GROWTH * min(candidate.size.units for candidate in allowed) + _TEXTBOOK_UNITS
        depth = min(candidate.size.depth for candidate in allowed if candidate.size.units <= most)
        allowed = [candidate for candidate in allowed if candidate.size.depth == depth]
    chosen, network = _choose(circuit, allowed, hints, options.layered)
    progress.advance("proving")
    if len(circuit.inputs) > _MOST_INPUTS_TRIED:
        proof = chosen.prove(as_circuit(network))
    elif first_difference(circuit, as_circuit(network)) is None:
        proof = f"on all {1 << len(circuit.inputs):,} rows" if circuit.inputs else "on the only row"
    else:
        raise ProofError("the network differs from its source")
    fewest = any(c.fewest and c.size.units == network.size.units for c in allowed)
    return replace(network, provenance=Provenance(options.shape, fewest, proof))


def _choose(
    circuit: Circuit, candidates: list[_Candidate], hints: dict[int, str], is_layered: bool
) -> tuple[_Candidate, Network]:
    """The fewest units, then wires, then the lightest weights."""
    if not is_layered:
        chosen = min(candidates, key=lambda c: (c.size.units, c.size.wires, c.size.max_weight))
        return chosen, chosen.draft.finish(circuit, hints)
    from tcircuit.layering import layered, named_by_outputs

    networks = []
    for candidate in sorted(candidates, key=lambda c: c.size.depth):
        try:
            networks.append((candidate, named_by_outputs(layered(candidate.draft.finish(circuit, hints)))))
        except LimitError:
            if not networks:
                raise
    return min(networks, key=lambda pair: (pair[1].size.units, pair[1].size.wires, pair[1].size.max_weight))


def _two_level(circuit: Circuit, options: Options) -> list[_Candidate]:
    from tcircuit.synth import two_level

    found = two_level.synthesize(circuit, replace(options, shape="two-level"))
    return [_Candidate(found[0], found[0].size(), found[1], _compares(circuit))] if found else []


def _any_depth(circuit: Circuit, options: Options) -> list[_Candidate]:
    from tcircuit.synth import functional

    candidates = []
    if found := functional.synthesize(circuit, options):
        candidates.append(_Candidate(found[0], found[0].size(), found[1], _compares(circuit)))
    elif len(circuit.kinds) <= len(circuit.inputs) + 1:
        draft = mirror(circuit, inverters=False)[0]
        candidates.append(_Candidate(draft, draft.size(), _is_one_unit(draft), _mirrors(circuit, "gate by gate")))
    wants_few_layers = options.shape == "shallow" or options.layered or options.max_depth is not None
    if wants_few_layers and len(circuit.inputs) <= _MOST_INPUTS_TRIED:
        with suppress(LimitError):
            candidates += [candidate._replace(fewest=False) for candidate in _two_level(circuit, options)]
    for candidate in candidates:
        is_small = len(circuit.inputs) <= _TEXTBOOK_INPUTS or (found and len(circuit.kinds) <= _TEXTBOOK_GATES)
        is_textbook = is_small and candidate.size.units <= _TEXTBOOK_UNITS
        is_final = candidate.fewest or (is_textbook and options.effort != "high" and options.max_fanin is None)
        is_deep = options.shape == "shallow" and candidate.size.depth > 2
        if is_final and not is_deep and not limits.excesses(candidate.size, options):
            return candidates
    if candidates and limits.obstacle(circuit, options):  # no search could meet the limits
        return candidates
    candidates += _optimised(circuit, options, candidates)
    is_too_deep = all("--max-depth" in limits.excesses(candidate.size, options) for candidate in candidates)
    if is_too_deep and len(circuit.inputs) > _MOST_INPUTS_TRIED:
        with suppress(LimitError):
            candidates += [candidate._replace(fewest=False) for candidate in _two_level(circuit, options)]
    return candidates


def _is_one_unit(draft: Draft) -> bool:
    """Whether a draft is one unit that is neither a constant nor a copy of an input, so that none would be too few."""
    units = draft.settled()[0].units
    if len(units) != 1:
        return False
    from tcircuit.prove.forms import normalise

    weights, threshold = units[0]
    form, _ = normalise(Gate.THRESHOLD, [2 * node for node in weights], (list(weights.values()), threshold))
    if form is None:
        return False
    heaviest, rest = form.weights[0], sum(form.weights[1:])
    return not rest < form.threshold <= heaviest


def _optimised(circuit: Circuit, options: Options, candidates: list[_Candidate]) -> list[_Candidate]:
    from tcircuit.synth.compact.search import optimise

    fitting = [c for c in candidates if not limits.excesses(c.size._replace(depth=0), options)]
    # Only trying every row covers a seed, which the certificate takes on trust.
    seeds = [c.draft.as_netlist() for c in fitting if len(circuit.inputs) <= _MOST_INPUTS_TRIED]
    results = []
    for netlist in optimise(circuit, options, seeds):
        draft = Draft.from_netlist(netlist)
        prove = _mirrors(netlist, "step by step, by an independent checker")
        results.append(_Candidate(draft, draft.size(), _is_one_unit(draft), prove))
    return results


def _mirrors(proved: Circuit | Netlist, wording: str) -> Callable[[Circuit], str]:
    def prove(result: Circuit) -> str:
        from tcircuit.prove.structure import same_structure

        if not same_structure(as_circuit(proved), result):
            raise ProofError("the network's units are not the gates that were proved")
        return wording

    return prove


def _compares(source: Circuit) -> Callable[[Circuit], str]:
    def prove(result: Circuit) -> str:
        from tcircuit.prove.equivalence import compare

        verdict = compare(source, result, by_position=True, effort="high")
        if not verdict.proof:
            raise ProofError("the network differs from its source")
        return verdict.proof

    return prove
