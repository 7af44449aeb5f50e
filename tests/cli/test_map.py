import io
import shutil

import pytest

import ordersketch_core as osk
from tests.support import SAMPLE

TABLE = osk.sample("diagnoses.csv")


def test_a_workspaces_decisions_apply(run, tmp_path):
    workspace = osk.Workspace.create(tmp_path / "w.ordersketch", SAMPLE)
    workspace.decide_terms("Fall at home", match="no match")
    code, out, err = run("map", workspace.path, TABLE)
    assert (code, len(out.splitlines()), out.count("fall at home\t\t\tno match")) == (0, 41, 2)
    assert err.splitlines()[-1].startswith("20 distinct texts: 1 no match, ")


def test_candidates_for_a_list_on_stdin(run, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"pneumonia\nPneumonia\n")))
    rows = [line.split("\t")[:2] for line in run("map", SAMPLE, "-k", 2)[1].splitlines()]
    assert rows == [["text", "rank"], ["pneumonia", "1"], ["pneumonia", "2"]]


@pytest.mark.parametrize(
    ("name", "start"), [("a.csv", b"Visit,"), ("a.xlsx", b"PK"), ("a.sssom.tsv", b"#curie_map"), ("a.json", b"{")]
)
def test_the_ending_chooses_the_format(run, tmp_path, name, start):
    assert run("map", SAMPLE, TABLE, "-o", tmp_path / name)[:2] == (0, "")
    assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.parametrize("words", [["-o", "t.csv"], ["-o", "t.obo"], ["--text-column", "Nope"], ["-k", "0"]])
def test_bad_input(run, tmp_path, monkeypatch, words):
    monkeypatch.chdir(tmp_path)
    table = shutil.copy(TABLE, tmp_path / "t.csv")
    assert run("map", SAMPLE, table, *words)[:2] == (2, "")
    assert [path.read_bytes() for path in tmp_path.glob("t.*")] == [TABLE.read_bytes()]
