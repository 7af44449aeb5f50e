"""The examples in the docs run, and their links lead somewhere."""

import doctest
import re
import shlex
import shutil
from itertools import pairwise
from pathlib import Path

import pytest

from ordersketch_core.cli import COMMANDS
from tests.support import ROOT, SAMPLE

DOCS = ROOT / "docs"
RESULT_OPTIONS = ("-o", "--closure", "--similarity-codes", "--vectors")


@pytest.fixture
def among_the_samples(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(SAMPLE.parent, tmp_path / "samples"))


def test_python_examples(among_the_samples):
    results = doctest.testfile(str(DOCS / "python.md"), module_relative=False, encoding="utf-8")
    assert (results.failed, results.attempted > 30) == (0, True)


def faults_of(command, shown, run):
    """What an example promises and its command does not do. With no output shown, it must write a file."""
    words, before = shlex.split(command), files_here()
    code, out, _ = run(*words)
    fails = words[0] == "check" or "--fail-on" in words
    faults = [f"it exits with {code}"] if code != fails else []
    faults += [f"it does not print {line!r}" for line in shown.splitlines() if line not in out.splitlines()]
    named = [word for option, word in pairwise(words) if option in RESULT_OPTIONS]
    faults += [f"it does not write {name}" for name in named if files_here().get(name, b"") in (b"", before.get(name))]
    if not shown and (out or not named):
        faults.append("it shows no result")
    return faults


def files_here():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def test_command_examples(among_the_samples, run):
    text = (DOCS / "commands.md").read_text("utf-8")
    examples = re.findall(r"^\$ ordersketch (.*)\n((?:[^$`].*\n)*)", text, re.MULTILINE)
    assert {command: faults for command, shown in examples if (faults := faults_of(command, shown, run))} == {}
    assert {command.split()[0] for command, _ in examples} == set(COMMANDS) - {"app", "download"}


def test_an_example_that_shows_no_output_can_fail(among_the_samples, run):
    assert faults_of("hypernyms clinical.csv Asthma", "", run) == ["it shows no result"]
    assert faults_of("convert clinical.csv -o out.obo", "", lambda *_: (0, "", "")) == ["it does not write out.obo"]


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(DOCS.glob("*.md"))], ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
