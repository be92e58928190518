"""The certificate of a network's proof: a line of JSON, and then its numbers, compressed."""

import json
import zlib

import numpy as np

from tcircuit.errors import InputError
from tcircuit.model.certificate import FORMAT, VERSION
from tcircuit.model.network import Network
from tcircuit.write import WriteOptions
from tcircuit.write.saved import saved


def proof(network: Network, options: WriteOptions, notes: list[str]) -> bytes:
    if network.certificate is None:
        raise InputError("only compile has a proof to write; give it -o FILE.json -o FILE.proof")
    method, limits, passes, start, equals, stored, kept, whole, schedule = network.certificate
    networks = [saved(other, options, notes).encode() if other else b"" for other in (start, whole)]
    state = {"equals": equals, "stored": stored, "schedule": [number for claim in schedule for number in claim]}
    sizes: dict[str, object] = {"start": len(networks[0]), "passes": [len(steps) for steps in passes]}
    if kept:
        sizes["kept"] = kept
    if whole or equals:
        sizes |= {"whole": len(networks[1]), **{key: len(numbers) for key, numbers in state.items()}}
    header = json.dumps({"format": FORMAT, "version": VERSION, "method": method, "limits": limits, **sizes})
    body = b"".join([*networks, *(np.asarray(numbers, "<i4").tobytes() for numbers in (*passes, *state.values()))])
    return f"{header}\n".encode() + zlib.compress(body, 1)
