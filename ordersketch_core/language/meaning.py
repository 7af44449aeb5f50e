"""Whether two phrases that have the same letters, or words of the same senses, say the same."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.strings import Texts, hashes
from ordersketch_core.language.lexicon import entries, word_list
from ordersketch_core.language.normalising import normalise
from ordersketch_core.language.order import is_same_order
from ordersketch_core.language.thesaurus import Thesaurus
from ordersketch_core.language.words import Words, spelled

_SYMPTOM = "|".join(f"{verb.removesuffix('e')}(e|e?d|ing|y)?" for verb in word_list("words", "symptoms"))
_REPORTS_BY_ITSELF = re.compile(f"{_SYMPTOM}|{entries('words')['diagnostic']}")


def keeps_meaning(written: Texts, terms: Texts, thesaurus: Thesaurus) -> Array:
    """Whether each text means the term beside it."""
    if not (count := len(terms)):
        return np.zeros(0, bool)
    hinged = pc.replace_substring_regex(pa.concat_arrays([written, terms]), r"[,(] ?(\pL)", r" of \1")
    words = Words(normalise(hinged), uncounted=("", *word_list("words", "fillers")))
    letters = letter_keys(words)
    kept = letters[:count] == letters[count:]

    rest = np.flatnonzero(~kept)
    senses = thesaurus.spell(words.vocabulary)
    ours, theirs = (spelled(words.of_terms.take(rows), senses).to_pylist() for rows in (rest, rest + count))
    kept[rest] = list(map(_agree, spelled(words.of_terms.take(rest), words.vocabulary).to_pylist(), ours, theirs))
    return kept


def letter_keys(words: Words) -> Array:
    """Keys in which "fore limb" is "forelimb", and "1 2" is not "12"."""
    return hashes(spelled(words.of_terms, pc.replace_substring_regex(words.vocabulary, r"\d$", r"\0 "), ""))


def _agree(stems: str, ours: str, theirs: str) -> bool:
    """Whether two phrases of the same senses mean the same. `stems` are the words of ours."""
    if " " not in ours:  # a word alone says too little: "ordered" is no sign called Ordering
        return bool(_REPORTS_BY_ITSELF.fullmatch(stems))
    return ours == theirs or is_same_order(ours.split(), theirs.split())
