"""A concept has one IRI and one system in every export, and an edited ontology does not pose as its release."""

import json
import subprocess
import sys
from dataclasses import replace

import curies
import pandas as pd
import pytest
import rdflib
import yaml
from fhir.resources.codesystem import CodeSystem
from fhir.resources.R4B.codesystem import CodeSystem as OlderCodeSystem
from fhir.resources.valueset import ValueSet

import ordersketch_core as osk
from ordersketch_core.base.errors import WriteError
from ordersketch_core.files.exports.value_sets import value_set_bytes
from ordersketch_core.files.reading import read_bytes
from ordersketch_core.files.sssom import sssom_bytes
from ordersketch_core.files.writing import write_bytes
from ordersketch_core.ontology.iris import OBO
from tests.support import SAMPLE, assert_same, ontology_of

EFO = b"""format-version: 1.4
data-version: releases/7
idspace: E http://example.org/terms/E_
ontology: efo
property_value: owl:versionInfo "7" xsd:string

[Term]
id: E:1
name: disease
relationship: site HP:2

[Term]
id: HP:2
name: gout
is_a: E:1

[Typedef]
id: site
xref: RO:0004026
"""
SYSTEM = {
    "resourceType": "CodeSystem",
    "url": "http://example.org/cs",
    "version": "1.0",
    "status": "active",
    "publisher": "HL7",
    "content": "complete",
    "caseSensitive": False,
    "concept": [{"code": "a", "display": "disease", "concept": [{"code": "b", "display": "gout"}]}],
}
ENDINGS = [".obo", ".owl", ".skos", ".json", ".fhir.json"]


def table(name="ward.csv"):
    return read_bytes(name, b"id,label,parents\n0042,disease,\nbig toe,gout,0042\n")


def snomed():
    ontology = read_bytes("sct.csv", b"id,label,parents\n64572001,disease,\n90560007,gout,64572001\n")
    return replace(ontology, source=replace(ontology.source, format="rf2", name="SnomedCT"))


SOURCES = {
    "obo": lambda: read_bytes("efo.obo", EFO),
    "owl": lambda: read_bytes("efo.owl", write_bytes(read_bytes("efo.obo", EFO), ".owl")),
    "fhir": lambda: read_bytes("cs.json", json.dumps(SYSTEM).encode()),
    "table": table,
    "snomed": snomed,
}


def iris(ontology):
    """By label, after checking that OWL, OBO Graphs and SSSOM agree."""
    graph = rdflib.Graph().parse(data=write_bytes(ontology, ".owl"), format="xml")
    in_owl = {
        str(graph.value(iri, rdflib.RDFS.label)): str(iri) for iri in graph.subjects(rdflib.RDF.type, rdflib.OWL.Class)
    }
    nodes = json.loads(write_bytes(ontology, ".json"))["graphs"][0]["nodes"]
    assert {node["lbl"]: node["id"] for node in nodes if node["type"] == "CLASS"} == in_owl
    ids = ontology.concepts["id"]
    mappings = pd.DataFrame({"subject_id": ids, "predicate_id": "skos:exactMatch", "object_id": ids})
    lines = sssom_bytes(mappings, ontology, ontology).decode().splitlines()
    converter = curies.Converter.from_prefix_map(
        yaml.safe_load("\n".join(it[1:] for it in lines if it[0] == "#"))["curie_map"]
    )
    cited = [converter.expand(line.split("\t")[0]) for line in lines[-len(ids) :]]
    assert dict(zip(ontology.concepts["label"], cited, strict=True)) == in_owl
    return in_owl


@pytest.mark.parametrize(
    ("source", "iri"),
    [
        ("obo", "http://example.org/terms/E_1"),
        ("owl", "http://example.org/terms/E_1"),
        ("snomed", "http://snomed.info/id/64572001"),
        ("table", "{local}:id:0042"),
        ("fhir", "{local}:id:a"),
    ],
)
def test_each_concept_has_one_iri_and_reads_back(source, iri, tmp_path):
    workspace = osk.Workspace.create(tmp_path / "w", SOURCES[source]())
    minted = workspace.add_concept(None, "new", [workspace.ontology.ids[0].as_py()])
    workspace.add_concept("999", "numbered here", [minted])
    ontology = osk.Workspace.open(workspace.path).ontology
    local, found = ontology.source.identity.local, iris(ontology)
    assert found["disease"] == iri.format(local=local)
    assert (found["new"], found["numbered here"]) == (f"{local}:id:{minted}", f"{local}:id:999")
    for ending in ENDINGS:
        assert_same(read_bytes("back", write_bytes(ontology, ending)), ontology)


def test_well_known_prefixes_give_way_to_the_files_own():
    assert iris(ontology_of([], ["MESH:D1", "HP:1"])) == {
        "MESH:D1": "http://id.nlm.nih.gov/mesh/D1",
        "HP:1": OBO + "HP_1",
    }
    own = read_bytes(
        "a.ttl", f"@prefix MESH: <urn:x:> . <{OBO}MESH_D1> a <{rdflib.OWL.Class}>; <{rdflib.RDFS.label}> 'a' .".encode()
    )
    assert iris(own) == {"a": OBO + "MESH_D1"}


def test_two_tables_do_not_share_iris_and_a_workspace_keeps_its_own(tmp_path):
    assert iris(table("a.csv"))["gout"] != iris(table("b.csv"))["gout"]
    workspace = osk.Workspace.create(tmp_path / "w", table("a.csv"))
    before = iris(workspace.ontology)
    workspace.upgrade(table("b.csv"))
    assert iris(workspace.ontology) == before


@pytest.mark.parametrize("second", ["obo", "snomed", "table"])
def test_merged_concepts_keep_their_iris(second, tmp_path):
    workspace, second = osk.Workspace.create(tmp_path / "w", ontology_of([], ["W:1"])), SOURCES[second]()
    first = workspace.ontology
    merged = osk.merge(first, second, osk.align(first, second))
    workspace.merge(second)
    assert workspace.history()["what"][0].startswith("Merged in")
    for ontology in (merged, workspace.ontology, osk.Workspace.open(workspace.path).ontology):
        assert iris(ontology).items() > iris(second).items()


def test_a_merge_changes_no_iri_of_the_first_ontology():
    first, second = ontology_of([], ["E:7"]), SOURCES["obo"]()
    assert iris(osk.merge(first, second, osk.align(first, second)))["E:7"] == OBO + "E_7"


@pytest.mark.parametrize("ending", [".obo", ".ttl", ".json"])
def test_relations_keep_their_iris(ending):
    ontology = read_bytes("efo.obo", EFO)
    back = read_bytes("back", write_bytes(read_bytes("back", write_bytes(ontology, ".owl")), ending))
    assert b"RO_0004026" in write_bytes(back, ".json")
    assert b"RO_0001025" in write_bytes(read_bytes("x.obo", b"[Term]\nid: A:1\nrelationship: located_in A:1\n"), ".ttl")


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize(
    ("source", "release"),
    [("obo", OBO + "efo.owl releases/7"), ("owl", OBO + "efo.owl releases/7"), ("fhir", "http://example.org/cs 1.0")],
)
def test_an_edited_ontology_has_its_own_version_and_names_its_release(source, release, ending, tmp_path):
    workspace = osk.Workspace.create(tmp_path / "w", SOURCES[source]())
    unedited, versions = write_bytes(workspace.ontology, ending), []
    assert read_bytes("back", unedited).source.identity.version == release.split()[1]
    for label in ("illness", "malady", "illness"):
        workspace.rename(workspace.ontology.ids[0].as_py(), label)
        written = write_bytes(workspace.ontology, ending)
        assert release.encode() in written and b'versionInfo "7"' not in written
        versions.append(read_bytes("back", written).source.identity.version)
    assert all("local-" in version for version in versions) and versions[0] != versions[1]
    while workspace.log.done:
        workspace.undo()
    assert write_bytes(workspace.ontology, ending) == unedited


@pytest.mark.parametrize("ending", ENDINGS)
def test_an_export_that_is_opened_again_still_names_its_release(ending, tmp_path):
    workspace = osk.Workspace.create(tmp_path / "w", SOURCES["obo"]())
    workspace.rename("HP:2", "podagra")
    reopened = read_bytes("back", write_bytes(workspace.ontology, ending))
    assert all(b"efo.owl releases/7" in write_bytes(reopened, other) for other in ENDINGS)


def test_obo_says_that_other_tools_lose_the_iris_of_published_codes(tmp_path):
    assert ("http://snomed.info/id/",) in [notice.places for notice in osk.write(snomed(), tmp_path / "a.obo")]
    assert osk.write(table(), tmp_path / "b.obo") == []


@pytest.mark.parametrize("model", [CodeSystem, OlderCodeSystem])
def test_an_edited_code_system_is_not_the_publishers(model, tmp_path):
    workspace = osk.Workspace.create(tmp_path / "w", SOURCES["fhir"]())
    workspace.rename("b", "podagra")
    system = model.model_validate_json(write_bytes(workspace.ontology, ".fhir.json"))
    assert (system.url, system.status, system.publisher, system.caseSensitive) == (SYSTEM["url"], "draft", None, False)
    assert system.extension[0].valueRelatedArtifact.type == "derived-from"


def expanded(value_set, system):
    """As a terminology server would that holds only this CodeSystem."""
    displays = {concept.code: concept.display for concept in system.concept}
    displays |= {inner.code: inner.display for concept in system.concept for inner in concept.concept or []}
    return sorted(
        (concept.code, displays[concept.code])
        for include in value_set.compose.include
        if include.system == system.url and include.version in (None, system.version)
        for concept in include.concept
    )


@pytest.mark.parametrize("is_edited", [False, True])
@pytest.mark.parametrize("source", SOURCES)
def test_a_value_set_expands_against_the_code_system(source, is_edited, tmp_path):
    workspace = osk.Workspace.create(tmp_path / "w", SOURCES[source]())
    if is_edited:
        workspace.add_concept(None, "ward gout", [workspace.ontology.ids[1].as_py()])
    ontology, listed = workspace.ontology, osk.code_list(workspace.model, "disease")
    system = CodeSystem.model_validate_json(write_bytes(ontology, ".fhir.json"))
    found = expanded(ValueSet.model_validate_json(value_set_bytes(ontology, listed)), system)
    assert found == sorted(zip(listed["id"], listed["label"], strict=True)) and len(found) == 2 + is_edited
    assert (system.url == "http://snomed.info/sct") == (source == "snomed")


def test_a_value_set_of_a_reopened_export_cites_its_version(tmp_path):
    workspace = osk.Workspace.create(tmp_path / "w", SOURCES["snomed"]())
    workspace.add_concept(None, "ward gout", [workspace.ontology.ids[1].as_py()])
    osk.write(workspace.ontology, path := tmp_path / "edited.fhir.json")
    reopened, system = osk.read(path), CodeSystem.model_validate_json(path.read_bytes())
    value_set = ValueSet.model_validate_json(value_set_bytes(reopened, osk.code_list(osk.build(reopened), "disease")))
    assert [part.version for part in value_set.compose.include] == [system.version]


@pytest.mark.parametrize("ending", [".csv", ".fhir.json"])
def test_a_format_without_iris_names_the_prefixes_that_it_loses(ending, tmp_path):
    (path := tmp_path / "ward.obo").write_text("idspace: W https://example.org/ward/\n\n[Term]\nid: W:1\nname: gout\n")
    assert ("W",) in [notice.places for notice in osk.write(osk.read(path), tmp_path / f"out{ending}")]


@pytest.mark.parametrize("ending", ENDINGS)
def test_an_empty_ontology_is_refused(ending, tmp_path):
    with pytest.raises(WriteError, match="no concepts"):
        osk.write(ontology_of([]), tmp_path / f"empty{ending}")
    assert list(tmp_path.iterdir()) == []


def test_reading_does_not_import_curies(tmp_path):
    osk.write(osk.read(SAMPLE), path := tmp_path / "a.obo")
    program = "import sys, ordersketch_core as osk; osk.read(sys.argv[1]); sys.exit('curies' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program, path]).returncode == 0
