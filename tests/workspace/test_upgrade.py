import json

import pytest
from hypothesis import given, strategies as st

import ordersketch_core as osk
from ordersketch_core.workspace import conflicts, settling
from ordersketch_core.workspace.upgrade import SIDES
from tests.support import SAMPLE, SAMPLE_WITH_LOOPS, assert_same, obo, ontologies

FIRST = {
    "top": "name: Disease",
    "inf": "name: Infection\nis_a: top",
    "lung": "name: Lung disease\nis_a: top",
    "flu": "name: Flu\nis_a: inf",
    "tb": "name: TB\nis_a: top",
}
INFECTION_RETIRED = {
    "inf": "name: Infection\nis_obsolete: true\nreplaced_by: new",
    "new": "name: Infectious disease\nis_a: top",
    "flu": "name: Flu\nis_a: new",
}


def release(**changed):
    return obo(**{id: lines or None for id, lines in (FIRST | changed).items()})


@pytest.fixture
def workspace(tmp_path):
    return osk.Workspace.create(tmp_path / "w", release())


def statuses(workspace, **changed):
    return workspace.upgrade(release(**changed)).edits["status"].tolist()


def parents(workspace, id):
    return sorted(workspace.model.parents(id)["id"])


def choices(workspace):
    (conflict,) = conflicts.waiting_conflicts(workspace.draft).values()
    return list(settling.ways_to_settle(conflict, workspace.draft, SIDES))


def settle(workspace, choice):
    (key,) = conflicts.waiting_conflicts(workspace.draft)
    workspace.settle(key, choice)
    assert not conflicts.waiting_conflicts(workspace.draft)


def test_edits_apply_or_are_upstream_and_the_upgrade_can_be_undone(workspace):
    workspace.add_link("flu", "lung")
    workspace.rename("tb", "Tuberculosis")
    workspace.add_synonym("flu", "Grippe")
    workspace.remove_synonym("flu", "Grippe")
    before = workspace.ontology
    assert statuses(workspace, tb="name: Tuberculosis\nis_a: inf") == [
        "still applies",
        "now upstream",
        *["replaced by a later edit"] * 2,
    ]
    reopened = osk.Workspace.open(workspace.path)
    assert (parents(reopened, "flu"), parents(reopened, "tb")) == (["inf", "lung"], ["inf"])
    assert "edit 1" in set(reopened.ontology.links["origin"])
    reopened.undo()
    assert_same(workspace.ontology, before)


@pytest.mark.parametrize(("apply", "label"), [(True, "Influenza"), (False, "Grippe")])
def test_a_conflict_waits_through_later_releases(workspace, apply, label):
    workspace.rename("flu", "Influenza")
    for _ in range(2):
        assert statuses(workspace, flu="name: Grippe\nis_a: inf") == ["conflicts"]
    settle(workspace, "edited" if apply else "target")
    assert statuses(workspace, flu="name: Grippe\nis_a: inf") == ["still applies"] * apply
    assert workspace.ontology.label("flu") == label


@pytest.mark.parametrize(("choice", "parent"), [("edited", "lung"), ("target", "inf")])
@pytest.mark.parametrize(
    "edits",
    [
        [("move", "tb", "top", "lung")],
        [("move", "tb", "top", "flu"), ("move", "tb", "flu", "lung")],
        [("remove_link", "tb", "top"), ("add_link", "tb", "lung")],
    ],
)
def test_two_different_moves_are_one_conflict_however_mine_was_made(workspace, edits, choice, parent):
    for method, *arguments in edits:
        getattr(workspace, method)(*arguments)
    assert statuses(workspace, tb="name: TB\nis_a: inf") == ["conflicts"]
    settle(workspace, choice)
    assert parents(workspace, "tb") == [parent]


def test_a_new_concept_under_a_retired_one_goes_to_the_replacement(workspace):
    id = workspace.add_concept(None, "Mpox", ["inf"], ["Monkeypox"])
    assert statuses(workspace, **INFECTION_RETIRED) == ["target retired"]
    settle(workspace, "target")
    assert workspace.model.hypernyms("Monkeypox")["id"].tolist() == ["new", "top"]
    assert workspace.add_concept(None, "Other") != id


def test_half_a_move_is_never_applied(workspace):
    workspace.move("tb", "top", "lung")
    assert statuses(workspace, lung="") == ["target retired"]
    assert parents(workspace, "tb") == ["top"]
    assert choices(workspace) == ["edited", "target"]


@pytest.mark.parametrize("gone", ["", "name: obsolete lung disease\nis_obsolete: true"])
@pytest.mark.parametrize(("choice", "above"), [("edited", ["Lung disease", "Disease"]), ("target", ["Disease"])])
@pytest.mark.parametrize("is_new", [False, True])
def test_neither_side_leaves_an_orphan_when_a_parent_is_gone(workspace, gone, choice, above, is_new):
    id = workspace.add_concept(None, "Mpox", ["top"]) if is_new else "tb"
    workspace.move(id, "top", "inf")
    workspace.move(id, "inf", "lung")
    workspace.upgrade(release(lung=gone))
    settle(workspace, choice)
    for _ in range(2):
        assert workspace.model.hypernyms(id)["label"].tolist() == above
        assert not {"conflicts", "target retired"} & set(statuses(workspace, lung=gone))


def test_a_replacement_keeps_its_own_name(workspace):
    workspace.rename("inf", "Contagion")
    workspace.upgrade(release(**INFECTION_RETIRED))
    (key,) = conflicts.waiting_conflicts(workspace.draft)
    plan = workspace.plan(workspace.settle, key, "replacement")
    assert plan.changes["sentence"].tolist() == ["“Infectious disease” gains the related synonym “Contagion”."]


@pytest.mark.parametrize("named", ["name: MPOX", 'name: Monkeypox\nsynonym: "mpox" EXACT []'])
@pytest.mark.parametrize("id", ["new", "tb"])
def test_a_local_concept_that_the_release_now_names_is_offered_for_merging(workspace, id, named):
    mine = workspace.add_concept(None, "Mpox", ["inf"])
    child = workspace.add_concept(None, "Severe mpox", [mine])
    assert statuses(workspace, **{id: f"{named}\nis_a: top"}) == ["now upstream", "still applies"]
    settle(workspace, "merge")
    assert parents(workspace, child) == [id]


def test_another_ontology_is_a_concern(workspace):
    assert [concern.kind for concern in workspace.plan(workspace.upgrade, SAMPLE).concerns] == ["release"]
    assert workspace.plan(workspace.upgrade, release(**INFECTION_RETIRED)).concerns == []


@pytest.mark.parametrize(
    ("above_infection", "status"), [("flu", "still applies"), ("top", "now upstream"), ("avian", "conflicts")]
)
def test_a_kept_loop_is_accounted_for(tmp_path, above_infection, status):
    workspace = osk.Workspace.create(tmp_path / "looped", release(inf="is_a: flu"))
    workspace.decide_loop(workspace.model.loops[0], osk.Decision("keep", ("flu",)), "Asked")
    assert statuses(workspace, inf=f"is_a: {above_infection}", avian="is_a: flu") == [status]


def test_a_removed_link_that_the_release_makes_a_genus_waits(workspace):
    workspace.move("flu", "inf", "lung")
    assert statuses(workspace, flu="name: Flu\nintersection_of: inf\nintersection_of: site lung") == ["conflicts"]
    (key,) = conflicts.waiting_conflicts(workspace.draft)
    plan = workspace.plan(workspace.settle, key, "edited")
    assert [concern.kind for concern in plan.concerns] == ["logic"]


def test_a_local_id_that_the_release_takes_is_not_joined_to_it(workspace):
    workspace.add_concept("x", "Mpox", ["inf"])
    workspace.add_concept("y", "Severe mpox", ["x"])
    assert statuses(workspace, x="name: Asthma\nis_a: lung") == ["conflicts", "still applies"]
    assert workspace.model.hypernyms("y")["label"].tolist() == ["Mpox", "Infection", "Disease"]
    assert parents(workspace, "x") == ["lung"]


@pytest.mark.parametrize(("heir", "parent"), [("lung", "lung"), (None, "top")])
def test_new_children_of_a_concept_retired_here_are_not_stranded(workspace, heir, parent):
    workspace.retire("inf", heir)
    for _ in range(2):
        workspace.upgrade(release(mpox="name: Mpox\nis_a: inf"))
        assert parents(workspace, "mpox") == parents(workspace, "flu") == [parent]


def test_new_loops_are_reported(workspace):
    workspace.add_link("lung", "flu")
    assert [loop.concepts for loop in workspace.upgrade(release(flu="name: Flu\nis_a: lung")).new_loops] == [
        ["flu", "lung"]
    ]


@given(ontologies(most=6), st.data())
def test_an_upgrade_to_the_same_release_changes_nothing(tmp_path_factory, source, data):
    workspace = osk.Workspace.create(tmp_path_factory.mktemp("same") / "w", source)
    for _ in range(4):
        ids = st.sampled_from(workspace.ontology.concepts["id"].tolist())
        x, y = data.draw(ids), data.draw(ids)
        if x == y:
            workspace.rename(workspace.add_concept(None, "New", [x]), "Newer")
        else:
            data.draw(st.sampled_from([workspace.merge_concepts, workspace.retire, workspace.add_synonym]))(x, y)
    before = workspace.ontology
    assert set(workspace.upgrade(source).edits["status"]) <= {"still applies", "replaced by a later edit"}
    assert_same(workspace.ontology, before)


def test_diff_in_a_curators_words():
    notes = osk.diff(
        release(),
        release(**INFECTION_RETIRED, tb='name: Tuberculosis\nis_a: top\nsynonym: "TB" EXACT []', lung=""),
    )
    assert notes[["change", "id", "before", "after"]].to_numpy().tolist() == [
        ["new", "new", "", "Disease"],
        ["retired", "inf", "", "Infectious disease"],
        ["removed", "lung", "", ""],
        ["renamed", "tb", "TB", "Tuberculosis"],
        ["moved", "flu", "Infection", "Infectious disease"],
        ["synonyms", "tb", "", "TB"],
    ]


def test_diff_command(run):
    assert [row["change"] for row in json.loads(run("diff", SAMPLE, SAMPLE_WITH_LOOPS, "--json")[1])] == [
        "new",
        *["moved"] * 4,
    ]
    assert json.loads(run("diff", SAMPLE, SAMPLE, "--json")[1]) == []


def merged_into(id, heir):
    return {id: f"name: Old\nis_obsolete: true\nreplaced_by: {heir}"}


def test_a_release_that_merged_the_other_way_round_is_not_overridden(workspace):
    workspace.merge_concepts("lung", "inf")
    workspace.upgrade(release(**merged_into("lung", "inf")))
    assert choices(workspace) == ["edited", "target"]
    assert workspace.model.hypernyms("flu")["id"].tolist() == ["inf", "top"]
    settle(workspace, "edited")
    assert workspace.model.hypernyms("flu")["id"].tolist() == ["lung", "top"]


@pytest.mark.parametrize(
    ("edits", "parent"),
    [
        ([("retire", "inf"), ("retire", "flu")], "top"),
        ([("retire", "flu"), ("retire", "inf")], "top"),
        ([("retire", "flu", "tb"), ("retire", "tb", "lung")], "lung"),
        ([("move", "flu", "inf", "lung"), ("retire", "flu")], "lung"),
    ],
)
def test_a_new_child_goes_the_way_its_siblings_went(workspace, edits, parent):
    for method, *arguments in edits:
        getattr(workspace, method)(*arguments)
    workspace.upgrade(release(avian="name: Avian flu\nis_a: flu"))
    assert parents(workspace, "avian") == [parent]


def test_settling_a_retirement_takes_the_releases_new_children_along(workspace):
    workspace.retire("flu", "tb")
    workspace.upgrade(release(**merged_into("tb", "lung"), avian="name: Avian flu\nis_a: flu"))
    settle(workspace, "replacement")
    assert parents(workspace, "avian") == ["lung"]


def test_a_removed_link_that_moves_to_a_replacement_is_not_called_upstream(workspace):
    workspace.remove_link("flu", "inf")
    assert statuses(workspace, **INFECTION_RETIRED) == ["conflicts"]
    settle(workspace, "edited")
    assert parents(workspace, "flu") == []


def test_a_local_concept_keeps_its_label_when_the_release_only_points_at_it(workspace):
    workspace.add_concept("x", "Mine", ["inf"])
    for changed in ({"y": "name: Theirs\nis_a: x"}, {}):
        assert statuses(workspace, **changed) == ["still applies"]
        assert (workspace.ontology.label("x"), parents(workspace, "x")) == ("Mine", ["inf"])


def test_retiring_in_favour_of_a_descendant_keeps_the_branch(workspace):
    workspace.add_concept("avian", "Avian flu", ["flu"])
    workspace.retire("inf", "avian")
    assert workspace.model.hypernyms("avian")["id"].tolist() == ["flu", "top"]


def test_other_relations_follow_a_replacement(tmp_path):
    workspace = osk.Workspace.create(tmp_path / "w", release(tb="name: TB\nrelationship: part_of lung"))
    workspace.retire("lung", "inf")
    assert workspace.model_of("part_of").is_a("tb", "inf")[0]


def test_what_a_retirement_does_to_new_statements_is_shown_first(workspace):
    workspace.retire("lung")
    plan = workspace.plan(workspace.upgrade, release(tb="name: TB\nintersection_of: top\nintersection_of: site lung"))
    assert {concern.kind for concern in plan.concerns} == {"logic", "unseen"}
    assert "tb" in set(plan.result.edits["id"])


def test_a_new_name_that_the_release_gives_to_another_concept_is_offered_for_merging(workspace):
    workspace.rename("flu", "Grippe")
    assert statuses(workspace, theirs="name: grippe\nis_a: inf") == ["now upstream"]
    assert choices(workspace) == ["merge", "target"]


@pytest.mark.parametrize(
    ("method", "arguments", "waits"),
    [("rename", ("flu", "Third"), 0), ("merge_concepts", ("tb", "flu"), 0), ("add_link", ("flu", "lung"), 1)],
)
def test_a_later_edit_of_the_same_point_takes_a_conflicts_place(workspace, method, arguments, waits):
    workspace.rename("flu", "Influenza")
    workspace.upgrade(release(flu="name: Grippe\nis_a: inf"))
    plan = workspace.plan(getattr(workspace, method), *arguments)
    assert [concern.kind for concern in plan.concerns] == ["decision"] * (1 - waits)
    plan.apply()
    assert len(conflicts.waiting_conflicts(workspace.draft)) == waits
