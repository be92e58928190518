"""A quick, seeded run of the fuzzers' check."""

import random
import re

import pytest
from fuzz_files import FORMATS, SMALL_LIMITS, check, samples

from tcircuit.read import limits

ODDITIES = [b"", b"\n", b" ", b"\\\n", b"0", b"1", b"-", b"-1", b"9" * 30, b"\0", b"\xff", "é²\u2028".encode()]


def mutated(rng, data):
    pieces = re.findall(rb"[^\n]*\n?" if rng.random() < 0.4 else rb"[\w.]+|\W", data)
    for _ in range(rng.randint(1, 3)):
        k, other = rng.randrange(len(pieces)), rng.choice(pieces)
        pieces[k] = rng.choice([b"", other, other + pieces[k], rng.choice(ODDITIES)])
    return b"".join(pieces)


@pytest.mark.parametrize("format", FORMATS)
def test_a_damaged_file_is_refused_or_is_a_sound_circuit(format, monkeypatch):
    for name, value in SMALL_LIMITS.items():
        monkeypatch.setattr(limits, name, value)
    rng, seeds = random.Random(0), samples(format)
    files = [mutated(rng, rng.choice([seeds[0], rng.choice(seeds)])) for _ in range(600)]
    files += [seeds[0][:size] for size in range(len(seeds[0]))]
    assert {bool(check(format, data)) for data in files} == {False, True}
