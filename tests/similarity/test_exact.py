"""Exact measures, against their definitions on NetworkX graphs, and against NLTK."""

import json
import math
import random
from itertools import product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, strategies as st

import ordersketch_core as osk
from benchmarks.synthetic import synthetic
from ordersketch_core.base.errors import LimitError, UsageError
from ordersketch_core.files.file import files_at
from ordersketch_core.files.formats.wordnet import Corpus
from ordersketch_core.similarity.exact import MEASURES
from tests.support import SAMPLE, graph_of, ontologies, ontology_of


def by_definition(graph, x, y, items=None):
    above = {id: nx.single_source_shortest_path_length(graph, id) for id in graph}
    dag = nx.condensation(graph)
    shortest, longest = {}, {}
    for group in reversed(list(nx.topological_sort(dag))):
        shortest[group] = min((shortest[parent] + 1 for parent in dag[group]), default=0)
        longest[group] = max((longest[parent] + 1 for parent in dag[group]), default=0)
    group = dag.graph["mapping"]
    items = items or [[id] for id in graph]

    def content(id):
        return math.log(len(items) / max(1, sum(any(id in above[own] for own in item) for item in items)))

    detours = {id: above[x][id] + above[y][id] for id in above[x].keys() & above[y].keys()}
    distance = min(detours.values(), default=shortest[group[x]] + shortest[group[y]] + 2)
    depths = {id: longest[group[id]] + 1 for id in detours}
    resnik, own = max(map(content, detours), default=0), content(x) + content(y)
    return {
        "path": 1 / (distance + 1),
        "lch": -math.log((distance + 1) / (2 * max(1, *longest.values()))),
        "wup": max((2 * depths[id] / (2 * depths[id] + detours[id]) for id in detours), default=0),
        "resnik": resnik,
        "lin": 2 * resnik / own if own else 1,
        "jiang": 1 / (1 + own - 2 * resnik),
        "jaccard": len(detours) / len(above[x].keys() | above[y].keys()),
    }


@given(ontologies(most=7), st.data())
def test_every_measure_equals_its_definition(ontology, data):
    graph, model = graph_of(ontology), osk.build(ontology)
    ids = st.sampled_from(sorted(graph))
    items = data.draw(st.none() | st.lists(st.lists(ids, min_size=1, max_size=3), min_size=1, max_size=4))
    information = items and model.information(
        [id for item in items for id in item],
        items=[number for number, item in enumerate(items) for _ in item],
    )
    pairs = list(product(graph, graph))
    expected = [by_definition(graph, *pair, items) for pair in pairs]
    for measure in MEASURES:
        found = model.similarity(*zip(*pairs, strict=True), measure, information)
        assert found == pytest.approx([scores[measure] for scores in expected])


@given(ontologies(), st.sampled_from(MEASURES), st.data())
def test_the_faults_that_peers_have_shipped(ontology, measure, data):
    model, ids = osk.build(ontology), ontology.concepts["id"]
    counts = data.draw(
        st.lists(
            st.floats(0, 9, allow_subnormal=False).map(lambda count: round(count, 3)),
            min_size=len(ids),
            max_size=len(ids),
        )
    )
    matrix = model.similarity_matrix(ids, None, measure, model.information(ids, counts=counts) if any(counts) else None)
    assert np.isfinite(matrix).all()
    assert (matrix == matrix.T).all()
    assert (matrix.diagonal() == matrix.max(axis=1)).all()
    assert measure in ("lch", "resnik") or 0 <= matrix.min() <= matrix.max() <= 1


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.large
def test_few_pairs_many_pairs_and_the_most_similar_agree(measure):
    ontology = synthetic(45_000)
    model, ids = osk.build(ontology), ontology.concepts["id"]
    few, everything = model.similarity(ids[:9], ids[7], measure), model.similarity(ids[7], ids, measure)
    assert (few == everything[:9]).all()
    best = sorted(zip(-everything, ids, strict=True))
    assert model.most_similar(ids[7], 12, measure)["id"].tolist() == [id for _, id in best if id != ids[7]][:12]


def test_counts_weigh_as_repeated_items():
    model = osk.build(ontology_of([("d", "b"), ("d", "c"), ("b", "a"), ("c", "a"), ("e", "a")]))
    information = model.information(["d", "e"], counts=[1, 3])
    assert model.similarity(["a", "b", "e"], ["a", "d", "e"], "resnik", information) == pytest.approx(
        np.log([1, 4, 4 / 3])
    )
    assert (model.information(["d", "e"], counts={"e": 3, "d": 1}).by_group == information.by_group).all()
    for counts in ([1, -1], [0, 0], [1], ["x", 1]):
        with pytest.raises(UsageError):
            model.information(["d", "e"], counts=counts)


def test_best_match_average():
    model = osk.build(osk.read(SAMPLE))
    patients = [random.Random(size).sample(model.ontology.concepts["id"].tolist(), size) for size in (1, 3, 5)]
    matrices = [[model.similarity_matrix(first, second, "lin") for second in patients[1:]] for first in patients]
    expected = [[(matrix.max(0).mean() + matrix.max(1).mean()) / 2 for matrix in row] for row in matrices]
    assert model.set_similarity(patients, patients[1:]) == pytest.approx(np.array(expected))
    with pytest.raises(UsageError, match="empty"):
        model.set_similarity([[]], patients)


def test_a_matrix_too_large_is_refused():
    model = osk.build(ontology_of([("a", "b")]))
    with pytest.raises(LimitError, match="matrix"):
        model.similarity_matrix(["a"] * 100_000)


def test_path_and_lch_equal_nltks_on_wordnet_nouns(wordnet, data):
    corpus, model = Corpus(files_at(data / "wordnet" / "wordnet.zip")), osk.build(wordnet)
    nouns, draw = [id for id in wordnet.concepts["id"] if ".n." in id], random.Random(0)
    pairs = [draw.sample(nouns, 2) for _ in range(1000)] + [nouns[at : at + 2] for at in range(0, 80_000, 100)]
    for measure in ("path", "lch"):
        expected = [getattr(corpus, f"{measure}_similarity")(*map(corpus.synset, pair)) for pair in pairs]
        assert model.similarity(*zip(*pairs, strict=True), measure) == pytest.approx(expected)


@pytest.mark.parametrize("header", ["", "Concept 1;Concept 2\n", "My pairs\n\nx;y\n"])
def test_the_command_scores_a_file_and_names_what_it_cannot_resolve(run, tmp_path, header):
    (tmp_path / "pairs.csv").write_text(header + "Viral pneumonia;DEMO:0065\nzebra;Asthma\nheart attack;MI\n")
    code, out, err = run("similarity", SAMPLE, tmp_path / "pairs.csv", "--measure", "path", "--json")
    assert (code, [row["path"] for row in json.loads(out)]) == (0, [0.5, None, 1])
    assert f"Row {2 + header.count(chr(10))}: “zebra”" in err
    assert run("similarity", SAMPLE, tmp_path / "pairs.csv", "-o", tmp_path / "pairs.csv")[0] == 2


@pytest.mark.parametrize(
    "table",
    [
        "concept,count\nAsthma,1\nFever,3\n",
        "Patient,Code\n1,Asthma\n1,Asthma\n2,Fever\n3,Fever\n4,Fever\n5,zebra\n",
    ],
)
def test_the_command_takes_counts_or_annotations(run, tmp_path, table):
    (tmp_path / "pairs.csv").write_text("Asthma,Pneumonia\n")
    (tmp_path / "weights.csv").write_text(table)
    out = run(
        "similarity",
        SAMPLE,
        tmp_path / "pairs.csv",
        "--measure",
        "resnik",
        "--information",
        tmp_path / "weights.csv",
    )[1]
    assert float(out.split()[-1]) == pytest.approx(math.log(4), abs=1e-5)
