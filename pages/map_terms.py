"""Map a column of free text to concepts. The table stays in this tab's memory; only decided texts are saved."""

from functools import partial

import streamlit as st

from ordersketch_core import OrderSketchError, TermList, WriteError, read_terms, sample
from ordersketch_core.base import counted
from ordersketch_core.files import TERMS, check_sheet_fit, csv_bytes, pasted_terms, term_map_bytes
from ordersketch_core.matching import folded
from pages.widgets import editing, fields, keys, lists, markup, naming, navigation, session, tables, term_review
from pages.widgets.markup import faint, html
from pages.widgets.pickers import search_box
from pages.widgets.visit import IS_DEMO

UPLOAD, PASTE, SAMPLE = SOURCES = ["Upload a table", "Paste a list", "Sample table"]
SOURCE = fields.Field("terms source", UPLOAD)
PASTED = fields.Field("terms pasted", "")
UPLOADED = fields.Field[TermList | None]("terms uploaded", None)


def go_to(tab: str) -> None:
    fields.put("terms tab", tab)


def given_terms() -> TermList:
    """The texts as the inputs now stand, whichever tab is open."""
    if SOURCE.value == SAMPLE:
        return session.remembered("terms", SAMPLE, partial(read_terms, sample("diagnoses.csv")))
    if SOURCE.value == PASTE:
        return session.remembered("terms", (PASTE, PASTED.value), partial(pasted_terms, PASTED.value))
    return UPLOADED.value or TermList([])


def try_sample() -> None:
    fields.put(SOURCE.key, SAMPLE)
    go_to("Sure matches")


def upload() -> None:
    fields.forget(UPLOADED.key)  # so that a table that cannot be read leaves no earlier one in use
    if not (uploads := fields.files("A table with a column of texts, such as diagnoses", "terms file")):
        st.button("Try the sample table", on_click=try_sample)
        return
    file = tables.uploaded_table(uploads[0], "terms file")
    if options := tables.options(file, "terms table", TERMS):
        with session.working():
            terms = session.remembered("uploaded terms", (file, options), partial(read_terms, file, options))
        fields.put(UPLOADED.key, terms)


def choose_table() -> None:
    top, notices = st.container(horizontal=True, vertical_alignment="center"), st.container()
    with top:
        fields.segments("Texts", SOURCE.key, {name: name for name in SOURCES}, label_visibility="collapsed")
    if SOURCE.value == UPLOAD:
        try:
            upload()
        except OrderSketchError as error:  # or Streamlit would log it, and it may quote the table
            with notices:
                markup.tell(str(error), "error")
    elif SOURCE.value == PASTE:
        fields.area("One text on each line", PASTED.key, height=240)
    else:
        st.caption("These visits are fictitious and model-written. They go with the two sample ontologies.")
        st.dataframe(given_terms().table, hide_index=True, height=250)
    if SOURCE.value == UPLOAD and not UPLOADED.value:
        return
    terms = given_terms()
    with top:
        st.button("Map these texts", type="primary", on_click=go_to, args=("Sure matches",))
        st.caption(f"{counted(len(terms.distinct), 'distinct text')} in {counted(len(terms.table), 'row')}")
    with notices:
        tables.tell(terms.notices)


def has_texts() -> bool:
    if mapped.terms.distinct.empty:
        markup.tell("There are no texts yet. Upload or paste some under “Table”.")
    return not mapped.terms.distinct.empty


def sure_matches() -> None:
    if not has_texts():
        return
    with session.working():
        sure = mapped.sure
    shown = [session.shown().position, str(id(mapped.terms))]

    def act(action: str, _: str, *about: str) -> None:
        if action == "review":
            go_to("Review")
        elif list(about) == shown:
            accept = partial(workspace.decide_terms, sure["text"], sure["id"])
            editing.submit(editing.Request("accept sure", about[0], accept, then=lambda _: go_to("Review")))

    if sure.empty:
        onward = keys.buttons(keys.button("Enter", "Go on to the review", "review"))
        keys.panel(markup.callout("No sure match waits.") + onward, repr(shown), act, shown)
        return
    accept = keys.button("Enter", f"Accept {counted(len(sure), 'sure text')}", "accept")
    buttons = keys.buttons(accept, keys.button("O", "Review them one by one", "review"))
    meaning = html("<p>Each of these means just what a name of its concept means.</p>")
    keys.panel(meaning + buttons, repr(shown), act, shown)
    rows = [(row.text, f"{row.count:,}", naming.link(row.id)) for row in lists.page_of(sure, "sure").itertuples()]
    markup.clickable(markup.table(["Text", "Rows", "Concept"], rows), "sure")


def review() -> None:
    if term_review.REOPENED.value or has_texts():
        term_review.one_at_a_time(workspace, mapped)


def decided() -> None:
    def reopen(text: str) -> None:
        fields.put(term_review.REOPENED.key, text)
        go_to("Review")

    if (decisions := mapped.decisions).empty:
        markup.tell("Nothing is decided yet. Each decision is listed here, and applies to every later table.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        wanted = folded(search_box("Find a text or a concept", "terms find", "").value)
        lists.download("Download the decisions", partial(csv_bytes, decisions), "decisions.csv")
    found = decisions[(decisions.index + "\n" + decisions["label"].str.lower()).str.contains(wanted, regex=False)]
    rows = [
        (
            row.text,
            row.match,
            html("{}<br>{}", naming.link(row.id), faint(row.reason)),
            markup.action("change", row.text, "Change") + " · " + editing.action("Withdraw", row.text),
        )
        for row in lists.page_of(found[::-1], "decided").itertuples()
    ]
    content = markup.table(["Text", "Match", "Concept", ""], rows) if rows else html("No decided text has these words.")
    editing.table(content, "decided", partial(workspace.decide_terms, match="undecided"), change=reopen)


def downloads() -> None:
    def offer(label: str, ending: str) -> None:
        lists.download(label, partial(term_map_bytes, mapped, ending), f"mapped{ending}", primary=ending == ".csv")

    if not has_texts():
        return
    with session.working():
        markup.tell(mapped.summary)
    with st.container(horizontal=True, vertical_alignment="center"):
        offer("Your table with codes (CSV)", ".csv")
        try:
            check_sheet_fit(mapped.terms.table)
            offer("Your table with codes (Excel)", ".xlsx")
        except WriteError as error:
            markup.show(faint(error))
    st.caption("Every row and column, with a code where the text is decided or sure. The others get only a suggestion.")
    with st.container(horizontal=True):
        offer("SSSOM", ".sssom.tsv")
        offer("FHIR ConceptMap", ".json")
    st.caption("For other software: the decided and sure texts, and nothing else from your table.")


def progress() -> None:
    texts, waiting = mapped.terms.distinct["count"], mapped.waiting["count"]
    if len(texts):
        percent = int(100 * (texts.sum() - waiting.sum()) // texts.sum())
        st.progress(percent, f"{len(texts) - len(waiting):,} of {len(texts):,} decided, {percent}% of rows")


promise = "Use fictitious data only." if IS_DEMO else "Only texts that you decide are saved, and History keeps them."
navigation.heading("Map terms", f"Code free text. {promise}")
workspace = session.workspace()
mapped = workspace.map_terms(given_terms())
with st.container(key="beside-tabs"):
    if fields.Field("terms tab", "Table").value != "Table":  # there, the texts may be about to change
        progress()
views = {
    "Table": choose_table,
    "Sure matches": sure_matches,
    "Review": review,
    "Decided": decided,
    "Download": downloads,
}
fields.tabs("terms tab", views)
