"""Decide on the edits that an upgrade held back."""

from ordersketch_core.errors import EditError
from ordersketch_core.workspace import upgrade
from ordersketch_core.workspace.log import ADD, DECIDE, LINK, SET, UNLINK, UPGRADE
from ordersketch_core.workspace.upgrade import Outcome
from ordersketch_core.workspace.workspace import Workspace


def waiting(workspace: Workspace) -> dict[str, Outcome]:
    """By key. They wait through later upgrades too, until they are settled."""
    return upgrade.waiting(workspace.log, workspace.decisions(UPGRADE))


def can_apply(outcome: Outcome) -> bool:
    return all(outcome.substitutes.values())


def settle(workspace: Workspace, key: str, *, apply: bool) -> None:
    """Apply a held edit, to the replacement where its target is retired; or let the release have its way."""
    with workspace.step() as step:
        if not (outcome := waiting(workspace).get(key)) or (apply and not can_apply(outcome)):
            raise EditError("That edit is no longer waiting, or there is no replacement to apply it to.")
        step.summary = f"{'Applied' if apply else 'Gave up'} what edit {outcome.edit} did to “{outcome.label}”"
        step.do(DECIDE, UPGRADE, key, apply)
        for action, id, name, value, *_ in upgrade.substituted(outcome.held if apply else (), outcome.substitutes):
            if action == SET:
                step.set(step.known(id), name, value)
            elif action == LINK:
                step.link(step.live(id), step.live(name))
            elif action == ADD:
                step.add(step.known(id), name, value)
            elif name in step.draft.parents(id) if action == UNLINK else (name, value) in step.draft.facts(id):
                step.do(action, id, name, value)
