"""Which concept a cell means when it names a parent or a child."""

import re
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.errors import ReadError
from ordersketch_core.base.notices import Kind, Notice
from ordersketch_core.base.phrasing import some
from ordersketch_core.base.strings import StringIndex, Texts, flags
from ordersketch_core.files.table.cells import DAMAGED_ID, as_ids, filled, matching, split
from ordersketch_core.files.table.doubts import row_doubt
from ordersketch_core.files.table.sheet import Sheet
from ordersketch_core.language.normalising import normalise

_NO_CONCEPT = r"(?i)^(?:[-–—]+|\(?(?:none|null|n/a)\)?|(?:owl:|http://www\.w3\.org/2002/07/owl#)Thing)$"
_UNKNOWN, _AMBIGUOUS = -1, -2
_MOST_TYPOS = 20  # that are looked into, since each takes a pass over all names
_TYPO_LIKENESS = 0.85  # the least similarity, as difflib's ratio, of a typo to the name meant; set by judgement


def refuse_damage(sheet: Sheet, column: int, rows: Array, values: Texts) -> None:
    """Different ids may have become the same, so no part of such a table can be trusted."""
    if len(damaged := np.flatnonzero(matching(values, DAMAGED_ID))):
        cells = some([f"{sheet.cell(rows[at], column)} ({values[at]})" for at in damaged[:5]], len(damaged))
        raise ReadError(
            sheet.name,
            f"a spreadsheet seems to have turned a code into a rounded number, a date or an error, in cell {cells}. "
            "Format the column as Text and enter the code again.",
        )


def refuse_reused_ids(sheet: Sheet, ids: Texts, labels: Texts) -> None:
    """One code on two differently named rows would give each disease the other's parents."""
    rows = np.flatnonzero(filled(labels))
    first = rows[StringIndex(ids.take(rows)).first]
    rows, first = rows[rows != first], first[rows != first]
    differs = flags(pc.not_equal(normalise(labels.take(rows)), normalise(labels.take(first))))
    if differs.any():
        at = differs.argmax()
        names = f"“{labels[first[at]]}” in row {sheet.numbers[first[at]]} and “{labels[rows[at]]}”"
        cause = f"the code {ids[rows[at]]} is used for both {names}. Give each its own, or list one as a synonym."
        raise ReadError(sheet.name, cause, f"row {sheet.numbers[rows[at]]}")


@dataclass
class Resolver:
    """Finds the concepts that cells refer to, among the ids and labels of a sheet's rows."""

    sheet: Sheet
    ids: Texts
    labels: Texts
    separator: str | None  # as the user states it
    notices: list[Notice] = field(default_factory=list)

    def resolve(self, column: int) -> tuple[Array, Texts, Array]:
        """Each reference in a column: its row, the id that it means, and whether the sheet defines that."""
        rows, values = split(self.sheet.columns[column])
        ids = as_ids(values)
        known = self._by_id.find(ids) >= 0
        if known.all():
            return rows, ids, known
        more_rows, values, found = self._loosely(rows[~known], values.filter(~known))
        refuse_damage(self.sheet, column, more_rows[found < 0], values.filter(found < 0))
        if len(ambiguous := np.flatnonzero(found == _AMBIGUOUS)):
            at = ambiguous[0]
            rivals = pc.unique(self.ids.filter(pc.equal(_folded(self.labels), _folded(values)[at])))
            raise ReadError(
                self.sheet.name,
                f"“{values[at]}” is the name of several concepts ({some(rivals.to_pylist())}). "
                "Write the id of the one that is meant.",
                f"cell {self.sheet.cell(more_rows[at], column)}",
            )
        meant = pc.if_else(found >= 0, self.ids.take(np.maximum(found, 0)), as_ids(values))
        kept = np.append(np.ones(known.sum(), bool), (found >= 0) | ~matching(values, _NO_CONCEPT))
        rows, ids = np.append(rows[known], more_rows), pa.concat_arrays([ids.filter(known), meant])
        order = np.flatnonzero(kept)[np.argsort(rows[kept], kind="stable")]
        return rows[order], ids.take(order), np.append(known[known], found >= 0)[order]

    def note_typos(self, rows: Array, undefined: Texts, kind: Kind) -> None:
        """Add a "Did you mean" notice for each undefined name that is close to the name of another row."""
        for name in pc.unique(undefined)[:_MOST_TYPOS].to_pylist():
            own = rows[flags(pc.equal(undefined, name))]
            if (meant := self._close_name(name)) and meant not in self._names.take(own).to_pylist():
                places = [f"row {number}" for number in self.sheet.numbers[own[:5]]]
                sentence = f"“{name}”, in {some(places, len(own))}, has no row of its own. Did you mean “{meant}”?"
                self.notices.append(Notice(sentence, kind, len(own), places))

    def _close_name(self, name: str) -> str | None:
        if not re.search(r"[^\W\d]{4}", name.rpartition(":")[2]):  # every code is nearly another
            return None
        names = self._names
        names = names.filter(pc.or_(pc.starts_with(names, name[:3]), pc.ends_with(names, name[-3:])))
        names = names.filter(np.abs(pc.utf8_length(names).to_numpy() - len(name)) <= 2)
        return next(iter(get_close_matches(name, names[:1000].to_pylist(), 1, _TYPO_LIKENESS)), None)

    def _loosely(self, rows: Array, values: Texts) -> tuple[Array, Texts, Array]:
        """Find values that are no id: labels, or lists with another separator than the bar."""
        found = self._find(values)
        for separator in [rf"[{self.separator}\r\n]"] if self.separator else [r"[;\r\n]", ",", " "]:
            lists = np.flatnonzero(found == _UNKNOWN)
            lists = lists[matching(values.take(lists), separator)]
            owners, parts = split(values.take(lists), separator)
            owners = lists[owners]
            found_parts = self._by_id.find(parts) if separator == " " else self._find(parts)
            parted = self._are_list_items(separator, parts, owners, found_parts)
            if separator == ",":
                numbers = self.sheet.numbers[np.unique(rows[owners[parted]])]
                self.notices += row_doubt(numbers, "in which commas were taken to part concepts", "separator '|'")
            whole = ~np.isin(np.arange(len(rows)), owners[parted])
            rows = np.append(rows[whole], rows[owners[parted]])
            found = np.append(found[whole], found_parts[parted])
            values = pa.concat_arrays([values.filter(whole), parts.filter(parted)])
        return rows, values, found

    def _are_list_items(self, separator: str, parts: Texts, owners: Array, found: Array) -> Array:
        """A mask of the parts that come from a real list. `owners` numbers the value that each was split from.

        Labels hold commas and spaces too, so with these separators every part must name a known concept.
        """
        is_strange = np.zeros(len(parts), bool)
        if separator == " ":  # where labels serve as ids, "Lung disease" is no list
            is_strange = (found == _UNKNOWN) | ~matching(parts, r"\d")
        elif separator == ",":  # a typo is forgiven beside a known concept
            is_strange = found == _UNKNOWN
            for at in np.flatnonzero(is_strange & np.isin(owners, owners[~is_strange]))[:_MOST_TYPOS]:
                is_strange[at] = not self._close_name(parts[at].as_py())
        return ~np.isin(owners, owners[is_strange])

    def _find(self, values: Texts) -> Array:
        """The row of each id, or else of each label: as written, or else in any case."""
        values = as_ids(values)
        found = self._by_id.find(values)
        if len(missing := np.flatnonzero(found == _UNKNOWN)):
            index, owners = self._by_label
            found[missing] = owners[index.find(values.take(missing))]
        if len(missing := np.flatnonzero(found == _UNKNOWN)):
            index, owners = self._by_folded_label
            found[missing] = owners[index.find(_folded(values.take(missing)))]
        return found

    @cached_property
    def _names(self) -> Texts:
        return pc.if_else(filled(self.labels), self.labels, self.ids)

    @cached_property
    def _by_id(self) -> StringIndex:
        return StringIndex(self.ids)

    @cached_property
    def _by_label(self) -> tuple[StringIndex, Array]:
        return self._owners(self.labels)

    @cached_property
    def _by_folded_label(self) -> tuple[StringIndex, Array]:
        return self._owners(_folded(self.labels))

    def _owners(self, labels: Texts) -> tuple[StringIndex, Array]:
        """An index of the labels, and for each position in it the concept's first row, or `_AMBIGUOUS`."""
        index, concept = StringIndex(labels), self._by_id.first
        owners = np.append(concept, np.int32(_UNKNOWN))  # a failed lookup gives -1, which selects this
        owners[index.first[(concept[index.first] != concept) & filled(labels)]] = _AMBIGUOUS
        return index, owners


def _folded(labels: Texts) -> Texts:
    lower = pc.utf8_lower(labels)
    uneven = flags(pc.match_substring(lower, "  ")).any() or not pc.all(pc.string_is_ascii(lower)).as_py()
    return pc.replace_substring_regex(pc.utf8_normalize(lower, "NFD"), r"\pZ\pZ+|\x{A0}", " ") if uneven else lower
