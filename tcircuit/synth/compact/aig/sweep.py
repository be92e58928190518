"""SAT sweeping (fraiging): signals that compute the same function, or its negation, are merged, and constants folded.

A merged signal becomes a buffer of its representative, which its fanouts then absorb.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tcircuit.model.netlist import Netlist
from tcircuit.solvers.arrays import INT64, Int64Array, Matrix, Record, Records
from tcircuit.solvers.jit import inner, kernel
from tcircuit.synth.compact.core.editor import Context, Editor
from tcircuit.synth.compact.core.edits import add_term
from tcircuit.synth.compact.core.graph import NONE, WORDS, Graph, fanin_edges, should_pause
from tcircuit.synth.compact.core.proposals import Proposals
from tcircuit.synth.compact.core.proving import LARGEST_WINDOW, rewrite, substitute, tighten
from tcircuit.synth.compact.core.pseudo_boolean import REFUTED, SATISFIED, Solver
from tcircuit.synth.compact.core.simulation import EXHAUSTIVE_INPUTS

_MIX = 0x2545F4914F6CDD1D  # the multiplier of xorshift64*, for hashing
_SIMULATIONS = 4  # rounds of patterns, since a false candidate costs far more than a round
_HEAD_START, _IDLE_PART, _REWARD = 2000, 8, 2  # allowances: in advance, one for so many gates, and for each that goes
_SMALL_WINDOW, _MEDIUM_WINDOW, _LARGE_WINDOW, _GROWTH = 40, 300, 3000, 8  # in edges
_FEW_CONFLICTS, _MORE_CONFLICTS, _MOST_CONFLICTS = 100, 300, 3000  # on the first window, on later ones, when adopting
_TRIES, _ADOPTING_TRIES = 3, 16  # among the latest representatives of a class


class _Member(Record):
    group = phase = previous = INT64  # by signal: its class, its value on pattern 0, and the representative before it
    first = latest = INT64  # by class: its representatives


class _Classes(NamedTuple):
    members: Records[_Member]
    strash: Int64Array  # structural hashing: a table of the representatives, by their terms
    allowance: int
    first_adopted: int  # while adopting, the first of the other netlist's signals; else 0


def sweep(netlist: Netlist, context: Context, allowance: int) -> Netlist:
    """`allowance` is the work per gate beyond which only small windows are tried. With 0, only equal gates merge."""
    return _swept(Editor(netlist, context), np.arange(netlist.signals), allowance, 0)


def adopt(netlist: Netlist, other: Netlist, context: Context, allowance: int) -> Netlist:
    """Sweep two netlists as one, preferring the other's gates. It need not be trusted: every merge is proved."""
    editor, inputs = Editor(netlist, context), netlist.inputs
    proposals = Proposals(editor)
    for terms, threshold in other.gates():
        proposals.define(({s + netlist.units * (s > inputs): weight for s, weight in terms}, threshold))
    proposals.apply("restructuring")
    order = np.insert(np.arange(netlist.signals), inputs + 1, netlist.signals + np.arange(other.units))
    return _swept(editor, order, allowance, netlist.signals)


def _swept(editor: Editor, order: NDArray[np.intp], allowance: int, first_adopted: int) -> Netlist:
    members = np.full(len(order), NONE, _Member.dtype)
    members["group"], members["phase"] = _classify(editor, rounds=_SIMULATIONS if allowance else 1)
    classes = _Classes(members, np.zeros(1 << (2 * len(order)).bit_length(), np.int64), allowance, first_adopted)
    editor.run("merging equal signals", _sweep, len(order), editor.context.solver, order, classes)
    return editor.finish()


def _classify(editor: Editor, rounds: int) -> tuple[NDArray[np.intp], Int64Array]:
    """For each signal a class, shared by those that are equal or opposite on all patterns, and its phase."""
    patterns = editor.draw()
    phases, hashes = patterns[:, 0] & 1, np.zeros(len(patterns), np.int64)
    _hash_patterns(patterns, phases, hashes)
    for _ in range(rounds - 1 if editor.netlist.inputs > EXHAUSTIVE_INPUTS else 0):
        _hash_patterns(editor.draw(), phases, hashes)
    return np.unique(hashes, return_inverse=True)[1], phases


@kernel
def _hash_patterns(patterns: Matrix[Int64Array], phases: Int64Array, hashes: Int64Array) -> None:
    for signal in range(len(patterns)):
        total = hashes[signal] * _MIX
        for w in range(WORDS):
            mixed = (patterns[signal, w] ^ -phases[signal]) + np.int64(w) * _MIX
            mixed = (mixed ^ mixed >> 32 & 0xFFFFFFFF) * _MIX
            total += (mixed ^ mixed >> 29) * _MIX
        hashes[signal] = total


@kernel
def _sweep(graph: Graph, done: int, solver: Solver, order: Int64Array, classes: _Classes) -> int:
    members = classes.members
    while done < len(order) and not should_pause(graph):
        signal = order[done]
        done += 1
        if signal > graph.state.inputs:
            for e in fanin_edges(graph, signal):  # read through the buffers that merged signals have become
                fanin = graph.edges[e].fanin
                is_buffer = graph.signals[fanin].tight and graph.signals[fanin].count <= 1
                if is_buffer and substitute(graph, signal, fanin) and should_pause(graph):
                    return done - 1  # to resume at this gate: a wide one, written once for each fanin, fills the arrays
            if _merge_structurally(graph, solver, signal, classes):
                continue
            is_adopted = 0 < classes.first_adopted <= signal
            earned = done // _IDLE_PART + _HEAD_START + _REWARD * (len(order) - graph.state.live)
            is_affordable = graph.state.work < classes.allowance * earned
            if classes.allowance and not is_adopted and _merge_in_class(graph, solver, signal, classes, is_affordable):
                continue
            classes.strash[_strash_slot(graph, signal, classes.strash)] = signal
        if signal >= classes.first_adopted or 0 < signal <= graph.state.inputs:
            group = members[members[signal].group]
            members[signal].previous, group.latest = group.latest, signal
            group.first = signal if group.first == NONE else group.first
    return done


@inner
def _merge_structurally(graph: Graph, solver: Solver, signal: int, classes: _Classes) -> bool:
    """Merge a gate with the constant or its only fanin, or with a gate that has the same terms."""
    node, members = graph.signals[signal], classes.members
    if node.count > 1:
        same = classes.strash[_strash_slot(graph, signal, classes.strash)]
        return same != 0 and _equate(graph, solver, signal, same, members, 0)
    fanin = graph.edges[node.start].fanin if node.count else 0
    return _equate(graph, solver, signal, 0, members, 0) or _equate(graph, solver, signal, fanin, members, 0)


@inner
def _merge_in_class(graph: Graph, solver: Solver, signal: int, classes: _Classes, is_affordable: bool) -> bool:
    """Try the class's first representative and its latest few. Where it has several, false matches are likely."""
    members = classes.members
    first, other = members[members[signal].group].first, members[members[signal].group].latest
    near = _MEDIUM_WINDOW if is_affordable else _SMALL_WINDOW
    far = _LARGE_WINDOW if is_affordable and (first == other or first == 0) else near
    if classes.first_adopted and (graph.signals[signal].outputs or (first == other and is_affordable)):
        near = far = LARGEST_WINDOW
    if first != NONE and _equate(graph, solver, signal, first, members, far):
        return True
    for _ in range(_ADOPTING_TRIES if near == LARGEST_WINDOW else _TRIES if is_affordable else 1):
        if other == first:
            break
        if _equate(graph, solver, signal, other, members, near):
            return True
        other = members[other].previous
    return False


@inner
def _equate(graph: Graph, solver: Solver, signal: int, other: int, members: Records[_Member], most_edges: int) -> bool:
    """Make a signal a buffer of another, on windows that grow up to `most_edges` edges until one settles it."""
    if members[signal].group != members[other].group:
        return False
    gate, inverted = graph.state.gate, members[signal].phase ^ members[other].phase
    gate.count, gate.threshold = 0, 1 - inverted
    if other:
        add_term(gate, other, 1 - 2 * inverted)
    edges = min(most_edges, _SMALL_WINDOW)
    conflicts = _MOST_CONFLICTS if most_edges == LARGEST_WINDOW else _MORE_CONFLICTS
    outcome = rewrite(solver, graph, signal, edges + graph.signals[other].count, _FEW_CONFLICTS)
    while outcome == SATISFIED and edges < most_edges and not solver.reaches_inputs:
        edges = min(most_edges, _GROWTH * edges)
        outcome = rewrite(solver, graph, signal, edges, conflicts)
    return outcome == REFUTED and tighten(solver, graph, signal, 0, 1)


@inner
def _strash_slot(graph: Graph, signal: int, strash: Int64Array) -> int:
    """The slot of the hash table that holds a gate with the same terms in any order, or else is free for it."""
    key = _gate_hash(graph, signal)
    slot = key >> 20 & len(strash) - 1
    while strash[slot] and _gate_hash(graph, strash[slot]) != key:
        slot = (slot + 1) % len(strash)
    return slot


@inner
def _gate_hash(graph: Graph, signal: int) -> int:
    key = graph.signals[signal].threshold * _MIX
    for e in fanin_edges(graph, signal):
        term = (graph.edges[e].fanin * 1000003 + graph.edges[e].weight) * _MIX
        key += (term ^ term >> 31) * _MIX
    return key
