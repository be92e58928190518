"""Compares the Verilog reader with Icarus Verilog on random modules, row by row or step by step.

    python tests/differential.py [--clocked] system|packaged COUNT [FIRST_SEED]

Wherever Icarus gives 0 or 1, the reader must give the same. It may refuse a module only for one of REFUSALS.
"""

import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from modules import INPUTS, ClockedModule, Module
from reading import columns, read

from tcircuit.errors import InputError
from tcircuit.model.tabulation import UNSPECIFIED, values_on
from tcircuit.read import verilog

BATCH = 25  # modules for one run of Yosys
STEPS = 100
REFUSALS = [
    "would misread this write",
    "would misread this select",
    "mix of lookahead",
    "unexpected '['",
    "Async reset",
]


def simulated(text, inputs, outputs, top="m", system_verilog=False):
    """The columns by Icarus, of a module whose ports are a vector i and a vector o. None if Icarus fails on it."""
    bench = f"""module bench; reg [{inputs - 1}:0] i; wire [{outputs - 1}:0] o; integer row, k; {top} it(i, o);
      initial begin #1 i = 1; #1 for (row = 0; row < {1 << inputs}; row = row + 1) begin
        for (k = 0; k < {inputs}; k = k + 1) i[k] = row >> {inputs - 1} - k;
        #1 $display("=%b", o);
      end end endmodule"""
    if len(rows := _displayed(text + bench, system_verilog)) < 1 << inputs:
        return None
    return {f"o[{k}]": "".join(row[-1 - k] for row in rows).replace("x", "-") for k in range(outputs)}


def stepped(text, top, ports, clock, rows, stored=(), system_verilog=False):
    """The outputs by Icarus on each step, with UNSPECIFIED for x. None if Icarus fails on the design.

    Ports are connected by position. Before each step, any x in the variables that `stored` names is made 0.
    """
    nets, counts = [], {"input": 0, "output": 0}
    for port in ports:
        bits, is_ascending = [], port.range and port.range[0] < port.range[1]
        for bit in port.bits[:: -1 if is_ascending else 1]:
            bits.append("clock" if bit == clock.name else f"{port.direction[0]}[{counts[port.direction]}]")
            counts[port.direction] += bit != clock.name
        nets.append(f"{{{', '.join(bits[:: 1 if is_ascending else -1])}}}")
    bench = f"""module bench; reg clock; reg [0:{counts["input"] - 1}] i, rows [1:{len(rows)}];
      wire [0:{counts["output"] - 1}] o; integer row, k; {top} it({", ".join(nets)});
      function [63:0] known(input [63:0] word); for (k = 0; k < 64; k = k + 1) known[k] = word[k] === 1'b1; endfunction
      initial begin $readmemb("rows", rows); for (row = 1; row <= {len(rows)}; row = row + 1) begin
        #10 clock = {int(clock.edge == "falling")};
        {" ".join(f"if (^it.{name} === 1'bx) it.{name} = known(it.{name});" for name in stored)}
        #10 i = rows[row]; #10 $display("=%b", o); clock = !clock;
      end end endmodule"""
    said = _displayed(text + bench, system_verilog, "\n".join("".join(map(str, row)) for row in rows.tolist()))
    return np.array([["01x".index(c) for c in line] for line in said]) if len(said) == len(rows) else None


def _displayed(text, system_verilog, rows=""):
    # By default Icarus widens an expression with an unsized number, which the standard does not.
    command = ["iverilog", "-g2012" if system_verilog else "-g2005", "-gstrict-expr-width", "-sbench", "-obench", "b.v"]
    with TemporaryDirectory() as folder:
        Path(folder, "b.v").write_text(text)
        Path(folder, "rows").write_text(rows)
        if subprocess.run(command, cwd=folder, capture_output=True).returncode:
            return []
        said = subprocess.run(["vvp", "bench"], cwd=folder, capture_output=True, text=True).stdout
    return re.findall(r"^=(.*)", said, re.MULTILINE)


def using(kind):
    """A context in which the reader has only the `system` Yosys, or only the `packaged` one."""
    chosen = [yosys for yosys in verilog.installed() if yosys.is_packaged == (kind == "packaged")]
    return patch.object(verilog, "installed", lambda: chosen)


def outcomes(seeds, kind=Module):
    """Each seed, with "agrees", "differs", "Icarus fails" or the cause of a refusal. Odd seeds are SystemVerilog."""
    for parity in (0, 1):
        own = [seed for seed in seeds if seed % 2 == parity]
        for start in range(0, len(own), BATCH):
            yield from _compare({seed: kind(seed, parity) for seed in own[start : start + BATCH]}, parity)


def _compare(modules, system_verilog):
    while modules:
        owners = [seed for seed, module in modules.items() for _ in range(module.text.count("\n"))]
        ports = ", ".join(f"output [{module.outputs}:1] o{seed}" for seed, module in modules.items())
        more = next(iter(modules.values())).more_ports
        instances = " ".join(f"{m.name} u{seed}(i, o{seed}{more and ', clock'});" for seed, m in modules.items())
        text = "".join(module.text for module in modules.values())
        text += f"module all(input [{INPUTS - 1}:0] i, {ports}{more}); {instances} endmodule"
        try:
            circuit = read("sv" if system_verilog else "v", text)
            break
        except InputError as error:
            if len(modules) > 1 and not error.line:
                for seed, module in modules.items():
                    yield from _compare({seed: module}, system_verilog)
                return
            del modules[seed := owners[(error.line or 1) - 1]]
            yield seed, next((refusal for refusal in REFUSALS if refusal in error.cause), error.cause)
    yield from (_steps if circuit.clock else _rows)(circuit, modules, system_verilog) if modules else ()


def _rows(circuit, modules, system_verilog):
    found = columns(circuit)
    for seed, module in modules.items():
        if (wanted := simulated(module.text, INPUTS, module.outputs, module.name, system_verilog)) is None:
            yield seed, "Icarus fails"
            continue
        ours = "".join(found[f"o{seed}[{k + 1}]"] for k in range(module.outputs))
        pairs = zip("".join(wanted.values()), ours, strict=True)
        yield seed, "agrees" if all(theirs in ("-", value) for theirs, value in pairs) else "differs"


def _steps(circuit, modules, system_verilog):
    rows = np.random.default_rng(0).integers(0, 2, (STEPS, INPUTS), np.int8)
    found = dict(zip(circuit.outputs, values_on(circuit, rows).T, strict=True))
    for seed, module in modules.items():
        ports = [port for port in circuit.ports if port.name in ("i", f"o{seed}", "clock")]
        wanted = stepped(module.text, module.name, ports, circuit.clock, rows, module.stored, system_verilog)
        if wanted is None:
            yield seed, "Icarus fails"
            continue
        ours = np.column_stack([found[bit] for bit in ports[1].bits])
        yield seed, "agrees" if ((wanted == ours) | (wanted == UNSPECIFIED)).all() else "differs"


if __name__ == "__main__":
    yosys, count, *rest = (word for word in sys.argv[1:] if word != "--clocked")
    first, counts, kind = int(rest[0]) if rest else 0, Counter(), ClockedModule if "--clocked" in sys.argv else Module
    with using(yosys):
        for seed, outcome in outcomes(range(first, first + int(count)), kind):
            counts[outcome] += 1
            if outcome not in ("agrees", "Icarus fails", *REFUSALS):
                print(f"seed {seed}: {outcome}", flush=True)
    print(*(f"{count:6,} {outcome}" for outcome, count in counts.most_common()), sep="\n")
    sys.exit(not counts.keys() <= {"agrees", "Icarus fails", *REFUSALS})
