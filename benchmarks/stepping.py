"""Steps a second of `Network.simulate`, beside Icarus Verilog on the same network's export.

    python benchmarks/stepping.py FOLDER/s5378.bench

A netlist is compiled first, and a saved network is taken as it is. Both get the same random rows, and must give the
same outputs. Icarus compiles off the clock, while our time includes loading the kernel. Needs Linux or macOS.
"""

import argparse
import re
import tempfile
import time
from pathlib import Path

import numpy as np
from run import measure

import tcircuit

BENCH = """
module bench;
  reg [{inputs}:1] rows [1:{steps}], row;
  reg clock = 0;
  wire [{outputs}:1] out;
  integer step;
  network under_test({connections});
  initial begin
    $readmemb("rows.txt", rows);
    for (step = 1; step <= {steps}; step = step + 1) begin
      row = rows[step];
      #1 $display("%b", out);
      clock = 1;
      #1 clock = 0;
    end
  end
endmodule
"""


def with_plain_names(network):
    """The same network, with ports that a test bench can name."""
    names = {name: f"s{k}" for k, name in enumerate(network.layers, 1)}
    units = [(names[u.name], {names[s]: w for s, w in u.weights.items()}, u.threshold) for u in network.units]
    outputs = [(f"y{k}", names[source]) for k, (_, source) in enumerate(network.outputs, 1)]
    registers = [(names[name], names[source], initial) for name, source, initial in network.registers]
    return tcircuit.Network([names[name] for name in network.inputs], units, outputs, registers=registers)


def run_icarus(network, rows, folder):
    """Its outputs and its seconds."""
    inputs, outputs = len(network.inputs), len(network.outputs)
    connections = [".clk(clock)", *(f".s{k}(row[{inputs + 1 - k}])" for k in range(1, inputs + 1))]
    connections += [f".y{k}(out[{outputs + 1 - k}])" for k in range(1, outputs + 1)]
    network.save(folder / "network.v")
    sizes = {"inputs": inputs, "outputs": outputs, "steps": len(rows)}
    (folder / "bench.v").write_text(BENCH.format(connections=", ".join(connections), **sizes))
    np.savetxt(folder / "rows.txt", rows, "%d", delimiter="")
    if (built := measure(["iverilog", "-o", "bench", "bench.v", "network.v"], folder)).status:
        raise SystemExit(built.err)
    finished = measure(["vvp", "-n", "bench"], folder)
    return [list(map(int, line)) for line in re.findall("^[01]+$", finished.out, re.MULTILINE)], finished.cpu_s


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sources", nargs="+", type=Path)
    parser.add_argument("--steps", type=int, default=100_000)
    args = parser.parse_args()
    print("| network | units | registers | `simulate`, steps/s | Icarus, steps/s | ratio |")
    print("|---|--:|--:|--:|--:|--:|")
    for source in args.sources:
        network = tcircuit.load(source) if source.suffix == ".json" else tcircuit.compile(source, shape="compact")
        network = with_plain_names(network)
        rows = np.random.default_rng(0).integers(0, 2, (args.steps, len(network.inputs)), np.int8)
        start = time.process_time()
        expected = network.simulate(rows)
        ours = time.process_time() - start
        with tempfile.TemporaryDirectory() as folder:
            found, theirs = run_icarus(network, rows, Path(folder))
        if found != expected.tolist():
            raise SystemExit("Icarus and Network.simulate disagree")
        print(
            f"| {source.stem} | {network.size.units:,} | {len(network.registers):,} | {args.steps / ours:,.0f} "
            f"| {args.steps / theirs:,.0f} | {theirs / ours:.1f} |"
        )


if __name__ == "__main__":
    main()
