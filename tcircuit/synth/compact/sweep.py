"""SAT sweeping: signals that compute the same function, or its negation, are merged, and constants are folded.

A merged signal becomes a buffer of its representative, which its readers then absorb.
"""

import numpy as np
from numpy.typing import NDArray

from tcircuit.jit import Array, Record, inner, kernel, scalars
from tcircuit.netlist import Netlist
from tcircuit.synth.compact.claims import rewrite, substitute, tighten
from tcircuit.synth.compact.editor import Context, Editor
from tcircuit.synth.compact.proposals import Proposals
from tcircuit.synth.compact.solver import REFUTED, SATISFIED
from tcircuit.synth.compact.space import NONE, PATTERNS, Space, add_term, edges_of, should_pause

# By signal: its class of equal patterns, its value on the first pattern, and the representative before it in its class.
# By class: the first and the latest representative.
_MEMBER = np.dtype(scalars("kind phase previous first latest"))
_MIX = 0x2545F4914F6CDD1D


def sweep(netlist: Netlist, context: Context, allowance: int, preferred: Netlist | None = None) -> Netlist:
    """`allowance` is the work per gate, beyond which only small windows are tried.

    The gates of `preferred`, a netlist that need not be trusted, take over wherever they are proved equal.
    """
    editor = Editor(netlist, context)
    order = np.arange(netlist.signals)
    if preferred is not None:
        proposals, inputs = Proposals(editor), netlist.inputs
        for terms, threshold in preferred.gates():
            proposals.define(({s + netlist.units * (s > inputs): weight for s, weight in terms}, threshold))
        proposals.apply("restructuring")
        order = np.insert(order, inputs + 1, netlist.signals + np.arange(preferred.units))
    members = np.full(len(order), NONE, _MEMBER)
    members["kind"], members["phase"] = classify(editor, rounds=16 if allowance else 1)
    twins = np.zeros(1 << (2 * len(order)).bit_length(), np.int64)
    editor.run("merging equal signals", _sweep, len(order), context.solver, order, members, twins, allowance)
    return editor.finish()


def classify(editor: Editor, rounds: int) -> tuple[NDArray[np.intp], NDArray[np.uint8]]:
    """For each signal a class, shared by those that are equal or opposite on all patterns, and its phase."""
    patterns = editor.simulate()
    phases, hashes = patterns[:, 0].copy(), np.zeros(len(patterns), np.int64)
    for done in range(1, rounds + 1):
        _hash_patterns(patterns.view(np.int64), phases, hashes)
        if done == rounds or 1 << min(editor.netlist.inputs, 30) <= PATTERNS:
            break
        patterns = editor.simulate()
    return np.unique(hashes, return_inverse=True)[1], phases


@kernel
def _hash_patterns(words: Array, phases: Array, hashes: Array) -> None:
    for signal in range(len(words)):
        flip, mixed = 0x0101010101010101 * np.int64(phases[signal]), hashes[signal]
        for k in range(0, PATTERNS // 8, 8):
            packed = 0
            for bit in range(8):
                packed |= (words[signal, k + bit] ^ flip) << bit
            mixed = (mixed ^ mixed >> 29 ^ packed) * _MIX
        hashes[signal] = mixed


@kernel
def _sweep(space: Space, done: int, solver: Record, order: Array, members: Array, twins: Array, allowance: int) -> int:
    while done < len(order) and not should_pause(space):
        signal = order[done]
        done += 1
        if signal > space.state.inputs:
            _absorb_buffers(space, signal)
            is_affordable = space.state.work < allowance * (done + len(order) // 4 + 2000)
            if _merge(space, solver, signal, members, twins, allowance > 0, is_affordable):
                continue
        kind = members[members[signal].kind]
        members[signal].previous, kind.latest = kind.latest, signal
        kind.first = signal if kind.first == NONE else kind.first
    return done


@inner
def _absorb_buffers(space: Space, signal: int) -> None:
    for e in edges_of(space, signal):
        source = space.signals[space.edges[e].source]
        if source.tight and source.count <= 1:
            substitute(space, signal, space.edges[e].source)


@inner
def _merge(space: Space, solver: Record, signal: int, members: Array, twins: Array, search: bool, far: bool) -> bool:
    """Try the likeliest equals first: the constant, a source, a gate with the same terms, then the class."""
    own, member = space.signals[signal], members[signal]
    if own.count == 0:
        return _equate(space, solver, signal, 0, members, 0)
    if own.count == 1:
        source = space.edges[own.start].source
        return _equate(space, solver, signal, source, members, 0) or _equate(space, solver, signal, 0, members, 0)
    slot = _twin_slot(space, signal, twins)
    if twins[slot] and _equate(space, solver, signal, twins[slot], members, 0):
        return True
    first, other = members[member.kind].first, members[member.kind].latest
    reach = 3000 if far and (first == other or first == 0) else 300 if far else 40
    if search and first != NONE and _equate(space, solver, signal, first, members, reach):
        return True
    for _ in range(3 if far else 1):
        if not search or other == first:
            break
        if _equate(space, solver, signal, other, members, min(reach, 300)):
            return True
        other = members[other].previous
    twins[slot] = signal
    return False


@inner
def _equate(space: Space, solver: Record, signal: int, other: int, members: Array, reach: int) -> bool:
    """Make a signal a buffer of another, on windows that grow up to `reach` edges while they give counterexamples."""
    if members[signal].kind != members[other].kind:
        return False
    gate, inverted = space.state.gate, members[signal].phase ^ members[other].phase
    gate.count, gate.threshold = 0, 1 - inverted
    if other:
        add_term(gate, other, 1 - 2 * inverted)
    edges = min(reach, 40)
    outcome = rewrite(solver, space, signal, edges + space.signals[other].count, 100)
    while outcome == SATISFIED and edges < reach:
        edges = min(reach, 10 * edges)
        outcome = rewrite(solver, space, signal, edges, 300)
    return outcome == REFUTED and tighten(solver, space, signal, 0, 1)


@inner
def _twin_slot(space: Space, signal: int, twins: Array) -> int:
    """The slot of the hash table that holds a gate with the same terms in any order, or else is free for it."""
    key = _gate_hash(space, signal)
    slot: int = key >> 20 & len(twins) - 1
    while twins[slot] and _gate_hash(space, twins[slot]) != key:
        slot = (slot + 1) % len(twins)
    return slot


@inner
def _gate_hash(space: Space, signal: int) -> int:
    key: int = space.signals[signal].threshold * _MIX
    for e in edges_of(space, signal):
        term = (np.int64(space.edges[e].source) * 1000003 + space.edges[e].weight) * _MIX
        key += (term ^ term >> 31) * _MIX
    return key
