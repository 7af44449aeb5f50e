"""Hand the axioms of retired classes over to their successors, whether or not the ontology models them.

Axioms keep their annotations. The patch that follows takes back any link or fact that the edits did not hand over.
"""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.notices import Notice
from ordersketch_core.base.strings import Texts, texts
from ordersketch_core.files.formats.rdf import vocabulary as vocab
from ordersketch_core.files.formats.rdf.editor import Editor, source_phrasing
from ordersketch_core.files.formats.rdf.expressions import Lists, Shapes
from ordersketch_core.files.formats.rdf.graph import Graph, triples
from ordersketch_core.files.formats.rdf.reader import Reading
from ordersketch_core.files.formats.retirements import Retirements
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.ontology.prefixes import PrefixMap

_OPERATORS = (vocab.INTERSECTION, vocab.UNION, vocab.OWL + "complementOf", vocab.OWL + "oneOf", vocab.ON_PROPERTY)
_DISJOINT_UNION = vocab.OWL + "disjointUnionOf"
_LISTS = (vocab.INTERSECTION, vocab.UNION, _DISJOINT_UNION, vocab.MEMBERS)
# Properties whose subject is the class that the axiom is about, and those whose object may be a class.
_ABOUT = (vocab.SUBCLASS, vocab.EQUIVALENT, vocab.DISJOINT, _DISJOINT_UNION, vocab.OWL + "hasKey", *_OPERATORS)
_NAMING = (
    *(vocab.SUBCLASS, vocab.EQUIVALENT, vocab.DISJOINT, vocab.SOME, vocab.FIRST, vocab.TYPE),
    *(vocab.RDFS + "domain", vocab.RDFS + "range"),
    *(vocab.OWL + "allValuesFrom", vocab.OWL + "onClass", vocab.OWL + "complementOf", vocab.SWRL + "classPredicate"),
)


def carried_over(reading: Reading, edited: Ontology, prefixes: PrefixMap) -> Reading:
    retirements = _retirements(reading, edited)
    if not retirements.ids:
        return reading
    reading = Reading(Graph(_without_own_axioms(reading, retirements).result()[0], {}), reading.language)
    redirected = Graph(_redirected(reading, retirements, prefixes), {})
    return Reading(Graph(_without_repeats(reading.graph, redirected), {}), reading.language)


def left_behind(reading: Reading, edited: Ontology) -> list[Notice]:
    """A notice, if unread axioms will go on naming classes that were retired with no successor."""
    retirements = _retirements(reading, edited)
    if not retirements.unreplaced:
        return []
    graph, editor = reading.graph, _without_own_axioms(reading, retirements)
    rows, nodes = reading.superclasses
    is_unread = ~editor.dropped[rows] & graph.is_blank[nodes] & ~np.isin(nodes, reading.facts["node"].to_numpy())
    classes, members = graph.terms.take(graph.subject[rows[is_unread]]), graph.terms.take(nodes[is_unread])
    # Drop all that the ontology models, to see what the rest names. Unread members of definitions must survive that.
    editor.added.append(triples(classes, vocab.SUBCLASS, members))
    modelled = np.append(reading.links["row"].to_numpy(), reading.facts["row"].to_numpy())
    editor.dropped[modelled[(reading.is_concept | graph.having(vocab.MEMBERS))[graph.subject[modelled]]]] = True
    editor.prune()
    named = graph.object[np.setdiff1d(graph.rows(*_NAMING), np.flatnonzero(editor.dropped))]
    return retirements.losses(set(graph.ids.take(np.unique(named[graph.is_named[named]])).to_pylist()))


def _retirements(reading: Reading, edited: Ontology) -> Retirements:
    if reading.skos:  # which has no axioms
        return Retirements([], {}, {})
    return Retirements.since(reading.graph.ids.take(np.flatnonzero(reading.is_retired)), edited)


def _without_own_axioms(reading: Reading, retirements: Retirements) -> Editor:
    """Drop the retired classes' axioms, except those that `Retirements.inherited` moves to a successor."""
    graph, merged = reading.graph, retirements.merged
    editor = Editor(graph)
    rows = graph.rows(*_ABOUT)
    editor.dropped[rows[reading.nodes(texts(retirements.ids))[graph.subject[rows]]]] = True
    rows = rows[reading.nodes(texts([*merged, *merged.values()]))[graph.subject[rows]]]
    is_equivalence = np.isin(rows, graph.rows(vocab.EQUIVALENT))
    forms = np.zeros(len(rows), int)
    for form, operator in enumerate(_OPERATORS, 1):
        has_form = (graph.having(operator) & graph.is_blank)[graph.object[rows]]
        forms[is_equivalence & has_form | np.isin(rows, graph.rows(operator))] = form
    axioms = zip(rows.tolist(), graph.ids.take(graph.subject[rows]).to_pylist(), forms.tolist(), strict=True)
    editor.dropped[list(retirements.inherited(axioms))] = False
    return editor


def _redirected(reading: Reading, retirements: Retirements, prefixes: PrefixMap) -> pa.Table:
    """The same triples in the same order, with successors in place. Then declarations for those that are new."""
    graph, phrasing = reading.graph, source_phrasing(reading, prefixes)

    def replaced(column: Texts, nodes: Array, rows: Array, successors: Mapping[str, str]) -> Texts:
        mask = np.zeros(len(nodes), bool)
        mask[rows] = reading.nodes(texts(list(successors)))[nodes[rows]]
        ids = texts([successors[id] for id in graph.ids.take(nodes[mask]).to_pylist()])
        return pc.replace_with_mask(column, pa.array(mask), phrasing.terms(ids))

    subjects = replaced(texts(graph.triples["subject"]), graph.subject, graph.rows(*_ABOUT), retirements.merged)
    objects = replaced(graph.object_terms, graph.object, _annotating(graph, vocab.SOURCE, _ABOUT), retirements.merged)
    objects = replaced(objects, graph.object, _stating(graph, _NAMING), retirements.successors)
    heirs = pc.unique(texts(list(retirements.merged.values())))
    declarations = phrasing.declarations(heirs.filter(~reading.is_concept[reading.find(heirs)]))
    return pa.concat_tables([triples(subjects, texts(graph.triples["property"]), objects), declarations])


def _without_repeats(before: Graph, graph: Graph) -> pa.Table:
    """Remove the duplicate axioms and list members that arise where a class and its successor were both named."""
    editor = Editor(graph)
    rows = np.arange(len(before.triples))
    is_changed = np.zeros(len(graph.triples), bool)
    is_changed[rows] = Shapes(before).statements(rows) != editor.shapes.statements(rows)
    _drop_repeated_axioms(editor, is_changed)
    _drop_repeated_members(editor, is_changed)
    return pa.concat_tables(editor.result())


def _drop_repeated_axioms(editor: Editor, is_changed: Array) -> None:
    graph, shapes = editor.graph, editor.shapes
    rows = graph.rows(*_ABOUT, *_NAMING)
    rows = rows[graph.is_named[graph.subject[rows]]]
    rows = rows[np.argsort(is_changed[rows], kind="stable")]
    repeats = np.delete(rows, np.unique(shapes.statements(rows), return_index=True)[1])
    # Two definitions stay two, or a partly read definition would turn into a whole one.
    is_definition = np.isin(repeats, graph.rows(vocab.EQUIVALENT)) & graph.is_blank[graph.object[repeats]]
    editor.dropped[repeats[is_changed[repeats] & ~is_definition]] = True


def _drop_repeated_members(editor: Editor, is_changed: Array) -> None:
    graph, shapes = editor.graph, editor.shapes
    lists = Lists(graph)
    rows = _stating(graph, _LISTS)
    shortened = {}
    disjoint_unions, disjoint_sets = set(graph.rows(_DISJOINT_UNION)), set(graph.rows(vocab.MEMBERS))
    for row in rows[is_changed[rows]]:
        subject, members = graph.subject[row], lists.members(graph.object[row])
        distinct = list({shapes.nodes[node]: node for node in members}.values())
        if row in disjoint_sets and len(distinct) < 2:
            editor.dropped |= graph.subject == subject
        elif row in disjoint_unions and (len(distinct) < 2 or subject in distinct):
            editor.dropped[row] = True
        elif len(distinct) < len(members):
            shortened[graph.object[row]] = graph.terms.take(distinct).to_pylist()
    editor.relist(shortened)


def _stating(graph: Graph, properties: tuple[str, ...]) -> Array:
    """The rows of these properties, and those in which annotations repeat their objects."""
    return np.append(graph.rows(*properties), _annotating(graph, vocab.TARGET, properties))


def _annotating(graph: Graph, end: str, properties: tuple[str, ...]) -> Array:
    """The annotatedSource or annotatedTarget rows (`end`) of the owl:Axioms that annotate these properties."""
    rows = graph.rows(end)
    return rows[graph.among(*properties)[graph.follow(vocab.PROPERTY)[graph.subject[rows]]]]
