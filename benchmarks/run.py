"""Compile every circuit in some folders, and print sizes and costs beside threABC's figures and an ABC baseline.

    python benchmarks/run.py CIRCUITS [--shape shallow] [--objective cost] [--judge PROGRAM] [other compile options]

Each circuit gets a process of its own, so CPU time and peak memory include start-up, reading, proof and writing.
threABC's figures come from a threabc.csv or more.csv in the folder or above it, and its least cost from a cost.csv. A
suite is the folder that holds a circuit, and a ratio over a suite is the geometric mean of the ratios by circuit. Needs
Linux or macOS.
"""

import argparse
import csv
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict, dataclass, field
from itertools import groupby
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

SUFFIXES = (".aig", ".aag", ".bench", ".blif", ".pla", ".v", ".expr", ".truth")
ABC_SUFFIXES = (".aig", ".bench", ".blif", ".pla")
BASELINE = "strash; &get; &synch2; &if -K 8"
PEER_COLUMNS = {
    "best": {"units": "best_units", "depth": "best_depth", "wires": "best_wires"},
    "published": {"units": "published_units", "depth": "published_depth"},
    "least-depth": {"units": "least_depth_units", "depth": "least_depth"},
}
FIGURES = ("units", "depth", "wires", "cost")
LINE = (
    "{:<24} {:>7} {:>7} {:>5}  {:>5} {:>5} {:>5}  "
    + "{:>7} {:>7} {:>5}  " * 2
    + "{:>6} {:>7} {:>7} {:>6} {:>7} {:>5}  {}"
)
HEADER = f"circuit {' peer ratio '.join(FIGURES)} peer ratio weight cpu_s abc_s ratio wall_s MiB check"
# Reaches past the small-input paths, so that nothing timed afterwards pays for building the kernels.
WARM_UP = "; ".join(f"y{k} = maj(a{k}, b{k}, a{k + 1} xor c{k}) or (b{k + 1} and c{k + 1})" for k in range(12))


class Finished(NamedTuple):
    status: int
    out: str
    err: str
    cpu_s: float
    wall_s: float
    peak_mib: float


@dataclass
class Result:
    suite: str
    circuit: str
    cpu_s: float
    wall_s: float
    peak_mib: float
    check: str
    failed: bool
    figures: dict[str, int] = field(default_factory=dict)
    peer: dict[str, int] = field(default_factory=dict)
    abc_s: float | None = None
    replay_s: float | None = None
    proof_mib: float | None = None

    def ratio(self, figure: str) -> float | None:
        ours, theirs = self.figures.get(figure), self.peer.get(figure)
        return ours / theirs if ours and theirs else None


def measure(command: list[str], cwd: Path | None = None) -> Finished:
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        start = time.perf_counter()
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=out, stderr=err, env=environment, cwd=cwd)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode, wall_s = os.waitstatus_to_exitcode(status), time.perf_counter() - start
        out.seek(0)
        err.seek(0)
        peak_mib = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        return Finished(child.returncode, out.read(), err.read(), usage.ru_utime + usage.ru_stime, wall_s, peak_mib)


def tcircuit(*arguments: object) -> Finished:
    return measure([sys.executable, "-m", "tcircuit", *map(str, arguments)])


def baseline(circuit: Path, scratch: Path) -> float | None:
    abc = shutil.which("berkeley-abc") or shutil.which("abc")
    if not abc or circuit.suffix not in ABC_SUFFIXES:
        return None
    copy = shutil.copy(circuit, scratch / f"baseline{circuit.suffix}")  # the circuit's name stays out of ABC's script
    finished = measure([abc, "-q", f"read {copy.name}; {BASELINE}"], scratch)
    return finished.cpu_s if finished.status == 0 else None


def peer_figures(circuit: Path, table_name: str, columns: dict[str, str]) -> dict[str, int]:
    for folder in circuit.parents:
        if (table := folder / table_name).is_file():
            with table.open(newline="", encoding="utf-8") as file:
                rows = {row["file"]: row for row in csv.DictReader(file)}
            row = rows.get(circuit.relative_to(folder).as_posix(), {})
            return {figure: int(row[column]) for figure, column in columns.items() if row.get(column)}
    return {}


def judge(program: str, circuit: Path, network: Path) -> tuple[str, bool]:
    """The judge's word and whether it failed. The word is the `check` of a JSON answer, if it prints one."""
    command = shlex.split(program)
    interpreter = [sys.executable] if command[0].endswith(".py") else []
    finished = measure([*interpreter, *command, str(circuit), str(network)])
    try:
        word = str(json.loads(finished.out)["check"])
    except (ValueError, KeyError, TypeError):
        word = "FAILED" if finished.status else "passed"
    return f"judge: {word}", finished.status != 0


def run_one(circuit: Path, args: argparse.Namespace, options: list[str], scratch: Path) -> Result:
    network = (args.keep or scratch) / f"{circuit.parent.name}-{circuit.stem}.json"
    proof = network.with_suffix(".proof")
    finished = tcircuit("compile", circuit, *options, "--json", "-o", network, *["-o", proof] * args.replay)
    result = Result(
        circuit.parent.name,
        circuit.name,
        finished.cpu_s,
        finished.wall_s,
        finished.peak_mib,
        "proved",
        finished.status != 0,
    )
    result.peer = peer_figures(circuit, "threabc.csv", PEER_COLUMNS[args.against])
    result.peer |= peer_figures(circuit, "more.csv", {"units": "best_units"} if args.against == "best" else {})
    result.peer |= peer_figures(circuit, "cost.csv", {"cost": "cost"})
    if result.failed:
        result.check = f"FAILED with status {finished.status}: {finished.err.strip().rpartition(chr(10))[2]}"
        return result
    report = json.loads(finished.out)
    result.figures = {figure: report[figure] for figure in (*FIGURES, "max_weight")}
    result.abc_s = None if args.no_baseline else baseline(circuit, scratch)
    if args.judge:
        result.check, result.failed = judge(args.judge, circuit, network)
    if args.replay:
        replay = tcircuit("verify", circuit, network, "--proof", proof)
        result.replay_s, result.proof_mib = replay.cpu_s, proof.stat().st_size / 2**20
        outcome = "REFUSED" if replay.status else "replayed"
        result.check += f"; {result.proof_mib:.1f} MiB {outcome} in {replay.cpu_s:.2f} s"
        result.failed |= replay.status != 0
    return result


def decimal(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}"


def print_result(result: Result) -> None:
    cells = [f"{result.suite}/{result.circuit}"]
    for figure in FIGURES:
        cells += [result.figures.get(figure, ""), result.peer.get(figure, ""), decimal(result.ratio(figure))]
    times = result.cpu_s, result.abc_s, result.cpu_s / result.abc_s if result.abc_s else None, result.wall_s
    cells += [result.figures.get("max_weight", ""), *map(decimal, times), round(result.peak_mib), result.check]
    print(LINE.format(*cells), flush=True)


def print_summary(name: str, results: list[Result], objective: str) -> None:
    """Geometric means of the size ratios, and the ratio of total times over the circuits that have both."""
    cells = [f"{name} ({len(results)})"]
    for figure in FIGURES:
        ratios = [ratio for result in results if (ratio := result.ratio(figure))]
        cells += ["", "", decimal(geometric_mean(ratios) if ratios else None)]
    timed = [result for result in results if result.abc_s]
    ours, theirs = sum(result.cpu_s for result in timed or results), sum(result.abc_s for result in timed)
    wall_s = sum(result.wall_s for result in results)
    cells += ["", *map(decimal, (ours, theirs or None, ours / theirs if theirs else None, wall_s))]
    remarks = {
        "failed": [result.circuit for result in results if result.failed],
        f"more {objective} than the peer": [result.circuit for result in results if (result.ratio(objective) or 0) > 1],
    }
    remark = "; ".join(f"{what}: {' '.join(names)}" for what, names in remarks.items() if names)
    print(LINE.format(*cells, round(max(result.peak_mib for result in results)), remark).rstrip(), end="\n\n")


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False
    )
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="CIRCUITS", help="folders, searched in depth, or files")
    add("--shape", default="compact")
    add("--objective", choices=("units", "cost", "wires"), default="units")
    add("--against", choices=PEER_COLUMNS, help="threABC's run (default: best; least-depth for --shape shallow)")
    add("--only", nargs="+", default=[], metavar="NAME", help="just these circuits or suites")
    add("--skip", nargs="+", default=[], metavar="NAME", help="all but these circuits or suites")
    add("--judge", metavar="PROGRAM", help="run PROGRAM CIRCUIT NETWORK.json on each result; it must exit with 0")
    add("--replay", action="store_true", help="save each proof too, and time its replay")
    add("--no-baseline", action="store_true", help="do not time ABC")
    add("--keep", type=Path, metavar="DIR", help="keep the networks in this folder")
    add("--save", type=Path, metavar="FILE", help="write every figure to this JSON file")
    args, rest = parser.parse_known_args()
    args.against = args.against or ("least-depth" if args.shape == "shallow" else "best")
    options = ["--shape", args.shape, "--objective", args.objective, *rest]

    if missing := [str(path) for path in args.paths if not path.exists()]:
        parser.error(f"not found: {' '.join(missing)}")
    found = {f.absolute() for path in args.paths for f in (path, *path.rglob("*")) if f.suffix in SUFFIXES}
    names = {circuit: {circuit.stem, circuit.name, circuit.parent.name} for circuit in sorted(found)}
    circuits = [c for c, known in names.items() if known & set(args.only or known) and not known & set(args.skip)]
    if not circuits:
        parser.error(f"no circuit was found; they end in {' '.join(SUFFIXES)}")
    if args.keep:
        args.keep.mkdir(parents=True, exist_ok=True)

    tcircuit("compile", WARM_UP, *options)
    print(f"tcircuit compile {' '.join(options)}; the peer is threABC's {args.against} run; ABC runs {BASELINE}\n")
    print(LINE.format(*HEADER.split()))
    results: list[Result] = []
    with tempfile.TemporaryDirectory() as scratch:
        for suite, members in groupby(circuits, key=lambda circuit: circuit.parent):
            start = len(results)
            for circuit in members:
                results.append(run_one(circuit, args, options, Path(scratch)))
                print_result(results[-1])
            print_summary(suite.name, results[start:], args.objective)
    if start:
        print_summary("all", results, args.objective)
    if args.save:
        args.save.write_text(json.dumps([asdict(result) for result in results], indent=1), encoding="utf-8")
    return int(any(result.failed for result in results))


if __name__ == "__main__":
    sys.exit(main())
