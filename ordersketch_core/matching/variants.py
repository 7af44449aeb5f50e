"""Names that differ in one word, judged by how the two ontologies themselves use that word.

If "X bone" and "X" are often names of one concept, "bone" adds little. If "X artery" and "X vein" are
names of two concepts, that swap changes the meaning.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.ragged import join
from ordersketch_core.base.strings import flags, mixed
from ordersketch_core.language.contrasts import contrast
from ordersketch_core.matching.names import Likeness, name_pairs
from ordersketch_core.matching.term_keys import TermKeys, is_first, scoped_keys

_MOST_PAIRS_COUNTED = 400  # for one key, when the uses of a swap are counted
_TRUSTED = 0.3  # below this, a word that synonyms sometimes add counts as any other; set by judgement


@dataclass(frozen=True)
class _Gaps:
    """Each name with each of its words left out in turn, and whole (the word's key is then 0)."""

    entry: Array
    word: Array  # the key of the root left out
    rest: Array  # the key of the other roots

    @classmethod
    def of(cls, side: TermKeys, entries: Array) -> "_Gaps":
        words = side.words.take(entries)
        entry = np.concatenate([entries, entries[words.owners]])
        word = np.concatenate([np.zeros(len(entries), np.int64), side.roots[words.items]])
        rest = side.root_keys[entry] - word
        return cls(entry[rest != 0], word[rest != 0], rest[rest != 0])


def variants(ours: TermKeys, theirs: TermKeys, subjects_taken: Array, objects_taken: Array) -> pa.Table:
    """Like names of the concepts that have no match yet."""
    left, right = (
        _Gaps.of(side, side.entries[~np.isin(side.concept[side.entries], taken)])
        for side, taken in ((ours, subjects_taken), (theirs, objects_taken))
    )
    here, there = join(left.rest, right.rest)
    differ = left.word[here] != right.word[there]
    here, there = here[differ], there[differ]
    old, new = left.word[here], right.word[there]
    swaps, first, swap = np.unique(_swap_keys(old, new), return_index=True, return_inverse=True)
    words = np.concatenate([old[first], new[first]])
    same, distinct = (_uses(ours, swaps, words) + _uses(theirs, swaps, words))[:, swap]
    # The share of uses that keep the meaning. Uses against count double, and one is assumed from the start.
    trust = same / (same + 2 * distinct + 2)
    here, there = left.entry[here], right.entry[there]
    added = (old == 0) | (new == 0)
    implied = _implied(ours, here, new) & (old == 0) | _implied(theirs, there, old) & (new == 0)
    likeness = np.select([same > 0, implied, added], [Likeness.SWAPPED, Likeness.IMPLIED, Likeness.ADDED], -1)
    likeness[implied & (trust < _TRUSTED)] = Likeness.IMPLIED
    likeness[added & ~implied & (trust < _TRUSTED)] = Likeness.ADDED
    kept = np.flatnonzero(likeness >= 0)
    kept = kept[~np.fromiter(map(contrast, ours.word_lists(here[kept]), theirs.word_lists(there[kept])), bool)]
    return name_pairs(ours, theirs, here[kept], there[kept], likeness[kept], trust[kept])


def _swap_keys(old: Array, new: Array) -> Array:
    """A key for each pair of words, the same in either order."""
    return (mixed(old.view(np.uint64)) + mixed(new.view(np.uint64))).view(np.int64)


def _uses(side: TermKeys, swaps: Array, words: Array) -> Array:
    """Two counts for each swap: the concepts where it gives another of their own terms, and another concept's."""
    gaps = _Gaps.of(side, side.entries)
    wanted = flags(pc.is_in(pa.array(gaps.word), pa.array(words)))
    concept, word, rest = side.concept[gaps.entry[wanted]], gaps.word[wanted], gaps.rest[wanted]
    counts = []
    for keys, same_concept in (scoped_keys(concept, rest), True), (rest, False):
        ordered = np.sort(keys)
        shared = np.flatnonzero(flags(pc.is_in(pa.array(keys), pa.array(ordered[1:][np.diff(ordered) == 0]))))
        one, other = (shared[found] for found in join(keys[shared], keys[shared], _MOST_PAIRS_COUNTED))
        kept = (word[one] < word[other]) & ((concept[one] == concept[other]) == same_concept)
        one, other = one[kept], other[kept]
        used = _swap_keys(word[one], word[other])
        found = pc.index_in(pa.array(used[is_first(scoped_keys(concept[one], used))]), pa.array(swaps))
        counts.append(np.bincount(found.drop_null().to_numpy(), minlength=len(swaps)))
    return np.array(counts)


def _implied(side: TermKeys, entries: Array, words: Array) -> Array:
    """Whether each word is in the label of a parent of the entry's concept."""
    parents = side.parents.take(side.concept[entries])
    labels = side.words.take(parents.items)
    owners = parents.owners[labels.owners]
    return np.bincount(owners[side.roots[labels.items] == words[owners]], minlength=len(entries)) > 0
