"""The slow fallback for a file with syntax errors: yield the valid triples, and add the bad lines to `skipped`."""

import re
from collections.abc import Iterator
from typing import Any

from pyoxigraph import RdfFormat, parse

from ordersketch_core.base.errors import ReadError

_MARKUP = re.compile(
    rb"""(?s)<!--.*?-->|<!\[CDATA\[.*?\]\]>|<\?.*?\?>|(<(?:[^>"']++|"[^"]*"|'[^']*')*+>)|[^<\s][^<]*"""
)
_TURTLE_TOKEN = re.compile(
    rb"""(?s)(["'])\1\1(?:\\.|.)*?(?:\1\1\1|\Z)|(["'])(?:\\.|[^\n])*?\2|<[^<>\n]*>|#[^\n]*|\\."""
    rb"""|(?P<unclosed>["'][^\n]*?)(?=\.?[ \t\r]*\n\s*\S)"""
)
_NUMERIC_ID = re.compile(rb"""(\s\w+:)ID=(["'])(\d[\w.-]*)\2""")
_PROPERTY_LEVEL = 2  # under the root and a subject
_TAIL_BYTES = 99  # how far from the end the last full stop is looked for; set by judgement


def sound_turtle(name: str, text: bytes, skipped: list[str]) -> Iterator[Any]:
    """The valid triples of Turtle. After an error, the parser resumes at the next full stop."""
    # An unclosed quote would swallow the lines below, so it is replaced by a syntax error on its own line.
    text = _TURTLE_TOKEN.sub(lambda token: b"= " if token["unclosed"] else token[0], text)
    parser = parse(text, RdfFormat.TURTLE, lenient=True)
    last_line = text.rstrip().count(b"\n") + 1
    while True:
        try:
            yield from parser
            return
        except SyntaxError as error:
            place = f"line {error.lineno or last_line:,}"
            is_open = "Unexpected end" in error.msg or not text[-_TAIL_BYTES:].rstrip().endswith(b".")
            if is_open and (error.end_lineno or last_line) >= last_line:
                cause = "the last statement never ends, so the file seems cut short."
                raise ReadError(name, cause, place) from error
            if place not in skipped[-1:]:
                skipped.append(place)


def sound_xml(text: bytes, skipped: list[str]) -> Iterator[Any]:
    """The valid triples of well-formed RDF/XML.

    After an error this parser mixes up subjects. So an element that fails is split into its children, and each is
    parsed alone, between the opening tags (`head`) and closing tags (`tail`) of its ancestors.
    """
    text = _NUMERIC_ID.sub(rb'\1about="#\3"', text)  # no XML name, but its meaning is plain
    line, counted_to = 1, 0

    def triples(start: int, end: int, head: bytes, tail: bytes, level: int) -> Iterator[Any]:
        nonlocal line, counted_to
        if (found := _parsed(head + text[start:end] + tail)) is not None:
            yield from found
            return
        opening, closing = _tags(text, start, end)
        head, tail = head + text[start:opening], text[closing:end] + tail
        if level < _PROPERTY_LEVEL and opening < closing and (found := _parsed(head + tail)) is not None:
            yield from found
            for part in _parts(text, opening, closing):
                yield from (triple for triple in triples(*part, head, tail, level + 1) if triple not in found)
        else:
            line += text.count(b"\n", counted_to, start)
            counted_to = start
            skipped.append(f"line {line:,}")

    for root in _parts(text, 0, len(text)):
        yield from triples(*root, b"", b"", 0)


def _parsed(text: bytes) -> list[Any] | None:
    try:
        return list(parse(text, RdfFormat.RDF_XML, lenient=True))
    except SyntaxError:
        return None


def _tags(text: bytes, start: int, end: int) -> tuple[int, int]:
    """Where an element's content starts and ends."""
    opening = _MARKUP.match(text, start)
    return opening.end() if opening else end, text.rfind(b"<", start, end)


def _parts(text: bytes, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The elements and texts at the top of this stretch."""
    depth = 0
    for piece in _MARKUP.finditer(text, start, end):
        if not depth:
            start = piece.start()
        if tag := piece[1]:
            if tag.startswith(b"</"):
                depth -= 1
            elif not tag.endswith(b"/>"):
                depth += 1
        if not depth and not piece[0].startswith((b"<!--", b"<?")):
            yield start, piece.end()
