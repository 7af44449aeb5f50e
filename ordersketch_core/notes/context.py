"""Whether a mention is affirmed, negated, uncertain or about a relative."""

import numpy as np

from ordersketch_core.base.arrays import Array
from ordersketch_core.notes.cues import AFFIRMED, NONE, RELATIVE
from ordersketch_core.notes.forms import Form
from ordersketch_core.notes.reach import Reach
from ordersketch_core.notes.sections import section_statuses
from ordersketch_core.notes.structure import Layout


def statuses(layout: Layout) -> tuple[Array, Array]:
    """For each mention, its place in `STATUSES`, and whether a form or a heading presents it as a diagnosis.

    A form's answer outranks the cues, and they outrank the heading. What is about a relative is so whatever they say.
    """
    form = Form(layout)
    reach = Reach(layout, form.is_answer)
    section, answer = section_statuses(layout, reach), form.statuses()
    result = np.full(len(layout.first), AFFIRMED)
    pronoun = reach.pronoun_statuses()
    for stronger in (pronoun, section, reach.statuses(), answer):
        result = np.where(stronger == NONE, result, stronger)
    result[(section == RELATIVE) | (pronoun == RELATIVE) | reach.follow_relative(layout.first)] = RELATIVE
    return result, (section == AFFIRMED) | (answer == AFFIRMED)
