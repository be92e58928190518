"""The program as a process: pipes, signals, terminals and start-up."""

import os
import select
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from circuits import multiplier

import tcircuit
from tcircuit.synth.gates import mirror

pty = pytest.importorskip("pty", reason="these tests need POSIX")

ROOT = Path(__file__).parents[2]
PROGRAM = [sys.executable, "-m", "tcircuit"]
WIDE = " or ".join(f"x{k}" for k in range(22))


def run(*arguments, **options):
    return subprocess.run([*PROGRAM, *arguments], capture_output=True, text=True, **options)


def start(*arguments, **options):
    """As a shell starts a job in the foreground, even if these tests run in the background."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "start_new_session": True, **options}
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return subprocess.Popen([*PROGRAM, *arguments], **options)
    finally:
        signal.signal(signal.SIGINT, before)


def read_until(terminal, text):
    seen = b""
    while text not in seen:
        assert select.select([terminal], [], [], 300)[0], f"{text} never came: {seen}"
        seen += os.read(terminal, 4096)
    return seen


@pytest.fixture(scope="module")
def hard_pair(tmp_path_factory):
    paths = [tmp_path_factory.mktemp("pair") / "multiplier.json" for _ in range(2)]
    for swapped, path in enumerate(paths):
        circuit = multiplier(16, swapped)
        mirror(circuit)[0].finish(circuit).save(path)
    return paths


def test_a_small_formula_loads_no_heavy_library():
    code = "import sys; from tcircuit.cli import main; main(['compile', 'a xor b']); print(*sys.modules)"
    out = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "Proved on all 4 rows" in out
    assert not {"llvmlite", "highspy", "pysat", "networkx", "rich", "graphviz", "matplotlib"} & set(out.split())


def test_a_crash_is_never_taken_for_the_answer_no():
    code = "from tcircuit.cli import main, verify; verify.verify = None; raise SystemExit(main())"
    result = subprocess.run([sys.executable, "-c", code, "verify", "a", "a"], capture_output=True, text=True)
    assert (result.returncode, "a fault in tcircuit" in result.stderr) == (3, True)


def test_a_closed_pipe_is_quiet():
    with start("table", WIDE, "--full") as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
@pytest.mark.parametrize("arguments", [["table", "a"], ["table", WIDE, "--full"]])
def test_a_full_disk_under_standard_output_is_one_error(arguments):
    with open("/dev/full", "w") as full, start(*arguments, stdout=full) as process:
        (line,) = process.stderr.read().decode().splitlines()
        assert (process.wait(), "No space left on device" in line) == (2, True)


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_a_console_that_is_not_utf_8(encoding, tmp_path):
    (tmp_path / "f.expr").write_text("进 = a ⊕ b", encoding="utf-8")
    result = run("compile", "f.expr", "-o", "f.json", cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": encoding})
    assert (result.returncode, result.stderr) == (0, "")
    assert r"\u8fdb = a xor b" in result.stdout
    assert tcircuit.load(tmp_path / "f.json")(a=1, b=0) == {"进": 1}


@pytest.mark.parametrize(
    ("arguments", "text"), [("learn a&b", "allows beta*|w*|^2/alpha^2"), ("explain a^b", "2*bias")]
)
def test_mathematics_stays_readable_in_ascii(arguments, text, tmp_path):
    assert text in run(*arguments.split(), cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "ascii"}).stdout


def test_a_read_only_install_with_no_home(tmp_path):
    """Root may write anywhere, so files stand where every cache would make its folder."""
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "tcircuit", tmp_path / "tcircuit", ignore=ignore)
    shutil.copytree(ROOT / "grammars", tmp_path / "tcircuit/grammars", ignore=ignore)
    for package in list(tmp_path.rglob("__init__.py")):
        package.with_name("__pycache__").touch()
    before = set(tmp_path.rglob("*"))
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME"], os.devnull)
    result = run("compile", "a xor b", cwd=tmp_path, env=os.environ | nowhere)
    assert (result.returncode, result.stderr) == (0, "")
    assert set(tmp_path.rglob("*")) == before


def test_a_checkout_finds_its_grammar_when_it_hides_the_installed_package(tmp_path):
    for folder in ("tcircuit", "grammars"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    grammar = tmp_path / "grammars/formula.lark"
    assert run("table", "a", cwd=tmp_path).returncode == 0
    grammar.unlink()
    assert str(grammar) in run("table", "a", cwd=tmp_path).stderr


def test_a_terminal_gets_a_bar_and_ctrl_c_ends_it_cleanly(hard_pair):
    terminal, other_end = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "TTY_COMPATIBLE": "1", "TTY_INTERACTIVE": "1"}
    with start("verify", *hard_pair, "--effort", "high", stderr=other_end, env=environment) as process:
        try:
            read_until(terminal, b"proving")
            process.send_signal(signal.SIGINT)
            assert b"Traceback" not in read_until(terminal, b"tcircuit: interrupted")
            assert (process.stdout.read(), process.wait()) == (b"", 130)
        finally:
            process.kill()
            os.close(terminal)
            os.close(other_end)


def test_ctrl_c_leaves_files_as_they_were(tmp_path):
    os.mkfifo(tmp_path / "slow.expr")
    (tmp_path / "old.json").write_text("kept")
    with start("compile", "slow.expr", "-o", "old.json", cwd=tmp_path) as process, open(tmp_path / "slow.expr", "w"):
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == (b"tcircuit: interrupted\n", 130)
    assert (tmp_path / "old.json").read_text() == "kept"


def test_ctrl_c_stops_the_workers_too(tmp_path):
    """The signal goes to the whole group, as a terminal sends it, while the first worker is still starting."""
    (tmp_path / "first.expr").write_text("a xor b")
    os.mkfifo(tmp_path / "slow.expr")
    arguments = "compile", "first.expr", "slow.expr", "--out-dir", "out", "--jobs", "2"
    with start(*arguments, cwd=tmp_path) as process, open(tmp_path / "slow.expr", "w"):
        os.killpg(process.pid, signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == (b"tcircuit: interrupted\n", 130)
