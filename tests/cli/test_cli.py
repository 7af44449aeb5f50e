import json
import subprocess
import sys

import numpy as np
import pytest

import ordersketch_core as osk
from ordersketch_core.similarity.codes import METHODS
from tests.support import ROOT, SAMPLE, SAMPLE_WITH_LOOPS


def test_check_exits_with_1_on_loops(run):
    assert run("check", SAMPLE)[0] == 0
    code, out, _ = run("check", SAMPLE_WITH_LOOPS, "--json")
    assert code == 1
    assert ["DEMO:0077"] in [loop["concepts"] for loop in json.loads(out)["loops"]]


def test_build_uses_a_workspaces_edits_and_settings(run, tmp_path):
    workspace = osk.Workspace.create(tmp_path / "ward", SAMPLE)
    workspace.add_concept("new", "New", ["DEMO:0065"])
    workspace.rebuild(dim=30)
    assert run("build", workspace.path, "-o", tmp_path / "out.npz")[:2] == (0, "")
    saved = np.load(tmp_path / "out.npz")
    assert (saved["vectors"] == workspace.model.vectors(saved["ids"])).all()
    assert saved["vectors"].shape == (289, 30)


def test_hypernyms_say_when_they_pass_through_a_loop(run):
    code, out, err = run("hypernyms", SAMPLE_WITH_LOOPS, "heart attack")
    assert code == 0
    assert out.splitlines()[1].split("\t")[:3] == ["DEMO:0090", "Ischemic heart disease", "1"]
    assert "loop" in err


def test_evaluate(run):
    assert json.loads(run("evaluate", SAMPLE, "--json")[1])["area"] == osk.build(osk.read(SAMPLE)).evaluate().area


@pytest.mark.parametrize(
    "content", [b"", bytes(range(256)) * 9, b"Dear colleague,\nthanks.\n", b"PK\x03\x04no", b"\x1f\x8b\x08"]
)
def test_a_bad_file_gets_one_plain_message(run, tmp_path, content):
    (tmp_path / "bad.obo").write_bytes(content)
    code, out, err = run("check", tmp_path / "bad.obo")
    assert (code, out, len(err.splitlines())) == (2, "", 1)
    assert "bad.obo" in err


@pytest.mark.parametrize(
    "words",
    [
        ("check", "absent.obo"),
        ("hypernyms", SAMPLE, "nope"),
        ("build", SAMPLE),
        ("build", SAMPLE, "-o", "out.pdf"),
        ("build", SAMPLE, "-o", "absent/out.npz"),
        ("build", SAMPLE, "--closure", SAMPLE),
        ("evaluate", SAMPLE, "--dim", "0"),
    ],
)
def test_bad_arguments(run, words):
    code, out, err = run(*words)
    assert (code, out, len(err.splitlines())) == (2, "", 1)


@pytest.mark.parametrize(("words", "unwanted"), [(["--help"], "numpy"), (["hypernyms", SAMPLE, "Asthma"], "numba")])
def test_small_jobs_load_nothing_heavy(words, unwanted, monkeypatch):
    monkeypatch.setenv("ORDERSKETCH_KERNELS", "auto")
    command = [sys.executable, "-X", "importtime", "-m", "ordersketch_core", *words]
    result = subprocess.run(command, capture_output=True, text=True, cwd=ROOT, check=True)
    assert "argparse" in result.stderr
    assert f" {unwanted}\n" not in result.stderr


@pytest.mark.parametrize(
    ("option", "with_loop", "without"),
    [
        ([], 1, 0),
        (["--fail-on", "duplicate_label"], 1, 1),
        (["--fail-on", "redundant-link,Retired_parent"], 1, 0),
        (["--fail-on", "any"], 1, 1),
        (["--fail-on", "none"], 0, 0),
        (["--fail-on", "typo"], 2, 2),
    ],
)
def test_check_fails_on_what_it_is_told_to(run, tmp_path, option, with_loop, without):
    codes = []
    for parent in ("b", ""):
        (path := tmp_path / "twins.csv").write_text(f"id,label,parents\na,Top,{parent}\nb,Twin,a\nc,Twin,a\n")
        codes.append(run("check", path, *option)[0])
    assert codes == [with_loop, without]


@pytest.mark.parametrize(("kinds", "code"), [("", 0), ("unknown", 1), ("retired", 0), ("any", 1), ("current", 2)])
def test_checking_codes_fails_on_what_it_is_told_to(run, tmp_path, kinds, code):
    (path := tmp_path / "codes.csv").write_text("code\nDEMO:0066\nX99\n")
    assert run("codes", SAMPLE, "--check", path, *(["--fail-on", kinds] if kinds else []))[0] == code


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.large
def test_build_writes_the_codes_of_each_method(run, tmp_path, method):
    assert run("build", SAMPLE, "--similarity-codes", tmp_path / "c.npz", "--bits", 320, "--method", method)[0] == 0
    expected = osk.build(osk.read(SAMPLE)).similarity_codes(bits=320, method=method)
    assert np.load(tmp_path / "c.npz")["codes"].tobytes() == expected.astype("<u8").tobytes()
