"""Find the logical definitions that were changed, so that a patch can edit them in place."""

from collections import Counter
from typing import NamedTuple

import pyarrow as pa

from ordersketch_core.ontology.kinds import LOGICAL, PARTLY_READ
from ordersketch_core.ontology.logic import Condition, conditions
from ordersketch_core.ontology.ontology import Ontology


class Revision(NamedTuple):
    concept: str
    kind: str
    old: str
    new: str
    redirects: dict[Condition, Condition]  # old condition to new, where a successor replaced the concept it names


def revisions(stated: pa.Table, edited: Ontology) -> list[Revision]:
    """The definitions in `stated` (the source's facts, by id) that `edited` replaces with one of the same kind.

    A partly read definition counts only if it was merely redirected. Otherwise it is another definition,
    to which the unread parts of the old one do not belong.
    """
    columns = ["concept", "kind", "value"]
    in_source = stated.select(columns)
    in_edited = edited.by_id(edited.facts(LOGICAL, retired=True)).select(columns)
    removed = in_source.join(in_edited, columns, join_type="left anti", use_threads=False)
    added = in_edited.join(in_source, columns, join_type="left anti", use_threads=False)
    pairs = removed.join(added, ["concept", "kind"], join_type="inner", right_suffix="_new", use_threads=False)
    rows = sorted({(row["concept"], row["kind"], row["value"], row["value_new"]) for row in pairs.to_pylist()})
    counts = Counter((concept, kind) for concept, kind, _, _ in rows)
    found = []
    for concept, kind, old, new in rows:
        before, after = set(conditions(old)), set(conditions(new))
        redirects = {
            gone: heir
            for gone in before - after
            for id in edited.successors(gone.id)
            if (heir := gone._replace(id=id)) in after
        }
        is_redirected = {redirects.get(condition, condition) for condition in before} == after
        if counts[concept, kind] == 1 and (is_redirected or kind != PARTLY_READ):
            found.append(Revision(concept, kind, old, new, redirects))
    return found
