"""Retire a concept, and hand its children and the references to it on to its replacement (its *heir*), if any."""

from collections.abc import Iterable, Mapping

from ordersketch_core.ontology import logic
from ordersketch_core.ontology.kinds import ALIAS, REPLACED_BY
from ordersketch_core.ontology.ontology import first_live
from ordersketch_core.workspace.draft import Draft
from ordersketch_core.workspace.log import DECIDE, RETIREMENT, UNLINK
from ordersketch_core.workspace.stated import Fact
from ordersketch_core.workspace.step import Step


def retire(step: Step, id: str, heir: str | None, *, merged: bool = False) -> None:
    if heir:
        step.add(id, REPLACED_BY, heir)
    # A later release may put more concepts beneath this one, and they must go the same way.
    step.do(DECIDE, RETIREMENT, id, {"parents": list(step.draft.parents(id)), "merged": merged})
    step.set(id, "retired", True)
    clear_away(step, [id])


def clear_away(step: Step, ids: Iterable[str] | None = None) -> None:
    """Leave retired concepts with no link and no axiom; by default, all that were retired in this workspace."""
    draft, retirements = step.draft, step.draft.decisions(RETIREMENT)
    ids = [id for id in (retirements if ids is None else ids) if draft.has(id) and not draft.is_live(id)]
    heirs = {id: _standing_for(draft, draft.values(id, REPLACED_BY)) for id in ids}
    merged = {id for id in ids if retirements[id]["merged"]}
    for id in ids:
        _hand_on_children(step, id, heirs[id], id in merged)
    for id in ids:
        parents = _standing_for(draft, draft.parents(id), but=id)
        for heir in heirs[id] if id in merged else ():
            for parent in parents:
                step.link(heir, parent)
    for id in ids:
        for parent in draft.parents(id):
            step.do(UNLINK, id, parent)
    new_ids = {name: heirs[id][0] if len(heirs[id]) == 1 else "" for id in ids for name in _ids_of(draft, id)}
    for owner in dict.fromkeys(owner for name in new_ids for owner in draft.referrers(name) if owner not in heirs):
        _redirect_references(step, owner, new_ids)
    for id in ids:
        own = draft.facts(id, (*logic.AXIOMS, ALIAS) if id in merged else logic.AXIOMS)
        _restate(step, id, own, new_ids[id] if id in merged else "", new_ids)
        _redirect_references(step, id, new_ids)


def _hand_on_children(step: Step, id: str, heirs: list[str], merged: bool) -> None:
    """Move a retired concept's children to its replacement, or else up to its parents."""
    draft = step.draft
    if not (children := list(filter(draft.is_live, draft.children(id)))):
        return
    # A child that lies above the replacement cannot go beneath it too.
    stay_above = set(heirs) if merged else set(draft.at_or_above(heirs))
    former_parents = _standing_for(draft, _former_parents(draft, id), but=id)
    for child in children:
        step.do(UNLINK, child, id)
        for parent in former_parents if child in stay_above or not heirs else heirs:
            step.link(child, parent)


def _redirect_references(step: Step, owner: str, new_ids: Mapping[str, str]) -> None:
    def is_outdated(kind: str, value: str) -> bool:
        """Whether a fact names a retired concept. If that has no heir only axioms count, so "replaced by" stays."""
        retired = [id for id in logic.mentioned(kind, value) if id in new_ids]
        return any(new_ids[id] or kind.startswith(logic.AXIOMS) for id in retired)

    _restate(step, owner, [fact for fact in step.draft.facts(owner) if is_outdated(*fact)], owner, new_ids)


def _restate(step: Step, owner: str, facts: list[Fact], new_owner: str, new_ids: Mapping[str, str]) -> None:
    """Drop facts, and say them of `new_owner` with the new ids. An empty id means that there is none."""
    for kind, value in facts:
        step.drop(owner, kind, value)
    if new_owner:
        kept = (fact for fact in facts if all(new_ids.get(id, id) for id in logic.mentioned(*fact)))
        step.add_all(new_owner, [(kind, logic.redirected(kind, value, new_ids)) for kind, value in kept])


def _ids_of(draft: Draft, id: str) -> list[str]:
    return [id, *(alias for alias in draft.values(id, ALIAS) if not draft.has(alias) and not draft.alias_owners(alias))]


def _former_parents(draft: Draft, id: str) -> list[str]:
    return [*draft.decisions(RETIREMENT).get(id, {}).get("parents", ()), *draft.parents(id)]


def _standing_for(draft: Draft, ids: Iterable[str], but: str = "") -> list[str]:
    """These ids as live concepts: one that was retired here gives way to its replacement, or else its parents."""

    def heirs(id: str) -> list[str]:
        if id == but or id not in draft.decisions(RETIREMENT):
            return []
        return draft.values(id, REPLACED_BY) or _former_parents(draft, id)

    return first_live(ids, draft.is_live, heirs)
