"""A merge keeps order, against NetworkX."""

from collections import Counter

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


def implied_among(graph, ids):
    return {pair for pair in order(graph) if set(pair) <= set(ids)}


TWO_ONTOLOGIES = st.booleans().flatmap(lambda loops: st.tuples(ontologies(loops, 7, "a"), ontologies(loops, 7, "b")))


@settings(max_examples=150)
@given(TWO_ONTOLOGIES, st.data())
def test_every_match_is_joined_and_the_order_is_kept(both, data):
    first, second = both
    mappings = same(*draw_mappings(data, first, second))
    merge = osk.Merge(first, second, mappings)
    merged, ours, theirs = merge.merged, graph_of(first), graph_of(second)
    assert implied_among(graph_of(merged), ours) == order(ours)
    assert len(merged) == len(first) + len(second) - mappings["object_id"].nunique()
    were_looped = {merged.concept(id).id for side in both for loop in osk.find_loops(side) for id in loop.concepts}
    assert {id for loop in osk.find_loops(merged) for id in loop.concepts} <= were_looped
    assert all(nx.is_path(theirs, chain) for chain in merge.disagreeing["chain"])

    aside = set(zip(merge.set_aside["child_id"], merge.set_aside["parent_id"], strict=True))
    for child, parent in ((merged.concept(id).id for id in link) for link in theirs.edges):
        assert child == parent or graph_of(merged).has_edge(child, parent) or (child, parent) in aside

    above = {id: nx.descendants(graph_of(merged), id) - nx.descendants(ours, id) - {id} for id in ours}
    gaining = dict(zip(merge.gaining["id"], merge.gaining["count"], strict=True))
    assert gaining == {id: len(new) for id, new in above.items() if new}
    gained = dict(zip(merge.gained["id"], merge.gained["count"], strict=True))
    assert gained == Counter(id for new in above.values() for id in new)


@given(ontologies(False, 6, "a"), ontologies(False, 6, "b"), st.data())
def test_no_link_is_set_aside_that_could_have_stayed(first, second, data):
    merge = osk.Merge(first, second, same(*draw_mappings(data, first, second)))
    for link in merge.set_aside.itertuples():
        graph = graph_of(merge.merged)
        graph.add_edge(link.child_id, link.parent_id)
        is_new = implied_among(graph, graph_of(first)) != order(graph_of(first))
        assert is_new or not nx.is_directed_acyclic_graph(graph)


@given(ontologies(False, 6, "a"), st.sampled_from("ab").flatmap(lambda ids: ontologies(False, 6, ids)), st.data())
def test_merging_twice_changes_nothing(first, second, data):
    mappings = same(*draw_mappings(data, first, second))
    once = osk.merge(first, second, mappings)
    assert_same(osk.merge(once, second, mappings), once)


def test_a_link_set_aside_is_explained_and_can_be_overruled():
    first, second = ontology_of([("a", "top"), ("c", "top")]), ontology_of([("x", "mid"), ("mid", "z")])
    mappings = same(("a", "x"), ("c", "z"))
    (found,) = osk.check_mappings(first, second, mappings).itertuples()
    assert (found.subject_id, found.chain) == ("a", ["x", "mid", "z"])
    assert "would make “a” a kind of “c”" in found.reason
    for pair in ("a", "x"), ("c", "z"):
        assert osk.build(osk.merge(first, second, mappings, overrule=[pair])).is_a("a", "c")[0]


def test_a_copy_with_one_more_link_leaves_no_duplicate():
    links = [("B", "A"), ("C", "A")]
    first, second = ontology_of(links), ontology_of([*links, ("C", "B")])
    merge = osk.Merge(first, second)
    assert (len(merge.merged), merge.set_aside[["child_id", "parent_id"]].to_numpy().tolist()) == (3, [["C", "B"]])


@pytest.mark.parametrize("method", ["join", "link", "terms"])
def test_a_workspace_takes_the_same_file_only_once(tmp_path, method):
    workspace = osk.Workspace.create(tmp_path / "w", SAMPLE)
    workspace.merge(WARD, method=method)
    once, waiting = workspace.ontology, workspace.held_edits()
    assert len(workspace.model.senses("Pulmonary embolism")) == 1
    assert not workspace.model.is_a("Pulmonary embolism", "Heart disease")[0]
    assert_same(workspace.preview_merge(WARD, method=method).merged, once)
    assert len(waiting) == (method == "join")


@pytest.mark.parametrize(("choice", "is_linked"), [("edited", True), ("target", False)])
def test_a_link_set_aside_waits_through_a_release_until_it_is_settled(tmp_path, choice, is_linked):
    workspace = osk.Workspace.create(tmp_path / "w", SAMPLE)
    workspace.merge(WARD)
    workspace.upgrade(SAMPLE)
    (offer,) = osk.Workspace.open(workspace.path).held_edits().itertuples()
    assert "ward.csv says that “Pulmonary embolism” is a kind of “Heart disease”" in offer.reason
    workspace.settle(offer.key, choice)
    assert workspace.model.is_a("Pulmonary embolism", "Heart disease")[0] == is_linked
    assert workspace.held_edits().empty


def test_linking_adds_only_ids_and_borrowing_only_terms():
    first, second = osk.read(SAMPLE), osk.read(WARD)
    linking, borrowing = (osk.Merge(first, second, method=method) for method in ("link", "terms"))
    assert linking.merged.links.shape == borrowing.merged.links.shape == first.links.shape
    assert linking.added_terms.empty and linking.gaining.empty and len(linking.merged) == len(first)
    matches = linking.mappings.query("predicate_id == 'skos:exactMatch'")
    model = osk.build(linking.merged)
    assert model.map_terms(matches["object_id"]).query("sure")["id"].tolist() == matches["subject_id"].tolist()
    assert model.search(matches["object_id"].iloc[0])["id"][0] == matches["subject_id"].iloc[0]
    lent = {(row.subject_id, row.object_label) for row in matches.itertuples()}
    synonyms = second.synonyms.merge(matches, left_on="id", right_on="object_id")
    lent |= set(zip(synonyms["subject_id"], synonyms["synonym"], strict=True))
    assert set() < set(zip(borrowing.added_terms["id"], borrowing.added_terms["term"], strict=True)) <= lent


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
    assert (code, err.count("disagrees")) == (0, 1)
    model = osk.build(osk.read(tmp_path / "out.obo"))
    assert len(model.senses("Asthma")) == 2
    assert "Disease" in model.hypernyms("Ventilator-associated pneumonia")["label"].tolist()
    assert run("merge", SAMPLE, WARD, "--related-terms", "-o", tmp_path / "out.csv")[0] == 0
    assert len(osk.read(tmp_path / "out.csv")) == 288


def listed(name, rows):
    return read_bytes(name, ("id,label,parents\n" + rows.replace(";", "\n")).encode())


CARDIO = "C1,Heart disease,;C2,Stroke,C1;C3,Valve trouble,C1;C4,Leaky valve,C3;C5,Stiff valve,C3;C6,Murmur of note,C1"


@pytest.fixture
def workspace(tmp_path):
    return osk.Workspace.create(tmp_path / "w", SAMPLE)


def test_a_second_merge_respects_renames_and_retirements(workspace):
    workspace.merge(listed("cardio.csv", CARDIO))
    workspace.rename("C4", "Valve regurgitation")
    workspace.retire("C3")
    workspace.settle(workspace.held_edits()["key"][0], "target")
    ids = workspace.ontology.concepts["id"].tolist()
    workspace.merge(listed("cardio.csv", CARDIO.replace("Stiff", "Narrow")))
    assert workspace.ontology.concepts["id"].tolist() == ids and workspace.held_edits().empty
    assert workspace.model.senses("Narrow valve")["id"].tolist() == ["C5"]


def test_another_file_of_the_same_name_is_kept_apart(workspace):
    workspace.merge(listed("list.csv", CARDIO))
    workspace.merge(listed("list.csv", "C4,Itchy elbow,;C5,Itchy knee,"))
    assert [workspace.ontology.label(id) for id in ("C4", "list:C4")] == ["Leaky valve", "Itchy elbow"]


def test_a_join_after_linking_offers_its_links_and_heeds_a_rejection(workspace):
    second = listed("cardio.csv", "C1,Heart disease,;C2,Stroke,C1")
    workspace.merge(second, method="link")
    workspace.merge(second)
    assert workspace.held_edits()["label"].tolist() == ["Stroke"]
    workspace.undo()
    workspace.decide_mappings(workspace.preview_merge(second).mappings.query("object_id == 'C2'"), "rejected")
    workspace.merge(second)
    assert len(workspace.model.senses("Stroke")) == 2


def test_the_latest_choice_of_a_concept_counts(workspace):
    second = listed("cardio.csv", CARDIO)
    match = workspace.preview_merge(second).mappings.query("object_id == 'C2'")
    for label in "Gout", "Asthma", "Gout":
        workspace.redirect_mappings(match, label)
        assert workspace.preview_merge(second).merged.label("C2") == label


def test_an_id_that_both_use_is_sure_of_neither_after_linking():
    first, second = listed("a.csv", "1,Gout,;2,Asthma,;3,Acne,"), listed("b.csv", "1,Asthma,;2,Gout,")
    linked = osk.Merge(first, second, method="link").merged
    assert "b:1" in linked.notices[-1]
    found = osk.build(linked).map_terms(["1", "b:1", "3"])
    assert found.query("sure")[["text", "label"]].to_numpy().tolist() == [["b:1", "Asthma"], ["3", "Acne"]]
    assert set(found.query("text == '1'")["label"]) == {"Gout", "Asthma"}


def test_a_list_of_names_lends_them():
    first, second = listed("a.csv", "1,Celiac disease,"), ontology_of([], ["Coeliac disease"])
    assert osk.Merge(first, second, method="terms").added_terms["term"].tolist() == ["Coeliac disease"]
