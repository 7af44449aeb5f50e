"""Names that differ in one word, judged by how the two ontologies themselves use that word.

If "X bone" and "X" are often names of one concept, "bone" adds little. If "X artery" and "X vein" are
names of two concepts, that swap changes the meaning.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.strings import flags, mixed
from ordersketch_core.language.contrasts import contrast
from ordersketch_core.matching.evidence import SIMILAR, of_names
from ordersketch_core.matching.names import Names, firsts, join, within


@dataclass(frozen=True)
class _Gaps:
    """Each name with each of its words left out in turn, and whole (the word's key is then 0)."""

    entry: Array
    word: Array
    rest: Array

    @classmethod
    def of(cls, names: Names, entries: Array) -> "_Gaps":
        words = names.words.take(entries)
        entry = np.concatenate([entries, entries[words.owners]])
        word = np.concatenate([np.zeros(len(entries), np.int64), names.roots[words.items]])
        rest = names.root_keys[entry] - word
        return cls(entry[rest != 0], word[rest != 0], rest[rest != 0])


def variants(ours: Names, theirs: Names, subjects_taken: Array, objects_taken: Array) -> pa.Table:
    """Evidence for the concepts that have no match yet."""
    left, right = (
        _Gaps.of(names, names.entries[~np.isin(names.concept[names.entries], taken)])
        for names, taken in ((ours, subjects_taken), (theirs, objects_taken))
    )
    here, there = join(left.rest, right.rest)
    differ = left.word[here] != right.word[there]
    here, there = here[differ], there[differ]
    old, new = left.word[here], right.word[there]
    swaps, first, swap = np.unique(_swap_keys(old, new), return_index=True, return_inverse=True)
    words = np.concatenate([old[first], new[first]])
    same, distinct = (_uses(ours, swaps, words) + _uses(theirs, swaps, words))[:, swap]
    trust = same / (same + 2 * distinct + 2)
    here, there = left.entry[here], right.entry[there]
    added = (old == 0) | (new == 0)
    implied = _implied(ours, here, new) & (old == 0) | _implied(theirs, there, old) & (new == 0)
    likeness = np.maximum(np.where(same > 0, 0.58 + 0.36 * trust, 0), np.where(implied, 0.72, 0.58 * added))
    likely = np.flatnonzero(likeness > 0.6)
    opposed = map(contrast, ours.word_lists(here[likely]), theirs.word_lists(there[likely]))
    likeness[likely[np.fromiter(opposed, bool)]] = 0
    kept = likeness > 0
    remarks = pa.array(
        [
            " differ in one added word.",
            " differ in one word, which a broader concept supplies.",
            " differ in one word, as synonyms in these ontologies also do.",
        ],
        pa.large_string(),
    ).take(np.where(trust > 0.2, 2, np.where(implied, 1, np.where(added, 0, 2)))[kept])
    return of_names(ours, theirs, here[kept], there[kept], likeness[kept], SIMILAR, remarks)


def _swap_keys(old: Array, new: Array) -> Array:
    return (mixed(old.view(np.uint64)) + mixed(new.view(np.uint64))).view(np.int64)


def _uses(names: Names, swaps: Array, words: Array) -> Array:
    """For each swap, the number of concepts within whose names it occurs, and of pairs that it separates."""
    gaps = _Gaps.of(names, names.entries)
    wanted = flags(pc.is_in(pa.array(gaps.word), pa.array(words)))
    concept, word, rest = names.concept[gaps.entry[wanted]], gaps.word[wanted], gaps.rest[wanted]
    counts = []
    for keys, together in (within(concept, rest), True), (rest, False):
        ordered = np.sort(keys)
        shared = np.flatnonzero(flags(pc.is_in(pa.array(keys), pa.array(ordered[1:][np.diff(ordered) == 0]))))
        one, other = (shared[found] for found in join(keys[shared], keys[shared], 400))
        kept = (word[one] < word[other]) & ((concept[one] == concept[other]) == together)
        one, other = one[kept], other[kept]
        used = _swap_keys(word[one], word[other])
        found = pc.index_in(pa.array(used[firsts(within(concept[one], used))]), pa.array(swaps))
        counts.append(np.bincount(found.drop_null().to_numpy(), minlength=len(swaps)))
    return np.array(counts)


def _implied(names: Names, entries: Array, words: Array) -> Array:
    """Whether each word is in the label of a parent of the entry's concept."""
    parents = names.parents.take(names.concept[entries])
    labels = names.words.take(parents.items)
    owners = parents.owners[labels.owners]
    return np.bincount(owners[names.roots[labels.items] == words[owners]], minlength=len(entries)) > 0
