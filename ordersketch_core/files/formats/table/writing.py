"""The plain table, with whichever further columns an ontology needs in order to read back the same."""

from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.notices import Notice
from ordersketch_core.base.strings import texts
from ordersketch_core.files.table.cells import as_cells, escaped, escaped_ids
from ordersketch_core.files.table.delimited import csv_bytes
from ordersketch_core.files.table.headers import FACT_KINDS, header_of
from ordersketch_core.files.table.workbook import write_sheet
from ordersketch_core.ontology.kinds import EXACT, RELATED, REPLACED_BY
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.ontology.prefixes import lost_prefixes


def write(ontology: Ontology, stream: IO[bytes], ending: str) -> None:
    table = _table(ontology)
    if ending == ".xlsx":
        write_sheet(table, stream)
    else:
        stream.write(csv_bytes(table, "\t" if ending == ".tsv" else ","))


def losses(ontology: Ontology, ending: str) -> list[Notice]:
    """No fact, since every kind can have a column."""
    return lost_prefixes(ontology)


def _table(ontology: Ontology) -> pa.Table:
    concepts, links, facts = ontology.concept_table, ontology.link_table, ontology.fact_table
    ids = escaped_ids(ontology.ids)

    def fact_column(kind: str) -> pa.Array:
        stated = facts.filter(pc.equal(facts["kind"], kind))
        values = (escaped_ids if kind == REPLACED_BY else escaped)(texts(stated["value"]))
        return as_cells(stated["concept"].to_numpy(), values, len(ids))

    columns = {
        "id": ids,
        "label": escaped(ontology.labels),
        "parents": as_cells(links["child"].to_numpy(), ids.take(links["parent"].to_numpy()), len(ids)),
        "synonyms": fact_column(EXACT),
        "related_synonyms": fact_column(RELATED),
        "definition": escaped(texts(concepts["definition"])),
    }
    for name in ("retired", "placeholder"):
        if pc.any(concepts[name]).as_py():
            columns[name] = texts(pc.if_else(concepts[name], "yes", ""))
    kinds = set(pc.unique(facts["kind"]).to_pylist()) - {EXACT, RELATED}
    for kind in sorted(kinds, key=lambda kind: (kind not in FACT_KINDS.values(), kind)):
        columns[escaped(texts([header_of(kind)]))[0].as_py()] = fact_column(kind)
    return pa.table(columns)
