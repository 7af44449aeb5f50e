"""The examples in the docs run, and their links lead somewhere."""

import doctest
import re
import shlex
import shutil

import pytest

from ordersketch_core.cli import COMMANDS
from tests.support import ROOT, SAMPLE

DOCS = ROOT / "docs"


@pytest.fixture
def among_the_samples(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(SAMPLE.parent, tmp_path / "samples"))


def test_python_examples(among_the_samples):
    results = doctest.testfile(str(DOCS / "python.md"), module_relative=False, encoding="utf-8")
    assert (results.failed, results.attempted > 30) == (0, True)


def test_command_examples(among_the_samples, run):
    text = (DOCS / "commands.md").read_text("utf-8")
    examples = re.findall(r"^\$ ordersketch (.*)\n((?:[^$`].*\n)*)", text, re.MULTILINE)
    for command, shown in examples:
        code, out, _ = run(*shlex.split(command))
        assert code == command.startswith("check"), command
        assert set(shown.splitlines()) <= set(out.splitlines()), command
    assert {command.split()[0] for command, _ in examples} == set(COMMANDS) - {"app", "download"}


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(DOCS.glob("*.md"))], ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
