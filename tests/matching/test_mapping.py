"""All terms here are model-written."""

import numpy as np
import pytest
from hypothesis import given, strategies as st

import ordersketch_core as osk
from benchmarks import mapping
from ordersketch_core.ontology.assembly import Records, assemble
from ordersketch_core.ontology.kinds import ALIAS, EXACT, RELATED, XREF
from tests.support import SAMPLE, ontology_of

LABELS = """Hypertension; Hypotension; Osteoarthritis of knee; Osteoarthritis of hip; Kidney stone; Microcephaly
Macrocephaly; Left heart failure; Left to right shunt; Type 2 diabetes; Grade 1 type 2 block; Hypoplastic thumb
ER-positive PR-negative breast cancer; Metastasis of lung in liver; Other sprain of unspecified toe; Trisomy X
Shprintzen-Goldberg syndrome; Corn; Macule edema; Pelvic kidney; Chronic; Forelimb; CD4+ lymphoma; Ordering; Ataxia
Acute cystitis with fever; Ileus; Multiple sclerosis; Cold; Spinocerebellar ataxia type 7; Marfan syndrome; Sodium
Myocardial infarction; Acquired immunodeficiency syndrome; Tumor of small intestine; Vitamin A deficiency"""


@pytest.fixture(scope="module")
def model():
    records = Records()
    for label in LABELS.replace("\n", "; ").split("; "):
        records.concept(label)
    records.concept("Dropsy", retired=True)
    records.concept("feeling", "Cold")
    records.facts += [
        ("Hypertension", EXACT, "HTN"),
        ("Hypertension", RELATED, "Raised reading"),
        ("Multiple sclerosis", EXACT, "MS"),
        ("Acquired immunodeficiency syndrome", EXACT, "AIDS"),
        ("Marfan syndrome", XREF, "OMIM:154700"),
        ("Marfan syndrome", ALIAS, "OLD:7"),
    ]
    return osk.build(records.assemble())


def first(model, text):
    return tuple(model.map_terms(text).loc[0, ["id", "sure"]])


@pytest.mark.parametrize(
    ("text", "id"),
    [
        ("  HYPERTENSION ", "Hypertension"),
        ("htn", "Hypertension"),
        ("renal calculi", "Kidney stone"),
        ("stones in the kidney", "Kidney stone"),
        ("knee osteoarthritis", "Osteoarthritis of knee"),
        ("diabetes, type II", "Type 2 diabetes"),
        ("diabetes type 2", "Type 2 diabetes"),
        ("cardiac failure, left", "Left heart failure"),
        ("shunt, left to right", "Left to right shunt"),
        ("hypoplasia of the thumbs", "Hypoplastic thumb"),
        ("breast cancer, ER positive PR negative", "ER-positive PR-negative breast cancer"),
        ("fore limb", "Forelimb"),
        ("ataxic", "Ataxia"),
        ("OLD:7", "Marfan syndrome"),
    ],
)
def test_what_keeps_the_meaning_is_sure(model, text, id):
    assert first(model, text) == (id, True)


@pytest.mark.parametrize(
    ("text", "id"),
    [
        ("hypertenison", "Hypertension"),
        ("left knee OA, severe", "Osteoarthritis of knee"),
        ("small head", "Microcephaly"),
        ("big head", "Macrocephaly"),
        ("nephrolithiasis", "Kidney stone"),
        ("heart attack", "Myocardial infarction"),
        ("T2DM", "Type 2 diabetes"),
        ("SCA7", "Spinocerebellar ataxia type 7"),
        ("raised reading", "Hypertension"),
        ("omim:154700", "Marfan syndrome"),
        ("MS", "Multiple sclerosis"),
        ("?hypertension", "Hypertension"),
    ],
)
def test_likeness_only_proposes(model, text, id):
    assert first(model, text) == (id, False)


def test_another_meaning_is_never_sure(model):
    texts = """right heart failure; heart failure; right to left shunt; type 1 diabetes; grade 2 type 1 block
    ER-negative PR-positive breast cancer; metastasis of liver in lung; unspecified sprain of other toe; trisomy 10
    Goldberg-Shprintzen syndrome; cornea; macula edema; kidney pelvis; pelvis of kidney; chrons; CD4- lymphoma; ordered
    cystitis with acute fever; ileum; no hypertension; ↓ sodium; cold; aid; small tumor of intestine; dropsy
    a vitamin deficiency; type 1 grade 2 block; ataxia -; ataxia–; ataxia: -; -ataxia; [ ] ataxia; ataxia (); CORN"""
    found = model.map_terms(texts.replace("\n", ";").split(";"))
    assert found["text"][found["sure"]].tolist() == []


@given(
    st.lists(st.none() | st.text(max_size=12) | st.sampled_from(["knee", "htn", "cold"]), max_size=6), st.integers(1, 6)
)
def test_the_table_for_any_texts(model, texts, k):
    found = model.map_terms(texts, k)
    assert list(found) == ["row", "text", "rank", "id", "label", "score", "sure"]
    assert found["text"].tolist() == [texts[row] for row in found["row"]]
    assert not found["sure"][found["rank"] > 1].any()
    for row, own in found.groupby("row"):
        assert own["rank"].tolist() == list(range(1, own["id"].nunique() + 1)) and len(own) <= k
        assert own["score"].is_monotonic_decreasing and 0 <= own["score"].sum() <= 1.01
        assert own["id"].tolist() == model.map_terms(texts[row], k)["id"].tolist()


@pytest.mark.parametrize("ids", [[], ["?"], ["of"]])
def test_an_ontology_with_no_words(ids):
    model = osk.build(ontology_of([], ids))
    assert model.map_terms(["gout", ""]).empty and model.search("gout").empty and model.namesakes("gout").empty


def test_where_plurals_name_other_concepts_only_the_very_words_are_sure():
    words = ["cell", "gene", "bone", "nerve", "gland"]
    model = osk.build(ontology_of([], [*words, *(f"{word}s" for word in words), "joint"]))
    assert [first(model, text) for text in ("Cells", "joints")] == [("cells", True), ("joint", False)]


def test_a_denial_is_unlikely_to_mean_what_it_denies(model):
    assert model.map_terms("no kidney stone")["score"].max() < 0.5


def test_a_senseless_count_is_refused(model):
    with pytest.raises(osk.UsageError):
        model.map_terms("gout", 0)


def test_the_order_of_rows_does_not_matter():
    ontology = osk.read(SAMPLE)
    tables = ontology.concept_table, ontology.by_id(ontology.link_table), ontology.by_id(ontology.fact_table)
    random = np.random.default_rng(0)
    shuffled = assemble(*(table.take(random.permutation(len(table))) for table in tables))
    texts = mapping.typed_labels(ontology, 60, 0)[1]
    assert osk.build(ontology).map_terms(texts).equals(osk.build(shuffled).map_terms(texts))


def test_near_results_of_a_search_follow_the_others(model):
    found = model.search("hypertension")
    assert (found["id"][0], found["near"].tolist()) == ("Hypertension", [False] + [True] * (len(found) - 1))
    assert model.search("hypertenison").loc[0, ["id", "near"]].tolist() == ["Hypertension", True]
    assert model.search("old ataxia, much worse today")["id"][0] == "Ataxia"
    assert model.search("OMIM:154700").loc[0, ["id", "near"]].tolist() == ["Marfan syndrome", False]
    assert model.search("zzqq").empty and model.search("").empty


@pytest.mark.parametrize(
    ("label", "ids"),
    [
        ("calculi, renal", ["Kidney stone"]),
        ("hypertenison", ["Hypertension"]),
        ("Raised readings", ["Hypertension"]),
        *((label, []) for label in ["Type 1 diabetes", "Heart failure", "Right to left shunt", "of"]),
    ],
)
def test_names_that_seem_to_exist(model, label, ids):
    assert model.namesakes(label)["id"].tolist() == ids


def test_hidden_synonyms_of_hpo_find_their_concepts(hpo_path):
    first, in_five, sure, sure_and_right = mapping.scores(mapping.hidden_synonyms(osk.read(hpo_path), 1000, 3))
    assert (first > 0.65, in_five > 0.8, sure > 150, sure_and_right >= 0.97 * sure) == (True,) * 4
