"""A person's verdicts on proposed mappings."""

from collections.abc import Mapping
from typing import Literal

import pandas as pd

from ordersketch_core.matching.joins import EXACT_MATCH, equivalences

Verdict = Literal["accepted", "rejected", "overruled"]

_BY_A_PERSON = "semapv:ManualMappingCuration"


def verdict_keys(mappings: pd.DataFrame) -> list[str]:
    """The key of each mapping's verdict. It has the label, since two ontologies may use one id for different things."""
    columns = (mappings[name].tolist() for name in ("subject_id", "object_id", "object_label"))
    return ["\n".join(map(str, parts)) for parts in zip(*columns, strict=True)]


def reviewed(mappings: pd.DataFrame, verdicts: Mapping[str, Verdict | None]) -> pd.DataFrame:
    """The mappings as a person has decided them, with a column `verdict`; doubtful and undecided ones first."""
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


def standing(mappings: pd.DataFrame) -> pd.Series:
    """For each reviewed mapping, its verdict, or else whether it is confident, doubtful or rejected."""
    words = pd.Series("doubtful", mappings.index, "str")
    words[equivalences(mappings).index] = "confident"
    words[mappings["predicate_modifier"] == "Not"] = "rejected"
    return words.mask(mappings["verdict"] != "", mappings["verdict"])
