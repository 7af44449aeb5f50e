"""Cut OBO text into clauses: for each line that matters, a tag and the span of its value.

The syntax is that of the OBO Flat File Format 1.4, with the older tags of 1.2.
"""

from dataclasses import dataclass
from enum import IntEnum, auto
from functools import partial
from itertools import chain

import numpy as np

from ordersketch_core.base import progress
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.kernels import helper, in_parallel, kernel
from ordersketch_core.base.strings import Texts, from_buffers


class Tag(IntEnum):
    """Kinds of clause and keyword. The scanner matches their lower-case names. Order matters: it tests ranges."""

    UNKNOWN = 0
    TERM = auto()
    TYPEDEF = auto()
    INSTANCE = auto()
    ODD_STANZA = auto()  # of an unknown type; from TERM to here, the line opens a stanza
    NAME = auto()
    DEF = auto()
    IS_OBSOLETE = auto()
    PLACEHOLDER = auto()
    IMPORT = auto()
    ID = auto()  # from here to RELATIONSHIP, the value is a concept's id
    ALT_ID = auto()
    REPLACED_BY = auto()
    CONSIDER = auto()
    DOMAIN = auto()  # or a range, or the class of an instance
    IS_A = auto()  # from here to RELATIONSHIP, the line is a logical axiom about its term
    INTERSECTION_OF = auto()
    DIFFERENTIA = auto()  # an intersection_of with a relation
    UNION_OF = auto()
    EQUIVALENT_TO = auto()
    DISJOINT_FROM = auto()
    RELATIONSHIP = auto()
    ANNOTATION = auto()
    KEY = auto()  # the name of the relationship, differentia or annotation that follows it
    XREF = auto()
    EXACT = auto()
    RELATED = auto()
    BROAD = auto()
    NARROW = auto()
    UNREAD = auto()  # an axiom whose modifiers change its meaning; the value is a concept's id
    PROPERTY_VALUE = auto()
    GCI = auto()
    CARDINALITY = auto()  # or all_only: the relation is not meant as "some"
    TRUE = auto()
    FALSE = auto()
    SKIPPED = auto()  # a valid line that is not needed, and gets no clause
    SLOPPY = auto()  # a malformed line


_WORDS = {
    **{tag.name.lower(): tag for tag in Tag},
    **{f"{tag.name.lower()}_synonym": tag for tag in (Tag.EXACT, Tag.RELATED, Tag.BROAD, Tag.NARROW)},
    **dict.fromkeys(["xref_analog", "xref_unknown", "xref_unk"], Tag.XREF),
    **dict.fromkeys(["gci_relation", "gci_filler"], Tag.GCI),
    **dict.fromkeys(["comment", "subset", "namespace", "created_by", "creation_date"], Tag.SKIPPED),
    **dict.fromkeys(["is_anonymous", "builtin"], Tag.SKIPPED),
    **dict.fromkeys(["range", "instance_of"], Tag.DOMAIN),
    "all_only": Tag.CARDINALITY,
    "synonym": Tag.RELATED,
    "use_term": Tag.CONSIDER,
    "ordersketch_placeholder": Tag.PLACEHOLDER,
}
_TAB, _LF, _CR, _SPACE, _BANG, _QUOTE, _COLON, _EQUALS, _BACKSLASH = b'\t\n\r !":=\\'
_BRACKET, _BRACE, _END_BRACE = b"[{}"
_UNDERSCORE, _LOWER_A, _LOWER_Z = b"_az"
_LOWER_CASE_BIT = 0x20
_NBSP_FIRST, _NBSP_SECOND = "\N{NO-BREAK SPACE}".encode()
_UNESCAPED = np.frombuffer(bytes.maketrans(b"ntrfW", b"\n\t\r\f "), np.uint8)
_BLOCK_BYTES = 2**20
_BLOCKS_PER_REPORT = 32


def _trie() -> tuple[Array, Array]:
    """The next state for each state and byte, and each state's tag. State 0 is dead and 1 is the root."""
    prefixes = sorted({word[:size] for word in _WORDS for size in range(len(word) + 1)})
    states = {prefix: state for state, prefix in enumerate(prefixes, 1)}
    steps = np.zeros((len(states) + 1, 256), np.int16)
    for prefix in prefixes[1:]:
        steps[states[prefix[:-1]], [ord(prefix[-1]), ord(prefix[-1].upper())]] = states[prefix]
    return steps, np.array([0, *(_WORDS.get(prefix, 0) for prefix in prefixes)], np.int64)


_STEPS, _TAG_OF_STATE = _trie()


@dataclass(frozen=True)
class Clauses:
    text: bytes
    tags: Array
    words: Array  # the tags as written, which differ for a line that is unread or sloppy
    starts: Array
    ends: Array

    def where(self, *tags: Tag) -> Array:
        """A mask of the clauses with one of these tags."""
        mask = self.tags == tags[0].value
        for tag in tags[1:]:
            mask |= self.tags == tag.value
        return mask

    def values(self, rows: Array) -> Texts:
        starts, ends = self.starts[rows], self.ends[rows]
        offsets, data = np.zeros(len(rows) + 1, np.int64), np.empty((ends - starts).sum(), np.uint8)
        _unescape(np.frombuffer(self.text, np.uint8), starts, ends, offsets, data)
        return from_buffers(offsets, data)

    def line_number(self, row: int) -> int:
        lf, cr, crlf = (self.text.count(end, 0, self.starts[row]) for end in (b"\n", b"\r", b"\r\n"))
        return 1 + lf + cr - crlf


def scan(text: bytes) -> Clauses:
    data = np.frombuffer(text, np.uint8)
    cuts = [0]
    while cuts[-1] < len(text) or len(cuts) == 1:
        cuts.append(text.find(b"\n", cuts[-1] + _BLOCK_BYTES) + 1 or len(text))

    def scan_block(number: int) -> tuple[Array, ...]:
        start, end = cuts[number : number + 2]
        block = data[start:end]
        breaks = block == _LF
        if text.find(b"\r", start, end) >= 0:
            breaks |= block == _CR
        line_ends = np.append(np.flatnonzero(breaks), len(block))
        tags, spans = np.empty((2, 2 * len(line_ends)), np.uint8), np.empty((2, 2 * len(line_ends)), np.int64)
        count = _scan(block, line_ends, tags[0], tags[1], spans[0], spans[1])
        return *tags[:, :count].copy(), spans[0, :count] + start, spans[1, :count] + start

    def scan_blocks(numbers: range, part: slice) -> list[tuple[Array, ...]]:
        return [scan_block(number) for number in numbers[part]]

    blocks: list[tuple[Array, ...]] = []
    while numbers := range(len(blocks), len(cuts) - 1)[:_BLOCKS_PER_REPORT]:
        progress.report("Reading OBO", len(blocks) / len(cuts))
        blocks += chain(*in_parallel(partial(scan_blocks, numbers), len(numbers), least=2))
    columns = zip(*blocks, strict=True)
    return Clauses(text, *map(np.concatenate, columns))


@helper
def _skip_blanks(data: Array, at: int, end: int) -> int:
    while at < end:
        if data[at] == _SPACE or data[at] == _TAB:
            at += 1
        elif data[at] == _NBSP_FIRST and data[at + 1] == _NBSP_SECOND:
            at += 2
        else:
            break
    return at


@helper
def _word(data: Array, at: int, end: int) -> tuple[int, int]:
    """The tag of the word that starts here, in either letter case, and the word's end."""
    state = 1
    while at < end and _STEPS[state, data[at]]:
        state = _STEPS[state, data[at]]
        at += 1
    goes_on = at < end and (data[at] == _UNDERSCORE or _LOWER_A <= data[at] | _LOWER_CASE_BIT <= _LOWER_Z)
    return 0 if goes_on else _TAG_OF_STATE[state], at


@helper
def _find(data: Array, at: int, end: int, byte: int) -> int:
    """The first unescaped `byte`, or `end`. A tab counts as a space."""
    while at < end and data[at] != byte and not (byte == _SPACE and data[at] == _TAB):
        if data[at] == _BACKSLASH:
            at += 1
        at += 1
    return min(at, end)


@helper
def _unquoted(data: Array, start: int, end: int) -> tuple[int, bool, int]:
    """Where a value ends, before its {modifiers} and ! comment; whether it has blanks; and its `_modifier`."""
    at = last = before_brace = start
    brace = blank = end
    while at < end and data[at] != _BANG:
        byte = data[at]
        if (byte <= _SPACE or byte == _NBSP_FIRST) and _skip_blanks(data, at, end) > at:
            blank, at = min(blank, at), _skip_blanks(data, at, end)
            continue
        if byte == _BACKSLASH:
            at += 1
        elif byte == _QUOTE:
            closing = _find(data, at + 1, end, _QUOTE)
            at = closing if closing < end else at
        elif byte == _BRACE:
            brace, before_brace = at, last
        at += 1
        last = min(at, end)
    modifier = Tag.UNKNOWN.value
    # Chemical names end in braces too, but have no equals sign there.
    if brace < last and data[last - 1] == _END_BRACE and _find(data, brace, last, _EQUALS) < last:
        modifier, last = _modifier(data, brace, last), before_brace
    return last, blank < last, modifier


@helper
def _modifier(data: Array, start: int, end: int) -> int:
    """`GCI` or `CARDINALITY`, if one is set. Words count from any letter, so minCardinality is found too."""
    found = Tag.UNKNOWN.value
    for at in range(start, end):
        tag, after = _word(data, at, end)
        after = _skip_blanks(data, after, end)
        if (tag == Tag.GCI.value or tag == Tag.CARDINALITY.value) and data[after] == _EQUALS:
            value = _skip_blanks(data, after + 1, end)
            is_set = _word(data, value + 1 if data[value] == _QUOTE else value, end)[0] != Tag.FALSE.value
            found = tag if is_set and found != Tag.GCI.value else found
    return found


@helper
def _quoted(data: Array, tag: int, start: int, end: int) -> tuple[int, int, int]:
    """The final tag and the span of a quoted value. A synonym's tag is the scope that follows the quotes."""
    closing = _find(data, start + 1, end, _QUOTE)
    if closing == end or data[start] != _QUOTE:
        return Tag.SLOPPY.value, start, end
    if tag == Tag.RELATED.value:
        scope = _word(data, _skip_blanks(data, closing + 1, end), end)[0]
        tag = scope if Tag.EXACT.value <= scope <= Tag.NARROW.value else tag
    return tag, start + 1, closing


@helper
def _plain(data: Array, tag: int, start: int, end: int) -> tuple[int, int, int]:
    """The final tag and the span of an unquoted value."""
    end, spaced, modifier = _unquoted(data, start, end)
    if end == start:
        tag = Tag.SLOPPY.value
    elif modifier == Tag.GCI.value:
        tag = Tag.UNREAD.value if Tag.IS_A.value <= tag <= Tag.RELATIONSHIP.value else Tag.SKIPPED.value
    elif modifier == Tag.CARDINALITY.value and (tag == Tag.RELATIONSHIP.value or tag == Tag.DIFFERENTIA.value):
        tag = Tag.UNREAD.value
    elif tag == Tag.IS_OBSOLETE.value:
        truth = _word(data, start, end)[0]
        tag = tag if truth == Tag.TRUE.value or truth == Tag.FALSE.value else Tag.SLOPPY.value
    elif spaced and tag == Tag.XREF.value:
        end = _unquoted(data, start, _find(data, start + 1, end, _QUOTE))[0]
    elif spaced and Tag.ID.value < tag <= Tag.RELATIONSHIP.value and _find(data, start, end, _COLON) < end:
        tag = Tag.SLOPPY.value  # two ids, or an id and a label
    return tag, start, end


@kernel
def _scan(data: Array, line_ends: Array, tags: Array, words: Array, starts: Array, ends: Array) -> int:
    """Fill the columns of `Clauses`, with up to two clauses for each line. Returns their number."""
    count = next_line = 0
    for end in line_ends:
        start, next_line = _skip_blanks(data, next_line, end), end + 1
        if start == end or data[start] == _BANG:
            continue
        tag, at = _word(data, start, end)
        word, at = tag, _skip_blanks(data, at, end)
        if data[start] == _BRACKET:
            tag = _word(data, _skip_blanks(data, start + 1, end), end)[0]
            tag = tag if Tag.TERM.value <= tag <= Tag.INSTANCE.value else Tag.ODD_STANZA.value
        elif at == end or data[at] != _COLON or tag <= Tag.ODD_STANZA.value:
            tag = Tag.UNKNOWN.value if _find(data, at, end, _COLON) < end else Tag.SLOPPY.value
        elif tag != Tag.SKIPPED.value:
            start = _skip_blanks(data, at + 1, end)
            if tag == Tag.PROPERTY_VALUE.value:
                tag, at = _word(data, start, end)
                if tag == Tag.ANNOTATION.value and at < end and data[at] == _COLON:
                    start = at + 1
                elif tag != Tag.PLACEHOLDER.value or at - start == len("placeholder"):
                    continue  # of property values, only annotation:... and ordersketch_placeholder are read
            elif tag == Tag.INTERSECTION_OF.value and _unquoted(data, start, end)[1]:  # a relation and an id
                tag = Tag.DIFFERENTIA.value
            if tag == Tag.RELATIONSHIP.value or tag == Tag.DIFFERENTIA.value or tag == Tag.ANNOTATION.value:
                at = _find(data, start, end, _SPACE)
                tags[count], words[count], starts[count], ends[count] = Tag.KEY.value, Tag.KEY.value, start, at
                count += 1
                start = _skip_blanks(data, at, end)
            if tag == Tag.DEF.value or tag == Tag.ANNOTATION.value or Tag.EXACT.value <= tag <= Tag.NARROW.value:
                tag, start, end = _quoted(data, tag, start, end)
            elif tag <= Tag.XREF.value and tag != Tag.KEY.value:
                tag, start, end = _plain(data, tag, start, end)
            else:
                tag = Tag.UNKNOWN.value
        if tag != Tag.SKIPPED.value:
            tags[count], words[count], starts[count], ends[count] = tag, word, start, end
            count += 1
    return count


@kernel
def _unescape(text: Array, starts: Array, ends: Array, offsets: Array, data: Array) -> None:
    """Copy the spans into `data`. Each is copied as it is, and again byte by byte only if it has a backslash."""
    size = 0
    for row in range(len(starts)):
        value, copy, escaped = text[starts[row] : ends[row]], data[size:], False
        for at in range(len(value)):
            copy[at] = value[at]
            escaped |= value[at] == _BACKSLASH
        at = 0 if escaped else len(value)
        size += at
        while at < len(value):
            if value[at] == _BACKSLASH and at + 1 < len(value):
                at += 1
                data[size] = _UNESCAPED[value[at]]
            else:
                data[size] = value[at]
            at, size = at + 1, size + 1
        offsets[row + 1] = size
