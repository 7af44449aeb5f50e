"""The concepts that a person's own words may mean, likeliest first.

A small network ranks the candidates; ``python -m benchmarks.mapping fit`` writes its weights. However high its score,
a match is sure only where a term keeps the text's meaning.
"""

from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base import progress
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.errors import UsageError
from ordersketch_core.base.kernels import in_parallel
from ordersketch_core.base.networks import chances, log_odds
from ordersketch_core.base.ragged import Ragged, pair_keys
from ordersketch_core.base.strings import Texts, flags, texts
from ordersketch_core.hierarchy.graph import Hierarchy
from ordersketch_core.language.acronyms import are_short_capitals, have_one_meaning
from ordersketch_core.language.contrasts import contrast
from ordersketch_core.language.normalising import loses_meaning, normalise
from ordersketch_core.language.word_index import REWORDED
from ordersketch_core.language.words import Words, spelled
from ordersketch_core.matching.candidates import CANDIDATES, Candidates, Finder
from ordersketch_core.ontology.search import Codes

WEIGHTS = Path(__file__).with_name("mapper_weights.npz")
_TEXTS_AT_ONCE = 5_000
_AS_WRITTEN = REWORDED + 1  # the highest standing
# These are set by judgement.
_PER_STANDING = 8  # log odds
_NEAR = 0.45  # the least share of a text or of a term that the other must account for, for a search to show it
_ALMOST_THE_SAME = 0.7  # the least likeness of every word, for a name to seem to exist


class Mapper:
    def __init__(self, hierarchy: Hierarchy) -> None:
        progress.report("Indexing the terms")
        self._ontology, self._terms = hierarchy.ontology, hierarchy.ontology.terms
        self._finder = Finder(hierarchy)

    def map(self, written: Texts, count: int) -> pd.DataFrame:
        """row, text, rank, id, label, score and sure, for up to `count` concepts of each text."""
        if not 1 <= count <= CANDIDATES:
            raise UsageError(f"The number of concepts for each text must be from 1 to {CANDIDATES}, not {count}.")
        progress.report("Mapping the terms")
        encoded = written.dictionary_encode()
        distinct = encoded.dictionary

        def rank_part(part: slice) -> list[pa.Table]:
            starts = range(part.start, max(part.stop, 1), _TEXTS_AT_ONCE)
            return [
                self._ranked(distinct[start : min(start + _TEXTS_AT_ONCE, part.stop)], count, start) for start in starts
            ]

        found = pa.concat_tables(chain.from_iterable(in_parallel(rank_part, len(distinct), 500)))
        by_text = Ragged.sized(np.bincount(found["text"], minlength=len(distinct)), np.arange(len(found)))
        by_row = by_text.take(encoded.indices.to_numpy())
        found = found.take(by_row.items)
        columns = {
            "row": by_row.owners.astype(np.int64),
            "text": written.take(by_row.owners),
            "rank": by_row.places + 1,
            "id": self._ontology.ids.take(found["concept"]),
            "label": self._ontology.labels.take(found["concept"]),
        }
        return pa.table(columns | {name: found[name] for name in ("score", "sure")}).to_pandas()

    def with_near(self, found: pd.DataFrame, query: str, limit: int) -> pd.DataFrame:
        """The results of a search, filled up with the concepts that are much like what was typed."""
        ranked = self._ranked(texts([query]), CANDIDATES)
        near = self._described(ranked.filter(pc.field("share") >= _NEAR)).assign(retired=False, near=True)
        return pd.concat([found, near[~near["id"].isin(found["id"])]], ignore_index=True)[:limit]

    def namesakes(self, label: str) -> pd.DataFrame:
        """id, label and matched, of the concepts with a term that means the label or differs from it only by a slip."""
        found = self._ranked(texts([label]), CANDIDATES)
        words = Words(
            normalise(pa.concat_arrays([texts([label]), self._terms.written.take(found["entry"].to_numpy())]))
        )
        ours, *theirs = (phrase.split() for phrase in spelled(words.of_terms, words.vocabulary).to_pylist())
        is_alike = np.array([sorted(ours) != sorted(term) and not contrast(ours, term) for term in theirs], bool)
        is_alike &= (found["least"].to_numpy() >= _ALMOST_THE_SAME) & (found["score"].to_numpy() >= 0.5)
        return self._described(found.filter(is_alike | flags(found["same"])))

    def _described(self, found: pa.Table) -> pd.DataFrame:
        return self._ontology.describe(
            found["concept"].to_numpy(), matched=self._terms.written.take(found["entry"].to_numpy())
        )

    def _ranked(self, written: Texts, count: int, first_text: int = 0) -> pa.Table:
        text, concept, standing = self._named(written)
        rows, entries, clues = found = self._finder.find(written, (text, concept))
        standings = np.full(len(rows.items), -1)
        places = np.searchsorted(pair_keys(rows.owners, rows.items), pair_keys(text, concept))
        np.maximum.at(standings, places, standing)
        odds = log_odds(WEIGHTS, "mapping", np.array(list(clues.values()), np.float32).T).round(3)
        # A concept that the text names comes before all that it only resembles. The network then only breaks ties.
        ahead = rows.maxima(odds * (standings <= 0)).clip(0)[rows.owners] + _PER_STANDING * standings
        odds = np.where(standings > 0, ahead + np.tanh(odds / _PER_STANDING), odds)
        columns = {
            "text": rows.owners + first_text,
            "concept": rows.items,
            "entry": entries,
            "score": chances(rows, odds).round(3),
            "sure": self._are_sure(written, found, standings),
            "same": standings >= 0,
            "share": np.max([clues["text: share"], clues["term: share"], standings >= 0], axis=0),
            "least": np.minimum(clues["text: least"], clues["term: least"]),
        }
        order = np.lexsort((self._ontology.id_index.hashes[rows.items], -odds, rows.owners))
        return pa.table(columns).take(order[rows.places < count])

    def _are_sure(self, written: Texts, found: Candidates, standings: Array) -> Array:
        """A text is sure of the one concept that it names most closely, unless something leaves room for doubt."""
        rows, entries, clues = found
        is_best = (standings > 0) & (standings == rows.maxima(standings)[rows.owners])
        sure = is_best & ((rows.totals(is_best) == 1) & ~loses_meaning(written))[rows.owners]
        if self._terms.words.minds_spelling:
            sure &= standings == _AS_WRITTEN
        is_synonym = (entries != rows.items) & (clues["fit"] == 1)
        is_short = is_synonym & self._terms.is_acronym[entries]
        capitals = np.flatnonzero(sure & are_short_capitals(written)[rows.owners])  # SAD need not mean sad
        is_short[capitals] |= ~are_short_capitals(self._terms.written.take(entries[capitals]))
        short = np.flatnonzero(sure & is_short)
        sure[short] = have_one_meaning(self._terms.normalised.take(entries[short]))
        return sure

    def _named(self, written: Texts) -> tuple[Array, Array, Array]:
        """The texts that are a concept's term or code, those concepts, and a *standing*: the closer, the higher.

        It is 0 for an inexact synonym or an xref, which makes nothing sure.
        """
        text, entries, closeness = self._terms.words.same_meaning(written)
        standings = np.where(self._terms.exact[entries], _AS_WRITTEN - closeness, 0)
        coded, rows, is_own = self._codes.find(written)
        by_code = np.where(is_own, _AS_WRITTEN, 0)
        return np.append(text, coded), np.append(self._terms.concept[entries], rows), np.append(standings, by_code)

    @cached_property
    def _codes(self) -> Codes:
        return Codes(self._ontology)
