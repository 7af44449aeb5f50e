"""Merging into a workspace: decisions on matches are remembered, and the merge is one edit."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from typing import get_args

import pandas as pd

from ordersketch_core.base.arguments import expect_columns
from ordersketch_core.base.errors import EditError, UsageError
from ordersketch_core.base.phrasing import counted, listed
from ordersketch_core.hierarchy.lookup import as_texts
from ordersketch_core.matching.preview import Merge
from ordersketch_core.matching.verdicts import Verdict, verdict_keys
from ordersketch_core.ontology.differences import FIELDS, compare
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.workspace.conflicts import SET_ASIDE, Conflict
from ordersketch_core.workspace.log import ADD, CONFLICT, CREATE, DECIDE, LINK, MAPPING, SET, Change
from ordersketch_core.workspace.step import Step

_ADDED = {CREATE: "new concept", LINK: "link", ADD: "other detail"}


def decide(step: Step, mappings: pd.DataFrame, verdict: Verdict) -> None:
    expect_columns("mappings", mappings, "subject_id", "subject_label", "object_id", "object_label")
    if verdict not in get_args(Verdict):
        raise UsageError(f"A verdict is {listed(get_args(Verdict), conjunction='or')}.")
    subjects = [id if step.draft.has(id) else step.live(id) for id in as_texts(mappings["subject_id"]).to_pylist()]
    if not all(name for column in ("object_id", "object_label") for name in as_texts(mappings[column]).to_pylist()):
        raise UsageError("Each mapping needs the id and the label of its object.")
    for key in verdict_keys(mappings.assign(subject_id=subjects)):
        step.do(DECIDE, MAPPING, key, verdict)
    what = counted(len(mappings), "suggested pair")
    if len(mappings) == 1:
        what = "the match of “{}” and “{}”".format(*mappings[["subject_label", "object_label"]].iloc[0])
    step.sum_up(f"{'Rejected' if verdict == 'rejected' else 'Accepted'} {what}")


def redirect(step: Step, mappings: pd.DataFrame, subject: str) -> None:
    """Reject some proposed matches, and accept that their objects are another concept of the workspace."""
    subject = step.live(subject)
    with step.inner():
        decide(step, mappings, "rejected")
    objects = {key.partition("\n")[2] for key in verdict_keys(mappings)}
    for key, verdict in list(step.draft.decisions(MAPPING).items()):
        if verdict and key.partition("\n")[2] in objects:  # an earlier choice
            step.do(DECIDE, MAPPING, key, "rejected")
    with step.inner():
        decide(step, mappings.assign(subject_id=subject, subject_label=step.draft.label(subject)), "accepted")


def save(step: Step, merge: Merge) -> None:
    """Record what a merge adds to its first ontology, which must be the workspace's as it is now."""
    if merge.only_matched:
        raise EditError("A merge that drops concepts is no edit. Make a new workspace of its result.")
    current = step.draft.ontology()
    name = merge.second.source.name
    if current is not merge.first and compare(current, merge.first):
        raise EditError("The workspace was changed elsewhere just now. Look at the preview again.")
    changes = list(_additions(merge.first, merge.merged, name))
    step.changes += changes
    step.draft.apply(changes, step.origin)
    step.details["identity"] = asdict(merge.merged.source.identity)  # so that its concepts keep their IRIs
    _offer_links(step, merge)
    counts = Counter(change.action for change in changes)
    added = [counted(counts[action], noun) for action, noun in _ADDED.items()]
    step.sum_up(f"Merged in {name}: {listed(added)}" if merge.method == "join" else merge.merged.notices[0].rstrip("."))


def _offer_links(step: Step, merge: Merge) -> None:
    """Each link that was set aside waits for a decision, as an edit does that a release holds back."""
    known = set(step.draft.decisions(CONFLICT))
    for child, parent in merge.set_aside[["child_id", "parent_id"]].to_numpy().tolist():
        if (key := f"link {child} {parent}") not in known:
            offer = Conflict(child, SET_ASIDE, [Change(LINK, child, parent)], {}, source=merge.second.source.name)
            step.do(DECIDE, CONFLICT, key, offer.to_json())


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
