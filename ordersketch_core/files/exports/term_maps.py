"""Mapped texts as a file: the user's own table with codes, SSSOM, or a FHIR ConceptMap."""

import io
import json
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from ordersketch_core.base.arguments import checked
from ordersketch_core.base.strings import texts
from ordersketch_core.files.exports.value_sets import default_system, is_heading, is_local
from ordersketch_core.files.formats import headers
from ordersketch_core.files.formats.fhir.vocabulary import to_codes
from ordersketch_core.files.outputs import ending_of, writing
from ordersketch_core.files.sssom import literal_sssom_bytes
from ordersketch_core.files.table.delimited import csv_bytes
from ordersketch_core.files.table.workbook import write_sheet
from ordersketch_core.matching.term_map import BROADER, EXACT, NO_MATCH, SURE, UNDECIDED, TermMap

_ENDINGS = (".csv", ".tsv", ".xlsx", ".sssom.tsv", ".json")
_EQUIVALENCES = {EXACT: "equivalent", SURE: "equivalent", BROADER: "wider", NO_MATCH: "unmatched"}


@checked
def write_term_map(mapped: TermMap, path: str | PathLike[str], system: str | None = None) -> None:
    """Write the table with its codes, or the decided and sure texts as mappings.

    Args:
        mapped: What `Workspace.map_terms` gives.
        path: Ending in .csv, .tsv or .xlsx for the table, .sssom.tsv for SSSOM, or .json for a FHIR R4 ConceptMap.
        system: For a ConceptMap, the URL of the source's code system. By default, that of the exported CodeSystem.

    Raises:
        WriteError: If the ending is wrong, the path is an input or a workspace, or the file cannot be written.

    Example:
        >>> mapped = osk.TermMap(osk.build(osk.read(osk.sample())), ["heart attack"])
        >>> osk.write_term_map(mapped, "coded.csv")
        >>> pd.read_csv("coded.csv").loc[0, ["code", "match"]].tolist()
        ['DEMO:0091', 'sure']
    """
    with writing(path, _ENDINGS, [*mapped.model.ontology.source.inputs, *mapped.terms.inputs]) as stream:
        stream.write(term_map_bytes(mapped, ending_of(Path(path).name, _ENDINGS), system))


def term_map_bytes(mapped: TermMap, ending: str, system: str | None = None) -> bytes:
    if ending == ".json":
        return json.dumps(_concept_map(mapped, system), indent=1).encode()
    if ending == ".sssom.tsv":
        return literal_sssom_bytes(_as_sssom(_settled(mapped)), mapped.model.ontology)
    if ending == ".xlsx":
        write_sheet(mapped.coded, stream := io.BytesIO(), "Mapped")
        return stream.getvalue()
    return csv_bytes(mapped.coded, "\t" if ending == ".tsv" else ",")


def _settled(mapped: TermMap) -> pd.DataFrame:
    """The decided and sure texts, in each of their spellings, since other programs will look them up as written."""
    table = mapped.table[mapped.table["match"] != UNDECIDED]
    return table[["match", "id", "label"]].join(mapped.terms.spellings["text"]).reset_index(drop=True)


def _as_sssom(settled: pd.DataFrame) -> pd.DataFrame:
    predicates = {True: "skos:broadMatch", False: "skos:exactMatch"}
    justifications = {True: "semapv:LexicalMatching", False: "semapv:ManualMappingCuration"}
    columns = {
        "subject_label": settled["text"],
        "predicate_id": (settled["match"] == BROADER).map(predicates),
        "object_id": settled["id"],
        "object_label": settled["label"],
        "mapping_justification": (settled["match"] == SURE).map(justifications),
    }
    return pd.DataFrame(columns, dtype="str")


def _concept_map(mapped: TermMap, system: str | None) -> dict[str, Any]:
    """As in a ValueSet, the codes that no server has cite the exported CodeSystem and its version."""
    ontology, settled = mapped.model.ontology, _settled(mapped)
    has_code = settled["id"] != ""
    ids = texts(settled["id"][has_code])
    settled = settled.assign(code="", is_local=False)
    settled.loc[has_code, "code"] = to_codes(ids).to_pylist()
    settled.loc[has_code, "is_local"] = is_local(ontology, ids) | is_heading(ontology, ids)
    url, groups = default_system(ontology), []
    for local, rows in settled.groupby("is_local"):
        target = {"target": url, "targetVersion": headers.version(ontology)} if local else {"target": system or url}
        groups.append(target | {"element": list(map(_element, rows.itertuples()))})
    return {"resourceType": "ConceptMap", "status": "draft"} | ({"group": groups} if groups else {})


def _element(row: Any) -> dict[str, Any]:
    concept = {"code": row.code, "display": row.label} if row.code else {}
    return {"code": row.text, "target": [concept | {"equivalence": _EQUIVALENCES[row.match]}]}
