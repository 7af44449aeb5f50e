"""Workspaces that release 0.1.0 stored. Their content is model-written."""

import shutil
from pathlib import Path

import pytest

import ordersketch_core as osk
from ordersketch_core.files.reading import read_bytes
from ordersketch_core.files.writing import write_bytes
from ordersketch_core.workspace import conflicts
from tests.support import assert_same


@pytest.fixture
def stored(tmp_path):
    return lambda name: osk.Workspace.open(shutil.copy(Path(__file__).parent / f"{name}.ordersketch", tmp_path))


def test_format_1_opens_whole(stored):
    workspace = stored("format-1")
    model = workspace.model
    assert (model.dim, model.order_bits) == (8, 128)
    assert model.hypernyms("Swine flu")["label"].tolist() == ["Influenza", "Viral infection", "Disease"]
    assert model.is_a("W:5", "W:3")[0]
    assert (len(model.loops), workspace.open_loops()) == (1, [])
    assert [conflict.status for conflict in conflicts.waiting_conflicts(workspace.draft).values()] == ["conflicts"]
    assert set(workspace.history()["who"]) == {"A. Curator"}
    assert b"comment: second release" in write_bytes(workspace.ontology, ".obo")
    assert workspace.redo() == "Retired “Influenza”"
    while workspace.log.done:
        workspace.undo()
    assert b"comment: first release" in write_bytes(workspace.ontology, ".obo")
    assert workspace.model.hypernyms("Flu")["label"].tolist() == ["Disease"]


def test_format_1_is_rewritten_only_by_the_first_edit(stored, tmp_path):
    workspace = stored("format-1")
    (tmp_path / "handed on").write_bytes(workspace.to_bytes())
    assert_same(osk.Workspace.open(tmp_path / "handed on").ontology, workspace.model.ontology)
    ((key, conflict),) = conflicts.waiting_conflicts(workspace.draft).items()
    plan = workspace.plan(workspace.settle, key, "edited")
    assert workspace.path.read_bytes() == (Path(__file__).parent / workspace.path.name).read_bytes()
    plan.apply()
    assert osk.Workspace.open(workspace.path).ontology.label(conflict.id) == conflict.held[0].value


def test_format_1_gains_its_logical_definitions_as_its_edits_leave_them(stored):
    """Its edits: X:1 merged into X:6, and the genus of X:8 removed."""
    workspace = stored("format-1-definitions")
    written = write_bytes(workspace.ontology, ".obo")
    assert_same(read_bytes("x.obo", written), workspace.ontology)
    assert [id for id in ("X:3", "X:8", "X:9") if "logic:all_of" in workspace.ontology.concept(id).facts] == [
        "X:3",
        "X:9",
    ]
    assert workspace.ontology.concept("X:3").facts["logic:all_of"] == ["is_a X:6\nsite X:2"]
    workspace.undo(), workspace.undo()
    assert write_bytes(workspace.ontology, ".obo") == workspace.source.source.content()


def test_format_1_that_was_replaced_while_open_can_be_edited_again(stored):
    """Entries 2 and 3 are lost, and entry 4 puts a concept under one that they had made."""
    workspace = stored("format-1-replaced")
    assert workspace.model.hypernyms("child")["id"].tolist() == ["lost"]
    assert workspace.model.findings("undefined_parent")["id"].tolist() == ["lost"]
    for label in "ABCD":
        workspace.add_concept(None, label, ["kept"])
    assert osk.Workspace.open(workspace.path).history()["number"].tolist() == [6, 5, 4, 3, 2, 1]


def test_format_1_of_owl_is_read_as_owl_is_now_and_exports_only_its_edits(stored):
    """Its source has an alt_id, two classes under ObsoleteClass, a backwards definition and a disjoint set.

    Its one edit moved X:5 from ObsoleteClass to X:1.
    """
    workspace = stored("format-1-owl")
    original = read_bytes("x.ofn", workspace.source.source.content())
    assert_same(workspace.source, original)
    assert workspace.ontology.retired["id"].tolist() == ["X:4"]
    assert workspace.model.hypernyms("X:5")["id"].tolist() == ["X:1"]
    assert_same(read_bytes("x.ttl", write_bytes(workspace.ontology, ".ttl")), workspace.ontology)
    workspace.undo()
    assert write_bytes(workspace.ontology, ".ttl").count(b"\n") == write_bytes(original, ".ttl").count(b"\n")
    assert workspace.ontology.source.identity.version == "http://example.org/x/1"
    assert not workspace.ontology.source.identity.is_edited


def test_format_1_of_owl_gives_relations_their_shorthands(stored):
    """It knew the relation by its label, and its one edit merged X:2, the site of X:1, into X:3."""
    workspace = stored("format-1-shorthand")
    assert workspace.ontology.concept("X:1").facts == {"relation:site": ["X:3"]}
    assert_same(read_bytes("x.ttl", write_bytes(workspace.ontology, ".ttl")), workspace.ontology)
    workspace.undo()
    assert write_bytes(workspace.ontology, ".ttl") == workspace.source.source.content()
