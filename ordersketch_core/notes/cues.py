"""The phrases that say a mention is negated, uncertain or about a relative. They are listed in `lexicon/cues.toml`."""

from functools import cache
from typing import NamedTuple

from ordersketch_core.base.arrays import Array
from ordersketch_core.language.lexicon import entries
from ordersketch_core.notes.patterns import PhraseBook, spelled_out
from ordersketch_core.notes.tokens import Tokens

STATUSES = ("affirmed", "negated", "uncertain", "relative")
AFFIRMED, NEGATED, UNCERTAIN, RELATIVE = range(4)
NONE = -1

# How many tokens a cue reaches. The three longest differ in what else stops them.
NEXT, PHRASE, LIST, SENTENCE = 1, 30, 50, 51
_REACHES = {"next": NEXT, "near": 3, "clause": 5, "phrase": PHRASE, "list": LIST, "sentence": SENTENCE}


class Cues(NamedTuple):
    """Each one's first and last token, and the status and reach that it has each way."""

    first: Array
    last: Array
    ahead: Array
    reach_ahead: Array
    behind: Array
    reach_behind: Array

    def only(self, mask: Array) -> "Cues":
        return Cues(*(column[mask] for column in self))


def find_cues(tokens: Tokens, allowed: Array, wraps: Array) -> Cues:
    """The cues that start at an allowed token; where several overlap, the longest. They may span `wraps`."""
    first, last, meanings = _book().find(tokens, allowed, tokens.listed("skipped") | wraps)
    return Cues(first, last, *meanings.T)


@cache
def _book() -> PhraseBook:
    lexicon = entries("cues")
    meanings = {phrase: [NONE, 0, NONE, 0] for phrase in spelled_out(lexicon["idle"])}
    for direction, side in (("ahead", slice(0, 2)), ("behind", slice(2, 4))):
        for group in lexicon[direction]:
            meaning = STATUSES.index(group["status"]), _REACHES[group["reach"]]
            for phrase in spelled_out(group["patterns"]):
                meanings.setdefault(phrase, [NONE, 0, NONE, 0])[side] = meaning
    return PhraseBook(meanings)
