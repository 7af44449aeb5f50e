import json
from dataclasses import replace

import pytest
from fhir.resources.codesystem import CodeSystem
from fhir.resources.R4B.codesystem import CodeSystem as OlderCodeSystem
from hypothesis import given, settings, strategies as st

import ordersketch_core as osk
from ordersketch_core.base.errors import LimitError, ReadError
from ordersketch_core.files.writing import losses, write_bytes
from tests.files.formats.json_support import (
    links_of,
    mutations,
    read,
    reads_or_refuses,
    rich_ontologies,
    rich_ontology,
)
from tests.support import assert_same

STANDARD = "http://hl7.org/fhir/concept-properties#"


def concept(code, *nested, **properties):
    stated = [
        {"code": key, "valueBoolean" if isinstance(value, bool) else "valueCode": value}
        for key, value in properties.items()
    ]
    return {"code": code, "property": stated, "concept": list(nested)}


def system(*concepts, **header):
    return {**header, "resourceType": "CodeSystem", "concept": list(concepts)}


NAMES = [("de", "Grippe"), ("de-CH", "Grippé"), ("en-GB", "Flu")]
FLU = {
    "code": "042",
    "display": "Influenza",
    "designation": [{"language": tag, "value": name} for tag, name in NAMES],
}
DOCUMENT = system(
    concept("a", concept("b", FLU), child="c"),
    concept("c", parent="b", status="deprecated"),
    concept("d", subsumedBy="unknown", broader="a", inactive=False),
    concept("e", status="retired", replacedBy="d"),
    concept("f", inactive=True),
    property=[{"code": "broader", "uri": STANDARD + "parent", "type": "code"}],
)


@pytest.mark.parametrize(("name", "counts"), [("ActCode", (1302, 1308)), ("Race", (921, 915))])
def test_real_files_read_and_keep_their_header(data, name, counts):
    ontology = osk.read(data / "fhir" / f"CodeSystem-v3-{name}.json")
    assert (len(ontology.ids), len(ontology.link_table)) == counts
    assert write_bytes(ontology, ".fhir.json") == ontology.source.content()
    assert losses(ontology, ".fhir.json") == []
    ontology = replace(ontology, source=ontology.source.edited())
    written = write_bytes(ontology, ".fhir.json")
    assert_same(read(written), ontology)
    opened = CodeSystem.model_validate_json(written)
    assert opened.url == f"http://terminology.hl7.org/CodeSystem/v3-{name}"
    assert ("internalId", "code") in [(entry.code, entry.type) for entry in opened.property]
    assert "extensions" in losses(ontology, ".fhir.json")[0]


def test_nesting_and_properties_combine():
    ontology = read(DOCUMENT)
    assert links_of(ontology) == {
        ("b", "a"),
        ("042", "b"),
        ("c", "a"),
        ("c", "b"),
        ("d", "a"),
        ("d", "unknown"),
    }
    assert ontology.concept("unknown").placeholder


def test_retired_and_inactive_codes_are_retired_but_deprecated_ones_are_not():
    ontology = read(DOCUMENT)
    assert ontology.retired[["id", "replaced_by"]].values.tolist() == [["e", "d"], ["f", ""]]
    assert ontology.concept("c").facts == {"annotation:status": ["deprecated"]}


def test_a_property_is_known_by_its_uri_before_its_code():
    declared = [{"code": code, "uri": "http://example.org/" + code} for code in ("parent", "status")]
    ontology = read(system(concept("a", parent="Mary", status="retired"), property=declared))
    assert (len(ontology), links_of(ontology)) == (1, set())
    assert ontology.concept("a").facts == {"annotation:parent": ["Mary"], "annotation:status": ["retired"]}


def test_another_hierarchy_meaning_is_another_relation():
    ontology = read(system(concept("hand", concept("thumb")), hierarchyMeaning="part-of"))
    assert links_of(ontology) == set()
    assert ontology.concept("thumb").facts == {"relation:part_of": ["hand"]}


@pytest.mark.parametrize(
    ("language", "label", "synonyms"),
    [
        ("en", "Influenza", ["Flu"]),
        ("en-gb", "Flu", ["Influenza"]),
        ("de", "Grippe", ["Grippé"]),
        ("de-CH", "Grippé", ["Grippe"]),
        ("fr", "Influenza", []),
    ],
)
def test_the_language_picks_label_and_synonyms(language, label, synonyms):
    ontology = read(system(FLU), language=language)
    assert (ontology.label("042"), ontology.synonyms["synonym"].tolist()) == (label, synonyms)
    assert_same(read(write_bytes(ontology, ".fhir.json")), ontology)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_resource_type_may_follow_a_long_narrative(encoding):
    text = json.dumps({"text": {"div": "x" * 200_000}, **DOCUMENT}, ensure_ascii=False)
    assert_same(read(text.encode(encoding)), read(DOCUMENT))


def test_a_concept_with_no_code_costs_only_itself():
    ontology = read(system({"display": "Group", "concept": [concept("a")]}))
    assert (ontology.ids.to_pylist(), ontology.notices) == (
        ["a"],
        ("1 concept with no code, skipped: concept 1.",),
    )


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ({"resourceType": "ValueSet"}, "a FHIR ValueSet"),
        ({"name": [{}], "resourceType": "Patient"}, "a FHIR Patient"),
        ({"concept": []}, "no “resourceType”"),
        (system(content="not-present"), "not-present"),
        (system({"code": 42}), r"at concept\[\].code: text is needed"),
        (json.dumps(DOCUMENT).encode()[:-9], "line 1.*cut short"),
    ],
)
def test_bad_files_name_the_cause(document, message):
    with pytest.raises(ReadError, match=f"^sample.txt.*{message}"):
        read(document)


def test_concepts_nest_up_to_the_limit():
    top = {"code": "0"}
    for level in range(1, 99):
        top = {"code": str(level), "concept": [top]}
    assert len(read(system(top)).links) == 98
    with pytest.raises(LimitError):
        read(system(concept("a", top)))


@settings(max_examples=200)
@given(mutations(DOCUMENT))
def test_anything_is_read_or_refused(document):
    reads_or_refuses(document)


@given(rich_ontologies() | st.builds(rich_ontology))
def test_what_is_written_reads_back(ontology):
    assert losses(ontology, ".fhir.json") == []
    assert_same(read(write_bytes(ontology, ".fhir.json")), ontology)


@pytest.mark.parametrize("model", [CodeSystem, OlderCodeSystem])
def test_an_independent_library_opens_what_is_written(model):
    ontology = rich_ontology()
    concepts = model.model_validate_json(write_bytes(ontology, ".fhir.json")).concept
    assert [entry.display for entry in concepts] == ontology.labels.to_pylist()
    assert sum(stated.code == "parent" for entry in concepts for stated in entry.property) == len(ontology.link_table)


def test_letter_case_of_standard_properties_does_not_matter():
    ontology = read(system(concept("a"), concept("b", Parent="a"), concept("c", Status="Retired")))
    assert (len(ontology), links_of(ontology)) == (2, {("b", "a")})
