from .conflicts import Conflict as Conflict, Sides as Sides, waiting_by_kind as waiting_by_kind
from .draft import Draft as Draft
from .effects import effects_on_loop as effects_on_loop
from .library import Library as Library, name_for as name_for, slug as slug
from .log import REDO as REDO, UNDO as UNDO, Change as Change
from .loop_decisions import (
    Action as Action,
    cycle_for as cycle_for,
    decision_sentence as decision_sentence,
    merged_prefixes as merged_prefixes,
    suggested_decisions as suggested_decisions,
)
from .pasting import PASTED_COLUMNS as PASTED_COLUMNS, split_cell as split_cell, tidied_rows as tidied_rows
from .repairs import REPAIRS as REPAIRS, repairable as repairable, repairable_in_bulk as repairable_in_bulk
from .settling import Choice as Choice, ways_to_settle as ways_to_settle
from .upgrade import SIDES as SIDES
from .wording import (
    all_quoted as all_quoted,
    change_sentence as change_sentence,
    full_title as full_title,
    is_told as is_told,
    predicate as predicate,
    qualifier_of as qualifier_of,
    quoted as quoted,
    title_of as title_of,
)
