"""Proof by trying every row."""

from tcircuit.circuit import Circuit, input_tables

_INPUTS_PER_BATCH = 16


def first_difference(source: Circuit, result: Circuit) -> int | None:
    """The first row on which an output differs and both sides specify it. Ports match by position."""
    low = min(len(source.inputs), _INPUTS_PER_BATCH)
    high, rows, count = len(source.inputs) - low, 1 << low, len(source.outputs)
    for batch in range(1 << high):
        columns = [((1 << rows) - 1) * (batch >> k & 1) for k in reversed(range(high))] + input_tables(low)
        a, b = (side.simulate(columns, rows, side.drivers + side.dont_cares) for side in (source, result))
        differ = 0
        for k in range(count):
            differ |= (a[k] ^ b[k]) & ~(a[count + k] | b[count + k])
        if differ:
            return batch << low | (differ & -differ).bit_length() - 1
    return None


def on_every_row(inputs: int) -> str:
    """The words for this proof, which complete "Proved ..."."""
    return f"on all {1 << inputs:,} rows" if inputs else "on the only row"
