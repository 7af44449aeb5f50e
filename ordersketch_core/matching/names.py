"""Pairs of terms that are alike, one from each ontology.

`ours` and `theirs` are the two ontologies, and `here` and `there` are paired entries in them.
"""

from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.ragged import join, pair_keys
from ordersketch_core.base.strings import Texts, flags, joined, texts
from ordersketch_core.language.meaning import keeps_meaning
from ordersketch_core.language.normalising import loses_meaning
from ordersketch_core.matching.term_keys import TermKeys, is_first, scoped_keys


class Likeness(IntEnum):
    """The closest comes first. Up to `REWORDED` the meaning is kept."""

    SAME = 0
    RESPELLED = 1
    REWORDED = 2
    REORDERED = 3
    SAME_ROOTS = 4
    BRACKETED = 5
    SWAPPED = 6
    IMPLIED = 7
    ADDED = 8


_REMARKS = {
    Likeness.SAME: " are the same.",
    Likeness.RESPELLED: " have the same words.",
    Likeness.REWORDED: " say the same in like words.",
    Likeness.REORDERED: " have like words, but their order, form or signs may matter.",
    Likeness.SAME_ROOTS: " have words of the same roots.",
    Likeness.BRACKETED: " differ by what is in brackets.",
    Likeness.SWAPPED: " differ in one word, as synonyms in these ontologies also do.",
    Likeness.IMPLIED: " differ in one word, which a broader concept supplies.",
    Likeness.ADDED: " differ in one added word.",
}


def name_pairs(
    ours: TermKeys, theirs: TermKeys, here: Array, there: Array, likeness: Array | int, trust: Array | float = 0
) -> pa.Table:
    """`trust` says of a swapped word how often the swap keeps the meaning, and `weight` how surely both terms name."""
    zeros = np.zeros(len(here), int)
    columns = {
        "subject": ours.concept[here],
        "object": theirs.concept[there],
        "here": here + zeros,
        "there": there + zeros,
    }
    weight = ours.weights[here] * theirs.weights[there]
    return pa.table(columns | {"likeness": zeros + likeness, "trust": zeros + 0.0 + trust, "weight": weight})


def equal_names(ours: TermKeys, theirs: TermKeys) -> pa.Table:
    """Pairs of terms with equal keys. Each pair counts once, by its strictest key."""
    keys = {
        Likeness.RESPELLED: [(ours.keys, theirs.keys), (ours.letter_keys, theirs.letter_keys)],
        Likeness.REWORDED: [(ours.sense_keys, theirs.sense_keys)],
        Likeness.SAME_ROOTS: [(ours.root_keys, theirs.root_keys)],
        Likeness.BRACKETED: [(ours.unbracketed_keys, theirs.unbracketed_keys)],
    }
    found = [_under_equal_parents(ours, theirs)]
    for likeness, sides in keys.items():
        for left, right in sides:
            here, there = join(left[ours.entries], right[theirs.entries])
            found.append((ours.entries[here], theirs.entries[there], np.full(len(here), likeness)))
    here, there, likenesses = map(np.concatenate, zip(*found, strict=True))
    new = is_first(pair_keys(here, there))
    here, there, likenesses = here[new], there[new], likenesses[new]

    likenesses[flags(pc.equal(ours.terms.normalised.take(here), theirs.terms.normalised.take(there)))] = Likeness.SAME
    tested = np.flatnonzero((likenesses == Likeness.RESPELLED) | (likenesses == Likeness.REWORDED))
    is_kept = keeps_meaning(ours.phrases(here[tested]), theirs.phrases(there[tested]), ours.thesaurus)
    likenesses[tested[~is_kept]] = Likeness.REORDERED
    likenesses[(likenesses <= Likeness.REWORDED) & _differ_in_marks(ours, theirs, here, there)] = Likeness.REORDERED
    return name_pairs(ours, theirs, here, there, likenesses)


def _differ_in_marks(ours: TermKeys, theirs: TermKeys, here: Array, there: Array) -> Array:
    """Whether normalising has hidden a difference: "Sodium ↑" and "Sodium ↓", or "AIDS" and "Aid"."""
    first, second = ours.terms.written.take(here), theirs.terms.written.take(there)
    is_acronym = ours.terms.is_acronym[here] != theirs.terms.is_acronym[there]
    is_other_word = flags(pc.not_equal(*(pc.utf8_lower(_letters(side)) for side in (first, second))))
    signs = (pc.replace_substring_regex(side, r"[\pL\pM\pN\s,]", "") for side in (first, second))
    has_other_signs = (loses_meaning(first) | loses_meaning(second)) & flags(pc.not_equal(*signs))
    return is_acronym & is_other_word | has_other_signs


def _letters(terms: Texts) -> Texts:
    return pc.replace_substring_regex(terms, r"[^\pL\pN]", "")


def glossed(ours: TermKeys, theirs: TermKeys, pairs: pa.Table) -> Array:
    """Which pairs are of two labels that differ only in that one has something in brackets."""
    here, there, likeness = (pairs[name].to_numpy() for name in ("here", "there", "likeness"))
    is_bare = [side.unbracketed_keys[rows] == side.sense_keys[rows] for side, rows in ((ours, here), (theirs, there))]
    return (likeness == Likeness.BRACKETED) & ours.is_label[here] & theirs.is_label[there] & (is_bare[0] | is_bare[1])


def name_comments(ours: TermKeys, theirs: TermKeys, pairs: pa.Table) -> Texts:
    """Such as: The label “A” and the synonym “B” have the same words."""
    first, second = ours.quoted(pairs["here"].to_numpy()), theirs.quoted(pairs["there"].to_numpy())
    remarks = texts([_REMARKS[likeness] for likeness in Likeness]).take(pairs["likeness"])
    return joined("T", pc.utf8_slice_codeunits(first, 1), " and ", second, remarks)


def _under_equal_parents(ours: TermKeys, theirs: TermKeys) -> tuple[Array, Array, Array]:
    """A label that very many concepts share, such as "Other", is told apart by its parent's label."""
    places = [scoped_keys(side.keys[side.parents.items], side.keys[side.parents.owners]) for side in (ours, theirs)]
    left, right = join(places[0], places[1])
    here, there = ours.parents.owners[left], theirs.parents.owners[right]
    named = ours.keys[here] != 0
    return here[named], there[named], np.full(named.sum(), Likeness.RESPELLED)
