"""Whether a mention is affirmed, negated, uncertain or about a relative, by English cues around it.

The scheme is that of NegEx (Chapman et al., 2001): a cue holds forwards or backwards until the
sentence ends or turns. The lists of cues are model-written.
"""

from collections.abc import Iterator
from functools import cache, reduce
from itertools import product

import numpy as np
import pandas as pd

from ordersketch_core.arrays import Array
from ordersketch_core.arrays.strings import hashes, texts
from ordersketch_core.text.tagging.tokens import END, Tokens

STATUSES = ("affirmed", "negated", "uncertain", "relative")
AFFIRMED, NEGATED, UNCERTAIN, RELATIVE = range(4)

_KIN = (
    "mother|father|mum|mom|dad|parent|parents|sister|sisters|brother|brothers|sibling|siblings|son|daughter|aunt|"
    "uncle|cousin|niece|nephew|grandmother|grandfather|grandparent|grandparents|wife|husband|relative|relatives"
)
_OWNER = "his|her|the|their|a|both"
# Each entry is a phrase, with bars between the words that may stand in one place.
_AHEAD = {
    NEGATED: [
        "no|not|never|without|nor|neither|denies|deny|denying|nil|doesnt|didnt|hasnt|isnt|wasnt|dont",
        *(
            "denied|absent|excluded|excludes",
            "negative|neg|ve for",
            "free|absence|lack|resolution of",
            "ruled|rules out",
            "w / o",
        ),
        *(
            "no longer has|have|had",
            "not|never have|has|had|report|show",
            "doesnt|didnt|dont have|report|show",
            "rather than",
        ),
    ],
    UNCERTAIN: [
        "possible|possibly|probable|probably|likely|unlikely|suspected|suspect|suspicion|suspicious|presumed|"
        "questionable|query|may|might|could|perhaps|if|whether|consider|ddx|differential|suggests|suggestive",
        *(
            "rule out",
            "r / o",
            "risk|question of",
            "to exclude|prevent",
            "cannot|cant exclude",
            "cannot|cant rule out",
        ),
        *(
            "not rule out",
            "not exclude",
            "concern|concerning|evaluate|evaluated|screen|screening|risk|watch|monitor for",
        ),
        *("may|might|could have", "if he|she|you has|have|develops|develop"),
    ],
    RELATIVE: [_KIN, "mothers|fathers|fh|fhx", "family history|hx"],
}
_BEHIND = {
    AFFIRMED: ["present|persists|yes|confirmed", ": present|yes"],
    NEGATED: [
        *("ruled out", "absent|excluded|denied|resolved|negative|none|no|nil|free"),
        "not|never seen|found|present|detected|noted|observed|identified|reported|demonstrated|confirmed",
        "has|have|had resolved",
        "has|have|had been excluded",
        "has|have|had been ruled out",
    ],
    UNCERTAIN: [
        *(
            "possible|probable|likely|unlikely|suspected|uncertain|?",
            "not excluded",
            "not ruled out",
            "to be excluded|confirmed",
        ),
        *("cannot|cant|not be|been excluded", "cannot|cant|not be|been ruled out", "to be ruled out"),
    ],
    RELATIVE: [
        f"in {_OWNER} {_KIN}|family",
        f"in {_KIN}",
        f"( {_KIN} )",
        "runs in the family",
        "runs in family",
    ],
}
# These look like cues and are none.
_IDLE = [
    "no|without change|changes|increase|improvement|relief|better|worse|doubt|difficulty",
    "not only|improved|improving|controlled|responding|resolved|better|necessarily",
    *("gram negative", "relative to", "in|since|on|from may", "not been controlled", "not well controlled"),
    f"{_KIN} reports|reported|says|said|states|stated|noticed|notes|brought|called",
    *(f"per|by|with|to {_KIN}", f"per|by|with|to {_OWNER} {_KIN}"),
]
_TURNS = "but however although though except apart aside yet whereas while because despite"
_AFFIRMS = (
    "has reports reported presents presented presenting complains complained admits "
    "endorses positive developed shows showed revealed diagnosed"
)
_PATIENT = "patient pt he she herself himself"
_ABBREVIATIONS = "dr mr mrs ms st vs approx e g i c s"
_REACH_AHEAD, _REACH_BEHIND = 30, 5  # tokens
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def statuses(tokens: Tokens, first: Array, last: Array) -> Array:
    """For each mention, the position of its status in `STATUSES`."""
    if not len(first):
        return np.empty(0, np.int8)
    inside = (
        np.cumsum(np.bincount(first, minlength=len(tokens) + 1) - np.bincount(last + 1, minlength=len(tokens) + 1))[:-1]
        > 0
    )
    # HPO has terms such as "Absent", which are cues all the same.
    inside[first[first == last]] = False
    cues, in_cue = _cues(tokens, inside)
    is_word, colon = tokens.look_like(r"^[\pL\d]"), tokens.are(":")
    ends_sentence, ends_line = _breaks(tokens, is_word, colon)
    turn = (ends_sentence | tokens.are(_TURNS)) & ~inside & ~in_cue
    # Before a word, "denied" points ahead; before a full stop it points back.
    goes_on = (is_word[cues["last"] + 1] & ~tokens.are("and but on by in at")[cues["last"] + 1]) | colon[
        cues["last"] + 1
    ]
    touches = tokens.ends[cues["last"]] == tokens.starts[cues["last"] + 1]
    cues["ahead"] = np.where((cues["behind"] < 0) | goes_on, cues["ahead"], -1)
    is_query = tokens.are("?")[cues["last"]] & touches & goes_on  # "?pneumonia"
    cues.loc[is_query, "ahead"] = UNCERTAIN
    turn[cues["last"][is_query]] = False
    cues["behind"] = np.where(cues["ahead"] >= 0, -1, cues["behind"])

    result, latest = np.zeros(len(first), np.int8), np.full(len(first), -1)
    affirms = (turn | tokens.are(_AFFIRMS) & ~np.roll(in_cue, 1)) & ~in_cue
    for status in (UNCERTAIN, NEGATED):
        # "With" ends "no allergies, admitted with fever"; a colon ends "no fever, impression: asthma".
        stops = affirms | colon & ~np.roll(in_cue, 1) | tokens.are("with") & np.roll(tokens.are(", admitted"), 1)
        cue = _governing(cues["last"][cues["ahead"] == status].to_numpy(), stops, colon, ends_line, tokens, first)
        result[cue > latest], latest = status, np.maximum(cue, latest)

    behind = cues[cues["behind"] >= 0]
    following = np.searchsorted(behind["first"], last, "right")
    places, kinds = (
        np.append(behind["first"], len(tokens) + _REACH_BEHIND)[following],
        np.append(behind["behind"], AFFIRMED)[following],
    )
    blocks = turn | tokens.are(", with") | tokens.are(["\n"]) | in_cue
    near = (places - last <= _REACH_BEHIND) & (_previous(np.flatnonzero(blocks), places) <= last)
    near &= (
        (kinds != AFFIRMED)
        | ~np.isin(latest, _previous(np.flatnonzero(in_cue), first))
        | (_previous(np.flatnonzero(tokens.are(",")), first) > latest)
    )
    near &= ~((result == NEGATED) & (kinds == UNCERTAIN))
    result[near] = kinds[near]

    stops = (ends_sentence | tokens.are(_PATIENT) | tokens.are("but whereas while")) & ~in_cue & ~inside
    result[
        _governing(cues["last"][cues["ahead"] == RELATIVE].to_numpy(), stops, colon, ends_line, tokens, first) >= 0
    ] = RELATIVE
    return result


def _breaks(tokens: Tokens, is_word: Array, colon: Array) -> tuple[Array, Array]:
    """Where a sentence ends, and where a line does."""
    newline, lower_next = tokens.are(["\n"]), np.roll(tokens.look_like(r"^\p{Ll}"), -1)
    digit = tokens.look_like(r"^\d")
    shortened = np.roll(tokens.are(_ABBREVIATIONS), 1) & (lower_next | np.roll(tokens.are("dr mr mrs ms st"), 1))
    full_stop = tokens.are(". 。") & ~shortened & ~(np.roll(digit, 1) & np.roll(digit, -1))
    # A line that only wraps goes on in lower case, and is long.
    lines = np.flatnonzero(newline)
    wraps = newline & lower_next & np.roll(is_word | tokens.are(","), 1)
    wraps[lines] &= (np.diff(tokens.starts[lines], prepend=0) > 40) | tokens.are(", or and of for no")[lines - 1]
    return full_stop | tokens.are([END, ";", "!", "?"]) | newline & ~wraps, newline & ~wraps


def _governing(cues: Array, stops: Array, colon: Array, ends_line: Array, tokens: Tokens, mentions: Array) -> Array:
    """The place of the cue that reaches each mention from before it, or -1."""
    nearest = _previous(cues, mentions)
    reaches = (nearest > _previous(np.flatnonzero(stops), mentions)) & (mentions - nearest <= _REACH_AHEAD)
    # A heading such as "Family history:" holds for its line or, if it stands alone, down to the next heading.
    headings = cues[colon[cues + 1]]
    alone = ends_line[headings + 2]
    other_heading = colon.copy()
    other_heading[cues + 1] = False
    ends_section = tokens.are([END]) | other_heading | ends_line & np.roll(ends_line, -1) & ~np.roll(colon, 1)
    for starts, ends in ((headings[alone], ends_section), (headings[~alone], ends_section | ends_line)):
        reaches |= _previous(starts, mentions) > _previous(np.flatnonzero(ends), mentions)
    return np.where(reaches, nearest, -1)


def _previous(places: Array, positions: Array) -> Array:
    """The last of the sorted `places` before each position, or -1."""
    return np.append(-1, places)[np.searchsorted(places, positions)]


def _cues(tokens: Tokens, inside_mention: Array) -> tuple[pd.DataFrame, Array]:
    """first, last, ahead and behind of each cue, the longest where several overlap; and the tokens in them."""
    table, openers, longest = _cue_table()
    word_hashes = hashes(tokens.words)
    first = np.flatnonzero(np.isin(word_hashes, openers)[tokens.forms] & ~inside_mention)
    keys, rows, last = np.zeros(len(first), np.uint64), np.full(len(first), -1), first.copy()
    for step in range(longest):
        at = np.minimum(first + step, len(tokens) - 1)
        keys = keys * _MULTIPLIER + word_hashes[tokens.forms[at]]
        found = table.index.get_indexer(keys)
        rows, last = np.where(found >= 0, found, rows), np.where(found >= 0, at, last)
    first, last, rows = first[rows >= 0], last[rows >= 0], rows[rows >= 0]
    outermost = last > np.append(-1, np.maximum.accumulate(last))[:-1]
    cues = table.iloc[rows[outermost]].reset_index(drop=True).assign(first=first[outermost], last=last[outermost])
    edges = np.bincount(cues["first"], minlength=len(tokens) + 1) - np.bincount(
        cues["last"] + 1, minlength=len(tokens) + 1
    )
    return cues, np.cumsum(edges)[:-1] > 0


@cache
def _cue_table() -> tuple[pd.DataFrame, Array, int]:
    """By each phrase's key, the status that it gives ahead and behind, or -1; the first words; the most words."""

    def spelled_out(patterns: list[str]) -> Iterator[tuple[str, ...]]:
        for pattern in patterns:
            yield from product(*(place.split("|") for place in pattern.split()))

    meanings = {phrase: [-1, -1] for phrase in spelled_out(_IDLE)}
    for side, cues in enumerate((_AHEAD, _BEHIND)):
        for status, patterns in cues.items():
            for phrase in spelled_out(patterns):
                meanings.setdefault(phrase, [-1, -1])[side] = status
    words = sorted({word for phrase in meanings for word in phrase})
    hash_of = dict(zip(words, hashes(texts(words)).tolist(), strict=True))
    keys = [
        reduce(lambda key, word: (key * int(_MULTIPLIER) + hash_of[word]) % 2**64, phrase, 0) for phrase in meanings
    ]
    table = pd.DataFrame(list(meanings.values()), pd.Index(np.array(keys, np.uint64)), ["ahead", "behind"])
    table.index.get_indexer(table.index[:1])  # builds the hash table before several threads need it
    return table, np.array([hash_of[phrase[0]] for phrase in meanings], np.uint64), max(map(len, meanings))
