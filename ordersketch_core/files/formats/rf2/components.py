"""Which files of a SNOMED CT release count, and which of their rows are current."""

import re
from pathlib import PurePosixPath

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.errors import ReadError
from ordersketch_core.base.notices import listing
from ordersketch_core.base.phrasing import some
from ordersketch_core.base.strings import TEXT, hashes, texts
from ordersketch_core.files.file import File
from ordersketch_core.files.formats.release_rows import NUMBER, Release
from ordersketch_core.ontology.assembly import with_column

_NAME = re.compile(
    r"x?(?:sct2_(?P<component>Concept|Description|TextDefinition|Relationship)_"
    r"|der2_cRefset_[a-z]*?(?P<refset>Language|Association))"
    r"[^_]*?(?P<form>Snapshot|Full|Delta)(?:-[a-z-]+)?(?P<issue>.*)\.(?:txt|tsv|csv)",
    re.IGNORECASE,
)
_DESCRIPTION = {"id": NUMBER, "conceptId": NUMBER, "languageCode": TEXT, "typeId": NUMBER, "term": TEXT}
_MEMBER = {"refsetId": NUMBER, "referencedComponentId": NUMBER}
_COLUMNS = {
    "Concept": {"id": NUMBER},
    "Description": _DESCRIPTION,
    "TextDefinition": _DESCRIPTION,
    "Relationship": dict.fromkeys(["sourceId", "destinationId", "typeId", "characteristicTypeId"], NUMBER),
    "Language": {**_MEMBER, "acceptabilityId": NUMBER},
    "Association": {**_MEMBER, "targetComponentId": NUMBER},
}
_DATE = pa.dictionary(pa.int32(), pa.string())  # there are few
_UNDATED = 99999999  # later than any YYYYMMDD
_NEEDED = ("Concept", "Description", "Relationship")
_KINDS = {kind.lower(): kind for kind in _COLUMNS}


class Components(Release):
    def __init__(self, files: list[File]) -> None:
        self._files: dict[str, list[File]] = {kind: [] for kind in _COLUMNS}
        named = [(file, name) for file in files if (name := _NAME.fullmatch(PurePosixPath(file.name).name))]
        snapshots = {_as_snapshot(name) for _, name in named if name["form"].lower() == "snapshot"}
        issues = {name["issue"] for _, name in named if name["form"].lower() != "delta"}  # a namespace and a date
        deltas = []
        for file, name in named:
            kind = _KINDS[(name["component"] or name["refset"]).lower()]
            form = name["form"].lower()
            if form == "delta":
                if name["issue"] not in issues:
                    deltas.append(file.name)
            elif form == "snapshot" or _as_snapshot(name) not in snapshots:
                self._files[kind].append(file)
        if deltas and not issues:
            raise ReadError(deltas[0], "a Delta holds only changes. Open the release's Snapshot or Full.")
        if missing := [f"sct2_{kind}_Snapshot" for kind in _NEEDED if not self._files[kind]]:
            raise ReadError("SNOMED CT", f"the release lacks {some(missing)}. Open its whole zip or folder.")
        super().__init__("SNOMED CT", [file for files in self._files.values() for file in files])
        if deltas:
            self.notices.append(listing("The changes in Delta files were not applied:", "skipped", deltas, most=1))

    def active(self, kind: str) -> pa.Table:
        return self.current(kind, active_only=True).drop_columns("active")

    def current(self, kind: str, *, active_only: bool = False) -> pa.Table:
        """The latest row of each id, even in a Snapshot. An older row never stands in for one that is inactive."""
        files, types = self._files[kind], {**_COLUMNS[kind], "active": NUMBER}
        if not files:
            return pa.schema(types).empty_table()
        versioned = {**types, "id": TEXT if "refsetId" in types else NUMBER, "effectiveTime": _DATE}
        # Inactive rows are most of a release, so only their ids and dates are held.
        versions, rows, is_wanted = [], [], []
        for table in (_keyed(table) for file in files for table in self.tables(file, versioned)):
            versions.append(table.select(["id", "effectiveTime"]))
            is_wanted.append((table["active"].to_numpy() == 1) | (not active_only))
            rows.append(_only(table.select(list(types)), is_wanted[-1]))
        return _only(pa.concat_tables(rows), _is_latest(pa.concat_tables(versions))[np.concatenate(is_wanted)])


def _only(rows: pa.Table, mask: Array) -> pa.Table:
    return rows if mask.all() else rows.filter(mask)


def _as_snapshot(name: re.Match[str]) -> str:
    start, end = name.span("form")
    return f"{name.string[:start]}Snapshot{name.string[end:]}".lower()


def _keyed(table: pa.Table) -> pa.Table:
    """A number in place of a refset member's UUID."""
    ids = table["id"]
    return table if ids.type == NUMBER else with_column(table, "id", hashes(texts(pc.ascii_lower(ids))).view(np.int64))


def _is_latest(rows: pa.Table) -> Array:
    """A row with no date is not yet published, and so is the latest."""
    ids = rows["id"].to_numpy()
    ordered = np.sort(ids)
    if (ordered[1:] != ordered[:-1]).all():
        return np.ones(len(ids), bool)
    positions, dates = pd.factorize(rows["effectiveTime"].to_pandas())
    days = np.array([int(re.sub("[^0-9]", "", date)[:8] or _UNDATED) for date in dates], np.int32)
    by_day, kept = np.argsort(days[positions], kind="stable"), np.empty(len(rows), bool)
    kept[by_day] = ~pd.Index(ids[by_day]).duplicated(keep="last")
    return kept
