import random

import pandas as pd
import pytest

from benchmarks.alignment import exact_matches, reference, scores
from ordersketch_core.base import progress
from ordersketch_core.files.reading import read
from ordersketch_core.matching.align import align
from ordersketch_core.ontology.assembly import assemble
from ordersketch_core.ontology.kinds import ALIAS, BROAD, EQUIVALENT, EXACT, RELATED, XREF


def make(labels, facts=(), links=(), retired=()):
    return assemble(
        {"id": list(labels), "label": list(labels.values()), "retired": [id in retired for id in labels]},
        {name: [link[at] for link in links] for at, name in enumerate(["child", "parent"])},
        {name: [fact[at] for fact in facts] for at, name in enumerate(["concept", "kind", "value"])},
    )


def found(*ontologies):
    rows = align(*ontologies).itertuples()
    return {(row.subject_id, row.object_id): row.predicate_id[5:-5] for row in rows}


@pytest.mark.parametrize(
    "labels",
    [
        "Tumours of the kidney|kidney tumor",
        "Renal cyst|Kidney cysts",
        "fore limb|Forelimb",
        "Diabetes mellitus type II|Type 2 diabetes mellitus",
        "Mucopolysaccharidosis IIIa|Mucopolysaccharidosis 3A",
        "fifth rib|5th rib",
        "Crohn's disease|Crohn_s_Disease",
        "Non-Hodgkin lymphoma|nonHodgkin lymphoma",
        "Pre-eclampsia|Preeclampsia",
        "Upper lobe|Superior lobe",
        "糖尿病|糖尿病",
    ],
)
def test_one_name_written_in_two_ways(labels):
    first, second = labels.split("|")
    assert found(make({"a": first}), make({"b": second})) == {("a", "b"): "exact"}


@pytest.mark.parametrize(
    "labels",
    [
        "Left kidney|Right kidney",
        "Left kidney|Kidney",
        "Left-to-right shunt|Right-to-left shunt",
        "Upper lip|Lower lip",
        "Type 1 diabetes|Diabetes type II",
        "Type 2 diabetes|Diabetes",
        "Glycogenosis type Ia|Glycogenosis type Ib",
        "First rib|Second rib",
        "Dose 1.5|Dose 15",
        "Benign tumour of skin|Skin cancer",
        "Neoplasm of the pancreas|Pancreatic cancer",
        "Hyperkalaemia|Hypokalemia",
        "Hypertension|Low blood pressure",
        "Migraine with aura|Migraine without aura",
        "Fever with rash without cough|Fever without rash with cough",
        "Non-Hodgkin lymphoma|Hodgkin's lymphoma",
        "Nontoxic goitre|Toxic goiter",
        "Atypical absence|Typical absence",
        "Unstable angina|Stable angina",
        "Acute renal failure|Chronic kidney failure",
        "Vitamin B deficiency|Vitamin D deficiency",
        "Vitamin B12|Vitamin B6",
        "Alpha thalassemia|Beta thalassemia",
        "X-linked deafness|Y-linked deafness",
        "CD4+ cell|CD4- cell",
        "Anemia due to bleeding|Bleeding due to anemia",
    ],
)
def test_opposites_never_match_whatever_else_is_said(labels):
    one, other = labels.split("|")
    first = make({"A:1": one}, [("A:1", EXACT, other), ("A:1", XREF, "B:1")])
    second = make({"B:1": other}, [("B:1", EXACT, one), ("B:1", XREF, "A:1")])
    assert found(first, second) == found(second, first) == found(first, second, first) == {}


@pytest.mark.parametrize(
    ("kind", "value", "predicate"),
    [
        (EXACT, "Pyrexia", "exact"),
        (RELATED, "Pyrexia", "exact"),
        (BROAD, "Pyrexia", "close"),
        (XREF, "B:1", "close"),
        (EQUIVALENT, "http://purl.obolibrary.org/obo/B_1", "exact"),
    ],
)
def test_strength_of_evidence(kind, value, predicate):
    first = make({"A:1": "Fever"}, [("A:1", kind, value)])
    assert found(first, make({"B:1": "Pyrexia"})) == {("A:1", "B:1"): predicate}


def test_a_shared_abbreviation_or_id_is_not_enough():
    first = make({"1": "Atrial septal defect", "2": ""}, [("1", EXACT, "ASD")])
    second = make({"1": "Autism spectrum disorder", "2": ""}, [("1", EXACT, "ASD")])
    assert found(first, second) == {}
    assert found(make({"1": "Fatty liver disease"}), make({"1": "Fatty heart disease"})) == {("1", "1"): "close"}


def test_a_bridge_lends_its_synonyms():
    first, second = make({"a": "Fever"}), make({"b": "Pyrexia"})
    assert found(first, second) == {}
    assert found(first, second, make({"c": "Fever"}, [("c", EXACT, "Pyrexia")])) == {("a", "b"): "exact"}


def test_a_tie_is_left_to_a_person_unless_the_hierarchy_settles_it():
    first = make({"a": "Fundus", "eye": "Eye"}, links=[("a", "eye")])
    labels = {"b": "Fundus", "c": "Fundus", "e": "Eye"}
    assert found(first, make(labels)) == {("a", "b"): "close", ("a", "c"): "close", ("eye", "e"): "exact"}
    assert exact_matches(first, make(labels, links=[("c", "e")])) == {("a", "c"), ("eye", "e")}


def test_thousands_with_one_label_are_told_apart_by_their_parents():
    labels = {f"o{n}": "Other" for n in range(2000)} | {f"g{n}": f"Group {n}" for n in range(2000)}
    ontology = make(labels, links=[(f"o{n}", f"g{n}") for n in range(2000)])
    assert found(ontology, ontology) == {(id, id): "exact" for id in labels}


def test_all_positions_of_a_descriptor_match():
    mesh = make({"C01.1": "Pneumonia", "C08.2": "Pneumonia"}, [(id, ALIAS, "D1") for id in ("C01.1", "C08.2")])
    assert found(mesh, make({"b": "Pneumonia"})) == {("C01.1", "b"): "exact", ("C08.2", "b"): "exact"}


def test_retired_concepts_and_empty_ontologies():
    fever, steps = make({"a": "Fever"}), []
    with progress.listening(lambda step, fraction: steps.append(fraction)):
        columns = list(align(fever, fever))
    assert steps == sorted(steps) != []
    for empty in make({}), make({"b": "Fever"}, retired=["b"]):
        for result in align(empty, fever), align(fever, empty), align(empty, empty, empty):
            assert result.empty
            assert list(result) == columns


@pytest.fixture(scope="module")
def anatomy(data):
    return [read(data / "matching" / f"{name}.owl") for name in ("mouse", "human")]


def test_anatomy(anatomy):
    pairs = exact_matches(*anatomy)
    assert len(pairs) == len(dict(pairs)) == len({object for _, object in pairs})
    assert scores(pairs, reference())[2] >= 0.9


def test_row_order_does_not_matter(anatomy):
    def shuffled(ontology):
        tables = (
            ontology.concept_table,
            ontology.by_id(ontology.link_table),
            ontology.by_id(ontology.fact_table),
        )
        return assemble(*(table.take(random.Random(0).sample(range(len(table)), len(table))) for table in tables))

    pd.testing.assert_frame_equal(align(*anatomy), align(*map(shuffled, anatomy)))


def test_positions_in_a_mesh_tree_file_match_by_heading(data):
    mesh = read(data / "mesh" / "mtrees2014.bin.gz")
    positions = mesh.concepts.query("label == 'Pneumonia'")["id"]
    assert len(positions) > 1
    assert exact_matches(make({"b": "Pneumonia"}), mesh) == {("b", id) for id in positions}


def test_doubtful_likenesses_are_left_to_a_person():
    other = make({"b": "Other anaemias"}, [("b", RELATED, "Chlorosis")])
    assert found(make({"a": "Chlorosis"}), other) == {("a", "b"): "close"}
    assert found(make({"a": "Pelvic kidney"}), make({"b": "Kidney pelvis"})) == {("a", "b"): "close"}


@pytest.mark.parametrize(
    "labels",
    [
        "ER-positive PR-negative|ER-negative PR-positive",
        "Metastasis of lung in liver|Metastasis of liver in lung",
        "Other sprain of unspecified toe|Unspecified sprain of other toe",
        "Trisomy X|Trisomy 10",
        "Shprintzen-Goldberg syndrome|Goldberg-Shprintzen syndrome",
        "Cornea|Corn",
        "Macula edema|Macule edema",
        "chrons disease|Chronic",
        "Sodium ↑|Sodium ↓",
        "Fever|Fever (-)",
        "Pneumonia|?Pneumonia",
        "Hypertension in pregnancy|Pregnancy in hypertension",
    ],
)
def test_a_mere_likeness_is_never_exact(labels):
    first, second = labels.split("|")
    assert not exact_matches(make({"a": first}), make({"b": second}))


@pytest.mark.parametrize("fact", [(XREF, "B:2"), (EXACT, "Marfanoid craniosynostosis syndrome")])
def test_what_is_stated_outranks_a_likeness(fact):
    first = make({"A:1": "Shprintzen-Goldberg syndrome"}, [("A:1", *fact)])
    second = make({"B:1": "Goldberg-Shprintzen syndrome", "B:2": "Marfanoid craniosynostosis syndrome"})
    assert align(first, second).sort_values("confidence")["object_id"].iloc[-1] == "B:2"


@pytest.mark.parametrize(
    "labels", ["Essential hypertension|Essential (primary) hypertension", "Viral hepatitis|Viral hepatitis (B15-B19)"]
)
def test_a_name_is_proposed_despite_its_brackets(labels):
    first, second = labels.split("|")
    assert ("a", "b") in found(make({"a": first}), make({"b": second}))


def test_an_acronym_is_no_plural():
    assert exact_matches(make({"a": "Aid", "b": "Gout"}), make({"x": "AIDS", "y": "gout"})) == {("b", "y")}


def test_a_modifier_is_not_joined_to_a_disease(hpo_path):
    names = ["Asthma", "Glaucoma", "Cataract", "Gout", "Migraine", "Anemia", "Scoliosis", "Psoriasis", "Cirrhosis"]
    labels = {name: name for name in ["Disease", *names]} | {"s": "Sharp syndrome", "p": "Periodic disease"}
    diseases = make(labels, links=[(id, "Disease") for id in labels if id != "Disease"])
    joined = dict(exact_matches(diseases, read(hpo_path)))
    assert "Asthma" in joined and not {"s", "p"} & set(joined)


def test_a_disease_is_not_joined_to_its_name_under_a_heading_of_another_kind():
    diseases = make({"d": "Disease", "a": "Measles", "b": "Gout"}, links=[("a", "d"), ("b", "d")])
    labels = {"v": "Vaccines", "x": "Measles", "h": "Family history", "y": "Gout"}
    headed = make(labels, links=[("x", "v"), ("y", "h")])
    assert found(diseases, headed) == {("a", "x"): "close", ("b", "y"): "close"}
    assert set(found(headed, headed).values()) == {"exact"}


def test_a_second_name_for_a_matched_concept_is_shown_as_doubtful():
    first = make({"a": "Myocardial infarction"}, [("a", EXACT, "Heart attack")])
    second = make({"x": "Myocardial infarction", "y": "Heart attack"})
    assert found(first, second) == {("a", "x"): "exact", ("a", "y"): "close"}
