"""The chance that two concepts with like names are the same.

It is a logistic model, whose weights ``python -m benchmarks.alignment fit`` writes.
"""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa

from ordersketch_core.base.arrays import Array
from ordersketch_core.matching.evidence import overlap
from ordersketch_core.matching.names import Likeness
from ordersketch_core.matching.neighbours import Support
from ordersketch_core.matching.term_keys import TermKeys

WEIGHTS = Path(__file__).with_name("clue_weights.json")


def clues(ours: TermKeys, theirs: TermKeys, pairs: pa.Table, around: Support) -> dict[str, Array]:
    """`pairs` has each pair of concepts once, with its best pair of terms and the `count` of all."""
    subjects, objects, here, there, likeness = (
        pairs[name].to_numpy() for name in ("subject", "object", "here", "there", "likeness")
    )
    synonyms = 2 - ours.is_label[here] - theirs.is_label[there]
    shared, sizes = (
        overlap(ours, theirs, subjects, objects),
        (ours.words.sizes_of(subjects), theirs.words.sizes_of(objects)),
    )
    is_within = (shared * sum(sizes) / 2 >= np.minimum(*sizes) - 0.01) & (sizes[0] != sizes[1])
    is_plain = likeness <= Likeness.REWORDED
    # A pair's rivals are the other pairs of either concept. They rank by their names, and then by their place.
    rank = 2 * is_plain * (3 - synonyms) + (around.ancestor | around.child)
    best, is_tied, plain_rivals = np.zeros((3, len(rank)), int)
    for end in subjects, objects:
        np.maximum.at(top := np.zeros(end.max(initial=0) + 1, int), end, rank)
        best = np.maximum(best, top[end])
        is_tied |= np.bincount(end, rank == top[end])[end] > 1
        plain_rivals += np.bincount(end, is_plain)[end].astype(int) - is_plain
    return {
        **{kind.name.lower().replace("_", " "): likeness == kind for kind in Likeness},
        "trust in the swap": pairs["trust"].to_numpy(),
        "by one synonym": synonyms == 1,
        "by two synonyms": synonyms == 2,
        "by an abbreviation": ours.is_short[here] | theirs.is_short[there],
        "further like names": np.log(pairs["count"].to_numpy()),
        "by synonyms, with like labels": (synonyms > 0) * shared,
        "by synonyms, with one label within the other": (synonyms > 0) & is_within & is_plain,
        "has a rival with the same name": plain_rivals > 0,
        "has a better rival": best > rank,
        "has a rival as good": (best == rank) & (is_tied > 0),
        "a likeness with a rival": ((best > rank) | (is_tied > 0)) & ~is_plain,
        "a likeness in the same place": (around.parent | around.child) & ~is_plain,
        **{name.replace("_", " "): values for name, values in around._asdict().items()},
    }


def chance(found: dict[str, Array]) -> Array:
    return 1 / (1 + np.exp(-sum(_weights()[name] * values for name, values in found.items())))


@cache
def _weights() -> dict[str, float]:
    return json.loads(WEIGHTS.read_text("utf-8"))
