"""The columns of a truth table, alike for a circuit and for a network."""

import numpy as np
from numpy.typing import NDArray

from tcircuit.model.circuit import Circuit
from tcircuit.model.network import Network
from tcircuit.model.tables import pack_columns

UNSPECIFIED = 2
SYMBOLS = "01-"  # by value


def output_names(source: Circuit | Network) -> list[str]:
    return list(source.outputs) if isinstance(source, Circuit) else [output.name for output in source.outputs]


def hidden_names(source: Circuit | Network) -> list[str]:
    """The units that do not already have a column as an output of the same name."""
    if isinstance(source, Circuit):
        return []
    shown = {name for name, origin in source.outputs if name == origin}
    return [unit.name for unit in source.units if unit.name not in shown]


def values_on(source: Circuit | Network, rows: NDArray[np.int8], hidden: bool = False) -> NDArray[np.int8]:
    """For each row of inputs: the hidden units if they are asked for, then the outputs, as 0, 1 or UNSPECIFIED.

    Where there are registers, each row is a step after the last.
    """
    if isinstance(source, Network):
        run = source.simulate if source.registers else source.evaluate
        return run(rows, hidden_names(source) * hidden + [output.source for output in source.outputs])
    if source.registers:
        from tcircuit.model.state.stepping import Stepper

        given, left_open = np.hsplit(Stepper(source).run(rows, source.drivers + source.dont_cares), 2)
        return np.where(left_open, UNSPECIFIED, given).astype(np.int8)
    results = source.simulate(pack_columns(rows), len(rows), source.drivers + source.dont_cares)
    size = (len(rows) + 7) // 8
    packed = np.frombuffer(b"".join(result.to_bytes(size, "little") for result in results), np.uint8)
    bits = np.unpackbits(packed.reshape(len(results), size), axis=1, count=len(rows), bitorder="little")
    values, is_open = np.split(bits, 2)
    return np.where(is_open, UNSPECIFIED, values).T.astype(np.int8)


def spell(values: NDArray[np.int8]) -> NDArray[np.uint8]:
    """The character code of each value."""
    return np.frombuffer(SYMBOLS.encode(), np.uint8)[values]
