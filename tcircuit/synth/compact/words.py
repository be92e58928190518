"""Rebuilds trees of adders and of XORs as the digits of weighted sums."""

from collections import Counter
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

import numpy as np

from tcircuit import progress
from tcircuit.netlist import Netlist
from tcircuit.prove.polynomial import MOST_FACTORS, ONE, Monomial, Rule, equation_rule, tight_rule
from tcircuit.prove.words import Expansion, Word, check_digits, check_words
from tcircuit.synth.compact.digits import Sum, build_sum
from tcircuit.synth.compact.editor import Context, Editor
from tcircuit.synth.compact.expansion import BITS, Graph, Reader, Reading
from tcircuit.synth.compact.proposals import Proposals
from tcircuit.synth.compact.relations import relate_all
from tcircuit.synth.compact.shrink import Style, levels, tools_for

_RELATING = Style(divisors=40, window=300, rounds=20, conflicts=300)
_LOOP_SEARCH = 150_000  # signals visited, in all


class _Plan(NamedTuple):
    reading: Reading
    gain: float


def rebuild_words(netlist: Netlist, context: Context, through_shared: bool = False) -> Netlist:
    """The digits that were rebuilt come back as buffers."""
    editor = Editor(netlist, context)
    graph = _related(editor)
    plans = _acyclic(graph, _plan_words(graph, context, through_shared), context)
    proposals, pairs, blocks = Proposals(editor), [], []
    for reading, _ in plans:
        products = _numbered_products(reading, proposals.next)
        for monomial in products:
            proposals.define((dict.fromkeys(sorted(monomial), 1), len(monomial)))
        total = _sum_of(reading, products, proposals.next, context)
        for block in total.blocks:
            for gate in block.gates():
                proposals.define(gate)
        blocks += total.blocks
        expansions = [block.digits[-1] for block in reversed(total.blocks)] + list(products.values())
        pairs.append((reading.word, Word(total.digits, [Expansion(signal) for signal in expansions])))
    proposals.apply("rebuilding words")
    for block in blocks:
        check_digits(editor.checker, block.digits)
    check_words(editor.checker, pairs, BITS)
    return editor.finish()


def _related(editor: Editor) -> Graph:
    netlist = editor.netlist
    order = np.argsort(levels(netlist), kind="stable")
    ranks = editor.space.signals["rank"][: netlist.signals] = np.argsort(order)
    unknown, equations = order[(order > netlist.inputs) & ~netlist.tight[order]], np.zeros(netlist.signals, np.int64)
    editor.simulate()
    editor.run("finding sums", relate_all, len(unknown), tools_for(editor.context, _RELATING), unknown, equations)
    relations: dict[int, tuple[int, Rule]] = {}
    for signal in np.flatnonzero(netlist.tight | (equations > 0)).tolist():
        equation = int(equations[signal])
        rule = equation_rule(editor.checker.gate(equation), signal) if equation else tight_rule(netlist.gate(signal))
        relations[signal] = equation, rule
    return Graph(netlist, ranks, relations)


def _plan_words(graph: Graph, context: Context, through_shared: bool) -> list[_Plan]:
    """Try each signal that could be a top digit, latest first, and keep the words that save units."""
    plans, claimed = [], set[int]()
    carries = {graph.lead(signal)[0] for signal in np.flatnonzero(graph.netlist.tight).tolist()}
    tops = sorted(carries.union(*(graph.led_by[c] for c in carries)), key=graph.ranks.__getitem__, reverse=True)
    patience = 20 * graph.netlist.signals + 20_000  # work, since the attempts that fail may overlap
    for done, top in enumerate(tops):
        if top in claimed or not graph.refs[top] or top <= graph.netlist.inputs or patience < 0:
            continue
        progress.advance("reading words", done, len(tops))
        reader = Reader(graph, top, claimed, through_shared)
        readings = [reader.linear()]
        if readings[0] and len(readings[0].word.digits) > 3:
            readings.append(reader.products())
        patience -= reader.work
        plan = max((_weighed(r, context) for r in readings if r), key=lambda plan: plan.gain, default=None)
        if plan and plan.gain > 0.25:
            plans.append(plan)
            patience += reader.work
            claimed.update(literal >> 1 for literal in plan.reading.word.digits)
            for signal, count in plan.reading.released.items():
                graph.refs[signal] -= count
            for signal in _read_by(plan.reading):
                graph.refs[signal] += 1
    return plans


def _read_by(reading: Reading) -> Monomial:
    return ONE.union(*reading.terms)


def _numbered_products(reading: Reading, first: int) -> dict[Monomial, int]:
    factors = sorted((monomial for monomial in reading.terms if len(monomial) > 1), key=sorted)
    return {monomial: signal for signal, monomial in enumerate(factors, first)}


def _weighed(reading: Reading, context: Context) -> _Plan:
    products = _numbered_products(reading, 1 << 40)
    if any(len(monomial) > min(MOST_FACTORS, context.max_fanin) for monomial in products):
        return _Plan(reading, 0)
    blocks = _sum_of(reading, products, 1 << 41, context).blocks
    if any(max(block.weights.values()) > context.max_weight for block in blocks):
        return _Plan(reading, 0)
    return _Plan(reading, reading.saving - len(products) - sum(len(block.digits) for block in blocks))


def _sum_of(reading: Reading, products: dict[Monomial, int], first: int, context: Context) -> Sum:
    """A negative term is the positive one of the inverted signal, less a constant."""
    addends, constant = Counter[int](), reading.terms.get(ONE, 0)
    for monomial in sorted(reading.terms.keys() - {ONE}, key=sorted):
        signal, coefficient = products[monomial] if len(monomial) > 1 else min(monomial), reading.terms[monomial]
        addends[2 * signal + (coefficient < 0)] = abs(coefficient)
        constant += min(coefficient, 0)
    addends[1] = constant
    return build_sum(addends, len(reading.word.digits), first, context.max_weight, context.max_fanin, reading.breaks)


def _acyclic(graph: Graph, plans: list[_Plan], context: Context) -> list[_Plan]:
    """A new digit reads the higher columns of its block too, which may close a loop. Cut the block, or drop it."""
    for _ in range(6 + _LOOP_SEARCH // graph.netlist.signals):
        if all(len(plan.reading.word.digits) == 1 for plan in plans):
            break
        reads = dict(enumerate(graph.sources))
        for reading, _ in plans:
            products = _numbered_products(reading, len(reads))
            reads.update((signal, sorted(monomial)) for monomial, signal in products.items())
            total = _sum_of(reading, products, len(reads), context)
            for weights, digits in total.blocks:
                reads.update({digits[0]: [literal >> 1 for literal in weights]} | {d: [digits[0]] for d in digits[1:]})
            reads.update((old >> 1, [new >> 1]) for old, new in zip(reading.word.digits, total.digits, strict=True))
        try:
            TopologicalSorter(reads).prepare()
        except CycleError as error:
            cycle = set(error.args[1])
            on_cycle = (plan for plan in plans if any(literal >> 1 in cycle for literal in plan.reading.word.digits))
            plan = min(on_cycle, key=lambda plan: (len(plan.reading.word.digits) == 1, plan.gain))
            columns = {(c & -c).bit_length() - 1 for monomial, c in plan.reading.terms.items() if monomial & cycle}
            if columns <= plan.reading.breaks:
                plans.remove(plan)
            plan.reading.breaks |= columns
        else:
            return plans
    return [plan for plan in plans if len(plan.reading.word.digits) == 1]
