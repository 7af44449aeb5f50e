"""Whether a mention is affirmed, negated, uncertain or about a relative.

The scheme is that of NegEx: a cue holds forwards or backwards until the sentence
ends or turns, as at "but". Masks here have one entry for each token, and `first`
and `last` are the positions of each mention's first and last token.
"""

import numpy as np

from ordersketch_core.base.arrays import Array
from ordersketch_core.notes.cues import AFFIRMED, LIST, NEGATED, NONE, PHRASE, RELATIVE, UNCERTAIN, find_cues
from ordersketch_core.notes.tokens import END, Tokens

_TURNS = "but however although though except apart aside yet whereas while because despite due"
_AFFIRMS = (
    "has reports reported presents presented presenting complains complained admits admitted endorses "
    "positive developed shows showed revealed diagnosed ongoing"
)
_PATIENT = "patient pt he she herself himself but whereas while"
_TITLES = "dr mr mrs ms st"
_ABBREVIATIONS = "vs approx e g i c s"
_WRAPPED_LINE = 40  # characters


def statuses(tokens: Tokens, first: Array, last: Array) -> Array:
    """For each mention, the position of its status in `STATUSES`."""
    result = np.full(len(first), AFFIRMED)
    if not len(first):
        return result
    context = _Context(tokens, first, last)
    latest = np.full(len(first), -1)  # the place of the nearest cue before each mention, which wins
    for status in (UNCERTAIN, NEGATED):
        cue = context.cue_ahead(status, context.ends_doubt)
        result[cue > latest] = status
        latest = np.maximum(cue, latest)

    behind = context.status_behind()
    # "No effusion present" is negated, and "no fever, cough present" is not.
    behind[(behind == AFFIRMED) & (_previous(context.comma, first) < latest)] = NONE
    behind[(behind == UNCERTAIN) & (result == NEGATED)] = NONE
    result = np.where(behind == NONE, result, behind)
    result[context.cue_ahead(RELATIVE, context.ends_relative) >= 0] = RELATIVE
    return result


class _Context:
    """The cues around some mentions, and the tokens at which each kind of cue stops holding."""

    def __init__(self, tokens: Tokens, first: Array, last: Array) -> None:
        self.tokens, self.first, self.last = tokens, first, last
        self.is_word, self.colon, self.comma = tokens.look_like(r"^[\pL\d]"), tokens.are(":"), tokens.are(",")
        # "Migraine without aura" holds no cue. But HPO's one-word term "Absent" is a cue all the same.
        in_term = _covered(first[first < last], last[first < last], len(tokens))
        self.cues = cues = find_cues(tokens, ~in_term)
        self.in_cue = in_cue = _covered(cues.first, cues.last, len(tokens))
        free = ~in_cue & ~in_term

        # Before a word, "denied" points ahead; before a full stop it points back. "Versus" does both.
        after = cues.last + 1
        goes_on = (self.is_word & ~tokens.are("and but on by in at") | self.colon)[after]
        is_query = tokens.are("?")[cues.last] & (tokens.ends[cues.last] == tokens.starts[after]) & goes_on
        cues.ahead[(cues.behind != NONE) & ~goes_on] = NONE
        cues.ahead[is_query], cues.reach_ahead[is_query] = UNCERTAIN, PHRASE  # "?pneumonia"
        cues.behind[(cues.ahead != NONE) & ~tokens.are("vs versus")[cues.last]] = NONE

        self.ends_line = self._line_ends()
        ends_sentence = (self._full_stops() | tokens.are([END, ";", "!"]) | self.ends_line) & ~in_term
        ends_sentence[cues.last] |= tokens.are("?")[cues.last] & ~is_query
        self.turn = ends_sentence | tokens.are(_TURNS) & free
        affirms = (tokens.are(_AFFIRMS) | self.colon) & free & ~np.roll(in_cue, 1)
        self.ends_doubt = self.turn | affirms | tokens.are("with") & np.roll(self.comma, 1)
        self.ends_relative = ends_sentence | tokens.are(_PATIENT) & free

    def cue_ahead(self, status: int, stops: Array) -> Array:
        """For each mention, the place of the cue of this status that reaches it from before, or -1."""
        cues, first = self.cues, self.first
        places, reaches = (np.append(-1, column[cues.ahead == status]) for column in (cues.last, cues.reach_ahead))
        nearest = np.searchsorted(places, first) - 1
        place, reach = places[nearest], reaches[nearest]
        holds = (place > _previous(stops, first)) & (first - place <= reach)
        holds &= (reach == LIST) | (_previous(self.comma, first) < place) | self._is_listed(stops)
        return np.where(holds | self._is_under_heading(places[1:]), place, -1)

    def status_behind(self) -> Array:
        """For each mention, the status of the cue that reaches it from after, or `NONE`."""
        cues, tokens = self.cues, self.tokens
        points_back = cues.behind != NONE
        # A last cue that reaches nothing gives every mention one after it.
        places = np.append(cues.first[points_back], len(tokens))
        kinds = np.append(cues.behind[points_back], NONE)
        reaches = np.append(cues.reach_behind[points_back], 0)
        nearest = np.searchsorted(places, self.last, "right")
        blocks = self.turn | self.in_cue | tokens.are([",", "with", "\n"])
        holds = (places[nearest] - self.last <= reaches[nearest]) & (_previous(blocks, places[nearest]) <= self.last)
        return np.where(holds, kinds[nearest], NONE)

    def _is_listed(self, stops: Array) -> Array:
        """Whether each mention is a list item, as in "no fever, cough or rash" but not "no fever, cough today"."""
        joins = self.tokens.are("and or nor")
        apart = ~self.is_word | joins
        bare = apart[self.first - 1] & apart[self.last + 1]
        alternatives = self.tokens.are("or nor")
        before_or = _next(alternatives, self.last) < _next(stops | self.in_cue, self.last)
        return bare | before_or | (_previous(alternatives, self.first) > _previous(self.comma, self.first))

    def _is_under_heading(self, cues: Array) -> Array:
        """A heading such as "Family history:" holds for its line or, if it stands alone, to the next heading."""
        headings, ends_line = cues[self.colon[cues + 1]], self.ends_line
        other_heading = self.colon.copy()
        other_heading[headings + 1] = False
        blank_line = ends_line & np.roll(ends_line, -1) & ~np.roll(self.colon, 1)
        ends_section = self.tokens.are([END]) | other_heading | blank_line
        under = np.zeros(len(self.first), bool)
        for starts, ends in (
            (headings[ends_line[headings + 2]], ends_section),
            (headings[~ends_line[headings + 2]], ends_section | ends_line),
        ):
            under |= np.append(-1, starts)[np.searchsorted(starts, self.first)] > _previous(ends, self.first)
        return under

    def _full_stops(self) -> Array:
        """The full stops that end a sentence: not those of abbreviations, titles or decimals."""
        tokens = self.tokens
        digit, lower = tokens.look_like(r"^\d"), tokens.look_like(r"^\p{Ll}")
        shortens = np.roll(tokens.are(_ABBREVIATIONS), 1) & np.roll(lower, -1) | np.roll(tokens.are(_TITLES), 1)
        return tokens.are(". 。") & ~shortens & ~(np.roll(digit, 1) & np.roll(digit, -1))

    def _line_ends(self) -> Array:
        """The line breaks, except wraps: where a long or plainly unfinished line goes on in lower case."""
        tokens = self.tokens
        ends = tokens.are(["\n"])
        lines = np.flatnonzero(ends)
        is_long = np.diff(tokens.starts[lines], prepend=0) > _WRAPPED_LINE
        unfinished = is_long & self.is_word[lines - 1] | tokens.are(", or and of for no")[lines - 1]
        ends[lines[unfinished & tokens.look_like(r"^\p{Ll}")[lines + 1]]] = False
        return ends


def _covered(first: Array, last: Array, count: int) -> Array:
    """Whether each of `count` tokens lies in any span from `first` to `last`, inclusive."""
    return np.cumsum(np.bincount(first, minlength=count + 1) - np.bincount(last + 1, minlength=count + 1))[:-1] > 0


def _previous(mask: Array, positions: Array) -> Array:
    """The last marked token before each position, or -1."""
    places = np.flatnonzero(mask)
    return np.append(-1, places)[np.searchsorted(places, positions)]


def _next(mask: Array, positions: Array) -> Array:
    """The first marked token after each position, or the number of tokens."""
    places = np.flatnonzero(mask)
    return np.append(places, len(mask))[np.searchsorted(places, positions, "right")]
