"""Plotly figures of an evaluation. They show no user's text, which Plotly would read as HTML."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from ordersketch_core.embedding.scores import Scores

RULE_TITLES = {"ratio": "Ratio", "corrected": "Corrected ratio", "order_code": "Order code"}

# Okabe and Ito's colours, each with a second signal for those who cannot tell them apart.
_BLUE, _ORANGE, _GREEN, _GREY = "#1287c0", "#e69f00", "#009e73", "#858c96"
_LINES = {"ratio": {"color": _BLUE}, "corrected": {"color": _ORANGE, "dash": "dash"}}


def roc(by_rule: Mapping[str, Scores]) -> None:
    figure = go.Figure()
    figure.add_scatter(
        x=[0, 1],
        y=[0, 1],
        mode="lines",
        line={"color": _GREY, "dash": "dot"},
        showlegend=False,
        hoverinfo="skip",
    )
    for rule, scores in by_rule.items():
        curve, name = scores.roc, f"{RULE_TITLES[rule]} ({scores.area:.4f})"
        if rule in _LINES:
            style = {"mode": "lines", "line": _LINES[rule]}
        else:  # a yes or no has one point, not a curve
            curve = curve[curve["threshold"] > 0][-1:]
            style = {"mode": "markers", "marker": {"color": _GREEN, "symbol": "star", "size": 14}}
        figure.add_scatter(x=curve["false_positive_rate"], y=curve["true_positive_rate"], name=name, **style)
    figure.update_xaxes(tickformat=".0%", range=[-0.03, 1.01]).update_yaxes(tickformat=".0%", range=[0, 1.04])
    show(figure, "Unrelated pairs wrongly accepted", "Related pairs found")


def distributions(scores: Scores, threshold: float | None = None) -> None:
    shares, figure = scores.distributions(), go.Figure()
    figure.add_bar(x=shares["score"], y=shares["related"], name="Related pairs", marker_color=_BLUE)
    figure.add_bar(
        x=shares["score"],
        y=shares["unrelated"],
        name="Unrelated pairs",
        marker={"color": _ORANGE, "pattern": {"shape": "/", "fillmode": "overlay"}},
    )
    if threshold is not None:
        figure.add_vline(threshold, line={"color": _GREY, "dash": "dot"})
    show(figure.update_layout(bargap=0.05).update_yaxes(tickformat=".0%"), "Score", "Share of pairs")


def area_by_dimension(areas: pd.DataFrame) -> None:
    figure = go.Figure()
    for rule, line in _LINES.items():
        figure.add_scatter(x=areas["dim"], y=areas[rule], name=RULE_TITLES[rule], line=line)
    show(figure, "Dimension", "Area under the ROC curve")


def show(figure: go.Figure, x_title: str = "", y_title: str = "", height: int = 290) -> None:
    figure.update_layout(
        xaxis_title=x_title,
        yaxis_title=y_title,
        height=height,
        margin={"l": 0, "r": 0, "t": 30, "b": 0},
        legend={"orientation": "h", "y": 1.02, "yanchor": "bottom"},
    )
    st.plotly_chart(figure, config={"displayModeBar": False})
