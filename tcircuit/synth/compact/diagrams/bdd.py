"""Binary decision diagrams with complement edges (Brace, Rudell and Bryant, 1990), within a budget.

A function is a node's literal, and node 0 is false. A node comes after its children, and its `low` is never inverted.
"""

from typing import NamedTuple

import numpy as np

from tcircuit.solvers.arrays import INT32, INT64, Int32Array, Int64Array, Matrix, Record, Records
from tcircuit.solvers.jit import inner, kernel
from tcircuit.synth.compact.core.graph import NONE

_MIX = 0x2545F4914F6CDD1D


class _Node(Record):
    level = low = high = INT32


class _Call(Record):
    a = b = result = level = INT32  # a conjunction. On the stack, `result` is that of the low half, once it is known


class _Counts(Record):
    nodes = work = limit = INT64  # once the work is past the limit, results mean nothing


class Diagram(NamedTuple):
    counts: _Counts
    nodes: Records[_Node]
    unique: Int32Array  # a hash table of the nodes
    computed: Records[_Call]
    stack: Records[_Call]
    order: Int64Array  # the input's signal at each level, top first


def new_diagram(order: Int64Array, budget: int) -> Diagram:
    """With room for this much work."""
    inputs = len(order)
    size = 1 << (budget // 2 + 2 * inputs + 4).bit_length()
    nodes, counts = _Node.zeros(size // 2), _Counts.new()
    nodes["level"][0], counts["nodes"] = inputs, 1
    return Diagram(counts, nodes, np.zeros(size, np.int32), _Call.zeros(size // 8), _Call.zeros(inputs + 1), order)


@kernel
def build(bdd: Diagram, operands: Matrix[Int64Array], functions: Int64Array, budget: int, gate_budget: int) -> None:
    """Fill in the function of each signal. They come as NONE, which stays for those that are too costly, or no ANDs."""
    counts, functions[0] = bdd.counts, 0
    for level in range(len(bdd.order)):
        functions[bdd.order[level]] = node_of(bdd, level, 0, 1)
    for signal in range(len(bdd.order) + 1, len(operands)):
        a, b = operands[signal, 0], operands[signal, 1]
        if a and functions[a >> 1] != NONE and functions[b >> 1] != NONE:
            counts.limit = min(budget, counts.work + gate_budget)
            function = both(bdd, functions[a >> 1] ^ a & 1, functions[b >> 1] ^ b & 1)
            functions[signal] = NONE if is_spent(bdd) else function


@inner
def is_spent(bdd: Diagram) -> bool:
    return bdd.counts.work > bdd.counts.limit or bdd.counts.nodes + len(bdd.order) >= len(bdd.nodes)


@inner
def _hash(a: int, b: int, c: int) -> int:
    return ((a * 0x9E3779B1 + b) * 0x85EBCA6B + c) * _MIX >> 33 & 0x3FFFFFFF


@inner
def node_of(bdd: Diagram, level: int, low: int, high: int) -> int:
    """The function that is `high` where the level's input is 1, and else `low`."""
    if low == high:
        return low
    inverted, mask = low & 1, len(bdd.unique) - 1
    low, high = low ^ inverted, high ^ inverted
    slot = _hash(level, low, high) & mask
    while bdd.unique[slot]:
        node = bdd.nodes[bdd.unique[slot]]
        if node.level == level and node.low == low and node.high == high:
            return 2 * int(bdd.unique[slot]) + inverted
        slot = (slot + 1) & mask
    node, bdd.unique[slot] = bdd.nodes[bdd.counts.nodes], bdd.counts.nodes
    node.level, node.low, node.high = level, low, high
    bdd.counts.nodes += 1
    return 2 * bdd.counts.nodes - 2 + inverted


@inner
def top_level(bdd: Diagram, a: int, b: int) -> int:
    return min(bdd.nodes[a >> 1].level, bdd.nodes[b >> 1].level)


@inner
def cofactor(bdd: Diagram, function: int, level: int, value: int) -> int:
    node = bdd.nodes[function >> 1]
    return function if node.level != level else (node.high if value else node.low) ^ function & 1


@inner
def both(bdd: Diagram, a: int, b: int) -> int:
    depth, mask = 0, len(bdd.computed) - 1
    while True:
        a, b = min(a, b), max(a, b)
        known = bdd.computed[_hash(a, b, 0) & mask]
        if a == 0 or a == b ^ 1:
            result = 0
        elif a == 1 or a == b:
            result = b
        elif known.a == a and known.b == b:
            result = known.result
        else:
            bdd.counts.work += 1
            if is_spent(bdd):
                return 0
            call, depth = bdd.stack[depth], depth + 1
            call.a, call.b, call.result, call.level = a, b, NONE, top_level(bdd, a, b)
            a, b = cofactor(bdd, a, call.level, 0), cofactor(bdd, b, call.level, 0)
            continue
        while depth and bdd.stack[depth - 1].result != NONE:
            call, depth = bdd.stack[depth - 1], depth - 1
            result, known = node_of(bdd, call.level, call.result, result), bdd.computed[_hash(call.a, call.b, 0) & mask]
            known.a, known.b, known.result = call.a, call.b, result
        if not depth:
            return result
        call = bdd.stack[depth - 1]
        call.result, a, b = result, cofactor(bdd, call.a, call.level, 1), cofactor(bdd, call.b, call.level, 1)


@inner
def either(bdd: Diagram, a: int, b: int) -> int:
    return both(bdd, a ^ 1, b ^ 1) ^ 1


@kernel
def mark_children(bdd: Diagram, marks: Int64Array) -> None:
    """Mark every node below those that are marked."""
    for k in range(len(marks) - 1, 0, -1):
        if marks[k]:
            marks[bdd.nodes[k].low >> 1] = marks[bdd.nodes[k].high >> 1] = 1
