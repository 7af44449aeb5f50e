"""A merge keeps order, against NetworkX."""

from itertools import combinations

import networkx as nx
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import ordersketch_core as osk
from benchmarks.synthetic import synthetic
from ordersketch_core.base.errors import UnknownConceptError
from ordersketch_core.files.reading import read_bytes
from ordersketch_core.files.writing import write_bytes
from tests.support import ROOT, SAMPLE, assert_same, graph_of, ontologies, ontology_of

WARD = ROOT / "sample_ontologies" / "ward.csv"


def same(*pairs):
    return pd.DataFrame(list(pairs), columns=["subject_id", "object_id"]).assign(predicate_id="skos:exactMatch")


def order(graph):
    return {(id, above) for id in graph for above in nx.descendants(graph, id)}


def draw_mappings(data, first, second):
    ids = (st.sampled_from(side.concepts["id"].tolist()) for side in (first, second))
    return data.draw(st.lists(st.tuples(*ids), max_size=7, unique=True))


@settings(max_examples=150)
@given(
    st.booleans().flatmap(lambda loops: st.tuples(ontologies(loops, 7, "a"), ontologies(loops, 7, "b"))),
    st.data(),
)
def test_order_is_kept(both, data):
    first, second = both
    mappings = same(*draw_mappings(data, first, second))
    merged, held = osk.merge(first, second, mappings), osk.check_mappings(first, second, mappings)
    model, ours, theirs = osk.build(merged), graph_of(first), graph_of(second)
    assert {pair for pair in order(graph_of(merged)) if set(pair) <= set(ours)} == order(ours)
    assert all(model.is_a(*pair)[0] for pair in order(theirs))
    assert len(merged) == len(first) + len(second) - len(mappings) + len(held)
    were_looped = {merged.concept(id).id for side in both for loop in osk.find_loops(side) for id in loop.concepts}
    assert {id for loop in osk.find_loops(merged) for id in loop.concepts} <= were_looped
    assert all(nx.is_path(theirs, chain) for chain in held["chain"])


@given(ontologies(False, 6, "a"), ontologies(False, 6, "b"), st.data())
def test_hardly_more_are_held_back_than_must_be(first, second, data):
    pairs = draw_mappings(data, first, second)
    clashes = nx.Graph([two for two in combinations(pairs, 2) if len(osk.check_mappings(first, second, same(*two)))])
    fewest = len(clashes) - nx.max_weight_clique(nx.complement(clashes), None)[1]
    assert fewest <= len(osk.check_mappings(first, second, same(*pairs))) <= fewest + 1


def test_a_held_mapping_is_explained_and_can_be_overruled():
    first, second = (
        ontology_of([("a", "top"), ("b", "top"), ("c", "top")]),
        ontology_of([("x", "mid"), ("mid", "z"), ("y", "z")]),
    )
    mappings = same(("a", "x"), ("b", "y"), ("c", "z"))
    (held,) = osk.check_mappings(first, second, mappings).itertuples()
    assert (held.subject_id, held.chain) == ("c", ["y", "z"])
    assert "would make “b” a kind of “c”" in held.reason
    assert osk.build(osk.merge(first, second, mappings, overrule=[("c", "z")])).is_a("a", "c")[0]


def test_colliding_ids_stay_apart_and_origins_are_kept(tmp_path):
    (tmp_path / "a.csv").write_text("id,label,parents\n1,Disease,\n2,Flu,1\n")
    (tmp_path / "b.csv").write_text("id,label,parents,synonyms\n2,Illness,,Malady\n1,Gout,2,\n")
    merged = osk.merge(osk.read(tmp_path / "a.csv"), osk.read(tmp_path / "b.csv"), same(("1", "2")))
    assert merged.links.to_numpy().tolist() == [["2", "1", "a.csv"], ["b:1", "1", "b.csv"]]
    assert merged.synonyms[["synonym", "origin"]].to_numpy().tolist() == [
        ["Malady", "b.csv"],
        ["Illness", "b.csv"],
    ]
    assert (merged.label("2"), merged.concept("b:2").id) == ("Flu", "1")


def defined(**definitions):
    """An ontology of the concepts a to z, some of them defined by their conditions."""
    stanzas = (
        f"[Term]\nid: {id}\n" + "".join(f"{line}\n" for line in definitions.get(id, "").split(","))
        for id in "abcdefxyz"
    )
    return read_bytes("b.obo", "".join(stanzas).replace("&", "intersection_of: ").encode())


def test_references_follow_the_join_and_the_first_definition_wins():
    first = defined(a="&b,&site c")
    second = defined(a="&b,&site d", e="&b,&site a", f="union_of: a,union_of: z,disjoint_from: x,consider: b")
    merged = osk.merge(first, second, same(("a", "a"), ("b", "b"), ("f", "f")))
    assert merged.concept("a").facts["logic:all_of"] == ["is_a b\nsite c"]
    assert merged.concept("b:e").facts["logic:all_of"] == ["is_a b\nsite a"]
    assert merged.concept("f").facts == {
        "logic:any_of": ["is_a a\nis_a b:z"],
        "disjoint_from": ["b:x"],
        "annotation:consider": ["b"],
    }
    assert_same(read_bytes("back", write_bytes(merged, ".obo")), merged)


def test_a_definition_that_the_join_would_spoil_is_left_out_and_counted():
    second = defined(x="&y,&site z,disjoint_from: z", d="&e,&f")
    pairs = [("a", "x"), ("a", "z"), ("b", "e"), ("b", "f")]
    merged = osk.merge(defined(), second, same(*pairs), overrule=pairs)
    assert not len(merged.facts("logic:")) + len(merged.facts("disjoint_from"))
    assert merged.notices[-1].startswith("2 logical definitions")


def test_only_undenied_equivalences_join():
    first, second = ontology_of([], "abc"), ontology_of([], "xyz")
    mappings = same(("a", "x"), ("a", "x"), ("b", "y"), ("c", "z")).assign(predicate_modifier=[None, "Not", None, None])
    mappings.loc[2, "predicate_id"] = "skos:broadMatch"
    assert osk.merge(first, second, mappings).concepts["id"].tolist() == [*"abcxy"]
    with pytest.raises(UnknownConceptError):
        osk.merge(first, second, same(("x", "a")))


def test_a_merge_into_a_workspace_is_one_edit_that_outlives_an_upgrade(tmp_path):
    workspace = osk.Workspace.create(tmp_path / "w", SAMPLE)
    first, second = workspace.ontology, synthetic(3000)
    merged = osk.merge(first, second, same(("DEMO:0001", "HP:0000001")))
    workspace.merge(second, same(("DEMO:0001", "HP:0000001")))
    assert_same(workspace.ontology, merged)
    workspace.retire("HP:0000009")
    assert_same(workspace.ontology, osk.Workspace.open(workspace.path).ontology)
    workspace.undo()
    workspace.upgrade(SAMPLE)
    assert_same(workspace.ontology, merged)
    assert set(workspace.ontology.links["origin"]) == {"", second.source.name}
    workspace.undo(), workspace.undo()
    assert_same(workspace.ontology, first)


def test_the_commands_follow_a_workspaces_decisions(run, tmp_path):
    workspace = osk.Workspace.create(tmp_path / "w", SAMPLE)
    mappings = osk.align(workspace.ontology, osk.read(WARD))
    workspace.decide_mappings(mappings[mappings["subject_label"] == "Asthma"], "rejected")
    assert run("align", workspace.path, WARD, "-o", tmp_path / "m.sssom.tsv")[0] == 0
    code, _, err = run("merge", SAMPLE, WARD, "--mappings", tmp_path / "m.sssom.tsv", "-o", tmp_path / "out.obo")
    assert (code, err.count("Held back")) == (0, 1)
    model = osk.build(osk.read(tmp_path / "out.obo"))
    assert len(model.senses("Asthma")) == 2
    assert "Disease" in model.hypernyms("Ventilator-associated pneumonia")["label"].tolist()
    assert run("merge", SAMPLE, WARD, "--related-terms", "-o", tmp_path / "out.csv")[0] == 0
    assert len(osk.read(tmp_path / "out.csv")) == 288
