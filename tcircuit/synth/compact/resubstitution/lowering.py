"""Moves units to earlier layers, by taking in their latest fanins or by resubstitution."""

import numpy as np

from tcircuit.model.netlist import Netlist
from tcircuit.solvers.arrays import Int64Array
from tcircuit.solvers.jit import inner, kernel
from tcircuit.synth.compact.core.editor import Context, Editor
from tcircuit.synth.compact.core.edits import roll_back
from tcircuit.synth.compact.core.graph import (
    NONE,
    Graph,
    fanin_edges,
    should_pause,
)
from tcircuit.synth.compact.core.levels import levels
from tcircuit.synth.compact.core.proving import substitute, tighten
from tcircuit.synth.compact.core.settings import PassSettings
from tcircuit.synth.compact.core.simulation import looks_tight
from tcircuit.synth.compact.resubstitution.collapsing import collapse_into
from tcircuit.synth.compact.resubstitution.divisors import lowest_rank
from tcircuit.synth.compact.resubstitution.passes import prepare
from tcircuit.synth.compact.resubstitution.resubstitute import Resubstitution, resubstitute

_DEPTH_WINDOW, _DEPTH_CONFLICTS = 100, 100  # to prove a fanin tight for the sake of depth
_DEPTH_EDITS, _DEPTH_FANIN = 32, 256  # a layer is not worth more fanins collapsed, or a wider gate


def reduce_depth(netlist: Netlist, context: Context, settings: PassSettings, budget: int, goal: int) -> Netlist:
    """One pass that spends wires to shorten the paths that are longer than `goal`."""
    resub = prepare(editor := Editor(netlist, context), settings, budget)
    ranks, heights = levels(netlist)
    editor.graph.signals["rank"][: netlist.signals] = ranks
    order = np.argsort(ranks, kind="stable")[netlist.inputs + 1 :]
    editor.run("removing layers", lower_units, len(order), resub, order, np.maximum(goal - heights, 1))
    return editor.finish()


@kernel
def lower_units(graph: Graph, done: int, resub: Resubstitution, order: Int64Array, due: Int64Array) -> int:
    """Move each unit towards the layer in which it is due, while a gate is found for it. Here a rank is a layer."""
    while done < len(order) and not should_pause(graph):
        signal, node = order[done], graph.signals[order[done]]
        done += 1
        node.rank = lowest_rank(graph, signal)
        while node.refs and node.rank > due[signal] and graph.state.work < resub.task.budget:
            node.rank -= 1
            is_lowered = _skip_late_fanins(graph, resub, signal)
            if not is_lowered and not resubstitute(graph, resub, signal, 0, NONE, graph.state.max_fanin):
                node.rank += 1
                break
    return done


@inner
def _skip_late_fanins(graph: Graph, resub: Resubstitution, signal: int) -> bool:
    """Eliminate or collapse each fanin that does not rank below a unit, or change nothing."""
    state, signals = graph.state, graph.signals
    edits, log = state.edits, state.log
    for e in fanin_edges(graph, signal):
        fanin = graph.edges[e].fanin
        if signals[fanin].rank < signals[signal].rank:
            continue
        is_linear = looks_tight(graph, fanin)
        is_linear = is_linear and tighten(resub.solver, graph, fanin, _DEPTH_WINDOW, _DEPTH_CONFLICTS)
        is_room = state.edits - edits < _DEPTH_EDITS and signals[signal].count + signals[fanin].count < _DEPTH_FANIN
        is_done = is_room and is_linear and substitute(graph, signal, fanin)
        if not (is_done or (is_room and collapse_into(graph, resub, signal, fanin))):
            roll_back(graph, edits, log, state.signals)
            return False
    return True
