"""Extracts the divisors that covers share, best first, until none saves a gate.

A cover is proved again after every few changes to its cubes. To compare it with the end result would be far harder.
"""

from typing import NamedTuple

import numpy as np

from tcircuit.model.netlist import NETLIST_MAX_FANIN, Netlist
from tcircuit.solvers.arrays import INT64, Int64Array, Record, Records
from tcircuit.solvers.jit import inner, kernel
from tcircuit.synth.compact.aig.ands import add_operand, begin_and, define_and, flatten, is_and, literal_of, split
from tcircuit.synth.compact.aig.divisors import (
    BITS,
    Divisors,
    add_literal,
    best_divisor,
    count_pairs,
    difference,
    new_divisors,
    remove_literal,
)
from tcircuit.synth.compact.aig.sweep import sweep
from tcircuit.synth.compact.core.editor import Context, Editor
from tcircuit.synth.compact.core.edits import define
from tcircuit.synth.compact.core.graph import Graph, fanin_edges, should_pause
from tcircuit.synth.compact.core.proving import load_gate, open_window, rewrite_in_window
from tcircuit.synth.compact.core.pseudo_boolean import Solver

_CHANGES, _CONFLICTS = 12, 1000  # in one proof
_WORK, _WORK_PER_LITERAL = 100_000_000, 2000
_MOST_LITERALS = 1 << 22  # each takes about 50 bytes
_WORTH_REPEATING = 0.7  # of the gates are left. A very long cover is cut up, and its divisors do not all fit at once
_DIVISOR_GATES = 3  # at most
_MASK = (1 << BITS) - 1


class _Use(Record):
    cube = next = INT64  # a cube that has had a literal, and the use of it before. Entry 0 stands for none


class _Task(Record):
    a = b = INT64  # the divisor that is being extracted
    first = literal = INT64  # the first of its gates, and the literal of the last
    use = is_negated = INT64  # the next use to look at: of a literal of `a`, and then of its negation
    uses = budget = INT64


class _Extraction(NamedTuple):
    task: _Task
    divisors: Divisors
    uses: Records[_Use]
    latest: Int64Array  # by literal, its last use. Extraction ends when a new literal would not fit here, or in `BITS`


def factor(netlist: Netlist, context: Context) -> Netlist:
    """Its ANDs may be of any width, and those of the result have two inputs."""
    while True:
        before, netlist = netlist.units, sweep(_factored_once(netlist, context), context, 0)
        if before < NETLIST_MAX_FANIN or netlist.units > _WORTH_REPEATING * before:
            return netlist


def _factored_once(netlist: Netlist, context: Context) -> Netlist:
    editor, is_cover = Editor(netlist, context), np.zeros(netlist.signals, np.int64)
    editor.run("factoring", flatten, netlist.units, context.solver, is_cover)
    cubes, literals = _list_cubes(editor.graph, is_cover, new_divisors(0, 0))
    if 2 * netlist.signals <= _MASK and literals <= _MOST_LITERALS:
        divisors, uses = new_divisors(cubes, literals), _Use.zeros(2 * literals + cubes + 1)
        latest = np.zeros(min(2 * (netlist.signals + _DIVISOR_GATES * (literals + 1)), _MASK), np.int64)
        extraction = _Extraction(_Task.new(), divisors, uses, latest)
        extraction.task["budget"] = _WORK + _WORK_PER_LITERAL * literals
        _list_cubes(editor.graph, is_cover, divisors)
        editor.run("factoring", _extract, cubes + 1, context.solver, extraction)
    editor.run("factoring", split, signals := int(editor.graph.state["signals"]), context.solver, signals)
    return editor.finish()


@kernel
def _list_cubes(graph: Graph, is_cover: Int64Array, divisors: Divisors) -> tuple[int, int]:
    """Count the cubes and their literals, and fill them in if there is room."""
    cubes = literals = 0
    for cover in range(len(is_cover)):
        if not (is_cover[cover] and graph.signals[cover].refs and is_and(graph, cover)):
            continue
        first = cubes
        for e in fanin_edges(graph, cover):
            fanin = graph.edges[e].fanin
            is_product = fanin > graph.state.inputs and not is_cover[fanin]
            count = graph.signals[fanin].count if is_product else 1
            if len(divisors.cubes):
                cube = divisors.cubes[cubes]
                cube.cover, cube.first, cube.last = cover, first, first + graph.signals[cover].count
                cube.start, cube.count, cube.literal = literals, count, literal_of(graph, e) ^ 1
                for k in range(count):
                    literal = literal_of(graph, graph.signals[fanin].start + k) if is_product else cube.literal
                    divisors.literals[literals + k] = literal
            cubes, literals = cubes + 1, literals + count
    return cubes, literals


@kernel
def _extract(graph: Graph, done: int, solver: Solver, extraction: _Extraction) -> int:
    """Count each cube's divisors, and then, as one last step, extract them."""
    task, divisors, _, latest = extraction
    while not should_pause(graph):
        if graph.state.work > task.budget:
            return len(divisors.cubes) + 1
        if done < len(divisors.cubes):
            cube = divisors.cubes[done]
            count, cube.count = cube.count, 0
            for k in range(cube.start, cube.start + count):
                _add(extraction, done, divisors.literals[k])
            count_pairs(divisors, cube, 1, done)
            done += 1
        elif task.use and task.is_negated:
            _shorten_cube(graph, solver, extraction)
        elif task.use:
            _divide_cover(graph, solver, extraction)
        elif task.a and task.b <= _MASK and not task.is_negated:
            task.use, task.is_negated = latest[task.a ^ 1], True
        elif not _begin_divisor(graph, solver, extraction):
            return done + 1
        graph.state.work, divisors.counts.work = graph.state.work + divisors.counts.work, 0
    return done


@inner
def _add(extraction: _Extraction, cube: int, literal: int) -> None:
    add_literal(extraction.divisors, extraction.divisors.cubes[cube], literal)
    extraction.task.uses += 1
    use = extraction.uses[extraction.task.uses]
    use.cube, use.next, extraction.latest[literal] = cube, extraction.latest[literal], extraction.task.uses


@inner
def _begin_divisor(graph: Graph, solver: Solver, extraction: _Extraction) -> bool:
    task = extraction.task
    task.a, task.b = best_divisor(extraction.divisors)
    if not task.a or 2 * (graph.state.signals + _DIVISOR_GATES) > len(extraction.latest):
        return False
    open_window(solver, graph)
    task.first, task.use, task.is_negated = graph.state.signals, extraction.latest[task.a & _MASK], False
    a, b = _define_product(graph, solver, task.a), _define_product(graph, solver, task.b)
    task.literal = define_and(graph, solver, a ^ 1, b ^ 1) ^ 1
    return True


@inner
def _define_product(graph: Graph, solver: Solver, packed: int) -> int:
    literal = packed & _MASK
    for shift in (BITS, 2 * BITS):
        if packed >> shift:
            literal = define_and(graph, solver, literal, packed >> shift & _MASK)
    return literal


@inner
def _divide_cover(graph: Graph, solver: Solver, extraction: _Extraction) -> None:
    """Merge the next few pairs of cubes that belong to one cover, and prove it anew."""
    task, divisors, uses, _ = extraction
    head, changes = divisors.cubes[uses[task.use].cube], 0
    open_window(solver, graph)
    while task.use and divisors.cubes[uses[task.use].cube].cover == head.cover and changes < _CHANGES:
        changes += _merge_pair(graph, solver, extraction, uses[task.use].cube)
        task.use = uses[task.use].next
    if not changes:
        return
    for signal in range(task.first, (task.literal >> 1) + 1):
        load_gate(solver, graph, signal)
    load_gate(solver, graph, head.cover)
    begin_and(graph)
    for k in range(head.first, head.last):
        if divisors.cubes[k].count and not add_operand(graph, divisors.cubes[k].literal ^ 1):
            return
    rewrite_in_window(solver, graph, head.cover, _CONFLICTS)


@inner
def _merge_pair(graph: Graph, solver: Solver, extraction: _Extraction, number: int) -> bool:
    """If a cube and another are a multiple of the divisor, make them one, and put all three gates in the window."""
    task, divisors, cube = extraction.task, extraction.divisors, extraction.divisors.cubes[number]
    divisors.counts.work += cube.last - cube.first
    for k in range(cube.first, cube.last if cube.count else 0):
        other = divisors.cubes[k]
        a, b, _ = difference(divisors, cube, other)
        if a == task.a and b == task.b:
            for old in (cube, other):
                if old.count > 1 or old.literal != divisors.literals[old.start]:
                    load_gate(solver, graph, old.literal >> 1)
            count_pairs(divisors, other, -1, other.last)
            while other.count:
                remove_literal(divisors, other, other.start + other.count - 1)
            _divide_cube(graph, extraction, number)
            cube.literal = 2 * define(graph) if cube.count > 1 else task.literal
            if cube.count > 1:
                load_gate(solver, graph, cube.literal >> 1)
            return True
    return False


@inner
def _shorten_cube(graph: Graph, solver: Solver, extraction: _Extraction) -> None:
    """Put the divisor's negation in the next cube, if that has both its literals. The cube keeps its function."""
    task, divisors, uses, _ = extraction
    number, task.use, found = uses[task.use].cube, uses[task.use].next, 0
    cube = divisors.cubes[number]
    for k in range(cube.start, cube.start + cube.count):
        found += _is_in(divisors.literals[k] ^ 1, task)
    divisors.counts.work += cube.count
    if found == 2:
        _divide_cube(graph, extraction, number)
        open_window(solver, graph)
        load_gate(solver, graph, cube.literal >> 1)
        load_gate(solver, graph, task.literal >> 1)
        rewrite_in_window(solver, graph, cube.literal >> 1, _CONFLICTS)


@inner
def _divide_cube(graph: Graph, extraction: _Extraction, number: int) -> None:
    """Put the divisor in the place of its literals, and propose the cube's new gate."""
    task, divisors, cube = extraction.task, extraction.divisors, extraction.divisors.cubes[number]
    count_pairs(divisors, cube, -1, cube.last)
    for k in range(cube.start + cube.count - 1, cube.start - 1, -1):
        if _is_in(divisors.literals[k] ^ task.is_negated, task):
            remove_literal(divisors, cube, k)
    _add(extraction, number, task.literal ^ task.is_negated)
    count_pairs(divisors, cube, 1, cube.last)
    begin_and(graph)
    for k in range(cube.start, cube.start + cube.count):
        add_operand(graph, divisors.literals[k])


@inner
def _is_in(literal: int, task: _Task) -> bool:
    for shift in (0, BITS, 2 * BITS):
        if literal == task.a >> shift & _MASK or literal == task.b >> shift & _MASK:
            return True
    return False
