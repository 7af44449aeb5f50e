"""Concepts, facts and changes in a doctor's words."""

from collections.abc import Callable, Iterable, Mapping

from ordersketch_core.base.phrasing import listed
from ordersketch_core.ontology import logic
from ordersketch_core.ontology.kinds import (
    ALIAS,
    ANY_OF,
    CONSIDER,
    DISJOINT,
    EQUIVALENT,
    EXACT,
    LOGICAL,
    PARTLY_READ,
    RELATION,
    REPLACED_BY,
    SYNONYM,
    XREF,
)
from ordersketch_core.workspace.draft import Draft
from ordersketch_core.workspace.log import ADD, CREATE, DECIDE, LINK, LOOP, PERSONAL, SET, TERM, UNLINK, Change

_AXIOMS = {
    DISJOINT: "is never also",
    EQUIVALENT: "means the same as",
    REPLACED_BY: "is replaced by",
    CONSIDER: "may be replaced by",
}
_MATCHES = {"exact": "means “{}”", "broader": "means a kind of “{}”", "no match": "has no match"}
_POSSESSIONS = {EXACT: "synonym", ALIAS: "other id", XREF: "cross-reference"}


def whereabouts(draft: Draft, id: str) -> str:
    """What tells a concept from any other: its id and a parent."""
    label = draft.label(id).lower()
    parents = [name for name in map(draft.label, draft.live_parents(id)) if name.lower() != label]
    return f"{id}, under {parents[0]}" if parents else id


def qualifier_of(draft: Draft, id: str) -> str:
    """A concept's `whereabouts` if another has the same label, and otherwise nothing."""
    return whereabouts(draft, id) if draft.has(id) and draft.shares_label(id) else ""


def title_of(draft: Draft, id: str) -> str:
    """A concept's label, with its qualifier if it needs one."""
    return draft.label(id) + _in_brackets(qualifier_of(draft, id))


def full_title(draft: Draft, id: str) -> str:
    """A concept's label and `whereabouts`, for a choice among concepts that are alike."""
    return draft.label(id) + _in_brackets(whereabouts(draft, id))


def quoted(draft: Draft, id: str) -> str:
    return f"“{draft.label(id)}”{_in_brackets(qualifier_of(draft, id))}"


def all_quoted(draft: Draft, ids: Iterable[str]) -> str:
    """List concepts in a sentence. `listed` shows the first five and only counts the rest."""
    return listed([quoted(draft, id) if place < 5 else "" for place, id in enumerate(ids)])


def predicate(kind: str, value: str) -> tuple[str, list[str]]:
    """A fact that refers to concepts, as a verb phrase with {} for each; and their ids, in that order."""
    if kind.startswith(LOGICAL):
        conditions = sorted(logic.conditions(value), key=lambda condition: not condition.is_genus)
        parts = ["is a kind of {}" if part.is_genus else _related(part.relation) for part in conditions]
        parts += ["meets further conditions in the source file"] if kind == PARTLY_READ else []
        joined = (" or " if kind == ANY_OF else " and ").join(parts)
        return f"is defined as whatever {joined}", [condition.id for condition in conditions]
    return _related(kind.removeprefix(RELATION)) if kind.startswith(RELATION) else _AXIOMS[kind] + " {}", [value]


def statement(id: str, kind: str, value: str, name: Callable[[str], str]) -> str:
    """A fact that refers to concepts, as a sentence without its full stop."""
    words, ids = predicate(kind, value)
    return f"{name(id)} {words.format(*map(name, ids))}"


def is_told(change: Change) -> bool:
    """Whether a change has a `change_sentence`, and is not the bookkeeping that goes with other changes."""
    return change.action != DECIDE or change.concept in PERSONAL


def change_sentence(draft: Draft, change: Change) -> str:
    action, id, key, value, old, *_ = change
    if action == DECIDE:
        return _about_decision(draft, change)
    concept = quoted(draft, id)
    if action == CREATE:
        return f"New concept: “{value}” ({id})."
    if action in (LINK, UNLINK):
        return f"{concept} {'becomes' if action == LINK else 'is no longer listed as'} a kind of {quoted(draft, key)}."
    if action == SET:
        return _about_field(concept, key, value, old)
    if key.startswith(logic.REFERENCES):
        said = statement(id, key, value, lambda other: quoted(draft, other))
        return f"From now on, {said}." if action == ADD else f"It is no longer said that {said}."
    name = key.rpartition(":")[2]
    thing = _POSSESSIONS.get(key) or (f"{name} synonym" if key.startswith(SYNONYM) else f"note on {name}")
    return f"{concept} {'gains' if action == ADD else 'loses'} the {thing} “{value}”."


def _about_field(concept: str, name: str, value: object, old: object) -> str:
    if name == "label":
        return f"“{old}” is renamed to “{value}”."
    if name == "retired":
        return f"{concept} is {'retired' if value else 'back in use'}."
    if name == "placeholder":
        return f"{concept} is {'' if value else 'no longer '}a placeholder."
    if not value:
        return f"{concept} loses its definition, “{old}”."
    return f"{concept} gets the definition “{value}”" + (f" in place of “{old}”." if old else ".")


def _about_decision(draft: Draft, change: Change) -> str:
    if change.concept == LOOP:
        members = all_quoted(draft, change.key.split("\n"))
        return f"The loop of {members} {'is kept as it is' if change.value else 'is to be reviewed again'}."
    if change.concept == TERM:
        return _about_text(change.key, change.value)
    subject, _, other = change.key.split("\n", 2)
    return f"The match of {quoted(draft, subject)} and “{other}” is {change.value}."


def _about_text(key: str, decision: Mapping[str, str] | None) -> str:
    if not decision:
        return f"The text “{key}” is to be decided again."
    return f"The text “{decision['text']}” {_MATCHES[decision['match']].format(decision['label'])}."


def _related(relation: str) -> str:
    words = relation.replace("_", " ").replace("{", "{{").replace("}", "}}")
    if words.split()[:1] in (["is"], ["has"]):
        return words + " {}"
    if words.endswith((" of", " by", " to", " in", " from", " with")):  # "part of", or "develops from"
        return ("" if words.split()[0].endswith("s") else "is ") + words + " {}"
    return f"has the relation “{words}” to {{}}"


def _in_brackets(text: str) -> str:
    return f" ({text})" if text else ""
