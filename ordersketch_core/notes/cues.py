"""English phrases that say a mention is negated, uncertain or about a relative. The lists are model-written."""

from functools import cache, reduce
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.strings import hashes, texts
from ordersketch_core.notes.tokens import Tokens

STATUSES = ("affirmed", "negated", "uncertain", "relative")
AFFIRMED, NEGATED, UNCERTAIN, RELATIVE = range(4)
NONE = -1

# How many tokens a cue reaches. Only one that reaches through a `LIST` is sure to pass commas.
NEXT, NEAR, CLAUSE, LIST = 1, 3, 5, 30
PHRASE = LIST - 1

_KIN = (
    "mother|father|mum|mom|dad|parent|parents|sister|sisters|brother|brothers|sibling|siblings|son|daughter|aunt|"
    "uncle|cousin|niece|nephew|grandmother|grandfather|grandparent|grandparents|wife|husband|relative|relatives"
)
_OWNER = "his|her|the|their|a|both"
_NOT = "not|never|doesnt|didnt|dont|hasnt|isnt|wasnt"

# By status and reach. Semicolons part the phrases, and bars the words that may stand in one place.
_AHEAD = {
    (NEGATED, NEAR): _NOT,
    (NEGATED, PHRASE): "no|without|nor|neither|nil|absent|excluded|excludes; free|absence|lack|resolution of; "
    "ruled|rules out; w / o; rather than",
    (NEGATED, LIST): "denies|deny|denying|denied; negative|neg|ve for; no longer has|have|had; "
    f"{_NOT} have|has|had|report|show|complain|experience|experienced|associated|accompanied",
    (UNCERTAIN, NEAR): "vs|versus; prophylaxis|vaccinated|vaccination|vaccine for|against",
    (UNCERTAIN, PHRASE): "possible|possibly|probable|probably|likely|unlikely|suspected|suspect|suspicion|suspicious|"
    "presumed|questionable|query|may|might|could|perhaps|whether|suggests|suggestive; risk|question of; "
    "to exclude|prevent; cannot|cant|not exclude; cannot|cant|not rule out; may|might|could have",
    (UNCERTAIN, LIST): "if|consider|ddx|differential; rule out; r / o; if he|she|you has|have|develops|develop; "
    "concern|concerning|evaluate|evaluated|screen|screening|risk|watch|monitor for",
    (RELATIVE, LIST): f"{_KIN}; mothers|fathers|fh|fhx; family history|hx",
}
_BEHIND = {
    (AFFIRMED, NEAR): "present|persists|yes|confirmed; : present|yes; + ve",
    (NEGATED, NEXT): "ve|free",
    (NEGATED, CLAUSE): "ruled out; absent|excluded|denied|resolved|settled|negative|none|no|nil; "
    "not|never seen|found|present|detected|noted|observed|identified|reported|demonstrated|confirmed; "
    "has|have|had resolved|settled; has|have|had been excluded; has|have|had been ruled out",
    (UNCERTAIN, NEXT): "vs|versus|prophylaxis|prevention|vaccine|vaccination|screen|screening|risk|team",
    (UNCERTAIN, CLAUSE): "possible|probable|likely|unlikely|suspected|uncertain|?; not excluded; not ruled out; "
    "to be excluded|confirmed; to be ruled out; cannot|cant|not be|been excluded; cannot|cant|not be|been ruled out",
    (RELATIVE, CLAUSE): f"in {_OWNER} {_KIN}|family; in {_KIN}; ( {_KIN} ); runs in the family; runs in family",
}
# These look like cues and are none.
_IDLE = (
    "no|without change|changes|increase|improvement|relief|better|worse|doubt|difficulty; "
    "not only|on|improved|improving|controlled|responding|resolved|settled|better|necessarily|taking|eating|tolerate; "
    "not been|well controlled; gram negative; relative to; in|since|on|from may; + ve for; "
    f"{_KIN} reports|reported|says|said|states|stated|noticed|notes|brought|called; "
    f"per|by|with|to {_KIN}; per|by|with|to {_OWNER} {_KIN}"
)
_MULTIPLIER = 0x9E3779B97F4A7C15


class Cues(NamedTuple):
    """Each one's first and last token, and the status and reach that it has each way."""

    first: Array
    last: Array
    ahead: Array
    reach_ahead: Array
    behind: Array
    reach_behind: Array


def find_cues(tokens: Tokens, allowed: Array) -> Cues:
    """The cues that start at an allowed token; where several overlap, the longest."""
    index, meanings, openers, longest = _table()
    word_hashes = hashes(tokens.words)
    first = np.flatnonzero(np.isin(word_hashes, openers)[tokens.forms] & allowed)
    keys = np.zeros(len(first), np.uint64)  # a rolling hash of the words from each start
    rows, last = np.full(len(first), -1), first  # the longest phrase found so far, and its last token
    for step in range(longest):
        at = np.minimum(first + step, len(tokens) - 1)
        keys = keys * np.uint64(_MULTIPLIER) + word_hashes[tokens.forms[at]]
        found = index.get_indexer(keys)
        rows, last = np.where(found >= 0, found, rows), np.where(found >= 0, at, last)
    first, last, rows = first[rows >= 0], last[rows >= 0], rows[rows >= 0]
    outermost = last > np.append(-1, np.maximum.accumulate(last))[:-1]
    return Cues(first[outermost], last[outermost], *meanings[rows[outermost]].T)


@cache
def _table() -> tuple[pd.Index, Array, Array, int]:
    """The phrases' keys and meanings, the hashes of their first words, and the most words in one."""
    meanings = {phrase: [NONE, 0, NONE, 0] for phrase in _spelled_out(_IDLE)}
    for side, cues in ((slice(0, 2), _AHEAD), (slice(2, 4), _BEHIND)):
        for meaning, phrases in cues.items():
            for phrase in _spelled_out(phrases):
                meanings.setdefault(phrase, [NONE, 0, NONE, 0])[side] = meaning
    words = sorted({word for phrase in meanings for word in phrase})
    hash_of = dict(zip(words, hashes(texts(words)).tolist(), strict=True))
    keys = [reduce(lambda key, word: (key * _MULTIPLIER + hash_of[word]) % 2**64, phrase, 0) for phrase in meanings]
    index = pd.Index(np.array(keys, np.uint64))
    index.get_indexer(index[:1])  # builds its hash table before several threads need it
    openers = np.array([*{hash_of[phrase[0]] for phrase in meanings}], np.uint64)
    return index, np.array(list(meanings.values())), openers, max(map(len, meanings))


def _spelled_out(phrases: str) -> list[tuple[str, ...]]:
    return [
        words for phrase in phrases.split("; ") for words in product(*(place.split("|") for place in phrase.split()))
    ]
