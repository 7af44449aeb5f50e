import sqlite3
from contextlib import closing, nullcontext, suppress

import pandas as pd
import pytest

import ordersketch_core as osk
from ordersketch_core.base.errors import EditError, WorkspaceError
from ordersketch_core.files import profile
from ordersketch_core.workspace.library import Library
from tests.support import SAMPLE, assert_same, obo


def test_answers_follow_edits_and_undo_across_reopening(workspace):
    workspace.add_concept("h1n1", "Swine flu", parents=["flu"])
    workspace.remove_link("flu", "infection")
    assert not workspace.model.is_a("h1n1", "disease")[0]
    osk.Workspace.open(workspace.path).undo()
    assert workspace.model.is_a("h1n1", "disease")[0]
    osk.Workspace.open(workspace.path).redo()
    assert workspace.model.hypernyms("Swine flu")["id"].tolist() == ["flu"]
    assert len(workspace.source) == 5


def test_history_says_who_what_and_why(workspace):
    profile.set_author("Dr Ng")
    workspace.add_link("avian", "flu", why="Ward round")
    entry = workspace.history().iloc[0]
    assert (entry["who"], entry["what"], entry["why"]) == (
        "Dr Ng",
        "Added the link: “avian” is a kind of “flu”",
        "Ward round",
    )
    assert workspace.ontology.links["origin"].tolist() == ["", "", "", "", "edit 1"]


@pytest.mark.parametrize(
    ("method", "arguments", "cause"),
    [
        ("add_concept", ("flu", "Flu"), "taken"),
        ("add_concept", ("new", " "), "empty"),
        ("add_concept", ("new", "New", ["nope"]), "nope"),
        ("add_link", ("flu", "infection"), "already"),
        ("remove_link", ("flu", "disease"), "no link"),
        ("undo", (), "nothing to undo"),
    ],
)
def test_a_refused_edit_changes_nothing(workspace, method, arguments, cause):
    with pytest.raises(EditError, match=cause):
        getattr(workspace, method)(*arguments)
    assert workspace.history().empty
    assert_same(workspace.ontology, workspace.source)


def test_a_step_is_all_or_nothing(workspace):
    with pytest.raises(EditError), workspace.step("Two"):
        workspace.add_concept("a", "A")
        workspace.add_link("a", "nope")
    assert workspace.ontology.concept("a") is None
    with workspace.step("Two"):
        workspace.add_concept("a", "A")
        workspace.add_link("a", "flu")
    assert workspace.undo() == "Two"
    assert_same(workspace.ontology, workspace.source)


def test_minted_ids_are_never_reused(workspace):
    first = workspace.add_concept(None, "A")
    workspace.undo()
    assert osk.Workspace.open(workspace.path).add_concept(None, "B") > first


def test_one_tab_does_not_undo_what_it_has_not_seen(workspace):
    workspace.add_concept("a", "A")
    seen = workspace.position
    osk.Workspace.open(workspace.path).add_concept("b", "B")
    with pytest.raises(EditError, match="elsewhere"):
        workspace.undo(seen)


def test_settings_are_kept(workspace):
    workspace.rebuild(dim=64, order_bits=128)
    workspace.add_concept("a", "A")
    model = osk.Workspace.open(workspace.path).model
    assert (model.dim, model.order_bits) == (64, 128)


def test_a_redone_edit_is_in_force(workspace):
    workspace.add_concept("a", "A")
    workspace.undo(), workspace.redo()
    assert workspace.history()["in_force"].tolist() == [True, False, True]


def test_a_notice_goes_once_its_cause_is_mended(tmp_path):
    workspace = osk.Workspace.create(tmp_path / "typo", obo(a="is_a: psoriasus", psoriasis=""))
    assert len(workspace.ontology.notices) == 1
    workspace.merge_concepts("psoriasis", "psoriasus")
    assert workspace.ontology.notices == ()


def test_the_library_finds_a_workspace_elsewhere_again_and_never_deletes_it(workspace):
    library = Library.of_user()
    key = library.key(workspace.path)
    assert library.path(key) == workspace.path
    library.delete(key)
    assert (library.saved(), workspace.path.exists()) == ([], True)


def test_files_that_are_no_usable_workspace(workspace, tmp_path):
    with pytest.raises(WorkspaceError, match="exists already"):
        osk.Workspace.create(workspace.path, SAMPLE)
    with pytest.raises(WorkspaceError, match="no workspace"):
        osk.Workspace.open(tmp_path / "absent")
    with pytest.raises(WorkspaceError, match="not a database"):
        osk.Workspace.open(SAMPLE)
    for damage, cause in [
        ("UPDATE parts SET bytes = x'00'", "damaged"),
        ("PRAGMA user_version = 99", "newer"),
    ]:
        with closing(sqlite3.connect(workspace.path)) as connection:
            connection.executescript(damage)
        with pytest.raises(WorkspaceError, match=cause):
            osk.Workspace.open(workspace.path)
    assert [path.name for path in tmp_path.iterdir()] == [workspace.path.name]


def test_the_library_names_workspaces_and_returns_to_them():
    library = Library.of_user()
    first = library.workspace_for(osk.read(SAMPLE))
    assert library.workspace_for(osk.read(SAMPLE)).path == first.path
    assert library.create("clinical", None).name == "clinical (2)"
    assert library.create("../up", None).path.parent == library.folder
    assert library.path("../clinical") is None
    library.delete(first.path.stem)
    assert {saved.name for saved in library.saved()} == {"clinical (2)", "../up"}


def test_an_edit_that_fails_half_way_spoils_its_step(workspace):
    with pytest.raises(EditError, match="half-way"), workspace.step("Several"), suppress(EditError):
        workspace.add_concept("a", "A", synonyms=["fine", ""])
    with pytest.raises(EditError, match="text"):
        workspace.define("flu", "\ud83d")
    assert workspace.history().empty


@pytest.mark.parametrize("in_one_step", [False, True])
def test_a_finding_that_no_longer_holds_is_not_repaired(tmp_path, in_one_step):
    workspace = osk.Workspace.create(tmp_path / "w", osk.sample())
    workspace.add_link("Viral pneumonia", "Lung disease")
    found = workspace.model.findings("redundant_link")
    with pytest.raises(EditError, match="another kind"):
        workspace.repair("retired_parent", found)
    with pytest.raises(EditError, match="no longer holds"), workspace.step() if in_one_step else nullcontext():
        workspace.remove_link("Viral pneumonia", "Pneumonia")
        workspace.repair("redundant_link", found)
    assert workspace.model.is_a("Viral pneumonia", "Lung disease")


def test_a_table_is_no_list_of_synonyms(workspace):
    with pytest.raises(osk.WrongTypeError):
        workspace.add_concept(None, "New", ["flu"], pd.DataFrame({"synonym": ["Other"]}))
