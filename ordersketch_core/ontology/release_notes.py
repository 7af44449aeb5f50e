"""What changed from one ontology to another, in a curator's words."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arguments import checked
from ordersketch_core.base.strings import TEXT, Texts, repeated, texts
from ordersketch_core.ontology.differences import compare
from ordersketch_core.ontology.kinds import REPLACED_BY, SYNONYM
from ordersketch_core.ontology.ontology import Ontology

KINDS = ("new", "retired", "removed", "renamed", "moved", "redefined", "synonyms", "other")


@checked
def diff(old: Ontology, new: Ontology) -> pd.DataFrame:
    """List what changed from one ontology to another.

    Args:
        old: The earlier ontology.
        new: The later one.

    Returns:
        A row for each way in which a concept changed: change, id, label, before and after. A change is new, retired,
        removed, renamed, moved, redefined, synonyms or other.

    Raises:
        WrongTypeError: If an argument is of another type.

    Example:
        >>> changes = osk.diff(osk.read(osk.sample()), osk.read(osk.sample("clinical_with_loops.csv")))
        >>> changes.loc[0, ["change", "label"]].tolist()
        ['new', 'High blood pressure']
    """
    differences = compare(old, new)
    changed, added = differences.changed, differences.added

    def in_both(*columns: pa.ChunkedArray) -> Texts:
        """The distinct ids in these columns that are live in both ontologies."""
        ids = pc.unique(pa.concat_arrays([*map(texts, columns)]))
        old_rows, new_rows = old.id_index.find(ids), new.id_index.find(ids)
        return ids.filter((old_rows >= 0) & (old_rows < len(old)) & (new_rows >= 0) & (new_rows < len(new)))

    def notes(kind: str, ids: Texts, before: Texts = None, after: Texts = None, of: Ontology = new) -> pa.Table:
        ids = texts(ids)
        blank = repeated("", len(ids))
        sides = [blank if side is None else texts(side) for side in (before, after)]
        columns = [repeated(kind, len(ids)), ids, _labels(of, ids), *sides]
        return pa.table(columns, ["change", "id", "label", "before", "after"]).sort_by("id")

    def field_notes(kind: str, name: str) -> pa.Table:
        rows = changed.filter((pc.field(name) != pc.field(f"old_{name}")) & ~pc.field("retired"))
        return notes(kind, rows["id"], rows[f"old_{name}"], rows[name])

    def fact_notes(kind: str, wanted: pc.Expression) -> pa.Table:
        sides = [facts.filter(wanted) for facts in (differences.removed_facts, differences.added_facts)]
        ids = in_both(*(facts["concept"] for facts in sides))
        return notes(kind, ids, *(_listed(ids, facts["concept"], facts["value"]) for facts in sides))

    revived = changed.filter(pc.field("old_retired") & ~pc.field("retired"))
    fresh = pa.concat_arrays([texts(added.filter(~pc.field("retired"))["id"]), texts(revived["id"])])
    retired = texts(changed.filter(pc.field("retired") & ~pc.field("old_retired"))["id"])
    heirs = new.by_id(new.facts(REPLACED_BY, retired=True))
    removed = texts(differences.removed.filter(~pc.field("retired"))["id"])
    absorbers = new.rows(removed)  # the old id may live on as an alias
    moved = in_both(differences.added_links["child"], differences.removed_links["child"])
    is_synonym = pc.starts_with(pc.field("kind"), SYNONYM)
    tables = [
        notes("new", fresh, after=_parents(new, fresh)),
        notes("retired", retired, after=_listed(retired, heirs["concept"], _labels(new, texts(heirs["value"])))),
        notes("removed", removed, after=new.labels.take(pa.array(absorbers, mask=absorbers < 0)), of=old),
        field_notes("renamed", "label"),
        notes("moved", moved, _parents(old, moved), _parents(new, moved)),
        field_notes("redefined", "definition"),
        fact_notes("synonyms", is_synonym),
        fact_notes("other", ~is_synonym),
    ]
    return pa.concat_tables(tables).to_pandas()


def _labels(ontology: Ontology, ids: Texts) -> Texts:
    rows = ontology.id_index.find(ids)
    return pc.coalesce(ontology.labels.take(pa.array(rows, mask=rows < 0)), ids)


def _parents(ontology: Ontology, ids: Texts) -> Texts:
    links = ontology.link_table
    links = links.filter(np.isin(links["child"].to_numpy(), ontology.id_index.find(ids)))
    return _listed(ids, ontology.ids.take(links["child"]), ontology.labels.take(links["parent"]))


def _listed(ids: Texts, owners: Texts, values: Texts) -> Texts:
    """For each id, the values that it owns, joined by semicolons."""
    lists = pa.table({"id": owners, "value": values}).group_by("id", use_threads=False).aggregate([("value", "list")])
    joined = pc.binary_join(lists["value_list"], pa.scalar("; ", TEXT))
    return texts(joined.take(pc.index_in(ids, texts(lists["id"]))))
