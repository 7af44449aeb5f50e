"""Nothing acknowledged is lost."""

import random
import shutil
import sqlite3
import subprocess
import sys
import time

import pytest

import ordersketch_core as osk
from ordersketch_core.base.errors import EditError, WorkspaceError
from ordersketch_core.files.writing import write_bytes
from ordersketch_core.workspace.library import Library
from tests.support import ROOT, SAMPLE, assert_same, contents, obo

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


def test_reading_leaves_the_file_as_it_is(workspace):
    before = workspace.path.read_bytes()
    assert workspace.model.embedded().order_bits == 768
    assert workspace.path.read_bytes() == before


@pytest.mark.parametrize("edits_on_the_copy", [0, 1, 3])
def test_a_workspace_follows_another_copy_that_is_put_in_its_place(workspace, tmp_path, edits_on_the_copy):
    other = osk.Workspace.open(shutil.copy(workspace.path, tmp_path / "copy"))
    for number in range(edits_on_the_copy):
        other.add_concept(f"theirs {number}", "Theirs", ["flu"])
    workspace.add_concept("lost", "Lost", ["flu"])
    plan = workspace.plan(workspace.add_concept, "child", "Child", ["lost"])
    shutil.copy(other.path, workspace.path)
    for refused in (plan.apply, lambda: workspace.add_concept("child", "Child", ["lost"])):
        with pytest.raises(EditError):
            refused()
    assert_same(workspace.ontology, other.ontology)
    workspace.add_concept("next", "Next", ["flu"])
    assert len(osk.Workspace.open(workspace.path).history()) == edits_on_the_copy + 1


def test_no_flipped_bit_gives_other_content(tmp_path):
    def whole(workspace):
        written = write_bytes(workspace.ontology, ".obo")
        return written, workspace.history().to_dict(), workspace.settings(), workspace.name, contents(workspace.source)

    workspace = osk.Workspace.create(tmp_path / "w", obo(a="name: A", b="is_a: a"))
    workspace.rename("a", "Alpha", why="Clearer")
    workspace.upgrade(obo(a="name: A", b="is_a: a", c="is_a: b"))
    workspace.retire("b")
    sound, expected = workspace.path.read_bytes(), whole(workspace)
    draw, noticed = random.Random(0), 0
    for place in draw.sample([place for place, byte in enumerate(sound) if byte], 400):
        damaged = bytearray(sound)
        damaged[place] ^= 1 << draw.randrange(8)
        workspace.path.write_bytes(damaged)
        try:
            opened = osk.Workspace.open(workspace.path)
        except WorkspaceError:
            noticed += 1
        else:
            assert whole(opened) == expected
    assert noticed > 200
