"""Work on threads."""

import os
import threading

import pytest

from tcircuit import progress
from tcircuit.cli.workers import Workers
from tcircuit.solvers import threads


@pytest.fixture(autouse=True)
def four_cores(monkeypatch):
    monkeypatch.setattr(threads, "cores", lambda: 4)
    monkeypatch.delenv(threads.LIMIT, raising=False)


@pytest.mark.parametrize(("limit", "most"), [("1", 1), ("3", 3), ("64", 4), ("0", 4), ("many", 4), ("", 4)])
def test_the_environment_limits_the_threads(monkeypatch, limit, most):
    monkeypatch.setenv(threads.LIMIT, limit)
    assert threads.most_threads() == most


def test_calls_run_side_by_side_and_start_no_threads_of_their_own():
    barrier = threading.Barrier(4, timeout=60)
    assert threads.each(lambda k: (barrier.wait() >= 0, k, threads.most_threads()), range(4)) == [
        (True, k, 1) for k in range(4)
    ]


def test_an_error_ends_the_other_calls():
    def work(number):
        while number != 1:
            progress.advance("working")
        raise KeyError(number)

    with pytest.raises(KeyError):
        threads.each(work, range(3))


@pytest.mark.parametrize(("jobs", "share"), [(2, "2"), (5, "1")])
def test_jobs_share_the_cores(jobs, share):
    with Workers(jobs) as workers:
        assert workers.submit(os.getenv, threads.LIMIT).result() == share
