import numpy as np
import pytest
from hypothesis import given

import ordersketch_core as osk
from benchmarks.placing import trials
from ordersketch_core.hierarchy.graph import Hierarchy
from ordersketch_core.matching.placing import Placer
from ordersketch_core.ontology.assembly import assemble
from ordersketch_core.ontology.kinds import EXACT, NARROW
from tests.support import SAMPLE, ontologies, ontology_of

FAMILIES = {
    "Disease": ["Heart disease", "Renal disease", "Fracture", "Tumour of the liver", "Type 2 diabetes"],
    "Heart disease": ["Left heart failure", "Left to right shunt", "Cardiomyopathy", "Grade 1 type 2 block"],
    "Renal disease": ["Kidney stone", "Kidney cyst", "Kidney failure"],
    "Fracture": ["Fracture of femur", "Fracture of tibia"],
}


def placer_of(ontology):
    return Placer(Hierarchy(ontology))


@pytest.fixture(scope="module")
def placer():
    links = [(child, parent) for parent, children in FAMILIES.items() for child in children]
    ids = ["Disease", *(child for child, _ in links), "Dropsy"]
    return placer_of(
        assemble(
            {"id": ids, "retired": [id == "Dropsy" for id in ids]},
            {"child": [child for child, _ in links], "parent": [parent for _, parent in links]},
            {
                "concept": ["Kidney stone", "Fracture"],
                "kind": [EXACT, NARROW],
                "value": ["Renal calculus", "Stress fracture"],
            },
        )
    )


@pytest.mark.parametrize(
    ("label", "parent"),
    [
        ("Fractures of the ulna", "Fracture"),
        ("Kidney abscess", "Renal disease"),
        ("Right heart failure", "Heart disease"),
        ("Stress fracture", "Fracture"),
    ],
)
def test_the_natural_parent_comes_first(placer, label, parent):
    assert placer.suggest(label)["id"][0] == parent


def test_an_unseen_compound_is_placed_by_its_parts(placer):
    assert "Heart disease" in placer.suggest("Cardiomegaly", 2)["id"].tolist()


@pytest.mark.parametrize("label", ["", " ?! ", "of the", "zzqq", "Dropsy", "心", "q " * 500])
def test_nothing_is_said_of_an_unknown_label(placer, label):
    assert placer.suggest(label).to_dict("list") == {"id": [], "label": [], "score": []}


@pytest.mark.parametrize(("label", "id"), [("LIVER TUMORS", "Tumour of the liver"), ("calculi, renal", "Kidney stone")])
def test_a_concept_of_the_same_name_is_no_parent(placer, label, id):
    assert id not in placer.suggest(label, 100)["id"].tolist()


@pytest.mark.parametrize("ids", [[], ["gout"], ["?"]])
def test_an_ontology_with_nothing_to_propose(ids):
    assert placer_of(ontology_of([], ids)).suggest("gout").empty


@given(ontologies(prefix="pain "))
def test_scores_are_chances_in_any_graph(ontology):
    found = placer_of(ontology).suggest("sharp pain", 5)
    assert len(found) == min(5, len(ontology)) == found["id"].nunique()
    assert found["score"].is_monotonic_decreasing
    assert 0 <= found["score"].min() <= found["score"].sum() <= 1.00001


def test_the_order_of_rows_does_not_matter():
    ontology = osk.read(SAMPLE)
    tables = ontology.concept_table, ontology.by_id(ontology.link_table), ontology.by_id(ontology.fact_table)
    random = np.random.default_rng(0)
    shuffled = assemble(*(table.take(random.permutation(len(table))) for table in tables))
    first, second = placer_of(ontology), placer_of(shuffled)
    for label in ontology.labels[:25].to_pylist():
        assert first.suggest(f"acute {label}", 50).equals(second.suggest(f"acute {label}", 50))


def test_hidden_leaves_of_hpo_find_their_parents(hpo_path):
    hits = [
        placer.suggest(label, 5)["id"].isin(parents).any()
        for placer, label, _, parents in trials(osk.read(hpo_path), 200, 3)
    ]
    assert np.mean(hits) > 0.75
