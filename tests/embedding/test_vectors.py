"""Sketches and order codes, against their definitions."""

from itertools import pairwise, product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, strategies as st

import ordersketch_core as osk
from benchmarks.synthetic import synthetic
from ordersketch_core.embedding import order_codes
from ordersketch_core.embedding.sketch import corrected_ratios
from ordersketch_core.ontology.assembly import assemble
from tests.support import graph_of, ontologies, ontology_of

WORD = 2**64


def split_mix(value):
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9 % WORD
    value = (value ^ value >> 27) * 0x94D049BB133111EB % WORD
    return value ^ value >> 31


def hash_of(id, seed):
    """The hash as docs/embeddings.md defines it, in plain integers: the same in any process."""
    state = 0xCBF29CE484222325
    for byte in id.encode():
        state = (state ^ byte) * 0x100000001B3 % WORD
    return split_mix((split_mix(state) + split_mix((seed + 0x9E3779B97F4A7C15) % WORD)) % WORD)


def upper_set(graph, ids):
    """Each loop stands as its smallest id."""
    above = set(ids).union(*(nx.descendants(graph, id) for id in ids))
    return {min(ids) for ids in nx.strongly_connected_components(graph.subgraph(above))}


def equation_1(graph, ids, dim, seed):
    vector = [0] * dim
    for id in upper_set(graph, ids):
        vector[(hash_of(id, seed) >> 32) * dim >> 32] += 1 if hash_of(id, seed) & 1 else -1
    return vector


@given(ontologies(), st.integers(1, 20), st.integers(-2, 5))
def test_vectors_follow_equation_1(ontology, dim, seed):
    graph = graph_of(ontology)
    assert osk.build(ontology, dim, seed).vectors(graph).tolist() == [
        equation_1(graph, [id], dim, seed) for id in graph
    ]


@given(ontologies(), st.data())
def test_a_terms_vector_is_that_of_the_union_of_its_senses(ontology, data):
    graph = graph_of(ontology)
    senses = data.draw(st.sets(st.sampled_from(sorted(graph)), min_size=1))
    labels = ["Cold" if id in senses else id for id in graph]
    model = osk.build(assemble({"id": list(graph), "label": labels}, dict(ontology.links)), dim=7)
    assert model.term_vectors(["cold"]).tolist() == [equation_1(graph, senses, 7, 0)]


@given(ontologies())
def test_order_codes_are_the_or_of_hashed_bits(ontology):
    graph = graph_of(ontology)
    for id, code in zip(graph, osk.build(ontology, order_bits=192).order_codes(graph), strict=True):
        expected = 0
        for above in upper_set(graph, [id]):
            state = hash_of(above, 0)
            for _ in range(10):
                state = (state * 6364136223846793005 + 1442695040888963407) % WORD
                expected |= 1 << ((state >> 32) * 192 >> 32)
        assert int.from_bytes(code.astype("<u8").tobytes(), "little") == expected


@given(ontologies(loops=False), st.data())
def test_an_edit_moves_only_the_vectors_beneath_it(ontology, data):
    graph = graph_of(ontology)
    child = data.draw(st.sampled_from(sorted(graph)))
    before, after = osk.build(ontology), osk.build(ontology_of([(child, "new"), *graph.edges], sorted(graph)))
    beneath = before.is_a(graph, child)
    assert ((before.vectors(graph) != after.vectors(graph)).any(axis=1) == beneath).all()
    assert (before.order_codes(graph) == after.order_codes(graph))[~beneath].all()


@pytest.mark.large
def test_nothing_wraps_around_on_a_dense_ontology():
    roots = [id for number in range(70_000) if hash_of(id := f"r{number}", 0) & 1]
    model = osk.build(
        ontology_of(
            [
                *((f"m{n % 200}", root) for n, root in enumerate(roots)),
                *(("leaf", f"m{n}") for n in range(200)),
            ]
        ),
        dim=1,
        order_bits=64,
    )
    assert model.vectors("leaf")[0, 0] > 2**15


def test_dot_products_do_not_wrap_around_on_a_deep_ontology():
    ids = [f"c{number}" for number in range(900)]
    vectors = osk.build(ontology_of(list(pairwise(ids)))).vectors()
    assert (vectors @ vectors[0] == vectors.astype(np.int64) @ vectors[0]).all()


@given(st.integers(-50, 50), st.integers(1, 9), st.integers(1, 9))
def test_the_corrected_rule_never_reports_both_directions(dot, size, other_size):
    sizes = np.array([size, other_size])
    assert np.isfinite(corrected_ratios(np.array([dot, dot]), sizes, sizes[::-1])).sum() == (size != other_size)


def test_measured_precision_equals_a_test_of_all_pairs():
    model = osk.build(synthetic(300, loops=0), order_bits=128)
    ids, codes = model.ontology.concepts["id"].tolist(), model.order_codes()
    accepted = ((codes[None] & ~codes[:, None]) == 0).all(axis=2).ravel()
    true = model.is_a(*zip(*product(ids, ids), strict=True))
    assert accepted[true].all()
    assert model.evaluate().order_code_precision == pytest.approx((true.sum() - 300) / (accepted.sum() - 300))
    assert accepted.sum() > true.sum()


@pytest.mark.large
def test_the_width_grows_with_the_upper_sets():
    model = osk.build(synthetic(30_000, seed=3, loops=0, second_parents=1, reach=7.2))
    assert 100 < model.hierarchy.upper_sets.sizes.max() < 140
    assert 768 < model.order_bits <= 2048
    assert model.evaluate(None).order_code_precision >= 0.999
    chain = ontology_of(list(pairwise(f"c{number}" for number in range(3000))))
    assert osk.build(chain).order_bits == order_codes.WIDTHS[-1]


def test_order_codes_on_hpo(hpo_path):
    model = osk.build(osk.read(hpo_path))
    assert model.order_bits <= 800
    assert model.evaluate(None).order_code_precision >= 0.999
