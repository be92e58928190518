"""An editable install hides what a wheel would lack, so the lists in pyproject.toml are checked against the tree."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent
SETUP = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["setuptools"]
FOLDERS = {
    ".".join(path.parent.relative_to(ROOT).parts): path.parent for path in ROOT.glob("tcircuit/**/__init__.py")
} | {"tcircuit.grammars": ROOT / "grammars"}


def test_every_package_is_listed():
    assert sorted(SETUP["packages"]) == sorted(FOLDERS)


def test_every_data_file_is_listed():
    for package, folder in FOLDERS.items():
        listed = {
            path for pattern in ["*.py", *SETUP["package-data"].get(package, [])] for path in folder.glob(pattern)
        }
        assert {path for path in folder.glob("[!.]*") if path.is_file()} == listed
