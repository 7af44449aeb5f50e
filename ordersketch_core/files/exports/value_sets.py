"""A code list as a FHIR ValueSet."""

import json
from os import PathLike

import numpy as np
import pandas as pd

from ordersketch_core.base.arguments import checked, expect_columns
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.errors import UsageError
from ordersketch_core.base.strings import Texts, among, texts
from ordersketch_core.files.formats import headers
from ordersketch_core.files.formats.fhir import writer
from ordersketch_core.files.formats.fhir.vocabulary import to_codes
from ordersketch_core.files.outputs import writing
from ordersketch_core.files.table.cells import matching
from ordersketch_core.ontology.ontology import Ontology


def default_system(ontology: Ontology) -> str:
    return writer.system(ontology.source)


def is_heading(ontology: Ontology, ids: Texts) -> Array:
    """Which are ICD-10-CM's chapters and blocks, and so no codes."""
    return matching(ids, r"^(?:Chapter-\d+|\w{3}-\w{3})$") & (ontology.source.format == "icd10cm")


def is_local(ontology: Ontology, ids: Texts) -> Array:
    """Which concepts only the exported CodeSystem is known to have."""
    if headers.LOCAL_VERSION in ontology.source.identity.version:  # an export, which does not say what is local
        return np.ones(len(ids), bool)
    return ~among(ontology.concept_table["origin"].take(ontology.rows(ids)), ["", ontology.source.name])


def value_set_bytes(ontology: Ontology, concepts: pd.DataFrame, system: str | None = None) -> bytes:
    """A FHIR ValueSet that names each code, since no server knows the local edits.

    The source's own codes cite no version, so any server has them. The others cite the exported CodeSystem's.
    """
    expect_columns("concepts", concepts, "id", "label")
    concepts = concepts[~is_heading(ontology, texts(concepts["id"]))]
    if concepts.empty:
        raise UsageError("The list holds no code.")
    ids = texts(concepts["id"])
    is_own = ~is_local(ontology, ids)
    entries = pd.DataFrame({"code": to_codes(ids).to_pandas(), "display": concepts["label"].array})
    url = default_system(ontology)
    include = [{"system": system or url, "concept": entries[is_own].to_dict("records")}]
    if not is_own.all():
        include.append(
            {"system": url, "version": headers.version(ontology), "concept": entries[~is_own].to_dict("records")}
        )
    include = [part for part in include if part["concept"]]
    return json.dumps(
        {"resourceType": "ValueSet", "status": "draft", "compose": {"include": include}}, indent=1
    ).encode()


@checked
def write_value_set(
    ontology: Ontology, concepts: pd.DataFrame, path: str | PathLike[str], system: str | None = None
) -> None:
    """Write a code list as a FHIR ValueSet that names each code.

    Args:
        ontology: The ontology that the codes are of.
        concepts: A table with id and label, such as `code_list` gives.
        path: Ending in .json.
        system: The URL of the source's code system. By default, that of the exported CodeSystem.

    Raises:
        UsageError: If the list holds no code.
        WriteError: If the ending is wrong, the path is an input or a workspace, or the file cannot be written.

    Example:
        >>> model = osk.build(osk.read(osk.sample()))
        >>> osk.write_value_set(model.ontology, osk.code_list(model, "Pneumonia"), "pneumonia.json")
    """
    with writing(path, [".json"], ontology.source.inputs) as stream:
        stream.write(value_set_bytes(ontology, concepts, system))
