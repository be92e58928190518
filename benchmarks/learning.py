"""Relearn every unit of every circuit in some folders, and print the work and the time that it takes.

    python benchmarks/learning.py CIRCUITS... [--judge PROGRAM] [other options of tcircuit learn]

Each circuit is compiled in one process and relearned in another, so `learn_s` is the CPU time of relearning alone,
with start-up, proof and writing. `tcircuit learn CIRCUIT` does both. Needs Linux or macOS.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from run import SUFFIXES, WARM_UP, judge, measure

LINE = "{:<16} {:>6} {:>6} {:>6} {:>6} {:>13} {:>9} {:>9} {:>8}  {}"
HEADER = "circuit units wide fan-in weight updates learned compile_s learn_s check"
# A comparator of 8-bit numbers, which takes enough updates to fill the cache of the compiled loop.
COMPARATOR = "y = [" + " + ".join(f"{1 << k}*a{k} - {1 << k}*b{k}" for k in range(8)) + " > 0]"


def tcircuit(*arguments: object):
    return measure([sys.executable, "-m", "tcircuit", *map(str, arguments), "--json"])


def run_one(circuit: Path, options: list[str], program: str | None, scratch: Path) -> tuple[float, bool]:
    """Prints the circuit's line. Returns the time of relearning and whether anything failed."""
    before, after = scratch / "compiled.json", scratch / "learned.json"
    compiled = tcircuit("compile", circuit, "-o", before)
    learned = compiled if compiled.status else tcircuit("learn", before, "-o", after, *options)
    units = json.loads(learned.out or "{}").get("units")
    if compiled.status or units is None:
        print(f"{circuit.name}: FAILED with status {learned.status}: {learned.err.strip()}", flush=True)
        return 0, True
    check, failed, heaviest = f"FAILED on {sum(not unit['converged'] for unit in units)} units", True, ""
    if not learned.status:
        check, failed = judge(program, circuit, after) if program else ("proved", False)
        saved = json.loads(after.read_text(encoding="utf-8"))["units"]
        heaviest = max((abs(weight) for unit in saved for weight in unit["weights"].values()), default=0)
    size = json.loads(compiled.out)
    wide, updates = sum(unit["sampled"] for unit in units), sum(unit["updates"] for unit in units)
    figures = size["units"], wide, size["max_fanin"], size["max_weight"], f"{updates:,}", heaviest
    print(LINE.format(circuit.name, *figures, f"{compiled.cpu_s:.1f}", f"{learned.cpu_s:.1f}", check), flush=True)
    return learned.cpu_s, failed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path, metavar="CIRCUITS", help="folders or files")
    parser.add_argument("--judge", metavar="PROGRAM", help="run as PROGRAM CIRCUIT NETWORK.json; it must exit 0")
    args, options = parser.parse_known_args()
    found = (file for path in args.paths for file in (sorted(path.rglob("*")) if path.is_dir() else [path]))
    if not (circuits := [file for file in found if file.suffix in SUFFIXES]):
        parser.error("no circuits found")
    tcircuit("compile", WARM_UP)
    tcircuit("learn", COMPARATOR)
    print(LINE.format(*HEADER.split()))
    with tempfile.TemporaryDirectory() as scratch:
        results = [run_one(circuit, options, args.judge, Path(scratch)) for circuit in circuits]
    seconds, failures = map(sum, zip(*results, strict=True))
    print(f"{len(results) - failures} of {len(results)} circuits relearned, in {seconds:.1f} s of CPU time.")
    print("wide: units trained on counterexamples. weight, learned: the largest weight before and after.")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
