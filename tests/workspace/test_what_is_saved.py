"""Random curation of an ontology with logical definitions: what is saved and exported is the plan, and no more."""

import tempfile
from pathlib import Path

import rdflib
from hypothesis import settings, strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

import ordersketch_core as osk
from ordersketch_core.base.errors import EditError
from ordersketch_core.files.reading import read_bytes
from ordersketch_core.files.writing import write_bytes
from ordersketch_core.ontology import logic
from ordersketch_core.workspace import conflicts, settling
from ordersketch_core.workspace.upgrade import SIDES
from tests.support import assert_differs_by, assert_same, contents, obo

TERMS = {
    "X:0": "name: thing; comment: stays",
    "X:1": "name: disease; is_a: X:0; disjoint_from: X:2",
    "X:2": 'name: organ; is_a: X:0; synonym: "viscus" EXACT []',
    "X:3": "name: lung; is_a: X:2; comment: stays too",
    "X:4": "name: lobe; is_a: X:2; relationship: part_of X:3",
    "X:5": "name: lung disease; intersection_of: X:1; intersection_of: site X:3",
    "X:6": 'name: lobar disease; def: "Of a lobe." []; is_a: X:5; intersection_of: X:1; intersection_of: site X:4',
    "X:7": "name: airway; is_a: X:2; union_of: X:3; union_of: X:4",
}
RELEASES = [
    {},
    {"X:4": "name: pulmonary lobe; is_a: X:3", "X:8": "name: one; is_a: X:5; relationship: site X:4"},
    {"X:7": "name: obsolete airway; is_obsolete: true; replaced_by: X:3", "X:1": "name: disorder; is_a: X:0"},
    {"X:7": None, "X:6": "name: lobar disease; intersection_of: X:5; intersection_of: site X:4"},
]
picks, words = st.integers(0, 50), st.sampled_from(["one", "two", "lung"])


class PlannedCuration(RuleBasedStateMachine):
    @initialize(ending=st.sampled_from([".obo", ".ttl"]))
    def start(self, ending):
        self.folder, self.ending = tempfile.TemporaryDirectory(), ending
        self.workspace = osk.Workspace.create(Path(self.folder.name) / "w", self.release({}))
        self.past = []

    def teardown(self):
        if hasattr(self, "folder"):
            self.folder.cleanup()

    def release(self, changed):
        return read_bytes("x" + self.ending, write_bytes(obo(**TERMS | changed), self.ending))

    def pick(self, number):
        ids = sorted(self.workspace.ontology.concepts["id"])
        return ids[number % len(ids)]

    def save(self, edit, *arguments, start=None):
        workspace, before = self.workspace, self.workspace.ontology
        try:
            plan = workspace.plan(edit, *arguments)
        except EditError:
            return
        assert all(concern.text for concern in plan.concerns) and all(plan.changes["sentence"])
        assert workspace.ontology is before
        plan.apply()
        reopened = osk.Workspace.open(workspace.path)
        assert_differs_by(before if start is None else start, reopened.ontology, plan.changes.itertuples(index=False))
        if plan:
            assert reopened.history()["what"][0] == plan.summary
            self.past.append(before)
        if start is None and not any(concern.kind == "logic" for concern in plan.concerns):
            assert definitions(reopened.ontology) >= definitions(before)

    @rule(method=st.sampled_from(["add_link", "merge_concepts", "retire"]), first=picks, second=picks)
    def edit_two(self, method, first, second):
        self.save(getattr(self.workspace, method), self.pick(first), self.pick(second))

    @rule(method=st.sampled_from(["rename", "define", "add_synonym"]), id=picks, text=words)
    def reword(self, method, id, text):
        self.save(getattr(self.workspace, method), self.pick(id), text)

    @rule(id=picks, to=st.none() | picks)
    def unlink_or_move(self, id, to):
        for parent in list(self.workspace.draft.parents(id := self.pick(id)))[:1]:
            if to is None:
                self.save(self.workspace.remove_link, id, parent)
            else:
                self.save(self.workspace.move, id, parent, self.pick(to))

    @rule(parent=picks, label=words)
    def add(self, parent, label):
        self.save(self.workspace.add_concept, None, label, [self.pick(parent)])

    @precondition(lambda self: len(self.workspace.ontology) > 2)
    @rule(id=picks)
    def retire(self, id):
        self.save(self.workspace.retire, self.pick(id))

    @rule(changed=st.sampled_from(RELEASES))
    def upgrade(self, changed):
        self.save(self.workspace.upgrade, release := self.release(changed), start=release)

    @precondition(lambda self: conflicts.waiting_conflicts(self.workspace.draft))
    @rule(which=picks, way=picks)
    def settle(self, which, way):
        waiting = conflicts.waiting_conflicts(draft := self.workspace.draft)
        key = list(waiting)[which % len(waiting)]
        assert waiting[key].reason(draft, SIDES)
        choices = list(settling.ways_to_settle(waiting[key], draft, SIDES))
        self.save(self.workspace.settle, key, choices[way % len(choices)])
        assert key not in conflicts.waiting_conflicts(self.workspace.draft)

    @precondition(lambda self: self.past)
    @rule()
    def undo(self):
        self.workspace.undo()
        assert_same(self.workspace.ontology, self.past.pop())

    @invariant()
    def nothing_live_touches_what_is_retired(self):
        concepts, links, facts = contents(self.workspace.ontology)
        axioms = [(id, *logic.mentioned(kind, value)) for id, kind, value in facts if kind.startswith(logic.AXIOMS)]
        assert [ends for ends in [*links, *axioms] if any(concepts[id]["retired"] for id in ends)] == []

    @invariant()
    def the_export_differs_by_the_edits_alone(self):
        edited, source = self.workspace.ontology, self.workspace.source
        written = write_bytes(edited, self.ending)
        assert_same(read_bytes("x" + self.ending, written), edited)
        touched = {change.concept for entry in self.workspace.log.in_force for change in entry.changes}
        said = stanzas if self.ending == ".obo" else descriptions
        old, new = said(source.source.content()), said(written)
        assert {id: old[id] for id in old.keys() - touched} == {id: new[id] for id in old.keys() - touched}
        assert written.count(b"stays") == source.source.content().count(b"stays")


def definitions(ontology):
    return set(ontology.facts("logic:")["value"].to_pylist())


def stanzas(text):
    return {
        stanza.split()[1]: stanza.strip() for stanza in text.decode().replace("[Typedef]", "[Term]").split("[Term]")[1:]
    }


def descriptions(text):
    """By rdflib: all that is said of each class, with blank nodes spelled out."""
    graph = rdflib.Graph().parse(data=text, format="turtle")

    def spelled(node):
        return sorted(
            (str(p), str(spelled(o) if isinstance(o, rdflib.BNode) else o)) for p, o in graph.predicate_objects(node)
        )

    named = (node for node in graph.subjects(rdflib.RDF.type, rdflib.OWL.Class) if isinstance(node, rdflib.URIRef))
    return {str(node).rpartition("/")[2].replace("_", ":"): spelled(node) for node in named}


TestPlannedCuration = PlannedCuration.TestCase
TestPlannedCuration.settings = settings(max_examples=25, stateful_step_count=14)
