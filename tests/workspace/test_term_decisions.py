import pytest

import ordersketch_core as osk
from tests.support import SAMPLE, obo

ROOT = {"a": "name: Disease"}
RETIRED = "name: Old; is_obsolete: true"


@pytest.fixture
def clinic(tmp_path):
    return osk.Workspace.create(tmp_path / "clinic.ordersketch", SAMPLE)


@pytest.fixture
def decided(tmp_path):
    workspace = osk.Workspace.create(tmp_path / "w", obo(**ROOT, b="name: Flu; is_a: a"))
    workspace.decide_terms("grippe", "b")
    return workspace


def standing(workspace, texts):
    return workspace.map_terms(texts).table[["text", "count", "match", "label"]].values.tolist()


def test_only_case_and_blanks_are_folded(clinic):
    clinic.decide_terms("ASTHMA ", "Allergic asthma", "broader")
    assert standing(clinic, ["?asthma", "Asthma", " asthma", "", "asthma", None]) == [
        ["asthma", 3, "broader", "Allergic asthma"],
        ["?asthma", 1, "undecided", ""],
    ]


def test_a_text_is_sure_only_if_all_its_spellings_are(tmp_path):
    workspace = osk.Workspace.create(tmp_path / "w", obo(H33x="name: Asthma", h33X="name: Other"))
    assert standing(workspace, ["H33x"]) == [["H33x", 1, "sure", "Asthma"]]
    assert standing(workspace, ["H33x", "h33X"]) == [["H33x", 2, "undecided", ""]]
    assert not workspace.map_terms(["H33x", "h33X"]).candidates("H33x")["sure"].any()


@pytest.mark.parametrize("texts", [[], [""], ["§§§"]])
def test_nothing_to_map(clinic, texts):
    mapped = clinic.map_terms(texts)
    assert mapped.coded["code"].to_pylist() == [""] * len(texts)
    assert mapped.summary
    assert mapped.candidates("Gout", search="zzqq").empty


def test_many_are_one_undo_and_a_repeat_saves_nothing(clinic):
    for _ in range(2):
        clinic.decide_terms(["wheezy {chest}", "podagra"], ["Asthma", "Gout"])
    assert clinic.history()["what"].tolist() == ["Mapped 2 texts to concepts of the same meaning"]
    plan = clinic.plan(clinic.decide_terms, "Podagra", match="undecided")
    assert plan.changes["sentence"].tolist() == ["The text “podagra” is to be decided again."]
    plan.apply()
    assert osk.Workspace.open(clinic.path).term_decisions()["text"].tolist() == ["wheezy {chest}"]
    clinic.undo(), clinic.undo()
    assert clinic.term_decisions().empty


@pytest.mark.parametrize(
    "arguments",
    [("x",), ("x", "Gout", "no match"), ("x", "Gout", "near"), ("x", ["Gout", "Asthma"]), (" ", "Gout"), ("x", "no")],
)
def test_a_senseless_decision_is_refused(clinic, arguments):
    with pytest.raises((osk.UsageError, osk.EditError)):
        clinic.decide_terms(*arguments)
    assert clinic.history().empty


def test_a_decision_ranks_nothing_again_and_an_edit_only_on_demand(clinic, monkeypatch):
    terms, sizes, rank = osk.TermList(["COPD", "sugar diabetes", "fall"]), [], osk.Model.map_terms
    monkeypatch.setattr(osk.Model, "map_terms", lambda self, texts, k: sizes.append(len(texts)) or rank(self, texts, k))
    assert len(clinic.map_terms(terms).sure) == 1
    clinic.decide_terms("fall", match="no match")
    assert len(clinic.map_terms(terms).sure) == 1
    clinic.add_synonym("Diabetes mellitus", "sugar diabetes")
    assert (len(clinic.map_terms(terms).waiting), sizes) == (2, [3])
    assert len(clinic.map_terms(terms).sure) == 2


def test_a_synonym_or_a_concept_is_one_step_with_its_concerns(clinic):
    plan = clinic.plan(clinic.map_as_synonym, "Heart attack", "Unstable angina")
    plan.choose({plan.concerns[0].key: "DEMO:0091"}).apply()
    assert standing(clinic, "heart attack") == [["heart attack", 1, "exact", "Myocardial infarction"]]
    plan = clinic.plan(clinic.map_as_new_concept, "fall at home", label="Fall")
    assert [concern.kind for concern in plan.concerns] == ["orphan"]
    plan.apply()
    clinic.undo()
    assert (clinic.ontology.concept("Fall"), len(clinic.term_decisions())) == (None, 1)


def test_a_decision_follows_a_local_replacement_or_comes_back(clinic):
    clinic.decide_terms("COPD", "Gout")
    clinic.retire("Gout", "Arthritis")
    assert standing(clinic, "COPD") == [["COPD", 1, "exact", "Arthritis"]]
    clinic.retire("Arthritis")
    assert standing(clinic, "COPD") == [["COPD", 1, "undecided", ""]]  # though it would be sure
    assert "“Gout”" in clinic.map_terms("COPD").waiting["reason"].item()


@pytest.mark.parametrize(
    ("release", "id", "status"),
    [
        ({"b": "name: Flu"}, "b", "still applies"),
        ({"b": f"{RETIRED}; replaced_by: c", "c": "name: Influenza"}, "c", "still applies"),
        ({"c": "name: Influenza; alt_id: b"}, "c", "still applies"),
        ({"b": f"{RETIRED}; replaced_by: c; replaced_by: a", "c": "name: Influenza"}, "", "target retired"),
        ({"b": RETIRED}, "", "target retired"),
        ({}, "", "target retired"),
    ],
)
def test_a_new_release(decided, release, id, status):
    assert decided.upgrade(obo(**ROOT, **release)).edits["status"].tolist() == [status]
    (now,) = decided.term_decisions().itertuples()
    assert (now.id, now.match, bool(now.reason)) == (id, "exact" if id else "undecided", id != "b")
    decided.undo()
    assert decided.term_decisions()["id"].tolist() == ["b"]


def test_a_later_release_forgets_the_replaced_id(decided):
    decided.upgrade(obo(**ROOT, c="name: Influenza; alt_id: b"))
    decided.upgrade(obo(**ROOT, c="name: Influenza"))
    assert decided.term_decisions()["id"].tolist() == ["c"]


def test_a_renumbered_concept_keeps_its_texts(decided):
    decided.add_concept("c", "Cold", ["a"])
    decided.decide_terms("c", "c")
    decided.decide_terms("grippe", match="no match")
    edits = decided.upgrade(obo(**ROOT, c="name: Cancer")).edits
    assert decided.term_decisions().loc["c", "label"] == "Cold"
    assert sorted(set(edits["edit"])) == [1, 2, 3, 4]
    assert decided.term_decisions().loc["grippe", "match"] == "no match"
