"""Logical definitions and disjointness, as each format reads and writes them."""

import io
from dataclasses import replace

import fastobo
import pytest
import rdflib
from hypothesis import given, strategies as st
from rdflib import OWL, URIRef

import ordersketch_core as osk
from ordersketch_core.base.strings import joined
from ordersketch_core.files.reading import read_bytes
from ordersketch_core.files.writing import losses, write_bytes
from ordersketch_core.ontology import logic
from ordersketch_core.ontology.assembly import assemble
from ordersketch_core.ontology.iris import OBO
from ordersketch_core.ontology.kinds import ALL_OF, ANY_OF, DISJOINT, LOGICAL, PARTLY_READ
from ordersketch_core.ontology.logic_columns import mentions, redirected_values
from ordersketch_core.ontology.source import Source
from tests.files.formats import json_support
from tests.files.formats.test_obo_reader import facts, obo, term
from tests.files.formats.test_rdf_reader import turtle
from tests.files.test_files import ENDINGS
from tests.support import assert_same

IN_OBO = """
[Term]
id: X:1
alt_id: X:11
union_of: X:3
union_of: X:2 ! lung
disjoint_from: X:2

[Term]
id: X:2
intersection_of: X:1
intersection_of: BFO:0000050 X:3 {minCardinality="2"}
intersection_of: RO:0001025 X:9
relationship: BFO:0000050 X:1 {all_only="true"}

[Term]
id: X:3
intersection_of: RO:0001025 X:2 {all_only="false", source="a"}
intersection_of: X:11

[Typedef]
id: RO:0001025
name: located in
"""
IN_TURTLE = """
obo:RO_0001025 rdfs:label "located in" .
obo:X_1 a owl:Class; oboInOwl:hasAlternativeId "X:11"; owl:disjointWith obo:X_2;
  owl:equivalentClass [ owl:unionOf (obo:X_3 obo:X_2) ] .
obo:X_2 a owl:Class; rdfs:subClassOf [ owl:onProperty obo:BFO_0000050; owl:allValuesFrom obo:X_1 ];
  owl:equivalentClass [ owl:intersectionOf (obo:X_1
    [ owl:onProperty obo:BFO_0000050; owl:minQualifiedCardinality 2; owl:onClass obo:X_3 ]
    [ owl:onProperty obo:RO_0001025; owl:someValuesFrom obo:X_9 ]) ] .
obo:X_3 a owl:Class; owl:intersectionOf ([ owl:onProperty obo:RO_0001025; owl:someValuesFrom obo:X_2 ] obo:X_11) .
"""
IN_FUNCTIONAL_SYNTAX = f"""Prefix(:=<{OBO}>) Prefix(in:=<http://www.geneontology.org/formats/oboInOwl#>) Ontology(
Declaration(Class(:X_1)) Declaration(Class(:X_2)) Declaration(Class(:X_3))
AnnotationAssertion(rdfs:label :RO_0001025 "located in") AnnotationAssertion(in:hasAlternativeId :X_1 "X:11")
DisjointClasses(:X_1 :X_2) EquivalentClasses(:X_1 ObjectUnionOf(:X_3 :X_2))
EquivalentClasses(:X_2
  ObjectIntersectionOf(:X_1 ObjectMinCardinality(2 :BFO_0000050 :X_3) ObjectSomeValuesFrom(:RO_0001025 :X_9)))
EquivalentClasses(Annotation(rdfs:comment "the expression comes first")
  ObjectIntersectionOf(ObjectSomeValuesFrom(:RO_0001025 :X_2) :X_11) :X_3))
"""


def definitions(ontology):
    return {(id, kind, value) for id, kind, value in facts(ontology) if kind.startswith(LOGICAL)}


def test_one_ontology_gives_the_same_facts_in_every_syntax():
    ontology = obo(IN_OBO)
    assert facts(ontology) == {
        ("X:1", "alias", "X:11"),
        ("X:1", ANY_OF, "is_a X:2\nis_a X:3"),
        ("X:1", DISJOINT, "X:2"),
        ("X:2", PARTLY_READ, "is_a X:1\nlocated_in X:9"),
        ("X:2", "relation:located_in", "X:9"),
        ("X:3", ALL_OF, "is_a X:1\nlocated_in X:2"),
        ("X:3", "relation:located_in", "X:2"),
    }
    assert_same(turtle(IN_TURTLE), ontology)
    assert_same(read_bytes("a.ofn", IN_FUNCTIONAL_SYNTAX.encode()), ontology)


def test_an_annotation_follows_an_equivalence_that_is_turned_round():
    graph = rdflib.Graph().parse(data=write_bytes(read_bytes("a.ofn", IN_FUNCTIONAL_SYNTAX.encode()), ".ttl"))
    axiom = graph.value(None, OWL.annotatedSource, URIRef(OBO + "X_3"))
    assert graph.value(axiom, OWL.annotatedTarget) == graph.value(URIRef(OBO + "X_3"), OWL.equivalentClass)


@pytest.mark.parametrize(
    "line",
    ["r A:3 {cardinality=0}", 'A:3 {gci_relation="r", gci_filler="A:4"}', "r A:3 A:4", "is_a A:3", r"a\ b A:3", ""],
)
def test_an_obo_line_that_is_no_plain_condition_never_leaves_a_whole_definition(line):
    assert definitions(term("intersection_of: A:2", f"intersection_of: {line}")) == {("A:1", PARTLY_READ, "is_a A:2")}
    assert not definitions(term("union_of: A:2", "union_of: A:5", f"union_of: {line}")) or line.startswith("a\\")


@pytest.mark.parametrize(
    ("expressions", "expected"),
    [
        ("[ owl:intersectionOf (:b :c) ], [ owl:intersectionOf (:d :c) ]", {(PARTLY_READ, "bcd")}),
        ("[ owl:intersectionOf (:b owl:Thing) ]", {(PARTLY_READ, "b")}),
        ('[ owl:intersectionOf (:b "c" :d) ]', {(PARTLY_READ, "b")}),
        ("[ owl:intersectionOf ([ owl:complementOf :b ] [ owl:unionOf (:c :d) ]) ]", set()),
        ("[ owl:unionOf (:b [ owl:onProperty :p; owl:someValuesFrom :c ]) ]", set()),
        ("[ owl:unionOf (:b :c) ], [ owl:unionOf (:d :e) ]", {(ANY_OF, "bc"), (ANY_OF, "de")}),
        ("[ owl:intersectionOf (:b :c) ], [ owl:unionOf (:d :e) ]", {(ALL_OF, "bc"), (ANY_OF, "de")}),
    ],
)
def test_owl_expressions(expressions, expected):
    found = definitions(turtle(f":a a owl:Class; owl:equivalentClass {expressions} ."))
    assert {(kind, "".join(id[-1] for id in logic.mentioned(kind, value))) for _, kind, value in found} == expected


def test_an_obo_graph_with_a_gap_in_a_definition():
    axiom = {"definedClassId": "a", "genusIds": ["b"], "restrictions": [None]}
    graph = {"nodes": [{"id": "a", "type": "CLASS"}], "logicalDefinitionAxioms": [axiom]}
    assert definitions(json_support.read({"graphs": [graph]})) == {("a", PARTLY_READ, "is_a b")}


@pytest.mark.parametrize("ending", [ending for ending in ENDINGS if ending != ".obo"])
def test_every_kind_reads_back(ending):
    ontology = replace(obo(IN_OBO), source=Source())
    assert_same(read_bytes("back", write_bytes(ontology, ending)), ontology)
    assert losses(ontology, ending) == []


def test_a_partly_read_definition_is_never_written_as_an_equivalence():
    ontology = turtle(IN_TURTLE + "obo:X_1 owl:equivalentClass [ owl:unionOf (obo:X_2 obo:X_9) ] .")
    written = obo(write_bytes(ontology, ".obo").decode())
    assert sorted(fact[:2] for fact in definitions(written)) == [("X:1", ANY_OF), ("X:3", ALL_OF)]
    assert "2 logical definitions" in losses(ontology, ".obo")[0]
    graph = rdflib.Graph().parse(data=write_bytes(replace(ontology, source=Source()), ".ttl"))
    assert set(graph.subjects(OWL.equivalentClass)) == {URIRef(OBO + "X_1"), URIRef(OBO + "X_3")}
    assert write_bytes(ontology, ".json").count(b"definedClassId") == 1


@pytest.mark.parametrize(
    ("name", "count"), [("obo/maxo-base.obo", 127), ("loops/fbcv.obo", 55), ("loops/rxno.obo", 51)]
)
def test_real_definitions_against_other_parsers(data, name, count, tmp_path):
    def in_fastobo(document):
        tags = ("intersection_of", "union_of", "disjoint_from")
        frames = [frame for frame in document if isinstance(frame, fastobo.term.TermFrame)]
        return {(str(frame.id), it.raw_tag(), str(it.term)) for frame in frames for it in frame if it.raw_tag() in tags}

    ontology = replace(osk.read(data / name), source=Source())
    tags = {ALL_OF: "intersection_of", ANY_OF: "union_of", DISJOINT: "disjoint_from"}
    ours = {
        (id, tags[kind], it)
        for id, kind, value in facts(ontology)
        if kind in tags
        for it in logic.mentioned(kind, value)
    }
    assert len(ontology.facts(ALL_OF, retired=True)) == count
    assert ours == in_fastobo(fastobo.load(str(data / name)))
    assert all(value == logic.spelled(logic.conditions(value)) for *_, value in definitions(ontology))
    assert ours == in_fastobo(fastobo.load(io.BytesIO(write_bytes(ontology, ".obo"))))
    for ending in (".json", ".owl"):
        assert_same(read_bytes("back", content := write_bytes(ontology, ending)), ontology)
    graph = rdflib.Graph().parse(data=content, format="xml")
    members = [list(graph.items(head)) for head in graph.objects(None, OWL.intersectionOf)]
    assert sum(map(len, members)) == sum(tag == "intersection_of" for _, tag, _ in ours)


@given(st.lists(st.lists(st.tuples(st.sampled_from(["is_a", "r"]), st.text("aZé😀\uffff ", min_size=1)), min_size=1)))
def test_columns_agree_with_single_facts(given_conditions):
    rows = [(ALL_OF, logic.spelled(conditions)) for conditions in given_conditions] + [(DISJOINT, "a"), ("xref", "b")]
    ids = [str(number) for number in range(len(rows))]
    kinds, values = zip(*rows, strict=True)
    table = assemble({"id": ids}, None, {"concept": ids, "kind": kinds, "value": values}).fact_table
    named = [id for row in rows for id in logic.mentioned(*row)]
    assert mentions(table)[1].to_pylist() == named
    expected = [logic.redirected(*row, {id: id + "b" for id in named}) for row in rows]
    assert redirected_values(table, lambda ids: joined(ids, "b")).to_pylist() == expected
