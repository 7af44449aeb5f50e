"""What a heading, or a line that leads in to a list, says of the mentions below it."""

import numpy as np

from ordersketch_core.base.arrays import Array
from ordersketch_core.notes.cues import AFFIRMED, NEGATED, NONE, RELATIVE, UNCERTAIN
from ordersketch_core.notes.masks import Marks, marking
from ordersketch_core.notes.reach import Reach
from ordersketch_core.notes.structure import Layout


def section_statuses(layout: Layout, reach: Reach) -> Array:
    """For each mention, the status that its heading gives it, or `NONE`."""
    lines, count = layout.lines, len(layout.tokens)
    heading, status = _headings(layout, reach)
    if not len(heading):
        return np.full(len(layout.first), NONE)
    # A heading with text beside it holds for its line. One that stands alone holds for the paragraph below.
    line = lines.end.searchsorted(heading)
    stands_alone = lines.end[line] - heading <= 1 + layout.colon[heading + 1]
    paragraph_ends = Marks(marking(layout.paragraph_ends, count))
    end = np.where(stands_alone, paragraph_ends.after(lines.end[line]), lines.end[line])
    end = np.minimum(end, Marks(layout.ends_note).after(heading))
    # A denied or doubted list ends with its last item.
    list_ends = Marks(marking(lines.end[:-1][lines.is_item[:-1] & ~lines.is_item[1:]], count))
    end = np.where((status == NEGATED) | (status == UNCERTAIN), np.minimum(end, list_ends.after(heading)), end)

    nearest = heading.searchsorted(layout.first) - 1
    result = np.where((nearest >= 0) & (layout.first < end[nearest]), status[nearest], NONE)
    ruled = (result > AFFIRMED).nonzero()[0]
    has_left = _leave_subject(layout, reach, layout.first[ruled], heading[nearest[ruled]], result[ruled])
    result[ruled[has_left]] = NONE
    return result


def _headings(layout: Layout, reach: Reach) -> tuple[Array, Array]:
    """The last token of each heading, in order, and the status that it gives."""
    known = layout.known_headings
    # A line that ends in a colon leads in to what is below, and passes on the cue that reaches its end.
    colons = layout.lines.end[layout.colon[layout.lines.end - 1]] - 1
    colons = colons[layout.is_word[colons - 1]]
    passed = np.full(len(colons), NONE)
    if len(colons):
        passed = np.where(layout.in_mention[colons - 1], NONE, reach.status_ahead(colons, colons)[0])
        passed[reach.follow_relative(colons)] = RELATIVE
    others = layout.other_headings(reach.in_cue)
    places = np.concatenate([known.last, colons[passed != NONE] - 1, others])
    statuses = np.concatenate([known.meaning, passed[passed != NONE], np.full(len(others), NONE)])
    places, best = np.unique(places, return_index=True)
    return places, statuses[best]


def _leave_subject(layout: Layout, reach: Reach, first: Array, heading: Array, section: Array) -> Array:
    """Whether each mention's line has left its heading's subject, as in "FH: stroke. Patient has gout"."""
    tokens = layout.tokens
    since = np.maximum(heading, layout.line_ends.before(first))
    kin = Marks(tokens.listed("kin")).before(first)
    # Once a relative has been named, "he" and "she" are that relative.
    is_patient = Marks(tokens.listed("patient")).before(first) > np.maximum(since, kin)
    is_patient |= (Marks(tokens.listed("pronouns")).before(first) > since) & (kin < heading)
    is_asserted = Marks(tokens.listed("asserting") & ~reach.in_cue).before(first) > since
    return np.where(section == RELATIVE, is_patient, is_asserted)
