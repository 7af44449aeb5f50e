"""A user's column of codes, to be checked."""

import pyarrow.compute as pc

from ordersketch_core.base.arguments import checked
from ordersketch_core.base.notices import Notice
from ordersketch_core.base.strings import flags
from ordersketch_core.files.file import FileLike, as_file
from ordersketch_core.files.options import ReadOptions
from ordersketch_core.files.table.doubts import refuse_lost_rows
from ordersketch_core.files.table.purposes import Purpose, Role
from ordersketch_core.files.table.sheet import Roles, Sheet
from ordersketch_core.ontology.ontology import Ontology

_HEADERS = ("codes?", "id", "conceptid", "conceptcode", r"icd\d*(?:cm)?(?:code)?", "sctid")


@checked
def read_codes(
    ontology: Ontology, file: FileLike, options: ReadOptions | None = None
) -> tuple[list[str], list[Notice]]:
    r"""Read a column of codes, for `check_codes`: the one headed code or id, or else that with the most known ids.

    Args:
        ontology: The ontology whose ids tell the column.
        file: The path of a table.
        options: The table's sheet and header row, and the column with the role code.

    Returns:
        The codes, and notices.

    Raises:
        ReadError: If a row cannot be read.

    Example:
        >>> _ = Path("codes.csv").write_text("Code\nDEMO:0066\nX99\n")
        >>> osk.read_codes(osk.read(osk.sample()), "codes.csv")
        (['DEMO:0066', 'X99'], [])
    """

    def guess(sheet: Sheet, headed: Roles) -> Roles:
        known = {column: (ontology.id_index.find(cells) >= 0).sum() for column, cells in sheet.columns.items()}
        return {"code": headed["code"] or [max(known, key=known.__getitem__)]}

    roles = {"code": Role("The codes", _HEADERS)}
    purpose = Purpose("it needs a column of codes.", roles, guess, lambda cell: ontology.row(cell) >= 0)
    layout = purpose.read(file := as_file(file), options)
    refuse_lost_rows(file.name, layout.sheet.notices)
    layout = layout.without(flags(pc.equal(layout.column("code"), "")), "with no code")
    return layout.column("code").to_pylist(), layout.sheet.notices
