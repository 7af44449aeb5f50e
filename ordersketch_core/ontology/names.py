"""Which concepts an id or a term names."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.errors import AmbiguousTermError, UnknownConceptError
from ordersketch_core.base.phrasing import some
from ordersketch_core.base.ragged import Ragged
from ordersketch_core.base.strings import StringIndex, Texts, texts
from ordersketch_core.ontology.kinds import ALIAS, REPLACED_BY

if TYPE_CHECKING:
    from ordersketch_core.ontology.ontology import Ontology


@dataclass(frozen=True)
class Resolved:
    rows: Array  # -1 where a name has no single meaning
    problems: dict[int, str]  # by position, why not


def senses(ontology: "Ontology", names: Texts, *, inexact: bool = False) -> Ragged:
    """The concepts that each name names: as an id, or else as an alias, or else as a term.

    With `inexact`, a term that is no concept's label or exact synonym names those that it is related to.
    """
    names = pc.utf8_trim_whitespace(names)
    by_id = ontology.rows(names)
    rest = np.flatnonzero(by_id < 0)
    found = [(np.flatnonzero(by_id >= 0), by_id[by_id >= 0])]
    if len(rest):
        aliases = ontology.facts(ALIAS)  # those that several concepts share, as MeSH's descriptors do
        index = StringIndex(texts(aliases["value"]))
        shared = index.find(names.take(rest))
        owners = Ragged.grouped(index.first, aliases["concept"].to_numpy(), len(aliases)).take(shared[shared >= 0])
        found.append((rest[shared >= 0][owners.owners], owners.items))
        rest = rest[shared < 0]
        terms = ontology.terms
        entries = terms.find(names.take(rest))
        usable = entries >= 0
        usable[usable] = inexact | terms.is_exact(entries[usable])
        named = terms.senses(entries[usable])
        found.append((rest[usable][named.owners], named.items))
    positions, rows = map(np.concatenate, zip(*found, strict=True))
    return Ragged.sets(positions, rows, len(names))


def single_senses(ontology: "Ontology", names: Texts) -> Array:
    """The live concept that each id, alias or term names, or -1. A term that names several is an error."""
    rows = ontology.rows(names)
    if len(missing := np.flatnonzero(rows < 0)):
        missing = missing[ontology.id_index.find(names.take(missing)) < 0]  # a retired id is never taken for a term
    if len(missing):
        distinct = names.take(missing).dictionary_encode()
        meanings = senses(ontology, distinct.dictionary)
        if len(ambiguous := np.flatnonzero(meanings.sizes > 1)):
            terms = distinct.dictionary.take(ambiguous).to_pylist()
            problem = _problem(ontology, terms[0], meanings[ambiguous[0]])
            raise AmbiguousTermError(f"{problem}. Give the id of the one that is meant.", terms)
        rows[missing] = _only_items(meanings)[distinct.indices.to_numpy()]
    return rows


def resolve(ontology: "Ontology", names: Texts) -> Resolved:
    """The one concept that each id or term names. An ambiguous term is never guessed."""
    encoded = names.dictionary_encode()
    meanings = senses(ontology, encoded.dictionary)
    rows, places = _only_items(meanings), encoded.indices.to_numpy()
    problems = {
        place: _problem(ontology, encoded.dictionary[place].as_py(), meanings[place])
        for place in np.flatnonzero(rows < 0).tolist()
    }
    return Resolved(rows[places], {int(at): problems[places[at]] for at in np.flatnonzero(rows[places] < 0)})


def _only_items(meanings: Ragged) -> Array:
    """Each row's item if it has just one, or -1."""
    is_single, items = meanings.sizes == 1, np.full(len(meanings), -1, np.int32)
    items[is_single] = meanings.items[meanings.starts[:-1][is_single]]
    return items


def _problem(ontology: "Ontology", name: str, rows: Array) -> str:
    if not len(rows):
        return f"“{name}” names no live concept"
    return f"“{name}” names several concepts ({some(ontology.ids.take(rows).to_pylist())})"


def unknown(ontology: "Ontology", names: Texts, what: str = "id or term") -> UnknownConceptError:
    """The error for names that are not those of live concepts."""
    distinct = pc.unique(names).to_pylist()
    if (row := ontology.row(distinct[0])) < 0:
        quoted = some([f"“{name}”" for name in distinct[:5]], len(distinct))
        return UnknownConceptError(f"No concept has the {what} {quoted}.", distinct)
    replacements = ontology.facts(REPLACED_BY, retired=True)
    ids = replacements["value"].filter(pc.equal(replacements["concept"], row)).to_pylist()
    return UnknownConceptError(f"{distinct[0]} is retired{f'; use {some(ids)}' if ids else ''}.", distinct)
