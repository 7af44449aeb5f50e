"""Terms as numbered words, without the differences of plural and spelling that leave the meaning alone."""

from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.ragged import Ragged
from ordersketch_core.base.strings import StringIndex, Texts, texts

# Applied in order to each normalised word of four letters or more.
_RULES = [
    # Irregular, Latin and Greek plurals
    (r"^(t|f)ee(th|t)$", r"\1oo\2"),
    (r"^children$", "child"),
    (r"^women$", "woman"),
    (r"^(cal|hal|shel)ves$", r"\1f"),
    (r"^(append|cerv|var|matr|forn|cal|hel)ices$", r"\1ix"),
    (r"^(ap|cort|ind|vert)ices$", r"\1ex"),
    (r"(phala|lary|phary|meni)nges$", r"\1nx"),
    (r"^(foram|lum)ina$", r"\1en"),
    (r"(..om)ata$", r"\1a"),
    (r"^(gangli|criteri|mitochondri|phenomen)a$", r"\1on"),
    (r"^(bacteri|atri|sept|ov|diverticul|cili|labi|osti|.*theli)a$", r"\1um"),
    (r"(gnos|sten|thromb|fibr|scler|neur|psych|ost|mat|myc|tom|ul|id|ym|pt)oses$", r"\1osis"),
    (r"^(diagnos|prognos|test|pelv|cris|metastas|.*lys|.*phys|.*thes)es$", r"\1is"),
    (r"(vir|sin|fet|foet|plex|uter|meat)uses$", r"\1us"),
    (r"(..[uo]l|cocc|bronch|nucle|thromb|fung|gyr|sulc|na?ev|bacill|menisc|ram|vill|tars|carp)i$", r"\1us"),
    # English plurals
    (r"(..)ies$", r"\1y"),
    (r"aches$", "ache"),
    (r"(ss|x|ch|sh)es$", r"\1"),
    (r"([^sui])s$", r"\1"),
    (r"ae$", "a"),
    # British spelling
    (r"[ao]e(..|a$)", r"e\1"),
    (r"(...)our(al|ed|ing|less)?$", r"\1or\2"),
    (r"^odour$", "odor"),
    (r"([bt])re$", r"\1er"),
    (r"(...[iy])s(ed|ing|ation)$", r"\1z\2"),
    (r"sulph", "sulf"),
    (r"^leuco", "leuko"),
    (r"^grey$", "gray"),
]
_ANY_RULE = "|".join(pattern for pattern, _ in _RULES)


def stems(words: Texts) -> Texts:
    """One form for all the ways to write each normalised word.

    >>> stems(texts(["tumours", "arteries", "oedema"])).to_pylist()
    ['tumor', 'artery', 'edema']
    """
    changes = pc.and_(pc.greater_equal(pc.binary_length(words), 4), pc.match_substring_regex(words, _ANY_RULE))
    stemmed = words.filter(changes)
    for pattern, replacement in _RULES if len(stemmed) else ():
        stemmed = pc.replace_substring_regex(stemmed, pattern, replacement)
    return pc.replace_with_mask(words, changes, stemmed)


class Words:
    """Normalised terms as rows of word numbers. Only distinct words are stemmed."""

    def __init__(self, normalised: Texts) -> None:
        lists = pc.split_pattern(normalised, " ")
        written = lists.flatten().dictionary_encode()
        stemmed = stems(written.dictionary).dictionary_encode()
        self.vocabulary: Texts = texts(stemmed.dictionary)
        numbers = stemmed.indices.to_numpy()[written.indices.to_numpy()]
        self.of_terms = Ragged.sized(pc.list_value_length(lists).to_numpy(), numbers)  # in their written order

    @cached_property
    def index(self) -> StringIndex:
        return StringIndex(self.vocabulary)

    def numbers(self, words: Texts) -> Array:
        """The number of each normalised word, or -1."""
        return self.index.find(stems(words)) if len(words) else np.empty(0, np.int32)
