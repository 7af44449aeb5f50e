"""Rebuild the embeddings, and see how well they keep the order."""

import math

import streamlit as st

from ordersketch_core import Evaluation, Model, read_labelled_pairs
from ordersketch_core.base import MOST_DIMENSIONS
from ordersketch_core.embedding import WIDTHS
from ordersketch_core.files import LABELLED_PAIRS
from pages.widgets import charts, fields, forms, markup, navigation, session, tables

NEGATIVES = {"random": "Random concepts", "sibling": "Siblings, which is harder"}


def settings() -> Model:
    relations = workspace.ontology.relations
    with forms.form("rebuild") as form, st.container(horizontal=True, vertical_alignment="bottom"):
        if len(relations) > 1:
            fields.select("Relation", "relation", {name: name for name in relations}, width=200)
        dim, bits = form.key("dim"), form.key(f"bits of {session.relation()}")
        if fields.Field(form.key("asked"), False).value:  # before the inputs are drawn, since they follow the model
            saved = workspace.settings(session.relation())
            chosen = {name: fields.Field(key, saved[name]).value for name, key in (("dim", dim), ("order_bits", bits))}
            workspace.rebuild(session.relation(), **chosen)
            fields.forget(form.key(""))
        model = workspace.model_of(session.relation()).embedded()
        fields.number(
            "Dimension",
            dim,
            model.dim,
            1,
            MOST_DIMENSIONS,
            step=10,
            width=150,
            help="The length of each vector.",
        )
        fields.select(
            "Order code bits",
            bits,
            {width: str(width) for width in sorted({*WIDTHS, model.order_bits})},
            model.order_bits,
            width=150,
            help="The length of a second, nearly exact embedding made of bits.",
        )
        asked = (form.key("asked"), True)
        st.button("Rebuild", type="primary", icon=":material/refresh:", on_click=fields.put, args=asked)
    stages = " · ".join(f"{stage} {1000 * seconds:,.0f} ms" for stage, seconds in model.timings.items())
    st.caption(
        f"Built at dimension {model.dim} in **{1000 * sum(model.timings.values()):,.0f} ms**, "
        f"and again after every edit. {stages}."
    )
    return model


def quality(evaluation: Evaluation) -> None:
    plots = st.container()  # above the choice that it depends on
    negatives = fields.radio("Unrelated pairs are", "negatives", NEGATIVES, horizontal=True).value
    scores = evaluation.scores("ratio", negatives)
    if math.isnan(scores.area):
        markup.tell("This ontology has no such unrelated pairs yet. Add a few more concepts.")
        return
    curve, histogram = plots.columns(2, gap="medium")
    with curve:
        st.subheader(f"ROC curve: area {scores.area:.4f}", anchor=False)
        charts.roc({rule: evaluation.scores(rule, negatives) for rule in charts.RULE_TITLES})
        st.caption(
            "The area is the chance that a true “is a kind of” pair scores above a false one: "
            "1 is perfect, and 0.5 is a coin toss. The first two lines are two ways to score the vectors."
        )
    with histogram:
        st.subheader("Scores", anchor=False)
        charts.distributions(scores)
        related, unrelated = scores.deviations
        st.caption(
            f"Related pairs should score 1 and unrelated pairs 0; "
            f"on average they miss by {related:.0%} and {unrelated:.0%}."
        )


def threshold(evaluation: Evaluation) -> None:
    with st.container(horizontal=True):
        rule = fields.radio("Rule", "rule", {rule: charts.RULE_TITLES[rule] for rule in ("ratio", "corrected")}).value
        negatives = fields.radio("Unrelated pairs", "negatives", NEGATIVES).value
        level = fields.slider("Call a pair related when it scores at least", "threshold", 0.7, 0.0, 1.5, 0.01).value
    scores = evaluation.scores(rule, negatives)
    titles = [
        "Right: related, and found",
        "Wrong: related, but missed",
        "Wrong: unrelated, but accepted",
        "Right: unrelated, and refused",
    ]
    markup.figures(dict(zip(titles, scores.outcomes(level), strict=True)))
    charts.distributions(scores, level)
    st.caption("The corrected ratio divides by the true number of broader concepts, and never accepts both directions.")


def dimension(evaluation: Evaluation) -> None:
    with session.working():
        areas = evaluation.area_by_dimension()
    charts.area_by_dimension(areas)
    st.caption("Longer vectors keep the order better, and take more room.")


def against_all(evaluation: Evaluation) -> None:
    with session.working():
        ranking, precision = evaluation.mean_average_precision, evaluation.order_code_precision
    sketch, codes = st.columns(2, border=True)
    sketch.metric("Sketch: mean average precision", f"{ranking:.2f}")
    sketch.caption(
        "Ranking every concept by its score, for a sample of concepts: 1 means that the true broader concepts "
        "always come first. This is why OrderSketch's own answers never rest on the sketch."
    )
    codes.metric(f"Order codes of {model.order_bits:,} bits: precision", f"{precision:.5f}")
    codes.caption("The share of the broader concepts named by the codes that are true. The codes never miss one.")


def own_pairs(_: Evaluation) -> None:
    if not (
        uploads := fields.files("A table with a narrower term, a broader term, and yes or no in each row", "pairs")
    ):
        st.caption("For example: `viral pneumonia, lung disease, yes`. BLESS's layout is read too.")
        return
    file = tables.uploaded_table(uploads[0], "pairs")
    if (options := tables.options(file, "pairs table", LABELLED_PAIRS)) is None:
        return
    result = model.evaluate_pairs(read_labelled_pairs(file, options))
    tables.tell(result.notices)
    markup.tell(
        f"The ontology knows both terms of {result.covered:,} of {result.pairs:,} pairs ({result.coverage:.0%})."
    )
    if math.isnan(result.scores.area):
        markup.tell("A curve needs at least one known pair marked yes, and one marked no.", "warning")
        return
    curve, histogram = st.columns(2, gap="medium")
    with curve:
        charts.roc({"ratio": result.scores})
    with histogram:
        charts.distributions(result.scores)


navigation.heading("Embeddings", "Each concept as a list of numbers from which software can tell what it is a kind of.")
workspace = session.workspace()
model = settings()
if not model.can_be_evaluated:
    markup.tell("There is nothing to plot yet. Place one concept beneath another first.")
    navigation.next_step("browse", "Browse and edit")
    st.stop()
evaluation = model.evaluate()
views = {
    "Quality": quality,
    "Threshold": threshold,
    "Dimension": dimension,
    "Against all concepts": against_all,
    "Your own pairs": own_pairs,
}
fields.tabs("embeddings tab", views, evaluation)
if evaluation.sampled:
    st.caption(f"Measured on a seeded sample: {evaluation.terms_tested:,} of {evaluation.terms:,} terms.")
