"""What a person decided that a text means. Each decision follows its concept through merges and releases."""

from collections.abc import Iterable, Mapping
from typing import Any, get_args

import numpy as np
import pandas as pd

from ordersketch_core.base.errors import EditError, UsageError
from ordersketch_core.base.phrasing import counted, listed
from ordersketch_core.base.strings import texts
from ordersketch_core.hierarchy.lookup import as_texts
from ordersketch_core.matching.term_list import folded, spelling
from ordersketch_core.matching.term_map import BROADER, DECISION_COLUMNS, EXACT, NO_MATCH, UNDECIDED, Match
from ordersketch_core.ontology.ontology import Ontology
from ordersketch_core.workspace import edits
from ordersketch_core.workspace.draft import Draft
from ordersketch_core.workspace.log import DECIDE, TERM, Change
from ordersketch_core.workspace.step import Step

# For the history: what is said of one text, and of many.
_SUMMARIES = {
    EXACT: ("Mapped “{text}” to {}", "Mapped {} to concepts of the same meaning"),
    BROADER: ("Mapped “{text}” to the broader concept {}", "Mapped {} to broader concepts"),
    NO_MATCH: ("Marked “{text}” as having no match", "Marked {} as having no match"),
    UNDECIDED: ("Withdrew the decision on “{text}”", "Withdrew the decisions on {}"),
}


def decide(step: Step, given: str | Iterable[str], concepts: str | Iterable[str] | None, match: str) -> None:
    if match not in get_args(Match):
        raise UsageError(f"A match is {listed(get_args(Match), conjunction='or')}.")
    if (concepts is None) == (match in (EXACT, BROADER)):
        raise UsageError("An exact or broader match needs a concept, and the others take none.")
    written = list(map(spelling, as_texts(given).to_pylist()))
    ids = [""] if concepts is None else list(map(step.live, as_texts(concepts).to_pylist()))
    if len(ids) not in (1, len(written)):
        raise UsageError(f"Give one concept, or one for each of the {counted(len(written), 'text')}.")
    if not all(written):
        raise EditError("An empty text cannot be decided.")
    pairs = zip(written, ids * len(written) if len(ids) == 1 else ids, strict=True)
    changed = [(text, id) for text, id in pairs if _record(step, text, id, match)]
    one, many = _SUMMARIES[match]
    if len(changed) == 1:
        text, id = changed[0]
        step.say(one, id, text=text)
    else:
        step.say(many.format(counted(len(changed), "text")))


def as_synonym(step: Step, text: str, id: str) -> None:
    id = step.live(id)
    if folded(text) not in map(folded, step.draft.names(id)):
        edits.add_synonym(step, id, text, "exact")
    decide(step, text, step.draft.successors(id), EXACT)  # the new name may have led to a merge


def as_new_concept(step: Step, text: str, parents: Iterable[str] | None, label: str | None) -> str:
    id = edits.add_concept(step, None, text if label is None else label, parents, (), "")
    decide(step, text, id, EXACT)
    return id


def standing(decisions: Mapping[str, Any], ontology: Ontology) -> pd.DataFrame:
    """The decisions by key, each with its concept as that is now, or else undecided again with the reason."""
    made = {key: decision for key, decision in decisions.items() if decision}
    table = pd.DataFrame(list(made.values()), pd.Index(list(made), "str", name="key"), DECISION_COLUMNS, "str")
    table = table.fillna("")
    rows = ontology.id_index.find(texts(table["id"]))
    is_live = (rows >= 0) & (rows < len(ontology))
    table.loc[is_live, "label"] = ontology.labels.take(rows[is_live]).to_pylist()
    if len(moved := np.flatnonzero(~is_live & (table["id"] != ""))):
        table.iloc[moved] = [_followed(row, ontology) for row in table.iloc[moved].itertuples()]
    return table


def carry_over(step: Step, decisions: Iterable[Change], old: Draft) -> None:
    """Make the decisions again in a new release. Where it has forgotten a replaced id, they name the replacement."""
    for change in decisions:
        id = change.value["id"]
        if id and not step.draft.successors(id) and len(heirs := old.successors(id)) == 1:
            change = change._replace(value=change.value | {"id": heirs[0], "label": old.label(heirs[0])})
        step.do(*change)


def _record(step: Step, text: str, id: str, match: str) -> bool:
    """Returns whether this changes anything."""
    earlier = step.draft.decisions(TERM).get(folded(text)) or {"match": UNDECIDED, "id": ""}
    if (earlier["match"], earlier["id"]) == (match, id):
        return False
    decision = {"text": text, "match": match, "id": id, "label": id and step.draft.label(id)}
    step.do(DECIDE, TERM, folded(text), None if match == UNDECIDED else decision)
    return True


def _followed(decision: Any, ontology: Ontology) -> list[str]:
    """The row of a decision whose concept is no longer live."""
    heirs = ontology.successors(decision.id)
    concept = f"It was mapped to “{decision.label}” ({decision.id})"
    if len(heirs) == 1:
        reason = f"{concept}, which this replaces."
        return [decision.text, decision.match, heirs[0], ontology.label_of(heirs[0]), reason]
    if heirs:
        fate = "has several replacements: " + listed([f"“{ontology.label_of(heir)}”" for heir in heirs])
    else:
        fate = "is retired with no replacement" if ontology.row(decision.id) >= 0 else "is no longer in the ontology"
    return [decision.text, UNDECIDED, "", "", f"{concept}, which {fate}."]
