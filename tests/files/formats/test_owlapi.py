"""Protégé's parser finds in each export the axioms that it found before, but for the edits."""

import re
import shutil

import pytest

import ordersketch_core as osk
from ordersketch_core.files.reading import read_bytes
from tests.files.formats.test_obo_reader import in_pronto
from tests.support import assert_same

NAMES = """label,parents,Seen by
Heart disease,,Dr A
Heart failure,Heart disease,
Cardiac failure,Heart disease,
Acute failure,Cardiac failure,
Dropsy,Heart disease,
"""
IN_OBO = """format-version: 1.4
data-version: releases/1
ontology: x

[Term]
id: X:1
name: Heart disease

[Term]
id: X:2
name: Heart failure
is_a: X:1 {source="a"}
relationship: site X:6

[Term]
id: X:3
name: Cardiac failure
is_a: X:1

[Term]
id: X:4
name: Acute failure
comment: stays
is_a: X:3

[Term]
id: X:5
name: Dropsy
is_a: X:1

[Term]
id: X:6
name: Heart
disjoint_from: X:1

[Typedef]
id: site
xref: RO:0004026
"""
WARD = b"id,label,parents\nw 1,Heart disease,\nw 2,Ward carditis,w 1\n"
ENDINGS = [".obo", ".owl", ".ttl"]
SOURCES = {"names.csv": NAMES, "x.obo": IN_OBO, "x.owl": IN_OBO}


def curate(workspace):
    id = workspace.ontology.concepts.set_index("label")["id"]
    workspace.rename(id["Acute failure"], "Acute heart failure")
    workspace.add_concept(None, "Chronic failure", [id["Heart failure"]])
    workspace.merge_concepts(id["Heart failure"], id["Cardiac failure"])
    workspace.retire(id["Dropsy"])
    ward = read_bytes("ward.csv", WARD)
    return osk.merge(workspace.ontology, ward, osk.align(workspace.ontology, ward))


@pytest.fixture(scope="module")
def exports(owlapi, tmp_path_factory):
    """For each source and ending, what OWLAPI finds before the edits and after. One run of Java loads them all."""
    folder, paths = tmp_path_factory.mktemp("owlapi"), {}
    for name, text in SOURCES.items():
        source = read_bytes(name, text.encode())
        if name.endswith(".owl"):
            osk.write(source, folder / name)
            source = osk.read(folder / name)
        workspace = osk.Workspace.create(folder / f"{name}.ordersketch", source)
        for when, ontology in [("before", workspace.ontology), ("after", curate(workspace))]:
            for ending in ENDINGS:
                paths[name, ending, when] = path = folder / f"{name}-{when}{ending}"
                osk.write(ontology, path)
                assert_same(osk.read(path), ontology)
            assert {term.name for term in in_pronto(paths[name, ".obo", when]).terms()} == set(
                ontology.labels.to_pylist()
            )
    return dict(zip(paths, owlapi(*paths.values()), strict=True))


def labels(axioms):
    return dict(re.findall(r'AnnotationAssertion\(rdfs:label (<[^>]*>) "([^"]*)"', "\n".join(axioms)))


def logical(axioms):
    return {axiom for axiom in axioms if not axiom.startswith(("Annotation", "Declaration", "Version"))}


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("source", SOURCES)
def test_the_axioms_differ_by_the_edits_alone(exports, source, ending):
    before, after = exports[source, ending, "before"], exports[source, ending, "after"]
    names = labels(after) | labels(before)

    def worded(axioms):
        return {re.sub("<[^>]*>", lambda iri: f"[{names.get(iri[0], iri[0])}]", axiom) for axiom in axioms}

    assert worded(logical(before - after)) == {
        "SubClassOf([Acute failure] [Cardiac failure])",
        "SubClassOf([Cardiac failure] [Heart disease])",
        "SubClassOf([Dropsy] [Heart disease])",
    }
    assert worded(logical(after - before)) == {
        "SubClassOf([Acute failure] [Heart failure])",
        "SubClassOf([Chronic failure] [Heart failure])",
        "SubClassOf([Ward carditis] [Heart disease])",
    }
    assert {axiom for axiom in worded(before - after) if axiom.startswith(("AnnotationAssertion", "Declaration"))} == {
        'AnnotationAssertion(rdfs:label [Acute failure] "Acute failure"^^xsd:string)'
    }
    assert "Acute heart failure" in labels(after).values()
    retired = re.findall(r"owl:deprecated \[([^]]*)\]", "\n".join(worded(after)))
    assert set(retired) & set(names.values()) == {"Cardiac failure", "Dropsy"}  # an alt_id is a nameless one
    (version,) = (line for line in after if line.startswith("Version"))
    assert "local-" in version and any(
        line.startswith("Annotation(<http://purl.org/dc/terms/source>") for line in after
    )


def test_obo_and_owl_give_concepts_and_relations_the_same_iris(exports):
    as_obo, as_owl = (logical(exports["x.obo", ending, "after"]) for ending in (".obo", ".owl"))
    assert len(as_obo) == len(as_owl)
    assert (
        {axiom for axiom in as_owl if "RO_0004026" in axiom}
        == {axiom for axiom in as_obo if "RO_0004026" in axiom}
        != set()
    )


def test_real_files_keep_their_axioms(owlapi, data, tmp_path):
    """d3o is OWL/XML with sets of disjoint classes, and rxno is OBO with logical definitions."""
    cases = [("owl/d3o.owl", ".owx", ".owl"), ("loops/rxno.obo", ".obo", ".obo")]
    paths, renamed = [], []
    for name, syntax, ending in cases:
        workspace = osk.Workspace.create(tmp_path / f"w{ending}", data / name)
        workspace.rename(id := workspace.ontology.links["child"].min(), "Renamed")
        osk.write(workspace.ontology, tmp_path / f"after{ending}")
        paths += [shutil.copy(data / name, tmp_path / f"before{syntax}"), tmp_path / f"after{ending}"]
        renamed.append(re.split("[/:]", id)[-1])
    found = owlapi(*paths)
    for before, after, id in zip(found[::2], found[1::2], renamed, strict=True):
        assert logical(before) == logical(after) != set()
        assert all(id in axiom for axiom in before ^ after if axiom.startswith("AnnotationAssertion"))
