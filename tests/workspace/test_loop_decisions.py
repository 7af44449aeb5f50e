import json

import pytest

import ordersketch_core as osk
from ordersketch_core.base.errors import EditError
from ordersketch_core.workspace import effects
from ordersketch_core.workspace.loop_decisions import Decision
from tests.support import SAMPLE, SAMPLE_WITH_LOOPS, assert_same, obo


@pytest.fixture
def workspace(tmp_path):
    return osk.Workspace.create(tmp_path / "w", SAMPLE_WITH_LOOPS)


def test_the_suggestions_mend_the_sample_in_one_step(workspace):
    workspace.accept_suggestions(workspace.open_loops())
    assert set(osk.diff(osk.read(SAMPLE), workspace.ontology)["change"]) == {"synonyms", "other"}
    assert workspace.loop_report()["decision"].tolist() == ["remove", "remove", "merge", "remove"]
    workspace.undo()
    assert_same(workspace.ontology, workspace.source)
    assert workspace.loop_report().empty


def test_fbcvs_loops_are_merged_not_cut(data, tmp_path):
    workspace = osk.Workspace.create(tmp_path / "fbcv", data / "loops" / "fbcv.obo")
    workspace.accept_suggestions(workspace.open_loops(), "FBcv:")
    assert workspace.loop_report()["id"].str.startswith("FBcv:").all()
    assert workspace.loop_report()["decision"].tolist() == ["merge"] * 75
    osk.write(workspace.ontology, tmp_path / "mended.obo")
    assert osk.find_loops(osk.read(tmp_path / "mended.obo")) == []


def test_a_kept_loop_leaves_the_queue_until_it_changes(workspace, run):
    with pytest.raises(EditError, match="note"):
        workspace.decide_loop(workspace.open_loops()[0], Decision("keep", ("DEMO:0088",)))
    for loop in workspace.open_loops():
        workspace.decide_loop(loop, Decision("keep", (loop.concepts[0],)), "Asked the owners")
    workspace.upgrade(SAMPLE_WITH_LOOPS)
    code, out, _ = run("check", workspace.path, "--json")
    assert (code, [loop["accepted"] for loop in json.loads(out)["loops"]]) == (0, [True] * 4)
    workspace.add_link("DEMO:0077", workspace.add_concept(None, "Wheeze", ["DEMO:0077"]))
    workspace.reopen_loop(workspace.model.loops[0])
    assert len(workspace.open_loops()) == 2
    assert run("check", workspace.path)[0] == 1


def test_the_preview_of_a_cut(workspace):
    loop = workspace.open_loops()[1]
    plan = workspace.plan(workspace.remove_link, "DEMO:0065", "DEMO:0066")
    ending, loss = effects.effects_on_loop(plan, loop)
    assert ending == "The loop would end."
    assert loss.startswith("“Pneumonia” would no longer be a kind of “Viral pneumonia”, “Viral infection”")


def test_a_merge_needs_two(workspace):
    loop = workspace.open_loops()[0]
    for ids in ((), (loop.concepts[0],)):
        with pytest.raises(EditError, match="at least two"):
            workspace.decide_loop(loop, Decision("merge", ids))


def test_a_loop_that_needs_a_merge_and_then_a_cut_is_ended_and_the_cut_is_shown(tmp_path):
    source = obo(top="", a="name: Stroke; is_a: top; is_a: b; is_a: c", b="name: stroke; is_a: a", c="is_a: a")
    workspace = osk.Workspace.create(tmp_path / "tangle", source)
    plan = workspace.plan(workspace.accept_suggestions, workspace.open_loops())
    assert [concern.kind for concern in plan.concerns] == ["unseen"]
    plan.apply()
    assert (workspace.model.loops, plan.summary) == ([], "Accepted the suggestions for 1 loop")


def test_no_suggestion_that_is_accepted_in_bulk_removes_a_logical_definition(tmp_path):
    def defined(genus):
        return f"intersection_of: {genus}; intersection_of: site top"

    source = obo(top="", a=defined("b"), b=defined("a"), c=defined("d") + "; is_a: top", d="is_a: c; is_a: top")
    workspace = osk.Workspace.create(tmp_path / "defined", source)
    plan = workspace.plan(workspace.accept_suggestions, workspace.open_loops())
    assert plan.summary == "Accepted the suggestions for 1 loop, and left 1 to review"
    assert [concern.kind for concern in plan.concerns] == ["left out"]
    assert plan.changes[["action", "id", "key"]].to_numpy().tolist() == [["unlink", "d", "c"]]


def test_a_decision_must_be_about_its_loop(tmp_path):
    workspace = osk.Workspace.create(tmp_path / "w", osk.sample("clinical_with_loops.csv"))
    with pytest.raises(osk.EditError, match="not in this loop"):
        workspace.decide_loop("Pneumonia", osk.Decision("remove", ("Asthma", "Lung disease")))
    workspace.accept_suggestions(workspace.open_loops()[0])
    assert len(workspace.open_loops()) == 3
