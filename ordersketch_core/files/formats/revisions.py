"""The logical definitions that were changed, which a patch edits where they stand."""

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
    redirects: dict[Condition, Condition]  # for conditions that gave way to one about their concept's successor


def revisions(stated: pa.Table, edited: Ontology) -> list[Revision]:
    """Where one of the `stated` definitions, which are by id, went and one of the same kind came.

    A partly read definition counts only if it was merely redirected. Otherwise it is another definition,
    to which the unread parts of the old one do not belong.
    """
    columns = ["concept", "kind", "value"]
    theirs, ours = (it.select(columns) for it in (stated, edited.by_id(edited.facts(LOGICAL, retired=True))))
    removed, added = (
        one.join(other, columns, join_type="left anti", use_threads=False)
        for one, other in [(theirs, ours), (ours, theirs)]
    )
    pairs = removed.join(added, ["concept", "kind"], join_type="inner", right_suffix="_new", use_threads=False)
    rows = sorted({(row["concept"], row["kind"], row["value"], row["value_new"]) for row in pairs.to_pylist()})
    counts, found = Counter(row[:2] for row in rows), []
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
