"""Acronyms with several meanings, which a note must support before they are affirmed."""

from functools import cache

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.strings import among, flags
from ordersketch_core.language.lexicon import entries, word_list
from ordersketch_core.language.terms import Terms
from ordersketch_core.notes.cues import AFFIRMED, NONE, UNCERTAIN
from ordersketch_core.notes.masks import Marks, at, covered, marking
from ordersketch_core.notes.patterns import Matches, PhraseBook, spelled_out
from ordersketch_core.notes.structure import Layout
from ordersketch_core.notes.tokens import Tokens

_YEAR = r"^(?:19|20)\d\d$"
_RECORD_NUMBER = 5  # digits, at least
_LOOK_BACK = 4  # tokens before an acronym at which a phrase about it may start


class Acronyms:
    """Which of an ontology's terms are acronyms, and which of those the lexicon calls ambiguous."""

    def __init__(self, terms: Terms) -> None:
        self._concepts = terms.concept
        self._is_acronym = terms.is_acronym
        self._is_ambiguous = self._is_acronym & among(terms.normalised, list(word_list("notes", "ambiguous_acronyms")))

    def weighed(self, layout: Layout, terms: Array, status: Array, is_diagnosis: Array) -> Array:
        """The mentions' statuses, with `UNCERTAIN` for an acronym that lacks support and `NONE` for another use."""
        is_acronym = self._is_acronym[terms]
        if not is_acronym.any():
            return status
        tokens, first, concepts = layout.tokens, layout.first, self._concepts[terms].astype(np.int64)
        has_rivals = is_acronym & _differ_within(first, concepts, is_acronym)
        is_ambiguous = self._is_ambiguous[terms] | has_rivals
        other_uses = _phrases_near(tokens, first[is_acronym], "other_uses")
        is_other_use = is_acronym & covered(other_uses.first, other_uses.last, len(tokens))[first]
        if not is_ambiguous.any():
            return np.where(is_other_use, NONE, status)
        is_cued, places = np.zeros(len(first), bool), first[is_ambiguous]
        is_cued[is_ambiguous] = _are_called_diagnoses(tokens, places)
        is_other_use[is_ambiguous] |= _are_titles(layout, places) & ~is_cued[is_ambiguous] | _label_numbers(
            layout, places
        )

        # Only the long form can say which of several concepts is meant.
        in_note = tokens.firsts.searchsorted(first, "right") * len(self._concepts) + concepts
        is_spelled_out = pd.Index(in_note).isin(in_note[~is_ambiguous & ~is_other_use])
        is_outvoted = has_rivals & ~is_spelled_out & marking(first[is_spelled_out], len(tokens))[first]
        is_sure = (is_spelled_out | is_cued | is_diagnosis) & ~is_other_use
        is_supported = is_spelled_out | _are_listed_with(layout, is_sure) & ~has_rivals
        status = np.where(is_ambiguous & ~is_supported & (status == AFFIRMED), UNCERTAIN, status)
        return np.where(is_other_use | is_outvoted, NONE, status)


def _differ_within(groups: Array, values: Array, chosen: Array) -> Array:
    """Whether the chosen members of each one's group have several values."""
    numbers, distinct = pd.factorize(groups)
    some_value = np.zeros(len(distinct), values.dtype)
    some_value[numbers[chosen]] = values[chosen]
    return marking(numbers[chosen & (values != some_value[numbers])], len(distinct))[numbers]


def _are_called_diagnoses(tokens: Tokens, places: Array) -> Array:
    """Whether the words beside each place make it a diagnosis: "severe MR", "RA flare" or "PE in 2019"."""
    before, after = places - 1, places + 1
    leads = marking(_phrases_near(tokens, places, "diagnosis_before").last, len(tokens))
    trails = marking(_phrases_near(tokens, places, "diagnosis_after").first, len(tokens))
    is_dated = _match(tokens, after + tokens.are("in (")[after], _YEAR)
    return leads[before - tokens.listed("skipped")[before]] | trails[after] | is_dated


def _are_titles(layout: Layout, places: Array) -> Array:
    """Whether each place holds a title before a name, as in "MR SMITH"."""
    tokens, after = layout.tokens, places + 1
    is_name = layout.is_word[after] & ~(layout.is_lower | layout.is_number | layout.in_mention)[after]
    return tokens.listed("title_acronyms")[places] & is_name & ~tokens.listed("conjunctions", "circumstances")[after]


def _label_numbers(layout: Layout, places: Array) -> Array:
    """Whether a dose or a record number follows each place, as in "MR 30 mg" and "MR# 1234567"."""
    tokens = layout.tokens
    number = places + 1 + layout.colon[places + 1]
    is_record = (tokens.ends[number] - tokens.starts[number] >= _RECORD_NUMBER) | tokens.follow("#", places + 1)
    ends_in_unit = _match(tokens, number, f"(?i)[0-9](?:{'|'.join(word_list('notes', 'units'))})$")
    return layout.is_number[number] & (is_record | ends_in_unit | at(tokens.listed("units"), number + 1))


def _are_listed_with(layout: Layout, is_sure: Array) -> Array:
    """Whether each mention is sure, or in a list with one that is: only commas, "and" or line breaks lie between."""
    tokens = layout.tokens
    continues = layout.in_mention | tokens.are([",", "/", "+", "\n", "with"]) | tokens.listed("conjunctions")
    continues[layout.paragraph_ends] = False
    lists = Marks(~continues).before(layout.first) + 1
    return marking(lists[is_sure], len(tokens))[lists]


def _match(tokens: Tokens, places: Array, pattern: str) -> Array:
    return flags(pc.match_substring_regex(tokens.written.take(tokens.forms[places]), pattern))


def _phrases_near(tokens: Tokens, places: Array, entry: str) -> Matches:
    nearby = covered(np.maximum(places - _LOOK_BACK, 0), places + 1, len(tokens))
    return _book(entry).find(tokens, nearby)


@cache
def _book(entry: str) -> PhraseBook:
    return PhraseBook(dict.fromkeys(spelled_out(entries("notes")[entry]), True))
