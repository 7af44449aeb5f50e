"""What differs between two ontologies, by id."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.strings import flags
from ordersketch_core.ontology.assembly import with_column
from ordersketch_core.ontology.ontology import Ontology

FIELDS = ("label", "definition", "placeholder", "retired")


@dataclass(frozen=True)
class Differences:
    """Tables by id. Retired concepts count too, and origins do not."""

    added: pa.Table  # concepts, as the new ontology has them
    removed: pa.Table  # concepts, as the old one has them
    changed: pa.Table  # id, then each of `FIELDS` as it is now and, with the prefix old_, as it was
    added_links: pa.Table  # child, parent
    removed_links: pa.Table
    added_facts: pa.Table  # concept, kind, value
    removed_facts: pa.Table

    def __bool__(self) -> bool:
        return any(len(table) for table in vars(self).values())


def compare(old: Ontology, new: Ontology) -> Differences:
    old_row, new_row = old.id_index.find(new.ids), new.id_index.find(old.ids)
    after = new.concept_table.filter(old_row >= 0).select(["id", *FIELDS])
    before = old.concept_table.take(old_row[old_row >= 0])
    differs = np.zeros(len(after), bool)
    for name in FIELDS:
        differs |= flags(pc.not_equal(after[name], before[name]))
        after = after.append_column(f"old_{name}", before[name])

    def only_in(first: Ontology, second: Ontology, table: str) -> pa.Table:
        rows_in_first = new_row if second is old else old_row
        ours, theirs = (getattr(side, table).drop_columns("origin") for side in (first, second))
        for name in {"child", "parent", "concept"}.intersection(theirs.column_names):
            theirs = with_column(theirs, name, rows_in_first[theirs[name].to_numpy()])
        numbered = ours.append_column("row", pa.array(np.arange(len(ours))))
        unmatched = numbered.join(theirs, ours.column_names, join_type="left anti", use_threads=False)
        return first.by_id(unmatched.sort_by("row").drop_columns("row"))

    return Differences(
        added=new.concept_table.filter(old_row < 0),
        removed=old.concept_table.filter(new_row < 0),
        changed=after.filter(differs),
        added_links=only_in(new, old, "link_table"),
        removed_links=only_in(old, new, "link_table"),
        added_facts=only_in(new, old, "fact_table"),
        removed_facts=only_in(old, new, "fact_table"),
    )
