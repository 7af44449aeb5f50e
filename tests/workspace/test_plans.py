import pandas as pd
import pytest

import ordersketch_core as osk
from ordersketch_core.base.errors import EditError, StalePlanError, UsageError
from tests.support import assert_same, obo


@pytest.fixture
def workspace(tmp_path):
    source = obo(
        top="name: Disease",
        lung='name: Lung; synonym: "Pulmo" EXACT []; is_a: top',
        asthma='name: Asthma; def: "Narrow airways." []; is_a: top',
        pneumonia="name: Pneumonia; intersection_of: infection; intersection_of: site lung",
        infection="name: Infection; is_a: top; disjoint_from: asthma",
        lobe="name: Lobe; is_a: top; relationship: part_of lung",
    )
    return osk.Workspace.create(tmp_path / "w", source)


def grid(*rows):
    return pd.DataFrame([row.split(",") for row in rows]).set_axis(
        ["label", "parents", "synonyms", "definition"], axis=1
    )


@pytest.mark.parametrize(
    ("method", "arguments", "kinds"),
    [
        ("add_link", ("asthma", "lung"), []),
        ("rename", ("asthma", "Wheeze"), []),
        ("add_synonym", ("asthma", "Pulmo", "related"), []),
        ("add_link", ("top", "asthma"), ["loop"]),
        ("add_link", ("asthma", "asthma"), ["loop"]),
        ("rename", ("asthma", "pulmo"), ["name"]),
        ("add_synonym", ("asthma", "LUNG"), ["name"]),
        ("add_concept", (None, "Asthma", ["top"]), ["name"]),
        ("add_concept", (None, "Gout"), ["orphan"]),
        ("define", ("asthma", "Other words."), ["overwrite"]),
        ("remove_link", ("asthma", "top"), ["orphan"]),
        ("move", ("pneumonia", "infection", "top"), ["logic"]),
        ("retire", ("lung",), ["logic"] * 3),
        ("retire", ("infection", "top"), ["logic"]),
        ("merge_concepts", ("asthma", "infection"), ["logic"] * 2),
    ],
)
def test_a_plan_has_its_concerns_and_saves_nothing(workspace, method, arguments, kinds):
    plan = workspace.plan(getattr(workspace, method), *arguments)
    assert [concern.kind for concern in plan.concerns] == kinds
    assert workspace.history().empty
    assert_same(workspace.ontology, workspace.source)


def test_a_plan_applies_once_and_only_to_its_own_state(workspace):
    first, second = (workspace.plan(workspace.add_concept, None, name, ["lung"], why="Round") for name in "AB")
    id = first.apply()
    assert workspace.history()[["what", "why"]].to_numpy().tolist() == [["Added “A” as a kind of “Lung”", "Round"]]
    assert first.changes["sentence"].tolist() == [f"New concept: “A” ({id}).", "“A” becomes a kind of “Lung”."]
    workspace.undo()
    for stale in (first, second):
        with pytest.raises(StalePlanError):
            stale.apply()


def test_a_plan_cannot_save_settings(workspace):
    with pytest.raises(EditError, match="cannot be planned"):
        workspace.plan(workspace.rebuild, dim=20)
    assert workspace.model.dim == 100


def test_edits_that_cancel_out_save_nothing(workspace):
    workspace.move("asthma", "top", "top")
    with workspace.step("There and back"):
        workspace.move("asthma", "top", "lung")
        workspace.move("asthma", "lung", "top")
    assert workspace.history().empty
    assert not workspace.plan(workspace.rename, "asthma", "Asthma")


def test_a_misspelt_placeholder_can_be_merged_by_its_right_name(tmp_path):
    workspace = osk.Workspace.create(tmp_path / "typo", obo(p="name: Psoriasis", plaque="is_a: Psoriasus"))
    plan = workspace.plan(workspace.rename, "Psoriasus", "psoriasis")
    (concern,) = plan.concerns
    with pytest.raises(UsageError):
        plan.choose({concern.key: "plaque"})
    plan.choose({concern.key: "p"}).apply()
    assert workspace.model.parents("plaque")["id"].tolist() == ["p"]


def test_a_merge_carries_definitions_and_relations_over(workspace):
    workspace.merge_concepts("asthma", "lung")
    assert workspace.ontology.concept("pneumonia").facts == {
        "relation:site": ["asthma"],
        "logic:all_of": ["is_a infection\nsite asthma"],
    }
    assert workspace.ontology.concept("lobe").facts == {"relation:part_of": ["asthma"]}


def test_pasted_rows_change_no_existing_concept_unless_that_is_chosen(workspace):
    rows = grid(
        "Asthma,Lung,,see ward list", "Pulmo,top,,", "Gout,top,,", "gout,Infection,Podagra,", "Tophus,podagra,,"
    )
    plan = workspace.plan(workspace.add_concepts, rows)
    assert [concern.choice for concern in plan.concerns[:2]] == ["leave out"] * 2
    assert (len(plan.concerns), plan.summary) == (3, "Added 2 concepts from pasted rows")
    assert not {"asthma", "lung"} & set(plan.changes["id"])
    plan = plan.choose({plan.concerns[0].key: "asthma"})
    assert plan.concerns[1].kind == "overwrite"
    plan.apply()
    assert plan.summary == "Added 2 concepts and to 1 existing concept from pasted rows"
    assert workspace.ontology.concept("asthma").definition == "Narrow airways."
    assert workspace.model.hypernyms("Tophus")["label"].tolist() == ["Gout", "Disease", "Infection"]


def test_every_loop_in_pasted_rows_is_shown(workspace):
    rows = grid(*(f"{a}{n},{b}{n},," for n in range(3) for a, b in ("ab", "ba")), "self,self;top,,")
    assert sorted(len(concern.cycle) for concern in workspace.plan(workspace.add_concepts, rows).concerns) == [
        1,
        2,
        2,
        2,
    ]


def test_all_mistakes_in_pasted_rows_are_named_at_once(workspace):
    with pytest.raises(EditError, match=r"(?s)“A”: its parent “nope”.*“C”: its parent “nor this”"):
        workspace.add_concepts(grid("A,nope,,", "B,top,,", "C,nor this,,"))
    assert workspace.history().empty


def test_a_block_in_one_cell_is_rows_and_its_header_is_obeyed(workspace):
    workspace.add_concepts(pd.DataFrame({"label": ["Broader\tTerm\r\nLung\tApex\r\nApex\tTip\r\n"]}))
    assert workspace.model.hypernyms("Tip")["label"].tolist() == ["Apex", "Lung", "Disease"]


def test_a_name_that_exists_in_other_words_is_a_concern(tmp_path):
    workspace = osk.Workspace.create(tmp_path / "w", osk.sample())
    (concern,) = workspace.plan(workspace.add_concept, None, "Failure of the heart", ["Heart disease"]).concerns
    assert (concern.kind, "“Heart failure”" in concern.text) == ("name", True)
    assert workspace.plan(workspace.rename, "Heart failure", "Failure of the heart").concerns == []
    workspace.retire("Heart failure")
    assert workspace.plan(workspace.add_concept, None, "Failure of the heart", ["Heart disease"]).concerns == []
