"""Ontologies that a program holds as a pandas DataFrame or a NetworkX graph."""

import codecs
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ordersketch_core.base.errors import UsageError
from ordersketch_core.base.notices import listing
from ordersketch_core.files.file import File, file_from_bytes
from ordersketch_core.files.table.delimited import csv_bytes
from ordersketch_core.ontology.assembly import Records
from ordersketch_core.ontology.kinds import EXACT, IS_A, RELATION
from ordersketch_core.ontology.ontology import Ontology

if TYPE_CHECKING:
    import networkx as nx

_EXACT_IN_A_FLOAT = 2**53
_NODE_ATTRIBUTES = {"label", "name", "definition", "synonyms"}


def frame_as_file(frame: pd.DataFrame) -> File:
    """As CSV, so that it meets the same rules as any other table. A named index is a column."""
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(named) if named else frame.copy()
    if frame.columns.empty:
        raise UsageError("The DataFrame has no columns.")
    for position, (_, column) in enumerate(frame.items()):
        if column.dtype.kind == "f" or column.dtype == object:
            frame.isetitem(position, column.map(_cell, na_action="ignore"))
    return file_from_bytes("DataFrame", codecs.BOM_UTF8 + b"sep=,\n" + csv_bytes(frame).removeprefix(codecs.BOM_UTF8))


def read_graph(graph: "nx.DiGraph") -> Ontology:
    """Edges run from child to parent. In a multigraph, a key that is text names the relation, as in obonet's."""
    if not graph.is_directed():
        raise UsageError("The graph must be directed, with each edge from a child to its parent.")
    if len(ids := set(map(str, graph))) < len(graph) or "" in ids:
        raise UsageError("Each node must give an id of its own when it is written as text.")
    records = Records()
    for node, data in graph.nodes(data=True):
        records.concept(str(node), _text(data.get("label")) or _text(data.get("name")), _text(data.get("definition")))
        for synonym in _several(data.get("synonyms")):
            records.fact(str(node), EXACT, synonym)
    for child, parent, *key in graph.edges:
        default = key[0] if key else IS_A  # only a multigraph's edges have keys
        relation = graph.edges[child, parent, *key].get("relation", default)
        if isinstance(relation, str) and relation != IS_A:
            records.fact(str(child), RELATION + relation, str(parent))
        else:
            records.link(str(child), str(parent))
    for what, entries, known in (("nodes", graph.nodes, _NODE_ATTRIBUTES), ("edges", graph.edges, {"relation"})):
        if unread := {str(name) for *_, data in entries(data=True) for name in data} - known:
            records.notices.append(listing(f"These attributes of {what} were not read:", "skipped", sorted(unread)))
    return records.assemble()


def _cell(value: Any) -> str:
    return value if isinstance(value, str) else "|".join(part.replace("|", r"\|") for part in _several(value))


def _several(value: Any) -> list[str]:
    return list(map(_text, value if isinstance(value, list | tuple | set | np.ndarray) else [value]))


def _text(value: Any) -> str:
    # Missing values turn whole numbers into floats. Larger ones may be rounded, and are refused as ids.
    if isinstance(value, float) and value.is_integer():
        return str(int(value)) if abs(value) < _EXACT_IN_A_FLOAT else f"{value:E}"
    return "" if pd.isna(value) is True else str(value)
