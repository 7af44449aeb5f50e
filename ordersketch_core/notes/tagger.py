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
from ordersketch_core.notes.context import statuses
from ordersketch_core.notes.cues import NEGATED, STATUSES
from ordersketch_core.notes.index import Found, TermIndex
from ordersketch_core.notes.phrases import Phrases
from ordersketch_core.notes.tokens import END, Tokens

_BYTES_AT_ONCE = 2**20


class Tagger:
    def __init__(self, hierarchy: Hierarchy, terms: Terms, inexact: bool = False) -> None:
        progress.report("Indexing the terms")
        self._hierarchy, self._ontology, self._terms = hierarchy, hierarchy.ontology, terms
        self._index = TermIndex(terms, inexact)

    def tag(self, notes: Texts) -> pd.DataFrame:
        """document, start, end, id, label, text and status of each mention, in the order of the notes."""
        sizes = np.cumsum(pc.binary_length(notes).to_numpy() + 1)
        full_at = np.searchsorted(sizes, range(_BYTES_AT_ONCE, sizes.max(initial=0), _BYTES_AT_ONCE))
        cuts = np.unique([0, *full_at, len(notes)]).tolist()
        batches = list(pairwise(cuts)) or [(0, 0)]

        def tag_batches(part: slice) -> list[pa.Table]:
            return [self._tag(notes[start:end], start) for start, end in batches[part]]

        progress.report("Tagging")
        return pa.concat_tables(chain.from_iterable(in_parallel(tag_batches, len(batches), 1))).to_pandas()

    def _mentions(self, tokens: Tokens) -> tuple[Found, Array]:
        """The mentions in no particular order, and the status of each."""
        phrases = Phrases(tokens)
        usable = self._index.might_use(phrases) | phrases.is_filler | tokens.are(["\n"])
        usable = np.append(usable & ~tokens.are([END]), [False, False])  # a run may skip two past the end
        opens = usable[:-2] & ~phrases.is_filler & ~phrases.is_pause
        plain = self._index.find(tokens, phrases.growing(np.flatnonzero(opens), usable))
        shared = self._coordinated(phrases, opens, usable)
        nested = _lie_within(plain, plain, strictly=True)
        outer = Found.joined(plain.only(~nested), shared.only(~_lie_within(shared, plain)))
        status = statuses(tokens, outer.first, outer.last)
        inner, hosts = self._implied(plain.only(nested), outer, status)
        return Found.joined(outer, inner), np.concatenate([status, status[hosts]])

    def _tag(self, notes: Texts, first_document: int) -> pa.Table:
        tokens = Tokens.of(notes)
        (first, last, entries), status = self._mentions(tokens)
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
            "text": texts([tokens.text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]),
            "status": texts(STATUSES).take(status),
        }
        return pa.table(columns)

    def _implied(self, nested: Found, outer: Found, status: Array) -> tuple[Found, Array]:
        """The mentions within a longer one that follow from it, and the longer one of each.

        "Viral pneumonia" is a mention of pneumonia too. "Pulmonary hypertension" is none of hypertension,
        and "no viral pneumonia" says nothing of pneumonia.
        """
        order = np.lexsort((outer.last, outer.first))
        hosts = order[np.searchsorted(outer.first[order], nested.first, "right") - 1]
        follows = self._hierarchy.is_a(self._terms.concept[outer.entry[hosts]], self._terms.concept[nested.entry])
        follows &= self._terms.concept[outer.entry[hosts]] != self._terms.concept[nested.entry]
        follows &= (outer.last[hosts] >= nested.last) & (status[hosts] != NEGATED)
        return nested.only(follows), hosts[follows]

    def _coordinated(self, phrases: Phrases, opens: Array, usable: Array) -> Found:
        """Shared words: "palmar and plantar pits" has palmar pits, and "pain in the chest and back" has back pain."""
        tokens = phrases.tokens
        is_word = np.append(tokens.look_like(r"^\pL") & ~phrases.is_filler & ~phrases.is_pivot, [False, False])
        ands = np.flatnonzero(tokens.are("and or"))
        ands = ands[is_word[ands - 1] & is_word[ands + 1]]

        def skipping(skip: Array, reach: int) -> Found:
            """The terms that start up to `reach` tokens before each `skip`, and omit the two tokens from there."""
            first = (skip[:, None] - np.arange(1, reach + 1)).ravel()
            good = (first >= 0) & opens[np.maximum(first, 0)]
            return self._index.find(tokens, phrases.growing(first[good], usable, np.repeat(skip, reach)[good]))

        shared_end = skipping(ands, 2)  # palmar [and plantar] pits
        shared_start = skipping(ands - 1, 3)  # pain in the [chest and] back
        # In "fracture of femur and hip pain", the hip belongs to the next phrase.
        following = shared_start.last + 1
        return Found.joined(shared_end, shared_start.only(~is_word[following] | tokens.are("and or")[following]))


def _lie_within(inner: Found, outer: Found, strictly: bool = False) -> Array:
    """Whether each inner span lies within some outer span; if `strictly`, within a longer one."""
    order = np.argsort(outer.first)
    # How far the outer spans reach that start before an inner one, and those that start no later than it.
    reach = np.append(-1, np.maximum.accumulate(outer.last[order]))
    from_before, from_here = (
        reach[np.searchsorted(outer.first[order], inner.first, side)] for side in ("left", "right")
    )
    return (from_before >= inner.last) | (from_here > inner.last if strictly else from_here >= inner.last)
