"""`keep`: signals of the source that the search sees as outputs, and that end as units of their own names."""

from collections.abc import Sequence
from dataclasses import replace

from tcircuit.errors import InputError
from tcircuit.model.circuit import Circuit
from tcircuit.model.network import Network, Output, Unit, listed


def kept_names(source: Circuit, asked: Sequence[str]) -> list[str]:
    """The bits of the signals and buses that are asked for. An input is there already."""
    literals, inputs = source.keepable, {name: 2 * node for node, name in enumerate(source.inputs, 1)}
    parts: dict[str, list[str]] = {}  # `m[2][0]` is a part of itself, of `m[2]` and of `m`
    for name in inputs | literals:
        for end in (len(name), *(k for k, sign in enumerate(name) if sign == "[")):
            parts.setdefault(name[:end], []).append(name)
    if unknown := [name for name in asked if name not in parts]:
        from difflib import get_close_matches

        close = get_close_matches(unknown[0], [*parts, *{name.split("[")[0] for name in source.names.values()}], 1)
        cure = "; a source that is parsed first needs `keep` there too" if close == unknown[:1] else ""
        cure = cure or "".join(f"; did you mean {name!r}?" for name in close)
        raise InputError(f"there is no signal {listed(unknown)} to keep{cure}")
    names = list(dict.fromkeys(name for whole in asked for name in parts[whole]))
    for name in names:
        if len({known[name] for known in (inputs, source.signals, literals) if name in known}) > 1:
            raise InputError(f"{name!r} cannot be kept, since a port of that name is another signal; rename one")
    return [name for name in names if name not in inputs]


def with_own_units(network: Network, kept: Sequence[str], copy_weight: int) -> Network:
    """A kept output that shares its signal gets a twin of that unit, which adds no depth, or a copy of that input."""
    units, wanted = {unit.name: unit for unit in network.units}, set(kept)
    for name, source in network.outputs:
        if name in wanted and name != source:
            units[name] = units.get(source, Unit(name, {source: copy_weight}, 1))._replace(name=name)
    outputs = tuple(Output(name, name if name in wanted else source) for name, source in network.outputs)
    return replace(network, units=tuple(units.values()), outputs=outputs)
