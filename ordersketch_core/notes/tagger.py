"""The mentions of an ontology's terms in notes."""

from itertools import chain, pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base import progress
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.kernels import in_parallel
from ordersketch_core.base.strings import Texts, texts
from ordersketch_core.hierarchy.graph import Hierarchy
from ordersketch_core.language.terms import Terms
from ordersketch_core.notes.acronyms import Acronyms
from ordersketch_core.notes.context import statuses
from ordersketch_core.notes.cues import NEGATED, NONE, STATUSES
from ordersketch_core.notes.gaps import Lists, sides
from ordersketch_core.notes.index import Found, TermIndex
from ordersketch_core.notes.masks import covered, marking
from ordersketch_core.notes.phrases import Gaps, Phrases
from ordersketch_core.notes.structure import Layout
from ordersketch_core.notes.tokens import END, Tokens

_BYTES_AT_ONCE = 2**20


class Tagger:
    def __init__(self, hierarchy: Hierarchy, terms: Terms, inexact: bool = False) -> None:
        progress.report("Indexing the terms")
        self._hierarchy, self._ontology, self._terms = hierarchy, hierarchy.ontology, terms
        self._index = TermIndex(terms, inexact)
        self._acronyms = Acronyms(terms)

    def tag(self, notes: Texts, with_sentences: bool) -> pd.DataFrame:
        """document, start, end, id, label, text and status of each mention, in the order of the notes."""
        sizes = np.cumsum(pc.binary_length(notes).to_numpy() + 1)
        full_at = np.searchsorted(sizes, range(_BYTES_AT_ONCE, sizes.max(initial=0), _BYTES_AT_ONCE))
        cuts = np.unique([0, *full_at, len(notes)]).tolist()
        batches = list(pairwise(cuts)) or [(0, 0)]

        def tag_batches(part: slice) -> list[pa.Table]:
            return [self._tag(notes[start:end], start, with_sentences) for start, end in batches[part]]

        progress.report("Tagging")
        return pa.concat_tables(chain.from_iterable(in_parallel(tag_batches, len(batches), 1))).to_pandas()

    def _mentions(self, tokens: Tokens) -> tuple[Found, Found]:
        """The longest mentions, in order, and those that lie within one."""
        phrases = self._index.phrases(tokens)
        usable = self._index.might_use(phrases) | phrases.is_filler | tokens.are(["\n"])
        usable &= ~tokens.are([END])
        opens = usable & ~phrases.is_filler & ~phrases.is_pause
        plain = self._index.find(phrases, phrases.growing(np.flatnonzero(opens), usable))
        shared = self._gapped(phrases, opens, usable, plain)
        nested = _lie_within(plain, plain, strictly=True)
        outer = Found.joined(plain.only(~nested), shared.only(~_lie_within(shared, plain)))
        return outer.only(np.lexsort((outer.last, outer.first))), plain.only(nested)

    def _statuses(self, layout: Layout, entries: Array) -> Array:
        """The status of each mention, or `NONE` if it is a heading or an acronym in another use."""
        if not len(entries):
            return np.empty(0, np.int64)
        status = self._acronyms.weighed(layout, entries, *statuses(layout))
        in_heading = covered(layout.known_headings.first, layout.known_headings.last, len(layout.tokens))
        return np.where(in_heading[layout.first] & in_heading[layout.last], NONE, status)

    def _tag(self, notes: Texts, first_document: int, with_sentences: bool) -> pa.Table:
        tokens = Tokens.of(notes)
        outer, nested = self._mentions(tokens)
        layout = Layout(tokens, outer.first, outer.last)
        status = self._statuses(layout, outer.entry)
        status[outer.is_broader & (status == NEGATED)] = NONE  # "no renal defect" denies no other abnormality
        inner, hosts = self._implied(nested, outer, status)
        status = np.concatenate([status, status[hosts]])
        (first, last, entries, _), status = Found.joined(outer, inner).only(status != NONE), status[status != NONE]
        rows = self._terms.concept[entries]

        # By id's hash where two concepts share a span, so that row order plays no part.
        order = np.lexsort((self._ontology.id_index.hashes[rows], -last, first))
        order = order[np.diff(np.stack([first, last, rows])[:, order], prepend=-1).any(axis=0)]  # without repeats
        first, last, rows, status = first[order], last[order], rows[order], status[order]
        starts, ends = tokens.starts[first].astype(np.int64), tokens.ends[last].astype(np.int64)
        documents = np.searchsorted(tokens.text_starts, starts, "right") - 1
        columns = {
            "document": documents + first_document,
            "start": starts - tokens.text_starts[documents],
            "end": ends - tokens.text_starts[documents],
            "id": self._ontology.ids.take(rows),
            "label": self._ontology.labels.take(rows),
            "text": tokens.excerpts(starts, ends),
            "status": texts(STATUSES).take(status),
        }
        if with_sentences:
            columns["sentence"] = layout.sentences(first, last)
        return pa.table(columns)

    def _implied(self, nested: Found, outer: Found, status: Array) -> tuple[Found, Array]:
        """The mentions within a longer one that follow from it, and the longer one of each.

        "Viral pneumonia" is a mention of pneumonia too. "Pulmonary hypertension" is none of hypertension,
        and "no viral pneumonia" says nothing of pneumonia.
        """
        hosts = np.searchsorted(outer.first, nested.first, "right") - 1
        follows = self._hierarchy.is_a(self._terms.concept[outer.entry[hosts]], self._terms.concept[nested.entry])
        follows &= self._terms.concept[outer.entry[hosts]] != self._terms.concept[nested.entry]
        follows &= (outer.last[hosts] >= nested.last) & (status[hosts] != NEGATED)
        return nested.only(follows), hosts[follows]

    def _gapped(self, phrases: Phrases, opens: Array, usable: Array, plain: Found) -> Found:
        """The terms that are left when words are passed over: "palmar and plantar pits" has palmar pits."""

        def spanning(gaps: Gaps, reach: int) -> Found:
            """Those that start up to `reach` tokens before a gap."""
            first = (gaps.first[:, None] - np.arange(1, reach + 1)).ravel()
            good = (first >= 0) & opens[first.clip(0)]
            gaps = Gaps(*(np.repeat(places, reach)[good] for places in gaps))
            return self._index.find(phrases, phrases.growing(first[good], usable, gaps))

        # A word that ends another mention is taken: "imperforate anus and renal defects" has no anal defects.
        opens = opens & ~marking(plain.last[plain.first < plain.last], len(opens))
        lists = Lists(phrases)
        shared_start = spanning(lists.sharing_the_start(), 3)
        # In "fracture of femur and hip pain", the hip belongs to the next phrase.
        is_whole = (~lists.is_word | lists.joins)[shared_start.last + 1]
        return Found.joined(
            spanning(lists.sharing_the_end(), 2), shared_start.only(is_whole), spanning(sides(phrases), 4)
        )


def _lie_within(inner: Found, outer: Found, strictly: bool = False) -> Array:
    """Whether each inner span lies within some outer span; if `strictly`, within a longer one."""
    order = np.argsort(outer.first)
    # How far the outer spans reach that start before an inner one, and those that start no later than it.
    reach = np.append(-1, np.maximum.accumulate(outer.last[order]))
    from_before, from_here = (
        reach[np.searchsorted(outer.first[order], inner.first, side)] for side in ("left", "right")
    )
    return (from_before >= inner.last) | (from_here > inner.last if strictly else from_here >= inner.last)
