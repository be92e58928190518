"""Building, caching and calling kernels, and kernels when compiling is turned off."""

import os
import subprocess
import sys
from pathlib import Path

import circuits
import numpy as np
import pytest

import tcircuit
from tcircuit.solvers.arrays import INT64, Record
from tcircuit.solvers.jit import building, loading
from tcircuit.solvers.jit.interpreted import interpreted
from tcircuit.synth.compact.core.levels import _fill_levels

DAMAGE = {
    "empty": lambda data: b"",
    "cut short": lambda data: data[: len(data) // 2],
    "zeroed inside": lambda data: data[: len(data) // 4] + bytes(len(data) // 4) + data[len(data) // 4 * 2 :],
}
SMALL_KERNEL = """
import numpy as np
from tcircuit import progress
from tcircuit.solvers.arrays import Int64Array
from tcircuit.solvers.jit import kernel

@kernel
def peek(values: Int64Array, place: int) -> int:
    return 3 * values[place]

class Listener:
    announce = print
    def advance(self, stage, done, total): pass

def main(place):
    with progress.listening(Listener()):
        print(peek(np.arange(4)[:2], place))
"""


@pytest.fixture
def start(tmp_path):
    """Starts a process that calls one small kernel, with a cache of its own."""
    (tmp_path / "small").mkdir()
    (tmp_path / "small/__init__.py").touch()
    (tmp_path / "small/peek.py").write_text(SMALL_KERNEL)
    root = str(Path(tcircuit.__file__).parents[1])
    usual = {"NUMBA_CACHE_DIR": "cache", "NUMBA_BOUNDSCHECK": "0", "PYTHONPATH": root, "PYTHONDONTWRITEBYTECODE": "1"}

    def start(place, **variables):
        command, pipe = [sys.executable, "-c", f"from small.peek import main; main({place})"], subprocess.PIPE
        environment = os.environ | usual | variables
        return subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=pipe, stderr=pipe, text=True)

    return start


def said(process):
    return "".join(process.communicate())


def test_processes_share_one_build_which_an_edit_or_bounds_checks_outdate(start, tmp_path):
    first, second = sorted(map(said, [start(1), start(1)]))
    assert first == "3\n" and second.startswith("Compiling") and second.endswith("kept for later runs.\n3\n")
    assert said(start(2)) == "6\n"
    assert all("IndexError" in said(start(place, NUMBA_BOUNDSCHECK="1")) for place in (2, -1))
    (tmp_path / "small/peek.py").write_text(SMALL_KERNEL.replace("3 *", "5 *"))
    assert said(start(1)).endswith("\n5\n")


def test_a_compiler_ends_quietly_with_its_parent(capfd):
    with building._start_compiler() as compiler:
        compiler.stdin.write(b"tcircuit.synth.compact.resubstitution\n")
    assert (compiler.returncode, capfd.readouterr().err) == (0, "")


def test_a_kernel_that_does_not_compile_is_an_error(start, tmp_path):
    (tmp_path / "small/peek.py").write_text(SMALL_KERNEL.replace("3 *", "missing *"))
    assert said(start(1)).endswith("the kernels of small could not be compiled\n")


def test_kernels_run_without_a_cache(start, tmp_path):
    (tmp_path / "cache").touch()
    assert said(start(1)).endswith("no writable cache to keep them.\n3\n")


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_not_loaded(monkeypatch, tmp_path, damage):
    monkeypatch.setattr(loading, "_file", lambda package: tmp_path / package)
    monkeypatch.setattr(loading, "_built", {})
    loading.keep("package", code := bytes(range(256)))
    loading._built.clear()
    assert loading.cached("package") == code
    (tmp_path / "package").write_bytes(DAMAGE[damage]((tmp_path / "package").read_bytes()))
    assert loading.cached("package") is None


def test_one_build_covers_every_kernel():
    files = [file for file in Path(tcircuit.__file__).parent.rglob("*.py") if "@kernel" in file.read_text().split()]
    assert sum(len(loading.kernel_modules(package)) for package in building._packages("tcircuit")) == len(files) > 10


@pytest.mark.parametrize("terms", [np.zeros((2, 2), "i4"), np.zeros(4, "i8"), np.zeros((2, 4), "i8")[:, :2]])
def test_an_array_of_another_layout_is_refused(terms):
    zeros = np.zeros(3, np.int64)
    with pytest.raises(TypeError, match="in C order"):
        _fill_levels(zeros, terms, zeros[:2], zeros[:2])


def test_an_interpreted_kernel_computes_in_64_bits():
    def kernel(record, small, factor):
        record.size = small[0] * small[0]
        record.hash = 1 << 63
        small[0] += 100
        return factor * factor

    class Pair(Record):
        size = hash = INT64

    record, small = Pair.new(), np.array([200], np.uint8)
    assert interpreted(kernel)(record, small, (1 << 32) + 1) == (1 << 33) + 1
    assert (record.item(), small[0]) == ((40_000, -(1 << 63)), 44)


def test_the_optimiser_gives_the_same_network_without_compiling():
    script = """if True:
        import circuits, tcircuit
        from tcircuit.synth.compact.optimiser import optimise
        from tcircuit.synth.options import Options
        print([list(netlist.gates()) for netlist in optimise(circuits.adder(2), Options(effort="fast"), [])])
    """
    paths = os.pathsep.join(str(Path(module.__file__).parents[up]) for module, up in ((circuits, 0), (tcircuit, 1)))
    compiled, by_python = (
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"NUMBA_DISABLE_JIT": flag, "PYTHONPATH": paths}
        )
        for flag in "01"
    )
    assert compiled == by_python != b"[]\n"
