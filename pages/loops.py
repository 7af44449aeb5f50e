"""Review each loop, worst first, and choose its repair."""

from functools import partial

import streamlit as st

from ordersketch_core import Loop
from ordersketch_core.errors import counted, some
from ordersketch_core.formats.table import csv_bytes
from ordersketch_core.workspace import loop_decisions
from ordersketch_core.workspace.loop_decisions import Action, Decision
from pages.widgets import cycles, editing, lists, markup, navigation, session
from pages.widgets.markup import action, faint, html

ACTIONS: dict[Action, tuple[str, str]] = {
    "remove": ("Remove a link", "Remove the link"),
    "reverse": ("Reverse it", "Reverse the link"),
    "merge": ("Merge", "Merge as one meaning"),
    "keep": ("Keep as is", "Keep the loop"),
}
MOST_LINKS_TO_CHOOSE = 200


def title(loop: Loop) -> str:
    labels = ontology.labels.take(loop.rows[:3]).to_pylist()
    return f"{some(labels, len(loop.concepts))} (affects {counted(loop.affected, 'concept')})"


def review(queue: list[Loop]) -> None:
    if not queue:
        markup.tell("No loop needs attention.", "success")
        navigation.next_step("embeddings", "Check the embeddings")
        return
    loops = {loop.concepts[0]: loop for loop in queue}
    picture, choice = st.columns(2, gap="medium")
    label = f"{counted(len(queue), 'loop')} to review, worst first"
    loop = loops[picture.selectbox(label, list(loops), format_func=lambda id: title(loops[id]))]
    suggestions = loop_decisions.suggested(loop)
    suggestion = suggestions[0]
    if len(suggestions) > 1:
        sentences = [decision.sentence(ontology) for decision in suggestions[:MOST_LINKS_TO_CHOOSE]]
        label = f"This loop needs {len(suggestions):,} repairs; one cycle is shown at a time"
        suggestion = suggestions[picture.selectbox(label, range(len(sentences)), format_func=sentences.__getitem__)]
    cycle = loop_decisions.cycle_for(loop, suggestion)
    with choice:
        reasons = markup.bullets(suggestion.reasons[:3])
        markup.tell(html("<b>Suggested:</b> {}{}", suggestion.sentence(ontology), reasons))
        decision = choose(suggestion, cycle, f"{loop.concepts[0]} {suggestion.ids} {len(cycle)}")
        confirm(loop, decision)
    with picture:
        cycles.show(ontology, cycle, decision.ids if decision.action in ("remove", "reverse") else ())


def choose(suggestion: Decision, cycle: list[tuple[str, str]], key: str) -> Decision:
    choices: list[Action] = list(ACTIONS) if len(cycle) > 1 else ["remove", "keep"]
    chosen = st.segmented_control(
        "Your decision",
        choices,
        default=suggestion.action,
        required=True,
        format_func=lambda name: ACTIONS[name][0],
        key=f"action {key}",
    )
    if chosen == "keep":
        return Decision("keep", cycle[0][:1])
    if chosen == "merge":
        members = list(suggestion.ids) if suggestion.action == "merge" else [child for child, _ in cycle]
        named = {id: f"{ontology.label(id)} ({id})" for id in members[:MOST_LINKS_TO_CHOOSE]}
        if len(members) > 2:
            members = st.multiselect("Which mean the same?", list(named), list(named), named.__getitem__) or members
        keep = st.selectbox("Which name and id stay?", members[:MOST_LINKS_TO_CHOOSE], format_func=named.__getitem__)
        decision = Decision("merge", (keep, *(id for id in members if id != keep)))
    else:
        links = {
            link: f"{ontology.label(link[0])} is a kind of {ontology.label(link[1])}"
            for link in cycle[:MOST_LINKS_TO_CHOOSE]
        }
        link = st.selectbox("Which link is wrong?", list(links), format_func=links.__getitem__, key=f"link {key}")
        decision = Decision(chosen, link)
    return suggestion if (decision.action, decision.ids) == (suggestion.action, suggestion.ids) else decision


def confirm(loop: Loop, decision: Decision) -> None:
    if decision.action == "keep":
        markup.show(faint("Its concepts go on counting as one, and it leaves the queue."))
    elif len(decision.ids) > 1:
        effects = workspace.preview(partial(loop_decisions.decide, workspace, loop, decision))
        markup.show(faint(" ".join(effects.sentences(loop.concepts))))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input("Note" if decision.action == "keep" else "Note (optional)", key="why", persist_state="session")
        editing.button(
            ACTIONS[decision.action][1],
            lambda: loop_decisions.decide(workspace, loop, decision, st.session_state["why"]),
            key=f"decide {decision.action} {decision.ids[:2]}",  # so that a double click does not reach the next loop
        )


def accept_many(queue: list[Loop]) -> None:
    if not queue:
        markup.tell("No loop needs attention.", "success")
        return
    prefix = ""
    if len(prefixes := loop_decisions.merged_prefixes(queue)) > 1:
        prefix = (
            st.selectbox(
                "In merges, keep the ids that start with",
                prefixes,
                None,
                placeholder="Whichever has more links",
                width=320,
            )
            or ""
        )
    with session.working():
        suggestions = [
            " ".join(decision.sentence(ontology) for decision in loop_decisions.suggested(loop, prefix)[:3])
            for loop in queue
        ]
    table = {"Suggestion": suggestions, "Concepts in the loop": [len(loop.concepts) for loop in queue]}
    ticked = st.dataframe(
        table, on_select="rerun", height=min(320, 40 + 33 * len(queue)), key=f"suggestions {len(workspace.log.entries)}"
    ).selection.rows
    chosen = [queue[row] for row in ticked] or queue
    label = f"Accept the {len(chosen):,} ticked" if ticked else "Accept all suggestions"
    editing.button(label, partial(loop_decisions.accept_suggestions, workspace, chosen, prefix))
    st.caption("Tick rows to accept only those. It is one step, and one Undo takes it all back.")


def decided(_: list[Loop]) -> None:
    loops = workspace.model.loops
    notes = loop_decisions.kept_notes(workspace, loops)
    if kept := [
        (title(loops[place]), note, action("reopen", place, "Review again")) for place, note in enumerate(notes) if note
    ]:
        markup.clickable(
            markup.table(["Kept as it is", "Note", ""], kept),
            "kept",
            reopen=lambda place: editing.attempt(partial(loop_decisions.reopen, workspace, loops[int(place)])),
        )
    if (report := loop_decisions.report(workspace)).empty:
        markup.tell("Your decisions will be listed here, as a report for the ontology's owners.")
        return
    st.dataframe(report, hide_index=True)
    lists.download("Download the report", partial(csv_bytes, report), "loop-decisions.csv")


navigation.heading("Loops", "In a loop, a concept ends up as a kind of itself. Usually one link is wrong.")
workspace = session.workspace()
ontology, queue = workspace.ontology, loop_decisions.open_loops(workspace)
navigation.tabs("loops tab", {"One at a time": review, "Many at once": accept_many, "Decisions": decided}, queue)
