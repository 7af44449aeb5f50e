"""Find the concepts of two ontologies that mean the same."""

from typing import TYPE_CHECKING

import pyarrow as pa

from ordersketch_core.arrays.strings import repeated
from ordersketch_core.merging.names import Names, join
from ordersketch_core.ontology import Ontology

if TYPE_CHECKING:
    import pandas as pd


def align(first: Ontology, second: Ontology, bridge: Ontology | None = None) -> "pd.DataFrame":
    """Mappings from `first` to `second`, in SSSOM's columns."""
    ours, theirs = Names(first), Names(second)
    left, right = ours.entries[ours.entries < len(first)], theirs.entries[theirs.entries < len(second)]
    here, there = join(ours.keys[left], theirs.keys[right], 1)
    subjects, objects = left[here], right[there]
    columns = {
        "subject_id": first.ids.take(subjects),
        "subject_label": first.labels.take(subjects),
        "predicate_id": repeated("skos:exactMatch", len(here)),
        "object_id": second.ids.take(objects),
        "object_label": second.labels.take(objects),
        "mapping_justification": repeated("semapv:LexicalMatching", len(here)),
        "confidence": pa.repeat(0.95, len(here)),
        "comment": repeated("The labels have the same words.", len(here)),
    }
    return pa.table(columns).sort_by("subject_id").to_pandas()
