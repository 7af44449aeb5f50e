"""A person's verdicts on proposed mappings."""

from collections.abc import Mapping
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ordersketch_core.base.strings import flags, texts
from ordersketch_core.matching.joins import EXACT_MATCH, equivalences
from ordersketch_core.ontology.ontology import Ontology

Verdict = Literal["accepted", "rejected", "overruled"]

_BY_A_PERSON = "semapv:ManualMappingCuration"


def verdict_keys(mappings: pd.DataFrame) -> list[str]:
    """The key of each mapping's verdict. It has the label, since two ontologies may use one id for different things."""
    columns = (mappings[name].tolist() for name in ("subject_id", "object_id", "object_label"))
    return ["\n".join(map(str, parts)) for parts in zip(*columns, strict=True)]


def reviewed(
    mappings: pd.DataFrame, verdicts: Mapping[str, Verdict | None], first: Ontology, second: Ontology
) -> pd.DataFrame:
    """The mappings as a person has decided them, with a column `verdict`; doubtful and undecided ones first."""
    mappings = _with_chosen(mappings, verdicts, first, second)
    # A script may have named the object by its label.
    keys = zip(verdict_keys(mappings), verdict_keys(mappings.assign(object_id=mappings["object_label"])), strict=True)
    verdict = pd.Series(
        [verdicts.get(by_id) or verdicts.get(by_label) or "" for by_id, by_label in keys], mappings.index, "str"
    )
    decided = verdict != ""
    modifier = mappings.get("predicate_modifier", pd.Series("", mappings.index, "str"))
    return mappings.assign(
        predicate_id=mappings["predicate_id"].mask(decided, EXACT_MATCH),
        predicate_modifier=modifier.mask(decided, "").mask(verdict == "rejected", "Not"),
        mapping_justification=mappings["mapping_justification"].mask(decided, _BY_A_PERSON),
        verdict=verdict,
    ).sort_values(["verdict", "predicate_id", "confidence"], kind="stable", ignore_index=True)


def _with_chosen(
    mappings: pd.DataFrame, verdicts: Mapping[str, Verdict | None], first: Ontology, second: Ontology
) -> pd.DataFrame:
    """Add the pairs of these two ontologies that a person accepted, and that were not proposed."""
    accepted = {key for key, verdict in verdicts.items() if verdict in ("accepted", "overruled")}
    keys = [key.split("\n", 2) for key in sorted(accepted.difference(verdict_keys(mappings)))]
    pairs = pd.DataFrame(keys, columns=["subject_id", "object_id", "object_label"], dtype="str")
    subjects, objects = first.rows(texts(pairs["subject_id"])), second.rows(texts(pairs["object_id"]))
    found = np.flatnonzero((subjects >= 0) & (objects >= 0))
    found = found[flags(pc.equal(second.labels.take(objects[found]), texts(pairs["object_label"]).take(found)))]
    if not len(found):
        return mappings
    chosen = pairs.iloc[found].assign(
        subject_label=first.labels.take(subjects[found]).to_pylist(), comment="Chosen by a person."
    )
    return pd.concat([mappings, chosen], ignore_index=True)


def standing(mappings: pd.DataFrame) -> pd.Series:
    """For each reviewed mapping, its verdict, or else whether it is confident, doubtful or rejected."""
    words = pd.Series("doubtful", mappings.index, "str")
    words[equivalences(mappings).index] = "confident"
    words[mappings["predicate_modifier"] == "Not"] = "rejected"
    return words.mask(mappings["verdict"] != "", mappings["verdict"])
