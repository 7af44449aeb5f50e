"""Plotly figures. Plotly reads text as HTML, so a user's is escaped."""

from collections.abc import Mapping, Sequence
from html import escape

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from ordersketch_core import Scores
from ordersketch_core.base import Array

RULE_TITLES = {"ratio": "Ratio", "corrected": "Corrected ratio", "order_code": "Order code"}

# Okabe and Ito's colours, each with a second signal for those who cannot tell them apart.
_BLUE, _ORANGE, _GREEN, _GREY = "#1287c0", "#e69f00", "#009e73", "#858c96"
_LINES = {"ratio": {"color": _BLUE}, "corrected": {"color": _ORANGE, "dash": "dash"}}
_MOST_WITH_NUMBERS = 12  # concepts in a heat map whose cells show their scores
_LONGEST_TICK = 40  # characters


def roc(by_rule: Mapping[str, Scores], key: str | None = None) -> None:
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
        curve = scores.roc
        name = f"{RULE_TITLES[rule]} ({scores.area:.4f})"
        if rule in _LINES:
            style = {"mode": "lines", "line": _LINES[rule]}
        else:  # a yes or no has one point, not a curve
            curve = curve[curve["threshold"] > 0][-1:]
            style = {"mode": "markers", "marker": {"color": _GREEN, "symbol": "star", "size": 14}}
        figure.add_scatter(x=curve["false_positive_rate"], y=curve["true_positive_rate"], name=name, **style)
    figure.update_xaxes(tickformat=".0%", range=[-0.03, 1.01]).update_yaxes(tickformat=".0%", range=[0, 1.04])
    show(figure, "Unrelated pairs wrongly accepted", "Related pairs found", key=key)


def distributions(scores: Scores, threshold: float | None = None) -> None:
    shares = scores.distributions()
    figure = go.Figure()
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


def heat_map(labels: Sequence[str], matrix: Array) -> None:
    numbers = "%{z:.2f}" if len(labels) <= _MOST_WITH_NUMBERS else None
    figure = go.Figure(
        go.Heatmap(
            z=matrix,
            colorscale="Blues",
            texttemplate=numbers,
            hovertemplate="%{x}<br>%{y}<br>%{z:.3f}<extra></extra>",
        )
    )
    ticks = {
        "tickvals": list(range(len(labels))),
        "ticktext": [escape(label[:_LONGEST_TICK], quote=False) for label in labels],
    }
    show(
        figure.update_xaxes(ticks).update_yaxes(ticks, autorange="reversed"),
        height=min(380 + 8 * len(labels), 900),
    )


def code_agreement(distances: Array, lch: Array) -> None:
    points, counts = np.unique(np.column_stack([distances, lch]), axis=0, return_counts=True)
    marker = {"color": _BLUE, "size": 3 + 14 * np.sqrt(counts / counts.max(initial=1))}
    figure = go.Figure(go.Scatter(x=points[:, 0], y=points[:, 1], mode="markers", marker=marker))
    show(figure, "Bits that differ between the codes", "Exact LCH")


def correlation_by_bits(bits: Sequence[int], pearson: Sequence[float | None], spearman: Sequence[float | None]) -> None:
    figure = go.Figure()
    for name, values, line in zip(("Pearson’s r", "Spearman’s ρ"), (pearson, spearman), _LINES.values(), strict=True):
        figure.add_scatter(x=bits, y=values, name=name, line=line)
    show(figure.update_xaxes(tickvals=bits), "Bits", "Correlation with exact LCH")


def show(figure: go.Figure, x_title: str = "", y_title: str = "", height: int = 290, key: str | None = None) -> None:
    figure.update_layout(
        xaxis_title=x_title,
        yaxis_title=y_title,
        height=height,
        margin={"l": 0, "r": 0, "t": 30, "b": 0},
        legend={"orientation": "h", "y": 1.02, "yanchor": "bottom"},
    )
    st.plotly_chart(figure, key=key, config={"displayModeBar": False})
