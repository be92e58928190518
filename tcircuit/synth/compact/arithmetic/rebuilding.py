"""The order in which the arithmetic of one graph is found and rebuilt, for the fewest units or for a depth."""

from collections.abc import Iterator

from tcircuit.model.netlist import NETLIST_MAX_WEIGHT, Netlist
from tcircuit.synth.compact.aig.sweep import sweep
from tcircuit.synth.compact.arithmetic.adders import find_adders
from tcircuit.synth.compact.arithmetic.comparators import ripple_comparisons
from tcircuit.synth.compact.arithmetic.equalities import rebuild_equalities
from tcircuit.synth.compact.arithmetic.expansion import Reach
from tcircuit.synth.compact.arithmetic.generator.copies import share_weights
from tcircuit.synth.compact.arithmetic.generator.splitting import SUM_FANIN, split_adders
from tcircuit.synth.compact.arithmetic.votes import rebuild_votes
from tcircuit.synth.compact.arithmetic.words import rebuild_words
from tcircuit.synth.compact.core.editor import Context
from tcircuit.synth.compact.core.levels import depth_of
from tcircuit.synth.compact.mapping.mapper import map_cuts

_DEPTH_TRIES = 4  # at the layers that each word may take
_HARDLY_FEWER = 0.9  # words that leave this share of the gates may only hide what resubstitution would find
_GATES_PER_ADDER = 100  # in a large graph, fewer adders than one in so many gates would hardly save a unit


class Arithmetic:
    """Its netlists come mapped, and their words are built for the limits that the context has at the time."""

    def __init__(self, aig: Netlist, context: Context) -> None:
        self._gates, self._context = aig.units, context
        adders = rebuild_votes(find_adders(aig, context), context)
        compared = ripple_comparisons(adders, context)
        self._has_comparisons = compared is not adders
        self._adders = self._swept(compared) if self._has_comparisons else adders
        self._shallowest: dict[Reach, Netlist] = {}

    def compact(self, is_small: bool) -> list[Netlist]:
        """For a large graph only the likeliest netlists, and none if there is no arithmetic."""
        adders = self._adders
        if self._has_words(0 if is_small else adders.units // _GATES_PER_ADDER):
            found = [self._words(Reach.UNSHARED, None)]
            if is_small:  # netlists of one size are most likely the same
                found = list({n.units: n for n in (adders, *found, self._words(Reach.SHARED, None))}.values())
            elif found[0].units > _HARDLY_FEWER * adders.units and found[0].units != adders.units:
                found.append(adders)
        else:
            equalities = rebuild_equalities(adders, self._context)
            found = [equalities] if equalities.units < self._gates else []
        return [self.mapped(netlist, None) for netlist in found]

    def shallow(self, depth: int) -> Iterator[Netlist]:
        """The words in the fewest layers or, if that is within `depth`, in the most with which the whole still is."""
        if self._has_words(0) and not self._shallowest:
            found = {reach: self.mapped(self._words(reach, 0), 0) for reach in (Reach.OPERANDS, Reach.SHARED)}
            is_same = len({(netlist.units, len(netlist.terms)) for netlist in found.values()}) == 1
            self._shallowest = {Reach.SHARED: found[Reach.SHARED]} if is_same else found
        for reach, least in self._shallowest.items():
            yield least
            layers = depth
            for _ in range(_DEPTH_TRIES if depth_of(least) <= depth else 0):
                if (reached := depth_of(netlist := self.mapped(self._words(reach, layers), depth))) <= depth:
                    yield netlist
                    break
                layers = min(layers - 1, layers * depth // reached)

    def unmapped(self) -> Netlist | None:
        """The words, if any, in the fewest layers, for another pass to change the logic round them before `mapped`."""
        return self._words(Reach.SHARED, 0) if self._has_words(0) else None

    def mapped(self, netlist: Netlist, depth: int | None) -> Netlist:
        """Only the user's limit is worth copies. The context's may be far below the source's own threshold gates."""
        max_weight = self._context.objective.weight_limit(NETLIST_MAX_WEIGHT)
        if (split := split_adders(netlist, self._context)) is not netlist:
            netlist = self._swept(split)
        return share_weights(map_cuts(netlist, self._context, depth), max_weight)

    def _has_words(self, fewest_adders: int) -> bool:
        return self._has_comparisons or bool(self._adders.tight.sum() > fewest_adders)

    def _words(self, reach: Reach, layers: int | None) -> Netlist:
        words = self._swept(rebuild_words(self._adders, self._context, reach, layers))
        return rebuild_equalities(words, self._context)

    def _swept(self, netlist: Netlist) -> Netlist:
        """Without its buffers, also in gates that are beyond the limits until they are `mapped`."""
        context, limits = self._context, (self._context.max_weight, self._context.max_fanin)
        context.max_weight = max(context.max_weight, int(abs(netlist.terms[:, 1]).max(initial=0)))
        context.max_fanin = max(context.max_fanin, SUM_FANIN)
        swept, (context.max_weight, context.max_fanin) = sweep(netlist, context, 0), limits
        return swept
