"""A netlist seen as linear relations between its signals, such as `sum = a + b + c - 2·carry`."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

import numpy as np

from tcircuit.model.netlist import Inequality, Netlist
from tcircuit.model.order import node_supports
from tcircuit.model.tables import Bits
from tcircuit.prove.checker.polynomial import ONE, Monomial, Rule, equation_rule, tight_rule
from tcircuit.solvers.arrays import Int64Array
from tcircuit.synth.compact.arithmetic.adders import sum_gate
from tcircuit.synth.compact.arithmetic.columns import is_carry
from tcircuit.synth.compact.arithmetic.cones import Roles
from tcircuit.synth.compact.core.editor import Editor
from tcircuit.synth.compact.core.levels import levels
from tcircuit.synth.compact.core.settings import PassSettings
from tcircuit.synth.compact.resubstitution.passes import prepare
from tcircuit.synth.compact.resubstitution.relations import relate_all

_LOCAL_INPUTS = 7  # the most that a partial product reads, Booth-coded ones included
_LOCAL_SHARE = 20  # terms for each local signal, at most, in a sum that is worth multiplying out
_NEAR = 5  # levels
_LONG_CHAIN = 6  # of majorities
_SMALL_AREA = 0.35  # about what a two-input or tight gate becomes after mapping and elimination


class RelationView:
    """A netlist with each signal's linear relation, if it has one, over signals of lower rank."""

    def __init__(self, netlist: Netlist, ranks: Int64Array, relations: dict[int, tuple[int, Rule]]) -> None:
        self.netlist, self.relations = netlist, relations
        self.ranks: list[int] = ranks.tolist()
        self.fanins = netlist.fanins()
        roles = Roles.of(netlist)
        self.refs: list[int] = roles.uses.tolist()
        is_small = (netlist.tight | (np.diff(netlist.starts) == 2)) & ~roles.is_carry
        is_small[netlist.outputs >> 1] = False
        self.areas: list[float] = np.where(is_small, _SMALL_AREA, 1.0).tolist()
        self.is_added: list[bool] = (netlist.tight | roles.is_carry).tolist()  # whether an adder makes it
        # A signal's leading term: the latest signal, with its coefficient, once every relation is substituted.
        self.leads: dict[int, tuple[int, float]] = {}
        self.led_by: defaultdict[int, list[int]] = defaultdict(list)
        for signal in sorted(relations, key=self.ranks.__getitem__):
            terms, scale = relations[signal][1]
            total: defaultdict[int, float] = defaultdict(float)
            for monomial, weight in terms.items():
                for lead, coefficient in map(self.lead, monomial):
                    total[lead] += coefficient * weight / scale
            if lead := max(filter(total.get, total), key=self.ranks.__getitem__, default=0):
                self.leads[signal] = lead, total[lead]
                self.led_by[lead].append(signal)

    @cached_property
    def is_local(self) -> list[bool]:
        """Whether each signal reads only a few inputs."""
        masks = node_supports(self.netlist.inputs, self.fanins[self.netlist.inputs + 1 :], _LOCAL_INPUTS)
        return [mask.bit_count() <= _LOCAL_INPUTS for mask in masks]

    def reads_inputs(self, monomials: Collection[Monomial]) -> bool:
        """Whether a good part of some terms read only a few inputs, as partial products of the inputs do."""
        return _LOCAL_SHARE * sum(self.is_local[s] for monomial in monomials for s in monomial) >= len(monomials)

    def operands(self, signal: int) -> Iterable[int]:
        """What a signal is replaced by."""
        return ONE.union(*self.relations[signal][1].terms) if signal in self.relations else self.fanins[signal]

    def lead(self, signal: int) -> tuple[int, float]:
        return self.leads.get(signal, (signal, 1.0))

    def missing_sum(self, signal: int, is_in_chain: bool = False) -> Inequality | None:
        """The sum that belongs to a carry, if it has none and seems to be part of some adders."""
        reads_adders = any(self.is_added[s] or len(self.fanins[s]) == 3 for s in self.fanins[signal])
        if self.is_added[signal] or not (is_in_chain or (reads_adders and signal not in self.relations)):
            return None
        gate = self.netlist.gate(signal)
        return sum_gate(signal, gate, gate[1] % 2) if is_carry(gate) else None


def find_relations(editor: Editor, settings: PassSettings, patterns: Mapping[int, Int64Array]) -> RelationView:
    """Look for every signal's relation, and prove those found. If some have `patterns`, only for those."""
    netlist = editor.netlist
    order = np.argsort(levels(netlist)[0], kind="stable")
    ranks = editor.graph.signals["rank"][: netlist.signals] = np.argsort(order)
    is_open = ~netlist.tight & ~_is_comparison(netlist)
    resub = prepare(editor, settings, may_lower=False)
    if patterns:
        editor.graph.patterns[list(patterns)] = list(patterns.values())
        is_open &= np.isin(np.arange(netlist.signals), list(patterns))
    else:
        is_open &= _is_near_adders(netlist)
    unknown, equations = order[(order > netlist.inputs) & is_open[order]], np.zeros(netlist.signals, np.int64)
    editor.run("finding sums", relate_all, len(unknown), resub, unknown, equations)
    relations: dict[int, tuple[int, Rule]] = {}
    for signal in np.flatnonzero(netlist.tight | (equations > 0)).tolist():
        equation = int(equations[signal])
        rule = equation_rule(editor.gate(equation), signal) if equation else tight_rule(netlist.gate(signal))
        relations[signal] = equation, rule
    return RelationView(netlist, ranks, relations)


def _is_near_adders(netlist: Netlist) -> Bits:
    """The signals within a few levels of an adder, the only ones whose relations a word can use.

    A full adder's own carry is left out, since its sum cancels it.
    """
    counts = np.diff(netlist.starts)
    readers, sources = np.repeat(np.arange(netlist.signals), counts), netlist.terms[:, 0]
    after = netlist.tight | (counts == 3)
    before = after.copy()
    for _ in range(_NEAR):
        after[readers[after[sources]]], before[sources[before[readers]]] = True, True
    return np.asarray((after | before) & ~(Roles.of(netlist).is_passed_on & (counts == 3)))


def _is_comparison(netlist: Netlist) -> Bits:
    """The late carries of a long chain with no sums, which a relation such as `gt = ge - eq` would hide."""
    is_added = netlist.tight.copy()
    is_added[netlist.terms[np.repeat(netlist.tight, np.diff(netlist.starts)), 0]] = True
    lengths = np.zeros(netlist.signals, np.int64)
    for signal in np.flatnonzero((np.diff(netlist.starts) == 3) & ~is_added).tolist():
        if is_carry(gate := netlist.gate(signal)):
            lengths[signal] = 1 + lengths[list(gate[0])].max()
    return lengths >= _LONG_CHAIN
