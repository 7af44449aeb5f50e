"""Merging into a workspace: decisions on matches are remembered, and the merge is one edit."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Literal

import pandas as pd

from ordersketch_core.base.errors import EditError
from ordersketch_core.base.phrasing import counted, listed
from ordersketch_core.matching.joins import EXACT_MATCH, Joins, Pair, equivalences
from ordersketch_core.ontology.differences import FIELDS, compare
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.workspace.log import ADD, CREATE, DECIDE, LINK, MAPPING, SET, Change
from ordersketch_core.workspace.workspace import Workspace

Verdict = Literal["accepted", "rejected", "overruled"]

_ADDED = {CREATE: "new concept", LINK: "link", ADD: "other detail"}
_BY_A_PERSON = "semapv:ManualMappingCuration"


def decide(workspace: Workspace, mappings: pd.DataFrame, verdict: Verdict) -> None:
    """Remember a person's verdict on these matches. To overrule is to accept, whatever it does to the order."""
    with workspace.step(kind=MAPPING) as step:
        for key in _keys(mappings):
            step.do(DECIDE, MAPPING, key, verdict)
        what = counted(len(mappings), "suggested pair")
        if len(mappings) == 1:
            what = "the match of “{}” and “{}”".format(*mappings[["subject_label", "object_label"]].iloc[0])
        step.sum_up(f"{'Rejected' if verdict == 'rejected' else 'Accepted'} {what}")


def overrule(workspace: Workspace, joins: Joins, subject_id: str, object_id: str) -> None:
    """Join one of the pairs that are held back. It takes the place of other matches of its object."""
    held, mappings = joins.held_back, joins.mappings
    chosen = held[(held["subject_id"] == subject_id) & (held["object_id"] == object_id)]
    rivals = mappings[mappings["object_id"].isin(chosen["object_id"])]
    with workspace.step(kind=MAPPING):
        decide(workspace, chosen, "overruled")
        if len(rivals := rivals[~rivals["subject_id"].isin(chosen["subject_id"])]):
            decide(workspace, rivals, "rejected")


def reviewed(workspace: Workspace, mappings: pd.DataFrame) -> pd.DataFrame:
    """The mappings as a person has decided them, with a column `verdict`; doubtful and undecided ones first."""
    verdicts = workspace.decisions(MAPPING)
    verdict = pd.Series([verdicts.get(key, "") for key in _keys(mappings)], mappings.index, "str")
    decided = verdict != ""
    modifier = mappings.get("predicate_modifier", pd.Series("", mappings.index, "str"))
    return mappings.assign(
        predicate_id=mappings["predicate_id"].mask(decided, EXACT_MATCH),
        predicate_modifier=modifier.mask(decided, "").mask(verdict == "rejected", "Not"),
        mapping_justification=mappings["mapping_justification"].mask(decided, _BY_A_PERSON),
        verdict=verdict,
    ).sort_values(["verdict", "predicate_id", "confidence"], kind="stable", ignore_index=True)


def standing(mappings: pd.DataFrame) -> pd.Series:
    """For each reviewed mapping, in a word, whether it is to be joined."""
    words = pd.Series("doubtful", mappings.index, "str")
    words[equivalences(mappings).index] = "confident"
    words[mappings["predicate_modifier"] == "Not"] = "rejected"
    return words.mask(mappings["verdict"] != "", mappings["verdict"])


def joins(first: Ontology, second: Ontology, mappings: pd.DataFrame, overrule: Sequence[Pair] = ()) -> Joins:
    overruled = mappings[mappings["verdict"] == "overruled"]
    return Joins(
        first,
        second,
        mappings,
        [*overrule, *zip(overruled["subject_id"], overruled["object_id"], strict=True)],
    )


def apply(workspace: Workspace, before: Ontology, merged: Ontology, name: str, why: str = "") -> None:
    """Record what a merge with the ontology called `name` has added to `before`, as one step."""
    with workspace.step(why=why, kind="merge") as step:
        if workspace.ontology is not before and compare(workspace.ontology, before):
            raise EditError("The workspace was changed elsewhere just now. Look at the preview again.")
        step.changes += (changes := list(_additions(before, merged, name)))
        step.draft.apply(changes, step.origin)
        step.details["identity"] = asdict(merged.source.identity)  # so that its concepts keep their IRIs
        counts = Counter(change.action for change in changes)
        added = [counted(counts[action], noun) for action, noun in _ADDED.items()]
        step.sum_up(f"Merged in {name}: {listed(added)}")


def _additions(before: Ontology, merged: Ontology, name: str) -> Iterator[Change]:
    differences = compare(before, merged)
    for concept in differences.added.to_pylist():
        yield Change(CREATE, concept["id"], "label", concept["label"], origin=name)
        yield from (Change(SET, concept["id"], field, concept[field]) for field in FIELDS[1:] if concept[field])
    for concept in differences.changed.to_pylist():
        for field in FIELDS:
            if concept[field] != concept[f"old_{field}"]:
                yield Change(SET, concept["id"], field, concept[field], concept[f"old_{field}"])
    for action, table in ((LINK, differences.added_links), (ADD, differences.added_facts)):
        for row in zip(*table.to_pydict().values(), strict=True):
            yield Change(action, *row)._replace(origin=name)


def _keys(mappings: pd.DataFrame) -> list[str]:
    """The label is part of it, since two ontologies may well use one id for different things."""
    columns = (mappings[name].tolist() for name in ("subject_id", "object_id", "object_label"))
    return ["\n".join(parts) for parts in zip(*columns, strict=True)]
