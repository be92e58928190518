"""Names and order of ports: those that a file leaves unnamed, and `--inputs`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tcircuit.model.buses import Port
from tcircuit.model.circuit import Circuit
from tcircuit.model.cubes import EITHER, Cubes
from tcircuit.model.network import Network
from tcircuit.read.file import File, quoted


def numbered(prefix: str, count: int, declared: Sequence[str] | None = None) -> list[str]:
    """Names for unnamed ports: the declared ones, unless those only reorder the numbered ones."""
    names = [f"{prefix}{k}" for k in range(count)]
    return list(declared) if declared and len(declared) == count and set(declared) != set(names) else names


def check_unique(names: Sequence[str], among: str, file: File, line: int | None = None) -> None:
    if len(set(names)) < len(names):
        raise file.error(f"the name {quoted(Counter(names).most_common(1)[0][0])} is used twice among {among}", line)


def with_inputs(source: Circuit | Network, declared: Sequence[str], file: File) -> Circuit | Network:
    """The same function of the declared inputs, which may add unused ones. A clock that is listed takes that place."""
    check_unique(declared, "--inputs", file)
    inputs = tuple(name for name in declared if not (source.clock and name == source.clock.name))
    nodes = {name: node for node, name in enumerate(inputs, 1)}
    if missing := [name for name in source.inputs if name not in nodes]:
        raise file.error(f"--inputs must list all {len(source.inputs):,} inputs, but leaves out {quoted(missing[0])}")
    if stored := [register.name for register in source.registers if register.name in nodes]:
        raise file.error(
            f"--inputs lists {quoted(stored[0])}, which is a register; only --cut-latches makes it an input"
        )
    ports = _reordered(source.ports, declared)
    if isinstance(source, Network):
        return replace(source, inputs=inputs, ports=ports)
    columns = np.array([nodes[name] - 1 for name in source.inputs], np.int64)

    def widened(cubes: Cubes) -> Cubes:
        """An added input may have either value on every row."""
        rows = np.full((len(cubes), len(inputs)), EITHER, np.uint8)
        rows[:, columns] = cubes
        return rows

    others = np.arange(len(source.registers) + len(source.kinds)) + len(inputs) + 1
    return replace(
        renumbered(source, np.concatenate([[0], columns + 1, others])),
        inputs=inputs,
        ports=ports,
        listing=source.listing and source.listing._replace(rows=widened(source.listing.rows)),
        machine=source.machine and source.machine._replace(inputs=widened(source.machine.inputs)),
    )


def _reordered(ports: Sequence[Port], inputs: Sequence[str]) -> tuple[Port, ...]:
    """The ports that `inputs` lists change places among themselves."""
    places = {name: k for k, name in enumerate(inputs)}
    listed = {p: places[bit] for p in ports if p.direction == "input" for bit in p.bits[::-1] if bit in places}
    in_order = iter(sorted(listed, key=listed.__getitem__))
    return tuple(next(in_order) if port in listed else port for port in ports)


def renumbered(circuit: Circuit, moved: NDArray[np.int64]) -> Circuit:
    """The circuit with `moved[node]` wherever it refers to a node."""
    literals = (2 * moved[:, None] + [0, 1]).ravel().astype(np.int32)
    return replace(
        circuit,
        drivers=tuple(literals[list(circuit.drivers)].tolist()),
        dont_cares=tuple(literals[list(circuit.dont_cares)].tolist()),
        registers=tuple(register._replace(next=int(literals[register.next])) for register in circuit.registers),
        fanins=literals[circuit.fanins],
        names={int(moved[node]): name for node, name in circuit.names.items()},
        signals={name: int(literals[literal]) for name, literal in circuit.signals.items()},
    )
