"""Fixtures for every test."""

import json
import os
import shutil
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from tcircuit.cli import main

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads spin on a busy machine, which slows the examples
os.environ.pop("COLUMNS", None)  # reports would be wrapped to it
settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def program():
    """Finds an outside program. Without it a test is skipped on a user's machine, and fails in CI."""

    def find(name):
        if path := shutil.which(name):
            return path
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")

    return find


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Runs the command line in this process, in an empty folder: `cli("compile", "a xor b").out`."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return Result(status, *capsys.readouterr())

    return run
