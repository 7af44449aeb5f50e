from dataclasses import replace

import networkx as nx
import pytest
from hypothesis import given, strategies as st

from ordersketch_core.base.errors import UsageError
from ordersketch_core.matching.related_terms import add_related_terms, hierarchy_from_synonyms
from ordersketch_core.ontology.assembly import Records
from ordersketch_core.ontology.kinds import ALL_OF, ANY_OF, BROAD, DISJOINT, EXACT, RELATED, RELATION
from ordersketch_core.ontology.source import Source
from tests.support import graph_of, ontologies

TABLE_1 = {
    "Skull": ["Cranium", "Skulls", "Calvaria", "Calvarium"],
    "Suture Techniques": ["Suture Technique", "Technique, Suture", "Technics, Suture"],
    "Skull Fractures": ["Non-Depressed Skull Fractures", "Linear Skull Fractures"],
}


def thesaurus(entries, name="MeSH", facts=()):
    records = Records(facts=list(facts))
    for label, synonyms in entries.items():
        records.concept(label, label)
        for synonym in synonyms:
            records.fact(label, EXACT, synonym)
    return replace(records.assemble(), source=Source(name))


def test_table_1_of_the_paper():
    suture = "Entire occipitomastoid suture of skull (body structure)"
    first = thesaurus({suture: [], "Sandals (physical object)": []}, "SNOMED")
    decoys = {
        "Body Structure": ["Body Structures"],  # only the semantic tag
        "Quality of Life": ["Standard of Living"],  # only a stop word
        "Cephalometry": ["Skull Measurement"],  # only a synonym
        "Skull Base": ["Basicranium"],  # only the label
    }
    merged = add_related_terms(first, thesaurus(TABLE_1 | decoys), candidates=10, only_matched=True)
    assert merged.concepts["id"].tolist() == [suture] and merged.source.identity == first.source.edited().identity
    assert sorted(merged.synonyms["synonym"]) == sorted(term for label in TABLE_1 for term in [label, *TABLE_1[label]])
    assert set(zip(merged.synonyms["scope"], merged.synonyms["origin"], strict=True)) == {("related", "MeSH")}


def test_nothing_is_demoted_or_repeated():
    merged = add_related_terms(thesaurus({"skull": ["CRANIUM"]}), thesaurus(TABLE_1), candidates=1)
    assert merged.concept("skull").facts == {EXACT: ["CRANIUM"], RELATED: ["Skulls", "Calvaria", "Calvarium"]}
    assert add_related_terms(merged, thesaurus(TABLE_1), candidates=1).fact_table == merged.fact_table


def test_a_definition_goes_with_any_of_its_concepts_or_links():
    facts = [("skull", ANY_OF, "is_a bone\nis_a gone"), ("bone", ANY_OF, "is_a elsewhere\nis_a skull")]
    first = thesaurus({"skull": [], "bone": [], "gone": []}, facts=[*facts, ("skull", DISJOINT, "gone")])
    merged = add_related_terms(first, thesaurus({"skull": ["skull cap"], "bone": ["a bone"]}), only_matched=True)
    assert [merged.concept(id).facts.keys() - {RELATED} for id in ("skull", "bone")] == [set(), {ANY_OF}]
    assert merged.notices[0].startswith("1 logical definition ")
    flat = hierarchy_from_synonyms(thesaurus({"skull": []}, facts=[("skull", ALL_OF, "is_a bone\nsite head")]))
    assert (len(flat.fact_table), len(flat.notices)) == (0, 1)


@given(ontologies(), st.data())
def test_only_matched_keeps_the_order(first, data):
    kept = data.draw(st.sets(st.sampled_from(first.ids.to_pylist())))
    merged = add_related_terms(first, thesaurus({id: [f"{id} again"] for id in sorted(kept)}), only_matched=True)
    before, after = graph_of(first), graph_of(merged)
    assert set(after) == kept
    assert all(nx.descendants(after, id) == nx.descendants(before, id) & kept for id in kept)
    assert set(nx.nodes_with_selfloops(after)) == set(nx.nodes_with_selfloops(before)) & kept
    assert not merged.links.duplicated().any()


def test_relations_to_dropped_concepts_go_with_them():
    first = thesaurus({"Head": [], "Skull": []}, facts=[("Skull", RELATION + "part_of", "Head")])
    assert list(add_related_terms(first, thesaurus(TABLE_1), only_matched=True).concept("Skull").facts) == [RELATED]


def test_candidates_are_bounded():
    with pytest.raises(UsageError, match="from 1 to"):
        add_related_terms(thesaurus({}), thesaurus({}), candidates=0)


def test_hierarchy_from_synonyms_has_depth_one():
    entries = {
        "Skull": ["Cranium", "Calvaria", "SKULL"],
        "Vault": ["calvaria"],
        "Cranium": [],
        "Flu": ["Grippe"],
        "Grippe": ["Flu"],
    }
    ontology = thesaurus(entries, facts=[("Skull", BROAD, "Bone")])
    derived = hierarchy_from_synonyms(ontology)
    links = {(derived.label(child), parent) for child, parent in graph_of(derived).edges}
    assert links == {("Cranium", "Skull"), ("Calvaria", "Skull"), ("Calvaria", "Vault")}
    assert set(derived.synonyms["synonym"]) == {"SKULL", "Bone", "Flu", "Grippe"}
    assert derived.source == ontology.source.edited()
