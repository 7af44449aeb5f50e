"""An edit that is worked out and not yet saved. What is shown, saved and announced all comes from it."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import pandas as pd

from ordersketch_core.base.arguments import checked
from ordersketch_core.base.errors import UsageError
from ordersketch_core.workspace import concerns, wording
from ordersketch_core.workspace.concerns import Concern
from ordersketch_core.workspace.log import Change, net
from ordersketch_core.workspace.step import Step


class Plan:
    """An edit that is worked out and not yet saved, from `Workspace.plan`. It is false if it changes nothing."""

    def __init__(
        self,
        step: Step,
        position: str,
        result: Any,
        remake: Callable[[Mapping[str, str]], "Plan"],
        save: Callable[["Plan"], None],
    ) -> None:
        self.step = step
        self.position = position  # the state of the workspace that it was made for
        self.result = result  # what the edit returned, such as the id of a new concept
        self.is_saved = False
        self._remake, self._save = remake, save

    def __repr__(self) -> str:
        return f"<Plan {self.summary!r}>"

    def __bool__(self) -> bool:
        """Whether there is anything to save."""
        return bool(self.net_changes) or self.step.source is not None

    @cached_property
    def summary(self) -> str:
        """The line that the history gets."""
        return self.step.summary if self else "Nothing needed changing"

    @cached_property
    def net_changes(self) -> list[Change]:
        """The changes as the log would store them."""
        return net(self.step.changes)

    @property
    def changes(self) -> pd.DataFrame:
        """action, id, key, value and sentence of every change. In an upgrade, these are made to the new release."""
        rows = [
            (*change[:4], wording.change_sentence(self.step.draft, change))
            for change in self.net_changes
            if wording.is_told(change)
        ]
        return pd.DataFrame(rows, columns=["action", "id", "key", "value", "sentence"])

    @cached_property
    def concerns(self) -> list[Concern]:
        """What a person should see first: each has a `kind`, a `text`, and perhaps a `key` and `choices`."""
        step = self.step
        if step.source is not None:  # the carried edits were seen when they were made
            return step.concerns
        asked = {concern.key or concern.text: concern for concern in step.concerns}  # several rows may ask the same
        return [*asked.values(), *concerns.found_in(step.before, step.draft, self.net_changes)]

    @checked
    def choose(self, answers: Mapping[str, str]) -> "Plan":
        """Work the same edit out again, with answers to its concerns.

        Args:
            answers: For the `key` of each concern to answer, one of its `choices`.

        Returns:
            The new plan.

        Raises:
            UsageError: If the plan has no such concern or choice.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> plan = workspace.plan(workspace.rename, "Unstable angina", "Heart attack")
            >>> plan.choose({plan.concerns[0].key: "DEMO:0091"}).summary
            'Merged “Unstable angina” into “Myocardial infarction”'
        """
        offered = {concern.key: concern.choices for concern in self.step.concerns}
        for key, choice in answers.items():
            if choice not in offered.get(key, ()):
                raise UsageError(f"This plan has no concern “{key}” with the choice “{choice}”.")
        return self._remake({**(self.step.answers or {}), **answers})

    def apply(self) -> Any:
        """Save the plan.

        Returns:
            What the edit returned, such as the id of a new concept.

        Raises:
            StalePlanError: If it is saved already, or the workspace has changed since it was made.

        Example:
            >>> workspace = osk.Workspace.create("ward.ordersketch", osk.sample())
            >>> workspace.plan(workspace.add_concept, "W:1", "Measles pneumonia", ["Viral pneumonia"]).apply()
            'W:1'
        """
        self._save(self)
        self.is_saved = True
        return self.result
