"""All sentences here are fictitious and model-written."""

import json
import re

import numpy as np
import pytest
from hypothesis import given, strategies as st

import ordersketch_core as osk
from benchmarks import tagging
from ordersketch_core.ontology.assembly import Records
from ordersketch_core.ontology.kinds import EXACT, RELATED
from tests.support import ROOT, SAMPLE, ontology_of

NOTES = ROOT / "sample_ontologies" / "notes.csv"
LABELS = (
    "All; Fever; Cough; Chest pain; Back pain; Asthma; Edema; Pneumonia; Viral pneumonia; "
    "Hypertension; Pulmonary hypertension; "
    "Leukemia; Ménière's disease; Left to right shunt; Hepatitis; Hepatitis A; Eclampsia; Preeclampsia; "
    "Palmar pits; Plantar pits; "
    "Migraine without aura; Diabetes, type 2; Chronic fever; 肺炎; Лихорадка; बुखार; "
    "Ordering; Clonus; Limbic malformation; ER-positive PR-negative breast cancer; Fibrillation; "
    "Absent; Vomiting; Kidney tumor; CD4- cell; Sepsis, unspecified organism"
)


@pytest.fixture(scope="module")
def model():
    records = Records()
    for label in LABELS.split("; "):
        records.concept(label)
    records.concept("Dropsy", retired=True)
    records.link("Viral pneumonia", "Pneumonia")
    records.facts += [
        ("Leukemia", EXACT, "ALL"),
        ("Hypertension", EXACT, "HTN"),
        ("Fibrillation", EXACT, "AFib"),
        ("Fever", RELATED, "Chills"),
    ]
    return osk.build(records.assemble())


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("FEVERS, coughing and vomited", "Fever; Cough; Vomiting"),
        ("pain in the chest; chest-pain; chest\npain", "Chest pain; Chest pain; Chest pain"),
        (
            "oedema, leukaemia, tumours of the kidneys, renal tumour",
            "Edema; Leukemia; Kidney tumor; Kidney tumor",
        ),
        ("Meniere disease or Me\u0301nie\u0300re’s disease", "Ménière's disease; Ménière's disease"),
        ("All is well, all round. ALL SYSTEMS NORMAL", ""),
        ("Treated for ALL and htn", "Leukemia; Hypertension"),
        ("sepsis", "Sepsis, unspecified organism"),
        ("CD4 cells, CD4- cells", "CD4- cell"),
        ("dropsy and chills", ""),
        ("pulmonary hypertension", "Pulmonary hypertension"),
        ("viral pneumonia", "Viral pneumonia; Pneumonia"),
        ("no viral pneumonia", "Viral pneumonia"),
        ("right to left shunt", ""),
        ("hepatitis a year ago, a hepatitis, hepatitis A", "Hepatitis; Hepatitis; Hepatitis A"),
        ("pre-eclampsia", "Preeclampsia"),
        ("fever, chronic cough. Chest. Pain", "Fever; Cough"),
        ("type 2 diabetes; diabetes, type II; type 1 diabetes", "Diabetes, type 2; Diabetes, type 2"),
        ("palmar and plantar pits", "Palmar pits; Plantar pits"),
        ("pain in the chest and back.", "Back pain; Chest pain"),
        (
            "palmar/plantar pits; palmar, facial, and/or plantar pits",
            "Palmar pits; Plantar pits; Palmar pits; Plantar pits",
        ),
        ("pain in the neck, back and chest", "Chest pain; Back pain"),
        ("chronic cough, rash and fever", "Cough; Fever"),
        ("tumor of the left kidney; renal cancer; no renal cancer", "Kidney tumor; Kidney tumor"),
        ("Bloods were ordered, the gene was cloned, limb malformation", ""),
        ("ER-negative PR-positive breast cancer", ""),
        ("afib", "Fibrillation"),
        ("患者有肺炎。лихорадка 😀 बुखार", "肺炎; Лихорадка; बुखार"),
    ],
)
def test_what_is_found(model, text, ids):
    assert "; ".join(model.tag([text])["id"]) == ids


@pytest.mark.parametrize(
    ("text", "statuses"),
    [
        ("No fever, cough or chest pain. Asthma.", "nnna"),
        ("Denies fever but has a cough", "na"),
        ("No fever, has cough", "na"),
        ("She doesn't have asthma; no evidence of pneumonia", "nn"),
        ("Pneumonia was ruled out. Fever is absent.", "nn"),
        ("Fever: no\nCough: yes\nEdema: none", "nan"),
        ("No fever\nCough", "na"),
        ("No fever, cough present", "na"),
        ("No change in her asthma. Not only fever.", "aa"),
        ("Migraine without aura and fever", "aa"),
        ("Negative for fever, positive for cough", "na"),
        ("Fever without cough", "an"),
        ("Possible pneumonia. ?asthma. Edema cannot be ruled out.", "uuu"),
        ("Rule out pneumonia. Return if fever develops.", "uu"),
        ("Cough, pneumonia is suspected", "au"),
        ("Her mother has asthma and she has a cough", "ra"),
        ("No family history of asthma", "r"),
        ("Asthma in her father. Fever.", "ra"),
        ("Mother reports fever. Brought by his father with cough.", "aa"),
        ("Family history:\n- Asthma\n- Leukemia.\n\nFever today", "rra"),
        ("FH: asthma. Leukemia.\nImpression: pneumonia", "rra"),
        ("Denies:\n- fever\n- cough\nAssessment: asthma", "nna"),
        ("No allergies, admitted with fever", "a"),
        ("No rash, ongoing chest pain. No fever, cough productive of sputum.", "ana"),
        ("No fever, recent travel, productive cough or chest pain", "nnn"),
        ("Denies fever, productive cough", "nn"),
        ("Not eating, vomiting since Monday. Not on treatment for asthma.", "aa"),
        ("Did not attend due to fever", "a"),
        ("Fever -ve, cough +ve, chest pain settled", "nan"),
        ("Pneumonia vaccine given. Asthma vs edema", "uuu"),
        ("No edema present. Fever? Cough.", "nua"),
    ],
)
def test_status(model, text, statuses):
    mentions = model.tag([text]).query("id != 'Absent'")
    assert "".join(status[0] for status in mentions["status"]) == statuses


@given(st.lists(st.tuples(st.text(), st.text()), max_size=4))
def test_offsets_hold_in_any_script_and_notes_stay_apart(model, surroundings):
    notes = [f"{before}. fever. {after}" for before, after in surroundings]
    mentions = model.tag(notes)
    assert all(notes[row.document][row.start : row.end] == row.text for row in mentions.itertuples())
    assert {(place, len(before) + 2) for place, (before, _) in enumerate(surroundings)} <= set(
        zip(mentions["document"], mentions["start"], strict=True)
    )


def test_odd_input(model):
    assert model.tag(["no", "fever", "chest", "pain", "", None])[["document", "status"]].to_numpy().tolist() == [
        [1, "affirmed"]
    ]
    assert model.tag([]).empty
    assert osk.build(ontology_of([])).tag("fever").empty
    assert model.tag("chills", inexact=True)["id"].tolist() == ["Fever"]


def test_many_notes_equal_one_at_a_time(model):
    note = "Cough since Monday, no fever. " * 40
    mentions = model.tag([note] * 2500)
    assert mentions["document"].tolist() == np.repeat(range(2500), 80).tolist()
    assert (
        mentions[-80:].drop(columns="document").reset_index(drop=True).equals(model.tag(note).drop(columns="document"))
    )


def test_a_synonym_added_a_moment_ago_is_found(tmp_path):
    workspace = osk.Workspace.create(tmp_path / "w", SAMPLE)
    assert workspace.model.tag("wheezy chest syndrome").query("id == 'DEMO:0077'").empty
    workspace.add_synonym("DEMO:0077", "Wheezy chest syndrome")
    assert workspace.model.tag("wheezy chest syndrome")["id"][0] == "DEMO:0077"


def test_a_notes_vector_is_the_sketch_of_what_it_affirms(model):
    vectors = model.note_vectors(["Viral pneumonia, pneumonia. No fever.", "Fever and cough", "Nothing"])
    assert vectors.tolist() == [
        model.vectors("Viral pneumonia")[0].tolist(),
        model.vectors(["Fever", "Cough"]).sum(0).tolist(),
        [0] * 100,
    ]


def test_the_command_asks_by_hypernym(run, tmp_path):
    def notes(*words):
        rows = json.loads(run("tag", SAMPLE, NOTES, "--kind-of", "heart disease", "--json", *words)[1])
        return {row["note"][-1]: row["chain"] for row in rows}

    found = notes("--vectors", tmp_path / "vectors.npz")
    assert (list(found), found["1"]) == (
        ["1", "4"],
        "Myocardial infarction → Ischemic heart disease → Heart disease",
    )
    assert list(notes("--status", "relative", "--status", "negated")) == ["2", "3"]
    assert np.load(tmp_path / "vectors.npz")["vectors"].shape == (4, 100)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_command_equals_the_api(run, tmp_path, encoding):
    text = "Fièvre élevée après l’opération.\r\nNo asthma, but fever."
    (tmp_path / "note.txt").write_bytes(text.encode(encoding))
    rows = json.loads(run("tag", SAMPLE, tmp_path / "note.txt", "--json")[1])
    assert [row | {"note": ""} for row in rows] == osk.build(osk.read(SAMPLE)).tag(text).assign(note="").to_dict(
        "records"
    )


def test_a_table_that_would_lose_a_note_is_refused(run, tmp_path):
    (tmp_path / "notes.csv").write_text("id,text\n1,fever\n2,cough, asthma\n3,gout\n")
    code, _, err = run("tag", SAMPLE, tmp_path / "notes.csv")
    assert code == 2
    assert re.search("row 3", err)


def test_quality_on_gsc_plus_does_not_slip(data, hpo_path):
    model, (abstracts, gold) = osk.build(osk.read(hpo_path)), tagging.gsc_plus(data)
    assert tagging.document_scores(model, gold, tagging.tagged_ids(model, abstracts))[2] >= 0.74
