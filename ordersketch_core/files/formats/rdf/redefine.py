"""Change a logical definition where it stands, so that its other members and its annotations stay."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.strings import texts
from ordersketch_core.files.formats.rdf import vocabulary as vocab
from ordersketch_core.files.formats.rdf.editor import Editor, source_phrasing
from ordersketch_core.files.formats.rdf.expressions import Lists
from ordersketch_core.files.formats.rdf.graph import Graph, triples
from ordersketch_core.files.formats.rdf.reader import Reading
from ordersketch_core.files.formats.revisions import Revision, revisions
from ordersketch_core.ontology.kinds import ANY_OF, IS_A
from ordersketch_core.ontology.logic import Condition, conditions
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.ontology.prefixes import PrefixMap


def redefined(reading: Reading, edited: Ontology, prefixes: PrefixMap) -> Reading:
    changes = revisions(reading.logical_facts, edited)
    by_fact = {(change.concept, change.kind, change.old): change for change in changes}
    if not by_fact:
        return reading
    graph, phrasing, editor = reading.graph, source_phrasing(reading, prefixes), Editor(reading.graph)
    is_revised = pc.field("concept").isin(texts([concept for concept, _, _ in by_fact]))
    members = reading.conditions.filter(is_revised & (pc.field("relation") != "")).to_pylist()
    meanings = {member["node"]: Condition(member["relation"], member["id"]) for member in members}
    lists = Lists(graph)
    operands = np.maximum(graph.follow(vocab.INTERSECTION), graph.follow(vocab.UNION))  # each expression's list, or -1
    subclass_rows = graph.rows(vocab.SUBCLASS)
    plain = editor.shapes.nodes[graph.object[subclass_rows]]

    def term(member: int | Condition) -> str:
        if not isinstance(member, Condition):
            return graph.terms[member].as_py()
        terms, parts = phrasing.conditions(texts([member.relation]), texts([member.id]))
        editor.added += parts
        return terms[0].as_py()

    rows, relisted = [], {}
    for fact in reading.logical_facts.filter(is_revised).to_pylist():
        if not (revision := by_fact.get((fact["concept"], fact["kind"], fact["value"]))):
            continue
        head = operands[fact["node"]] if operands[fact["node"]] >= 0 else fact["node"]
        old, subject = lists.members(head), graph.subject[fact["row"]]
        new = _revised(old, meanings, revision)
        relisted[head] = list(map(term, new))
        rows.append(fact["row"])
        # Where the old conditions were plain superclasses too, so are the new.
        gone = editor.shapes.nodes[[node for node in old if node not in new]]
        if revision.kind != ANY_OF and np.isin(gone, plain[graph.subject[subclass_rows] == subject]).any():
            superclasses = texts([term(member) for member in new if isinstance(member, Condition)])
            editor.added.append(triples(graph.terms.take([subject] * len(superclasses)), vocab.SUBCLASS, superclasses))
    editor.relist({head: terms for head, terms in relisted.items() if terms})
    _share_targets(editor, np.array(rows, int))
    return Reading(Graph(pa.concat_tables(editor.result()), {}), reading.language)


def _revised(nodes: list[int], meanings: Mapping[int, Condition], revision: Revision) -> list[int | Condition]:
    """A list's members: the nodes that stay, and the conditions that come."""
    old, new = set(conditions(revision.old)), conditions(revision.new)
    stated = {meanings.get(node) for node in nodes}
    members: list[int | Condition] = []
    for node in nodes:
        if node not in meanings or meanings[node] in new:
            members.append(node)
        elif (heir := revision.redirects.get(meanings[node])) and heir not in stated and heir not in members:
            members.append(heir)
    added = [condition for condition in new if condition not in old and condition not in revision.redirects.values()]
    genera = [condition for condition in added if condition.relation == IS_A]
    differentiae = [condition for condition in added if condition.relation != IS_A]
    return [*genera, *members, *differentiae]


def _share_targets(editor: Editor, rows: Array) -> None:
    """Point the annotations of these rows at the edited expressions, since a copy of their own would go stale."""
    graph = editor.graph
    row_of_hash = dict(zip(editor.shapes.statements(rows), rows, strict=True))
    targets, statements = editor.shapes.annotations()
    is_stale = np.isin(statements, editor.shapes.statements(rows))
    editor.dropped[targets[is_stale]] = True
    expressions = graph.object_terms.take(np.array([row_of_hash[statement] for statement in statements[is_stale]], int))
    editor.added.append(triples(graph.terms.take(graph.subject[targets[is_stale]]), vocab.TARGET, expressions))
