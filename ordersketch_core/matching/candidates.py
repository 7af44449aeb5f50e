"""The concepts that texts resemble, each with the clues that a ranker needs."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.key_index import KeyIndex
from ordersketch_core.base.ragged import Ragged, best_of_each, pair_keys
from ordersketch_core.base.strings import Texts, among, hashes, texts
from ordersketch_core.base.top_matches import Weighted, top_matches
from ordersketch_core.hierarchy.graph import Hierarchy
from ordersketch_core.language.contrasts import Marks
from ordersketch_core.language.coverage import Queries
from ordersketch_core.language.lexicon import word_list
from ordersketch_core.language.normalising import normalise
from ordersketch_core.language.words import FUNCTION_WORDS, Words, spelled

# Set by judgement. A change here, or to any clue, calls for a new fit.
CANDIDATES = 24
_CONCEPTS_PER_WORD = 1_000  # of a common word, only the concepts in which it weighs most are looked at
_MOST_LETTERS = 300  # of a text, that are compared one by one

Clues = dict[str, Array]


class Candidates(NamedTuple):
    rows: Ragged  # of concepts, for each text
    entries: Array  # beside each, its term that fits best
    clues: Clues


class Finder:
    def __init__(self, hierarchy: Hierarchy) -> None:
        self._hierarchy, self._ontology, self._terms = hierarchy, hierarchy.ontology, hierarchy.ontology.terms
        self._index = index = self._terms.words
        self._child_counts = hierarchy.children.sizes
        # The postings number concepts by their ids' hashes, so that ties never go by the order of rows.
        self._by_hash = np.argsort(self._ontology.id_index.hashes[: len(hierarchy)]).astype(np.int32)
        terms = self._terms.of_concepts.take(self._by_hash)
        words = index.of_terms.take(terms.items)
        weights = np.sqrt(index.weights[words.items] / index.masses[terms.items][words.owners])
        self._postings = Weighted.postings(words.items, terms.owners[words.owners], weights, len(index))

    def find(self, written: Texts, further: tuple[Array, Array]) -> Candidates:
        """`further` are positions of texts, each beside a concept that must be among its candidates."""
        normalised = normalise(written)
        queries = Queries(self._index, normalised)
        near, spelled_out = self.nearest(queries, CANDIDATES), self._spelled_out(queries)
        pairs = (near.rows.owners, near.items), spelled_out, further
        text, concept = map(np.concatenate, zip(*pairs, strict=True))
        rows = Ragged.sets(text, concept, len(written))
        text, concept = rows.owners, rows.items

        entries, clues = self._term_clues(queries, rows)
        clues |= self._context_clues(queries, rows)
        clues |= Marks.of(queries.words, queries.vocabulary).take(text).beside(self._marks(entries))
        ours = np.array(pc.utf8_slice_codeunits(normalised, 0, _MOST_LETTERS).to_pylist(), object)[text]
        theirs = self._terms.normalised.take(entries).to_numpy(zero_copy_only=False)
        clues |= {
            "letters in common": cpdist(ours, theirs, scorer=Indel.normalized_similarity),
            "has those initials": np.isin(pair_keys(text, concept), pair_keys(*spelled_out)),
            "words of the text": np.log(queries.words.sizes[text].clip(1)),
            "children": np.log1p(self._child_counts[concept]),
        }
        for name in ("fit", "letters in common", "context: share"):
            clues[f"{name}, behind the best"] = rows.maxima(clues[name])[text] - clues[name]
        return Candidates(rows, entries, clues)

    def nearest(self, queries: Queries, count: int) -> Weighted:
        """For each text, the concepts whose terms have words most like its own, with roughly their cosines."""
        shares = queries.weights / queries.words.totals(queries.weights)[queries.words.owners]
        words = Weighted.of(queries.words, np.sqrt(shares))
        alike = Weighted.of(queries.alike, queries.links.covered * np.sqrt(queries.links.covers))
        near = top_matches(words, alike, self._postings, len(self._hierarchy), count, _CONCEPTS_PER_WORD)
        return near._replace(items=self._by_hash[near.items])

    def _spelled_out(self, queries: Queries) -> tuple[Array, Array]:
        """The texts that are the initials of a few concepts' terms, and those concepts."""
        short = np.flatnonzero(np.isin(queries.words.sizes, (1, 2, 3)))  # as in "sca 1 a"
        keys = hashes(spelled(queries.words.take(short), queries.vocabulary, ""))
        places, entries = self._by_initials.find(keys, most=CANDIDATES)
        return short[places], self._terms.concept[entries]

    def _term_clues(self, queries: Queries, rows: Ragged) -> tuple[Array, Clues]:
        """Each candidate's term that fits best, and how well."""
        named = self._terms.of_concepts.take(rows.items)
        of_text, of_term = queries.coverage(Ragged(named.starts[rows.starts], named.items), self._index.of_terms)
        fit, owners = of_text.share * of_term.share, named.owners
        best = np.flatnonzero(fit == named.maxima(fit)[owners])
        tied = named.items[best]
        best = best[
            best_of_each(owners[best], ~self._terms.exact[tied], tied >= len(self._hierarchy), self._hashes[tied])
        ]
        entries = named.items[best]
        return entries, {
            **{f"text: {name}": values[best] for name, values in of_text._asdict().items()},
            **{f"term: {name}": values[best] for name, values in of_term._asdict().items()},
            "fit": fit[best],
            "fit of the label": fit[named.starts[:-1]],
            "mean fit": named.totals(fit) / named.sizes,
            "most of the text": named.maxima(of_text.share),
            "most of a term": named.maxima(of_term.share),
            "terms": np.log(named.sizes),
            "words of the term": np.log(self._index.of_terms.sizes_of(entries).clip(1)),
        }

    def _context_clues(self, queries: Queries, rows: Ragged) -> Clues:
        """How much of the text is in all of a candidate's terms, its definition and its parents' labels together."""
        local, places = np.unique(rows.items, return_inverse=True)
        definitions = Words(normalise(texts(self._ontology.concept_table["definition"].take(local))))
        defining = definitions.of_terms.renumbered(self._index.thesaurus.find(definitions.vocabulary))
        parts = [
            defining.only(defining.items >= 0),
            self._index.of_terms.unions(self._terms.of_concepts.take(local)),
            self._index.of_terms.unions(self._hierarchy.parents.take(local)),
        ]
        owners, senses = np.concatenate([part.owners for part in parts]), np.concatenate([part.items for part in parts])
        of_text, _ = queries.coverage(Ragged(rows.starts, places), Ragged.sets(owners, senses, len(local)))
        return {f"context: {name}": values for name, values in of_text._asdict().items()}

    def _marks(self, entries: Array) -> Marks:
        words = self._index.stems.of_terms.take(entries)
        return self._marks_of_stems.take(words.items).joined(words)

    @cached_property
    def _marks_of_stems(self) -> Marks:
        return Marks.of_words(self._index.stems.vocabulary)

    @cached_property
    def _hashes(self) -> Array:
        return hashes(self._terms.written)

    @cached_property
    def _by_initials(self) -> KeyIndex:
        stems = self._index.stems
        initials = pc.replace_substring_regex(stems.vocabulary, r"^(\pL).*", r"\1")
        is_silent = among(stems.vocabulary, [*FUNCTION_WORDS, *word_list("words", "classifiers")])
        is_silent &= pc.utf8_length(stems.vocabulary).to_numpy() > 1
        return KeyIndex(hashes(spelled(stems.of_terms.only(~is_silent[stems.of_terms.items]), initials, "")))
