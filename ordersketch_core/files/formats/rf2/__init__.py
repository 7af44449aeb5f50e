"""SNOMED CT in Release Format 2: an edition, with any extensions that lie beside it."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base import progress
from ordersketch_core.base.errors import ReadError
from ordersketch_core.base.strings import Texts, texts
from ordersketch_core.files.file import File
from ordersketch_core.files.formats.release_rows import as_ids, facts, relation_name
from ordersketch_core.files.formats.rf2.components import Components
from ordersketch_core.files.formats.rf2.wording import wording
from ordersketch_core.files.options import ReadOptions
from ordersketch_core.ontology.assembly import assemble
from ordersketch_core.ontology.kinds import ANNOTATION, RELATION, REPLACED_BY
from ordersketch_core.ontology.ontology import Ontology

IS_A = 116680003
INFERRED, STATED, ADDITIONAL = 900000000000011006, 900000000000010007, 900000000000227009
_ASSOCIATIONS = {
    900000000000526001: REPLACED_BY,
    900000000000527005: REPLACED_BY,  # same as
    900000000000523009: ANNOTATION + "consider",  # possibly equivalent to: one for each meaning of an ambiguous concept
    1186921001: ANNOTATION + "consider",  # possibly replaced by
    900000000000530003: ANNOTATION + "alternative",
    1186924009: ANNOTATION + "partially_equivalent_to",
    900000000000528000: ANNOTATION + "was_a",
}


def read(files: list[File], options: ReadOptions) -> Ontology:
    components = Components(files)
    concepts = components.current("Concept").group_by("id", use_threads=False).aggregate([("active", "max")])
    if not len(concepts):
        raise ReadError("SNOMED CT", "its sct2_Concept file holds no concepts.")
    index, ids = pd.Index(concepts["id"].to_numpy()), as_ids(concepts["id"])
    relationships = components.active("Relationship")
    associations = components.active("Association")
    labels, definitions, terms = wording(components, index, ids, options.language)

    progress.report("Linking concepts")
    types, characteristics = (relationships[name].to_numpy() for name in ("typeId", "characteristicTypeId"))
    # The stated file is never read, so a row of the inferred file that is marked as stated holds too.
    defining = (characteristics == INFERRED) | (characteristics == STATED)
    links = relationships.filter((types == IS_A) & defining)
    attributes = relationships.filter((types != IS_A) & (defining | (characteristics == ADDITIONAL)))
    return assemble(
        {
            "id": ids,
            "label": labels,
            "definition": definitions,
            "retired": concepts["active_max"].to_numpy() == 0,
        },
        {"child": as_ids(links["sourceId"]), "parent": as_ids(links["destinationId"])},
        pa.concat_tables([*terms, _relations(attributes, index, labels), _history(associations)]),
        components.notices,
    )


def _relations(attributes: pa.Table, index: pd.Index, labels: Texts) -> pa.Table:
    """One fact for each attribute, though several role groups may state it."""
    positions, types = pd.factorize(attributes["typeId"].to_numpy())
    type_labels = [labels[row].as_py() if row >= 0 else "" for row in index.get_indexer(types)]
    names = [label or str(type) for label, type in zip(type_labels, types, strict=True)]
    kinds = texts([RELATION + relation_name(name) for name in names]).take(positions)
    return facts(as_ids(attributes["sourceId"]), kinds, as_ids(attributes["destinationId"]))


def _history(associations: pa.Table) -> pa.Table:
    known = pa.array(list(_ASSOCIATIONS))
    associations = associations.filter(pc.is_in(associations["refsetId"], known))
    kinds = texts(list(_ASSOCIATIONS.values())).take(pc.index_in(associations["refsetId"], known))
    retired, targets = associations["referencedComponentId"], associations["targetComponentId"]
    return facts(as_ids(retired), kinds, as_ids(targets))
