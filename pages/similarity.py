"""How alike concepts are."""

from functools import partial

import pandas as pd
import streamlit as st

from ordersketch_core import Agreement, Index, Information, OrderSketchError, read_information
from ordersketch_core.base import some
from ordersketch_core.files import counts_or_annotations, csv_bytes, similarity_codes_bytes
from pages.widgets import charts, diagrams, fields, lists, markup, naming, navigation, session, tables
from pages.widgets.markup import faint, html
from pages.widgets.pickers import pick_concept

MEASURES = {
    "lin": ("Lin", "how specific their shared meaning is beside their own; 0 to 1"),
    "wup": ("Wu–Palmer", "how deep they meet beside how far apart they are; 0 to 1"),
    "jaccard": ("Jaccard", "the share of broader concepts that they have in common; 0 to 1"),
    "path": ("Path", "1 divided by one more than the links between them"),
    "lch": ("Leacock–Chodorow (LCH)", "the links between them, beside the depth of the ontology"),
    "resnik": ("Resnik", "how specific their shared meaning is"),
    "jiang": ("Jiang–Conrath", "how little each adds to their shared meaning; 0 to 1"),
}
MOST_LISTED = 200
CODE_BITS = (64, 128, 256, 512)
MOST_SIMILAR = 20
MOST_DRAWN_IN_A_CHAIN, MOST_DRAWN_SHARED = 8, 10
SMALL_ONTOLOGY = 5000  # concepts. Below this, all lengths of code are compared without being asked for


def choose_measure() -> str:
    return fields.select("Measure", "measure", {name: ": ".join(words) for name, words in MEASURES.items()}).value


def listed(label: str, key: str) -> Index:
    typed = fields.area(label, key, placeholder="One name or id on each line").value
    lines = [line for line in typed.splitlines() if line.strip()]
    found, problems = model.resolve(lines[:MOST_LISTED])
    if problems:
        markup.tell(f"Left out: {some(list(problems.values()))}.", "warning")
    if len(lines) > MOST_LISTED:
        st.caption(f"Only the first {MOST_LISTED} are used. `ordersketch similarity` takes any number.")
    return found


def compare() -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        x = pick_concept(model, "First concept", "first").id
    with right:
        y = pick_concept(model, "Second concept", "second").id
    if not (x and y):
        markup.tell("Type two concepts to see how alike they are.")
        return
    shared = model.shared_hypernyms(x, y)
    with left:
        rows = [
            (html("{}<br>{}", title, faint(meaning)), f"{model.similarity(x, y, name, information)[0]:.3f}")
            for name, (title, meaning) in MEASURES.items()
        ]
        markup.show(markup.table(["Measure", "Score"], rows))
    with right:
        if shared.empty:
            markup.tell("They have no broader concept in common.")
            return
        nearest = shared.iloc[0]
        markup.clickable(html("They meet nearest at <b>{}</b>.", naming.link(nearest["id"])), "meeting")
        between = [id for start in (x, y) for id in model.chain(start, nearest["id"])["id"][:MOST_DRAWN_IN_A_CHAIN]]
        labels = {id: naming.title(id) for id in [*between, *shared["id"][:MOST_DRAWN_SHARED]]}
        arrows = [diagrams.Arrow(*link) for link in model.links_among(list(labels)).itertuples(index=False)]
        diagrams.draw(labels, arrows, "The two concepts and the broader concepts that they share", [x, y])


def most_similar() -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        id = pick_concept(model, "Concept", "most like").id
        measure = choose_measure()
    if id:
        with right:
            found = model.most_similar(id, MOST_SIMILAR, measure, information)
            rows = [(naming.link(row.id), f"{row.score:.3f}") for row in found.itertuples()]
            markup.clickable(markup.table(["Most similar", "Score"], rows), "most similar")


def heat_map() -> None:
    left, right = st.columns([1, 2], gap="medium")
    with left:
        concepts = listed("Paste a list of concepts", "heat map")
        measure = choose_measure()
    if len(concepts) > 1:
        with right:
            table = model.senses(concepts)[["id", "label"]]
            matrix = model.similarity_matrix(concepts, None, measure, information)
            charts.heat_map(list(map(naming.title, table["id"])), matrix)
            lists.download(
                "Download the scores",
                lambda: csv_bytes(table.join(pd.DataFrame(matrix, columns=table["id"]), rsuffix=" ")),
                "similarity.csv",
            )


def two_lists() -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        first = listed("One patient’s findings", "list")
    with right:
        second = listed("Another’s", "other list")
    measure = choose_measure()
    if len(first) and len(second):
        st.metric("Best-match average", f"{model.set_similarity([first], [second], measure, information)[0, 0]:.3f}")
        st.caption("Each finding is scored against its best match in the other list, and the scores are averaged.")


def codes() -> None:
    st.caption("Short codes for fast search: the more bits two concepts’ codes share, the more alike they are.")
    scatter, by_width = st.columns(2, gap="medium")

    def measured(bits: int) -> Agreement:
        with session.working():
            return session.remembered(f"agreement {bits}", model.hierarchy, partial(model.code_agreement, bits))

    with scatter:
        bits = fields.segments("Bits", "code bits", {bits: str(bits) for bits in CODE_BITS}, 128).value
        result = measured(bits)
        if result.pearson is None:
            markup.tell("All concepts are equally alike so far, so there is nothing to plot.")
            return
        charts.code_agreement(result.distances, result.lch)
        st.caption(
            f"On random pairs, the codes follow exact LCH with r = {result.pearson:.3f} "
            f"and ρ = {result.spearman:.3f}; 1 is perfect."
        )
        lists.download(
            "Download the codes",
            partial(similarity_codes_bytes, model, bits),
            "similarity-codes.npz",
        )
    with by_width:
        if fields.toggle("Compare all lengths", "all lengths", len(model.ontology) < SMALL_ONTOLOGY).value:
            results = [measured(bits) for bits in CODE_BITS]
            charts.correlation_by_bits(
                CODE_BITS, [result.pearson for result in results], [result.spearman for result in results]
            )


def own_information() -> Information | None:
    is_used = bool(fields.Field("counts", []).value)
    with st.expander("Weigh concepts by your own counts or annotations", is_used, type="compact"):
        uploads = fields.files("A table with the columns concept and count, or item and concept", "counts")
        st.caption("Lin, Resnik and Jiang–Conrath then call a concept specific when it is rare in your data.")
    if not uploads:
        return None
    try:
        file = tables.uploaded_table(uploads[0], "counts")
        if (options := tables.options(file, "counts table", counts_or_annotations(model))) is None:
            return None
        read = partial(read_information, model, file, options)
        found, notices = session.remembered("information", (file, options, model.hierarchy), read)
    except OrderSketchError as error:  # the rest of the page works without the file
        markup.tell(str(error), "error")
        return None
    tables.tell(notices)
    return found


navigation.heading("Similarity", "How alike two concepts are, by where they stand in the ontology.")
model = session.workspace().model
if len(model.ontology) < 2:
    markup.tell("There is nothing to compare yet.")
    navigation.next_step("add", "Add a concept")
    st.stop()
if model.loop_count:
    st.caption("This ontology has loops. A score may pass through one, whose concepts count as one.")
views = st.container()
information = own_information()
with views:
    if information is not None:
        st.caption("Lin, Resnik and Jiang–Conrath are weighed by your own file; see the foot of the page.")
    fields.tabs(
        "similarity tab",
        {
            "Compare two": compare,
            "Most similar": most_similar,
            "Heat map": heat_map,
            "Two lists": two_lists,
            "Short codes": codes,
        },
    )
