import numpy as np
import pytest
from hypothesis import given
from scipy import stats

from benchmarks.order_quality import parts_of_speech
from benchmarks.similarity_codes import all_pairs, core_nouns
from benchmarks.synthetic import synthetic
from ordersketch_core.base.errors import UsageError
from ordersketch_core.hierarchy.graph import Hierarchy
from ordersketch_core.similarity.codes import METHODS, agreement, correlations, hamming, similarity_codes
from ordersketch_core.similarity.exact import Measures
from tests.support import ontologies, ontology_of


def measures_of(ontology):
    return Measures(Hierarchy(ontology))


@pytest.fixture(scope="module")
def core(data):
    return core_nouns(data / "wordnet")


@pytest.fixture(scope="module")
def nouns(wordnet):
    return parts_of_speech(wordnet, "n")


@pytest.mark.parametrize(("pairs", "words"), [(0, 1), (50, 3), (500_000, 2)])
def test_hamming_counts_the_differing_bits(pairs, words):
    random = np.random.default_rng(0)
    codes, (xs, ys) = random.integers(0, 2**64, (40, words), np.uint64), random.integers(0, 40, (2, pairs))
    assert np.array_equal(hamming(codes, xs, ys), np.bitwise_count(codes[xs] ^ codes[ys]).sum(axis=1))


@pytest.mark.parametrize(
    ("model", "method", "least"),
    [
        ("nouns", "fitted", (0.94, 0.96)),
        ("wordnet", "fitted", (0.94, 0.96)),
        ("nouns", "fse", (0.819, 0.829)),
    ],
)
def test_core_nouns(request, core, model, method, least):
    ontology = request.getfixturevalue(model)
    measures, (xs, ys) = measures_of(ontology), all_pairs(ontology, core)
    distances = hamming(similarity_codes(measures, 128, 0, method), xs, ys)
    assert np.all(np.array(correlations(-distances, measures.scores(xs, ys, "lch"))) >= least)


@pytest.mark.large
def test_more_bits_do_no_worse():
    measures = measures_of(synthetic(2000))
    found = [agreement(measures, similarity_codes(measures, bits)).spearman for bits in (64, 128, 256, 512, 640)]
    assert found == sorted(found)


@given(ontologies())
@pytest.mark.large
def test_fitted_codes_ignore_the_order_of_rows_and_links(ontology):
    links = list(zip(ontology.links["child"], ontology.links["parent"], strict=True))
    turned = ontology_of(links[::-1], ontology.ids.to_pylist()[::-1])
    assert np.array_equal(similarity_codes(measures_of(ontology)), similarity_codes(measures_of(turned))[::-1])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("links", "ids"),
    [([], ""), ([], "a"), ([], "ab"), ([], "abcdefgh"), (["ab", "ba"], ""), (["ab", "cd", "dc", "ee"], "")],
)
def test_odd_shapes(links, ids, method):
    measures = measures_of(ontology_of(links, ids))
    codes = similarity_codes(measures, 192, -1, method)
    assert (codes.shape, codes.dtype) == ((len(measures.hierarchy), 3), np.uint64)
    assert len(np.unique(codes, axis=0)) == len(measures.hierarchy.members)
    assert all(value is None or abs(value) <= 1 for value in agreement(measures, codes, pairs=50)[2:])


@pytest.mark.large
def test_a_chain_longer_than_the_code():
    measures = measures_of(ontology_of([(f"c{level + 1}", f"c{level}") for level in range(600)]))
    assert agreement(measures, similarity_codes(measures, 64)).spearman > 0.95


@pytest.mark.large
def test_agreement_matches_scipy():
    measures = measures_of(synthetic(500))
    found = agreement(measures, similarity_codes(measures))
    assert found.pearson == pytest.approx(stats.pearsonr(-found.distances, found.lch).statistic)
    assert found.spearman == pytest.approx(stats.spearmanr(-found.distances, found.lch).statistic)


@pytest.mark.parametrize(("bits", "method"), [(0, "fitted"), (100, "fse"), (128.0, "fitted"), (128, "best")])
def test_senseless_settings_are_refused(bits, method):
    with pytest.raises(UsageError):
        similarity_codes(measures_of(ontology_of(["ab"])), bits, 0, method)
