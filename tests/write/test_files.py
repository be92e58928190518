import errno
import os
import stat
import subprocess
import sys
from itertools import count

import pytest
from networks import XOR, vote
from stateful import TOGGLE

from tcircuit.errors import InputError
from tcircuit.write.files import write_whole

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX links, modes and limits")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("has_links", [True, False])
@pytest.mark.parametrize("after", [False, True])
@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
def test_a_failure_at_any_step_changes_nothing(tmp_path, monkeypatch, failure, after, has_links):
    before = {"a": b"old a", "c": b"old c"}
    for name, content in before.items():
        (tmp_path / name).write_bytes(content)

    def no_link(*_):
        raise OSError(errno.EPERM, "no links here")

    def failing(call, steps, step):
        def attempt(*arguments):
            is_due = next(steps) == step
            if after or not is_due:
                call(*arguments)
            if is_due:
                raise failure

        return attempt

    for step in count():
        steps = count()
        with monkeypatch.context() as patch:
            for name in ("fsync", "replace"):
                patch.setattr(os, name, failing(getattr(os, name), steps, step))
            if not has_links:
                patch.setattr(os, "link", no_link)
            try:
                write_whole({tmp_path / name: b"new" for name in "abc"})
                break
            except (KeyboardInterrupt, InputError):
                assert contents(tmp_path) == before
    assert step >= 6
    assert contents(tmp_path) == dict.fromkeys("abc", b"new")


@posix
def test_a_file_that_does_not_fit(tmp_path):
    (tmp_path / "n.csv").write_bytes(b"old")
    script = (
        "import resource, sys; from tcircuit.cli import main; resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600)); "
        "sys.exit(main(['export', 'y = [a + b + c + d + e + f >= 2]', '-o', 'n.json', '-o', 'n.csv']))"
    )
    done = subprocess.run([sys.executable, "-Bc", script], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (2, "tcircuit: error: n.csv: cannot be written: File too large\n")
    assert contents(tmp_path) == {"n.csv": b"old"}


def test_one_refused_format_writes_nothing(tmp_path):
    with pytest.raises(InputError, match=r"n\.csv: the truth table"):
        vote(30, 1).save(tmp_path / "n.json", tmp_path / "n.csv")
    assert contents(tmp_path) == {}


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("n.doc", r"cannot write \.doc files; use one of \.json"),
        ("n", "no extension"),
        ("nowhere/n.json", "there is no folder"),
        ("folder.json", "it is a folder"),
        ("n" * 300 + ".json", "cannot be written"),
        ("n\0.json", "cannot be written"),
    ],
)
def test_bad_paths(tmp_path, name, message):
    (tmp_path / "folder.json").mkdir()
    with pytest.raises(InputError, match=message):
        XOR.save(tmp_path / "good.json", tmp_path / name)
    assert os.listdir(tmp_path) == ["folder.json"]


@posix
def test_links_and_modes_are_kept(tmp_path):
    real, link = tmp_path / "real.json", tmp_path / "link.JSON"
    real.touch(0o600)
    link.symlink_to(real)
    XOR.save(link, real)
    assert link.is_symlink()
    assert stat.S_IMODE(real.stat().st_mode) == 0o600
    assert contents(tmp_path) == dict.fromkeys(["real.json", "link.JSON"], real.read_bytes())
    assert b"tcircuit-network" in real.read_bytes()


@posix
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "n.csv")
    with open(os.open(tmp_path / "n.csv", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        XOR.save(tmp_path / "n.csv")
        assert pipe.read().startswith(b"a,b,y\n")
    assert (tmp_path / "n.csv").is_fifo()


@posix
@pytest.mark.parametrize("output", ["n.expr", "./folder/../n.expr", "symbolic.json", "hard.json"])
def test_the_input_is_never_overwritten(cli, tmp_path, output):
    (tmp_path / "folder").mkdir()
    (tmp_path / "n.expr").write_text("a xor b")
    (tmp_path / "symbolic.json").symlink_to("n.expr")
    (tmp_path / "hard.json").hardlink_to("n.expr")
    result = cli("compile", "n.expr", "-o", output)
    assert (result.status, (tmp_path / output).read_text()) == (2, "a xor b")
    assert "would be overwritten" in result.err


def test_an_option_that_no_format_heeds_is_noted(tmp_path):
    notes = XOR.save(tmp_path / "n.json", only="y", activation="relu")
    assert [note.split(":")[0] for note in notes] == ["--only changed nothing", "--activation changed nothing"]
    with pytest.raises(InputError, match="activation must be one of"):
        XOR.save(tmp_path / "n.onnx", activation="gelu")


def test_a_format_that_cannot_hold_state_refuses(tmp_path):
    with pytest.raises(InputError, match=r"n\.th: \.th files cannot hold the network's registers; write \.blif"):
        TOGGLE.save(tmp_path / "n.json", tmp_path / "n.th")
    assert list(tmp_path.iterdir()) == []
    TOGGLE.core.save(tmp_path / "n.th")
    assert ".output y q_next\n" in (tmp_path / "n.th").read_text()
