"""Many circuits at once, from the command line and from Python."""

import os
from concurrent.futures import Future, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

import pytest
from distributed import Client, LocalCluster

import tcircuit
from tcircuit.cli.workers import Workers

FILES = {"xor.expr": "a xor b", "bad.blif": ".inputs a\n.outputs y\n", "vote.expr": "maj(a, b, c)"}


@pytest.fixture
def files(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return list(FILES)


@pytest.mark.parametrize("jobs", [1, 2])
def test_one_bad_file_does_not_stop_the_rest(cli, files, jobs):
    result = cli("compile", *files, "--out-dir", "new/out", "--jobs", jobs)
    assert result.status == 2
    assert result.out.endswith("Compiled 2 of 3 files. Failed: bad.blif\n")
    assert result.err.startswith("tcircuit: error: bad.blif")
    assert sorted(path.name for path in Path("new/out").iterdir()) == ["vote.json", "xor.json"]
    assert tcircuit.load("new/out/xor.json") == tcircuit.compile("a xor b")


def test_the_summary_as_json_keeps_the_order(cli, files):
    result = cli("compile", "xor.expr", "vote.expr", "--max-depth", "1", "--out-dir", "out", "--to", "v,expr", "--json")
    xor, vote = result.json["results"]
    assert (result.status, result.json["failed"], xor["error"]["kind"]) == (1, ["xor.expr"], "LimitError")
    assert (vote["units"], list(map(Path, vote["files"]))) == (1, [Path("out/vote.v"), Path("out/vote.expr")])


def test_files_of_one_stem_do_not_share_a_result(cli, files):
    Path("xor.csv").write_text("p,y\n0,1\n1,0\n")
    assert cli("compile", "xor.expr", "xor.csv", "--out-dir", "out").status == 0
    assert [tcircuit.load(f"out/xor.{kind}.json").inputs for kind in ("expr", "csv")] == [("a", "b"), ("p",)]

    Path("more").mkdir()
    Path("more/xor.expr").write_text("a")
    result = cli("compile", "xor.expr", "more/xor.expr", "--out-dir", "other")
    assert (result.status, "would be written to one file" in result.err) == (2, True)
    assert not Path("other").exists()


def test_a_batch_never_overwrites_its_inputs(cli, files):
    assert cli("compile", *files, "--out-dir", ".", "--to", "expr").status == 2
    assert Path("xor.expr").read_text() == "a xor b"


def check_compile_many(executor, tmp_path):
    sources = ["a xor b", "a or or b", lambda p, q: p and not q, tmp_path / "vote.expr", tmp_path / "missing.pla"]
    xor, malformed, function, vote, missing = tcircuit.compile_many(iter(sources), executor=executor, max_depth=1)
    assert isinstance(xor, tcircuit.LimitError)
    assert (type(malformed), malformed.column) == (tcircuit.InputError, 6)
    assert function(p=1, q=0) == {"y": 1}
    assert (vote, vote.provenance.proof) == (tcircuit.compile("maj(a, b, c)"), "on all 8 rows")
    assert missing.file.endswith("missing.pla")


def test_compile_many_here_and_on_threads(files, tmp_path):
    check_compile_many(None, tmp_path)
    with ThreadPoolExecutor(2) as executor:
        check_compile_many(executor, tmp_path)


def test_compile_many_on_a_dask_cluster(files, tmp_path):
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": tmp_path}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster) as client:
        check_compile_many(client.get_executor(), tmp_path)


def test_a_worker_that_dies_is_a_failure_of_its_source():
    class Dying(ThreadPoolExecutor):
        def submit(self, function, circuit, options):
            if circuit.inputs != ("fatal",):
                return super().submit(function, circuit, options)
            future = Future()
            future.set_exception(BrokenProcessPool("killed"))
            return future

    with Dying() as executor:
        failure, network = tcircuit.compile_many(["fatal", "not a"], executor)
    assert (str(failure), network(a=0)) == ("BrokenProcessPool: killed", {"y": 1})


def test_the_work_after_a_dead_worker_is_still_done():
    with Workers(2) as workers:
        deaths = [workers.submit(os._exit, 1) for _ in range(2)]
        rest = [workers.submit(abs, -k) for k in range(5)]
        assert [future.result() for future in rest] == [0, 1, 2, 3, 4]
        assert all("its process was killed" in str(future.exception()) for future in deaths)
