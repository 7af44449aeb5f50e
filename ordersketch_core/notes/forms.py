"""The answers of a form: "Gout: no", "Gout? Y", "[x] Gout" and "Gout: ☐ Yes ☒ No"."""

import numpy as np

from ordersketch_core.base.arrays import Array
from ordersketch_core.notes.cues import AFFIRMED, NEGATED, NONE, UNCERTAIN
from ordersketch_core.notes.masks import Marks, at, behind, covered, marking
from ordersketch_core.notes.structure import DASHES, Layout

_LONGEST_LABEL = 6  # tokens from a mention to its colon or box
_LONGEST_QUESTION = 20  # tokens from a mention to its answer
_OPTIONS = 9  # tokens in "Yes [ ] No [ ] Unknown [x]" between the first answer and the last


class Form:
    """The answers that stand by themselves, unlike the "no" of "chest: no wheeze", and what the boxes say."""

    def __init__(self, layout: Layout) -> None:
        self._layout, tokens = layout, layout.tokens
        self._is_separator = tokens.listed("separators")
        self._ends_question_line = layout.ends_line & ~layout.ends_note & behind(self._is_separator)
        self._is_option = tokens.listed("yes", "no", "unsure") & ~layout.in_mention
        self._in_box, self._is_ticked = self._boxes()
        self.is_answer = self._answers()

    def statuses(self) -> Array:
        """For each mention, the status that its answer or box gives it, or `NONE`."""
        layout = self._layout
        result = self._box_statuses(layout.first)
        result[self._have_degree_sign() | self._score_zero() | self._have_minus()] = NEGATED
        if self.is_answer.any():
            answer = Marks(self.is_answer).after(layout.last)
            near = (self.is_answer[answer] & (answer - layout.last <= _LONGEST_QUESTION)).nonzero()[0]
            asked = near[self._are_asked(layout.last[near], answer[near])]
            result[asked] = self._meanings(answer[asked])
        return result

    def _have_degree_sign(self) -> Array:
        """Whether each mention has the shorthand for "no": "°fever", but not "2°hypertension"."""
        layout, tokens = self._layout, self._layout.tokens
        sign, before = tokens.starts[layout.first] - 1, layout.first - 1
        return (tokens.points[sign] == ord("°")) & ~(layout.is_number[before] & (tokens.ends[before] == sign))

    def _score_zero(self) -> Array:
        """Whether each mention is itself scored 0: "Cough: 0", but not "Cough: 0.5" or "Cancer stage: 0"."""
        layout = self._layout
        is_zero = self._is_separator[layout.last + 1] & at(layout.tokens.are("0"), layout.last + 2)
        after = layout.last + 3
        is_closed = at(layout.ends_sentence, after) | ~at(layout.is_word, after) & ~at(layout.is_number, after + 1)
        return is_zero & is_closed

    def _have_minus(self) -> Array:
        """Whether a lone dash answers each mention: "Cough: -" or "fever +, cough -"."""
        layout, tokens = self._layout, self._layout.tokens
        has_colon = layout.colon[layout.last + 1]
        end = layout.last + 1 + has_colon
        result = (layout.ends_sentence | layout.comma | tokens.are(";"))[end]
        result[result] = tokens.follow(DASHES, end[result])
        if not result.any():
            return result
        # At the end of a line, "Cough:-" and "Cough -" may lead in to what is below.
        is_spaced = tokens.points[tokens.ends[end - 1]] == ord(" ")
        among_signs = Marks(tokens.are("+ ve")).before(end) > layout.line_ends.before(end)
        return result & is_spaced & (has_colon | among_signs | layout.comma[end])

    def _meanings(self, answer: Array) -> Array:
        """The status that the answer at each token gives."""
        layout = self._layout
        # Of "Yes" and "No" side by side, the ticked one holds. With no tick, the question is open.
        rival = Marks(layout.is_word & ~self._in_box | layout.ends_line).after(answer)
        has_rival = self._is_option[rival] & ~layout.comma[np.minimum(answer + 1, rival)]
        options = self.is_answer.nonzero()[0]
        is_chosen = marking(options[self._box_statuses(options) == AFFIRMED], len(self.is_answer))
        chosen = Marks(is_chosen).after(answer - 1)
        has_choice = is_chosen[chosen] & (chosen <= np.minimum(answer + _OPTIONS, layout.line_ends.after(answer)))
        answer = np.where(has_rival & has_choice, chosen, answer)

        said = np.full(len(answer), UNCERTAIN)
        said[layout.tokens.listed("yes")[answer]] = AFFIRMED
        said[layout.tokens.listed("no")[answer]] = NEGATED
        said[has_rival & ~has_choice] = UNCERTAIN
        said[layout.tokens.are("/")[answer + 1] & at(layout.tokens.are("a"), answer + 2)] = UNCERTAIN  # "N/A"
        return said

    def _are_asked(self, last: Array, answer: Array) -> Array:
        """Whether the mention that ends at each `last` is in the question to which `answer` belongs."""
        layout, question_mark = self._layout, self._layout.tokens.are("?")
        lead = Marks(~self._in_box).before(answer)
        lead -= self._ends_question_line[lead]
        is_unbroken = Marks(layout.ends_sentence | self._is_separator).after(last) >= lead
        is_near = (lead - last <= _LONGEST_LABEL) & (Marks(layout.comma).before(lead) < last)
        return (lead == last) | self._is_separator[lead] & is_unbroken & (is_near | question_mark[lead])

    def _answers(self) -> Array:
        layout, tokens = self._layout, self._layout.tokens
        places = self._is_option.nonzero()[0]
        before, after = places - 1, places + 1
        is_prompted = (self._is_separator | self._in_box)[before] | tokens.follow("-–—|\t", places)
        is_prompted |= self._ends_question_line[before]
        # With nothing to prompt it, "present" may belong to a denial: "no effusion present".
        is_prompted |= layout.in_mention[before] & (~layout.is_lower[places] & ~tokens.listed("verdicts")[places])
        is_prompted |= self._in_box[after]
        is_closed = ~layout.is_word[after] & ~(tokens.are("/")[after] & ~at(self._is_option, after + 1))

        # Several on a line: a run of words that ends in an answer is a form, and so is one with a further label.
        run_end = Marks(~layout.is_word & ~self._is_separator).after(places)
        ends_in_answer = self._is_option[run_end - 1]
        pause = Marks(~layout.is_word).after(places)
        precedes_label = self._is_separator[pause] & ~layout.is_lower[after] & (pause - places <= _LONGEST_LABEL)
        return marking(places[is_prompted & (is_closed | ends_in_answer | precedes_label)], len(tokens))

    def _boxes(self) -> tuple[Array, Array]:
        """The tokens that make up a box, and those that make up a ticked one."""
        tokens = self._layout.tokens
        opening, closes = tokens.are("[ (").nonzero()[0], tokens.are("] )")
        # A dash is no token, so the "(-)" of a negative finding is an empty box.
        empty = opening[closes[opening + 1] & (tokens.starts[opening + 1] - tokens.ends[opening] <= 3)]
        filled = opening[tokens.listed("ticks")[opening + 1] & at(closes, opening + 2)]
        is_ticked = covered(filled, filled + 2, len(tokens)) | tokens.listed("ticked_boxes")
        return is_ticked | covered(empty, empty + 1, len(tokens)) | tokens.listed("unticked_boxes"), is_ticked

    def _box_statuses(self, labels: Array) -> Array:
        """What its box says of the label at each token. Boxes follow their labels in a line that ends with one."""
        layout, result = self._layout, np.full(len(labels), NONE)
        if not self._in_box.any():
            return result
        lines = layout.lines
        line = lines.end.searchsorted(labels)
        trails = self._in_box[lines.end[line] - 1] & ~self._in_box[lines.first[line]]
        bounds = Marks(self._in_box | layout.ends_sentence | layout.colon & ~behind(layout.in_mention))
        box = np.where(trails, bounds.after(labels), bounds.before(labels))
        has_box = self._in_box[box] & (abs(box - labels) <= _LONGEST_LABEL)
        result[has_box] = np.where(self._is_ticked[box[has_box]], AFFIRMED, NEGATED)
        return result
