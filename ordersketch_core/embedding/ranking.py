"""The hardest test of the sketch: rank every concept as a possible hypernym."""

import numpy as np

from ordersketch_core.base.arrays import Array
from ordersketch_core.embedding.embedding import Embedding
from ordersketch_core.embedding.sketch import squared_lengths

_MOST_QUERIES, _LEAST_QUERIES = 1000, 50
_MOST_SCORES = 50_000_000
_ROWS_AT_ONCE = 16_384


def mean_average_precision(embedding: Embedding, groups: Array) -> float:
    """The mean average precision of ranking all other groups by the ratio R, as hypernyms of a query.

    The queries are the first few of `groups` that have a hypernym. A true hypernym loses its ties.
    """
    hierarchy = embedding.hierarchy
    upper_sets = hierarchy.upper_sets
    rows = hierarchy.members.items[hierarchy.members.starts[:-1]]  # a concept of each group
    count = np.clip(_MOST_SCORES // len(rows), _LEAST_QUERIES, _MOST_QUERIES)
    queries = groups[upper_sets.sizes[groups] > 1][:count]
    query_vectors = embedding.vectors[rows[queries]].astype(np.float32)
    scores = np.empty((len(queries), len(rows)), np.float32)
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        vectors = embedding.vectors[rows[part]]
        scores[:, part] = query_vectors @ vectors.astype(np.float32).T / squared_lengths(vectors).astype(np.float32)
    precisions = []
    for query, row in zip(queries, scores, strict=True):
        row[query] = -np.inf
        true = np.sort(row[upper_sets[query][:-1]])
        rivals = np.sort(row[row >= true[0]])
        # For each true hypernym: how many true ones score at least as high, and how many groups in all.
        hits = len(true) - np.searchsorted(true, true)
        ranks = len(rivals) - np.searchsorted(rivals, true)
        precisions.append(np.mean(hits / ranks))
    return float(np.mean(precisions)) if precisions else float("nan")
