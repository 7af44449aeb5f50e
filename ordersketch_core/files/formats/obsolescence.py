"""The ways in which OBO, OWL and OBO Graphs say that a concept is obsolete, other than by their flag."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from ordersketch_core.base.notices import listing
from ordersketch_core.base.phrasing import counted
from ordersketch_core.base.strings import flags
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.ontology.well_known import PREFIXES

OBSOLETE_CLASS = PREFIXES["oboInOwl"] + "ObsoleteClass"  # older files put what is retired beneath it


def with_obsolete_labels_named(ontology: Ontology) -> Ontology:
    """Add a notice of live concepts whose labels start with "obsolete". A label alone does not retire a concept."""
    labels = ontology.labels[: len(ontology)]
    # A cheap filter first, so that the regular expression sees few labels.
    rows = np.flatnonzero(flags(pc.starts_with(labels, "obsolete")) | flags(pc.starts_with(labels, "O")))
    rows = rows[flags(pc.match_substring_regex(labels.take(rows), "(?i)^obsolete[ :_]"))]
    if not len(rows):
        return ontology
    what = f"{counted(len(rows), 'concept')} called obsolete but not marked so, kept as current:"
    notice = listing(what, "assumed", ontology.ids.take(rows[:5]).to_pylist(), len(rows))
    return replace(ontology, notices=(*ontology.notices, notice))
