"""Evaluation, against scikit-learn and brute force."""

import json

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, strategies as st
from sklearn import metrics

import ordersketch_core as osk
from benchmarks.synthetic import synthetic
from ordersketch_core.base.errors import UsageError
from ordersketch_core.embedding.scores import Scores
from tests.support import SAMPLE, graph_of, ontology_of

scores = st.lists(st.integers(-4, 8).map(lambda quarters: quarters / 4), min_size=1)


@given(scores, scores)
def test_area_curve_and_counts(related, unrelated):
    found, truth = Scores(np.array(related), np.array(unrelated)), [1] * len(related) + [0] * len(unrelated)
    assert found.area == pytest.approx(metrics.roc_auc_score(truth, related + unrelated))
    assert metrics.auc(found.roc["false_positive_rate"], found.roc["true_positive_rate"]) == pytest.approx(found.area)
    refused, accepted, missed, hit = metrics.confusion_matrix(truth, np.array(related + unrelated) >= 0.5).ravel()
    assert found.outcomes(0.5) == (hit, missed, accepted, refused)
    assert found.distributions()[["related", "unrelated"]].sum().tolist() == pytest.approx([1, 1])


def test_scores_and_ranking_equal_brute_force():
    graph = graph_of(synthetic(200, loops=0))
    model, ids = osk.build(ontology_of(list(graph.edges), graph), dim=30), list(graph)
    vectors = model.vectors(ids).astype(float)
    true = np.array([[y in nx.descendants(graph, x) for y in ids] for x in ids])
    ratios = vectors @ vectors.T / np.maximum((vectors**2).sum(axis=1), 1)
    evaluation = model.evaluate()
    assert not evaluation.sampled
    assert sorted(evaluation.scores().related) == pytest.approx(sorted(ratios[true]))
    corrected = vectors @ vectors.T / (true.sum(axis=1) + 1)
    assert sorted(evaluation.scores("corrected").related) == pytest.approx(sorted(corrected[true]))
    precisions = [
        metrics.average_precision_score(np.delete(true[x], x), np.delete(ratios[x], x))
        for x in range(200)
        if true[x].any()
    ]
    assert evaluation.mean_average_precision == pytest.approx(np.mean(precisions))
    for negatives in ("random", "sibling"):
        assert evaluation.scores("order_code", negatives).area == 1


def test_a_sample_is_seeded_and_says_so():
    first, second = (osk.build(synthetic(3000)).evaluate(500).summary() for _ in range(2))
    assert first == second
    assert (first["sampled"], first["terms_tested"]) == (True, 500)
    assert first["sibling_area"] < first["area"]


def test_longer_vectors_do_better():
    areas = osk.build(osk.read(SAMPLE)).evaluate().area_by_dimension()
    assert areas["dim"].iloc[[0, -1]].tolist() == [10, 500]
    assert areas["ratio"].iloc[0] < areas["ratio"].iloc[-1]


def test_nothing_to_evaluate():
    with pytest.raises(UsageError, match="nothing to evaluate"):
        osk.build(ontology_of([], ["a"])).evaluate()


@pytest.mark.parametrize(
    "text",
    [
        "asthma,disease,yes\nfever,asthma,no\nzebra,disease,no\nMI,heart disease,yes\n",
        "My pairs\n\nLabel;Parent;Child\n1;disease;asthma\n0;asthma;fever\n0;disease;zebra\n1;heart disease;MI\n",
        "asthma-n\tx\thyper\tdisease-n\nfever-n\tx\tcoord\tasthma-n\n"
        "zebra-n\tx\tmero\tdisease-n\nMI-n\tx\thyper\theart_disease-n\n",
        "asthma\tdisease\tTrue\thyper\nfever\tasthma\tFalse\tcoord\n"
        "zebra\tdisease\tFalse\tmero\nMI\theart disease\tTrue\thyper\n",
    ],
)
def test_labelled_pairs(run, tmp_path, text):
    (tmp_path / "pairs.csv").write_text(text)
    figures = json.loads(run("evaluate", SAMPLE, "--pairs", tmp_path / "pairs.csv", "--json")[1])
    assert figures == {"pairs": 4, "covered": 3, "coverage": 0.75, "area": 1}


@pytest.mark.parametrize(("text", "cause"), [("a,b\n", "each row needs"), ("a,b,yes\nc,d,maybe\n", "maybe")])
def test_unusable_labelled_pairs(run, tmp_path, text, cause):
    (tmp_path / "pairs.csv").write_text(text)
    code, _, err = run("evaluate", SAMPLE, "--pairs", tmp_path / "pairs.csv")
    assert code == 2
    assert cause in err
