"""Taking constants out of a network, for the formats whose numbers are bounded or whose gates need inputs."""

from typing import NamedTuple

from tcircuit.model.buses import overlaps
from tcircuit.model.names import fresh
from tcircuit.model.network import Network, Unit
from tcircuit.model.order import fanin_cone


class Essential(NamedTuple):
    core: Network
    probed: list[str]  # the units that must become neurons though no unit reads them, and no output has their name
    origins: dict[str, str]  # by copy, the signal that it holds


def folded_units(network: Network) -> list[Unit]:
    """The same units with the same values, none of which reads a constant or has a zero weight.

    A unit that fires on every sum, or on none, has no weights and the threshold 0 or 1. So the threshold of every
    other unit lies within the range of its sum.
    """
    constants: dict[str, bool] = {}
    units = []
    for name, given, threshold in network.units:
        weights = {source: weight for source, weight in given.items() if weight and source not in constants}
        threshold -= sum(weight for source, weight in given.items() if constants.get(source))
        lowest = sum(weight for weight in weights.values() if weight < 0)
        if not lowest < threshold <= sum(weights.values()) - lowest:
            constants[name] = threshold <= lowest
            weights, threshold = {}, int(not constants[name])
        units.append(Unit(name, weights, threshold))
    return units


def essential(network: Network) -> Essential:
    """The folded core, with the units that the outputs and the kept signals need.

    A constant is in no layer, so one that is kept gets a copy in the first.
    """
    core = network.core
    units, kept = {unit.name: unit for unit in folded_units(core)}, _kept(network, core)
    roots = [*kept, *(source for _, source in core.outputs)]
    live = fanin_cone(roots, lambda name: units[name].weights if name in units else ())
    needed = [unit for unit in units.values() if unit.name in live]
    named = {source for unit in needed for source in unit.weights} | {n for n, source in core.outputs if n == source}
    probed, taken = [name for name in kept if name not in named], set(core.layers)
    copies = {name: fresh(name, taken) for name in probed if not units[name].weights}
    needed += [Unit(copy, {name: 1}, 1) for name, copy in copies.items()]
    origins = {copy: name for name, copy in copies.items()}
    return Essential(Network(core.inputs, tuple(needed), core.outputs), [copies.get(n, n) for n in probed], origins)


def _kept(network: Network, core: Network) -> list[str]:
    """The units that the compiler was told to keep and, since only .json records those, all that nothing reads."""
    options = (network.compiler or {}).get("options")  # a saved file may have anything here
    asked = options.get("keep") if isinstance(options, dict) and not network.timing else None  # else they are registers
    asked = list(map(str, asked)) if isinstance(asked, list) else []
    read = {source for unit in core.units for source in unit.weights} | {source for _, source in core.outputs}
    return [name for name, _, _ in core.units if name not in read or overlaps(name, asked)]


def reach(unit: Unit) -> int:
    """The sum of the magnitudes of a unit's weights, which bounds every partial sum."""
    return sum(map(abs, unit.weights.values()))
