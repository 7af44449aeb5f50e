"""Concepts as boxes and links as arrows, broader concepts above."""

import textwrap
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import streamlit as st

_GREY, _ORANGE = "#858c96", "#d55e00"  # both are legible on light and dark


class Arrow(NamedTuple):
    child: str
    parent: str
    label: str = ""
    marked: bool = False  # drawn dashed as well as coloured


def draw(labels: Mapping[str, str], arrows: Iterable[Arrow], alt: str, chosen: Collection[str] = ()) -> None:
    number = {id: place for place, id in enumerate(labels)}
    lines = [
        "digraph { rankdir=BT; bgcolor=transparent; ranksep=0.3; nodesep=0.3",
        'node [shape=box, style="rounded,filled", fillcolor="#e8f1f6", fontcolor="#15222b", height=0.3]',
        f'node [color="{_GREY}", fontname=Helvetica, fontsize=11]',
        f'edge [color="{_GREY}", fontcolor="{_GREY}", fontname=Helvetica, fontsize=10, arrowsize=0.8]',
    ]
    for id, label in labels.items():
        emphasis = ', penwidth=2.5, color="#1287c0"' if id in chosen else ""
        lines.append(f"{number[id]} [label={_quoted(label)}{emphasis}]")
    for child, parent, label, marked in arrows:
        emphasis = (
            f', constraint=false, style=dashed, penwidth=2, color="{_ORANGE}", fontcolor="{_ORANGE}"' if marked else ""
        )
        lines.append(f"{number[child]} -> {number[parent]} [label={_quoted(label)}{emphasis}]")
    st.graphviz_chart("\n".join([*lines, "}"]), alt=alt)


def _quoted(text: str) -> str:
    printable = "".join(character if character.isprintable() else " " for character in text)
    lines = textwrap.wrap(printable, 24, max_lines=5, placeholder="…")
    escaped = (line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines)
    return '"' + "\\n".join(escaped) + '"'
