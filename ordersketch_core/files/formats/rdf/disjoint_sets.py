"""owl:AllDisjointClasses, which says of each pair in a list that they are disjoint."""

import numpy as np
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.files.formats.rdf import vocabulary as vocab
from ordersketch_core.files.formats.rdf.expressions import opened
from ordersketch_core.files.formats.rdf.graph import Graph

MOST_IN_A_SET = 1000  # set by judgement: that many classes make half a million pairs


def disjoint_pairs(graph: Graph) -> tuple[Array, Array, Array, Array]:
    """Every pair of named classes in a disjoint set.

    Returns each pair's owl:members row, its node with the lower id and its other node; then the rows of
    the sets that were skipped as too large.
    """
    rows, types = graph.rows(vocab.MEMBERS), graph.rows(vocab.TYPE)
    if not len(rows):
        return rows, rows, rows, rows
    is_set = graph.marked(graph.subject[types[graph.among(vocab.ALL_DISJOINT)[graph.object[types]]]])
    rows, nodes = opened(graph, rows[is_set[graph.subject[rows]]], vocab.MEMBERS)
    rows, nodes = rows[graph.is_named[nodes]], nodes[graph.is_named[nodes]]
    order = np.lexsort((pc.rank(graph.ids.take(nodes)).to_numpy(), rows))
    rows, nodes = rows[order], nodes[order]
    positions = np.arange(len(rows))
    starts, ends = (np.searchsorted(rows, rows, side) for side in ("left", "right"))
    is_large = ends - starts > MOST_IN_A_SET
    later = np.where(is_large, 0, ends - positions - 1)  # how many members follow each: it is paired with those
    firsts = np.repeat(positions, later)
    seconds = firsts + 1 + np.arange(len(firsts)) - np.repeat(np.cumsum(later) - later, later)
    return rows[firsts], nodes[firsts], nodes[seconds], np.unique(rows[is_large])
