from random import Random
from statistics import fmean

import networkx as nx
import pytest
from hypothesis import given, strategies as st

from benchmarks.cuts import SAMPLINGS, as_graph, as_ontology, f1, plant
from benchmarks.synthetic import synthetic
from ordersketch_core.files.reading import read
from ordersketch_core.hierarchy.graph import Hierarchy
from ordersketch_core.ontology.assembly import assemble
from ordersketch_core.repair.cuts import suggest_cuts
from ordersketch_core.repair.loops import find_loops, loops_in
from tests.support import SAMPLE_WITH_LOOPS, graph_of, ontologies, ontology_of


def all_cuts(ontology):
    return [cut for loop in find_loops(ontology) for cut in loop.cuts]


def cut_links(ontology):
    return [(cut.child, cut.parent) for cut in all_cuts(ontology)]


def shuffled(ontology, seed):
    tables = [ontology.concepts, ontology.links]
    return assemble(*(dict(table.sample(frac=1, random_state=seed).items()) for table in tables))


def assert_enough_and_needed(ontology):
    graph, cuts = graph_of(ontology), cut_links(ontology)
    for cut in cuts:
        graph.remove_edge(*cut)  # raises if the link is unknown or is cut twice
    assert nx.is_directed_acyclic_graph(graph)
    assert all(nx.has_path(graph, parent, child) for child, parent in cuts)


def with_origins(*links):
    return assemble({"id": []}, dict(zip(["child", "parent", "origin"], zip(*links, strict=True), strict=True)))


@given(ontologies())
def test_loops_are_the_strong_components_worst_first(ontology):
    graph, loops = graph_of(ontology), find_loops(ontology)
    expected = [sorted(part) for part in nx.strongly_connected_components(graph) if graph.subgraph(part).edges]
    assert sorted(loop.concepts for loop in loops) == sorted(expected)
    affected = [len(nx.ancestors(graph, loop.concepts[0])) + 1 for loop in loops]
    assert [loop.affected for loop in loops] == affected == sorted(affected, reverse=True)


@given(ontologies(), st.integers(0, 99))
def test_cuts_end_every_loop_whatever_the_order_of_rows(ontology, seed):
    assert_enough_and_needed(ontology)
    assert all_cuts(shuffled(ontology, seed)) == all_cuts(ontology)


@pytest.mark.parametrize(("size", "links"), [(8, 50), (20, 45), (40, 70), (60, 1500), (300, 450), (300, 700)])
@pytest.mark.parametrize("seed", range(4))
def test_tangled_loops(size, links, seed):
    random = Random(seed)
    ontology = ontology_of([(f"c{random.randrange(size)}", f"c{random.randrange(size)}") for _ in range(links)])
    assert_enough_and_needed(ontology)
    assert all_cuts(shuffled(ontology, seed)) == all_cuts(ontology)


def test_loops_that_merge_in_a_hierarchy():
    graph = as_graph(synthetic(600, loops=0))
    ontology = as_ontology(graph, plant(graph, "descendant first", 0, 60))
    assert_enough_and_needed(ontology)
    assert all_cuts(shuffled(ontology, 0)) == all_cuts(ontology)


@pytest.mark.parametrize("sampling", SAMPLINGS)
def test_shape_alone_finds_planted_links_where_labels_mean_nothing(sampling):
    graph = as_graph(synthetic(3000, loops=0))
    assert fmean(f1(graph, plant(graph, sampling, seed)) for seed in range(3)) >= 0.93


def test_a_long_ring_needs_one_cut():
    assert len(cut_links(ontology_of([(f"c{n:04}", f"c{(n + 1) % 5000:04}") for n in range(5000)]))) == 1


def test_one_wrong_link_where_all_hypernyms_are_listed():
    links = [(f"c{lower}", f"c{upper}") for lower in range(60) for upper in range(lower)]
    assert cut_links(ontology_of([*links, ("c5", "c50")])) == [("c5", "c50")]


@pytest.mark.parametrize("ids", ["ab", "ba"])
def test_a_definition_tells_which_is_narrower(ids):
    concepts = {"id": [*ids], "label": ["Rash", "Acne"], "definition": ["", "A rash of the face."]}
    (cut,) = all_cuts(assemble(concepts, {"child": ["a", "b"], "parent": ["b", "a"]}))
    assert cut.child == ids[0]
    assert "“Acne” is itself defined in terms of “Rash”." in cut.reasons


def test_a_self_link_inside_a_loop_comes_first():
    links = [("a", "root"), ("b", "a"), ("a", "b"), ("b", "b")]
    assert cut_links(ontology_of(links)) == [("b", "b"), ("a", "b")]


def test_the_order_of_members_is_no_evidence():
    hierarchy = Hierarchy(ontology_of([("a", "b"), ("b", "c"), ("c", "a")]))
    (loop,) = loops_in(hierarchy)
    assert suggest_cuts(hierarchy, loop.rows[::-1]) == loop.cuts
    assert "close call" in loop.cuts[0].reasons[-1]


@pytest.mark.parametrize("ids", ["abc", "bca", "cab"])
@pytest.mark.parametrize(
    ("origins", "reason"),
    [
        (["edit 3", "", ""], "edit 3"),
        (["edit 12", "edit 9", ""], "edit 12"),
        (["edit 1", "MONDO", "MONDO"], "edit 1"),
        (["edit notes", "", ""], "merged ontology “edit notes”"),
    ],
)
def test_the_newest_link_is_blamed(ids, origins, reason):
    (cut,) = all_cuts(with_origins(*zip(ids, ids[1:] + ids[0], origins, strict=True)))
    assert cut.child == ids[0]
    assert reason in " ".join(cut.reasons)


def test_an_edit_outweighs_the_shape_of_the_hierarchy():
    links = [("a", "root", ""), ("a", "b", ""), ("b", "root", ""), ("a1", "a", ""), ("a2", "a", "")]
    assert cut_links(with_origins(*links, ("b", "a", ""))) == [("a", "b")]
    assert cut_links(with_origins(*links, ("b", "a", "edit 1"))) == [("b", "a")]


def test_another_relation_has_cuts_too():
    facts = {"concept": ["a", "b"], "kind": ["relation:part_of"] * 2, "value": ["b", "a"]}
    (loop,) = loops_in(Hierarchy(assemble({"id": ["a", "b"]}, None, facts), "part_of"))
    assert loop.suggested_cuts in ([("a", "b")], [("b", "a")])


def test_the_samples_mistakes_are_found_and_explained():
    cuts = {(cut.child[-3:], cut.parent[-3:]): cut.reasons for cut in all_cuts(read(SAMPLE_WITH_LOOPS))}
    assert cuts.keys() == {("065", "066"), ("088", "091"), ("117", "289"), ("077", "077")}
    assert "The name “Viral pneumonia” reads as a narrower form of “Pneumonia”." in cuts["065", "066"]
    assert cuts["077", "077"] == ["“Asthma” cannot be a kind of itself."]


def test_real_loops(data):
    assert_enough_and_needed(read(data / "loops" / "fbcv.obo"))


@pytest.mark.parametrize("sampling", SAMPLINGS)
@pytest.mark.parametrize(("name", "least"), [("symp", 0.95), ("DO_cancer_slim", 0.95), ("maxo-base", 0.93)])
def test_planted_links_are_found_in_ontologies_that_were_not_fitted(data, name, least, sampling):
    graph = as_graph(read(data / "obo" / f"{name}.obo"))
    assert fmean(f1(graph, plant(graph, sampling, seed)) for seed in range(3)) >= least
