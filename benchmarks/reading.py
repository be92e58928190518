"""How the time and memory of reading grow with the number of gates, in each netlist format.

    python benchmarks/reading.py [--gates 10000 100000 1000000] [--formats blif aig] [--shuffled]

Each file holds the same random two-input gates and is read in a new process. Start-up is left out of both figures;
Yosys is counted in those for Verilog.
"""

import argparse
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

INPUTS = 64
Gates = list[tuple[int, int, int]]  # a gate's node and the two literals that it reads


def random_gates(count: int) -> Gates:
    """Each gate reads the one before it, so all are needed and the circuit is as deep as can be."""
    rng = random.Random(0)
    nodes = range(INPUTS + 1, INPUTS + 1 + count)
    return [(node, 2 * node - rng.randint(1, 2), rng.randrange(2, 2 * node - 2)) for node in nodes]


def inputs(pattern: str, separator: str) -> str:
    return separator.join(pattern.format(node) for node in range(1, INPUTS + 1))


def aag(gates: Gates, last: int) -> Iterator[str]:
    yield f"aag {last} {INPUTS} 0 1 {len(gates)}\n"
    yield from (f"{2 * node}\n" for node in (*range(1, INPUTS + 1), last))
    yield from (f"{2 * node} {a} {b}\n" for node, a, b in gates)


def aig(gates: Gates, last: int) -> Iterator[str]:
    yield f"aig {last} {INPUTS} 0 1 {len(gates)}\n{2 * last}\n"
    for node, a, b in sorted(gates):
        for delta in (2 * node - a, a - b):
            while delta > 127:
                yield chr(delta & 127 | 128)
                delta >>= 7
            yield chr(delta)


def bench(gates: Gates, last: int) -> Iterator[str]:
    yield inputs("INPUT(n{})\n", "") + f"OUTPUT(n{last})\n"
    for node, a, b in gates:
        yield f"n{node} = {('AND', 'OR', 'NAND', 'NOR')[a % 2 * 2 + b % 2]}(n{a >> 1}, n{b >> 1})\n"


def blif(gates: Gates, last: int) -> Iterator[str]:
    yield f".model m\n.inputs {inputs('n{}', ' ')}\n.outputs n{last}\n"
    yield from (f".names n{a >> 1} n{b >> 1} n{node}\n{~a & 1}{~b & 1} 1\n" for node, a, b in gates)
    yield ".end\n"


def pla(gates: Gates, last: int) -> Iterator[str]:
    """A row for each gate."""
    yield f".i 24\n.o 1\n.p {len(gates)}\n"
    yield from (f"{node:024b} 1\n" for node, _, _ in gates)


def th(gates: Gates, last: int) -> Iterator[str]:
    yield f"random\n.model m\n.input {inputs('n{}', ' ')}\n.output y\n.threshold n{last} y\n1 1\n"
    for node, a, b in gates:
        yield f".threshold n{a >> 1} n{b >> 1} n{node}\n{1 - a % 2 * 2} {1 - b % 2 * 2} {2 - a % 2 - b % 2}\n"


def saved(gates: Gates, last: int) -> Iterator[str]:
    units = [
        {"name": f"n{node}", "weights": {f"n{f >> 1}": 1 - f % 2 * 2 for f in (a, b)}, "threshold": 2 - a % 2 - b % 2}
        for node, a, b in sorted(gates)
    ]
    ports = {"inputs": inputs("n{}", " ").split(), "outputs": [{"name": "y", "source": f"n{last}"}]}
    yield json.dumps({"format": "tcircuit-network", "version": 1, "units": units, **ports})


def verilog(gates: Gates, last: int) -> Iterator[str]:
    yield f"module m(input {inputs('n{}', ', ')}, output n{last});\n"
    yield from (f"wire n{node};\n" for node in range(INPUTS + 1, last))
    yield from (f"assign n{node} = n{a >> 1} {'&|^&'[a % 2 * 2 + b % 2]} n{b >> 1};\n" for node, a, b in gates)
    yield "endmodule\n"


WRITERS = {"aig": aig, "aag": aag, "bench": bench, "blif": blif, "pla": pla, "th": th, "json": saved, "v": verilog}


def usage() -> tuple[float, float]:
    """CPU seconds so far, and the peak in MiB of this process or of any that it started."""
    own, others = (resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    peak = max(own.ru_maxrss, others.ru_maxrss) / (1 << 20 if sys.platform == "darwin" else 1 << 10)
    return sum(u.ru_utime + u.ru_stime for u in (own, others)), peak


def measure(path: str) -> None:
    from importlib import import_module

    from tcircuit.read import FORMATS, format_of, read_source

    import_module(f"tcircuit.read.{FORMATS[format_of(path)]}")
    before = usage()
    read_source(path)
    print(*(now - then for now, then in zip(usage(), before, strict=True)))


def write(path: str, count: int, is_shuffled: bool) -> None:
    gates = random_gates(count)
    if is_shuffled:
        random.Random(0).shuffle(gates)
    with open(path, "w", encoding="latin-1", newline="") as file:
        file.writelines(WRITERS[Path(path).suffix[1:]](gates, INPUTS + count))


def in_new_process(call: str) -> str:
    """Writing needs one too: a process inherits the peak memory of the one that starts it."""
    command = [sys.executable, "-c", f"from reading import *; {call}"]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    return subprocess.check_output(command, cwd=Path(__file__).parent, env=environment, text=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--gates", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--formats", nargs="+", choices=WRITERS, default=list(WRITERS))
    parser.add_argument("--shuffled", action="store_true", help="list the gates in random order where that is legal")
    args = parser.parse_args()
    print("| format | gates | file MiB | CPU s | growth | peak MiB | growth |\n|---|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for format in args.formats:
            path, earlier = os.path.join(folder, f"random.{format}"), [0.0, 0.0]
            for count in args.gates:
                in_new_process(f"write({path!r}, {count}, {args.shuffled})")
                seconds, memory = figures = [*map(float, in_new_process(f"measure({path!r})").split())]
                growth = [f"{now / then:.1f}" if then else "" for now, then in zip(figures, earlier, strict=True)]
                cells = f"{os.path.getsize(path) / (1 << 20):.1f} | {seconds:.3f} | {growth[0]} | {memory:.0f}"
                print(f"| {format} | {count:,} | {cells} | {growth[1]} |", flush=True)
                earlier = figures


if __name__ == "__main__":
    main()
