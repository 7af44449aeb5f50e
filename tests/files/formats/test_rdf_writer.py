"""Writing OWL and SKOS, afresh and as a patch of the source. rdflib and pronto are the oracles."""

import io
import random

import pronto
import pytest
import rdflib
from hypothesis import given, settings, strategies as st
from rdflib import OWL, RDFS, SKOS, Literal, URIRef
from rdflib.compare import isomorphic

import ordersketch_core as osk
from ordersketch_core.base.errors import WriteError
from ordersketch_core.files.reading import read_bytes
from ordersketch_core.files.writing import losses, write_bytes
from ordersketch_core.ontology.assembly import Records
from tests.files.formats.editing import edited
from tests.files.formats.test_rdf_reader import EX, HEAD, turtle
from tests.support import HOSTILE_LABEL, assert_same, ontology_of

ENDINGS = [".owl", ".ttl", ".skos", ".rdf"]
KINDS = [
    *(f"synonym:{scope}" for scope in ("exact", "related", "broad", "narrow")),
    *(
        "alias",
        "xref",
        "equivalent_to",
        "disjoint_from",
        "replaced_by",
        "annotation:consider",
        "annotation:Größe (cm) 5%",
    ),
    *("relation:part_of", "relation:related", "relation:may treat/prevent"),
]


def opened(content, ending):
    return rdflib.Graph().parse(data=content, format="xml" if ending in (".owl", ".rdf") else "turtle")


def saved(ontology, ending):
    content = write_bytes(ontology, ending)
    assert_same(ontology, read_bytes("saved", content, **ontology.source.options))
    return opened(content, ending)


def awkward():
    records = Records()
    ids = ["HP:1", "0042", "a b/é#%", "http://x.org/a#b", "http://purl.obolibrary.org/obo/HP_1", "<&>", "_:b"]
    labels = [HOSTILE_LABEL, ' "q" \\n \\u0001 ', "a\r\nb\tc .\n", "😀 ]]> &amp;", "", " ", '"']
    for id, label in zip(ids, labels, strict=True):
        records.concept(id, label, label, retired=id == "<&>")
        records.link(id, "undefined")
        records.link("HP:1", id)
    for kind in KINDS:
        for value in ("0042", "no such <id>", "http://purl.obolibrary.org/obo/HP_2"):
            records.fact("HP:1", kind, value)
        records.fact("undefined", kind, "HP:1")
    return records.assemble()


@pytest.mark.parametrize("ending", ENDINGS)
def test_every_kind_of_content_reads_back(ending):
    graph = saved(awkward(), ending)
    assert losses(awkward(), ending) == []
    assert Literal(HOSTILE_LABEL) in graph.objects(None, SKOS.prefLabel if ending == ".skos" else RDFS.label)
    assert Literal("a\r\nb\tc .\n") in graph.objects()


@settings(max_examples=25)
@given(st.lists(st.text(min_size=1), min_size=1, max_size=4, unique=True), st.sampled_from(ENDINGS))
def test_any_text_reads_back_or_is_named_as_a_loss(words, ending):
    ontology = ontology_of([], words)
    back = read_bytes("saved", write_bytes(ontology, ending))
    assert back.ids == ontology.ids
    assert (back.labels == ontology.labels) == (not losses(ontology, ending))


def test_pronto_finds_the_same_terms_links_and_relations():
    records = Records()
    records.concept("X:1", "heart", "A pump.")
    records.concept("X:2", "organ")
    records.concept("X:3", "body")
    records.link("X:1", "X:2")
    records.fact("X:1", "synonym:exact", "cor")
    records.fact("X:1", "relation:part_of", "X:3")
    theirs = pronto.Ontology(io.BytesIO(write_bytes(records.assemble(), ".owl")), encoding="utf-8")
    heart = theirs["X:1"]
    assert (heart.name, heart.definition, [s.description for s in heart.synonyms]) == (
        "heart",
        "A pump.",
        ["cor"],
    )
    assert set(heart.superclasses(with_self=False).to_set().ids) == {"X:2"}
    assert [set(targets.ids) for targets in heart.relationships.values()] == [{"X:3"}]


@pytest.mark.parametrize(("name", "ending"), [("owl/symp.owl", ".ttl"), ("skos/UAT.rdf", ".rdf")])
def test_an_unedited_source_keeps_its_triples(data, name, ending):
    def named(graph):
        return {triple for triple in graph if not any(isinstance(term, rdflib.BNode) for term in triple)}

    before, after = opened((data / name).read_bytes(), ".rdf"), saved(osk.read(data / name), ending)
    assert len(after) == len(before)
    assert named(after) == named(before)


DEFINED = """
:a a owl:Class; rdfs:label "A"@en, "Ah"@fr; :note "kept"; rdfs:subClassOf :top;
   owl:equivalentClass [ owl:intersectionOf (:b :c [ owl:onProperty :p; owl:allValuesFrom :b ]) ] .
:b a owl:Class. :c a owl:Class. :top a owl:Class.
[] a owl:Axiom; owl:annotatedSource :a; owl:annotatedProperty rdfs:subClassOf; owl:annotatedTarget :top; :by "x".
[] a owl:Axiom; owl:annotatedSource :a; owl:annotatedProperty :note; owl:annotatedTarget "kept"; :by "y".
"""


@pytest.mark.parametrize("ending", [".owl", ".ttl"])
def test_only_edited_triples_change(ending):
    def change(concepts, links, facts):
        concepts[0]["label"] = "New"
        links[:] = [link for link in links if link["parent"] == EX + "c"]

    expected = """
    :a a owl:Class; rdfs:label "New"@en, "Ah"@fr; :note "kept";
       rdfs:subClassOf :c, [ owl:onProperty :p; owl:allValuesFrom :b ] .
    :b a owl:Class. :c a owl:Class. :top a owl:Class.
    [] a owl:Axiom; owl:annotatedSource :a; owl:annotatedProperty :note; owl:annotatedTarget "kept"; :by "y".
    """
    assert isomorphic(saved(edited(turtle(DEFINED), change), ending), opened(HEAD + expected, ".ttl"))


def test_a_link_goes_in_both_directions_and_other_languages_stay():
    def change(concepts, links, facts):
        links.clear()
        concepts[0]["definition"] = ""

    source = turtle(':a a skos:Concept; skos:broader :b; skos:definition "d"@en, "déf"@fr. :b skos:narrower :a.')
    graph = saved(edited(source, change), ".ttl")
    assert {SKOS.broader, SKOS.narrower}.isdisjoint(graph.predicates())
    assert (URIRef(EX + "a"), SKOS.definition, Literal("déf", "fr")) in graph


def test_a_property_that_xml_cannot_name_is_refused():
    with pytest.raises(WriteError, match="Save as"):
        write_bytes(turtle(f':a a owl:Class; <{EX}1> "x" .'), ".owl")


def test_the_other_vocabulary_is_written_afresh_and_says_so():
    source = turtle(DEFINED)
    assert OWL.Axiom not in saved(source, ".skos").objects()
    assert "axioms are left out" in losses(source, ".skos")[0]
    assert "line 2" in losses(turtle(":a no:such :b .\n:c a owl:Class ."), ".ttl")[0]


@pytest.mark.parametrize(
    "name", ["owl/symp-edit.owl", "owl/d3o.owl", "owl/ocimido.owl", "skos/UAT.rdf", "matching/human.owl"]
)
def test_random_edits_of_real_files_read_back(data, name):
    chance = random.Random(name)

    def change(concepts, links, facts):
        for rows in (concepts, links, facts):
            rows[:] = [row for row in rows if chance.random() > 0.05]
        for field, value in [("label", "New"), ("definition", ""), ("definition", "New"), ("retired", True)]:
            for concept in chance.sample(concepts, 30):
                concept[field] = value
        concepts.append({**concepts[0], "id": "new one"})
        for kind in KINDS:
            first, second = (concept["id"] for concept in chance.sample(concepts, 2))
            links.append({"child": first, "parent": second, "origin": ""})
            facts.append({"concept": first, "kind": kind, "value": second, "origin": ""})

    ontology = edited(osk.read(data / name), change)
    assert_same(ontology, read_bytes("saved", write_bytes(ontology, ".rdf")))
