"""Loops, hypernyms and chains, against NetworkX."""

from itertools import pairwise, product

import networkx as nx
import pytest
from hypothesis import given

import ordersketch_core as osk
from benchmarks.synthetic import synthetic
from ordersketch_core.base import limits
from ordersketch_core.base.errors import LimitError
from tests.support import graph_of, ontologies, ontology_of


def loops_of(graph):
    components = nx.strongly_connected_components(graph)
    return sorted(sorted(ids) for ids in components if len(ids) > 1 or graph.has_edge(min(ids), min(ids)))


def assert_matches_networkx(ontology, every=1):
    graph, model = graph_of(ontology), osk.build(ontology)
    assert sorted(loop.concepts for loop in osk.find_loops(ontology)) == loops_of(graph)
    for id in list(graph)[::every]:
        expected = nx.single_source_shortest_path_length(graph, id)
        assert model.is_a(id, list(expected)).all()
        del expected[id]
        found = model.hypernyms(id)
        assert dict(zip(found["id"], found["distance"], strict=True)) == expected
        assert found["distance"].is_monotonic_increasing


@given(ontologies())
def test_loops_and_hypernyms_of_random_graphs(ontology):
    assert_matches_networkx(ontology)


@given(ontologies(most=8))
def test_is_a_and_its_reason(ontology):
    graph, model = graph_of(ontology), osk.build(ontology)
    pairs = list(product(graph, graph))
    assert model.is_a(*zip(*pairs, strict=True)).tolist() == [nx.has_path(graph, *pair) for pair in pairs]
    for x, y in pairs[::5]:
        chain = model.chain(x, y)["id"].tolist()
        assert all(graph.has_edge(*link) for link in pairwise(chain))
        assert len(chain) == (nx.shortest_path_length(graph, x, y) + 1 if nx.has_path(graph, x, y) else 0)


@pytest.mark.large
def test_a_large_graph_takes_the_compiled_path_to_the_same_answers():
    assert_matches_networkx(synthetic(60_000, seed=5), every=400)


def test_a_loop_that_no_root_reaches():
    ontology = ontology_of([("a", "b"), ("b", "a"), ("c", "a"), ("leaf", "root")])
    assert_matches_networkx(ontology)
    assert osk.build(ontology).hypernyms("c")["in_loop"].tolist() == [True, True]
    assert len(osk.build(ontology).roots()) == 2


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.large
def test_a_chain_thousands_of_links_deep(closed):
    ids = [f"c{number}" for number in range(4000)]
    assert_matches_networkx(ontology_of(list(pairwise(ids + ids[:closed]))), every=1999)


def test_worst_loop_comes_first():
    ontology = ontology_of([("a", "a"), ("y", "z"), ("z", "y"), ("x", "y")])
    assert [(loop.concepts, loop.affected) for loop in osk.find_loops(ontology)] == [
        (["y", "z"], 3),
        (["a"], 1),
    ]


@pytest.mark.large
def test_upper_sets_past_the_limit_are_refused():
    ids = [f"c{number}" for number in range(100_000)]
    with pytest.raises(LimitError, match=f"upper sets.*{limits.UPPER_SET_ENTRIES:,}"):
        osk.build(ontology_of(list(pairwise(ids))))


@pytest.mark.parametrize(("name", "count"), [("fbcv", 75), ("rxno", 1)])
def test_real_loops(data, name, count):
    ontology = osk.read(data / "loops" / f"{name}.obo")
    assert len(osk.find_loops(ontology)) == count
    assert_matches_networkx(ontology, every=3)


def test_hpo(hpo_path):
    assert_matches_networkx(osk.read(hpo_path), every=40)
