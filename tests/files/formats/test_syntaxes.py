"""One ontology gives one result, in whichever syntax and order it is stated."""

import json
from itertools import combinations

import pytest
import rdflib

import ordersketch_core as osk
from ordersketch_core.base.errors import ReadError
from ordersketch_core.files.formats.obsolescence import OBSOLETE_CLASS
from ordersketch_core.files.reading import read_bytes
from ordersketch_core.files.writing import losses, write_bytes
from ordersketch_core.ontology.iris import OBO
from tests.files.formats.editing import edited, retired
from tests.files.formats.test_rdf_reader import EX, turtle
from tests.files.formats.test_rdf_writer import saved
from tests.support import assert_same, obo


def functional(axioms):
    declarations = "".join(f"Declaration(Class(:{name}))" for name in "abcd")
    return read_bytes("x.ofn", f"Prefix(:=<{EX}>) Ontology(<{EX}> {declarations} {axioms})".encode())


def disjoint_pairs(ontology):
    facts = ontology.by_id(ontology.facts("disjoint_from")).to_pylist()
    return {"".join(sorted(fact[end][-1] for end in ("concept", "value"))) for fact in facts}


CLASSES = "".join(f":{name} a owl:Class. " for name in "abcd")


def test_an_equivalence_means_the_same_backwards():
    forwards = turtle(CLASSES + ":c owl:equivalentClass [ owl:intersectionOf (:a :b) ] .")
    assert len(forwards.links) == 2
    assert_same(functional("EquivalentClasses(ObjectIntersectionOf(:a :b) :c)"), forwards)
    backwards = turtle(
        CLASSES + "_:x owl:intersectionOf (:a :b); owl:equivalentClass :c . [] a owl:Axiom; owl:annotatedSource _:x;"
        'owl:annotatedProperty owl:equivalentClass; owl:annotatedTarget :c; :by "me" .'
    )
    assert_same(backwards, forwards)
    assert list(saved(backwards, ".owl").objects(None, rdflib.OWL.annotatedSource)) == [rdflib.URIRef(EX + "c")]


def test_an_alt_id_is_no_concept_in_owl_either():
    in_owl = turtle(
        'obo:X_1 a owl:Class; rdfs:label "one"; oboInOwl:hasAlternativeId "X:9" .'
        "obo:X_9 a owl:Class; owl:deprecated true; obo:IAO_0100001 obo:X_1 ."
    )
    assert_same(in_owl, obo(**{"X:1": "name: one; alt_id: X:9"}))
    assert in_owl.notices == ()
    graph = saved(edited(in_owl, lambda concepts, *_: concepts[0].update(label="first")), ".ttl")
    assert len(list(graph.predicates(rdflib.URIRef(OBO + "X_9")))) == 3


def test_a_relation_has_its_obo_name_in_owl_too():
    in_owl = turtle(
        'obo:RO_0004026 a owl:ObjectProperty; rdfs:label "disease has location"; oboInOwl:shorthand "site" .'
        "obo:X_1 rdfs:subClassOf [ owl:onProperty obo:RO_0004026; owl:someValuesFrom obo:X_1 ] ."
    )
    assert in_owl.relations == obo(**{"X:1": "relationship: site X:1"}).relations == ["is_a", "site"]


def test_what_is_under_obsolete_class_is_retired_and_a_mere_label_is_named():
    in_owl = turtle(
        ':a a owl:Class; rdfs:label "Marsh fever"; rdfs:subClassOf oboInOwl:ObsoleteClass .'
        ':b a owl:Class; rdfs:label "OBSOLETE: Camp fever" .'
    )
    nodes = [{"id": EX + "a", "lbl": "Marsh fever"}, {"id": EX + "b", "lbl": "OBSOLETE: Camp fever"}]
    graph = {
        "nodes": [{**node, "type": "CLASS"} for node in nodes],
        "edges": [{"sub": EX + "a", "pred": "is_a", "obj": OBSOLETE_CLASS}],
    }
    in_obo = obo(**{EX + "a": "name: Marsh fever; is_obsolete: true", EX + "b": "name: OBSOLETE: Camp fever"})
    for ontology in (in_owl, read_bytes("x.json", json.dumps({"graphs": [graph]}).encode()), in_obo):
        assert_same(ontology, in_obo)
        assert [(notice.kind, notice.count, notice.places) for notice in ontology.notices] == [
            ("assumed", 1, (EX + "b",))
        ]
    revived = saved(edited(in_owl, lambda concepts, *_: concepts[1].update(retired=False)), ".ttl")
    assert rdflib.URIRef(OBSOLETE_CLASS) not in revived.objects()


@pytest.mark.parametrize("ending", [".obo", ".owl", ".json"])
def test_a_disjoint_set_keeps_every_pair(ending):
    ontology = functional('DisjointClasses(Annotation(rdfs:comment "why") :d :b :a :c)')
    assert_same(ontology, turtle(CLASSES + "[] a owl:AllDisjointClasses; owl:members (:a :c :d :b) ."))
    assert disjoint_pairs(read_bytes("back", write_bytes(ontology, ending))) == set(
        map("".join, combinations("abcd", 2))
    )


def test_a_retired_class_leaves_its_disjoint_set():
    graph = saved(retired(functional('DisjointClasses(Annotation(rdfs:comment "why") :a :b :c :d)'), EX + "b"), ".ttl")
    ((axiom, members),) = graph.subject_objects(rdflib.OWL.members)
    assert sorted(member[-1] for member in graph.items(members)) == ["a", "c", "d"]
    assert str(graph.value(axiom, rdflib.RDFS.comment)) == "why"


def test_a_real_file_keeps_its_disjoint_pairs(data):
    ontology = osk.read(data / "owl" / "d3o.owl")
    for ending in (".obo", ".owl"):
        assert len(read_bytes("back", write_bytes(ontology, ending)).facts("disjoint_from")) == 694


def test_a_relation_of_cardinality_zero_does_not_hold():
    assert obo(a='relationship: part_of b {cardinality="0"}', b="").relations == ["is_a"]


@pytest.mark.parametrize(
    "text",
    [
        f'<Ontology xmlns="{rdflib.OWL}" xml:base="http://["><Declaration><Class IRI="a"/></Declaration></Ontology>',
        f"Prefix(:=<{EX}>) Ontology(SubClassOf(:a ObjectMinCardinality(99999999999 :p :a)))",
        '{"graphs": [{"nodes": [{"id": "a", "lbl": "\\ud800"}]}]}',
    ],
)
def test_one_bad_value_gives_a_plain_message(text):
    with pytest.raises(ReadError, match=r"^x"):
        read_bytes("x", text.encode())


def test_unedited_rdf_keeps_its_bytes():
    ontology = turtle("# A comment\n" + CLASSES)
    assert write_bytes(ontology, ".ttl") == ontology.source.content()


def test_owl_axioms_in_an_obo_header_that_name_a_retired_term_are_reported():
    text = f"owl-axioms: Ontology(SubClassOf(<{OBO}X_1> <{OBO}X_2>))\n\n[Term]\nid: X:1\n\n[Term]\nid: X:3\n"
    ontology = read_bytes("x.obo", text.encode())
    assert [[loss.places for loss in losses(retired(ontology, id), ".obo")] for id in ("X:1", "X:3")] == [
        [("X:1",)],
        [],
    ]
