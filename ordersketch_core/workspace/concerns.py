"""What a person should see before an edit is saved."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Literal

import numpy as np

from ordersketch_core.base.strings import texts
from ordersketch_core.hierarchy.graph import Hierarchy
from ordersketch_core.language.word_index import VERBATIM
from ordersketch_core.ontology import logic
from ordersketch_core.ontology.kinds import EXACT, LOGICAL
from ordersketch_core.workspace import wording
from ordersketch_core.workspace.draft import Draft
from ordersketch_core.workspace.log import ADD, CREATE, DROP, LINK, SET, UNLINK, Change

Kind = Literal["loop", "name", "overwrite", "logic", "orphan", "left out", "unseen", "release", "decision"]

_SHORT_WALK = 300  # concepts. Past this, to find every loop is quicker than to walk up from the new links


@dataclass(frozen=True)
class Concern:
    """One thing about a plan that may not be meant."""

    kind: Kind
    text: str
    key: str = ""  # by which `Plan.choose` answers it
    choices: Mapping[str, str] = field(default_factory=dict)  # each name, and what it means
    choice: str = ""  # the one that the plan follows
    needs_answer: bool = False  # a page preselects nothing, since no choice is the safe one
    cycle: Sequence[tuple[str, str]] = ()  # of a loop, the links of a shortest cycle; first a new one


def found_in(before: Draft, after: Draft, changes: Sequence[Change]) -> list[Concern]:
    """The concerns that any edit can raise, found from its net changes."""
    finders = (_new_loops, _orphans, _touched_definitions, _lost_axioms, _overwritten_text, _rewordings)
    return [concern for find in finders for concern in find(before, after, changes)]


def loop_concern(draft: Draft, cycle: Sequence[tuple[str, str]]) -> Concern:
    first, *others = (child for child, _ in cycle)
    through = f", through {wording.all_quoted(draft, others)}" if others else ""
    return Concern("loop", f"{wording.quoted(draft, first)} would be a kind of itself{through}: a loop.", cycle=cycle)


def _new_loops(before: Draft, after: Draft, changes: Sequence[Change]) -> Iterator[Concern]:
    """One for each loop that an added link makes or enlarges, and one for each link from a concept to itself."""
    links = [(change.concept, change.key) for change in changes if change.action == LINK]
    above = set(islice(after.at_or_above(parent for _, parent in links), _SHORT_WALK))
    if len(above) < _SHORT_WALK and above.isdisjoint(child for child, _ in links):
        return
    ends = texts([end for link in links for end in link])

    def loop_of_each_link(hierarchy: Hierarchy) -> np.ndarray:
        """For each link, the group of the loop that holds both its ends, or else -1."""
        rows = hierarchy.ontology.id_index.find(ends)
        groups = np.append(np.where(hierarchy.is_loop[hierarchy.group], hierarchy.group, -1), -1)
        lower, upper = groups[np.where(rows < len(hierarchy), rows, -1)].reshape(-1, 2).T
        return np.where(lower == upper, lower, -1)

    hierarchy = Hierarchy(after.ontology())
    loops = loop_of_each_link(hierarchy)
    if (loops < 0).all():
        return
    is_new = (loops >= 0) & (loop_of_each_link(Hierarchy(before.ontology())) < 0)
    first_links: dict[object, tuple[str, str]] = {}
    for place in np.flatnonzero(is_new).tolist():
        child, parent = links[place]
        first_links.setdefault(child if child == parent else loops[place], (child, parent))
    for link in first_links.values():
        yield loop_concern(after, hierarchy.cycle(*link))


def _rewordings(before: Draft, after: Draft, changes: Sequence[Change]) -> Iterator[Concern]:
    """New names that say in other words what another concept's name says. An edit itself asks about the same words."""
    given = [
        (change.concept, change.value)
        for change in changes
        if change.key in ("label", EXACT) and change.action != DROP and not change.origin
    ]
    given = [(id, name) for id, name in given if not (before.has(id) and name in before.names(id))]
    if not given:
        return
    ontology = before.base.ontology  # whose index outlasts the edits
    matches = ontology.terms.words.same_meaning(texts([name for _, name in given]))
    kept = ontology.terms.exact[matches.entry] & ~np.isin(matches.text, matches.text[matches.closeness == VERBATIM])
    terms = ontology.terms.written.take(matches.entry[kept]).to_pylist()
    others = ontology.ids.take(ontology.terms.concept[matches.entry[kept]]).to_pylist()
    found = {
        given[place]: other
        for place, other, term in zip(matches.text[kept].tolist(), others, terms, strict=True)
        if other != given[place][0] and after.is_live(other) and term in after.names(other)
    }
    for (_, name), other in found.items():
        yield Concern(
            "name", f"“{name}” seems to mean the same as {wording.quoted(after, other)}, which exists already."
        )


def _orphans(before: Draft, after: Draft, changes: Sequence[Change]) -> Iterator[Concern]:
    for id in dict.fromkeys(change.concept for change in changes if change.action == UNLINK):
        if after.is_live(id) and set(before.live_parents(id)) - {id} and not set(after.live_parents(id)) - {id}:
            yield Concern("orphan", f"{wording.quoted(after, id)} would be left with no broader concept.")
    placed = {change.concept for change in changes if change.action == LINK}
    new = (change.concept for change in changes if change.action == CREATE and change.concept not in placed)
    if (tops := list(filter(after.is_live, new))) and len(before.ontology()):
        yield Concern("orphan", f"{wording.all_quoted(after, tops)} would have no broader concept.")


def lost_definitions(after: Draft, changes: Sequence[Change]) -> list[Change]:
    """The changes that drop a logical definition for good, and not just to restate it with replacements' ids."""

    def survives(change: Change) -> bool:
        heirs = {id: found[0] for id in (change.concept, *change.targets) if len(found := after.successors(id)) == 1}
        return after.states(change.substituted(heirs))

    dropped = (change for change in changes if change.action == DROP and change.key.startswith(LOGICAL))
    return [change for change in dropped if not survives(change)]


def _touched_definitions(before: Draft, after: Draft, changes: Sequence[Change]) -> Iterator[Concern]:
    for change in lost_definitions(after, changes):
        said = wording.statement(change.concept, change.key, change.value, partial(wording.quoted, before))
        rest = " Its other conditions stay, as ordinary parents and relations." if after.is_live(change.concept) else ""
        yield Concern("logic", f"A logical definition would be removed: {said}.{rest}")
    for change in changes:
        if change.action == ADD and change.key.startswith(LOGICAL) and before.has(change.concept):
            said = wording.statement(change.concept, change.key, change.value, partial(wording.quoted, after))
            yield Concern("logic", f"A logical definition would change, so that {said}.")


def _lost_axioms(before: Draft, after: Draft, changes: Sequence[Change]) -> Iterator[Concern]:
    """One for each axiom of a live concept that is dropped since its target is retired with no replacement."""
    for change in changes:
        is_axiom = change.action == DROP and change.key.startswith(logic.AXIOMS) and not change.key.startswith(LOGICAL)
        if (
            is_axiom
            and after.is_live(change.concept)
            and before.is_live(change.value)
            and not after.successors(change.value)
        ):
            said = wording.statement(change.concept, change.key, change.value, partial(wording.quoted, before))
            yield Concern("logic", f"With no replacement to point to, this would be removed: {said}.")


def _overwritten_text(before: Draft, _: Draft, changes: Sequence[Change]) -> Iterator[Concern]:
    for change in changes:
        if (change.action, change.key) == (SET, "definition") and change.old:
            concept = wording.quoted(before, change.concept)
            yield Concern("overwrite", f"The definition of {concept} would be overwritten. It is now “{change.old}”.")
