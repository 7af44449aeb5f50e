"""A plan as a person sees it: its concerns with their choices, and every change."""

from collections.abc import Sequence

import streamlit as st

from ordersketch_core import Concern, Plan
from ordersketch_core.base import counted
from ordersketch_core.workspace import Change, Draft, change_sentence, is_told
from pages.widgets import cycles, fields, lists, markup
from pages.widgets.markup import html

_CONCERNS_ON_A_PAGE = 20
_CHANGES_ON_A_PAGE = 25
_MOST_CHANGES_IN_VIEW = 6  # more than these start folded


def with_choices(plan: Plan, key: str) -> Plan:
    """Show a plan, and return it as it is with the choices that were made."""
    if answers := _new_answers(plan, key):
        plan = plan.choose(answers)
    outcome = (
        html("The history would say: <b>{}</b>", plan.summary) if plan else "As it is chosen, nothing would change."
    )
    markup.show(html("Nothing is saved yet. {}", outcome))
    if len(plan.concerns) > _CONCERNS_ON_A_PAGE:
        st.caption(f"There are {len(plan.concerns):,} points to look at.")
    for concern in lists.page_of(plan.concerns, key, _CONCERNS_ON_A_PAGE):
        _show_concern(concern, plan, key, with_picture=len(plan.concerns) == 1)
    if told := list(filter(is_told, plan.net_changes)):
        with st.expander(
            f"What would change ({counted(len(told), 'change')})", len(told) <= _MOST_CHANGES_IN_VIEW, type="compact"
        ):
            changes(plan.step.draft, told, f"{key} changes")
    return plan


def changes(draft: Draft, told: Sequence[Change], key: str) -> None:
    markup.show(
        markup.bullets(change_sentence(draft, change) for change in lists.page_of(told, key, _CHANGES_ON_A_PAGE))
    )


def _show_concern(concern: Concern, plan: Plan, key: str, *, with_picture: bool) -> None:
    markup.tell(concern.text, "warning")
    if concern.cycle and with_picture:
        cycles.draw(plan.step.draft, concern.cycle, concern.cycle[0])
    if concern.choices:
        default = None if concern.needs_answer else concern.choice
        named = {"placeholder": "Choose what to do", "label_visibility": "collapsed"}
        fields.select("Your choice", f"{key} {concern.key}", concern.choices, default, **named)


def _new_answers(plan: Plan, key: str) -> dict[str, str]:
    given = ((concern, fields.Field(f"{key} {concern.key}", "").value) for concern in plan.concerns)
    return {
        concern.key: answer
        for concern, answer in given
        if answer in concern.choices and (concern.needs_answer or answer != concern.choice)
    }
