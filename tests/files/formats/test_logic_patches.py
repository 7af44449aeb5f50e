"""Edits to logical definitions, and retirements, as patches of OBO and OWL files."""

import io
import random
import re
from collections import Counter

import fastobo
import pytest
from hypothesis import given, strategies as st
from rdflib import URIRef
from rdflib.compare import isomorphic

import ordersketch_core as osk
from ordersketch_core.files.reading import read_bytes
from ordersketch_core.files.writing import losses, write_bytes
from ordersketch_core.ontology import logic
from ordersketch_core.ontology.iris import OURS, to_iris
from ordersketch_core.ontology.kinds import ALL_OF, DISJOINT, LOGICAL, PARTLY_READ
from tests.files.formats.editing import edited, retired, with_concept, without_link
from tests.files.formats.test_obo_reader import facts, obo
from tests.files.formats.test_obo_writer import assert_reads_back
from tests.files.formats.test_rdf_reader import EX, HEAD, turtle
from tests.files.formats.test_rdf_writer import opened, saved
from tests.support import assert_same

LUNGS = """format-version: 1.4

[Term]
id: X:disease
name: disease

[Term]
id: X:lung
name: lung
disjoint_from: X:disease

[Term]
id: X:lungs
name: lungs
alt_id: X:pulmo
is_a: X:disease {gci_relation="site", gci_filler="X:ill"} ! disease
intersection_of: X:organ
intersection_of: site X:chest {cardinality="1"}

[Term]
id: X:ill
name: lung disease
intersection_of: X:disease ! disease
intersection_of: site X:lungs {source="a"} ! lungs

[Term]
id: X:both
is_a: X:disease
is_a: X:ill {gci_relation="site", gci_filler="X:lungs"} ! kept
intersection_of: X:disease
intersection_of: site X:chest
intersection_of: site X:pulmo {cardinality="2"}

[Term]
id: X:organ
union_of: X:chest
union_of: X:lung
union_of: X:lungs

[Term]
id: X:chest

[Typedef]
id: site
range: X:lungs ! lungs

[Instance]
id: mine
instance_of: X:lungs
"""
REDIRECTED = {
    'intersection_of: site X:lungs {source="a"} ! lungs': 'intersection_of: site X:lung {source="a"} ! lung',
    'gci_filler="X:lungs"': 'gci_filler="X:lung"',
    'X:pulmo {cardinality="2"}': 'X:lung {cardinality="2"} ! lung',
    "union_of: X:lungs\n": "",
    "range: X:lungs ! lungs": "range: X:lung ! lung",
    "instance_of: X:lungs": "instance_of: X:lung ! lung",
}
OWN_LINES = LUNGS[LUNGS.index("is_a: X:disease {") : LUNGS.index("\n[Term]\nid: X:ill")]
RETIRED = "is_obsolete: true\nreplaced_by: X:lung ! lung\n"


def after(text, changes):
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, new)
    return text


def as_obo(ontology):
    content = assert_reads_back(ontology)
    fastobo.load(io.BytesIO(content))
    return content.decode()


def redefined(ontology, id, old, new):
    """One concept names another in its links and facts, though none was retired."""

    def change(_, links, facts):
        for link in links:
            link["parent"] = new if (link["child"], link["parent"]) == (id, old) else link["parent"]
        for fact in facts:
            fact["value"] = logic.redirected(fact["kind"], fact["value"], {old: new} if fact["concept"] == id else {})

    return edited(ontology, change)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_obo_lines_name_the_replacement(newline):
    ontology = retired(obo(LUNGS.replace("\n", newline)), "X:lungs", "X:lung")
    assert as_obo(ontology) == after(LUNGS, {OWN_LINES: RETIRED, **REDIRECTED}).replace("\n", newline)
    assert losses(ontology, ".obo") == []


def test_obo_lines_move_in_a_merge():
    changes = {OWN_LINES: RETIRED, **REDIRECTED, "name: lung\n": f"name: lung\nalt_id: X:lungs\n{OWN_LINES}"}
    assert as_obo(retired(obo(LUNGS), "X:lungs", "X:lung", merge=True)) == after(LUNGS, changes)


def test_obo_lines_move_to_a_new_term_but_not_beside_a_definition():
    text = as_obo(retired(with_concept(obo(LUNGS), "X:new", "new"), "X:lungs", "X:new", merge=True))
    assert f"[Term]\nid: X:new\nname: new\nalt_id: X:lungs\n{OWN_LINES}" in text
    text = as_obo(retired(obo(LUNGS), "X:lungs", "X:ill", merge=True))
    assert ('cardinality="1"' in text, 'gci_filler="X:ill"' in text) == (False, True)


def test_obo_lines_that_stay_with_no_successor_are_named():
    ontology = retired(obo(LUNGS), "X:lungs")
    changes = {
        OWN_LINES: "is_obsolete: true\n",
        "intersection_of: X:disease ! disease": "is_a: X:disease ! disease",
        'intersection_of: site X:lungs {source="a"} ! lungs\n': "",
        "union_of: X:chest\nunion_of: X:lung\nunion_of: X:lungs\n": "",
    }
    assert as_obo(ontology) == after(LUNGS, changes)
    assert [loss.endswith("X:lungs.") for loss in losses(ontology, ".obo")] == [True]
    assert losses(retired(obo(LUNGS), "X:lung"), ".obo") == []


def test_an_obo_definition_without_its_genus_leaves_plain_lines():
    changes = {"is_a: X:disease\n": "", "intersection_of: X:disease\n": ""}
    changes |= {f"intersection_of: site {end}": f"relationship: site {end}" for end in ("X:chest\n", "X:pulmo")}
    assert as_obo(without_link(obo(LUNGS), "X:both", "X:disease")) == after(LUNGS, changes)


def test_a_changed_obo_definition_changes_one_line():
    changes = {"intersection_of: X:disease ! disease": "intersection_of: X:lung ! lung"}
    assert as_obo(redefined(obo(LUNGS), "X:ill", "X:disease", "X:lung")) == after(LUNGS, changes)


def test_a_partly_read_obo_definition_follows_a_successor_and_is_otherwise_lost():
    source = LUNGS.replace("id: X:chest\n", "id: X:chest\nis_obsolete: true\nreplaced_by: X:lung\n")
    changes = {"intersection_of: site X:chest\n": "intersection_of: site X:lung ! lung\n"}
    assert as_obo(redefined(obo(source), "X:both", "X:chest", "X:lung")) == after(source, changes)
    other = redefined(obo(LUNGS), "X:both", "X:chest", "X:lung")
    written = obo(write_bytes(other, ".obo").decode())
    assert facts(other) - facts(written) == {("X:both", PARTLY_READ, "is_a X:disease\nsite X:lung")}
    assert "X:both" in losses(other, ".obo")[0]


def restriction(filler, quantifier="someValuesFrom"):
    return f"[ a owl:Restriction; owl:onProperty :site; owl:{quantifier} {filler} ]"


def annotated(subject, property, target):
    axiom = f"[] a owl:Axiom; owl:annotatedSource {subject}; owl:annotatedProperty {property}"
    return f'{subject} {property} {target} . {axiom}; owl:annotatedTarget {target}; :by "x" .\n'


def own_axioms(name):
    definition = f"[ owl:intersectionOf (:organ {restriction(':chest', 'allValuesFrom')}) ]"
    return (
        annotated(name, "rdfs:subClassOf", "[ owl:complementOf :disease ]")
        + f"{name} owl:equivalentClass {definition} ."
    )


def axioms_naming(name, both):
    ill = f"[ owl:intersectionOf (:disease {restriction(name)}) ]"
    return f"""
    :disease a owl:Class. :lung a owl:Class. :lungs a owl:Class. :ill a owl:Class. :both a owl:Class.
    :organ a owl:Class. :chest a owl:Class. :site a owl:ObjectProperty; rdfs:range {name}. :mine a {name}.
    :chest rdfs:seeAlso :lungs .
    {annotated(":ill", "owl:equivalentClass", ill)} {annotated(":site", "rdfs:domain", name)}
    :both owl:equivalentClass [ owl:intersectionOf (:disease {restriction(name)}
       [ owl:onProperty :site; owl:qualifiedCardinality 2; owl:onClass {name} ]) ] .
    :organ owl:equivalentClass [ owl:unionOf (:chest {both}) ] .
    :chest rdfs:subClassOf {restriction(f"[ owl:unionOf (:organ {both}) ]", "allValuesFrom")} .
    [ owl:intersectionOf (:disease {restriction(name, "allValuesFrom")}) ] rdfs:subClassOf :ill .
    [] a owl:AllDisjointClasses; owl:members ({both} :disease :chest) .
    """


REPEATS = f"""[] a owl:AllDisjointClasses; owl:members (:lung :lungs) . :lung owl:disjointUnionOf (:lungs :chest) .
:ill rdfs:subClassOf {restriction(":lungs", "allValuesFrom")} ."""
ONLY_LUNG = f":ill rdfs:subClassOf {restriction(':lung', 'allValuesFrom')} ."
IN_OWL = axioms_naming(":lungs", ":lung :lungs") + own_axioms(":lungs") + REPEATS + ONLY_LUNG


def assert_saved_as(ontology, expected, ending=".ttl"):
    assert isomorphic(saved(ontology, ending), opened(HEAD + expected, ".ttl"))


@pytest.mark.parametrize("ending", [".owl", ".ttl"])
@pytest.mark.parametrize("merge", [False, True])
def test_owl_axioms_name_the_successor(merge, ending):
    ontology = retired(turtle(IN_OWL), EX + "lungs", EX + "lung", merge)
    expected = axioms_naming(":lung", ":lung") + ONLY_LUNG + ":lungs owl:deprecated true; obo:IAO_0100001 :lung ."
    if merge:
        expected += own_axioms(":lung") + f':lung oboInOwl:hasAlternativeId "{EX}lungs" .'
        expected += ':lungs rdfs:label "lungs" .'  # or it would be taken for a mere alt_id
    assert_saved_as(ontology, expected, ending)
    assert losses(ontology, ending) == []


def test_owl_axioms_that_stay_with_no_successor_are_named():
    ontology = retired(turtle(IN_OWL), EX + "lungs")
    assert not any(
        predicate.endswith("subClassOf") for predicate in saved(ontology, ".ttl").predicates(URIRef(EX + "lungs"))
    )
    assert [loss.endswith("lungs.") for loss in losses(ontology, ".ttl")] == [True]
    definition = f"[ owl:intersectionOf (:b {restriction(':c')} {restriction(':d', 'allValuesFrom')}) ]"
    source = turtle(
        annotated(":a", "owl:equivalentClass", definition) + ":a a owl:Class. :c a owl:Class. :d a owl:Class."
    )
    assert [len(losses(retired(source, EX + name), ".ttl")) for name in "acd"] == [0, 0, 1]


DECLARED = ":a a owl:Class. :b a owl:Class. :c a owl:Class. :d a owl:Class. :site a owl:ObjectProperty. "


def test_an_owl_definition_without_its_genus_leaves_each_superclass_once():
    plain = f"{DECLARED} :a rdfs:subClassOf {restriction(':c')} ."
    definition = f"[ owl:intersectionOf (:b :d {restriction(':c')}) ]"
    ontology = without_link(turtle(plain + annotated(":a", "owl:equivalentClass", definition)), EX + "a", EX + "b")
    assert_saved_as(ontology, plain + ":a rdfs:subClassOf :d .")


@pytest.mark.parametrize("plain", ["", ":a rdfs:subClassOf :b . "])
def test_a_changed_owl_definition_changes_one_member_and_keeps_its_annotation(plain):
    definition = f"[ owl:intersectionOf (:b {restriction(':c')}) ]"
    source = turtle(DECLARED + plain + annotated(":a", "owl:equivalentClass", definition))
    expected = annotated(":a", "owl:equivalentClass", "_:e") + f"_:e owl:intersectionOf (:d {restriction(':c')}) ."
    assert_saved_as(redefined(source, EX + "a", EX + "b", EX + "d"), DECLARED + plain.replace(":b", ":d") + expected)


@pytest.mark.parametrize(("source", "ending"), [(obo(LUNGS), ".obo"), (turtle(IN_OWL), ".ttl")])
@given(data=st.data())
def test_any_retirements_read_back(source, ending, data):
    ontology = with_concept(source, "X:new", "new")
    for _ in range(data.draw(st.integers(1, 4))):
        id, successor, *_ = data.draw(st.permutations(ontology.concepts["id"].tolist()))
        ontology = retired(ontology, id, *data.draw(st.sampled_from([(), (successor,), (successor, True)])))
    back = read_bytes("back", write_bytes(ontology, ending))
    if lost := facts(ontology) - facts(back):
        assert {kind for _, kind, _ in lost} == {PARTLY_READ}
        assert "cannot state in full" in losses(ontology, ending)[-1]
    else:
        assert_same(back, ontology)


def with_retirements(ontology, chance):
    """Retire concepts that axioms name. Returns the result, and the ids that have a successor."""
    named = Counter(
        it
        for id, kind, value in sorted(facts(ontology))
        if kind.startswith((LOGICAL, DISJOINT))
        for it in [id, *logic.mentioned(kind, value)]
    )
    live = ontology.concepts.query("not placeholder")["id"].tolist()
    ids = chance.sample([id for id in live if named[id]] + live[:12], 12)
    ids = list(dict.fromkeys(ids))
    successors = chance.sample(sorted(set(live) - set(ids)), len(ids))
    for number, (id, successor) in enumerate(zip(ids, successors, strict=True)):
        ontology = retired(ontology, id, successor if number % 3 else None, merge=number % 3 == 2)
    return ontology, [id for number, id in enumerate(ids) if number % 3], ids + successors


@pytest.mark.parametrize("name", ["obo/maxo-base.obo", "loops/fbcv.obo", "loops/rxno.obo"])
def test_retirements_in_real_obo_files(data, name):
    ontology, replaced, touched = with_retirements(osk.read(data / name), random.Random(name))
    assert len(ontology.facts(ALL_OF))
    text = as_obo(ontology)
    axioms = re.findall(r"(?m)^(?:is_a|relationship|\w+_of|disjoint_from|domain|range): ([^!\n]*)", text)
    assert {word for axiom in axioms for word in axiom.split()}.isdisjoint(replaced)
    for stanza in set((data / name).read_text("utf-8").split("\n\n")) - set(text.split("\n\n")):
        assert any(id in stanza for id in touched)


@pytest.mark.parametrize("name", ["owl/ocimido.owl", "owl/d3o.owl"])
def test_retirements_in_real_owl_files(data, name):
    ontology, replaced, _ = with_retirements(osk.read(data / name), random.Random(name))
    graph = saved(ontology, ".owl")
    for iri in to_iris(ontology.ids.take([ontology.row(id) for id in replaced]), OURS + "id:").to_pylist():
        assert not list(graph.predicates(None, URIRef(iri)))
