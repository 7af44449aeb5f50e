"""Small ontologies, random graphs and comparisons that many tests share."""

from pathlib import Path

import networkx as nx
from hypothesis import strategies as st

from ordersketch_core.files.reading import read_bytes
from ordersketch_core.ontology.assembly import assemble
from ordersketch_core.ontology.differences import compare

ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "sample_ontologies" / "clinical.csv"
SAMPLE_WITH_LOOPS = ROOT / "sample_ontologies" / "clinical_with_loops.csv"
HOSTILE_LABEL = "![x](http://127.0.0.1:9/x) <b>a</b> <= 5"


def ontology_of(links, ids=()):
    """An ontology from (child, parent) pairs, with ids as labels."""
    ids = list(dict.fromkeys([*ids, *(end for link in links for end in link)]))
    return assemble({"id": ids}, {"child": [child for child, _ in links], "parent": [up for _, up in links]})


def obo(**terms):
    """An ontology from each term's OBO lines, with "; " between them. None leaves a term out."""
    stanzas = [f"[Term]\nid: {id}\n{lines}\n" for id, lines in terms.items() if lines is not None]
    return read_bytes("release.obo", "\n".join(stanzas).replace("; ", "\n").encode())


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


def contents(ontology):
    """All that an ontology says, as plain sets and a dict."""
    concepts = ontology.concept_table.drop_columns("origin").to_pylist()
    links, facts = (
        {tuple(row.values()) for row in ontology.by_id(table).drop_columns("origin").to_pylist()}
        for table in (ontology.link_table, ontology.fact_table)
    )
    return {concept["id"]: concept for concept in concepts}, links, facts


def assert_differs_by(before, after, changes):
    """The changes lead from one to the other, and each of them changes something."""
    concepts, links, facts = contents(before)
    for action, id, key, value, *_ in changes:
        if action == "create":
            assert concepts.get(id, {"placeholder": True})["placeholder"]
            blank = {"id": id, "definition": "", "retired": False}
            concepts[id] = concepts.get(id, blank) | {"label": value, "placeholder": False}
        elif action == "set":
            assert concepts[id][key] != value
            concepts[id][key] = value
        elif action != "decide":
            stated, item = (links, (id, key)) if action.endswith("link") else (facts, (id, key, value))
            assert (item in stated) == (action in ("unlink", "drop"))
            stated ^= {item}
    assert (concepts, links, facts) == contents(after)


@st.composite
def ontologies(draw, loops=True, most=12, prefix="c"):
    ids = [f"{prefix}{number}" for number in range(draw(st.integers(1, most)))]
    links = draw(st.lists(st.tuples(st.sampled_from(ids), st.sampled_from(ids)), max_size=2 * len(ids)))
    if not loops:
        links = [(max(link), min(link)) for link in links if link[0] != link[1]]
    return ontology_of(links, draw(st.permutations(ids)))
