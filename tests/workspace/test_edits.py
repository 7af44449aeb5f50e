"""Random edits, undos and reopenings against a plain model; and the edits that are more than one change."""

import copy
import tempfile
from pathlib import Path

import networkx as nx
import pytest
from hypothesis import settings, strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

import ordersketch_core as osk
from ordersketch_core.base.errors import EditError
from tests.support import graph_of, ontology_of

picks, words = st.integers(0, 50), st.sampled_from(["one", "two", "é"])


class Curation(RuleBasedStateMachine):
    """The plain model is a NetworkX graph of the live concepts, copied at every step."""

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        source = ontology_of([("a", "b"), ("b", "c"), ("c", "b"), ("d", "c")])
        self.tabs = [osk.Workspace.create(Path(self.folder.name) / "w", source)]
        self.past, self.future, self.minted = [graph_of(source)], [], set()
        for id, concept in self.past[0].nodes.items():
            concept.update(label=id, synonyms=set())

    def teardown(self):
        self.folder.cleanup()

    def pick(self, number):
        return sorted(self.past[-1])[number % len(self.past[-1])]

    def step(self):
        self.past.append(copy.deepcopy(self.past[-1]))
        self.future.clear()
        self.tabs.reverse()
        return self.tabs[0], self.past[-1]

    @rule(parent=picks, label=words)
    def add(self, parent, label):
        parent, (workspace, graph) = self.pick(parent), self.step()
        id = workspace.add_concept(None, label, [parent])
        assert id not in self.minted
        self.minted.add(id)
        graph.add_node(id, label=label, synonyms=set())
        graph.add_edge(id, parent)

    @rule(child=picks, parent=picks)
    def toggle_link(self, child, parent):
        link, (workspace, graph) = (self.pick(child), self.pick(parent)), self.step()
        present = graph.has_edge(*link)
        (workspace.remove_link if present else workspace.add_link)(*link)
        (graph.remove_edge if present else graph.add_edge)(*link)

    @rule(id=picks)
    def rename(self, id):
        id, (workspace, graph) = self.pick(id), self.step()
        graph.nodes[id]["label"] += "x"
        workspace.rename(id, graph.nodes[id]["label"])

    @rule(id=picks, term=words)
    def toggle_synonym(self, id, term):
        id, (workspace, graph) = self.pick(id), self.step()
        (workspace.remove_synonym if term in graph.nodes[id]["synonyms"] else workspace.add_synonym)(id, term)
        graph.nodes[id]["synonyms"] ^= {term}

    @precondition(lambda self: len(self.past[-1]) > 2)
    @rule(id=picks)
    def retire(self, id):
        id, (workspace, graph) = self.pick(id), self.step()
        workspace.retire(id)
        graph.add_edges_from([(low, high) for low in graph.pred[id] for high in graph[id] if low != high])
        graph.remove_node(id)

    @precondition(lambda self: len(self.past[-1]) > 2)
    @rule(id=picks)
    def merge(self, id):
        keep, absorb, (workspace, graph) = self.pick(id), self.pick(id + 1), self.step()
        workspace.merge_concepts(keep, absorb)
        kept, gone = graph.nodes[keep], graph.nodes[absorb]
        kept["synonyms"] |= (gone["synonyms"] | {gone["label"]} - {absorb}) - {kept["label"]}
        graph.add_edges_from([(low, keep) for low in graph.pred[absorb] if low != keep])
        graph.add_edges_from([(keep, high) for high in graph[absorb] if high != keep])
        graph.remove_node(absorb)
        assert workspace.model.is_a(absorb, keep)[0]

    @precondition(lambda self: len(self.past) > 1)
    @rule()
    def undo(self):
        self.tabs[0].undo()
        self.future.append(self.past.pop())

    @precondition(lambda self: self.future)
    @rule()
    def redo(self):
        self.tabs[-1].redo()
        self.past.append(self.future.pop())

    @rule()
    def reopen(self):
        self.tabs = [osk.Workspace.open(self.tabs[0].path), self.tabs[0]]

    @rule(child=picks)
    def preview(self, child):
        workspace = self.tabs[0]
        assert workspace.plan(workspace.retire, self.pick(child))

    @invariant()
    def every_tab_shows_the_model(self):
        graph = self.past[-1]
        for ontology in (workspace.ontology for workspace in self.tabs):
            assert ontology.concepts.set_index("id")["label"].to_dict() == nx.get_node_attributes(graph, "label")
            assert sorted(ontology.links[["child", "parent"]].itertuples(index=False)) == sorted(graph.edges)
            synonyms = [(id, term) for id, terms in graph.nodes("synonyms") for term in terms]
            assert sorted(ontology.synonyms[["id", "synonym"]].itertuples(index=False)) == sorted(synonyms)


TestCuration = Curation.TestCase
TestCuration.settings = settings(max_examples=20, stateful_step_count=25)


def test_a_retired_concept_hands_its_children_to_its_replacement(workspace):
    workspace.retire("grippe", "flu")
    assert workspace.model.parents("avian")["id"].tolist() == ["flu"]
    assert workspace.ontology.retired[["id", "replaced_by"]].to_numpy().tolist() == [["grippe", "flu"]]
    with pytest.raises(EditError, match="retired"):
        workspace.add_link("avian", "grippe")


def test_move_reverse_and_define(workspace):
    workspace.move("avian", "grippe", "flu")
    workspace.reverse_link("grippe", "disease")
    workspace.define("flu", " Influenza. ")
    assert workspace.model.chain("avian", "grippe")["id"].tolist() == [
        "avian",
        "flu",
        "infection",
        "disease",
        "grippe",
    ]
    assert workspace.ontology.concept("flu").definition == "Influenza."
