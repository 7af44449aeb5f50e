"""No result takes the place of a user's own file, and none is left half written."""

import os
import shutil
import signal
import subprocess
import sys

import pytest

import ordersketch_core as osk
from ordersketch_core.base.errors import WriteError
from tests.conftest import need
from tests.support import ROOT, SAMPLE, SAMPLE_WITH_LOOPS, ontology_of

WARD = SAMPLE.with_name("ward.csv")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A user's files, in the working folder."""
    monkeypatch.chdir(tmp_path)
    for name in ("notes", "release"):
        (tmp_path / name).mkdir()
    for name in ("old.csv", "new.csv", "release/only.csv"):
        shutil.copy(SAMPLE, name)
    shutil.copy(WARD, "ward.csv")
    (tmp_path / "notes" / "day.csv").write_text("text\nAsthma and a cough since the spring of last year.\n")
    osk.write(osk.read(SAMPLE), "source.json")
    osk.Workspace.create("json.ordersketch", "source.json")
    osk.Workspace.create("w.ordersketch", "old.csv").upgrade("new.csv")
    shutil.copy("w.ordersketch", "workspace.csv")
    os.link("old.csv", "twin.csv")
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "tag old.csv notes -o notes/day.csv",
        "convert release -o release/only.csv",
        "convert old.csv twin.csv",
        "convert old.csv workspace.csv --replace-source",
        "codes w.ordersketch --under asthma -o new.csv",
        "codes w.ordersketch --under asthma -o old.csv",
        "codes json.ordersketch --under asthma -o source.json",
        "tag w.ordersketch notes -o new.csv",
        "align w.ordersketch ward.csv -o new.csv",
        "align old.csv ward.csv -o w.ordersketch",
        "align old.csv ward.csv -o matches.xlsx",
        "merge ward.csv w.ordersketch -o new.csv",
        "build old.csv -o vectors.npz --closure twin.csv",
        "build old.csv -o same.parquet --closure same.parquet",
    ],
)
def test_no_command_replaces_what_it_was_given(run, folder, command):
    before = contents(folder)
    code, _, err = run(*command.split())
    assert (code, "Error: " in err) == (2, True)
    assert contents(folder) == before


def test_nor_does_a_script(folder):
    before, first, second = contents(folder), osk.read("source.json"), osk.read("ward.csv")
    model, edited = osk.build(first), osk.Workspace.open("w.ordersketch").ontology
    for write in (
        lambda: osk.write_value_set(first, osk.code_list(model, "Asthma"), "source.json"),
        lambda: osk.write_value_set(first, osk.code_list(model, "Asthma"), "set.csv"),
        lambda: osk.write(osk.merge(first, second, osk.align(first, second)), "ward.csv"),
        lambda: osk.write(edited, "old.csv"),
        lambda: osk.write_closure(model, "workspace.csv"),
    ):
        with pytest.raises(WriteError):
            write()
    assert contents(folder) == before


@pytest.mark.parametrize("source", ["old.csv", "new.csv"])
def test_a_source_that_was_moved_and_renamed_is_safe(run, folder, source):
    shutil.move(source, "notes/renamed.csv")
    before = contents(folder)
    assert run("codes", "w.ordersketch", "--under", "asthma", "-o", "notes/renamed.csv")[0] == 2
    with pytest.raises(WriteError, match="moved or renamed"):
        osk.write(osk.Workspace.open("w.ordersketch").ontology, "notes/renamed.csv")
    assert contents(folder) == before


def test_a_result_that_is_a_copy_of_its_source_can_be_written_again(run, folder):
    assert [run("convert", "source.json", "first.obo")[0] for _ in range(2)] == [0, 0]
    assert [run("convert", "first.obo", "second.obo")[0] for _ in range(2)] == [0, 0]
    assert (folder / "first.obo").read_bytes() == (folder / "second.obo").read_bytes()


def test_the_source_is_replaced_when_that_is_asked_for(run, folder):
    osk.Workspace.open("w.ordersketch").rename("DEMO:0077", "Wheeze")
    assert run("convert", "w.ordersketch", "new.csv", "--replace-source")[0] == 0
    assert osk.read("new.csv").label("DEMO:0077") == "Wheeze"


def test_a_closure_with_an_id_that_a_spreadsheet_would_run_is_parquet_only(tmp_path):
    model = osk.build(ontology_of([("=1+1", "-5")]))
    with pytest.raises(WriteError, match="Parquet"):
        osk.write_closure(model, tmp_path / "closure.csv")
    osk.write_closure(model, tmp_path / "closure.parquet")
    assert [path.name for path in tmp_path.iterdir()] == ["closure.parquet"]


class TestOnPosix:
    @pytest.fixture(autouse=True)
    def posix(self):
        need(os.name == "posix", "a POSIX system")

    def test_a_link_stays_and_its_target_is_written(self, tmp_path):
        (tmp_path / "link.csv").symlink_to(tmp_path / "target.csv")
        osk.write(osk.read(SAMPLE), tmp_path / "link.csv")
        assert ((tmp_path / "link.csv").is_symlink(), len(osk.read(tmp_path / "target.csv"))) == (True, 288)

    def test_a_program_that_is_told_to_stop_leaves_no_part(self, tmp_path):
        script = (
            "import os, signal, sys, time; from ordersketch_core.files.outputs import writing\n"
            "with writing(sys.argv[1], ['.csv'], []): os.kill(os.getpid(), signal.SIGTERM); time.sleep(30)"
        )
        code = subprocess.run([sys.executable, "-c", script, tmp_path / "x.csv"], cwd=ROOT).returncode
        assert (code, list(tmp_path.iterdir())) == (128 + signal.SIGTERM, [])

    def test_a_closed_pipe_or_a_full_disk_is_no_success(self):
        need(os.path.exists("/dev/full"), "/dev/full")  # noqa: PTH110
        command = [sys.executable, "-m", "ordersketch_core", "check", SAMPLE_WITH_LOOPS]
        reading, closed = os.pipe()
        os.close(reading)
        for stdout, expected in ((closed, 141), (os.open("/dev/full", os.O_WRONLY), 2)):
            result = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, text=True, cwd=ROOT)
            os.close(stdout)
            assert (result.returncode, "Traceback" in result.stderr) == (expected, False)

    def test_a_pipe_is_read_whole(self, tmp_path):
        content = "".join(f"[Term]\nid: T:{number}\n\n" for number in range(9000))
        command = [sys.executable, "-m", "ordersketch_core", "convert", "/dev/stdin", tmp_path / "out.csv"]
        subprocess.run(command, input=content, text=True, check=True, cwd=ROOT)
        assert len(osk.read(tmp_path / "out.csv")) == 9000
