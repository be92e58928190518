"""Rebuilds trees of adders and of XORs as the digits of weighted sums."""

from collections import deque

import numpy as np

from tcircuit import progress
from tcircuit.model.netlist import NETLIST_MAX_FANIN, Netlist
from tcircuit.model.order import LoopError, depth_first
from tcircuit.prove.checker.polynomial import ONE
from tcircuit.prove.checker.steps import Expansion, Word, words_step
from tcircuit.synth.compact.arithmetic.design import PROOF_ONLY_WEIGHT, Design, compact_designs, shallow_design
from tcircuit.synth.compact.arithmetic.expansion import BITS, Reach, Rewriter, WordSum
from tcircuit.synth.compact.arithmetic.generator.splitting import MAJORITY_FANIN, SPLIT_UNITS, splits_sums
from tcircuit.synth.compact.arithmetic.view import RelationView, find_relations
from tcircuit.synth.compact.core.editor import Context, Editor
from tcircuit.synth.compact.core.proposals import Proposals
from tcircuit.synth.effort import FINDING_RELATIONS

_LOOP_TRIES, _LOOP_SEARCH = 6, 150_000  # searches for a loop, and the signals that further ones may visit
_WASTE, _WASTE_PER_SIGNAL = 20_000, 20  # the work allowed for attempts that fail, which may overlap
_PRODUCT_DIGITS = 4  # a shorter word is not multiplied out
_LOOSE_LIMITS = 255, NETLIST_MAX_FANIN

_Limits = tuple[int, int]  # on weights and on fan-in


def rebuild_words(netlist: Netlist, context: Context, reach: Reach, layers: int | None = None) -> Netlist:
    """The digits that were rebuilt come back as buffers. With `layers`, each sum takes so many, or as few as it can."""
    editor = Editor(netlist, context)
    view, proposals = find_relations(editor, FINDING_RELATIONS, {}), Proposals(editor)
    limits = context.max_weight, max(context.max_fanin, MAJORITY_FANIN)
    if layers is None:
        for signal in np.flatnonzero(netlist.tight).tolist() if splits_sums(context) else ():
            view.areas[signal] = SPLIT_UNITS
        designs = _choose_words(view, limits, reach)
    else:  # a sum is worth finding even if the limits leave it no smaller
        sums = (design.found for design in _choose_words(view, _LOOSE_LIMITS, reach))
        designs = [design for found in sums if (design := shallow_design(found, layers, *limits))]
    pairs, steps = [], list[int]()
    for design in _acyclic(view, designs):
        old = _with_missing_digits(design.found, proposals)
        builder, new = design.build(proposals.next)
        for gate in builder.defined:
            proposals.define(gate)
        pairs.append((old, new))
        steps += builder.steps()
    proposals.apply("rebuilding words")
    checker = editor.close()
    checker.check(steps + words_step(pairs, BITS))
    return checker.result()


def _with_missing_digits(found: WordSum, proposals: Proposals) -> Word:
    signals = {digit: proposals.define(gate, tight=True) for digit, gate in found.missing.items()}
    digits = [2 * signals.get(literal >> 1, literal >> 1) + (literal & 1) for literal in found.word.digits]
    return Word(digits, [Expansion(signals.get(s, s), equation) for s, equation in found.word.expansions])


def _choose_words(view: RelationView, limits: _Limits, reach: Reach) -> list[Design]:
    """Try each signal that could be a top digit, latest first, and keep the words that save units."""
    designs, taken = [], set[int]()
    carries = {view.lead(signal)[0] for signal in np.flatnonzero(view.netlist.tight).tolist()}
    triples = np.flatnonzero(np.diff(view.netlist.starts) == 3).tolist()
    carries.update(filter(view.missing_sum, [*view.led_by, *triples]))
    tops = sorted(carries.union(*(view.led_by[c] for c in carries)), key=view.ranks.__getitem__, reverse=True)
    patience = _WASTE + _WASTE_PER_SIGNAL * view.netlist.signals
    for done, top in enumerate(tops):
        if top in taken or not view.refs[top] or top <= view.netlist.inputs or patience < 0:
            continue
        progress.advance("reading words", done, len(tops))
        design, work = _best(view, top, taken, limits, reach)
        if design is None:
            patience -= work
            continue
        designs.append(design)
        taken.update(literal >> 1 for literal in design.found.word.digits)
        for signal, count in design.found.released.items():
            view.refs[signal] -= count
        for signal in ONE.union(*design.found.terms):
            view.refs[signal] += 1
    return designs


def _best(view: RelationView, top: int, taken: set[int], limits: _Limits, reach: Reach) -> tuple[Design | None, int]:
    """The best design for the word below a top digit, if any saves units, and the work that it took to look."""
    sums, work = [], 0
    for adds_missing in (True, False):
        rewriter = Rewriter(view, top, taken, reach, adds_missing)
        sums.append(linear := rewriter.linear())
        is_long = linear and len(linear.word.digits) >= _PRODUCT_DIGITS
        if linear and is_long and not rewriter.has_operands and view.reads_inputs(linear.terms):
            sums.append(products := rewriter.products())
            if reach != Reach.UNSHARED and products and len(products.terms) < len(linear.terms):
                sums.remove(linear)  # some of its addends were adders themselves
        work += rewriter.work
        if not rewriter.missing:
            break
    designs = (design for found in sums if found for design in compact_designs(found, *limits))
    return max(designs, key=lambda design: design.gain, default=None), work


def _acyclic(view: RelationView, designs: list[Design]) -> list[Design]:
    """A new digit reads the higher columns of its block too, which may close a loop. Cut the block, or drop it."""
    for _ in range(_LOOP_TRIES + _LOOP_SEARCH // view.netlist.signals):
        if all(_is_one_signal(design) for design in designs) or not (cycle := _find_cycle(view, designs)):
            return designs
        on_cycle = (design for design in designs if any(literal >> 1 in cycle for literal in design.found.word.digits))
        design = min(on_cycle, key=lambda design: (_is_one_signal(design), design.gain))
        columns = {(c & -c).bit_length() - 1 for monomial, c in design.found.terms.items() if monomial & cycle}
        if not design.stages and (columns <= design.breaks or design.max_weight == PROOF_ONLY_WEIGHT):
            designs.remove(design)
        design.breaks, design.stages = design.breaks | columns, ()
    return list(filter(_is_one_signal, designs))


def _is_one_signal(design: Design) -> bool:
    """Then every addend ranks below it, and it can be on no loop of its own making."""
    return len(design.found.word.digits) - len(design.found.missing) == 1


def _find_cycle(view: RelationView, designs: list[Design]) -> set[int]:
    reads, replaced = list(view.fanins), list[int]()
    for design in designs:
        builder, word = design.build(len(reads))
        for signal, (weights, _) in builder.gates.items():  # what the gate before reads is reached through that one
            before = builder.gates[signal - 1][0] if signal - 1 in weights and signal > builder.first else {}
            reads.append([source for source in weights if source not in before])
        for signal, literal in design.replacements(word).items():
            reads[signal] = [literal >> 1]
            replaced.append(signal)
    try:
        deque(depth_first(replaced, reads.__getitem__, len(reads)), maxlen=0)
    except LoopError as loop:
        return set(loop.gates)
    return set()
