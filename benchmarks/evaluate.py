"""Rows a second of `Network.evaluate`, beside onnxruntime on the same network's export, with one thread each.

    python benchmarks/evaluate.py FOLDER/c6288.bench FOLDER/c7552.bench

A netlist is compiled first, and a saved network is taken as it is. onnxruntime gets every advantage: its session is
built and its rows are converted to float32 off the clock, and it is given the batch size that suits it best.
"""

import argparse
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
import onnxruntime

import tcircuit

BATCHES = (16, 64, 256, 1024, 4096, 16384)
TRIAL_ROWS = 32768


def session_of(network):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    with tempfile.TemporaryDirectory() as folder:
        network.save(Path(folder, "network.onnx"))
        return onnxruntime.InferenceSession(Path(folder, "network.onnx"), options, ["CPUExecutionProvider"])


def time_onnxruntime(session, rows, batch, expected):
    seconds = 0
    for first in range(0, len(rows), batch):
        inputs = {"inputs": rows[first : first + batch].astype(np.float32)}
        start = time.process_time()
        (outputs,) = session.run(None, inputs)
        seconds += time.process_time() - start
        if not np.array_equal(outputs, expected[first : first + batch]):
            raise SystemExit("onnxruntime and Network.evaluate disagree")
    return seconds


def time_evaluate(network, rows):
    start = time.process_time()
    network.evaluate(rows)
    return time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sources", nargs="+", type=Path)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--shape", default="compact")
    parser.add_argument("--repeats", type=int, default=3, help="the best time counts, for both")
    args = parser.parse_args()
    print("| network | units | wires | evaluate, rows/s | working MiB | onnxruntime, rows/s | its batch | ratio |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for source in args.sources:
        network = tcircuit.load(source) if source.suffix == ".json" else tcircuit.compile(source, shape=args.shape)
        rows = np.random.default_rng(0).integers(0, 2, (args.rows, len(network.inputs)), np.uint8)
        tracemalloc.start()
        expected = network.evaluate(rows)
        working = tracemalloc.get_traced_memory()[1] - expected.nbytes
        tracemalloc.stop()
        session = session_of(network)
        batch = min(
            BATCHES, key=lambda batch: time_onnxruntime(session, rows[:TRIAL_ROWS], batch, expected[:TRIAL_ROWS])
        )
        ours = min(time_evaluate(network, rows) for _ in range(args.repeats))
        theirs = min(time_onnxruntime(session, rows, batch, expected) for _ in range(args.repeats))
        print(
            f"| {source.stem} | {network.size.units:,} | {network.size.wires:,} | {args.rows / ours:,.0f} "
            f"| {working / 2**20:.0f} | {args.rows / theirs:,.0f} | {batch} | {theirs / ours:.1f} |"
        )


if __name__ == "__main__":
    main()
