import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import settings

import ordersketch_core as osk
from ordersketch_core.cli import main

pytest.register_assert_rewrite("tests.support")
ROOT = Path(__file__).parent.parent

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


def need(found, what):
    """Skip where something optional is absent, except in CI, where nothing skips."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is absent")


@pytest.fixture(scope="session")
def data():
    """The folder of real ontologies."""
    folder = Path(os.environ.get("ORDERSKETCH_TEST_DATA", ROOT.parent / "shared" / "data"))
    need(folder.is_dir(), "the folder of real ontologies (ORDERSKETCH_TEST_DATA)")
    return folder


@pytest.fixture(scope="session")
def wordnet(data):
    return osk.read(data / "wordnet" / "wordnet.zip")


@pytest.fixture(scope="session")
def packaged_data():
    """Where `python -m benchmarks.fetch` unpacks HPO and ICD-10-CM."""
    folder = ROOT / ".data_cache"
    need(folder.is_dir(), "HPO (run python -m benchmarks.fetch)")
    return folder


@pytest.fixture(scope="session")
def hpo_path(packaged_data):
    return packaged_data / "hp.obo"


@pytest.fixture(scope="session")
def chromium():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    need(path, "Chromium")
    return path


@pytest.fixture(scope="session")
def owlapi():
    """Load files with Protégé's parser, and give the lines of `Axioms.java` for each."""
    folder = Path("/usr/share/java")
    need(
        shutil.which("javac") and (folder / "owlapi-api.jar").exists(),
        "OWLAPI (libowlapi-java and default-jdk-headless)",
    )
    wanted = "owlapi-(api|apibinding|impl|oboformat|parsers|rio|tools)|rdf4j-[a-z-]+|jackson-[a-z]+|jsonld-java"
    wanted += "|atinject-jsr330-api|caffeine|commons-(io|rdf-api)|guava|hppcrt|slf4j-(api|nop)|xz"
    jars = os.pathsep.join(str(jar) for jar in folder.glob("*.jar") if re.fullmatch(wanted, jar.stem))

    def load(*paths):
        command = [
            "java",
            "-XX:TieredStopAtLevel=1",
            "-cp",
            jars,
            ROOT / "tests" / "files" / "formats" / "Axioms.java",
            *paths,
        ]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[:2000]
        return [set(Path(f"{path}.axioms").read_text("utf-8").splitlines()) for path in paths]

    return load


@pytest.fixture
def run(capsys):
    """Run a command, and give its exit code, stdout and stderr."""

    def run_command(*words):
        code = main([str(word) for word in words])
        return code, *capsys.readouterr()

    return run_command


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"data", "packaged_data", "chromium", "owlapi"}.intersection(item.fixturenames):
            item.add_marker("large")
