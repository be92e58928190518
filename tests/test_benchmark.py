import json
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("resource", reason="the benchmark needs POSIX")

SCRIPT = Path(__file__).parent.parent / "benchmarks/run.py"
JUDGE = "import sys; sys.exit('three' in sys.argv[1])"


def test_ratios_means_the_baseline_and_the_judge(tmp_path, program):
    program("berkeley-abc")
    (tmp_path / "suite").mkdir()
    for name, gate in {"one": "AND", "three": "XOR"}.items():
        (tmp_path / f"suite/{name}.bench").write_text(f"INPUT(a)\nINPUT(b)\nOUTPUT(y)\ny = {gate}(a, b)\n")
    (tmp_path / "threabc.csv").write_text("file,best_units\nsuite/one.bench,12\nsuite/three.bench,1\n")
    (tmp_path / "judge.py").write_text(JUDGE)
    command = [sys.executable, SCRIPT, "suite", "--shape", "gates", "--judge", "judge.py", "--save", "all.json"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    summary = result.stdout.strip().splitlines()[-1]
    assert (result.returncode, summary.split()[:3]) == (1, ["suite", "(2)", "0.50"])
    assert summary.endswith("failed: three.bench; more units than the peer: three.bench")
    one, three = json.loads((tmp_path / "all.json").read_text())
    assert (one["figures"]["units"], three["figures"]["units"], one["check"]) == (1, 3, "judge: passed")
    assert one["abc_s"] is not None
