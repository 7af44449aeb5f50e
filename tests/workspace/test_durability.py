"""Nothing acknowledged is lost."""

import random
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import pytest

import ordersketch_core as osk
from ordersketch_core import formats
from ordersketch_core.errors import WorkspaceError
from ordersketch_core.workspace import loop_decisions, settling
from ordersketch_core.workspace.library import Library
from tests.support import ROOT, SAMPLE, assert_same

EDITOR = """
import sys, ordersketch_core as osk
workspace = osk.Workspace.open(sys.argv[1])
for _ in range(int(sys.argv[2])):
    print(workspace.add_concept(None, "New", ["flu"], ["one", "two"]), flush=True)
"""


def editor(workspace, edits):
    return subprocess.Popen(
        [sys.executable, "-c", EDITOR, workspace.path, str(edits)],
        stdout=subprocess.PIPE,
        text=True,
        cwd=ROOT,
    )


def test_acknowledged_edits_survive_a_kill(workspace):
    for pause in random.Random(0).sample(range(100), 4):
        with editor(workspace, 5000) as process:
            acknowledged = [process.stdout.readline()]
            time.sleep(pause / 1000)
            process.kill()
            acknowledged += process.stdout.readlines()
        ontology = osk.Workspace.open(workspace.path).ontology
        assert {id.strip() for id in acknowledged} <= set(ontology.concepts["id"])
        assert len(ontology.synonyms) == 2 * (len(ontology) - 5)


def test_two_processes_lose_none_of_each_others_edits(workspace):
    ids = [id for process in [editor(workspace, 60), editor(workspace, 60)] for id in process.communicate()[0].split()]
    assert sorted(ids) == sorted(workspace.model.children("flu")["id"])
    assert len(set(ids)) == 120


def test_a_full_disk_leaves_the_last_good_state(workspace, monkeypatch):
    workspace.add_concept("kept", "Kept")
    connect = sqlite3.connect

    def with_no_room(*arguments, **named):
        connection = connect(*arguments, **named)
        connection.execute("PRAGMA max_page_count = 1")  # SQLite raises this to the present size
        return connection

    with monkeypatch.context() as patch, pytest.raises(WorkspaceError, match="full"):
        patch.setattr(sqlite3, "connect", with_no_room)
        workspace.add_concept("lost", "Long " * 10_000)
    for reopened in (workspace, osk.Workspace.open(workspace.path)):
        assert reopened.ontology.concepts["id"].tolist()[5:] == ["kept"]


def test_a_downloaded_workspace_opens_elsewhere_without_this_computers_paths(tmp_path):
    workspace = osk.Workspace.create(tmp_path / "ward", SAMPLE)
    workspace.retire("DEMO:0066")
    assert str(SAMPLE).encode() not in workspace.to_bytes()
    library = Library(tmp_path / "elsewhere")
    copy = library.adopt("ward.ordersketch", workspace.to_bytes())
    assert_same(copy.ontology, workspace.ontology)
    assert copy.undo() == "Retired “Viral pneumonia”"
    with pytest.raises(WorkspaceError):
        library.adopt("cut.ordersketch", workspace.to_bytes()[:9000])
    assert len(list(library.folder.iterdir())) == 1


def test_a_stored_workspace_of_format_1_opens_whole(tmp_path):
    workspace = Library(tmp_path).adopt("old", (Path(__file__).parent / "format-1.ordersketch").read_bytes())
    model = workspace.model
    assert (model.dim, model.order_bits) == (8, 128)
    assert model.hypernyms("Swine flu")["label"].tolist() == ["Influenza", "Viral infection", "Disease"]
    assert model.is_a("W:5", "W:3")[0]
    assert (len(model.loops), loop_decisions.open_loops(workspace)) == (1, [])
    assert [outcome.status for outcome in settling.waiting(workspace).values()] == ["conflicts"]
    assert set(workspace.history()["who"]) == {"A. Curator"}
    assert b"comment: second release" in formats.write_bytes(workspace.ontology, ".obo")
    assert workspace.redo() == "Retired “Influenza”"
    while workspace.log.done:
        workspace.undo()
    assert b"comment: first release" in formats.write_bytes(workspace.ontology, ".obo")
    assert workspace.model.hypernyms("Flu")["label"].tolist() == ["Disease"]
