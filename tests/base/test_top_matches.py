import numpy as np
import pytest

from ordersketch_core.base.ragged import Ragged
from ordersketch_core.base.top_matches import Weighted, top_matches


def sparse(table):
    return Weighted.of(Ragged.sized((table > 0).sum(1), np.nonzero(table)[1]), table[table > 0])


@pytest.mark.parametrize("seed", range(5))
def test_the_best_are_those_of_a_dense_product(seed):
    random = np.random.default_rng(seed)
    queries, features, holders = (random.integers(-6, 5, shape).clip(0) / 4 for shape in [(9, 7), (7, 8), (8, 30)])
    queries[queries > 0] = queries[queries > 0].clip(0.5)  # so that no product is too small to count
    targets, held = np.nonzero(holders.T)
    postings = Weighted.postings(held, targets, holders[held, targets], len(holders))
    found = top_matches(sparse(queries), sparse(features), postings, 30, 4, 100)
    scores = queries @ (features[:, :, None] * holders).max(1)
    for query, row in enumerate(scores):
        assert found.rows[query].tolist() == [best for best in np.argsort(-row, kind="stable")[:4] if row[best]]
    assert found.weights.tolist() == scores[found.rows.owners, found.items].tolist()
