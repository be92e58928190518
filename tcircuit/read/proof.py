"""A saved proof. Only its form is checked here; whether its steps hold is for the checker to say."""

import json
import zlib
from itertools import accumulate
from typing import Any, get_args

import numpy as np

from tcircuit.model.certificate import FORMAT, VERSION, Certificate, Method
from tcircuit.read import ReadOptions, limits
from tcircuit.read.file import File
from tcircuit.read.saved import read_saved

_STATE = ("equals", "stored", "schedule")  # the lists of numbers that follow the passes
_CURE = "write it again with compile -o FILE.proof"


def read_proof(file: File) -> Certificate:
    line, _, packed = file.data.partition(b"\n")
    header = _header(file, line)
    start, whole, counts = header["start"], header["whole"], [*header["passes"], *(header[key] for key in _STATE)]
    file.check(len(header["passes"]), limits.PROOF_PASSES, "passes")
    file.check(size := start + whole + 4 * sum(counts), limits.PROOF_BYTES, "bytes, unpacked,")
    try:
        body = (stream := zlib.decompressobj()).decompress(packed, size + 1)
    except zlib.error:
        raise file.error(f"the proof is damaged; {_CURE}") from None
    if len(body) != size or not stream.eof or stream.unused_data:
        raise file.error(f"the proof is {'damaged' if stream.eof or len(body) > size else 'cut short'}; {_CURE}")
    numbers = np.frombuffer(memoryview(body)[start + whole :], "<i4")
    *steps, equals, stored, schedule, _ = np.split(numbers, list(accumulate(counts)))
    texts = body[:start], body[start : start + whole]
    first, last = (read_saved(File(file.name, text), ReadOptions()) if text else None for text in texts)
    return Certificate(
        header["method"],
        (header["limits"][0], header["limits"][1]),
        tuple(steps),
        first,
        tuple(equals.tolist()),
        tuple(stored.tolist()),
        tuple(header["kept"]),
        last,
        tuple(zip(schedule[0::2].tolist(), schedule[1::2].tolist(), strict=False)),
    )


def _header(file: File, line: bytes) -> dict[str, Any]:
    opening = f'{{"format": "{FORMAT}"'.encode()
    if not opening.startswith(line[: len(opening)]):
        raise file.error("this is not a saved proof; compile writes one with -o FILE.proof")
    file.check(len(line), 16 * limits.PROOF_PASSES, "characters in the first line")
    try:
        header: dict[str, Any] = json.loads(line)
    except (ValueError, RecursionError):
        raise file.error(f"the proof is {'cut short' if line == file.data else 'damaged'}; {_CURE}") from None
    if type(version := header.get("version")) is int and version > VERSION:
        raise file.error(f"the proof has version {version}, and this tcircuit reads up to {VERSION}; upgrade tcircuit")
    header = dict.fromkeys(("whole", *_STATE), 0) | {"kept": []} | header
    lists = [header.get("limits"), header.get("passes"), [header.get(key) for key in ("start", "whole", *_STATE)]]
    are_counts = all(type(numbers) is list and all(type(n) is int and n >= 0 for n in numbers) for numbers in lists)
    if (
        version != VERSION
        or header.get("method") not in get_args(Method)
        or not are_counts
        or type(header["kept"]) is not list
        or not all(type(name) is str for name in header["kept"])
        or len(header["limits"]) != 2
    ):
        raise file.error(f"the proof is damaged; {_CURE}")
    return header
