"""Review each loop, worst first, and choose its repair."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from ordersketch_core import Decision, Loop
from ordersketch_core.base import counted, some
from ordersketch_core.files import csv_bytes
from ordersketch_core.workspace import (
    Action,
    cycle_for,
    decision_sentence,
    effects_on_loop,
    full_title,
    merged_prefixes,
    suggested_decisions,
)
from pages.widgets import cycles, editing, fields, forms, lists, markup, naming, navigation, session
from pages.widgets.forms import Form
from pages.widgets.markup import faint, html

# For each action: its name among the choices, and the label of its button.
ACTIONS: dict[Action, tuple[str, str]] = {
    "remove": ("Remove a link", "Remove the link"),
    "reverse": ("Reverse it", "Reverse the link"),
    "merge": ("Merge", "Merge as one meaning"),
    "keep": ("Keep as is", "Keep the loop"),
}
MOST_TO_CHOOSE = 200
MOST_IN_A_LINE = 3  # names in a loop's title, or suggestions in its row


def title(loop: Loop) -> str:
    names = ontology.labels.take(loop.rows[:MOST_IN_A_LINE]).to_pylist()
    if len(set(names)) < len(names):
        names = [f"{name} ({id})" for name, id in zip(names, loop.concepts, strict=False)]
    return f"{some(names, len(loop.concepts))} (affects {counted(loop.affected, 'concept')})"


def review(queue: list[Loop]) -> None:
    if not queue:
        markup.tell("No loop needs attention.", "success")
        navigation.next_step("embeddings", "Check the embeddings")
        return
    loops = {loop.concepts[0]: loop for loop in queue}
    titles = {id: title(loop) for id, loop in loops.items()}
    picture, choice = st.columns(2, gap="medium")
    with picture:
        loop = loops[fields.select(f"{counted(len(queue), 'loop')} to review, worst first", "loop", titles).value]
    suggestions = suggested_decisions(loop)
    suggestion = suggestions[0]
    if len(suggestions) > 1:
        sentences = {decision: decision_sentence(draft, decision) for decision in suggestions[:MOST_TO_CHOOSE]}
        listed = f", of the first {MOST_TO_CHOOSE}" if len(suggestions) > MOST_TO_CHOOSE else ""
        with picture:
            label = f"This loop needs {len(suggestions):,} repairs; one is shown at a time{listed}"
            suggestion = fields.select(label, "repair", sentences).value
    cycle = cycle_for(loop, suggestion)
    with choice, forms.form("loop", loop.concepts[0], suggestion.ids) as form:
        markup.tell(
            html("<b>Suggested:</b> {}{}", decision_sentence(draft, suggestion), markup.bullets(suggestion.reasons))
        )
        decided = choose(form, suggestion, cycle)
        confirm(form, loop, decided)
    with picture:
        decision = decided()
        cycles.show(cycle, (decision.ids[0], decision.ids[1]) if decision.action in ("remove", "reverse") else None)


def choose(form: Form, suggestion: Decision, cycle: list[tuple[str, str]]) -> Callable[[], Decision]:
    """Draw the inputs, and return a function that reads the decision from them."""
    names: list[Action] = list(ACTIONS) if len(cycle) > 1 else ["remove", "keep"]
    titles = {name: ACTIONS[name][0] for name in names}
    chosen = fields.segments("Your decision", form.key("action"), titles, suggestion.action).value
    limit_note = f" (the first {MOST_TO_CHOOSE} of {len(cycle):,})" if len(cycle) > MOST_TO_CHOOSE else ""
    if chosen == "keep":
        return lambda: Decision("keep", cycle[0][:1])
    if chosen == "merge":
        ids = members_to_merge(form, suggestion, [child for child, _ in cycle[:MOST_TO_CHOOSE]], limit_note)
    else:
        links = {link: "{} is a kind of {}".format(*map(naming.title, link)) for link in cycle[:MOST_TO_CHOOSE]}
        link = fields.select(f"Which link is wrong?{limit_note}", form.key("link"), links)
        ids = partial(getattr, link, "value")

    def decided() -> Decision:
        return suggestion if (chosen, ids()) == (suggestion.action, suggestion.ids) else Decision(chosen, ids())

    return decided


def members_to_merge(
    form: Form, suggestion: Decision, cycle: list[str], limit_note: str
) -> Callable[[], tuple[str, ...]]:
    """Return a function that reads the chosen members, the one to keep first."""
    is_suggested = suggestion.action == "merge"
    candidates = list(suggestion.ids) if is_suggested else cycle
    titles = {id: full_title(draft, id) for id in candidates}
    members = fields.Field(form.key("members"), candidates)
    if len(candidates) > 2:
        members = fields.several(
            f"Which mean the same?{limit_note}", members.key, titles, candidates if is_suggested else []
        )
    keep = fields.select("Which name and id stay?", form.key("keep"), {id: titles[id] for id in members.value})
    return lambda: tuple(sorted(members.value, key=lambda id: id != keep.value))


def confirm(form: Form, loop: Loop, decided: Callable[[], Decision]) -> None:
    decision = decided()
    form.submit(
        ACTIONS[decision.action][1],
        lambda: workspace.decide_loop(loop, decided(), form.why),
        why="Note" if decision.action == "keep" else "Note (optional)",
        about=decision.action,
    )
    if decision.action == "keep":
        markup.show(faint("Its concepts go on counting as one, and it leaves the queue."))
    elif len(decision.ids) < 2:
        markup.show(faint("Choose at least two concepts that mean the same."))
    else:
        markup.show(faint(session.remembered("effects", (loop, decision), partial(effects_of, loop, decision))))


def effects_of(loop: Loop, decision: Decision) -> str:
    plan = workspace.plan(workspace.decide_loop, loop, decision)
    return " ".join(effects_on_loop(plan, loop))


def accept_many(queue: list[Loop]) -> None:
    if not queue:
        markup.tell("No loop needs attention.", "success")
        return
    prefix = fields.Field("prefix", "")
    if len(prefixes := merged_prefixes(queue)) > 1:
        options = {"": "Whichever has more links"} | {start: start for start in prefixes}
        fields.select("In merges, keep the ids that start with", prefix.key, options, width=320)
    with session.working():
        table = session.remembered("suggestions", (queue, prefix.value), partial(suggestion_table, queue, prefix.value))
    ticked = lists.tickable(table, "suggestions")

    def accept(loops: list[Loop]) -> None:
        workspace.accept_suggestions(loops, prefix.value)

    with st.container(horizontal=True):
        editing.button("Accept all suggestions", partial(accept, queue))
        editing.button(
            f"Accept the {len(ticked()):,} ticked",
            lambda: accept([queue[row] for row in lists.required(ticked())]),
            "accept ticked",
            primary=False,
        )
    st.caption("It is one step, and one Undo takes it all back. Double-click a row to read all of it.")


def suggestion_table(queue: list[Loop], prefix: str) -> pd.DataFrame:
    def suggested(loop: Loop) -> str:
        decisions = suggested_decisions(loop, prefix)
        hidden = len(decisions) - MOST_IN_A_LINE
        more = f" And {hidden:,} more." if hidden > 0 else ""
        return " ".join(decision_sentence(draft, decision) for decision in decisions[:MOST_IN_A_LINE]) + more

    sizes = [len(loop.concepts) for loop in queue]
    return pd.DataFrame({"Suggestion": list(map(suggested, queue)), "Concepts in the loop": sizes})


def decisions(_: list[Loop]) -> None:
    if kept := {loop.concepts[0]: (loop, note) for loop, note in workspace.kept_loops().items()}:
        rows = [(title(loop), note, editing.action("Review again", id)) for id, (loop, note) in kept.items()]
        editing.table(
            markup.table(["Kept as it is", "Note", ""], rows),
            "kept",
            lambda id: workspace.reopen_loop(kept[id][0]),
        )
    if (report := workspace.loop_report()).empty:
        markup.tell("Your decisions will be listed here, as a report for the ontology's owners.")
        return
    lines = [
        (row.decision, naming.link(row.id), naming.link(row.other_id), row.note, row.who)
        for row in lists.page_of(report, "decisions").itertuples()
    ]
    markup.clickable(markup.table(["Decision", "Concept", "The other", "Note", "Who"], lines), "decisions")
    lists.download("Download the report", partial(csv_bytes, report), "loop-decisions.csv")


navigation.heading("Loops", "In a loop, a concept ends up as a kind of itself. Usually one link is wrong.")
workspace = session.workspace()
ontology, draft = workspace.ontology, session.shown().draft
queue = workspace.open_loops()
fields.tabs("loops tab", {"One at a time": review, "Many at once": accept_many, "Decisions": decisions}, queue)
