"""Acronyms, which say too little by themselves to be taken on trust."""

import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.strings import Texts, among, flags
from ordersketch_core.language.lexicon import groups, word_list

_ACRONYM = r"^(?:\p{Lu}[\p{Lu}\d]{0,6}|\p{Ll}?\p{Lu}\p{Ll}?\p{Lu}[\p{L}\d]{0,3})$"


def are_acronyms(written: Texts) -> Array:
    """Whether each of an ontology's terms is one. Where most terms are in capitals, there is no telling."""
    capitals_are_the_style = 2 * pc.utf8_is_upper(written).true_count > len(written)
    return flags(pc.match_substring_regex(written, _ACRONYM)) & (not capitals_are_the_style)


def are_short_capitals(written: Texts) -> Array:
    """Whether each is so short that its capitals may mark an acronym, even in a text that is all capitals."""
    return flags(pc.match_substring_regex(written, r"^\PL*\p{Lu}{2,4}\PL*$"))


def have_one_meaning(acronyms: Texts) -> Array:
    """Whether each normalised acronym is long, or else is well known and has no other common meaning."""
    known = {short for group in groups("thesaurus", "abbreviations") for short in group[:-1] if len(short) > 2}
    is_long = flags(pc.match_substring_regex(acronyms, r"\pL{5}"))
    return is_long | among(acronyms, list(known.difference(word_list("notes", "ambiguous_acronyms"))))
