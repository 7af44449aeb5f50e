"""Codes that say where they belong: by a prefix, as in ATC, or by a range, as in ICD."""

import re
from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.strings import StringIndex, Texts, among, texts
from ordersketch_core.files.table.cells import filled, matching
from ordersketch_core.files.table.sheet import Layout

Span = tuple[str, str]  # the first code and the last

_LONGEST_CODE = 100
_DASH = " ?[-\N{EN DASH}] ?"
_FILLERS = "()[]. -"  # around a code, as in (A15-A19), 1.1., G3... and A01.-
_AFTER_ALL = "\U0010ffff"  # so that a range which ends in A09 holds A09.1
_NUMBERS = r"^(?:[1-9][\d.]*)?$"
_NUMBER_WIDTH = 12
_ROMAN = r"^[IVX]+$"
_NESTED_SHARE = 0.25  # of the codes must lie within another for nesting to be offered; set by judgement


def enclosing_codes(codes: Texts) -> Array:
    """For each code, the row of its longest prefix that is a code, or else of the narrowest range around it, or -1.

    >>> enclosing_codes(texts(["A01", "A01.1", "A01.12", "B", "A00-A09"])).tolist()
    [4, 0, 1, -1, -1]
    """
    codes = pc.utf8_trim(codes, _FILLERS)
    if among(texts(["II", "III"]), codes).all():  # the numerals of chapters, which start with each other by chance
        codes = pc.if_else(matching(codes, _ROMAN), "", codes)
    ranges = _ranges(codes)
    plain = pc.if_else(np.isin(np.arange(len(codes)), list(ranges)), "", codes)
    are_numbers = bool(matching(plain, _NUMBERS).all() and (ranges or matching(plain, r"\.").any()))
    found = _longest_prefixes(plain, are_numbers)
    if ranges:
        rows = np.flatnonzero((found < 0) & filled(plain))
        spans = {row: (code, code) for row, code in zip(rows.tolist(), plain.take(rows).to_pylist(), strict=True)}
        spans |= {row: (first, last + _AFTER_ALL) for row, (first, last) in ranges.items()}
        if are_numbers:
            spans = {row: (_padded(first), _padded(last)) for row, (first, last) in spans.items()}
        around = _enclosing_ranges(spans)
        found[list(around)] = list(around.values())
    return found


def codes_seem_nested(layout: Layout) -> bool:
    """Whether a flat list has many codes that start with another. Serial numbers do so by chance."""
    if layout.shape != "flat" or "id" not in layout.roles or not len(codes := layout.column("id")):
        return False
    if matching(codes, r"^\D*[1-9]\d{0,8}$").all():
        serials = pc.replace_substring_regex(codes, r"^\D*", "").cast(pa.int64())
        if pc.max(serials).as_py() <= 2 * len(codes):
            return False
    return bool((enclosing_codes(codes) >= 0).mean() >= _NESTED_SHARE)


def _longest_prefixes(codes: Texts, are_numbers: bool) -> Array:
    """For each code, the row of its longest proper prefix that is a code, or -1.

    Outline numbers are cut only at dots, and decimals only after theirs: 1.10 is no kind of 1.1, nor 80 of 8.
    """
    is_outline = matching(codes, r"\..*\.").any() or (are_numbers and among(codes, ["1"]).any())
    index, found = StringIndex(codes), np.full(len(codes), -1)
    rows, prefixes = np.arange(len(codes)), pc.utf8_slice_codeunits(codes, 0, _LONGEST_CODE)
    while len(rows):
        if is_outline:
            prefixes = pc.replace_substring_regex(prefixes, r"\.?[^.]*$", "", max_replacements=1)
        elif are_numbers:
            prefixes = pc.replace_substring_regex(prefixes, r"^\d+$|.$", "", max_replacements=1)
        else:
            prefixes = pc.utf8_slice_codeunits(prefixes, 0, -1)
        found[rows] = np.where(filled(prefixes), index.find(prefixes), -1)
        pending = filled(prefixes) & (found[rows] < 0)
        rows, prefixes = rows[pending], prefixes.filter(pending)
    return found


def _ranges(codes: Texts) -> dict[int, Span]:
    """The bounds of codes such as A00-A09, by row. Unless most codes with a dash are ranges, none is."""
    dashed = np.flatnonzero(matching(codes, _DASH))
    bounds = zip(dashed.tolist(), map(_bounds, codes.take(dashed).to_pylist()), strict=True)
    ranges = {row: span for row, span in bounds if span}
    return ranges if 2 * len(ranges) > len(dashed) else {}


def _bounds(code: str) -> Span | None:
    first, last = re.split(_DASH, code, maxsplit=1)
    if first[:1].isalpha() and len(last) == len(first) - 1:  # A20-28
        last = first[0] + last
    if (first + last).isdecimal():
        is_range = _padded(first) <= _padded(last)
    else:
        is_range = first <= last and len(first) == len(last)
    return (first, last) if is_range else None


def _padded(number: str) -> str:
    """So that numbers sort as text."""
    return re.sub(r"^\d+", lambda whole: whole[0].zfill(_NUMBER_WIDTH), number)


def _enclosing_ranges(spans: Mapping[int, Span]) -> dict[int, int]:
    """The row of the narrowest range around each span that has one.

    A range holds only codes with digits in the same places: CPT's 1000F is in 0001F-9007F, not in 10004-69990.
    Failing that, a letter among digits may be any digit: ICD's C7A is surely in C00-C96, but not in C76-C80.
    """
    width = min(len(first) for first, last in spans.values() if last.endswith(_AFTER_ALL))
    widened = {row: _widened(span) for row, span in spans.items()}
    around: dict[int, int] = {}
    for reading in (widened, spans):
        by_spelling: dict[tuple[bool, ...], dict[int, Span]] = defaultdict(dict)
        for row, span in reading.items():
            by_spelling[tuple(map(str.isdigit, span[0][:width]))][row] = span
        for alike in by_spelling.values():
            around |= _narrowest(alike)
    return around


def _widened(span: Span) -> Span:
    """With each letter that follows a digit as any digit. A range that is changed so holds no other code."""
    first, last = (re.sub(r"(?<=\d)[A-Za-z]", digit, code) for code, digit in zip(span, "09", strict=True))
    return span if first == span[0] else (first, last.removesuffix(_AFTER_ALL))


def _narrowest(spans: Mapping[int, Span]) -> dict[int, int]:
    """In one sweep from the first code to the last, with a stack of the ranges that are open."""
    widest_first = sorted(spans, key=lambda row: spans[row][1], reverse=True)
    around, open_ranges = {}, list[int]()
    for row in sorted(widest_first, key=lambda row: spans[row][0]):
        while open_ranges and spans[open_ranges[-1]][1] < spans[row][1]:
            open_ranges.pop()
        if open_ranges and spans[open_ranges[-1]] != spans[row]:
            around[row] = open_ranges[-1]
        if spans[row][1].endswith(_AFTER_ALL):
            open_ranges.append(row)
    return around
