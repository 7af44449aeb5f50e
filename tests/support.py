"""Small ontologies, random graphs and comparisons that many tests share."""

from pathlib import Path

import networkx as nx
from hypothesis import strategies as st

from ordersketch_core.assembly import assemble
from ordersketch_core.differences import compare

ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "sample_ontologies" / "clinical.csv"
SAMPLE_WITH_LOOPS = ROOT / "sample_ontologies" / "clinical_with_loops.csv"
HOSTILE_LABEL = "![x](http://127.0.0.1:9/x) <b>a</b> <= 5"


def ontology_of(links, ids=()):
    """An ontology from (child, parent) pairs, with ids as labels."""
    ids = list(dict.fromkeys([*ids, *(end for link in links for end in link)]))
    return assemble({"id": ids}, {"child": [child for child, _ in links], "parent": [up for _, up in links]})


def graph_of(ontology):
    """The oracle's view: an arrow from each child to its parent."""
    graph = nx.DiGraph()
    graph.add_nodes_from(ontology.concepts["id"])
    graph.add_edges_from(zip(ontology.links["child"], ontology.links["parent"], strict=True))
    return graph


def id_of(ontology, label):
    return ontology.concepts.set_index("label")["id"][label]


def assert_same(first, second):
    assert {name: rows.to_pylist()[:5] for name, rows in vars(compare(first, second)).items() if len(rows)} == {}


@st.composite
def ontologies(draw, loops=True, most=12, prefix="c"):
    ids = [f"{prefix}{number}" for number in range(draw(st.integers(1, most)))]
    links = draw(st.lists(st.tuples(st.sampled_from(ids), st.sampled_from(ids)), max_size=2 * len(ids)))
    if not loops:
        links = [(max(link), min(link)) for link in links if link[0] != link[1]]
    return ontology_of(links, draw(st.permutations(ids)))
