"""The parities and carries among the cuts of up to three leaves. Those over the same leaves make a *column*."""

from itertools import product
from typing import NamedTuple

import numpy as np

from tcircuit.model.netlist import Inequality, Netlist
from tcircuit.model.tables import Bits
from tcircuit.solvers.arrays import Int64Array
from tcircuit.synth.compact.core.editor import Editor
from tcircuit.synth.compact.mapping.cuts import Cut, enumerate_small_cuts

_CUTS = 12  # per signal
_KEY_BITS = 21  # for each leaf of a column. Beyond so many signals keys may collide, which only costs a failed proof


def _table(signs: tuple[int, ...], threshold: int) -> int:
    return sum(1 << r for r in range(8) if sum(s * (r >> i & 1) for i, s in enumerate(signs)) >= threshold)


# By the low byte of a cut's table: a carry's weights and threshold. A parity is inverted if its table is odd.
CARRIES = {
    _table(signs, needed - signs.count(-1)): (signs, needed - signs.count(-1))
    for size, needed in ((2, 1), (2, 2), (3, 2))
    for signs in product((1, -1), repeat=size)
}
_SHAPES = frozenset(CARRIES.values())
_IS_CARRY, _IS_PARITY = (np.isin(np.arange(256), tables) for tables in (list(CARRIES), [0x66, 0x99, 0x96, 0x69]))


def is_carry(gate: Inequality) -> bool:
    return (tuple(gate[0].values()), gate[1]) in _SHAPES


def carry_gate(table: int, leaves: list[int]) -> Inequality:
    signs, threshold = CARRIES[table]
    return dict(zip(leaves, signs, strict=False)), threshold


def column_keys(leaves: Int64Array) -> Int64Array:
    """Of two columns, the one with more or with later leaves has the greater key."""
    return np.asarray(leaves @ (1 << _KEY_BITS * np.arange(leaves.shape[1])))


class Matches(NamedTuple):
    """Cuts, one to a row."""

    signals: Int64Array
    tables: Int64Array
    leaves: Int64Array  # ascending, but the third is 0 if there are only two
    columns: Int64Array  # the key of the leaves

    def where(self, chosen: Bits | Int64Array) -> "Matches":
        return Matches(*(field[chosen] for field in self))

    @property
    def is_triple(self) -> Bits:
        return self.leaves[:, 2] > 0


class Columns:
    def __init__(self, editor: Editor) -> None:
        netlist = self.netlist = editor.netlist
        cuts, counts = np.zeros((netlist.signals, _CUTS + 1), Cut.dtype), np.zeros(netlist.signals, np.int64)
        enumerate_small_cuts(editor.graph, cuts, counts)
        signals = np.repeat(np.arange(netlist.signals), counts)
        places = 1 + np.arange(len(signals)) - (np.cumsum(counts) - counts)[signals]
        tables = cuts["table"][signals, places] & 0xFF
        wanted = _IS_CARRY[tables] | _IS_PARITY[tables]
        chosen = cuts[signals[wanted], places[wanted]]
        leaves = chosen["leaves"][:, :3] * (np.arange(3) < chosen["size"][:, None])
        found = zip((signals[wanted], tables[wanted], leaves), _gates_of_three(netlist), strict=True)
        signals, tables, leaves = map(np.concatenate, found)
        matches = Matches(signals, tables, leaves, column_keys(leaves))
        self.parities = matches.where(_IS_PARITY[tables])
        carries = matches.where(_IS_CARRY[tables])  # every AND is one, but it matters only beside an XOR
        has_sum = np.isin(carries.columns, self.parities.columns)
        self.carries, self.lone = carries.where(has_sum), carries.where(~has_sum & carries.is_triple)
        self.has_carry = np.isin(self.parities.columns, self.carries.columns)  # by parity


def _gates_of_three(netlist: Netlist) -> tuple[Int64Array, Int64Array, Int64Array]:
    """Those with weights of 1, with their tables and leaves. Cuts look through only the gates of two."""
    signals = np.flatnonzero(np.diff(netlist.starts) == 3)
    terms = netlist.terms[netlist.starts[signals, None] + np.arange(3)]
    terms = np.take_along_axis(terms, np.argsort(terms[..., :1], axis=1), axis=1)
    fires = terms[..., 1] @ (np.arange(8) >> np.arange(3)[:, None] & 1) >= netlist.thresholds[signals, None]
    is_light = (abs(terms[..., 1]) == 1).all(1)
    return signals[is_light], fires[is_light] @ (1 << np.arange(8)), terms[is_light, :, 0]
