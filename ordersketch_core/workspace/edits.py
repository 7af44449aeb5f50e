"""The edits that a person can make, each checked and then spelled out as changes. `Workspace` documents them."""

import re
from collections.abc import Iterable

from ordersketch_core.base.errors import EditError
from ordersketch_core.hierarchy.lookup import as_texts
from ordersketch_core.ontology import logic
from ordersketch_core.ontology.kinds import ALIAS, ANNOTATION, BROAD, DISJOINT, EXACT, NARROW, RELATED, SYNONYM
from ordersketch_core.workspace import retirement, wording
from ordersketch_core.workspace.concerns import Concern
from ordersketch_core.workspace.log import CREATE, LINK
from ordersketch_core.workspace.step import Step

_MOST_NAMESAKES = 3


def add_concept(
    step: Step,
    id: str | None,
    label: str,
    parents: Iterable[str] | None,
    synonyms: Iterable[str] | None,
    definition: str,
) -> str:
    parents = list(dict.fromkeys(map(step.live, _as_list(parents))))
    id = create(step, id, label)
    step.say("Added {} as a kind of {}" if parents else "Added {} as a top concept", id, parents)
    step.set(id, "definition", _text(definition, "A definition"))
    for parent in parents:
        step.link(id, parent)
    for synonym in _as_list(synonyms):
        step.add(id, EXACT, _line(synonym, "A synonym"))
    for name in step.draft.names(id):
        warn_of_namesakes(step, id, name)
    return id


def add_link(step: Step, child: str, parent: str) -> None:
    parent, child = step.live(parent), step.live(child)
    if parent in step.draft.parents(child):
        raise EditError("That link exists already.")
    step.say("Added the link: {} is a kind of {}", child, parent)
    step.do(LINK, child, parent)


def remove_link(step: Step, child: str, parent: str) -> None:
    child, parent = _stated_link(step, child, parent)
    step.say("Removed the link: {} is a kind of {}", child, parent)
    step.unlink(child, parent)


def reverse_link(step: Step, child: str, parent: str) -> None:
    child, parent = _stated_link(step, step.live(child), step.live(parent))
    step.say("Reversed the link: now {} is a kind of {}", parent, child)
    step.unlink(child, parent)
    step.link(parent, child)


def move(step: Step, id: str, old_parent: str, new_parent: str) -> None:
    id, old_parent = _stated_link(step, step.live(id), old_parent)
    if (new_parent := step.live(new_parent)) == id:
        raise EditError("A concept cannot be moved under itself.")
    if new_parent != old_parent:
        step.say("Moved {} from {} to {}", id, old_parent, new_parent)
        step.unlink(id, old_parent)
        step.link(id, new_parent)


def rename(step: Step, id: str, label: str) -> None:
    label = _line(label, "A label")
    id = step.live(id)
    if not _merges_with_namesake(step, id, label):
        is_same = label == step.draft.label(id)
        step.say("Made {} a concept like any other" if is_same else "Renamed {} to “{label}”", id, label=label)
        step.set(id, "label", label)
        step.set(id, "placeholder", False)


def define(step: Step, id: str, definition: str) -> None:
    id = step.live(id)
    step.say("Changed the definition of {}", id)
    step.set(id, "definition", _text(definition, "A definition"))


def add_synonym(step: Step, id: str, synonym: str, scope: str) -> None:
    if (kind := f"{SYNONYM}{scope}") not in (EXACT, RELATED, BROAD, NARROW):
        raise EditError("A synonym is exact, related, broad or narrow.")
    id = step.live(id)
    synonym = _line(synonym, "A synonym")
    if kind != EXACT or not _merges_with_namesake(step, id, synonym):
        step.say("Added the synonym “{synonym}” to {}", id, synonym=synonym)
        for other in _scopes(step, id, synonym) - {kind}:
            step.drop(id, other, synonym)
        step.add(id, kind, synonym)


def remove_synonym(step: Step, id: str, synonym: str) -> None:
    id = step.live(id)
    if not (kinds := _scopes(step, id, synonym)):
        raise EditError(f"{step.quoted(id)} has no synonym “{synonym}”.")
    step.say("Removed the synonym “{synonym}” from {}", id, synonym=synonym)
    for kind in kinds:
        step.drop(id, kind, synonym)


def retire(step: Step, id: str, replacement: str | None) -> None:
    id = step.live(id)
    if replacement is None:
        step.say("Retired {}", id)
    elif (replacement := step.live(replacement)) == id:
        raise EditError("A concept cannot replace itself.")
    else:
        step.say("Retired {} in favour of {}", id, replacement)
    retirement.retire(step, id, replacement)


def merge_concepts(step: Step, keep: str, absorb: str) -> None:
    draft = step.draft
    keep, absorb = step.live(keep), step.live(absorb)
    if keep == absorb:
        raise EditError("A concept cannot be merged with itself.")
    step.say("Merged {} into {}", absorb, keep)
    if keep in draft.values(absorb, DISJOINT) or absorb in draft.values(keep, DISJOINT):
        both = f"{step.quoted(keep)} and {step.quoted(absorb)}"
        step.ask(Concern("logic", f"The ontology says that nothing is both {both}. That would be removed."))
    own_names = (keep, draft.label(keep))
    for kind, value in draft.facts(absorb):
        if value not in own_names and not kind.startswith((ANNOTATION, *logic.REFERENCES)):
            step.add(keep, kind, value)
    if (label := draft.label(absorb)) not in (*own_names, absorb):
        step.add(keep, EXACT, label)
    step.set(keep, "definition", draft.field(keep, "definition") or draft.field(absorb, "definition"))
    step.add(keep, ALIAS, absorb)
    retirement.retire(step, absorb, keep, merged=True)


def _merges_with_namesake(step: Step, id: str, name: str) -> bool:
    """Offer a merge if another concept has this name, and make it if that is the choice."""
    if not (others := _namesakes(step, id, name)):
        return False
    concept = step.quoted(id)
    choices = {other: f"They are the same: merge {concept} into {step.quoted(other)}" for other in others}
    choices[id] = "They differ: keep both, under one name"
    keep = step.ask(Concern("name", _taken(step, name, others), f"name of {id}", choices, id, needs_answer=True))
    if keep != id:
        merge_concepts(step, keep, id)
    return keep != id


def create(step: Step, id: str | None, label: str) -> str:
    id = step.new_id() if id is None else _line(id, "An id")
    if step.draft.has(id) or step.draft.alias_owners(id):
        raise EditError(f"The id “{id}” is taken.")
    step.do(CREATE, id, "label", _line(label, "A name"))
    return id


def warn_of_namesakes(step: Step, id: str, name: str) -> None:
    if others := _namesakes(step, id, name):
        step.ask(Concern("name", f"{_taken(step, name, others)} There would be two concepts of that name."))


def _namesakes(step: Step, id: str, name: str) -> list[str]:
    if step.answers is None:  # no one will see the concerns, so spare the cost of indexing every term
        return []
    return [other for other in step.draft.named(name) if other != id][:_MOST_NAMESAKES]


def _taken(step: Step, name: str, others: list[str]) -> str:
    return f"“{name}” is already a name of {wording.all_quoted(step.draft, others)}."


def _stated_link(step: Step, child: str, parent: str) -> tuple[str, str]:
    parent, child = step.known(parent), step.known(child)
    if parent not in step.draft.parents(child):
        raise EditError(f"There is no link from {step.quoted(child)} to {step.quoted(parent)}.")
    return child, parent


def _scopes(step: Step, id: str, synonym: str) -> set[str]:
    return {kind for kind, value in step.draft.facts(id, SYNONYM) if value == synonym}


def _text(text: str, what: str) -> str:
    if not isinstance(text, str) or re.search("[\ud800-\udfff]", text):
        raise EditError(f"{what} must be text, not {text!a}.")
    return text.strip()


def _line(text: str, what: str) -> str:
    if not _text(text, what):
        raise EditError(f"{what} cannot be empty.")
    return " ".join(text.split())


def _as_list(values: Iterable[str] | None) -> list[str]:
    return [] if values is None else as_texts(values).to_pylist()
