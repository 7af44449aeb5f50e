"""A user's column of codes, to be checked."""

import pyarrow.compute as pc

from ordersketch_core.base.notices import Notice
from ordersketch_core.base.strings import flags
from ordersketch_core.files.file import File
from ordersketch_core.files.options import ReadOptions
from ordersketch_core.files.table.doubts import refuse_lost_rows
from ordersketch_core.files.table.purposes import Purpose, Role
from ordersketch_core.files.table.sheet import Roles, Sheet
from ordersketch_core.ontology.ontology import Ontology

_HEADERS = ("codes?", "id", "conceptid", "conceptcode", r"icd\d*(?:cm)?(?:code)?", "sctid")


def read_codes(ontology: Ontology, file: File, options: ReadOptions | None = None) -> tuple[list[str], list[Notice]]:
    """The column headed code or id, or else that with the most of the ontology's ids; and notices."""

    def guess(sheet: Sheet, headed: Roles) -> Roles:
        known = {column: (ontology.id_index.find(cells) >= 0).sum() for column, cells in sheet.columns.items()}
        return {"code": headed["code"] or [max(known, key=known.__getitem__)]}

    roles = {"code": Role("The codes", _HEADERS)}
    layout = Purpose("it needs a column of codes.", roles, guess, lambda cell: ontology.row(cell) >= 0).read(
        file, options
    )
    refuse_lost_rows(file.name, layout.sheet.notices)
    layout = layout.without(flags(pc.equal(layout.column("code"), "")), "with no code")
    return layout.column("code").to_pylist(), layout.sheet.notices
