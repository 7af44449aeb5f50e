"""An ontology's terms as integer keys, so that comparing two ontologies is a join."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.ragged import Ragged
from ordersketch_core.base.strings import Texts, flags, hashes, joined, mixed, texts
from ordersketch_core.language.lexicon import entries, word_list
from ordersketch_core.language.meaning import letter_keys
from ordersketch_core.language.normalising import normalise
from ordersketch_core.language.terms import Terms
from ordersketch_core.language.thesaurus import Thesaurus, listed_senses
from ordersketch_core.language.words import UNCOUNTED, Words, roots, spelled
from ordersketch_core.matching import weights
from ordersketch_core.ontology.kinds import ALIAS, EXACT, IS_A, RELATED, SYNONYM
from ordersketch_core.ontology.ontology import Ontology

_UNCOUNTED = (*UNCOUNTED, "and", *word_list("words", "vague"))
_VAGUE = rf"(?i)[\s,_(]+({'|'.join(word_list('words', 'vague'))})\)?$"
_BRACKETS = r"\s[(\[][^()\[\]]*[)\]]"


class TermKeys:
    """An ontology's labels and synonyms, with hashed keys that are equal where two terms may mean the same.

    An *entry* numbers a term, as in `Terms`: the labels come first, so a concept's row is its label's entry.
    The keys, `concept` and `weights` have a value for each entry. Both ontologies must be read with one `thesaurus`.
    """

    def __init__(self, ontology: Ontology, thesaurus: Thesaurus) -> None:
        self.ontology, self.terms, self.thesaurus = ontology, ontology.terms, thesaurus
        self._respelled = _respelled(self.terms)
        self._words = words = Words(self._respelled, _UNCOUNTED)
        senses = listed_senses(words.vocabulary)
        self.vocabulary = pc.if_else(pc.utf8_is_digit(senses), senses, words.vocabulary)  # "second" is 2
        self.word_keys = hashes(self.vocabulary).view(np.int64)
        self.words = words.of_terms
        self.keys = self.words.totals(self.word_keys[self.words.items])  # the same in any order; 0 for no words
        self.concept = self.representative[self.terms.concept]
        self.is_label = np.arange(len(self.terms)) < len(ontology)
        self.keys[np.flatnonzero(are_unnamed(ontology)[: len(ontology)])] = 0
        self.is_short = ~self.is_label & self.terms.is_acronym
        self.is_short[self.is_short] = flags(pc.utf8_is_alpha(self.terms.written.filter(self.is_short)))  # unlike SCA7
        self.weights = self._weights()
        best_first = np.lexsort((hashes(self.terms.written), -self.weights))
        best_first = best_first[self.keys[best_first] != 0]
        # The entries worth comparing: of a concept's terms with the same words in the same order, only the surest.
        self.entries = best_first[is_first(scoped_keys(self.concept, self.letter_keys)[best_first])]

    def _weights(self) -> Array:
        """How surely each entry names its concept."""
        kinds = self.ontology.facts(SYNONYM)["kind"]
        exact, related = (flags(pc.equal(kinds, kind)) for kind in (EXACT, RELATED))
        related_weight = weights.RELATED_SYNONYM if exact.any() else weights.UNSCOPED_SYNONYM
        of_synonyms = np.select([exact, related], [weights.EXACT_SYNONYM, related_weight], weights.LOOSE_SYNONYM)
        residual = pc.match_substring_regex(self.terms.normalised[: len(self.ontology)], "^other |elsewhere classified")
        is_example = flags(residual)[self.terms.concept[len(self.ontology) :]] & ~exact
        of_synonyms[is_example] = weights.LOOSE_SYNONYM
        of_synonyms[self.is_short[len(self.ontology) :]] *= weights.ABBREVIATION_FACTOR
        return np.concatenate([np.ones(len(self.ontology)), of_synonyms])

    @cached_property
    def letter_keys(self) -> Array:
        return letter_keys(self._words).view(np.int64)

    @cached_property
    def sense_keys(self) -> Array:
        """Keys in which "renal" is "kidney" and "ureteral" is "ureter"."""
        return self.words.totals(hashes(self._senses).view(np.int64)[self.words.items])

    @cached_property
    def roots(self) -> Array:
        """A key for each word."""
        return hashes(roots(self._senses)).view(np.int64)

    @cached_property
    def root_keys(self) -> Array:
        return self.words.totals(self.roots[self.words.items])

    @cached_property
    def unbracketed_keys(self) -> Array:
        """The `sense_keys` of the terms without what they have in brackets."""
        entries = np.flatnonzero(flags(pc.match_substring_regex(self.terms.written, _BRACKETS)))
        shortened = pc.replace_substring_regex(self.terms.written.take(entries), _BRACKETS, " ")
        rest = Words(normalise(shortened), _UNCOUNTED)
        word_keys = hashes(self.thesaurus.spell(rest.vocabulary)).view(np.int64)
        keys = self.sense_keys.copy()
        keys[entries] = rest.of_terms.totals(word_keys[rest.of_terms.items])
        return keys

    @cached_property
    def _senses(self) -> Texts:
        return self.thesaurus.spell(self._words.vocabulary)

    def phrases(self, entries: Array) -> Texts:
        """The terms as written, or as their notation is rewritten, and without a closing "unspecified"."""
        respelled = self._respelled.take(entries)
        is_plain = pc.equal(respelled, self.terms.normalised.take(entries))
        return pc.replace_substring_regex(pc.if_else(is_plain, self.terms.written.take(entries), respelled), _VAGUE, "")

    def word_lists(self, entries: Array) -> list[list[str]]:
        return [label.split() for label in spelled(self.words.take(entries), self.vocabulary).to_pylist()]

    @cached_property
    def representative(self) -> Array:
        """For each concept, the lowest row with its alias and label: a MeSH descriptor's positions share one."""
        aliases = self.ontology.facts(ALIAS)
        rows = aliases["concept"].to_numpy()
        keys = mixed(hashes(texts(aliases["value"]))) + hashes(self.terms.normalised.take(rows))
        if self.ontology.source.format == "mesh":  # a tree file has no aliases, but headings are unique
            rows, keys = np.arange(len(self.ontology)), hashes(self.ontology.labels[: len(self.ontology)])
        shared, group = np.unique(keys, return_inverse=True)
        lowest = np.full(len(shared), len(self.ontology), np.int32)
        np.minimum.at(lowest, group, rows)
        representative = np.arange(len(self.ontology), dtype=np.int32)
        np.minimum.at(representative, rows, lowest[group])
        return representative[representative]

    @cached_property
    def parents(self) -> Ragged:
        """What each concept is a kind of or a part of."""
        wholes = [name for name in self.ontology.relations if name.endswith(("part_of", "BFO:0000050"))]
        lower, upper = np.hstack([self.ontology.edges(name) for name in (IS_A, *wholes)])
        return Ragged.sets(self.representative[lower], self.representative[upper], len(self.ontology))

    @cached_property
    def children(self) -> Ragged:
        return Ragged.grouped(self.parents.items, self.parents.owners, len(self.ontology))

    def quoted(self, entries: Array) -> Texts:
        """Such as: the synonym “Fits”."""
        kinds = {"the label “": self.is_label[entries], "the synonym “": self.terms.exact[entries]}
        return joined(select_texts(kinds, "the inexact synonym “"), self.terms.written.take(entries), "”")


def are_unnamed(ontology: Ontology) -> Array:
    """A concept without a label shows its id, and "1" is no name. In a list of names, though, each is its own id."""
    is_code = pc.match_substring_regex(ontology.labels, r"^(\pL?[\d._-]*\d|\S*[:_#/]\pL?\d+)$")
    return flags(pc.and_(pc.equal(ontology.labels, ontology.ids), is_code))


def select_texts(cases: dict[str, Array], otherwise: str) -> Texts:
    """For each row, the first text whose mask is true there."""
    return texts([*cases, otherwise]).take(np.select(list(cases.values()), list(range(len(cases))), len(cases)))


def scoped_keys(groups: Array, keys: Array) -> Array:
    """Keys that are equal only within a group."""
    return mixed(groups.astype(np.uint64) + np.uint64(1)).view(np.int64) + keys


def is_first(keys: Array) -> Array:
    """Whether each key is the first of its value."""
    numbers = pa.array(keys).dictionary_encode().indices.to_numpy()
    return np.diff(np.maximum.accumulate(numbers), prepend=-1) > 0


def _respelled(terms: Terms) -> Texts:
    unusual = pc.match_substring_regex(terms.written, r"(?i)vertebra|_s_|nerve|\b[vx]\b")
    respelled = normalise(pc.replace_substring(terms.written.filter(unusual), "_s_", "s_"))  # Crohn_s_disease
    for pattern, replacement in entries("words")["notations"]:
        respelled = pc.replace_substring_regex(respelled, pattern, replacement)
    return pc.replace_with_mask(terms.normalised, unusual, respelled)
