"""The examples of the README and of the manual's pages, run as they are printed.

In a `console` block the output must match, with `...` for anything, and `cat` gives a file its content.
In an `sh` block each tcircuit command must succeed. A `pycon` block is a doctest.
"""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

import tcircuit

ROOT = Path(__file__).parent.parent
PAGES = ["README.md", "docs/commands.md", "docs/python.md", "docs/tutorial.md", "docs/learning.md", "docs/proofs.md"]
PAGES += ["docs/objectives.md", "docs/depth.md", "docs/state.md", "docs/integers.md", "docs/machines.md"]


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def run_session(cli, text):
    for command, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
        program, *arguments = shlex.split(command)
        if program == "cat":
            Path(*arguments).write_text(expected, encoding="utf-8")
            continue
        out = cli(*arguments).out
        assert program == "tcircuit"
        assert doctest.OutputChecker().check_output(expected, out, doctest.ELLIPSIS), f"$ {command}\n{out}"


def run_script(cli, text):
    for command in re.findall(r"(?:^|&& )tcircuit (.*)", text, re.MULTILINE):
        result = cli(*shlex.split(command, comments=True))
        assert result.status == 0, f"tcircuit {command}\n{result.err}"


@pytest.mark.parametrize("page", PAGES)
def test_examples(cli, page):
    shutil.copytree(ROOT / "examples", "examples")
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", read(page), re.MULTILINE | re.DOTALL)
    assert blocks
    for language, text in blocks:
        {"console": run_session, "sh": run_script, "pycon": lambda *_: None}[language](cli, text)
    python = "\n".join(text for language, text in blocks if language == "pycon")
    assert not doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(python, {}, page, page, 0)).failed


def test_the_packages_own_example():
    assert doctest.testmod(tcircuit) == (0, 2)


@pytest.mark.parametrize("page", ["README.md", *(f"docs/{path.name}" for path in sorted(ROOT.glob("docs/*.md")))])
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", read(page), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)[^)]*\)", prose)
    assert [target for target in targets if not (ROOT / page).parent.joinpath(target).exists()] == []


@pytest.mark.parametrize("command", ["compile", "table", "run", "verify", "export"])
def test_every_option_is_documented(cli, command):
    options = set(re.findall(r"--[a-z-]+", cli(command, "--help").out))
    assert options <= set(re.findall(r"--[a-z-]+", read("docs/commands.md")))


def test_every_public_name_is_documented():
    assert [name for name in tcircuit.__all__ if f"`{name}" not in read("docs/python.md")] == []
