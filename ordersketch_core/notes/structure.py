"""How notes are laid out: their lines, sentences, list items and headings."""

from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.strings import Texts, flags
from ordersketch_core.language.lexicon import entries
from ordersketch_core.notes.cues import AFFIRMED, NEGATED, NONE, RELATIVE, UNCERTAIN
from ordersketch_core.notes.masks import Marks, at, behind, covered, marking
from ordersketch_core.notes.patterns import Matches, PhraseBook, spelled_out
from ordersketch_core.notes.tokens import END, Tokens

LONGEST_SENTENCE = 300  # characters; of a longer one, only the part around the mention is quoted
_WRAPPED_LINE = 40  # characters
_LONGEST_HEADING = 6  # tokens
DASHES = "-–—"
_BULLETS = DASHES + "•·*"
# What a known heading says of its section. Only a list of the patient's problems affirms.
_SECTIONS = {"relative": RELATIVE, "negated": NEGATED, "uncertain": UNCERTAIN, "problems": AFFIRMED, "other": NONE}


class Lines(NamedTuple):
    """Each line's first token after any item number, the break that ends it, and how it is marked."""

    first: Array
    end: Array
    is_item: Array
    is_markdown: Array


class Layout:
    """The layout of some notes, whose mentions run from the tokens `first` to `last`."""

    def __init__(self, tokens: Tokens, first: Array, last: Array) -> None:
        self.tokens, self.first, self.last = tokens, first, last
        self.is_word, self.is_number = tokens.begin_with(pc.utf8_is_alnum), tokens.begin_with(pc.utf8_is_digit)
        self.is_lower = tokens.begin_with(pc.utf8_is_lower)
        self.colon, self.comma, self.ends_note = tokens.are(":"), tokens.are(","), tokens.are([END])
        self.in_mention = covered(first, last, len(tokens))
        self.mentioned = Marks(self.in_mention)
        self.lines = self._lines()
        self.ends_line = marking(self.lines.end, len(tokens))
        self.line_ends = Marks(self.ends_line)
        self.wraps = tokens.are(["\n"]) & ~self.ends_line
        self.ends_sentence = self.ends_line | self._full_stops()

    def sentences(self, first: Array, last: Array) -> Texts:
        """The sentence or line around each span of tokens, as written, cut between words if it is too long."""
        tokens, stops = self.tokens, Marks(self.ends_sentence)
        opening, closing = stops.before(first) + 1, stops.after(last)
        start, end = tokens.starts[opening], tokens.ends[closing - self.ends_line[closing]]
        long = (end - start > LONGEST_SENTENCE).nonzero()[0]
        if len(long):
            centred = (tokens.starts[first[long]] + tokens.ends[last[long]] - LONGEST_SENTENCE) // 2
            window = np.clip(centred, start[long], end[long] - LONGEST_SENTENCE)
            start[long] = tokens.starts[np.minimum(tokens.starts.searchsorted(window), first[long])]
            whole_words = tokens.ends[tokens.ends.searchsorted(window + LONGEST_SENTENCE, "right") - 1]
            end[long] = np.clip(whole_words, start[long], start[long] + LONGEST_SENTENCE)
        return tokens.excerpts(start, end)

    @cached_property
    def known_headings(self) -> Matches:
        """The lexicon's headings, where they stand as headings, and the status that each gives its section."""
        tokens, lines = self.tokens, self.lines
        first, last, status = _headings().find(tokens)
        line, after = lines.end.searchsorted(first), last + 1
        opens_line = lines.first[line] == first
        has_colon = self.colon[after] | opens_line & (tokens.are("−")[after] | tokens.follow(DASHES, after))
        is_heading = has_colon & ~self.is_lower[first] | (opens_line | self.ends_sentence[first - 1]) & has_colon
        is_heading |= opens_line & self.ends_line[after]

        # "PE" is the embolism in "1. PE: on heparin", "Massive PE: ...", "PE: yes" and a column of diagnoses.
        below = np.minimum(after + 1, len(tokens) - 1)
        leads_text = self.is_word[below] & ~self.in_mention[below] & ~self.ends_note[after]
        is_answered = tokens.listed("yes", "no")[below] & ~at(self.is_word, below + 1)
        stands_apart = ~self.is_word[first - 1] & ~self.comma[first - 1] & ~(opens_line & lines.is_item[line])
        heads_text = np.where(has_colon, ~is_answered, leads_text | lines.is_markdown[line])
        is_heading &= ~self.in_mention[first] | (status == RELATIVE) & ~lines.is_item[line] | stands_apart & heads_text
        return Matches(first[is_heading], last[is_heading], status[is_heading])

    def other_headings(self, in_cue: Array) -> Array:
        """The last token of each heading known by its form: Markdown, a line of capitals, or a label and a colon."""
        first, end, is_item, is_markdown = self.lines
        colon = Marks(self.colon).after(first)
        label_end = np.minimum(colon, end)
        is_short = (first < label_end) & (label_end - first <= _LONGEST_HEADING)
        # "Mother: asthma" and "DIABETES" are entries of a section, and do not begin another.
        is_plain = Marks(self.in_mention | in_cue).before(label_end) < first
        in_capitals = Marks(~flags(pc.utf8_is_upper(self.tokens.written))[self.tokens.forms]).before(end) < first
        is_label = is_short & is_plain & ~is_item & ((colon < end) | in_capitals)
        return np.concatenate([label_end[is_label], end[is_markdown]]) - 1

    @cached_property
    def precedes_dash(self) -> Array:
        """The tokens before a dash that has a space on each side, and so is no hyphen."""
        tokens = self.tokens
        wide_gaps = (tokens.starts[1:] - tokens.ends[:-1] >= len(" - ")).nonzero()[0]
        return marking(wide_gaps[tokens.follow(DASHES, wide_gaps + 1)], len(tokens))

    @cached_property
    def paragraph_ends(self) -> Array:
        """The breaks that end a paragraph. A blank line before a list item ends none."""
        first, end, is_item, _ = self.lines
        written = (first < end).nonzero()[0]
        above, below = written[:-1], written[1:]
        return end[above[(below - above > 1) & ~is_item[below]]]

    def _lines(self) -> Lines:
        """A long or plainly unfinished line that goes on in lower case was wrapped, and is one with the next."""
        tokens = self.tokens
        end = (tokens.are(["\n"]) | self.ends_note).nonzero()[0]
        first = np.concatenate([[0], end + 1])[:-1]
        is_numbered = self.is_number[first] & at(tokens.are(". )"), first + 1) & ~at(self.is_number, first + 2)
        is_numbered &= first + 2 <= end
        is_bold = tokens.points[tokens.starts[first] - 1] == ord("*")
        is_item = is_numbered | tokens.follow(_BULLETS, first) & ~is_bold
        is_long = tokens.starts[end] - tokens.starts[first] > _WRAPPED_LINE
        is_answer = behind(tokens.listed("separators"))[end - 1]  # "Smoker: no"
        is_unfinished = is_long & self.is_word[end - 1] | tokens.listed("unfinished")[end - 1] & ~is_answer
        goes_on = behind(is_unfinished & ~self.ends_note[end]) & self.is_lower[first] & ~is_item
        opens = ~goes_on
        closes = np.roll(opens, -1)
        return Lines((first + 2 * is_numbered)[opens], end[closes], is_item[opens], tokens.follow("#", first[opens]))

    def _full_stops(self) -> Array:
        """The marks that end a sentence: not the full stops of abbreviations, titles, decimals or terms."""
        tokens = self.tokens
        stops = tokens.are(". 。 !") & ~self.in_mention
        places = stops.nonzero()[0]
        before, after = places - 1, places + 1
        is_title = tokens.listed("titles")[before] & ~self.in_mention[before]  # "severe MR." ends its sentence
        is_abbreviation = tokens.listed("abbreviations")[before] & self.is_lower[after]
        is_decimal = self.is_number[before] & self.is_number[after] & (tokens.ends[places] == tokens.starts[after])
        stops[places[is_title | is_abbreviation | is_decimal]] = False
        return stops


@cache
def _headings() -> PhraseBook:
    sections = entries("notes")["headings"].items()
    return PhraseBook({phrase: _SECTIONS[name] for name, patterns in sections for phrase in spelled_out(patterns)})
