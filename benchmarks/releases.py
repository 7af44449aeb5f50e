"""Write a synthetic ontology as a SNOMED CT or OMOP release of full size."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.strings import TEXT, joined, texts
from ordersketch_core.files.formats.omop import LANGUAGES
from ordersketch_core.files.formats.rf2 import INFERRED, IS_A
from ordersketch_core.files.formats.rf2.wording import ACCEPTABLE, DIALECTS, FULL_NAME, PREFERRED, SYNONYM
from ordersketch_core.ontology.kinds import EXACT
from ordersketch_core.ontology.ontology import Ontology

FIRST_ID = 100_000_000  # a concept's id is this plus its row


def write_rf2(ontology: Ontology, folder: Path) -> None:
    """For each concept, 3.2 descriptions in two dialects, and 6 relationships of which 3 are active."""

    def write(name: str, **columns: Any) -> None:
        common = {"id": None, "effectiveTime": 20260101, "active": 1, "moduleId": 900000000000207008}
        _write(folder / f"{name}_INT_20260101.txt", common | columns, "\r\n")

    count, labels, synonyms = len(ontology), ontology.labels[: len(ontology)], ontology.facts(EXACT)
    ids = FIRST_ID + np.arange(count)
    write("sct2_Concept_Snapshot", id=ids, definitionStatusId=900000000000074008)

    terms = [joined(labels, " (finding)"), labels, joined(labels, " variant"), texts(synonyms["value"])]
    rows = np.arange(3 * count + len(synonyms))
    write(
        "sct2_Description_Snapshot-en",
        id=10 * FIRST_ID + rows,
        conceptId=np.concatenate([ids, ids, ids, ids[synonyms["concept"].to_numpy()]]),
        languageCode="en",
        typeId=np.where(rows < count, FULL_NAME, SYNONYM),
        term=pa.concat_arrays(terms),
        caseSignificanceId=900000000000448009,
    )
    random = np.random.default_rng(0)
    members = random.permutation(2 * len(rows))
    write(
        "der2_cRefset_LanguageSnapshot-en",
        id=joined("00000000-0000-4000-8000-", pa.array(10**11 + members).cast(TEXT)),
        refsetId=np.array(list(DIALECTS.values()))[members % 2],
        referencedComponentId=10 * FIRST_ID + members // 2,
        acceptabilityId=np.where(members // 2 < 2 * count, PREFERRED, ACCEPTABLE),
    )

    children, parents = ontology.edges()
    rows = np.arange(max(6 * count, len(children)))
    others = len(rows) - len(children)

    def then_random(first: Array, choices: Array) -> Array:
        return np.concatenate([first, random.choice(choices, others)])

    write(
        "sct2_Relationship_Snapshot",
        id=20 * FIRST_ID + rows,
        active=(rows < max(3 * count, len(children))).astype(np.int8),
        sourceId=then_random(ids[children], ids),
        destinationId=then_random(ids[parents], ids),
        relationshipGroup=0,
        typeId=then_random(np.full(len(children), IS_A), ids[:50]),
        characteristicTypeId=INFERRED,
        modifierId=900000000000451002,
    )


def write_omop(ontology: Ontology, folder: Path) -> None:
    """One vocabulary, in which each link is stated both ways and each concept maps to itself."""
    ids, synonyms = FIRST_ID + np.arange(len(ontology)), ontology.facts(EXACT)
    labels = ontology.labels[: len(ids)]
    valid = {"valid_start_date": 19700101, "valid_end_date": 20991231, "invalid_reason": ""}
    concepts = {
        "concept_id": ids,
        "concept_name": labels,
        "domain_id": "Condition",
        "vocabulary_id": "Synthetic",
        "concept_class_id": "Finding",
        "standard_concept": "S",
        "concept_code": ontology.ids[: len(ids)],
    }
    _write(folder / "CONCEPT.csv", concepts | valid)
    children, parents = (ids[rows] for rows in ontology.edges())
    kinds = np.repeat(np.arange(4), [len(children), len(children), len(ids), len(ids)])
    relationships = {
        "concept_id_1": np.concatenate([children, parents, ids, ids]),
        "concept_id_2": np.concatenate([parents, children, ids, ids]),
        "relationship_id": texts(["Is a", "Subsumes", "Maps to", "Mapped from"]).take(kinds),
    }
    _write(folder / "CONCEPT_RELATIONSHIP.csv", relationships | valid)
    names = {
        "concept_id": np.concatenate([ids, ids[synonyms["concept"].to_numpy()]]),
        "concept_synonym_name": pa.concat_arrays([labels, texts(synonyms["value"])]),
        "language_concept_id": LANGUAGES["en"],
    }
    _write(folder / "CONCEPT_SYNONYM.csv", names)


def _write(path: Path, columns: dict[str, Any], line_end: str = "\n") -> None:
    """A column may be one value, which every row then has."""
    count = len(next(iter(columns.values())))
    table = pa.table(
        {name: pa.repeat(values, count) if np.isscalar(values) else values for name, values in columns.items()}
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    options = csv.WriteOptions(delimiter="\t", eol=line_end, quoting_style="none", quoting_header="none")
    csv.write_csv(table, path, options)
