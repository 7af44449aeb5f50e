"""Decide on the edits that an upgrade held back."""

from ordersketch_core.errors import EditError
from ordersketch_core.workspace import upgrade
from ordersketch_core.workspace.log import DECIDE, LINK, SET, UPGRADE
from ordersketch_core.workspace.replay import Outcome, substituted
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
        for change in substituted(outcome.held if apply else (), outcome.substitutes):
            if change.action == SET:
                step.set(step.known(change.concept), change.key, change.value)
            elif change.action == LINK:
                step.link(step.live(change.concept), step.live(change.key))
            else:
                step.ensure(change._replace(concept=step.known(change.concept), edit=0))
        step.rehang()
