"""Ontologies as tables."""

import csv
import io
from typing import IO

from ordersketch_core.assembly import Records
from ordersketch_core.errors import ReadError
from ordersketch_core.formats.decoding import utf8
from ordersketch_core.formats.files import File
from ordersketch_core.formats.options import ReadOptions
from ordersketch_core.ontology import EXACT, RELATED, Ontology


def read(file: File, options: ReadOptions) -> Ontology:
    records = Records()
    text = utf8(file).decode()
    rows = csv.DictReader(io.StringIO(text, newline=""), delimiter="\t" if text.startswith("id\t") else ",")
    if not {"id", "parents"} <= set(rows.fieldnames or ()):
        raise ReadError(file.name, "it has no columns named id and parents.")
    for row in rows:
        records.concept(row["id"], row.get("label") or "", row.get("definition") or "")
        for parent in filter(None, (row["parents"] or "").split("|")):
            records.link(row["id"], parent)
        for header, kind in (("synonyms", EXACT), ("related_synonyms", RELATED)):
            for synonym in (row.get(header) or "").split("|"):
                records.fact(row["id"], kind, synonym)
    return records.assemble()


def write(ontology: Ontology, stream: IO[bytes], ending: str) -> None:
    table = ontology.concepts.set_index("id")[["label"]]
    table["parents"] = ontology.links.groupby("child")["parent"].agg("|".join)
    for header, scope in (("synonyms", "exact"), ("related_synonyms", "related")):
        synonyms = ontology.synonyms
        table[header] = synonyms[synonyms["scope"] == scope].groupby("id")["synonym"].agg("|".join)
    table["definition"] = ontology.concepts.set_index("id")["definition"]
    table.to_csv(stream, sep="\t" if ending == ".tsv" else ",")


def losses(ontology: Ontology, ending: str) -> list[str]:
    return []
