"""Bring an OWL source that was stored in format 1 into line with the current reader.

Otherwise an export, which patches the original file, would write each difference between the readers as an edit.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.strings import among, repeated
from ordersketch_core.files.formats.rdf.parsing import parse_graph
from ordersketch_core.files.formats.rdf.reader import Reading
from ordersketch_core.files.formats.rdf.vocabulary import OWL
from ordersketch_core.files.options import ReadOptions
from ordersketch_core.ontology.assembly import assemble, with_column
from ordersketch_core.ontology.differences import compare
from ordersketch_core.ontology.kinds import RELATION
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.ontology.source import Source


class _EarlierReading(Reading):
    """Format 1's reader: oboInOwl:ObsoleteClass and an alt_id's class are concepts, and shorthands are ignored."""

    NO_CONCEPTS = (OWL + "Thing", OWL + "Nothing")

    @cached_property
    def is_alias(self) -> Array:
        return np.zeros(len(self.graph.is_named), bool)

    def shorthands(self, nodes: Array) -> list[str]:
        return [""] * len(nodes)


def renamed_relations(source: Source) -> dict[str, str]:
    """Map format 1's kind of fact for each relation, made from its label, to the kind made from its shorthand."""
    if b"shorthand" not in (content := source.original("rdf")):
        return {}
    graph = parse_graph(source.name, content)
    language = ReadOptions(**source.options).language
    names = {iri: name for name, iri in Reading(graph, language).used_relations.items()}
    earlier = _EarlierReading(graph, language).used_relations
    return {RELATION + name: RELATION + names[iri] for name, iri in earlier.items() if iri in names}


def reread(stored: Ontology, fresh: Ontology) -> Ontology:
    """`stored`, which may have been edited, with the changes from the earlier reading of its file to `fresh`."""
    source = stored.source
    assert source.content
    earlier = _EarlierReading(parse_graph(source.name, source.content()), ReadOptions(**source.options).language)
    if not (differences := compare(earlier.ontology(), fresh)):
        return stored
    concepts = stored.concept_table.filter(~among(stored.ids, differences.removed["id"]))
    retired = differences.changed["id"].filter(differences.changed["retired"])
    concepts = with_column(concepts, "retired", pc.or_(concepts["retired"], among(concepts["id"], retired)))

    def changed(table: pa.Table, removed: pa.Table, added: pa.Table) -> pa.Table:
        numbered = stored.by_id(table).append_column("row", pa.array(np.arange(len(table))))
        kept = numbered.join(removed, removed.column_names, join_type="left anti").sort_by("row").drop_columns("row")
        return pa.concat_tables([kept, added.append_column("origin", repeated("", len(added)))])

    result = assemble(
        pa.concat_tables([concepts, differences.added]),
        changed(stored.link_table, differences.removed_links, differences.added_links),
        changed(stored.fact_table, differences.removed_facts, differences.added_facts),
    )
    return replace(result, source=source, notices=stored.notices)
