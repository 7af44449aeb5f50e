"""A user's pairs of terms, each labelled yes or no, in the style of the BLESS data set."""

from collections.abc import Sequence

import pyarrow.compute as pc

from ordersketch_core.base.arguments import checked
from ordersketch_core.base.arrays import Array
from ordersketch_core.base.errors import ReadError
from ordersketch_core.base.strings import Texts, among
from ordersketch_core.embedding.labelled_pairs import LabelledPairs
from ordersketch_core.files.file import FileLike, as_file
from ordersketch_core.files.options import ReadOptions
from ordersketch_core.files.table.doubts import refuse_lost_rows
from ordersketch_core.files.table.purposes import Purpose, Role, unclaimed
from ordersketch_core.files.table.sheet import Roles, Sheet

_RELATED = ("true", "yes", "y", "1", "hyper", "hypernym", "hypernymy", "is_a", "is-a", "isa")
_UNRELATED = (
    *("false", "no", "n", "0", "hypo", "rhyper", "hyponym", "coord", "cohypo", "mero", "attri", "event"),
    *("random", "random-n", "random-j", "random-v", "synonym", "antonym"),
)
_NOUN = "(?:term|concept|word|name|label|id|code)?"


def _guess(sheet: Sheet, headed: Roles) -> Roles:
    """Without headers: narrower, broader and label; or BLESS's concept, class, relation and relatum."""
    shares = {column: _is_label(cells).sum() / max(len(sheet), 1) for column, cells in sheet.columns.items()}
    ends = {role: headed[role][:1] for role in ("narrower", "broader")}
    labels = [column for column in headed["label"] if shares[column]] or unclaimed(sheet, ends)
    label = sorted((column for column in labels if shares[column]), key=lambda column: -shares[column])[:1]
    terms = [column for column in unclaimed(sheet, ends | {"label": label}) if shares[column] < 1]
    worded = [column for column in terms if not pc.all(pc.utf8_is_digit(sheet.columns[column])).as_py()]
    terms = worded if len(worded) >= sum(not columns for columns in ends.values()) else terms  # not a row's number
    if len(terms) == 3 and label == list(sheet.columns)[2:3]:
        del terms[1]  # BLESS's class
    narrower = ends["narrower"] or terms[:1]
    return {
        "label": label,
        "narrower": narrower,
        "broader": ends["broader"] or [column for column in terms if [column] != narrower],
    }


LABELLED_PAIRS = Purpose(
    "each row needs a narrower term, a broader term, and yes or no.",
    {
        "narrower": Role(
            "The narrower term", [f"(?:child|hyponym|narrower|subclass|specific){_NOUN}", "word1|term1|concept"]
        ),
        "broader": Role(
            "The broader term", [f"(?:parent|hypernym|broader|superclass|general){_NOUN}", "word2|term2|relatum"]
        ),
        "label": Role("Yes or no", ["label|relation|related|yesorno|yesno|answer"]),
    },
    _guess,
    is_label=lambda cell: cell.lower() in _RELATED + _UNRELATED,
)


@checked
def read_labelled_pairs(file: FileLike, options: ReadOptions | None = None) -> LabelledPairs:
    r"""Read rows of a narrower term, a broader term, and yes or no, for `Model.evaluate_pairs`.

    Args:
        file: The path of a table.
        options: The table's sheet and header row, and the columns with the roles narrower, broader and label.

    Returns:
        The pairs, with their `notices`.

    Raises:
        ReadError: If a row cannot be read, or its label is not understood.
        ColumnsUnclearError: If the three columns cannot be told.

    Example:
        >>> _ = Path("pairs.csv").write_text("Asthma,Lung disease,yes\nAsthma,Gout,no\n")
        >>> osk.read_labelled_pairs("pairs.csv").related.tolist()
        [True, False]
    """
    layout = LABELLED_PAIRS.read(file := as_file(file), options)
    sheet, labels = layout.sheet, layout.column("label")
    refuse_lost_rows(file.name, sheet.notices)
    if not len(sheet):
        raise ReadError(file.name, LABELLED_PAIRS.needs)
    if not (is_label := _is_label(labels)).all():
        row = is_label.argmin()
        cause = f"the label “{labels[row]}” is not understood. Write yes or no."
        raise ReadError(file.name, cause, f"row {sheet.numbers[row]}")
    lower, upper = (_without_part_of_speech(layout.column(role)) for role in ("narrower", "broader"))
    return LabelledPairs(lower, upper, _is_label(labels, _RELATED), sheet.numbers, sheet.notices)


def _is_label(cells: Texts, labels: Sequence[str] = _RELATED + _UNRELATED) -> Array:
    return among(pc.utf8_lower(cells), labels)


def _without_part_of_speech(terms: Texts) -> Texts:
    """BLESS writes "alligator-n"."""
    tagged = pc.all(pc.match_substring_regex(terms, "-[njv]$")).as_py()
    return pc.utf8_slice_codeunits(terms, 0, -2) if tagged else terms
