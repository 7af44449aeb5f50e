"""Which cues reach a mention. As in NegEx, a cue holds forwards or backwards until its clause ends."""

import numpy as np

from ordersketch_core.base.arrays import Array
from ordersketch_core.notes.cues import (
    AFFIRMED,
    LIST,
    NEGATED,
    NEXT,
    NONE,
    PHRASE,
    RELATIVE,
    SENTENCE,
    UNCERTAIN,
    Cues,
    find_cues,
)
from ordersketch_core.notes.masks import Marks, at, behind, covered, marking
from ordersketch_core.notes.structure import Layout

_NEAR_KIN = 4  # tokens from a relative to a mention that needs no verb: "mother, 62, asthma"
_FAR_KIN = 9  # tokens from a relative to its verb


class Reach:
    """The cues around some mentions, and the tokens at which each kind of cue stops holding."""

    def __init__(self, layout: Layout, is_answer: Array) -> None:
        self._layout, self._tokens = layout, layout.tokens
        tokens, first, last = layout.tokens, layout.first, layout.last
        self._is_answer = is_answer
        is_term = (first < last) & ~tokens.are("of for")[last]  # "no evidence of" only leads on to one
        in_term = covered(first[is_term], last[is_term], len(tokens))
        self._cues = cues = self._find_cues(in_term)
        self.in_cue = covered(cues.first, cues.last, len(tokens))
        self._free = free = ~self.in_cue & ~in_term

        ends_question = self._point_cues()
        self._ends_sentence = layout.ends_sentence & ~in_term | tokens.are(";") & free | ends_question
        self._turns = self._ends_sentence | tokens.listed("turns") & free
        self._joins = layout.comma | tokens.are("and") & ~in_term
        self._commas, self._alternatives = Marks(layout.comma), Marks(tokens.listed("alternatives"))
        self._turn_marks, self._clause_ends = Marks(self._turns), Marks(self._ends_clause())
        self._circumstances = Marks(self._opens_circumstance())
        self._dismiss_witnesses()

    def statuses(self) -> Array:
        """For each mention, the status that the denials and doubts on either side give it, or `NONE`."""
        first, last = self._layout.first, self._layout.last
        before, cue = self.status_ahead(first, last)
        after = self._status_behind()
        # "No effusion present" is negated, and "no fever, cough present" is not.
        after[(after == AFFIRMED) & (Marks(self._joins).before(first) < cue)] = NONE
        after[(after == UNCERTAIN) & (before == NEGATED)] = NONE
        return np.where(after == NONE, before, after)

    def status_ahead(self, first: Array, last: Array) -> tuple[Array, Array]:
        """The status and place of the nearest denial or doubt that reaches each span from before."""
        turn = self._turn_marks.before(first)
        denial, doubt = (self._cue_reaching(status, first, last, turn) for status in (NEGATED, UNCERTAIN))
        # In "no opacity suggestive of pneumonia" the hedge is itself denied.
        is_weak = self._tokens.listed("weak_hedges")
        doubt[(is_weak[doubt] | is_weak[doubt - 1]) & (denial > self._commas.before(doubt))] = -1
        result = np.full(len(first), NONE)
        result[denial > doubt], result[doubt > denial] = NEGATED, UNCERTAIN
        return result, np.maximum(denial, doubt)

    def follow_relative(self, first: Array) -> Array:
        """Whether a relative is the subject at each position."""
        tokens = self._tokens
        place, reach = self._nearest_cue(RELATIVE, first)
        pronouns = tokens.listed("pronouns") & ~behind(tokens.listed("subordinating"))
        new_verbs = tokens.listed("arriving") & behind(self._layout.comma)
        ends = self._ends_sentence | (tokens.listed("patient", "contrasts") | pronouns | new_verbs) & self._free
        is_heading = marking(self._layout.known_headings.last, len(tokens))[place]  # which has its own reach
        return (place > Marks(ends).before(first)) & (first - place <= reach) & ~is_heading

    def pronoun_statuses(self) -> Array:
        """For each mention, the status it has from a "he" or "she" that may be the last sentence's relative, or `NONE`.

        "She died of" is the relative. "She also had" is as often the patient, and any other "she" is taken to be.
        """
        layout, tokens = self._layout, self._tokens
        result = np.full(len(layout.first), NONE)
        pronoun = (tokens.listed("pronouns") & behind(self._ends_sentence & ~layout.ends_note)).nonzero()[0]
        has_died = tokens.listed("dying")[pronoun + 1 + tokens.listed("skipped")[pronoun + 1]]
        has_too = tokens.are("also")[pronoun + 1] & at(tokens.listed("having"), pronoun + 2)
        if not (has_died | has_too).any():
            return result
        kin = Marks(tokens.listed("kin")).before(pronoun)
        disagrees = np.where(tokens.are("she")[pronoun], tokens.listed("men")[kin], tokens.listed("women")[kin])
        may_be_kin = self.follow_relative(pronoun - 1) & ~disagrees
        opening = Marks(self._turns | tokens.listed("patient")).before(layout.first) + 1
        result[np.isin(opening, pronoun[may_be_kin & has_too])] = UNCERTAIN
        result[np.isin(opening, pronoun[may_be_kin & has_died])] = RELATIVE
        return result

    def _find_cues(self, in_term: Array) -> Cues:
        """The cues, without the words that only look like one where they stand."""
        layout, tokens = self._layout, self._tokens
        cues = find_cues(tokens, ~in_term | marking(layout.first, len(tokens)), layout.wraps)
        # A term that is wholly a cue acts as one, and "family history of cancer" still leads its list.
        # But "migraine without aura", "lack of insight" and "sister chromatid exchange" hold none.
        is_whole_term = ~in_term[cues.last + 1] | marking(layout.last, len(tokens))[cues.last]
        leads_list = (cues.first < cues.last) & (cues.ahead > NEGATED)
        is_mere_name = in_term[cues.first] & ~is_whole_term & ~leads_list
        return cues.only(~is_mere_name & ~self._doubt_nothing(cues))

    def _doubt_nothing(self, cues: Cues) -> Array:
        """Whether each cue is a word of doubt in another use."""
        layout, tokens = self._layout, self._tokens
        before, after = cues.first - 1, cues.last + 1
        # "Worried about his cough"
        is_known = tokens.listed("worries")[cues.first] & tokens.listed("definite")[after]
        # "Asthma is considered severe" and "surgery for epilepsy was considered"
        is_considered = tokens.listed("considering")[cues.last] & (cues.reach_behind == NEXT)
        subject = layout.first[layout.first.searchsorted(cues.first) - 1]
        is_treated = layout.in_mention[before] & tokens.are("for")[subject - 1]
        # "Ward round" and "epilepsy - clinic booked"
        is_unnamed = tokens.listed("services")[cues.first] & (~layout.in_mention | layout.precedes_dash)[before]
        return is_known | is_considered & (self._go_on(after) | is_treated) | is_unnamed

    def _go_on(self, after: Array) -> Array:
        """Whether the token `after` each cue begins the cue's object."""
        return self._layout.is_word[after] & ~self._tokens.listed("after_a_verdict", "circumstances")[after]

    def _point_cues(self) -> Array:
        """Settle which way each cue points, and return the question marks that end a sentence.

        Before a word, "denied" points ahead; before a full stop it points back. "Versus" does both.
        """
        layout, tokens, cues = self._layout, self._tokens, self._cues
        after = cues.last + 1
        is_cut_off = layout.wraps[after] & tokens.listed("unfinished")[cues.last] & ~layout.in_mention[cues.first - 1]
        goes_on = self._go_on(after + is_cut_off) | layout.colon[after]
        is_question = tokens.are("?")[cues.last]
        is_attached = tokens.ends[cues.last] == tokens.starts[after]
        opens_phrase = ~layout.is_word[cues.last - 1]
        is_query = is_question & goes_on & (is_attached | opens_phrase) & ~self._is_answer[after]  # "?pneumonia"
        cues.ahead[(cues.behind != NONE) & ~goes_on | self._is_answer[cues.last]] = NONE
        cues.ahead[is_query], cues.reach_ahead[is_query] = UNCERTAIN, PHRASE
        # "Asthma: mother" says whose it is, and "asthma: mother gives the inhaler" does not.
        after_colon = layout.colon[cues.first] & (cues.behind == RELATIVE)
        cues.ahead[after_colon], cues.reach_ahead[after_colon] = RELATIVE, LIST
        points_ahead = (cues.ahead != NONE) & ~tokens.listed("two_way")[cues.last] & (goes_on | ~after_colon)
        cues.behind[points_ahead] = NONE
        return marking(cues.last[is_question & ~is_query], len(tokens))

    def _ends_clause(self) -> Array:
        """Where a denial or a doubt ends: at a turn, a verb that asserts, a new subject, a label or a dash."""
        layout, tokens = self._layout, self._tokens
        asserts = tokens.listed("asserting") & self._free & ~behind(self.in_cue)
        asserts[self._cues.last[self._cues.ahead == AFFIRMED]] = True
        labels = layout.colon & ~behind(self.in_cue | tokens.listed("leading_on"))
        subjects = tokens.listed("subjects") & behind(self._joins) & self._free
        dashes = layout.precedes_dash & ~self.in_cue
        ends = self._turns | asserts | labels | subjects | dashes | tokens.are("with") & behind(layout.comma)
        # A cue that opens a bracket holds only within it.
        ends[Marks(tokens.are(")")).after(self._cues.last[tokens.are("(")[self._cues.last]])] = True
        return ends

    def _opens_circumstance(self) -> Array:
        """Where an aside begins that a denial or a doubt does not cover: "no pain since the stroke"."""
        tokens = self._tokens
        causes = tokens.listed("causes") & ~behind(self.in_cue | tokens.are("be"))
        changes = behind(tokens.listed("changes")) & tokens.are("in")
        return (tokens.listed("circumstances") | causes | changes) & self._free

    def _dismiss_witnesses(self) -> None:
        """A relative is a cue only if said to have something: not in "his wife found him" or "son at bedside"."""
        tokens, cues = self._tokens, self._cues
        kin = ((cues.ahead == RELATIVE) & (tokens.listed("kin") | tokens.are("who"))[cues.last]).nonzero()[0]
        if not len(kin):
            return
        places, has = cues.last[kin], tokens.listed("having")
        verb, mention = Marks(has).after(places), self._layout.mentioned.after(places)
        claim = np.where(mention - places <= _NEAR_KIN, np.minimum(verb, mention), verb)
        # "Has noticed" is a witness's verb, and "was found to have" is not.
        witnesses = tokens.listed("witnessing")
        witness = Marks(witnesses).after(places)
        is_witness = witnesses[witness] & (witness <= claim + has[claim]) & ~at(tokens.are("to"), witness + 1)
        cues.ahead[kin[is_witness | (claim - places > _FAR_KIN)]] = NONE

    def _nearest_cue(self, status: int, first: Array) -> tuple[Array, Array]:
        """The last token of the nearest cue of this status before each position, or -1, and its reach."""
        cues = self._cues
        chosen = cues.ahead == status
        nearest = cues.last[chosen].searchsorted(first)
        place, reach = (np.concatenate([[-1], column[chosen]])[nearest] for column in (cues.last, cues.reach_ahead))
        return place, reach

    def _cue_reaching(self, status: int, first: Array, last: Array, turn: Array) -> Array:
        """The place of the cue of this status that reaches each span from after the sentence's last `turn`, or -1."""
        place, reach = self._nearest_cue(status, first)
        result = np.full(len(first), -1)
        near = ((place > turn) & (first - place <= reach)).nonzero()[0]
        if len(near):
            place, reach = place[near], reach[near]
            holds = (reach == SENTENCE) | self._share_clause(place, reach, first[near], last[near])
            result[near[holds]] = place[holds]
        return result

    def _share_clause(self, cue: Array, reach: Array, first: Array, last: Array) -> Array:
        """Whether each span is among its cue's objects, and neither in a later clause nor in a circumstance."""
        in_list = (reach == LIST) | self._are_alternatives(first, last)
        apart = ~self._layout.is_word | self._tokens.listed("conjunctions")
        is_bare = apart[first - 1] & at(apart, last + 1)  # as in "no fever, cough", but not "no fever, cough today"
        aside, aside_is_over = self._asides(first)
        holds = (self._clause_ends.before(first) < cue) & (in_list | is_bare | (self._commas.before(first) < cue))
        return holds & ((aside < cue) | aside_is_over & in_list)

    def _are_alternatives(self, first: Array, last: Array) -> Array:
        """Whether each span is in a list that ends with "or"."""
        end = np.minimum(self._clause_ends.after(last), Marks(self.in_cue).after(last))
        return (self._alternatives.after(last) < end) | (self._alternatives.before(first) > self._commas.before(first))

    def _asides(self, first: Array) -> tuple[Array, Array]:
        """Where the last circumstance before each position begins, and whether a list has gone on since.

        It has in "no pain with exertion, cough or fever", and has not in "no pain since the stroke or the fall".
        """
        aside = self._circumstances.before(first)
        next_item = np.minimum(self._commas.after(aside), self._alternatives.after(aside))
        return aside, next_item < np.minimum(first, self._layout.mentioned.after(aside))

    def _status_behind(self) -> Array:
        """For each mention, the status of the cue that reaches it from after, or `NONE`."""
        cues, last = self._cues, self._subject_ends()
        points_back = cues.behind != NONE
        nearest = cues.first[points_back].searchsorted(last, "right")
        # A last cue that reaches nothing gives every mention one after it.
        place, status, reach = (
            np.concatenate([column[points_back], [end]])[nearest]
            for column, end in ((cues.first, len(self._tokens)), (cues.behind, NONE), (cues.reach_behind, 0))
        )
        blocks = Marks(self._turns | self.in_cue | self._layout.comma | self._is_answer)
        block = np.maximum(blocks.before(place), self._circumstances.before(place))
        return np.where((place - last <= reach) & (block <= last), status, NONE)

    def _subject_ends(self) -> Array:
        """Each mention's last token, or its list's if that opens a sentence: "fever, cough and rash have settled"."""
        layout, conjunctions = self._layout, self._tokens.listed("conjunctions")
        outside = Marks(~(layout.in_mention | layout.comma | conjunctions) | self.in_cue)
        before, last = outside.before(layout.first), outside.after(layout.last) - 1
        is_subject = self._ends_sentence[before] & layout.in_mention[last] & (Marks(conjunctions).before(last) > before)
        return np.where(is_subject, np.maximum(last, layout.last), layout.last)
