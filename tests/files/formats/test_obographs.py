import io
import json

import fastobo
import pytest
from hypothesis import given, settings, strategies as st

import ordersketch_core as osk
from ordersketch_core.base.errors import LimitError, ReadError
from ordersketch_core.files.writing import losses, write_bytes
from ordersketch_core.ontology.iris import OBO
from tests.files.formats.json_support import (
    json_values,
    links_of,
    mutations,
    read,
    reads_or_refuses,
    rich_ontologies,
    rich_ontology,
)
from tests.support import SAMPLE, assert_same, ontology_of

OWL = "http://www.w3.org/2002/07/owl#"
X = OBO + "X_"


def node(name, type="CLASS", **meta):
    return {"id": X + name, "lbl": f"é {name}", "type": type, "meta": meta}


def edge(sub, obj, pred="is_a", key="sub"):
    return {key: X + sub, "pred": pred, "obj": X + obj}


FIRST = {
    "meta": {"basicPropertyValues": [{"pred": OWL + "imports", "val": "http://127.0.0.1:9/other"}]},
    "nodes": [
        node("a", synonyms=[{"pred": "hasExactSynonym", "val": "A"}, {"val": "ay"}], xrefs=[{"val": "Y:1"}]),
        node("b", deprecated=False, definition={"val": "Bee."}),
        node("old", deprecated=True, basicPropertyValues=[{"pred": OBO + "IAO_0100001", "val": X + "a"}]),
        node("1234", "PROPERTY"),
        node("someone", "INDIVIDUAL"),
        {"id": OWL + "Thing", "type": "CLASS"},
        {"id": X + "mentioned"},
    ],
    "edges": [
        edge("a", "b"),
        edge("someone", "b"),
        edge("a", "c", OBO + "BFO_0000050"),
        {"sub": X + "b", "pred": "is_a", "obj": OWL + "Thing"},
    ],
}
SECOND = {
    "nodes": [node("c"), {"id": X + "untyped"}],
    "edges": [edge("c", "unknown", key="subj"), edge("untyped", "c")],
    "logicalDefinitionAxioms": [
        {
            "definedClassId": X + "c",
            "genusIds": [X + "b"],
            "restrictions": [{"propertyId": X + "1234", "fillerId": X + "a"}],
        }
    ],
    "equivalentNodesSets": [{"nodeIds": [X + "elsewhere", X + "b"]}],
}
DOCUMENT = {"graphs": [FIRST, SECOND]}
TEXT = json.dumps(DOCUMENT, indent=1, ensure_ascii=False)


@pytest.mark.parametrize(("name", "counts"), [("symp", (895, 898)), ("DO_cancer_slim", (729, 657))])
def test_real_files_equal_their_obo_twins(data, name, counts):
    ontology = osk.read(data / "obographs" / f"{name}.json")
    assert (len(ontology), len(ontology.links)) == counts
    assert_same(ontology, osk.read(data / "obo" / f"{name}.obo"))
    assert "comments" in losses(ontology, ".json")[0]


def test_links_are_is_a_between_classes_and_genera_in_all_graphs():
    ontology = read(DOCUMENT)
    assert links_of(ontology) == {("X:a", "X:b"), ("X:c", "X:b"), ("X:c", "X:unknown"), ("X:untyped", "X:c")}
    assert set(ontology.concepts["id"]) == {"X:a", "X:b", "X:c", "X:unknown", "X:untyped"}
    assert ontology.concept("X:unknown").placeholder
    assert "1 import listed, not fetched" in ontology.notices[0]


def test_facts():
    ontology = read(DOCUMENT)
    assert ontology.concept("X:a").facts == {
        "synonym:exact": ["A"],
        "synonym:related": ["ay"],
        "xref": ["Y:1"],
        "relation:part_of": ["X:c"],
    }
    assert ontology.concept("X:b").facts == {"equivalent_to": ["X:elsewhere"]}
    assert ontology.concept("X:c").facts == {"relation:é_1234": ["X:a"], "logic:all_of": ["is_a X:b\né_1234 X:a"]}
    assert ontology.retired[["id", "replaced_by"]].values.tolist() == [["X:old", "X:a"]]


def test_a_merged_id_is_an_alias_and_no_concept():
    alias = {"pred": "http://www.geneontology.org/formats/oboInOwl#hasAlternativeId", "val": "X:b"}
    nodes = [
        node("a", basicPropertyValues=[alias]),
        {"id": X + "b", "type": "CLASS", "meta": {"deprecated": True}},
    ]
    assert read({"graphs": [{"nodes": nodes}]}).concept("X:b").id == "X:a"


def test_missing_keys_cost_one_entry():
    ontology = read({"graphs": [{"nodes": [node("a"), {"lbl": "b"}], "edges": [{"sub": X + "a"}]}]})
    assert len(ontology) == 1
    assert [notice.split(": ")[1] for notice in ontology.notices] == ["node 2.", "edge 1."]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_encodings_read_the_same(encoding):
    assert_same(read(TEXT.replace("\n", "\r\n").encode(encoding)), read(DOCUMENT))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"name": "package"}', "neither OBO Graphs"),
        (b'[{"id": 1}]', "neither OBO Graphs"),
        (b'{"graphs": [{}]}', "no classes"),
        (
            b'{"graphs": [{"nodes": [{"id": 1}]}]}',
            r"at graphs\[\].nodes\[\].id: text is needed here, not a number",
        ),
        (b'{"graphs": [\n{,}]}', "line 2, column 2: this is not valid JSON"),
        (b'{"graphs": []}\n{"graphs": []}', "line 2"),
    ],
)
def test_bad_files_name_the_cause(content, message):
    with pytest.raises(ReadError, match=f"^sample.txt.*{message}"):
        read(content)


def test_a_cut_file_is_an_error():
    for end in range(5, len(TEXT), 41):
        with pytest.raises(ReadError, match=r"line \d+.*cut short"):
            read(TEXT[:end].encode())


def test_deep_nesting_is_refused_but_brackets_in_text_are_not():
    with pytest.raises(LimitError, match="nesting"):
        read(b'{"a": "\\\\", "graphs":' + b"[" * 1_000_000)
    assert len(read({"graphs": [{"nodes": [{"id": '"' + "[" * 999}]}]})) == 1


@settings(max_examples=200)
@given(mutations(DOCUMENT) | json_values | st.binary().map(b'{"graphs":'.__add__))
def test_anything_is_read_or_refused(document):
    reads_or_refuses(document)


@given(rich_ontologies() | st.builds(rich_ontology))
def test_what_is_written_reads_back(ontology):
    assert losses(ontology, ".json") == []
    assert_same(read(write_bytes(ontology, ".json")), ontology)


@pytest.mark.parametrize("make", [rich_ontology, lambda: osk.read(SAMPLE)])
def test_fastobo_opens_what_is_written(make):
    ontology = make()
    document = fastobo.load_graph(io.BytesIO(write_bytes(ontology, ".json")))
    terms = [frame for frame in document if isinstance(frame, fastobo.term.TermFrame)]
    assert len(terms) == len(ontology.ids)
    assert sum(clause.raw_tag() == "is_a" for term in terms for clause in term) == len(ontology.link_table)


def test_owl_thing_is_named_as_a_loss():
    assert "owl:Thing" in losses(ontology_of([("a", "owl:Thing")]), ".json")[0]


def test_a_relation_takes_its_obo_shorthand():
    shorthand = {"pred": "http://www.geneontology.org/formats/oboInOwl#shorthand", "val": "near"}
    nodes = [node("a", " Class "), node("1234", "PROPERTY", basicPropertyValues=[shorthand])]
    ontology = read({"graphs": [{"nodes": nodes, "edges": [edge("a", "a", X + "1234")]}]})
    assert ontology.relations == ["is_a", "near"]
