"""Running exported files in the tools that they are for."""

import json
import subprocess

import numpy as np
import onnx
import onnxruntime
from safetensors import safe_open

ACTIVATIONS = {
    "step": lambda z: (z > 0).astype(z.dtype),
    "relu": lambda z: np.maximum(z, 0),
    "sigmoid": lambda z: np.exp(-np.logaddexp(0, -z)),
    "tanh": np.tanh,
}


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def onnx_session(path):
    onnx.checker.check_model(path, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(path, options)


def in_onnxruntime(path, rows):
    return onnx_session(path).run(["outputs"], {"inputs": rows.astype(np.float32)})[0]


def tensors_of(path):
    with safe_open(path, "numpy") as file:
        metadata = file.metadata()
        count = int(metadata["layers"])
        assert len(file.keys()) == 2 * count
        return metadata, [[file.get_tensor(f"layers.{k}.{part}") for part in ("weight", "bias")] for k in range(count)]


def in_linear_layers(path, rows):
    metadata, layers = tensors_of(path)
    x = rows.astype(metadata["dtype"])
    for weight, bias in layers:
        x = ACTIVATIONS[metadata["activation"]](x @ weight.T + bias)
    assert x.shape[1] == len(json.loads(metadata["outputs"]))
    return x


def in_icarus(iverilog, path, rows, outputs, generation="2001"):
    """Ports are connected by position. Any warning is a failure."""
    width = rows.shape[1]
    ports = [*(f"x[{k}]" for k in range(width)), *(f"y[{k}]" for k in range(outputs))]
    steps = "".join(f"""x = {width}'b{"".join(map(str, row))}; #1 $display("%b", y);\n""" for row in rows.tolist())
    path.with_name("bench.v").write_text(
        f"module bench; reg [0:{width - 1}] x; wire [0:{outputs - 1}] y; {path.stem} dut({', '.join(ports)});\n"
        f"initial begin\n{steps}end endmodule\n"
    )
    assert run(iverilog, f"-g{generation}", "-Wall", "-o", "bench", "bench.v", path.name, cwd=path.parent) == ""
    return [list(map(int, line)) for line in run("vvp", "bench", cwd=path.parent).split()]


def through_yosys(yosys, path):
    """Synthesises a Verilog or BLIF file, and returns the path of the gates in BLIF. Any warning is a failure."""
    read = "read_verilog -sv" if path.suffix == ".v" else "read_blif"
    script = f"{read} {path.name}; hierarchy -auto-top; proc; techmap; opt_clean; check -assert; write_blif gates.blif"
    assert run(yosys, "-q", "-p", script, cwd=path.parent) == ""
    return path.with_name("gates.blif")


def abc_proves(abc, first, second, by_name=False):
    said = run(abc, "-q", f"cec {'' if by_name else '-n'} {first.name} {second.name}", cwd=first.parent)
    assert "are equivalent" in said or "NOT EQUIVALENT" in said, said
    assert "non-driven" not in said
    return "are equivalent" in said
