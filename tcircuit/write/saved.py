"""The saved network: JSON with one unit to a line, so that two files can be compared with diff."""

import json
from collections.abc import Iterable

from tcircuit.network import Network
from tcircuit.write import WriteOptions

_dump = json.JSONEncoder(ensure_ascii=False).encode


def saved(network: Network, options: WriteOptions, notes: list[str]) -> str:
    return (
        '{"format": "tcircuit-network", "version": 1,\n'
        f' "inputs": {_dump(network.inputs)},\n'
        f' "units": {_lines(unit._asdict() for unit in network.units)},\n'
        f' "outputs": {_lines(output._asdict() for output in network.outputs)}}}\n'
    )


def _lines(items: Iterable[object]) -> str:
    return "[" + ",".join(f"\n  {_dump(item)}" for item in items) + "\n ]"
