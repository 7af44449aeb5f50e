"""Tables that are no ontology: notes, terms, pairs, counts and codes. Each of their roles has one column."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from ordersketch_core.base.errors import ColumnsUnclearError, ReadError
from ordersketch_core.files.file import File
from ordersketch_core.files.options import ReadOptions
from ordersketch_core.files.table.doubts import doubt
from ordersketch_core.files.table.header_row import Clues
from ordersketch_core.files.table.headers import chosen_headers, loose, named_words
from ordersketch_core.files.table.loading import load
from ordersketch_core.files.table.sheet import Layout, Roles, Sheet


class Role(NamedTuple):
    title: str  # in a doctor's words
    headers: Sequence[str]  # patterns for a `loose` header, likeliest first
    is_needed: bool = True


@dataclass(frozen=True)
class Purpose:
    needs: str  # a sentence that says what such a table must have
    roles: Mapping[str, Role]
    # Given the columns whose headers suit each role, it adds or reorders by their content. The first is taken.
    guess: Callable[[Sheet, Roles], Roles]
    is_value: Callable[[str], bool] = lambda _: False  # these four as in `Clues`
    is_label: Callable[[str], bool] = lambda _: False
    is_free_text: bool = False
    is_copied: bool = False

    def layout(self, file: File, options: ReadOptions) -> Layout:
        """The roles as the user states them, or else as headers and content suggest."""
        chosen = chosen_headers(options.columns, self.roles)
        named = named_words(chosen)
        known = re.compile("|".join(pattern for role in self.roles.values() for pattern in role.headers))

        def is_header(cell: str) -> bool:
            return loose(cell) in named or bool(known.fullmatch(loose(cell)))

        clues = Clues(is_header, cache(self.is_value), self.is_label, self.is_free_text, self.is_copied)
        sheet = load(file, clues, options).without_errors()
        if not sheet.columns:
            raise ReadError(file.name, "it is empty.")
        stated = {role: sheet.named(header, role) for role, header in chosen.items()}
        headed = {name: _headed(sheet, role, stated) for name, role in self.roles.items()} | stated
        candidates = headed | self.guess(sheet, headed) | stated
        roles = {role: columns[:1] for role, columns in candidates.items() if columns}
        needed = [name for name, role in self.roles.items() if role.is_needed]
        if len({roles[role][0] for role in needed if role in roles}) < len(needed):
            return Layout(sheet, roles, "")
        notices = sheet.notices[:]
        if len(sheet.columns) > len(needed) or (sheet.header.number and len(needed) > 1):
            for role in (role for role in needed if roles[role] != headed[role]):
                title = sheet.unique_title(roles[role][0])
                sentence = f"The column “{title}” was taken to hold {self.roles[role].title.lower()}."
                notices.append(doubt(sentence, f"column {role}=HEADER", [f"column {title}"]))
        return Layout(replace(sheet, notices=notices), roles, "rows")

    def read(self, file: File, options: ReadOptions | None = None) -> Layout:
        if not (layout := self.layout(file, options or ReadOptions())).shape:
            raise ColumnsUnclearError(file.name, self.needs)
        return layout


def unclaimed(sheet: Sheet, roles: Roles) -> list[int]:
    """The columns that are no role's first choice."""
    return [column for column in sheet.columns if [column] not in (columns[:1] for columns in roles.values())]


def _headed(sheet: Sheet, role: Role, stated: Roles) -> list[int]:
    for pattern in role.headers:
        if found := [at for at in unclaimed(sheet, stated) if re.fullmatch(pattern, loose(sheet.headers[at]))]:
            return found
    return []
