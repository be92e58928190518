"""SHA-256 of one 512-bit block (FIPS 180-4), in plain Python, as a proved network. It takes some minutes.

python examples/sha256.py [NETWORK.json]
"""

import hashlib
import sys
import time

import tcircuit

MASK = 0xFFFFFFFF
PRIMES = [n for n in range(2, 312) if all(n % d for d in range(2, n))]


def root_fraction(number, degree):
    """The first 32 bits after the point of a root."""
    root = 0
    for bit in reversed(range(40)):
        if (root | 1 << bit) ** degree <= number << 32 * degree:
            root |= 1 << bit
    return root & MASK


INITIAL = [root_fraction(prime, 2) for prime in PRIMES[:8]]
CONSTANTS = [root_fraction(prime, 3) for prime in PRIMES]


def rotate(x, places):
    return (x >> places | x << 32 - places) & MASK


def sha256(block):
    w = [block >> 32 * (15 - t) & MASK for t in range(16)]
    for t in range(16, 64):
        s0 = rotate(w[t - 15], 7) ^ rotate(w[t - 15], 18) ^ w[t - 15] >> 3
        s1 = rotate(w[t - 2], 17) ^ rotate(w[t - 2], 19) ^ w[t - 2] >> 10
        w.append((w[t - 16] + s0 + w[t - 7] + s1) & MASK)
    a, b, c, d, e, f, g, h = INITIAL
    for constant, word in zip(CONSTANTS, w, strict=True):
        t1 = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + (e & f ^ ~e & g) + constant + word
        t2 = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + (a & b ^ a & c ^ b & c)
        a, b, c, d, e, f, g, h = (t1 + t2) & MASK, a, b, c, (d + t1) & MASK, e, f, g
    digest = 0
    for before, after in zip(INITIAL, (a, b, c, d, e, f, g, h), strict=True):
        digest = digest << 32 | (before + after) & MASK
    return {"digest": digest}


def padded(message):
    """The one block of a message of up to 55 bytes."""
    return int.from_bytes((message + b"\x80").ljust(56, b"\0") + (8 * len(message)).to_bytes(8))


if __name__ == "__main__":
    start = time.perf_counter()
    network = tcircuit.compile(sha256, widths={"block": 512})
    print(f"{network} in {time.perf_counter() - start:.0f} s, proved {network.provenance.proof}")
    for message in (b"", b"abc", bytes(range(55))):
        digest = network.words(block=padded(message))["digest"].to_bytes(32)
        print(digest.hex(), "is" if digest == hashlib.sha256(message).digest() else "IS NOT", "hashlib's")
    if sys.argv[1:]:
        network.save(*sys.argv[1:])
