"""Compile circuits with state in the compact shape, and print their units beside those of a table.

    python benchmarks/state.py FILE.csv [--judge PROGRAM] [--verify] [--skip NAME] [other compile options]

The table has the columns file and units. A ratio is (units + 1) over (the listed units + 1), since some machines need
none, and for a folder it is a geometric mean. With --verify, each network is also compared with its source by search.
"""

import argparse
import csv
import json
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

from run import WARM_UP, judge, tcircuit

LINE = "{:<16} {:>9} {:>7} {:>7} {:>5} {:>6} {:>7} {:>7}  {}"
VERDICTS = {0: "equivalent", 3: "undecided"}


def run_one(source: Path, listed: int, args: argparse.Namespace, options: list[str], network: Path) -> float | None:
    """Prints a line, and returns the ratio unless the circuit failed."""
    finished = tcircuit("compile", source, "--shape", "compact", *options, "--json", "-o", network)
    if finished.status:
        print(f"{source.name} FAILED: {finished.err.strip()}")
        return None
    report = json.loads(finished.out)
    check, failed = judge(args.judge, source, network) if args.judge else ("proved", False)
    if args.verify:
        compared = tcircuit("verify", source, network)
        check += f"; {VERDICTS.get(compared.status, 'FAILED')} in {compared.cpu_s:.1f} s"
        failed |= compared.status not in VERDICTS
    ratio, timing = (report["units"] + 1) / (listed + 1), report.get("timing", {})
    figures = report["registers"], report["units"], listed, f"{ratio:.2f}", timing.get("period", "")
    print(LINE.format(source.name, *figures, timing.get("latency", ""), f"{finished.cpu_s:.1f}", check), flush=True)
    return None if failed else ratio


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("table", type=Path, metavar="FILE.csv")
    parser.add_argument("--judge", metavar="PROGRAM", help="run PROGRAM CIRCUIT NETWORK.json on each result")
    parser.add_argument("--verify", action="store_true", help="also time verify, with no saved proof")
    parser.add_argument("--skip", action="append", default=[], metavar="NAME", help="a circuit or folder to leave out")
    args, options = parser.parse_known_args()

    tcircuit("compile", WARM_UP, *options)
    print(LINE.format("circuit", "registers", "units", "listed", "ratio", "period", "latency", "cpu_s", "check"))
    outcomes: dict[str, list[float | None]] = {}
    with args.table.open(newline="", encoding="utf-8") as file, tempfile.TemporaryDirectory() as scratch:
        for row in csv.DictReader(file):
            source, network = args.table.parent / row["file"], Path(scratch, "network.json")
            if {source.stem, source.parent.name}.isdisjoint(args.skip):
                outcome = run_one(source, int(row["units"]), args, options, network)
                outcomes.setdefault(source.parent.name, []).append(outcome)
    for folder, some in outcomes.items():
        if ratios := [ratio for ratio in some if ratio]:
            print(
                f"{folder}: {len(ratios)} of {len(some)}; ratio {geometric_mean(ratios):.3f}, at most {max(ratios):.2f}"
            )
    return int(any(None in some for some in outcomes.values()))


if __name__ == "__main__":
    sys.exit(main())
