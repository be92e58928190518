"""Verilog and BLIF with registers, in the tools that read them."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from consumers import run, through_yosys
from differential import stepped

import tcircuit
from tcircuit import Network
from tcircuit.model.buses import Port
from tcircuit.model.state import Clock
from tcircuit.model.tabulation import values_on
from tcircuit.read import read_source

SENDER = [Path(__file__).parents[2] / "examples/sender" / name for name in ("sender.v", "fifo.v", "framer.v")]
# Registers that are outputs, a part of a bus, a keyword, and named as a fresh clock would be.
MIXED = Network(
    ("a", "b"),
    [("q[1]", {"a": 1, "clk": 1, "reg": -1}, 1), ("n", {"b": 1, "q[0]": -1, "y": 1}, 1), ("one", {}, 0)],
    [("y", "y"), ("q[0]", "q[0]"), ("q[1]", "q[1]"), ("z", "late")],
    registers=[("y", "q[1]", 1), ("q[0]", "n", 0), ("clk", "a", 1), ("reg", "q[0]", 0), ("late", "one", 0)],
)
PORTS = (Port("a", "input"), Port("tick", "input"), Port("b", "input"))
FALLING = replace(MIXED, clock=Clock("tick", "falling"), ports=PORTS)
ROWS = np.random.default_rng(0).integers(0, 2, (60, 2), np.int8)


def test_a_design_in_several_files_agrees_with_its_export_for_10000_cycles(program, tmp_path):
    program("yosys"), program("iverilog")
    network = tcircuit.compile(SENDER[0], with_=SENDER[1:], effort="fast")
    network.save(tmp_path / "network.v")
    chances = [0.01 * (name == "reset_n") or 0.7 for name in network.inputs]  # of a 0
    rows = (np.random.default_rng(0).random((10_000, len(chances))) > chances).astype(np.int8)
    rows[0] = 0
    texts = {"sender": "".join(path.read_text() for path in SENDER), "network": (tmp_path / "network.v").read_text()}
    source, export = (stepped(text, top, network.ports, network.clock, rows) for top, text in texts.items())
    assert source.tolist() == export.tolist() == network.simulate(rows).tolist()
    assert set(map(tuple, source.tolist())) >= {(0, 0, 1), (0, 1, 0), (1, 1, 0), (1, 1, 1)}


@pytest.mark.parametrize("network", [MIXED, FALLING], ids=["no clock", "falling"])
@pytest.mark.parametrize("suffix", [".v", ".blif"])
def test_an_export_reads_back_directly_and_through_yosys(program, tmp_path, network, suffix):
    yosys, path = program("yosys"), tmp_path / f"top{suffix}"
    network.save(path)
    circuit = read_source(path)
    assert circuit.clock == (network.clock or (Clock("clk_2") if suffix == ".v" else None))
    assert values_on(circuit, ROWS).tolist() == network.simulate(ROWS).tolist()
    if circuit.clock:  # without one, Yosys writes cells that have no initial value
        assert [port.name for port in circuit.ports].index(circuit.clock.name) == bool(network.clock)
        assert values_on(read_source(through_yosys(yosys, path)), ROWS).tolist() == network.simulate(ROWS).tolist()


@pytest.mark.parametrize("network", [MIXED, FALLING], ids=["no clock", "falling"])
def test_abc_reads_the_latches(program, tmp_path, network):
    network.save(tmp_path / "top.blif")
    run(program("berkeley-abc"), "-q", "read top.blif; strash; zero; write_aiger -s top.aig", cwd=tmp_path)
    rows = np.insert(ROWS, 1, 0, axis=1) if network.clock else ROWS
    assert values_on(read_source(tmp_path / "top.aig"), rows).tolist() == network.simulate(ROWS).tolist()


def test_an_input_of_x_is_not_stored(program, tmp_path):
    FALLING.save(tmp_path / "top.v")
    bench = """module bench; reg clock = 1; wire y, z; wire [1:0] q; top it(1'bx, clock, 1'bx, y, q, z);
      initial begin repeat (8) #1 clock = !clock; #1 $display("%b%b%b%b", y, q[0], q[1], z); end endmodule"""
    (tmp_path / "bench.v").write_text(bench)
    assert run(program("iverilog"), "-g2001", "-Wall", "-o", "bench", "bench.v", "top.v", cwd=tmp_path) == ""
    assert list(map(int, run("vvp", "bench", cwd=tmp_path).strip())) == FALLING.simulate([[0, 0]] * 5)[-1].tolist()


def test_the_clock_stays_when_no_register_does(tmp_path):
    Network(("a", "b"), [], [("y", "a")], ports=PORTS, clock=Clock("tick")).save(tmp_path / "t.v", tmp_path / "t.blif")
    assert "input wire a,\n  input wire tick,\n  input wire b," in (tmp_path / "t.v").read_text()
    assert ".inputs a tick b\n" in (tmp_path / "t.blif").read_text()


@pytest.mark.parametrize("suffix", [".v", ".blif"])
def test_a_timing_is_stated(tmp_path, suffix):
    (note,) = replace(MIXED, timing=(2, 1)).save(path := tmp_path / f"top{suffix}")
    assert "period 2, latency 1" in note
    assert "period 2, latency 1" in path.read_text()
